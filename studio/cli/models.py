"""The `models` command."""

import json
from argparse import Namespace

from studio.backends.base import FEATURE_TITLES, ModelInfo
from studio.backends.registry import backend_class, is_here
from studio.backends.server_list import read_servers
from studio.backends.servers import Servers
from studio.cli.terminal import say
from studio.core.control import JobControl
from studio.core.errors import ServerUnreachable
from studio.core.formatting import file_size, when
from studio.core.system.folders import settings_folder
from studio.operations.manage_models import list_models


def models(arguments: Namespace) -> int:
    servers = Servers(added=read_servers(settings_folder()))
    found, problems = list_models(servers, JobControl())
    for server, error in problems.items():
        is_down_here = isinstance(error, ServerUnreachable) and is_here(server, servers)
        if server.address or not is_down_here or backend_class(server).is_installed():
            say(str(error))
    found.sort(key=lambda info: info.downloadable)
    if arguments.json:
        print(json.dumps(list(map(_data, found))))
    else:
        for info in found:
            print(f"{info.spec}\n    {_facts(info)}".rstrip())
    return 0


def _data(info: ModelInfo) -> dict[str, object]:
    return {
        "spec": info.spec,
        "downloaded": not info.downloadable,
        "size": info.size,
        "quantisation": info.quantisation or None,
        "features": info.features,
        "problem": info.trouble or None,
    }


def _facts(info: ModelInfo) -> str:
    facts = (
        info.trouble,
        when(info.downloadable, "Not downloaded"),
        info.description,
        when(info.size, file_size(info.size or 0)),
        info.quantisation,
        *(FEATURE_TITLES[feature] for feature in info.features),
        when(info.leaves_computer, "Leaves this computer"),
    )
    return "; ".join(filter(None, facts))
