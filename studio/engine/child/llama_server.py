"""Serves one model with llama.cpp, on a loopback port, until standard input closes.

The argument is a `LlamaOptions` as JSON. The one line of output says where the server listens and
what its key is, or else why it did not start.
"""

import json
import os
import secrets
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import xllamacpp

from studio.engine.gpu_layers import layers_on_card

BATCH_TOKENS = 512  # a cancelled request, and the other slots' next tokens, wait for one batch


def parameters(options: dict[str, Any], key: str) -> Any:
    params = xllamacpp.CommonParams()
    params.model.path = options["model"]
    params.mmproj.path = options["projector"]
    params.lora_adapters = [
        xllamacpp.CommonAdapterLoraInfo(path, 1.0) for path in options["adapters"]
    ]
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.offline, params.ui, params.endpoint_slots = True, False, False
    params.verbosity, params.warmup = 1, False
    # The slots share one cache, so several requests at a time take no more memory than one.
    params.n_ctx = params.kv_unified_per_slot = options["context"]
    params.n_parallel, params.kv_unified = options["slots"], True
    params.swa_full = options["full_window_cache"]
    params.n_batch = params.n_ubatch = BATCH_TOKENS
    # By default, up to 8 GB of earlier prompts are kept besides.
    params.cache_ram_mib, params.cache_idle_slots, params.n_ctx_checkpoints = 0, False, 2
    if not graphics_cards():
        params.fit_params = False  # it loads the vocabulary twice, to no purpose here
        params.no_extra_bufts = not options["repack"]
        if options["repack"]:  # a mapped file would be in memory twice
            params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    elif sys.platform != "darwin":  # a Mac's GPU has no memory of its own
        needed, free = options["least_memory"], free_on_graphics_cards()
        params.n_gpu_layers = layers_on_card(options["layers"], needed, free)
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(threads):
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = int(threads)
    return params


def graphics_cards() -> list[dict[str, Any]]:
    """Those that this build of llama.cpp can use, integrated ones included."""
    return [each for each in xllamacpp.get_device_info() if each["type"].name.endswith("GPU")]


def free_on_graphics_cards() -> int:
    return sum(each["memory_free"] for each in graphics_cards())


def free_memory() -> int:
    if sys.platform == "darwin":  # it makes room on demand, and its GPU uses the same memory
        return psutil.virtual_memory().total
    if sys.platform == "win32":  # its page file grows on demand, and often cannot be measured
        return psutil.virtual_memory().total + free_on_graphics_cards()
    return psutil.virtual_memory().available + psutil.swap_memory().free + free_on_graphics_cards()


def serve(options: dict[str, Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the app decides what Ctrl+C means
    with suppress(OSError):  # when Linux runs out of memory, it should kill this and not the app
        Path("/proc/self/oom_score_adj").write_text("1000")
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what llama.cpp prints must not land in the reply
    if options["least_memory"] > (free := free_memory()):
        print(json.dumps({"free_memory": free}), file=replies, flush=True)
        return
    key, before = secrets.token_urlsafe(), free_on_graphics_cards()
    server = xllamacpp.Server(parameters(options, key))
    reply = {
        "address": server.listening_address,
        "key": key,
        "pid": os.getpid(),
        "on_gpu": max(0, before - free_on_graphics_cards()),
    }
    print(json.dumps(reply), file=replies, flush=True)
    os.read(0, 1)
    os._exit(0)  # an orderly exit would wait for the requests that are under way


serve(json.loads(sys.argv[1]))
