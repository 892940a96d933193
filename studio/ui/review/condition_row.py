"""One condition of a slice, shown as a sentence with input fields in it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from string import Formatter
from typing import Any

from PySide6.QtWidgets import QWidget

from studio.analysis.scores.figures import Figures
from studio.analysis.scores.slice_description import PARTS, STATUS_WORDS
from studio.analysis.scores.slicing import CONDITIONS
from studio.core.limits import MAX_TEXT_CHARACTERS
from studio.core.setup.slices import Condition, ConditionType
from studio.kinds.registry import kind_of
from studio.scoring.entry_titles import title_of
from studio.scoring.reading_facts import MISTAKES, WRONG_ARGUMENTS
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import Dropdown, LineField, NumberField
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import STRETCH, Part, row
from studio.ui.widgets.multi_select import MultiSelect


def first_condition(kind: ConditionType, figures: Figures) -> Condition | None:
    """The default for a new condition, or None if this kind does not apply to the run."""
    best = [figures.entrants[n].id for n in figures.ranking[:2]]
    if kind == "tag":
        tag = next(iter(figures.data.tags.values()), None)
        return Condition(kind, tag.name, values=(tag.groups[0],)) if tag else None
    offered = kind_of(figures.scenario).slice_conditions(figures.scenario)
    if kind in ("normalised", "unreadable", "field", "mistake") and kind not in offered:
        return None
    if kind in ("beats", "disagree") and len(best) < 2:
        return None
    return {
        "text": Condition(kind, "question"),
        "length": Condition(kind, "question", number=100),
        "status": Condition(kind, reverse=True, values=("ok",)),
        "mistake": Condition(kind, WRONG_ARGUMENTS),
        "score": Condition(kind, number=figures.threshold),
        "beats": Condition(kind, number=0.2, who=best[0], other=best[-1]),
    }.get(kind, Condition(kind))


class ConditionRow(QWidget):
    def __init__(
        self, kind: ConditionType, on_change: Callable[[Condition | None], object]
    ) -> None:
        """`on_change` gets None when the condition is removed."""
        super().__init__()
        self._condition, self._on_change = Condition(kind), on_change
        self._first_groups: dict[str, str] = {}
        self._fields: dict[str, Any] = {}
        parts: list[Part] = []
        for words, name, _, _ in Formatter().parse(
            CONDITIONS[kind].sentence or CONDITIONS[kind].title.lower()
        ):
            parts += [label(words.strip())] if words.strip() else []
            if name:
                self._fields[name] = self._field(name)
                self._fields[name].setMaximumWidth(min(280, self._fields[name].maximumWidth()))
                parts.append(self._fields[name])
        remove = Button("Remove this condition", lambda: on_change(None), icon="close", look="icon")
        self.setLayout(row(*parts, STRETCH, remove, spacing=6))

    def begin(self) -> None:
        if field := self._fields.get("text") or next(iter(self._fields.values()), None):
            field.setFocus()

    def display(self, c: Condition, figures: Figures) -> None:
        self._condition, tags = c, figures.data.tags
        self._first_groups = {name: tag.groups[0] for name, tag in tags.items()}
        models = [(entrant.id, entrant.name) for entrant in figures.entrants]
        metrics = [(name, title_of(each)) for name, each in figures.scenario.recipe.entries.items()]
        fields = kind_of(figures.scenario).field_names(figures.scenario)
        groups = sorted(tags[c.subject].groups) if c.subject in tags and c.kind == "tag" else []
        shown: dict[str, tuple[Iterable[tuple[Any, str]], object] | tuple[object]] = {
            "tag": (((name, name) for name in tags), c.subject),
            "part": (PARTS.items(), c.subject),
            "field": ([("", "any field"), *((name, name) for name in fields)], c.subject),
            "mistake": (MISTAKES.items(), c.subject),
            "metric": ([("", "the score"), *metrics], c.subject),
            "relation": (zip((False, True), CONDITIONS[c.kind].relations, strict=True), c.reverse),
            "of": ([(None, "of any model"), *((who, f"of {name}") for who, name in models)], c.who),
            "who": ([(None, "any model"), *models], c.who),
            "one": (models, c.who),
            "other": (models, c.other),
            "groups": (((group, group or "not given") for group in groups), c.values),
            "statuses": (STATUS_WORDS.items(), c.values),
            "text": ("".join(c.values[:1]),),
            "length": (c.number,),
            "number": (c.number,),
        }
        for name, field in self._fields.items():
            field.display(*shown[name])
        if "of" in self._fields:
            self._fields["of"].setVisible(c.subject == "answer")

    def _set(self, **changes: Any) -> None:
        self._on_change(replace(self._condition, **changes))

    def _field(self, name: str) -> QWidget:
        def sets(field: str) -> Callable[[Any], None]:
            return lambda value: self._set(**{field: value})

        match name:
            case "tag":
                return Dropdown(
                    "Tag", lambda tag: self._set(subject=tag, values=(self._first_groups[tag],))
                )
            case "part" | "metric":
                return Dropdown("What to look at", sets("subject"))
            case "field" | "mistake":
                return Dropdown(name.capitalize(), sets("subject"))
            case "relation":
                return Dropdown("Relation", sets("reverse"))
            case "of" | "who" | "one":
                return Dropdown("Model", sets("who"))
            case "other":
                return Dropdown("Other model", sets("other"))
            case "groups" | "statuses":
                return MultiSelect(name.capitalize(), sets("values"))
            case "text":
                return LineField(
                    "Text to look for", lambda text: self._set(values=(text,)), "these words"
                )
            case "length":
                return NumberField("Length", 0, MAX_TEXT_CHARACTERS, 10, sets("number"))
        return NumberField("Value", 0, 1, 0.05, sets("number"))
