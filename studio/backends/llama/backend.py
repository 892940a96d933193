"""GGUF files, run by llama.cpp in a child process."""

from collections.abc import Sequence
from dataclasses import replace

from studio.backends.base import (
    CANNOT,
    Backend,
    Capabilities,
    Computation,
    ModelInfo,
    OnAnswer,
    OnText,
    without_refused,
)
from studio.backends.llama.catalogue import describe, features_of, identity_of
from studio.backends.llama.discovery import listed_models
from studio.backends.llama.files import ModelFiles, find_files, has_own_prompt, is_derived
from studio.backends.llama.loglikelihoods import loglikelihoods
from studio.backends.llama.runner import LlamaRunner, ServedModel
from studio.backends.llama.writing import BatchWriter
from studio.core.control import JobControl
from studio.core.errors import UnsupportedRequest
from studio.core.formatting import when
from studio.core.runs.answer import Answer
from studio.core.runs.request import Feature, Request
from studio.core.runs.run import MemoryUse
from studio.core.runs.thinking import ThinkingSwitch, switch_in_template
from studio.core.setup.answer_format import Method
from studio.core.setup.model_names import plain_name
from studio.engine import hub
from studio.engine.gguf_cache import remove_gguf
from studio.engine.gguf_file import fingerprint, read_header


class Llama(Backend):
    """Runs quantised models as they are, with no other program."""

    capabilities = Capabilities(
        engine="llama",
        methods=("ask", "letter", "likelihood"),
        batched_methods=("ask", "letter", "likelihood"),
        output_schema=True,
        logprobs=True,
        completions=True,
        features=("pictures", "tools"),
        loads_files=True,
    )
    title = "Built in"
    description = (
        "Needs no other program. A model is downloaded once, after you have seen its size."
    )

    def __init__(self) -> None:
        self._runner = LlamaRunner()

    def models(self, control: JobControl) -> list[ModelInfo]:
        return listed_models()

    def describe(self, name: str) -> ModelInfo:
        return describe(name)

    def remove(self, name: str, control: JobControl) -> None:
        if not hub.gguf_named(name):
            raise UnsupportedRequest(f"{plain_name(name)} cannot be deleted from here.")
        remove_gguf(name)

    def identity(self, name: str, control: JobControl) -> str:
        return identity_of(name)

    def computation_versions(self, name: str, control: JobControl) -> dict[Computation, str]:
        projector = find_files(name).projector
        return {"pictures": fingerprint(projector)} if projector else {}

    def size(self, name: str, control: JobControl) -> int | None:
        return find_files(name).size

    def has_feature(self, name: str, feature: Feature, control: JobControl) -> bool:
        return feature in features_of(find_files(name))

    def caution(self, name: str) -> str:
        if not read_header(find_files(name).model).chat_template:
            return f"{plain_name(name)} has no chat template, so it may answer poorly."
        return when(
            is_derived(name) and has_own_prompt(name),
            f"{plain_name(name)} runs here without the instructions or messages that it has in "
            "Ollama. To keep them, start Ollama and choose the model there.",
        )

    def thinking_switch(self, name: str, control: JobControl) -> ThinkingSwitch:
        return switch_in_template(read_header(find_files(name).model).chat_template)

    def warm_up(self, request: Request, control: JobControl) -> float | None:
        self._runner.load(request.model, self._files([request]), request.settings.context, control)
        return self._runner.take_load_seconds()

    def answer(self, request: Request, control: JobControl, on_text: OnText) -> Answer:
        return self.ask(request, control, on_text)  # which ends up in `answer_repeats`

    def answer_repeats(
        self, requests: Sequence[Request], control: JobControl, on_text: OnText, on_answer: OnAnswer
    ) -> None:
        def write(
            model: ServedModel, left: Sequence[Request], control: JobControl, arrived: OnAnswer
        ) -> None:
            # The server would drop tools that the template does not use, and answer.
            drops_tools = not model.properties(control)["chat_template_caps"]["supports_tools"]
            refusal = f"{plain_name(left[0].model)} {CANNOT['tools']}."
            refusals = [when(each.tools and drops_tools, refusal) for each in left]
            left, arrived = without_refused(left, refusals, arrived)
            if left:
                BatchWriter(model, control, on_text, arrived).write(left)

        self._runner.answer(write, self._files(requests), requests, control, on_answer)

    def loglikelihoods(
        self, requests: Sequence[Request], control: JobControl, on_answer: OnAnswer
    ) -> None:
        self._runner.answer(loglikelihoods, self._files(requests), requests, control, on_answer)

    def memory_use(self, name: str, method: Method, control: JobControl) -> MemoryUse | None:
        return self._runner.memory_use()

    def close(self) -> None:
        self._runner.close()

    def _files(self, requests: Sequence[Request]) -> ModelFiles:
        """A projector can take a gigabyte, so it is loaded only from the first picture on."""
        files, loaded = find_files(requests[0].model), self._runner.loaded
        in_use = loaded and loaded.process.options.projector == str(files.projector)
        if in_use or any("pictures" in request.features for request in requests):
            return files
        return replace(files, projector=None)
