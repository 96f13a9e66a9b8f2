"""A multilingual sentence encoder, from the `neural` extra."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parallink.errors import Refused

# Words align best about two thirds of the way up (Jalili Sabet et al. 2020, SimAlign).
_DEPTH = 2 / 3
_BATCH_TOKENS = 1024


class Pieces(NamedTuple):
    """A text's subwords: a start and an end for each, and its vector in that context."""

    spans: NDArray[np.int64]
    vectors: NDArray[np.float32]


class Encoder:
    """`name` is a sentence-transformers model on the Hugging Face hub, or its folder."""

    def __init__(self, name: str, *, offline: bool) -> None:
        try:
            from sentence_transformers import SentenceTransformer
            from transformers.utils import logging
        except ImportError:
            hint = "Install it with `make neural`, or `pip install '.[neural]'` in Parallink's folder."
            raise Refused("no_neural_extra", f"An encoder needs the neural extra. {hint}") from None
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._model: Any = SentenceTransformer(name, local_files_only=offline)
        except (OSError, ValueError):
            cause = "it is not downloaded, and PARALLINK_OFFLINE is set" if offline else "check its name"
            raise Refused("no_such_encoder", f"The encoder {name!r} cannot be loaded: {cause}.") from None
        self._model.eval()
        self.name = name

    def sentences(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text."""
        return np.asarray(self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False))

    def pieces(self, texts: Sequence[str]) -> list[Pieces]:
        """The subwords of each text. One that is longer than the model reads is taken in windows."""
        if not hasattr(self._model[0], "auto_model") or not self._model.tokenizer.is_fast:
            raise Refused(
                "no_word_vectors", f"The encoder {self.name!r} has no vectors for words. Try LaBSE."
            )
        if not texts:
            return []
        windows = self._model.tokenizer(
            list(texts),
            truncation=True,
            max_length=self._model.max_seq_length,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        vectors = dict(self._hidden(windows["input_ids"]))
        parts: list[list[Pieces]] = [[] for _ in texts]
        for window, text in enumerate(windows["overflow_to_sample_mapping"]):
            spans = np.array(windows["offset_mapping"][window], dtype=np.int64).reshape(-1, 2)
            written = spans[:, 0] < spans[:, 1]
            parts[text].append(Pieces(spans[written], vectors[window][written]))
        return [Pieces(*map(np.concatenate, zip(*part, strict=True))) for part in parts]

    @cached_property
    def _lower_layers(self) -> tuple[Any, int]:
        """The network and the layer to read. One built like BERT is cut there, sharing its weights."""
        network = self._model[0].auto_model
        layer = round(network.config.num_hidden_layers * _DEPTH)
        if hasattr(getattr(network, "encoder", None), "layer"):
            network = deepcopy(network, {id(weights): weights for weights in network.parameters()})
            del network.encoder.layer[layer:]
        return network, layer

    def _hidden(self, windows: list[list[int]]) -> Iterator[tuple[int, NDArray[np.float32]]]:
        import torch

        network, layer = self._lower_layers
        waiting = sorted(range(len(windows)), key=lambda window: -len(windows[window]))
        while waiting:
            size = max(1, _BATCH_TOKENS // max(1, len(windows[waiting[0]])))
            batch, waiting = waiting[:size], waiting[size:]
            padded = self._model.tokenizer.pad(
                {"input_ids": [windows[at] for at in batch]}, return_tensors="pt"
            )
            with torch.inference_mode():
                states = network(**padded.to(network.device), output_hidden_states=True).hidden_states[layer]
            for window, state, mask in zip(batch, states, padded["attention_mask"], strict=True):
                yield window, state[mask.bool()].float().cpu().numpy()
