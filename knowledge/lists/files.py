"""One file of a list, which may be compressed and far larger than memory."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Self

from parallink.decoding import encoding_of
from parallink.errors import Refused

SAMPLE_BYTES = 8 * 1024**2
MAX_LINE = 64 * 1024**2
_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class ListFile:
    """Inside `with`, a damaged file becomes a refusal that names it."""

    def __init__(self, path: Path, kb: str, language: str | None) -> None:
        self.path, self.kb, self.language = path, kb, language
        self.line: int | None = None
        self._unpack = _UNPACKERS.get(path.suffix.lower())
        self.suffix = (Path(path.stem) if self._unpack else path).suffix.lower()

    def __enter__(self) -> Self:
        self._raw = self.path.open("rb")
        self.stream: IO[bytes] = self._unpack(self._raw) if self._unpack else self._raw
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._raw.close()
        if isinstance(error, UnicodeError):
            raise self.refusal("The encoding changes after this line. Save the file as UTF-8.") from None
        if isinstance(error, OSError | EOFError | zlib.error | lzma.LZMAError):
            raise self.refusal("The file is damaged or cut short.") from None

    @property
    def position(self) -> int:
        return self._raw.tell()

    def refusal(self, cause: str) -> Refused:
        return Refused("invalid", f"{self.path.name}{f', line {self.line}' if self.line else ''}: {cause}")

    def sample(self) -> bytes:
        sample = self.stream.read(SAMPLE_BYTES)
        self.stream.seek(0)
        return sample

    def text(self) -> IO[str]:
        sample = self.sample()
        # A start in plain ASCII says nothing about the rest.
        encoding = "utf-8" if sample.isascii() and b"\0" not in sample else encoding_of(sample)
        if encoding is None:
            raise self.refusal("This is not a text file.")
        self._text = io.TextIOWrapper(self.stream, encoding, newline="")
        return self._text

    def lines(self) -> Iterator[str]:
        text, self.line = self.text(), 0
        while line := text.readline(MAX_LINE):
            self.line += 1
            if len(line) == MAX_LINE:
                raise self.refusal(f"The line is longer than {MAX_LINE // 1024**2} MB.")
            yield line
