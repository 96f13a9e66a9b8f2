"""A campaign in Chromium, through a real worker."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.live.helpers import PASSWORD, Caller, Editor
from tests.support import document, mention

TEXT = "Paris and Oslo and Paris"
GOLD = [mention(0, 5, "LOC", enwiki="Paris"), mention(10, 14, "LOC", enwiki="Oslo")]


@pytest.fixture(scope="module")
def owner(site):
    return Caller(site, site.setup_url, "owner")


def invitation(owner, slug):
    return owner.api("POST", f"corpora/{slug}/invitations", {})["url"]


def finish(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Finish and go on").click()


def test_a_volunteer_agrees_practises_fails_the_test_and_then_passes_it(owner, new_page):
    slug = owner.corpus(
        *(document(key, "Paris and Oslo", mentions=GOLD) for key in "pt"), document("w", "Rome")
    )
    curator, home = owner.sign_in(new_page()), f"{owner.site.url}/c/{slug}"
    curator.goto(f"{home}/settings/")
    curator.get_by_role("button", name="Use the strict ones").click()
    curator.get_by_role("button", name="Save").click()
    curator.goto(f"{home}/campaign/rules/")
    curator.get_by_label("Licence").fill("CC BY 4.0")
    curator.get_by_role("button", name="Save").click()
    curator.get_by_role("link", name="Training").click()
    for key, purpose in (("p", "practice"), ("t", "test")):
        curator.get_by_label("Document").fill(key)
        curator.get_by_label("Use it for").select_option(purpose)
        with curator.expect_navigation():
            curator.get_by_role("button", name="Add").click()

    page = new_page()
    page.goto(invitation(owner, slug))
    for label, value in {"Username": "newcomer", "Password": PASSWORD, "Password again": PASSWORD}.items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_role("button", name="Create account").click()
    expect(page.get_by_role("heading", name="What to mark")).to_be_visible()
    page.get_by_label("I agree").check()
    page.get_by_role("button", name="Go on").click()
    page.get_by_role("button", name="Practise").click()
    Editor(page).mark("Paris", "LOC", "Paris")
    finish(page)
    expect(page.locator(".case", has_text="You missed this")).to_contain_text("Oslo")
    page.get_by_role("button", name="Go on").click()
    Editor(page).mark("Paris", "LOC", "Paris")
    finish(page)
    expect(page.get_by_text("You scored 66.7% in the test, and need 80%")).to_be_visible()
    curator.get_by_role("link", name="Progress").click()
    expect(curator.get_by_role("row", name="newcomer")).to_contain_text("Has not passed the en test")

    page.get_by_role("button", name="Take the test again").click()
    Editor(page).mark("Oslo", "LOC", "Oslo")
    finish(page)
    expect(page.get_by_text("You passed the English test with 100.0%")).to_be_visible()
    page.get_by_role("button", name="Start annotating").click()
    expect(page.locator("#text")).to_have_text("Rome")
    page.get_by_role("button", name="Skip").click()
    expect(page.get_by_role("row", name="Skipped")).to_be_visible()


def test_two_stages_with_a_dispute_in_each_and_a_second_vote(owner, new_page):
    slug = owner.corpus(document("d", TEXT))
    owner.api("PATCH", f"corpora/{slug}/settings", {"two_stages": True, "annotators_per_text": 2})
    home, curator = f"{owner.site.url}/c/{slug}/", owner.sign_in(new_page())
    pages = [Caller(owner.site, invitation(owner, slug), name).sign_in(new_page()) for name in ("one", "two")]

    def start(page):
        page.goto(home)
        page.get_by_role("button", name="Start annotating").click()
        return Editor(page)

    for page, names in zip(pages, (["Paris", "Oslo"], ["Paris"]), strict=True):
        editor = start(page)
        for name in names:
            editor.drag(name)
            expect(page.locator("#search")).to_be_hidden()
            editor.press("3", "=")
        finish(page)
    curator.goto(f"{home}disputes/")
    expect(curator.locator("mark")).to_have_text("Oslo")
    curator.keyboard.press("0")
    expect(curator.get_by_text("Settled 1 dispute")).to_be_visible()
    curator.keyboard.press("z")
    expect(curator.locator("mark")).to_have_text("Oslo")
    curator.keyboard.press("1")
    expect(curator.get_by_role("heading", name="No open disputes")).to_be_visible()

    for page, oslo in zip(pages, ("Oslo", "Oslo, Minnesota"), strict=True):
        editor = start(page)
        for words, link in (("Paris", "Paris"), ("Oslo", oslo)):
            expect(page.locator("#picker-words")).to_have_text(words)
            page.keyboard.insert_text(link)
            editor.press("Enter")
        expect(page.locator("#picker-words")).to_have_text("Paris")
        editor.press("1")
        expect(page.locator("#picker")).to_be_hidden()
        finish(page)
    curator.reload()
    curator.keyboard.press("d")
    curator.keyboard.type("Is it in Norway?\n")
    expect(curator.locator(".thread")).to_contain_text("Is it in Norway?")
    curator.keyboard.press("Escape")
    curator.keyboard.press("v")
    expect(curator.get_by_role("link", name="1 in a second vote")).to_be_visible()
    for page in pages:
        page.goto(home)
        page.get_by_role("link", name="Vote").click()
        expect(page.get_by_text("Is it in Norway?")).to_be_visible()
        page.locator(".choice").filter(has_not_text="Minnesota").get_by_role("button").click()
        expect(page.get_by_text("Your vote has been counted")).to_be_visible()
    assert json.loads(owner.download(slug))["texts"][0]["mentions"] == [
        *GOLD,
        GOLD[0] | {"start": 19, "end": 24},
    ]
    pages[1].get_by_role("link", name="Compare with the gold").first.click()
    expect(pages[1].locator(".case")).to_contain_text("The gold has another link")


def test_each_text_gets_its_number_of_annotators_when_all_ask_at_once(owner):
    slug = owner.corpus(*(document(str(number), "Oslo") for number in range(3)))
    owner.api("PATCH", f"corpora/{slug}/settings", {"annotators_per_text": 2})
    link = invitation(owner, slug)
    people = [Caller(owner.site, link, f"crowd-{number}") for number in range(8)]
    with ThreadPoolExecutor(16) as pool:
        taken = list(pool.map(lambda person: person.api("POST", f"corpora/{slug}/next")["layer"], people * 2))
    layers = owner.api("GET", f"corpora/{slug}/layers")["results"]
    assert set(taken) - {None} == {layer["id"] for layer in layers}
    assert len({layer["name"] for layer in layers}) == len(layers) == 6
    assert {[other["text_id"] for other in layers].count(layer["text_id"]) for layer in layers} == {2}
