"""Endpoints for agreement."""

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.agreement_reports import agreement_job
from corpora import access
from corpora.access import Can
from corpora.api.jobs import JobStatus, job_status
from parallink.api import body
from parallink.api_types import Body
from parallink.openapi import documented


class AgreementRequest(Body):
    kb: str | None = None


class AgreementView(APIView):
    tag = "curation"

    @documented("measure_agreement", body=AgreementRequest, returns=JobStatus, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """The job's result is what `parallink agreement --json` prints."""
        corpus = access.corpus_get(request.user, slug, Can.CURATE)
        job = agreement_job(corpus=corpus, user=request.user, kb=body(request, AgreementRequest).kb)
        return Response(job_status(job), status=202)
