"""Adding languages, variants and VoxEL's shape, through commands, the API and pages."""

import io
import json
import zipfile

import pytest
from django.core.management import CommandError

from corpora import exporting, models
from tests.site.helpers import CORPUS, command, run_jobs
from tests.support import ENTITIES, document, jsonl, mention, public_data
from tests.unit.test_parallel_formats import tmx

BOTH = ["strict", "relaxed"]
BANK = "The European Central Bank released new inflation figures"
TYPED = [mention(4, 25, "ORG", enwiki="ECB"), mention(13, 25, "ORG"), mention(39, 48, "MISC")]
PAIR = {"c.en": "One came.\nTwo left.\nThree stayed.\n", "c.de": "Eins kam.\n\nDrei blieb.\n"}
TRIPLE = [
    {"de": [0], "en": [0], "fr": [0]},
    {"de": [], "en": [1], "fr": [1]},
    {"de": [1], "en": [2], "fr": []},
]
FRENCH = "Un vint.\nDeux partit.\n\n"


def given():
    return dict(models.Document.objects.values_list("key", "alignment"))


def spans(documents):
    return [(found["start"], found["end"]) for found in documents[0]["texts"][0]["mentions"]]


def exported(corpus, folder, *options):
    command("export", corpus, "-o", folder / "out.jsonl", *options)
    return [json.loads(line) for line in (folder / "out.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    "files",
    [
        {"c.fr": FRENCH},
        {"c.fr": FRENCH, "c.en": PAIR["c.en"]},
        {"other.fr": FRENCH, "other.en": PAIR["c.en"]},
        {"x.csv": "id,fr,en\nc,Un vint.,One came.\nc,Deux partit.,Two left.\nc,,Three stayed.\n"},
        {
            "en-fr.tmx": tmx(
                {"en-GB": "One came.", "fr": "Un vint."},
                {"en": "Two left.", "fr": "Deux partit."},
                {"en": "Three stayed."},
            )
        },
    ],
    ids=" ".join,
)
def test_a_language_is_added_with_its_alignment(team, files):
    team.upload(PAIR)
    report = team.upload(files)["report"]
    assert (report["documents"], report["texts"], report["aligned"], given()) == (0, 1, 1, {"c": TRIPLE})
    assert (team.upload(files)["report"]["unchanged"], given()) == (1, {"c": TRIPLE})


def test_two_pairs_in_one_import_make_one_document(team):
    team.upload(PAIR | {"d.fr": FRENCH, "d.en": PAIR["c.en"]})
    assert given() == {"c": TRIPLE}


def test_a_long_file_is_cut_at_the_same_lines_when_a_language_is_added(team):
    lines = [f"Line {number}." if number % 50 else "" for number in range(260)]
    team.upload({"c.en": "\n".join(lines), "c.de": "\n".join(lines)})
    (problem,) = team.upload({"c.fr": "\n".join(lines[1:])})["report"]["problems"]
    assert "has 260, c.fr has 259" in problem["cause"]
    team.upload({"c.fr": "\n".join(lines)})
    groups = [group for alignment in given().values() for group in alignment]
    assert (len(given()), len(groups)) == (6, 254)
    assert all(group["fr"] == group["en"] for group in groups)


@pytest.mark.parametrize("path", ["de/a.txt", "German/a.txt", "a.de.txt", "a_de.txt", "a/de.txt"])
def test_a_plain_translation_joins_its_document(team, path):
    team.upload({"a.txt": "Hello."}, language="en")
    team.upload({path: "Hallo."})
    assert [[text["language"] for text in item["texts"]] for item in team.documents()] == [["en", "de"]]


def test_stored_sentence_bounds_are_kept_and_the_files_numbers_are_moved(team):
    team.add(document("c", "One came. Two left.  Three stayed.", sentences=[[0, 19], [21, 26], [27, 34]]))
    team.upload(PAIR)
    assert given() == {"c": [{"de": [0], "en": [0]}, {"de": [1], "en": [1, 2]}]}
    assert team.documents()[0]["texts"][0]["sentences"] == [[0, 19], [21, 26], [27, 34]]


def test_lines_alone_say_nothing_of_a_text_that_is_not_in_lines(team):
    team.add(document("c", "One came. Two left."))
    assert (team.upload({"c.fr": FRENCH})["report"]["texts"], given()) == (1, {"c": None})


def test_a_translation_of_another_text_changes_nothing(team):
    team.upload(PAIR)
    before = given()
    result = team.upload({"c.fr": FRENCH, "c.en": "One came.\nTwo went.\nThree stayed.\n"})
    assert "different en text" in result["report"]["problems"][0]["cause"]
    assert (given(), models.Text.objects.count()) == (before, 2)


def commit(team, batch, status=None):
    return team.owner.api("POST", f"{CORPUS}/imports/{batch['id']}/commit", status=status)


def variant_upload(team, variant, mentions, **options):
    return team.upload({"a.jsonl": jsonl(document("d", BANK, mentions=mentions))}, variant=variant, **options)


def test_a_preview_does_not_overwrite_a_correction_made_since(team):
    team.upload(PAIR)
    batch = team.upload({"c.fr": FRENCH}, preview="true")
    models.Document.objects.update(alignment=[{"en": [0, 1], "de": [0]}])
    assert commit(team, batch, 409)["code"] == "import_outdated"
    assert given() == {"c": [{"en": [0, 1], "de": [0]}]}


@pytest.mark.parametrize("order", [BOTH, BOTH[::-1]])
def test_the_variants_can_be_imported_one_after_the_other(team, order):
    files = {"strict": [TYPED[0], TYPED[2]], "relaxed": [*TYPED, mention(49, 56)]}
    for variant in order * 2:
        assert variant_upload(team, variant, files[variant])["state"] == "done"
    assert [found.get("variants") for found in team.gold()] == [None, None, BOTH, ["relaxed"]]
    for variant in order:
        assert "different gold" in variant_upload(team, variant, TYPED[:2])["report"]["problems"][0]["cause"]


def test_a_second_variant_does_not_overwrite_an_edit_made_since(team):
    variant_upload(team, "strict", TYPED[:1])
    batch = variant_upload(team, "relaxed", TYPED, preview="true")
    team.gold_layer().edit(after=mention(0, 3))
    assert (commit(team, batch, 409)["code"], spans(team.documents())) == (
        "import_outdated",
        [(0, 3), (4, 25)],
    )


def test_a_strict_import_is_strict_whatever_its_types(team):
    team.upload({"a.jsonl": jsonl(document("d", BANK, mentions=TYPED))}, variant="strict")
    assert [found["variants"] for found in team.gold()] == [BOTH] * 3
    assert len(spans(team.documents(variant="strict"))) == 3


@pytest.mark.parametrize("name", ["out.jsonl", "out.ttl"])
def test_a_strict_file_means_the_same_when_imported_again(team, tmp_path, name):
    team.add(document("d", BANK, mentions=[*TYPED, mention(49, 56)]))
    report = command(
        "export", "news", "-o", tmp_path / name, "--variant", "strict", "--untyped", "keep", "--json"
    )
    assert (report["mentions"], report["untyped"]) == (2, 1)
    command("import", "again", tmp_path / name)
    assert spans(exported("again", tmp_path, "--variant", "strict")) == [(4, 25), (49, 56)]


def test_strict_goes_by_the_corpuss_types(team):
    team.add(document("d", BANK, mentions=TYPED))
    models.Corpus.objects.update(strict_types=["MISC"])
    assert (spans(team.documents(variant="strict")), len(spans(team.documents(variant="relaxed")))) == (
        [(39, 48)],
        3,
    )


def test_untyped_mentions_stop_a_strict_export_everywhere(team, tmp_path, monkeypatch):
    team.add(document("d", BANK, mentions=[TYPED[0], mention(13, 25), mention(39, 48), mention(49, 56)]))
    cause = "2 mentions have none. The first is 'inflation' in document 'd' .en, 39-48.*--untyped keep"
    for options in (["--variant", "strict"], ["--format", "voxel"]):
        with pytest.raises(CommandError, match=cause):
            command("export", "news", "-o", tmp_path / "out.zip", *options)
    assert list(tmp_path.glob("*.zip")) + list(tmp_path.glob(".*")) == []
    assert (
        team.owner.api("POST", f"{CORPUS}/exports", {"variant": "strict"}, status=400)["code"]
        == "untyped_mentions"
    )
    assert b"2 mentions have none" in team.owner.post("/c/news/export/", {"format": "voxel"}).content
    result = team.owner.job(f"{CORPUS}/exports", {"variant": "strict", "untyped": "omit"})["result"]
    assert (result["mentions"], result["untyped"], "omitted" in result["notes"][0]) == (1, 2, True)
    monkeypatch.setattr(exporting, "CHECKED_AT_ONCE", 1)
    assert "2 mentions have none" in team.owner.job(f"{CORPUS}/exports", {"variant": "strict"})["error"]


@pytest.mark.parametrize("name", ["nif", "voxel"])
def test_unreviewed_and_flagged_mentions_are_counted_and_stay_unreviewed(team, tmp_path, name):
    team.add(document("d", BANK, mentions=[TYPED[0] | {"unreviewed": True}, TYPED[2] | {"flag": "cut"}]))
    report = command("export", "news", "-o", tmp_path / "out.zip", "--format", name, "--json")
    assert (report["unreviewed"], report["flagged"], len(report["notes"])) == (1, 1, 2)
    command("import", "again", tmp_path / "out.zip")
    assert exported("again", tmp_path)[0]["texts"][0]["mentions"][0]["unreviewed"]


def test_a_set_is_narrowed_and_can_come_back_a_language_at_a_time(team, tmp_path):
    team.upload(PAIR)
    narrow = team.download(format="voxel", language="de", variant="strict")
    assert zipfile.ZipFile(io.BytesIO(narrow)).namelist() == ["news.strict.de.ttl"]
    zipfile.ZipFile(io.BytesIO(team.download(format="voxel"))).extractall(tmp_path / "set")
    for language in ("en", "de"):
        command("import", "again", *tmp_path.glob(f"set/*.{language}.ttl"))
    original, again = models.Document.objects.order_by("pk").values_list("alignment", flat=True)
    assert again == original


def test_a_set_links_to_the_wikipedia_that_a_local_knowledge_base_knows(team, tmp_path):
    (tmp_path / "kb.jsonl").write_text(jsonl(ENTITIES[0] | {"same_as": {"enwiki": "Paris"}}))
    command("kb", "import", "lbwiki", tmp_path / "kb.jsonl")
    gold = [mention(0, 5, "LOC", lbwiki="Paris"), mention(6, 9, "LOC", lbwiki="Roum")]
    team.add(document("d", "Paris Rom", "lb", mentions=gold))
    report = command("export", "news", "-o", tmp_path / "out.zip", "--format", "voxel", "--json")
    assert report["notes"] == ["Linked lb mentions whose enwiki article is not known: 1."]
    assert b"dbpedia.org/resource/Paris" in zipfile.ZipFile(tmp_path / "out.zip").read("news.strict.lb.ttl")


@pytest.mark.parametrize("name", ["voxel", "voxel-sentences"])
def test_strict_voxel_goes_out_and_comes_back(tmp_path, name):
    command("import", "voxel", public_data("voxel/strict.en-ja.jsonl"))
    command("export", "voxel", "--format", name, "-o", tmp_path / "set.zip")
    command("import", "again", tmp_path / "set.zip")
    run_jobs()
    again = exported("again", tmp_path)
    assert again == exported("voxel", tmp_path)
    for side in range(2):
        sizes = [
            sum(len(item["texts"][side][field]) for item in again) for field in ("sentences", "mentions")
        ]
        assert (len(again), *sizes) == (15, 94, 204)
