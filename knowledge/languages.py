"""Language tags, and the Wikipedia of each language."""

import re
from functools import lru_cache

import langcodes

UNKNOWN = "und"
_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8}){0,3}", re.IGNORECASE)
# Wikipedias whose subdomain is not the language's tag.
_SUBDOMAINS = {"nb": "no", "fil": "tl", "yue": "zh-yue", "cmn": "zh", "gsw": "als", UNKNOWN: "en"}


@lru_cache(maxsize=1024)
def language_tag(given: str) -> str | None:
    """The standard BCP 47 spelling of `DE`, `deu` or `zh_cn`, or None if it is no language tag."""
    tag = given.strip().replace("_", "-")
    if _TAG.fullmatch(tag) and langcodes.tag_is_valid(tag):
        return langcodes.standardize_tag(tag)
    return None


def base_language(tag: str) -> str:
    return tag.partition("-")[0]


@lru_cache(maxsize=1024)
def iso_639_3(tag: str) -> str:
    return langcodes.Language.get(tag).to_alpha3()


def wikipedia_of(tag: str) -> str:
    """The knowledge base's name: `dewiki` for `de-AT`."""
    base = base_language(tag)
    return _SUBDOMAINS.get(base, base).replace("-", "_") + "wiki"
