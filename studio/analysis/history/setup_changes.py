"""What differs between the set-ups of two runs of a scenario."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from studio.analysis.scores.run_data import ScenarioData
from studio.analysis.scores.score_format import ScoreFormat, common_format, score_format
from studio.core.cases.copies import whole_question
from studio.core.formatting import count, listing, some_of
from studio.core.runs.run import split_versions
from studio.core.runs.thinking import SWITCHED_BY_EFFORT
from studio.core.setup.model_names import SETTING_WORDS, short_spec
from studio.core.setup.project import Case, Prompt, Scenario
from studio.core.setup.recipe import Recipe
from studio.kinds.prompt_options import differing_options
from studio.kinds.registry import kind_of
from studio.scoring.cleanup import CLEANUP_STEPS
from studio.scoring.entry_titles import title_of

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class SetupChange:
    part: str
    text: str
    prompts: tuple[Prompt, Prompt] | None = None  # before and after


def matched(old: Sequence[T], new: Sequence[T], *keys: Callable[[T], Hashable]) -> dict[int, int]:
    """The old position for each new one: by the first key, then those that are left by the next.
    If each side has only one, those two are compared whatever they are."""
    pairs: dict[int, int] = {0: 0} if len(old) == len(new) == 1 else {}
    for key in keys:
        free = {key(item): at for at, item in enumerate(old) if at not in pairs.values()}
        for at, item in enumerate(new):
            if at not in pairs and key(item) in free:
                pairs[at] = free.pop(key(item))
    return pairs


def matched_models(old: ScenarioData, new: ScenarioData) -> dict[int, int]:
    then, now = (each.run.frozen.setup.models for each in (old, new))
    return matched(then, now, lambda m: m.id, lambda m: (m.spec, m.settings), lambda m: m.spec)


def matched_prompts(old: Scenario, new: Scenario) -> dict[int, int]:
    return matched(old.prompts, new.prompts, lambda p: p.id, lambda p: p.messages, lambda p: p.name)


def setup_changes(old: ScenarioData, new: ScenarioData) -> list[SetupChange]:
    then, now = old.scenario, new.scenario
    changes = [*_prompts(then, now), *(SetupChange("Models", text) for text in _models(old, new))]
    changes += [SetupChange("Cases", text) for text in _cases(then, now)]
    unit = common_format(map(score_format, (then, now)))
    changes += [SetupChange("Scoring", text) for text in _recipe(then.recipe, now.recipe, unit)]
    if (kind := kind_of(now)) is not kind_of(then):
        text = f"Answers are read as {kind.title(now)} instead of {kind_of(then).title(then)}."
        changes.append(SetupChange("Scoring", text))
    elif then.answer != now.answer and (text := kind.change_in_words(then, now)):
        changes.append(SetupChange("Scoring", text))
    if then.average_by != now.average_by:
        how = f"the groups of “{now.average_by}”" if now.average_by else "all cases"
        changes.append(SetupChange("Scoring", f"Now {how} count equally."))
    repeats = [each.run.frozen.setup.repeats for each in (old, new)]
    if repeats[0] != repeats[1]:
        changes.append(SetupChange("Repeats", "From {} to {}.".format(*repeats)))
    if (stops := new.run.frozen.setup.stop_when_clear) != old.run.frozen.setup.stop_when_clear:
        changes.append(
            SetupChange("Repeats", f"“Stop when it is clear” is now {'on' if stops else 'off'}.")
        )
    return changes


def _came_and_went(old: Sequence[str], new: Sequence[str], pairs: dict[int, int]) -> Iterator[str]:
    if added := [f"“{name}”" for at, name in enumerate(new) if at not in pairs]:
        yield f"Added {some_of(added, 4)}."
    kept = set(pairs.values())
    if gone := [f"“{name}”" for at, name in enumerate(old) if at not in kept]:
        yield f"Left out {some_of(gone, 4)}."


def _prompts(then: Scenario, now: Scenario) -> Iterator[SetupChange]:
    pairs = matched_prompts(then, now)
    for new, old in pairs.items():
        before, after = then.prompts[old], now.prompts[new]
        if before.messages != after.messages:
            yield SetupChange("Prompts", f"“{after.name}” was reworded:", (before, after))
        for is_new, words in differing_options(kind_of(now), after, before):
            yield SetupChange(
                "Prompts", f"“{after.name}” {'now' if is_new else 'no longer'} {words}."
            )
    old_names, new_names = ([p.name for p in each.prompts] for each in (then, now))
    for text in _came_and_went(old_names, new_names, pairs):
        yield SetupChange("Prompts", text)
    for name in then.values | now.values:
        if len({(s.values.get(name), s.files.get(name)) for s in (then, now)}) > 1:
            yield SetupChange("Prompts", f"“{name}”, which all cases share, has changed.")
    if then.tools != now.tools:
        yield SetupChange("Prompts", "The actions are different.")
    if then.picture_size != now.picture_size:
        sizes = f"from {then.picture_size:,} to {now.picture_size:,} pixels"
        yield SetupChange("Prompts", f"The size of pictures went {sizes}.")


def _same_probabilities(old: ScenarioData, new: ScenarioData) -> bool:
    return old.scenario.method == new.scenario.method != "ask"


def _models(old: ScenarioData, new: ScenarioData) -> Iterator[str]:
    then, now, pairs = old.run.frozen, new.run.frozen, matched_models(old, new)
    for at, was_at in pairs.items():
        model, was, label = now.setup.models[at], then.setup.models[was_at], new.run.labels[at]
        before, earlier_ways = split_versions(then.identities[was_at])
        after, ways = split_versions(now.identities[at])
        versions = [each.removeprefix(model.name)[:12] for each in (before, after)]
        if model.spec != was.spec:
            yield f"{short_spec(model)} took the place of {short_spec(was)}."
        elif before + SWITCHED_BY_EFFORT == after:
            yield f"“Think first” had no effect on {label} in the earlier run, and now it has."
        elif all(versions) and before != after:
            yield "{} is another version: it went from {} to {}.".format(label, *versions)
        elif all(versions) and ways != earlier_ways and _same_probabilities(old, new):
            named = (listing(each) or "the first method" for each in (ways, earlier_ways))
            yield "The probabilities of {} were computed with {}, not {}.".format(label, *named)
        settings = [
            f"{words(getattr(model.settings, name))} instead of "
            f"{words(getattr(was.settings, name))}"
            for name, words in SETTING_WORDS.items()
            if getattr(model.settings, name) != getattr(was.settings, name)
        ]
        if settings:
            yield f"{label} has {listing(settings)}."
    yield from _came_and_went(old.run.labels, new.run.labels, pairs)
    if then.run.recorded != now.run.recorded:
        yield "One of the runs was recorded on another computer."


def expectations(case: Case) -> object:
    return case.expected, case.fields, case.accepted, case.calls


def _cases(then: Scenario, now: Scenario) -> Iterator[str]:
    places = {case.id: at for at, case in enumerate(then.cases)}
    pairs = {at: places[case.id] for at, case in enumerate(now.cases) if case.id in places}
    yield from _came_and_went([c.name for c in then.cases], [c.name for c in now.cases], pairs)
    aspects: dict[str, Callable[[Case], object]] = {
        "question": whole_question,
        "expected answers": expectations,
        "checks": lambda case: case.checks,
        "tags": lambda case: case.tags,
    }
    for aspect, of in aspects.items():
        edited = (
            now.cases[at] for at, was in pairs.items() if of(now.cases[at]) != of(then.cases[was])
        )
        if names := [f"“{case.name}”" for case in edited]:
            yield f"The {aspect} changed in {count(len(names), 'case')}: {some_of(names, 3)}."


def _recipe(then: Recipe, now: Recipe, unit: ScoreFormat) -> Iterator[str]:
    old, new = (
        {
            replace(e, weight=0, must_pass=False): (r.shares.get(n, 0), e.must_pass)
            for n, e in r.entries.items()
        }
        for r in (then, now)
    )
    for entry in old | new:
        (before, gated), (after, gates) = (each.get(entry, (0, False)) for each in (old, new))
        if f"{before:.0%}" != f"{after:.0%}":
            yield f"“{title_of(entry)}” counts for {after:.0%} instead of {before:.0%}."
        if gated != gates:
            yield f"“{title_of(entry)}” {'must now' if gates else 'need no longer'} pass."
    for step in sorted({*then.cleanup} ^ {*now.cleanup}):
        yield f"“{CLEANUP_STEPS[step].title}” is now {'on' if step in now.cleanup else 'off'}."
    if then.threshold != now.threshold:
        marks = map(unit.short, (now.threshold, then.threshold))
        yield "The pass mark is {} instead of {}.".format(*marks)
    if then.judge and now.judge and then.judge != now.judge:
        yield f"The judge is {now.judge} instead of {then.judge}."
    if (then.encoder, then.bounds) != (now.encoder, now.bounds):
        yield f"Meaning is judged by {now.encoder}, between {now.bounds[0]} and {now.bounds[1]}."
