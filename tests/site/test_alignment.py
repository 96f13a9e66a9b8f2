import io
import json

import pytest
from django.core.management import CommandError, call_command

from tests.site.helpers import CORPUS, command
from tests.site.parallel import STORY, Document, story, text
from tests.support import jsonl, public_data

ONE_TO_ONE = [{"en": [n], "de": [n]} for n in range(3)]


@pytest.fixture
def document(team):
    team.add(story(gold=("en", "de")))
    return Document(team)


def validate(name="news"):
    """The report, whatever the exit status."""
    output = io.StringIO()
    try:
        call_command("validate", name, "--json", stdout=output)
    except CommandError as error:
        return json.loads(output.getvalue()) | {"error": str(error)}
    return json.loads(output.getvalue())


def test_an_import_is_aligned_by_itself_and_comes_out_so(team, document):
    assert document.groups == ONE_TO_ONE
    assert team.documents()[0]["alignment"] == ONE_TO_ONE


def test_an_added_language_is_aligned_too(team, document):
    team.add({"id": "d", "texts": [text("es")]})
    assert document.groups == [group | {"es": group["en"]} for group in ONE_TO_ONE]


def test_aligning_again_keeps_corrections_and_imported_groups(team, document):
    odd = [{"en": [0, 1], "de": [0]}, {"en": [2], "de": [1, 2]}]
    team.add(story("e") | {"alignment": odd})
    document.correct("move", group=1, to=2, sentences={"de": [1]})
    command("align", "news")
    assert document.groups == [ONE_TO_ONE[0], {"en": [1], "de": []}, {"en": [2], "de": [1, 2]}]
    assert [group["kept"] for group in document.alignment["groups"]] == [False, True, True]
    assert Document(team, 1).groups == odd


def test_an_unlocked_group_is_the_aligners_again(team, document):
    document.correct("merge", group=0)
    document.correct("unlock", group=0)
    team.owner.job(f"{CORPUS}/alignments")
    assert document.groups == ONE_TO_ONE


def test_merge_split_and_undo(document):
    document.correct("merge", group=1)
    assert document.groups[1:] == [{"en": [1, 2], "de": [1, 2]}]
    document.correct("split", group=1, sentences={"de": [1]})
    assert document.groups[1:] == [{"en": [], "de": [1]}, {"en": [1, 2], "de": [2]}]
    document.correct("undo")
    document.correct("undo", status=409)
    document.correct("split", group=1)
    assert document.groups == ONE_TO_ONE


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        ("merge", {"group": 2}),
        ("confirm", {"group": -1}),
        ("split", {"group": 0}),
        ("move", {"group": 0, "to": 0, "sentences": {"de": [0]}}),
        ("move", {"group": 0, "to": 1, "sentences": {"de": [2]}}),
        ("move", {"group": 0, "to": 1, "sentences": {"de": [0], "xx": []}}),
    ],
)
def test_a_bad_correction_changes_nothing(document, action, fields):
    before = document.alignment
    document.correct(action, status=400, **fields)
    assert document.alignment == before


def test_a_correction_from_a_stale_page_is_refused(document):
    old = document.alignment["version"]
    document.correct("merge", group=0)
    assert document.correct("merge", version=old, status=409)["code"] == "stale_alignment"


def test_a_text_that_is_no_translation_is_flagged_and_not_aligned(team):
    other = [
        "Der Teig muss über Nacht ruhen, damit er locker wird und gut aufgeht.",
        "Danach rührt man Zucker ein.",
        "Wer mag, streut am Ende gehackte Nüsse, Rosinen oder etwas Zimt darüber und lässt alles abkühlen.",
        "Guten Appetit!",
        "Die Reste halten sich 4 Tage im Kühlschrank.",
    ]
    english = [
        *STORY["en"],
        "The mayor of Bergen, Tom Lie, met her on 12 May.",
        "They spoke about 250 ferries.",
    ]
    team.add({"id": "d", "texts": [text("en", english), text("de", other)]})
    assert command("align", "news", "--json")["unrelated"] == [{"document": "d", "language": "de"}]
    assert "alignment" not in team.documents()[0]
    assert [finding["code"] for finding in Document(team).findings()] == ["unrelated"]
    assert command("project", "news", "--json")["unrelated"] == 1


def test_aligning_one_language_is_refused(team):
    team.add(story(languages=["en"]))
    with pytest.raises(CommandError, match="two languages"):
        command("align", "news")


def test_parity_names_the_sentence_the_language_and_the_variant(team):
    team.add(story(gold=STORY, languages=STORY))
    document = Document(team)
    assert validate()["problems"] == 0
    gold = document.gold("de")
    gold.edit(before=gold.mentions[3])
    gold.edit(before=gold.mentions[-1])
    report = validate()
    assert report["error"] == "Found 2 problems in 1 document."
    assert [
        (f["sentences"]["de"], f["languages"], f["variants"], f["message"]) for f in report["findings"]
    ] == [
        ([1], ["de"], ["relaxed"], "“Italy”: once in English, Spanish; missing in German."),
        ([2], ["de"], ["strict", "relaxed"], "“Oslo”: once in English, Spanish; missing in German."),
    ]
    assert (
        f"/c/news/documents/{document.id}/#group-1".encode() in team.owner.get("/c/news/languages/").content
    )


def test_parity_counts_and_knows_one_entity_by_any_of_its_links(team):
    record = story(gold=("en", "de"))
    record["texts"][1]["mentions"][1]["links"] = {"dewiki": "Oslo", "wikidata": "Q585"}
    record["texts"][1]["mentions"][4]["links"] = {"dewiki": "Oslo"}
    team.add(record)
    document = Document(team)
    assert document.findings() == []
    gold = document.gold("de")
    gold.edit(after={"start": 13, "end": 17, "links": {"dewiki": "Oslo"}})
    assert [finding["message"] for finding in document.findings()] == [
        "“2019, Oslo”: twice in German; once in English."
    ]


def test_groups_that_are_not_one_to_one_are_shown_but_are_no_problem(document):
    document.correct("merge", group=0)
    report = validate()
    assert (report["uneven_groups"], report["problems"], "error" in report) == (1, 0, False)


def test_voxel_has_parity_until_any_mention_is_removed(team, tmp_path):
    path = public_data("voxel/strict.en-ja.jsonl")
    command("import", "voxel", path)
    for counts in command("stats", "voxel", "--json")["languages"].values():
        assert [counts[name] for name in ("documents", "sentences", "mentions", "strict")] == [
            15,
            94,
            204,
            204,
        ]
    assert (validate("voxel")["groups"], validate("voxel")["findings"]) == (94, [])
    spoilt, expected = [], []
    for record in map(json.loads, path.read_text().splitlines()):
        for side, whole in enumerate(record["texts"]):
            for gone in whole["mentions"]:
                texts = list(record["texts"])
                texts[side] = whole | {
                    "mentions": [other for other in whole["mentions"] if other is not gone]
                }
                spoilt.append(record | {"id": str(len(spoilt)), "texts": texts})
                sentence = sum(start <= gone["start"] for start, _ in whole["sentences"]) - 1
                expected.append((spoilt[-1]["id"], [whole["language"]], [sentence]))
    (tmp_path / "spoilt.jsonl").write_text(jsonl(*spoilt))
    command("import", "spoilt", tmp_path / "spoilt.jsonl")
    findings = validate("spoilt")["findings"]
    assert [(f["document"], f["languages"], f["sentences"][f["languages"][0]]) for f in findings] == expected


def test_adding_a_language_leaves_the_others_as_they_were_aligned(team, document):
    document.correct("merge", group=0)
    document.correct("unlock", group=0)
    team.add({"id": "d", "texts": [text("es")]})
    assert document.groups[0] == {"en": [0, 1], "de": [0, 1], "es": [0, 1]}


def test_parity_names_the_links_where_only_they_differ(document):
    gold = document.gold("en")
    gold.edit(before=gold.mentions[1], after=gold.mentions[1] | {"links": {"enwiki": "Peru"}})
    assert [finding["message"].partition(":")[0] for finding in document.findings()] == [
        "“Oslo” as Peru",
        "“Oslo” as Oslo",
    ]
