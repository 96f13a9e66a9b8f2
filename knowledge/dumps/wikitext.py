"""Links and prose from wikitext. Templates are not expanded, and every pattern runs in linear time."""

import html
import re
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import NamedTuple

from knowledge.dumps.wiki import Wiki

_OPAQUE_TAGS = "nowiki|pre|math|chem|ce|source|syntaxhighlight|score|timeline|gallery|imagemap|graph|hiero"
_UNPARSED = re.compile(
    rf"<(?:!--.*?(?:-->|\Z)|({_OPAQUE_TAGS}|mapframe)\b[^<>]*+(?<!/)>((?:[^<]++|<(?!/?\1\b))*+)</\1\s*>)",
    re.DOTALL | re.IGNORECASE,
)
_LITERAL = str.maketrans({mark: f"&#{ord(mark)};" for mark in "[]{}<>|'"})
_LINK = r"\[\[([^\[\]|\n{}<>]++)(?:\|((?:[^\[\]]++|\[(?!\[)[^\[\]]*+\])*+))?\]\]"
_LINK_ALONE = re.compile(_LINK + "()")
# Letters straight after a link are a part of it, as in [[apple]]s.
_LINK_WITH_TRAIL = re.compile(_LINK + "([a-zß-öø-ÿа-џά-ώąćčďęěłńňőřśšťůűźżž]*+)")
_PREFIXED_LINK = re.compile(
    r"\[\[([^\[\]|\n:]*+:[^\[\]|\n]*+)(?:[^\[\]]++|\[\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]\]|\[[^\[\]]*+\])*+\]\]"
)
_REFERENCE = re.compile(r"<[Rr]ef\b[^<>]*+(?:(?<=/)>|>(?:[^<]++|<(?!/?[Rr]ef\b))*+</[Rr]ef\s*>)")
_TEMPLATE_MARKS = re.compile(r"\{\{(?:[^{}]*+(\}\}))?|\}\}")
_TABLE_MARKS = re.compile(r"\n[: ]*+\{\||\n *+\|\}|<table\b|</table>")
_INLINE_TEMPLATE = re.compile(
    r"\{\{\s*(?:(?P<last>lang(?:ue|-[a-z-]+)?|transl|nowrap|nobr|small|polytonic)|(?P<measure>convert|cvt|unité)"
    r"|(?P<first>nihongo|ill|link-[a-z]+|le|仮リンク|lien)|(?P<second>tsl)|(?P<all>date(?: de \w+)?|bd))\s*\|"
    r"|\{\{(?P<number>formatnum):",
    re.IGNORECASE,
)
_ARGUMENT = re.compile(r"(?:\[\[[^\[\]]*+\]\]|[^|])++")
_CONVERSION = re.compile(r"-\{([^{}]*+)\}-")
_VARIANT = re.compile(r"zh(?:-[a-z]+)?\s*:([^;]*)")
_TAG = re.compile(r"</?([A-Za-z][A-Za-z0-9]*+)(?:\s[^<>]*+)?/?>")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+ ?((?:[^\[\]\n]++|\[\[[^\[\]]*+\]\])*+)\]")
_QUOTES = re.compile("''(?:'''|')?(?!')")
# In l'''Unità'' the first of the three marks is an apostrophe.
_ELISION = re.compile(r"'''(?<=\b\w''')(?=\w[^'\n]*+''(?!'))")
_SWITCH = re.compile(r"__[A-Z]++__")
_ENTITY = re.compile(r"&#?\w{1,8};")
_MARKUP = re.compile(r"''|[{<&]")
# Two patterns, as one that starts with a single character is searched for several times faster.
_LEFTOVER_OPENINGS = {mark: re.compile(re.escape(mark) + "[ ,;:，；：、]++") for mark in "(（"}
_LEFTOVERS = {", )": ")", "; )": ")", " ()": "", "、、": "、", "，）": "）", "；）": "）", "（）": ""}
_SENTENCE_END = re.compile(r"[.!?:。！？：।۔]")
_LIST_LINE = re.compile(r"^[*#].*", re.MULTILINE)
_DEEPEST_TEMPLATE = 4


class Prose(NamedTuple):
    """A paragraph a line. The first line is the lead, and is empty on a page that has only lists."""

    text: str
    links: list[tuple[int, int, str]]


def parsed_part(wikitext: str) -> str:
    """Without comments, and the tags whose content is not wikitext."""
    return _UNPARSED.sub(_literal, wikitext)


def _literal(match: re.Match[str]) -> str:
    return match[2].translate(_LITERAL) if (match[1] or "").lower() == "nowiki" else ""


def _link_pattern(wiki: Wiki) -> re.Pattern[str]:
    return _LINK_ALONE if wiki.is_chinese else _LINK_WITH_TRAIL


def article_links(source: str, wiki: Wiki) -> list[tuple[str, str]]:
    """The title and anchor of every link to an article, also in templates, tables, captions and notes."""
    found = []
    article, has_markup = wiki.article, _MARKUP.search
    for target, label, trail in _link_pattern(wiki).findall(source):
        if title := article(target):
            anchor = label or target.lstrip(": ")
            if has_markup(anchor):
                anchor = _plain(_without_templates(anchor))
            found.append((title, anchor + trail))
    return found


def prefixed_targets(source: str) -> list[str]:
    """The targets that may be categories or pages in other languages."""
    return _PREFIXED_LINK.findall(source)


def list_lines(source: str) -> list[str]:
    return _LIST_LINE.findall(source)


def prose(source: str, wiki: Wiki) -> Prose:
    text = _without_templates(_REFERENCE.sub("", source))
    if "{|" in text or "<table" in text:
        text = _replace_nested("\n" + text, _TABLE_MARKS, ("{|", "<table"), lambda table: "\n")
    text = _PREFIXED_LINK.sub(lambda link: "" if wiki.is_hidden(link[1]) else link[0], text)
    text = _plain(_SWITCH.sub("", _EXTERNAL_LINK.sub(itemgetter(1), text)))
    parts = _link_pattern(wiki).split(_from_lead(_without_leftovers(text)))
    pieces, links, offset = [parts[0]], [], len(parts[0])
    for target, label, trail, after in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
        anchor = (label or target.lstrip(": ")) + trail
        end = offset + len(anchor)
        if title := wiki.article(target):
            links.append((offset, end, title))
        pieces += (anchor, after)
        offset = end + len(after)
    return Prose("".join(pieces), links)


def _replace_nested(
    text: str, marks: re.Pattern[str], openers: tuple[str, ...], replace: Callable[[str], str]
) -> str:
    """Replace the outermost balanced pairs of marks. A mark without a partner stays, as in MediaWiki."""
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for mark in marks.finditer(text):
        # A group matches when a pair with nothing nested in it was taken in one step.
        if mark.lastindex:
            spans.append(mark.span())
        elif mark[0].endswith(openers):
            opened.append(mark.start())
        elif opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, mark.end()))
    pieces: list[str] = []
    offset = 0
    for start, end in spans:
        pieces += (text[offset:start], replace(text[start:end]))
        offset = end
    return "".join(pieces) + text[offset:]


def _without_templates(text: str, depth: int = 0) -> str:
    if "{{" not in text:
        return text
    return _replace_nested(text, _TEMPLATE_MARKS, ("{{",), lambda template: _words_of(template, depth))


def _words_of(template: str, depth: int) -> str:
    """What the commonest templates inside sentences show. All others show nothing."""
    known = _INLINE_TEMPLATE.match(template)
    if not known or depth > _DEEPEST_TEMPLATE:
        return ""
    inside = _without_templates(template[known.end() : -2], depth + 1)
    values = [value.strip() for value in _ARGUMENT.findall(inside) if "=" not in value]
    is_range = len(values) > 3 and values[1] in ("-", "–", "to", "and", "by", "x")
    shown = {
        "last": values[-1:],
        "measure": values[: 4 if is_range else 2],
        "second": values[2:3] or values[1:2],
        "all": values[:4],
    }
    return " ".join(shown.get(known.lastgroup or "", values[:1]))


def _plain(text: str) -> str:
    if "-{" in text:
        text = _CONVERSION.sub(_one_variant, text)
    text = _TAG.sub(
        lambda tag: " " if tag[1].lower() == "br" else "", _QUOTES.sub("", _ELISION.sub("'", text))
    )
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _one_variant(match: re.Match[str]) -> str:
    """Chinese markup that gives a phrase in several scripts, or a rule that shows nothing."""
    flags, bar, rules = match[1].partition("|")
    if not bar or "[[" in flags:
        rules = match[1]
    elif flags.strip() in ("H", "T", "-"):
        return ""
    variant = _VARIANT.search(rules)
    return variant[1].strip() if variant else rules


def _without_leftovers(text: str) -> str:
    """Tidy the brackets that held only templates, such as a pronunciation."""
    for mark, opening in _LEFTOVER_OPENINGS.items():
        text = opening.sub(mark, text)
    for leftover, kept in _LEFTOVERS.items():
        text = text.replace(leftover, kept)
    return text


def _paragraphs(text: str) -> Iterator[tuple[str, bool]]:
    """Each paragraph or list item, and whether it is running text."""
    lines: list[str] = []
    for line in map(str.strip, [*text.split("\n"), ""]):
        if line and line[0] not in "*#:;=|!{}" and not line.startswith("----"):
            lines.append(line)
            continue
        if lines:
            yield _single_spaced(" ".join(lines)), True
            lines = []
        if line and line[0] in "*#:;" and (item := line.lstrip("*#:; ")):
            yield _single_spaced(item), False


def _single_spaced(line: str) -> str:
    return " ".join(line.split()).replace(" ,", ",") if "  " in line or " ," in line else line


def _from_lead(text: str) -> str:
    paragraphs = list(_paragraphs(text))
    running = [at for at, (_, is_running) in enumerate(paragraphs) if is_running]
    lines = [line for line, _ in paragraphs]
    if not running:
        return "\n".join(["", *lines])
    lead = next((at for at in running[:3] if _SENTENCE_END.search(lines[at])), running[0])
    return "\n".join([lines.pop(lead), *lines])
