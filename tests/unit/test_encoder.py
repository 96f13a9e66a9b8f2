import sys

import numpy as np
import pytest

from knowledge.encoder import Encoder
from parallink.errors import Refused
from tests.encoder import MODEL, encoder_or_skip


def test_a_translation_is_nearer_than_another_sentence():
    english, german, other = encoder_or_skip().sentences(
        ["The dog sleeps.", "Der Hund schläft.", "Taxes rose."]
    )

    assert english @ english == pytest.approx(1, abs=1e-4)
    assert english @ german > english @ other


def test_pieces_count_code_points_and_reach_the_end_of_a_long_text():
    texts = ["😀𠮷 Paris", "", "many words " * 200 + "Paris"]

    short, empty, long = encoder_or_skip().pieces(texts)

    assert len(empty.spans) == len(empty.vectors) == 0
    for text, pieces in (texts[0], short), (texts[2], long):
        start, end = pieces.spans[-1]
        assert text[start:end].strip() == "Paris"
        assert len(pieces.spans) == len(pieces.vectors)


def test_pieces_do_not_depend_on_the_batch_or_change_sentence_vectors():
    encoder = encoder_or_skip()
    [alone] = encoder.pieces(["A short text."])
    _, batched = encoder.pieces(["A text that is a good deal longer than the other.", "A short text."])

    assert np.allclose(alone.vectors, batched.vectors, atol=1e-3)
    assert np.allclose(
        encoder.sentences(["Paris"]), Encoder(MODEL, offline=True).sentences(["Paris"]), atol=1e-5
    )


def test_a_model_that_is_not_downloaded_is_refused():
    encoder_or_skip()
    with pytest.raises(Refused, match="not downloaded"):
        Encoder("nobody/no-such-model", offline=True)


def test_a_missing_extra_is_refused_with_the_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(Refused, match="make neural"):
        Encoder(MODEL, offline=True)
