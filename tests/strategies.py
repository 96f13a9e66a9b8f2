"""Generated texts and mentions, rich in what breaks offsets and escaping."""

from hypothesis import strategies as st

from corpora.records import Document, Mention, Text
from knowledge.identifiers import normal_title

AWKWARD = [
    "😀",
    "𠮷",
    "👩\u200d🚒",
    "e\u0301",
    "\r\n",
    "\n",
    "  ",
    '"',
    '"""',
    "\\",
    "<b>",
    "\u2028",
    "\t",
    "\x0c",
]
pieces = st.sampled_from([*AWKWARD, "Paris", "北京", "مرحبا", "שלום", ". ", "%41"])
texts = st.lists(
    pieces | st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=3), max_size=12
).map(lambda parts: "A" + "".join(parts))
names = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)
titles = names.map(normal_title).filter(lambda title: title and normal_title(title) == title)
links = st.one_of(
    st.just({}),
    st.fixed_dictionaries({"enwiki": st.none() | titles}),
    st.fixed_dictionaries({"zhwiki": titles}),
    st.fixed_dictionaries({"wikidata": st.integers(1, 999).map("Q{}".format)}),
    st.fixed_dictionaries({"cndbpedia": names}),
)


def spans(length):
    return st.integers(0, length - 1).flatmap(
        lambda start: st.tuples(st.just(start), st.integers(start + 1, length))
    )


@st.composite
def layers(draw, length, links=links, types=st.sampled_from([None, "PER", "LOC", "my type"])):  # noqa: B008
    chosen = sorted(draw(st.sets(spans(length), max_size=5)))
    return [Mention(*span, draw(types), draw(links)) for span in chosen]


@st.composite
def documents(draw):
    result = []
    for key in draw(st.lists(names, min_size=1, max_size=3, unique=True)):
        text = draw(texts)
        language = draw(st.sampled_from(["en", "zh", "pt-BR", "und"]))
        gold = draw(st.none() | layers(len(text)))
        result.append(Document(id=key, domain=draw(names), texts=[Text(language, text, mentions=gold)]))
    return result
