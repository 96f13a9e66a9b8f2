from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from corpora.models import Corpus, Document, Layer, Revision, Text
from parallink.accounts.models import User
from parallink.db import JSONTextField


class Edit(models.Model):
    """One action on a layer. Rows are only ever added: an undo is a new edit."""

    layer = models.ForeignKey(Layer, on_delete=models.CASCADE, related_name="edits", db_index=False)
    # Chosen by the client, so that a request sent twice is applied once.
    key = models.CharField(max_length=64)
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+", db_index=False)
    action = models.CharField(max_length=12)
    # What the offsets in `changes` count in.
    revision = models.ForeignKey(
        Revision, on_delete=models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    changes = JSONTextField(default=list)
    undoes = models.CharField(max_length=64, null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["layer", "key"], name="one_edit_per_key")]

    def save(self, *args: Any, **kwargs: Any) -> None:
        kwargs["force_insert"] = True
        super().save(*args, **kwargs)


class Dispute(models.Model):
    """A span of the gold that is a curator's to decide. Once it has a decision, votes leave it alone."""

    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="disputes", db_index=False)
    gold = models.ForeignKey(Layer, on_delete=models.CASCADE, related_name="disputes", db_index=False)
    start = models.IntegerField()
    end = models.IntegerField()
    # What the vote could not decide. Empty where a curator corrected a span that nobody disputed.
    reasons = JSONTextField(default=list)
    decision = models.ForeignKey(Edit, null=True, on_delete=models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gold", "start", "end"], name="one_dispute_per_span")]
        indexes = [models.Index(fields=["corpus", "gold"], condition=Q(decision=None), name="open_disputes")]

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


class UsedName(models.Model):
    """How often one person has linked a name to an entity in a corpus. It follows their edits."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="+", db_index=False)
    language = models.CharField(max_length=35)
    # Of the name, links and type, which together can be too long for an index.
    digest = models.CharField(max_length=32)
    name = models.TextField()
    # The name and the identifiers, folded and each ending a line, for searching.
    words = models.TextField()
    links = JSONTextField()
    type = models.CharField(max_length=150, null=True)
    uses = models.IntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "corpus", "language", "digest"], name="one_count_per_use")
        ]


class Projection(models.Model):
    """The gold of `source` as it was carried into `text`. `annotator.projection.items` reads `items`."""

    text = models.OneToOneField(Text, primary_key=True, on_delete=models.CASCADE, related_name="projection")
    source = models.ForeignKey(Text, on_delete=models.CASCADE, related_name="+")
    items = JSONTextField()


class TextChange(models.Model):
    """A curator's change to a document's texts. Rows are only ever added: an undo is a new change."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="changes")
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+", db_index=False)
    action = models.CharField(max_length=12)
    # The aligned group that was left out.
    group = JSONTextField(null=True)
    undoes = models.OneToOneField("self", null=True, on_delete=models.CASCADE, related_name="undone_by")
    created_at = models.DateTimeField(default=timezone.now)


class TextStep(models.Model):
    """What a change did to one text. `annotator.revising.moving` reads `disturbed`."""

    change = models.ForeignKey(TextChange, on_delete=models.CASCADE, related_name="steps")
    text = models.ForeignKey(Text, on_delete=models.CASCADE, related_name="steps")
    before = models.OneToOneField(Revision, on_delete=models.PROTECT, related_name="+")
    splices = JSONTextField()
    # The sentences that were changed, as they read before and after.
    was = JSONTextField()
    now = JSONTextField()
    disturbed = JSONTextField()


class Translation(models.Model):
    """A missing text, written sentence by sentence. It becomes a text when a second person approves it."""

    class State(models.TextChoices):
        WRITING = "writing"
        REVIEWING = "reviewing"
        DONE = "done"

    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="translations")
    source = models.ForeignKey(Text, on_delete=models.CASCADE, related_name="+")
    revision = models.ForeignKey(Revision, on_delete=models.PROTECT, related_name="+")
    document = models.ForeignKey(
        Document, on_delete=models.CASCADE, related_name="translations", db_index=False
    )
    language = models.CharField(max_length=35)
    state = models.CharField(max_length=10, choices=State, default=State.WRITING)
    # By the number of the source's sentence.
    sentences = JSONTextField(default=dict)
    # The sentences as the translator last handed them in.
    handed_in = JSONTextField(null=True)
    # Why the reviewer sent it back.
    remark = models.TextField(default="")
    translator = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    reviewer = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    approved_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "language"], name="one_translation_per_language")
        ]

    @property
    def holder_id(self) -> int | None:
        """Who has it in hand now."""
        if self.state == self.State.DONE:
            return None
        return self.translator_id if self.state == self.State.WRITING else self.reviewer_id
