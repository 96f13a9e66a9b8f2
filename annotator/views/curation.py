"""The curator's pages: the vote and disputes."""

import msgspec
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.comments import remark_of, remarks_of
from annotator.curation import Case, cases_of, dispute_reopen, dispute_settle, disputes_of
from annotator.forms import CorrectionForm
from annotator.gold import vote_start
from annotator.models import Dispute
from corpora import access
from corpora.access import Can
from corpora.models import Corpus, Layer
from corpora.reading import FINISHED_WORK
from corpora.records import Mention
from corpora.validation import invalid
from corpora.views.pages import corpus_page
from parallink.accounts.views import UserRequest
from parallink.db import json_text
from parallink.errors import Refused

CASES_PER_PAGE = 40


@corpus_page(Can.CURATE)
def comments(request: UserRequest, corpus: Corpus) -> HttpResponse:
    page = Paginator(remarks_of(corpus), 50).get_page(request.GET.get("page"))
    context = {"corpus": corpus, "tab": "comments", "page": page, "remarks": [remark_of(row) for row in page]}
    return render(request, "annotator/comments.html", context)


@corpus_page(Can.CURATE)
def disputes(request: UserRequest, corpus: Corpus) -> HttpResponse:
    if request.method == "POST":
        vote_start(corpus=corpus, user=request.user, complete_only="all" not in request.POST)
        return redirect("disputes", corpus.slug)
    unsettled = corpus.disputes.filter(decision=None)
    by_gold = unsettled.values_list("gold").annotate(Count("pk")).order_by("gold")
    page = Paginator(by_gold, 50).get_page(request.GET.get("page"))
    golds = Layer.objects.select_related("text__document").in_bulk([gold for gold, _ in page])
    context = {
        "corpus": corpus,
        "tab": "disputes",
        "page": page,
        "rows": [(golds[gold].text, count) for gold, count in page],
        "count": unsettled.count(),
        "has_work": corpus.layers.filter(FINISHED_WORK).exists(),
        "job": access.jobs_for(request.user, corpus).filter(kind="vote").first(),
    }
    return render(request, "annotator/disputes.html", context)


@corpus_page(Can.CURATE)
def text_disputes(request: UserRequest, corpus: Corpus, text_id: int) -> HttpResponse:
    text = get_object_or_404(corpus.texts.select_related("document"), pk=text_id)
    gold = text.layers.filter(kind=Layer.Kind.GOLD).first()
    page = Paginator(disputes_of(corpus).filter(gold=gold), CASES_PER_PAGE).get_page(request.GET.get("page"))
    unsettled = corpus.disputes.filter(decision=None).exclude(gold=gold).order_by("gold")
    others = unsettled.values_list("gold__text", flat=True)
    context = {
        "corpus": corpus,
        "tab": "disputes",
        "text": text,
        "page": page,
        "cards": [_card(corpus, case) for case in cases_of(list(page))],
        "next_text": others.filter(gold__gt=gold.pk if gold else 0).first() or others.first(),
    }
    return render(request, "annotator/text_disputes.html", context)


@require_POST
@corpus_page(Can.CURATE)
def decide(request: UserRequest, corpus: Corpus, dispute_id: int) -> HttpResponse:
    """Answers with the dispute's card as it now is."""
    rows = disputes_of(corpus).filter(pk=dispute_id)
    form, problem = None, None
    try:
        if dispute := rows.first():
            form = _decide(request, corpus, dispute)
    except Refused as refusal:
        problem = refusal.message
    cards = [_card(corpus, case, form) for case in cases_of(list(rows))]
    return render(
        request, "annotator/case.html", {"corpus": corpus, "problem": problem, "card": cards and cards[0]}
    )


def _decide(request: UserRequest, corpus: Corpus, dispute: Dispute) -> CorrectionForm | None:
    if "reopen" in request.POST:
        dispute_reopen(dispute=dispute, user=request.user)
    elif "choice" in request.POST:
        try:
            mention = msgspec.json.decode(request.POST["choice"], type=Mention | None)
        except msgspec.DecodeError:
            raise invalid("This choice could not be read. Reload the page.") from None
        dispute_settle(dispute=dispute, user=request.user, mention=mention)
    else:
        form = _correction(corpus, cases_of([dispute])[0], request.POST)
        if not form.is_valid():
            return form
        dispute_settle(dispute=dispute, user=request.user, mention=form.cleaned_data["mention"])
    return None


def _correction(corpus: Corpus, case: Case, data: object = None) -> CorrectionForm:
    start = case.gold or (case.choices[0].mention if case.choices else None) or Mention(case.start, case.end)
    kbs = corpus.knowledge_bases(case.language)
    return CorrectionForm(data, start=start, types=corpus.types, kbs=kbs, prefix=f"d{case.id}")


def _card(corpus: Corpus, case: Case, form: CorrectionForm | None = None) -> dict[str, object]:
    return {
        "case": case,
        # Each button carries its whole choice, so it means the same even if the annotators' work changes.
        "choices": [(choice, json_text(choice.mention)) for choice in case.choices],
        "all_marked": all(choice.mention for choice in case.choices),
        "form": form or _correction(corpus, case),
    }
