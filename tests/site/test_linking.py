"""Candidates, suggestions and comments, with local knowledge bases."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from tests import dumps
from tests.site.helpers import CORPUS, Person, command, run_jobs
from tests.support import ENTITIES, document, jsonl, mention

TEXT = "Marie Curie left Paris. Curie loved Paris, not Parisians."
MARIE = {"enwiki": "Marie Curie", "wikidata": "Q7186"}
CITY = {"enwiki": "Paris", "wikidata": "Q90"}


@pytest.fixture
def enwiki(tmp_path):
    (tmp_path / "kb.jsonl").write_text(jsonl(*ENTITIES))
    command("kb", "import", "enwiki", tmp_path / "kb.jsonl")


@pytest.fixture
def layer(team, enwiki):
    team.add(document("d1", TEXT), document("d2", "Zork met Curie."))
    return team.join("a").take()


def labels(layer, query, **options):
    return [found["label"] for found in layer.candidates(query, **options)["results"]]


def suggested(layer):
    found = layer.person.api("GET", f"{layer.url}/suggestions")["results"]
    return [
        (layer.text["content"][item["start"] : item["end"]], item["candidate"]["label"]) for item in found
    ]


def test_the_kb_command(enwiki, tmp_path):
    assert command("kb", "search", "enwiki", "PARÍS", "--json")[0]["id"] == "Paris"
    assert "capital" in command("kb", "search", "enwiki", "paris")
    (tmp_path / "bad.jsonl").write_text("{x")
    with pytest.raises(CommandError, match=r"bad\.jsonl, line 1"):
        command("kb", "import", "enwiki", tmp_path / "bad.jsonl")
    assert [(kb["name"], kb["entities"]) for kb in command("kb", "list", "--json")] == [
        ("enwiki", len(ENTITIES))
    ]
    command("kb", "remove", "enwiki")
    with pytest.raises(CommandError, match="no local knowledge base"):
        command("kb", "search", "enwiki", "Paris")
    with pytest.raises(CommandError, match="name"):
        command("kb", "import", "../up", tmp_path / "kb.jsonl")


def test_administrators_make_knowledge_bases_as_jobs(owner, settings, tmp_path):
    settings.DUMPS_FOLDER = tmp_path
    (tmp_path / "more.csv").write_text("name\nOslo\n")
    url, order = "/api/knowledge-base/imports", {"name": "team", "kind": "list"}
    assert Person("other").post(url, order | {"waiting": "more.csv"}).status_code == 403
    assert owner.post(url, order | {"waiting": "../more.csv"}).status_code == 400
    job = owner.post(
        url, order | {"waiting": "more.csv", "files": SimpleUploadedFile("a.csv", b"name\nRome\n")}
    ).json()
    run_jobs()
    assert owner.api("GET", f"/api/jobs/{job['id']}")["result"]["entities"] == 2
    assert owner.api("GET", "/api/knowledge-bases/team?q=rome")["results"][0]["id"] == "Rome"
    assert b"Oslo" in owner.get("/knowledge-bases/?kb=team&q=osl").content


def test_a_candidate_brings_its_links_type_and_description(layer):
    first = layer.candidates("Paris.")["results"][0]
    assert (first["links"], first["type"], first["description"]) == (CITY, "LOC", "capital of France")
    assert layer.candidates("Q90")["results"] == [first]


def test_a_local_wikidata_fills_in_what_a_dump_lacks(team, tmp_path):
    (tmp_path / "de.csv").write_text("id\nKöln\n")
    (tmp_path / "items.csv").write_text("id,type,dewiki,enwiki\nQ365,LOC,Köln,Cologne\n")
    command("kb", "import", "dewiki", tmp_path / "de.csv")
    command("kb", "import", "wikidata", tmp_path / "items.csv")
    team.add(document("d", "Köln", "de"))
    (found,) = team.owner.take().candidates("koln")["results"]
    assert (found["links"], found["type"]) == (
        {"dewiki": "Köln", "enwiki": "Cologne", "wikidata": "Q365"},
        "LOC",
    )


def test_a_surname_finds_the_person_named_above(team, layer):
    other = team.join("b").take()
    assert labels(layer, "Curie")[0] == "Curie (unit)"
    layer.edit(after=mention(0, 11, "PER", **MARIE))
    assert labels(layer, "Curie")[:2] == ["Marie Curie", "Curie (unit)"]
    assert labels(layer, "MC")[0] == "Marie Curie"
    assert labels(layer, "Paris")[0] == "Paris"
    assert labels(other, "Curie")[0] == "Curie (unit)"


def test_a_chinese_short_form_finds_the_name_above_in_either_script(team):
    team.add(document("d", "曼彻斯特联队。曼聯。", "zh"))
    layer = team.owner.take()
    layer.edit(after=mention(0, 6, zhwiki="曼彻斯特联足球俱乐部"))
    assert layer.candidates("曼聯")["results"][0]["source"] == "document"


def test_an_exact_title_is_offered_among_many_better_known_namesakes(team, tmp_path):
    rivals = [{"id": f"Arena ({number})", "names": {"Arena": 100}} for number in range(20)]
    (tmp_path / "kb.jsonl").write_text(jsonl({"id": "Arena"}, *rivals))
    command("kb", "import", "enwiki", tmp_path / "kb.jsonl")
    team.add(document("d", "Arena"))
    layer = team.owner.take()
    assert "Arena" in labels(layer, "Arena")
    assert labels(layer, "arena", typed=True)[0] == "Arena"


def test_an_old_title_and_its_target_agree_and_a_disambiguation_page_is_refused(team, tmp_path):
    pages = [
        dumps.page("Poznań", "A city.", id=1),
        dumps.page("Posen", "#REDIRECT [[Poznań]]", id=2, redirect="Poznań"),
        dumps.page("Posen (disambiguation)", "* [[Poznań]]\n{{disambiguation}}", id=3),
    ]
    command("kb", "build", "enwiki", dumps.write(tmp_path / "dump.xml.bz2", dumps.xml(pages)))
    work = {name: [mention(0, 5, enwiki=name)] for name in ("Posen", "Poznań")}
    team.add(document("d", "Posen", annotations=work))
    command("vote", "news")
    assert command("agreement", "news", "--json")["linking"]["observed"] == 1
    assert team.gold() == [mention(0, 5, enwiki="Poznań")]
    layer = team.owner.take()
    assert labels(layer, "Posen (disambiguation)", typed=True) == ["Poznań"]
    layer.edit(after=mention(0, 5, enwiki="Posen (disambiguation)"), status=400)


def test_an_article_and_its_item_are_one_entity(team, enwiki):
    work = {"a": [mention(0, 5, enwiki="Paris")], "b": [mention(0, 5, wikidata="Q90")]}
    team.add(document("d", "Paris", annotations=work))
    command("vote", "news")
    assert (team.gold(), team.disputes()) == ([mention(0, 5, **CITY)], [])
    assert command("agreement", "news", "--json")["linking"]["observed"] == 1


def test_correcting_the_gold_teaches_a_curators_own_editor_nothing(team):
    team.add(document("d", "Paris", mentions=[mention(0, 5, enwiki="Answer")]))
    team.gold_layer().edit(mention(0, 5, enwiki="Answer"), mention(0, 5, "LOC", enwiki="Answer"))
    layer = team.owner.take()
    assert (suggested(layer), labels(layer, "Paris")) == ([], ["Paris"])


def test_a_title_that_the_index_lacks_is_offered_only_when_typed(layer):
    assert (labels(layer, "Zzyzx"), labels(layer, "Zzyzx", typed=True)) == ([], ["Zzyzx"])


def test_suggestions_count_for_nothing_until_accepted(team, layer):
    assert suggested(layer)[:2] == [("Marie Curie", "Marie Curie"), ("Paris", "Paris")]
    team.settings(annotators_per_text=1)
    accepted = mention(0, 11, "PER", **MARIE) | {"suggested": True}
    layer.finish(accepted)
    assert team.documents(with_annotations=True)[0]["texts"][0]["annotations"] == {"a": [accepted]}
    assert team.gold() == [mention(0, 11, "PER", **MARIE)]


def test_suggestions_come_from_ones_own_work_and_never_from_anothers(team, layer):
    team.settings(suggestions="own")
    other = team.join("b").take()
    layer.edit(after=mention(17, 22, "LOC", **CITY))
    assert (suggested(layer), suggested(other)) == ([("Paris", "Paris")], [])
    layer.finish(mention(24, 29, "PER", **MARIE))
    other.finish()
    assert (suggested(layer.person.take()), suggested(other.person.take())) == (
        [("Curie", "Marie Curie")],
        [],
    )


def test_suggestions_can_be_turned_off(team, layer):
    layer.edit(after=mention(17, 22, "LOC", **CITY))
    team.settings(suggestions="off")
    assert suggested(layer) == []


def test_a_dismissal_lasts_until_it_is_undone(layer):
    before = suggested(layer)
    undo = layer.edit(undoes=layer.edit(dismiss=[0, 11])["key"])
    assert suggested(layer) == before
    layer.edit(undoes=undo["key"])
    assert (suggested(layer), layer.mentions) == (before[1:], [])


def test_a_removed_mention_is_not_suggested_again(layer):
    before = suggested(layer)
    layer.edit(after=mention(0, 11))
    layer.edit(before=mention(0, 11))
    assert suggested(layer) == before[1:]


def test_comments_reach_curators_and_stay_out_of_the_gold(team, layer):
    team.settings(annotators_per_text=2)
    said = {"unsure": True, "comment": "The <b>city</b>?"}
    layer.finish(mention(17, 22, **CITY) | said)
    team.join("b").take().finish()
    (remark,) = team.owner.api("GET", f"{CORPUS}/comments")["results"]
    assert (remark["annotator"], remark["words"], remark["comment"]) == ("a", "Paris", said["comment"])
    assert b"The &lt;b&gt;city" in team.owner.get("/c/news/comments/").content
    (dispute,) = team.disputes()
    assert dispute["remarks"] == {"a": "Unsure. The <b>city</b>?"}
    team.owner.api("POST", f"{CORPUS}/disputes/{dispute['id']}/decision", {"mentions": [layer.mentions[0]]})
    assert team.gold() == [mention(17, 22, **CITY)]


def test_guidelines_are_markdown_without_html(team, layer):
    team.settings(
        guidelines="Mark **names**. <script>x</script> [a](javascript:x) ![b](http://example.org/b.png)"
    )
    page = layer.person.get(f"/layers/{layer.pk}/").content.decode()
    assert "<strong>names</strong>. &lt;script&gt;" in page
    assert 'href="javascript' not in page
    assert "<img" not in page
