"""The run on view: its name and notes, and restoring or deleting it."""

from functools import partial

from studio.core.formatting import count
from studio.core.runs.run import FrozenRun
from studio.core.setup.edits import restored
from studio.running.answer_counts import answer_count
from studio.ui.state.run_commands import RunCommands
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import confirm
from studio.ui.widgets.fields import LineField
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import GAP, NEAR, Card, column, row
from studio.ui.widgets.text import TextField


class RunCard(Card):
    def __init__(self, runs: RunCommands) -> None:
        super().__init__()
        self._runs, self._review, self._document = runs, runs.review, runs.review.document
        self._frozen: FrozenRun | None = None
        self._name = LineField("Name of the run", lambda text: self._annotate("name", text.strip()))
        self._name.setProperty("look", "heading")
        self._name.setMaxLength(100)
        hint = "Notes: what you changed, and what you make of it. Reports show them as commentary."
        self._note = TextField("Notes on the run", lambda text: self._annotate("note", text), hint)
        self._facts = ElidedLabel(look="small")
        self._delete = Button("Delete this run…", self._ask_to_delete, look="link")
        restore = Button("Restore its set-up", self._restore, look="link")
        actions = row(self._facts, restore, self._delete, spacing=0, grow=0)
        self.setLayout(column(self._name, self._note, actions, spacing=NEAR, margin=GAP))

    def display(self, frozen: FrozenRun) -> None:
        run, setup = frozen.run, frozen.setup
        same = self._frozen is not None and self._frozen.run.id == run.id
        self._frozen = frozen
        self._name.setPlaceholderText(f"Run {run.id}: give it a name")
        # A field that is being typed in is newer than the file, so it is left alone.
        if not (same and self._name.hasFocus()):
            self._name.display(run.name)
        if not (same and self._note.hasFocus()):
            self._note.display(run.note)
        facts = [run.date, count(len(setup.models), "model"), count(answer_count(setup), "answer")]
        if run.parent is not None:
            facts.append(f"run {run.parent} {'asked another way' if run.probe else 're-scored'}")
        if not run.finished:
            facts.append("unfinished")
        self._facts.setText(" · ".join(facts))
        self._delete.setEnabled(not self._runs.job.busy)

    def _annotate(self, field: str, text: str) -> None:
        if self._frozen:
            self._review.annotate(self._frozen.run.id, field, text)

    def _restore(self) -> None:
        if frozen := self._frozen:
            document = self._document
            before = document.project

            def done() -> None:
                text = (
                    f"The prompts, cases, scoring and models are those of run {frozen.run.id} "
                    "again. Newer cases and models are switched off. Edit › Undo takes this back."
                )
                same = f"The set-up is already that of run {frozen.run.id}."
                document.messages.show(same if document.project is before else text, "good")

            size = sum(len(scenario.cases) for scenario in frozen.setup.scenarios)
            document.change(
                "restore set-up", lambda now: restored(now, frozen.setup), size=size, then=done
            )

    def _ask_to_delete(self) -> None:
        if frozen := self._frozen:
            text = (
                "It goes for good, in every task, with the answers that no other run uses. "
                "Undo cannot bring it back."
            )
            title = f"Delete “{frozen.run.title}”?"
            delete = partial(self._runs.delete, frozen.run.id)
            confirm(self, title, text, "Delete", delete, risky=True)
