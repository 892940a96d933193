"""The language models that read answers for their meaning."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Encoder:
    title: str
    explanation: str
    repo: str
    bounds: tuple[float, float]  # docs/methods.md says how they were matched to the default's


# The keys are the names in bert-score's table of layers. The window lists them in this order.
ENCODERS = {
    "roberta-large": Encoder(
        "English, most accurate",
        "RoBERTa large, a 1.4 GB download.",
        "FacebookAI/roberta-large",
        (0.75, 0.95),
    ),
    "roberta-base": Encoder(
        "English, medium-sized",
        "RoBERTa base, a 500 MB download.",
        "FacebookAI/roberta-base",
        (0.76, 0.95),
    ),
    "distilroberta-base": Encoder(
        "English, small and quick",
        "DistilRoBERTa, a 330 MB download.",
        "distilbert/distilroberta-base",
        (0.82, 0.97),
    ),
    "bert-base-uncased": Encoder(
        "English, ignores capitals",
        "BERT base, a 440 MB download.",
        "google-bert/bert-base-uncased",
        (0.13, 0.82),
    ),
    "distilbert-base-uncased": Encoder(
        "English, small, ignores capitals",
        "DistilBERT, a 270 MB download.",
        "distilbert/distilbert-base-uncased",
        (0.60, 0.93),
    ),
    "bert-base-multilingual-cased": Encoder(
        "104 languages",
        "Multilingual BERT, a 720 MB download.",
        "google-bert/bert-base-multilingual-cased",
        (0.53, 0.91),
    ),
    "xlm-roberta-base": Encoder(
        "100 languages, larger",
        "XLM-RoBERTa base, a 1.1 GB download.",
        "FacebookAI/xlm-roberta-base",
        (0.73, 0.94),
    ),
}

# Finds contradictions. docs/trials.md says what it catches, and why it was chosen.
INFERENCE_MODEL = "cross-encoder/nli-deberta-v3-small"
