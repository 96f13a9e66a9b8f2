"""VoxEL's shape, and NIFify's dialect."""

from collections import Counter

import msgspec
import pyoxigraph
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from pynif import NIFCollection

from corpora import formats
from corpora.formats.base import Writing
from corpora.records import Document, Mention, Text
from corpora.variants import STRICT_TYPES, VARIANTS, in_variant, undecided
from tests import strategies
from tests.support import ITSRDF, NIF, document, jsonl, mention, nif_phrases, public_data, read, write
from tests.unit.test_parallel_formats import clean, problem

DIALECTS = ["voxel", "voxel-sentences"]
BOTH = ["strict", "relaxed"]
links = st.fixed_dictionaries(
    {},
    optional={
        "enwiki": st.none() | strategies.titles,
        "dewiki": st.none() | strategies.titles,
        "mine": strategies.names | st.just("http://example.org/x"),
    },
)


@st.composite
def parallel_documents(draw):
    texts = []
    for language in ("en", "de"):
        text = draw(strategies.texts)
        cuts = sorted(draw(st.sets(st.integers(0, len(text)), min_size=2, max_size=5)))
        gold = draw(strategies.layers(len(text), links))
        for item in gold:
            item.variants = draw(st.sampled_from([None, None, BOTH, ["strict"], ["relaxed"]]))
            item.unreviewed = draw(st.sampled_from([None, True]))
            item.alternatives = draw(st.sampled_from([None, [{"enwiki": None}]]))
        texts.append(Text(language, text, list(zip(cuts[::2], cuts[1::2], strict=False)), gold))
    alignment = [{text.language: list(range(len(text.sentences))) for text in texts}]
    return Document(id=draw(strategies.names), metadata={"a": 1}, texts=texts, alignment=alignment)


def variant(text, name):
    mentions = in_variant(text.mentions, name, STRICT_TYPES)
    return [msgspec.structs.replace(item, variants=None) for item in mentions]


def nifify(url, *sentences):
    """A document as the 2018 release has it. A sentence is its words and its (anchor, title) pairs."""
    text = " ".join(words for words, *_ in sentences)
    whole, start = f"<{url}#char=0,{len(text)}>", 0

    def block(begin, end, more):
        offsets = f"nif:beginIndex {begin} ; nif:endIndex {end}"
        return f"<{url}#char={begin},{end}>\na nif:Context ; {offsets} ; {more} .\n"

    blocks = [block(0, len(text), f'nif:isString """{text}"""')]
    for words, *marks in sentences:
        end = start + len(words)
        blocks.append(block(start, end, f'nif:isString "{words}" ; nif:broaderContext {whole}'))
        for anchor, title in marks:
            link = f"itsrdf:taIdentRef <https://en.wikipedia.org/wiki/{title}>"
            more = f'nif:referenceContext <{url}#char={start},{end}> ; nif:anchorOf "{anchor}" ; {link}'
            blocks.append(block(words.index(anchor), words.index(anchor) + len(anchor), more))
        start = end + 1
    return "".join(blocks)


@pytest.mark.parametrize("dialect", DIALECTS)
@given(item=parallel_documents())
def test_a_set_comes_back_with_both_variants_and_its_alignment(dialect, item):
    files, _ = write(dialect, [item])
    (again,) = clean(files)
    assert (again.id, again.metadata, again.alignment) == (item.id, item.metadata, item.alignment)
    for text, other in zip(item.texts, again.texts, strict=True):
        assert (other.language, other.text, other.sentences) == (text.language, text.text, text.sentences)
        assert [variant(other, name) for name in VARIANTS] == [variant(text, name) for name in VARIANTS]
        assert undecided(other.mentions, STRICT_TYPES) == []
        for marked in (marked for marked in other.mentions if marked.variants):
            before, kept, marked.variants = [variant(other, name) for name in VARIANTS], marked.variants, None
            needed = [variant(other, name) for name in VARIANTS] != before
            assert needed or undecided(other.mentions, STRICT_TYPES)
            marked.variants = kept


@pytest.mark.parametrize("dialect", DIALECTS)
@given(item=parallel_documents())
def test_a_graph_parser_finds_every_mention_with_one_link(dialect, item):
    turtle = write(dialect, [item])[0]["c.relaxed.de.ttl"]
    assert list(pyoxigraph.parse(turtle, pyoxigraph.RdfFormat.TURTLE))
    expected = variant(item.texts[1], "relaxed")
    assert Counter(bool(found[3]) for found in nif_phrases(turtle)) == Counter(
        bool(m.links) for m in expected
    )


def test_the_portable_dialect_has_only_texts_and_mentions():
    gold = [Mention(0, 3, "LOC", {"dewiki": "Rom", "enwiki": "Rome"})]
    files, _ = write("voxel", [Document(id="d", texts=[Text("de", "Rom. Ja.", [(0, 4), (5, 8)], gold)])])
    assert list(files) == ["c.relaxed.de.ttl", "c.strict.de.ttl"]
    (context,) = NIFCollection.loads(files["c.strict.de.ttl"].decode(), format="turtle").contexts
    assert [phrase.taIdentRef for phrase in context.phrases] == ["http://dbpedia.org/resource/Rome"]
    graph = rdflib.Graph().parse(data=files["c.strict.de.ttl"], format="turtle")
    assert rdflib.URIRef("https://de.wikipedia.org/wiki/Rom") in set(graph.objects())
    assert len(set(graph.subjects())) == 2
    assert len(list(graph.objects(None, ITSRDF.taIdentRef))) == len(list(graph.objects(None, NIF.anchorOf)))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_set_survives_being_saved_by_a_graph_library(dialect):
    texts = [
        Text(tag, "Rom. Rom.", [(0, 4), (5, 9)], [Mention(0, 3, "LOC"), Mention(5, 8, "X")])
        for tag in ("en", "de")
    ]
    item = Document(id="d", texts=texts, alignment=[{"en": [0, 1], "de": [0]}, {"en": [], "de": [1]}])
    files = {
        name: rdflib.Graph().parse(data=data).serialize() for name, data in write(dialect, [item])[0].items()
    }
    assert clean(files) == [item]


def test_an_alignment_is_not_applied_to_a_text_from_another_export():
    def export(bounds):
        texts = [Text("en", "A. B.", [(0, 2), (3, 5)], []), Text("de", "A. B.", bounds, [])]
        alignment = [{"en": [0, 1], "de": list(range(len(bounds)))}]
        return write("voxel", [Document(id="d", texts=texts, alignment=alignment)])[0]

    old, new = export([(0, 5)]), export([(0, 2), (3, 5)])
    (item,) = clean({"a.ttl": old["c.strict.en.ttl"], "b.ttl": new["c.strict.de.ttl"]})
    assert (len(item.texts), item.alignment) == (2, None)


def test_the_2018_release_becomes_one_parallel_corpus():
    oslo, rome, ada, rain = ("Oslo", "Oslo"), ("Rom", "Rome"), ("Ada", "NotInLexico"), ("rain", "Rain")
    files = {
        "sVoxEL-en.ttl": nifify("http://v/en/north", ["Oslo has rain.", oslo], ["Oslo won.", oslo])
        + nifify("http://v/en/south", ["Rom won.", rome], ["Ada came.", ada])
        + nifify("http://v/en/short", ["Nothing."]),
        "rVoxEL-en.ttl": nifify("http://v/en/north", ["Oslo has rain.", oslo, rain], ["Oslo won.", oslo])
        + nifify("http://v/en/south", ["Rom won.", rome], ["Ada came."])
        + nifify("http://v/en/short", ["Nothing."]),
        "sVoxEL-de.ttl": nifify("http://v/de/1", ["Rom siegte.", rome], ["Ada kam.", ada])
        + nifify("http://v/de/2", ["Nichts."])
        + nifify("http://v/de/3", ["Oslo ist nass.", oslo], ["Oslo siegte.", oslo]),
    }
    documents = {item.id: item for item in clean(files)}
    assert {key: item.texts[1].text[:6] for key, item in documents.items()} == {
        "north": "Oslo i",
        "short": "Nichts",
        "south": "Rom si",
    }
    assert documents["north"].alignment == [{"en": [0], "de": [0]}, {"en": [1], "de": [1]}]
    assert [(m.start, m.variants) for m in documents["north"].texts[0].mentions] == [
        (0, BOTH),
        (9, ["relaxed"]),
        (15, BOTH),
    ]
    assert documents["south"].texts[0].mentions[1] == Mention(
        9, 12, links={"enwiki": None}, variants=["strict"]
    )


def test_a_fault_in_a_mention_whose_iri_collides_has_its_own_line():
    turtle = nifify("http://v/d", ["Oslo a.", ("Oslo", "Oslo")], ["Roma b.", ("Roma", "Rome")])
    assert problem({"a.ttl": turtle.replace('anchorOf "Roma"', 'anchorOf "Rome"')}).line == 9


def test_variants_that_link_a_span_differently_keep_both_links():
    files = {
        f"{name}.jsonl": jsonl(document("d", "Paris", mentions=[mention(0, 5, "LOC", kb=name)]))
        for name in VARIANTS
    }
    (item,), reading = read(files)
    assert item.texts[0].mentions == [
        Mention(0, 5, "LOC", {"kb": "strict"}, alternatives=[{"kb": "relaxed"}])
    ]
    assert "differently" in reading.notes[0]


def test_a_lone_word_in_a_name_is_no_variant():
    files = {
        name: jsonl(document(name, "Oslo", mentions=[mention(0, 4)]))
        for name in ("strict-laws.jsonl", "relaxed.jsonl")
    }
    assert [item.texts[0].mentions for item in clean(files)] == [[Mention(0, 4)]] * 2


def test_variants_of_different_texts_or_a_contradicting_option_are_refused():
    files = {"sVoxEL-en.ttl": nifify("http://v/d", ["One."]), "rVoxEL-en.ttl": nifify("http://v/d", ["Two."])}
    assert "differs from that in sVoxEL-en.ttl" in problem(files).cause
    assert "holds the relaxed variant" in problem(files, variant="strict").cause


def test_plain_nif_keeps_its_variant_overrides_and_unreviewed_marks():
    gold = [Mention(0, 1, "PER", variants=["relaxed"]), Mention(1, 2, unreviewed=True)]
    writing = Writing("c", lambda language: ["enwiki"], variant="relaxed")
    written = formats.WRITERS["nif"].write([Document(id="d", texts=[Text("en", "ab", None, gold)])], writing)
    assert clean({name: b"".join(pieces) for name, pieces in written})[0].texts[0].mentions == gold


def test_the_fine_grained_annotation():
    documents = clean({"fine-grained.en.ttl": public_data("voxel/fine-grained.en.ttl").read_bytes()})
    mentions = [found for item in documents for found in item.texts[0].mentions]
    assert (len(documents), sum(len(item.texts[0].sentences) for item in documents)) == (15, 94)
    assert (len(mentions), sum(len(found.alternatives or ()) for found in mentions)) == (979, 128)
    assert {found.type for found in mentions} == {None, "PER", "ORG", "LOC", "MISC"}
    assert all(any(tag.startswith("el:Mnt-") for tag in found.tags) for found in mentions)
    assert {"enwiki": "Muzzle (mouth guard)"} in [
        links for m in mentions for links in (m.links, *(m.alternatives or ()))
    ]


def test_the_excerpt_and_the_linkers_output_lose_no_mention():
    whole = clean({"a.ttl": public_data("voxel/fine-grained.en.ttl").read_bytes()})
    for path in [public_data("voxel/relaxed-excerpt.en.ttl"), *public_data("voxel/systems").iterdir()]:
        documents = clean({path.name: path.read_bytes()})
        assert sum(len(item.texts[0].mentions) for item in documents) == path.read_text().count(
            "nif:anchorOf"
        )
        if len(documents) > 1:
            assert [item.texts[0].text for item in documents] == [item.texts[0].text for item in whole]
        else:
            assert len(documents[0].texts[0].sentences) == 12
