import pytest

from corpora.models import Membership
from tests.site.helpers import CORPUS, run_jobs
from tests.site.parallel import Document
from tests.support import document

FRENCH = ["Ada partit. Elle était seule.", "Oslo était froide."]


@pytest.fixture(autouse=True)
def _asked(team):
    team.add(document("d", "Ada left alone.\n\nOslo was cold."))
    assert team.owner.api("POST", f"{CORPUS}/translations", {"source": "en", "language": "FR"}) == {
        "count": 1
    }


def take(person, task="write"):
    pk = person.api("POST", f"{CORPUS}/next-translation", {"language": "fr", "task": task})["translation"]
    return pk and f"{CORPUS}/translations/{pk}"


def written(person):
    url = take(person)
    for number, text in enumerate(FRENCH):
        person.api("POST", url, {"sentence": number, "before": "", "text": text})
    person.api("POST", f"{url}/finish")
    return url


def test_a_reviewed_translation_becomes_an_aligned_text_with_its_origin(team):
    writer, reviewer = team.join("writer-name"), team.join("reviewer")
    url = written(writer)
    assert take(writer, "review") is None
    assert len(Document(team).record["texts"]) == 1
    assert take(reviewer, "review") == url
    reviewer.api("POST", url, {"sentence": 1, "before": FRENCH[1], "text": "Il faisait froid à Oslo."})
    assert reviewer.api("GET", url)["translator"] is None
    reviewer.api("POST", f"{url}/finish")
    run_jobs()
    (record,) = team.documents()
    assert record["texts"][1]["text"] == "Ada partit. Elle était seule.\n\nIl faisait froid à Oslo."
    assert record["alignment"] == [{"en": [0], "fr": [0, 1]}, {"en": [1], "fr": [2]}]
    assert record["metadata"]["origin_fr"]["translated_from"] == "en"
    assert b"writer-name" not in team.download()
    kept = team.owner.api("GET", url)
    assert (kept["translator"], kept["reviewer"]) == ("writer-name", "reviewer")
    assert kept["sentences"][1]["handed_in"] == FRENCH[1]


def test_a_translation_with_a_gap_cannot_be_handed_in(team):
    writer = team.join("a")
    assert "Sentence 1" in writer.api("POST", f"{take(writer)}/finish", status=400)["message"]


def test_a_reviewer_sends_it_back_with_a_remark(team):
    writer, reviewer = team.join("a"), team.join("b")
    url = written(writer)
    writer.api("POST", url, {"sentence": 0, "before": FRENCH[0], "text": "x"}, status=409)
    reviewer.api("POST", f"{take(reviewer, 'review')}/give-back", {"remark": "Use the name."})
    assert take(writer) == url
    assert writer.api("GET", url)["remark"] == "Use the name."


def test_two_tabs_do_not_overwrite_each_other_and_a_repeat_is_harmless(team):
    writer = team.join("a")
    url, edit = take(writer), {"sentence": 0, "before": "", "text": "Un"}
    writer.api("POST", url, edit)
    writer.api("POST", url, edit)
    writer.api("POST", url, edit | {"text": "Deux"}, status=409)


def test_one_person_has_it_at_a_time_and_what_they_leave_is_kept(team):
    first, second = team.join("a"), team.join("b")
    url = take(first)
    first.api("POST", url, {"sentence": 0, "before": "", "text": "Un"})
    assert take(second) is None
    second.api("GET", url, status=404)
    assert team.owner.api("DELETE", f"{CORPUS}/translations?language=fr") == {"count": 0}
    team.owner.api("DELETE", f"{CORPUS}/members/{Membership.objects.get(user=first.user).pk}")
    assert second.api("GET", take(second))["sentences"][0]["text"] == "Un"


def test_an_imported_translation_makes_the_task_needless(team):
    team.add(document("d", "Ada partit seule.\n\nOslo était froide.", "fr"))
    assert take(team.join("a")) is None


def test_a_translation_follows_a_curators_edits_of_its_source(team):
    team.add(document("d", "Ada ging allein.\n\nOslo war kalt.", "de"))
    writer, reviewer, source = team.join("a"), team.join("b"), Document(team)
    url = written(writer)
    source.change("leave_out", group=0)
    source.change("reword", language="en", sentence=0, text="Bergen was cold.")
    shown = reviewer.api("GET", take(reviewer, "review"))["sentences"]
    assert [(item["source"], item["source_was"]) for item in shown] == [
        (None, None),
        ("Bergen was cold.", "Oslo was cold."),
    ]
    reviewer.api("POST", f"{url}/finish")
    run_jobs()
    assert (source.text("fr")["text"], source.groups) == (FRENCH[1], [{"en": [0], "de": [0], "fr": [0]}])


def test_nobody_reviews_what_they_wrote_a_part_of(team):
    first, second = team.join("a"), team.join("b")
    url = take(first)
    first.api("POST", url, {"sentence": 0, "before": "", "text": FRENCH[0]})
    team.owner.api("POST", f"{url}/release")
    written(second)
    assert take(first, "review") is None


def test_translating_needs_consent_too(team):
    team.settings(licence="CC0")
    team.join("a").api("POST", f"{CORPUS}/next-translation", {"language": "fr"}, status=409)
