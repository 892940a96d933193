"""Small dialogs. None runs an event loop of its own: each calls back with the answer."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from studio.core.errors import StudioError
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import GAP, MARGIN, STRETCH, Part, column, row
from studio.ui.widgets.text import wrap_quickly

Action = tuple[str, Callable[[], object]]
_EXTRA_CHOSEN = 2  # A result code after those of QDialog: Rejected (0) and Accepted (1).


class Dialog(QDialog):
    """A modal dialog that does not block. `present` lays it out and opens it."""

    def __init__(self, parent: QWidget, title: str, width: int = 480) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(width)

    def present(
        self,
        parts: Sequence[Part],
        accept: str,
        *,
        about: str = "",
        reject: str = "Cancel",
        extra: Sequence[Part] = (),
        grow: int | None = None,
    ) -> None:
        """`about` goes below the title. `grow` is the position of the part that may grow."""
        self.accept_button = Button(accept, self.accept, look="primary")
        self.reject_button = Button(reject, self.reject)
        rejecting = [self.reject_button] if reject else []
        buttons = row(*extra, STRETCH, *rejecting, self.accept_button)
        top = [label(self.windowTitle(), "title", wrap=True)]
        if about:
            top.append(label(about, "muted", wrap=True))
        layout = column(*top, *parts, 4, buttons, spacing=GAP, margin=MARGIN)
        if grow is not None:
            layout.setStretch(len(top) + grow, 1)
        self.setLayout(layout)
        self.accept_button.setDefault(True)
        width = self.minimumWidth()
        self.resize(width, max(self.minimumHeight(), layout.totalHeightForWidth(width)))
        self.open()
        if isinstance(first := self.focusWidget(), Button) and not first.isCheckable():
            self.accept_button.setFocus()  # Enter then accepts the dialog.

    def present_list(
        self, about: str, view: QAbstractItemView, accept: str, *, reject: str = "Close"
    ) -> None:
        """Open as a list to choose from, in which a double click accepts."""
        view.doubleClicked.connect(self.accept)
        self.present([view], accept, about=about, reject=reject, grow=0)
        view.setFocus()


def inform(parent: QWidget, title: str, text: str, width: int = 480) -> None:
    Dialog(parent, title, width).present([label(text, wrap=True)], "Close", reject="")


def confirm(
    parent: QWidget,
    title: str,
    text: str,
    accept: str,
    on_accept: Callable[[], object],
    *,
    reject: str = "Cancel",
    extra: Action | None = None,
    risky: bool = False,
) -> None:
    """Enter accepts, unless that is `risky`."""
    dialog = Dialog(parent, title)
    dialog.accepted.connect(lambda: on_accept())
    dialog.finished.connect(lambda code: extra[1]() if extra and code == _EXTRA_CHOSEN else None)
    others = [Button(extra[0], lambda: dialog.done(_EXTRA_CHOSEN))] if extra else []
    dialog.present([label(text, wrap=True)], accept, reject=reject, extra=others)
    usual = dialog.reject_button if risky else dialog.accept_button
    usual.setDefault(True)
    usual.setFocus()


def ask_text(
    parent: QWidget,
    title: str,
    explanation: str,
    on_text: Callable[[str], object],
    *,
    text: str = "",
    accept: str = "OK",
    secret: bool = False,
    objection: Callable[[str], str] = lambda text: "",
) -> None:
    """`objection` gives the reason why a text cannot be accepted, if there is one."""
    dialog = Dialog(parent, title)
    field = QLineEdit(text, maxLength=200)
    field.setAccessibleName(title)
    if secret:
        field.setEchoMode(QLineEdit.EchoMode.Password)
    field.selectAll()
    reason = label(look="small", wrap=True)

    def check() -> None:
        typed = field.text().strip()
        reason.setText(objection(typed) if typed and typed != text else "")
        dialog.accept_button.setEnabled(bool(typed) and not reason.text())

    field.textChanged.connect(check)
    dialog.accepted.connect(lambda: on_text(field.text().strip()))
    dialog.present([field, reason], accept, about=explanation)
    check()
    field.setFocus()


def ask_for_new_name(
    parent: QWidget,
    noun: str,
    explanation: str,
    name: str,
    on_name: Callable[[str], object],
    objection: Callable[[str], str] = lambda text: "",
) -> None:
    title = f"Rename {noun}"
    ask_text(parent, title, explanation, on_name, text=name, accept="Rename", objection=objection)


def taken(names: Sequence[str]) -> Callable[[str], str]:
    return lambda name: "That name is already in use." if name in names else ""


def show_error(
    parent: QWidget,
    error: StudioError,
    remedy: Action | None = None,
    *,
    unfolded: bool = False,
    title: str = "That did not work",
) -> Dialog:
    dialog = Dialog(parent, title, 620 if error.details else 480)
    details = QPlainTextEdit(error.details, readOnly=True, tabChangesFocus=True)
    wrap_quickly(details)
    details.setAccessibleName("Details")

    def unfold() -> None:
        details.show()
        more.hide()
        dialog.resize(dialog.width(), dialog.height() + 240)

    more = Button("Show the details", unfold, look="link")
    copy = partial(QApplication.clipboard().setText, f"{error}\n\n{error.details}")
    extra = [Button("Copy the details", copy, look="link"), more] if error.details else []
    accept, reject = (remedy[0], "Close") if remedy else ("Close", "")
    if remedy:
        dialog.accepted.connect(lambda: remedy[1]())
    details.hide()
    dialog.present([label(str(error), wrap=True), details], accept, reject=reject, extra=extra)
    if unfolded:
        unfold()
    dialog.accept_button.setFocus()
    return dialog


def documents_folder() -> Path:
    """Where to start looking for the user's own files."""
    return folder if (folder := platformdirs.user_documents_path()).is_dir() else Path.home()


def choose_path(
    parent: QWidget,
    title: str,
    start: Path,
    on_path: Callable[[Path], object],
    *,
    kinds: str = "",
    save: bool = False,
    allows: Callable[[Path], bool] | None = None,
) -> None:
    """Ask for a file of one of the `kinds`, or for a folder if no kinds are given. `allows` can
    refuse a path, and say why, before the user is asked whether to replace it."""
    # Qt adds the chosen kind's suffix to a bare name, but not to a name that contains a dot.
    bare = save and "." not in start.stem
    dialog = QFileDialog(
        parent.window(), title, str(start.with_suffix("") if bare else start), kinds
    )
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def chosen(text: str) -> None:
        is_whole = not save or Path(text).suffix.lower() in re.findall(r"\*(\.\w+)", kinds)
        path = Path(text if is_whole else f"{text}.{dialog.defaultSuffix()}")
        if allows and not allows(path):
            return
        if path.exists() and (allows or not is_whole):  # Otherwise Qt has asked.
            words = f"{path.name} exists already."
            confirm(parent, "Replace it?", words, "Replace", partial(on_path, path), risky=True)
        else:
            on_path(path)

    if save:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, allows is not None)
        dialog.setDefaultSuffix(start.suffix)
        dialog.filterSelected.connect(
            lambda kind: dialog.setDefaultSuffix(kind.rpartition(".")[2][:-1])
        )
    else:
        modes = QFileDialog.FileMode
        dialog.setFileMode(modes.ExistingFile if kinds else modes.Directory)
    dialog.fileSelected.connect(chosen)
    dialog.open()
