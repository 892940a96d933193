"""The `eval-studio` command."""

import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from studio.cli.arguments import COMMANDS, build_parser
from studio.cli.terminal import BAD_INPUT, INTERRUPTED, UNEXPECTED, say
from studio.core.errors import Cancelled, DamagedFile, NotAProject, StudioError
from studio.core.system.bug_log import log_bug, log_path


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (len(words) == 1 and _is_project(words[0])):
        if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(
            os.environ
        ):
            say("eval-studio: there is no screen to open the window on. See eval-studio --help.")
            return BAD_INPUT
        from studio.ui.app import show_window

        return show_window(Path(words[0]) if words else None)

    _print_any_text()
    arguments = build_parser().parse_args(words)
    try:
        # Imported on need, so that a command pays only for the libraries that it uses.
        module = importlib.import_module(f"studio.cli.{COMMANDS[arguments.command]}")
        return int(getattr(module, arguments.command)(arguments))
    except StudioError as error:
        say(f"eval-studio: {error}")
        if isinstance(error, DamagedFile | NotAProject) and hasattr(arguments, "project"):
            _offer_backup(arguments.project)
        return BAD_INPUT
    except (Cancelled, KeyboardInterrupt):
        say("Stopped. Nothing that was finished is lost.")
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as bug:
        log_bug(bug)
        say(
            "eval-studio: something unexpected went wrong, which is a fault in Eval Studio: "
            f"{bug!r}. The details are in {log_path()}."
        )
        return UNEXPECTED


def _print_any_text() -> None:
    # Windows would write to a pipe or a file in a code page, which lacks most letters.
    encoding = "utf-8" if sys.platform == "win32" else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _offer_backup(project: Path) -> None:
    from studio.store.backups import backups_to_offer

    for backup in backups_to_offer(project)[:1]:
        say(
            f"Its newest backup from {backup.when} ({backup.contents}) is {backup.path}\n"
            "Make a copy of that file to work in, or use File › Restore a Backup in the window."
        )


def _is_project(word: str) -> bool:
    looks_like_a_file = bool(Path(word).suffix) or Path(word).is_file()
    return word not in COMMANDS and not word.startswith("-") and looks_like_a_file
