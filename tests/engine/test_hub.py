import threading

import pytest

from studio.backends.builtin.catalogue import describe
from studio.core.control import JobControl
from studio.core.errors import Cancelled, StudioError
from studio.engine import hub
from tests.support.scripted_hub import REPO


def test_the_size_is_known_first_and_only_what_is_needed_is_fetched(empty_hub_cache):
    plan = hub.plan_download(REPO, JobControl())
    assert (plan.size, empty_hub_cache.fetched) == (3_000_004, [])
    assert hub.downloaded_folder(REPO) is None

    progress = []
    hub.download(plan, JobControl(), progress.append)
    assert sorted(empty_hub_cache.fetched) == ["config.json", "model.safetensors", "tokenizer.json"]
    assert progress == sorted(progress)
    assert progress[-1] == plan.size
    assert (hub.downloaded_folder(REPO) / "model.safetensors").stat().st_size == 3_000_000


@pytest.mark.timeout(40)
def test_a_stopped_download_does_not_count_as_done_and_can_be_finished(empty_hub_cache):
    empty_hub_cache.stall_on = "tokenizer.json"
    control = JobControl()
    stopper = threading.Thread(target=lambda: empty_hub_cache.stalled.wait() and control.stop())
    stopper.start()
    with pytest.raises(Cancelled):
        hub.download(hub.plan_download(REPO, JobControl()), control, print)
    stopper.join()
    assert hub.downloaded_folder(REPO) is None

    empty_hub_cache.stall_on = None
    rest = hub.plan_download(REPO, JobControl())
    assert "model.safetensors" not in rest.files
    hub.download(rest, JobControl(), print)
    assert hub.downloaded_folder(REPO)


@pytest.mark.parametrize("name", ["example/absent", "not a name"])
def test_an_unknown_model_is_explained(empty_hub_cache, name):
    with pytest.raises(StudioError, match="There is no model"):
        hub.plan_download(name, JobControl())


def test_a_model_in_another_format_is_explained(empty_hub_cache):
    empty_hub_cache.files = {"model.gguf": b"x"}
    with pytest.raises(StudioError, match="that file's address"):
        hub.plan_download(REPO, JobControl())


@pytest.mark.timeout(40)
def test_a_stopped_download_goes_on_within_a_file_and_can_be_deleted(empty_hub_cache):
    weights = bytes(range(256)) * 100_000
    empty_hub_cache.files["model.safetensors"] = weights
    empty_hub_cache.stall_on, empty_hub_cache.stall_at, control = (
        "model.safetensors",
        22_000_000,
        JobControl(),
    )
    with pytest.raises(Cancelled):
        hub.download(
            hub.plan_download(REPO, JobControl()),
            control,
            lambda done: done > 15_000_000 and control.stop(),
        )
    empty_hub_cache.stall_on = None
    hub.download(hub.plan_download(REPO, JobControl()), JobControl(), lambda done: None)
    assert empty_hub_cache.starts["model.safetensors"] > 10_000_000
    assert (hub.downloaded_folder(REPO) / "model.safetensors").read_bytes() == weights
    hub.remove(REPO)
    assert hub.downloaded_folder(REPO) is None


@pytest.mark.parametrize("no_links", ["0", "1"])
def test_large_weights_are_stored_once(empty_hub_cache, monkeypatch, no_links, request):
    if no_links == "0":
        request.getfixturevalue("symbolic_links")
    monkeypatch.setenv("HF_HUB_DISABLE_SYMLINKS", no_links)
    empty_hub_cache.files["model.safetensors"] = bytes(12_000_000)
    hub.download(hub.plan_download(REPO, JobControl()), JobControl(), lambda done: None)
    assert hub.downloaded_folder(REPO)
    assert empty_hub_cache.fetched.count("model.safetensors") == 1
    assert 12_000_000 < hub.bytes_held(REPO) < 12_100_000


def test_a_connection_that_breaks_is_resumed(empty_hub_cache):
    weights = empty_hub_cache.files["model.safetensors"] = bytes(range(256)) * 50_000
    empty_hub_cache.stall_on, empty_hub_cache.stall_at = "model.safetensors", 5_000_000
    empty_hub_cache.hang_up = True
    hub.download(hub.plan_download(REPO, JobControl()), JobControl(), lambda done: None)
    assert empty_hub_cache.starts["model.safetensors"] > 4_000_000
    assert (hub.downloaded_folder(REPO) / "model.safetensors").read_bytes() == weights


def test_another_programs_file_is_no_unfinished_download(empty_hub_cache):
    name = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    hub.blobs_folder(name).mkdir(parents=True)
    (hub.blobs_folder(name) / "onnx").write_bytes(bytes(20_000_000))
    assert not describe(name).removable
    (hub.blobs_folder(name) / f"weights{hub.UNFINISHED}").write_bytes(b"0")
    assert describe(name).description == "Partly downloaded (3.4 GB in all)"


def test_a_deletion_that_fails_says_so(empty_hub_cache, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied")

    hub.blobs_folder(REPO).mkdir(parents=True)
    monkeypatch.setattr(hub.shutil, "rmtree", refuse)
    with pytest.raises(StudioError, match="could not be deleted: Permission denied"):
        hub.remove(REPO)
