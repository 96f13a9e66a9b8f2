"""Handing out texts, and finishing them."""

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.editing import layer_lock
from annotator.gold import texts_complete, texts_lock, texts_vote
from annotator.history import history_add
from annotator.models import Projection
from annotator.projection.review import projection_look
from corpora.models import Corpus, Layer, Text
from corpora.reading import GOLD, REVIEWS
from parallink.accounts.models import User
from parallink.errors import Conflict


def languages_wanted(corpus: Corpus, user: User) -> list[str]:
    chosen = corpus.memberships.filter(user=user).values_list("languages", flat=True).first()
    return list(chosen or corpus.languages)


def _wanting(corpus: Corpus, user: User) -> QuerySet[Text]:
    """Texts in the user's languages that have a free place, and that the user has not had."""
    work = Layer.objects.filter(text=OuterRef("pk"), kind=Layer.Kind.ANNOTATOR)
    taken = (
        work.exclude(state=Layer.State.RELEASED).values("text").annotate(count=Count("pk")).values("count")
    )
    texts = corpus.texts.filter(
        ~Exists(work.filter(name=user.username)), language__in=languages_wanted(corpus, user)
    )
    imported = Exists(Layer.objects.filter(GOLD, text=OuterRef("pk"), imported=True))
    # No vote changes an imported gold, so a review of it would be wasted.
    texts = texts.annotate(review=Exists(Projection.objects.filter(text=OuterRef("pk"))) & ~imported)
    texts = texts.alias(taken=Coalesce(Subquery(taken), 0)).filter(taken__lt=corpus.annotators_per_text)
    return texts.filter(~imported) if corpus.chain else texts


def _awaits_source(corpus: Corpus) -> Q:
    pivot = Text.objects.filter(document=OuterRef("document"), language=corpus.pivot_language)
    return Q(Exists(pivot), review=False, unrelated=False) & ~Q(language=corpus.pivot_language)


def texts_available(corpus: Corpus, user: User) -> QuerySet[Text]:
    """A reviewer has seen a document's gold, and so gets none of its texts to annotate from scratch."""
    texts = _wanting(corpus, user)
    if len(corpus.languages) > 1:
        seen = Layer.objects.filter(REVIEWS, user=user, text__document=OuterRef("document"))
        texts = texts.filter(Q(review=True) | ~Exists(seen))
    return texts.exclude(_awaits_source(corpus)) if corpus.chain else texts


def texts_waiting(corpus: Corpus, user: User) -> int:
    """How many texts the user could review once a chain has settled and projected their source."""
    return _wanting(corpus, user).filter(_awaits_source(corpus)).count() if corpus.chain else 0


def text_claim(*, corpus: Corpus, user: User) -> Layer | None:
    """The user's unfinished text, or else a new one. None when there is nothing left for them."""
    available = texts_available(corpus, user)
    while True:
        if unfinished := user.layers.filter(corpus=corpus, state=Layer.State.OPEN).order_by("pk").first():
            return unfinished
        pk = available.order_by("pk").values_list("pk", flat=True).first()
        if pk is None:
            return None
        with transaction.atomic():
            texts_lock([pk])
            if text := available.filter(pk=pk).first():
                return _layer_create(corpus, text, user)


def _layer_create(corpus: Corpus, text: Text, user: User) -> Layer:
    review = text.review  # type: ignore[attr-defined]
    if review and not text.layers.filter(REVIEWS | GOLD).exists():
        projection_look(text=text)  # nobody has seen the source as it was before
    stage = Layer.Stage.REVIEW if review else Layer.Stage.FROM_SCRATCH
    return Layer.objects.create(
        corpus=corpus, text=text, kind=Layer.Kind.ANNOTATOR, stage=stage, name=user.username, user=user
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
    if not layer.is_review and user.layers.filter(REVIEWS, text__document=layer.text.document_id).exists():
        raise Conflict(
            "gold_seen", "You have since seen this document's gold in a review, so this text stays closed."
        )
    if _state_set(layer, Layer.State.OPEN):
        history_add(layer=layer, author=user, action="reopen")


def _state_set(layer: Layer, state: str) -> bool:
    changed = layer_lock(layer) != state
    layer.state = state
    if changed:
        layer.finished_at = timezone.now() if state == Layer.State.FINISHED else layer.finished_at
        layer.save(update_fields=["state", "finished_at"])
    return changed
