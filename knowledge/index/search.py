"""Ways to get from a name to entities' numbers, from the surest to the loosest."""

from collections.abc import Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

from knowledge.index import keys
from knowledge.index.file import IndexFile, as_json
from knowledge.index.schema import unpack
from knowledge.names import readings

LAST_CHARACTER = "\U0010ffff"
_TERMS_OF_A_TIER = 300
_RANKS_OF_A_BUCKET = 300
_MOST_WORDS = 12


def exact(file: IndexFile, mention: str, limit: int) -> Iterator[int]:
    for key in readings(mention):
        yield from _senses(file, key, limit)


def approximate(file: IndexFile, mention: str, limit: int) -> Iterator[int]:
    """Lazy, so that a dearer way is only tried while there is room for its results."""
    forms = readings(mention)
    if not forms:
        return
    typed = list(dict.fromkeys([forms[0], max(forms, key=_is_bare)]))
    completions = [key for form in typed for key in _completions(file, form, limit)]
    # Half of the list is held back, or names that begin with a surname would hide those that end in it.
    first = (limit + 1) // 2
    yield from _best_senses(file, completions[:first])
    yield from _with_words(file, typed[-1], limit)
    yield from _best_senses(file, completions[first:])
    misspelt = _misspelt(file, typed[-1], limit)
    yield from _best_senses(file, misspelt)
    for key in completions + misspelt:
        yield from _senses(file, key, limit)


def _is_bare(form: str) -> bool:
    return form[0].isalnum() and form[-1].isalnum() and "_" not in form


def _senses(file: IndexFile, key: str, limit: int) -> list[int]:
    return file.column("SELECT n FROM name WHERE key = ? ORDER BY score DESC, n LIMIT ?", key, limit)


def _best_senses(file: IndexFile, found: list[str]) -> Iterator[int]:
    for key in found:
        yield from _senses(file, key, 1)


def _completions(file: IndexFile, prefix: str, limit: int) -> list[str]:
    """The most used names that begin so. A tier holds the ranks with so many digits, so that
    a short prefix is answered from the first tiers and never scans its millions of names.
    """
    found: list[tuple[int, str]] = []
    for tier in range(1, len(str(file.summary.names)) + 1):
        found += file.rows(
            "SELECT rank, key FROM term WHERE length(rank) = ? AND key > ? AND key < ? LIMIT ?",
            *(tier, prefix, prefix + LAST_CHARACTER, max(limit, _TERMS_OF_A_TIER)),
        )
        if len(found) >= 3 * limit:
            break
    return [key for _, key in sorted(found)[: 3 * limit]]


def _with_words(file: IndexFile, key: str, limit: int) -> list[int]:
    """The best known entities whose label has all the words, in any order."""
    wanted = " ".join(f'"{word}"' for word in list(dict.fromkeys(keys.words(key)))[:_MOST_WORDS])
    if not wanted:
        return []
    return file.column(
        "SELECT rowid & 0xffffffff FROM word WHERE word MATCH ? ORDER BY rowid LIMIT ?", wanted, limit
    )


def _misspelt(file: IndexFile, key: str, limit: int) -> list[str]:
    """Names a typo away, or two in a long name: the nearest first, and then the most used."""
    if len(key) < keys.SHORTEST_TYPO:
        return []
    blobs = file.column(
        "SELECT substr(ranks, 1, ?) FROM json_each(?) CROSS JOIN typo ON bucket = value",
        4 * _RANKS_OF_A_BUCKET,
        as_json({signature % file.typo_buckets for signature in keys.typo_signatures(key)}),
    )
    ranks = sorted(set(unpack(b"".join(blobs))))
    near = file.column("SELECT term.key FROM json_each(?) CROSS JOIN term ON rank = value", as_json(ranks))
    matches = process.extract(key, near, scorer=OSA.distance, score_cutoff=1 + (len(key) >= 8), limit=limit)
    return [match[0] for match in matches]
