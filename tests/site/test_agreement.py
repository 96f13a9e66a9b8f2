import csv
import io
import shutil
import subprocess

import pytest
from django.core.management.base import CommandError

from corpora.models import Corpus, Layer
from tests.site.helpers import CORPUS, command, run_jobs
from tests.support import document, mention

PAGE = "/c/news/agreement/"
PARIS, OSLO = mention(0, 5, "LOC", enwiki="Paris"), mention(6, 10, "MISC", enwiki="Oslo")
ODD_NAME = r"[a]_&%$#{}~^\end"


@pytest.fixture
def work(team):
    layers = {"=1+1": [PARIS, OSLO], ODD_NAME: [PARIS], "c": [PARIS | {"suggested": True}]}
    team.add(
        *(document(f"d{n}", "Paris Oslo", annotations=layers) | {"domain": "-é"[n % 2]} for n in range(6))
    )


def page(team, **query):
    team.owner.get(PAGE, query)
    run_jobs()
    return team.owner.get(PAGE, query)


def measured(team, **options):
    return team.owner.job(f"{CORPUS}/agreement", options)["result"]


def test_the_page_gives_figures_with_their_intervals_units_and_caveats(team, work):
    html = page(team).text
    for expected in ("0.750", "[0.750, 0.750]", "on 24 mentions", "25.0% of the mentions", "same entity"):
        assert expected in html
    for by in ("annotator", "language", "domain", "variant"):
        assert f"By {by}" in page(team, by=by, map="types").text
    assert "=1+1 and [a]" not in page(team, annotator="c").text


def test_a_variant_is_the_same_by_command_and_api(team, work):
    strict = measured(team, variant="strict")
    assert strict == command("agreement", "news", "--variant", "strict", "--json")
    assert (strict["recognition"]["f1"], measured(team)["recognition"]["f1"]) == (1, 0.75)
    assert "Span F1" in command("agreement", "news")


def test_a_corpus_without_work_has_no_figures(team):
    assert "No shared texts yet" in page(team).text
    assert "no shared texts" in command("agreement", "news")
    assert "undefined" in command("agreement", "news", "--format", "latex")


def test_wrong_choices_are_refused(team):
    for query in ({"variant": "x"}, {"by": "x"}, {"download": "x"}, {"kb": "x"}):
        assert team.owner.get(PAGE, query).status_code == 400
    with pytest.raises(CommandError, match="either"):
        command("agreement", "news", "--json", "--format", "csv")


def test_csv_is_the_same_everywhere_and_keeps_names_as_text(team, work):
    assert team.owner.get(f"{CORPUS}/agreement").status_code == 409
    content = page(team, download="csv").content
    assert content == team.owner.get(f"{CORPUS}/agreement").content
    assert content.decode("utf-8-sig") == command("agreement", "news", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert {row["name"] for row in rows if row["by"] == "annotator"} == {"'=1+1", f"'{ODD_NAME}", "c"}
    assert [rows[0][key] for key in ("by", "measure", "value", "n")] == ["all", "f1", "0.75", "24"]


def test_latex_is_escaped_and_compiles(team, work, tmp_path):
    tables = page(team, download="latex").text
    assert r"{[}a{]}\_\&\%\$\#\{\}\textasciitilde{}\textasciicircum{}\textbackslash{}end" in tables
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    source = r"\documentclass{article}\usepackage{booktabs}\begin{document}" + tables + r"\end{document}"
    (tmp_path / "paper.tex").write_text(source)
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout


def test_reviews_are_left_out_and_counted(team, work):
    Layer.objects.filter(name="=1+1").update(stage=Layer.Stage.REVIEW)
    result = measured(team)
    assert (result["recognition"]["f1"], result["reviews_left_out"]) == (1, 6)
    assert "6 reviews of projections are left out" in page(team).text


def test_links_come_from_the_second_stage_where_there_is_one(team):
    nil = mention(0, 5, enwiki=None)
    team.add(document("d", "Paris", annotations={"a": [PARIS], "b": [PARIS], "c": [PARIS], "d": [nil]}))
    for name, author in {"c": "a", "d": "b"}.items():
        Layer.objects.filter(name=name).update(name=author, stage=Layer.Stage.LINKING)
    result = measured(team)
    assert (result["annotators"], result["recognition"]["f1"], result["linking"]["f1"]) == (["a", "b"], 1, 0)


def test_the_kept_result_follows_which_layers_count_and_the_strict_types(team, work):
    first, second = Layer.objects.filter(name="c").order_by("pk").values_list("pk", flat=True)[:2]

    def job_without(pk):
        Layer.objects.update(state=Layer.State.FINISHED)
        Layer.objects.filter(pk=pk).update(state=Layer.State.OPEN)
        return team.owner.job(f"{CORPUS}/agreement")["id"]

    kept = job_without(first)
    assert job_without(first) == kept != job_without(second)
    Corpus.objects.update(strict_types=["MISC"])
    assert job_without(first) != kept
