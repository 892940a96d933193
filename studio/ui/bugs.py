"""What happens to an error that nothing expected."""

import faulthandler
import sys
import threading
from contextlib import suppress

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtWidgets import QWidget

from studio.core.bug_log import log_bug, log_path
from studio.core.errors import StudioError
from studio.ui.widgets.dialogs import show_error


class BugReporter(QObject):
    _logged = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._showing = False  # one that recurs, as in painting, must not pile up dialogs
        self._logged.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = lambda kind, bug, at: self.report(bug)
        threading.excepthook = lambda hook: self.report(hook.exc_value or hook.exc_type())
        with suppress(OSError):  # a crash outside Python leaves its place in the log too
            log_path().parent.mkdir(parents=True, exist_ok=True)
            faulthandler.enable(log_path().open("a"))

    def report(self, bug: BaseException) -> None:
        """From any thread."""
        self._logged.emit(log_bug(bug))

    @Slot(str)
    def _show(self, details: str) -> None:
        if not self._showing:
            self._showing = True
            message = (
                "Something unexpected went wrong, which is a fault in Eval Studio. The last step "
                "may not have been carried out; all that was saved before it is safe. The details "
                f"are also in {log_path()}."
            )
            show_error(self._window, StudioError(message, details)).finished.connect(self._closed)

    def _closed(self) -> None:
        self._showing = False
