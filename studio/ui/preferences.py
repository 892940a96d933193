"""What is remembered on this computer, apart from any project."""

from collections.abc import Iterable
from pathlib import Path

import platformdirs
from PySide6.QtCore import QByteArray, QSettings

from studio.backends.registry import capabilities_of
from studio.backends.server_list import read_servers, write_servers
from studio.backends.servers import Servers
from studio.core.ids import digest
from studio.core.setup.model import Model
from studio.core.system.folders import settings_folder

RECENT_PROJECTS = 8


class Preferences:
    """The user's settings for the app, kept in the settings folder."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder = folder or settings_folder()
        self._settings = QSettings(str(folder / "preferences.ini"), QSettings.Format.IniFormat)

    def _text(self, key: str, default: str = "") -> str:
        return str(self._settings.value(key, default))

    @property
    def appearance(self) -> str:
        return self._text("appearance", "system")

    @appearance.setter
    def appearance(self, appearance: str) -> None:
        self._settings.setValue("appearance", appearance)

    @property
    def servers(self) -> Servers:
        return Servers(
            self._text("ollama"), int(self._text("parallel", "1")), read_servers(self._folder)
        )

    @servers.setter
    def servers(self, servers: Servers) -> None:
        write_servers(self._folder, servers.added)
        self._settings.setValue("ollama", servers.default_address)
        self._settings.setValue("parallel", servers.default_parallel)

    @property
    def projects_folder(self) -> Path:
        return Path(self._text("folder") or platformdirs.user_documents_path() / "Eval Studio")

    @projects_folder.setter
    def projects_folder(self, folder: Path) -> None:
        self._settings.setValue("folder", str(folder))

    @property
    def geometry(self) -> QByteArray:
        return QByteArray.fromHex(self._text("geometry").encode())

    @geometry.setter
    def geometry(self, geometry: QByteArray) -> None:
        self._settings.setValue("geometry", geometry.toHex().toStdString())

    @property
    def recent(self) -> list[Path]:
        return [path for path in map(Path, self._text("recent").splitlines()) if path.is_file()]

    @property
    def known_models(self) -> list[str]:
        """The specs of the folders and files that the user has chosen or run on this computer."""
        return self._text("known_models").splitlines()

    def add_known_models(self, specs: Iterable[str]) -> None:
        own = (spec for spec in specs if capabilities_of(Model(spec)).loads_files)
        self._settings.setValue(
            "known_models", "\n".join(dict.fromkeys([*self.known_models, *own]))
        )

    @property
    def unfinished_downloads(self) -> list[str]:
        """The specs of the models whose download has begun. Their servers do not list them."""
        return self._text("unfinished_downloads").splitlines()

    def mark_download(self, spec: str, *, unfinished: bool) -> None:
        others = [each for each in self.unfinished_downloads if each != spec]
        self._settings.setValue("unfinished_downloads", "\n".join([spec] * unfinished + others))

    def add_recent(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.resolve(), *self.recent]))[:RECENT_PROJECTS]
        self._settings.setValue("recent", "\n".join(map(str, paths)))

    def sheet_of(self, scenario_id: str) -> Path | None:
        """The sheet that the scenario was last given cases from, or filled. This is not kept in
        the project, since a path in someone else's file should not be opened unasked."""
        path = self._text(f"sheets/{digest(scenario_id)}")
        return Path(path) if path else None

    def encoding_of_sheet(self, scenario_id: str) -> str:
        """The encoding that the user chose for that sheet, if they did."""
        return self._text(f"encodings/{digest(scenario_id)}")

    def remember_sheet(self, scenario_id: str, path: Path, encoding: str = "") -> None:
        self._settings.setValue(f"encodings/{digest(scenario_id)}", encoding)
        self._settings.setValue(f"sheets/{digest(scenario_id)}", str(path.absolute()))
