"""What must be settled before a run starts."""

from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

from pydantic_core import to_json

from studio.backends.registry import backend_for, capabilities_of
from studio.backends.servers import Server, ServerNotAllowed, Servers
from studio.core.control import JobControl
from studio.core.errors import StudioError
from studio.core.ids import digest
from studio.core.runs.run import FrozenRun
from studio.core.runs.thinking import NOTHING_TO_SWITCH
from studio.core.setup.model import Model
from studio.core.setup.model_names import plain_name
from studio.core.setup.project import Project, Scenario
from studio.engine import hub
from studio.operations.run.context_fit import ContextFit, document_tokens
from studio.operations.run.needs import Need, needs_of, objection_to
from studio.operations.run.readiness import SetupProblem, setup_problems
from studio.running.case_selection import runnable_part
from studio.scoring.recipe_entries import is_judged
from studio.scoring.recipes import scoring_models
from studio.store.project_file import ProjectFile


def project_digest(project: Project) -> str:
    """Slices are left out, because they have no bearing on a run."""
    return digest(to_json(project, exclude={"scenarios": {"__all__": {"slices"}}}).decode())


def interrupted_run(file: ProjectFile, project: Project) -> FrozenRun | None:
    """The latest run, if it is unfinished and the project has not been edited since it began."""
    runs = file.runs.all()
    if not runs or runs[0].finished:
        return None
    latest = file.runs.get(runs[0].id)
    # A later release has more fields in a project, and so another digest for the same one.
    if latest.setup == runnable_part(project) or latest.project_digest == project_digest(project):
        return latest
    return None


@dataclass(slots=True)
class Prerequisites:
    """What the user should hear of before a run starts."""

    problems: list[SetupProblem] = field(default_factory=list)  # those that block it come first
    downloads: list[hub.Download] = field(default_factory=list)
    not_allowed: set[Server] = field(default_factory=set)
    unavailable: dict[str, str] = field(default_factory=dict)  # the reason, by spec
    # Models that lack what a scenario needs: the reason, by spec and need.
    unsupported: dict[tuple[str, Need], str] = field(default_factory=dict)
    cautions: list[str] = field(default_factory=list)  # about models that may answer poorly
    misfits: list[ContextFit] = field(default_factory=list)  # documents are too long for these


def prepare_run(setup: Project, servers: Servers, control: JobControl) -> Prerequisites:
    """No server is contacted for a set-up that cannot be run."""
    problems = setup_problems(setup)
    if problems and problems[0].blocks:
        return Prerequisites(problems)
    found = replace(check_prerequisites(setup, servers, control), problems=problems)
    if tokens := max(map(document_tokens, setup.scenarios)):
        models = (model for model in setup.models if capabilities_of(model).generates)
        fits = (ContextFit(m, tokens, _largest_context(m, servers, control)) for m in models)
        found.misfits = [each for each in fits if not each.fits]
    return found


def _largest_context(model: Model, servers: Servers, control: JobControl) -> int | None:
    # Whatever is wrong with the model has been noted already.
    with suppress(StudioError), closing(backend_for(model, servers)) as backend:
        if backend.capabilities.loads_files:
            return backend.describe(model.name).context
        name = backend.listed_name(model.name)
        return next(
            (m.context for m in backend.models(control) if Model(m.spec).name == name), None
        )
    return None


def check_prerequisites(setup: Project, servers: Servers, control: JobControl) -> Prerequisites:
    """Look for the set-up's models, its judges and the models that score it."""
    found = Prerequisites()
    needs: dict[str, list[Need]] = {
        each.recipe.judge: [] for each in setup.scenarios if each.recipe.judge and is_judged(each)
    }
    needed = list(dict.fromkeys(need for each in setup.scenarios for need in needs_of(each)))
    needs |= {model.spec: needed for model in setup.models}
    for model in map(Model, needs):
        try:
            try:
                with closing(backend_for(model, servers)) as backend:
                    backend.identity(model.name, control)
                    if "ask" in needs[model.spec] and (caution := backend.caution(model.name)):
                        found.cautions.append(caution)
                    if _compares_thinking(setup, model) and (
                        backend.thinking_switch(model.name, control) == "none"
                    ):
                        found.cautions.append(f"{plain_name(model.name)} {NOTHING_TO_SWITCH}")
                    for need in needs[model.spec]:
                        if reason := objection_to(need, backend, model.name, control):
                            found.unsupported[model.spec, need] = reason
            except hub.NotDownloaded as missing:
                found.downloads.append(hub.plan_download(missing.repo, control))
        except ServerNotAllowed as refusal:
            found.not_allowed.add(refusal.server)
        except StudioError as error:
            found.unavailable[model.spec] = str(error)
    found.downloads += scoring_downloads(setup.scenarios, control)
    return found


def _compares_thinking(setup: Project, model: Model) -> bool:
    settings = {each.settings for each in setup.models if each.spec == model.spec}
    return any(replace(each, thinking=not each.thinking) in settings for each in settings)


def scoring_downloads(scenarios: Iterable[Scenario], control: JobControl) -> list[hub.Download]:
    purposes = dict(pair for each in scenarios for pair in scoring_models(each).items())
    missing = (repo for repo in purposes if hub.downloaded_folder(repo) is None)
    return [replace(hub.plan_download(repo, control), purpose=purposes[repo]) for repo in missing]
