from corpora.records import Mention
from corpora.variants import STRICT_TYPES, in_variant, undecided

SENTENCE = "The European Central Bank released new inflation figures"
BANK, CENTRAL, INFLATION = Mention(4, 25, "ORG"), Mention(13, 25, "ORG"), Mention(39, 48, "MISC")


def words(mentions, variant):
    return [SENTENCE[m.start : m.end] for m in in_variant(mentions, variant, STRICT_TYPES)]


def test_voxels_example():
    assert words([BANK, CENTRAL, INFLATION], "strict") == ["European Central Bank"]
    assert words([BANK, CENTRAL, INFLATION], "relaxed") == [
        "European Central Bank",
        "Central Bank",
        "inflation",
    ]


def test_only_a_strict_mention_hides_those_inside_it():
    assert words([Mention(4, 25, "MISC"), CENTRAL], "strict") == ["Central Bank"]
    assert words([Mention(4, 25, "ORG", variants=["relaxed"]), CENTRAL], "strict") == ["Central Bank"]
    assert words([Mention(4, 20, "LOC"), CENTRAL], "strict") == ["European Central", "Central Bank"]


def test_an_override_makes_any_mention_strict():
    inner = Mention(13, 25, variants=["strict", "relaxed"])
    assert words([BANK, inner], "strict") == ["European Central Bank", "Central Bank"]


def test_a_mention_needs_a_type_only_where_that_decides():
    assert undecided([BANK, Mention(13, 25), Mention(39, 48)], STRICT_TYPES) == [Mention(39, 48)]
