"""What counting tells about a language's words, in place of word lists."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from annotator.projection.placing.passages import Side
from annotator.projection.placing.tokens import Kind, Token

_OPENERS = set(".!?:\"'«»„¿¡。")


def openings(tokens: Sequence[Token]) -> list[bool]:
    """Which tokens may open a sentence, where a capital says nothing."""
    return [True, *(token.folded in _OPENERS for token in tokens[:-1])]


class Usage:
    """In which of some passages a language's words, and its pairs of neighbours, occur."""

    def __init__(self, language: str, sides: Iterable[Side]) -> None:
        self.language = language
        self._counts: Counter[str | tuple[str, str]] = Counter()
        self._passages: dict[str | tuple[str, str], set[int]] = defaultdict(set)
        self._proper: set[str] = set()
        self._total = 0
        for number, side in enumerate(sides):
            words = [token.folded for token in side.tokens]
            grams: list[str | tuple[str, str]] = [*words, *pairwise(words)]
            self._total += len(words)
            self._counts.update(grams)
            for gram in grams:
                self._passages[gram].add(number)
            inner = (
                token for token, opens in zip(side.tokens, openings(side.tokens), strict=True) if not opens
            )
            self._proper.update(token.folded for token in inner if token.kind == Kind.CAPITAL)

    def passages_with(self, tokens: Sequence[Token]) -> set[int]:
        words = [token.folded for token in tokens]
        if len(words) == 1:
            return self._passages[words[0]]
        return set.intersection(*sorted((self._passages[pair] for pair in pairwise(words)), key=len))

    def capital(self, token: Token, opens: bool) -> float:
        """From 0 to 1, how surely a token has a capital of its own, and not its sentence's."""
        if token.kind != Kind.CAPITAL:
            return 0.0
        if not opens or token.folded in self._proper:
            return 1.0
        return 0.6 if len(token.folded) > 3 else 0.0

    def slightness(self, token: Token, capital: float) -> float:
        """From 0 to 1, how much a token looks like an article, a preposition or a particle."""
        if token.kind in (Kind.MARK, Kind.HIRAGANA):
            return 1.0
        if token.kind in (Kind.NUMBER, Kind.KATAKANA):
            return 0.0
        common = min(1.0, 100 * self._counts[token.folded] / (self._total + 500))
        if token.kind == Kind.SIGN:
            return common**2 / 2
        short = min(1.0, max(0.0, (6 - len(token.folded)) / 3))
        return short * (common if capital or token.kind == Kind.CASELESS else 0.6 + 0.4 * common)

    def bonds(self, before: Token, after: Token) -> tuple[float, float]:
        """How often, elsewhere, the first is followed by the second, and the second follows the first."""
        together = max(self._counts[before.folded, after.folded] - 1, 0)
        return together / (self._counts[before.folded] + 1), together / (self._counts[after.folded] + 1)
