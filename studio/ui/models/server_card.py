"""The card for a server, or for any back end that has no card of its own."""

from typing import NamedTuple

from studio.backends.registry import capabilities_of, server_for
from studio.backends.servers import Server
from studio.core.formatting import when
from studio.core.setup.model import Model
from studio.ui.models.server_form import ServerForm
from studio.ui.models.sources import SourceCard
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Action
from studio.ui.widgets.labels import ElidedLabel, Tone, badge, restyle
from studio.ui.widgets.layout import STRETCH, Part, column, row
from studio.ui.widgets.notices import Notice


class ServerStatus(NamedTuple):
    badge: str
    tone: Tone
    notice: str = ""
    actions: tuple[Action, ...] = ()


class ServerCard(SourceCard):
    """Shows a server's status, the next step and its models. The user may not have added it yet."""

    def _parts(self) -> list[Part]:
        self._title, self._about = ElidedLabel(look="heading"), ElidedLabel(look="small")
        self._state = badge("", "neutral")
        self.notice = Notice()
        self._refresh = Button("", self._library.refresh, icon="refresh", look="icon")
        self._settings = Button("", self._edit, icon="cog-outline", look="icon")
        top = row(self._title, self._state, STRETCH, self._refresh, self._settings)
        return [column(top, self._about, spacing=0), self.notice, self.rows, *self._footer()]

    def _footer(self) -> list[Part]:
        # No button follows the rows, so a hidden one marks that place in the tab order.
        self.after_rows = self.final_button = Button("")
        self.after_rows.hide()
        return [self.after_rows]

    @property
    def _added(self) -> Server | None:
        if not self._server.address:
            return server_for(Model(self._server.id), self._library.servers)
        return next(
            (each for each in self._library.servers.added if each.id == self._server.id), None
        )

    def display(self) -> None:
        server = self._added
        self._title.setText(
            title := (server or self._server).title or self._backend.title or self._server.backend
        )
        self._refresh.set_text(f"Look again at {title}")
        self._settings.set_text(f"Settings of {title}")
        about = self._server.address or self._backend.description
        self._about.setText(
            about
            + (f" · {server.parallel} requests at a time" if server and server.parallel > 1 else "")
        )
        state, tone, words, actions = self._status(server)
        self._state.setText(state)
        restyle(self._state, "tone", tone)
        self.notice.say(words, "info" if tone in ("good", "neutral") else "warning", *actions)
        self._settings.setVisible(
            bool(self._server.address or capabilities_of(self._server).addresses)
        )
        self._refresh.setVisible(server is not None)

    def _status(self, server: Server | None) -> ServerStatus:
        library, key = self._library, self._server.id
        if server is None:
            words = "This project names this server. Nothing is sent to it until you allow that."
            return ServerStatus("Not contacted", "warning", words, (("Allow…", self._edit),))
        if (
            library.starting_server
            and capabilities_of(server).has_default_server
            and not server.address
        ):
            return ServerStatus("Starting…", "neutral")
        if key not in library.listed:
            return ServerStatus("Looking…", "neutral")
        if (problem := library.problems.get(key)) is None:
            return ServerStatus(
                "Ready", "good", when(not library.listed[key], "It has no models yet.")
            )
        actions = (("Settings…", self._edit),) if capabilities_of(server).addresses else ()
        return ServerStatus("Not reachable", "bad", str(problem), actions)

    def _edit(self) -> None:
        ServerForm(self, self._document, self._library, self._added or self._server)
