"""Tiny models with random weights, made and checked in a process of their own, as torch must be."""

import json
import subprocess
import sys

from studio.engine import hub

SCRIPT = """
import json, random, sys, tempfile
import torch, transformers as t
from studio.engine.child.likelihood import Weigher
from studio.engine.child.loading import Loaded

size = dict(vocab_size=49152, hidden_size=32, num_hidden_layers=2, num_attention_heads=2, initializer_range=0.3)
llama = size | dict(intermediate_size=32, num_key_value_heads=1)
configs = {
    "llama": t.LlamaConfig(**llama),
    "gpt2": t.GPT2Config(**size),
    "sliding window": t.MistralConfig(**llama, sliding_window=100),
    "alibi": t.BloomConfig(**size),
    "recurrent": t.MambaConfig(**size),
}
chance, found = random.Random(0), {}
words = lambda n: " ".join(chance.choices("the a red cat sat ran far 12 é".split(), k=n))
starts = [words(n) for n in (0, 5, 90, 120)]
texts = [(f"{start} {words(chance.randint(1, 40))}:", [f" {words(chance.randint(1, 4))}" for _ in range(3)])
         for start in starts for _ in range(4)]
for name, config in configs.items():
    with tempfile.TemporaryDirectory() as folder:
        torch.manual_seed(0)
        t.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
        t.AutoTokenizer.from_pretrained(sys.argv[1]).save_pretrained(folder)
        weigher = Weigher(Loaded(folder))
    questions = [weigher.tokenised(*each) for each in texts]
    worst = 0
    quick = (values for part in (questions[:6], questions[6:]) for group in weigher.weigh(part) for values in group)
    for (context, options), values in zip(questions, quick, strict=True):
        for option, value in zip(options, values, strict=True):
            with torch.inference_mode():
                logits = weigher.loaded.model(torch.tensor([context + option])).logits[0, len(context) - 1 : -1]
            worst = max(worst, abs(value - logits.log_softmax(-1)[range(len(option)), option].sum().item()))
    found[name] = weigher.packs, worst < 1e-3
print(json.dumps(found))
"""


def test_every_architecture_gets_the_values_of_a_pass_for_each_choice(small_model):
    command = [sys.executable, "-c", SCRIPT, hub.downloaded_folder(small_model)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == {
        "llama": [True, True],
        "gpt2": [True, True],
        "sliding window": [True, True],
        "alibi": [False, True],
        "recurrent": [False, True],
    }
