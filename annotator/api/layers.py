"""The editor's endpoints."""

from typing import Annotated

import msgspec
from django.core.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.assignments import layer_finish, layer_reopen, text_claim
from annotator.candidates import Candidate, candidates_find
from annotator.editing import EditRequest, layer_edit
from annotator.editor_state import LayerState, layer_state
from annotator.history import HistoryEntry, history_entry
from corpora import access
from corpora.access import Can
from corpora.models import Layer
from parallink.api import PageQuery, body, page_of, paged, query
from parallink.openapi import documented


class NextText(msgspec.Struct):
    """`layer` is null when there is nothing left for you."""

    layer: int | None


class CandidateQuery(msgspec.Struct):
    q: Annotated[str, msgspec.Meta(max_length=2000)] = ""


class Candidates(msgspec.Struct):
    results: list[Candidate]


class LayerEndpoint(APIView):
    tag = "annotation"


class NextView(LayerEndpoint):
    @documented("take_next_text", returns=NextText)
    def post(self, request: Request, slug: str) -> Response:
        """Your unfinished layer, or a new one on the next text that needs an annotator."""
        layer = text_claim(corpus=access.corpus_get(request.user, slug, Can.ANNOTATE), user=request.user)
        return Response(NextText(layer.pk if layer else None))


class LayerView(LayerEndpoint):
    @documented("read_layer", returns=LayerState)
    def get(self, request: Request, layer_id: int) -> Response:
        return Response(layer_state(request.user, access.layer_get(request.user, layer_id)))


class EditsView(LayerEndpoint):
    @documented("read_history", query=PageQuery, returns=page_of(HistoryEntry))
    def get(self, request: Request, layer_id: int) -> Response:
        """Newest first."""
        layer = access.layer_get(request.user, layer_id)
        access.require_history(request.user, layer)
        edits = layer.edits.select_related("author").order_by("-pk")
        return paged(edits, query(request, PageQuery), HistoryEntry, history_entry)

    @documented("edit_layer", body=EditRequest, returns=HistoryEntry, status=201)
    def post(self, request: Request, layer_id: int) -> Response:
        """Answers 409, and saves nothing, if a mention is no longer as `before` says."""
        layer = access.layer_get(request.user, layer_id, write=True)
        edit = layer_edit(layer=layer, user=request.user, request=body(request, EditRequest))
        return Response(history_entry(edit), status=201)


def _own_work(request: Request, layer_id: int) -> Layer:
    layer = access.layer_get(request.user, layer_id, write=True)
    if layer.is_gold:
        raise PermissionDenied("The gold is finished when its disputes are settled.")
    return layer


class FinishView(LayerEndpoint):
    @documented("finish_layer", status=204)
    def post(self, request: Request, layer_id: int) -> Response:
        layer_finish(layer=_own_work(request, layer_id), user=request.user)
        return Response(status=204)


class ReopenView(LayerEndpoint):
    @documented("reopen_layer", status=204)
    def post(self, request: Request, layer_id: int) -> Response:
        layer_reopen(layer=_own_work(request, layer_id), user=request.user)
        return Response(status=204)


class CandidatesView(LayerEndpoint):
    @documented("find_candidates", query=CandidateQuery, returns=Candidates)
    def get(self, request: Request, layer_id: int) -> Response:
        """Links for a name, a title, a Q-id or an address."""
        layer = access.layer_get(request.user, layer_id, write=True)
        asked = query(request, CandidateQuery).q
        return Response(Candidates(candidates_find(layer=layer, user=request.user, query=asked)))
