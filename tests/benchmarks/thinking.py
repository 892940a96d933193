"""Checks that SmolLM3-3B's real thinking can be switched, and is split from its answer.

    python -m tests.benchmarks.thinking [--on ollama llama llama-server builtin] [--gguf FILE]

It downloads 6 GB, and `builtin` needs up to 19 GB of memory. The exit status is 1 if a check fails.
"""

import argparse
import contextlib
import json
import os
import sys
import tempfile
from pathlib import Path

from studio.cli import main as command_line
from studio.core.runs.thinking import THINKING_MARKS
from studio.core.setup.model import Model, Settings
from studio.core.setup.project import Case, Message, Project, Prompt, Scenario
from studio.store.project_file import ProjectFile
from tests.benchmarks.held_replies import command
from tests.support.gguf_models import converted
from tests.support.projects import EXACT
from tests.support.real_llama import llama_server
from tests.support.real_ollama import ONE_THREAD, RealOllama

REPO = "HuggingFaceTB/SmolLM3-3B"
# A system message would replace the template's request to think, and the model then often does not.
MESSAGES = (Message("user", "{{question}}"),)
CASE = Case("Capital", {"question": "Capital of France? One word."}, ("Paris",))
CONTEXT = 1024
# The model's own template in Ollama's language, without its date and tools.
OLLAMA_TEMPLATE = '''TEMPLATE """<|im_start|>system
## Metadata

Reasoning Mode: {{ if .Think }}/think{{ else }}/no_think{{ end }}

## Custom Instructions

{{ if .Think }}Work the question through step by step between <think> and </think>, and then give \
your solution.{{ else }}You are a helpful assistant.{{ end }}

{{ range .Messages }}{{ if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ else if eq .Role "assistant" }}<|im_start|>assistant
{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
{{ if not .Think }}<think>

</think>
{{ end }}"""
PARAMETER stop <|im_end|>
'''


@contextlib.contextmanager
def served(backend, gguf, folder):
    """Yields the model's spec."""
    if backend == "builtin":
        yield f"builtin:{REPO}"
        return
    gguf = (gguf or converted(REPO)).absolute()
    if backend == "llama":
        yield f"llama:{gguf}"
    elif backend == "llama-server":
        with llama_server(gguf, folder / "llama.log", CONTEXT) as url:
            yield f"openai:smollm3@{url}"
    else:
        with RealOllama(folder) as ollama:
            ollama.create("smollm3", f"FROM {gguf}\n{OLLAMA_TEMPLATE}{ONE_THREAD}")
            yield f"ollama:smollm3@http://{ollama.address}"


def answers(spec, folder, max_tokens):
    """The exported answers with thinking off, and then on."""
    models = tuple(
        Model(spec, settings=Settings(0, max_tokens=max_tokens, context=CONTEXT, thinking=on))
        for on in (False, True)
    )
    scenario = Scenario("Capitals", (Prompt("Brief", MESSAGES),), (CASE,), EXACT)
    path, out = folder / "thinking.evalstudio", folder / "answers.jsonl"
    ProjectFile.create(path, Project("Thinking", (scenario,), models, 1)).close()
    address = models[0].address
    # If one answer fails, the log says why and the other is still checked.
    with contextlib.redirect_stdout(sys.stderr):
        command_line(["run", str(path), *(("--allow-server", address) if address else ())])
    command("export", path, out)
    return [json.loads(line) for line in out.read_bytes().splitlines()]


def faults_in(line):
    thinking, answer = line.get("thinking") or "", line["answer"] or ""
    marks = (*THINKING_MARKS, *THINKING_MARKS.values())
    checks = {
        "the switch was ignored": bool(thinking) != line["settings"]["thinking"],
        "a mark was left in the text": any(mark in thinking + answer for mark in marks),
        "the reply failed or did not end": line["status"] != "ok",
        "the answer does not name Paris": "Paris" not in answer,
    }
    return [fault for fault, found in checks.items() if found]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    backends = ("ollama", "llama", "llama-server", "builtin")
    parser.add_argument("--on", nargs="+", choices=backends, default=backends)
    parser.add_argument("--gguf", type=Path, help="a file of the model; by default one is made")
    parser.add_argument("--max-tokens", type=int, default=600)
    arguments, failed = parser.parse_args(), False
    for backend in arguments.on:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["EVAL_STUDIO_HOME"] = scratch
            with served(backend, arguments.gguf, Path(scratch)) as spec:
                lines = answers(spec, Path(scratch), arguments.max_tokens)
        failed |= len(lines) < 2  # the run was stopped
        for line in lines:
            faults = faults_in(line)
            failed |= bool(faults)
            memory = f", {line['memory'] / 1e9:.1f} GB" if "memory" in line else ""
            print(
                f"{backend}, thinking {'on' if line['settings']['thinking'] else 'off'}{memory}: "
                f"{'; '.join(faults) or 'fine'}\n    thinking: {line.get('thinking', '')!r}\n"
                f"    answer: {line['answer']!r}",
                flush=True,
            )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
