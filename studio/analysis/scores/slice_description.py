"""A slice in words."""

from studio.analysis.scores.run_data import ScenarioData
from studio.analysis.scores.slicing import CONDITIONS
from studio.core.formatting import listing
from studio.core.setup.slices import Condition, EntrantId, Slice
from studio.scoring.entry_titles import title_in
from studio.scoring.reading_facts import MISTAKES

PARTS = {
    "question": "the question",
    "expected": "an expected answer",
    "name": "the case's name",
    "answer": "an answer",
}
STATUS_WORDS = {
    "ok": "fine",
    "cut-off": "cut off",
    "empty": "empty",
    "too-long": "prompt too long",
    "error": "an error",
}


def describe(chosen: Slice, data: ScenarioData) -> str:
    joint = " or " if chosen.any else " and "
    return joint.join(_describe(each, data) for each in chosen.conditions)


def _describe(c: Condition, data: ScenarioData) -> str:
    def name(who: EntrantId | None) -> str:
        if (row := data.find(who)) is not None:
            return data.entrants[row].name
        return "an absent model" if who else "any model"

    kind = CONDITIONS[c.kind]
    words = kind.sentence.format(
        tag=c.subject,
        field=f"“{c.subject}”" if c.subject else "any field",
        mistake=f"“{MISTAKES.get(c.subject, c.subject)}”",
        part=PARTS.get(c.subject),
        metric=title_in(data.scenario.recipe, c.subject) or "the score",
        of=f"of {name(c.who)}" if c.subject == "answer" else "",
        who=name(c.who),
        one=name(c.who),
        other=name(c.other),
        relation=kind.relations[c.reverse],
        groups=listing([value or "not given" for value in c.values] or ["nothing"], "or"),
        statuses=listing(
            [STATUS_WORDS.get(value, value) for value in c.values] or ["nothing"], "or"
        ),
        text=f"“{''.join(c.values[:1])}”",
        length=f"{c.number:,.0f}",
        number=f"{c.number:.2f}",
    )
    return " ".join(words.split()) or kind.title.lower()
