"""Replies that were cut off: those that need more room, that loop, or that passed anyway."""

from collections.abc import Iterator
from dataclasses import replace

from studio.analysis.diagnosis.diagnosis import (
    OTHER_MODEL,
    Cause,
    Diagnosis,
    Remedy,
    scenario_remedy,
    settings_remedy,
)
from studio.analysis.diagnosis.evidence import Evidence, Reply, Sample
from studio.analysis.diagnosis.too_long import context_for
from studio.backends.base import CONTEXT_FILLED, ends_in_a_loop
from studio.backends.registry import capabilities_of
from studio.core.formatting import count, listing, quoted
from studio.core.limits import MAX_TOKENS
from studio.core.runs.answer import Status
from studio.core.setup.model import Model, Settings
from studio.scoring.checks import characters, length
from studio.scoring.recipe_entries import check_inputs, entries_in

GROWTH = 4  # of the length limit, since a reply that was cut off does not tell what it needed
LEAST_LENGTH_LIMIT = 256
_LENGTH_CHECKS = {"length": length, "characters": characters}


def cut_off(evidence: Evidence) -> Iterator[Diagnosis]:
    sample = evidence.sample(evidence.wrong & evidence.with_status(Status.CUT_OFF, Status.EMPTY))
    looping: list[Reply] = []
    unfinished: list[Reply] = []
    for reply in sample.replies:
        answer = reply.answer
        # An empty answer has a problem if the model was cut off while it was thinking.
        if answer.status == Status.CUT_OFF or answer.problem:
            if ends_in_a_loop(answer.text or answer.thinking):
                looping.append(reply)
            elif not _already_too_long(reply):
                unfinished.append(reply)
    if unfinished:
        yield _unfinished(evidence, sample, unfinished)
    if looping:
        yield _looping(evidence, sample, looping)


def passed_unfinished(evidence: Evidence) -> Iterator[Diagnosis]:
    """Rules such as "At most 25 words" are kept by a reply that stops in mid-sentence. Where a
    reply is compared with an expected answer, its score already shows what is missing."""
    if not (evidence.figures.scores.only_rules and evidence.kind.compares_texts):
        return
    passed = evidence.scored & ~evidence.wrong
    unfinished = passed & evidence.with_status(Status.CUT_OFF)
    sample = evidence.sample(unfinished)
    if not (found := sample.replies):
        return
    counts = list(zip(evidence.by_entrant(unfinished), evidence.by_entrant(passed), strict=True))
    whose = evidence.whose(reply.entrant for reply in found)
    total, passes = int(unfinished.sum()), int(passed.sum())
    yield Diagnosis(
        Cause.PASSED_UNFINISHED,
        f"Replies{whose} pass although they are cut off.",
        f"Of {count(passes, 'answer')} that kept every rule, {total:,} stopped at "
        f"{_limits_reached(found)}. Whole replies might break a rule and score less.",
        total,
        (0,) * len(counts),
        evidence.drill_down("Passed, but cut off", found),
        _room_remedy(evidence, found),
        flattered=tuple(at for at, (cut, own) in enumerate(counts) if cut > own / 2),
    )


def _already_too_long(reply: Reply) -> bool:
    """Whether it is over a length that the user set as a rule, so that more room would not help."""
    recipe = reply.scenario.recipe
    for entry in entries_in(recipe, [reply.case]):
        if entry.must_pass and (check := _LENGTH_CHECKS.get(entry.metric)):
            text, options, _ = check_inputs(entry, recipe, reply.case, reply.answer.text)
            if not check(text, replace(options, min=None), ()).value:
                return True
    return False


def _share(evidence: Evidence, sample: Sample, found: list[Reply]) -> str:
    answers = evidence.by_entrant(evidence.in_slice)
    total = int(sum(answers[at] for at in {reply.entrant for reply in found}))
    return f"{sample.total_in_words(found)} of {count(total, 'answer')}"


def _unfinished(evidence: Evidence, sample: Sample, found: list[Reply]) -> Diagnosis:
    return Diagnosis(
        Cause.CUT_OFF,
        f"Replies{evidence.whose(reply.entrant for reply in found)} are cut off before they end.",
        f"The model reached {_limits_reached(found)} and failed in "
        f"{_share(evidence, sample, found)}.",
        sample.total(found),
        evidence.failures_among(found, sample),
        evidence.drill_down("Cut off", found),
        _room_remedy(evidence, found),
        sample.estimated,
    )


def _limits_reached(found: list[Reply]) -> str:
    limits = {
        "the context size" if reply.answer.problem == CONTEXT_FILLED else "the length limit"
        for reply in found
    }
    return listing(sorted(limits), "or")


def _room_remedy(evidence: Evidence, found: list[Reply]) -> Remedy:
    by_model: dict[Model, list[Reply]] = {}
    for reply in found:
        by_model.setdefault(evidence.model_of(reply.entrant), []).append(reply)
    wanted = [(m, more) for m, own in by_model.items() if (more := _more_room(evidence, m, own))]
    limits = sorted({more["max_tokens"] for _, more in wanted if "max_tokens" in more})
    action = "Raise the length limit" if limits else "Raise the context size"
    if len(limits) == 1:
        action += f" to {limits[0]:,}"
    return settings_remedy(action, wanted) if wanted else OTHER_MODEL


def _more_room(evidence: Evidence, model: Model, replies: list[Reply]) -> dict[str, int]:
    """The settings to raise. A benchmark may fix the length, and a server the context size."""
    settings, more = model.settings, {}
    limit = min(MAX_TOKENS, max(LEAST_LENGTH_LIMIT, GROWTH * settings.max_tokens))
    filled = [reply.answer.problem == CONTEXT_FILLED for reply in replies]
    longer = replace(model, settings=replace(settings, max_tokens=limit))
    if not all(filled) and _uses_model_settings(evidence, longer, replies[0]):
        more["max_tokens"] = limit
    prompt = max(reply.answer.timing.prompt_tokens or 0 for reply in replies)
    needed = max(prompt + more.get("max_tokens", 0), any(filled) * (settings.context + 1))
    if needed > settings.context and "context" not in capabilities_of(model).ignored_settings:
        more["context"] = context_for(needed)
    return more if capabilities_of(model).generates else {}


def _uses_model_settings(evidence: Evidence, model: Model, reply: Reply) -> bool:
    """Whether a request would carry the model's own sampling settings."""
    prompt = evidence.scenario.prompts[evidence.data.entrants[reply.entrant].prompt]
    request = evidence.kind.request(evidence.scenario, prompt, reply.case, model)
    return replace(request.settings, temperature=model.settings.temperature) == model.settings


def _looping(evidence: Evidence, sample: Sample, found: list[Reply]) -> Diagnosis:
    answer = found[0].answer
    ending = quoted([f"…{(answer.text or answer.thinking)[-30:]}"])
    whose = evidence.whose(reply.entrant for reply in found)
    return Diagnosis(
        Cause.LOOP,
        f"Replies{whose} repeat themselves until they are cut off.",
        f"The model repeated itself in {_share(evidence, sample, found)}, as in {ending}. "
        "More room would not help.",
        sample.total(found),
        evidence.failures_among(found, sample),
        evidence.drill_down("Repeating until cut off", found),
        _against_loops(evidence, found),
        sample.estimated,
    )


def _against_loops(evidence: Evidence, found: list[Reply]) -> Remedy:
    """A form leaves less room to loop in, and some randomness lets a model leave a loop."""
    if fix := evidence.kind.fix_for_form(evidence.scenario, []):
        return scenario_remedy(evidence.scenario, fix)
    usual = Settings().temperature
    cold = [
        (model, {"temperature": usual})
        for model, reply in {evidence.model_of(each.entrant): each for each in found}.items()
        if model.settings.temperature < usual and _uses_model_settings(evidence, model, reply)
    ]
    return settings_remedy(f"Raise the variety to {usual}", cold) if cold else OTHER_MODEL
