"""The small encoder that tests use. `python -m tests.encoder` downloads it."""

import os
from functools import cache

import pytest

from knowledge.encoder import Encoder
from parallink.errors import Refused

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@cache
def encoder_or_skip():
    try:
        return Encoder(MODEL, offline=True)
    except Refused:
        reason = "the test encoder is missing: run `make neural`, then `.venv/bin/python -m tests.encoder`"
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


if __name__ == "__main__":
    Encoder(MODEL, offline=False)
