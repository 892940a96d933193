"""“Use this model”: its prompt and settings as text, as a prompt file or as an Ollama model."""

import re
from collections.abc import Callable

from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from studio.analysis.scores.figures import Figures
from studio.backends.registry import backend_class, capabilities_of
from studio.core.formatting import when
from studio.core.setup.model import Model
from studio.core.setup.project import Prompt
from studio.kinds.prompt_options import lost_on_export
from studio.kinds.registry import kind_of
from studio.operations import use_model
from studio.ui.importing.exporter import Exporter
from studio.ui.state.job import Job
from studio.ui.state.library import ModelLibrary
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog, ask_text
from studio.ui.widgets.fields import Dropdown
from studio.ui.widgets.labels import label, show_text
from studio.ui.widgets.layout import framed, row
from studio.ui.widgets.notices import Notice
from studio.ui.widgets.text import with_long_lines_broken, wrap_quickly


class UseModelDialog(Dialog):
    def __init__(
        self,
        window: QWidget,
        library: ModelLibrary,
        job: Job,
        exporter: Exporter,
        fill_with: Callable[[Model, Prompt], object],
        figures: Figures,
    ) -> None:
        super().__init__(window, "Use this model", 640)
        self._window, self._library, self._job, self._messages = window, library, job, job.messages
        self._exporter, self._fill_with = exporter, fill_with
        self._figures = figures
        self._text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        wrap_quickly(self._text)
        self._text.setAccessibleName("Prompt and settings")
        self._text.setMinimumHeight(240)
        self._lost = Notice()
        self._why_not = label(look="small", wrap=True)
        self._in_ollama = Button("Save as an Ollama model…", self._ask_name)
        not_held = (
            "In the test, the model could answer only in the right form. For the same elsewhere, a "
            "programmer must send that form (a JSON schema) with each question."
        )
        self._has_tools = kind_of(figures.scenario).offers_tools
        if self._has_tools:
            not_held = (
                "In the test, the model was offered the actions. For the same elsewhere, a "
                "programmer must send their description (a schema) with each question."
            )
        copy_schema = Button("Copy the schema", self._copy_schema)
        self._holding = framed(row(label(not_held, "small", wrap=True), copy_schema, grow=0))
        choice = Dropdown("Model to use", self._choose)
        choice.display(((n, figures.entrants[n].name) for n in figures.ranking), figures.leader)
        self.accepted.connect(self._copy)
        fill = Button("Fill a sheet with it", self._fill, icon="table-edit")
        about = "The prompt and the settings from the test."
        self.present(
            [
                label(about, "muted"),
                row(choice, fill, grow=0),
                self._text,
                self._lost,
                self._holding,
                self._why_not,
            ],
            "Copy",
            extra=[Button("Save as a prompt file…", self._save_prompty), self._in_ollama],
            grow=2,
        )
        self._choose(figures.leader or 0)

    def _choose(self, entrant: int) -> None:
        chosen = self._figures.entrants[entrant]
        self._model: Model = self._figures.run.frozen.setup.models[chosen.model]
        scenario = self._figures.scenario
        self._tested = scenario.prompts[chosen.prompt]
        self._prompt: Prompt = kind_of(scenario).standalone_prompt(scenario, self._tested)
        self._schema = use_model.schema_text(scenario, self._tested)
        self._lost.say(lost_on_export(kind_of(scenario), self._tested), "warning")
        self._holding.setVisible(bool(self._schema))
        self._whole_text = use_model.as_text(self._model, scenario, self._prompt)
        self._text.setPlainText(with_long_lines_broken(self._whole_text))
        busy = when(self._job.busy, "Wait for the work under way before saving in Ollama.")
        objection = use_model.objection_to_saving(self._model, scenario, self._prompt)
        self._in_ollama.setVisible(in_ollama := capabilities_of(self._model).installs_models)
        show_text(self._why_not, when(in_ollama, objection or busy))
        self._in_ollama.setEnabled(not self._why_not.text())

    def _fill(self) -> None:
        self.reject()
        self._fill_with(self._model, self._tested)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._whole_text)
        self._messages.show("Copied the prompt and the settings.", "good")

    def _copy_schema(self) -> None:
        QApplication.clipboard().setText(self._schema)
        where = "Ollama takes it as “format”, and other servers in “response_format”"
        self._messages.show(
            f"Copied. {'Send it as “tools”' if self._has_tools else where}.", "good"
        )

    def _save_prompty(self) -> None:
        self.reject()
        self._exporter.export_prompty(self._tested, 2, self._model, self._figures.scenario)

    def _ask_name(self) -> None:
        model, scenario, prompt = self._model, self._figures.scenario, self._prompt

        def saved(name: str) -> None:
            self._library.refresh()
            last = " ".join(prompt.messages[-1].content.split())[:200]
            self._messages.show(
                f"Ollama now has the model {name}. Put your question to it as “{last}”.", "good"
            )

        def save(name: str) -> None:
            servers = self._library.servers
            self._job.start(
                f"Saving {name} in Ollama",
                lambda control, _: use_model.save_as_model(
                    name, model, scenario, prompt, servers, control
                ),
                lambda _: saved(name),
            )

        self.reject()
        ask_text(
            self._window,
            "Name for the new model",
            "It gets these instructions, examples and settings, and takes no more room on the "
            "disk. Thinking is switched on or off by the program that uses it.",
            save,
            text="-".join(re.findall("[a-z0-9]+", self._figures.scenario.name.lower()))[:60],
            accept="Save",
            objection=backend_class(model).name_objection,
        )
