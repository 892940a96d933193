"""How a kind of answer reads a reply, and scores the reading."""

from abc import ABC, abstractmethod
from dataclasses import replace

from studio.core.runs.answer import Answer, Measurement, Status
from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.project import Case, Scenario
from studio.core.setup.recipe import WeightedMetric
from studio.scoring.metrics import METRICS


class Scoring(ABC):
    @abstractmethod
    def metrics(self, scenario: Scenario) -> list[str]:
        """The metrics that its recipe may use."""

    def measures(self, entry: WeightedMetric) -> bool:
        """Whether `measure` gives the value of this entry of the recipe."""
        return METRICS[entry.metric].category == "reading"

    def measure(self, scenario: Scenario, case: Case, answer: Answer) -> Measurement:
        """Read the reply, and give the values of the entries that this kind `measures`."""
        return Measurement()

    def typed_answer(self, scenario: Scenario, case: Case, text: str) -> Answer:
        """The answer that a person means by this text."""
        return Answer(Status.OK, text)

    def rescored_format(self, then: Scenario, now: Scenario) -> AnswerFormat:
        """A run's format, with those of today's options that do not change what is asked."""
        return then.answer

    def accepted_form(self, scenario: Scenario, case: Case, answer: Answer) -> str:
        """The text that stands for the answer among a case's accepted ones."""
        return answer.text

    def is_accepted(self, scenario: Scenario, case: Case, answer: Answer) -> bool:
        form = self.accepted_form(scenario, case, answer) if case.accepted else ""
        return bool(form) and form.strip() in map(str.strip, case.accepted)

    def accepting(self, scenario: Scenario, case: Case, answer: Answer) -> Case:
        """Change the case so that this answer, and any that reads the same, passes."""
        form = self.accepted_form(scenario, case, answer)
        return replace(case, accepted=tuple(dict.fromkeys([*filter(None, case.accepted), form])))

    def labels(self, scenario: Scenario) -> tuple[str, ...]:
        """The labels that the cases are sorted into, if that is the task."""
        return ()

    def expected_labels(self, scenario: Scenario, case: Case) -> tuple[str, ...]:
        """Those of `labels` that the case expects: all of them, or any one as `several` says."""
        return ()

    def labels_read(self, scenario: Scenario, reply: str) -> tuple[str, ...] | None:
        """Those of `labels` that the reply gives, or None if it cannot be read as labels."""
        return None

    def guessing_scores(self, scenario: Scenario) -> list[float] | None:
        """Each case's score for a blind guess, if guessing is possible."""
        return None
