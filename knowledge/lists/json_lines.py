"""A knowledge base as JSONL, and Wikidata's items as a dump or as an answer of its API."""

from collections.abc import Iterator
from typing import Any

import msgspec

from knowledge.entities import EntityRecord
from knowledge.identifiers import WIKIDATA, wikipedia_language
from knowledge.languages import base_language
from knowledge.lists.files import MAX_LINE, ListFile
from knowledge.wikidata import Item, item_entity, item_names


def read(file: ListFile) -> Iterator[EntityRecord]:
    try:
        for value in _values(file):
            for raw in _entities(value):
                is_item = "labels" in raw or "claims" in raw or "missing" in raw
                yield from _item_records(raw, file) if is_item else [_record(raw)]
    except msgspec.ValidationError as error:
        raise file.refusal(f"{str(error).replace('$.', '')}.") from None
    except msgspec.DecodeError as error:
        raise file.refusal(f"{error}. Each line should be one whole entity.") from None
    except (RecursionError, LookupError, TypeError, AttributeError):
        raise file.refusal("This is neither an entity nor a Wikidata item.") from None


def _values(file: ListFile) -> Iterator[Any]:
    lines, started = file.lines(), []
    for line in lines:
        bare = line.lstrip("\ufeff").strip().removesuffix(",")
        if bare in ("", "[", "]"):
            started += [bare] * bool(bare)
        elif bare.endswith(("{", "[")) and started in ([], ["["]):
            yield msgspec.json.decode(_rest(file, [*started, bare], lines))  # indented over many lines
        else:
            started = ["", ""]
            yield msgspec.json.decode(bare)


def _rest(file: ListFile, parts: list[str], lines: Iterator[str]) -> str:
    size = 0
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) > MAX_LINE:
            raise file.refusal("A file this large needs one entity a line.")
    file.line = None
    return "".join(parts)


def _entities(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return value
    return list(value["entities"].values()) if "entities" in value else [value]


def _record(raw: dict[str, Any]) -> EntityRecord:
    fields = {key.strip().lower(): value for key, value in raw.items() if value is not None}
    if type(fields.get("id")) is int:
        fields["id"] = str(fields["id"])
    if isinstance(fields.get("names"), list):
        fields["names"] = dict.fromkeys(fields["names"], 1)
    fields["same_as"] = {kb: link for kb, link in fields.get("same_as", {}).items() if link}
    return msgspec.convert(fields, EntityRecord, strict=False)


def _item_records(item: Item, file: ListFile) -> Iterator[EntityRecord]:
    """In a knowledge base named after a Wikipedia, an item goes by its article's title."""
    if "missing" in item or item.get("type", "item") != "item":
        return
    entity = item_entity(item, file.language or wikipedia_language(file.kb) or "en")
    key = entity.same_as.get(file.kb) if wikipedia_language(file.kb) else entity.id
    if key and not entity.disambiguation:
        wanted = file.language and (base_language(file.language), "mul", "en")
        names = [name for tag, name in item_names(item) if not wanted or base_language(tag) in wanted]
        # An item has no link counts, so its number of Wikipedia articles stands for how well known it is.
        fame = len(entity.same_as)
        same_as = {kb: link for kb, link in (entity.same_as | {WIKIDATA: entity.id}).items() if kb != file.kb}
        counts = dict.fromkeys(names, 1) | {entity.label: fame + 1}
        yield EntityRecord(
            key, entity.label, entity.description, entity.type, counts, popularity=fame, same_as=same_as
        )
