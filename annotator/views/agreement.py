"""The agreement page."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotator.agreement_reports import agreement_job
from corpora.access import Can
from corpora.models import Corpus
from corpora.views.pages import corpus_page
from parallink.accounts.views import UserRequest


@corpus_page(Can.CURATE)
def agreement(request: UserRequest, corpus: Corpus) -> HttpResponse:
    kb = request.GET.get("kb") or None
    job = agreement_job(corpus=corpus, user=request.user, kb=kb, retry=request.method == "POST")
    if request.method == "POST":
        return redirect(request.get_full_path())
    page = Paginator(job.result["pairs"] if job.result else [], 100).get_page(request.GET.get("page"))
    context = {"corpus": corpus, "tab": "agreement", "job": job, "kb": kb, "page": page}
    return render(request, "annotator/agreement.html", context)
