import json
from datetime import timedelta

import pytest
from django.utils import timezone

from knowledge.entities import Unavailable
from knowledge.identifiers import Link
from knowledge.live import client, live_source
from knowledge.models import Allowance, Answer
from tests.services import Services, item
from tests.site.helpers import CORPUS
from tests.support import document, mention, public_data

CONTACT = "lab@example.org"
CAPITAL = {"dewiki": "Paris", "enwiki": "Paris", "wikidata": "Q90"}


@pytest.fixture
def services(settings):
    with Services() as running:
        settings.OFFLINE = False
        for name, address in running.addresses.items():
            setattr(settings, name, address)
        running.page("Paris", "Q90", "Hauptstadt von Frankreich", english="Paris")
        running.items["Q90"] = item(
            "Q90", {"de": "Paris"}, [515], dewiki="Paris", enwiki="Paris", frwiki="Paris"
        )
        yield running


@pytest.fixture
def layer(team, services):
    team.add(document("d", "Paris und Oslo", "de"))
    team.settings(live_lookups=True, contact=CONTACT)
    return team.join("a").take()


def recorded(name):
    answer = json.loads(public_data(f"api-responses/{name}.json").read_text())
    return 200, {}, answer.get("response", answer)


def look_up(kb, *ids, language="en"):
    found = live_source(kb, CONTACT).lookup([Link(kb, id) for id in ids], language=language)
    return {link.id: entity for link, entity in found.items()}


def test_a_choice_fills_in_three_links_and_the_type(layer, services):
    (found,) = layer.candidates("„Paris“", live=True)["results"]
    assert (found["links"], found["type"], found["description"]) == (
        CAPITAL,
        "LOC",
        "Hauptstadt von Frankreich",
    )
    assert found["url"] == "https://de.wikipedia.org/wiki/Paris"
    assert services.requests[0]["path"] == "/de"
    assert services.requests[0]["agent"].startswith("Parallink/")
    assert f"({CONTACT}) httpx/" in services.requests[0]["agent"]


@pytest.mark.parametrize(
    "pasted",
    [
        "Q90",
        "https://www.wikidata.org/wiki/Q90",
        "http://www.wikidata.org/entity/Q90",
        "https://de.wikipedia.org/wiki/Paris",
        "http://dbpedia.org/resource/Paris",
    ],
)
def test_a_pasted_id_or_address_gives_that_entity_first(layer, pasted):
    assert layer.candidates(pasted, live=True)["results"][0]["links"] == CAPITAL


def test_the_capital_comes_first_among_a_hundred_namesakes(layer, services):
    for number in range(100):
        services.page(f"Pari{'s' * (number % 2)} Avenue {number}")
    assert layer.candidates("Paris", live=True)["results"][0]["links"] == CAPITAL


def test_a_disambiguation_page_gives_way_to_its_entries_and_cannot_be_saved(layer, services):
    services.page("Oslo", lists=["Oslo (Stadt)", "Christiania", "Gone"])
    services.page("Oslo (Stadt)")
    services.page("Christiania")
    for query in ("Oslo", "https://de.wikipedia.org/wiki/Oslo"):
        found = layer.candidates(query, live=True, typed=True)["results"]
        assert [entry["label"] for entry in found] == ["Oslo (Stadt)", "Christiania"]
    layer.edit(after=mention(10, 14, dewiki="Oslo"), status=400)


def test_a_redirect_to_a_section_keeps_its_own_item(services):
    services.page("Bonnie and Clyde", "Q219937")
    services.page("Bonnie Parker", "Q2319886")
    services.redirects = {
        "Bonnie Parker": "Bonnie and Clyde#Bonnie Parker",
        "Barrow": "Bonnie and Clyde#Gang",
    }
    found = look_up("enwiki", "Bonnie Parker", "Barrow")
    assert {title: entity.same_as["wikidata"] for title, entity in found.items()} == {
        "Bonnie Parker": "Q2319886",
        "Barrow": "Q219937",
    }


@pytest.mark.parametrize(
    ("labels", "shown"),
    [("fr en mul de", "de"), ("fr en mul", "mul"), ("fr en", "en"), ("fr", "fr"), ("mul", "mul")],
)
def test_a_label_is_shown_by_language_then_mul_then_english_then_any(services, labels, shown):
    services.items["Q7"] = item("Q7", {tag: tag for tag in labels.split()})
    assert look_up("wikidata", "Q7", language="de")["Q7"].label == shown


def test_an_entity_without_an_article_is_found_in_wikidata(layer, services):
    services.items["Q7"] = item("Q7", {"mul": "Oslo"}, [5])
    assert [(found["links"], found["type"]) for found in layer.candidates("Oslo", live=True)["results"]] == [
        ({"wikidata": "Q7"}, "PER")
    ]


def test_fifty_one_ids_go_in_batches_of_fifty(services):
    services.items = {f"Q{number}": item(f"Q{number}", {}) for number in range(1, 52)}
    assert len(look_up("wikidata", *services.items)) == 51
    assert [request["ids"].count("Q") for request in services.requests] == [50, 1]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (
            (429, {"Retry-After": "6.5"}, "<html>Too many requests</html>"),
            "asked for a pause. It will be tried again in 7 s",
        ),
        ((403, {}, "Please set a user-agent"), "contact address"),
        ((200, {"Retry-After": "5"}, {"error": {"code": "maxlag"}}), "asked for a pause"),
        ((503, {}, "<html>"), "not working"),
        ((200, {}, "<html>"), "not working"),
    ],
)
def test_a_failing_service_is_named_and_left_alone_while_marking_goes_on(layer, services, reply, message):
    services.replies = [reply]
    answer = layer.candidates("Paris", live=True, typed=True)
    assert message in answer["problems"][0]
    assert [(found["source"], found["links"]) for found in answer["results"]] == [
        ("unchecked", {"dewiki": "Paris"})
    ]
    layer.edit(after=mention(0, 5, dewiki="Paris"))
    assert layer.candidates("Oslo", live=True)["problems"]
    assert len(services.requests) == 1
    Allowance.objects.update(paused_until=0)
    assert layer.candidates("Paris", live=True)["results"][0]["links"] == CAPITAL


@pytest.mark.parametrize("body", [{"error": {"code": "internal"}}, {"query": {"pages": [7]}}])
def test_an_error_or_nonsense_is_never_taken_for_no_results(layer, services, body):
    services.replies = [(200, {}, body)]
    assert layer.candidates("Paris", live=True)["problems"]
    assert layer.candidates("Paris", live=True)["results"]


def test_answers_are_remembered_and_old_ones_stand_in_for_a_failure(layer, services):
    first = layer.candidates("Paris", live=True)["results"]
    asked = len(services.requests)
    assert (layer.candidates("Paris", live=True)["results"], len(services.requests)) == (first, asked)
    Answer.objects.update(fetched_at=timezone.now() - timedelta(days=8))
    services.replies = [(500, {}, "")]
    assert (layer.candidates("Paris", live=True)["results"], len(services.requests)) == (first, asked + 1)


def test_requests_stay_within_the_rate(services, monkeypatch):
    monkeypatch.setattr(client.time, "time", lambda: 1000.0)
    with pytest.raises(Unavailable, match="as often as it allows"):
        for number in range(1, 100):
            look_up("wikidata", f"Q{number}")
    assert len(services.requests) == client.WIKIMEDIA.burst


def test_nothing_is_sent_without_leave_nor_for_the_quick_answer_nor_when_saving(
    team, layer, services, settings
):
    assert layer.candidates("Paris")["more"]
    layer.candidates("a passage " * 20, live=True)
    layer.edit(after=mention(0, 5, dewiki="Paris"))
    layer.person.api("GET", f"{layer.url}/suggestions")
    settings.OFFLINE = True
    layer.candidates("Paris", live=True)
    settings.OFFLINE = False
    team.settings(live_lookups=False)
    layer.candidates("Q90", live=True)
    assert services.requests == []


@pytest.mark.parametrize("contact", ["", "nobody", "a@b.org\r\nX: y", "a@b.org) evil (", "jörg@b.org"])
def test_look_ups_need_a_plain_contact_address(team, contact):
    team.owner.api("PATCH", f"{CORPUS}/settings", {"live_lookups": True, "contact": contact}, status=400)


def test_creating_a_corpus_asks_about_look_ups(owner):
    for incomplete in ({}, {"live_lookups": "True"}):
        assert owner.post("/new/", {"name": "News", **incomplete}).status_code == 200
    owner.post("/new/", {"name": "News", "live_lookups": "True", "contact": CONTACT})
    assert owner.api("GET", CORPUS)["live_lookups"]


def test_cn_dbpedia_keeps_its_ids_exactly(team, services):
    services.names["李婷"] = ["李婷（中国网球运动员）"]
    team.add(document("d", "李婷", "zh"))
    team.settings(live_lookups=True, contact=CONTACT, knowledge_bases={"zh": ["zhwiki", "cndbpedia"]})
    (found,) = team.owner.take().candidates("李婷", live=True)["results"]
    assert (found["links"], found["description"]) == (
        {"cndbpedia": "李婷（中国网球运动员）"},
        "中国网球运动员",
    )
    assert look_up("cndbpedia", "别人") == {}


def test_recorded_answers_of_wikidata(services):
    services.replies = [
        recorded(f"wikidata/wbgetentities-{name}") for name in ("Q32063953", "Q6-Q42-P31", "bogus")
    ]
    merged = look_up("wikidata", "Q32063953", language="de")["Q32063953"]
    assert (merged.id, merged.label, merged.type, merged.same_as["enwiki"]) == (
        "Q1040",
        "Karlsruhe",
        "LOC",
        "Karlsruhe",
    )
    assert {key: entity.type for key, entity in look_up("wikidata", "Q6", "Q42").items()} == {"Q42": "PER"}
    with pytest.raises(Unavailable, match="no-such-entity"):
        look_up("wikidata", "Q1")


def test_recorded_searches_of_wikidata(services):
    services.items = {
        "Q169889": item("Q169889", {"en": "ABC"}),
        "Q286874": item("Q286874", {"en": "ABC"}, [4167410]),
    }
    source = live_source("wikidata", CONTACT)
    for name, expected in (("abc", ["Q169889"]), ("empty", [])):
        services.replies = [recorded(f"wikidata/wbsearchentities-{name}")]
        assert [entity.id for entity in source.search(name, language="en", limit=5)] == expected


def test_recorded_answers_of_wikipedia(services):
    services.replies = [recorded("wikipedia-wptools/redirect")]
    (adams,) = look_up("enwiki", "Adams, Douglas").values()
    assert (adams.id, adams.same_as, adams.description) == (
        "Douglas Adams",
        {"wikidata": "Q42"},
        "English writer and humorist",
    )

    services.replies = [recorded("wikipedia-wptools/disambiguation")]
    (page,) = look_up("enwiki", "Douglas Adams (disambiguation)").values()
    services.replies = [recorded("wikipedia-wptools/disambiguation")]
    services.page("Douglas Adams")
    entries = live_source("enwiki", CONTACT).entries(page, language="en", limit=9)
    assert (page.disambiguation, [entry.id for entry in entries]) == (True, ["Douglas Adams"])
