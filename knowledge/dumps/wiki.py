"""What a link's target means on one wiki."""

import re
from functools import lru_cache

from knowledge.dumps.pages import SiteInfo
from knowledge.identifiers import Link, normal_title, wikipedia_language
from knowledge.languages import UNKNOWN, base_language, language_tag
from knowledge.names import simplified

FILE, CATEGORY, OTHER = 6, 14, -99

# A dump's header leaves out the English names and the aliases, and may be another wiki's altogether.
_NAMESPACES = {
    "en": ("File|Image", "Category", "Media|Special|Talk|User|User talk|Wikipedia|Wikipedia talk|Project|WP|"
           "WT|File talk|MediaWiki|Template|Template talk|Help|Category talk|Portal|Draft|Module|MOS"),
    "de": ("Datei|Bild", "Kategorie", "Spezial|Diskussion|Benutzer|Benutzerin|Vorlage|Hilfe|Modul"),
    "es": ("Archivo|Imagen", "Categoría", "Especial|Discusión|Usuario|Usuaria|Plantilla|Ayuda|Wikiproyecto"),
    "fr": ("Fichier", "Catégorie", "Spécial|Discussion|Utilisateur|Wikipédia|Modèle|Aide|Portail|Projet"),
    "it": ("Immagine", "Categoria", "Speciale|Discussione|Utente|Aiuto|Portale|Progetto|Modulo"),
    "ja": ("ファイル|画像", "カテゴリ", "特別|ノート|利用者|テンプレート|ヘルプ|プロジェクト"),
    "nl": ("Bestand|Afbeelding", "Categorie", "Speciaal|Overleg|Gebruiker|Sjabloon|Portaal"),
    "pt": ("Ficheiro|Arquivo|Imagem", "Categoria", "Especial|Discussão|Usuário|Wikipédia|Predefinição|Ajuda"),
    "ru": ("Файл|Изображение", "Категория", "Служебная|Обсуждение|Участник|Википедия|ВП|Шаблон|Портал"),
    "zh": ("文件|档案|图像|图片", "分类", "特殊|讨论|用户|使用者|维基百科|模板|帮助|主题|模块"),
}  # fmt: skip
_OTHER_SITES = frozenset(
    "w wikt wiktionary s wikisource q wikiquote b wikibooks n wikinews v wikiversity voy wikivoyage c "  # noqa: SIM905
    "commons m meta mw d wikidata species wikispecies wmf foundation phab bugzilla doi hdl arxiv rfc "
    "iarchive imdbname imdbtitle google gutenberg oldwikisource toollabs simple".split()
)
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|[A-Z][A-Za-z]")
_MEDIA = re.compile(r"\.(?:jpe?g|png|gif|svg|tiff?|webp|og[gva]|webm|pdf|djvu|mid|wav|flac)\s*$", re.I)

_REDIRECT = re.compile(r"\s*[#＃]([^\W\d_]+) ?:?\s*\[\[([^\[\]|]+)")
_REDIRECT_WORDS = re.compile(
    "redirect|weiterleitung|redirecci[oó]n|redirection|rinvi[ao]|rimando|重定向|重新導向|転送|リダイレクト|"
    "doorverwijzing|redirecionamento|перенаправление",
    re.IGNORECASE,
)
_PLAIN_TITLE = re.compile(
    r"[A-Z0-9\u4e00-\u9fff](?: ?[A-Za-z0-9()',.\-\u00b7\u00c0-\u017f\u4e00-\u9fff]){0,80}"
)


def wiki_language(name: str, site: SiteInfo) -> str:
    """The knowledge base's name is trusted before the dump's header."""
    language = wikipedia_language(name) or language_tag(site.language) or wikipedia_language(site.database)
    return "en" if language == "simple" else language or UNKNOWN


class Wiki:
    def __init__(self, language: str, namespaces: dict[str, int]) -> None:
        self.language = language
        self.is_chinese = base_language(language) == "zh"
        self._given = namespaces
        self._namespaces = {
            name.lower(): number
            for code in ("en", base_language(language))
            for number, names in zip((FILE, CATEGORY, OTHER), _NAMESPACES.get(code, ()), strict=False)
            for name in names.split("|")
        } | {self._spelling(name): number for name, number in namespaces.items()}
        self._numbered = lru_cache(maxsize=1024)(lambda name: self._namespaces.get(self._spelling(name), 0))
        self.article = lru_cache(maxsize=1 << 16)(self._article)

    def __reduce__(self) -> tuple[object, ...]:
        # A worker gets the same object with each task, and so keeps what it has cached.
        return _shared, (self.language, tuple(self._given.items()))

    def _spelling(self, prefix: str) -> str:
        prefix = prefix.replace("_", " ").strip().lower()
        return simplified(prefix) if self.is_chinese else prefix

    def namespace(self, title: str) -> int:
        prefix, colon, _ = title.partition(":")
        return self._numbered(prefix) if colon else 0

    def _article(self, target: str) -> str | None:
        """The title of the article that a link leads to, or None if it leads anywhere else."""
        if _PLAIN_TITLE.fullmatch(target):
            return target
        target = target.strip().removeprefix(":")
        if ":" in target and self._is_elsewhere(target):
            return None
        return normal_title(target)

    def _is_elsewhere(self, target: str) -> bool:
        prefix, _, rest = target.partition(":")
        return bool(
            self.namespace(target)
            or _MEDIA.search(rest)
            or rest.startswith("//")
            # `V: The Final Battle` is an article, and `v:Topic` is on Wikiversity.
            or (prefix.lower() in _OTHER_SITES and (prefix.islower() or not rest.startswith(" ")))
            or _language(target)
        )

    def is_hidden(self, target: str) -> bool:
        """Whether a link leaves no words in the prose: a picture, a category or another language's page."""
        prefix, _, rest = target.partition(":")
        return bool(prefix.strip()) and bool(
            self.namespace(target) in (FILE, CATEGORY) or _MEDIA.search(rest) or _language(target)
        )

    def same_page(self, target: str) -> Link | None:
        """The page in another language, which dumps from before Wikidata give in the text."""
        language, title = _language(target), target.partition(":")[2]
        if language and "#" not in title and not self.namespace(target) and (normal := normal_title(title)):
            return Link(language.replace("-", "_") + "wiki", normal)
        return None


@lru_cache(maxsize=1)
def _shared(language: str, namespaces: tuple[tuple[str, int], ...]) -> Wiki:
    return Wiki(language, dict(namespaces))


def _language(target: str) -> str | None:
    prefix, _, rest = target.strip().partition(":")
    if prefix == "simple":
        return prefix
    if not _LANGUAGE_PREFIX.fullmatch(prefix) or prefix in _OTHER_SITES:
        return None
    if not prefix.islower() and rest.startswith(" "):
        return None
    return prefix.lower() if language_tag(base_language(prefix)) else None


def redirect_target(text: str, stated: str | None) -> str | None:
    """Where a page redirects, with any section. `stated` is what its `redirect` element says."""
    written = _REDIRECT.match(text)
    if stated is None:
        return written[2] if written and _REDIRECT_WORDS.fullmatch(written[1]) else None
    if not written:
        return stated
    return stated + "".join(written[2].partition("#")[1:]) if stated else written[2]
