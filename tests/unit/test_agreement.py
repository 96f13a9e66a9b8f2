import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotator.agreement.coefficients import ManyRaters
from annotator.agreement.measures import AgreementCounter
from corpora.records import Mention
from tests import strategies
from tests.support import public_data, read

TEXT = "Bank of China in Oslo"
BANK, CHINA = Mention(0, 13, links={"enwiki": "Bank of China"}), Mention(8, 13, links={"enwiki": "China"})


def measure(*texts, kbs=("enwiki",)):
    counter = AgreementCounter()
    for layers in texts:
        counter.add(TEXT, layers, kbs, only=False)
    return counter.result()


@given(st.lists(st.lists(strategies.layers(len(TEXT)), min_size=3, max_size=3), min_size=1, max_size=3))
def test_recognition_agrees_with_scikit_learn_and_statsmodels(texts):
    rows = [
        [int(any(m.start <= place < m.end for m in layer)) for layer in layers]
        for layers in texts
        for place, character in enumerate(TEXT)
        if character != " "
    ]
    first, second, _ = zip(*rows, strict=True)
    assume(len(set(first + second)) > 1)
    result = measure(*(dict(zip("abc", layers, strict=True)) for layers in texts))
    assert result.recognition.fleiss == pytest.approx(fleiss_kappa(aggregate_raters(rows)[0]))
    assert result.pairs[0].recognition.cohen == pytest.approx(cohen_kappa_score(first, second))


@given(
    st.lists(
        st.lists(st.sampled_from(["A", "B", "C", None]), min_size=3, max_size=3), min_size=2, max_size=20
    )
)
def test_linking_agrees_with_scikit_learn_and_statsmodels(items):
    rows = [[str(link) for link in item] for item in items]
    first, second, _ = zip(*rows, strict=True)
    assume(len(set(first + second)) > 1)
    layers = {
        name: [Mention(i, i + 1, links={"enwiki": item[n]}) for i, item in enumerate(items)]
        for n, name in enumerate("abc")
    }
    result = measure(layers)
    assert result.linking.fleiss == pytest.approx(fleiss_kappa(aggregate_raters(rows)[0]))
    assert result.pairs[0].linking.cohen == pytest.approx(cohen_kappa_score(first, second))


def test_alpha_with_missing_ratings_by_hand():
    # Seven ratings, four of them a: Do = 2/7, De = (49 - 16 - 9)/42.
    counts = ManyRaters()
    for item in ("aaa", "ab", "bb"):
        counts.add_item(list(item))
    assert counts.alpha() == pytest.approx(1 - (2 / 7) / (24 / 42))


def test_one_entity_throughout_has_no_kappa_and_says_why():
    linking = measure({"a": [CHINA], "b": [CHINA]}).linking
    assert (linking.fleiss, linking.cohen, linking.observed) == (None, None, 1)
    assert "same entity" in linking.undefined


def test_annotators_with_no_text_in_common_are_not_in_agreement():
    (pair,) = measure({"a": [CHINA]}, {"b": [CHINA]}).pairs
    assert (pair.recognition.cohen, pair.recognition.undefined) == (None, "no shared texts")


def test_a_span_that_only_one_of_three_marks_is_disagreement():
    recognition = measure({"a": [CHINA], "b": [], "c": []}).recognition
    assert (recognition.consistency, recognition.f1) == (0, 0)
    assert recognition.fleiss < 0


def test_the_order_of_nested_mentions_does_not_matter():
    result = measure({"a": [BANK, CHINA], "b": [CHINA, BANK]})
    assert (result.recognition.f1, result.recognition.fleiss, result.linking.fleiss) == (1, 1, 1)


def test_links_are_compared_in_another_knowledge_base_where_the_primary_has_none():
    marks = [Mention(0, 4, links={"wikidata": "Q1"})]
    assert measure({"a": marks, "b": marks}, kbs=["dewiki"]).linking.items == 1


def test_the_reference_values_for_reichsanzeiger():
    documents, _ = read({"a.jsonl": public_data("agreement/reichsanzeiger.jsonl").read_bytes()})
    counter = AgreementCounter()
    for item in documents:
        counter.add(item.texts[0].text, item.texts[0].annotations, ["wikidata"], only=True)
    recognition, linking = counter.result().recognition, counter.result().linking
    assert (recognition.items, linking.items) == (339_693, 2_623)
    figures = [recognition.consistency, recognition.f1, recognition.cohen, recognition.fleiss]
    figures += [linking.consistency, linking.cohen, linking.fleiss]
    assert figures == pytest.approx([0.7050, 0.8270, 0.8642, 0.8641, 0.9581, 0.9579, 0.9579], abs=5e-5)
