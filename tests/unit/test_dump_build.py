import bz2
import gzip
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.kb_dumps import agreement
from knowledge.dumps import build, files, tables, titles
from knowledge.dumps.build import dump_build
from knowledge.identifiers import Link
from knowledge.index import draft
from knowledge.index.reader import Article, Context, Index
from parallink.errors import Refused
from tests.dumps import built, found, page, sql, write, xml
from tests.support import public_data

PAGES = {
    "Paris": "{{Infobox settlement}}\n'''Paris''' is the capital of [[France]]. It is old.\n\nMore.",
    "France": "France is a country. [[Paris]] and [[Lutetia|Paris]] lie on the [[Seine]]. Paris is big.",
    "Paris (band)": "A band from [[Paris]] in [[France]], a [[country]].",
    "Lutetia": "#REDIRECT [[City of Light]]",
    "City of Light": "#redirect [[paris#Names]]",
    "Mercury": "It may be:\n* In [[France]], [[Mercury, Savoie]]\n* [[Quicksilver]], a [[metal]]\n{{dab}}",
    "Quicksilver": "A metal.{{Disambiguation needed}} Not [[Mercury]], nor the band [[Paris (band)|Paris]].",
    "Left Bank": "#REDIRECT [[Paris#Left_Bank]]",
    "Loop": "#REDIRECT [[Pool]]",
    "Pool": "#REDIRECT [[Loop]]",
    "Springs": "* [[France]]",
    "Country": "A country is a country, as any country in the [[Loop]] of country after country.",
}
PROPS = [
    (1, "wikibase_item", "Q90", None),
    (1, "page_image", "a'),(b", 1.5),
    (8, "wikibase_item", "Q768", None),
    (11, "disambiguation", "", None),
]
LANGUAGES = [(1, "zh-yue", "巴黎"), (1, "it", "Parigi"), (2, "de", "Europa#Frankreich"), (99, "de", "X")]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return built(
        tmp_path_factory.mktemp("wiki"), PAGES, sql("page_props", PROPS), sql("langlinks", LANGUAGES)
    )


def entity(index, identifier, kb="enwiki"):
    return index.lookup([Link(kb, identifier)], language="en").get(Link(kb, identifier))


def test_summary(index):
    summary = index.summary

    assert (summary.name, summary.language) == ("enwiki", "en")
    assert (summary.entities, summary.redirects, summary.disambiguation_pages) == (9, 2, 2)


def test_an_entity_has_its_description_type_and_other_ids(index):
    paris = entity(index, "Q90", "wikidata")

    assert (paris.id, paris.description, paris.type) == ("Paris", "Paris is the capital of France.", "LOC")
    assert paris.same_as == {"wikidata": "Q90", "itwiki": "Parigi", "zh_yuewiki": "巴黎"}
    assert entity(index, "parigi", "itwiki") == paris
    assert entity(index, "France").same_as == {}


def test_anchors_are_counted_after_redirects(index):
    assert index.candidates("paris,") == [("Paris", 3), ("Paris (band)", 1)]
    assert index.candidates("Lutetia") == [("Paris", 0)]
    assert index.candidates("Rome") == []


def test_link_probability_is_links_over_occurrences_in_prose(index):
    assert index.link_probability("PARIS") == 4 / 6
    assert index.link_probability("country") == 1 / 7
    assert index.link_probability("capital") is None


def test_canonical_follows_spelling_and_chains_of_redirects(index):
    given_ids = ["lutetia", "City_of_Light", "https://en.wikipedia.org/wiki/Lutetia", "Loop", "no_such"]

    assert [index.canonical(given) for given in given_ids] == ["Paris", "Paris", "Paris", "Loop", "no_such"]


def test_a_redirect_to_a_section_keeps_its_own_item(index):
    bank = entity(index, "Left Bank")

    assert (bank.id, bank.same_as, bank.description) == (
        "Left Bank",
        {"wikidata": "Q768"},
        "Paris § Left Bank",
    )
    assert found(index, "Q768") == ["Left Bank"]


def test_a_disambiguation_page_gives_way_to_its_entries(index):
    listing = entity(index, "Mercury")

    assert listing.disambiguation
    assert [e.id for e in index.entries(listing, language="en", limit=5)] == [
        "Mercury, Savoie",
        "Quicksilver",
    ]
    assert found(index, "mercury") == ["Quicksilver", "Mercury, Savoie"]
    assert found(index, "https://en.wikipedia.org/wiki/Mercury") == ["Mercury, Savoie", "Quicksilver"]
    assert found(index, "Springs") == found(index, "Sprin") == found(index, "Sprongs") == ["France"]


@pytest.mark.parametrize(
    "pasted",
    [
        "q90",
        "https://www.wikidata.org/wiki/Q90",
        "http://www.wikidata.org/entity/Q90",
        " https://en.m.wikipedia.org/wiki/Lutetia ",
        "https://it.wikipedia.org/wiki/Parigi",
        "http://dbpedia.org/resource/Paris",
    ],
)
def test_a_pasted_reference_finds_its_entity(index, pasted):
    assert found(index, pasted)[0] == "Paris"


def test_the_graph_reads_both_ways(index):
    assert index.outlinks("France") == ["Paris", "Seine"]
    assert index.inlinks("Lutetia") == ["France", "Paris (band)"]
    assert index.popularity("Paris") == index.inlink_count("Paris") == 2
    assert (index.outlinks("Rome"), index.inlinks("Rome"), index.popularity("Rome")) == ([], [], None)


def test_prose_and_contexts(index):
    assert index.first_paragraph("Paris") == "Paris is the capital of France. It is old."
    assert index.contexts("Seine", width=7) == [Context("France", 2, "on the ", "Seine", ". Paris")]
    assert len(index.contexts("France")) == 4
    assert index.contexts("France", limit=2) == index.contexts("France")[:2]
    assert next(index.articles()) == Article(
        "Paris", 1, "Paris is the capital of France. It is old.\nMore.", [(24, 30, "France")]
    )


def test_only_names_that_are_often_links_are_suggested(tmp_path):
    text = "[[Seine]], [[Today]]. " + "Today it rains. " * 20
    index = built(tmp_path, {"Weather": text})

    assert [spot.entity.id for spot in index.spot("Today, the Seine.", language="en")] == ["Seine"]


def test_a_page_in_an_excerpt_comes_before_namesakes_outside_it(tmp_path):
    index = built(
        tmp_path, {"Berlin": "[[Berlin (song)|Berlin]], [[Ann (a)|Ann]], [[Ann (b)|Ann]]", "Ann (b)": "."}
    )

    assert found(index, "berlin") == ["Berlin", "Berlin (song)"]
    assert found(index, "Ann") == ["Ann (b)", "Ann (a)"]


def test_a_whole_wiki_drops_its_red_links(tmp_path, monkeypatch):
    monkeypatch.setattr(titles, "WHOLE_WIKI_PAGES", 2)
    index = built(tmp_path, {"Ann": "[[Bob]] and [[Nobody]], [[Bob]].", "Bob": "[[Ann]]"})

    assert (found(index, "Nobody"), index.outlinks("Ann")) == ([], ["Bob"])
    assert [link[2] for link in next(index.articles()).links] == ["Bob", "Bob"]
    assert index.summary.notes == ["Links to pages that do not exist were left out: 1."]


def test_chinese_titles_are_found_in_either_script_whatever_the_header_says(tmp_path):
    pages = {
        "臺灣": "島嶼。[[分類:島]]",
        "寶島": "#重定向 [[台湾]]",
        "中国": "[[台湾]]和[[宝岛]]。臺灣有[[蘋果]]，[[苹果]]。",
        "李娜": "*[[李娜 (歌手)]]\n{{消歧义}}",
    }
    index = built(tmp_path, pages, name="zhwiki", language="en")

    assert index.canonical("台湾") == index.canonical("宝岛") == "臺灣"
    assert index.outlinks("中國") == ["臺灣", "苹果"]
    assert index.link_probability("台灣") == 1 / 2
    assert (found(index, "李娜"), found(index, "島")) == (["李娜 (歌手)"], [])


def test_an_old_history_dump(tmp_path):
    pages = [
        page("Rom", *["Alt [[Falsch]]. " * 2000] * 50, "Neu. [[it:Roma]] [[Spielwiese:A]]", ns=None),
        page("Spielwiese:Rom", "[[Falsch]]", ns=None),
        page("Diskussion:Rom", "[[Falsch]]", ns=1),
        page("Roma", "#ANYWORD [[Rom]]", redirect=""),
    ]
    index = built(tmp_path, pages, name="ours", language="de", namespaces={100: "Spielwiese"})
    rome = entity(index, "roma", "ours")

    assert (index.summary.language, index.summary.entities) == ("de", 1)
    assert (rome.id, rome.description, rome.same_as) == ("Rom", "Neu.", {"itwiki": "Roma"})


def test_parts_are_recognised_by_content(tmp_path):
    first = xml([page("Ann", "[[Bob]]", id=1)]).encode()
    contents = [
        gzip.compress(sql("page_props", [(2, "wikibase_item", "Q2", None)], between=",\n").encode()),
        bz2.compress(first[:200]) + bz2.compress(first[200:]),
        gzip.compress(xml([page("Bob", "He is.", id=2), page("Ann", "Again.")]).encode()),
        sql("pagelinks", [(1, 2)], columns=["pl_from", "pl_target_id"]),
    ]
    paths = [write(tmp_path / f"part{at}", content) for at, content in enumerate(contents)]

    summary = dump_build(name="enwiki", files=[*paths, paths[1]], to=tmp_path / "index")

    index = Index(tmp_path / "index")
    assert (found(index, "Q2"), index.candidates("Bob")) == (["Bob"], [("Bob", 1)])
    assert [note.split(" ")[0] for note in summary.notes] == ["part3", "Pages"]


def test_a_dump_without_articles_gives_an_empty_index(tmp_path):
    index = built(tmp_path, {})

    assert (index.summary.entities, found(index, "Paris"), index.spot("Paris", language="en")) == (0, [], [])


WHOLE = xml(PAGES)
TABLE = sql("langlinks", LANGUAGES)
BAD_FILES = {
    "empty": ("", "dump-unknown"),
    "json": ('{"id": 1}', "dump-unknown"),
    "other XML": ("<html></html>", "dump-unknown"),
    "entities": ('<!DOCTYPE mediawiki [<!ENTITY a "b">]>' + WHOLE, "dump-dtd"),
    "undeclared entity": (WHOLE.replace("More.", "&a;"), "dump-malformed"),
    "unclosed tag": (WHOLE.replace("</title>", "", 1), "dump-malformed"),
    "bad id": (WHOLE.replace("<id>2</id>", "<id>two</id>"), "dump-malformed"),
    "bad UTF-8": (WHOLE.encode().replace(b"More", b"\xff"), "dump-malformed"),
    "cut header": (WHOLE[:90], "dump-truncated"),
    "cut between pages": (WHOLE.removesuffix("</mediawiki>\n"), "dump-truncated"),
    "cut bzip2": (bz2.compress(WHOLE.encode())[:-20], "dump-truncated"),
    "cut gzip": (gzip.compress(WHOLE.encode())[:-20], "dump-truncated"),
    "damaged bzip2": (b"BZh9" + b"x" * 100, "dump-unreadable"),
    "cut SQL": (TABLE[: TABLE.index("Parigi")], "dump-truncated"),
    "bad SQL": (TABLE.replace("'it',", ""), "dump-malformed"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_is_named_and_changes_nothing(tmp_path, case):
    content, code = BAD_FILES[case]
    paths = [write(tmp_path / "good", WHOLE), write(tmp_path / "bad", content)]
    to = write(tmp_path / "index", "the old index")

    with pytest.raises(Refused, match=r"^bad: ") as refusal:
        dump_build(name="enwiki", files=paths, to=to)

    assert refusal.value.code == code
    assert (set(tmp_path.iterdir()), to.read_text()) == ({*paths, to}, "the old index")


def test_sql_alone_and_missing_files_are_refused(tmp_path):
    with pytest.raises(Refused, match="No file is an XML dump"):
        dump_build(name="enwiki", files=[write(tmp_path / "a", TABLE)], to=tmp_path / "index")
    with pytest.raises(Refused, match="gone: the file cannot be read"):
        dump_build(name="enwiki", files=[tmp_path / "gone"], to=tmp_path / "index")


@given(
    st.lists(st.text("aé中'\\\",();\n", min_size=1).filter(lambda title: title == title.strip()), min_size=1),
    st.permutations(range(3)),
    st.sampled_from([",", ",\n"]),
)
def test_sql_values_survive_any_escaping_and_column_order(tmp_path_factory, values, order, between):
    rows = [[(n, "de", value)[at] for at in order] for n, value in enumerate(values)]
    columns = [tables.COLUMNS["langlinks"][at] for at in order]
    path = write(
        tmp_path_factory.mktemp("sql") / "a.gz", sql("langlinks", rows, columns=columns, between=between)
    )

    facts = [fact for part in tables.statements(files.recognise(path)) for fact in tables.read_facts(part)]

    assert facts == [(n, "dewiki", value) for n, value in enumerate(values)]


class Cancelled(Exception):
    pass


def cancel_at(step):
    def progress(done, total):
        if done >= step:
            raise Cancelled

    return progress


@pytest.mark.parametrize("step", [0, 500, 650, 800, 950, 1000])
def test_cancelling_in_any_phase_leaves_nothing(tmp_path, monkeypatch, step):
    monkeypatch.setattr(draft, "_SECONDS_BETWEEN_REPORTS", 0)
    dump = write(tmp_path / "pages", WHOLE)

    with pytest.raises(Cancelled):
        dump_build(name="enwiki", files=[dump], to=tmp_path / "index", progress=cancel_at(step))

    assert list(tmp_path.iterdir()) == [dump]


@pytest.fixture
def on_two_cores(monkeypatch):
    monkeypatch.setattr(build, "PARALLEL_BYTES", 0)
    monkeypatch.setattr(build, "cores", lambda: 2)


def test_workers_started_from_a_thread_build_the_same_index(tmp_path, index, on_two_cores):
    with ThreadPoolExecutor(1) as thread:
        other = thread.submit(built, tmp_path, PAGES, sql("page_props", PROPS), sql("langlinks", LANGUAGES))

    assert list(other.result().articles()) == list(index.articles())
    assert other.result().search("Paris", language="en", limit=5) == index.search(
        "Paris", language="en", limit=5
    )
    assert other.result().summary.version != index.summary.version


def test_cancelling_stops_the_workers(tmp_path, on_two_cores):
    dump, before = write(tmp_path / "pages", WHOLE), set(multiprocessing.active_children())

    with pytest.raises(Cancelled):
        dump_build(name="enwiki", files=[dump], to=tmp_path / "index", progress=cancel_at(400))

    assert (set(multiprocessing.active_children()), list(tmp_path.iterdir())) == (before, [dump])


def test_progress_only_rises_and_ends_complete(tmp_path):
    calls = []

    dump_build(
        name="x", files=[write(tmp_path / "a", WHOLE)], to=tmp_path / "b", progress=lambda *c: calls.append(c)
    )

    assert calls == sorted(calls)
    assert (calls[0][0], calls[-1][0]) == (0, calls[-1][1])


@pytest.mark.parametrize(
    ("file", "query", "title", "lead"),
    [
        ("aawiki-20260101-pages-meta-current.xml.bz2", "main page", "Main Page", ""),
        ("dewiki-pages.xml.bz2", "Schopenhauer", "Arthur Schopenhauer", "Arthur Schopenhauer (* 22. Februar"),
        ("enwiki-excerpt.xml.bz2", "Einstein", "Albert Einstein", "Albert Einstein ("),
        ("eswiki-pages.xml.bz2", "berlin", "Berlín", "Berlín (en alemán: Berlin) es la capital"),
        ("frwiki-pages.xml.bz2", "Autriche", "Autriche", "L'Autriche"),
        ("itwiki-excerpt.xml.gz", "Astronomia", "Astronomia", "L'astronomia"),
        ("jawiki-pages.xml.bz2", "ﾍﾞﾙﾘﾝ", "ベルリン", "ベルリン州"),
        ("zhwiki-pages.xml.bz2", "《柏林》", "柏林", "柏林（Berlin）是"),
    ],
)
def test_real_dumps_build(tmp_path, file, query, title, lead):
    dump_build(name=file.partition("-")[0], files=[public_data(f"wiki-dumps/{file}")], to=tmp_path / "index")
    index = Index(tmp_path / "index")

    assert title in found(index, query, 3)
    assert index.first_paragraph(title).startswith(lead)


@pytest.mark.parametrize("language", ["de", "fr", "ja"])
def test_links_agree_with_mwparserfromhell(language):
    both, ours, theirs = agreement(public_data(f"wiki-dumps/{language}wiki-pages.xml.bz2"), language)

    assert both / (both + ours + theirs) >= 0.99
