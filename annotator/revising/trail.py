"""Brings offsets from an earlier revision of a text to its present one."""

from functools import cached_property

from msgspec.structs import replace

from annotator.models import TextStep
from corpora.models import Text
from corpora.records import Mention
from corpora.splices import Splice, Splicing


def mention_moved(mention: Mention, splicing: Splicing) -> Mention | None:
    span, cut = splicing.moved(mention.span)
    return span and replace(mention, start=span[0], end=span[1], flag="cut" if cut else mention.flag)


class Trail:
    def __init__(self, text: Text) -> None:
        self.present, self._text = text.revision_id, text.pk
        self._has_steps = text.revision.previous_id is not None

    def has(self, revision: int) -> bool:
        return revision == self.present or (
            self._has_steps and any(row[0] == revision for row in self._steps)
        )

    @cached_property
    def _steps(self) -> list[tuple[int, int, int | None, Splicing]]:
        steps = TextStep.objects.filter(text=self._text).order_by("pk")
        rows = steps.values_list("before", "change", "change__undoes", "before__content", "splices")
        return [
            (before, change, undoes, Splicing(content, [Splice(*splice) for splice in splices]))
            for before, change, undoes, content, splices in rows
        ]

    def follow(self, mention: Mention | None, revision: int) -> Mention | None:
        """None if its words are gone. A change and its undo cancel out."""
        if revision == self.present:
            return mention
        later = {change: splicing for before, change, _, splicing in self._steps if before >= revision}
        for _, change, undoes, _ in self._steps:
            if undoes in later:
                del later[undoes], later[change]
        for splicing in later.values():
            mention = mention and mention_moved(mention, splicing)
        return mention
