"""Makes the objects of one open project, and closes them. Only the shell knows this module."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from studio.store.project_file import ProjectFile
from studio.ui.attaching.attacher import Attacher
from studio.ui.fill.session import FillSession
from studio.ui.importing.exporter import Exporter
from studio.ui.importing.importer import Importer
from studio.ui.models.commands import ModelCommands
from studio.ui.preferences import Preferences
from studio.ui.state.document import Document
from studio.ui.state.job import Job
from studio.ui.state.library import ModelLibrary
from studio.ui.state.outside_changes import OutsideChanges
from studio.ui.state.preflight import Preflight
from studio.ui.state.recipe_tester import RecipeTester
from studio.ui.state.review import Review
from studio.ui.state.run_commands import RunCommands
from studio.ui.state.run_forecast import RunForecast


class Workbench(QObject):
    """Owns the state and the commands of one open project."""

    def __init__(self, file: ProjectFile, preferences: Preferences, window: QWidget) -> None:
        super().__init__(window)
        self.window, self.preferences = window, preferences
        self.document = document = Document(file, self)
        self.messages = document.messages
        self.review = Review(document)
        self.library = ModelLibrary(document, preferences)
        self.forecast = RunForecast(document, self.library)
        self.job = Job(self.messages)
        OutsideChanges(self.review, self.forecast, self.job)
        self.tester = RecipeTester(document, self.library, self.job)
        self.preflight = Preflight(window, document, self.library, self.job)
        self.models = ModelCommands(window, document, self.preflight, preferences)
        self.runs = RunCommands(window, self.review, self.forecast, self.preflight, preferences)
        self.importer = Importer(window, document, self.runs, preferences)
        self.attacher = Attacher(window, document)
        self.fill = FillSession(window, self.review, self.preflight, preferences)
        self.exporter = Exporter(window, self.review)

    def close(self) -> None:
        self.attacher.close()
        self.runs.close()
        self.job.close()
        self.tester.close()
        self.library.close()
        self.review.tasks.close()
        self.document.close()
