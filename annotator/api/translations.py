"""Endpoints for missing translations."""

from functools import partial
from typing import Annotated

import msgspec
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator import translating
from annotator.models import Translation
from annotator.translation_state import (
    TranslationState,
    TranslationSummary,
    translation_get,
    translation_state,
    translation_summary,
    translations_for,
)
from corpora import access
from corpora.access import Can
from parallink.api import PageQuery, body, page_of, paged, query
from parallink.api_types import Body
from parallink.openapi import documented


class TranslationRequest(Body):
    source: str
    language: str


class OneLanguage(msgspec.Struct):
    language: str


class TranslationCount(msgspec.Struct):
    count: int


class Demands(msgspec.Struct):
    results: list[translating.Demand]


class TranslationWish(Body):
    language: str
    task: translating.Task = "write"
    source: str = ""


class NextTranslation(msgspec.Struct):
    """`translation` is null when there is none left for you."""

    translation: int | None


class GivingBack(Body):
    remark: Annotated[str, msgspec.Meta(max_length=translating.MAX_REMARK)] = ""


class TranslationEndpoint(APIView):
    tag = "translation"

    def held(self, request: Request, slug: str, translation_id: int) -> Translation:
        return translation_get(
            request.user, access.corpus_get(request.user, slug, Can.SEE), translation_id, write=True
        )


class TranslationsView(TranslationEndpoint):
    @documented("list_translations", query=PageQuery, returns=page_of(TranslationSummary))
    def get(self, request: Request, slug: str) -> Response:
        corpus = access.corpus_get(request.user, slug, Can.SEE)
        rows, show = translations_for(request.user, corpus), partial(translation_summary, corpus)
        return paged(rows, query(request, PageQuery), TranslationSummary, show)

    @documented("request_translations", body=TranslationRequest, returns=TranslationCount, status=201)
    def post(self, request: Request, slug: str) -> Response:
        """One for each text of the source language whose document lacks the other."""
        corpus, asked = access.corpus_get(request.user, slug, Can.CURATE), body(request, TranslationRequest)
        count = translating.translations_request(corpus=corpus, source=asked.source, language=asked.language)
        return Response(TranslationCount(count), status=201)

    @documented("cancel_translations", query=OneLanguage, returns=TranslationCount)
    def delete(self, request: Request, slug: str) -> Response:
        """Those that nobody has begun."""
        corpus, asked = access.corpus_get(request.user, slug, Can.CURATE), query(request, OneLanguage)
        return Response(
            TranslationCount(translating.translations_cancel(corpus=corpus, language=asked.language))
        )


class NextTranslationView(TranslationEndpoint):
    @documented("list_translation_demand", returns=Demands)
    def get(self, request: Request, slug: str) -> Response:
        return Response(
            Demands(translating.demand_for(access.corpus_get(request.user, slug, Can.ANNOTATE), request.user))
        )

    @documented("take_next_translation", body=TranslationWish, returns=NextTranslation)
    def post(self, request: Request, slug: str) -> Response:
        corpus, wish = access.corpus_get(request.user, slug, Can.ANNOTATE), body(request, TranslationWish)
        found = translating.translation_claim(
            corpus=corpus, user=request.user, **msgspec.structs.asdict(wish)
        )
        return Response(NextTranslation(found.pk if found else None))


class TranslationView(TranslationEndpoint):
    @documented("read_translation", returns=TranslationState)
    def get(self, request: Request, slug: str, translation_id: int) -> Response:
        corpus = access.corpus_get(request.user, slug, Can.SEE)
        return Response(
            translation_state(request.user, corpus, translation_get(request.user, corpus, translation_id))
        )

    @documented("save_translated_sentence", body=translating.SentenceEdit, status=204)
    def post(self, request: Request, slug: str, translation_id: int) -> Response:
        found = self.held(request, slug, translation_id)
        translating.sentence_save(
            translation=found, user=request.user, edit=body(request, translating.SentenceEdit)
        )
        return Response(status=204)


class ReleaseView(TranslationEndpoint):
    @documented("release_translation", status=204)
    def post(self, request: Request, slug: str, translation_id: int) -> Response:
        """A curator frees it for someone else."""
        corpus = access.corpus_get(request.user, slug, Can.CURATE)
        translating.translation_release(translation=translation_get(request.user, corpus, translation_id))
        return Response(status=204)


class FinishTranslationView(TranslationEndpoint):
    @documented("finish_translation", status=204)
    def post(self, request: Request, slug: str, translation_id: int) -> Response:
        """The translator hands it in. The reviewer approves it, and it becomes a text."""
        translating.translation_finish(
            translation=self.held(request, slug, translation_id), user=request.user
        )
        return Response(status=204)


class GiveBackView(TranslationEndpoint):
    @documented("give_translation_back", body=GivingBack, status=204)
    def post(self, request: Request, slug: str, translation_id: int) -> Response:
        """With a remark, a reviewer sends it back to its translator. Otherwise it is free for anyone."""
        found = self.held(request, slug, translation_id)
        translating.translation_give_back(
            translation=found, user=request.user, remark=body(request, GivingBack).remark
        )
        return Response(status=204)
