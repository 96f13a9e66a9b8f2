"""Counts of what a corpus holds."""

from collections import Counter
from typing import NamedTuple

import msgspec
from django.db.models import Sum

from corpora.models import Corpus
from corpora.reading import GOLD, documents_read
from corpora.records import Text
from corpora.variants import in_variant, undecided
from parallink.progress import Progress, unwatched


class Counts(msgspec.Struct):
    """Mentions are those of the gold. `links` counts NILs too, and `nil` only them.

    `undecided` mentions need a type to be `strict` or not. `unreviewed` ones were only projected.
    """

    documents: int = 0
    texts: int = 0
    sentences: int = 0
    characters: int = 0
    mentions: int = 0
    strict: int = 0
    undecided: int = 0
    unreviewed: int = 0
    links: Counter[str] = msgspec.field(default_factory=Counter)
    nil: Counter[str] = msgspec.field(default_factory=Counter)

    def add(self, text: Text, strict: int, undecided: int) -> None:
        self.strict += strict
        self.undecided += undecided
        self.unreviewed += sum(1 for mention in text.mentions or () if mention.unreviewed)
        self.texts += 1
        self.sentences += len(text.sentences or ())
        self.characters += len(text.text)
        self.mentions += len(text.mentions or ())
        links = [link for mention in text.mentions or () for link in mention.links.items()]
        self.links.update([kb for kb, _ in links])
        self.nil.update([kb for kb, identifier in links if identifier is None])


class Statistics(Counts):
    languages: dict[str, Counts] = {}
    domains: dict[str, Counts] = {}
    removed_sentences: int = 0
    removed_share: float = 0.0


def corpus_statistics(corpus: Corpus, progress: Progress = unwatched) -> Statistics:
    total = Statistics()
    for document in documents_read(corpus.texts.all(), GOLD, progress):
        whole: list[Counts] = [total]
        if document.domain:
            whole.append(total.domains.setdefault(document.domain, Counts()))
        for counts in whole:
            counts.documents += 1
        for text in document.texts:
            language = total.languages.setdefault(text.language, Counts())
            language.documents += 1
            gold, types = text.mentions or [], corpus.strict_types
            variant_sizes = len(in_variant(gold, "strict", types)), len(undecided(gold, types))
            for counts in (*whole, language):
                counts.add(text, *variant_sizes)
    total.removed_sentences, total.removed_share = sentences_removed(corpus)
    return total


class Removed(NamedTuple):
    sentences: int
    share: float


def sentences_removed(corpus: Corpus) -> Removed:
    """Those that curators have left out, in all languages, and their share of all that there were."""
    removed = corpus.texts.aggregate(sum=Sum("removed_sentences", default=0))["sum"]
    if not removed:
        return Removed(0, 0.0)
    left = sum(map(len, corpus.texts.values_list("revision__sentences", flat=True).iterator()))
    return Removed(removed, removed / (removed + left))
