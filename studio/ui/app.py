"""Starting the window."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from studio import __version__
from studio.core.system.bundled import RESOURCES
from studio.ui.bug_reporter import BugReporter
from studio.ui.preferences import Preferences
from studio.ui.shell.main_window import MainWindow


def show_window(project: Path | None) -> int:
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Eval Studio")
    app.setDesktopFileName("eval-studio")
    app.setApplicationVersion(__version__)
    app.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    keep_responsive(app)
    window = MainWindow(Preferences())

    BugReporter(window).install()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: window.quit_now())
    window.show_whole()
    if project:
        window.open_project(project)
    return app.exec()


def keep_responsive(app: QApplication) -> None:
    """Keep background threads from crashing or stalling the window."""

    def collect_young() -> None:
        if gc.get_count()[0] > gc.get_threshold()[0]:
            gc.collect(1)

    def collect_all(state: Qt.ApplicationState) -> None:
        # This takes long enough to be felt, so it waits until the user is in another app.
        if state != Qt.ApplicationState.ApplicationActive and gc.get_count()[2]:
            gc.collect()

    # Left to itself, Python may free a widget on a worker thread, which crashes Qt.
    gc.disable()
    timer = QTimer(app, interval=20)
    timer.timeout.connect(collect_young)
    timer.start()
    app.applicationStateChanged.connect(collect_all)
    # Each call from Qt into Python waits this long for a busy background thread.
    sys.setswitchinterval(0.00005)
