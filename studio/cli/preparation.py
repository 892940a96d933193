"""What the commands that use models do first: choosing servers, and settling what is needed."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from studio.backends.registry import checked_spec, server_named_by, servers_at
from studio.backends.server_list import read_servers
from studio.backends.servers import Servers
from studio.cli.downloads import fetch
from studio.cli.terminal import say
from studio.core.control import JobControl
from studio.core.errors import InputError
from studio.core.formatting import listing, quoted, when
from studio.core.limits import MAX_PARALLEL, require_between
from studio.core.runs.run import FrozenRun
from studio.core.setup.model import Model
from studio.core.setup.project import Project, Prompt, Scenario
from studio.core.system.folders import settings_folder
from studio.operations.run.context_fit import misfits_in_words
from studio.operations.run.prepare import Prerequisites
from studio.store.project_file import ProjectFile

Named = TypeVar("Named", Scenario, Prompt)


def latest_run(file: ProjectFile) -> FrozenRun:
    if (latest := file.runs.latest()) is None:
        raise InputError(f"{file.path.name} has no run yet. Run it first.")
    return latest


def require_models(needed: Prerequisites) -> None:
    """For a command that has no use for a result without all of its models."""
    if faults := [*needed.unavailable.values(), *needed.unsupported.values()]:
        raise InputError("\n".join(dict.fromkeys(faults)))


def meet_prerequisites(needed: Prerequisites, control: JobControl) -> None:
    """Refuse what cannot go ahead, print the warnings, and download what is missing."""
    if blocking := [problem.message for problem in needed.problems if problem.blocks]:
        raise InputError("\n".join(blocking))
    for problem in needed.problems:
        say(f"{problem.message} Such a case is answered but not scored.")
    for caution in needed.cautions:
        say(caution)
    if addresses := sorted(server.address for server in needed.not_allowed):
        flags = " ".join(f"--allow-server {address}" for address in addresses)
        raise InputError(
            f"The project would send its cases to {listing(addresses)}. To agree to that, add "
            f"{flags}"
        )
    for reason in needed.unsupported.values():
        say(reason)
    if needed.misfits:
        most = max((each.raised or 0 for each in needed.misfits), default=0)
        say(misfits_in_words(needed.misfits) + when(most, f" A context size of {most:,} would do."))
    fetch(needed.downloads, control)


def named(items: Sequence[Named], name: str | None, noun: str) -> Named | None:
    """The scenario or prompt that an option names, in any letter case, if the option is given."""
    if name is None:
        return None
    found = [each for each in items if each.name.casefold() == name.strip().casefold()]
    if not found:
        known = quoted([each.name for each in items])
        raise InputError(f"There is no {noun} called “{name}”, only {known}.")
    return next((each for each in found if each.name == name), found[0])


def model_named(project: Project, spec: str) -> Model:
    """The project's entry for the spec, preferably a ticked one, or else a new entry."""
    spec = checked_spec(spec)
    entries = sorted(project.models, key=lambda model: not model.ticked)
    return next((m for m in entries if m.spec == spec), Model(spec, settings=project.settings))


def servers_for(arguments: Namespace, setup: Project, specs: Sequence[str] = ()) -> Servers:
    """The servers that were added in the window, and those that the command names."""
    given = [server_named_by(Model(checked_spec(spec))) for spec in specs]
    given += [server for url in arguments.allow_server for server in servers_at(url)]
    known = {server.id: server for server in read_servers(settings_folder())}
    for server in (each for each in given if each.address):
        server = known.get(server.id, server)
        known[server.id] = replace(
            server, key_variable=arguments.key_variable or server.key_variable
        )
    # With a rival on the same server, a made-up name would only compare a model with itself.
    used = Counter(server_named_by(Model(spec)).id for spec in {m.spec for m in setup.models})
    known = {name: replace(each, any_name=used[name] == 1) for name, each in known.items()}
    if arguments.parallel is None:
        return Servers(added=tuple(known.values()))
    require_between("--parallel", arguments.parallel, 1, MAX_PARALLEL)
    return Servers(
        "",
        arguments.parallel,
        tuple(replace(each, parallel=arguments.parallel) for each in known.values()),
    )
