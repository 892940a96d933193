"""The table of the kinds of answer."""

from studio.core.errors import InputError
from studio.core.setup.project import Scenario
from studio.core.setup.tools import TOOL_CALL
from studio.kinds.base import AnswerKind
from studio.kinds.multiple_choice.kind import MultipleChoice
from studio.kinds.text import FreeText
from studio.kinds.tool_call.kind import ToolCalls
from studio.kinds.typed.fields import Fields
from studio.kinds.typed.label import Label
from studio.kinds.typed.number import Number

KINDS: dict[str, AnswerKind] = {
    "text": FreeText(),
    "label": Label(),
    "number": Number(),
    "fields": Fields(),
    "multiple-choice": MultipleChoice(),
    TOOL_CALL: ToolCalls(),
}


def kind_of(scenario: Scenario) -> AnswerKind:
    if (name := scenario.answer.kind) not in KINDS:
        raise InputError(f"“{scenario.name}” has a kind of answer that is not known: “{name}”.")
    return KINDS[name]
