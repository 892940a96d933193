"""Giving attached files a variable, and a place in the prompt."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath

from studio.core.formatting import folded, unused_name
from studio.core.prompts.advice import filled_variables
from studio.core.prompts.case_messages import case_variables
from studio.core.prompts.template import VARIABLE, placeholder, variables
from studio.core.setup.edits import with_variable_renamed
from studio.core.setup.project import Case, Message, Prompt, Scenario, put


def any_pictures(holders: Iterable[Case | Scenario]) -> bool:
    return any(file.pictures for each in holders if each.files for file in each.files.values())


def with_case_file_variable(scenario: Scenario, *, pictures: bool) -> tuple[Scenario, str]:
    """Choose the variable for the cases' files. If there is none for them, the prompts get one."""
    used, noun = case_variables(scenario), "picture" if pictures else "document"
    holding = {(n, bool(f.pictures)) for case in scenario.cases for n, f in case.files.items()}
    filled = {n for case in scenario.cases for n, text in case.values.items() if text.strip()}
    candidates = [
        *(name for name in used if (name, pictures) in holding),
        *(name for name in used if (name, not pictures) in holding),
        # A question is for the user to type, about the file.
        *(name for name in used if name not in filled and name != "question"),
        *(name for name in used if name != "question"),
    ]
    if not candidates:
        return with_new_case_variable(scenario, noun)
    if pictures and used == ["text"] and not filled and noun not in filled_variables(scenario):
        return with_variable_renamed(scenario, "text", noun), noun  # as a new scenario has it
    return scenario, candidates[0]


def with_new_case_variable(scenario: Scenario, stem: str) -> tuple[Scenario, str]:
    """Put a variable before each prompt's question. A column that no prompt uses may be it."""
    name = unused_name(stem, (*variables(scenario.prompts), *scenario.values), "_")
    prompts = tuple(_before_question(prompt, name) for prompt in scenario.prompts)
    return replace(scenario, prompts=prompts), name


def shared_variable_for(scenario: Scenario, prompt: Prompt, file_name: str) -> str:
    """The variable that the prompt has left open for the file, or else one named after it."""
    filled, used = filled_variables(scenario), case_variables(scenario, [prompt])
    unfilled = [name for name in used if name not in filled]
    stem = PurePath(file_name).stem
    for name in unfilled:
        if folded(name) == folded(stem) or len(unfilled) == 1 < len(used):
            return name
    word = "_".join(re.findall(r"[^\W_]+", stem.lower()))[:30].rstrip("_")
    # It must also do as a name in Jinja.
    is_fit = word.isidentifier() and word not in ("true", "false", "none", "not", "self")
    return unused_name(word if is_fit else "file", (*filled, *variables(scenario.prompts)), "_")


def with_shared_variable_used(scenario: Scenario, prompt: Prompt, name: str) -> Scenario:
    """A document goes after the instructions, where a server can reuse its reading of it for the
    next case. A picture must be in one of the user's messages."""
    if name in variables([prompt]):
        return scenario
    if name in scenario.files and scenario.files[name].pictures:
        prompt = _before_question(prompt, name)
    else:
        has_instructions = prompt.messages and prompt.messages[0].role == "system"
        first, *others = (
            prompt.messages if has_instructions else (Message("system", ""), *prompt.messages)
        )
        text = f"{first.content.rstrip()}\n\n{placeholder(name)}".lstrip()
        prompt = replace(prompt, messages=(Message("system", text), *others))
    return replace(scenario, prompts=put(scenario.prompts, prompt))


def without_shared_value(scenario: Scenario, name: str) -> Scenario:
    """Its variable leaves the prompts too, unless some cases have a value of their own for it."""

    def cleared(message: Message) -> Message:
        text = VARIABLE.sub(lambda use: "" if use[1] == name else use[0], message.content)
        return message if text == message.content else Message(message.role, text.strip())

    def without_it(prompt: Prompt) -> Prompt:
        messages = tuple(map(cleared, prompt.messages))
        # Instructions that held only the file were added for it.
        added = messages[1:] and prompt.messages[0] == Message("system", placeholder(name))
        return replace(prompt, messages=messages[1:] if added else messages)

    prompts = scenario.prompts
    if not any(case.values.get(name) for case in scenario.cases):
        prompts = tuple(map(without_it, prompts))
    return replace(
        scenario,
        prompts=prompts,
        values={each: text for each, text in scenario.values.items() if each != name},
        files={each: file for each, file in scenario.files.items() if each != name},
    )


def _before_question(prompt: Prompt, name: str) -> Prompt:
    messages = list(prompt.messages)
    question = messages.pop().content if messages and messages[-1].role == "user" else ""
    text = f"{placeholder(name)}\n\n{question}".strip()
    return replace(prompt, messages=(*messages, Message("user", text)))
