"""Puts what `accept.py` needs into a folder: python -m tests.installers.fetch_models FOLDER."""

import shutil
import sys
from pathlib import Path

from huggingface_hub import snapshot_download

from studio.scoring.encoders import ENCODERS
from tests.support import gguf_models

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
shutil.copy(gguf_models.converted(SMALL_MODEL), folder / "small.gguf")
for repo in (SMALL_MODEL, ENCODERS["distilbert-base-uncased"].repo):
    snapshot_download(
        repo,
        cache_dir=folder / "hub",
        allow_patterns=["*.json", "*.txt", "model.safetensors"],
        ignore_patterns="*/*",
    )
