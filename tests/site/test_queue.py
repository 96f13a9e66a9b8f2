import json

import pytest

from tests.site.helpers import CORPUS, command, run_jobs
from tests.site.parallel import Document
from tests.support import document, jsonl, mention, public_data

PARIS, TEXAS = mention(0, 5, "LOC", enwiki="Paris"), mention(0, 5, "LOC", enwiki="Paris, Texas")
CITY, FULL = mention(0, 9, "LOC", enwiki="F"), mention(0, 17, "LOC", enwiki="F")


def voted(team, *documents):
    team.add(*documents)
    command("vote", "news")
    return team.disputes()


def decide(team, case, *mentions, **options):
    body = {"mentions": mentions, **options}
    return team.owner.api("POST", f"{CORPUS}/disputes/{case['id']}/decision", body)["disputes"]


def origins(team, case):
    spans = team.owner.api("GET", f"{CORPUS}/texts/{case['text']}/comparison")["spans"]
    return {span["words"]: span["origin"] and span["origin"]["kind"] for span in spans}


@pytest.fixture
def rivals(team):
    (case,) = voted(
        team, document("d", "Frankfurt am Main", annotations={"a": [FULL], "b": [FULL], "c": [CITY]})
    )
    return case


def test_rival_boundaries_are_one_dispute(team, rivals):
    assert (rivals["reasons"], rivals["spans"]) == (["boundary"], [[0, 9], [0, 17]])
    assert [(c["annotators"], [m["words"] for m in c["mentions"]]) for c in rivals["choices"]] == [
        (["a", "b"], ["Frankfurt am Main"]),
        (["c"], ["Frankfurt"]),
        ([], ["Frankfurt am Main", "Frankfurt"]),
    ]
    decide(team, rivals, CITY)
    command("vote", "news")
    assert (team.gold(), team.disputes()) == ([CITY], [])
    assert origins(team, rivals) == {"Frankfurt am Main": None, "Frankfurt": "curator"}
    team.owner.api("DELETE", f"{CORPUS}/disputes/{rivals['id']}/decision")
    assert (team.gold(), team.disputes()) == ([FULL], [rivals])
    assert origins(team, rivals)["Frankfurt am Main"] == "majority"


def test_a_correction_of_one_rival_settles_the_case(team, rivals):
    team.gold_layer().edit(before=FULL, after=FULL | {"type": "ORG"})
    assert team.disputes() == []


def test_a_later_vote_does_not_put_a_rival_beside_a_decision(team, rivals):
    decide(team, rivals, CITY)
    other = mention(0, 12, "LOC", enwiki="F")
    team.add(document("d", "Frankfurt am Main", annotations={name: [other] for name in "wxyz"}))
    command("vote", "news")
    assert (team.gold(), [case["words"] for case in team.disputes()]) == ([CITY], ["Frankfurt am"])


def test_a_span_inside_another_is_no_rival_if_someone_marked_both(team):
    (case,) = voted(
        team, document("d", "Frankfurt am Main", annotations={"a": [CITY, FULL], "b": [FULL], "c": [FULL]})
    )
    assert (case["reasons"], case["words"]) == (["span"], "Frankfurt")


def test_the_most_doubtful_comes_first(team):
    marks = {"a": [mention(0, 1), mention(2, 3)], "b": [mention(2, 3)], "c": [], "d": []}
    assert [
        (case["words"], case["doubt"]) for case in voted(team, document("d", "x y", annotations=marks))
    ] == [
        ("y", 1),
        ("x", 0.5),
    ]


def test_the_same_for_all_like_this_leaves_other_words_options_and_languages(team):
    def split(key, before="", language="en", other=TEXAS, words="Paris"):
        marks = {
            name: [m | {"start": len(before), "end": len(before) + 5}]
            for name, m in (("a", PARIS), ("b", other))
        }
        return document(key, before + words, language, annotations=marks)

    hilton = mention(0, 5, "LOC", enwiki="Paris Hilton")
    cases = voted(
        team,
        split("1"),
        split("2", "In "),
        split("3", language="de"),
        split("4", other=hilton),
        split("5", words="Parys"),
    )
    assert decide(team, cases[0], PARIS, alike=True) == [cases[0]["id"], cases[1]["id"]]
    assert team.documents()[1]["texts"][0]["mentions"] == [PARIS | {"start": 3, "end": 8}]


def test_a_choice_has_its_entitys_description(team, tmp_path):
    (tmp_path / "kb.jsonl").write_text(jsonl({"id": "Paris", "description": "capital of France"}))
    command("kb", "import", "enwiki", tmp_path / "kb.jsonl")
    (case,) = voted(team, document("d", "Paris", annotations={"a": [PARIS], "b": [TEXAS]}))
    command("kb", "remove", "enwiki")
    assert [choice["mentions"][0]["description"] for choice in case["choices"]] == ["capital of France", ""]


def test_names_can_be_hidden(team):
    (case,) = voted(
        team, document("d", "Paris", annotations={"first-name": [PARIS | {"comment": "x"}], "b": [TEXAS]})
    )
    team.settings(hide_names=True)
    for path in ("/c/news/disputes/", f"/c/news/texts/{case['text']}/layers/", f"{CORPUS}/disputes"):
        page = team.owner.get(path).content
        assert (b"first-name" in page, b"Annotator 2" in page) == (False, True)


@pytest.fixture
def polled(team):
    team.add(document("d", "Paris. More."))
    people = [team.join(name) for name in "ab"]
    team.settings(annotators_per_text=2)
    for person, chosen in zip(people, (PARIS, TEXAS), strict=True):
        person.take().finish(chosen)
    url = f"{CORPUS}/disputes/{team.disputes()[0]['id']}"
    team.owner.api("POST", f"{url}/messages", {"text": "Which one?"})
    team.owner.api("POST", f"{url}/second-vote")
    return url, people


def cast(person, link, **more):
    (poll,) = person.api("GET", f"{CORPUS}/my-votes")["results"]
    links = [option["mentions"] and option["mentions"][0]["mention"]["links"] for option in poll["options"]]
    person.api("POST", f"{CORPUS}/my-votes/{poll['id']}", {"option": links.index(link["links"]), **more})
    return poll


def test_a_second_vote_with_a_majority_settles_the_dispute(team, polled):
    (url, (a, b)), (case,) = polled, team.disputes()
    cast(a, PARIS, message="It is in France.")
    Document(team).change("reword", language="en", sentence=0, text="In Paris.")
    seen = cast(b, PARIS)
    assert [message["text"] for message in seen["messages"]] == ["Which one?", "It is in France."]
    assert {option["votes"] for option in seen["options"]} == {None}
    assert (team.gold(), team.disputes()) == ([PARIS | {"start": 3, "end": 8}], [])
    assert origins(team, case) == {"Paris": "second_vote"}
    assert len(team.owner.api("GET", f"{url}/messages")["results"]) == 2


def test_a_second_vote_does_not_wait_for_someone_who_is_excluded(team, polled):
    cast(polled[1][0], PARIS)
    team.owner.api("POST", f"{CORPUS}/exclusions", {"name": "b"})
    assert team.gold() == [PARIS]


def test_a_split_second_vote_goes_back_to_the_curator(team, polled):
    url, (a, b) = polled
    assert b"No open disputes" in team.owner.get("/c/news/disputes/").content
    assert team.join("c").api("GET", f"{CORPUS}/my-votes")["count"] == 0
    cast(a, PARIS)
    cast(b, TEXAS)
    assert b"1 open dispute" in team.owner.get("/c/news/disputes/").content
    assert sorted(option["votes"] for option in team.owner.api("GET", f"{url}/second-vote")["options"]) == [
        0,
        1,
        1,
    ]


@pytest.fixture
def careless(team):
    """Two annotators who miss half of the names, and one who misses none."""
    names = [mention(start, start + 4, "LOC") for start in range(0, 20, 5)]
    for number in range(30):
        work = {"good": names, "lazy": names[number % 3 :][:2], "idle": names[number // 3 % 3 :][:2]}
        team.add(document(str(number), "Oslo Rome Lima Bern", annotations=work))
    command("vote", "news")


def test_the_owner_previews_the_weighted_vote_and_then_gets_just_that(team, careless):
    def size():
        return command("stats", "news", "--json")["mentions"]

    before, disputes = team.download(), team.disputes()
    preview, majority = team.owner.job(f"{CORPUS}/vote-preview")["result"], size()
    assert (team.download(), team.disputes()) == (before, disputes)
    assert preview["annotators"]["good"]["misses"] < preview["annotators"]["lazy"]["misses"]
    assert b"would change" in team.owner.get("/c/news/campaign/vote/").content
    team.settings(vote_method="weighted")
    assert size() == majority + preview["added"] - preview["removed"] > majority
    assert all(0 < item["confidence"] <= 1 for item in team.gold())


def test_a_text_that_is_finished_later_is_weighed_too(team, careless):
    team.settings(vote_method="weighted")
    team.add(document("new", "Oslo", annotations={"good": [mention(0, 4, "LOC")], "lazy": []}))
    person = team.join("newcomer")
    person.take().finish(mention(0, 4, "LOC"))
    run_jobs()
    assert "confidence" in team.documents()[-1]["texts"][0]["mentions"][0]


def test_the_weighted_vote_beats_the_majority_on_a_real_crowd(tmp_path):
    records = [json.loads(line) for line in public_data("agreement/crowd.jsonl").read_text().splitlines()]

    def labelled(documents):
        return {
            (d["id"], m["start"], m["end"], m.get("type"))
            for d in documents
            for m in d["texts"][0].pop("mentions")
        }

    gold, scores = labelled(records), {}
    (tmp_path / "in.jsonl").write_text(jsonl(*records))
    command("import", "crowd", tmp_path / "in.jsonl")
    for method in ("majority", "weighted"):
        command("vote", "crowd", "--method", method)
        command("export", "crowd", "--output", tmp_path / "out.jsonl")
        found = labelled(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
        scores[method] = 2 * len(found & gold) / (len(found) + len(gold))
    assert scores["majority"] == pytest.approx(0.658, abs=0.02)
    assert scores["weighted"] > scores["majority"] + 0.08
