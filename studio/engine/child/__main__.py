"""Runs the jobs that arrive on standard input, until it closes."""

import importlib
import json
import os
import signal
import sys
import traceback
from typing import Any

from studio.core.errors import StudioError

# Each job's module and function. Modules are imported on first use, so that a download does not
# wait for torch.
JOBS = {
    "plan-download": ("downloads", "plan"),
    "usual-gguf": ("downloads", "usual_gguf"),
    "plan-dataset": ("downloads", "plan_dataset"),
    "download": ("downloads", "fetch"),
    "sign-in": ("downloads", "sign_in"),
    "chat": ("chat", "answer"),
    "consistency": ("inference", "consistency"),
    "loglikelihoods": ("likelihood", "loglikelihoods"),
    "memory": ("device", "memory_use"),
    "bertscore": ("bertscore", "compare"),
}


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C means
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["MPLBACKEND"] = "agg"  # bert-score imports pyplot, which must not use a GUI toolkit
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not land among the replies

    def send(**reply: Any) -> None:
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()

    for line in sys.stdin.buffer:
        request = json.loads(line)
        module, function = JOBS[request["job"]]
        try:
            job = getattr(importlib.import_module(f"studio.engine.child.{module}"), function)
            send(result=job(lambda event: send(event=event), **request["arguments"]))
        except StudioError as error:
            send(error=str(error), details=error.details)
        except Exception as error:
            send(error=_explanation(error, module), details=traceback.format_exc())


def _explanation(error: Exception, module: str) -> str:
    if "pip install" in str(error):  # the advice of transformers, which our users cannot follow
        return "This model needs a library that Eval Studio does not include. Choose another model."
    summary = str(error).strip().partition("\n")[0] or type(error).__name__
    what = "Reaching the Hugging Face hub" if module == "downloads" else "PyTorch"
    return f"{what} failed: {summary}"


serve()
