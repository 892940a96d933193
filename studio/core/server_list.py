"""Keeping the added servers, for the window and the command line alike. No key is among them."""

import json
from dataclasses import asdict
from pathlib import Path

from studio.core.errors import InputError, StudioError
from studio.core.servers import Server

FILE_NAME = "servers.json"


def read_servers(folder: Path) -> tuple[Server, ...]:
    path = folder / FILE_NAME
    try:
        return tuple(Server(**each) for each in json.loads(path.read_bytes()))
    except FileNotFoundError:
        return ()
    except (OSError, TypeError, ValueError, InputError) as error:
        raise InputError(f"The list of servers in {path} cannot be read: {error}") from error


def write_servers(folder: Path, servers: tuple[Server, ...]) -> None:
    partial = folder / f"{FILE_NAME}.part"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        partial.write_text(json.dumps(list(map(asdict, servers)), indent=2))
        partial.replace(folder / FILE_NAME)
    except OSError as error:
        raise StudioError(
            f"The list of servers cannot be saved in {folder}: {error.strerror}."
        ) from error
