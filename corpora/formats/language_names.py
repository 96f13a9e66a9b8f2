"""Languages as people write them on folders and columns: `de`, `EN`, `German`, `Deutsch`, `text_de`."""

import re
import unicodedata
from functools import lru_cache

from knowledge.languages import base_language, language_tag

_TABLE = """
af Afrikaans; am Amharic, አማርኛ; ar Arabic, العربية; az Azerbaijani, Azərbaycanca; be Belarusian, Беларуская;
bg Bulgarian, Български; bn Bengali, Bangla, বাংলা; bo Tibetan; br Breton, Brezhoneg; bs Bosnian, Bosanski;
ca Catalan, Català; cs Czech, Čeština, Česky; cy Welsh, Cymraeg; da Danish, Dansk; de German, Deutsch;
el Greek, Ελληνικά; en English, Englisch, Anglais, Inglés, Inglese, 英文, 英语, 英語; eo Esperanto;
es Spanish, Español, Castellano; et Estonian, Eesti; eu Basque, Euskara; fa Persian, Farsi, فارسی;
fi Finnish, Suomi; fil Filipino, Tagalog; fr French, Français; ga Irish, Gaeilge; gl Galician, Galego;
gu Gujarati, ગુજરાતી; ha Hausa; he Hebrew, עברית; hi Hindi, हिन्दी, हिंदी; hr Croatian, Hrvatski;
hu Hungarian, Magyar; hy Armenian, Հայերեն; id Indonesian, Bahasa Indonesia; ig Igbo; is Icelandic, Íslenska;
it Italian, Italiano; ja Japanese, 日本語; ka Georgian, ქართული; kk Kazakh, Қазақша; km Khmer, ខ្មែរ;
kn Kannada, ಕನ್ನಡ; ko Korean, 한국어; ku Kurdish, Kurdî; ky Kyrgyz, Кыргызча; la Latin, Latina;
lb Luxembourgish, Lëtzebuergesch; lo Lao, ລາວ; lt Lithuanian, Lietuvių; lv Latvian, Latviešu; mi Māori;
mk Macedonian, Македонски; ml Malayalam, മലയാളം; mn Mongolian, Монгол; mr Marathi, मराठी;
ms Malay, Bahasa Melayu; mt Maltese, Malti; my Burmese, မြန်မာ; nb Bokmål, Norwegian Bokmål; ne Nepali, नेपाली;
nl Dutch, Nederlands; nn Nynorsk; no Norwegian, Norsk; pa Punjabi, ਪੰਜਾਬੀ; pl Polish, Polski; ps Pashto, پښتو;
pt Portuguese, Português; pt-BR Brazilian Portuguese, Portuguese Brazil, Português Brasil;
ro Romanian, Română; ru Russian, Русский; si Sinhala, සිංහල; sk Slovak, Slovenčina;
sl Slovenian, Slovene, Slovenščina; so Somali, Soomaali; sq Albanian, Shqip; sr Serbian, Српски, Srpski;
sv Swedish, Svenska; sw Swahili, Kiswahili; ta Tamil, தமிழ்; te Telugu, తెలుగు; th Thai, ไทย;
tr Turkish, Türkçe; ug Uyghur, ئۇيغۇرچە; uk Ukrainian, Українська; ur Urdu, اردو; uz Uzbek, Oʻzbekcha;
vi Vietnamese, Tiếng Việt; xh Xhosa, isiXhosa; yi Yiddish, ייִדיש; yo Yoruba; yue Cantonese, 粵語, 粤语;
zh Chinese, Mandarin, 中文, 汉语, 漢語, Simplified Chinese, Chinese Simplified, 简体中文;
zh-Hant Traditional Chinese, Chinese Traditional, 繁體中文; zu Zulu, isiZulu
"""
# Codes that are more often a word, an abbreviation or a file's extension.
_WORDS = {"am", "be", "br", "id", "is", "mk", "ml", "ms", "my", "nb", "no", "ps", "so"}
_FILLERS = {"text", "texts", "sentence", "sentences", "translation", "original", "source", "target"}
_SEPARATORS = re.compile(r"[\s_\-.,:()\[\]（）]+")
_ASIDE = re.compile(r"(.+?)\s*[(（]([^()]+)[)）]")
_LONGEST = 60


def _words(label: str) -> tuple[str, ...]:
    letters = (sign for sign in unicodedata.normalize("NFKD", label) if not unicodedata.combining(sign))
    return tuple(filter(None, _SEPARATORS.split("".join(letters).casefold())))


_ENTRIES = [entry.strip().split(" ", 1) for entry in _TABLE.split(";")]
_TAGS = {_words(name): tag for tag, names in _ENTRIES for name in names.split(",")}
_COMMON = {tag for tag, _ in _ENTRIES}


@lru_cache(maxsize=4096)
def language_named(label: str) -> str | None:
    """The language that a code or a name stands for. Rare three-letter codes, such as `new`, do not count."""
    if len(label) > _LONGEST:
        return None
    if tag := _TAGS.get(_words(label)):
        return tag
    tag = language_tag(label)
    if tag is None or not re.fullmatch(r"[a-z]+(-[A-Z][a-z]{3})?(-[A-Z]{2}|-\d{3})?", tag):
        return None
    code, base = _words(label)[0], base_language(tag)
    return tag if base in _COMMON or (code == base and len(code) == 2) else None


def is_unmistakable(label: str) -> bool:
    """Whether a label means a language even with no other language beside it."""
    words, tag = _words(label), language_named(label)
    if tag is None:
        return False
    return words in _TAGS or (
        words[0] == base_language(tag) and words[0] in _COMMON and words[0] not in _WORDS
    )


def language_of_heading(heading: str) -> str | None:
    """The same for a column, which may say more: `German (de)`, `English text`, `sentence_fr`."""
    if len(heading) > _LONGEST:
        return None
    if tag := language_named(heading):
        return tag
    words = [word for word in _words(heading) if word not in _FILLERS]
    if words != ["id"] and words != ["no"] and (tag := language_named("-".join(words))):
        return tag
    if (aside := _ASIDE.fullmatch(heading)) and (tag := language_named(aside[1])):
        closer = language_named(aside[2]) or ""
        regional = language_named(f"{tag}-{aside[2].upper().replace('UK', 'GB')}")
        return closer if base_language(closer) == tag else regional or tag
    return None
