import re
from itertools import accumulate, combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.projection.placing.projector import Pair, Projector, Wanted
from benchmarks.projection import Task, cases, f1
from knowledge.text import splits_grapheme
from tests.encoder import encoder_or_skip
from tests.strategies import AWKWARD


def sentences(text):
    return [found.span() for found in re.finditer(r"[^\n]+", text)]


def pair(marked, target, names=None, groups=None):
    """`marked` has its mentions in brackets. Lines are sentences, aligned in order or by `groups`."""
    source, opened, mentions = "", [], []
    for character in marked:
        if character == "[":
            opened.append(len(source))
        elif character == "]":
            words = source[opened[-1] :]
            known = (names or {}).get(words, [])
            mentions.append(Wanted(opened.pop(), len(source), words if known else "", known))
        else:
            source += character
    these, those = sentences(source), sentences(target)
    groups = groups or [([at], [at]) for at in range(len(these))]
    return Pair(source, target, [([these[a] for a in s], [those[b] for b in t]) for s, t in groups], mentions)


def projected(marked, target, languages, names=None, groups=None, **options):
    """The target with the placed spans in brackets."""
    [placed] = Projector(*languages.split(), **options).place([pair(marked, target, names, groups)])
    marks = [mark for span in placed if span for mark in ((span.start, "["), (span.end, "]"))]
    for offset, mark in sorted(marks, key=lambda mark: (-mark[0], mark[1])):
        target = target[:offset] + mark + target[offset:]
    return target


def plain(marked):
    return re.sub(r"[\[\]]", "", marked)


WITH_NO_MODEL = {
    "the same name": ("en de", "We met [Ada Orr] in the park.", "Wir haben [Ada Orr] im Park getroffen.", {}),
    "inflected": ("en pl", "She flew to [Lisbon] with [Nowak].", "Poleciała z [Nowakiem] do [Lizbony].", {}),
    "a compound": (
        "en de",
        "They rejected the [Commission] proposal.",
        "Sie lehnten den [Kommissionsvorschlag] ab.",
        {},
    ),
    "Cyrillic": (
        "en ru",
        "Yesterday [Anna Petrova] left [London] by train.",
        "Вчера из [Лондона] на поезде уехала [Анна Петрова].",
        {},
    ),
    "Greek": ("en el", "[Maria] lives in [Toronto] now.", "Τώρα στο [Τορόντο] μένει η [Μαρία].", {}),
    "katakana": (
        "en ja",
        "[Maria] flew from [Boston] to [Madrid].",
        "[マリア]は[ボストン]から[マドリード]へ飛んだ。",
        {},
    ),
    "a title with a qualifier": (
        "en de",
        "The probe passed [Mercury] and [Earth] in May.",
        "Im Mai flog die Sonde an der [Erde] und am [Merkur] vorbei.",
        {"Mercury": ["Merkur (Planet)"], "Earth": ["Erde"]},
    ),
    "an inflected title": (
        "en cs",
        "Both the minister and [Novak] are in [Germany] today.",
        "V [Německu] je dnes ministr i [Novák].",
        {"Germany": ["Německo"]},
    ),
    "titles in the other Chinese script": (
        "en zh",
        "A team from [Germany] arrived in [Guangzhou] today.",
        "今天一支[德国]队伍抵达[广州]。",
        {"Germany": ["德國"], "Guangzhou": ["廣州市"]},
    ),
    "from Chinese": (
        "zh en",
        "她昨天从[伦敦]飞往[新西兰]。",
        "She flew to [New Zealand] from [London] yesterday.",
        {"伦敦": ["London"], "新西兰": ["New Zealand"]},
    ),
    "before a Korean particle": (
        "en ko",
        "She lives in [Seoul] now.",
        "그녀는 지금 [서울]에서 산다.",
        {"Seoul": ["서울특별시", "서울"]},
    ),
    "right to left": (
        "en ar",
        "He visited [Egypt] last year.",
        "زار [مصر] في العام الماضي.",
        {"Egypt": ["مصر"]},
    ),
    "nested": (
        "en es",
        "She studied at the [University of [Lisbon]] for a year.",
        "Estudió un año en la [Universidad de [Lisboa]].",
        {},
    ),
    "the second of two": (
        "en de",
        "In 1990 Paris lost, but in 2004 [Paris] won.",
        "1990 verlor Paris, aber 2004 gewann [Paris].",
        {},
    ),
    "after astral characters": ("en fr", "😀 𠮷 I saw [Ada Orr].", "👩\u200d🚒 J'ai vu [Ada Orr] 😀.", {}),
}


@pytest.mark.parametrize(
    ("languages", "source", "target", "names"), WITH_NO_MODEL.values(), ids=WITH_NO_MODEL
)
def test_one_sentence_is_enough(languages, source, target, names):
    assert projected(source, plain(target), languages, names) == target


def test_repeated_names_keep_their_order():
    both = pair(
        "[Lyon] beat Nice, so [Lyon] is happy, says [Lyon].", "Lyon bat Nice, donc Lyon jubile, dit Lyon."
    )

    [placed] = Projector("en", "fr").place([both])

    assert [span[:2] for span in placed] == [(0, 4), (20, 24), (37, 41)]


def test_a_name_that_the_translation_has_once_is_placed_once():
    found = projected("[Orr] said that [Orr] would stay.", "Orr sagte, sie werde bleiben.", "en de")

    assert found == "[Orr] sagte, sie werde bleiben."


def test_a_mention_is_sought_only_in_its_own_group():
    source, groups = (
        "[Orr] left.\nThen [Orr] wrote.\n[Kim] read it.",
        [([0], []), ([1, 2], [0, 2]), ([], [1])],
    )

    found = projected(source, "Dann schrieb Orr.\nOrr und Kim!\nKim las es.", "en de", groups=groups)

    assert found == "Dann schrieb [Orr].\nOrr und Kim!\n[Kim] las es."


def test_a_mention_may_cross_a_wrong_sentence_break():
    found = projected("We flew to [St.\nLouis] today.", "Wir flogen nach St.\nLouis zurück.", "en de")

    assert found == "Wir flogen nach [St.\nLouis] zurück."


def test_a_text_that_is_one_long_group_is_placed_throughout():
    source = " ".join(f"In {1800 + year} we met [Orr{year}] again" for year in range(120))
    target = " ".join(f"Im Jahr {1800 + year} trafen wir [Orr{year}] wieder" for year in range(120))

    assert projected(source, plain(target), "en de") == target


def test_a_translation_is_learnt_from_the_rest_of_the_corpus():
    known = [
        pair("Germany won.", "Saksa voitti."),
        pair("It rains in Germany.", "Sateinen on Saksa."),
        pair("Germany is large.", "Saksa on suuri."),
        pair("Sweden lost.", "Ruotsi hävisi."),
        pair("Sweden is cold.", "Ruotsi on kylmä."),
        pair("Is Sweden far?", "Onko Ruotsi kaukana?"),
    ]
    source, target = "Then [Germany] and Sweden played.", "Sitten Ruotsi ja [Saksa] pelasivat."

    assert projected(source, plain(target), "en fi") != target
    assert projected(source, plain(target), "en fi", known=known) == target


def test_nothing_to_place():
    pairs = [Pair("", "", [], []), Pair("Orr", "Orr", [], [Wanted(0, 3, "", [])]), pair("a[ ]b", "a b")]

    assert Projector("en", "de").place([]) == []
    assert Projector("en", "de").place(pairs) == [[], [None], [None]]


def test_progress_rises_to_its_total():
    calls = []

    Projector("en", "de").place([pair("[Orr] left.", "Orr ging.")] * 70, lambda *call: calls.append(call))

    assert calls == sorted(calls)
    assert calls[0][0] < calls[-1][0] == calls[-1][1]


@pytest.mark.parametrize("target", ["de", "es", "fr", "it", "zh"])
def test_the_sample_is_projected_with_no_model(target):
    found = cases(Task("Sample", "en", target, names=True))

    assert f1(found, Projector("en", target).place([one.pair for one in found])) > 0.9


@pytest.mark.parametrize(
    ("languages", "source", "target"),
    [
        ("en de", "The [Red Cross] helps [Hungary].", "In [Ungarn] hilft das [Rote Kreuz]."),
        ("en zh", "She moved from [Japan] to [Germany] last year.", "她去年从[日本]搬到了[德国]。"),
        ("ja en", "彼は昨日[中国]から[英国]へ行った。", "He went to [Britain] from [China] yesterday."),
    ],
)
def test_the_encoder_places_translated_names_that_nothing_else_knows(languages, source, target):
    assert projected(source, plain(target), languages, encoder=encoder_or_skip()) == target


words = st.sampled_from(
    [
        *AWKWARD,
        " ",
        " ",
        "Paris",
        "Orr",
        "北京",
        "ボーイング",
        "ｶﾞ",
        "は",
        "서울",
        "مرحبا",
        "น้ำ",
        "\u200b",
        "\u0301",
        "-",
    ]
)
lines = st.lists(st.lists(words, min_size=1, max_size=8).map("".join), min_size=1, max_size=3)


@st.composite
def pairs(draw):
    source = draw(lines)
    sides = source, draw(st.just(source) | lines)
    ends = [list(accumulate(map(len, side), initial=0)) for side in sides]
    these, those = (list(pairwise(side)) for side in ends)
    groups = [(these[at : at + 1], those[at : at + 1]) for at in range(3)]
    spans = st.lists(st.integers(0, ends[0][-1]), min_size=2, max_size=2, unique=True).map(sorted)
    mentions = [
        Wanted(start, end, draw(st.sampled_from(["", "Q1"])), draw(st.lists(words, max_size=2)))
        for start, end in draw(st.lists(spans, max_size=6))
    ]
    return Pair(*map("".join, sides), groups, mentions)


def assert_sound(both, placed):
    assert len(placed) == len(both.mentions)
    found = [(mention, span) for mention, span in zip(both.mentions, placed, strict=True) if span]
    for _, (start, end, confidence) in found:
        assert 0 <= start < end <= len(both.target)
        assert both.target[start:end] == both.target[start:end].strip()
        assert not splits_grapheme(both.target, start)
        assert not splits_grapheme(both.target, end)
        assert 0 < confidence <= 1
    for (one, here), (other, there) in combinations(found, 2):
        assert here[:2] != there[:2]
        if one.end <= other.start or other.end <= one.start:
            assert here.end <= there.start or there.end <= here.start


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(pairs(), st.sampled_from(["en", "zh", "ja"]))
def test_spans_are_whole_and_distinct_in_any_text(both, language):
    assert_sound(both, *Projector("en", language).place([both]))


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_spans_are_whole_and_distinct_with_the_encoder():
    projector = Projector("en", "ja", encoder=encoder_or_skip())

    @given(pairs())
    def check(both):
        assert_sound(both, *projector.place([both]))

    check()
