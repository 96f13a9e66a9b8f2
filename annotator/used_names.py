"""The names that a person has linked so far. Nothing here comes from anyone else's work."""

import hashlib
from collections.abc import Sequence

from django.db import connection
from django.db.models import Case, F, QuerySet, Value, When
from django.db.models.functions import StrIndex

from annotator.history import Change
from annotator.models import UsedName
from corpora.models import Layer
from knowledge.names import fold
from parallink.accounts.models import User
from parallink.db import json_text

MAX_NAME = 200
_COUNT = """
    INSERT INTO annotator_usedname (user_id, corpus_id, language, digest, name, words, links, type, uses)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (user_id, corpus_id, language, digest)
    DO UPDATE SET uses = annotator_usedname.uses + excluded.uses
"""


def used_names_update(*, layer: Layer, user: User, changes: Sequence[Change]) -> None:
    rows = []
    for change in changes:
        for mention, step in ((change.before, -1), (change.after, 1)):
            if mention and mention.links and mention.end - mention.start <= MAX_NAME:
                name = layer.text.revision.content[mention.start : mention.end]
                words = "".join(f"{fold(word)}\n" for word in (name, *mention.links.values()) if word)
                links = json_text(mention.links)
                digest = hashlib.sha256(json_text([name, links, mention.type]).encode()).hexdigest()[:32]
                owner = (user.pk, layer.corpus_id, layer.text.language)
                rows.append((*owner, digest, name, words, links, mention.type, step))
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(_COUNT, sorted(rows, key=lambda row: row[3]))


def _of(layer: Layer, user: User) -> QuerySet[UsedName]:
    return UsedName.objects.filter(
        user=user, corpus=layer.corpus_id, language=layer.text.language, uses__gt=0
    )


def used_names_find(*, layer: Layer, user: User, folded: str) -> QuerySet[UsedName]:
    """Uses whose name or identifier holds the folded query: that very name first, then the commonest."""
    exact = Case(When(words__startswith=f"{folded}\n", then=0), default=1)
    return _of(layer, user).filter(words__contains=folded).order_by(exact, "-uses", "-pk")


def used_names_in_text(*, layer: Layer, user: User) -> QuerySet[UsedName]:
    """Uses whose name occurs in the layer's text, the rarest first."""
    position = StrIndex(Value(layer.text.revision.content), F("name"))
    return _of(layer, user).alias(position=position).filter(position__gt=0).order_by("uses", "pk")
