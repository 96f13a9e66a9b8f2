"""Endpoints for agreement."""

from typing import Literal

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.agreement_reports import agreement_file, agreement_job, job_agreement
from corpora import access
from corpora.access import Can
from corpora.api.jobs import JobStatus, job_status
from corpora.records import Variant
from parallink.api import body, query
from parallink.api_types import Body
from parallink.errors import Conflict
from parallink.openapi import documented


class AgreementRequest(Body):
    kb: str | None = None
    variant: Variant = "relaxed"


class AgreementDownload(AgreementRequest):
    download: Literal["csv", "latex"] = "csv"


class AgreementView(APIView):
    tag = "curation"

    @documented("measure_agreement", body=AgreementRequest, returns=JobStatus, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """The job's result is what `parallink agreement --json` prints."""
        corpus = access.corpus_get(request.user, slug, Can.CURATE)
        asked = body(request, AgreementRequest)
        job = agreement_job(corpus=corpus, user=request.user, kb=asked.kb, variant=asked.variant)
        return Response(job_status(job), status=202)

    @documented("download_agreement", query=AgreementDownload, returns=OpenApiTypes.BINARY)
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The figures as a file. This starts a measurement if need be, and answers 409 until it is done."""
        corpus = access.corpus_get(request.user, slug, Can.CURATE)
        asked = query(request, AgreementDownload)
        job = agreement_job(corpus=corpus, user=request.user, kb=asked.kb, variant=asked.variant, retry=False)
        if not (result := job_agreement(job)):
            raise Conflict("not_measured", f"Agreement is not measured yet. Job {job.pk} is {job.state}.")
        return agreement_file(corpus, result, asked.download)
