"""A multilingual sentence encoder, from the `neural` extra."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from parallink.errors import Refused


class Encoder:
    """`name` is a sentence-transformers model on the Hugging Face hub, or its folder."""

    def __init__(self, name: str, *, offline: bool) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            hint = "Install it with `make neural`, or `pip install '.[neural]'` in Parallink's folder."
            raise Refused("no_neural_extra", f"An encoder needs the neural extra. {hint}") from None
        try:
            self._model = SentenceTransformer(name, local_files_only=offline)
        except (OSError, ValueError):
            cause = "it is not downloaded, and PARALLINK_OFFLINE is set" if offline else "check its name"
            raise Refused("no_such_encoder", f"The encoder {name!r} cannot be loaded: {cause}.") from None
        self.name = name

    def sentences(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text."""
        return np.asarray(self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False))
