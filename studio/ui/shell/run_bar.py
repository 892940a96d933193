"""The progress of the work under way, with Pause and Stop."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy

from studio.core.formatting import when
from studio.ui.state.job import Job
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import GAP, MARGIN, NEAR, column, row
from studio.ui.widgets.notices import Notice

_STEPS = 1000  # a download's bytes would overflow the bar's own range
_JSON_MARKS = str.maketrans("", "", '{}"')  # which only clutter a glimpse of an answer


class RunBar(QFrame):
    def __init__(self, job: Job, show_models: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("runBar")
        self._job, self._show_models = job, show_models
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(180)
        self.words = ElidedLabel()
        self._streamed_text = ElidedLabel(look="small")
        self._streamed_text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._pause = Button("Pause", job.toggle_pause)
        stop = Button("Stop", job.stop, icon="stop")
        layout = row(
            self._bar, self.words, self._streamed_text, self._pause, stop, spacing=GAP, grow=2
        )
        layout.setContentsMargins(MARGIN, NEAR, MARGIN, NEAR)
        self._trouble = Notice()
        self._trouble.setProperty("flush", True)
        self.setLayout(column(self._trouble, layout, spacing=0))
        job.changed.connect(self._draw_state)
        job.progressed.connect(self._draw_progress)
        self.hide()

    def _draw_state(self) -> None:
        self.setVisible(self._job.busy)
        self._pause.setVisible(self._job.pausable)
        self._pause.set_text("Resume" if self._job.paused else "Pause")
        self._pause.set_icon("play" if self._job.paused else "pause")
        self._draw_progress()

    def _draw_progress(self) -> None:
        progress = self._job.progress
        self._bar.setMaximum(_STEPS if progress.total else 0)
        self._bar.setValue(_STEPS * progress.done // max(1, progress.total))
        amount = f"{progress.done:,} of {progress.total:,}"
        state = "paused" if self._job.paused else when(progress.trouble, "waiting for a server")
        self.words.setText(f"{amount} · {state}" if state else progress.summary)
        self._trouble.say(
            when(progress.trouble, f"{progress.trouble} The run goes on when it is back."),
            "warning",
            ("Go to Models", self._show_models),
            ("Go on without it", progress.skip),
        )
        glimpse = progress.text.translate(_JSON_MARKS).strip()
        self._streamed_text.setText("" if self._job.paused else glimpse)
