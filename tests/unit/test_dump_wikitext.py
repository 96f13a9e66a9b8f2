import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.dumps import occurrences, subjects, wikitext
from knowledge.dumps.wiki import Wiki
from knowledge.identifiers import normal_title
from knowledge.names import fold

ENGLISH, CHINESE = Wiki("en", {}), Wiki("zh", {})


def links(text, wiki=ENGLISH):
    return wikitext.article_links(wikitext.parsed_part(text), wiki)


def prose(text, wiki=ENGLISH):
    return wikitext.prose(wikitext.parsed_part(text), wiki)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[apple]]s", [("Apple", "apples")]),
        ("[[New_York#History|''the'' city]]", [("New York", "the city")]),
        ("[[AT&amp;T]]", [("AT&T", "AT&T")]),
        ("[[Berlin|{{lang|de|Spree-Athen}}]]", [("Berlin", "Spree-Athen")]),
        ("[[File:A.jpg|thumb|In [[Rome]]]]", [("Rome", "Rome")]),
        ("{{Infobox|a=[[Rome]]}}<ref>[[Nature]]</ref>", [("Rome", "Rome"), ("Nature", "Nature")]),
        ("[[CSI: Miami|a]] [[V: The Series|b]]", [("CSI: Miami", "a"), ("V: The Series", "b")]),
        ("[[Category:A]] [[:category:A]] [[de:Rom]] [[:zh-yue:A|b]] [[wikt:a]] [[#Top]] [[Bild:A.png]]", []),
        ("<!-- [[A]] --><nowiki>[[B]]</nowiki><math>[[C]]</math><!-- [[D]]", []),
    ],
)
def test_links(text, expected):
    assert links(text) == expected


def test_chinese_links_have_no_trail_and_one_script():
    text = "[[苹果]]iPhone[[激光|-{zh-cn:激光;zh-tw:雷射}-]][[分類:水果]][[檔案:某]]"

    assert links(text, CHINESE) == [("苹果", "苹果"), ("激光", "激光")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{A|{{B|x}}}}\n'''Rome''' ({{IPA|r}}) is old.<ref name=a/><ref>{{c}}.</ref>", "Rome is old."),
        (":''For others, see X.''\n[[File:A.jpg|a [[b]]]]\nOne\nline.\n\nTwo.", "One line."),
        ("{|\n| a\n{|\n| b\n|}\n| c\n|}\nText&nbsp;[https://a.org here].", "Text\u00a0here."),
        ("It is {{convert|3|km|mi}} from {{lang|de|[[Köln|Cöln]]}}.", "It is 3 km from Cöln."),
        ("L''''armonium''' e l'''Unità''.", "L'armonium e l'Unità."),
        ("__NOTOC__\n== Head ==\nA<br/>b <small>c</small>.\n[[Category:D]]\n[[fr:E]]", "A b c."),
        ("* only\n* a list", ""),
    ],
)
def test_first_paragraph(text, expected):
    assert prose(text).text.partition("\n")[0] == expected


MARKS = ["[[", "]]", "{{", "}}", "{|", "|}", "|", "\n", "''", "<ref>", "</ref>", "<!--", "-->", "-{", "}-"]
WORDS = ["a", "Rome", " ", "File:", "de:", "lang|", "&#0;", "&#xD800;", "😀", "中", "*", "#", "[", "]", "("]


@given(st.lists(st.sampled_from([*MARKS, *WORDS, "[[Rome]]", "[[A|b]]"]), max_size=40).map("".join))
def test_any_markup_gives_ordered_links_inside_the_prose(text):
    result = prose(text)
    bounds = [0, *(bound for start, end, _ in result.links for bound in (start, end))]

    assert bounds == sorted(bounds)
    assert bounds[-1] <= len(result.text.encode().decode())
    assert all(normal_title(title) == title for title, _ in links(text))


@pytest.mark.parametrize("mark", ["{{", "[[", "[[a:", "<ref>", "<pre>", "\n{|", "-{", "[//a ", "{{lang|"])
def test_a_flood_of_unclosed_marks_loses_nothing_before_it(mark):
    assert prose("See [[Rome]].\n\n" + mark * 20_000).links[0] == (4, 8, "Rome")


@given(st.text("AaÉé中1 _.'(·", min_size=1, max_size=100))
def test_the_short_cut_for_plain_titles_agrees_with_the_full_rules(target):
    assert ENGLISH.article(target) == normal_title(target)


@pytest.mark.parametrize(
    ("text", "categories", "expected"),
    [
        ("", ["1879 births"], "PER"),
        ("", ["1962年出生"], "PER"),
        ("{{Bio|Nome=Ada}}", [], "PER"),
        ("{{Infobox_company|a}}{{coord|1|2|type:city|display=title}}", [], "ORG"),
        ("{{Infobox settlement\n|a}}", [], "LOC"),
        ("{{Coord|1|2|type:city|display=inline,title}}", [], "LOC"),
        ("{{Coord|1|2|display=title}}", [], None),
        ("{{Infobox film}}{{Infobox person}}", ["2001 racehorse births"], None),
    ],
)
def test_types(text, categories, expected):
    assert subjects.entity_type(text, subjects.template_names(text), categories) == expected


def test_a_description_is_one_short_sentence():
    assert (
        subjects.description("Dr. Ada Orr (born 1950) is a judge. She sits.", "en")
        == "Dr. Ada Orr is a judge."
    )
    assert subjects.description("柏林（Berlin）是首都。很大。", "zh") == "柏林是首都。"
    assert len(subjects.description("word " * 500, "en")) <= 200


def tokens(text):
    return re.findall(r"[a-z]+|[^ ]", fold(text))


TEXTS = st.text("abAÉß 中國国.", max_size=30)


@given(st.lists(TEXTS.map(lambda name: fold(name[:4])).filter(bool), min_size=1), st.lists(TEXTS))
def test_hashed_counts_equal_counting_by_hand(tmp_path_factory, names, lines):
    path = tmp_path_factory.mktemp("hashes") / "table"
    occurrences.table_write(path, [names[:1], names])
    table = occurrences.NameTable(path)
    runs = Counter(
        tuple(line[start:end])
        for line in map(tokens, lines)
        for start in range(len(line))
        for end in range(start + 1, len(line) + 1)
    )

    counted = dict(zip(*table.tally_text(lines), strict=True))

    assert [counted.get(slot, 0) for slot in table.slots(names)] == [runs[tuple(tokens(n))] for n in names]
