"""Choosing the sheet, its columns, and the model and prompt that fill it."""

from functools import partial
from pathlib import Path

from studio.analysis.scores.lookup import has_lookup
from studio.core.formatting import count, when
from studio.core.prompts.case_messages import case_variables
from studio.core.setup.model_names import short_labels
from studio.exchange.tables.encodings import encoding_options, is_unicode
from studio.operations.fill.leader import LOOKUP
from studio.ui.fill.session import FillSession
from studio.ui.importing.importer import TABLES
from studio.ui.state.library import generating
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import choose_path, confirm, documents_folder
from studio.ui.widgets.fields import CheckBox, Dropdown, captioned
from studio.ui.widgets.labels import ElidedLabel, IconLabel, label, one_line, show_text
from studio.ui.widgets.layout import GAP, STRETCH, Card, column, framed, refill, row
from studio.ui.widgets.notices import Notice

COLUMNS_A_LINE = 4


class SetupCard(Card):
    def __init__(self, session: FillSession) -> None:
        super().__init__()
        self._session = session
        self._names: list[str] = []
        self._column_choices: dict[str, Dropdown] = {}
        self._file, self._size = ElidedLabel(look="strong"), ElidedLabel(look="small")
        self._worksheet = Dropdown("Sheet of the workbook", self._choose_worksheet, max_width=200)
        self._encoding = Dropdown("Encoding", self._choose_encoding, max_width=240)
        self._encoding.setPlaceholderText("Choose its alphabet…")
        self._encoding.setToolTip(
            "If letters such as é or ł look wrong, choose another alphabet (encoding)."
        )
        self._choose = Button("Choose a sheet…", self._choose_file)
        more = Button("More for the sheet", icon="dots-horizontal", look="icon")
        menu = more.with_menu()
        menu.addAction("Choose a folder of documents…", self._choose_folder)
        menu.addAction(
            "Read the sheet again", lambda: self._choose_worksheet(self._worksheet.value())
        )
        menu.addSeparator()
        menu.addAction("Clear the answers from the project…", self._clear)
        self._model = Dropdown("Model that fills", partial(self._set, "model_id"), max_width=280)
        self._prompt = Dropdown("Prompt that fills", partial(self._set, "prompt_id"), max_width=280)
        self._prompt_part = captioned("Prompt", self._prompt)
        self._first_columns, self._more_columns = row(spacing=GAP), column()
        self._skip = CheckBox(
            "Skip the rows that have an answer", partial(self._set, "skip_labelled")
        )
        self._preview = Button("Preview five rows", session.preview)
        self._fill = Button("Fill", session.fill, icon="table-edit", look="primary")
        self._notice, self._notes = Notice(), label(look="small", wrap=True)
        choices = row(
            captioned("Model", self._model),
            self._prompt_part,
            self._first_columns,
            STRETCH,
            spacing=GAP,
        )
        actions = row(self._skip, STRETCH, self._preview, self._fill)
        self._improved = Notice()
        self._details = framed(
            column(choices, self._more_columns, self._improved, actions, spacing=GAP)
        )
        top = row(
            IconLabel("file-table-outline"),
            self._file,
            self._size,
            self._worksheet,
            self._encoding,
            self._choose,
            more,
            grow=2,
        )
        self.set_parts(top, self._notes, self._notice, self._details)

    def display(self) -> None:
        session, state = self._session, self._session.state
        project, scenario = session.document.project, session.document.scenario
        source, task, (model, prompt) = state.source, state.task, session.choice
        self._file.setText(state.path.name if state.path else "No sheet is chosen yet")
        self._size.setText(self._size_in_words())
        self._choose.set_text("Choose another…" if state.path else "Choose a sheet…")
        names = source.sheet.sheet_names if source else []
        self._worksheet.display(((n, n) for n in names), source and source.sheet.sheet_name)
        self._worksheet.setVisible(len(names) > 1)
        encoding = state.encoding or (source.sheet.encoding if source else "")
        self._encoding.display(encoding_options(encoding), encoding)
        # Unicode is recognised for certain, which leaves nothing to choose.
        guessed = encoding and not is_unicode(encoding)
        self._encoding.setVisible(bool(guessed or state.encoding or state.wrong_encoding))
        self._details.setVisible(source is not None)
        # Once the sheet is filled, its rows need the room more than the notes on reading it.
        show_text(self._notes, " ".join(source.table.notes) if source and not state.filled else "")
        losses = source.losses(source.suffixes[0]) if source else ""
        self._notice.say(state.problem or losses, "warning")
        if source is None:
            return
        models = generating(project.models)
        options = list(zip((each.id for each in models), short_labels(models), strict=True))
        if model is None or has_lookup(scenario, prompt):
            options.append((LOOKUP, "No model: copy the nearest label"))
        self._model.display(options, model.id if model else LOOKUP)
        self._prompt.display(((each.id, each.name) for each in scenario.prompts), prompt.id)
        self._prompt_part.setVisible(len(scenario.prompts) > 1 and model is not None)
        self._offer_improved_prompt()
        self._fill.set_primary(state.filled is None or state.is_outdated)
        self._lay_out_columns(case_variables(scenario, [prompt]))
        self._skip.setChecked(state.skip_labelled)
        if task:
            for name, choice in self._column_choices.items():
                choice.display(enumerate(source.table.headers), task.columns.get(name))
            self._skip.setVisible(any(task.own_cells))
        for button in (self._preview, self._fill):
            button.setEnabled(bool(task) and not (state.problem or session.job.busy))

    def _offer_improved_prompt(self) -> None:
        if prompt := self._session.overlooked_prompt:
            text = f"You also have the prompt “{prompt.name}”, which may do better."
            self._improved.say(text, "info", ("Use it", partial(self._set, "prompt_id", prompt.id)))
        else:
            self._improved.hide()

    def _size_in_words(self) -> str:
        state = self._session.state
        if state.source is None:
            return when(state.path and not state.problem, "Reading…")
        labelled = sum(map(bool, state.task.own_cells)) if state.task else 0
        return count(len(state.source.table.rows), "row") + when(
            labelled, f", {labelled:,} with an answer"
        )

    def _lay_out_columns(self, names: list[str]) -> None:
        if names == self._names:
            return
        self._names, self._column_choices, parts = names, {}, []
        for name in names:
            choice = Dropdown(f"Column for {name}", partial(self._match, name), max_width=220)
            choice.setPlaceholderText("Choose…")
            self._column_choices[name] = choice
            parts.append(captioned(f"Column for “{one_line(name, 16)}”", choice))
        beside = parts if len(parts) == 1 else []
        starts = range(len(beside), len(parts), COLUMNS_A_LINE)
        refill(self._first_columns, *beside)
        refill(
            self._more_columns,
            *(row(*parts[at : at + COLUMNS_A_LINE], STRETCH, spacing=GAP) for at in starts),
        )

    def _set(self, name: str, value: object) -> None:
        setattr(self._session.state, name, value)
        self._session.changed.emit()

    def _match(self, name: str, position: int) -> None:
        self._set("columns", self._session.state.columns | {name: position})

    def _choose_file(self) -> None:
        choose_path(self, "The sheet to fill", self._folder, self._session.open, kinds=TABLES)

    def _choose_folder(self) -> None:
        choose_path(self, "A folder of documents", self._folder, self._session.open)

    @property
    def _folder(self) -> Path:
        path = self._session.state.path
        return path.parent if path else documents_folder()

    def _choose_worksheet(self, name: str | None) -> None:
        if path := self._session.state.path:
            self._session.open(path, name or "", self._session.state.encoding)

    def _choose_encoding(self, encoding: str) -> None:
        if path := self._session.state.path:
            self._session.open(path, encoding=encoding)

    def _clear(self) -> None:
        text = (
            "This deletes the answers that are in no run: those of filled sheets, and of Improve. "
            "Runs, corrections and the sheets that you saved stay."
        )
        confirm(self, "Clear the answers?", text, "Clear", self._session.clear_answers, risky=True)
