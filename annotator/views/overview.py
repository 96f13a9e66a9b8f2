"""A corpus's front page, its settings, and the sample."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.assignments import languages_wanted, text_claim, texts_available, texts_waiting
from annotator.forms import SettingsForm
from annotator.reports import corpus_progress
from annotator.sample.loading import sample_load
from annotator.settings import settings_update
from annotator.translating import demand_for, translations_held
from corpora import access
from corpora.access import Can
from corpora.knowledge import languages_without_search
from corpora.members import member_set_languages
from corpora.models import Corpus, Layer
from corpora.views.pages import corpus_page
from parallink.accounts.models import User
from parallink.accounts.views import UserRequest


@corpus_page(Can.SEE)
def overview(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    context: dict[str, object] = {"corpus": corpus, "tab": "overview"}
    if access.allows(corpus, Can.READ_GOLD):
        progress = corpus_progress(corpus)
        context |= {
            "progress": progress,
            "documents": corpus.documents.count(),
            "texts": sum(row.texts for row in progress),
            "settled": sum(row.settled for row in progress),
            "disputes": corpus.disputes.filter(decision=None).count(),
            "members": corpus.memberships.count(),
        }
    if access.allows(corpus, Can.MANAGE):
        context["unsearchable"] = languages_without_search(corpus)
    if corpus.role and isinstance(request.user, User):
        context |= _own_work(request, corpus, request.user)
    return render(request, "annotator/overview.html", context)


def _own_work(request: HttpRequest, corpus: Corpus, user: User) -> dict[str, object]:
    layers = user.layers.filter(corpus=corpus)
    states = dict(layers.values_list("state").annotate(Count("pk")))
    rows = layers.order_by("-pk").values(
        "pk", "state", "stage", "text__document__key", "text__language", "finished_at"
    )
    return {
        "finished": states.get(Layer.State.FINISHED, 0),
        "unfinished": states.get(Layer.State.OPEN, 0),
        "available": texts_available(corpus, user).count(),
        "waiting": texts_waiting(corpus, user),
        "demand": demand_for(corpus, user),
        "translations": translations_held(corpus, user),
        "wanted": languages_wanted(corpus, user),
        "page": Paginator(rows, 10).get_page(request.GET.get("page")),
    }


@require_POST
@corpus_page(Can.ANNOTATE)
def next_text(request: UserRequest, corpus: Corpus) -> HttpResponse:
    if "choose" in request.POST:
        if not (languages := request.POST.getlist("language")):
            messages.error(request, "Tick at least one language.")
            return redirect("corpus", corpus.slug)
        everything = set(languages) == set(corpus.languages)
        member_set_languages(corpus=corpus, user=request.user, languages=[] if everything else languages)
    if layer := text_claim(corpus=corpus, user=request.user):
        return redirect("layer", layer.pk)
    messages.info(request, "There is nothing left for you in these languages.")
    return redirect("corpus", corpus.slug)


@corpus_page(Can.MANAGE)
def settings(request: UserRequest, corpus: Corpus) -> HttpResponse:
    form = SettingsForm(corpus, request.POST or None)
    if form.is_valid():
        settings_update(corpus=corpus, user=request.user, **form.changes())
        messages.success(request, "The settings have been saved.")
        return redirect("settings", corpus.slug)
    return render(request, "annotator/settings.html", {"corpus": corpus, "tab": "settings", "form": form})


@require_POST
@corpus_page(Can.MANAGE)
def publish(request: UserRequest, corpus: Corpus) -> HttpResponse:
    settings_update(corpus=corpus, user=request.user, published=request.POST.get("published") == "yes")
    messages.success(
        request, "The corpus is published." if corpus.published else "The corpus is private again."
    )
    return redirect("settings", corpus.slug)


@require_POST
@login_required
def sample(request: UserRequest) -> HttpResponse:
    access.require_corpus_creation(request.user)
    return redirect("corpus", sample_load(owner=request.user).slug)
