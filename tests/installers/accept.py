"""Uses an installed Eval Studio, with no network. Run it with the installed Python:

    PYTHON accept.py LAUNCHER MODELS SCRATCH [--except] [CHECK…]

LAUNCHER is the `eval-studio` command, and MODELS is a folder from `fetch_models.py`.
On Windows, the variable NETWORK_SHARE names a folder such as \\\\server\\share.
"""

import ast
import ctypes
import importlib
import json
import os
import pkgutil
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
import traceback
from contextlib import closing, suppress
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
sys.path.append(str(CHECKOUT))  # last, so that `studio` is the installed one

import psutil  # noqa: E402

import studio  # noqa: E402
from studio.core.system.bundled import INSTALLER_MARKER  # noqa: E402
from studio.store.sqlite_uri import sqlite_uri  # noqa: E402
from tests.support.loopback import free_port  # noqa: E402
from tests.support.scripted_ollama import HANG, question  # noqa: E402
from tests.support.scripted_openai import ScriptedOpenAi, streams  # noqa: E402

LAUNCHER, MODELS, SCRATCH = (Path(word).absolute() for word in sys.argv[1:4])
# The Python that runs the window. On Windows it has no console, and nor do its engines.
WINDOWED_PYTHON = Path(sys.prefix, "pythonw.exe") if os.name == "nt" else sys.executable
WINDOWED = (WINDOWED_PYTHON, "-m", "studio") if os.name == "nt" else (LAUNCHER,)
ANSWERS = "SELECT run_id, text FROM results JOIN answers ON answers.id = answer_id ORDER BY 1, 2"
QT_PLATFORMS = {"linux": ["qxcb"], "win32": ["qwindows"], "darwin": ["qcocoa"]}
SHEET = "city;country\nMalmö;Sweden\nŁódź;Poland\nOslo;Norway\nRome;Italy\n"


def command(*words, status=0, program=(LAUNCHER,)):
    """Returns the output, or the error output of a command that is meant to fail."""
    done = subprocess.run([*program, *words], capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == status, (words, done.returncode, done.stderr[-2000:])
    return (done.stderr if status else done.stdout).decode()


def new_project(name):
    Path("cities.csv").write_text(SHEET, encoding="utf-8")
    path = Path(f"{name}.evalstudio").absolute()
    columns = ("--ask", "city", "--expect", "country", "--kind", "label")
    command("new", path, "--table", "cities.csv", *columns)
    return path


def counts(*words):
    report = json.loads(command("run", *words, "--json", program=WINDOWED))
    return report["generated"], report["reused"], report["failed"]


def stored_answers(project):
    with closing(sqlite3.connect(project)) as db:
        return db.execute(ANSWERS).fetchall()


def still_running(pids):
    processes = []
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            processes.append(psutil.Process(pid))
    left = psutil.wait_procs(processes, timeout=10)[1]
    return [each for each in left if each.status() != psutil.STATUS_ZOMBIE]


def every_module_imports():
    assert Path(studio.__file__).is_relative_to(sys.prefix)
    assert INSTALLER_MARKER.exists()
    for module in pkgutil.walk_packages(studio.__path__, "studio."):
        # The engine's programs start when they are imported, and the later checks run them.
        if not module.name.startswith(("studio.__main__", "studio.engine.child.")):
            importlib.import_module(module.name)


def lazy_imports_work():
    """Trimming must leave what a function imports when it is called, and what Qt's plugins need."""
    from PySide6.QtCore import QLibraryInfo, QPluginLoader

    for file in Path(studio.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom) and node.col_offset:
                exec(ast.unparse(node), {})
    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    for name in ("qsvg", "qsvgicon", "qjpeg", "qoffscreen", *QT_PLATFORMS[sys.platform]):
        [file] = plugins.glob(f"*/*{name}.*")
        assert (loader := QPluginLoader(str(file))).load(), loader.errorString()


def the_window_opens_the_examples():
    command(CHECKOUT / "tests/support/installed.py", program=[WINDOWED_PYTHON])


def a_double_click_opens_a_project():
    """As the system does it: with no console, so that Windows gives it no output to write to."""
    project, home = new_project("clicked"), Path(os.environ["EVAL_STUDIO_HOME"])
    settings, deadline = home / "preferences.ini", time.monotonic() + 120
    detached = getattr(subprocess, "DETACHED_PROCESS", 0)
    with subprocess.Popen([*WINDOWED, project], creationflags=detached) as app:
        try:
            while not (settings.exists() and project.name.encode() in settings.read_bytes()):
                assert app.poll() is None
                assert time.monotonic() < deadline, "It is not among the recent projects."
                time.sleep(1)
        finally:
            app.terminate()
    assert not (home / "errors.log").exists()


def any_text_reaches_a_pipe():
    """Windows gives a pipe a code page, such as cp1252, which lacks these letters."""
    name = "Łódź-試験"
    assert name in command("export", f"{name}.evalstudio", "a.yaml", status=2)
    with ScriptedOpenAi() as server:
        server.models[0]["id"] = name
        model = f"openai:{name}@{server.url}"
        assert name in command("run", new_project("printed"), "--model", model)


def files_of_every_kind_are_read():
    import docx
    import pillow_heif
    import pyarrow.parquet
    from PIL import Image

    pyarrow.parquet.write_table(pyarrow.table({"q": ["Zoë"], "expected": ["a"]}), "a.parquet")
    assert json.loads(command("cases", "a.parquet"))
    pillow_heif.from_pillow(Image.new("RGB", (64, 64))).save("photo.heic")
    Image.new("RGB", (64, 64)).save("scan.pdf")
    letter = docx.Document()
    letter.add_paragraph("Dear Sir")
    letter.save("letter.docx")
    Path("files.csv").write_text("file:paper,expected\nphoto.heic,a\nscan.pdf,b\nletter.docx,c\n")
    command("new", "files.evalstudio", "--from", "invoices", "--cases", "files.csv")
    command("export", "files.evalstudio", "files.yaml")
    assert len(list(Path().glob("files*/*"))) == 3


def released_formats_open_whole():
    for number in (1, 2):
        path = Path(f"format {number}.evalstudio")
        with closing(sqlite3.connect(path)) as db:
            db.executescript((CHECKOUT / f"tests/reference/format-{number}.sql").read_text("utf-8"))
            before = db.execute(ANSWERS).fetchall()
        command("export", path, path.with_suffix(".xlsx"))
        with closing(sqlite3.connect(path)) as db:
            after = db.execute(ANSWERS).fetchall()
            assert db.execute("PRAGMA user_version").fetchone()[0] > number
        assert before
        assert after == before


def a_killed_run_carries_on():
    project, waiting = new_project("killed"), threading.Event()

    def two_answers(body):
        if len(server.chats) <= 2:
            return streams('"Sweden"')
        waiting.set()
        return [HANG]

    with ScriptedOpenAi() as server:
        server.reply = two_answers
        options = ("--model", server.spec, "--parallel", "1")
        with subprocess.Popen([sys.executable, "-m", "studio", "run", project, *options]) as run:
            assert waiting.wait(300)
            time.sleep(3)  # answers are stored in batches
            run.kill()
        server.reply = lambda body: streams('"Italy"')
        assert counts(project, *options) == (2, 2, 0)
        assert "Łódź" in " ".join(map(question, server.chats))
    for ending in ("pdf", "html", "xlsx", "yaml"):
        command("export", project, f"killed.{ending}")
    assert Path("killed.pdf").read_bytes().startswith(b"%PDF")


def a_file_that_is_open_elsewhere_is_not_lost():
    project, out = new_project("open"), Path("open.yaml")
    out.write_text("earlier")
    with out.open("rb"):
        said = command("export", project, out, status=2 if os.name == "nt" else 0)
    assert ("close it there" in said) == (os.name == "nt")
    assert (out.read_text("utf-8") == "earlier") == (os.name == "nt")
    assert not list(Path().glob(".*.part"))


def a_project_on_a_network_share_is_run():
    project = Path(os.environ["NETWORK_SHARE"], "Zoë's team.evalstudio")
    shutil.move(new_project("shared"), project)
    # Wine resolves a share to a drive, so the address that SQLite gets on Windows is tried too.
    assert project.drive.startswith("\\\\")
    with closing(sqlite3.connect(sqlite_uri(project, "rw"), uri=True)) as db:
        assert db.execute("SELECT count(*) FROM cases").fetchone() == (4,)
    with ScriptedOpenAi() as server:
        server.reply = lambda body: streams('"Italy"')
        assert counts(project, "--model", server.spec) == (4, 0, 0)
        assert counts(project, "--model", server.spec) == (0, 4, 0)
    command("export", project, project.with_suffix(".xlsx"))


def ollama_opens_no_console_and_ends_with_the_app():
    shutil.copy(Path(__file__).with_name("stand_in_ollama.py"), "serve")  # for `python serve`
    app = (
        "import sys; from studio.backends.ollama.program import JobControl, start;"
        "start(*sys.argv[1:], JobControl())"
    )
    words = ("-c", app, sys.executable, f"127.0.0.1:{free_port()}")
    subprocess.run([WINDOWED_PYTHON, *words], check=True)
    started = json.loads(Path("started.json").read_bytes())
    assert not started["console_window"]
    assert not still_running(started["processes"])


def a_gguf_model_answers():
    project = new_project("gguf")
    model = shutil.copy(MODELS / "small.gguf", Path("små modell.gguf").absolute())
    engines = set()
    with subprocess.Popen([*WINDOWED, "run", project, "--model", f"llama:{model}"]) as run:
        app = psutil.Process(run.pid)
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                engines |= {each.pid for each in app.children(recursive=True)}
            time.sleep(0.2)
    assert run.returncode == 0
    assert len(stored_answers(project)) == 4
    assert all(json.loads(text) for _, text in stored_answers(project))
    assert len(engines) >= 2  # llama.cpp and its supervisor
    assert not still_running(engines)


def a_transformers_model_answers():
    project, model = new_project("torch"), "builtin:HuggingFaceTB/SmolLM2-135M-Instruct"
    assert counts(project, "--model", model, "--limit", "1") == (1, 0, 0)
    assert all(json.loads(text) for _, text in stored_answers(project))


def bertscore_and_the_other_metrics_are_computed():
    pairs = "answer,expected\nThe cat sat.,The cat sat.\nTaxes rose.,The cat sat.\n"
    Path("pairs.csv").write_text(pairs)
    metrics = ("bert-f", "rouge-l", "bleu", "edit")
    options = (*(f"--metric={name}" for name in metrics), "--encoder=distilbert-base-uncased")
    same, other = map(json.loads, command("score", "pairs.csv", *options).splitlines())
    for name in metrics:
        assert 0 <= other["metrics"][name] < 0.9 < same["metrics"][name], name


CHECKS = (
    every_module_imports,
    lazy_imports_work,
    the_window_opens_the_examples,
    a_double_click_opens_a_project,
    any_text_reaches_a_pipe,
    files_of_every_kind_are_read,
    released_formats_open_whole,
    a_killed_run_carries_on,
    a_file_that_is_open_elsewhere_is_not_lost,
    *([a_project_on_a_network_share_is_run] if os.name == "nt" else []),
    ollama_opens_no_console_and_ends_with_the_app,
    a_gguf_model_answers,
    a_transformers_model_answers,
    bertscore_and_the_other_metrics_are_computed,
)


def chosen_checks(words):
    by_name = {check.__name__: check for check in CHECKS}
    named = [by_name[word] for word in words if word != "--except"]
    return (
        [each for each in CHECKS if each not in named] if "--except" in words else named or CHECKS
    )


def main():
    sys.stdout.reconfigure(errors="backslashreplace")  # Windows cannot print every path
    if os.name == "nt":  # Wine starts its desktop on demand, which would keep a child's pipes open
        ctypes.windll.user32.GetDesktopWindow()
    folder = SCRATCH / "Zoë's work 試験"
    folder.mkdir(parents=True)
    os.chdir(folder)
    os.environ.update(
        EVAL_STUDIO_HOME=str(folder / "home"),
        HF_HUB_CACHE=str(MODELS / "hub"),
        HF_HUB_OFFLINE="1",
        OLLAMA_MODELS=str(folder / "no models"),
    )
    failed = False
    with ScriptedOpenAi() as not_ollama:  # so that the user's own Ollama is never reached
        os.environ["OLLAMA_HOST"] = not_ollama.address
        for check in chosen_checks(sys.argv[4:]):
            try:
                began = time.monotonic()
                check()
                print(f"passed: {check.__name__} ({time.monotonic() - began:.0f} s)", flush=True)
            except Exception:
                failed = True
                print("FAILED:", check.__name__, traceback.format_exc(), flush=True)
    return failed


sys.exit(main())
