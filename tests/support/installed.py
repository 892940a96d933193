"""The installed app opens its window, each example and the manual, and leaves pictures of them."""

import sys
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QLabel, QTextBrowser

import studio
from studio.core.system.bundled import EXAMPLES
from studio.ui.preferences import Preferences
from studio.ui.shell.main_window import MainWindow


def wait_until(condition):
    for _ in range(600):
        if condition():
            return
        loop = QEventLoop()
        QTimer.singleShot(50, loop.quit)
        loop.exec()
    raise TimeoutError


def picture_of(text):
    label = QLabel(text, window)
    label.resize(200, 40)
    return label.grab().toImage()


assert Path(studio.__file__).is_relative_to(sys.prefix)
bugs = []
sys.excepthook = lambda *bug: (bugs.append(bug), sys.__excepthook__(*bug))
app, preferences = QApplication([]), Preferences()
preferences.projects_folder = Path.cwd()
window = MainWindow(preferences)
window.show()
wait_until(window.windowHandle().isExposed)
# Without a usable font, every letter is drawn as the same box, or not at all.
assert picture_of("Run") != picture_of("Fit")
window.welcome.guide_wanted.emit()
wait_until(
    lambda: any("Prompts" in each.toPlainText() for each in window.findChildren(QTextBrowser))
)
for name in ("api-naming", "home-assistant", "invoices", "support-inbox"):
    window.open_project(EXAMPLES / name / "project.yaml")
    wait_until(lambda: window.workspace and window.bench.review.loaded)
    assert window.bench.review.now.run.recorded
    assert window.grab().save(f"{name}.png")
    window.close_project()
window.quit_now()
assert not bugs
