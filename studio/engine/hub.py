"""Finding models on this computer, and fetching them from the Hugging Face hub."""

import json
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

import huggingface_hub.constants
from huggingface_hub.errors import HFValidationError

from studio.core.control import JobControl
from studio.core.errors import StudioError
from studio.core.ids import digest
from studio.core.setup.model_names import short_name
from studio.core.setup.quantisation_codes import quantisation_in_words, split_quantisation
from studio.engine.gguf_names import is_model
from studio.engine.process import Engine

UNFINISHED = ".part"  # the suffix of a file whose download can be resumed
WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # in order of preference


class NotDownloaded(StudioError):
    def __init__(self, repo: str) -> None:
        super().__init__(f"{repo} has not been downloaded to this computer.")
        self.repo = repo


@dataclass(frozen=True, slots=True)
class Download:
    """The files that must still be fetched for a model or a data set."""

    repo: str
    files: dict[str, int]  # each file's size, by its name
    purpose: str = ""  # tells the user why a model that they did not choose is needed
    dataset_folder: Path | None = None  # where the files will be, if they are a data set's
    had: int = 0  # the bytes of these files that an earlier attempt fetched

    @property
    def size(self) -> int:
        return sum(self.files.values())

    @property
    def name(self) -> str:
        """What to call it in the window. A GGUF model's own file is fetched last."""
        last = next(reversed(self.files), "")
        if not (last.endswith(".gguf") and is_model(last)):
            return short_name(self.repo)
        name, code = split_quantisation(short_name(last))
        return f"{name} ({quantisation_in_words(code)})" if code else name


def repo_named(text: str) -> str:
    """A model's name, given either the name itself or the address of one of its pages."""
    _, found, page = text.partition("huggingface.co/")
    return "/".join(urlsplit(page).path.split("/")[:2]) if found else text


def gguf_named(text: str) -> str:
    """The name PUBLISHER/REPOSITORY/FILE.gguf, given that or the file's address, or else ""."""
    if "huggingface.co/" in text:
        page = urlsplit(text.partition("huggingface.co/")[2]).path
        text = re.sub(r"^([^/]+/[^/]+)/(blob|resolve)/[^/]+", r"\1", unquote(page))
    return text if re.fullmatch(r"(\w[\w.+-]*/){2,}\w[\w.+-]*\.gguf", text) else ""


def split_gguf_name(name: str) -> tuple[str, str]:
    """The repository, and the file's path in it."""
    publisher, repository, file = name.split("/", 2)
    return f"{publisher}/{repository}", file


def unfinished_suffix(files: Iterable[str]) -> str:
    """How a download's unfinished files are marked. A repository holds many GGUF models, so
    their suffix tells which one is being fetched."""
    model = next(
        (each for each in files if each.endswith(".gguf") and is_model(Path(each).name)), ""
    )
    return f".part-{digest(model)[:16]}" if model else UNFINISHED


def downloaded_folder(repo: str) -> Path | None:
    """The model's folder in the hub's cache, if it is complete. Never uses the network."""
    try:
        config = huggingface_hub.try_to_load_from_cache(repo, "config.json")
    except HFValidationError:
        return None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    return folder if has_weights(folder) and any(folder.glob("tokenizer*")) else None


def blobs_folder(repo: str, kind: str = "model") -> Path:
    """Where unfinished files are kept, in the layout that the hub documents for its cache."""
    name = "--".join([f"{kind}s", *re.split(r"[/\\]", repo)])
    return Path(huggingface_hub.constants.HF_HUB_CACHE, name, "blobs")


def bytes_held(repo: str, ending: str = "") -> int:
    """The size of a model's files in the cache, finished or not."""
    with suppress(ValueError, OSError):
        # A file may be both a blob and a link to it, and must count only once.
        files = {path.resolve() for path in blobs_folder(repo).parent.rglob(f"*{ending}")}
        return sum(file.stat().st_size for file in files if file.is_file())
    return 0


def remove(repo: str) -> None:
    """Delete a model from the hub's cache, which other programs may share."""
    cache = huggingface_hub.scan_cache_dir()
    found = (each for each in cache.repos if (each.repo_id, each.repo_type) == (repo, "model"))
    cache.delete_revisions(*(r.commit_hash for each in found for r in each.revisions)).execute()
    # The hub's client overlooks a model that has only unfinished files.
    try:
        with suppress(FileNotFoundError):
            shutil.rmtree(blobs_folder(repo).parent)
    except OSError as error:
        raise StudioError(f"{repo} could not be deleted: {error.strerror}.") from error


def has_weights(folder: Path) -> bool:
    for pattern in WEIGHTS:
        present = {file.name for file in folder.glob(pattern)}
        indexes = folder.glob(f"{pattern}.index.json")
        shards = {s for i in indexes for s in json.loads(i.read_bytes())["weight_map"].values()}
        if present and shards <= present:
            return True
    return False


def plan_download(repo: str, control: JobControl) -> Download:
    """Ask the hub what fetching a model, or one GGUF file, would take, without fetching it."""
    repo, gguf = split_gguf_name(repo) if repo and gguf_named(repo) == repo else (repo, "")
    # This runs in the child process, because the hub's client cannot be cancelled.
    with closing(Engine()) as engine:
        files = engine.call("plan-download", {"repo": repo, "gguf": gguf}, control)
    plan = Download(repo, files)
    return replace(plan, had=min(bytes_held(repo, unfinished_suffix(files)), plan.size))


def usual_gguf(repo: str, control: JobControl) -> str:
    """Ask the hub for a repository's files, and name the one that most people would take."""
    with closing(Engine()) as engine:
        return f"{repo}/{engine.call('usual-gguf', {'repo': repo}, control)}"


def sign_in(token: str, control: JobControl) -> None:
    """Check the token, and save it where the hub's client and other programs look for it."""
    with closing(Engine()) as engine:
        engine.call("sign-in", {"token": token}, control)


def plan_dataset(repo: str, parts: Sequence[Sequence[str]], control: JobControl) -> Download:
    """Each part lists file patterns in order of preference. The first with a match is used."""
    with closing(Engine()) as engine:
        files, folder = engine.call("plan-dataset", {"repo": repo, "parts": parts}, control)
    return Download(repo, files, dataset_folder=Path(folder))


def download(plan: Download, control: JobControl, on_bytes: Callable[[int], None]) -> None:
    with closing(Engine()) as engine:
        try:
            kind = "dataset" if plan.dataset_folder else "model"
            arguments = {"repo": plan.repo, "files": plan.files, "kind": kind}
            engine.call("download", arguments, control, on_bytes)
        except StudioError as error:
            raise StudioError(
                f"The download of {plan.repo} failed. Check the internet connection and the free "
                f"disk space, then try again. ({error})",
                error.details,
            ) from error
