"""How likely each of a question's continuations is, tokenised as lm-evaluation-harness does it.

The harness runs the whole context again for every choice. Here the start that questions share
stays in the model's cache, and what follows it, for several questions and all their choices, goes
through the model as one tree.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from transformers import DynamicCache

from studio.engine.child.loading import Loaded, loaded_as
from studio.engine.child.packing import Tree, common_start

# Enough to keep the processor busy. Attention within a tree grows with the square of this.
TREE_TOKENS = 448
LOGIT_ROWS = 64  # at a time: each is as long as the vocabulary


class Question(NamedTuple):
    context: list[int]
    options: list[list[int]]

    @property
    def length(self) -> int:
        return len(self.context) + max(map(len, self.options)) - 1


class Weigher:
    def __init__(self, loaded: Loaded) -> None:
        self.loaded, self._model = loaded, loaded.model
        self._cache: Any = DynamicCache()
        self._cached: list[int] = []
        config = self._model.config.get_text_config()
        windows = (
            getattr(config, name, None)
            for name in ("sliding_window", "attention_chunk_size", "window_size")
        )
        self._window = min(filter(None, windows), default=float("inf"))
        self.packs = self._packing_gives_the_same()

    def tokenised(self, context: str, options: Sequence[str]) -> Question:
        tokenizer, trimmed = self.loaded.tokenizer, context.rstrip()
        texts = [trimmed, *(context + option for option in options)]
        own, *whole = tokenizer(texts, add_special_tokens=False)["input_ids"]
        return Question(
            own or [tokenizer.eos_token_id], [each[len(own) :] or each[-1:] for each in whole]
        )

    def weigh(self, questions: list[Question]) -> Iterator[list[list[float]]]:
        """A few questions at a time, in order."""
        for group in _groups(questions):
            # A tree's mask would override a window that the model slides over a long text.
            if self.packs and max(each.length for each in group) <= self._window:
                yield self.packed(group)
            else:
                yield [self.plain(each) for each in group]

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def plain(self, question: Question) -> list[float]:
        """Each option on its own, which any architecture can do."""
        totals, logits_of = [], dict[tuple[int, ...], Any]()
        for option in question.options:
            fed = (*question.context, *option[:-1])
            if fed not in logits_of:  # one-token options share a pass
                logits = self._model(input_ids=self._tensor([fed]), use_cache=False).logits
                logits_of = {fed: logits[0, -len(option) :].float().log_softmax(-1)}
            totals.append(logits_of[fed][range(len(option)), option].double().sum().item())
        return totals

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def packed(self, group: list[Question]) -> list[list[float]]:
        shared = min(
            common_start([q.context for q in group]), min(len(q.context) for q in group) - 1
        )
        shared = self._keep_cached(group[0].context[:shared])
        tree, rows, targets = Tree(), dict[int, int](), []
        for question in group:
            for option in question.options:
                places = tree.add([*question.context[shared:], *option[:-1]])[-len(option) :]
                targets.append(([rows.setdefault(place, len(rows)) for place in places], option))
        try:
            logits = self._model(
                input_ids=self._tensor([tree.tokens]),
                position_ids=self._tensor([tree.depths]) + shared,
                attention_mask=tree.mask(shared, self._model.dtype).to(self._model.device),
                cache=self._cache,
                use_cache=True,
                logits_to_keep=self._tensor(list(rows)),
            ).logits[0]
        except BaseException:
            self._cut_cache(0)  # some layers may have taken the tree in and others not
            raise
        self._cut_cache(shared)
        if len(logits) != len(rows):  # this architecture gives every position's
            logits = logits[list(rows)]
        norms = torch.cat([part.float().logsumexp(-1) for part in logits.split(LOGIT_ROWS)])
        totals = (
            (logits[at, option].float() - norms[at]).double().sum().item() for at, option in targets
        )
        return [[next(totals) for _ in question.options] for question in group]

    def _keep_cached(self, start: list[int]) -> int:
        """Have the cache hold `start`, or enough of it. Returns how much it holds."""
        held = common_start([start, self._cached])
        if len(start) - held < TREE_TOKENS // 8:  # not worth a pass of its own
            self._cut_cache(held)
            return held
        # With nothing cached, attention skips the half of its work that a mask would throw away.
        self._cut_cache(held if held > len(start) // 8 else 0)
        rest, cache = start[len(self._cached) :], self._cache
        self._cut_cache(0)
        self._model(input_ids=self._tensor([rest]), cache=cache, use_cache=True, logits_to_keep=1)
        self._cache, self._cached = cache, start
        return len(start)

    def _cut_cache(self, length: int) -> None:
        self._cached = self._cached[:length]
        if not length:
            self._cache = DynamicCache()
        elif (surplus := self._cache.get_seq_length() - length) > 0:
            self._cache.crop(-surplus)

    def _packing_gives_the_same(self) -> bool:
        """Found by trying: some architectures refuse a mask or positions, and some ignore them."""
        start = [10 + n % 37 for n in range(TREE_TOKENS // 8 + 2)]
        group = [Question([*start, 20 + n, 31], [[40, 41, 42], [43, 44], [40, 45]]) for n in (0, 1)]
        try:
            packed = self.packed(group)
        except Exception:
            return False
        finally:
            self._cut_cache(0)
        tolerance = 1e-3 if self._model.dtype == torch.float32 else 0.25
        return all(
            abs(a - b) < tolerance for a, b in zip(packed[1], self.plain(group[1]), strict=True)
        )

    def _tensor(self, values: Sequence[Any]) -> Any:
        return torch.tensor(values, device=self._model.device)


def _groups(questions: list[Question]) -> Iterator[list[Question]]:
    """Neighbours, as long as what they do not share fits in a tree."""
    group: list[Question] = []
    for question in questions:
        wider = [*group, question]
        shared = common_start([each.context for each in wider])
        size = sum(
            len(q.context) - shared + sum(map(len, q.options)) - len(q.options) for q in wider
        )
        if group and size > TREE_TOKENS:
            yield group
            wider = [question]
        group = wider
    if group:
        yield group


def weigh(
    emit: Callable[[object], None], path: str, questions: list[tuple[str, list[str]]], context: int
) -> None:
    """Emits each question's position with its log-likelihoods, or that it is too long."""
    weigher, load_seconds = loaded_as(Weigher, path)
    started, fitting = time.perf_counter(), {}
    for at, (text, options) in enumerate(questions):
        question = weigher.tokenised(text, options)
        if question.length <= weigher.loaded.room(context):
            fitting[at] = question
        else:
            emit({"at": at, "trained_context": weigher.loaded.trained_context})
    places = iter(fitting)
    for group in weigher.weigh(list(fitting.values())):
        seconds, started = (time.perf_counter() - started) / len(group), time.perf_counter()
        for values, at in zip(group, places, strict=False):
            timing = {
                "total_seconds": seconds,
                "load_seconds": load_seconds,
                "prompt_tokens": len(fitting[at].context),
            }
            emit({"at": at, "loglikelihoods": values, "timing": timing})
            load_seconds = 0


def gguf_architectures(emit: Callable[[object], None]) -> list[str]:
    from transformers.modeling_gguf_pytorch_utils import GGUF_SUPPORTED_ARCHITECTURES

    return list(GGUF_SUPPORTED_ARCHITECTURES)
