import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpora.alignment.aligner.documents import Parallel, align
from tests.unit.test_align_texts import DE, EN, OTHER_NEWS, STORIES, TRANSLATIONS, Glossary, invented


def aligned(kept=(), encoder=None, **sentences):
    return align([Parallel(sentences, "en", list(kept))], encoder=encoder)[0]


def one_to_one(count, *languages):
    return [{language: [number] for language in languages} for number in range(count)]


def pairs(result, language="xx"):
    return [(group["en"], group[language]) for group in result.groups]


@pytest.mark.parametrize("language", TRANSLATIONS)
def test_a_short_translation_aligns_in_any_script(language):
    result = aligned(en=EN, xx=TRANSLATIONS[language])

    assert result.groups == one_to_one(5, "en", "xx")
    assert result.unrelated == []
    assert all(0.5 < confidence < 1 for confidence in result.confidences)


def test_the_sample_stories_align_in_six_languages():
    stories = [story for story in STORIES if len(set(map(len, story.values()))) == 1]

    results = align([Parallel(story, "en", []) for story in stories])

    assert stories
    assert [result.groups for result in results] == [
        one_to_one(len(story["en"]), *story) for story in stories
    ]


def test_sentences_merged_in_one_language_are_one_group_in_all():
    result = aligned(en=EN, de=[f"{DE[0]} {DE[1]}", *DE[2:]], ru=TRANSLATIONS["ru"])

    assert result.groups[:2] == [{"en": [0, 1], "de": [0], "ru": [0, 1]}, {"en": [2], "de": [1], "ru": [2]}]


def test_omissions_on_both_sides_stand_in_their_place():
    result = aligned(en=EN, xx=[*DE[:2], OTHER_NEWS[1], *DE[2:4]])

    assert pairs(result) == [([0], [0]), ([1], [1]), ([], [2]), ([2], [3]), ([3], [4]), ([4], [])]


@pytest.mark.parametrize("start", [0, 60, 120])
@pytest.mark.parametrize("short_side", ["en", "xx"])
def test_a_long_omitted_passage_is_found_without_any_shared_word(start, short_side):
    texts = dict(zip(("en", "xx"), invented(180, seed=1), strict=True))
    left = [*range(start), *range(start + 60, 180)]
    texts[short_side] = [texts[short_side][number] for number in left]
    long_side = "xx" if short_side == "en" else "en"

    groups = aligned(**texts).groups

    assert sum({short_side: [at], long_side: [number]} in groups for at, number in enumerate(left)) >= 118


def test_known_documents_teach_words_where_lengths_say_nothing():
    en, xx = invented(206, seed=2, sizes=(10, 10))
    known = Parallel({"en": en[6:], "xx": xx[6:]}, "en", one_to_one(200, "en", "xx"))
    document = Parallel({"en": en[:6], "xx": xx[:2] + xx[3:6]}, "en", [])

    [untaught], [taught] = align([document]), align([document], known=[known])

    assert pairs(taught) == [([0], [0]), ([1], [1]), ([2], []), ([3], [2]), ([4], [3]), ([5], [4])]
    assert min(untaught.confidences) < 0.5 < min(taught.confidences)


def test_empty_and_one_sentence_texts():
    assert align([]) == []
    assert aligned(en=[], de=[]) == ([], [], [])
    assert aligned(en=EN[:2]).groups == one_to_one(2, "en")
    assert aligned(en=EN[:1], de=DE[:1]).groups == one_to_one(1, "en", "de")
    assert aligned(en=EN[:1], de=[])[::2] == ([{"en": [0], "de": []}], [])
    assert aligned(en=[], de=DE[:1])[::2] == ([{"en": [], "de": [0]}], [])


def test_other_news_of_the_same_length_is_flagged_and_stands_alone():
    result = aligned(en=EN, de=OTHER_NEWS, ru=TRANSLATIONS["ru"])

    assert result.unrelated == ["de"]
    assert result.groups[:5] == [group | {"de": []} for group in one_to_one(5, "en", "ru")]
    assert result.groups[5:] == [{"en": [], "de": [number], "ru": []} for number in range(5)]
    assert result.confidences[5:] == [0] * 5


def test_a_batch_flags_only_the_document_with_the_wrong_text():
    texts = [invented(15, seed) for seed in range(12)]
    texts[4] = texts[4][0], invented(15, seed=99)[1]

    results = align([Parallel({"en": en, "xx": xx}, "en", []) for en, xx in texts])

    assert [number for number, result in enumerate(results) if result.unrelated] == [4]


def test_a_language_that_people_have_paired_is_never_unrelated():
    assert aligned([{"en": [0], "de": [0]}], en=EN, de=OTHER_NEWS).unrelated == []


def test_a_kept_group_out_of_order_leaves_the_rest_alone():
    result = aligned([{"en": [0], "xx": [4]}], en=EN, xx=[*DE[1:], DE[0]])

    assert pairs(result) == [([0], [4]), ([1], [0]), ([2], [1]), ([3], [2]), ([4], [3])]
    assert result.confidences[0] == 1 > max(result.confidences[1:])


def test_a_kept_group_anchors_its_neighbours():
    result = aligned([{"en": [1], "xx": [2]}], en=["Yes, it is so."] * 4, xx=["Ja, so ist es."] * 4)

    assert ([1], [2]) in pairs(result)
    assert all(max(en) < 1 if max(xx) < 2 else min(en) >= 1 for en, xx in pairs(result) if en and xx)


def test_a_kept_group_leads_the_search_to_where_nothing_else_would():
    en = invented(400, seed=6)[0]
    xx = invented(400, seed=6)[1][370:]

    result = aligned([{"en": [371], "xx": [1]}], en=en, xx=xx)

    assert sum(([370 + number], [number]) in pairs(result) for number in range(30)) >= 28


def test_overlapping_kept_groups_are_joined():
    result = aligned([{"en": [0], "xx": [0]}, {"en": [3], "xx": [0, 3]}], en=EN, xx=DE)

    assert pairs(result) == [([0, 3], [0, 3]), ([1], [1]), ([2], [2]), ([4], [4])]


@pytest.mark.parametrize("added", ["en", "ru"])
def test_a_language_added_later_is_attached_to_the_kept_groups(added):
    texts = {"en": EN, "de": DE, "ru": TRANSLATIONS["ru"]}
    groups = [dict.fromkeys(texts, numbers) for numbers in ([0, 2], [1], [3, 4])]
    kept = [
        {language: numbers for language, numbers in group.items() if language != added} for group in groups
    ]

    assert aligned(kept, **texts).groups == groups


def test_a_sentence_over_two_kept_groups_joins_one_and_is_doubtful():
    result = aligned(
        one_to_one(5, "en", "ru"), en=EN, ru=TRANSLATIONS["ru"], de=[f"{DE[0]} {DE[1]}", *DE[2:]]
    )

    assert [group["de"] for group in result.groups] == [[], [0], [1], [2], [3]]
    assert max(result.confidences[:2]) <= 0.5


@pytest.mark.parametrize("likeness", [0, 2])
def test_an_encoder_decides_what_form_cannot_whatever_its_scale(likeness):
    en, xx = invented(6, seed=3, sizes=(20, 20))
    strangers = invented(6, seed=4, sizes=(20, 20))[1]

    result = aligned(encoder=Glossary(likeness), en=en, xx=[xx[0], xx[2], xx[3] + xx[4], xx[5]], yy=strangers)

    assert pairs(result)[:5] == [([0], [0]), ([1], []), ([2], [1]), ([3, 4], [2]), ([5], [3])]
    assert result.unrelated == ["yy"]


def test_no_text_is_encoded_twice():
    en, xx = invented(30, seed=5)
    encoder = Glossary()

    aligned(encoder=encoder, en=en, xx=xx, yy=xx[1:])

    assert len(set(encoder.asked)) == len(encoder.asked) < 90


def test_progress_only_rises_and_ends_at_the_total():
    calls = []

    align([Parallel({"en": EN} | TRANSLATIONS, "en", [])], progress=lambda *call: calls.append(call))

    assert calls == sorted(calls)
    assert calls[-1] == (40, 40)


@st.composite
def documents(draw):
    sentence = st.sampled_from(EN + DE + TRANSLATIONS["ja"]) | st.text(max_size=12)
    texts = {language: draw(st.lists(sentence, max_size=7)) for language in ("en", "de", "ja")}
    named = draw(st.lists(st.sets(st.sampled_from(list(texts)), min_size=1), max_size=4))
    kept = [{language: [] for language in sorted(languages)} for languages in named]
    for language, text in texts.items():
        for number in range(len(text)):
            draw(st.sampled_from([[], *(group[language] for group in kept if language in group)])).append(
                number
            )
    return Parallel(texts, "en", [group for group in kept if any(group.values())])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(documents(), min_size=1, max_size=3), st.booleans())
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_sentence_is_in_one_group_and_kept_groups_come_out_as_given(batch, encoded):
    for document, result in zip(batch, align(batch, encoder=Glossary() if encoded else None), strict=True):
        for language, text in document.sentences.items():
            assert sorted(at for group in result.groups for at in group[language]) == list(range(len(text)))
        for kept in document.kept:
            assert any(group | kept == group for group in result.groups)
        firsts = [group["en"][0] for group in result.groups if group["en"]]
        assert firsts == sorted(firsts)
        assert all(any(group.values()) for group in result.groups)
        assert len(result.confidences) == len(result.groups)
        assert all(0 <= confidence <= 1 for confidence in result.confidences)
