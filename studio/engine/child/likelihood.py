"""How likely each of a question's continuations is, tokenised as lm-evaluation-harness does it.

The harness runs the whole context again for every choice. Here the prefix that questions share
stays in the model's key-value cache. The rest of several questions, with all their choices, goes
through the model in one pass, packed as a prefix tree.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from transformers import DynamicCache

from studio.core.runs.tokens import continuation_tokens
from studio.engine.child.loading import LoadedModel, loaded_as
from studio.engine.child.packing import PrefixTree, common_prefix_length

# A tree of this size keeps the processor busy. The cost of attention grows with its square.
TREE_TOKENS = 448
LOGIT_ROWS = 64  # normalised at a time, since each row is as long as the vocabulary


class TokenisedQuestion(NamedTuple):
    context: list[int]
    options: list[list[int]]

    @property
    def length(self) -> int:
        return len(self.context) + max(map(len, self.options)) - 1


class LikelihoodModel:
    """Computes the log-likelihood of each option of a question."""

    def __init__(self, loaded: LoadedModel) -> None:
        self.loaded, self._model = loaded, loaded.model
        self._cache: Any = DynamicCache()
        self._cached: list[int] = []
        config = self._model.config.get_text_config()
        windows = (
            getattr(config, name, None)
            for name in ("sliding_window", "attention_chunk_size", "window_size")
        )
        self._window = min(filter(None, windows), default=float("inf"))
        self.can_pack = self._packing_is_correct()

    def tokenised(self, context: str, options: Sequence[str]) -> TokenisedQuestion:
        tokenizer, trimmed = self.loaded.tokenizer, context.rstrip()
        texts = [trimmed, *(context + option for option in options)]
        own, *whole = tokenizer(texts, add_special_tokens=False)["input_ids"]
        return TokenisedQuestion(
            self.loaded.with_start(own) or [tokenizer.eos_token_id],
            continuation_tokens(own, whole),
        )

    def loglikelihoods(self, questions: list[TokenisedQuestion]) -> Iterator[list[list[float]]]:
        """Yields the values of a few questions at a time, in order."""
        for group in _groups(questions):
            # The tree's mask would override a model's sliding window, so long texts are not packed.
            if self.can_pack and max(each.length for each in group) <= self._window:
                yield self.packed(group)
            else:
                yield [self.unpacked(each) for each in group]

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def unpacked(self, question: TokenisedQuestion) -> list[float]:
        """Runs each option through the model separately, which works on any architecture."""
        totals, logits_of = [], dict[tuple[int, ...], Any]()
        for option in question.options:
            fed = (*question.context, *option[:-1])
            if fed not in logits_of:  # one-token options share a pass
                logits = self._model(input_ids=self._tensor([fed]), use_cache=False).logits
                logits_of = {fed: logits[0, -len(option) :].float().log_softmax(-1)}
            totals.append(logits_of[fed][range(len(option)), option].double().sum().item())
        return totals

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def packed(self, group: list[TokenisedQuestion]) -> list[list[float]]:
        shared = min(
            common_prefix_length([q.context for q in group]), min(len(q.context) for q in group) - 1
        )
        shared = self._cache_prefix(group[0].context[:shared])
        tree, rows, targets = PrefixTree(), dict[int, int](), []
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
            self._truncate_cache(0)  # only some of the layers may have cached the tree
            raise
        self._truncate_cache(shared)
        if len(logits) != len(rows):  # this architecture ignores logits_to_keep
            logits = logits[list(rows)]
        norms = torch.cat([part.float().logsumexp(-1) for part in logits.split(LOGIT_ROWS)])
        totals = (
            (logits[at, option].float() - norms[at]).double().sum().item() for at, option in targets
        )
        return [[next(totals) for _ in question.options] for question in group]

    def _cache_prefix(self, prefix: list[int]) -> int:
        """Put all or most of `prefix` in the cache, and return the number of tokens cached."""
        held = common_prefix_length([prefix, self._cached])
        if len(prefix) - held < TREE_TOKENS // 8:  # too few new tokens for a separate pass
            self._truncate_cache(held)
            return held
        # With an empty cache, causal attention needs no mask and does half the work. So if little
        # of the prefix is cached, starting again is quicker.
        self._truncate_cache(held if held > len(prefix) // 8 else 0)
        rest, cache = prefix[len(self._cached) :], self._cache
        self._truncate_cache(0)
        self._model(input_ids=self._tensor([rest]), cache=cache, use_cache=True, logits_to_keep=1)
        self._cache, self._cached = cache, prefix
        return len(prefix)

    def _truncate_cache(self, length: int) -> None:
        self._cached = self._cached[:length]
        if not length:
            self._cache = DynamicCache()
        elif (surplus := self._cache.get_seq_length() - length) > 0:
            self._cache.crop(-surplus)

    def _packing_is_correct(self) -> bool:
        """Tries a small example, since some architectures refuse or ignore masks and positions."""
        prefix = [10 + n % 37 for n in range(TREE_TOKENS // 8 + 2)]
        group = [
            TokenisedQuestion([*prefix, 20 + n, 31], [[40, 41, 42], [43, 44], [40, 45]])
            for n in (0, 1)
        ]
        try:
            packed = self.packed(group)
        except Exception:
            return False
        finally:
            self._truncate_cache(0)
        tolerance = 1e-3 if self._model.dtype == torch.float32 else 0.25
        return all(
            abs(a - b) < tolerance for a, b in zip(packed[1], self.unpacked(group[1]), strict=True)
        )

    def _tensor(self, values: Sequence[Any]) -> Any:
        return torch.tensor(values, device=self._model.device)


def _groups(questions: list[TokenisedQuestion]) -> Iterator[list[TokenisedQuestion]]:
    """Groups consecutive questions while the tokens after their shared prefix fit in one tree."""
    group: list[TokenisedQuestion] = []
    for question in questions:
        wider = [*group, question]
        shared = common_prefix_length([each.context for each in wider])
        size = sum(
            len(q.context) - shared + sum(map(len, q.options)) - len(q.options) for q in wider
        )
        if group and size > TREE_TOKENS:
            yield group
            wider = [question]
        group = wider
    if group:
        yield group


def loglikelihoods(
    emit: Callable[[object], None], path: str, questions: list[tuple[str, list[str]]], context: int
) -> None:
    """Emits each question's position with its log-likelihoods, or that it is too long."""
    model, load_seconds = loaded_as(LikelihoodModel, path)
    started, fitting = time.perf_counter(), {}
    for at, (text, options) in enumerate(questions):
        question = model.tokenised(text, options)
        if question.length <= model.loaded.room(context):
            fitting[at] = question
        else:
            most = model.loaded.trained_context
            emit({"at": at, "too_long": question.length, "trained_context": most})
    places = iter(fitting)
    for group in model.loglikelihoods(list(fitting.values())):
        seconds, started = (time.perf_counter() - started) / len(group), time.perf_counter()
        for values, at in zip(group, places, strict=False):
            timing = {
                "total_seconds": seconds,
                "load_seconds": load_seconds,
                "prompt_tokens": len(fitting[at].context),
            }
            emit({"at": at, "loglikelihoods": values, "timing": timing})
            load_seconds = 0
