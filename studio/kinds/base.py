"""What every kind of answer can be asked to do. Other code never asks which kind it has."""

from typing import ClassVar

from studio.core.cases.columns import ColumnKind
from studio.core.setup.recipe import Recipe
from studio.kinds.interface.asking import Asking, Question
from studio.kinds.interface.diagnosing import Diagnosing
from studio.kinds.interface.filling import Filling
from studio.kinds.interface.scoring import Scoring
from studio.kinds.interface.setting_up import SettingUp
from studio.kinds.interface.showing import ComparedValue, Showing

__all__ = ["AnswerKind", "ComparedValue", "Question"]


class AnswerKind(SettingUp, Asking, Scoring, Showing, Diagnosing, Filling):
    """The defaults suit an answer that the model writes, and that a case gives as a text."""

    # Whether a reply is compared with the expected texts. Only then can it be rated or marked
    # word by word, and only then can a recipe be tried on known answers.
    compares_texts: ClassVar[bool] = True
    can_be_held: ClassVar[bool] = False  # it has a form, so a prompt's `hold` and `reasons` apply
    offers_labels: ClassVar[bool] = False  # it lists labels, so `nearest_labels` applies
    offers_tools: ClassVar[bool] = False  # its requests carry the scenario's and the case's tools
    takes_examples: ClassVar[bool] = True  # solved cases can be shown to a model
    options: ClassVar[tuple[str, ...]] = ()  # the keys that it takes under `answer` in project text
    default_recipe: ClassVar[Recipe | None] = None
    unreadable_words: ClassVar[str] = "could not be read"  # follows “of 50 answers, 3”
    right_or_wrong: ClassVar[bool] = False  # its own metric is the share of values that are right
    needs_variable: ClassVar[bool] = True  # without one, every case would ask the same
    question_label: ClassVar[str] = "Input"  # put before a question when it is reworded
    # The parts of the window that this kind uses, by their names in the tables of those parts.
    answer_columns: ClassVar[tuple[ColumnKind, ...]] = ("expected", "wrong")
    scoring_editor: ClassVar[str] = "recipe"
    result_sections: ClassVar[tuple[str, ...]] = ()
    audit_checks: ClassVar[tuple[str, ...]] = ()
    probes: ClassVar[tuple[str, ...]] = ("reword",)
    export_columns: ClassVar[tuple[str, ...]] = ()  # the keys that `export_fields` can give
