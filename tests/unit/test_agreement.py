"""The figures, against textbooks, independent libraries and reference data."""

from itertools import combinations

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, f1_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotator.agreement import measures
from annotator.agreement.collecting import Collector, Source
from annotator.agreement.entities import Comparison
from corpora.records import Mention
from tests import strategies
from tests.support import public_data, read

TEXT = "Bank of China in Oslo"
BANK = Mention(0, 13, "ORG", {"enwiki": "Bank of China"})
CHINA = Mention(8, 13, "LOC", {"enwiki": "China"})
OSLO = Mention(17, 21, "LOC", {"enwiki": "Oslo"})
FLEISS_1971 = """444444 222555 233335 555555 222444 113333 333355 113334 114444 555555
144444 124444 222333 144444 224445 333335 111455 111112 224444 133555
555555 244444 224555 114444 144445 222224 111155 224444 133333 555555"""


def measure_sources(texts, kb="enwiki", **options):
    collector = Collector(Comparison(lambda language: [kb]))
    for text in texts:
        collector.add(*text)
    return measures.measure(collector.finish(), **options)


def measure(*texts, content=TEXT, **options):
    return measure_sources([(Source(n, "en", "", content), text) for n, text in enumerate(texts)], **options)


def layers_of(items):
    """An item has a letter for each rater, which is both entity and type, or "." for none."""
    return {
        f"r{rater}": [
            Mention(place, place + 1, label, {"enwiki": label})
            for place, label in enumerate(labels)
            if label != "."
        ]
        for rater, labels in enumerate(zip(*items, strict=True))
    }


def rate(*documents):
    return measure(*map(layers_of, documents), content="x" * max(map(len, documents)))


@pytest.mark.parametrize(
    ("table", "observed", "kappa"),
    [
        ([88, 14, 18, 10, 40, 10, 2, 6, 12], 0.70, 0.491525),
        ([25, 12, 3, 13, 2, 15, 12, 16, 2], 0.29, -0.092308),
    ],
)
def test_cohen_1960(table, observed, kappa):
    linking = rate([f"{cell // 3}{cell % 3}" for cell, n in enumerate(table) for _ in range(n)]).linking
    assert (linking.observed, linking.cohen) == pytest.approx((observed, kappa), abs=1e-6)


def test_fleiss_1971():
    types = rate(FLEISS_1971.split()).types
    assert (types.observed, types.fleiss, types.alpha) == pytest.approx((5 / 9, 0.430245, 0.433410), abs=1e-6)


@pytest.mark.parametrize(
    ("items", "alpha"),
    [
        ("10 11 01 00 00 01 00 01 00 00", 0.095238),
        ("aa ab bb bb bb bb bc cc cc cc cc cc", 0.734104),
        ("11.1 2232 3333 3333 2222 1234 4444 1121 2222 .555 ..11 ..3.", 0.743421),
    ],
)
def test_krippendorff_2004(items, alpha):
    assert rate(items.split()).linking.alpha == pytest.approx(alpha, abs=1e-6)


@pytest.mark.parametrize(("length", "kappa"), [(10, -0.111), (100, 0.878)])
def test_kappa_for_recognition_depends_on_the_unmarked_text_and_f1_does_not(length, kappa):
    recognition = measure(layers_of(["AA"] * 8 + ["A.", ".A"]), content="x" * length).recognition
    assert (recognition.f1, recognition.cohen) == pytest.approx((0.889, kappa), abs=5e-4)


def test_fleiss_with_differing_numbers_of_raters():
    # The items agree by 1, 1/3 and 1. Four of the seven ratings are A.
    chance = (16 + 9) / 49
    assert rate(["AA", "BB"], ["AAB"]).linking.fleiss == pytest.approx((7 / 9 - chance) / (1 - chance))


@given(st.lists(st.lists(strategies.layers(len(TEXT)), min_size=3, max_size=3), min_size=1, max_size=3))
def test_recognition_agrees_with_the_libraries(texts):
    rows = [
        [int(any(m.start <= place < m.end for m in layer)) for layer in layers]
        for layers in texts
        for place, character in enumerate(TEXT)
        if character != " "
    ]
    first, second, _ = zip(*rows, strict=True)
    assume(len(set(first + second)) > 1)
    result = measure(*(dict(zip("abc", layers, strict=True)) for layers in texts))
    assert result.recognition.fleiss == pytest.approx(fleiss_kappa(aggregate_raters(rows)[0]), abs=1e-9)
    assert result.recognition.alpha == pytest.approx(nominal_alpha(rows), abs=1e-9)
    assert result.pairs[0].recognition.cohen == pytest.approx(cohen_kappa_score(first, second), abs=1e-9)
    spans = [{(n, m.span) for n, layers in enumerate(texts) for m in layers[rater]} for rater in range(3)]
    marked = [(span in one, span in other) for one, other in combinations(spans, 2) for span in one | other]
    assert result.recognition.f1 == pytest.approx(f1_score(*zip(*marked, strict=True)))


def nominal_alpha(rows):
    return krippendorff.alpha(np.array(rows, float).T, level_of_measurement="nominal")


@given(
    st.lists(
        st.lists(st.text("123.", min_size=3, max_size=3), min_size=1, max_size=12), min_size=1, max_size=3
    )
)
def test_links_and_types_agree_with_the_libraries(documents):
    documents = [*documents, ["111", "232"]]
    rows = [
        [np.nan if label == "." else int(label) for label in item] for items in documents for item in items
    ]
    complete = [row for row in rows if np.isfinite(row).all()]
    first, second = zip(*(row[:2] for row in rows if np.isfinite(row[:2]).all()), strict=True)
    result = rate(*documents)
    for step in ("linking", "types"):
        overall, pair = getattr(result, step), getattr(result.pairs[0], step)
        assert overall.fleiss == pytest.approx(fleiss_kappa(aggregate_raters(complete)[0]), abs=1e-9)
        assert overall.alpha == pytest.approx(nominal_alpha(rows), abs=1e-9)
        assert overall.consistency == pytest.approx(np.mean([len(set(row)) == 1 for row in complete]))
        assert pair.cohen == pytest.approx(cohen_kappa_score(first, second), abs=1e-9)


def test_one_entity_throughout_has_no_kappa_and_says_why():
    linking = measure({"a": [CHINA], "b": [CHINA]}).linking
    assert (linking.fleiss, linking.cohen, linking.alpha, linking.observed) == (None, None, None, 1)
    assert "same entity" in linking.details["fleiss"].undefined


def test_annotators_with_no_text_in_common_are_not_in_agreement():
    result = measure({"a": [CHINA]}, {"b": [CHINA]})
    for step in (result.recognition, result.pairs[0].recognition):
        assert (step.cohen, step.details["cohen"].undefined) == (None, "no shared texts")


def test_texts_with_nothing_marked_have_no_f1():
    assert measure({"a": [], "b": []}).recognition.details["f1"].undefined == "nothing was marked"


def test_a_span_that_only_one_of_three_marks_is_disagreement():
    result = measure({"a": [CHINA], "b": [], "c": []})
    assert (result.recognition.consistency, result.recognition.f1, result.linking.f1) == (0, 0, 0)
    assert result.recognition.fleiss < 0


def test_the_order_of_nested_mentions_does_not_matter():
    result = measure({"a": [BANK, CHINA], "b": [CHINA, BANK]})
    assert (result.recognition.f1, result.recognition.fleiss, result.linking.fleiss) == (1, 1, 1)


def test_links_are_compared_in_another_knowledge_base_where_the_primary_has_none():
    marks = [Mention(0, 4, links={"wikidata": "Q1"})]
    assert measure({"a": marks, "b": marks}, kb="dewiki").linking.consistency == 1


def test_a_second_stage_replaces_only_the_links_of_the_first():
    nil = Mention(8, 13, "ORG", {"enwiki": None})
    stages = {"b": [CHINA], "c": [CHINA, OSLO]}, {"a": [CHINA, OSLO], "b": [nil, OSLO]}
    result = measure_sources([(Source(1, "en", "", TEXT), *stages)])
    assert (result.texts, result.linking.consistency, result.types.consistency) == (1, 0.5, 1)
    assert [(p.recognition.f1, p.linking.observed) for p in result.pairs] == [
        (None, 0.5),
        (None, None),
        (pytest.approx(2 / 3), None),
    ]


def test_strict_leaves_out_inner_mentions_and_spans_that_lack_a_type():
    layers = {"a": [BANK, CHINA, OSLO], "b": [BANK, Mention(17, 21)]}
    result = measure(layers, {"a": [Mention(0, 4)], "b": []}, variant="strict")
    assert (result.recognition.f1, result.recognition.details["cohen"].n) == (1, 17)
    assert (result.untyped.partly, result.untyped.wholly) == (1, 1)
    assert [part.recognition.f1 for part in result.by_variant] == pytest.approx([1, 2 / 3])


def test_strict_is_undefined_without_types():
    strict = measure({"a": [Mention(0, 4)], "b": [Mention(0, 4)]}, variant="strict").recognition
    assert strict.f1 is None
    assert "no types" in strict.details["f1"].undefined


def random_documents(count):
    generator = np.random.default_rng(1)
    return [
        [
            str(label) + str(label if generator.random() < care else generator.integers(3))
            for label in generator.choice(3, 10, p=[0.7, 0.2, 0.1])
        ]
        for care in generator.random(count)
    ]


def test_intervals_match_a_bootstrap_that_recounts_every_resample():
    documents, generator = random_documents(40), np.random.default_rng(2)
    tables = np.array([np.bincount([int(item, 3) for item in items], minlength=9) for items in documents])
    shares = tables[generator.integers(40, size=(5_000, 40))].sum(axis=1).reshape(-1, 3, 3) / 400
    first, second, observed = shares.sum(axis=1), shares.sum(axis=2), shares.trace(axis1=1, axis2=2)
    pooled = (((first + second) / 2) ** 2).sum(axis=1)
    details = rate(*documents).linking.details
    for name, chance in {"cohen": (first * second).sum(axis=1), "fleiss": pooled, "alpha": pooled}.items():
        expected = np.quantile((observed - chance) / (1 - chance), [0.025, 0.975])
        assert details[name].interval == pytest.approx(expected, abs=0.015)
    assert rate(*documents).linking.details == details


def test_a_documents_languages_are_resampled_together():
    texts = list(enumerate(map(layers_of, random_documents(8))))
    one, two = (
        measure_sources([(Source(n, tag, "", "x" * 10), layers) for n, layers in texts for tag in tags])
        for tags in (["en"], ["en", "de"])
    )
    assert (two.texts, two.documents) == (16, 8)
    assert two.linking.details["cohen"].interval == pytest.approx(one.linking.details["cohen"].interval)


def test_too_few_documents_give_no_interval():
    assert rate(*random_documents(4)).linking.details["cohen"].interval is None


def test_a_domain_is_measured_as_if_it_were_alone():
    sources = [
        (Source(n, "en", "ab"[n % 2], "x" * 12), layers_of(items))
        for n, items in enumerate(random_documents(12))
    ]
    part, alone = measure_sources(sources).by_domain[1], measure_sources(sources[1::2])
    assert (part.name, part.recognition, part.linking) == ("b", alone.recognition, alone.linking)


def test_annotators_disputed_names_and_suggestions():
    nil = Mention(8, 13, "LOC", {"enwiki": None}, suggested=True)
    result = measure({"c": [nil], "a": [CHINA, OSLO], "b": [CHINA, OSLO]})
    assert [part.recognition.f1 for part in result.by_annotator] == pytest.approx([6 / 7, 6 / 7, 2 / 3])
    assert (result.suggested.share, result.by_annotator[2].suggested.share) == (0.2, 1)
    assert {step: [(n.name, n.choices) for n in names] for step, names in result.disputed.items()} == {
        "recognition": [("Oslo", [("marked", 2), ("not marked", 1)])],
        "linking": [("China", [("China", 2), ("NIL", 1)])],
        "types": [],
    }
    assert result.heat_map.cells["recognition"][2] == [0.6667, 0.6667, None]


def test_a_large_crowd_is_pooled_into_bands_and_lists_its_busiest_pairs(monkeypatch):
    monkeypatch.setattr(measures, "MAX_PAIRS", 1)
    texts = [{f"{n:03}": [OSLO], f"{n + 1:03}": [OSLO]} for n in [*range(99), 50]]
    result = measure(*texts)
    assert [len(band) for band in result.heat_map.bands] == [5] * 20
    assert ([pair.annotators for pair in result.pairs], result.pairs_left_out) == ([("050", "051")], 98)
    assert len(measure(*texts, all_pairs=True).pairs) == 99


def test_the_reference_values_for_reichsanzeiger():
    documents, _ = read({"a.jsonl": public_data("agreement/reichsanzeiger.jsonl").read_bytes()})
    texts = [(Source(d.id, "de", "", d.texts[0].text), d.texts[0].annotations) for d in documents]
    result = measure_sources(texts, kb="wikidata")
    recognition, linking = result.recognition, result.linking
    assert (recognition.details["fleiss"].n, linking.details["fleiss"].n) == (339_693, 2_623)
    figures = [recognition.consistency, recognition.f1, recognition.cohen, recognition.fleiss]
    figures += [linking.consistency, linking.cohen, linking.fleiss]
    assert figures == pytest.approx([0.7050, 0.8270, 0.8642, 0.8641, 0.9581, 0.9579, 0.9579], abs=5e-5)
