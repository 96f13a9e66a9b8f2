"""NIFify's sentences: contexts with a text of their own, inside a document's."""

from collections.abc import Sequence

from corpora.formats.anchors import Counting, mismatch
from corpora.formats.nif_graph import Node, index_of
from corpora.validation import invalid
from knowledge.text import Span, split_sentences

MAX_PADDING = 10_000


def text_of(sentences: Sequence[Node]) -> str:
    """A document's text where only its sentences have one. Spaces keep each at its offset."""
    pieces, position, padding = [], 0, 0
    for (start, end), words in _placed(sentences):
        padding += start - position
        if start < position or padding > MAX_PADDING:
            raise invalid("The document has no nif:isString, and its sentences overlap or lie far apart.")
        pieces += [" " * (start - position), words]
        position = end
    return "".join(pieces)


def bounds_of(sentences: Sequence[Node], counting: Counting) -> list[Span] | None:
    """None if the sentences overlap or are not where they say."""
    bounds, position = [], 0
    for (start, end), words in _placed(sentences):
        if start < position or mismatch(counting, start, end, words):
            return None
        bounds.append((counting.code_point(start), counting.code_point(end)))
        position = end
    return bounds


def completed(bounds: list[Span], text: str, language: str) -> list[Span]:
    """With the sentences of what lies between the bounds, for a file that is an excerpt."""
    gaps = zip([0, *(end for _, end in bounds)], [*(start for start, _ in bounds), len(text)], strict=True)
    found = [
        (offset + start, offset + end)
        for offset, stop in gaps
        if text[offset:stop].strip()
        for start, end in split_sentences(text[offset:stop], language)
    ]
    return sorted(bounds + found)


def _placed(sentences: Sequence[Node]) -> list[tuple[Span, str]]:
    placed = {(index_of(node.begin), node.end, node.string or "") for node in sentences}
    return sorted(
        ((start, index_of(end) if end else start + len(words)), words)
        for start, end, words in placed
        if words
    )
