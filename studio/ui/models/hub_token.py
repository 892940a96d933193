"""Asking for the token with which restricted models are downloaded."""

from PySide6.QtWidgets import QWidget

from studio.engine import hub
from studio.ui.state.job import Job
from studio.ui.widgets.dialogs import ask_text


def ask_for_hub_token(window: QWidget, job: Job) -> None:
    def sign_in(token: str) -> None:
        if job.busy:
            job.messages.show("Give the token once the work that is under way has ended.", "info")
            return
        job.start(
            "Checking the token",
            lambda control, _: hub.sign_in(token, control),
            lambda _: job.messages.show("The token is saved. Try the download again.", "good"),
        )

    about = (
        "Only restricted models need one. Make a token of the type “Read” at "
        "huggingface.co/settings/tokens, and paste it here. It is saved on this computer, for "
        "every program that downloads from Hugging Face, and never in a project."
    )
    ask_text(window, "Hugging Face token", about, sign_in, accept="Save", secret=True)
