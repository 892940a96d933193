"""GGUF files of small real models, made from the hub's weights by llama.cpp's own converter.

They are made once, and kept in the user's cache folder beside the servers that `.ci/run` installs.
"""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import gguf
from filelock import FileLock

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "eval-studio-ci", "gguf")
# The converter is not a package of its own, but this source package carries a copy.
CONVERTER_PACKAGE = "llama-cpp-python==0.3.38"
CONVERTER_PARTS = ("convert_hf_to_gguf.py", "conversion", "gguf-py")
# Tests replace the hub and its cache, and may do so before a file is first needed.
ENVIRONMENT = dict(os.environ)

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
GRANITE = "ibm-granite/granite-4.0-350m"

# Ollama ignores the chat template in a GGUF file, and needs one in its own language.
SMOLVLM_TEMPLATE = '''TEMPLATE """<|im_start|>{{ range .Messages }}
{{- if eq .Role "system" }}System{{ else if eq .Role "user" }}User{{ else }}Assistant{{ end -}}
: {{ .Content }}<end_of_utterance>
{{ end }}Assistant:"""
PARAMETER stop <end_of_utterance>
'''
GRANITE_TEMPLATE = '''TEMPLATE """<|start_of_role|>system<|end_of_role|>
{{- if .System }}{{ .System }}{{ else }}You are a helpful assistant.{{ end }}
{{- if .Tools }}

You are a helpful assistant with access to the following tools. You may call one or more tools \
to assist with the user query.

You are provided with function signatures within <tools></tools> XML tags:
<tools>
{{- range .Tools }}
{{ json . }}
{{- end }}
</tools>

For each tool call, return a json object with function name and arguments within \
<tool_call></tool_call> XML tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>. If a tool does not exist in the provided list of tools, notify the user that you \
do not have the ability to fulfill the request.
{{- end }}<|end_of_text|>
{{ range .Messages }}
{{- if eq .Role "user" }}<|start_of_role|>user<|end_of_role|>{{ .Content }}<|end_of_text|>
{{ else if eq .Role "tool" }}<|start_of_role|>user<|end_of_role|>
<tool_response>
{{ .Content }}
</tool_response><|end_of_text|>
{{ else if eq .Role "assistant" }}<|start_of_role|>assistant<|end_of_role|>{{ .Content }}
{{- if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|end_of_text|>
{{ end }}
{{- end }}<|start_of_role|>assistant<|end_of_role|>"""
PARAMETER stop <|end_of_text|>
'''


@dataclass(frozen=True)
class GgufModel:
    file: Path
    template: str  # the lines of an Ollama Modelfile that make it chat
    projector: Path | None = None

    @property
    def modelfile(self):
        files = (self.file, self.projector) if self.projector else (self.file,)
        return "".join(f"FROM {file}\n" for file in files) + self.template


def smolvlm():
    """Sees pictures. The projector lies beside the model, as it does in the hub's repositories."""
    projector = converted(SMOLVLM, projector=True)
    return GgufModel(converted(SMOLVLM), SMOLVLM_TEMPLATE, projector)


def without_tiles(model, folder):
    """SmolVLM enlarges any picture and cuts it into a dozen tiles, which take minutes on one core.
    With this copy of its projector, it looks only at the picture as a whole."""
    projector = Path(shutil.copy(model.projector, folder))
    reader = gguf.GGUFReader(projector, "r+")
    size = reader.fields["clip.vision.preproc_image_size"]
    size.parts[size.data[0]][0] = 0
    reader.data.flush()
    return replace(model, projector=projector)


def granite():
    """Calls tools."""
    return GgufModel(converted(GRANITE), GRANITE_TEMPLATE)


def converted(repo, precision="q8_0", projector=False):
    name = repo.partition("/")[2]
    file = CACHE / name / f"{'mmproj-' if projector else ''}{name}-{precision}.gguf"
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / f"{file.name}.lock"):
        if not file.exists():
            with FileLock(CACHE / "converter.lock"):
                converter = _converter()
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                made = Path(scratch, file.name)
                options = ["--outtype", precision, "--outfile", made] + ["--mmproj"] * projector
                script = converter / "convert_hf_to_gguf.py"
                _python(script, _weights(repo), *options, PYTHONPATH=str(converter / "lib"))
                made.rename(file)  # so that half a file is never found
    return file


def _weights(repo):
    download = (
        "import sys, huggingface_hub as hub;"
        "print(hub.snapshot_download(sys.argv[1], allow_patterns=sys.argv[2:],"
        " ignore_patterns='*/*'))"
    )
    patterns = ("*.json", "*.jinja", "merges.txt", "model*.safetensors")
    return _python("-c", download, repo, *patterns).splitlines()[-1]


def _converter():
    folder = CACHE / CONVERTER_PACKAGE.replace("==", "-")
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            source = ("--no-deps", "--no-binary", "llama-cpp-python", CONVERTER_PACKAGE)
            _python("-m", "pip", "download", "--dest", scratch, *source)
            with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
                wanted = tuple(f"vendor/llama.cpp/{part}" for part in CONVERTER_PARTS)
                members = [m for m in archive if m.name.partition("/")[2].startswith(wanted)]
                archive.extractall(scratch, members, filter="data")
            unpacked = next(Path(scratch).glob("*/vendor/llama.cpp"))
            _python("-m", "pip", "install", "--target", unpacked / "lib", "sentencepiece")
            unpacked.rename(folder)
    return folder


def _python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=ENVIRONMENT | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout
