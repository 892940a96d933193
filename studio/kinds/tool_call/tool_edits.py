"""A tool as a form shows it, and the edits that keep the expected calls in step with the tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from studio.core.cases.call_text import format_calls, parse_calls, plain_value
from studio.core.setup.project import Case, Scenario
from studio.core.setup.tools import ExpectedCall, Tool
from studio.kinds.tool_call.definitions import checked_tools
from studio.scoring.readers.json_text import value_text

ONE_OF, OTHER = "one-of", "other"
ARGUMENT_TYPES: dict[str, tuple[str, dict[str, Any]]] = {
    "text": ("Text", {"type": "string"}),
    "integer": ("Whole number", {"type": "integer"}),
    "number": ("Number", {"type": "number"}),
    "yes-no": ("Yes or no", {"type": "boolean"}),
    ONE_OF: ("One of a list", {"type": "string"}),
    "texts": ("List of texts", {"type": "array", "items": {"type": "string"}}),
    "numbers": ("List of numbers", {"type": "array", "items": {"type": "number"}}),
}


@dataclass(frozen=True, slots=True)
class Argument:
    name: str = ""
    type: str = "text"  # a key of ARGUMENT_TYPES, or OTHER for what only a schema can say
    description: str = ""
    required: bool = True
    options: tuple[str, ...] = ()
    # As it was when the form was opened. What the form does not show of the schema is kept.
    old_name: str = ""
    old_schema: dict[str, Any] = field(default_factory=dict)

    @property
    def schema(self) -> dict[str, Any]:
        old = self.old_schema
        schema = dict(old if self.type == _type_of(old) else ARGUMENT_TYPES[self.type][1])
        if self.type == ONE_OF and self.options != _options_of(schema):
            is_text = schema.get("type") == "string"
            schema["enum"] = [each if is_text else plain_value(each) for each in self.options]
        if self.description != str(schema.get("description", "")):
            schema["description"] = self.description
        return schema


def _type_of(schema: dict[str, Any]) -> str:
    if _options_of(schema):
        return ONE_OF
    items = schema.get("items")
    outline = {"type": schema.get("type")}
    if isinstance(items, dict):
        outline["items"] = {"type": items.get("type")}
    return next((name for name, (_, its) in ARGUMENT_TYPES.items() if its == outline), OTHER)


def _options_of(schema: dict[str, Any]) -> tuple[str, ...]:
    listed = schema.get("enum")
    return tuple(map(value_text, listed)) if isinstance(listed, list) else ()


def arguments_of(tool: Tool) -> list[Argument]:
    return [
        Argument(
            name,
            _type_of(schema),
            str(schema.get("description", "")),
            name in tool.required,
            _options_of(schema),
            name,
            schema,
        )
        for name, schema in tool.arguments.items()
    ]


def with_arguments(tool: Tool, arguments: Sequence[Argument]) -> Tool:
    if list(arguments) == arguments_of(tool):
        return tool
    properties = {each.name: each.schema for each in arguments}
    required = [each.name for each in arguments if each.required]
    changes = {"type": "object", "properties": properties, "required": required}
    return replace(tool, parameters=tool.parameters | changes)


@dataclass(frozen=True, slots=True)
class ToolEdit:
    old: Tool | None  # None adds a tool
    new: Tool
    names: Mapping[str, str]  # of the arguments that stay: the new name by the old one

    def apply_to_tools(self, tools: Sequence[Tool]) -> tuple[Tool, ...]:
        if self.old not in tools:
            return checked_tools([*tools, self.new])
        return checked_tools([self.new if each == self.old else each for each in tools])

    def apply_to_calls(self, case: Case) -> Case:
        """Rename what was renamed, and stop expecting the arguments that were removed."""
        if (old := self.old) is None:
            return case
        removed = old.arguments.keys() - self.names.keys()

        def changed(call: ExpectedCall) -> ExpectedCall:
            kept = ((name, its) for name, its in call.arguments.items() if name not in removed)
            return ExpectedCall(self.new.name, {self.names.get(n, n): its for n, its in kept})

        def all_changed(calls: Sequence[ExpectedCall]) -> tuple[ExpectedCall, ...]:
            return tuple(changed(call) if call.name == old.name else call for call in calls)

        def reworded(text: str) -> str:
            before = parse_calls(text) or ()
            return text if (after := all_changed(before)) == before else format_calls(after)

        calls, accepted = (
            case.calls and all_changed(case.calls),
            tuple(map(reworded, case.accepted)),
        )
        same = (calls, accepted) == (case.calls, case.accepted)
        return case if same else replace(case, calls=calls, accepted=accepted)

    def apply_to_case(self, case: Case) -> Case:
        """For one of the case's own tools."""
        return replace(self.apply_to_calls(case), tools=self.apply_to_tools(case.tools))

    def apply_to_scenario(self, scenario: Scenario) -> Scenario:
        def has_its_own(case: Case) -> bool:
            return any(self.old and each.name == self.old.name for each in case.tools)

        cases = tuple(c if has_its_own(c) else self.apply_to_calls(c) for c in scenario.cases)
        return replace(scenario, tools=self.apply_to_tools(scenario.tools), cases=cases)


def with_tools_added(scenario: Scenario, tools: Sequence[Tool]) -> Scenario:
    """A tool takes the place of one that has its name."""
    by_name = {tool.name: tool for tool in (*scenario.tools, *tools)}
    return replace(scenario, tools=checked_tools(list(by_name.values())))


def signature(tool: Tool) -> str:
    return f"{tool.name}({', '.join(tool.arguments)})"
