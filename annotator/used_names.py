"""The entities that a person has linked to so far. Nothing here comes from anyone else's work."""

import hashlib
from collections.abc import Sequence

from django.db import connection
from django.db.models import Case, QuerySet, When

from annotator.history import Change
from annotator.models import UsedName
from corpora.models import Layer
from knowledge.text import fold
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
            if mention and any(mention.links.values()):
                name = fold(layer.text.revision.content[mention.start : mention.end][:MAX_NAME])
                words = "\n".join(
                    [name, *(fold(identifier) for identifier in mention.links.values() if identifier)]
                )
                links = json_text(mention.links)
                digest = hashlib.sha256(json_text([name, links, mention.type]).encode()).hexdigest()[:32]
                owner = (user.pk, layer.corpus_id, layer.text.language)
                rows.append((*owner, digest, name, words, links, mention.type, step))
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(_COUNT, sorted(rows, key=lambda row: row[3]))


def used_names_find(*, layer: Layer, user: User, query: str) -> QuerySet[UsedName]:
    """Uses whose name or identifier holds the query: that very name first, then the commonest."""
    name = fold(query)
    rows = UsedName.objects.filter(
        user=user, corpus=layer.corpus_id, language=layer.text.language, uses__gt=0
    )
    return rows.filter(words__contains=name).order_by(
        Case(When(name=name, then=0), default=1), "-uses", "-pk"
    )
