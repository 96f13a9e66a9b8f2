"""Endpoints for running a corpus: settings, progress, the vote and disputes."""

from typing import Literal

import msgspec
from django.shortcuts import get_object_or_404
from msgspec import UNSET, UnsetType
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.comments import Remark, remark_of, remarks_of
from annotator.curation import Case, cases_of, dispute_reopen, dispute_settle, disputes_of
from annotator.gold import vote_start
from annotator.models import Dispute
from annotator.reports import LanguageProgress, corpus_progress
from annotator.sample.loading import sample_load
from annotator.settings import settings_update
from corpora import access
from corpora.access import Can
from corpora.api.corpora import CorpusDetails, corpus_details
from corpora.api.jobs import JobStatus, job_status
from corpora.records import Mention
from parallink.api import Id, PageQuery, body, page_of, page_rows, paged, query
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
    guidelines: str | UnsetType = UNSET
    suggestions: Literal["all", "own", "off"] | UnsetType = UNSET
    live_lookups: bool | UnsetType = UNSET
    contact: str | UnsetType = UNSET
    published: bool | UnsetType = UNSET


class CorpusProgress(msgspec.Struct):
    languages: list[LanguageProgress]
    open_disputes: int


class VoteRequest(Body):
    """`complete_only` leaves out texts that still wait for annotators."""

    complete_only: bool = False


class DisputeQuery(PageQuery):
    settled: bool = False
    text: Id | None = None


class Decision(Body):
    """A null `mention` keeps the span out of the gold."""

    mention: Mention | None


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
        """A new vote rule or number of annotators starts a vote."""
        corpus = access.corpus_get(request.user, slug, Can.MANAGE)
        settings_update(corpus=corpus, user=request.user, **msgspec.to_builtins(body(request, Settings)))
        return Response(corpus_details(corpus))


class ProgressView(CurationEndpoint):
    @documented("read_progress", returns=CorpusProgress)
    def get(self, request: Request, slug: str) -> Response:
        corpus = access.corpus_get(request.user, slug, Can.CURATE)
        return Response(
            CorpusProgress(corpus_progress(corpus), corpus.disputes.filter(decision=None).count())
        )


class VoteView(CurationEndpoint):
    @documented("run_vote", body=VoteRequest, returns=JobStatus, status=202)
    def post(self, request: Request, slug: str) -> Response:
        corpus = access.corpus_get(request.user, slug, Can.CURATE)
        job = vote_start(
            corpus=corpus, user=request.user, complete_only=body(request, VoteRequest).complete_only
        )
        return Response(job_status(job), status=202)


class CommentsView(CurationEndpoint):
    @documented("list_comments", query=PageQuery, returns=page_of(Remark))
    def get(self, request: Request, slug: str) -> Response:
        """Mentions that an annotator has commented on or flagged as unsure."""
        rows = remarks_of(access.corpus_get(request.user, slug, Can.CURATE))
        return paged(rows, query(request, PageQuery), Remark, remark_of)


class DisputesView(CurationEndpoint):
    @documented("list_disputes", query=DisputeQuery, returns=page_of(Case))
    def get(self, request: Request, slug: str) -> Response:
        asked = query(request, DisputeQuery)
        rows = disputes_of(access.corpus_get(request.user, slug, Can.CURATE))
        rows = rows.filter(decision__isnull=not asked.settled)
        if asked.text:
            rows = rows.filter(gold__text=asked.text)
        return Response(page_of(Case)(rows.count(), asked.page, cases_of(page_rows(rows, asked))))


class DecisionView(CurationEndpoint):
    def dispute(self, request: Request, slug: str, dispute_id: int) -> Dispute:
        return get_object_or_404(
            disputes_of(access.corpus_get(request.user, slug, Can.CURATE)), pk=dispute_id
        )

    @documented("settle_dispute", body=Decision, returns=Case)
    def post(self, request: Request, slug: str, dispute_id: int) -> Response:
        dispute = self.dispute(request, slug, dispute_id)
        dispute_settle(dispute=dispute, user=request.user, mention=body(request, Decision).mention)
        return Response(cases_of([dispute])[0])

    @documented("reopen_dispute", status=204)
    def delete(self, request: Request, slug: str, dispute_id: int) -> Response:
        dispute_reopen(dispute=self.dispute(request, slug, dispute_id), user=request.user)
        return Response(status=204)
