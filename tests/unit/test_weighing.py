import random
from itertools import combinations

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.voting import vote
from annotator.weighing.weighted import Ballot, Weights, learn, weighted_vote
from corpora.records import Mention
from tests import strategies

TYPES = ["PER", "ORG", "LOC"]
WORDS = "alpha beta gamma delta epsilon zeta"
CITY = Mention(0, 5, "LOC", {"enwiki": "Paris"})
PRINCE = Mention(0, 5, "PER", {"enwiki": "Paris (mythology)"})


def story(dice, script):
    """Names among plain words. Every fourth is "bank of" a name, and has that name inside it."""
    content, gold = "", []
    for _ in range(12):
        number = dice.randrange(60)
        if script == "latin":
            filler, bank, name = f" and word{dice.randrange(40)} of ", "Bank ", f"Name{number}"
        else:
            filler, bank, name = (
                f"的{chr(0x5000 + dice.randrange(40))}了",
                "银行",
                f"{chr(0x6000 + number)}山",
            )
        content += filler
        if dice.random() < 0.25:
            gold.append(Mention(len(content), len(content + bank + name), "ORG", {"kb": f"bank {number}"}))
            content += bank
        gold.append(Mention(len(content), len(content + name), TYPES[number % 3], {"kb": str(number)}))
        content += name
    return content + filler, gold


def spoil(gold, dice, misses=0.03, spurious=0.01, boundaries=0.01, types=0.03, links=0.03):
    layer = {}
    for mention in gold:
        if dice.random() < spurious:
            start = mention.end + dice.randrange(2)
            layer[start, start + 1] = Mention(start, start + 1, dice.choice(TYPES), {"kb": None})
        if dice.random() >= misses:
            span = mention.start - (dice.random() < boundaries), mention.end
            kind = dice.choice(sorted({*TYPES} - {mention.type})) if dice.random() < types else mention.type
            link = {"kb": dice.choice([None, "x", "y"])} if dice.random() < links else mention.links
            layer[span] = Mention(*span, kind, link)
    return list(layer.values())


def campaign(panel, script="latin", texts=60):
    dice = random.Random(1)
    stories = [story(dice, script) for _ in range(texts)]
    ballots = [
        Ballot(content, {name: spoil(gold, dice, **faults) for name, faults in panel.items()})
        for content, gold in stories
    ]
    return ballots, [gold for _, gold in stories]


def plain(mentions):
    return [msgspec.structs.replace(mention, confidence=None) for mention in mentions]


def f1(verdicts, golds):
    pairs = list(zip(verdicts, golds, strict=True))
    right = sum(mention in gold for verdict, gold in pairs for mention in plain(verdict.gold))
    return 2 * right / sum(len(verdict.gold) + len(gold) for verdict, gold in pairs)


def majority(ballots):
    return [vote(list(ballot.layers.values())) for ballot in ballots]


def decided(weights, *layers, reconcile=list):
    """The verdict on one text, by annotators whom the weights do not know."""
    ballot = Ballot(WORDS, {f"stranger {n}": layer for n, layer in enumerate(layers)}, reconcile)
    return weighted_vote([ballot], weights)[0]


GOOD = {"ana": {}, "ben": {}, "cai": {}}
POOR = {"misses": 0.4, "spurious": 0.2, "boundaries": 0.2, "types": 0.35, "links": 0.35}
UNEVEN = {"ana": {}, "ben": POOR, "cai": POOR}


@pytest.fixture(scope="module")
def ordinary():
    return learn(campaign(GOOD)[0])


@pytest.fixture(scope="module")
def uneven():
    return learn(campaign(UNEVEN)[0])


@pytest.fixture(scope="module", params=["learnt", "blank"])
def weights(request, ordinary):
    return ordinary if request.param == "learnt" else learn([])


@pytest.mark.parametrize("script", ["latin", "han"])
@pytest.mark.parametrize(("panel", "texts", "gain"), [(GOOD, 60, 0), (GOOD, 3, 0), (UNEVEN, 60, 0.25)])
def test_it_is_as_good_as_the_majority_and_far_better_when_skill_differs(panel, texts, gain, script):
    ballots, golds = campaign(panel, script, texts)

    assert f1(weighted_vote(ballots, learn(ballots)), golds) >= f1(majority(ballots), golds) + gain


@pytest.mark.parametrize("fault", ["misses", "spurious", "boundaries", "types", "links"])
def test_each_kind_of_error_is_traced_to_its_annotator(fault):
    annotators = learn(campaign(GOOD | {"dan": {fault: 0.3}})[0]).annotators

    assert getattr(annotators["dan"], fault) == pytest.approx(0.27, abs=0.08)
    assert getattr(annotators["ana"], fault) < 0.07
    assert annotators["dan"].texts == 60


def test_what_nobody_else_did_has_no_error_rate():
    both = Ballot(WORDS, {"ana": [Mention(0, 5), Mention(6, 10)], "ben": [Mention(0, 5), Mention(6, 10)]})

    annotators = learn([both, Ballot(WORDS, {"cai": [CITY]})]).annotators

    assert (annotators["ana"].misses, annotators["ana"].types, annotators["ana"].links) == (0, None, None)
    assert msgspec.structs.astuple(annotators["cai"]) == (1, None, None, None, None, None)


def test_weights_hold_for_new_texts_and_confidence_tells_right_from_wrong(uneven):
    ballots, golds = (part[60:] for part in campaign(UNEVEN, texts=120))

    verdicts = weighted_vote(ballots, uneven)

    found = [(m.confidence, plain([m])[0] in g) for v, g in zip(verdicts, golds, strict=True) for m in v.gold]
    sure, unsure = ([right for chance, right in found if (chance > 0.9) == side] for side in (True, False))
    assert f1(verdicts, golds) > 0.85
    assert sum(sure) / len(sure) > 0.95 > 0.85 > sum(unsure) / len(unsure)


def test_the_reliable_annotator_wins_a_tie(uneven):
    for ana, ben in [(CITY, PRINCE), (PRINCE, CITY)]:
        assert plain(weighted_vote([Ballot(WORDS, {"ana": [ana], "ben": [ben]})], uneven)[0].gold) == [ana]


def test_strangers_are_counted_like_a_majority(weights):
    assert plain(decided(weights, [CITY], [PRINCE], [CITY, Mention(11, 12)]).gold) == [CITY]


def test_an_even_split_has_a_best_guess_and_is_disputed(weights):
    verdict = decided(weights, [CITY], [PRINCE])

    assert verdict.gold[0].confidence < 0.6
    assert verdict.disputes == {(0, 5): ["type", "link"]}
    assert verdict.doubts[0, 5] > 0.7


def test_of_rival_boundaries_one_is_taken_and_both_are_disputed(weights):
    verdict = decided(weights, [CITY], [msgspec.structs.replace(CITY, end=10)])

    assert len(verdict.gold) == 1
    assert verdict.disputes.keys() == {(0, 5), (0, 10)}


def test_nested_and_crossing_mentions_stand_together(weights):
    marks = [Mention(0, 10), Mention(6, 10), Mention(6, 16)]

    assert plain(decided(weights, marks, marks, marks[:1]).gold) == marks


def test_spellings_and_redirects_of_one_entity_are_one_answer(weights):
    def follow(votes):
        return [{"enwiki": links["enwiki"].replace("NYC", "New York")} for links in votes]

    layers = [[Mention(0, 5, links={"enwiki": title})] for title in ("new_York", "NYC")]
    verdict = decided(weights, *layers, reconcile=follow)

    assert (verdict.gold[0].links, verdict.disputes) == ({"enwiki": "New York"}, {})


def test_an_outvoted_link_does_not_return_through_wikidata(weights):
    prince = Mention(0, 5, "LOC", PRINCE.links | {"wikidata": "Q167646", "own": "p1"})

    assert decided(weights, [prince], [CITY], [CITY]).gold[0].links == {"enwiki": "Paris", "own": "p1"}


def test_a_nil_keeps_the_name_that_its_voters_gave_it():
    nil = Mention(0, 5, "LOC", {"enwiki": None}, nil_name="Old Paris", comment="Not the capital")

    verdict = decided(learn([]), [nil], [nil], [CITY], [Mention(0, 5, "LOC", PRINCE.links)])

    assert plain(verdict.gold) == [nil.for_gold()]


def test_variants_go_by_majority(weights):
    strict = msgspec.structs.replace(CITY, variants=["strict"])

    assert plain(decided(weights, [strict], [strict], [CITY]).gold) == [strict]
    assert decided(weights, [strict], [CITY]).disputes == {(0, 5): ["variants"]}


def test_types_too_many_to_learn_go_by_majority():
    ballots = [
        Ballot(WORDS, {name: [Mention(0, 5, f"type {n + (name == 'ana')}")] for name in GOOD})
        for n in range(40)
    ]
    ballots += [Ballot(WORDS, {name: [Mention(6, 10, f"type {n}")] for name in GOOD}) for n in range(40)]

    assert [plain(v.gold) for v in weighted_vote(ballots, learn(ballots))] == [
        v.gold for v in majority(ballots)
    ]


def test_weights_survive_json(uneven):
    assert msgspec.json.decode(msgspec.json.encode(uneven), type=Weights) == uneven


def test_learning_reports_its_progress():
    reports = []

    learn([], lambda done, total: reports.append(done / total))

    assert reports == sorted(reports) and reports[-1] == 1


@st.composite
def any_ballot(draw):
    """Annotators draw on common marks, so that they often agree."""
    content = draw(strategies.texts.filter(bool))
    common = draw(strategies.layers(len(content)))
    layers = {}
    for name in draw(st.lists(st.sampled_from("abcd"), min_size=1, unique=True)):
        marks = draw(strategies.layers(len(content))) + common[draw(st.integers(0, 1)) :]
        layers[name] = list({mark.span: mark for mark in marks}.values())
    return Ballot(content, layers)


@settings(max_examples=30)
@given(st.lists(any_ballot(), max_size=3))
def test_agreement_stands_and_nothing_is_invented(ballots):
    for ballot, verdict in zip(ballots, weighted_vote(ballots, learn(ballots)), strict=True):
        first, *others = layers = list(ballot.layers.values())
        spans = [mention.span for mention in verdict.gold]
        assert spans == sorted(set(spans))
        assert {*spans, *verdict.disputes} <= {mark.span for layer in layers for mark in layer}
        assert verdict.doubts.keys() == verdict.disputes.keys()
        assert all(0 < doubt <= 1 for doubt in verdict.doubts.values())
        assert all(0 <= m.confidence == round(m.confidence, 3) <= 1 for m in verdict.gold)
        for mark in first:
            if all(mark in layer for layer in others):
                assert plain([mark.for_gold()])[0] in plain(verdict.gold)
                assert mark.span not in verdict.disputes


@settings(max_examples=20)
@given(st.lists(any_ballot(), max_size=3))
def test_neither_order_nor_batch_matters(ballots):
    turned = [Ballot(b.content, {name: b.layers[name][::-1] for name in reversed(b.layers)}) for b in ballots]
    weights = learn(ballots)

    assert learn(turned) == weights
    assert [weighted_vote([ballot], weights)[0] for ballot in turned] == weighted_vote(ballots, weights)


def test_a_flat_corpus_gets_a_flat_gold():
    ballots = [
        Ballot(
            WORDS, {"ana": [Mention(0, 10)], "ben": [Mention(0, 5), Mention(6, 10)], "cai": [Mention(6, 16)]}
        )
    ]

    (verdict,) = weighted_vote(ballots, learn(ballots))

    assert all(one.end <= other.start for one, other in combinations(verdict.gold, 2))
