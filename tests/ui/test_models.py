import shutil
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel

from studio.backends.base import NO_TEMPLATE
from studio.backends.ollama import program as ollama_program
from studio.backends.ollama.installing import name_in
from studio.backends.servers import Server, Servers
from studio.core.control import JobControl
from studio.core.setup.model import Model, Settings
from studio.core.setup.model_names import plain_name
from studio.engine import hub
from studio.operations.probe import PROBES
from studio.operations.run import record
from studio.ui.models.model_row import ModelRow
from tests.support.loopback import free_port
from tests.support.projects import choice_project, choosing, echo_project, with_scenario
from tests.support.scripted_hub import REPO
from tests.support.scripted_ollama import ScriptedOllama, question, says


def test_a_download_is_stopped_resumed_ticked_and_deleted(user, server, on_models):
    on_models()
    server.stall_pull_at = 400_000_000
    user.click("Download a model…")
    user.sees("Fits in memory")
    user.click("Download gemma3:1b")
    user.sees("400 MB of 800 MB")
    user.click("Stop")
    user.sees("The download of gemma3:1b is not finished")
    server.stall_pull_at = None
    on_models()  # in another project too
    user.click("Resume")
    user.sees("gemma3:1b is ready")
    assert (server.pulls, [m.spec for m in user.project.models]) == (
        [0, 400_000_000],
        ["ollama:gemma3:1b"],
    )
    user.sees("800 MB on disk")
    user.click("Delete gemma3:1b from the disk")
    user.press("Return")
    assert (user.dialog, user.window.bench.job.busy) == (None, False)
    user.click("Delete gemma3:1b from the disk")
    user.click("Delete")
    user.sees("Not installed")
    assert "gemma3:1b" not in server.models


def test_an_unfinished_built_in_model_shows_its_size_and_can_be_deleted(
    user, empty_hub_cache, on_models
):
    empty_hub_cache.files["model.safetensors"] = bytes(30_000_000)
    empty_hub_cache.stall_on, empty_hub_cache.stall_at = "model.safetensors", 22_000_000
    on_models(echo_project(models=(f"builtin:{REPO}",)))
    user.click("Download tiny")
    user.sees("Download 30 MB?")
    user.click("Download")
    user.wait_until(lambda: hub.bytes_held(REPO) > 20_000_000)
    user.click("Stop")
    user.sees("Partly downloaded · 21 MB")
    user.click("Resume tiny")
    user.sees("the remaining 9")
    user.click("Cancel")
    user.click("Delete tiny from the disk")
    user.click("Delete")
    user.find("Download tiny")
    assert not hub.blobs_folder(REPO).parent.exists()


@pytest.mark.parametrize(
    "name", ["~nobody-here/model", "x" * 300, "/" + "x" * 300, "a\0b"], ids=len
)
def test_a_name_that_the_system_cannot_look_up_is_no_bug(user, server, on_models, name):
    user.window.preferences.add_known_models([f"builtin:{name}"])
    on_models(echo_project(models=(f"builtin:{name}",)))
    info = user.window.bench.library.info(f"builtin:{name}")
    assert (info.size, info.removable) == (None, False)


def test_a_model_that_is_helped_from_elsewhere_says_so(user, server, on_models, monkeypatch):
    on_models(echo_project(models=("ollama:alpha", "ollama:beta")))
    assert "Leaves this computer" not in user.text()
    monkeypatch.setattr("studio.ui.state.library.is_this_computer", lambda address: False)
    with ScriptedOllama() as other:
        del other.models["beta:latest"]
        helper = Server("ollama", f"http://{other.address}", shares_work=True)
        user.window.bench.library.connect_to(Servers(added=(helper,)))
        user.settle()
        rows = {
            row.tick.accessibleName(): row
            for row in user.page.findChildren(ModelRow)
            if row.tick.isChecked()
        }
        assert {
            name: any(
                each.isVisible() and "Leaves" in each.text() for each in row.findChildren(QLabel)
            )
            for name, row in rows.items()
        } == {"alpha": True, "beta": False}


def test_the_sidebar_does_not_tick_models_that_cannot_be_used(user, server, on_models):
    on_models(echo_project(models=("ollama:alpha", "ollama:absent")))
    assert user.find("Models").accessibleDescription() == "absent: not installed."
    user.click("absent")
    user.settle()
    assert user.find("Models").accessibleDescription() == "Ready"


def test_settings_for_writing_are_left_out_where_nothing_is_written(user, server, on_models):
    on_models(with_scenario(echo_project(), answer=choosing("likelihood")))
    user.sees("Each case is asked once")
    shown = [name for name in ("Repeats", "Length limit", "Context size") if user.all_named(name)]
    assert shown == ["Context size"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("nonsense", "no model called “nonsense”"),
        ("https://ollama.com/library/broken", "goes on where it stopped"),
    ],
)
def test_a_download_that_fails_says_why(user, server, on_models, name, words):
    on_models()
    user.click("Download a model…")
    user.fill("Name of the model", f"{name}\n")
    user.sees(words)
    assert user.project.models == ()


def test_what_a_model_is_shows_and_an_embedding_model_cannot_be_ticked(user, server, on_models):
    details = {"parameter_size": "7.6B", "quantization_level": "Q4_K_M"}
    server.models["alpha:latest"] |= {"size": 10**13, "details": details}
    server.capabilities = {"alpha:latest": ["completion", "thinking"], "beta:latest": ["embedding"]}
    on_models()
    user.sees("Can think\n4-bit · Reads about 6,100 words at once")
    for words in ("Too large", "Writes no text"):
        user.sees(words)
    assert [
        user.find(name, QAbstractButton).isEnabled() for name in ("alpha:latest", "beta:latest")
    ] == [True, False]


def test_a_model_can_use_its_own_sampling(user, server, on_models):
    on_models(echo_project(["one"], repeats=1))
    assert "its maker" not in user.text()
    user.choose("Pick words in its maker's own way", "More for this model")
    user.sees("settings that its maker gave it")
    user.run()
    assert "top_k" not in server.chats[0]["options"]
    user.choose("Undo change setting")
    assert not user.project.models[0].settings.own_sampling


@pytest.mark.parametrize(
    ("can", "family", "entries", "words"),
    [([], "llama", 1, "would be the same"), (["thinking"], "gptoss", 2, "always thinks")],
)
def test_thinking_is_tried_only_where_it_can_be_switched(
    user, server, on_models, can, family, entries, words
):
    server.capabilities = ["completion", *can]
    server.models["alpha:latest"] |= {"details": {"family": family}}
    on_models(echo_project())
    user.click("More settings")
    user.choose("Thinking on and off", "Try several")
    user.sees(words)
    assert len(user.project.models) == entries


def test_a_folded_setting_is_on_view_when_it_is_not_at_its_default(user, server, on_models):
    for context in (4096, 512):
        model = Model("ollama:alpha:latest", settings=Settings(context=context))
        on_models(replace(echo_project(), models=(model,)))
        assert ("Context size" in user.text()) == (context == 512)


def test_a_project_for_ollama_says_how_to_do_without_it_and_how_to_get_it(
    user, on_models, new_computer
):
    on_models(echo_project(models=("ollama:alpha",)))
    user.sees("the built-in models run without it")
    assert user.find("Open ollama.com")


def test_a_stopped_ollama_is_started_and_given_a_gguf_file(
    user, on_models, ollama_process, tools_gguf, monkeypatch, tmp_path
):
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{free_port()}")
    for name, value in (
        ("HOME", tmp_path),
        ("OLLAMA_MODELS", tmp_path / "models"),
        ("OLLAMA_NO_CLOUD", 1),
    ):
        monkeypatch.setenv(name, str(value))
    shutil.copy(ollama_process.file_of("smollm2:135m"), tmp_path / "My Model.gguf")
    (tmp_path / "fake.gguf").write_text("<html>")
    on_models()
    try:
        user.click("Start Ollama")
        user.sees("It has no models yet", 90)
        for name, words in (
            ("fake.gguf", "not a model file"),
            ("My Model.gguf", "my-model is ready"),
        ):
            user.click("Add a model file…")
            user.give_path(tmp_path / name)
            user.click("Add")
            user.sees(words, 90)
        user.sees("8-bit · Reads about")
        assert NO_TEMPLATE not in user.text()

        user.click("Add a model file…")
        user.give_path(tools_gguf.file)
        user.click("Add")
        user.sees("Ollama gave it no chat template", 90)
        user.click("Run it in this app")
        user.sees(f"{plain_name(tools_gguf.file.name)} is ready")
        user.sees(NO_TEMPLATE)
        specs = [model.spec for model in user.project.models]
        assert specs == ["ollama:my-model:latest", f"llama:{tools_gguf.file}"]
    finally:
        ollama_program.stop_started()


def test_a_server_is_added_tested_and_used_with_its_key_in_the_keyring(
    user, openai, on_models, ring, tmp_path
):
    openai.key = "sk-secret"
    on_models()
    user.click("More ways to run models")
    user.click("Add a server…")
    user.pick("Kind of server", "vLLM")
    for address, words in (
        (f"127.0.0.1:{free_port()}", "is not answering"),
        ("no such thing", "not a server's address"),
        (openai.address, "wants a key"),
    ):
        user.fill("Address", address)
        user.click("Test connection")
        user.sees(words)
    user.pick("Key", "A key, kept")
    user.fill("The key", "sk-secret")
    user.click("Test connection")
    user.sees("It works, and has 1 model: “org/alpha”")
    user.click("Add")
    user.click("alpha")
    user.run()
    user.sees("alpha scores 1.00")
    assert list(ring.values()) == ["sk-secret"]
    assert [p for p in tmp_path.rglob("*") if p.is_file() and b"sk-secret" in p.read_bytes()] == []
    user.click("Models")
    user.click("Settings of vLLM")
    user.click("Remove")
    user.sees("Not contacted")
    assert ring == {}


def test_someone_elses_server_is_not_contacted_until_the_user_agrees(user, openai, on_models):
    project = echo_project(models=(openai.spec,))
    on_models(project)
    user.sees("Not contacted")
    user.click("Cases")
    for button in ("Try this case", "Run"):
        user.click(button)
        user.sees(openai.url)
        user.click("Cancel")
    user.settle()
    assert openai.paths == []
    user.click("Run")
    user.click("Allow")
    user.sees("is finished")


def test_the_first_probe_after_allowing_a_server_uses_it(user, openai, make_file):
    project = choice_project(models=(openai.spec,))
    file = make_file(project)
    allowed = Servers().with_added(Server("openai", openai.url))
    record.run(file, project, project, allowed, JobControl(), lambda progress: None)
    user.open(file)
    user.click("Test the test")
    user.click(PROBES["shuffle"].title)
    user.click("Allow")
    user.sees("Run 2 is finished: 3 new answers.")


def test_the_settings_of_a_server_do_not_shrink_while_typing(user, server, on_models):
    on_models()
    user.click("Settings of Ollama")
    form = user.dialog
    opened = form.size()
    user.fill("Address", server.address)
    assert form.size() == opened
    assert opened.height() == form.layout().totalHeightForWidth(opened.width())
    form.resize(larger := opened * 1.5)
    user.press("Backspace")
    assert form.size() == larger


def test_a_sweep_is_one_step_and_results_plot_it(user, server, on_models):
    server.reply = lambda body: says(
        question(body) if body["options"]["temperature"] < 0.5 else "no"
    )
    on_models(replace(echo_project(), models=(Model("ollama:alpha:latest"),)))
    user.click("More settings")
    user.choose("Variety…", within="Try several")
    user.click("Add")
    assert sorted(model.settings.temperature for model in user.project.models) == [0, 0.4, 0.7, 1]
    user.press("Ctrl+Z")
    assert len(user.project.models) == 1
    user.press("Ctrl+Y")
    user.fill("Length limit", "20\t")
    user.click("Use for all models")
    assert len({model.settings for model in user.project.models}) == 4
    assert {model.settings.max_tokens for model in user.project.models} == {20}
    user.click("Remove alpha:latest (variety 1) from this project")
    assert (len(user.project.models), "alpha:latest" in server.models) == (3, True)
    user.press("Ctrl+Z")
    assert not user.all_named("Stop when it is clear")  # which takes more repeats
    user.fill("Repeats", "20\t")
    user.click("Stop when it is clear")
    user.fill("Repeats", "2\t")
    user.run()
    user.sees("24 new answers")
    user.tab("Settings")
    [line] = user.chart("Score against variety").series
    assert [(point.x, point.y) for point in line] == [(0, 1), (0.4, 1), (0.7, 0), (1, 0)]


def test_a_server_that_moves_takes_its_models_along_and_one_that_stays_away_is_skipped(
    user, server, openai, on_models, monkeypatch
):
    monkeypatch.setattr("studio.running.worker.SECONDS_BETWEEN_RETRIES", 0.05)
    old = f"127.0.0.1:{free_port()}"
    on_models(echo_project(models=(f"openai:org/alpha@http://{old}/v1", "ollama:beta")))
    user.click("Allow…")
    user.pick("Key", "A key from")
    user.fill("Name of the environment variable", "gsk_secret\n")
    user.sees("not the key itself")
    user.pick("Key", "No key")
    user.click("Allow")
    user.click(f"Settings of {old}")
    user.fill("Address", f"{openai.address}\n")
    assert user.project.models[0].spec == openai.spec

    openai.reply = lambda body: openai.stop_listening() or []
    user.click("Run")
    user.sees("waiting for a server")
    user.click("Go on without it")
    user.sees("6 new answers, 6 failed")


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("https://ollama.com/library/gemma3/tags", "gemma3"),
        ("https://huggingface.co/a/b-GGUF/tree/main", "huggingface.co/a/b-GGUF"),
        ("hf.co/a/b?show_file_info=x.gguf", "hf.co/a/b"),
        ("ollama run qwen3:8b", "qwen3:8b"),
    ],
)
def test_a_pasted_address_names_its_model(typed, name):
    assert name_in(typed) == name
