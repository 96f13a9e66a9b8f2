"""Time, memory and disk to build a generated dump, and what they project to.

python -m benchmarks.kb_build [PAGES [FOLDER]]

A dump that is already in FOLDER is used again.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.common import ROOT, table
from benchmarks.kb_generated import dump_write
from knowledge.dumps.files import blocks
from knowledge.index.reader import Index

# Assumed sizes of pages-articles, in GB of XML.
WIKIS = {"zhwiki": 14, "enwiki": 105}
BUILD = """
import sys
from pathlib import Path
from knowledge.dumps.build import dump_build
dump_build(name=sys.argv[1], to=Path(sys.argv[2]), files=[Path(name) for name in sys.argv[3:]])
"""


def build_command(name: str, files: list[Path], to: Path) -> list[str]:
    return [sys.executable, "-c", BUILD, name, *map(str, [to, *files])]


def sample(process: psutil.Process, folder: Path) -> tuple[int, int, int]:
    """Bytes of private and of resident memory in all the build's processes, and of its files on disk."""
    memory = [member.memory_info() for member in (process, *process.children(recursive=True))]
    disk = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    # SQLite unlinks its sort files as soon as it has opened them.
    opened = Path(f"/proc/{process.pid}/fd").iterdir()
    disk += sum(link.stat().st_size for link in opened if link.readlink().name.endswith("(deleted)"))
    return sum(part.rss - part.shared for part in memory), sum(part.rss for part in memory), disk


def watched_build(files: list[Path], to: Path) -> tuple[float, float, list[int]]:
    """Wall seconds, processor seconds, and the peaks of `sample`."""
    began, before = time.perf_counter(), psutil.Process().cpu_times()
    build, peaks = psutil.Popen(build_command("enwiki", files, to), cwd=ROOT), [0, 0, 0]
    while build.poll() is None:
        with contextlib.suppress(psutil.Error, OSError):
            peaks = list(map(max, peaks, sample(build, to.parent)))
        time.sleep(0.25)
    if build.returncode:
        raise subprocess.CalledProcessError(build.returncode, "dump_build")
    after = psutil.Process().cpu_times()
    busy = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - began, busy, peaks


def main(count: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    files = sorted(folder.glob("*.*z*")) or dump_write(folder, count)
    xml = sum(len(block) for block, _ in blocks(folder / "pages.xml.bz2")) / 1e9
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        to = Path(scratch) / "index"
        seconds, busy, (private, resident, disk) = watched_build(files, to)
        size = to.stat().st_size
        print(Index(to).summary)
    print(
        f"{busy:.0f} processor seconds; peak memory {private >> 20} MB private, {resident >> 20} MB resident"
    )
    table(
        ["dump", "XML GB", "minutes", "peak disk GB", "index GB"],
        (
            [
                name,
                f"{gb:.2f}",
                *(f"{cost * gb / xml:.2f}" for cost in (seconds / 60, disk / 1e9, size / 1e9)),
            ]
            for name, gb in ({f"{count:,} generated pages": xml} | WIKIS).items()
        ),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as default:
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000, Path(sys.argv[2] if sys.argv[2:] else default))
