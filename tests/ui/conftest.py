import gc
import threading

import pytest
from PySide6.QtCore import QEvent

from studio.ui.preferences import Preferences
from studio.ui.shell.main_window import MainWindow
from tests.support.user import User


@pytest.fixture
def user(qtbot, qapp, tmp_path):
    gc.disable()  # as in the app, so that no widget is freed on a worker thread
    preferences = Preferences(tmp_path / "preferences")
    preferences.projects_folder = tmp_path / "projects"
    window = MainWindow(preferences)
    window.resize(1280, 720)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    yield User(window, qtbot)
    window.quit_now()
    window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("studio")]
