import gzip
import sqlite3
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.entities import Entity, EntityRecord
from knowledge.identifiers import Link
from knowledge.index import draft, keys
from knowledge.index.postings import Postings
from knowledge.index.reader import Index
from knowledge.index.schema import unpack
from knowledge.index.writer import index_write
from parallink.errors import Refused
from tests.dumps import found
from tests.support import public_data

RECORDS = [
    *(EntityRecord(f"Q{n}", "Paris", names={"paris": 1}, popularity=n % 9) for n in range(1000, 1100)),
    EntityRecord("Q90", "Paris", "capital", "LOC", popularity=300, same_as={"enwiki": "Paris"}),
    EntityRecord("Barack Obama", names={"Obama": 50}, outlinks=["Q90", "unknown", "Q90"], inlinks=900),
    EntityRecord("Michelle Obama", names={"Obama": 20}, outlinks=["Barack Obama"]),
    EntityRecord("John F. Kennedy", popularity=90),
    EntityRecord("Ted Kennedy", popularity=9),
    EntityRecord("Jean-Paul Sartre"),
    EntityRecord("São Paulo"),
    EntityRecord("New York"),
    EntityRecord("New York Times"),
    EntityRecord("Will"),
    EntityRecord("C"),
    EntityRecord("C++"),
    EntityRecord("李婷（中国网球运动员）", type="PER"),
    EntityRecord("中国人民大学"),
    EntityRecord("中国", type="LOC"),
    EntityRecord("发展"),
    EntityRecord("https://example.org/thing/7", "Widget"),
]


def written(folder, records, name="ours"):
    index_write(name=name, records=records, to=folder / "index")
    return Index(folder / "index")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return written(tmp_path_factory.mktemp("index"), RECORDS)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Paris", ["Q90"]),
        ("Q1007", ["Q1007"]),
        ("https://www.wikidata.org/wiki/Q1007", ["Q1007"]),
        ("https://en.wikipedia.org/wiki/Paris", ["Q90"]),
        ("https://example.org/thing/7", ["https://example.org/thing/7"]),
        ("(OBAMA's),", ["Barack Obama", "Michelle Obama"]),
        ("ｓａｏ paulo", ["São Paulo"]),
        ("C++", ["C++"]),
        ("李婷", ["李婷（中国网球运动员）"]),
        ("李婷(中國網球運動員)", ["李婷（中国网球运动员）"]),
        ("new y", ["New York", "New York Times"]),
        ("Kennedy", ["John F. Kennedy", "Ted Kennedy"]),
        ("Kennedy, John", ["John F. Kennedy"]),
        ("Paul-Sartre", ["Jean-Paul Sartre"]),
        ("人民大學", ["中国人民大学"]),
        ("Barak Obama", ["Barack Obama"]),
        ("Prais", ["Q90"]),
        ("中国人名大学", ["中国人民大学"]),
    ],
)
def test_search(index, query, first):
    assert found(index, query)[: len(first)] == first


@pytest.mark.parametrize(
    "query", ["", " ", "%", "_", '"', "\0", "\ud800", "a" * 10**6, "Q10", "example", "zzz*"]
)
def test_nothing_is_found_for(index, query):
    assert found(index, query) == []


@given(
    st.text(st.characters(exclude_categories=()) | st.sampled_from("\"'%_*:(Paris \0")), st.integers(-1, 9)
)
def test_any_text_is_safe_to_ask(index, text, limit):
    ids = found(index, text, limit)

    assert len(set(ids)) == len(ids) <= max(limit, 0)
    assert index.canonical(text + "?") == text + "?"
    assert index.lookup([Link("dewiki", text), Link("ours", text + "?")], language="en") == {}
    assert all(0 <= spot.start < spot.end <= len(text) for spot in index.spot(text, language="en"))


@given(st.text("abc中", min_size=3, max_size=14))
def test_every_single_typo_shares_a_signature_with_its_name(name):
    for at in range(len(name)):
        head, tail = name[:at], name[at + 1 :]
        for typo in (
            head + tail,
            f"{head}x{tail}",
            f"{head}x{name[at:]}",
            head + tail[:1] + name[at] + tail[1:],
        ):
            assert keys.typo_signatures(typo) & set(keys.signatures(name, len(name)))


def test_a_short_prefix_finds_the_best_known_of_thousands(tmp_path):
    records = [EntityRecord(f"Saint {n:04}", names={f"Saint {n:04}": n}) for n in range(3000)]

    assert found(written(tmp_path, records), "sa", 2) == ["Saint 2999", "Saint 2998"]


def test_an_exact_id_is_never_crowded_out(tmp_path):
    records = [EntityRecord("Ann"), *(EntityRecord(f"Ann {n}", names={"Ann": n}) for n in range(5, 9))]

    assert found(written(tmp_path, records), "Ann", 3) == ["Ann 8", "Ann 7", "Ann"]


def test_lookup_by_id_and_by_same_as(index):
    links = [Link("ours", "Q90"), Link("enwiki", "paris"), Link("dewiki", "Paris"), Link("ours", "q90")]
    paris = Entity("ours", "Q90", "Paris", "capital", "LOC", {"enwiki": "Paris"})

    assert index.lookup(links, language="en") == {links[0]: paris, links[1]: paris}


def test_imported_counts_and_graph(index):
    assert (index.outlinks("Barack Obama"), index.inlinks("Barack Obama")) == (["Q90"], ["Michelle Obama"])
    assert (index.inlink_count("Barack Obama"), index.inlink_count("Q90"), index.popularity("Q90")) == (
        900,
        1,
        300,
    )
    assert (index.first_paragraph("Q90"), index.contexts("Q90")) == ("capital", [])
    assert (index.link_probability("Paris"), index.summary.links) == (None, 2)


def spotted(index, text, language="en"):
    return [text[spot.start : spot.end] for spot in index.spot(text, language=language)]


def test_spots_are_the_longest_sure_names_on_word_bounds(index):
    text = (
        "😀 Will the New York Times, New Yorkers or SAO PAULO see Obama in Paris? It will. new york New\nYork"
    )

    assert spotted(index, text) == ["New York Times", "SAO PAULO"]


def test_chinese_spots_respect_words(index):
    assert spotted(index, "李婷在中國人民大學。发展中国家和中国的发展", "zh") == [
        "李婷",
        "中國人民大學",
        "中国",
    ]


def test_records_with_one_id_are_merged(tmp_path):
    records = [
        EntityRecord("a", names={"Alpha": 1}, same_as={"enwiki": "A"}),
        EntityRecord("b"),
        EntityRecord("a", "First", "one", names={"Alpha": 2}, same_as={"enwiki": "B", "wikidata": "Q1"}),
        EntityRecord("a", "Second", "two", outlinks=["b"]),
    ]
    index = written(tmp_path, records)

    assert index.search("second", language="en", limit=5) == [
        Entity("ours", "a", "First", "one", None, {"enwiki": "A", "wikidata": "Q1"})
    ]
    assert (index.candidates("alpha"), index.outlinks("a"), index.summary.entities) == ([("a", 3)], ["b"], 2)


def test_ids_of_an_imported_wikipedia_are_titles(tmp_path):
    index = written(tmp_path, [EntityRecord("New_York")], "enwiki")

    assert (index.canonical("new York"), index.summary.language) == ("New_York", "en")


@pytest.mark.parametrize(
    "record", [EntityRecord(" "), EntityRecord("a", "\ud800"), EntityRecord("a", popularity=float("nan"))]
)
def test_an_impossible_record_is_refused(tmp_path, record):
    with pytest.raises(Refused):
        written(tmp_path, [record])


def test_a_failing_reader_leaves_nothing(tmp_path):
    def records():
        yield from RECORDS
        raise KeyError

    with pytest.raises(KeyError):
        written(tmp_path, records())

    assert list(tmp_path.iterdir()) == []


def test_a_long_statement_can_be_cancelled(tmp_path):
    calls = []

    def progress(done, total):
        calls.append(done)
        if len(calls) > 1:
            raise KeyError

    with pytest.raises(KeyError), draft.drafting(tmp_path / "index", progress) as writing:
        writing.phase(1)
        writing.value(
            "WITH RECURSIVE loop(n) AS (SELECT 1 UNION ALL SELECT n FROM loop) SELECT max(n) FROM loop"
        )

    assert list(tmp_path.iterdir()) == []


def test_an_open_index_outlives_its_replacement(tmp_path):
    old = written(tmp_path, [EntityRecord("Old")])
    new = written(tmp_path, [EntityRecord("New")])

    assert (found(old, "old"), found(new, "old")) == (["Old"], [])


def test_threads_share_an_index(index):
    queries = ["Paris", "Obama", "Kenedy", "new"] * 50

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda query: found(index, query), queries)) == [
            found(index, q) for q in queries
        ]


def test_other_files_and_formats_are_refused(tmp_path):
    written(tmp_path, []).close()
    with closing(sqlite3.connect(tmp_path / "index")) as db:
        db.execute("PRAGMA user_version=999")
    (tmp_path / "text").write_text("no index " * 100)
    (tmp_path / "empty").touch()

    for name, cause in {"index": "format 999", "text": "cannot", "empty": "is not", "gone": "cannot"}.items():
        with pytest.raises(Refused, match=cause):
            Index(tmp_path / name)


@given(
    st.lists(st.lists(st.tuples(st.integers(0, 40) | st.integers(0, 2**32 - 1), st.integers(0, 2**32 - 1))))
)
def test_postings_group_more_than_they_hold(tmp_path_factory, batches):
    postings, expected = Postings(tmp_path_factory.mktemp("postings") / "p", in_memory=3), defaultdict(set)
    for batch in batches:
        postings.add([key for key, _ in batch], [value for _, value in batch])
        for key, value in batch:
            expected[key].add(value)

    rows = [(key, list(unpack(blob))) for key, blob in postings.rows()]

    assert rows == sorted((key, sorted(values)) for key, values in expected.items())


def test_aida(tmp_path):
    with gzip.open(public_data("aida/kb.jsonl.gz")) as lines:
        records = [msgspec.json.decode(line, type=EntityRecord) for line in lines]
    index = written(tmp_path, records, "aida")

    assert index.summary.entities == 36_545
    assert found(index, "Paris", 1) == ["Paris"]
    for record in records[::1000]:
        assert index.popularity(record.id) == record.popularity
        assert set(index.outlinks(record.id)) == set(record.outlinks) - {record.id}
