"""Choosing among the public benchmarks, and adding them as scenarios."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QWidget

from studio.core.formatting import count, duration
from studio.exchange.benchmarks import TASKS, estimates
from studio.scoring.leaderboard_tasks import LEADERBOARD
from studio.ui.importing.benchmark_importer import BenchmarkImporter
from studio.ui.state.document import Document
from studio.ui.state.library import ticked_generating
from studio.ui.state.preflight import Preflight
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog, choose_path
from studio.ui.widgets.fields import CheckBox, Dropdown
from studio.ui.widgets.labels import ElidedLabel, label
from studio.ui.widgets.layout import GAP, NEAR, STRETCH, column, framed, row

SIZES = {
    100: "A quick sample: 100 questions each",
    500: "A larger sample: 500 questions each",
    0: "Every question",
}
_ORIGINALS = "The benchmark's files (*.csv *.jsonl *.json *.parquet)"


class BenchmarkDialog(Dialog):
    def __init__(self, window: QWidget, document: Document, preflight: Preflight) -> None:
        super().__init__(window, "Public benchmarks", 860)
        self._document, self._library, self._job = document, preflight.library, preflight.job
        self._benchmarks = BenchmarkImporter(document, preflight)
        self._files: dict[str, Path] = {}
        self._ticks = {name: CheckBox(task.title, self._draw) for name, task in TASKS.items()}
        self._costs = {name: ElidedLabel(look="caption") for name in TASKS}
        self._sources = {
            name: Button("", partial(self._choose_file, name), look="link") for name in TASKS
        }
        tiles = QGridLayout()
        tiles.setSpacing(NEAR)
        for at, (name, task) in enumerate(TASKS.items()):
            self._ticks[name].setProperty("look", "strong")
            self._ticks[name].setChecked(name in LEADERBOARD)
            top = row(self._ticks[name], STRETCH, self._sources[name])
            words = (
                label(task.about, wrap=True),
                STRETCH,
                self._costs[name],
                ElidedLabel(task.credit, "small"),
            )
            tile = framed(column(top, *words, spacing=2, margin=GAP), "card")
            alone_in_row = at == len(TASKS) - 1 and at % 2 == 0
            tiles.addWidget(tile, at // 2, at % 2, 1, 2 if alone_in_row else 1)
            tiles.setColumnStretch(at % 2, 1)
        self._size = Dropdown("How many questions", self._draw)
        self._size.display(SIZES.items(), 100)
        self._shots = CheckBox("With solved examples, as on the leaderboard", self._draw)
        self._shots.setChecked(True)
        self._total = label(look="small", wrap=True)
        about = (
            "Standard exams for models, each added as a task. Those ticked at first are four "
            "of the Open LLM Leaderboard, a public ranking. Unless you have their files, they are "
            "downloaded from huggingface.co, after you are told the size."
        )
        self.accepted.connect(self._fetch)
        self._total.setMinimumHeight(2 * self._total.fontMetrics().height())
        options = row(self._size, GAP, self._shots, STRETCH)
        self.present([tiles, options, self._total], "Add", about=about)
        self._library.changed.connect(self._draw)
        self._job.changed.connect(self._draw)
        self._library.refresh()
        self._draw()

    def _chosen(self) -> list[str]:
        return [name for name, tick in self._ticks.items() if tick.isChecked()]

    def _draw(self, *_: object) -> None:
        models = ticked_generating(self._document.project)
        known = [
            info.parameters
            for m in models
            if (info := self._library.info(m.spec)) and info.parameters
        ]
        yours = bool(models) and len(known) == len(models)
        parameters, total = sum(known) if yours else 1e9, 0.0
        for name, task in TASKS.items():
            questions = min(self._size.value() or task.size, task.size)
            seconds = estimates.seconds_for(
                task, questions, parameters, with_shots=self._shots.isChecked()
            )
            total += seconds * self._ticks[name].isChecked()
            cost = f"All {count(task.size, 'question')}"
            if questions < task.size:
                margin = estimates.margin_of_error(task, questions)
                cost = f"{questions:,} of {task.size:,} · within ±{margin:.2f}"
            self._costs[name].setText(f"{cost} · about {duration(seconds)}")
            self._sources[name].set_text(
                f"{self._files[name].name[:26]}  ✕" if name in self._files else "Use my own files…"
            )
            self._sources[name].setAccessibleName(f"Files of {task.title}")
        whose = (
            f"the {count(len(models), 'ticked model')}"
            if yours
            else "a small model (one with 1B in its name)"
        )
        self._total.setText(
            f"Roughly {duration(total)} for {whose} on this processor; a graphics card is far "
            "quicker. ± is how far a sample's score may lie from the whole exam's, 19 times out "
            "of 20."
        )
        if self._job.busy:
            self._total.setText("They can be added once the work that is under way has ended.")
        self.accept_button.setEnabled(bool(self._chosen()) and not self._job.busy)

    def _choose_file(self, name: str) -> None:
        if self._files.pop(name, None):
            self._draw()
            return

        def keep(path: Path) -> None:
            self._files[name] = path.parent if TASKS[name].several_files else path
            self._ticks[name].setChecked(True)
            self._draw()

        title = f"A file with the questions of {TASKS[name].title}"
        choose_path(self, title, Path.home(), keep, kinds=_ORIGINALS)

    def _fetch(self) -> None:
        shots = None if self._shots.isChecked() else 0
        self._benchmarks.add_benchmarks(
            self._chosen(), dict(self._files), shots, self._size.value() or None
        )
