"""Projection against parallel gold: `python -m benchmarks.projection [--encoder MODEL]`.

`--fit` writes annotator/projection/placing/weights.toml anew, from every other document of the tasks in
FITTED. Give it `--encoder` once for each model that the weights should suit.
"""

import argparse
import re
import time
import tomllib
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.optimize import minimize

from annotator.projection.placing import scoring
from annotator.projection.placing.context import Habits, second_look
from annotator.projection.placing.projector import Pair, Placed, Projector, Wanted
from annotator.projection.placing.spelling import Floats
from benchmarks.common import ROOT, SHARED, table
from corpora.records import Document, Mention, Text
from knowledge.encoder import Encoder
from knowledge.languages import wikipedia_of
from knowledge.text import Span, split_sentences

FILES = {
    "Europarl": "projection/europarl.en-de-es-it.jsonl",
    "MEANTIME": "projection/meantime.en-ja.jsonl",
    "VoxEL": "voxel/strict.en-ja.jsonl",
}
WEIGHTS = ROOT / "annotator/projection/placing/weights.toml"
Example = tuple[dict[str, Floats], list[bool]]


class Task(NamedTuple):
    corpus: str
    source: str
    target: str
    names: bool = False


class Case(NamedTuple):
    """A pair, each mention's label, and the target's gold, which only scoring sees."""

    pair: Pair
    labels: list[str]
    gold: set[tuple[int, int, str]]


FITTED = [
    *(Task("Europarl", "en", target) for target in ("de", "es", "it")),
    Task("MEANTIME", "en", "ja", names=True),
    Task("MEANTIME", "en", "ja"),
    Task("Europarl", "de", "en"),
    Task("Europarl", "it", "de"),
    *(Task("Sample", *languages.split(), names=True) for languages in ("en zh", "zh de", "de fr", "es it")),
]
UNFITTED = [
    Task("VoxEL", *languages, names) for languages in (("en", "ja"), ("ja", "en")) for names in (True, False)
] + [Task("MEANTIME", "ja", "en", names=True)]
SAMPLE = [
    Task("Sample", *languages, names)
    for names in (True, False)
    for languages in (("en", "de"), ("en", "es"), ("en", "fr"), ("en", "it"), ("en", "zh"), ("zh", "en"))
]


def sample() -> Iterator[Document]:
    news = tomllib.loads((ROOT / "annotator/sample/news.toml").read_text("utf-8"))
    for key, story in news["stories"].items():
        texts = []
        for language, markup in story["texts"].items():
            content, opened, mentions = "", [], []
            for opens, entity, plain in re.findall(r"(\[)|\|(\w+)\]|([^\[|]+)", markup):
                content += plain
                if opens:
                    opened.append(len(content))
                elif entity:
                    titles = {wikipedia_of(tag): news["entities"][entity].get(tag) for tag in story["texts"]}
                    mentions.append(Mention(opened.pop(), len(content), entity, titles))
            texts.append(Text(language, content, split_sentences(content, language), mentions))
        groups = [{text.language: [at] for text in texts} for at in range(len(texts[0].sentences))]
        yield Document(id=key, texts=texts, alignment=groups)


def cases(task: Task) -> list[Case]:
    if task.corpus == "Sample":
        return [case(task, document) for document in sample()]
    lines = (SHARED / "data" / FILES[task.corpus]).read_bytes()
    return [case(task, document) for document in msgspec.json.Decoder(Document).decode_lines(lines)]


def case(task: Task, document: Document) -> Case:
    texts = {text.language: text for text in document.texts}
    source, target = texts[task.source], texts[task.target]
    groups = [
        tuple([text.sentences[at] for at in group.get(text.language, [])] for text in (source, target))
        for group in document.alignment
    ]
    wanted = []
    for mention in source.mentions:
        title = task.names and mention.links.get(wikipedia_of(task.target))
        entity = label(mention) if any(mention.links.values()) else ""
        wanted.append(Wanted(mention.start, mention.end, entity, [title] if title else []))
    gold = {(mention.start, mention.end, label(mention)) for mention in target.mentions}
    return Case(Pair(source.text, target.text, groups, wanted), list(map(label, source.mentions)), gold)


def label(mention: Mention) -> str:
    return mention.type or mention.links.get("wikidata") or mention.links.get("enwiki") or ""


def f1(found: Sequence[Case], placed: Sequence[Sequence[Placed | None]]) -> float:
    right = total = 0
    for one, spans in zip(found, placed, strict=True):
        guessed = {(span.start, span.end, name) for span, name in zip(spans, one.labels, strict=True) if span}
        right += len(guessed & one.gold)
        total += len(guessed) + len(one.gold)
    return 2 * right / total


def measure(task: Task, encoder: Encoder | None) -> list[object]:
    found = cases(task)
    projector = Projector(task.source, task.target, encoder=encoder)
    began = time.process_time()
    placed = projector.place([one.pair for one in found])
    seconds = time.process_time() - began
    unseen = slice(None) if task.corpus == "VoxEL" else slice(1, None, 2)
    alone = [projector.place([one.pair])[0] for one in found[unseen]]
    scores = f1(found, placed), f1(found[unseen], placed[unseen]), f1(found[unseen], alone)
    name = f"{task.corpus}, {task.source} to {task.target}{', with titles' * task.names}"
    return [name, *(f"{score:.3f}" for score in scores), f"{seconds:.1f}"]


def rights(one: Case, number: int, spans: Sequence[Span]) -> list[bool]:
    return [(*span, one.labels[number]) in one.gold for span in spans]


def with_omissions(one: Case) -> Case:
    """As if the translator had left out every fifth mention. Spaces keep the offsets of the others."""
    gold, letters = sorted(one.gold), list(one.pair.target)
    for start, end, _ in gold[2::5]:
        letters[start:end] = " " * (end - start)
    target = "".join(letters)
    kept = {
        (start, end, name) for start, end, name in gold if target[start:end] == one.pair.target[start:end]
    }
    return Case(one.pair._replace(target=target), one.labels, kept)


def lessons(task: Task) -> list[list[Case]]:
    """The even documents together, and again one by one, for corpora with little to learn from."""
    found = cases(task)[::2]
    return [found, *([one] for one in found[::2]), *([with_omissions(one)] for one in found[1::2])]


def first_examples(projector: Projector, found: list[Case]) -> Iterator[Example]:
    for pair, spans in projector.candidates([one.pair for one in found]):
        tokens = spans.target.side.tokens
        bounds = [(tokens[a].start, tokens[b].end) for a, b in zip(spans.first, spans.last, strict=True)]
        yield spans.features(), rights(found[pair], spans.sought.number, bounds)


def second_examples(projector: Projector, found: list[Case]) -> Iterator[Example]:
    by_pair = projector.shortlists([one.pair for one in found])
    habits = Habits(chain.from_iterable(by_pair))
    for one, shortlists in zip(found, by_pair, strict=True):
        for listed, features in zip(shortlists, second_look(shortlists, habits), strict=True):
            yield features, rights(one, listed.number, listed.spans)


def fit(examples: Iterator[Example], penalty: float = 3.0) -> dict[str, float]:
    """The likeliest weights under a Gaussian prior. Any of a mention's right spans will do."""
    blocks, marks = [], []
    for features, right in examples:
        blocks.append(np.pad(np.array(list(features.values()), dtype=np.float32).T, ((0, 1), (0, 0))))
        marks += [*right, not any(right)]
    sizes = np.array([len(block) for block in blocks])
    rows, starts, wrong = np.concatenate(blocks), np.cumsum(sizes) - sizes, np.where(marks, 0, -1e4)

    def softmax(scores: Floats) -> tuple[float, Floats]:
        tops = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - np.repeat(tops, sizes))
        totals = np.add.reduceat(odds, starts)
        return (tops + np.log(totals)).sum(), odds / np.repeat(totals, sizes)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = (rows @ weights.astype(np.float32)).astype(float)
        (every, expected), (right, observed) = softmax(scores), softmax(scores + wrong)
        slope = (expected - observed).astype(np.float32) @ rows
        return every - right + penalty * weights @ weights / 2, slope + penalty * weights

    best = minimize(
        loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 150, "maxcor": 60}
    )
    return dict(zip(features, best.x.round(2).tolist(), strict=True))


def refit(encoders: Sequence[Encoder]) -> None:
    models = tomllib.loads(WEIGHTS.read_text("utf-8"))
    for stage, examples in ("first", first_examples), ("second", second_examples):
        found = chain.from_iterable(
            examples(Projector(task.source, task.target, encoder=encoder), lesson)
            for encoder in encoders or [None]
            for task in FITTED
            for lesson in lessons(task)
        )
        models[f"{'encoder' if encoders else 'plain'}-{stage}"] = fit(found)
        lines = ["# Written by `python -m benchmarks.projection --fit`. See docs/projection-method.md."]
        for model, weights in sorted(models.items()):
            lines += ["", f"[{model}]", *(f'"{name}" = {weight}' for name, weight in weights.items())]
        WEIGHTS.write_text("\n".join(lines) + "\n", "utf-8")
        scoring.weights.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", action="append", default=[], metavar="MODEL")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    encoders = [Encoder(name, offline=False) for name in options.encoder]
    if options.fit:
        refit(encoders)
        return
    for encoder in encoders or [None]:
        headings = [
            encoder.name if encoder else "No model",
            "F1",
            "Not fitted on",
            "Each alone",
            "CPU seconds",
        ]
        table(headings, (measure(task, encoder) for task in dict.fromkeys([*FITTED, *UNFITTED, *SAMPLE])))


if __name__ == "__main__":
    main()
