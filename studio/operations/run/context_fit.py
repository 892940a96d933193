"""Whether attached documents fit each model's context, which is estimated before a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from heapq import nlargest

from studio.analysis.diagnosis.diagnosis import EditProject, settings_remedy
from studio.analysis.diagnosis.too_long import MARGIN, context_for, estimated_tokens
from studio.backends.registry import capabilities_of
from studio.core.formatting import approximate_word_count, roughly, some_of, when
from studio.core.limits import MAX_TOKENS
from studio.core.prompts.case_messages import attached_files
from studio.core.setup.model import Model
from studio.core.setup.model_names import plain_name
from studio.core.setup.project import Case, Scenario
from studio.kinds.registry import kind_of

CASES_MEASURED = 3  # the longest ones
DOCUMENT_CHARACTERS = 8000  # a case this long counts as a document, such as one from a folder


def document_tokens(scenario: Scenario) -> int:
    """Estimate the tokens of the scenario's longest request, or return 0 if it has no document."""

    def length(case: Case) -> int:
        return sum(map(len, (*case.values.values(), *(turn.content for turn in case.history))))

    kind, enabled = kind_of(scenario), (case for case in scenario.cases if case.enabled)
    longest = nlargest(CASES_MEASURED, enabled, key=length) or [Case("")]
    is_attached = any(not file.pictures for file in attached_files(scenario))
    if not is_attached and length(longest[0]) < DOCUMENT_CHARACTERS:
        return 0
    questions = (
        kind.question(scenario, prompt, case) for case in longest for prompt in scenario.prompts
    )
    return max(estimated_tokens("\n".join(m.content for m in q.messages)) for q in questions)


@dataclass(frozen=True, slots=True)
class ContextFit:
    model: Model
    tokens: int  # of the longest request
    largest: int | None  # the most that the model, or else its server, can read

    @property
    def _set_here(self) -> bool:
        return "context" not in capabilities_of(self.model).ignored_settings

    @property
    def context_limit(self) -> int | None:
        own = self.model.settings.context
        return min(own, self.largest or own) if self._set_here else self.largest

    @property
    def fits(self) -> bool:
        """There must be room for the answer too. If the limit is unknown, assume that it fits."""
        room = self.context_limit or MAX_TOKENS
        return self.tokens + min(self.model.settings.max_tokens, room // 4) <= room

    @property
    def raised(self) -> int | None:
        """The context size that would make it fit, if raising it can."""
        wanted = context_for(self.tokens * MARGIN + self.model.settings.max_tokens)
        context = min(wanted, self.largest or wanted)
        model = replace(self.model, settings=replace(self.model.settings, context=context))
        return context if not self.fits and replace(self, model=model).fits else None

    @property
    def name(self) -> str:
        return self.model.label or plain_name(self.model.name)

    @property
    def in_words(self) -> str:
        name = self.name
        if self.raised:
            return f"{name} is set to read {self.context_limit:,}."
        where = when(not self._set_here, " That is set where its server is started.")
        return f"{name} can read at most {self.largest or MAX_TOKENS:,}.{where}"


def _length_in_words(tokens: int) -> str:
    words = approximate_word_count(tokens)
    return f"With its documents, the longest prompt has {roughly(tokens)} tokens ({words})"


def fits_in_words(tokens: int, fits: Sequence[ContextFit]) -> str:
    known = [each.name for each in fits if each.context_limit]
    unknown = [each.name for each in fits if not each.context_limit]
    return (
        f"{_length_in_words(tokens)}."
        + when(known, f" That fits {some_of(known, 3) if unknown else 'every ticked model'}.")
        + when(unknown, f" It is not known how much {some_of(unknown, 3)} can read.")
        + when(not fits, " Tick a model to see whether it can read that much.")
    )


def misfits_in_words(misfits: Sequence[ContextFit]) -> str:
    length = _length_in_words(max(each.tokens for each in misfits))
    opening = f"{length}, and the answer needs room too."
    return " ".join([opening, *dict.fromkeys(each.in_words for each in misfits)])


def raising_contexts(misfits: Sequence[ContextFit]) -> EditProject | None:
    wanted = [(each.model, {"context": each.raised}) for each in misfits if each.raised]
    return settings_remedy("Raise the context size", wanted) if wanted else None
