"""Endpoints for running volunteers, and for a volunteer's own standing."""

from typing import Annotated, Literal

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.campaign.oversight import (
    CampaignProgress,
    Volunteer,
    annotator_exclude,
    campaign_progress,
    volunteers_of,
)
from annotator.campaign.qualifying import purpose_set, qualification_grant, test_retry
from annotator.campaign.standing import Standing, standing_of
from annotator.guidelines import starter_guidelines
from annotator.projection.misses import misses_start
from corpora import access
from corpora.access import Can
from corpora.api.jobs import JobStatus, job_status
from parallink.api import PageQuery, body, page_of, page_rows, query
from parallink.api_types import Body
from parallink.openapi import documented


class Exclusion(Body):
    name: str
    excluded: bool = True


class Grant(Body):
    """Without `passed`, it gives one more attempt."""

    name: str
    language: str
    passed: bool = False


class Purposes(Body):
    """`documents` are ids as in files. "" makes them ordinary work again."""

    documents: Annotated[list[str], msgspec.Meta(max_length=1_000)]
    purpose: Literal["", "practice", "test", "check"]


class Retry(Body):
    language: str


class StarterGuidelines(msgspec.Struct):
    strict: str
    relaxed: str


class CampaignEndpoint(APIView):
    tag = "campaign"


class CampaignView(CampaignEndpoint):
    @documented("read_campaign", returns=CampaignProgress)
    def get(self, request: Request, slug: str) -> Response:
        return Response(campaign_progress(access.corpus_get(request.user, slug, Can.CURATE)))


class VolunteersView(CampaignEndpoint):
    @documented("list_annotators", query=PageQuery, returns=page_of(Volunteer))
    def get(self, request: Request, slug: str) -> Response:
        """Those who need help first."""
        people, asked = (
            volunteers_of(access.corpus_get(request.user, slug, Can.CURATE)),
            query(request, PageQuery),
        )
        return Response(page_of(Volunteer)(len(people), asked.page, page_rows(people, asked)))


class ExclusionView(CampaignEndpoint):
    @documented("exclude_annotator", body=Exclusion, status=204)
    def post(self, request: Request, slug: str) -> Response:
        """Their work is kept but not counted. A job votes on their texts again."""
        corpus, asked = access.corpus_get(request.user, slug, Can.CURATE), body(request, Exclusion)
        annotator_exclude(corpus=corpus, user=request.user, name=asked.name, excluded=asked.excluded)
        return Response(status=204)


class GrantView(CampaignEndpoint):
    @documented("grant_qualification", body=Grant, status=204)
    def post(self, request: Request, slug: str) -> Response:
        corpus, asked = access.corpus_get(request.user, slug, Can.CURATE), body(request, Grant)
        member = get_object_or_404(corpus.memberships, user__username=asked.name)
        qualification_grant(corpus=corpus, user=member.user, language=asked.language, passed=asked.passed)
        return Response(status=204)


class PurposesView(CampaignEndpoint):
    @documented("set_purpose", body=Purposes, status=204)
    def post(self, request: Request, slug: str) -> Response:
        """Use documents with a settled gold for practice, for the test, or as hidden checks."""
        corpus, asked = access.corpus_get(request.user, slug, Can.CURATE), body(request, Purposes)
        purpose_set(corpus=corpus, keys=asked.documents, purpose=asked.purpose)
        return Response(status=204)


class MissesView(CampaignEndpoint):
    @documented("measure_projection", returns=JobStatus, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """What projection misses in each language, on the texts that were annotated from scratch."""
        job = misses_start(corpus=access.corpus_get(request.user, slug, Can.CURATE), user=request.user)
        return Response(job_status(job), status=202)


class StandingView(CampaignEndpoint):
    @documented("read_my_standing", returns=Standing)
    def get(self, request: Request, slug: str) -> Response:
        return Response(standing_of(access.corpus_get(request.user, slug, Can.ANNOTATE), request.user))


class RetryView(CampaignEndpoint):
    @documented("retry_test", body=Retry, status=204)
    def post(self, request: Request, slug: str) -> Response:
        corpus = access.corpus_get(request.user, slug, Can.ANNOTATE)
        test_retry(corpus=corpus, user=request.user, language=body(request, Retry).language)
        return Response(status=204)


class StarterGuidelinesView(CampaignEndpoint):
    @documented("read_starter_guidelines", returns=StarterGuidelines)
    def get(self, request: Request) -> Response:
        return Response(StarterGuidelines(**starter_guidelines()))
