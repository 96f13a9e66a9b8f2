"""Changing a corpus's settings, some of which change what the vote gives."""

from typing import Any

from django.db import transaction

from annotator.gold import vote_start
from corpora.alignment.services import corpus_advance
from corpora.models import Corpus
from corpora.services import corpus_update
from parallink.accounts.models import User


@transaction.atomic
def settings_update(*, corpus: Corpus, user: User, **changes: Any) -> None:
    rules = corpus.vote_rule, corpus.annotators_per_text
    corpus_update(corpus=corpus, **changes)
    if rules != (corpus.vote_rule, corpus.annotators_per_text) and corpus.layers.exists():
        vote_start(corpus=corpus, user=user, complete_only=True)
    if corpus.chain and changes.keys() & {"chain", "pivot"}:
        corpus_advance(corpus)
