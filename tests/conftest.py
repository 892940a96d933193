import gc
import os
import shutil
import socket
from contextlib import closing
from pathlib import Path

import pytest

from studio.cli import main
from studio.core.control import JobControl
from studio.engine import hub
from studio.engine.process import Engine
from studio.scoring.encoders import ENCODERS, INFERENCE_MODEL
from studio.store.project_file import ProjectFile
from tests.support import gguf_models
from tests.support.engine_pool import EnginePool, UnsharedEngine
from tests.support.real_llama import llama_server
from tests.support.real_ollama import ONE_THREAD, RealOllama, imported_once
from tests.support.scripted_hub import ScriptedHub
from tests.support.scripted_ollama import ScriptedOllama
from tests.support.scripted_openai import ScriptedOpenAi

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # there, the offscreen platform does not look for the system's fonts
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MOST_WORKERS = 4  # each may hold several gigabytes of models


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption("--full", action="store_true", help="run the random tests at full length")
    parser.addoption("--no-models", action="store_true", help="leave out tests of real models")


def pytest_xdist_auto_num_workers(config):
    """Named files and tests run in this process, which starts sooner and can be debugged."""
    if not any(Path(argument).is_dir() for argument in config.args):
        return 0
    return min(os.cpu_count() or 1, MOST_WORKERS)


def pytest_xdist_setupnodes():
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the workers already fill the cores


def pytest_collection_modifyitems(config, items):
    """Tests of real models come first. One worker then loads the models and keeps them, and the
    run ends with short tests, which the workers can share evenly."""

    def is_left_out(item):
        return (item.get_closest_marker("full") and not config.getoption("--full")) or (
            "downloaded" in item.fixturenames and config.getoption("--no-models")
        )

    config.hook.pytest_deselected(items=list(filter(is_left_out, items)))
    items[:] = [item for item in items if not is_left_out(item)]
    items.sort(key=lambda item: "downloaded" not in item.fixturenames)


def pytest_collection_finish():
    # What has been imported stays, so the collection after each window test need not look at it.
    gc.collect()
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    # Public data sets are not part of the project, so no machine can be required to have them.
    optional = item.get_closest_marker("outside_data")
    if report.skipped and item.config.getoption("--no-skips") and not optional:
        report.outcome = "failed"
        report.longrepr = f"Skipped, which --no-skips forbids: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def no_default_ollama(monkeypatch):
    """Points at a port of our own that refuses, so that no test reaches the user's Ollama."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{reserved.getsockname()[1]}")
        yield


@pytest.fixture(autouse=True)
def own_folders(monkeypatch, tmp_path_factory):
    """Backups and logs stay out of the user's folders, and out of each test's own."""
    monkeypatch.setenv("EVAL_STUDIO_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path_factory.getbasetemp() / "no models"))
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")  # nor does a test talk to the desktop


@pytest.fixture
def symbolic_links():
    if os.name == "nt":
        pytest.skip("Windows needs a privilege to make symbolic links, and Wine cannot make them")


@pytest.fixture
def removing_open_files():
    if os.name == "nt":
        pytest.skip("Windows does not delete or replace a file that is open")


@pytest.fixture(scope="session")
def engine_pool():
    with closing(EnginePool()) as pool:
        yield pool


@pytest.fixture(autouse=True)
def shared_engine(engine_pool, monkeypatch):
    """Every `Engine` sends its jobs to a process that is already running."""
    monkeypatch.setattr(Engine, "call", engine_pool.call)
    # Downloads need no torch, and must see the hub's address as the test has set it.
    monkeypatch.setattr(hub, "Engine", UnsharedEngine)


@pytest.fixture
def own_engine(shared_engine, monkeypatch):
    """Turns `shared_engine` off. Use it in a test that kills, stops or closes the engine, or that
    changes the environment that the engine reads."""
    monkeypatch.setattr(Engine, "call", UnsharedEngine.call)


@pytest.fixture
def sized(pytestconfig):
    """Chooses between the short size of a random test and the one for `--full`."""
    return lambda short, full: full if pytestconfig.getoption("--full") else short


@pytest.fixture
def server(monkeypatch, no_default_ollama):
    with ScriptedOllama() as scripted:
        monkeypatch.setenv("OLLAMA_HOST", scripted.address)
        yield scripted


@pytest.fixture
def openai():
    with ScriptedOpenAi() as scripted:
        yield scripted


@pytest.fixture(scope="session")
def downloaded():
    def folder_of(repo):
        if hub.downloaded_folder(repo) is None:
            hub.download(hub.plan_download(repo, JobControl()), JobControl(), lambda done: None)
        return hub.downloaded_folder(repo)

    return folder_of


@pytest.fixture(scope="session")
def small_model(downloaded):
    downloaded(SMALL_MODEL)
    return SMALL_MODEL


@pytest.fixture(scope="session")
def default_encoder(downloaded):
    downloaded(ENCODERS["roberta-large"].repo)


@pytest.fixture(scope="session")
def inference_model(downloaded):
    downloaded(INFERENCE_MODEL)


@pytest.fixture(scope="session")
def ollama_process(tmp_path_factory, downloaded, pytestconfig):
    if shutil.which("ollama") is None:
        pytest.skip("Ollama is not installed: no `ollama` on the PATH")
    cache = pytestconfig.cache.mkdir("ollama")
    folder = tmp_path_factory.mktemp("ollama")
    # Tests add and delete models, so each server gets a copy.
    shutil.copytree(
        imported_once("smollm2:135m", downloaded(SMALL_MODEL), cache), folder / "models"
    )
    with RealOllama(folder) as real:
        yield real


@pytest.fixture
def ollama(ollama_process, monkeypatch, no_default_ollama):
    """A real Ollama at OLLAMA_HOST, with smollm2:135m."""
    monkeypatch.setenv("OLLAMA_HOST", ollama_process.address)
    return ollama_process


@pytest.fixture(scope="session")
def llama_log(tmp_path_factory):
    """Makes a path for the log of one llama-server."""
    if shutil.which("llama-server") is None:
        pytest.skip("llama.cpp is not installed: no `llama-server` on the PATH")
    return lambda: tmp_path_factory.mktemp("llama") / "log"


@pytest.fixture(scope="session")
def llama_url(ollama_process, llama_log):
    """The address of a real llama-server, with smollm2:135m and a context of 512 tokens."""
    with llama_server(ollama_process.file_of("smollm2:135m"), llama_log(), 512) as url:
        yield url


@pytest.fixture(scope="session")
def small_gguf(downloaded):
    """The path of SmolLM2-135M in 8 bits, as text."""
    return str(gguf_models.converted(SMALL_MODEL))


@pytest.fixture(scope="session")
def vision_gguf(downloaded, tmp_path_factory):
    """SmolVLM-256M, with its `file` and its `projector`."""
    return gguf_models.without_tiles(gguf_models.smolvlm(), tmp_path_factory.mktemp("vision"))


@pytest.fixture(scope="session")
def tools_gguf(downloaded):
    """Granite 4.0 350M, with its `file`."""
    return gguf_models.granite()


@pytest.fixture(scope="session")
def vision_imported(ollama_process, vision_gguf):
    ollama_process.create("smolvlm:256m", vision_gguf.modelfile + ONE_THREAD)
    return "smolvlm:256m"


@pytest.fixture(scope="session")
def tools_imported(ollama_process, tools_gguf):
    ollama_process.create("granite4:350m", tools_gguf.modelfile + ONE_THREAD)
    return "granite4:350m"


@pytest.fixture
def ollama_vision(ollama, vision_imported):
    """The name of a model that sees pictures, in the real Ollama at OLLAMA_HOST."""
    return vision_imported


@pytest.fixture
def ollama_tools(ollama, tools_imported):
    """The name of a model that calls tools, in the real Ollama at OLLAMA_HOST."""
    return tools_imported


@pytest.fixture(scope="session")
def llama_vision_url(vision_gguf, llama_log):
    """The address of a real llama-server whose model sees pictures."""
    with llama_server(vision_gguf.file, llama_log(), projector=vision_gguf.projector) as url:
        yield url


@pytest.fixture(scope="session")
def llama_tools_url(tools_gguf, llama_log):
    """The address of a real llama-server whose model calls tools."""
    with llama_server(tools_gguf.file, llama_log()) as url:
        yield url


@pytest.fixture
def empty_hub_cache(tmp_path, monkeypatch):
    """Nothing is downloaded, and the hub is a scripted one."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    with ScriptedHub() as scripted:
        monkeypatch.setenv("HF_ENDPOINT", f"http://{scripted.address}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_TOKEN_PATH", str(tmp_path / "hub-token" / "token"))
        monkeypatch.delenv("HF_TOKEN", raising=False)
        monkeypatch.delenv("HF_HUB_ETAG_TIMEOUT", raising=False)
        monkeypatch.delenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", raising=False)
        yield scripted


@pytest.fixture
def new_computer(empty_hub_cache, tmp_path_factory, monkeypatch):
    """It has no Ollama and no models. Gives the home folder, where "ollama" is Ollama's."""
    home = tmp_path_factory.mktemp("user")
    for variable in ("HOME", "USERPROFILE", "PATH"):
        monkeypatch.setenv(variable, str(home))
    monkeypatch.setenv("OLLAMA_MODELS", str(home / "ollama"))
    monkeypatch.setattr("studio.backends.ollama.executable.USUAL_FOLDERS", ())
    return home


@pytest.fixture
def make_file(tmp_path):
    files = []

    def make(project):
        files.append(ProjectFile.create(tmp_path / f"project {len(files)}.evalstudio", project))
        return files[-1]

    yield make
    for file in files:
        file.close()


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in `tmp_path`, and gives its status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def command(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return command
