from itertools import pairwise

import pytest
from hypothesis import given

from corpora.formats.anchors import from_utf16, to_utf16
from knowledge.text import split_sentences, splits_grapheme
from knowledge.words import name_spans, word_bounds
from tests import strategies


@pytest.mark.parametrize(
    ("language", "sentences", "glue"),
    [
        ("de", ["😀 Dr. Weiß kam am 3. Mai.", "Er blieb."], " "),
        ("en", ["Mr. Li paid 3.50 in the U.K. on Monday.", "Why?"], "\r\n"),
        ("zh-CN", ["我在北京工作。", "你呢？"], ""),
    ],
)
def test_sentences_follow_the_language(language, sentences, glue):
    text = glue.join(sentences)
    assert [text[start:end] for start, end in split_sentences(text, language)] == sentences


@given(strategies.texts)
def test_sentences_cover_every_visible_character_once(text):
    covered = "".join(text[start:end] for start, end in split_sentences(text, "en"))
    assert "".join(covered.split()) == "".join(text.split())


def test_a_very_long_text_is_split_as_its_parts_are():
    sentence = "The train left Oslo at noon."
    text = " ".join([sentence] * 9000)
    assert [text[start:end] for start, end in split_sentences(text, "en")] == [sentence] * 9000


def test_graphemes_are_not_split():
    text = "e\u0301👩\u200d🚒a"
    assert [offset for offset in range(len(text) + 1) if not splits_grapheme(text, offset)] == [0, 2, 5, 6]


@given(strategies.texts)
def test_utf16_offsets_convert_both_ways(text):
    for offset in range(len(text) + 1):
        units = len(text[:offset].encode("utf-16-le")) // 2
        assert (to_utf16(text)(offset), from_utf16(text)(units)) == (units, offset)


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("fr", "l’Italie, B52", ["l", "’", "Italie", ",", " ", "B52"]),
        ("zh", "我在北京工作NBA", ["我", "在", "北京", "工作", "NBA"]),
        ("ja", "東京へ", ["東", "京", "へ"]),
    ],
)
def test_word_bounds(language, text, words):
    assert [text[start:end] for start, end in pairwise(word_bounds(text, language))] == words


@given(strategies.texts)
def test_word_bounds_span_the_text_and_cut_no_grapheme(text):
    bounds = word_bounds(text, "zh")
    assert (bounds[0], bounds[-1]) == (0, len(text))
    assert not any(splits_grapheme(text, offset) for offset in bounds)


def test_a_name_is_not_found_inside_a_longer_word():
    assert name_spans("Rom, Roma, Rom", "de", "Rom") == [(0, 3), (11, 14)]
    assert name_spans("北京大学在北京", "zh", "北京") == [(0, 2), (5, 7)]
