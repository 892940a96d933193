"""How a kind of answer describes itself and its readings, in the window and in exports."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from studio.core.runs.answer import Answer
from studio.core.setup.project import Case, Scenario


class ComparedValue(NamedTuple):
    """One value that a case expects, beside what was read from a reply."""

    name: str  # of the field, or "" where the answer is one value
    expected: str | None  # as the user wrote it; None if the case leaves it out
    read: str | None  # None if nothing of its type could be read
    right: bool | None  # None if it is not scored


class Showing(ABC):
    @abstractmethod
    def title(self, scenario: Scenario) -> str:
        """Words that follow "cannot be measured with"."""

    def reading_in_words(self, scenario: Scenario, case: Case, answer: Answer) -> str:
        """What was found in the reply, if that is something other than the reply itself."""
        return ""

    def reply_in_words(self, answer: Answer) -> str:
        """What to show in place of a reply that is hard to read as it came, or else ""."""
        return ""

    def mistakes_in_words(self, scenario: Scenario, case: Case, answer: Answer) -> str:
        """What is wrong with the answer, if this kind has names for its mistakes."""
        return ""

    def reasons_if_held(self, scenario: Scenario, answer: Answer) -> str | None:
        """The reasons, if any, in a reply that has the held form. Other replies give None."""
        return None

    def compared_values(
        self, scenario: Scenario, case: Case, answer: Answer
    ) -> list[ComparedValue]:
        """Set each expected value beside its reading, if this kind compares values."""
        return []

    def expected_in_words(self, scenario: Scenario, case: Case) -> list[str]:
        return list(filter(None, case.expected))

    def method_title(self, scenario: Scenario) -> str:
        """How the answer is got from the model, if this kind has several ways."""
        return ""

    def description(self, scenario: Scenario) -> str:
        """Sentences on how the models are asked, and how their replies are read."""
        return ""

    def benchmark_differences(self, scenario: Scenario) -> str:
        """A sentence on how a public benchmark's scenario differs from its published form."""
        return ""

    def change_in_words(self, before: Scenario, after: Scenario) -> str:
        """A sentence on how this kind's options differ between two runs."""
        return ""

    def slice_conditions(self, scenario: Scenario) -> tuple[str, ...]:
        """The conditions on readings that a slice of this scenario can use."""
        return ()

    def export_fields(
        self, scenario: Scenario, case: Case, answer: Answer, values: Mapping[str, float]
    ) -> dict[str, object]:
        """What an answer with these measured values adds to its line in an export."""
        return {}
