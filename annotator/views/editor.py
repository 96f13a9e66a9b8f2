"""The page that shows a text with one layer, for reading or for editing."""

import msgspec
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie

from annotator.editor_state import layer_state, text_content
from annotator.history import history_entry
from corpora import access
from corpora.access import Can
from corpora.filters import language_direction
from corpora.models import Corpus, Layer, Text
from corpora.views.pages import corpus_page
from knowledge.identifiers import kb_label

HISTORY_SHOWN = 200
# What the first paint needs, named in the page so that the browser fetches it all at once.
MODULES = [
    f"js/{name}.js"
    for name in ("dom", "editor/painter", "editor/text-view", "editor/mentions", "editor/offsets")
]


@ensure_csrf_cookie
def layer_page(request: HttpRequest, layer_id: int) -> HttpResponse:
    try:
        layer = access.layer_get(request.user, layer_id)
    except Http404:
        if request.user.is_authenticated:
            raise
        return redirect_to_login(request.get_full_path())
    return _page(request, layer.corpus, layer.text, layer)


@corpus_page(Can.READ_GOLD)
def text_page(request: HttpRequest, corpus: Corpus, text_id: int) -> HttpResponse:
    text = get_object_or_404(corpus.texts.select_related("document", "revision"), pk=text_id)
    if gold := text.layers.filter(kind=Layer.Kind.GOLD).first():
        return redirect("layer", gold.pk)
    return _page(request, corpus, text, None)


def _page(request: HttpRequest, corpus: Corpus, text: Text, layer: Layer | None) -> HttpResponse:
    state = layer_state(request.user, layer) if layer else {"text": text_content(text), "mentions": []}
    history = []
    if layer and access.may_read_history(request.user, layer):
        edits = layer.edits.select_related("author").order_by("-pk")[:HISTORY_SHOWN]
        history = [history_entry(edit) for edit in reversed(edits)]
    data = {
        "layer": state,
        "history": history,
        "user": request.user.get_username(),
        "types": corpus.types,
        "suggestions": corpus.suggestions != corpus.Suggestions.OFF and bool(layer and not layer.is_gold),
        "knowledgeBases": corpus.knowledge_bases(text.language),
        "kbLabels": {kb: kb_label(kb) for kb in corpus.all_knowledge_bases},
        "direction": language_direction(text.language),
    }
    # Someone at work on their own layer is shown no way to anyone else's, whatever their role.
    own = layer is not None and request.user.is_authenticated and layer.user_id == request.user.pk
    context = {"corpus": corpus, "text": text, "layer": layer, "own": own, "data": msgspec.to_builtins(data)}
    context |= {"writable": layer and access.may_write(request.user, layer), "modules": MODULES}
    if not own:
        layers = access.layers_for(request.user, corpus).filter(text=text)
        context["layers"] = layers.order_by("name")
        context["translations"] = text.document.texts.order_by("language")
    return render(request, "annotator/editor.html", context)
