"""The history of a document's texts."""

from datetime import datetime

import msgspec
from django.db.models import Prefetch, QuerySet

from annotator.models import TextChange, TextStep
from annotator.revising.moving import Disturbance


class ChangedText(msgspec.Struct):
    """Mentions of all layers are counted. Those `set_aside` had no words left, and come back with an undo."""

    language: str
    was: list[str]
    now: list[str]
    flagged: int
    set_aside: list[str]
    attention: str


class ChangeEntry(msgspec.Struct):
    id: int
    action: str
    author: str
    created_at: datetime
    undoes: int | None
    texts: list[ChangedText]


def changes_of(document_id: int) -> QuerySet[TextChange]:
    """Newest first."""
    steps = Prefetch("steps", TextStep.objects.select_related("text", "before").order_by("pk"))
    rows = TextChange.objects.filter(document=document_id).select_related("author")
    return rows.prefetch_related(steps).order_by("-pk")


def change_entry(change: TextChange) -> ChangeEntry:
    texts = []
    for step in change.steps.all():
        mentions = msgspec.convert(step.disturbed, Disturbance).mentions
        gone = [step.before.content[item.was.start : item.was.end] for item in mentions if item.now is None]
        texts.append(
            ChangedText(
                step.text.language, step.was, step.now, len(mentions) - len(gone), gone, step.attention
            )
        )
    return ChangeEntry(
        change.pk, change.action, change.author.username, change.created_at, change.undoes_id, texts
    )


def changes_look(*, document_id: int, language: str) -> None:
    TextStep.objects.filter(text__document=document_id, text__language=language).update(attention="")
