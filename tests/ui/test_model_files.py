"""Getting, finding and running GGUF models in the window, on a computer without Ollama."""

import shutil
import sys
from pathlib import Path

import pytest

from studio.backends.llama.suggested import SUGGESTED
from studio.core.setup.model import Model
from studio.core.setup.model_names import plain_name
from studio.engine import hub
from studio.ui.models.model_row import ModelRow
from tests.support.gguf_folders import header_only, in_ollama, write
from tests.support.projects import echo_project
from tests.support.scripted_ollama import ScriptedOllama

pytestmark = pytest.mark.usefixtures("new_computer")

SMALLEST, SEEING = list(SUGGESTED)[:2]
MESSAGES = {
    "billing": ("I was charged twice", "My invoice is wrong", "Refund the extra fee"),
    "delivery": ("My parcel has not arrived", "Where is my package?", "The courier is late"),
}


def rows(user):
    found = (user.dialog or user.page).findChildren(ModelRow)
    return [row.tick.accessibleName() for row in found if row.isVisible()]


def test_a_new_user_gets_a_verdict_on_two_models(
    user, small_gguf, tools_gguf, empty_hub_cache, tmp_path
):
    """One model is downloaded, under a suggested one's name, and the other is a file."""
    assert shutil.which("ollama") is None
    repo, file = hub.split_gguf_name(SMALLEST)
    empty_hub_cache.models[repo] = {file: Path(small_gguf).read_bytes()}
    lines = (f"{text},{team}" for team, texts in MESSAGES.items() for text in texts)
    (tmp_path / "inbox.csv").write_text("\n".join(["Message,Team", *lines]))

    user.click("Start from my spreadsheet")
    user.give_path(tmp_path / "inbox.csv")
    user.sees("6 cases. Each answer is one of 2 labels")
    user.click("Next: choose models")
    user.click(plain_name(SMALLEST))
    assert set(rows(user)) <= set(map(plain_name, SUGGESTED))
    assert "Ollama" not in user.text()
    user.click("Use a model file…")
    user.give_path(tmp_path / "inbox.csv")
    user.sees("inbox.csv is not a model file")
    user.click("Use a model file…")
    user.give_path(tools_gguf.file)
    assert user.find(plain_name(tools_gguf.file.name)).isChecked()
    user.click("Run")
    user.sees(f"{plain_name(SMALLEST)} (4-bit), 145 MB")
    job, glimpses = user.window.bench.job, set()
    job.progressed.connect(lambda: glimpses.add(job.progress.text))
    user.click("Download")
    user.sees("is finished: 12 new answers.", 180)
    user.settle()
    assert any(glimpses)
    assert all(text.count('"') <= 2 for text in glimpses)  # one answer at a time

    assessment = user.window.bench.review.now.assessment
    assert [each.name for each in assessment.figures.entrants] == [
        plain_name(SMALLEST),
        plain_name(tools_gguf.file.name),
    ]
    user.sees(assessment.verdict.headline)
    assert "llama:" not in user.text()


def test_a_download_with_its_projector_is_stopped_resumed_ticked_and_deleted(
    user, empty_hub_cache, on_models
):
    repo, file = hub.split_gguf_name(SEEING)
    name = plain_name(file)
    empty_hub_cache.models[repo] = {
        file: header_only(size=30_000_000),
        file.replace("Q4_K_M", "Q8_0"): b"another size",
        "mmproj-F16.gguf": header_only("clip", size=2_000_000),
    }
    empty_hub_cache.stall_on, empty_hub_cache.stall_at = file, 22_000_000
    on_models()
    user.click(f"Download {name}")
    user.sees("Download 32 MB?")
    user.click("Download")
    user.sees("23 MB of 32 MB · downloading Qwen")
    user.click("Stop")
    user.sees("Partly downloaded (1.9 GB in all)")
    empty_hub_cache.stall_on = None
    user.click(f"Resume {name}")
    user.click("Download")
    user.sees(f"{name} is ready, and ticked")
    user.sees("32 MB · Sees pictures\n4-bit")
    assert empty_hub_cache.starts[file] > 20_000_000
    assert [model.spec for model in user.project.models] == [f"llama:{SEEING}"]
    user.click(f"Delete {name} from the disk")
    user.click("Delete")
    user.find(f"Download {name}")
    assert hub.bytes_held(repo) == 0


def test_a_pasted_page_gives_its_usual_file(user, empty_hub_cache, on_models):
    files = {f"m-{size}.gguf": header_only() + size.encode() for size in ("Q8_0", "Q4_K_M")}
    empty_hub_cache.models["someone/m-GGUF"] = files
    on_models()
    user.click("Download another…")
    user.type("example/tiny\n")
    user.sees("example/tiny has no model file")
    user.click("Download another…")
    user.type("https://huggingface.co/someone/m-GGUF/tree/main\n")
    user.click("Download")
    user.sees("m is ready")
    assert empty_hub_cache.fetched == ["m-Q4_K_M.gguf"]


def test_a_restricted_model_says_how_to_give_a_token(user, empty_hub_cache, on_models):
    empty_hub_cache.models["someone/m-GGUF"] = {"m.gguf": header_only()}
    empty_hub_cache.token = "hf_right"
    on_models()

    def download():
        user.click("Download another…")
        user.type("someone/m-GGUF/m.gguf\n")

    download()
    user.sees("paste it under File › Advanced › Sign In to Hugging Face")
    for token, reply in (("hf_wrong", "did not accept the"), ("hf_right", "are signed in")):
        user.choose("Sign In to Hugging Face…")
        user.type(f"{token}\n")
        user.sees(reply)
    download()
    user.click("Download")
    user.sees("m is ready")


def test_ollamas_models_are_listed_once_whether_it_runs_or_not(
    user, new_computer, on_models, monkeypatch
):
    in_ollama(new_computer / "ollama", "alpha:latest", header_only())
    on_models()
    user.sees("In Ollama's folder")
    assert rows(user).count("alpha:latest") == 1
    with ScriptedOllama() as running:
        monkeypatch.setenv("OLLAMA_HOST", running.address)
        on_models()
        assert rows(user).count("alpha:latest") == 1
        user.click("alpha:latest")
        assert user.project.models[0].spec == "ollama:alpha:latest"


def test_dropped_files_are_used_where_they_are_and_found_when_they_move(user, tmp_path, on_models):
    old, new = (write(tmp_path / folder / "tuned.gguf") for folder in ("old", "new"))
    user.drop(old)
    user.sees("You can now tick tuned in any project")
    user.click("Close")
    on_models()
    user.click("Cases")
    user.drop(new)
    user.settle()
    assert rows(user)[:2] == ["tuned (old)", "tuned (new)"]
    assert [model.spec for model in user.project.models] == [f"llama:{new}"]

    moved = new.rename(tmp_path / "better.gguf")
    user.click("Run")
    user.sees("There is no tuned.gguf in the folder “new”. It may have been moved")
    user.click("Go to Models")
    user.click("Find tuned (new)")
    user.give_path(moved)
    user.wait_until(lambda: user.project.models[0].spec == f"llama:{moved}")
    user.settle()
    assert user.find("better").isChecked()
    assert str(tmp_path) not in user.text()


def test_the_other_ways_to_run_models_are_folded_away(user, on_models):
    on_models()
    assert not user.all_named("Open ollama.com")
    assert set(rows(user)) <= set(map(plain_name, SUGGESTED))
    user.click("More ways to run models")
    user.sees("You do not need Ollama")
    user.find("Open ollama.com")
    user.find("Download SmolLM2-135M-Instruct")


def test_a_file_that_pytorch_refuses_is_switched_to_llama_cpp(user, make_file, tmp_path):
    path = write(tmp_path / "long.gguf", header_only(**{"rope.scaling.type": "linear"}))
    user.window.preferences.add_known_models([f"builtin:{path}"])
    user.open(make_file(echo_project(models=(f"builtin:{path}",))))
    user.click("Models")
    user.sees("Needs llama.cpp")
    user.click("Run long on llama.cpp")
    user.wait_until(lambda: [each.spec for each in user.project.models] == [f"llama:{path}"])


def test_a_file_without_a_chat_template_is_warned_of_before_a_run(user, make_file, tmp_path):
    path = write(tmp_path / "bare.gguf", header_only().replace(b"chat_template", b"another_field"))
    user.open(make_file(echo_project(models=(f"llama:{path}",))))
    user.click("Run")
    user.sees("bare has no chat template")
    user.find("Run anyway")


def test_a_model_that_was_kept_open_is_closed_once_it_is_idle(user, make_file, monkeypatch):
    closed = []
    monkeypatch.setattr("studio.ui.state.library.IDLE_MILLISECONDS", 10)
    user.open(make_file(echo_project()))
    backends = user.window.bench.library.open_backends()
    with backends.in_use:
        monkeypatch.setattr(backends.of(Model("llama:m")), "close", lambda: closed.append(True))
        backends.close_if_idle()
        assert not closed
    user.wait_until(lambda: closed)


@pytest.mark.skipif(sys.platform != "linux", reason="Only there does Downloads follow HOME.")
def test_model_files_in_downloads_are_offered_unless_they_are_unfinished(
    user, new_computer, on_models
):
    write(new_computer / "Downloads" / "saved-Q8_0.gguf", header_only())
    write(new_computer / "Downloads" / "unfinished-Q8_0.gguf", b"")
    on_models()
    user.sees("In the folder “Downloads”")
    assert "saved" in rows(user)
    assert "unfinished" not in user.text()


def test_a_judge_that_needs_a_download_says_so(user):
    user.click("New project")
    user.click("Write a reply")
    user.click("Next: the rules")
    user.find("Rules")
    user.type("Be warm")
    user.click("Create")
    user.click("Scoring")
    user.settle()
    user.pick("Model that judges", f"{plain_name(SMALLEST)} (to download)")
    assert user.scenario.recipe.judge == f"llama:{SMALLEST}"
