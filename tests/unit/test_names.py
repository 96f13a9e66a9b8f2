import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.names import fold, readings, without_qualifier


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("São  Paulo ", "SAO PAULO"),
        ("Straße", "STRASSE"),
        ("Łódź", "lodz"),
        ("İstanbul", "istanbul"),
        ("ＮＢＡ\u3000２０", "nba 20"),
        ("ｶﾞﾝﾀﾞﾑ", "ガンダム"),
        ("臺灣", "台湾"),
        ("後來", "后来"),
        ("貝拉克‧奧巴馬", "贝拉克·奥巴马"),
        ("O’Brien", "o'brien"),
        ("مُحَمَّد", "محمد"),
        ("Cafe\u0301\u200e", "café"),
    ],
)
def test_spellings_of_one_name_fold_alike(one, other):
    assert fold(one) == fold(other)


@pytest.mark.parametrize(("one", "other"), [("ガス", "カス"), ("パン", "バン"), ("काम", "कम"), ("C++", "C")])
def test_different_words_stay_apart(one, other):
    assert fold(one) != fold(other)


@pytest.mark.parametrize("name", ["서울특별시", "दिल्ली", "กรุงเทพ", "ガンダム"])
def test_scripts_without_case_are_unchanged(name):
    assert fold(name) == name


@given(st.text(st.characters(exclude_categories=())))
def test_a_folded_name_is_storable_and_folds_to_itself(name):
    folded = fold(name)

    assert b"\0" not in folded.encode()
    assert fold(folded) == folded


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Paris (band)", "Paris"),
        ("李婷（中国网球运动员）", "李婷"),
        ("李婷(歌手)", "李婷"),
        ("Iron(III)", "Iron(III)"),
        ("(Untitled)", "(Untitled)"),
    ],
)
def test_qualifiers(title, name):
    assert without_qualifier(title) == name


def test_a_mention_is_read_as_it_is_before_it_is_cleaned():
    assert readings("“Apple Inc.”,") == ['"apple inc.",', "apple inc.", "apple inc"]
    assert readings("Obama's")[:2] == ["obama's", "obama"]
    assert readings("!!!") == ["!!!"]
    assert readings(" ") == []
