"""Prints what the batched sampler and `generate` make of the same prompts."""

import json
import sys
from collections import Counter
from types import SimpleNamespace

import torch
import transformers as t
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from studio.core.runs.thinking import split_thinking
from studio.core.setup.model import Settings
from studio.engine.child import sampling
from studio.engine.child.chat import ChatModel

size = {
    "vocab_size": 50,
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "initializer_range": 0.5,
}
llama = size | {"intermediate_size": 32, "num_key_value_heads": 1}
configs = {
    "llama": t.LlamaConfig(**llama),
    "gpt2": t.GPT2Config(**size),
    "sliding window": t.MistralConfig(**llama, sliding_window=6),
    "recurrent": t.MambaConfig(**size),
}
END, MOST, found = 2, 10, {}
sampled = Settings(temperature=0.8, top_p=0.8)


def answers(sampler, prompt, seeds, settings, most=MOST):
    steps = sampler.sample(sampler.prefill(prompt), seeds, settings, sampling.SamplingLimits(most))
    done = {at: tokens for at, tokens, ended in steps if ended}
    return [done[at] for at in range(len(seeds))]


def generated(model, prompt, most, **how):
    inputs = torch.tensor([prompt])
    output = model.generate(
        inputs,
        attention_mask=torch.ones_like(inputs),
        max_new_tokens=most,
        eos_token_id=END,
        pad_token_id=END,
        **how,
    )
    return output[:, len(prompt) :].tolist()


for name, config in configs.items():
    torch.manual_seed(0)
    model = t.AutoModelForCausalLM.from_config(config).eval()
    sampler = sampling.Sampler(model, [END])
    if not sampler.can_batch:
        found[name] = None
        continue
    prompts = [[5, 6, 7, 8, 9, 10, 11, 12], [5, 6, 7, 8, 20], [5, 6, 7, 8, 20], [30]]
    greedy = all(
        answers(sampler, p, [0, 1], Settings(temperature=0))
        == generated(model, p, MOST, do_sample=False) * 2
        for p in prompts
    )
    together = answers(sampler, prompts[0], range(40), sampled)
    alone = [answers(sampler, prompts[0], [seed], sampled)[0] for seed in range(40)]
    ours = Counter(each[0] for each in answers(sampler, prompts[0], range(4000), sampled, 1))
    theirs = Counter(
        each[0]
        for each in generated(
            model,
            prompts[0],
            1,
            do_sample=True,
            temperature=0.8,
            top_p=0.8,
            top_k=40,
            num_return_sequences=4000,
        )
    )
    distance = sum(abs(ours[token] - theirs[token]) for token in ours | theirs) / 8000
    found[name] = [
        greedy,
        together == alone,
        len(set(map(tuple, together))) > 5,
        set(ours) == set(theirs),
        distance < 0.06,
    ]

sampler = sampling.Sampler(t.AutoModelForCausalLM.from_config(configs["llama"]), [END])
sampler.prefill([5] * 10)
sampling._free_memory = lambda device: 3 * 2 * 2 * 128 * 20
found["rows in little memory"] = sampler._rows_that_fit(10)

# A publisher's settings apply only with `own_sampling`, and then as they do in `generate`.
torch.manual_seed(0)
model, prompt = t.AutoModelForCausalLM.from_config(configs["llama"]).eval(), [5, 6, 7, 8]
own = {"top_k": 0, "min_p": 0.1, "repetition_penalty": 3.0}
sampler = sampling.Sampler(model, [END], sampling.SamplingDefaults.of(t.GenerationConfig(**own)))
standard, penalised = (
    answers(sampler, prompt, [0], Settings(temperature=0, own_sampling=on), 30)
    for on in (False, True)
)
hot = Settings(temperature=2, top_p=1, own_sampling=True)
first_tokens = generated(
    model, prompt, 1, do_sample=True, temperature=2.0, num_return_sequences=2000, **own
)
found["own sampling"] = [
    standard == generated(model, prompt, 30, do_sample=False) != penalised,
    penalised == generated(model, prompt, 30, do_sample=False, repetition_penalty=3.0),
    {each[0] for each in answers(sampler, prompt, range(2000), hot, 1)}
    == {each[0] for each in first_tokens},
]

# Gemma 4's and Mistral's marks are special tokens, which are otherwise left out of a reply.
words = ["a", "hm", "</s>", "<pad>", "<|channel>", "<channel|>", "[THINK]", "[/THINK]"]
tokenizer = t.PreTrainedTokenizerFast(
    tokenizer_object=Tokenizer(WordLevel({word: at for at, word in enumerate(words)}, "a")),
    eos_token="</s>",
    extra_special_tokens=words[3:],
)
chat = ChatModel(SimpleNamespace(tokenizer=tokenizer, model=model))
found["special marks"] = [
    [part.strip() for part in split_thinking(chat._decode(tokens))]
    for tokens in ([4, 1, 5, 0, 3, 2], [6, 1, 7, 0, 2])
]
json.dump(found, sys.stdout)
