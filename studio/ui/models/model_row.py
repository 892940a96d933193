"""One model in the list: its tick, its name and what there is to know about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame

from studio.backends.base import FEATURE_TITLES, ModelInfo
from studio.backends.memory import MemoryFit, memory_fit
from studio.core.badges import Badge
from studio.core.formatting import approximate_word_count, file_size, tokens_with_word_count, when
from studio.core.setup.model import Model
from studio.core.setup.model_names import short_labels, short_name
from studio.core.setup.quantisation_codes import quantisation_in_words, split_quantisation
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import CheckBox
from studio.ui.widgets.labels import ElidedLabel, Tone, badge, label, restyle, show_text, tip
from studio.ui.widgets.layout import NEAR, column, row
from studio.ui.widgets.swatch import Swatch

_MEMORY_BADGES: dict[MemoryFit, tuple[str, Tone]] = {
    "fits": ("Fits in memory", "good"),
    "tight": ("Tight on memory", "warning"),
    "too large": ("Too large", "bad"),
}


def memory_badge(fit: MemoryFit, reason: str) -> tuple[str, Tone, str]:
    return *_MEMORY_BADGES[fit], reason


def _facts(info: ModelInfo, title: str) -> str:
    """Two lines at most, with the technical facts last."""
    basics = [info.description, when(info.size, file_size(info.size or 0))]
    abilities = [*map(FEATURE_TITLES.get, info.features), when(info.thinks, "Can think")]
    code, bits = info.quantisation, quantisation_in_words(info.quantisation)
    is_in_title = code != bits and code.casefold() in title.casefold()
    technical = [
        bits + when(is_in_title, f" ({code})"),
        when(info.context, f"Reads {approximate_word_count(info.context or 0)} at once"),
    ]
    lines = ([*basics, *abilities], technical) if any(technical) else (basics, abilities)
    return "\n".join(filter(None, (" · ".join(filter(None, line)) for line in lines)))


def _technical_facts(info: ModelInfo) -> str:
    size = info.parameters or 0
    code = info.quantisation or split_quantisation(short_name(Model(info.spec).name))[1]
    bits = quantisation_in_words(code)
    number = f"{size / 1e9:.1f} billion" if size >= 1e9 else f"{size / 1e6:.0f} million"
    lines = (
        when(size, f"{number} parameters (the numbers that it has learnt)"),
        bits + when(bits != code, f" ({code})"),
        when(info.context, f"Reads {tokens_with_word_count(info.context or 0)}"),
    )
    return "\n".join(filter(None, lines))


@dataclass(frozen=True, slots=True)
class RowState:
    """All that a `ModelRow` shows."""

    title: str
    info: ModelInfo | None  # None where its server does not list it
    ticked: bool
    selected: bool
    mark: Badge | None
    trouble: str  # why it cannot be used, in a word or two
    extra: bool  # the project already has an earlier entry for the same model
    downloadable: bool
    leaves_computer: bool


def titles_of(specs: Sequence[str]) -> dict[str, str]:
    """Short names that tell apart the models in one list, such as two files of the same name."""
    return dict(zip(specs, short_labels(list(map(Model, specs))), strict=True))


class ModelRow(QFrame):
    def __init__(
        self,
        on_tick: Callable[[bool], object],
        on_select: Callable[[], object],
        on_download: Callable[[], object] | None = None,
        on_delete: Callable[[], object] | None = None,
        on_find: Callable[[], object] | None = None,
        on_switch: Callable[[], object] | None = None,
    ) -> None:
        super().__init__()
        self.setObjectName("choice")
        self._on_select = on_select
        self.tick = CheckBox("", on_tick)
        self._swatch = Swatch()
        self._title = ElidedLabel(look="strong")
        self._about = label(look="small", wrap=True)
        self._leaves = badge(
            "Leaves this computer",
            "warning",
            "Your prompts and cases are sent elsewhere to be answered.",
        )
        self._trouble = badge("", "bad")
        self._download = Button("Download", on_download, icon="download-outline", look="link")
        self._find = Button("Find it…", on_find, look="link")
        self._switch = Button("Switch", on_switch, look="link")
        self._delete = Button("", on_delete, icon="trash-can-outline", look="icon")
        words = column(self._title, self._about, spacing=0)
        layout = row(
            self.tick,
            words,
            self._leaves,
            self._trouble,
            self._download,
            self._find,
            self._switch,
            self._swatch,
            self._delete,
            grow=1,
        )
        layout.setContentsMargins(NEAR, 6, 2, 6)
        self.setLayout(layout)

    def display(self, state: RowState, *, idle: bool) -> None:
        info = state.info or ModelInfo("")
        restyle(self, "selected", state.selected)
        self.tick.setChecked(state.ticked)
        self.tick.setEnabled(state.ticked or not info.trouble)
        self.tick.setAccessibleName(state.title)
        self._swatch.set_badge(state.mark if state.ticked else None)
        self._title.setText(state.title)
        show_text(self._about, _facts(info, state.title))
        self._about.setToolTip(tip(_technical_facts(info)))
        self._leaves.setVisible(state.leaves_computer)
        text, tone, reason = (
            memory_badge(*memory_fit(info.memory))
            if info.memory and not state.trouble
            else (state.trouble, "bad", "")
        )
        self._trouble.setText(text)
        self._trouble.setToolTip(tip(reason))
        restyle(self._trouble, "tone", tone)
        self._trouble.setVisible(bool(text) and tone != "good")
        self._find.setAccessibleName(f"Find {state.title}")
        self._find.setVisible(info.file_moved)
        self._switch.setAccessibleName(f"Run {state.title} on llama.cpp")
        self._switch.setVisible(info.needs_llama_cpp)
        self._download.set_text(verb := "Resume" if info.removable else "Download")
        self._download.setAccessibleName(f"{verb} {state.title}")
        self._download.setVisible(state.downloadable)
        self._download.setEnabled(idle)
        self._delete.set_text(
            f"Remove {state.title} from this project"
            if state.extra
            else f"Delete {state.title} from the disk"
        )
        self._delete.set_icon("close" if state.extra else "trash-can-outline")
        self._delete.setVisible(state.extra or info.removable)
        self._delete.setEnabled(state.extra or idle)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._on_select()
