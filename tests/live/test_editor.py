from functools import partial

import pytest
from playwright.sync_api import expect

from tests.live.helpers import Caller, Editor, eventually
from tests.support import document, mention


@pytest.fixture(scope="module")
def owner(site):
    return Caller(site, site.setup_url, "owner")


@pytest.fixture
def edit(site, owner, new_page):
    def open_editor(text, language="en"):
        slug = owner.corpus(document("d", text, language))
        owner.api("PATCH", f"corpora/{slug}/settings", {"suggestions": "off"})
        layer = owner.api("POST", f"corpora/{slug}/next")["layer"]
        page = owner.sign_in(new_page())
        page.goto(f"{site.url}/layers/{layer}/")
        return Editor(page)

    return open_editor


def mark_bare(editor, words, **options):
    editor.drag(words, **options)
    editor.page.keyboard.press("Enter")


def second_tab(editor):
    page = editor.page.context.new_page()
    page.goto(editor.page.url)
    return Editor(page)


@pytest.mark.parametrize(
    ("text", "words", "start", "end"),
    [
        ("😀 Paris", "Paris", 2, 7),
        ("𠮷野家 Tokyo", "Tokyo", 4, 9),
        ("👩\u200d🚒 in Oslo", "Oslo", 7, 11),
        ("Cafe\u0301 Paris", "Paris", 6, 11),
        ("A.\r\nParis", "Paris", 4, 9),
        ("In New  York", "New  York", 3, 12),
        ("</script><b>Rome</b>", "Rome", 12, 16),
    ],
    ids=ascii,
)
def test_a_selection_is_saved_in_code_points_and_lit_after_a_reload(edit, text, words, start, end):
    editor = edit(text)
    mark_bare(editor, words)
    assert editor.saved() == [mention(start, end)]
    editor.page.reload()
    assert editor.lit(f"{start}-{end}") == editor.edges(words)


def test_a_selection_never_ends_inside_a_grapheme(edit):
    editor = edit("Cafe\u0301 Paris")
    editor.page.get_by_label("Snap to words").uncheck()
    editor.page.mouse.move(*(editor.boxes("C")["first"][axis] for axis in "xy"))
    editor.page.mouse.down()
    editor.page.evaluate(
        "() => { const n = text.firstChild.firstChild; getSelection().setBaseAndExtent(n, 0, n, 4) }"
    )
    editor.page.mouse.up()
    editor.page.keyboard.press("Enter")
    assert editor.saved() == [mention(0, 5)]


def test_spaces_are_trimmed_and_alone_make_nothing(edit):
    editor = edit("a    b Paris c")
    mark_bare(editor, "    ")
    expect(editor.page.locator("#picker")).to_be_hidden()
    mark_bare(editor, " Paris ")
    assert editor.saved() == [mention(7, 12)]


@pytest.mark.parametrize(
    ("language", "text", "words", "ends"),
    [
        ("ar", "زار الوزير أمس مدينة القاهرة القديمة", "مدينة القاهرة", "left"),
        ("he", "אני גר בעיר New York היום", "בעיר New", "right"),
    ],
)
def test_right_to_left_text_is_lit_exactly_and_not_disturbed(edit, language, text, words, ends):
    editor = edit(text, language)
    before = editor.edges(text)
    mark_bare(editor, words, starts="right", ends=ends)
    start, end = text.index(words), text.index(words) + len(words)
    assert editor.saved() == [mention(start, end)]
    assert sorted(editor.lit(f"{start}-{end}")) == sorted(editor.edges(words))
    assert editor.edges(text) == before
    assert editor.page.evaluate("text.firstChild.childNodes.length") == 1


def test_a_double_click_takes_a_chinese_word(edit):
    editor = edit("我在北京工作", "zh")
    editor.click("北京", click_count=2)
    editor.page.keyboard.press("Enter")
    assert editor.saved() == [mention(2, 4)]


@pytest.mark.parametrize("letter", ["京", "x"])
def test_a_long_run_without_spaces_wraps(edit, letter):
    editor = edit(letter * 500, "zh")
    assert len(editor.edges(letter * 500)) > 3
    assert editor.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_nested_mentions_are_both_visible_and_selectable(edit):
    editor = edit("Bank of China")
    mark_bare(editor, "China")
    mark_bare(editor, "Bank of China")
    assert (editor.lit("8-13"), editor.lit("0-13")) == (editor.edges("China"), editor.edges("Bank of China"))
    for expected in ("China", "Bank of China"):
        editor.click("China")
        expect(editor.page.locator("#picker-words")).to_have_text(expected)
        editor.page.wait_for_timeout(600)  # or the next click would be a double click


def test_an_entity_used_before_takes_one_key(edit):
    editor = edit("Goethe wrote. Then Goethe slept.")
    editor.mark("Goethe", "PER", "Q5879")
    editor.saved()
    editor.drag("Goethe", nth=1)
    editor.page.keyboard.press("1")
    expect(editor.page.locator("#picker")).to_be_hidden()
    assert editor.saved()[1] == mention(19, 25, "PER", wikidata="Q5879")


def test_undo_and_redo_outlive_a_reload(edit):
    editor = edit("Paris")
    editor.mark("Paris", "LOC", None)
    editor.saved()
    editor.page.reload()
    editor.page.get_by_role("button", name="Undo").click()
    assert editor.saved() == [mention(0, 5, "LOC")]
    editor.page.keyboard.press("Control+z")
    assert editor.saved() == []
    editor.page.reload()
    editor.page.get_by_role("button", name="Redo").click()
    assert editor.saved() == [mention(0, 5, "LOC")]


def test_two_tabs_never_overwrite_each_other(edit):
    one = edit("Paris and Oslo")
    mark_bare(one, "Paris")
    one.saved()
    two = second_tab(one)
    two.page.route("**/api/layers/*", lambda route: route.abort())  # so that it cannot catch up
    one.mark("Paris", "LOC", "Paris")
    mark_bare(one, "and")
    one.saved()
    mark_bare(two, "Oslo")
    two.saved()
    two.page.unroute("**/api/layers/*")
    two.click("Paris")
    two.page.keyboard.press("Shift+Digit1")
    expect(two.page.get_by_role("alert")).to_contain_text("“Paris” was changed in another tab")
    expect(two.page.locator("#mention-count")).to_have_text("3 mentions")
    assert two.saved() == [mention(0, 5, "LOC", enwiki="Paris"), mention(6, 9), mention(10, 14)]


def test_edits_survive_a_lost_connection_and_a_closed_tab_exactly_once(edit):
    editor = edit("Paris and Oslo")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    editor.page.route("**/edits", lose_the_answer)
    mark_bare(editor, "Paris")
    mark_bare(editor, "Oslo")
    expect(editor.page.locator("#saving")).to_contain_text("2 changes not saved yet")
    context, url = editor.page.context, editor.page.url
    editor.page.unroute_all(behavior="ignoreErrors")
    context.set_offline(True)
    editor.page.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(url)
    assert Editor(page).saved() == [mention(0, 5), mention(10, 14)]
    assert page.request.get(url.replace("/layers/", "/api/layers/") + "edits").json()["count"] == 2


def test_highlights_stay_on_their_words_while_paragraphs_are_laid_out(site, owner, new_page):
    lines = [f"Place{number:03} " + "words " * (number * 37 % 200) for number in range(200)]
    text = "\n".join(lines)
    starts = [text.index(line) for line in lines]
    slug = owner.corpus(document("d", text, mentions=[mention(start, start + 8) for start in starts]))
    page = owner.sign_in(new_page())
    page.goto(f"{site.url}/layers/{owner.api('GET', f'corpora/{slug}/layers')['results'][0]['id']}/")
    editor = Editor(page)

    def is_lit(number):
        marks = page.locator(f'.mark[data-span^="{starts[number]}-"]')
        tops = marks.evaluate_all(
            "(marks) => marks.map((mark) => Math.round(mark.getBoundingClientRect().top))"
        )
        return tops == [round(editor.boxes(f"Place{number:03}")["first"]["top"])]

    for number in (150, 70, 199):
        page.locator("#text div").nth(number).evaluate("(line) => line.scrollIntoView({block: 'center'})")
        eventually(partial(is_lit, number), 10)
    assert page.locator(".mark").count() < 50


def test_a_long_text_is_lit_wherever_it_is_scrolled_to(site, owner, new_page):
    marks = [mention(start, start + 4) for start in range(0, 50_000, 10)]
    slug = owner.corpus(document("d", "Oslo fjord" * 5000, mentions=marks))
    page = owner.sign_in(new_page())
    page.goto(f"{site.url}/layers/{owner.api('GET', f'corpora/{slug}/layers')['results'][0]['id']}/")
    expect(page.locator('.mark[data-span="0-4"]')).to_be_visible()
    assert page.locator(".mark").count() < 500
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(page.locator('.mark[data-span="49990-49994"]').first).to_be_in_viewport()


def test_edits_wait_for_a_text_that_was_finished_elsewhere(edit, owner):
    editor = edit("Paris")
    owner.api("POST", f"layers/{editor.page.url.split('/')[-2]}/finish")
    mark_bare(editor, "Paris")
    expect(editor.page.locator("#saving")).to_contain_text("1 change not saved yet: reopen")
    editor.page.get_by_role("button", name="Reopen").click()
    assert editor.saved() == [mention(0, 5)]


def test_linking_goes_on_without_a_connection(edit):
    editor = edit("Paris")
    editor.page.context.set_offline(True)
    editor.mark("Paris", "LOC", "Q90")
    editor.page.context.set_offline(False)
    assert editor.saved() == [mention(0, 5, "LOC", wikidata="Q90")]


def test_finishing_an_untouched_text_is_questioned(edit):
    editor, questions = edit("Paris"), []
    editor.page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    editor.press("Control+Enter")
    mark_bare(editor, "Paris")
    assert (editor.saved(), questions) == ([mention(0, 5)], ["Nothing is marked. Finish this text anyway?"])


def test_a_comment_is_saved_while_it_is_typed(edit):
    editor = edit("Paris")
    editor.drag("Paris")
    editor.press("Control+m")
    editor.page.keyboard.type("Which ")
    eventually(editor.saved, 10)
    editor.page.keyboard.type("one?")
    editor.page.reload()
    assert editor.saved() == [mention(0, 5) | {"comment": "Which one?"}]
