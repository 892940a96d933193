"""Hub models, local folders and GGUF files, run by transformers in the child process."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from studio.backends.base import (
    Backend,
    Capabilities,
    Computation,
    ModelInfo,
    OnAnswer,
    OnText,
    finished_answer,
    finished_completion,
    likelihood_answer,
    text_messages,
    too_long,
)
from studio.backends.builtin.catalogue import (
    SUGGESTED,
    chat_template,
    describe,
    files_of,
    model_path,
)
from studio.backends.builtin.fidelity import may_add_start_token
from studio.core.control import JobControl
from studio.core.formatting import when
from studio.core.ids import digest
from studio.core.runs.answer import Answer, Timing
from studio.core.runs.request import Request
from studio.core.runs.run import MemoryUse
from studio.core.runs.thinking import (
    SWITCHED_BY_EFFORT,
    THINKING_MARKS,
    ThinkingSwitch,
    switch_in_template,
)
from studio.core.setup.answer_format import Method
from studio.engine import hub
from studio.engine.process import Engine


class Builtin(Backend):
    """Runs models in our own child process, with no other program."""

    capabilities = Capabilities(
        engine="builtin",
        methods=("ask", "letter", "likelihood"),
        batched_methods=("letter", "likelihood"),
        batches_repeats=True,
        output_schema=True,
        completions=True,
        loads_files=True,
    )
    title = "Built in (PyTorch)"
    description = (
        "Runs models in their original form, from Hugging Face or a folder. They need far "
        "more memory than compressed ones."
    )
    advanced = True

    def __init__(self) -> None:
        self._engine = Engine()

    def models(self, control: JobControl) -> list[ModelInfo]:
        return [describe(name) for name in SUGGESTED]

    def describe(self, name: str) -> ModelInfo:
        return describe(name)

    def remove(self, name: str, control: JobControl) -> None:
        hub.remove(name)

    def identity(self, name: str, control: JobControl) -> str:
        path = model_path(name)
        by_effort = when(self.thinking_switch(name, control) == "levels", SWITCHED_BY_EFFORT)
        if path == hub.downloaded_folder(name):
            return f"{name}@{path.name}{by_effort}"  # the cache names it after the revision
        # Hashing gigabytes before each run would be slow; a replaced file has a new time.
        stats = {file.name: file.stat() for file in files_of(path)}
        version = digest({file: (stat.st_size, stat.st_mtime_ns) for file, stat in stats.items()})
        return version + by_effort

    def thinking_switch(self, name: str, control: JobControl) -> ThinkingSwitch:
        return switch_in_template(chat_template(model_path(name)))

    def memory_use(self, name: str, method: Method, control: JobControl) -> MemoryUse | None:
        return self._engine.memory_use(control)

    def computation_versions(self, name: str, control: JobControl) -> dict[Computation, str]:
        path = model_path(name)
        start, template = when(may_add_start_token(path), "the start token"), chat_template(path)
        # The first release knew only <think>, so it left other models' thinking in their answers.
        new_marks = any(end in template for end in set(THINKING_MARKS.values()) - {"</think>"})
        return {
            "letter": start,
            "likelihood": start,
            "ask": when(start, "the start token in completions"),
            "chat": when(new_marks, "all thinking marks"),
        }

    def size(self, name: str, control: JobControl) -> int | None:
        return describe(name).size

    def answer(self, request: Request, control: JobControl, on_text: OnText) -> Answer:
        return self.ask(request, control, on_text)  # which ends up in `answer_repeats`

    def answer_repeats(
        self, requests: Sequence[Request], control: JobControl, on_text: OnText, on_answer: OnAnswer
    ) -> None:
        first = requests[0]

        def arrived(reply: dict[str, Any]) -> None:
            if "piece" in reply:
                on_text(reply["piece"])
            elif "too_long" in reply:
                sizes = (first.settings.context, reply["trained_context"], reply["too_long"])
                on_answer(reply["at"], too_long(*sizes))
            else:
                timing = Timing(load_seconds=reply["load_seconds"], **reply["timing"])
                text, cut_off = reply["text"], reply["cut_off"]
                if first.completion:
                    answer = finished_completion(first, text, cut_off, timing)
                else:
                    answer = finished_answer(text, "", cut_off, timing, first.settings.context)
                on_answer(reply["at"], answer)

        arguments = {
            "folder": str(model_path(first.model)),
            "prompt": first.messages[0].text if first.completion else text_messages(first),
            "settings": asdict(first.settings),
            "seeds": [each.seed for each in requests],
            "schema": first.output_schema,
            "stop": first.stop,
        }
        self._engine.call("chat", arguments, control, arrived)

    def loglikelihoods(
        self, requests: Sequence[Request], control: JobControl, on_answer: OnAnswer
    ) -> None:
        context = requests[0].settings.context

        def arrived(reply: dict[str, Any]) -> None:
            if "loglikelihoods" not in reply:
                answer = too_long(context, reply["trained_context"], reply["too_long"])
            else:
                answer = likelihood_answer(reply["loglikelihoods"], Timing(**reply["timing"]))
            on_answer(reply["at"], answer)

        arguments = {
            "path": str(model_path(requests[0].model)),
            "questions": [(each.messages[0].text, each.continuations) for each in requests],
            "context": context,
        }
        self._engine.call("loglikelihoods", arguments, control, arrived)

    def close(self) -> None:
        self._engine.close()
