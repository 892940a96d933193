"""The “Fill a sheet” page: the user's own sheet, with the model's answers in it."""

from studio.core.formatting import count, duration, when
from studio.ui.fill.result_card import ResultCard
from studio.ui.fill.rows_table import filled_table, preview_table
from studio.ui.fill.session import FillSession, FillState
from studio.ui.fill.setup_card import SetupCard
from studio.ui.page import Page
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import GAP, MARGIN, STRETCH, column, refill, scrolling


class FillPage(Page):
    def __init__(self, session: FillSession) -> None:
        super().__init__(session.document)
        self._session = session
        self._listed: object = session
        self._headline, self._explanation = (
            label(look="title", wrap=True),
            label(look="muted", wrap=True),
        )
        self._sheet, self._result, self._rows = SetupCard(session), ResultCard(session), column()
        words = column(self._headline, self._explanation, spacing=4)
        content = column(
            words, self._sheet, self._result, self._rows, spacing=GAP, margin=MARGIN, grow=3
        )
        self.setLayout(column(scrolling(content)))
        for source in (self.document, session, session.review, session.job):
            source.changed.connect(self.redraw)

    def draw(self) -> None:
        self._session.plan()
        state = self._session.state
        headline, explanation = _words(state)
        self._headline.setText(headline)
        self._explanation.setText(explanation)
        self._sheet.display()
        self._result.display()
        if (shown := state.filled or state.preview) is not self._listed:
            self._listed = shown
            if state.filled:
                refill(self._rows, filled_table(state.filled, self._result.correct_row))
            elif state.preview and state.task:
                refill(self._rows, preview_table(state.task, state.preview))
            else:
                refill(self._rows, STRETCH)


def _words(state: FillState) -> tuple[str, str]:
    if task := state.filling:
        rows = count(sum(map(bool, task.row_cases)), "row")
        return f"Filling {rows}…", (
            "They appear here when all are done. You can stop, and carry on later. "
            + _also_asked(state.tested if state.task is task else 0)
        )
    if filled := state.filled:
        rows = count(sum(map(bool, filled.task.row_cases)), "row")
        about = (
            "Save it to get your sheet back with the answers in it. Your original stays as it is."
        )
        if state.saved_to and state.saved_rows == filled.rows:
            about = f"It is saved as {state.saved_to.name}. Your original stays as it is."
        elif state.saved_to:
            about = f"Save it again: {state.saved_to.name} does not have your latest changes."
        none = "none left to check" if any(row.checked for row in filled.rows) else "none marked"
        marked = f"{len(filled.marked):,} for you to check" if filled.marked else none
        return f"{rows} filled, {marked}", about
    if state.preview and state.task:
        seconds, rows = state.preview.seconds, count(sum(map(bool, state.task.row_cases)), "row")
        if seconds is None:
            return "The first rows", f"Fill does all {rows}."
        return f"All {rows} will take about {duration(seconds)}", _also_asked(state.preview.tested)
    return "Fill a sheet", (
        "A model answers for every row, and the doubtful ones are marked for you to check. You get "
        "your sheet back as a new file, with the answers in it."
    )


def _also_asked(cases: int) -> str:
    return when(
        cases,
        f"The model also answers {cases:,} of your solved cases, which shows when to trust it.",
    )
