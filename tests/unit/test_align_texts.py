"""Texts and a stand-in encoder for the aligner's tests."""

import random
import re
import tomllib
import zlib
from pathlib import Path

import numpy as np

from knowledge.text import split_sentences

NEWS = Path(__file__).parents[2] / "annotator/sample/news.toml"
STORIES = [
    {
        language: [text[start:end] for start, end in split_sentences(text, language)]
        for language, marked in story["texts"].items()
        for text in [re.sub(r"\|[^\]]*\]|\[", "", marked)]
    }
    for story in tomllib.loads(NEWS.read_text(encoding="utf-8"))["stories"].values()
]
EN = [
    "Ada Orr opened the new harbour in Bergen on 14 May.",
    "It cost 320 million crowns, far more than the council had planned.",
    "Was it worth it?",
    "Captain Lindqvist, who has sailed to Iceland since 1987, thinks that it was.",
    "The first ferry leaves for Hirtshals at 9.",
]
DE = [
    "Ada Orr eröffnete am 14. Mai den neuen Hafen in Bergen.",
    "Er kostete 320 Millionen Kronen, weit mehr als der Stadtrat geplant hatte.",
    "Hat es sich gelohnt?",
    "Kapitän Lindqvist, der seit 1987 nach Island fährt, ist davon überzeugt.",
    "Die erste Fähre nach Hirtshals legt um 9 ab.",
]
TRANSLATIONS = {
    "de": DE,
    "ru": [
        "Ада Орр открыла новую гавань в Бергене 14 мая.",
        "Она обошлась в 320 миллионов крон, намного дороже, чем планировал совет.",
        "Стоило ли оно того?",
        "Капитан Линдквист, который ходит в Исландию с 1987 года, считает, что да.",
        "Первый паром в Хиртсхальс отходит в 9.",
    ],
    "ar": [
        "افتتحت آدا أور الميناء الجديد في بيرغن يوم ١٤ مايو.",
        "وقد كلف ٣٢٠ مليون كرونة، أي أكثر بكثير مما خطط له المجلس.",
        "هل كان يستحق ذلك؟",
        "يرى القبطان ليندكفيست، الذي يبحر إلى آيسلندا منذ ١٩٨٧، أنه يستحق.",
        "تغادر أول عبارة إلى هيرتسهالس في الساعة ٩.",
    ],
    "ja": [
        "エイダ・オアは５月１４日、ベルゲンの新しい港を開いた。",
        "費用は議会の計画を大きく上回る３億２０００万クローネだった。",
        "その価値はあったのか？",
        "１９８７年からアイスランドへ航海しているリンドクヴィスト船長は、あったと考えている。",
        "ヒアツハルス行きの最初のフェリーは９時に出る。",
    ],
}
OTHER_NEWS = [
    "Borussia Dortmund gewann am Samstag mit 3 zu 1 gegen Mainz.",
    "Vor 81000 Zuschauern traf Jonas Weber schon nach 12 Minuten zur Führung.",
    "Danach wurde es zäh.",
    "Trainer Petrovic, dessen Vertrag 2027 endet, lobte vor allem die Abwehr.",
    "Am Dienstag spielt die Mannschaft in Neapel.",
]


def invented(count, seed, *, sizes=(3, 25), words=300):
    """Sentences of made-up words, and their translation word for word into Han characters."""
    chance = random.Random(seed)
    weights = [1 / (rank + 5) for rank in range(words)]
    drawn = [chance.choices(range(words), weights, k=chance.randint(*sizes)) for _ in range(count)]
    spelt = [
        ["bdg"[word % 3] + "aeiou"[word // 3 % 5] + chr(97 + word // 15) for word in row] for row in drawn
    ]
    return (
        [" ".join(row) + "." for row in spelt],
        ["".join(chr(0x4E00 + word) for word in row) + "。" for row in drawn],
    )


class Glossary:
    """An encoder for `invented` texts. `likeness` is what all of its vectors have in common."""

    def __init__(self, likeness=0.0):
        self.likeness, self.asked = likeness, []

    def sentences(self, texts):
        self.asked += texts
        vectors = np.zeros((len(texts), 301), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in re.findall(r"[a-z]+|[\u4e00-\u9fff]", text):
                vector[self.number(word)] += 1
            vector /= np.linalg.norm(vector) or 1
            vector[300] = self.likeness + 0.01
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    @staticmethod
    def number(word):
        if not word.isascii():
            return (ord(word) - 0x4E00) % 300
        if re.fullmatch("[bdg][aeiou][a-t]", word):
            return "bdg".index(word[0]) + 3 * "aeiou".index(word[1]) + 15 * (ord(word[2]) - 97)
        return zlib.crc32(word.encode()) % 300
