"""How a model's thinking is switched, and telling it from the answer where the server has not."""

import json
import re
from typing import Literal

# What the setting "Think first" does to a model where it runs. With "levels" the model always
# thinks, and the setting chooses for how long. With "none" the setting changes nothing.
ThinkingSwitch = Literal["on-off", "levels", "none", "unknown"]
NOTHING_TO_SWITCH = "has no thinking that can be switched, so on and off would be the same."
# This ends the identity of a model whose thinking is switched by a level of effort. Earlier
# releases sent none, so their answers had the model's default thinking, and must not be reused.
SWITCHED_BY_EFFORT = "+effort"

# The marks that open and close the thinking, in each family of models.
THINKING_MARKS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "[THINK]": "[/THINK]",
    "<|channel>thought": "<channel|>",
    "<|channel>": "<channel|>",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<seed:think>": "</seed:think>",
    "◁think▷": "◁/think▷",
}
_OPENED_BY_TEMPLATES = ("<think>", "<|channel>", "<|channel|>analysis<|message|>", "<seed:think>")
_MOST_BLOCKS = 20
# gpt-oss starts a new turn between its thinking and its answer. Some engines hide the two tokens.
_NEW_TURN = re.compile(r"(<\|end\|><\|start\|>)?assistant(?=<\|channel\|>final<\|message\|>)")


def thinking_level(thinking: bool) -> str:
    """The level for a model that cannot stop thinking. "medium" is its own default."""
    return "medium" if thinking else "low"


def switch_in_template(template: str) -> ThinkingSwitch:
    """Read the switch from a Jinja chat template."""
    if "enable_thinking" in template:
        return "on-off"
    if "reasoning_effort" in template:
        return "levels"
    # A server may know a way of its own to switch a model that marks its thinking.
    marks_thinking = any(closing in template for closing in THINKING_MARKS.values())
    return "unknown" if marks_thinking or not template else "none"


def can_think(template: str) -> bool:
    return bool(template) and switch_in_template(template) != "none"


def template_variables(switch: ThinkingSwitch, thinking: bool) -> dict[str, bool | str]:
    """The variables that tell a chat template whether the model should think."""
    level = {"reasoning_effort": thinking_level(thinking)} if switch == "levels" else {}
    return {"enable_thinking": thinking, **level}


def split_thinking(
    reply: str, *, maybe_opened: bool = False, cut_off: bool = False
) -> tuple[str, str]:
    """Return the thinking that a reply starts with, and the answer after it.

    Some templates open the thinking themselves, so that the reply holds only its end. With
    `maybe_opened` that is looked for too.
    """
    thoughts, text = [], _NEW_TURN.sub("", reply.strip(), count=1)
    for _ in range(_MOST_BLOCKS):
        if not (opening := next((each for each in THINKING_MARKS if _opens(text, each)), "")):
            break
        closing = re.compile(re.escape(THINKING_MARKS[opening]), re.IGNORECASE)
        thought, *rest = closing.split(text[len(opening) :], maxsplit=1)
        thoughts.append(thought)
        text = "".join(rest).strip()
    if maybe_opened and not thoughts:
        for opening in _OPENED_BY_TEMPLATES:
            thought, found, answer = text.partition(THINKING_MARKS[opening])
            mentioned = thought.endswith((" ", "`", '"', "'", "“")) and not answer.startswith("\n")
            ends_thinking = found and (answer or cut_off) and not (mentioned or opening in thought)
            if ends_thinking and not _is_json(text):
                return thought, answer.strip()
    return "\n".join(thoughts), text


def _opens(text: str, mark: str) -> bool:
    start = text[: len(mark)]
    return mark in (start, start.lower())  # "<Think>" is a mark, but "[think]" is ordinary text


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
