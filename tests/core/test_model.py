import pytest

from studio.core.errors import InputError
from studio.core.setup.model import Model, Settings
from studio.core.setup.model_names import labels, short_labels, short_spec


def test_a_label_is_the_spec_unless_named_or_settings_must_tell_two_apart():
    models = [
        Model("ollama:a"),
        Model("ollama:b", settings=Settings(temperature=0)),
        Model("ollama:b", settings=Settings(temperature=1)),
        Model("ollama:a", "Mine"),
    ]
    assert labels(models) == [
        "ollama:a",
        "ollama:b (temperature 0)",
        "ollama:b (temperature 1)",
        "Mine",
    ]


def test_only_short_labels_put_settings_in_plain_words():
    models = [Model("ollama:a", settings=Settings(top_p=each)) for each in (0.5, 1)]
    assert labels(models) == ["ollama:a (top-p 0.5)", "ollama:a (top-p 1)"]
    assert short_labels(models) == ["a (word choice 0.5)", "a (word choice 1)"]


def test_labels_are_distinct_even_for_identical_entries():
    assert labels([Model("ollama:a"), Model("ollama:a")]) == ["ollama:a", "ollama:a 2"]


def test_short_labels_keep_whatever_tells_models_apart():
    models = [Model("builtin:org/x"), Model("ollama:y"), Model("builtin:other/y")]
    assert short_labels(models) == ["x", "ollama:y", "builtin:other/y"]


@pytest.mark.parametrize(
    ("specs", "names"),
    [
        (["llama:/a/big-00001-of-00003.gguf", "llama:C:\\b\\Small.GGUF"], ["big", "Small"]),
        (["llama:/a/blobs/sha256-" + "6a07" * 16, "llama:ollama/x:4b"], ["file 6a076a07", "x:4b"]),
        (["llama:/me/old/out/m.gguf", "llama:/me/new/out/m.gguf"], ["m (old)", "m (new)"]),
        (["llama:one/m-GGUF/m.gguf", "llama:two/m-GGUF/m.gguf"], ["m (one)", "m (two)"]),
        (["llama:/me/m.gguf", "builtin:/me/m.gguf"], ["m (llama)", "m (builtin)"]),
        (["llama:/m-Q8_0.gguf", "llama:/n.UD-IQ3_XS.gguf", "ollama:o:q8_0"], ["m", "n", "o:q8_0"]),
        (["llama:/m-Q8_0.gguf", "llama:/m-F16.gguf"], ["m (8-bit)", "m (not compressed)"]),
        (["llama:/sales-Q3.gguf", "llama:/sales-Q4.gguf"], ["sales-Q3", "sales-Q4"]),
        (["llama:/m-Q8_0.gguf", "builtin:org/m"], ["m (8-bit)", "m"]),
        (["llama:/m-Q4_0.gguf", "llama:/m-Q4_K_M.gguf"], ["m-Q4_0", "m-Q4_K_M"]),
        (["llama:/old/m-Q8_0.gguf", "llama:/new/m-Q8_0.gguf"], ["m (old)", "m (new)"]),
    ],
)
def test_files_are_named_without_their_paths(specs, names):
    assert short_labels(list(map(Model, specs))) == names


def test_a_short_spec_loses_only_the_folders_of_this_computer():
    assert short_spec(Model("llama:C:\\Users\\me\\m.gguf")) == "llama:…/m.gguf"
    for spec in ("llama:one/m-GGUF/m.gguf", "openai:/srv/m.gguf@http://host/v1", "ollama:a"):
        assert short_spec(Model(spec)) == spec


@pytest.mark.parametrize(
    "setting", [{"temperature": -1}, {"temperature": float("nan")}, {"top_p": 0}, {"max_tokens": 0}]
)
def test_settings_out_of_range_are_refused(setting):
    with pytest.raises(InputError, match="must be between"):
        Settings(**setting)
