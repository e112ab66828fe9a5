"""Minimum-risk decoding: of a model's likeliest responses, the one that has most in common with them all."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from graphtalk_model.evaluation.metrics.responses import tokens

# These three gave the best BLEU on the dev splits of English and Hindi DSTC2.
_TEMPERATURE = 1.5
_EXACT = 5.0
"""What an exact match is worth, in matched words."""
_WORD_COST = 0.2

_ORDERS = 4


def choose(candidates: Sequence[tuple[str, float]]) -> str:
    """`candidates` are texts with their negative log-probabilities."""
    if len(candidates) < 2:
        return candidates[0][0] if candidates else ""
    least = min(cost for _, cost in candidates)
    weights = [(text, math.exp((least - cost) / _TEMPERATURE)) for text, cost in candidates]

    def gain(text: str) -> float:
        """A linear stand-in for BLEU, as in Tromble et al. 2008."""
        shared = (
            w * (_EXACT * (text == other) + (_ngrams(text) & _ngrams(other)).total() / _ORDERS) for other, w in weights
        )
        return sum(shared) / sum(weight for _, weight in weights) - _WORD_COST * len(tokens(text))

    return max((text for text, _ in candidates), key=gain)


@lru_cache(4096)
def _ngrams(text: str) -> Counter[tuple[str, ...]]:
    words = tokens(text)
    return Counter(tuple(words[at : at + n]) for n in range(1, _ORDERS + 1) for at in range(len(words) - n + 1))
