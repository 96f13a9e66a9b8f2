import pytest
from hypothesis import given

from knowledge.identifiers import Link, entity_iri, entity_key, page_url, parse_link, parse_reference
from knowledge.languages import language_tag, wikipedia_of
from tests import strategies


@pytest.mark.parametrize(
    ("given_", "expected"),
    [
        ("Q90", ("wikidata", "Q90")),
        (" q90 ", ("wikidata", "Q90")),
        ("https://www.wikidata.org/wiki/Q90#sitelinks", ("wikidata", "Q90")),
        ("http://www.wikidata.org/entity/Q90", ("wikidata", "Q90")),
        ("https://en.wikipedia.org/wiki/AC/DC", ("enwiki", "AC/DC")),
        ("de.m.wikipedia.org/wiki/K%C3%B6ln?wprov=x#Lage", ("dewiki", "Köln")),
        ("https://zh.wikipedia.org/zh-cn/北京市", ("zhwiki", "北京市")),
        ("https://en.wikipedia.org/w/index.php?title=New_York&oldid=1", ("enwiki", "New York")),
        ("https://en.wikipedia.org/wiki/C++", ("enwiki", "C++")),
        ("http://dbpedia.org/resource/AT&T", ("enwiki", "AT&T")),
        ("http://de.dbpedia.org/page/München", ("dewiki", "München")),
        ("https://example.org/thing", ("iri", "https://example.org/thing")),
        ("new__york", ("frwiki", "New york")),
        ("Star Trek: Voyager", ("frwiki", "Star Trek: Voyager")),
        ("ßeta", ("frwiki", "ßeta")),
    ],
)
def test_what_people_paste_is_understood(given_, expected):
    assert parse_link(given_, "frwiki") == Link(*expected)


@pytest.mark.parametrize("title", ["", "a|b", "<b>", "..", "x" * 256, "~~~"])
def test_impossible_titles_are_no_links(title):
    assert parse_link(title, "enwiki") is None


def test_spellings_of_a_title_are_one_entity():
    spellings = [
        "Poznań",
        "Pozna%C5%84",
        "poznań",
        "Poznan\u0301",
        "https://en.wikipedia.org/wiki/Pozna%C5%84",
    ]
    assert {entity_key("enwiki", spelling) for spelling in spellings} == {"Poznań"}


def test_other_knowledge_bases_keep_their_spelling():
    assert entity_key("cndbpedia", "李婷（运动员）") != entity_key("cndbpedia", "李婷(运动员)")


def test_only_web_addresses_become_page_links():
    assert page_url("iri", "javascript:alert(1)") is None


@given(strategies.titles)
def test_titles_survive_their_iris(title):
    for kb in ("enwiki", "zhwiki"):
        assert parse_reference(entity_iri(kb, title)) == (kb, title)


def test_language_tags_are_standardised():
    given_ = ["DE", "deu", "zh_cn", "und", "German", "xx", ""]
    assert [language_tag(tag) for tag in given_] == ["de", "de", "zh-CN", "und", None, None, None]
    assert [wikipedia_of(tag) for tag in ("de-AT", "nb", "und")] == ["dewiki", "nowiki", "enwiki"]
