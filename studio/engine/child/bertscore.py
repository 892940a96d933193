"""BERTScore (Zhang et al., 2020) without idf weights or rescaling.

The bert-score package is not used because on transformers 5 it silently tokenises RoBERTa's first
word differently, which shifts every score, and raises on empty text.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import torch
from transformers import AutoModel, AutoTokenizer

from studio.engine.child.batching import batches_of_similar_length
from studio.engine.child.device import best_device

TOKEN_LIMIT = 512


class Encoded(NamedTuple):
    vectors: Any  # one unit vector a token
    counted: Any  # false for the start and end tokens, which may be matched but do not count
    truncated: bool


class Encoder:
    def __init__(self, folder: str, layer: int) -> None:
        # Dropping the later layers makes the wanted one the output, and saves their time.
        self.model = AutoModel.from_pretrained(
            folder, num_hidden_layers=layer, add_pooling_layer=False, dtype=torch.float32
        ).to(best_device())
        spacing = {"add_prefix_space": True} if self.model.config.model_type == "roberta" else {}
        self.tokenizer = AutoTokenizer.from_pretrained(folder, **spacing)

    def encode(self, texts: list[str]) -> dict[str, Encoded]:
        # One token over the limit is enough to learn that a text does not fit.
        rows = self.tokenizer(
            [text.strip() for text in texts], truncation=True, max_length=TOKEN_LIMIT + 1
        )["input_ids"]
        tokens = {
            text: [*row[:-1][: TOKEN_LIMIT - 1], row[-1]]
            for text, row in zip(texts, rows, strict=True)
        }
        cut = {text for text, row in zip(texts, rows, strict=True) if len(row) > TOKEN_LIMIT}
        marks = torch.tensor([self.tokenizer.cls_token_id, self.tokenizer.sep_token_id])
        encoded = {}
        for batch in batches_of_similar_length({text: len(row) for text, row in tokens.items()}):
            padded = self.tokenizer.pad(
                {"input_ids": [tokens[text] for text in batch]}, return_tensors="pt"
            )
            with torch.inference_mode():
                states = self.model(**padded.to(self.model.device)).last_hidden_state
            for text, state in zip(batch, states.cpu(), strict=True):
                vectors = torch.nn.functional.normalize(state[: len(tokens[text])], dim=-1)
                counted = ~torch.isin(torch.tensor(tokens[text]), marks)
                encoded[text] = Encoded(vectors, counted, text in cut)
        return encoded


def _precision_recall_f1(answer: Encoded, expected: Encoded) -> tuple[float, float, float]:
    if not (answer.counted.any() and expected.counted.any()):
        return 0.0, 0.0, 0.0
    similarity = (answer.vectors @ expected.vectors.T).clamp(0, 1)
    precision = similarity.amax(dim=1)[answer.counted].mean().item()
    recall = similarity.amax(dim=0)[expected.counted].mean().item()
    total = precision + recall
    return precision, recall, 2 * precision * recall / total if total else 0.0


_encoder = lru_cache(maxsize=1)(Encoder)


def compare(
    emit: Callable[[object], None], folder: str, layer: int, pairs: list[tuple[str, list[str]]]
) -> list[tuple[list[tuple[float, ...]], bool]]:
    """For each answer: P, R and F against each expected answer, and whether text was cut."""
    texts = dict.fromkeys(text for answer, expected in pairs for text in (answer, *expected))
    encoded = _encoder(folder, layer).encode(list(texts))
    results = []
    for answer, expected in pairs:
        scores = [_precision_recall_f1(encoded[answer], encoded[text]) for text in expected]
        truncated = any(encoded[text].truncated for text in (answer, *expected))
        results.append((list(zip(*scores, strict=True)), truncated))
    return results
