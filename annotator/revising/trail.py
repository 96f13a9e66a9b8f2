"""Brings offsets from an earlier revision of a text to its present one."""

from collections.abc import Sequence

from msgspec.structs import replace

from annotator.models import TextStep
from corpora.models import Text
from corpora.records import Mention
from corpora.splices import Splice, span_moved


def mention_moved(mention: Mention, splices: Sequence[Splice]) -> Mention | None:
    span, cut = span_moved(mention.span, splices)
    return span and replace(mention, start=span[0], end=span[1], flag="cut" if cut else mention.flag)


class Trail:
    def __init__(self, text: Text) -> None:
        self.present = text.revision_id
        steps = TextStep.objects.filter(text=text.pk).order_by("pk").values_list("before", "splices")
        rows = list(steps) if text.revision.previous_id else []
        self.revisions = [*(revision for revision, _ in rows), self.present]
        self.steps = [[Splice(*splice) for splice in splices] for _, splices in rows]

    def follow(self, mention: Mention | None, revision: int) -> Mention | None:
        """None if its words are gone."""
        for splices in self.steps[self.revisions.index(revision) :]:
            mention = mention and mention_moved(mention, splices)
        return mention
