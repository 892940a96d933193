"""Prompts that do not fit a model's context."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from studio.analysis.diagnosis.diagnosis import OTHER_MODEL, Cause, Diagnosis, settings_remedy
from studio.analysis.diagnosis.evidence import Evidence, Reply
from studio.analysis.statistics import Mask
from studio.backends.base import trained_context_in
from studio.backends.registry import capabilities_of
from studio.core.formatting import approximate_word_count, count, roughly, some_of, when
from studio.core.limits import MAX_TOKENS
from studio.core.runs.answer import Status
from studio.core.setup.model import Model

# Roughly one token: a common word or part of a long one, or any other character but a space.
_TOKEN = re.compile(r"[A-Za-z]{1,8}|[^ ]")
TEMPLATE_TOKENS = 30  # what a chat template adds around the messages
MARGIN = 1.25  # on an estimate, since each model splits a text in its own way
MODELS_DESCRIBED = 2


class _ContextRequirement(NamedTuple):
    model: Model
    name: str
    tokens: int  # of its longest prompt
    counted: bool  # by the model itself, and not estimated
    maximum: int | None
    context: int | None  # the size to raise it to, if that would help


def context_for(tokens: float) -> int:
    """Round up to a power of two, as context sizes are."""
    return min(MAX_TOKENS, 1 << (int(tokens) - 1).bit_length())


def estimated_tokens(text: str) -> int:
    return _TOKEN.subn("", text)[1] + TEMPLATE_TOKENS


def too_long(evidence: Evidence) -> Iterator[Diagnosis]:
    refused = evidence.with_status(Status.TOO_LONG)
    if not refused.any():
        return
    figures, failures = evidence.figures, evidence.by_entrant(refused)
    entrants = [at for at, number in enumerate(failures) if number]
    needs = list(_needs(evidence, refused))
    names = list(dict.fromkeys(figures.run.labels[figures.entrants[at].model] for at in entrants))
    answers = evidence.by_entrant(evidence.in_slice)
    total = count(int(sum(answers[at] for at in entrants)), "answer")
    wanted = [(need.model, {"context": need.context}) for need in needs if need.context]
    sizes = {need.context for need in needs if need.context}
    action = "Raise the context size" + when(len(sizes) == 1, f" to {max(sizes, default=0):,}")
    yield Diagnosis(
        Cause.TOO_LONG,
        f"The prompt is too long for {some_of(names, 2)}.",
        " ".join(
            [
                f"The prompt did not fit for {int(refused.sum()):,} of {total}.",
                *map(_in_words, needs[:MODELS_DESCRIBED]),
            ]
        ),
        int(refused.sum()),
        failures,
        figures.drill_down_to(
            "Prompt too long",
            evidence.cases_with(refused),
            entrants[0] if len(entrants) == 1 else None,
        ),
        settings_remedy(action, wanted) if wanted else OTHER_MODEL,
    )


def _needs(evidence: Evidence, refused: Mask) -> Iterator[_ContextRequirement]:
    """Only the longest and the shortest of each model's refused cases are measured."""
    columns, cases = evidence.data.columns, evidence.scenario.cases
    sizes = np.zeros(len(cases), dtype=int)
    for at in evidence.cases_with(refused).tolist():
        sizes[at] = sum(map(len, (*cases[at].values.values(), *cases[at].choices)))
    for position in np.unique(columns.model[refused]).tolist():
        own = refused & (columns.model == position)
        positions = evidence.cases_with(own)
        ends = positions[[sizes[positions].argmin(), sizes[positions].argmax()]]
        if replies := evidence.sample(own & np.isin(columns.case, ends)).replies:
            yield _need(evidence, evidence.figures.run.labels[position], replies)


def _need(evidence: Evidence, name: str, replies: list[Reply]) -> _ContextRequirement:
    model, maximum = evidence.model_of(replies[0].entrant), None
    settings, lengths = model.settings, []
    for reply in {(each.entrant, each.position): each for each in replies}.values():
        maximum = maximum or trained_context_in(reply.answer.problem)
        lengths.append(reply.answer.timing.prompt_tokens or _estimate(evidence, reply))
    counted = all(reply.answer.timing.prompt_tokens for reply in replies)
    if "context" in capabilities_of(model).ignored_settings:
        return _ContextRequirement(model, name, max(lengths), counted, maximum, None)
    most, margin = maximum or MAX_TOKENS, 1 if counted else MARGIN
    # An estimate may be too low, but the prompt is known not to have fitted.
    tokens = max(lengths) if counted else max(*lengths, min(settings.context, most))
    context = min(most, context_for(tokens * margin + settings.max_tokens))
    helps = context > settings.context and min(lengths) < most * margin
    return _ContextRequirement(model, name, tokens, counted, maximum, context if helps else None)


def _estimate(evidence: Evidence, reply: Reply) -> int:
    prompt = evidence.scenario.prompts[evidence.data.entrants[reply.entrant].prompt]
    question = evidence.kind.question(evidence.scenario, prompt, reply.case)
    longest = max(question.continuations, key=len, default="")
    return estimated_tokens("\n".join(m.content for m in question.messages) + longest)


def _in_words(need: _ContextRequirement) -> str:
    tokens = f"{need.tokens:,}" if need.counted else roughly(need.tokens)
    needs = (
        f"The longest needs {tokens} tokens ({approximate_word_count(need.tokens)}); {need.name}"
    )
    if "context" in capabilities_of(need.model).ignored_settings:
        return f"{needs} gets its context size where its server is started."
    given = f"{needs} is set to {need.model.settings.context:,}"
    return given + (f", and can read at most {need.maximum:,}." if need.maximum else ".")
