import pytest
from django.db import IntegrityError, transaction

from annotator.models import Edit
from tests.site.helpers import CORPUS
from tests.support import document, mention, nif_phrases

PARIS, OSLO = mention(0, 5, "LOC", enwiki="Paris"), mention(10, 14, "LOC", enwiki=None)


@pytest.fixture
def layer(team):
    team.add(document("d", "Paris and Oslo Cafe\u0301"))
    return team.join("a").take()


def candidates(layer, query):
    found = layer.candidates(query, typed=True)["results"]
    return [(item["source"], item["links"]) for item in found]


@pytest.mark.parametrize(
    ("text", "start", "end", "words"),
    [
        ("😀 Paris", 2, 7, "Paris"),
        ("𠮷野家 Tokyo", 4, 9, "Tokyo"),
        ("👩\u200d🚒 in Oslo", 7, 11, "Oslo"),
        ("Cafe\u0301 Paris", 6, 11, "Paris"),
        ("A.\r\nParis", 4, 9, "Paris"),
        ("New  York", 0, 9, "New  York"),
    ],
)
def test_offsets_are_code_points_in_the_api_and_every_export(team, text, start, end, words):
    team.upload({"d.en.txt": "\ufeff" + text})
    team.settings(annotators_per_text=1)
    layer = team.owner.take().finish(mention(start, end, "LOC"))
    assert layer.text["content"][start:end] == words
    assert layer.mentions == team.gold() == [mention(start, end, "LOC")]
    for name, file in (("nif", "again.ttl"), ("jsonl", "again.jsonl")):
        assert team.upload({file: team.download(format=name)})["report"]["unchanged"] == 1
    assert [phrase[:3] for phrase in nif_phrases(team.download(format="nif"))] == [(text, start, end)]


def test_mentions_nest_and_cross(layer):
    spans = [mention(0, 5), mention(0, 9), mention(6, 14)]
    assert layer.finish(*spans).mentions == spans


def test_two_tabs_keep_both_additions_and_the_stale_edit_is_told(layer):
    layer.edit(after=PARIS)
    layer.edit(after=OSLO)
    layer.edit(PARIS, PARIS | {"type": "PER"})
    assert layer.edit(PARIS, PARIS | {"type": "ORG"}, status=409)["code"] == "stale_edit"
    layer.edit(before=PARIS, status=409)
    layer.edit(after=mention(10, 14), status=409)
    assert layer.mentions == [PARIS | {"type": "PER"}, OSLO]


def test_a_request_sent_twice_is_applied_once(layer):
    layer.edit(after=PARIS, key="one")
    layer.edit(before=PARIS)
    layer.edit(after=PARIS, key="one")
    assert layer.mentions == []
    assert layer.edit(after=OSLO, key="one", status=409)["code"] == "key_reused"


def test_several_changes_are_all_or_nothing(layer):
    layer.edit(changes=[{"after": PARIS}, {"before": OSLO}], status=409)
    assert layer.mentions == []


def test_undo_and_redo_are_added_to_the_history(layer):
    undo = layer.edit(undoes=layer.edit(after=PARIS)["key"])
    assert layer.mentions == []
    layer.edit(undoes=undo["key"])
    assert layer.finish().mentions == [PARIS]
    history = layer.person.api("GET", f"{layer.url}/edits")["results"]
    assert [entry["action"] for entry in history] == ["finish", "undo", "undo", "edit"]


def test_a_history_entry_cannot_be_saved_over(layer):
    layer.edit(after=PARIS)
    with pytest.raises(IntegrityError), transaction.atomic():
        Edit.objects.get().save()


@pytest.mark.parametrize(
    "bad",
    [
        mention(10, 99),
        mention(-1, 3),
        mention(5, 6),
        mention(15, 19),
        mention(0, 5, "NOPE"),
        mention(0, 5, enwiki=""),
        mention(0, 5, enwiki="a\0"),
        mention(0, 5, enwiki="\ud800"),
        {"start": "x"},
        mention(0, 10**30),
    ],
    ids=ascii,
)
def test_a_bad_mention_is_refused(layer, bad):
    layer.edit(after=bad, status=400)
    assert layer.mentions == []


def test_a_save_names_its_revision(layer):
    assert layer.edit(after=PARIS, revision=0, status=409)["code"] == "stale_revision"


def test_a_finished_text_changes_only_after_reopening(layer):
    layer.finish().edit(after=PARIS, status=409)
    layer.person.api("POST", f"{layer.url}/reopen")
    assert layer.finish(PARIS).mentions == [PARIS]


def test_mentions_keep_a_deleted_type(team, layer):
    layer.edit(after=mention(0, 5, "LOC"))
    team.settings(types=["PER"], annotators_per_text=1)
    layer.edit(mention(0, 5, "LOC"), PARIS)
    assert layer.finish().mentions == team.gold() == [PARIS]


def test_candidates_come_from_what_is_pasted_typed_or_used_by_oneself(team, layer):
    other = team.join("b").take()
    other.edit(after=mention(0, 5, enwiki="Paris, Texas"))
    key = layer.edit(after=mention(0, 5, enwiki="Paris (mythology)"))["key"]
    assert candidates(layer, "PÀRIS")[0] == ("document", {"enwiki": "Paris (mythology)"})
    assert candidates(layer, "https://www.wikidata.org/wiki/Q90") == [("unchecked", {"wikidata": "Q90"})]
    layer.edit(undoes=key)
    assert candidates(layer, "paris") == [("unchecked", {"enwiki": "Paris"})]


def test_each_text_goes_to_n_annotators_once(team):
    team.add(document("d1", "One"), document("d2", "Two"))
    team.settings(annotators_per_text=2)
    a, b, c = map(team.join, "abc")
    assert a.take().pk == a.take().pk
    taken = [person.take().finish().text["document"] for person in (a, a, b, c)]
    assert taken == ["d1", "d2", "d1", "d2"]
    assert [person.take() for person in (a, b, c)] == [None] * 3


def test_annotators_get_texts_in_their_languages(team):
    team.add(document("d1", "One"), document("d2", "Zwei", "de"))
    person = team.join("a")
    person.api("PUT", f"{CORPUS}/my-languages", {"languages": ["de"]})
    assert person.take().finish().text["language"] == "de"
    assert person.take() is None
