"""Asking for the token with which restricted models are downloaded."""

from PySide6.QtWidgets import QWidget

from studio.engine import hub
from studio.ui.state.job import Job
from studio.ui.widgets.dialogs import ask_text


def ask_for_hub_token(window: QWidget, job: Job) -> None:
    def sign_in(token: str) -> None:
        if job.busy:
            job.messages.show("Sign in once the work that is under way has ended.", "info")
            return
        job.start(
            "Signing in",
            lambda control, _: hub.sign_in(token, control),
            lambda _: job.messages.show("You are signed in. Try the download again.", "good"),
        )

    about = (
        "Hugging Face is the site that models are downloaded from. Only restricted models need "
        "this. Make an access token (a kind of password) of the type “Read” at "
        "huggingface.co/settings/tokens, and paste it here. It is saved on this computer, for "
        "every program that downloads from there, and never in a project."
    )
    ask_text(window, "Sign in to Hugging Face", about, sign_in, accept="Save", secret=True)
