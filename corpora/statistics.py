"""Counts of what a corpus holds."""

from collections import Counter

import msgspec

from corpora.models import Corpus
from corpora.reading import GOLD, documents_read
from corpora.records import Text
from parallink.progress import Progress, unwatched


class Counts(msgspec.Struct):
    """Mentions are those of the gold. `links` counts NILs too, and `nil` only them."""

    documents: int = 0
    texts: int = 0
    sentences: int = 0
    characters: int = 0
    mentions: int = 0
    links: Counter[str] = msgspec.field(default_factory=Counter)
    nil: Counter[str] = msgspec.field(default_factory=Counter)

    def add(self, text: Text) -> None:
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
            for counts in (*whole, language):
                counts.add(text)
    return total
