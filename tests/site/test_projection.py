import json

import pytest
from django.core.management import CommandError

from tests.encoder import MODEL, encoder_or_skip
from tests.site.helpers import CORPUS, command, run_jobs
from tests.site.parallel import STORY, Document, marked_words, projected, reader, review, story, text
from tests.support import jsonl, mention

GERMAN = ["Ada Orr", "Oslo", "Bank von Italien", "Italien", "Oslo"]


@pytest.fixture
def document(team):
    team.add(story())
    team.settings(annotators_per_text=1)
    return Document(team)


def test_projection_only_suggests(team, document):
    report = team.owner.job(f"{CORPUS}/projections")["result"]
    assert (report["texts"], report["placed"], report["accepted"]) == (1, 5, 0)
    assert "mentions" not in document.text("de")


def test_accept_writes_nested_mentions_with_types_and_links_as_unreviewed(team, document):
    assert command("project", "news", "--from", "EN", "--accept", "--json")["accepted"] == 5
    german = document.text("de")
    assert marked_words(german) == GERMAN
    assert german["mentions"][0] == mention(0, 7, "PER", dewiki=None, enwiki=None) | {
        "nil_name": "Ada Orr",
        "unreviewed": True,
    }
    assert command("stats", "news", "--json")["languages"]["de"]["unreviewed"] == 5
    assert team.owner.job(f"{CORPUS}/exports")["result"]["unreviewed"] == 5
    progress = team.owner.api("GET", f"{CORPUS}/progress")["languages"][0]
    assert (progress["settled"], progress["unreviewed"]) == (0, 1)
    assert b"Unreviewed" in team.owner.get("/c/news/texts/").content
    assert document.findings() == []
    assert command("project", "news", "--accept", "--json")["accepted"] == 0


def test_projection_with_an_encoder(team, document):
    encoder_or_skip()
    command("align", "news", "--encoder", MODEL)
    command("project", "news", "--accept", "--encoder", MODEL)
    assert marked_words(document.text("de")) == GERMAN
    with pytest.raises(CommandError, match="cannot be loaded"):
        command("project", "news", "--encoder", "no/such-model")


def test_links_and_names_come_from_the_target_languages_knowledge_base(team, tmp_path):
    entity = {"id": "米兰", "same_as": {"enwiki": "Milan", "wikidata": "Q490"}}
    (tmp_path / "kb.jsonl").write_text(jsonl(entity))
    command("kb", "import", "zhwiki", tmp_path / "kb.jsonl")
    texts = [
        {"language": "en", "text": "We love Milan in spring.", "mentions": [mention(8, 13, enwiki="Milan")]},
        {"language": "zh", "text": "我们喜欢春天的米兰。"},
    ]
    team.add({"id": "d", "texts": texts})
    command("project", "news", "--accept")
    command("kb", "remove", "zhwiki")
    links = {"zhwiki": "米兰", "enwiki": "Milan", "wikidata": "Q490"}
    assert Document(team).text("zh")["mentions"] == [mention(7, 9, **links) | {"unreviewed": True}]


def test_accept_replaces_nothing_and_does_not_bring_back_what_a_curator_removed(team):
    record = story()
    there = [mention(4, 7, "PER", enwiki=None), mention(23, 27, "ORG", enwiki="Other")]
    record["texts"][1]["mentions"] = there
    team.add(record)
    document = Document(team)
    command("project", "news", "--accept")
    assert document.text("de")["mentions"][:2] == there
    gold = document.gold("de")
    gold.edit(before=gold.mentions[-1])
    command("project", "news", "--accept")
    assert marked_words(document.text("de")) == ["Orr", "Oslo", "Bank von Italien", "Italien"]


def test_unreviewed_mentions_can_be_taken_out_again(team, document):
    command("project", "news", "--accept")
    team.owner.api("DELETE", f"{CORPUS}/unreviewed")
    run_jobs()
    assert "mentions" not in document.text("de")


def test_reviews_are_voted_on_and_take_the_place_of_unreviewed_mentions(team, document):
    team.settings(annotators_per_text=3)
    command("project", "news", "--accept")
    review(reader(team, "a", "de").take(), leaving_out=["Italy", "Ada Orr"])
    assert all(item["unreviewed"] for item in document.text("de")["mentions"])
    review(reader(team, "b", "de").take(), leaving_out=["Italy", "Ada Orr"])
    review(reader(team, "c", "de").take(), leaving_out=["Ada Orr"])
    german = document.text("de")
    assert marked_words(german) == ["Oslo", "Bank von Italien", "Oslo"]
    assert "unreviewed" not in json.dumps(german["mentions"])
    assert [case["words"] for case in team.disputes()] == ["Italien"]
    assert command("project", "news", "--accept", "--json")["accepted"] == 0
    assert command("agreement", "news", "--json")["texts"] == 0


def test_a_vote_on_work_from_scratch_keeps_unreviewed_mentions(team, document):
    reader(team, "a", "de").take().finish(mention(0, 7, "PER", enwiki=None))
    command("project", "news", "--accept")
    command("vote", "news")
    assert [bool(m.get("unreviewed")) for m in document.text("de")["mentions"]] == [False, *[True] * 4]


def test_a_dismissed_projection_asks_for_its_entity_until_that_is_marked(team, document):
    command("project", "news")
    layer = reader(team, "a", "de").take()
    first = projected(layer)[0]
    layer.edit(dismiss=[0, 7])
    assert [item["state"] for item in projected(layer)] == ["unplaced", *["open"] * 4]
    layer.edit(after=first["mention"] | {"start": 4})
    assert projected(layer)[0]["state"] == "done"


def test_the_chain_annotates_the_pivot_then_projects_and_reviews(team):
    team.add(story(gold=(), languages=STORY))
    team.settings(chain=True, annotators_per_text=2)
    german, english = reader(team, "g", "de"), text("en")["mentions"]
    assert german.take() is None
    assert b"will need a review" in german.get("/c/news/").content
    reader(team, "a", "en").take().finish(*english)
    reader(team, "b", "en").take().finish(*english[1:])
    run_jobs()
    assert german.take() is None
    dispute = team.disputes()[0]["id"]
    team.owner.api("POST", f"{CORPUS}/disputes/{dispute}/decision", {"mentions": english[:1]})
    run_jobs()
    both = reader(team, "h", "de", "es")
    for person in (german, both, both, reader(team, "s", "es")):
        review(person.take())
    document = Document(team)
    assert marked_words(document.text("de")) == GERMAN
    assert set(team.owner.api("GET", f"{document.url}/parity")["languages"].values()) == {"equal"}


def test_a_change_to_the_source_marks_its_projections_until_a_curator_has_looked(team, document):
    command("project", "news")
    review(reader(team, "a", "de").take())
    source = document.gold("en")
    ada, oslo, *_, last = source.mentions
    source.edit(before=ada)
    source.edit(before=last, after=last | {"type": "ORG"})
    source.edit(after=mention(oslo["end"] + 4, oslo["end"] + 8, "MISC"))
    expected = ["“Ada Orr” is no longer a mention", "“2019” is new", "“Oslo” has been changed"]
    for _ in range(2):
        findings = document.findings("source_changed")
        assert [part in finding["message"] for part, finding in zip(expected, findings, strict=True)] == [
            True
        ] * 3
        command("project", "news")
    assert marked_words(document.text("de")) == GERMAN
    team.owner.api("POST", f"{document.url}/looked-at", {"language": "de", "group": 0})
    assert [finding["group"] for finding in document.findings("source_changed")] == [2]


def test_a_reviewer_sees_a_change_to_the_source_at_once(team, document):
    command("project", "news")
    layer = reader(team, "a", "de").take()
    layer.edit(after=projected(layer)[1]["mention"])
    source = document.gold("en")
    for old in source.mentions[1::3]:
        source.edit(before=old, after=old | {"links": {"enwiki": "Peru"}})
    oslos = projected(layer)[1::3]
    assert [(item["state"], item["mention"]["links"]) for item in oslos] == [
        ("outdated", {"enwiki": "Peru"}),
        ("open", {"enwiki": "Peru"}),
    ]


def test_whoever_has_seen_a_documents_gold_in_a_review_does_none_of_it_from_scratch(team):
    team.add(story(gold=(), languages=["en", "de"]))
    team.settings(annotators_per_text=1)
    person = team.join("a")
    first = person.take().finish(*text("en")["mentions"])
    command("project", "news")
    team.add({"id": "d", "texts": [text("es", gold=False)]})
    review(person.take())
    assert person.take() is None
    assert person.api("POST", f"{first.url}/reopen", status=409)["code"] == "gold_seen"


def test_work_from_scratch_is_shown_no_projection(team, document):
    layer = reader(team, "a", "de").take()
    command("project", "news")
    assert projected(layer) == []
    assert b"Bank of Italy" not in layer.person.get(f"/layers/{layer.pk}/").content


def test_a_reviewer_sees_the_source_but_not_the_targets_gold(team, document):
    command("project", "news")
    document.gold("de").edit(after=mention(8, 12, enwiki="Secret"))
    layer = reader(team, "a", "de").take()
    seen = layer.person.get(f"/layers/{layer.pk}/").content + json.dumps(projected(layer)).encode()
    assert (b"Q585" in seen, b"Secret" in seen) == (True, False)
    layer.person.api("GET", document.gold("en").url, status=404)


@pytest.mark.parametrize(
    ("source", "cause"), [("fr", "no texts in fr"), ("de", "No de text"), ("?", "not a language")]
)
def test_a_source_that_cannot_be_projected_is_named(document, source, cause):
    with pytest.raises(CommandError, match=cause):
        command("project", "news", "--from", source)


def test_nothing_is_projected_from_projections_or_over_one_in_use(team):
    team.add(story(languages=STORY))
    team.settings(annotators_per_text=1)
    command("project", "news", "--accept")
    with pytest.raises(CommandError, match="No de text"):
        command("project", "news", "--from", "de")
    review(reader(team, "a", "de").take())
    report = command("project", "news", "--from", "de", "--json")
    assert (report["texts"], report["other_source"]) == (0, 2)


def test_a_gold_that_a_curator_begins_is_projected_only_once_it_is_done(team):
    team.add(story(gold=()))
    team.settings(chain=True)
    gold, german = Document(team).gold("en"), reader(team, "a", "de")
    gold.edit(after=text("en")["mentions"][0])
    run_jobs()
    assert german.take() is None
    team.owner.api("POST", f"{CORPUS}/texts/{gold.text['id']}/gold", {"done": True})
    run_jobs()
    assert [item["words"] for item in projected(german.take())] == ["Ada Orr"]
