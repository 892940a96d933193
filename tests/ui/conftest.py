import gc
import threading

import keyring
import pytest
from keyring.backend import KeyringBackend
from PySide6.QtCore import QEvent

from studio.ui.preferences import Preferences
from studio.ui.shell.main_window import MainWindow
from tests.support.projects import echo_project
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


@pytest.fixture
def on_models(user, make_file):
    def show(project=None):
        user.open(make_file(project or echo_project(models=())))
        user.click("Models")
        user.settle()

    return show


class Ring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.kept = {}

    def get_password(self, service, name):
        return self.kept.get(name)

    def set_password(self, service, name, password):
        self.kept[name] = password

    def delete_password(self, service, name):
        del self.kept[name]


@pytest.fixture
def ring(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", Ring())
    return keyring.get_keyring().kept
