"""One message of a prompt, to edit."""

from collections.abc import Callable

from PySide6.QtGui import QSyntaxHighlighter, QTextCharFormat
from PySide6.QtWidgets import QFrame

from studio.core.prompts.template import VARIABLE, placeholder
from studio.core.setup.project import Message
from studio.ui.theme import theme
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel, label
from studio.ui.widgets.layout import column, row
from studio.ui.widgets.text import TextField

# The title, what the message is for, and the hint in its empty field.
_PARTS = {
    "system": (
        "Instructions",
        "What the model should do, in every case",
        "For example: Sum up the customer's message in one short sentence.",
    ),
    "question": (
        "Question",
        "What each case asks",
        "For example: Message: {{text}}",
    ),
    "user": ("Example question", "", "A question like the ones in your cases"),
    "assistant": ("Example answer", "", "The answer that you would want for it"),
}
_ABOUT_BRACES = "A name in {{ }} is a column of your cases. Each case puts its own text there."


def part_of(messages: tuple[Message, ...], position: int) -> str:
    """A user message is an example only if an answer follows it."""
    later = {message.role for message in messages[position + 1 : position + 2]}
    role = messages[position].role
    return "question" if role == "user" and "assistant" not in later else role


class _VariableHighlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        look = QTextCharFormat()
        look.setForeground(theme().colour("accent_text"))
        look.setBackground(theme().colour("accent_soft"))
        for use in VARIABLE.finditer(text):
            # Qt counts an emoji as two characters.
            start, end = (
                len(text[:at].encode("utf-16-le", "surrogatepass")) // 2 for at in use.span()
            )
            self.setFormat(start, end - start, look)


class MessageCard(QFrame):
    def __init__(
        self, part: str, on_text: Callable[[str], object], on_remove: Callable[[], object] | None
    ) -> None:
        super().__init__()
        title, purpose, hint = _PARTS[part]
        self.field = TextField(title, on_text, hint, lines=2 if purpose else 1)
        self._highlighter = _VariableHighlighter(self.field.document())
        theme().changed.connect(self._highlighter.rehighlight)
        self.header = row(label(title, "strong"), ElidedLabel(purpose, "small"), grow=1)
        if on_remove:
            what = "example" if part == "assistant" else title.lower()
            self.header.addWidget(
                Button(f"Remove the {what}", on_remove, icon="close", look="icon")
            )
        self.header.addStrut(30)  # as high with a button as without
        self.setLayout(layout := column(self.header, self.field, spacing=0))
        if part == "question":
            layout.addSpacing(2)
            layout.addWidget(label(_ABOUT_BRACES, "small", wrap=True))

    def insert_variable(self, name: str) -> None:
        self.field.insertPlainText(placeholder(name))
        self.field.setFocus()
