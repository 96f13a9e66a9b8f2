from hypothesis import given
from hypothesis import strategies as st

from corpora.alignment.groups import is_complete, renumbered
from corpora.splices import Splice, inverted, leaving_out, rewriting, span_moved, spliced, successors

WORDS = st.lists(
    st.sampled_from(["Ada", " ", " ", "Orr", "😀", "北京", "e\u0301", ",", "\n"]), min_size=1
).map("".join)


@st.composite
def edits(draw):
    old, new = draw(WORDS), draw(WORDS)
    start = draw(st.integers(0, len(old) - 1))
    return old, rewriting(old, new, "en", 0), new, (start, draw(st.integers(start + 1, len(old))))


@given(edits())
def test_a_rewording_gives_the_new_text_and_its_inverse_the_old(edit):
    old, splices, new, _ = edit
    assert spliced(old, splices) == new
    assert spliced(new, inverted(old, splices)) == old


@given(edits())
def test_a_span_keeps_its_words_unless_it_is_cut(edit):
    old, splices, new, (start, end) = edit
    span, cut = span_moved((start, end), splices)
    assert span is None or 0 <= span[0] < span[1] <= len(new)
    if not cut:
        assert new[span[0] : span[1]] == old[start:end]
        assert span_moved(span, inverted(old, splices)) == ((start, end), False)


def test_words_put_beside_a_mention_stay_outside_it():
    assert span_moved((4, 7), [Splice(4, 4, "B. "), Splice(7, 7, " Jr")]) == ((7, 10), False)


def test_a_replaced_mention_covers_its_replacement():
    assert span_moved((0, 3), rewriting("She left.", "Ada Orr left.", "en", 0)) == ((0, 7), True)


def test_a_forms_line_ends_are_no_edit():
    assert rewriting("Ada\nOrr left.", "Ada\r\nOrr went.", "en", 10) == [Splice(18, 22, "went")]


def test_leaving_a_sentence_out_keeps_the_paragraphs():
    content, sentences = "A. B.\n\nC. D.", [(0, 2), (3, 5), (7, 9), (10, 12)]
    left = [spliced(content, leaving_out(content, sentences, {number})) for number in range(4)]
    assert left == ["B.\n\nC. D.", "A.\n\nC. D.", "A. B.\n\nD.", "A. B.\n\nC."]


@given(st.lists(st.sampled_from(["", " ", "\n\n"]), min_size=2, max_size=8), st.data())
def test_the_sentences_that_stay_keep_their_words_and_one_group_each(gaps, data):
    content, sentences = "", []
    for number, gap in enumerate(gaps):
        sentences.append((len(content), len(content) + 2))
        content += f"{number}.{gap}"
    gone = data.draw(st.sets(st.sampled_from(range(len(gaps))), min_size=1, max_size=len(gaps) - 1))
    splices = leaving_out(content, sentences, gone)
    rest = [span_moved(span, splices).span for number, span in enumerate(sentences) if number not in gone]
    assert [spliced(content, splices)[a:b] for a, b in rest] == [
        f"{n}." for n in range(len(gaps)) if n not in gone
    ]
    groups = [{"en": [number]} for number in range(len(gaps))]
    after, _ = renumbered(groups, [1.0] * len(groups), {"en": successors(sentences, rest, splices)})
    assert is_complete(after, {"en": len(rest)})
