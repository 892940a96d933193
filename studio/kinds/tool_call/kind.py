"""Tool calls as a kind of answer: the model is offered tools, and its calls are scored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from studio.core.cases.call_text import (
    NOTHING_EXPECTED,
    as_expected,
    calls_in_cell,
    format_calls,
)
from studio.core.cases.columns import CaseColumn
from studio.core.cases.problems import CellProblem
from studio.core.formatting import count, listing, some_of, when
from studio.core.runs.answer import Answer, Measurement, Status
from studio.core.runs.written_calls import attempts_call, extract_calls
from studio.core.setup.project import Case, Prompt, Scenario
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.core.setup.tools import TOOL_CALL, ExpectedCall
from studio.kinds.base import AnswerKind, ComparedValue, Question
from studio.kinds.nearest import Neighbour
from studio.kinds.tool_call.dropped_keywords import dropped_in_words
from studio.kinds.tool_call.expected_calls import (
    calls_problem,
    offered_tools,
    with_expected_as_calls,
)
from studio.kinds.tool_call.inference import with_tools_from_cases
from studio.kinds.tool_call.matching import Pair, match_calls
from studio.scoring.metrics import METRICS
from studio.scoring.reading_facts import CALL_AS_TEXT, MISTAKES, NEEDLESS_CALL


class ToolCalls(AnswerKind):
    compares_texts = False
    offers_tools = True
    takes_examples = False  # they would be shown as text, which teaches a model not to call
    right_or_wrong = True
    options = ("column",)
    default_recipe = Recipe((WeightedMetric(TOOL_CALL),))
    answer_columns = ("calls",)
    scoring_editor = "tools"
    export_columns = ("read", "mistakes")

    # Setting up

    def format_fault(self, scenario: Scenario) -> str:
        has_tools = scenario.tools or any(case.tools for case in scenario.cases)
        return when(not has_tools, "Add at least one action that the models can call.")

    def incomplete_cases(self, scenario: Scenario) -> Iterator[tuple[list[Case], str]]:
        bare = [] if scenario.tools else [case for case in scenario.cases if not case.tools]
        if 0 < len(bare) < len(scenario.cases):
            yield bare, "no action to call"

    def cell_problem(
        self, scenario: Scenario, case: Case, column: CaseColumn
    ) -> CellProblem | None:
        return calls_problem(scenario, case) if column.kind == "calls" else None

    def unreadable_cases(self, scenario: Scenario) -> list[Case]:
        return [case for case in scenario.cases if calls_problem(scenario, case)]

    def can_score(self, scenario: Scenario, case: Case) -> bool:
        return calls_problem(scenario, case) is None

    def fitted_to_cases(self, scenario: Scenario) -> Scenario:
        cases = tuple(map(with_expected_as_calls, scenario.cases))
        return with_tools_from_cases(replace(scenario, cases=cases))

    def project_text(self, scenario: Scenario) -> dict[str, Any]:
        column = {"column": scenario.answer.column} if scenario.answer.column else {}
        return {"answer": {"kind": TOOL_CALL} | column, "benchmark": scenario.benchmark}

    # Asking

    def task_in_words(self, scenario: Scenario) -> str:
        return "Call the tools that the request needs. If none fits, reply in words."

    def question(self, scenario: Scenario, prompt: Prompt, case: Case) -> Question:
        tools = tuple(offered_tools(scenario, case).values())
        return super().question(scenario, prompt, case)._replace(tools=tools)

    def nearest_solved(
        self, scenario: Scenario, prompt: Prompt, case: Case, most: int
    ) -> list[Neighbour]:
        return []

    def solution(self, scenario: Scenario, case: Case) -> str:
        if case.calls is None or calls_problem(scenario, case):
            return ""
        return format_calls(list(map(_with_first_values, case.calls)))

    # Reading and scoring

    def metrics(self, scenario: Scenario) -> list[str]:
        checks = (name for name, each in METRICS.items() if each.category in ("check", "judge"))
        return [TOOL_CALL, *checks]

    def typed_answer(self, scenario: Scenario, case: Case, text: str) -> Answer:
        calls = extract_calls(text, list(offered_tools(scenario, case).values()))
        return Answer(Status.OK, "\n".join(c.text for c in calls) or text, calls=tuple(calls))

    def _call_left_as_text(self, scenario: Scenario, case: Case, answer: Answer) -> bool:
        tools = list(offered_tools(scenario, case).values())
        return not answer.calls and attempts_call(answer.text, tools)

    def _pairs(self, scenario: Scenario, case: Case, answer: Answer) -> list[Pair] | None:
        """None if the case cannot be scored."""
        if case.calls is None or calls_problem(scenario, case):
            return None
        if not case.calls and self._call_left_as_text(scenario, case, answer):
            return [Pair(None, None, NEEDLESS_CALL)]
        tools = offered_tools(scenario, case)
        return match_calls(case.calls, answer.calls, tools, lenient=bool(scenario.benchmark))

    def measure(self, scenario: Scenario, case: Case, answer: Answer) -> Measurement:
        if (pairs := self._pairs(scenario, case, answer)) is None:
            why = "The expected action has a fault, so this is not scored."
            return Measurement(reasons={} if case.calls is None else {TOOL_CALL: why})
        made = {pair.mistake for pair in pairs} - {""}
        # A call that was cut off also arrives as text, but for another reason.
        if answer.status == Status.OK and self._call_left_as_text(scenario, case, answer):
            made.add(CALL_AS_TEXT)
        # Some servers send nothing for a call that they cannot read, so an empty reply is wrong.
        right = bool(answer.text) and not made
        if self.is_accepted(scenario, case, answer):
            made.clear()
        return Measurement({TOOL_CALL: float(right)} | {n: float(n in made) for n in MISTAKES})

    def accepted_form(self, scenario: Scenario, case: Case, answer: Answer) -> str:
        if not answer.text or self._call_left_as_text(scenario, case, answer):
            return answer.text
        return format_calls(as_expected(answer.calls))

    def is_accepted(self, scenario: Scenario, case: Case, answer: Answer) -> bool:
        """An accepted reading is compared as expected calls are, so their order does not count."""
        others = (replace(case, calls=calls_in_cell(text)) for text in case.accepted if answer.text)
        found = (self._pairs(scenario, other, answer) for other in others)
        return super().is_accepted(scenario, case, answer) or any(
            pairs is not None and not any(pair.mistake for pair in pairs) for pairs in found
        )

    # Diagnosing

    def given_values(self, scenario: Scenario, case: Case, answer: Answer) -> list[ComparedValue]:
        expected = self.solution(scenario, case) or None
        return [ComparedValue("", expected, self.accepted_form(scenario, case, answer), None)]

    def right_values(self, scenario: Scenario, case: Case) -> dict[str, tuple[str, ...]]:
        return {"": (right,)} if (right := self.solution(scenario, case)) else {}

    def holds_right_answer(self, scenario: Scenario, case: Case, answer: Answer) -> bool:
        if not (case.calls and self._call_left_as_text(scenario, case, answer)):
            return False
        written = self.typed_answer(scenario, case, answer.text)
        return self.measure(scenario, case, written).values.get(TOOL_CALL) == 1

    def expecting(self, scenario: Scenario, case: Case, values: Mapping[str, str]) -> Case:
        return replace(case, calls=calls_in_cell(values[""]))

    # Filling a sheet

    def sheet_headings(self, scenario: Scenario) -> list[str]:
        return [scenario.answer.column or "Actions"]

    def sheet_values(self, scenario: Scenario, case: Case, answer: Answer) -> Sequence[str] | None:
        broken = any(isinstance(call.arguments, str) for call in answer.calls)
        if broken or not answer.text or self._call_left_as_text(scenario, case, answer):
            return None
        return [format_calls(as_expected(answer.calls))]

    def unread_headings(self, scenario: Scenario, answer: Answer) -> list[str]:
        """The column, if the calls are ones that no tool would take."""
        as_case = Case("", calls=as_expected(answer.calls))
        pairs = self._pairs(scenario, as_case, answer)
        valid = pairs is not None and not any(pair.mistake for pair in pairs)
        return [] if valid else self.sheet_headings(scenario)

    def solved_by(self, scenario: Scenario, case: Case, cells: Sequence[str]) -> Case:
        return replace(case, calls=calls_in_cell(cells[0]))

    # Showing

    def title(self, scenario: Scenario) -> str:
        return "actions"

    def description(self, scenario: Scenario) -> str:
        names = some_of([tool.name for tool in scenario.tools], 8)
        own = any(case.tools for case in scenario.cases)
        offered = [when(names, f"{count(len(scenario.tools), 'action')} ({names})")]
        offered += [when(own, "each case's own actions")]
        return (
            f"The models are offered {listing(filter(None, offered)) or 'no actions yet'}. Their "
            f"calls are compared, and never carried out. {dropped_in_words(scenario.tools)}"
        ).strip()

    def expected_in_words(self, scenario: Scenario, case: Case) -> list[str]:
        if case.calls is None:
            return []
        return [format_calls(case.calls, "\n") if case.calls else "No action"]

    def reply_in_words(self, answer: Answer) -> str:
        """The model's own words, if it wrote any, and then its calls without JSON."""
        if not answer.calls:
            return ""
        words = answer.text.removesuffix("\n".join(call.text for call in answer.calls))
        return words + format_calls(as_expected(answer.calls), "\n")

    def reading_in_words(self, scenario: Scenario, case: Case, answer: Answer) -> str:
        if self._call_left_as_text(scenario, case, answer):
            return "The call is only text in the reply, so no program would carry it out."
        return f"Calls {format_calls(as_expected(answer.calls))}" if answer.calls else "No action"

    def mistakes_in_words(self, scenario: Scenario, case: Case, answer: Answer) -> str:
        values = self.measure(scenario, case, answer).values
        made = [CALL_AS_TEXT] if values.get(CALL_AS_TEXT) else filter(values.get, MISTAKES)
        return ", ".join(MISTAKES[name] for name in made).capitalize()

    def compared_values(
        self, scenario: Scenario, case: Case, answer: Answer
    ) -> list[ComparedValue]:
        if (pairs := self._pairs(scenario, case, answer)) is None:
            read = format_calls(as_expected(answer.calls), "\n")
            return [ComparedValue("action", None, read, None)]
        nothing = (
            "(written as text)"
            if self._call_left_as_text(scenario, case, answer)
            else NOTHING_EXPECTED
        )
        rows = [row for pair in pairs for row in _rows(pair, nothing)]
        rows = rows or [
            ComparedValue("action", NOTHING_EXPECTED, NOTHING_EXPECTED, bool(answer.text))
        ]
        accepted = self.is_accepted(scenario, case, answer)
        return [row._replace(right=True) for row in rows] if accepted else rows

    def slice_conditions(self, scenario: Scenario) -> tuple[str, ...]:
        return ("mistake",)

    def export_fields(
        self, scenario: Scenario, case: Case, answer: Answer, values: Mapping[str, float]
    ) -> dict[str, object]:
        return {
            "read": None if answer.status.failed else list(map(asdict, answer.calls)),
            "mistakes": list(filter(values.get, MISTAKES)),
        }


def _with_first_values(call: ExpectedCall) -> ExpectedCall:
    kept = {name: values[:1] for name, values in call.arguments.items() if "" not in values}
    return replace(call, arguments=kept)


def _rows(pair: Pair, nothing: str) -> list[ComparedValue]:
    expected, given = pair.expected, pair.given
    if expected and given and expected.name == given.name:
        return [ComparedValue("action", expected.name, given.name, True), *pair.arguments]
    read = format_calls(as_expected([given])) if given else nothing
    return [ComparedValue("action", format_calls([expected] if expected else []), read, False)]
