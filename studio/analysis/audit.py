"""Testing the test: what in a scenario's cases would let a score mislead."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace

from studio.analysis.calibration.recipe_trial import RecipeTrial
from studio.analysis.choice_audit import Found, answer_position, duplicate_choices, longest_choice
from studio.core.cases.problems import question_key
from studio.core.formatting import count, when
from studio.core.prompts.template import variables
from studio.core.setup.project import Case, Scenario
from studio.kinds.registry import kind_of
from studio.scoring.readers.text import comparable

FEWEST_FOR_AN_EDGE = 30  # with fewer cases, only a large advantage over guessing shows
UNEVEN = 3  # the ratio of group sizes that counts as uneven
MOST_SEARCHED = 20_000  # characters of a text
CASES_SAMPLED = 100  # to tell what sort of task it is

WRONG_ANSWER_PASSES = "wrong-answer-passes"


@dataclass(frozen=True, slots=True)
class AuditFinding:
    check: str
    message: str
    cases: list[Case]


def _expected(scenario: Scenario, case: Case) -> object:
    labels = kind_of(scenario).expected_labels(scenario, case)
    fields = {name: comparable(x) for name, x in case.fields.items()}
    return set(labels or case.expected), fields, case.calls


def _duplicate_cases(scenario: Scenario) -> Found:
    # A heading such as MMLU's subject does not make the same question another one.
    listed = any(case.choices for case in scenario.cases)
    asking = [replace(p, messages=p.messages[-1:]) for p in scenario.prompts if listed]
    used = variables(asking) or variables(scenario.prompts)
    first: dict[object, Case] = {}
    repeats = []
    for case in scenario.cases:
        earlier = first.setdefault(question_key(case, used or sorted(case.values)), case)
        if earlier is not case:
            repeats.append((case, earlier))
    if repeats:
        clashing = sum(
            _expected(scenario, case) != _expected(scenario, earlier) for case, earlier in repeats
        )
        yield (
            f"{count(len(repeats), 'case')} {'repeats' if len(repeats) == 1 else 'repeat'} an "
            f"earlier one, as “{repeats[0][0].name}” does “{repeats[0][1].name}”. Such a question "
            "counts twice, and makes the result look surer than it is."
            + when(clashing, f" In {clashing:,} of them the expected answer differs."),
            [case for case, _ in repeats],
        )


def _searchable(texts: Iterable[str]) -> str:
    return "\n".join(texts)[:MOST_SEARCHED].casefold()


def _holds(text: str, answer: str) -> bool:
    """Find the answer as whole words in casefolded text. Very short answers would match by luck."""
    answer = answer.strip().rstrip(".").casefold()
    if len(answer) < 3 or answer not in text:
        return False
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(answer)}(?![a-z0-9])", text))


def _is_extraction(scenario: Scenario) -> bool:
    """Whether the task is to pick values out of a text, where they are therefore meant to be."""
    kind = kind_of(scenario)
    if kind.field_names(scenario):
        return True
    if not kind.right_or_wrong or kind.labels(scenario):
        return False
    cases = [case for case in scenario.cases[:CASES_SAMPLED] if any(case.expected)]
    copied = sum(_holds(_searchable(case.values.values()), case.expected[0]) for case in cases)
    return copied > len(cases) / 2


def _answer_in_prompt(scenario: Scenario) -> Found:
    used = variables(scenario.prompts)
    wording = _searchable(m.content for p in scenario.prompts for m in p.messages)
    uses = Counter(
        text.casefold() for case in scenario.cases for text in set(case.expected) if text
    )
    named = {text for text in uses if _holds(wording, text)}
    # A prompt that names every category gives none of them away.
    kind = kind_of(scenario)
    listed_by_the_app = kind.can_be_held and bool(kind.labels(scenario))
    lists_labels = listed_by_the_app or (
        len(named) > 1
        and all(text in named for text, n in uses.items() if n > 1)
        and len(named) > len(uses) / 2
    )

    def gives_away(case: Case) -> bool:
        asked = _searchable(case.values.get(name, "") for name in used)
        if case.choices:
            found = {text for text in case.choices if _holds(asked, text)}
            solved = any(
                question_key(scenario.examples[at], used) == question_key(case, used)
                for at in case.shots
            )
            return solved or (bool(found) and found <= set(case.expected))
        in_wording = not lists_labels and any(text.casefold() in named for text in case.expected)
        return in_wording or any(_holds(asked, text) for text in case.expected)

    if found := list(filter(gives_away, scenario.cases)):
        yield (
            f"In {count(len(found), 'case')}, the right answer stands in the prompt, so a model "
            "can score by copying. That is as it should be only if the task is to pick it out of "
            "the text.",
            found,
        )


def group_members(cases: Sequence[Case]) -> dict[str, dict[str, list[Case]]]:
    """Sort the cases by tag and then by group, with the largest group first."""
    tags: dict[str, dict[str, list[Case]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        for tag, group in case.tags.items():
            tags[tag][group].append(case)
    return {
        tag: dict(sorted(groups.items(), key=lambda g: -len(g[1]))) for tag, groups in tags.items()
    }


def _uneven_groups(scenario: Scenario) -> Found:
    for tag, groups in group_members(scenario.cases).items():
        (large, most), (small, fewest) = next(iter(groups.items())), next(reversed(groups.items()))
        if len(most) >= UNEVEN * len(fewest) and len(most) - len(fewest) >= 10:
            effect = (
                f"Each group counts equally here, so a case of “{small}” weighs as much as "
                f"{len(most) / len(fewest):.0f} of “{large}”."
                if scenario.average_by == tag
                else "The score mostly reflects the large groups."
            )
            yield (
                f"The groups of “{tag}” range from {len(fewest):,} to {len(most):,} cases "
                f"(“{small}” and “{large}”). {effect}",
                [*fewest, *most],
            )


@dataclass(frozen=True, slots=True)
class AuditCheck:
    title: str
    passed: str
    find: Callable[[Scenario], Found] | None  # None: it takes the recipe's scores
    _: KW_ONLY
    for_every_kind: bool = True  # or else only for the kinds of answer that name it
    applies: Callable[[Scenario], bool] = lambda scenario: True
    needs_many: bool = False  # with few cases, it can find only a gross flaw


def has_wrong_answers(scenario: Scenario) -> bool:
    return WRONG_ANSWER_PASSES in kind_of(scenario).audit_checks and any(
        case.enabled and any(case.wrong) for case in scenario.cases
    )


CHECKS = {
    "answer-position": AuditCheck(
        "Position of the right answer",
        "No position is right much more often than another, in all or within a group.",
        answer_position,
        for_every_kind=False,
        needs_many=True,
    ),
    "longest-choice": AuditCheck(
        "The longest choice",
        "Length does not give the right choice away.",
        longest_choice,
        for_every_kind=False,
        needs_many=True,
    ),
    "duplicate-cases": AuditCheck("Repeated cases", "No case repeats another.", _duplicate_cases),
    "duplicate-choices": AuditCheck(
        "Repeated choices",
        "No case has the same choice twice.",
        duplicate_choices,
        for_every_kind=False,
    ),
    "answer-in-prompt": AuditCheck(
        "Answer in the prompt",
        "No prompt gives its answer away.",
        _answer_in_prompt,
        applies=lambda scenario: not _is_extraction(scenario),
    ),
    "uneven-groups": AuditCheck(
        "Uneven groups", "No group is far larger than another.", _uneven_groups
    ),
    WRONG_ANSWER_PASSES: AuditCheck(
        "Wrong answers that pass",
        "No known-wrong answer would pass.",
        None,
        applies=has_wrong_answers,
    ),
}


def recipe_flaws(trial: RecipeTrial) -> list[AuditFinding]:
    message = f"{trial.headline}. {trial.advice}"
    return (
        [AuditFinding(WRONG_ANSWER_PASSES, message, trial.fooled_cases)]
        if trial.passing_wrong
        else []
    )


def checks_for(scenario: Scenario) -> dict[str, AuditCheck]:
    few = sum(case.enabled for case in scenario.cases) < FEWEST_FOR_AN_EDGE
    unsure = "Nothing found, but there are too few cases to tell."
    return {
        name: replace(each, passed=unsure) if few and each.needs_many else each
        for name, each in CHECKS.items()
        if each.for_every_kind or name in kind_of(scenario).audit_checks
        if each.applies(scenario)
    }


def audit(scenario: Scenario) -> list[AuditFinding]:
    """Run every check that applies on the cases that are switched on."""
    scenario = replace(scenario, cases=tuple(case for case in scenario.cases if case.enabled))
    return [
        AuditFinding(name, message, cases)
        for name, check in checks_for(scenario).items()
        if check.find
        for message, cases in check.find(scenario)
    ]
