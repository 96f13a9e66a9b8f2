"""Makes one document of texts that come in a file per language, and restores their alignment."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from corpora.alignment.groups import narrowed
from corpora.formats.base import Found, Reading, Ties
from corpora.records import Alignment, Document, Text
from corpora.validation import alignment_clean
from knowledge.identifiers import links_in
from parallink.errors import Refused

MAX_COMPARISONS = 250_000
_MIN_SHARE = 0.5


def ties_of(document: Document) -> Ties:
    if not document.alignment:
        return Ties()
    return Ties({text.language: _stamp(text) for text in document.texts}, document.alignment)


def _stamp(text: Text) -> str:
    bounds = [offset for span in text.sentences or () for offset in span]
    return hashlib.sha256(f"{bounds}{text.text}".encode()).hexdigest()[:12]


def languages_joined(founds: Iterable[Found], reading: Reading) -> Iterator[Found]:
    tied: dict[str, list[Found]] = defaultdict(list)
    sets: dict[str, dict[str, list[Found]]] = defaultdict(lambda: defaultdict(list))
    for found in founds:
        if found.ties is not None:
            tied[found.document.id].append(found)
        elif found.aligned_set is not None:
            sets[found.aligned_set][_text(found).language].append(found)
        else:
            yield found
    for versions in tied.values():
        yield from _joined(versions, reading)
    for by_language in sets.values():
        for versions in _translations(by_language, reading):
            yield from _joined(versions, reading)


def _text(found: Found) -> Text:
    return found.document.texts[0]


def _joined(versions: list[Found], reading: Reading) -> Iterator[Found]:
    """One document. A second text in one language goes on alone, to be passed over or refused."""
    firsts: dict[str, Found] = {}
    for found in sorted(versions, key=lambda found: _text(found).language != "en"):
        firsts.setdefault(_text(found).language, found)
    first = next(iter(firsts.values()))
    repeats = [found for found in versions if firsts[_text(found).language] is not found]
    document = first.document
    document.texts = list(map(_text, firsts.values()))
    if ties := next((found.ties for found in versions if found.ties and found.ties.groups), None):
        document.alignment = _given(document, ties, reading)
    else:
        document.alignment = _one_to_one([_text(found) for found in firsts.values() if found.gives_sentences])
    try:
        alignment_clean(document)
    except Refused as refusal:
        reading.problem(first.source, first.line, refusal.message)
    else:
        alike = all(found.variant == first.variant for found in firsts.values())
        yield first if alike else first._replace(variant=None)
    yield from repeats


def _given(document: Document, ties: Ties, reading: Reading) -> Alignment | None:
    """The groups, for those texts here or in the corpus that are still as they were when it was written."""
    here = {text.language for text in document.texts}
    if not here.issuperset(ties.texts):
        held = (text for text in reading.held.texts(document.id) if text.language not in here)
        document.texts += [text for text in held if ties.texts.get(text.language) == _stamp(text)]
    same = {text.language for text in document.texts if ties.texts.get(text.language) == _stamp(text)}
    if (here & ties.texts.keys()) - same:
        reading.note("Some texts have changed since their alignment was written, and are aligned anew.")
    return narrowed(ties.groups, same) if len(same) > 1 else None


def _one_to_one(texts: list[Text]) -> Alignment | None:
    count = len(texts[0].sentences or ()) if texts else 0
    languages = [text.language for text in texts if len(text.sentences or ()) == count]
    if len(languages) < 2:
        return None
    return [{language: [number] for language in languages} for number in range(count)]


def _translations(by_language: dict[str, list[Found]], reading: Reading) -> Iterator[list[Found]]:
    """VoxEL names each text by its own web address, so nothing says which texts belong together."""
    pivot, *others = sorted(by_language, key=lambda language: language != "en")
    documents = [[found] for found in by_language[pivot]]
    for language in others:
        partners = _partners(by_language[pivot], by_language[language])
        for index, found in enumerate(by_language[language]):
            if index in partners:
                documents[partners[index]].append(found)
            else:
                documents.append([found])
                reading.note(f"Some {language} texts match no {pivot} text, and are documents of their own.")
    if any(found.document.id != versions[0].document.id for versions in documents for found in versions):
        reading.note(
            f"Translations were matched by their sentences and links, and named as the {pivot} texts."
        )
    yield from documents


def _partners(pivots: list[Found], others: list[Found]) -> dict[int, int]:
    """By id; then by sentence count and shared entities; then by place, if the files run in step."""
    partners: dict[int, int] = {}
    taken: set[int] = set()
    for pairs in (_by_id, _by_entities, _by_place):
        free = {index: found for index, found in enumerate(pivots) if index not in taken}
        left = {index: found for index, found in enumerate(others) if index not in partners}
        for other, pivot in pairs(free, left):
            if other not in partners and pivot not in taken:
                partners[other] = pivot
                taken.add(pivot)
    return partners


def _by_id(pivots: dict[int, Found], others: dict[int, Found]) -> list[tuple[int, int]]:
    ids = {found.document.id: index for index, found in pivots.items()}
    return [(index, ids[found.document.id]) for index, found in others.items() if found.document.id in ids]


def _by_entities(pivots: dict[int, Found], others: dict[int, Found]) -> list[tuple[int, int]]:
    if len(pivots) * len(others) > MAX_COMPARISONS:
        return []
    theirs = {index: _entities(found) for index, found in pivots.items()}
    kbs = {kb for entities in theirs.values() for kb, _ in entities}
    scored = []
    for index, found in others.items():
        own = Counter({link: count for link, count in _entities(found).items() if link[0] in kbs})
        for pivot, entities in theirs.items():
            if _length(found) == _length(pivots[pivot]) and (shared := (own & entities).total()):
                scored.append((-shared / (own | entities).total(), index, pivot))
    return [(index, pivot) for share, index, pivot in sorted(scored) if -share >= _MIN_SHARE]


def _by_place(pivots: dict[int, Found], others: dict[int, Found]) -> list[tuple[int, int]]:
    ours, theirs = (sorted(side, key=lambda index: side[index].line or 0) for side in (others, pivots))
    in_step = [_length(others[index]) for index in ours] == [_length(pivots[index]) for index in theirs]
    return list(zip(ours, theirs, strict=True)) if in_step else []


def _entities(found: Found) -> Counter[tuple[str, str]]:
    return Counter(link for mention in _text(found).mentions or () for link in links_in(mention.links))


def _length(found: Found) -> int:
    return len(_text(found).sentences or ())
