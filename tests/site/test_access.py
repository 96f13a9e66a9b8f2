"""Walks every route as each role."""

import re

import pytest
from django.test import Client
from django.urls import get_resolver

from corpora.models import Document, Import, Invitation, Membership
from tests.site.helpers import CORPUS, Layer, Person, command, run_jobs
from tests.support import document, jsonl, mention

SECRETS = (b"Rivals_choice", b"Golden_choice", b"rival-name")


def routes(patterns=None):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        yield from routes(entry.url_patterns) if hasattr(entry, "url_patterns") else [str(entry.pattern)]


@pytest.fixture
def world(team):
    """A corpus in which another annotator's work, the gold, a dispute and an export all exist."""
    team.add(
        document("d1", "Paris Oslo"),
        document("d2", "Paris", mentions=[mention(0, 5, enwiki="Golden_choice")]),
    )
    team.settings(annotators_per_text=2)
    annotator, rival = team.join("annotator"), team.join("rival-name")
    theirs = rival.take().finish(mention(0, 5, enwiki="Rivals_choice"))
    own = annotator.take().finish(mention(6, 10))
    export = team.owner.job(f"{CORPUS}/exports", {"with_annotations": True})
    ids = {
        "slug": ["news"],
        "layer_id": [theirs.pk, team.gold_layer().pk],
        "job_id": [export["id"]],
        "text_id": [own.text["id"], team.gold_layer().text["id"]],
        "document_id": Document.objects.values_list("pk", flat=True),
        "dispute_id": [team.disputes()[0]["id"]],
        "import_id": [Import.objects.get().pk],
        "member_id": [Membership.objects.last().pk],
        "invitation_id": [Invitation.objects.first().pk],
        "corpus_id": [team.owner.api("GET", CORPUS)["id"]],
    }
    paths = []
    for route in routes():
        found = [f"/{route}"]
        for whole, name in re.findall(r"(<\w+:(\w+)>)", route):
            found = [path.replace(whole, str(value)) for path in found for value in ids.get(name, ["0"])]
        paths += [path for path in found if path != "/sign-out/"]
    return annotator, paths


def answers(client, paths, methods=("GET", "POST", "PUT", "PATCH", "DELETE")):
    for path in paths:
        for method in methods:
            response = client.generic(method, f"{path}?q=Paris", "{}", content_type="application/json")
            assert response.status_code < 500
            yield method, path, response.status_code, response.getvalue()


def leaks(client, paths, secrets=SECRETS):
    return [
        (method, path) for method, path, _, body in answers(client, paths) if any(s in body for s in secrets)
    ]


def test_the_walk_would_notice_a_leak(team, world):
    seen = b"".join(body for *_, body in answers(team.owner, world[1], ["GET"]))
    assert all(secret in seen for secret in SECRETS)


def test_an_annotator_reaches_neither_the_gold_nor_anothers_work_and_changes_neither(team, world):
    annotator, paths = world
    before = team.download(with_annotations=True)
    assert leaks(annotator, paths) == []
    assert team.download(with_annotations=True) == before


@pytest.mark.parametrize("who", ["visitor", "stranger", "another administrator"])
def test_a_private_corpus_does_not_exist_for_others(world, who):
    client = Client() if who == "visitor" else Person("x", is_superuser=who != "stranger")
    paths = [path for path in world[1] if re.search("news|layers|jobs", path)]
    assert {status for _, _, status, _ in answers(client, paths)} <= {302, 401, 404, 405}
    assert b"News" not in client.get("/").content


@pytest.mark.parametrize("signed_in", [False, True])
def test_publishing_shows_the_gold_and_no_annotators_work(team, world, signed_in):
    team.settings(published=True)
    client = Person("reader") if signed_in else Client()
    assert leaks(client, world[1], [b"Rivals_choice", b"rival-name"]) == []
    assert b"Golden_choice" in client.get(f"/layers/{team.gold_layer().pk}/").content


def test_a_reader_of_a_published_corpus_exports_only_its_gold(team, world):
    team.settings(published=True)
    reader = Person("reader")
    reader.api("POST", f"{CORPUS}/exports", {"with_annotations": True}, status=403)
    assert b"Golden_choice" in reader.get(reader.job(f"{CORPUS}/exports")["download"]).getvalue()


def test_annotation_is_closed_while_the_gold_is_public(team, world):
    layer = world[0].take()
    team.settings(published=True)
    world[0].api("POST", f"{CORPUS}/next", status=403)
    layer.edit(after=mention(0, 5), status=403)


def test_a_curator_reads_work_but_neither_changes_it_nor_manages(team):
    team.add(document("d", "Paris"))
    curator, layer = team.join("curator", "curator"), team.join("a").take()
    assert curator.get(f"/layers/{layer.pk}/").status_code == 200
    Layer(curator, layer.pk).edit(after=mention(0, 5), status=403)
    curator.api("POST", f"{layer.url}/finish", status=403)
    curator.api("POST", f"{CORPUS}/invitations", {}, status=403)
    curator.api("PATCH", f"{CORPUS}/settings", {"published": True}, status=403)
    assert curator.api("GET", f"{CORPUS}/layers")["count"] == 1
    assert curator.api("GET", f"{layer.url}/edits")["count"] == 0


def test_volunteers_cannot_create_corpora(team):
    team.join("a").api("POST", "/api/corpora", {"name": "Mine"}, status=403)


def test_administrators_own_corpora_made_by_command(owner, tmp_path):
    (tmp_path / "a.jsonl").write_text(jsonl(document("d", "Paris")))
    command("import", "news", tmp_path / "a.jsonl")
    assert owner.api("GET", CORPUS)["role"] == "owner"
    Person("other").api("GET", CORPUS, status=404)


def test_markup_stays_text_on_every_page(team, world):
    evil = "<img src=x onerror=alert(1)></script>"
    marks = {evil: [mention(0, 5, evil, enwiki=evil, iri="javascript:alert(1)")], "b": []}
    team.add(document(evil, evil, annotations=marks) | {"domain": evil})
    team.settings(name=evil, description=evil)
    team.owner.job(f"{CORPUS}/vote")
    team.owner.get("/c/news/agreement/")
    run_jobs()
    preview = team.upload({f"{evil}.jsonl": evil, "b.txt": evil}, preview="true")["id"]
    text = team.disputes()[-1]["text"]
    pages = [path for path in world[1] if not path.startswith("/api/")]
    pages += [f"/c/news/texts/{text}/disputes/", f"/c/news/import/{preview}/"]
    pages += [f"/layers/{layer['id']}/" for layer in team.owner.api("GET", f"{CORPUS}/layers")["results"]]
    seen = b"".join(team.owner.get(path).getvalue() for path in pages)
    assert b"&lt;img src=x" in seen
    assert b"<img src=x" not in seen
    assert b'href="javascript:' not in seen
