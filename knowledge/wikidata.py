"""Reading a Wikidata item, as its API and its dumps give it."""

from collections.abc import Mapping
from typing import Any

from knowledge.entities import Entity
from knowledge.identifiers import WIKIDATA, wikipedia_language
from knowledge.languages import base_language

Item = Mapping[str, Any]

_DISAMBIGUATION = {4167410, 22808320}
# An item's classes are many and deep, so beyond the commonest, its properties tell its type.
_CLASSES = {
    "PER": {5},
    "LOC": {6256, 3624078, 515, 1549591, 486972, 532, 3957, 5107, 4022, 8502, 23397, 23442},
    "ORG": {43229, 4830453, 783794, 891723, 6881511, 7278, 3918, 476028, 215380, 484652, 327333},
}
_NEITHER = {"P585", "P580", "P577"}  # events and publications have places too
_ORGANISATION = {"P159", "P452", "P1454", "P118"}  # headquarters, industry, legal form, league
_SETTLED = {"P1082", "P36"}  # population, capital


def item_entity(item: Item, language: str) -> Entity:
    sites = item.get("sitelinks") or {}
    classes = _classes(item)
    return Entity(
        kb=WIKIDATA,
        id=item["id"],
        label=in_language(_terms(item, "labels"), language) or item["id"],
        description=in_language(_terms(item, "descriptions"), language),
        type=_type(classes, set(item.get("claims") or ())),
        same_as={site: link["title"] for site, link in sites.items() if wikipedia_language(site)},
        disambiguation=bool(classes & _DISAMBIGUATION),
    )


def in_language(terms: Mapping[str, str], language: str) -> str:
    """The term in the language, else the one for all languages, else the English, else any."""
    base = base_language(language)
    variants = [tag for tag in terms if base_language(tag) == base]
    return next(
        (terms[tag] for tag in (language.lower(), base, *variants, "mul", "en", *terms) if tag in terms), ""
    )


def item_names(item: Item) -> list[tuple[str, str]]:
    """Its labels and aliases, each with its language."""
    aliases = [(tag, alias["value"]) for tag, given in (item.get("aliases") or {}).items() for alias in given]
    return [*_terms(item, "labels").items(), *aliases]


def _terms(item: Item, kind: str) -> dict[str, str]:
    # An empty map is sometimes written as an empty list.
    return {tag: term["value"] for tag, term in (item.get(kind) or {}).items()}


def _classes(item: Item) -> set[int]:
    claims = [
        claim for claim in (item.get("claims") or {}).get("P31", ()) if claim.get("rank") != "deprecated"
    ]
    return {claim["mainsnak"].get("datavalue", {}).get("value", {}).get("numeric-id") for claim in claims}


def _type(classes: set[int], properties: set[str]) -> str | None:
    for name, known in _CLASSES.items():
        if classes & known:
            return name
    if properties & _NEITHER:
        return None
    if properties & _ORGANISATION and not properties & _SETTLED:
        return "ORG"
    return "LOC" if "P625" in properties else None  # coordinates
