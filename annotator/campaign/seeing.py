"""What of a document's gold a person has been shown, and which work that rules out for them."""

from django.db.models import Exists, OuterRef

from annotator.models import GoldSeen
from corpora.models import Layer
from parallink.accounts.models import User

_SPOILS = {
    Layer.Stage.FROM_SCRATCH: GoldSeen.Level.SPANS,
    Layer.Stage.LINKING: GoldSeen.Level.LINKS,
    Layer.Stage.REVIEW: GoldSeen.Level.OWN_TEXT,
}


def gold_see(*, user: User, document_id: int, level: int) -> None:
    GoldSeen.objects.bulk_create(
        [GoldSeen(user=user, document_id=document_id, level=level)], ignore_conflicts=True
    )


def is_spoilt(user: User, stage: int, document: str = "document") -> Exists:
    """Whether the user has seen too much to do this stage of the outer query's document independently."""
    level = _SPOILS[Layer.Stage(stage)]
    return Exists(GoldSeen.objects.filter(user=user, document=OuterRef(document), level__gte=level))
