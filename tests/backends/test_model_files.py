"""Finding the GGUF files that are on this computer, and choosing among those on the hub."""

import json
import os
from types import SimpleNamespace

import pytest

from studio.backends.base import NO_TEMPLATE
from studio.backends.builtin.backend import Builtin
from studio.backends.llama.backend import Llama
from studio.backends.llama.catalogue import describe
from studio.backends.llama.discovery import listed_models, name_of_file
from studio.backends.llama.files import find_files
from studio.backends.llama.options import options_for
from studio.backends.llama.suggested import SUGGESTED
from studio.core.control import JobControl
from studio.core.errors import StudioError
from studio.core.setup.model import Model
from studio.core.setup.model_names import short_name
from studio.engine import hub
from studio.engine.gguf_file import read_header
from studio.engine.gguf_names import default_quantisation, projector_among
from tests.support.gguf_folders import header_only, in_ollama, write

pytestmark = pytest.mark.usefixtures("new_computer")


def names(*, downloadable):
    listed = (info for info in listed_models() if info.downloadable == downloadable)
    return [short_name(Model(info.spec).name) for info in listed]


@pytest.mark.parametrize(("gigabytes", "offered"), [(2, 2), (8, 4), (16, len(SUGGESTED))])
def test_the_suggestions_fit_the_memory_and_are_never_fewer_than_two(
    monkeypatch, gigabytes, offered
):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=gigabytes * 10**9))
    assert names(downloadable=True) == list(map(short_name, SUGGESTED))[:offered]


def test_other_programs_models_are_listed_once_each(new_computer):
    ollama, lm_studio = new_computer / "ollama", new_computer / ".lmstudio" / "models"
    for name in ("gemma:latest", "gemma:4b", "my-copy:latest"):
        blob = in_ollama(ollama, name, header_only())
    in_ollama(ollama, "embedder:latest", header_only(pooling_type=1))
    in_ollama(ollama, "broken:latest", b"GGUF")
    write(ollama / "manifests/registry.ollama.ai/library/huge/cloud", b'{"layers": null}')
    suggested = write(lm_studio / "someone" / "gemma" / "gemma-3-1b-it-Q4_K_M.gguf")
    for name in ("big-00001-of-00002.gguf", "big-00002-of-00002.gguf", "mmproj-F16.gguf"):
        write(lm_studio / "someone" / "big" / name)
    (lm_studio / "someone" / "gemma" / "linked.gguf").symlink_to(blob)

    assert names(downloadable=False) == ["gemma:4b", "big", "gemma-3-1b-it-Q4_K_M"]
    assert suggested.stem not in names(downloadable=True)
    assert not any(info.removable for info in listed_models())
    assert name_of_file(blob) == "ollama/gemma:4b"


def test_a_model_derived_in_ollama_does_not_stand_for_its_original(new_computer):
    ollama, system = new_computer / "ollama", {"mediaType": "application/vnd.ollama.image.system"}
    for name, *layers in (("acme:v1", system), ("base:latest",)):
        in_ollama(ollama, name, header_only(), *layers)
    for name, layer in (("mine:v1", system | {"from": "qwen:latest"}), ("qwen:latest", system)):
        in_ollama(ollama, name, header_only("qwen"), layer)
    assert names(downloadable=False) == ["base:latest", "qwen:latest"]
    assert "without the instructions" in describe("ollama/acme:v1").description
    assert describe("ollama/base").description == "In Ollama's folder"


def test_a_files_identity_is_its_contents_and_its_projector_counts_only_for_pictures(tmp_path):
    def versions(path):
        arguments = (str(path), JobControl())
        return Llama().identity(*arguments), Llama().computation_versions(*arguments)

    weights = header_only(size=5_000_000)
    tuned = weights[:3_000_000] + b"\1" * 30_000 + weights[3_030_000:]
    one = write(tmp_path / "a" / "model.gguf", weights)
    other = write(tmp_path / "b" / "model.gguf", tuned)
    for path in (one, other):
        os.utime(path, (1, 1))
    identity, _ = versions(one)
    assert versions(other)[0] != identity
    assert versions(write(tmp_path / "copy.gguf", weights)) == (identity, {})
    seen = []
    for size in (200, 300):
        write(one.with_name("mmproj-F16.gguf"), header_only("clip", size))
        seen.append(versions(one))
    assert seen[0][0] == seen[1][0] == identity
    assert seen[0][1]["pictures"] != seen[1][1]["pictures"]


@pytest.mark.usefixtures("symbolic_links")
def test_deleting_a_model_leaves_all_else_in_its_repository(empty_hub_cache, tmp_path):
    blobs = hub.blobs_folder("me/m")
    snapshot = blobs.with_name("snapshots") / ("a" * 40)
    others = [write(snapshot / name) for name in ("model.safetensors", "lora/adapter.bin")]
    projector = write(snapshot / "mmproj-F16.gguf", header_only("clip"))
    blob, outside = write(blobs / "abc"), write(tmp_path / "mine.gguf")
    (snapshot / "m-Q4_K_M.gguf").symlink_to(blob)
    (snapshot / "m-Q8_0.gguf").symlink_to(outside)
    unfinished = write(blobs / f"def{hub.unfinished_suffix(['m-Q6_K.gguf'])}")
    assert describe("me/m/m-Q6_K.gguf").description == "Partly downloaded"
    assert not describe("me/m/m-Q2_K.gguf").removable

    Llama().remove("me/m/m-Q4_K_M.gguf", JobControl())
    assert (blob.exists(), projector.exists()) == (False, True)
    Llama().remove("me/m/m-Q8_0.gguf", JobControl())
    assert not list(snapshot.glob("*.gguf"))
    assert all(path.exists() for path in (*others, outside, unfinished))
    for path in others:
        path.unlink()
    Llama().remove("me/m/m-Q6_K.gguf", JobControl())
    assert not blobs.parent.exists()


def test_any_file_of_a_model_stands_for_all_of_them(tmp_path):
    files = ("m-00001-of-00002.gguf", "m-00002-of-00002.gguf", "mmproj-F16.gguf")
    paths = [write(tmp_path / name) for name in files]
    assert {name_of_file(path) for path in paths} == {str(paths[0])}
    assert find_files(str(paths[1])).paths == paths
    paths[1].unlink()
    with pytest.raises(StudioError, match=f"several files, and {files[1]} is missing"):
        name_of_file(paths[0])


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("page.gguf", b"<html>", "not a model file"),
        ("empty.gguf", b"", "not a model file"),
        ("cut.gguf", header_only()[:40], "damaged"),
        ("embedder.gguf", header_only(pooling_type=1), "writes no text"),
        ("mmproj-F16.gguf", header_only("clip"), "the part of a model that sees pictures"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, name, data, words):
    with pytest.raises(StudioError, match=words):
        name_of_file(write(tmp_path / name, data))


def test_a_fault_in_ollamas_folder_names_the_model_and_not_the_digest(new_computer):
    blob = in_ollama(new_computer / "ollama", "gemma:4b", b"GGUF")
    assert describe("ollama/gemma:4b").description.startswith("Ollama's file of gemma:4b is dam")
    blob.unlink()
    assert "lacks a file of gemma:4b" in describe("ollama/gemma:4b").description


def test_a_publishers_extra_files_are_not_taken_for_models():
    files = ["mtp-g-it.gguf", "imatrix.gguf", "mmproj-BF16.gguf", "mmproj-F16.gguf"]
    assert default_quantisation(files) is None
    files += ["g-it-BF16.gguf", "g-it-Q8_0.gguf", "g-it-UD-Q4_K_XL.gguf", "g-it-Q4_K_M.gguf"]
    assert projector_among(files, files[-1]) == "mmproj-F16.gguf"
    assert [default_quantisation(files[:n]) for n in range(5, 9)] == files[4:]


def test_the_command_line_lists_them(cli, new_computer):
    in_ollama(new_computer / "ollama", "alpha:latest", header_only())
    path = write(new_computer / ".lmstudio" / "models" / "a" / "b" / "c.gguf")
    status, printed, said = cli("models")
    assert (status, said) == (0, "")
    assert printed.splitlines()[:4] == [
        "llama:ollama/alpha:latest",
        "    In Ollama's folder; 1 MB; Q4_K_M",
        f"llama:{path}",
        "    In LM Studio's folder; 1 MB; Q4_K_M",
    ]


def test_the_command_line_leaves_a_running_ollamas_files_to_it(cli, new_computer, server):
    in_ollama(new_computer / "ollama", "alpha:latest", header_only())
    listed = json.loads(cli("models", "--json")[1])
    here = [each["spec"] for each in listed if each["downloaded"]]
    assert here == ["ollama:alpha:latest", "ollama:beta:latest"]


@pytest.mark.parametrize(
    ("template", "modelfile", "can", "warned"),
    [
        ("{{ .Prompt }}", "", ["completion"], True),
        ("{{ .Prompt }}", "FROM x\nRENDERER gemma4\n", ["completion"], False),
        ("{{ .Prompt }}", "", ["completion", "tools"], False),
        ("{{ .Prompt }}", "", ["embedding"], False),
        ("[INST] {{ .Prompt }} [/INST]", "", ["completion"], False),
    ],
)
def test_an_ollama_model_without_a_chat_template_is_marked(
    cli, server, template, modelfile, can, warned
):
    server.template, server.modelfile, server.capabilities = template, modelfile, can
    assert (NO_TEMPLATE in cli("models")[1]) == warned


@pytest.mark.parametrize(("mark", "anew"), [("</think>", False), ("<channel|>", True)])
def test_pytorch_asks_anew_only_where_the_first_release_missed_the_thinking(tmp_path, mark, anew):
    for name in ("config.json", "model.safetensors", "chat_template.jinja"):
        write(tmp_path / name, mark.encode())
    assert bool(Builtin().computation_versions(str(tmp_path), JobControl())["chat"]) == anew


@pytest.mark.parametrize(("context", "cache"), [(8192, 8192 * 512), (16384, 0)])
def test_a_sliding_window_saves_memory_only_in_a_large_context(tmp_path, context, cache):
    sizes = {"sliding_window": 512, "head_count_kv": 1, "key_length": 64}
    data = header_only(block_count=2, **{f"attention.{name}": n for name, n in sizes.items()})
    files = find_files(str(write(tmp_path / "m.gguf", data)))
    assert options_for(files, read_header(files.model), context).least_memory == len(data) + cache
