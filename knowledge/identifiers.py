"""Reading and writing entity identifiers, and deciding whether two of them name one entity."""

import html
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qs, quote, unquote, urlsplit

import pyoxigraph

WIKIDATA = "wikidata"
ANY_IRI = "iri"
"""The knowledge base of links that are web addresses of no known site."""
OWN_NAMESPACE = "urn:parallink:kb:"

_TYPES = {"Person": "PER", "Organisation": "ORG", "Organization": "ORG", "Place": "LOC", "Location": "LOC"}
_WIKIPEDIA = re.compile(r"([a-z]{2,3}(?:_[a-z]+)*|simple)wiki")
_WIKIPEDIA_HOST = re.compile(r"([a-z-]+)\.(?:m\.)?wikipedia\.org")
_DBPEDIA_HOST = re.compile(r"(?:www\.|([a-z-]+)\.)?dbpedia\.org")
_WIKIDATA_HOST = re.compile(r"(?:www\.|m\.)?wikidata\.org")
_BARE_ADDRESS = re.compile(r"([a-z-]+\.)*(wikipedia|wikidata|dbpedia)\.org/", re.IGNORECASE)
_ARTICLE_PATH = re.compile(r"/(?:wiki|zh(?:-[a-z]+)?|sr-e[cl])/(.+)", re.DOTALL)
_DBPEDIA_PATH = re.compile(r"https?://[^/]+/(?:resource|page)/(.+)", re.DOTALL | re.IGNORECASE)
_Q_ID = re.compile(r"(?:wd:)?(Q[1-9][0-9]*)", re.IGNORECASE)
_IRI = re.compile(r"(https?://|urn:)\S+", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_SPACES = re.compile("[ _\u00a0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
_ILLEGAL_IN_TITLE = re.compile(r"[\x00-\x1f\x7f<>\[\]{}|\ufffd]|~~~|%[0-9A-Fa-f]{2}|^\.\.?(/|$)")
_ESCAPED_BY_DBPEDIA = re.compile(r'[\x00-\x20"#%<>?\[\\\]^`{|}]')
_ILLEGAL_IN_IRI = re.compile(
    r'[\x00-\x20"<>\[\]\\^`{|}\x7f-\x9f\ue000-\uf8ff\ufdd0-\ufdef\ufff0-\uffff\U000e0000-\U0010ffff]'
    r"|%(?![0-9A-Fa-f]{2})"
)


Links = dict[str, str | None]
"""An identifier per knowledge base. None is NIL; a missing key is not linked yet."""
Reconcile = Callable[[Sequence[Links]], Sequence[Links]]
"""Takes several people's links for a span, follows redirects, and fills in one another's knowledge bases."""


class Link(NamedTuple):
    kb: str
    id: str


def wikipedia_language(kb: str) -> str | None:
    """The subdomain of a Wikipedia, or None for any other knowledge base."""
    match = _WIKIPEDIA.fullmatch(kb)
    return match[1].replace("_", "-") if match else None


def is_wikimedia(kb: str) -> bool:
    """Wikipedias and Wikidata name the same entities."""
    return kb == WIKIDATA or bool(wikipedia_language(kb))


def type_of_class(iri: str) -> str | None:
    """PER, ORG or LOC for the usual classes of DBpedia, schema.org, FOAF and the like."""
    return _TYPES.get(re.split("[/#]", iri)[-1])


def normal_title(title: str) -> str | None:
    """MediaWiki's spelling of a title, or None if no page can have it."""
    title = _ENTITY.sub(lambda match: html.unescape(match[0]), unquote(title))
    title = _DIRECTION_MARKS.sub("", unicodedata.normalize("NFC", title))
    title = _SPACES.sub(" ", title.partition("#")[0]).strip().removeprefix(":").strip()
    if not title or len(title.encode()) > 255 or _ILLEGAL_IN_TITLE.search(title):
        return None
    first = title[0].upper()
    # MediaWiki leaves Georgian, and letters such as ß that would become two, as they are.
    return title if len(first) > 1 or "\u10d0" <= title[0] <= "\u10ff" else first + title[1:]


def parse_reference(given: str) -> Link | None:
    """Read a Q-id, or an address of any kind. A plain name is no reference."""
    given = given.strip()
    if match := _Q_ID.fullmatch(given):
        return Link(WIKIDATA, match[1].upper())
    if given.startswith(OWN_NAMESPACE):
        kb, _, identifier = given.removeprefix(OWN_NAMESPACE).partition(":")
        return Link(unquote(kb), unquote(identifier)) if kb and identifier else None
    if _BARE_ADDRESS.match(given):
        given = f"https://{given}"
    try:
        return _known_address(given) or (Link(ANY_IRI, given) if _IRI.fullmatch(given) else None)
    except ValueError:
        return None


def _known_address(address: str) -> Link | None:
    url = urlsplit(address)
    host = url.hostname or ""
    if _WIKIDATA_HOST.fullmatch(host):
        match = _Q_ID.fullmatch(url.path.rstrip("/").rpartition("/")[2])
        return Link(WIKIDATA, match[1].upper()) if match else None
    if site := _WIKIPEDIA_HOST.fullmatch(host):
        path = _ARTICLE_PATH.fullmatch(url.path)
        title = path[1] if path else parse_qs(url.query).get("title", [""])[0]
    elif site := _DBPEDIA_HOST.fullmatch(host):
        path = _DBPEDIA_PATH.fullmatch(address)
        title = path[1] if path else ""
    else:
        return None
    normal = normal_title(title)
    return Link((site[1] or "en").replace("-", "_") + "wiki", normal) if normal else None


def parse_link(given: str, kb: str) -> Link | None:
    """Read what someone typed or pasted. A plain name is taken as an identifier in `kb`."""
    if reference := parse_reference(given):
        return reference
    if kb in (WIKIDATA, ANY_IRI):
        return None
    identifier = normal_title(given) if wikipedia_language(kb) else given.strip()
    return Link(kb, identifier) if identifier else None


@lru_cache(maxsize=65536)
def entity_key(kb: str, identifier: str) -> str:
    """Equal for two identifiers in one knowledge base exactly when they name one entity."""
    if not is_wikimedia(kb):
        return unquote(identifier) if kb == ANY_IRI else identifier
    reference = parse_reference(identifier)
    if reference and reference.kb == kb:
        return reference.id
    return normal_title(identifier) or identifier


def iri_escape(address: str) -> str:
    """Percent-encode only what an IRI may not hold."""
    head, mark, fragment = _ILLEGAL_IN_IRI.sub(lambda match: quote(match[0]), address).partition("#")
    return head + mark + fragment.replace("#", "%23")


def web_iri(address: str) -> str | None:
    """A web address or URN as a valid IRI, or None if it cannot be made one."""
    try:
        return pyoxigraph.NamedNode(iri_escape(address)).value if _IRI.fullmatch(address) else None
    except ValueError:
        return None


def page_url(kb: str, identifier: str) -> str | None:
    """Where a person can read about the entity."""
    key = entity_key(kb, identifier)
    if language := wikipedia_language(kb):
        return f"https://{language}.wikipedia.org/wiki/" + quote(key.replace(" ", "_"), safe=";@$!*(),/~:")
    if kb == WIKIDATA:
        return f"https://www.wikidata.org/wiki/{quote(key)}"
    return iri_escape(identifier) if identifier.startswith(("http://", "https://")) else None


@lru_cache(maxsize=65536)
def entity_iri(kb: str, identifier: str) -> str:
    """The IRI for RDF. English Wikipedia becomes DBpedia, which GERBIL counts as a knowledge base."""
    key = entity_key(kb, identifier)
    if kb == "enwiki":
        name = _ESCAPED_BY_DBPEDIA.sub(lambda match: quote(match[0]), key.replace(" ", "_"))
        return iri_escape(f"http://dbpedia.org/resource/{name}")
    if kb == WIKIDATA:
        return f"http://www.wikidata.org/entity/{quote(key)}"
    if address := page_url(kb, identifier) if wikipedia_language(kb) else web_iri(identifier):
        return address
    return f"{OWN_NAMESPACE}{quote(kb, safe='')}:{quote(identifier, safe='')}"


def kb_label(kb: str) -> str:
    if language := wikipedia_language(kb):
        return f"Wikipedia ({language})"
    return {WIKIDATA: "Wikidata", "cndbpedia": "CN-DBpedia", ANY_IRI: "Web address"}.get(kb, kb)


def links_in(links: Mapping[str, str | None]) -> list[Link]:
    """A mention's links other than NIL, in the spelling in which they are compared."""
    return [Link(kb, entity_key(kb, identifier)) for kb, identifier in links.items() if identifier]
