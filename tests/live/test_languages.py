"""Parallel corpora in Chromium, through a real worker."""

import json

import pytest
from playwright.sync_api import expect

from annotator.sample.loading import marked, sample_read
from tests.live.helpers import Caller, Editor, eventually
from tests.live.parallel import Parallel
from tests.site.parallel import STORY, marked_words, story
from tests.support import document, jsonl

SAMPLE = sample_read()
TEXTS = {tag: marked(markup) for tag, markup in SAMPLE["stories"]["interest-rates"]["texts"].items()}


@pytest.fixture(scope="module")
def owner(site):
    return Caller(site, site.setup_url, "owner")


def member(owner, slug, name):
    return Caller(owner.site, owner.api("POST", f"corpora/{slug}/invitations", {})["url"], name)


def aligned(owner, *documents):
    slug = owner.corpus(*documents)
    eventually(lambda: owner.api("GET", f"corpora/{slug}/alignments")["count"])
    return slug, owner.api("GET", f"corpora/{slug}/documents")["results"][0]["id"]


def wikidata_import(owner):
    """The sample's entities, with their titles in each language."""
    entities = [
        {"id": entity["wikidata"], "label": entity["en"], "type": entity["type"]}
        | {"same_as": {f"{tag}wiki": entity[tag] for tag in TEXTS}}
        for entity in SAMPLE["entities"].values()
        if "wikidata" in entity
    ]
    files = {"files": ("kb.jsonl", jsonl(*entities))}
    owner.wait(
        owner.api("POST", "knowledge-base/imports", files=files, data={"name": "wikidata", "kind": "list"})
    )


def review(view, language):
    """Correct what is not on the right words, and accept the rest with one key a sentence."""
    (content, marks), (english, sources) = TEXTS[language], TEXTS["en"]
    items = view.projected
    for group in sorted({item["group"] for item in items}):
        for item in (item for item in items if item["group"] == group):
            source = next(mark for mark in sources if [mark.start, mark.end] == item["source"])
            nth = [mark for mark in sources if mark.entity == source.entity].index(source)
            right = [mark for mark in marks if mark.entity == source.entity][nth]
            if item["state"] != "open" or (item["mention"]["start"], item["mention"]["end"]) != right[:2]:
                view.at(1, group).select(content[right.start : right.end])
                hint = view.page.locator(".candidate", has_text=f"“{english[source.start : source.end]}” in")
                view.press(hint.locator("kbd").inner_text())
        view.press("Enter")
    expect(view.page.locator("#row-about")).to_have_text("That was the last sentence.")
    view.press("Control+Enter")


def test_a_document_goes_from_english_to_five_languages_with_full_parity(owner, new_page, capsys):
    wikidata_import(owner)
    texts = [{"language": tag, "text": content} for tag, (content, _) in TEXTS.items()]
    slug, _ = aligned(owner, {"id": "rates", "texts": texts})
    owner.api("PATCH", f"corpora/{slug}/settings", {"chain": True, "annotators_per_text": 1})
    page = member(owner, slug, "volunteer").sign_in(new_page())
    page.goto(f"{owner.site.url}/c/{slug}/")
    page.get_by_role("button", name="Start annotating").click()
    editor, (english, marks) = Editor(page), TEXTS["en"]
    for mark in marks:
        editor.drag(english[mark.start : mark.end])
        page.keyboard.insert_text(SAMPLE["entities"][mark.entity]["wikidata"])
        editor.press("Enter")
        expect(page.locator("#picker")).to_be_hidden()
    with page.expect_navigation():
        editor.press("Control+Enter")
    curator = owner.sign_in(new_page())
    eventually(
        lambda: {job["state"] for job in owner.api("GET", f"corpora/{slug}/jobs")["results"]} == {"done"}
    )
    page.goto(f"{owner.site.url}/c/{slug}/")
    page.get_by_role("button", name="annotating").click()
    actions = 0
    for language in list(TEXTS)[1:]:
        expect(page.locator("#text")).to_have_attribute("lang", language)
        view = Parallel(page)
        review(view, language)
        actions += view.actions
    expect(page.get_by_text("You have finished 6 texts")).to_be_visible()

    curator.goto(f"{owner.site.url}/c/{slug}/languages/")
    expect(curator.get_by_role("heading", name="Parity holds in all 3 aligned groups")).to_be_visible()
    expect(curator.locator(".spot.equal")).to_have_count(6)
    for text in json.loads(owner.download(slug))["texts"]:
        language = text["language"]
        assert [(m["start"], m["end"], m["links"][f"{language}wiki"]) for m in text["mentions"]] == [
            (mark.start, mark.end, SAMPLE["entities"][mark.entity][language])
            for mark in sorted(TEXTS[language][1])
        ]
    mentions = 5 * len(marks)
    with capsys.disabled():
        print(f"\nReview: {actions} actions for {mentions} mentions, {actions / mentions:.2f} a mention")
    assert actions < 2 * mentions, "marking from scratch takes two actions a mention"


def test_the_map_leads_to_the_sentence_and_each_column_is_an_editor(owner, new_page):
    record = story(gold=STORY, languages=STORY)
    del record["texts"][2]["mentions"][3]
    slug, _ = aligned(owner, record)
    page = owner.sign_in(new_page())
    page.goto(f"{owner.site.url}/c/{slug}/languages/")
    page.get_by_role("link", name="1 to mend").click()
    view = Parallel(page)
    expect(page.locator(".group.current")).to_contain_text(
        "“Italy”: once in English, German; missing in Spanish."
    )
    view.at(0, 2).point("Oslo")
    expect(page.locator(".mark.lit")).to_have_count(3)

    view.at(2, 1).select("Italia")
    page.keyboard.insert_text("https://en.wikipedia.org/wiki/Italy")
    view.press("Enter", "Shift+3")
    expect(page.locator(".note")).to_have_count(0)
    view.at(1, 0).click("Oslo")
    view.press("Delete")
    expect(page.locator("#group-0 .note")).to_contain_text("missing in German")
    view.press("Control+z")
    expect(page.locator(".note")).to_have_count(0)
    assert marked_words(json.loads(owner.download(slug))["texts"][2])[3] == "Italia"


def test_the_switch_shows_strict_and_a_mention_can_override_the_rule(owner, new_page):
    slug = owner.corpus(story(languages=["en"]))
    page = owner.sign_in(new_page())
    page.goto(f"{owner.site.url}/layers/{owner.api('GET', f'corpora/{slug}/layers')['results'][0]['id']}/")
    editor = Editor(page)
    page.get_by_label("Variant to show").select_option("strict")
    expect(page.locator("#mention-count")).to_have_text("4 strict of 5 mentions")
    expect(page.locator(".mark.faint")).to_have_count(1)
    editor.click("Italy")
    editor.press("Control+i")
    expect(page.locator("#mention-count")).to_have_text("5 strict of 5 mentions")
    editor.saved()
    assert len(json.loads(owner.download(slug, variant="strict"))["texts"][0]["mentions"]) == 5


def test_a_curator_moves_splits_rewords_and_leaves_out_sentences(owner, new_page):
    record = story(gold=STORY)
    record["texts"][1] = {
        "language": "de",
        "text": "😀 Ada Orr flog\r\n2019 nach Oslo. Sie ging zur Bank. Oslo hatte 31 Tage.",
    }
    record["texts"][1]["sentences"] = [[0, 31], [32, 50], [51, 70]]
    slug, pk = aligned(owner, record | {"alignment": [{"en": [n], "de": [n]} for n in range(3)]})
    page = owner.sign_in(new_page())
    page.goto(f"{owner.site.url}/c/{slug}/documents/{pk}/sentences/")
    page.locator("#group-1 [lang=de]").get_by_label("Move down").click()
    expect(page.locator("#group-1")).to_contain_text("No sentence")
    page.get_by_role("button", name="Undo the correction").click()
    expect(page.locator("#group-1")).to_contain_text("Sie ging zur Bank.")

    page.get_by_role("button", name="Ada Orr flog").click()
    page.locator("#wording").evaluate("(field) => field.setSelectionRange(21, 21)")
    page.get_by_role("button", name="Split at the cursor").click()
    expect(page.locator("#group-0 [lang=de] .words").last).to_have_text("nach Oslo.")
    page.get_by_role("button", name="She joined").click()
    page.locator("#wording").fill("Ada Orr joined the Bank of Italy.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("del").first).to_have_text("She joined the Bank of Italy.")
    page.locator("#group-0").get_by_role("button", name="Leave out").click()
    expect(page.get_by_text("2 mentions set aside")).to_be_visible()
    english, german = json.loads(owner.download(slug))["texts"]
    assert marked_words(english) == ["Bank of Italy", "Italy", "Oslo"]
    assert german["text"] == "Sie ging zur Bank. Oslo hatte 31 Tage."


def test_mentions_are_lit_on_the_right_words_when_sentences_are_out_of_order(owner, new_page):
    crossed = [{"en": [0], "de": [2]}, {"en": [1], "de": [1]}, {"en": [2], "de": [0]}]
    slug, pk = aligned(owner, story(gold=STORY) | {"alignment": crossed})
    page = owner.sign_in(new_page())
    page.goto(f"{owner.site.url}/c/{slug}/documents/{pk}/")
    view = Parallel(page).at(1, 2)
    assert view.lit("23-27") == view.edges("Oslo")
    view.select("flog")
    view.press("0", "Escape")
    expect(page.locator("#saving")).to_have_text("All saved")
    assert marked_words(json.loads(owner.download(slug))["texts"][1])[:2] == ["Ada Orr", "flog"]


def test_a_translation_is_written_across_a_lost_connection_and_approved(owner, new_page):
    slug = owner.corpus(document("d", "Ada left. Oslo was cold."))
    curator = owner.sign_in(new_page())
    curator.goto(f"{owner.site.url}/c/{slug}/languages/")
    curator.get_by_role("link", name="Ask members to translate").click()
    curator.get_by_label("Into").fill("zh")
    curator.get_by_role("button", name="Ask for them").click()
    expect(curator.get_by_text("can now take 1 translation")).to_be_visible()

    page = member(owner, slug, "translator").sign_in(new_page())
    page.goto(f"{owner.site.url}/c/{slug}/")
    page.get_by_role("button", name="Translate").click()
    expect(page.get_by_label("Sentence 1")).to_be_focused()
    page.context.set_offline(True)
    page.keyboard.insert_text("艾达走了。")
    page.keyboard.press("Enter")
    page.keyboard.insert_text("奥斯陆很冷。")
    expect(page.locator("#saving")).to_contain_text("not saved yet")
    page.context.set_offline(False)
    page.get_by_role("button", name="Hand it in").click()
    expect(page.get_by_text("No more Chinese translations")).to_be_visible()

    curator.get_by_role("link", name="Overview").click()
    curator.get_by_role("button", name="Review").click()
    curator.get_by_label("Sentence 1").fill("艾达离开了。")
    curator.get_by_role("button", name="Approve").click()
    expect(curator.get_by_text("No more Chinese translations")).to_be_visible()
    assert json.loads(owner.download(slug))["texts"][1]["text"] == "艾达离开了。奥斯陆很冷。"


def test_a_review_follows_an_edit_of_its_text(owner, new_page):
    slug, pk = aligned(owner, story())
    owner.api("PATCH", f"corpora/{slug}/settings", {"chain": True, "annotators_per_text": 1})
    layer = eventually(lambda: owner.api("POST", f"corpora/{slug}/next")["layer"])
    page, url = owner.sign_in(new_page()), f"corpora/{slug}/documents/{pk}"
    page.goto(f"{owner.site.url}/layers/{layer}/")
    view = Parallel(page)
    edit = {"action": "reword", "language": "de", "sentence": 0, "text": "Dann flog Ada Orr 2019 nach Oslo."}
    owner.api("POST", f"{url}/changes", edit | {"version": owner.api("GET", f"{url}/alignment")["version"]})
    with page.expect_navigation():
        view.press("Enter")
    Parallel(page).press("Enter", "Enter", "Enter")
    with page.expect_navigation():
        view.press("Control+Enter")
    german = json.loads(owner.download(slug))["texts"][1]
    assert marked_words(german) == ["Ada Orr", "Oslo", "Bank von Italien", "Italien", "Oslo"]
