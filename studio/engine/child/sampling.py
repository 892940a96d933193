"""Sampling several answers to one prompt at once.

The prompt is computed once. Answers share a row of the batch for as long as their tokens are the
same, so repeats that agree cost nothing. Each answer has its own random generator, so it does not
depend on which other answers are in the batch.
"""

import copy
import random
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from statistics import median
from typing import Any, Self

import psutil
import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer

from studio.core.setup.model import TOP_K, Settings
from studio.engine.child.branching import BranchingLayer
from studio.engine.child.constraint import Constraint
from studio.engine.child.packing import common_prefix_length

MAX_ROWS = 32
SHARE_OF_FREE_MEMORY = 0.5
_CACHE_COPIES = 2  # a sliding window's layers are built anew at each step


@dataclass(frozen=True, slots=True)
class SamplingLimits:
    """What an answer may hold, and where it ends if the model does not end it."""

    max_tokens: int
    constraint: Constraint | None = None  # at its start; each answer advances a copy
    reached_stop: Callable[[list[int]], bool] = lambda written: False


@dataclass(frozen=True, slots=True)
class SamplingDefaults:
    """The settings that the user does not choose. transformers gives them the same names."""

    top_k: int = TOP_K  # 0 sets no limit
    min_p: float = 0.0
    repetition_penalty: float = 1.0

    @classmethod
    def of(cls, generation_config: Any) -> Self:
        """Those that come with a model, and ours where it has none."""
        named = {each.name: getattr(generation_config, each.name, None) for each in fields(cls)}
        return cls(**{name: value for name, value in named.items() if value is not None})


_STANDARD = SamplingDefaults()


class Sampler:
    def __init__(self, model: Any, ends: Sequence[int], own: SamplingDefaults = _STANDARD) -> None:
        self._model, self._ends, self._own = model, set(ends), own
        self._prompt: list[int] = []
        self._cache: Any = None
        self._single_row_seconds: deque[float] = deque(maxlen=64)
        # Warms the model up, and times it in case no answer is ever alone in its batch.
        logits = self.prefill([ends[0]] * 4)
        self._layers = getattr(self._cache, "layers", ())
        for _ in range(5 if self.can_batch else 0):
            self._step(self._cache, [int(logits.argmax())])
        self._prompt, self._cache = [], None

    def defaults_for(self, settings: Settings) -> SamplingDefaults:
        return self._own if settings.own_sampling else _STANDARD

    @property
    def can_batch(self) -> bool:
        """Some architectures keep a state that cannot be split between rows."""
        return bool(self._layers) and all(isinstance(each, DynamicLayer) for each in self._layers)

    @property
    def seconds_per_token(self) -> float:
        """The median time of the latest steps that had only one row in the batch."""
        return median(self._single_row_seconds)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def prefill(self, prompt: list[int]) -> Any:
        """Returns the first token's logits. A prefix shared with the last prompt is reused."""
        cache, self._cache = self._cache, None
        plain = type(cache) is DynamicCache and all(
            type(each) is DynamicLayer for each in cache.layers
        )
        held = min(common_prefix_length([prompt, self._prompt]), len(prompt) - 1) if plain else 0
        if held and (surplus := cache.get_seq_length() - held):
            cache.crop(-surplus)
        output = self._model(
            input_ids=torch.tensor([prompt[held:]], device=self._model.device),
            cache=cache if held else None,
            use_cache=True,
            logits_to_keep=1,
        )
        self._prompt, self._cache = prompt, getattr(output, "cache", None)
        return output.logits[:, -1]

    def sample(
        self, logits: Any, seeds: Sequence[int], settings: Settings, limits: SamplingLimits
    ) -> Iterator[tuple[int, list[int], bool]]:
        """Call after `prefill`. At each token, yields an answer's index, its tokens so far and
        whether it is done."""
        rows = self._rows_that_fit(limits.max_tokens)
        for start in range(0, len(seeds), rows):
            generators = {
                at: random.Random(seeds[at]) for at in range(start, min(len(seeds), start + rows))
            }
            yield from self._batch(logits, generators, settings, limits)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _batch(
        self,
        logits: Any,
        generators: dict[int, random.Random],
        settings: Settings,
        limits: SamplingLimits,
    ) -> Iterator[tuple[int, list[int], bool]]:
        cache = copy.deepcopy(self._cache)
        cache.layers = [
            BranchingLayer(each, len(generators), limits.max_tokens)
            if type(each) is DynamicLayer
            else each
            for each in cache.layers
        ]
        written: dict[int, list[int]] = {at: [] for at in generators}
        row_of = dict.fromkeys(generators, 0)
        constraints = [limits.constraint.copy()] if limits.constraint else []  # one for each row
        defaults = self.defaults_for(settings)
        while True:
            if (penalty := defaults.repetition_penalty) != 1:
                seen = {row: self._prompt + written[at] for at, row in row_of.items()}
                logits = _penalised(logits, [seen[row] for row in range(len(logits))], penalty)
            if constraints:
                logits = torch.stack(list(map(Constraint.applied_to, constraints, logits)))
            tokens, weights = _candidates(logits, settings, defaults)
            branches: dict[tuple[int, int], int] = {}  # the next step's rows, by row and token
            for at, row in list(row_of.items()):
                [token] = generators[at].choices(tokens[row], weights[row])
                written[at].append(token)
                ended = token in self._ends or limits.reached_stop(written[at])
                if done := ended or len(written[at]) >= limits.max_tokens:
                    del row_of[at]
                else:
                    row_of[at] = branches.setdefault((row, token), len(branches))
                yield at, written[at], done
            if not branches:
                return
            if (parents := [row for row, _ in branches]) != list(range(len(logits))):
                cache.reorder_cache(torch.tensor(parents, device=self._model.device))
            constraints = constraints and _advanced(constraints, list(branches))
            logits = self._step(cache, [token for _, token in branches])

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _step(self, cache: Any, tokens: list[int]) -> Any:
        began, inputs = (
            time.perf_counter(),
            torch.tensor(tokens, device=self._model.device)[:, None],
        )
        logits = self._model(input_ids=inputs, cache=cache, use_cache=True).logits[:, -1].cpu()
        if len(tokens) == 1:
            self._single_row_seconds.append(time.perf_counter() - began)
        return logits

    def _rows_that_fit(self, max_tokens: int) -> int:
        bytes_per_token = sum(2 * each.keys[0, :, :1].nbytes for each in self._cache.layers)
        bytes_per_row = _CACHE_COPIES * bytes_per_token * (len(self._prompt) + max_tokens)
        return max(
            1,
            min(
                MAX_ROWS,
                int(SHARE_OF_FREE_MEMORY * _free_memory(self._model.device) / bytes_per_row),
            ),
        )


def _advanced(constraints: list[Constraint], branches: list[tuple[int, int]]) -> list[Constraint]:
    """The constraints of the next step's rows. One is copied only where its row splits."""
    children = Counter(row for row, _ in branches)
    result = [
        constraints[row].copy() if children[row] > 1 else constraints[row] for row, _ in branches
    ]
    for constraint, (_, token) in zip(result, branches, strict=True):
        constraint.advance(token)
    return result


def _free_memory(device: Any) -> int:
    return int(
        torch.cuda.mem_get_info(device)[0]
        if device.type == "cuda"
        else psutil.virtual_memory().available
    )


def _penalised(logits: Any, seen: list[list[int]], penalty: float) -> Any:
    """Make the tokens that each row has seen less likely, as transformers does."""
    places = torch.tensor(seen)
    values = logits.gather(1, places)
    return logits.scatter(1, places, torch.where(values < 0, values * penalty, values / penalty))


def _candidates(
    logits: Any, settings: Settings, defaults: SamplingDefaults
) -> tuple[list[list[int]], list[list[float]]]:
    """For each row, the tokens that may follow and their weights."""
    most = defaults.top_k if 0 < defaults.top_k < logits.shape[-1] else logits.shape[-1]
    best = logits.float().topk(most if settings.temperature else 1)
    probabilities = (best.values / (settings.temperature or 1)).softmax(-1)
    kept = probabilities.cumsum(-1) - probabilities < settings.top_p
    kept &= probabilities >= defaults.min_p * probabilities[:, :1]
    width = max(1, int(kept.sum(-1).max()))
    return best.indices[:, :width].tolist(), (probabilities * kept)[:, :width].tolist()
