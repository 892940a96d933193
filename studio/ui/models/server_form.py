"""Adding a server, or changing how one is used."""

import os
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from studio.backends.http.keys import checked_key, save_key
from studio.backends.registry import (
    backend_class,
    capabilities_of,
    checked_address,
    is_here,
    server_presets,
)
from studio.backends.servers import Server, Servers, is_this_computer
from studio.core.control import JobControl
from studio.core.errors import StudioError
from studio.core.formatting import count, quoted, when
from studio.core.limits import MAX_PARALLEL
from studio.operations.manage_models import check_server
from studio.operations.model_entries import with_server_moved
from studio.ui.state.document import Document
from studio.ui.state.library import ModelLibrary
from studio.ui.tasks import Failure, Tasks
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import CheckBox, Dropdown, LineField, NumberField, ignore, setting
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import STRETCH, Part, column, framed, row
from studio.ui.widgets.notices import Notice

_KEYS = {
    "none": "No key",
    "keyring": "A key, kept in the system's keyring",
    "variable": "A key from an environment variable",
}


def _titled(title: str, *fields: QWidget) -> QWidget:
    return framed(column(label(title, "caption"), row(*fields), spacing=4))


class ServerForm(Dialog):
    """Edits `server`, or adds one if there is none. One without an address is the default one."""

    def __init__(
        self,
        window: QWidget,
        document: Document,
        library: ModelLibrary,
        server: Server | None = None,
    ) -> None:
        added = server in library.servers.added
        if server is None:
            title, accept = "Add a server", "Add"
        elif added or not server.address:
            title, accept = f"Settings of {server.title or backend_class(server).title}", "Save"
        else:
            title, accept = f"Send your cases to {server.title}?", "Allow"
        super().__init__(window, title, 580)
        self._document, self._library = document, library
        self._old, self._added = server, added
        self._is_default = server is not None and not server.address
        self._presets = {each.server: each.instructions for each in server_presets()}
        self._base = server or next(iter(self._presets))
        example = "http://192.168.1.20:8080"
        if self._is_default and (rules := capabilities_of(self._base).addresses):
            example = os.environ.get(rules.default_variable) or rules.example
        self._control, self._tasks = JobControl(), Tasks(self)
        kind = Dropdown("Kind of server", self._fill)
        kind.display(((each, each.name) for each in self._presets), self._base)
        self._how = label(look="small", wrap=True)
        self._address = LineField("Address", self._follow_address, example)
        self._name = LineField("Name of the server", ignore, "Optional")
        self._name.setFixedWidth(170)
        self._key_kind = Dropdown("Key", lambda _: self._draw())
        self._key = LineField(
            "The key", ignore, "Unchanged" if self._base.key_in_keyring else "Paste it here"
        )
        self._key.setEchoMode(QLineEdit.EchoMode.Password)
        self._variable = LineField(
            "Name of the environment variable", ignore, "Such as LAB_API_KEY"
        )
        self._parallel = NumberField("Requests at a time", 1, MAX_PARALLEL, 1, ignore)
        self._turns = CheckBox("Take turns with this computer's other models, for fair times")
        self._shares_work = CheckBox(
            "Share the work of models that it has too, which mixes their times",
            lambda _: self._draw(),
        )
        self._warning, self._result = label(look="small", wrap=True), Notice()
        name_field, key_fields = (
            _titled("Name", self._name),
            _titled("Key", self._key_kind, self._key, self._variable),
        )
        about = (
            "More is faster only if the server is set up for it, and makes each answer look slower."
        )
        kinds = framed(column(kind, self._how, spacing=4))
        parts: list[Part] = [
            kinds,
            row(_titled("Address", self._address), name_field, grow=0),
            key_fields,
            setting("Requests at a time", about, self._parallel),
            *(self._turns, self._shares_work, self._warning, self._result, STRETCH),
        ]
        extra = [
            Button("Test connection", self._test),
            *([Button("Remove", self._remove)] if self._added else []),
        ]
        self.finished.connect(self._end)
        self.present(parts, accept, extra=extra)
        kinds.setVisible(not server)
        for part in (name_field, key_fields):
            part.setVisible(not self._is_default)
        self._fill(self._base)
        self._fit(shrink=True)
        (self._address if server else kind).setFocus()

    def _fill(self, server: Server) -> None:
        self._base = server
        self._how.setText(self._presets.get(server, ""))
        self._address.setText(
            self._library.servers.default_address if self._is_default else server.address
        )
        self._name.display(server.name if self._old or server.address else "")
        self._key_kind.display(
            _KEYS.items(),
            "variable" if server.key_variable else "keyring" if server.key_in_keyring else "none",
        )
        self._variable.display(server.key_variable)
        self._parallel.display(server.parallel)
        self._shares_work.setChecked(server.shares_work)
        self._turns.setChecked(server.takes_turns or not self._added)
        self._draw()

    def _follow_address(self, _: str) -> None:
        self._result.say("")
        self._draw()

    def _draw(self) -> None:
        kind = self._key_kind.value()
        self._key.setVisible(kind == "keyring")
        self._variable.setVisible(kind == "variable")
        try:
            address = checked_address(self._base, self._address.text())
        except StudioError:
            address = ""
        here = is_this_computer(address)
        self._turns.setVisible(here and not self._is_default and not self._shares_work.isChecked())
        self._shares_work.setVisible(
            capabilities_of(self._base).shares_work and not self._is_default
        )
        plain = when(
            address.startswith("http:"),
            f" They{when(kind != 'none', ' and the key')} travel unencrypted.",
        )
        self._warning.setText(
            when(
                address and not here,
                f"Your prompts and cases leave this computer for that server.{plain}",
            )
        )
        self._fit()

    def _fit(self, *, shrink: bool = False) -> None:
        """Make room for what is shown. Shrinking would move the buttons while the user types."""
        if layout := self.layout():
            layout.activate()
            needed = layout.totalHeightForWidth(self.width())
            self.resize(self.width(), needed if shrink else max(needed, self.height()))

    def _server(self) -> tuple[Server, str]:
        """Return the server and the key that the form holds. Raises `StudioError`."""
        parallel, kind = int(self._parallel.value()), self._key_kind.value()
        if self._is_default:
            is_here(self._base, Servers(self._address.text()))  # raises if the address is wrong
            return replace(self._base, parallel=parallel), ""
        address = checked_address(self._base, self._address.text())
        server = Server(
            self._base.backend,
            address,
            self._name.text().strip(),
            parallel,
            takes_turns=self._turns.isChecked() and is_this_computer(address),
            shares_work=self._shares_work.isChecked() and capabilities_of(self._base).shares_work,
            key_variable=when(kind == "variable", self._variable.text().strip()),
            key_in_keyring=kind == "keyring",
        )
        if kind == "variable" and server.key_variable not in os.environ:
            raise StudioError(
                "No such environment variable was set when Eval Studio started. Give its name, "
                "such as LAB_API_KEY, and not the key itself."
            )
        key = when(kind == "keyring", checked_key(self._key.text()))
        if kind == "keyring" and not key and self._moves_to(server):
            raise StudioError("Paste the key again: a key is kept for one address only.")
        return server, key

    def _moves_to(self, server: Server) -> bool:
        return self._old is not None and self._old.id != server.id

    def _test(self) -> None:
        def done(names: list[str]) -> None:
            has = f"{count(len(names), 'model')}: {quoted(names)}" if names else "no models yet"
            self._result.say(f"It works, and has {has}.", "good")
            self._fit()

        try:
            server, key = self._server()
        except StudioError as error:
            self._show(error)
        else:
            self._result.say("Asking the server…")
            work = partial(check_server, server, Servers(self._address.text()), key, self._control)
            self._tasks.submit(work, done, self._show, replaces="test")

    def _show(self, failure: Failure) -> None:
        if isinstance(failure, StudioError):
            self._result.say_error(failure)
            self._fit()

    def accept(self) -> None:
        servers = self._library.servers
        try:
            server, key = self._server()
            moves = self._moves_to(server)
            if self._base.key_in_keyring and (moves or not server.key_in_keyring):
                save_key(self._base, "")
            if key:
                save_key(server, key)
            if self._is_default:
                address = self._address.text().strip()
                servers = replace(
                    servers, default_address=address, default_parallel=server.parallel
                )
            else:
                servers = (servers.without(self._base) if moves else servers).with_added(server)
            self._library.connect_to(servers)
            if moves:
                project = with_server_moved(self._document.project, self._base, server)
                self._document.edit("change a server's address", project)
        except StudioError as error:
            self._show(error)
        else:
            super().accept()

    def _remove(self) -> None:
        try:
            self._library.connect_to(self._library.servers.without(self._base))
            if self._base.key_in_keyring:
                save_key(self._base, "")
        except StudioError as error:
            self._show(error)
        else:
            self.reject()

    def _end(self) -> None:
        self._control.stop()
        self._tasks.close()
