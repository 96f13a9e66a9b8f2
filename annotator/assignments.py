"""Handing out texts, and finishing them."""

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.editing import layer_lock
from annotator.gold import texts_complete, texts_lock, texts_vote
from annotator.history import history_add
from corpora.models import Corpus, Layer, Text
from parallink.accounts.models import User


def languages_wanted(corpus: Corpus, user: User) -> list[str]:
    chosen = corpus.memberships.filter(user=user).values_list("languages", flat=True).first()
    return list(chosen or corpus.languages)


def texts_available(corpus: Corpus, user: User) -> QuerySet[Text]:
    """Texts in the user's languages that have a free place, and that the user has not had."""
    work = Layer.objects.filter(text=OuterRef("pk"), kind=Layer.Kind.ANNOTATOR)
    taken = (
        work.exclude(state=Layer.State.RELEASED).values("text").annotate(count=Count("pk")).values("count")
    )
    texts = corpus.texts.filter(
        ~Exists(work.filter(name=user.username)), language__in=languages_wanted(corpus, user)
    )
    return texts.alias(taken=Coalesce(Subquery(taken), 0)).filter(taken__lt=corpus.annotators_per_text)


def text_claim(*, corpus: Corpus, user: User) -> Layer | None:
    """The user's unfinished text, or else a new one. None when there is nothing left for them."""
    available = texts_available(corpus, user)
    while True:
        if unfinished := user.layers.filter(corpus=corpus, state=Layer.State.OPEN).order_by("pk").first():
            return unfinished
        text = available.order_by("pk").values_list("pk", flat=True).first()
        if text is None:
            return None
        with transaction.atomic():
            texts_lock([text])
            if available.filter(pk=text).exists():
                kind = Layer.Kind.ANNOTATOR
                return Layer.objects.create(
                    corpus=corpus, text_id=text, kind=kind, name=user.username, user=user
                )


@transaction.atomic
def layer_finish(*, layer: Layer, user: User) -> None:
    """The last of a text's annotators to finish sets off its vote."""
    texts_lock([layer.text_id])
    if _state_set(layer, Layer.State.FINISHED):
        history_add(layer=layer, author=user, action="finish")
        if texts_complete(layer.corpus).filter(pk=layer.text_id).exists():
            texts_vote(corpus=layer.corpus, text_ids=[layer.text_id])


@transaction.atomic
def layer_reopen(*, layer: Layer, user: User) -> None:
    """The gold stays as it is until the text is finished again."""
    if _state_set(layer, Layer.State.OPEN):
        history_add(layer=layer, author=user, action="reopen")


def _state_set(layer: Layer, state: str) -> bool:
    changed = layer_lock(layer) != state
    layer.state = state
    if changed:
        layer.finished_at = timezone.now() if state == Layer.State.FINISHED else layer.finished_at
        layer.save(update_fields=["state", "finished_at"])
    return changed
