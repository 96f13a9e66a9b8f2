import zipfile

import pytest
from django.core.management import CommandError
from pynif import NIFCollection

from corpora import models
from corpora.importing import staging
from tests.site.helpers import CORPUS, command, run_jobs
from tests.support import document, jsonl, mention, nif_phrases, public_data

GOOD = document("d1", "Paris", mentions=[mention(0, 5, "CITY", wikidata="Q90")])
BAD = document("d2", "abc", mentions=[mention(10, 99)])
TABLES = (models.Document, models.Text, models.Revision, models.Layer, models.Mention)


def rows():
    return [table._base_manager.count() for table in TABLES]


@pytest.fixture
def file(tmp_path):
    def make(*documents):
        (tmp_path / "in.jsonl").write_text(jsonl(*documents))
        return tmp_path / "in.jsonl"

    return make


def test_cleek_end_to_end(tmp_path):
    assert command("import", "cleek", public_data("cleek"), "--json")["documents"] == 100
    stats = command("stats", "cleek", "--json")
    assert (stats["links"], stats["nil"]["zhwiki"]) == ({"zhwiki": 2786, "cndbpedia": 2764}, 177)
    assert stats["domains"]["sport"]["mentions"] == 1345

    command("export", "cleek", "--output", tmp_path / "c.ttl")
    turtle = (tmp_path / "c.ttl").read_text()
    assert len(nif_phrases(turtle)) == 2786
    contexts = NIFCollection.loads(turtle, format="turtle").contexts
    fits = [c.mention[p.beginIndex : p.endIndex] == p.mention for c in contexts for p in c.phrases]
    assert (len(contexts), fits) == (100, [True] * 2786)

    command("export", "cleek", "--output", tmp_path / "1.jsonl")
    command("import", "again", tmp_path / "1.jsonl")
    command("export", "again", "--output", tmp_path / "2.jsonl")
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()


def test_every_field_comes_out_as_it_went_in(team):
    rich = mention(0, 3, "PER", zzz="Pozna%C5%84", enwiki=None) | {
        "variants": [],
        "alternatives": [{"enwiki": "X"}],
        "tags": ["t"],
        "confidence": 0.0,
        "nil_name": "N",
    }
    texts = [
        {
            "language": "en",
            "text": "Abc.",
            "sentences": [[0, 4]],
            "mentions": [rich],
            "annotations": {"z": [], "a": [rich]},
        },
        {"language": "de", "text": "Abc.", "sentences": [[0, 2], [2, 4]], "mentions": []},
        {"language": "fr", "text": "Abc.", "sentences": [[0, 4]]},
    ]
    alignment = [{"en": [0], "de": [0, 1], "fr": []}, {"en": [], "de": [], "fr": [0]}]
    details = {"domain": "d", "source": "s", "licence": "l", "metadata": {"z": [1, None], "a": {}}}
    given = {"id": "d", **details, "texts": texts, "alignment": alignment}
    team.add(given)
    assert team.documents(with_annotations=True) == [given]
    assert team.documents(language="de") == [{"id": "d", **details, "texts": [texts[1]]}]


def test_a_bad_file_is_named_and_changes_nothing(file, monkeypatch):
    monkeypatch.setattr(staging, "BATCH_ROWS", 1)
    with pytest.raises(CommandError, match=r"in\.jsonl, line 2: The span 10-99 lies outside"):
        command("import", "news", file(GOOD, BAD))
    assert (rows(), models.Corpus.objects.count()) == ([0] * 5, 0)

    command("import", "news", file(document("d0", "Rom", "de")))
    before = rows(), list(models.Corpus.objects.values())
    with pytest.raises(CommandError):
        command("import", "news", file(GOOD, BAD))
    assert (rows(), list(models.Corpus.objects.values())) == before


def test_skip_invalid_takes_the_rest(file):
    report = command("import", "news", file(GOOD, BAD), "--skip-invalid", "--json")
    assert (report["documents"], report["invalid"]) == (1, 1)


def test_importing_again_adds_what_is_new_and_replaces_nothing(team):
    team.add(GOOD, GOOD)
    team.add(GOOD, document("d1", "Parigi", "it") | {"domain": "travel"})
    for clash in (document("d1", "Rome"), document("d1", "Paris", mentions=[])):
        assert "already has" in team.upload({"a.jsonl": jsonl(clash)})["report"]["problems"][0]["cause"]
    (stored,) = team.documents()
    assert (stored["domain"], [text["text"] for text in stored["texts"]]) == ("travel", ["Paris", "Parigi"])
    assert team.gold() == GOOD["texts"][0]["mentions"]


def test_mentions_can_be_imported_as_an_annotators(team, file):
    for name in "ab":
        command("import", "news", file(GOOD), "--annotator", name)
    (text,) = team.documents(with_annotations=True)[0]["texts"]
    assert ("mentions" in text, list(text["annotations"])) == (False, ["a", "b"])


def test_a_file_with_no_language_takes_the_option_then_the_corpuss_only_one_then_und(team):
    team.upload({"a.txt": "x"}, language="DE")
    team.upload({"b.txt": "x", "c.fr.txt": "x"})
    team.upload({"d.txt": "x"})
    assert [item["texts"][0]["language"] for item in team.documents()] == ["de", "de", "fr", "und"]


def test_a_corpus_adopts_the_types_and_knowledge_bases_of_its_files(team):
    team.add(GOOD)
    corpus = team.owner.api("GET", CORPUS)
    assert ("CITY" in corpus["types"], corpus["knowledge_bases"]) == (True, {"en": ["wikidata"]})


def test_a_later_import_does_not_change_the_primary_knowledge_base(team):
    team.add(document("d0", "Oslo"))
    team.add(GOOD)
    assert team.owner.api("GET", CORPUS)["knowledge_bases"] == {"en": ["enwiki", "wikidata"]}


def test_a_preview_is_invisible_until_it_is_committed(team):
    url = f"{CORPUS}/imports/{team.upload({'a.jsonl': jsonl(GOOD, BAD)}, preview='true')['id']}"
    assert (team.documents(), team.owner.take()) == ([], None)
    assert team.owner.api("POST", f"{url}/commit", status=400)["code"] == "invalid_rows"
    team.owner.api("POST", f"{url}/commit", {"skip_invalid": True})
    team.owner.api("POST", f"{url}/commit", {"skip_invalid": True}, status=409)
    assert len(team.documents()) == 1


def test_a_discarded_preview_leaves_nothing(team, settings):
    batch = team.upload({"a.jsonl": jsonl(GOOD)}, preview="true")
    team.owner.api("DELETE", f"{CORPUS}/imports/{batch['id']}")
    run_jobs()
    assert (rows(), list(settings.MEDIA_ROOT.glob("uploads/*"))) == ([0] * 5, [])


def test_two_previews_of_one_file_cannot_both_be_committed(team):
    first, second = (team.upload({"a.jsonl": jsonl(GOOD)}, preview="true")["id"] for _ in range(2))
    team.owner.api("POST", f"{CORPUS}/imports/{first}/commit")
    assert (
        team.owner.api("POST", f"{CORPUS}/imports/{second}/commit", status=409)["code"] == "import_outdated"
    )
    assert len(team.documents()) == 1


def test_an_export_says_what_it_leaves_out(team):
    team.add(
        document("a", "Paris", mentions=[mention(0, 5, enwiki="Paris", mine="p")]), document("b", "Oslo")
    )
    notes = " ".join(team.owner.job(f"{CORPUS}/exports", {"format": "nif"})["result"]["notes"])
    assert "no gold yet" in notes
    assert "links beyond one a mention" in notes
    assert team.documents(kb="mine")[0]["texts"][0]["mentions"] == [mention(0, 5, mine="p")]


def test_a_format_of_many_files_is_a_zip(file, tmp_path):
    command("import", "news", file(GOOD))
    command("export", "news", "--format", "nif-inception", "--output", tmp_path / "out.zip")
    assert zipfile.ZipFile(tmp_path / "out.zip").namelist() == ["d1.en.ttl"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "news", "missing.txt"], "no file or folder"),
        (["import", "news", __file__, "--language", "Deutsch"], "not a language code"),
        (["import", "news", __file__, "--encoding", "nope"], "no encoding"),
        (["export", "nope", "--output", "x"], "These exist: news"),
        (["export", "news", "--output", "x", "--language", "fr"], "no texts in fr"),
        (["export", "news", "--output", "x", "--kb", "nope"], "does not link"),
        (["export", "news", "--output", "x.ttl", "--format", "nif-inception"], "zip"),
        (["export", "news", "--output", f"{__file__}/x"], "Cannot write"),
    ],
)
def test_commands_name_the_cause(file, arguments, cause):
    command("import", "news", file(GOOD))
    with pytest.raises(CommandError, match=cause):
        command(*arguments)
