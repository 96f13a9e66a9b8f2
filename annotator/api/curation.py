"""Endpoints for running a corpus: settings, progress, the vote and comments."""

from typing import Literal

import msgspec
from msgspec import UNSET, UnsetType
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.comments import Remark, remark_of, remarks_of
from annotator.curation.cases import disputes_open
from annotator.reports import LanguageProgress, corpus_progress
from annotator.sample.loading import sample_load
from annotator.settings import settings_update
from annotator.tallying.services import VoteOptions, preview_start, vote_start
from corpora import access
from corpora.access import Can
from corpora.api.corpora import CorpusDetails, corpus_details
from corpora.api.jobs import JobStatus, job_status
from parallink.api import PageQuery, body, page_of, paged, query
from parallink.api_types import Body
from parallink.openapi import documented


class Settings(Body):
    """Only the fields given are changed. `knowledge_bases` lists a language's primary one first."""

    name: str | UnsetType = UNSET
    description: str | UnsetType = UNSET
    types: list[str] | UnsetType = UNSET
    strict_types: list[str] | UnsetType = UNSET
    pivot: str | UnsetType = UNSET
    chain: bool | UnsetType = UNSET
    knowledge_bases: dict[str, list[str]] | UnsetType = UNSET
    annotators_per_text: int | UnsetType = UNSET
    vote_rule: Literal["majority", "unanimity"] | UnsetType = UNSET
    vote_method: Literal["majority", "weighted"] | UnsetType = UNSET
    two_stages: bool | UnsetType = UNSET
    scratch_percent: int | UnsetType = UNSET
    hold_hours: int | UnsetType = UNSET
    pass_mark: int | UnsetType = UNSET
    test_attempts: int | UnsetType = UNSET
    check_every: int | UnsetType = UNSET
    hide_names: bool | UnsetType = UNSET
    licence: str | UnsetType = UNSET
    guidelines: str | UnsetType = UNSET
    suggestions: Literal["all", "own", "off"] | UnsetType = UNSET
    live_lookups: bool | UnsetType = UNSET
    contact: str | UnsetType = UNSET
    published: bool | UnsetType = UNSET


class CorpusProgress(msgspec.Struct):
    languages: list[LanguageProgress]
    open_disputes: int


class PreviewRequest(Body):
    method: Literal["majority", "weighted"] = "weighted"


class CurationEndpoint(APIView):
    tag = "curation"


class SampleView(APIView):
    tag = "corpora"

    @documented("load_sample_corpus", returns=CorpusDetails, status=201)
    def post(self, request: Request) -> Response:
        access.require_corpus_creation(request.user)
        return Response(corpus_details(sample_load(owner=request.user)), status=201)


class SettingsView(APIView):
    tag = "corpora"

    @documented("change_settings", body=Settings, returns=CorpusDetails)
    def patch(self, request: Request, slug: str) -> Response:
        """A new vote rule or method, workflow or number of annotators starts a vote."""
        corpus = access.corpus_get(request.user, slug, Can.MANAGE)
        settings_update(corpus=corpus, user=request.user, **msgspec.to_builtins(body(request, Settings)))
        return Response(corpus_details(corpus))


class ProgressView(CurationEndpoint):
    @documented("read_progress", returns=CorpusProgress)
    def get(self, request: Request, slug: str) -> Response:
        corpus = access.corpus_get(request.user, slug, Can.CURATE)
        return Response(CorpusProgress(corpus_progress(corpus), disputes_open(corpus).count()))


class VoteView(CurationEndpoint):
    @documented("run_vote", body=VoteOptions, returns=JobStatus, status=202)
    def post(self, request: Request, slug: str) -> Response:
        corpus = access.corpus_get(request.user, slug, Can.CURATE)
        job = vote_start(corpus=corpus, user=request.user, options=body(request, VoteOptions))
        return Response(job_status(job), status=202)


class PreviewView(CurationEndpoint):
    @documented("preview_vote", body=PreviewRequest, returns=JobStatus, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """The job's result says what the method would change in the gold."""
        corpus = access.corpus_get(request.user, slug, Can.CURATE)
        job = preview_start(corpus=corpus, user=request.user, method=body(request, PreviewRequest).method)
        return Response(job_status(job), status=202)


class CommentsView(CurationEndpoint):
    @documented("list_comments", query=PageQuery, returns=page_of(Remark))
    def get(self, request: Request, slug: str) -> Response:
        """Mentions that an annotator has commented on or flagged as unsure."""
        rows = remarks_of(access.corpus_get(request.user, slug, Can.CURATE))
        return paged(rows, query(request, PageQuery), Remark, remark_of)
