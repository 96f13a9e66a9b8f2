from typing import Any

from django import forms
from django.conf.locale import LANG_INFO

from corpora import access, members
from corpora.exporting import ExportOptions
from corpora.filters import language_name
from corpora.formats import WRITERS
from corpora.models import Corpus, Role
from corpora.services import MAX_DESCRIPTION, contact_check
from knowledge.identifiers import kb_label
from parallink.errors import Refused


def common_languages(corpus: Corpus) -> list[tuple[str, str]]:
    """Languages to suggest: the corpus's own, then others by name."""
    others = sorted({tag for tag in LANG_INFO if "-" not in tag} | {"zh"}, key=language_name)
    return [(tag, language_name(tag)) for tag in dict.fromkeys([*corpus.languages, *others])]


class CorpusForm(forms.Form):
    name = forms.CharField(max_length=100)
    description = forms.CharField(
        required=False,
        max_length=MAX_DESCRIPTION,
        widget=forms.Textarea({"rows": 3}),
        help_text="Everyone who joins sees this.",
    )
    live_lookups = forms.TypedChoiceField(
        label="May the names that annotators select be sent to Wikipedia, Wikidata and CN-DBpedia?",
        choices=[
            (True, "Yes: offer their entities, with no download"),
            (False, "No: nothing leaves this server"),
        ],
        coerce=lambda value: value == "True",
        widget=forms.RadioSelect,
        help_text="Only selected or typed names are sent, never whole texts.",
    )
    contact = forms.CharField(
        label="Contact address",
        required=False,
        max_length=200,
        help_text="If yes: an email or web address of whoever runs this site. Wikimedia requires it.",
    )

    def clean_contact(self) -> str:
        try:
            contact_check(self.cleaned_data["contact"], needed=bool(self.cleaned_data.get("live_lookups")))
        except Refused as refusal:
            raise forms.ValidationError(refusal.message) from None
        return str(self.cleaned_data["contact"])


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    days = forms.IntegerField(
        label="Days valid", initial=members.DEFAULT_DAYS, min_value=1, max_value=members.MAX_DAYS
    )
    uses = forms.IntegerField(label="People at most", required=False, min_value=1, max_value=members.MAX_USES)


class ExportForm(forms.Form):
    format = forms.ChoiceField(
        choices=[(name, writer.title) for name, writer in WRITERS.items()], initial="nif"
    )
    language = forms.ChoiceField(required=False)
    variant = forms.ChoiceField(
        choices=[("", "All mentions (VoxEL: both variants)"), ("strict", "Strict"), ("relaxed", "Relaxed")],
        required=False,
        help_text="Strict has only the longest mentions of the corpus’s strict types.",
    )
    untyped = forms.ChoiceField(
        label="Mentions with no type, in strict",
        choices=[("", "Stop and tell me"), ("keep", "Keep them"), ("omit", "Omit them")],
        required=False,
    )
    kb = forms.ChoiceField(label="Links", required=False)
    settled_only = forms.BooleanField(label="Only texts whose gold is settled", required=False)
    with_annotations = forms.BooleanField(label="Add each annotator’s finished work (JSONL)", required=False)
    writers = WRITERS.values()

    def __init__(self, corpus: Corpus, data: Any) -> None:
        super().__init__(data)
        languages = [(tag, language_name(tag)) for tag in sorted(corpus.languages)]
        kbs = [(kb, f"{kb_label(kb)} only") for kb in corpus.all_knowledge_bases]
        self.fields["language"].choices = [("", "All languages"), *languages]  # type: ignore[attr-defined]
        self.fields["kb"].choices = [("", "All that the format can carry"), *kbs]  # type: ignore[attr-defined]
        if not access.allows(corpus, access.Can.CURATE):
            del self.fields["with_annotations"]

    def options(self) -> ExportOptions:
        return ExportOptions(**{name: value for name, value in self.cleaned_data.items() if value})
