"""The few cases that tell most about a result, for a reader who will not go through them all."""

from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from studio.analysis.answers.answer_groups import AnswerGroup, case_answers
from studio.analysis.answers.answer_summary import AnswerSummary, answer_summary
from studio.analysis.answers.case_titles import case_title
from studio.analysis.conclusions.notable_groups import NOTABLE
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.rule_wording import is_rule, rule_title
from studio.analysis.scores.run_data import Entrant
from studio.core.setup.project import Case
from studio.kinds.base import ComparedValue
from studio.kinds.registry import kind_of

MOST_NOTED = 10


@dataclass(frozen=True, slots=True)
class BrokenRule:
    title: str
    reason: str
    must_pass: bool


@dataclass(frozen=True, slots=True)
class ExampleAnswer:
    entrant: Entrant
    group: AnswerGroup
    out_of: int
    note: str
    summary: AnswerSummary
    fields: list[ComparedValue]  # all of them, unless none could be read

    @property
    def broken_rules(self) -> list[BrokenRule]:
        """List those that must pass first. A metric that must pass is a rule too."""
        broken = [
            BrokenRule(rule_title(part.entry), part.reason, part.entry.must_pass)
            for part in self.group.score.parts.values()
            if part.failed_must_pass
            or (part.entry.counts and is_rule(part.entry) and part.value not in (None, 1))
        ]
        return sorted(broken, key=lambda rule: not rule.must_pass)


@dataclass(frozen=True, slots=True)
class ExampleCase:
    why: str
    title: str
    case: Case
    expected: list[str]
    answers: list[ExampleAnswer]


def example_cases(figures: Figures) -> list[ExampleCase]:
    """Pick cases, with the top two entrants' commonest and worst answers, and any with a note."""
    if (leader := figures.leader) is None:
        return []
    own, scenario, kind = figures.table[leader], figures.scenario, kind_of(figures.scenario)
    closest_first = sorted(figures.head_to_heads, key=attrgetter("gap"))
    rivals = [each.rival for each in closest_first[:1]]
    picked = {}
    if np.nanmin(own) < 1:
        picked[int(np.nanargmin(own))] = "The leader's worst case" if rivals else "The worst case"
    for rival in rivals:
        lead = np.nan_to_num(own - figures.table[rival])
        for sign, why in (
            (1, "The leader's largest lead"),
            (-1, "Where the runner-up does better"),
        ):
            if (sign * lead).max() >= NOTABLE:
                picked.setdefault(int((sign * lead).argmax()), why)
    from_median = np.abs(own - np.nanmedian(own))
    typical = np.flatnonzero(from_median == np.nanmin(from_median)).tolist()
    picked |= dict.fromkeys([at for at in typical if at not in picked][:1], "A typical case")
    notes, places = figures.run.file.notes.of(figures.scenario.id), figures.data.places
    noted = (places[case_id] for case_id, _ in notes if case_id in places)
    for position in [at for at in dict.fromkeys(noted) if figures.chosen[at]][:MOST_NOTED]:
        picked.setdefault(position, "With a note")

    def example(position: int, why: str) -> ExampleCase:
        case, answers = figures.scenario.cases[position], case_answers(figures.data, position)
        shown = []
        unseen = {text: note for (case_id, text), note in notes.items() if case_id == case.id}
        for entrant in dict.fromkeys([leader, *rivals, *figures.ranking]):
            out_of = sum(each.times for each in answers[entrant])
            worst = min(answers[entrant], key=lambda each: each.score.total or 0, default=None)
            for rank, each in enumerate(answers[entrant]):
                note = unseen.pop(each.answer.text, "")
                telling = rank == 0 or (each is worst and not each.passed)
                if note or (telling and entrant in (leader, *rivals)):
                    who = figures.entrants[entrant]
                    prompt = scenario.prompts[who.prompt]
                    summary = answer_summary(scenario, prompt, case, each, figures.format)
                    compared = kind.compared_values(scenario, case, each.answer)
                    # Only fields have the same rows in every answer, and can stand side by side.
                    fields = compared if summary.fields and kind.field_names(scenario) else []
                    shown.append(ExampleAnswer(who, each, out_of, note, summary, fields))
        # The letters of choices mean nothing here, where the choices are not listed.
        expected = list(case.expected) if case.choices else kind.expected_in_words(scenario, case)
        return ExampleCase(why, case_title(scenario, case), case, expected, shown)

    return [example(position, why) for position, why in picked.items()]
