"""Endpoints for disputes, their discussions and second votes."""

from typing import Annotated

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.curation import polls
from annotator.curation.cases import Case, cases_of, disputes_of
from annotator.curation.comparison import Comparison, comparison_of
from annotator.curation.settling import dispute_reopen, disputes_settle
from annotator.models import Dispute, Poll
from corpora import access
from corpora.access import Can
from corpora.models import Corpus
from corpora.records import Mention
from parallink.api import Id, PageQuery, body, page_of, page_rows, paged, query
from parallink.api_types import Body
from parallink.openapi import documented


class DisputeQuery(PageQuery):
    settled: bool = False
    text: Id | None = None


class Decision(Body):
    """The case's other spans stay out. `alike` also settles up to 200 with the same words and options."""

    mentions: Annotated[list[Mention], msgspec.Meta(max_length=1_000)]
    alike: bool = False


class Settled(msgspec.Struct):
    disputes: list[int]


class NewMessage(Body):
    text: str


class Thread(msgspec.Struct):
    results: list[polls.Said]


class Ballot(Body):
    """A `message` for the discussion, an `option` to vote for, or both."""

    option: int | None = None
    message: str = ""


class DisputeEndpoint(APIView):
    tag = "curation"

    def dispute(self, request: Request, slug: str, dispute_id: int) -> tuple[Corpus, Dispute]:
        corpus = access.corpus_get(request.user, slug, Can.CURATE)
        return corpus, get_object_or_404(disputes_of(corpus), pk=dispute_id)


class DisputesView(DisputeEndpoint):
    @documented("list_disputes", query=DisputeQuery, returns=page_of(Case))
    def get(self, request: Request, slug: str) -> Response:
        """The most doubtful first."""
        corpus, asked = access.corpus_get(request.user, slug, Can.CURATE), query(request, DisputeQuery)
        rows = disputes_of(corpus).filter(decision__isnull=not asked.settled)
        if asked.text:
            rows = rows.filter(gold__text=asked.text)
        return Response(page_of(Case)(rows.count(), asked.page, cases_of(corpus, page_rows(rows, asked))))


class DecisionView(DisputeEndpoint):
    @documented("settle_dispute", body=Decision, returns=Settled)
    def post(self, request: Request, slug: str, dispute_id: int) -> Response:
        (corpus, dispute), decision = self.dispute(request, slug, dispute_id), body(request, Decision)
        settled = disputes_settle(
            corpus=corpus,
            dispute=dispute,
            user=request.user,
            mentions=decision.mentions,
            alike=decision.alike,
        )
        return Response(Settled(settled))

    @documented("reopen_dispute", status=204)
    def delete(self, request: Request, slug: str, dispute_id: int) -> Response:
        corpus, dispute = self.dispute(request, slug, dispute_id)
        dispute_reopen(corpus=corpus, dispute=dispute, user=request.user)
        return Response(status=204)


class MessagesView(DisputeEndpoint):
    @documented("read_discussion", returns=Thread)
    def get(self, request: Request, slug: str, dispute_id: int) -> Response:
        return Response(Thread(polls.thread_of(*self.dispute(request, slug, dispute_id))))

    @documented("add_message", body=NewMessage, status=204)
    def post(self, request: Request, slug: str, dispute_id: int) -> Response:
        _, dispute = self.dispute(request, slug, dispute_id)
        polls.message_add(dispute=dispute, user=request.user, text=body(request, NewMessage).text)
        return Response(status=204)


class PollView(DisputeEndpoint):
    @documented("read_second_vote", returns=polls.PollState)
    def get(self, request: Request, slug: str, dispute_id: int) -> Response:
        corpus, dispute = self.dispute(request, slug, dispute_id)
        latest = Poll.objects.filter(dispute=dispute).order_by("-pk")[:1]
        return Response(polls.poll_state(corpus, get_object_or_404(latest), None))

    @documented("open_second_vote", returns=polls.PollState, status=201)
    def post(self, request: Request, slug: str, dispute_id: int) -> Response:
        """Among the text's annotators. When all have voted, more than half of them settle the dispute."""
        corpus, dispute = self.dispute(request, slug, dispute_id)
        poll = polls.poll_open(corpus=corpus, dispute=dispute, user=request.user)
        return Response(polls.poll_state(corpus, poll, None), status=201)

    @documented("end_second_vote", status=204)
    def delete(self, request: Request, slug: str, dispute_id: int) -> Response:
        polls.poll_close(dispute=self.dispute(request, slug, dispute_id)[1])
        return Response(status=204)


class ComparisonView(DisputeEndpoint):
    @documented("compare_layers", returns=Comparison)
    def get(self, request: Request, slug: str, text_id: int) -> Response:
        """Every span of a text's finished layers and gold, with the origin of each gold mention."""
        corpus = access.corpus_get(request.user, slug, Can.CURATE)
        return Response(comparison_of(corpus, get_object_or_404(corpus.texts, pk=text_id)))


class MyVotesView(APIView):
    tag = "annotation"

    @documented("list_my_second_votes", query=PageQuery, returns=page_of(polls.PollState))
    def get(self, request: Request, slug: str) -> Response:
        """Reading one closes your work on its document, since it shows what others chose."""
        corpus = access.corpus_get(request.user, slug, Can.ANNOTATE)
        rows = polls.polls_for(corpus, request.user)
        return paged(
            rows,
            query(request, PageQuery),
            polls.PollState,
            lambda poll: polls.poll_state(corpus, poll, request.user),
        )


class MyVoteView(APIView):
    tag = "annotation"

    @documented("cast_second_vote", body=Ballot, status=204)
    def post(self, request: Request, slug: str, poll_id: int) -> Response:
        corpus = access.corpus_get(request.user, slug, Can.ANNOTATE)
        poll, ballot = (
            get_object_or_404(polls.polls_for(corpus, request.user), pk=poll_id),
            body(request, Ballot),
        )
        if ballot.message or ballot.option is None:
            polls.message_add(dispute=poll.dispute, user=request.user, text=ballot.message)
        if ballot.option is not None:
            polls.poll_vote(poll=poll, user=request.user, option=ballot.option)
        return Response(status=204)
