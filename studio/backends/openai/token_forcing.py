"""The probability of a given next token from llama.cpp, which reports only what it writes."""

from collections.abc import Awaitable, Callable
from math import log, nan
from typing import Any

FORCE = 200  # a bias that outweighs any difference between two logits
_HANDICAP = 45

# Has the server write one token with these further options, and returns its report of that token.
AskForToken = Callable[[dict[str, Any]], Awaitable[dict[str, Any] | None]]


async def forced_logprob(ask: AskForToken, token: int, plain_token: int) -> float:
    """`plain_token` is any token of whole characters. The result is NaN if nothing is reported."""

    async def written(forced: int) -> float | None:
        # The probability that is reported is the one from before the bias.
        report = await ask({"n_probs": 1, "logit_bias": [[forced, FORCE]]})
        return report.get("logprob") if report and report.get("id") == forced else None

    if (logprob := await written(token)) is not None:
        return logprob
    # A token that ends within a character is not reported. So the plain token is written instead,
    # with this one as the only runner-up, and the ratio of their probabilities gives the answer.
    report = await ask(
        {
            "n_probs": 2,
            "post_sampling_probs": True,
            "samplers": ["top_k"],
            "top_k": 2,
            "logit_bias": [[plain_token, FORCE], [token, FORCE - _HANDICAP]],
        }
    )
    chances = {each.get("id"): each.get("prob") for each in (report or {}).get("top_probs", ())}
    own, plain, base = chances.get(token), chances.get(plain_token), await written(plain_token)
    return base + log(own / plain) + _HANDICAP if own and plain and base is not None else nan
