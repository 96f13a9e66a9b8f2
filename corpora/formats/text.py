"""Plain text: a file is a text, and its name is the document's id."""

from collections.abc import Iterator, Sequence

from corpora.formats.base import Found, Reader, Reading, by_suffix
from corpora.formats.naming import ids_of, names_of
from corpora.formats.sources import Source
from corpora.records import Document, Text


def read(sources: Sequence[Source], reading: Reading) -> Iterator[Found]:
    names = names_of(sources, reading)
    for source, name, key in zip(sources, names, ids_of(names), strict=True):
        if (content := reading.text(source)) is not None:
            yield Found(Document(id=key, texts=[Text(name.language, content)]), source, None)


READER = Reader("text", "plain text", by_suffix(".txt", ".text"), read)
