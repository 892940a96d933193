"""Puts what `accept.py` needs into a folder: python -m tests.installers.fetch_models FOLDER."""

import shutil
import sys
from pathlib import Path

from huggingface_hub import snapshot_download

from studio.scoring.encoders import ENCODERS
from tests.support import gguf_models

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
shutil.copy(gguf_models.converted("HuggingFaceTB/SmolLM2-135M-Instruct"), folder / "small.gguf")
snapshot_download(
    ENCODERS["distilbert-base-uncased"].repo,
    cache_dir=folder / "hub",
    allow_patterns=["*.json", "*.txt", "model.safetensors"],
    ignore_patterns="*/*",
)
