"""The curator's pages over all of a parallel corpus: parity, alignment and projection."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef, Q, Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotator.models import Projection
from annotator.parity import Checker, DocumentParity, parity_start, report_begin
from annotator.projection.accepting import withdraw_start
from annotator.projection.misses import misses_start
from annotator.projection.services import ProjectOptions, project_start
from corpora import access
from corpora.access import Can
from corpora.alignment.documents import parallel_read, parallel_texts
from corpora.alignment.services import align_start, texts_unaligned
from corpora.models import Corpus, Layer
from corpora.reading import FINISHED_WORK, GOLD, REVIEWS
from corpora.variants import VARIANTS
from corpora.views.pages import corpus_page
from parallink.accounts.views import UserRequest
from parallink.errors import Refused
from parallink.jobs.models import Job

DOCUMENTS_PER_PAGE = 25


def _page(request: UserRequest, corpus: Corpus, part: str, **context: Any) -> HttpResponse:
    context |= {"corpus": corpus, "tab": "languages", "part": part, "encoder": settings.ENCODER}
    context["parallel"] = parallel_texts(corpus).exists()
    return render(request, f"annotator/languages/{part}.html", context)


def _last_job(request: UserRequest, corpus: Corpus, *kinds: str) -> Job | None:
    """The latest of these kinds, unless the corpus is catching up by itself."""
    jobs = access.jobs_for(request.user, corpus)
    return jobs.filter(kind="advance", state__in=Job.ACTIVE).first() or jobs.filter(kind__in=kinds).first()


@corpus_page(Can.CURATE)
def parity(request: UserRequest, corpus: Corpus) -> HttpResponse:
    """A page of documents is checked as it is shown. Finding the failing ones among more is a job."""
    variant = next((name for name in VARIANTS if name == request.GET.get("variant")), None)
    if request.method == "POST":
        parity_start(corpus=corpus, user=request.user, variant=variant)
        return redirect(request.get_full_path())
    job = _last_job(request, corpus, "parity")
    ids = corpus.documents.order_by("pk").values_list("pk", flat=True)
    failing = job.result["failing"] if job and job.result and "failing" in request.GET else None
    page = Paginator(ids if failing is None else failing, DOCUMENTS_PER_PAGE).get_page(
        request.GET.get("page")
    )
    documents = Checker(corpus, variant).check(parallel_read(list(page)))
    report = None
    if failing is None and not page.has_other_pages():
        report = report_begin(corpus)
        for document in documents:
            report.add(document)
    languages = sorted(corpus.languages, key=lambda language: language != corpus.pivot_language)
    rows = [(document, [_cell(document, language) for language in languages]) for document in documents]
    shown: dict[str, Any] = {"rows": rows, "languages": languages, "report": report, "variant": variant}
    shown["totals"] = report or (job and job.result)
    return _page(request, corpus, "parity", job=job, page=page, **shown)


def _cell(document: DocumentParity, language: str) -> dict[str, Any]:
    problems = [finding for finding in document.problems if language in finding.languages]
    return {
        "language": language,
        "state": document.languages.get(language),
        "problems": problems,
        "unreviewed": document.unreviewed.get(language),
    }


@corpus_page(Can.CURATE)
def alignment(request: UserRequest, corpus: Corpus) -> HttpResponse:
    if request.method == "POST":
        align_start(corpus=corpus, user=request.user)
        return redirect("alignment", corpus.slug)
    rows = corpus.alignments.order_by("lowest", "pk").values_list("pk", flat=True)
    page = Paginator(rows, 10).get_page(request.GET.get("page"))
    documents, cards = {document.id: document for document in parallel_read(list(page))}, []
    for document in map(documents.__getitem__, page):
        doubtful = document.doubtful()
        group = document.groups[doubtful[0]] if doubtful else {}
        quotes = [
            (tag, side.quote(group))
            for tag, side in document.sides.items()
            if doubtful and not side.unrelated
        ]
        cards.append(
            {
                "document": document,
                "doubtful": doubtful,
                "quotes": quotes,
                "lowest": document.confidences[doubtful[0]] if doubtful else 1,
            }
        )
    unrelated = corpus.texts.filter(unrelated=True).select_related("document").order_by("pk")
    counts = corpus.alignments.aggregate(doubtful=Sum("doubtful", default=0))
    counts |= {"unrelated_count": unrelated.count(), "unaligned": texts_unaligned(corpus).exists()}
    job = _last_job(request, corpus, "align")
    return _page(
        request, corpus, "alignment", job=job, page=page, cards=cards, unrelated=unrelated[:30], **counts
    )


@corpus_page(Can.CURATE)
def projection(request: UserRequest, corpus: Corpus) -> HttpResponse:
    if request.method == "POST":
        try:
            if "misses" in request.POST:
                misses_start(corpus=corpus, user=request.user)
            elif "withdraw" in request.POST:
                withdraw_start(corpus=corpus, user=request.user)
            else:
                options = ProjectOptions(request.POST.get("source"), "accept" in request.POST)
                project_start(corpus=corpus, user=request.user, options=options)
        except Refused as refusal:
            messages.error(request, refusal.message)
        return redirect("projection", corpus.slug)
    layers = Layer.objects.filter(text=OuterRef("text"))
    settled = Exists(layers.filter(GOLD, voted=True, state=Layer.State.FINISHED))
    projected = Projection.objects.filter(text__corpus=corpus).values("text__language")
    rows: list[Any] = list(
        projected.annotate(texts=Count("pk"), settled=Count("pk", filter=Q(settled))).order_by(
            "text__language"
        )
    )
    reviews = dict(
        corpus.layers.filter(FINISHED_WORK, REVIEWS).values_list("text__language").annotate(Count("pk"))
    )
    for row in rows:
        row |= {
            "reviews": reviews.get(row["text__language"], 0),
            "wanted": row["texts"] * corpus.annotators_per_text,
        }
    return _page(
        request,
        corpus,
        "projection",
        job=_last_job(request, corpus, "project", "withdraw", "misses"),
        rows=rows,
    )
