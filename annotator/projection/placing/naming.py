"""Where a passage's translation has the known names of its entities."""

from functools import lru_cache

import numpy as np

from annotator.projection.placing.passages import Passage, Sought
from annotator.projection.placing.records import Wanted
from annotator.projection.placing.spelling import Floats, likeness
from annotator.projection.placing.tokens import Kind, Token, tokenize
from knowledge.names import without_qualifier

_MOST_NAMES = 40


def names_of(mention: Wanted) -> list[list[Token]]:
    return [tokens for name in mention.names[:_MOST_NAMES] if (tokens := _name(name))]


@lru_cache(maxsize=4096)
def _name(name: str) -> list[Token]:
    return tokenize(without_qualifier(name))


def with_names(passage: Passage) -> Floats:
    """The likeness of the passage's tokens, raised between a mention and the words of its known names."""
    raised = passage.alike.copy()
    for sought in passage.sought:
        if names := names_of(sought.mention):
            found = np.max([_traces(name, passage.target.tokens) for name in names], axis=0)
            rows = _name_rows(passage, sought)
            raised[rows] = np.maximum(raised[rows], 0.8 * found)
    return raised


def _name_rows(passage: Passage, sought: Sought) -> list[int]:
    """The tokens of a mention that can be a name: not those of `it` or `the company`."""
    plain = (Kind.MARK, Kind.LOWER, Kind.HIRAGANA)
    return [
        row for row in range(sought.first, sought.last + 1) if passage.source.tokens[row].kind not in plain
    ]


def _traces(name: list[Token], targets: list[Token]) -> Floats:
    """How much each token is a part of the name. A sign or a particle counts only beside another part."""
    alike = likeness(name, targets)
    padded = np.pad(alike, 1)
    supported = np.maximum(padded[:-2, :-2], padded[2:, 2:]) > 0.4
    whole = [len(name) == 1 or len(token.folded) > 3 or token.kind == Kind.CAPITAL for token in name]
    return (alike * (supported | np.array(whole)[:, None])).max(axis=0)
