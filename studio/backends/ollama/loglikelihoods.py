"""Running an Ollama model's own files in llama.cpp, because Ollama cannot score a given text."""

import os
import re
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from studio.backends.base import OnAnswer
from studio.backends.http.connection import LOADING
from studio.backends.llama.files import ModelFiles
from studio.backends.llama.loglikelihoods import LoglikelihoodScorer, loglikelihoods
from studio.backends.llama.runner import LlamaRunner
from studio.backends.ollama.catalogue import listed_files
from studio.backends.ollama.client import OllamaConnection
from studio.backends.ollama.replies import letter_body, reply_fields
from studio.backends.ollama.safe_import import ollama
from studio.core.control import JobControl
from studio.core.errors import ModelNotLoaded, ModelUnresponsive, StudioError, UnsupportedRequest
from studio.core.runs.request import ChatMessage, Request
from studio.core.runs.run import MemoryUse
from studio.core.setup.model import Settings
from studio.engine.gguf_file import read_header

# What follows each depends on words far back, so a fault in the handling of positions shows.
_STORY = (
    "Marta keeps a red key, a green book and a yellow cup on the shelf in her kitchen in Lisbon. "
    "On Tuesday her brother Daniel came to visit, and borrowed one of them. He took the"
)
PROBE_PROMPTS = (_STORY, f"{_STORY} cup.\nQuestion: Who lives where, and what is left?\nAnswer:")
PROBE_CONTEXT = 256  # tokens; a larger cache takes longer to set up
COMPARED_TOKENS, OWN_TOKENS = 5, 40  # Ollama's likeliest are looked up among ours
# The mean difference in their log-probabilities. On a 4-bit model, rounding alone makes it about
# 0.35, even between two settings of one build. A lost rope scaling or adapter made it 1.2 or more.
TOLERANCE = 0.7
PRECISE_TOLERANCE = 0.3  # with 8 bits or more, rounding makes it about 0.07
_PRECISE = ("Q8_0", "F16", "BF16", "F32")

# The files that have agreed with Ollama since the app started. Their names are their digests.
_trusted: set[ModelFiles] = set()


class FileScorer:
    """Gives likelihoods from a model's files, once they have given Ollama's own probabilities.

    The comparison loads them in the quickest way, which differs from scoring only in rounding.
    """

    def __init__(self) -> None:
        self._runner = LlamaRunner()
        self._refusals: dict[ModelFiles, UnsupportedRequest] = {}

    def require_agreement(
        self, name: str, files: ModelFiles, connection: OllamaConnection, control: JobControl
    ) -> None:
        """Raises `UnsupportedRequest`, with the reason, if the files cannot be trusted."""
        if files not in _trusted and files not in self._refusals:
            self._runner.close()  # or two models would be in memory
            theirs = connection.run(lambda: _ask_ollama(connection, name), control)
            if reason := _objection(name, files, theirs, control):
                self._refusals[files] = refusal(name, reason)
            else:
                _trusted.add(files)
        if files in self._refusals:
            raise self._refusals[files]

    def loglikelihoods(
        self,
        files: ModelFiles,
        requests: Sequence[Request],
        control: JobControl,
        on_answer: OnAnswer,
    ) -> None:
        self._runner.answer(loglikelihoods, files, requests, control, on_answer)

    def memory_use(self) -> MemoryUse | None:
        return self._runner.memory_use()

    def close(self) -> None:
        self._runner.close()
        self._refusals.clear()


def _objection(
    name: str, files: ModelFiles, theirs: list[dict[str, float]], control: JobControl
) -> str:
    if not all(theirs):
        return "Ollama reports no probabilities to check it by. Update it to 0.12.11 or later."
    try:
        with closing(LlamaRunner()) as runner:
            model = runner.load(name, files, PROBE_CONTEXT, control, repack=False)
            scorer = LoglikelihoodScorer(model, control)
            ours = [scorer.likeliest(text, OWN_TOKENS) for text in PROBE_PROMPTS]
    except ModelNotLoaded as error:
        return f"that failed. {error}"
    except ModelUnresponsive:
        raise
    except StudioError as error:
        return f"that failed. {error}"
    is_precise = read_header(files.model).quantisation in _PRECISE
    difference = mean_difference(theirs, ours)
    if difference <= (PRECISE_TOLERANCE if is_precise else TOLERANCE):
        return ""
    return (
        "the built-in llama.cpp gets other probabilities from it than Ollama does, so it would "
        f"score a different model. Their logarithms differ by {difference:.1f} on average."
    )


def refusal(name: str, reason: str) -> UnsupportedRequest:
    return UnsupportedRequest(
        f"Whole-answer likelihood needs to load the file of {name}, but {reason} Choose the "
        "method “Letter probability” or “Ask and read the answer” instead."
    )


def readable_files(name: str, shown: ollama.ShowResponse, *, local: bool) -> ModelFiles:
    """Raises `UnsupportedRequest`, with the reason, if they cannot be read on this computer."""
    lines = listed_files(shown)
    model = next((Path(path.strip()) for word, path in lines if word == "FROM"), Path())
    adapters = tuple(Path(path.strip()) for word, path in lines if word == "ADAPTER")
    if not local:
        raise refusal(name, "Ollama runs on another computer.")
    if not model.is_absolute():
        raise refusal(name, "it has no model file on this computer.")
    for path in (model, *adapters):
        if not (os.access(path, os.R_OK) and path.is_file()):
            reason = f"{path} cannot be read. Ollama may run as another user, or in a container."
            raise refusal(name, reason)
    return ModelFiles(model, adapters=adapters)


def mean_difference(theirs: list[dict[str, float]], ours: list[dict[str, float]]) -> float:
    """A token that we do not list counts as being as likely as the last one that we do."""
    differences = [
        abs(value - own.get(token, min(own.values())))
        for reported, own in zip(theirs, ours, strict=True)
        for token, value in reported.items()
    ]
    return sum(differences) / len(differences)


async def _ask_ollama(connection: OllamaConnection, name: str) -> list[dict[str, float]]:
    """The log-probabilities of the likeliest tokens after each probe prompt."""
    found, settings = [], Settings(context=PROBE_CONTEXT)
    for text in PROBE_PROMPTS:
        body = letter_body(Request(name, (ChatMessage("user", (text,)),), settings))
        # The format makes it write a token even if it would end the text, and so report on it.
        body |= {"format": {"type": "integer"}}
        body["options"]["use_mmap"] = True  # or it first copies the whole file into memory
        if text == PROBE_PROMPTS[-1]:
            body["keep_alive"] = 0  # or the model would be in memory twice
        response = await connection.post("api/generate", body, LOADING)
        reply = ollama.GenerateResponse.model_validate(reply_fields(response.content))
        top = (reply.logprobs[0].top_logprobs if reply.logprobs else None) or ()
        # The two programs spell special tokens and parts of characters differently.
        words = [each for each in top if re.fullmatch(r"\s*[\w\"'.,]*", each.token) and each.token]
        found.append({each.token: each.logprob for each in reversed(words[:COMPARED_TOKENS])})
    return found
