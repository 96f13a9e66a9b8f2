"""Plain text: a file is a text, and its name is the document's id."""

import posixpath
from collections.abc import Iterator, Sequence

from corpora.formats.base import Found, Reader, Reading, by_suffix
from corpora.formats.sources import Source
from corpora.records import Document, Text


def read(sources: Sequence[Source], reading: Reading) -> Iterator[Found]:
    for source, key in zip(sources, _ids(sources), strict=True):
        if (content := reading.text(source)) is not None:
            yield Found(Document(id=key, texts=[Text("", content)]), source, None)


def _ids(sources: Sequence[Source]) -> list[str]:
    """File names; with their folders if two folders use one name."""
    if len({(source.stem, source.language) for source in sources}) == len(sources):
        return [source.stem for source in sources]
    paths = [
        posixpath.normpath("/" + str(source.path.with_name(source.stem)).lstrip("/")) for source in sources
    ]
    common = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    return [posixpath.relpath(path, common) for path in paths]


READER = Reader("text", "plain text", by_suffix(".txt", ".text"), read)
