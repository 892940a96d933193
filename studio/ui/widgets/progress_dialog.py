"""Work that the user must wait for, with its progress and a way to stop it."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget
from shiboken6 import isValid

from studio.core.control import JobControl
from studio.core.errors import Cancelled
from studio.running.progress import Progress, ProgressCallback
from studio.ui.tasks import Failure, Tasks
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.labels import label
from studio.ui.widgets.notices import Notice

T = TypeVar("T")


class ProgressDialog(Dialog, Generic[T]):
    """It closes when the work is done. If that fails, it stays open and says why."""

    def __init__(
        self,
        window: QWidget,
        title: str,
        tasks: Tasks,
        work: Callable[[JobControl, ProgressCallback], T],
        done: Callable[[T], object],
    ) -> None:
        super().__init__(window, title)
        control, self._done = JobControl(), done
        self._progress = Progress("starting")  # the worker overwrites it, and the timer reads it
        self._bar = QProgressBar(textVisible=False, maximum=0)
        self._bar.setAccessibleName("Progress")
        self._summary, self._notice = label(look="muted"), Notice()
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._draw)
        self._timer.start()
        self.present([self._bar, self._summary, self._notice], "Cancel", reject="")
        self.finished.connect(lambda: control.stop())
        tasks.submit(lambda: work(control, self._report), self._finish, self._fail)

    def _report(self, progress: Progress) -> None:
        self._progress = progress

    def _draw(self) -> None:
        self._bar.setMaximum(self._progress.total)
        self._bar.setValue(self._progress.done)
        self._summary.setText(self._progress.summary)

    def _finish(self, result: T) -> None:
        if isValid(self) and self.isVisible():
            self.accept()
            self._done(result)

    def _fail(self, failure: Failure) -> None:
        if not (isValid(self) and self.isVisible()):
            return
        if isinstance(failure, Cancelled):
            self.reject()
        else:
            self._timer.stop()
            self._bar.hide()
            self._summary.hide()
            self._notice.say_error(failure)
            self.accept_button.set_text("Close")
            self.adjustSize()
