import bz2
import gzip
import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.entities import EntityRecord
from knowledge.lists import records_read
from parallink.errors import Refused
from parallink.progress import unwatched
from tests import strategies
from tests.services import item
from tests.support import as_bytes, jsonl, public_data

TABLE = """id,label,description,type,aliases,wikidata
k1,Köln,"Große Stadt, schön am Rhein gelegen",LOC,Cologne|Cöln,Q365
"""
COLOGNE = EntityRecord(
    "k1",
    "Köln",
    "Große Stadt, schön am Rhein gelegen",
    "LOC",
    {"Cologne": 1, "Cöln": 1},
    same_as={"wikidata": "Q365"},
)
SKOS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<http://x/s> a skos:ConceptScheme ; skos:prefLabel "Places" .
<http://x/k> skos:prefLabel "Cologne"@en .
<http://x/k> a <http://schema.org/Place> ; skos:prefLabel "Köln"@de ; skos:altLabel "Cöln"
  ; skos:definition "Stadt"@de ;
  skos:broader <http://x/n> ; skos:exactMatch <http://www.wikidata.org/entity/Q365> .
"""
RDF_XML = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE r [{}]>
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2000/01/rdf-schema#">
<r:Description r:about="&x;k"><s:label>Die schöne Brücke über den Fluß</s:label></r:Description></r:RDF>"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")

    def read_file(name, content, kb="team", language=None):
        (folder / name).write_bytes(as_bytes(content))
        return list(records_read([folder / name], kb=kb, language=language, progress=unwatched))

    return read_file


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", TABLE),
        (
            "a.CSV",
            ("Our places\r\n\r\n" + TABLE.replace("id,label", "ID, Name").replace("\n", "\r\n,,\r\n")).encode(
                "cp1252"
            ),
        ),
        ("a.tsv", TABLE.replace(", s", "\0").replace(",", "\t").replace("\0", ", s").encode("utf-16")),
        (
            "a.csv.gz",
            gzip.compress(TABLE.replace("Q365", "https://www.wikidata.org/wiki/Q365").encode("utf-8-sig")),
        ),
        ("a.jsonl.bz2", bz2.compress(b"\n" + msgspec.json.encode(COLOGNE) + b"\r\n")),
        ("a.json", json.dumps([msgspec.to_builtins(COLOGNE)], indent=2)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_a_list_as_people_save_it(read, name, content):
    assert read(name, content) == [COLOGNE]


@given(
    records=st.lists(
        st.builds(EntityRecord, id=strategies.names, label=strategies.texts), min_size=1, max_size=4
    )
)
def test_jsonl_reads_back_what_was_written(read, records):
    assert read("a.jsonl", msgspec.json.Encoder().encode_lines(records)) == records


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.ttl", "a.rdf", "a.jsonld", "a.csv.gz"])
@given(
    data=st.binary(max_size=40)
    | strategies.texts
    | st.sampled_from(["[1]", "null", '{"labels": 1}', 'id\n"'])
)
def test_any_content_is_refused_with_a_message(read, name, data):
    with pytest.raises(Refused):
        read(name, data)


def test_skos_in_any_order(read):
    (record,) = read("a.ttl", SKOS, language="de")
    assert (record.id, record.label, record.description, record.type) == (
        "http://x/k",
        "Köln",
        "Stadt",
        "LOC",
    )
    assert (set(record.names), record.outlinks, record.same_as) == (
        {"Köln", "Cologne", "Cöln"},
        ["http://x/n"],
        {"wikidata": "Q365"},
    )


def test_rdf_xml_takes_plain_entities_and_refuses_expanding_ones(read):
    (record,) = read("a.rdf", RDF_XML.format('<!ENTITY x "http://x/">').encode("latin-1"))
    assert (record.id, record.label) == ("http://x/k", "Die schöne Brücke über den Fluß")
    with pytest.raises(Refused, match="entities"):
        read("a.rdf", RDF_XML.format('<!ENTITY a "aaaa"><!ENTITY x "&a;&a;">'))


@pytest.mark.parametrize(
    "layout", ["[\n{0},\n{1}\n]\n", "{0}\n{1}", '{{"entities": {{"a": {0}, "b": {1}}}}}']
)
def test_wikidata_items_by_id_or_by_title(read, layout):
    items = (
        item("Q365", {"en": "Cologne", "de": "Köln"}, [515], dewiki="Köln", commonswiki="Köln"),
        item("Q1", {"en": "X"}, [4167410]),
    )
    content = layout.format(*map(json.dumps, items))
    (by_id,), (by_title,) = read("a.json", content, kb="wikidata"), read("a.json", content, kb="dewiki")
    assert (by_id.id, by_id.label, by_id.type, by_id.same_as) == (
        "Q365",
        "Cologne",
        "LOC",
        {"dewiki": "Köln"},
    )
    assert (by_title.id, by_title.label, by_title.same_as) == ("Köln", "Köln", {"wikidata": "Q365"})


def test_the_public_wikidata_excerpt():
    records = records_read(
        [public_data("wiki-dumps/wikidata-items.json.bz2")], kb="wikidata", language="de", progress=unwatched
    )
    belgium = next(record for record in records if record.id == "Q31")
    assert (belgium.label, belgium.type, belgium.same_as["enwiki"]) == ("Belgien", "LOC", "Belgium")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", jsonl({"id": "a"}, {"label": "b"}), r"a\.jsonl, line 2: .*id"),
        ("a.csv", 'id,count\na,1\nb,"1,200"\n', r"a\.csv, line 3: .*plain numbers"),
        ("a.csv", 'id,label\na,"b\nc,d\n', "quotes"),
        ("a.tsv", "李婷\t李婷（运动员）\n", "no header"),
        ("a.ttl", SKOS + "broken", r"a\.ttl, line 7"),
        ("a.csv.gz", gzip.compress(TABLE.encode())[:-12], "cut short"),
        ("a.docx", "x", "not recognised"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_list_gets_its_file_line_and_cause(read, name, content, message):
    with pytest.raises(Refused, match=message):
        read(name, content)
