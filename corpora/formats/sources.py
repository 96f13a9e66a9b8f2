"""The files of an import, whether they lie on disk, in storage or in a zip."""

import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from knowledge.languages import language_tag
from parallink.errors import Refused

MAX_FILES = 200_000
MAX_FILE_BYTES = 1024**3
MAX_TOTAL_BYTES = 4 * 1024**3
_CLUTTER = ("__macosx", "thumbs.db", "desktop.ini")
_LANGUAGE_SUFFIX = re.compile(r"\.([a-z]{2}(?:[-_][a-z]{2,4})?)", re.IGNORECASE)
UNREADABLE = (OSError, BadZipFile, EOFError, RuntimeError, zlib.error)


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    @cached_property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    @cached_property
    def language(self) -> str | None:
        """The language that a name such as `story.de.txt` gives."""
        match = _LANGUAGE_SUFFIX.fullmatch(PurePosixPath(self.path.stem).suffix)
        return language_tag(match[1]) if match else None

    @property
    def stem(self) -> str:
        """The file's name without its language and its extension."""
        return PurePosixPath(self.path.stem).stem if self.language else self.path.stem

    def read(self) -> bytes:
        if self.size > MAX_FILE_BYTES:
            raise Refused("too_large", f"The file is larger than {MAX_FILE_BYTES // 1024**2:,} MB. Split it.")
        try:
            with self.open() as file:
                return file.read(self.size + 1)
        except UNREADABLE as error:
            cause = getattr(error, "strerror", None) or "it is damaged or has a password"
            raise Refused("unreadable", f"The file cannot be read: {cause}.") from None


def sources_on_disk(paths: Iterable[Path]) -> Iterator[Source]:
    for path in paths:
        if not path.is_dir() and not path.is_file():
            raise Refused("no_such_file", f"There is no file or folder {path}.")
        for file in path.rglob("*") if path.is_dir() else [path]:
            if file.is_file() and not is_clutter(file.relative_to(path).as_posix()):
                name = file.as_posix().encode(errors="replace").decode()
                yield Source(name, file.stat().st_size, partial(io.FileIO, file))


def is_clutter(name: str) -> bool:
    """Whether a file is one that systems and editors leave in folders."""
    return any(part.startswith((".", "~$")) or part.lower() in _CLUTTER for part in PurePosixPath(name).parts)


def sources_expand(sources: Iterable[Source], archives: ExitStack) -> list[Source]:
    """Replace zips by their files, check the limits, and sort as people count: 2 before 10."""
    files: list[Source] = []
    for source in sources:
        files += _unzip(source, archives) if source.path.suffix.lower() == ".zip" else [source]
        if len(files) > MAX_FILES:
            raise Refused("too_many_files", f"An import takes at most {MAX_FILES:,} files.")
    if sum(file.size for file in files) > MAX_TOTAL_BYTES:
        raise Refused("too_large", f"An import takes at most {MAX_TOTAL_BYTES // 1024**3} GB, unpacked.")
    return sorted(files, key=lambda file: natural_key(file.name))


def natural_key(name: str) -> str:
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), name)


def _unzip(source: Source, archives: ExitStack) -> Iterator[Source]:
    try:
        archive = archives.enter_context(ZipFile(archives.enter_context(source.open())))
    except (*UNREADABLE, ValueError):
        raise Refused("bad_zip", f"{source.name}: This is not a zip file, or it is damaged.") from None
    for entry in archive.infolist():
        path = PurePosixPath(entry.filename.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts:
            raise Refused("bad_zip", f"{source.name}: The path {entry.filename!r} leaves the zip's folder.")
        if not entry.filename.endswith(("/", "\\")) and not is_clutter(path.as_posix()):
            yield Source(f"{source.name}/{path}", entry.file_size, partial(archive.open, entry))
