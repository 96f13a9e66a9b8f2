"""A small parallel corpus, written with its mentions in brackets."""

from annotator.sample.loading import marked
from tests.site.helpers import CORPUS, Layer, run_jobs
from tests.support import mention

ENTITIES = {
    "ada": {"kind": "PER", "enwiki": None},
    "oslo": {"kind": "LOC", "enwiki": "Oslo", "wikidata": "Q585"},
    "bank": {"kind": "ORG", "enwiki": "Bank of Italy"},
    "italy": {"kind": "LOC", "enwiki": "Italy"},
    "peru": {"kind": "LOC", "enwiki": "Peru"},
}
STORY = {
    "en": [
        "[Ada Orr|ada] flew to [Oslo|oslo] in 2019.",
        "She joined the [Bank of [Italy|italy]|bank].",
        "[Oslo|oslo] had 31 cold days.",
    ],
    "de": [
        "[Ada Orr|ada] flog 2019 nach [Oslo|oslo].",
        "Sie ging zur [Bank von [Italien|italy]|bank].",
        "[Oslo|oslo] hatte 31 kalte Tage.",
    ],
    "es": [
        "[Ada Orr|ada] voló a [Oslo|oslo] en 2019.",
        "Entró en el [Banco de [Italia|italy]|bank].",
        "[Oslo|oslo] tuvo 31 días fríos.",
    ],
}


def text(language, sentences=None, gold=True):
    content, marks = marked(" ".join(sentences or STORY[language]))
    mentions = [mention(start, end, **ENTITIES[name]) for start, end, name, _ in sorted(marks)]
    return {"language": language, "text": content} | ({"mentions": mentions} if gold else {})


def story(key="d", gold=("en",), languages=("en", "de")):
    return {"id": key, "texts": [text(language, gold=language in gold) for language in languages]}


def marked_words(record):
    return [record["text"][m["start"] : m["end"]] for m in record.get("mentions", ())]


class Document:
    """A document of the corpus "news", as its owner sees it."""

    def __init__(self, team, place=0):
        self.team, self.owner, self.place = team, team.owner, place
        self.id = self.owner.api("GET", f"{CORPUS}/documents")["results"][place]["id"]
        self.url = f"{CORPUS}/documents/{self.id}"

    @property
    def record(self):
        return self.owner.api("GET", self.url)

    def text(self, language):
        return next(text for text in self.record["texts"] if text["language"] == language)

    @property
    def alignment(self):
        return self.owner.api("GET", f"{self.url}/alignment")

    @property
    def groups(self):
        return [group["sentences"] for group in self.alignment["groups"]]

    def correct(self, action, status=None, **fields):
        body = {"version": self.alignment["version"], "action": action, **fields}
        return self.owner.api("POST", f"{self.url}/alignment", body, status=status)

    def change(self, action, status=None, **fields):
        body = {"version": self.alignment["version"], "action": action, **fields}
        return self.owner.api("POST", f"{self.url}/changes", body, status=status)

    def findings(self, *codes):
        found = self.owner.api("GET", f"{self.url}/parity")["findings"]
        return [finding for finding in found if not codes or finding["code"] in codes]

    def gold(self, language):
        texts = self.owner.api("GET", f"{CORPUS}/documents")["results"][self.place]["texts"]
        pk = next(text["id"] for text in texts if text["language"] == language)
        return Layer(self.owner, self.owner.api("POST", f"{CORPUS}/texts/{pk}/gold")["layer"])


def reader(team, name, *languages):
    person = team.join(name)
    person.api("PUT", f"{CORPUS}/my-languages", {"languages": languages})
    return person


def projected(layer):
    return layer.person.api("GET", f"{layer.url}/projection")["results"]


def review(layer, leaving_out=()):
    """Accept what is offered, and finish."""
    offered = [item for item in projected(layer) if item["state"] == "open"]
    layer.finish(*(item["mention"] for item in offered if item["words"] not in leaving_out))
    run_jobs()
    return layer
