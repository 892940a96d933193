"""Uses an installed Eval Studio, with no network. Run it with the installed Python:

    PYTHON accept.py LAUNCHER MODELS SCRATCH [CHECK…]

LAUNCHER is the `eval-studio` command, and MODELS is a folder from `fetch_models.py`.
"""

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
from contextlib import closing
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
sys.path.append(str(CHECKOUT))  # last, so that `studio` is the installed one

import psutil  # noqa: E402

import studio  # noqa: E402
from tests.support.scripted_ollama import HANG, question  # noqa: E402
from tests.support.scripted_openai import ScriptedOpenAi, streams  # noqa: E402

LAUNCHER, MODELS, SCRATCH = (Path(word).absolute() for word in sys.argv[1:4])
ANSWERS = "SELECT run_id, text FROM results JOIN answers ON answers.id = answer_id ORDER BY 1, 2"
SHEET = "city;country\nMalmö;Sweden\nŁódź;Poland\nOslo;Norway\nRome;Italy\n"


def command(*words, status=0):
    done = subprocess.run([LAUNCHER, *words], capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == status, (words, done.returncode, done.stderr[-2000:])
    return done.stdout.decode(errors="replace")


def new_project(name):
    Path("cities.csv").write_text(SHEET, encoding="utf-8")
    path = Path(f"{name}.evalstudio").absolute()
    columns = ("--ask", "city", "--expect", "country", "--kind", "label")
    command("new", path, "--table", "cities.csv", *columns)
    return path


def counts(*words):
    report = json.loads(command("run", *words, "--json"))
    return report["generated"], report["reused"], report["failed"]


def every_module_imports():
    assert Path(studio.__file__).is_relative_to(sys.prefix)
    for module in pkgutil.walk_packages(studio.__path__, "studio."):
        # The engine's programs start when they are imported, and the later checks run them.
        if not module.name.startswith(("studio.__main__", "studio.engine.child.")):
            importlib.import_module(module.name)


def the_window_opens_the_examples():
    subprocess.run([sys.executable, CHECKOUT / "tests/support/installed.py"], check=True)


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
    command("export", project, out)
    before = out.read_bytes()
    with out.open("rb"):
        command("export", project, out, status=2 if os.name == "nt" else 0)
    assert out.read_bytes() == before


def a_gguf_model_answers():
    model = shutil.copy(MODELS / "small.gguf", Path("små modell.gguf").absolute())
    assert counts(new_project("gguf"), "--model", f"llama:{model}") == (4, 0, 0)
    left = psutil.wait_procs(
        [
            each
            for each in psutil.process_iter(["exe"])
            if each.pid != os.getpid() and each.info["exe"] == psutil.Process().exe()
        ],
        timeout=10,
    )[1]
    assert not left


def bertscore_is_computed():
    pairs = "answer,expected\nThe cat sat.,The cat sat.\nTaxes rose.,The cat sat.\n"
    Path("pairs.csv").write_text(pairs)
    options = ("--metric", "bert-f", "--encoder", "distilbert-base-uncased")
    same, other = map(json.loads, command("score", "pairs.csv", *options).splitlines())
    assert same["score"] == 1
    assert 0 <= other["score"] < 0.8


CHECKS = (
    every_module_imports,
    the_window_opens_the_examples,
    files_of_every_kind_are_read,
    released_formats_open_whole,
    a_killed_run_carries_on,
    a_file_that_is_open_elsewhere_is_not_lost,
    a_gguf_model_answers,
    bertscore_is_computed,
)


def main():
    sys.stdout.reconfigure(errors="backslashreplace")  # Windows cannot print every path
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
        for check in CHECKS:
            if sys.argv[4:] and check.__name__ not in sys.argv[4:]:
                continue
            try:
                check()
                print("passed:", check.__name__, flush=True)
            except Exception:
                failed = True
                print("FAILED:", check.__name__, traceback.format_exc(), flush=True)
    return failed


sys.exit(main())
