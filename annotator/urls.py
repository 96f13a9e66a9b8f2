from django.urls import path

from annotator.api import curation as curation_api
from annotator.api import layers as layers_api
from annotator.views import curation, editor, overview

urlpatterns = [
    path("api/layers/<int:layer_id>", layers_api.LayerView.as_view()),
    path("api/layers/<int:layer_id>/edits", layers_api.EditsView.as_view()),
    path("api/layers/<int:layer_id>/candidates", layers_api.CandidatesView.as_view()),
    path("api/layers/<int:layer_id>/suggestions", layers_api.SuggestionsView.as_view()),
    path("api/layers/<int:layer_id>/words", layers_api.WordsView.as_view()),
    path("api/layers/<int:layer_id>/finish", layers_api.FinishView.as_view()),
    path("api/layers/<int:layer_id>/reopen", layers_api.ReopenView.as_view()),
    path("api/sample", curation_api.SampleView.as_view()),
    path("api/corpora/<str:slug>/next", layers_api.NextView.as_view()),
    path("api/corpora/<str:slug>/settings", curation_api.SettingsView.as_view()),
    path("api/corpora/<str:slug>/progress", curation_api.ProgressView.as_view()),
    path("api/corpora/<str:slug>/agreement", curation_api.AgreementView.as_view()),
    path("api/corpora/<str:slug>/comments", curation_api.CommentsView.as_view()),
    path("api/corpora/<str:slug>/vote", curation_api.VoteView.as_view()),
    path("api/corpora/<str:slug>/disputes", curation_api.DisputesView.as_view()),
    path("api/corpora/<str:slug>/disputes/<int:dispute_id>/decision", curation_api.DecisionView.as_view()),
    path("sample/", overview.sample, name="sample"),
    path("layers/<int:layer_id>/", editor.layer_page, name="layer"),
    path("c/<str:slug>/", overview.overview, name="corpus"),
    path("c/<str:slug>/next/", overview.next_text, name="next-text"),
    path("c/<str:slug>/settings/", overview.settings, name="settings"),
    path("c/<str:slug>/publish/", overview.publish, name="publish"),
    path("c/<str:slug>/texts/<int:text_id>/", editor.text_page, name="text"),
    path("c/<str:slug>/texts/<int:text_id>/disputes/", curation.text_disputes, name="text-disputes"),
    path("c/<str:slug>/comments/", curation.comments, name="comments"),
    path("c/<str:slug>/agreement/", curation.agreement, name="agreement"),
    path("c/<str:slug>/disputes/", curation.disputes, name="disputes"),
    path("c/<str:slug>/disputes/<int:dispute_id>/", curation.decide, name="decide"),
]
