from django.urls import path

from annotator.api import agreement as agreement_api
from annotator.api import curation as curation_api
from annotator.api import languages as languages_api
from annotator.api import layers as layers_api
from annotator.api import translations as translations_api
from annotator.views import agreement, curation, editor, languages, overview, sentences, translations

DOCUMENT = "api/corpora/<str:slug>/documents/<int:document_id>"
TRANSLATION = "api/corpora/<str:slug>/translations/<int:translation_id>"

urlpatterns = [
    path("api/layers/<int:layer_id>", layers_api.LayerView.as_view()),
    path("api/layers/<int:layer_id>/edits", layers_api.EditsView.as_view()),
    path("api/layers/<int:layer_id>/candidates", layers_api.CandidatesView.as_view()),
    path("api/layers/<int:layer_id>/suggestions", layers_api.SuggestionsView.as_view()),
    path("api/layers/<int:layer_id>/projection", layers_api.ProjectionView.as_view()),
    path("api/layers/<int:layer_id>/words", layers_api.WordsView.as_view()),
    path("api/layers/<int:layer_id>/finish", layers_api.FinishView.as_view()),
    path("api/layers/<int:layer_id>/reopen", layers_api.ReopenView.as_view()),
    path("api/sample", curation_api.SampleView.as_view()),
    path("api/corpora/<str:slug>/next", layers_api.NextView.as_view()),
    path("api/corpora/<str:slug>/settings", curation_api.SettingsView.as_view()),
    path("api/corpora/<str:slug>/progress", curation_api.ProgressView.as_view()),
    path("api/corpora/<str:slug>/agreement", agreement_api.AgreementView.as_view()),
    path("api/corpora/<str:slug>/comments", curation_api.CommentsView.as_view()),
    path("api/corpora/<str:slug>/vote", curation_api.VoteView.as_view()),
    path("api/corpora/<str:slug>/disputes", curation_api.DisputesView.as_view()),
    path("api/corpora/<str:slug>/disputes/<int:dispute_id>/decision", curation_api.DecisionView.as_view()),
    path("api/corpora/<str:slug>/alignments", languages_api.AlignmentsView.as_view()),
    path("api/corpora/<str:slug>/projections", languages_api.ProjectView.as_view()),
    path("api/corpora/<str:slug>/unreviewed", languages_api.UnreviewedView.as_view()),
    path("api/corpora/<str:slug>/parity", languages_api.ParityView.as_view()),
    path("api/corpora/<str:slug>/texts/<int:text_id>/gold", languages_api.GoldView.as_view()),
    path(f"{DOCUMENT}/alignment", languages_api.AlignmentView.as_view()),
    path(f"{DOCUMENT}/changes", languages_api.ChangesView.as_view()),
    path(f"{DOCUMENT}/parity", languages_api.DocumentParityView.as_view()),
    path(f"{DOCUMENT}/looked-at", languages_api.LookedAtView.as_view()),
    path("api/corpora/<str:slug>/translations", translations_api.TranslationsView.as_view()),
    path("api/corpora/<str:slug>/next-translation", translations_api.NextTranslationView.as_view()),
    path(TRANSLATION, translations_api.TranslationView.as_view(), name="api-translation"),
    path(f"{TRANSLATION}/finish", translations_api.FinishTranslationView.as_view()),
    path(f"{TRANSLATION}/give-back", translations_api.GiveBackView.as_view()),
    path("sample/", overview.sample, name="sample"),
    path("layers/<int:layer_id>/", editor.layer_page, name="layer"),
    path("c/<str:slug>/", overview.overview, name="corpus"),
    path("c/<str:slug>/next/", overview.next_text, name="next-text"),
    path("c/<str:slug>/settings/", overview.settings, name="settings"),
    path("c/<str:slug>/publish/", overview.publish, name="publish"),
    path("c/<str:slug>/texts/<int:text_id>/", editor.text_page, name="text"),
    path("c/<str:slug>/texts/<int:text_id>/disputes/", curation.text_disputes, name="text-disputes"),
    path("c/<str:slug>/documents/<int:document_id>/", editor.parallel_page, name="parallel"),
    path("c/<str:slug>/documents/<int:document_id>/sentences/", sentences.sentences, name="sentences"),
    path("c/<str:slug>/languages/", languages.parity, name="languages"),
    path("c/<str:slug>/languages/alignment/", languages.alignment, name="alignment"),
    path("c/<str:slug>/languages/projection/", languages.projection, name="projection"),
    path("c/<str:slug>/languages/translations/", translations.translations, name="translations"),
    path("c/<str:slug>/translations/next/", translations.next_translation, name="next-translation"),
    path("c/<str:slug>/translations/<int:translation_id>/", translations.translation, name="translation"),
    path("c/<str:slug>/comments/", curation.comments, name="comments"),
    path("c/<str:slug>/agreement/", agreement.agreement, name="agreement"),
    path("c/<str:slug>/disputes/", curation.disputes, name="disputes"),
    path("c/<str:slug>/disputes/<int:dispute_id>/", curation.decide, name="decide"),
]
