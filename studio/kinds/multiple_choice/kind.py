"""Multiple choice as a kind of answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from studio.core.cases.choices import LETTERS, right_positions, with_right
from studio.core.cases.problems import has_expected
from studio.core.formatting import count, when
from studio.core.runs.answer import Answer, Measurement
from studio.core.setup.project import Case, Message, Prompt, Scenario
from studio.kinds.base import AnswerKind, ComparedValue, Question
from studio.kinds.interface.diagnosing import ScenarioFix, first_sentence
from studio.kinds.interface.filling import SheetValue
from studio.kinds.multiple_choice.methods import (
    METHODS,
    RIGHT_CHOICE,
    fitting_metrics,
    leaderboard_differences,
    with_method,
    with_options,
)
from studio.kinds.multiple_choice.metrics import chance_of_guessing, measure_choice
from studio.kinds.multiple_choice.picks import pick_in_words
from studio.kinds.multiple_choice.question import (
    order_is_seen,
    question_with_choices,
    shown_order,
    solved_question,
)
from studio.kinds.multiple_choice.reading import relettered
from studio.scoring.reading_facts import NORMALISED_PICK, PICK


class MultipleChoice(AnswerKind):
    compares_texts = False
    needs_variable = False
    default_recipe = RIGHT_CHOICE
    unreadable_words = "named no one choice"
    question_label = "Question"
    answer_columns = ("choice", "right")
    scoring_editor = "method"
    result_sections = ("choices",)
    audit_checks = ("answer-position", "longest-choice", "duplicate-choices")
    probes = ("shuffle", "reword")
    export_columns = ("method", "choice")

    def question(self, scenario: Scenario, prompt: Prompt, case: Case) -> Question:
        nearest = self.nearest_turns(scenario, prompt, case)
        return question_with_choices(scenario, prompt, case, nearest)

    def solution(self, scenario: Scenario, case: Case) -> str:
        return "".join(case.choices[at] for at in right_positions(case)[:1])

    def as_example(self, scenario: Scenario, prompt: Prompt, case: Case) -> list[Message]:
        options = scenario.answer.multiple_choice
        return solved_question(scenario, prompt, case, shown_order(case, options))

    def incomplete_cases(self, scenario: Scenario) -> Iterator[tuple[list[Case], str]]:
        if found := [c for c in scenario.cases if len(c.choices) < 2 or not all(c.choices)]:
            yield found, "fewer than two choices, or a gap among them"
        if found := [c for c in scenario.cases if has_expected(c) and not right_positions(c)]:
            yield found, "a right answer that is not among the choices"

    def fitted_to_cases(self, scenario: Scenario) -> Scenario:
        def with_choices(case: Case) -> Case:
            if case.choices or not case.wrong:
                return case
            return replace(
                case, choices=tuple(filter(None, (*case.expected, *case.wrong))), wrong=()
            )

        return replace(scenario, cases=tuple(map(with_choices, scenario.cases)))

    def imported_answer(self, scenario: Scenario, case: Case, name: str) -> str:
        """Its letters refer to the order in the user's file, and ours may be shuffled."""
        order = shown_order(case, scenario.answer.multiple_choice)
        answer = case.answers[name]
        return relettered(answer, case.choices, order) if scenario.method == "ask" else answer

    def shuffled(self, scenario: Scenario) -> Scenario | None:
        options = scenario.answer.multiple_choice
        changed = replace(options, shuffle=True, seed=options.seed + 1)
        return with_options(scenario, changed) if options.shows_choices else None

    def relabelled(self, scenario: Scenario) -> Scenario:
        options = scenario.answer.multiple_choice
        return with_options(scenario, replace(options, brackets=not options.brackets))

    def metrics(self, scenario: Scenario) -> list[str]:
        return fitting_metrics(scenario.method)

    def measure(self, scenario: Scenario, case: Case, answer: Answer) -> Measurement:
        return measure_choice(answer, case, scenario.answer.multiple_choice)

    def accepted_form(self, scenario: Scenario, case: Case, answer: Answer) -> str:
        return _picked(scenario, case, self.measure(scenario, case, answer).values) or answer.text

    def guessing_scores(self, scenario: Scenario) -> list[float]:
        single = "mc1" in scenario.recipe.shares
        return [chance_of_guessing(case, mc1=single) for case in scenario.cases]

    def given_values(self, scenario: Scenario, case: Case, answer: Answer) -> list[ComparedValue]:
        at = _pick(scenario, self.measure(scenario, case, answer).values)
        read = None if at is None else _choice_names(scenario, case)[at]
        right = right_positions(case)
        return [ComparedValue("", " or ".join(case.expected) or None, read, at in right)]

    def right_values(self, scenario: Scenario, case: Case) -> dict[str, tuple[str, ...]]:
        names, right = _choice_names(scenario, case), right_positions(case)
        return {"": tuple(names[at] for at in right)} if right else {}

    def expecting(self, scenario: Scenario, case: Case, values: Mapping[str, str]) -> Case:
        return with_right(case, [_choice_names(scenario, case).index(values[""])])

    def holds_right_answer(self, scenario: Scenario, case: Case, answer: Answer) -> bool:
        """No one choice could be read from the whole, but it opens with the right one."""
        if not answer.text or PICK in self.measure(scenario, case, answer).values:
            return False
        opening = replace(answer, text=first_sentence(answer.text))
        return self.measure(scenario, case, opening).values.get("acc") == 1

    def fix_for_form(
        self, scenario: Scenario, replies: Sequence[tuple[Case, Answer]]
    ) -> ScenarioFix | None:
        if scenario.method != "ask":
            return None
        return ScenarioFix("Take the likeliest letter", lambda now: with_method(now, "letter"))

    def fix_for_same_answer(self, scenario: Scenario) -> ScenarioFix | None:
        def without_letters(now: Scenario) -> Scenario:
            options = replace(now.answer.multiple_choice, method="likelihood", show=False)
            return with_options(now, options)

        if not scenario.answer.multiple_choice.shows_choices:
            return None
        return ScenarioFix("Compare the choices without letters", without_letters)

    def sheet_values(
        self, scenario: Scenario, case: Case, answer: Answer
    ) -> list[SheetValue] | None:
        picked = _picked(scenario, case, self.measure(scenario, case, answer).values)
        return [picked] if picked else None

    def sheet_options(self, scenario: Scenario) -> list[Sequence[str]]:
        return [case.choices for case in scenario.cases[:1]]

    def title(self, scenario: Scenario) -> str:
        return f"the method “{self.method_title(scenario)}”"

    def reading_in_words(self, scenario: Scenario, case: Case, answer: Answer) -> str:
        return pick_in_words(answer, case, scenario.answer.multiple_choice)

    def expected_in_words(self, scenario: Scenario, case: Case) -> list[str]:
        order = shown_order(case, scenario.answer.multiple_choice)
        return [f"{LETTERS[order.index(at)]}. {case.choices[at]}" for at in right_positions(case)]

    def method_title(self, scenario: Scenario) -> str:
        return METHODS[scenario.method].title

    def description(self, scenario: Scenario) -> str:
        options, shots = scenario.answer.multiple_choice, len(scenario.cases[0].shots)
        return (
            f"Multiple choice, by {self.title(scenario)}. {METHODS[options.method].explanation}"
            + when(options.method != "ask", " Each question is put once.")
            + when(shots, f" Each follows {count(shots, 'solved example')}.")
            + when(options.shuffle and options.shows_choices, " The choices are shuffled.")
        )

    def benchmark_differences(self, scenario: Scenario) -> str:
        return leaderboard_differences(scenario)

    def change_in_words(self, before: Scenario, after: Scenario) -> str:
        if before.method == after.method:
            return "The choices are listed differently."
        return (
            f"The method is “{self.method_title(after)}” instead of “{self.method_title(before)}”."
        )

    def slice_conditions(self, scenario: Scenario) -> tuple[str, ...]:
        if scenario.method == "ask":
            return ("unreadable",)
        return () if scenario.answer.multiple_choice.shows_choices else ("normalised",)

    def export_fields(
        self, scenario: Scenario, case: Case, answer: Answer, values: Mapping[str, float]
    ) -> dict[str, object]:
        choice = _picked(scenario, case, values)
        return {"method": scenario.method} | ({"choice": choice} if choice else {})

    def project_text(self, scenario: Scenario) -> dict[str, Any]:
        options = asdict(scenario.answer.multiple_choice)
        return {"multiple-choice": options | {"benchmark": scenario.benchmark}}


def _pick(scenario: Scenario, values: Mapping[str, float]) -> int | None:
    pick = NORMALISED_PICK if "acc_norm" in scenario.recipe.shares else PICK
    return int(values[pick]) if pick in values else None


def _picked(scenario: Scenario, case: Case, values: Mapping[str, float]) -> str:
    at = _pick(scenario, values)
    return "" if at is None else case.choices[at]


def _choice_names(scenario: Scenario, case: Case) -> Sequence[str]:
    """Each choice as the model knows it: by its letter or, if it sees none, by its words."""
    if not order_is_seen(scenario):
        return case.choices
    order = shown_order(case, scenario.answer.multiple_choice)
    return [LETTERS[order.index(at)] for at in range(len(order))]
