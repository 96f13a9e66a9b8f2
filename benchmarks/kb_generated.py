"""A made-up Wikipedia: Zipf-distributed words, names and links, in Latin, Cyrillic and Chinese script."""

import bz2
import gzip
import random
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from knowledge.entities import EntityRecord

REDIRECT_SHARE = 0.4
_PAGES_IN_A_STREAM = 2000
_VOCABULARY = 200_000
_LANGUAGES = ("de", "fr", "es", "it", "ja", "ru", "pt", "nl", "pl", "sv", "ar", "ko")


class Script(NamedTuple):
    words: list[str]
    space: str
    stop: str
    text: str


@cache
def _zipf(size: int) -> list[float]:
    return list(accumulate(1 / (rank + 2.7) for rank in range(size)))


def _rank(rng: random.Random, size: int) -> int:
    """From 0, with a chance of about 1 / (rank + 10)."""
    return min(int(10 * (size / 10 + 1) ** rng.random()) - 10, size - 1)


def _script(syllables: list[str], lengths: list[int], space: str, stop: str) -> Script:
    rng = random.Random(syllables[0])
    rng.shuffle(syllables)
    made = (
        "".join(rng.choices(syllables, cum_weights=_zipf(len(syllables)), k=rng.choice(lengths)))
        for _ in range(2 * _VOCABULARY)
    )
    words = list(dict.fromkeys(made))[:_VOCABULARY]
    return Script(words, space, stop, space.join(rng.choices(words, cum_weights=_zipf(len(words)), k=10**6)))


@cache
def _scripts() -> list[Script]:
    """Ten, to choose from evenly: seven Latin, one Cyrillic and two Chinese."""
    onsets = [*"bcdfghjklmnprstvwz", "", "st", "br", "ch", "tr"]
    latin = [a + b + c for a in onsets for b in "aaeeiioué" for c in ("", "", "n", "r", "s", "l")]
    cyrillic = [a + b + c for a in "бвгджзклмнпрстфхчш" for b in "аеиоуя" for c in ("", "н", "в")]
    han = [chr(0x4E00 + 3 * at) for at in range(6000)]
    return (
        [_script(latin, [1, 2, 2, 3], " ", ". ")] * 7
        + [_script(cyrillic, [1, 2, 3, 3], " ", ". ")]
        + [_script(han, [1, 2, 2, 2], "", "。")] * 2
    )


def _name(rng: random.Random, script: Script) -> str:
    count = rng.choice([1, 2, 2, 2, 2, 3, 3, 4])
    return script.space.join(script.words[_rank(rng, len(script.words))].title() for _ in range(count))


@cache
def titles(count: int) -> list[str]:
    """The most linked first. Names repeat, and then take a qualifier."""
    rng, made = random.Random(1), {}
    while len(made) < count:
        script = _scripts()[len(made) % 10]
        name = _name(rng, script)
        made[f"{name} ({rng.choice(script.words[:3000])})" if name in made else name] = None
    return list(made)


def _words(rng: random.Random, script: Script, letters: int) -> str:
    """Chinese takes a third of the characters, and so about as many bytes."""
    start = rng.randrange(len(script.text) - 1000)
    if not script.space:
        return script.text[start : start + letters // 3]
    return script.text[script.text.index(" ", start) + 1 : script.text.index(" ", start + letters + 20)]


def _link(rng: random.Random, script: Script, names: list[str]) -> str:
    chance = rng.random()
    if chance < 0.05:
        return f"[[{_name(rng, script)}]]"
    title = names[_rank(rng, len(names))]
    short = title.partition(" (")[0]
    if chance < 0.75:
        return f"[[{title}]]" if short == title else f"[[{title}|{short}]]"
    return f"[[{title}|{short.rpartition(' ')[2] if chance < 0.92 else _words(rng, script, 6)}]]"


def _paragraph(rng: random.Random, script: Script, names: list[str]) -> str:
    sentences = []
    for _ in range(rng.randint(1, 5)):
        middle = _link(rng, script, names) if rng.random() < 0.8 else f"''{_name(rng, script)}''"
        parts = [_words(rng, script, rng.randint(10, 70)), middle, _words(rng, script, rng.randint(10, 60))]
        sentences.append(script.space.join(parts) + script.stop)
        if rng.random() < 0.25:
            cited = f"title={_words(rng, script, 20)} |url=https://example.org/{rng.getrandbits(48):x}"
            sentences.append(f"<ref>{{{{cite web |{cited} |year={rng.randint(1950, 2025)}}}}}</ref> ")
    return "".join(sentences)


def _article(rng: random.Random, script: Script, title: str, names: list[str]) -> str:
    def link() -> str:
        return _link(rng, script, names)

    if rng.random() < 0.04:
        entries = [f"* {link()}, {_words(rng, script, 20)}" for _ in range(rng.randint(2, 12))]
        return "\n".join([f"'''{title}''' may refer to:", *entries, "{{disambiguation}}"])
    infobox = rng.choice(["person", "settlement", "company", "film", "album"])
    parts = [
        f"{{{{Infobox {infobox}\n| name = {title}\n| place = {link()}\n| date = {{{{date|1970}}}}\n}}}}",
        f"'''{title}''' ({{{{IPA|x}}}}) {_paragraph(rng, script, names)}",
    ]
    for _ in range(min(int(rng.lognormvariate(0.5, 1.0)), 150)):
        parts += [f"== {_name(rng, script)} ==", _paragraph(rng, script, names)]
        if rng.random() < 0.2:
            parts.append(f"[[File:{_name(rng, script)}.jpg|thumb|{_words(rng, script, 20)} {link()}]]")
        if rng.random() < 0.1:
            rows = "".join(f"|-\n| {rng.randint(1, 999)} || {link()}\n" for _ in range(rng.randint(2, 9)))
            parts.append(f'<!-- keep sorted -->\n{{| class="wikitable"\n{rows}|}}')
    return "\n\n".join([*parts, "{{reflist}}", *(f"[[Category:{_name(rng, script)}]]" for _ in range(3))])


def _is_redirect(at: int) -> bool:
    return at // 10 % 10 >= 10 * (1 - REDIRECT_SHARE)


def _stream(task: tuple[int, int]) -> bytes:
    first, count = task
    rng, names, pages = random.Random(first), titles(count), []
    for at in range(first, min(first + _PAGES_IN_A_STREAM, count)):
        if _is_redirect(at):
            while _is_redirect(target := _rank(rng, count)):
                pass
            mark, text = f'<redirect title="{names[target]}" />', f"#REDIRECT [[{names[target]}]]"
        else:
            mark, text = "", _article(rng, _scripts()[at % 10], names[at], names)
        pages.append(
            f"<page>\n<title>{names[at]}</title>\n<ns>0</ns>\n<id>{at + 1}</id>\n{mark}\n<revision>\n"
            f"<id>{rng.getrandbits(30)}</id>\n<timestamp>2026-01-01T00:00:00Z</timestamp>\n"
            "<contributor><username>Ada</username><id>7</id></contributor>\n<model>wikitext</model>\n"
            f'<format>text/x-wiki</format>\n<text xml:space="preserve">{escape(text)}</text>\n'
            f"<sha1>{rng.getrandbits(124):x}</sha1>\n</revision>\n</page>\n"
        )
    return bz2.compress("".join(pages).encode())


def _table_write(path: Path, table: str, columns: list[str], rows: list[str]) -> None:
    with gzip.open(path, "wt", 1, "utf-8") as file:
        file.write(f"CREATE TABLE `{table}` (\n" + ",\n".join(f"  `{c}` blob" for c in columns) + "\n);\n")
        for at in range(0, len(rows), 20_000):
            file.write(f"INSERT INTO `{table}` VALUES {','.join(rows[at : at + 20_000])};\n")


def dump_write(folder: Path, count: int) -> list[Path]:
    """A multistream dump of `count` pages with its two SQL tables."""
    paths = [folder / name for name in ("pages.xml.bz2", "page_props.sql.gz", "langlinks.sql.gz")]
    names, rng = titles(count), random.Random(2)
    site = (
        "<sitename>Generated</sitename><dbname>enwiki</dbname><namespaces><namespace key='0' /></namespaces>"
    )
    root = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">'
    with paths[0].open("wb") as file, ProcessPoolExecutor() as pool:
        file.write(bz2.compress(f"{root}\n<siteinfo>{site}</siteinfo>\n".encode()))
        file.writelines(pool.map(_stream, [(at, count) for at in range(0, count, _PAGES_IN_A_STREAM)]))
        file.write(bz2.compress(b"</mediawiki>\n"))
    articles = [at for at in range(count) if not _is_redirect(at)]
    items = [f"({at + 1},'wikibase_item','Q{at + 1}',NULL)" for at in articles]
    _table_write(paths[1], "page_props", ["pp_page", "pp_propname", "pp_value", "pp_sortkey"], items)
    links = [
        f"({at + 1},'{code}','{names[at]}')" for code in _LANGUAGES for at in articles if rng.random() < 0.3
    ]
    _table_write(paths[2], "langlinks", ["ll_from", "ll_lang", "ll_title"], links)
    return paths


def records(count: int) -> Iterator[EntityRecord]:
    """Entities with a title, a last word as a second name, and up to three more."""
    rng = random.Random(3)
    for at, title in enumerate(titles(count)):
        script, links = _scripts()[at % 10], count // (at + 1)
        names = {title: links, title.partition(" (")[0].rpartition(" ")[2]: links // 5 + 1}
        names |= {_name(rng, script): links // 20 + 1 for _ in range(rng.randint(0, 3))}
        yield EntityRecord(title, description=_words(rng, script, 60), names=names, inlinks=links)


def chinese_text(length: int, count: int) -> str:
    """Prose that names some of the first `count` titles."""
    rng, names, text = random.Random(4), titles(count), ""
    while len(text) < length:
        text += _words(rng, _scripts()[9], 60) + names[_rank(rng, count // 10) * 10 + 9] + "。"
    return text[:length]
