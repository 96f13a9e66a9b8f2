"""Line-aligned files: a sentence a line, and the same line in every language."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count, takewhile
from typing import NamedTuple

from corpora.formats.base import Found, Reader, Reading
from corpora.formats.language_names import is_unmistakable, language_named
from corpora.formats.naming import Name, ids_of, names_of
from corpora.formats.rows import Row, Rows, part_id
from corpora.formats.sources import Source
from corpora.records import Text

# Alone, these are more likely to be programs than Polish or Czech.
_PROGRAMS = (".pl", ".cs")


class _Side(NamedTuple):
    title: str
    lines: list[str]


def _language(source: Source) -> str | None:
    return language_named(source.path.suffix[1:])


def claim(sources: Sequence[Source]) -> list[Source]:
    """Moses style: `corpus.de` beside `corpus.en`."""
    marked = list(filter(_language, sources))
    versions = Counter(source.path.with_suffix("") for source in marked)
    return [
        source
        for source in marked
        if versions[source.path.with_suffix("")] > 1
        or (is_unmistakable(source.path.suffix[1:]) and source.path.suffix not in _PROGRAMS)
    ]


def read(sources: Sequence[Source], reading: Reading) -> Iterator[Found]:
    plain = iter(names_of([source for source in sources if not _language(source)], reading))
    names = [
        Name(tag, source.path.with_suffix("").parts) if (tag := _language(source)) else next(plain)
        for source in sources
    ]
    sets: dict[str, list[tuple[Source, str]]] = defaultdict(list)
    for source, name, key in zip(sources, names, ids_of(names), strict=True):
        sets[key].append((source, name.language or reading.language))
    for key, files in sets.items():
        source = files[0][0]
        if (sides := _sides(files, reading)) is None:
            continue
        if (rows := _rows(_held_sides(key, sides, reading) | sides, source, reading)) is not None:
            yield from Rows(source, key, reading, is_sentence=True, keeps_empty_lines=True).documents(rows)


def _sides(files: list[tuple[Source, str]], reading: Reading) -> dict[str, _Side] | None:
    sides: dict[str, _Side] = {}
    problems = reading.problem_count
    for source, language in files:
        if language in sides:
            reading.problem(source, None, f"{sides[language].title} is already the {language} side.")
        lines = [line.rstrip("\r\n").lstrip("\ufeff") for line in reading.lines(source)]
        sides[language] = _Side(source.name, lines)
    return sides if reading.problem_count == problems else None


def _held_sides(key: str, given: dict[str, _Side], reading: Reading) -> dict[str, _Side]:
    """When only new languages are given, those of the corpus's texts that have a sentence a line."""
    later = (reading.held.texts(part_id(key, number)) for number in count(1))
    parts = [whole] if (whole := reading.held.texts(key)) else list(takewhile(bool, later))
    if not parts or any(text.language in given for texts in parts for text in texts):
        return {}
    by_language = [{text.language: text.text for text in texts if _is_in_lines(text)} for texts in parts]
    sides = {
        language: _Side(
            f"the corpus's {language} text", "\n".join(part[language] for part in by_language).split("\n")
        )
        for language in by_language[0]
        if all(language in part for part in by_language)
    }
    fitting = {
        language: side for language, side in sides.items() if _length([side, *given.values()]) is not None
    }
    return fitting or sides


def _is_in_lines(text: Text) -> bool:
    lines = [bare for line in text.text.split("\n") if (bare := line.strip())]
    return lines == [text.text[start:end] for start, end in text.sentences or ()]


def _rows(sides: dict[str, _Side], source: Source, reading: Reading) -> list[Row] | None:
    if (length := _length(sides.values())) is None:
        counts = ", ".join(f"{side.title} has {len(side.lines):,}" for side in sides.values())
        cause = f"The numbers of lines differ: {counts}. Leave an empty line where a translation is missing."
        reading.problem(source, min(len(side.lines) for side in sides.values()) + 1, cause)
        return None
    return [
        Row(index + 1, {language: side.lines[index] for language, side in sides.items()})
        for index in range(length)
    ]


def _length(sides: Collection[_Side]) -> int | None:
    """The lines up to the last with text on any side, or None if a side ends before that."""
    length = max(_filled(side.lines) for side in sides)
    return length if all(len(side.lines) >= length for side in sides) else None


def _filled(lines: list[str]) -> int:
    return next((number for number in range(len(lines), 0, -1) if lines[number - 1].strip()), 0)


READER = Reader("lines", "line-aligned text", claim, read)
