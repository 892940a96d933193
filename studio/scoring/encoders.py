"""The language models that read answers for their meaning."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Encoder:
    title: str
    explanation: str
    repo: str
    layer: int  # the one that BERTScore's authors found best
    bounds: tuple[float, float]  # docs/scoring.md says how they were matched to the default's


ENCODERS = {
    "roberta-large": Encoder(
        "English, most accurate",
        "RoBERTa large, a 1.4 GB download.",
        "FacebookAI/roberta-large",
        17,
        (0.75, 0.95),
    ),
    "distilroberta-base": Encoder(
        "English, small and quick",
        "DistilRoBERTa, a 330 MB download.",
        "distilbert/distilroberta-base",
        5,
        (0.82, 0.97),
    ),
    "bert-base-multilingual-cased": Encoder(
        "104 languages",
        "Multilingual BERT, a 720 MB download.",
        "google-bert/bert-base-multilingual-cased",
        9,
        (0.53, 0.91),
    ),
}

# Finds contradictions. docs/checks.md says what it catches, and why it was chosen.
INFERENCE_MODEL = "cross-encoder/nli-deberta-v3-small"
