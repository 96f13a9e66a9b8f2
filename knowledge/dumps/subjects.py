"""What a page is about: a description, a type, or the list of a disambiguation page."""

import re

from knowledge.dumps import wikitext
from knowledge.dumps.wiki import Wiki
from knowledge.names import fold, without_qualifier
from knowledge.text import split_sentences

_LONGEST_DESCRIPTION = 200
_BRACKETS = [re.compile(r"\([^()]*\)"), re.compile("（[^（）]*）")]
_TEMPLATE_NAME = re.compile(r"\{\{\s*+([^{}|\n]{2,60}+)")
_DISAMBIGUATION_WORDS = (
    "disambiguation|begriffsklärung|desambiguación|homonymie|disambigua|desambiguação|消歧[义義]|曖昧さ回避"
)
_DISAMBIGUATION_TITLE = re.compile(rf"[(（](?:{_DISAMBIGUATION_WORDS}|значения)[)）]$", re.IGNORECASE)
_DISAMBIGUATION_TEMPLATE = re.compile(
    rf"(?:[a-z -]+ )?disambiguation|{_DISAMBIGUATION_WORDS}|disambig|disamb|dab|hndis|"
    "(?:geo|number|school|hospital|road)dis|mathdab|消除歧[义義]|消除?含糊|aimai|неоднозначность|"
    "doorverwijspagina|ujednoznacznienie"
)
# Templates that only sound like it.
_LOOKALIKES = ("italic disambiguation", "needs disambiguation")
_BORN = re.compile(
    r"\d+s?(?: BC)? births|Living people|Geboren .*\d.*|Naissance (?:en|à) .+|Nacidos en .+|Nat[ie] nel .+|"
    r"Nascidos em .+|Родившиеся .+|前?\d+年出?生|在世人物|存命人物"
)
_INFOBOX = re.compile(r"(?:infobox|ficha de|info/) ?(.*)|(.+?)(?:信息框|資訊框)|基礎情報 ?(.+)")
_TYPE_OF_INFOBOX = {
    "PER": "person|personne|persona|officeholder|president|politician|scientist|philosopher|writer|artist|"
    "actor|royalty|monarch|astronaut|military person|sportsperson|.+ (?:biography|player)|biographie2?|人物|"
    "艺人|藝人",
    "ORG": "company|organi[sz]ation|university|school|political party|airline|government agency|"
    "(?:football|basketball) club|national football team|unternehmen|hochschule|partei|société|entreprise|"
    "université|parti politique|empresa|organización|universidad|partido político|公司|大学|大學|会社",
    "LOC": "settlement|city|town|country|former country|(?:u\\.s\\.|german) state|uk place|islands?|river|"
    "mountain(?: range)?|lake|body of water|sea|continent|french commune|staat|bundesland|gemeinde.*|"
    "ort in .+|fluss|berg|insel|pays|commune .+|ville.*|cours d'eau|montagne|île|país|localidad.*|"
    "entidad subnacional|río|montaña|isla|国|国家|城市|china county",
}
_INFOBOX_TYPES = {kind: re.compile(pattern) for kind, pattern in _TYPE_OF_INFOBOX.items()}
_TYPE_OF_TEMPLATE = {
    template: kind
    for kind, templates in {
        "PER": "bio|personendaten|persondata",
        "ORG": "azienda|università|partito politico|squadra di calcio",
        "LOC": "divisione amministrativa|comune|stato|fiume|montagna|lago|isola|世界の市|日本の市",
    }.items()
    for template in templates.split("|")
}
_OWN_COORDINATES = re.compile(
    r"\{\{[Cc]oord\s*\|(?=[^{}]*display\s*=[a-z, ]*title)"
    r"[^{}]*type:(?:city|country|state|adm|isle|mountain|river|waterbody)"
)


def template_names(source: str) -> list[str]:
    """In order, each once."""
    return [name.replace("_", " ").strip().lower() for name in dict.fromkeys(_TEMPLATE_NAME.findall(source))]


def is_disambiguation(title: str, source: str, templates: list[str]) -> bool:
    return (
        any(name not in _LOOKALIKES for name in filter(_DISAMBIGUATION_TEMPLATE.fullmatch, templates))
        or "__DISAMBIG__" in source
        or bool(_DISAMBIGUATION_TITLE.search(title))
    )


def listed_titles(title: str, source: str, wiki: Wiki) -> list[str]:
    """Of each item on a disambiguation page, the link that has the page's name, or else the first."""
    name = fold(without_qualifier(title))
    entries = []
    lines = wikitext.list_lines(source)
    for line in lines or source.split("\n"):
        if targets := [target for target, _ in wikitext.article_links(line, wiki)]:
            entries.append(next((target for target in targets if name in fold(target)), targets[0]))
    if lines:
        # The main meaning is often in the sentence above the list.
        above = wikitext.article_links(source[: source.find(lines[0])], wiki)
        entries[:0] = [target for target, _ in above if name in fold(target)]
    return list(dict.fromkeys(entries))


def entity_type(source: str, templates: list[str], categories: list[str]) -> str | None:
    """Only the first infobox counts, as later ones describe parts of the subject."""
    if any(map(_BORN.fullmatch, categories)):
        return "PER"
    for name in templates:
        if infobox := _INFOBOX.fullmatch(name):
            subject = infobox[1] or infobox[2] or infobox[3] or ""
            return next((kind for kind, known in _INFOBOX_TYPES.items() if known.fullmatch(subject)), None)
        if name in _TYPE_OF_TEMPLATE:
            return _TYPE_OF_TEMPLATE[name]
    # Battles and museums have coordinates too, so they must be marked as a place's.
    return "LOC" if "coord" in templates and _OWN_COORDINATES.search(source) else None


def description(lead: str, language: str) -> str:
    """The first sentence, without what it has in brackets."""
    text = lead[:1000]
    # Twice, for brackets within brackets.
    for brackets in _BRACKETS * 2:
        text = brackets.sub("\0", text)
    text = text.replace(" \0", "").replace("\0", "")[: 2 * _LONGEST_DESCRIPTION]
    for start, end in split_sentences(text, language)[:1]:
        text = text[start:end]
    if len(text) <= _LONGEST_DESCRIPTION:
        return text.strip()
    text = text[: _LONGEST_DESCRIPTION - 1]
    cut = text.rfind(" ", -30)
    return (text[:cut] if cut > 0 else text).rstrip(",;:，、") + "…"
