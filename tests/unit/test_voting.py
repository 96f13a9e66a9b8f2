from hypothesis import given
from hypothesis import strategies as st

from annotator.voting import vote as full_vote
from corpora.records import Mention
from tests import strategies

CITY = Mention(0, 5, "LOC", {"enwiki": "Paris"})
PRINCE = Mention(0, 5, "PER", {"enwiki": "Paris (mythology)"})


def vote(layers, **options):
    """The gold and the disputes."""
    return full_vote(layers, **options)[:2]


def test_two_of_three_win():
    assert vote([[CITY], [PRINCE], [CITY]]) == ([CITY], {})


def test_half_is_not_a_majority():
    assert vote([[CITY], [CITY], [], []]) == ([], {(0, 5): ["span"]})


def test_labels_are_counted_among_those_who_marked_the_span():
    assert vote([[CITY], [CITY], [PRINCE], [], []]) == ([CITY], {})


def test_an_agreed_span_keeps_its_agreed_labels_while_the_rest_is_disputed():
    texas = Mention(0, 5, "LOC", {"enwiki": "Paris, Texas"})
    assert vote([[CITY], [texas], []]) == ([Mention(0, 5, "LOC")], {(0, 5): ["link"]})


def test_unanimity_hears_the_lone_dissenter():
    assert vote([[CITY], [CITY], []], unanimous=True) == ([], {(0, 5): ["span"]})
    assert vote([[CITY], [CITY], [PRINCE]], unanimous=True) == ([Mention(0, 5)], {(0, 5): ["type", "link"]})


def test_nil_is_a_vote_and_not_linking_is_not():
    nil, bare = Mention(0, 5, links={"enwiki": None}), Mention(0, 5)
    assert vote([[nil], [nil], [bare]]) == ([nil], {})
    assert vote([[nil], [bare], [bare]]) == ([bare], {(0, 5): ["link"]})


def test_spellings_of_one_entity_vote_together():
    layers = [[Mention(0, 5, links={"enwiki": title})] for title in ("Poznań", "Pozna%C5%84", "Posen")]
    assert vote(layers) == ([Mention(0, 5, links={"enwiki": "Poznań"})], {})


def test_each_knowledge_base_has_its_own_vote():
    layers = [[Mention(0, 2, links={"zhwiki": "北京市", "cndbpedia": name})] for name in "abc"]
    assert vote(layers) == ([Mention(0, 2, links={"zhwiki": "北京市"})], {(0, 2): ["link"]})


def test_an_outvoted_entitys_other_links_are_no_dispute():
    nil, found = Mention(0, 5, links={"dewiki": None}), Mention(0, 5, links={"dewiki": "X", "wikidata": "Q7"})
    assert vote([[nil], [found], [nil]]) == ([nil], {})


@given(st.lists(strategies.layers(4), min_size=1, max_size=5), st.booleans())
def test_no_span_is_lost_and_order_does_not_matter(layers, unanimous):
    verdict = full_vote(layers, unanimous=unanimous)
    assert {m.span for m in verdict.gold} | set(verdict.disputes) == {
        m.span for layer in layers for m in layer
    }
    assert full_vote([layer[::-1] for layer in layers[::-1]], unanimous=unanimous) == verdict
