import pytest

from tests.site.helpers import CORPUS, command
from tests.site.parallel import Document, marked_words, projected, reader, story, text
from tests.support import document as record
from tests.support import jsonl, mention

ENGLISH = ["Ada Orr", "Oslo", "Bank of Italy", "Italy", "Oslo"]


@pytest.fixture
def document(team):
    given = story(gold=("en", "de"))
    given["texts"][0]["annotations"] = {"ana": text("en")["mentions"]}
    team.add(given)
    return Document(team)


def reword(document, sentence, wording, **options):
    return document.change("reword", language="en", sentence=sentence, text=wording, **options)


def test_a_name_for_a_pronoun_moves_every_layer_and_keeps_the_original(document):
    change = reword(document, 1, "Ada Orr joined the Bank of Italy.")
    english = document.text("en")
    assert marked_words(english) == ENGLISH
    assert english["annotations"]["ana"] == english["mentions"]
    assert [english["text"][a:b] for a, b in english["sentences"]][1:] == [
        "Ada Orr joined the Bank of Italy.",
        "Oslo had 31 cold days.",
    ]
    assert change["texts"][0]["was"] == ["She joined the Bank of Italy."]
    assert document.findings() == []


def test_a_mention_that_is_cut_is_flagged_until_someone_confirms_it(document):
    reword(document, 0, "Ada B. Orr flew to Oslo in 2019.")
    assert document.text("en")["mentions"][0] == mention(0, 10, "PER", enwiki=None) | {"flag": "cut"}
    assert [finding["code"] for finding in document.findings()] == ["cut"]
    gold = document.gold("en")
    gold.edit(before=gold.mentions[0], after=mention(0, 10, "PER", enwiki=None))
    assert document.findings() == []


def test_a_mention_with_no_words_left_is_named_and_comes_back_with_an_undo(document):
    before = document.record
    assert reword(document, 0, "Ada Orr flew in 2019.")["texts"][0]["set_aside"] == ["Oslo", "Oslo"]
    reword(document, 1, "She joined the Bank.")
    document.change("undo")
    document.change("undo")
    assert document.record == before
    document.change("undo", status=409)
    assert document.owner.api("GET", f"{document.url}/changes")["count"] == 4


def test_leaving_a_group_out_takes_it_from_all_languages_and_is_reported(document):
    before = document.record
    document.change("leave_out", group=1)
    assert document.text("de")["text"] == "Ada Orr flog 2019 nach Oslo. Oslo hatte 31 kalte Tage."
    assert marked_words(document.text("en")) == ["Ada Orr", "Oslo", "Oslo"]
    assert document.groups == [{"en": [0], "de": [0]}, {"en": [1], "de": [1]}]
    assert command("stats", "news", "--json")["removed_share"] == pytest.approx(1 / 3)
    assert b"33.3% of the original" in document.owner.get("/c/news/languages/").content
    document.change("undo")
    assert document.record == before
    assert command("stats", "news", "--json")["removed_sentences"] == 0


def test_the_last_sentence_cannot_be_left_out(document):
    document.change("leave_out", group=2)
    document.change("leave_out", group=0)
    document.change("leave_out", group=0, status=400)


def test_sentences_are_split_and_joined_with_their_groups(document):
    document.change("split", language="de", sentence=0, at=12)
    assert document.text("de")["sentences"][:2] == [[0, 12], [13, 28]]
    assert document.groups[:2] == [{"en": [0], "de": [0, 1]}, {"en": [1], "de": [2]}]
    document.change("join", language="en", sentence=1)
    assert document.groups[1:] == [{"en": [1], "de": [2, 3]}]


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        ("reword", {"language": "en", "text": " "}),
        ("reword", {"language": "fr", "text": "x"}),
        ("reword", {"language": "en", "text": "Ada Orr flew to Oslo in 2019."}),
        ("split", {"language": "en", "at": 500}),
        ("join", {"language": "en", "sentence": 2}),
        ("leave_out", {}),
    ],
)
def test_a_bad_edit_changes_nothing(document, action, fields):
    before = document.record
    document.change(action, status=400, **fields)
    assert document.record == before


def test_an_annotator_whose_tab_is_older_than_the_edit_loses_nothing(team, document):
    layer = reader(team, "a", "en").take()
    oslo = mention(16, 20, "LOC")
    layer.edit(after=oslo, key="first")
    reword(document, 0, "Then Ada Orr flew to Oslo in 2019.")
    layer.edit(after=oslo, key="first")
    layer.edit(before=oslo, after=oslo | {"type": "ORG"}, key="second")
    layer.edit(after=mention(0, 7))
    assert layer.mentions == [mention(5, 12), mention(21, 25, "ORG")]
    layer.edit(undoes="second")
    layer.edit(undoes="first")
    assert layer.mentions == [mention(5, 12)]


def test_disputes_and_decisions_move_and_outlast_the_next_vote(team):
    marks = {"a": [mention(0, 4), mention(9, 13), mention(15, 19)], "b": []}
    team.add(record("d", "Oslo and Rome. Lima too.", annotations=marks))
    command("vote", "news")
    team.owner.api(
        "POST", f"{CORPUS}/disputes/{team.disputes()[1]['id']}/decision", {"mentions": [mention(9, 13)]}
    )
    document = Document(team)
    reword(document, 0, "Both Oslo and Rome.")
    reword(document, 1, "Enough.")
    document.change("undo")
    command("vote", "news")
    assert [case["words"] for case in team.disputes()] == ["Oslo", "Lima"]
    assert marked_words(document.text("en")) == ["Rome"]


def test_projections_move_with_both_texts(team):
    team.add(story())
    document = Document(team)
    command("project", "news")
    document.change("leave_out", group=0)
    document.change("reword", language="de", sentence=0, text="Ada Orr ging zur Bank von Italien.")
    layer = reader(team, "a", "de").take()
    spans = [(item["mention"]["start"], item["mention"]["end"]) for item in projected(layer)]
    assert [layer.text["content"][start:end] for start, end in spans] == [
        "Bank von Italien",
        "Italien",
        "Oslo",
    ]


def test_a_text_is_not_edited_under_a_waiting_import(team, document):
    more = {"id": "d", "texts": [text("en", gold=False) | {"annotations": {"bo": [mention(16, 20)]}}]}
    team.upload({"a.jsonl": jsonl(more)}, preview="true")
    assert reword(document, 0, "She flew to Oslo.", status=409)["code"] == "import_open"


def test_a_mention_follows_its_words_within_the_sentence(document):
    reword(document, 0, "Oslo welcomed Ada Orr in 2019.")
    assert marked_words(document.text("en"))[:2] == ["Oslo", "Ada Orr"]
    reword(document, 0, "Oslo welcomed Ada in 2019.")
    assert marked_words(document.text("en"))[:2] == ["Oslo", "Ada"]


def test_a_gold_mention_that_is_set_aside_is_a_problem_until_a_curator_has_looked(document):
    reword(document, 2, "It had 31 cold days.")
    reword(document, 0, "Ada Orr flew in 2019.")
    assert document.findings("cut")[0]["message"] == "An edit has taken out the words of “Oslo”."
    document.owner.api("POST", f"{document.url}/looked-at", {"language": "en"})
    assert [finding["group"] for finding in document.findings("cut")] == [2]


def test_undo_restores_joined_groups_and_projections(team):
    team.add(story())
    document = Document(team)
    command("project", "news")
    layer, groups = reader(team, "a", "de").take(), document.groups
    offered = projected(layer)
    document.change("leave_out", group=1)
    document.change("join", language="en", sentence=0)
    document.change("undo")
    document.change("undo")
    assert (document.groups, projected(layer)) == (groups, offered)


def test_a_sentence_that_is_put_back_after_the_vote_gets_its_mentions_and_a_look(team):
    team.add(story(gold=()))
    team.settings(annotators_per_text=1)
    document, layer = Document(team), team.join("a").take()
    for given in text("en")["mentions"]:
        layer.edit(after=given)
    document.change("leave_out", group=1)
    layer.finish()
    document.change("undo")
    assert marked_words(document.text("en")) == ENGLISH
    assert "put back" in document.findings()[0]["message"]
