"""Minimum-risk decoding: of a model's likeliest responses, the one that has most in common with them all."""

import math
from collections import Counter
from collections.abc import Sequence, Set
from functools import lru_cache

from graphtalk_model.evaluation.metrics.responses import tokens

# These were chosen for BLEU on DSTC2's dev splits.
_TEMPERATURE = 1.5
_EXACT = 5.0
"""What an exact match is worth, in matched words."""
_WORD_COST = 0.2
_ENTITY = 16.0
"""What a matched entity is worth, in matched words."""
_ENTITY_COST = 0.4
"""Half of the entity F1 that is expected, which makes the gain its first-order change."""

_ORDERS = 4


def choose(candidates: Sequence[tuple[str, float]], entities: Set[str] = frozenset()) -> str:
    """`candidates` are texts with their negative log-probabilities. `entities` are the words that entity F1 counts."""
    if len(candidates) < 2:
        return candidates[0][0] if candidates else ""
    least = min(cost for _, cost in candidates)
    weights = [(text, math.exp((least - cost) / _TEMPERATURE)) for text, cost in candidates]
    named = {text: {word for word in tokens(text) if word in entities} for text, _ in candidates}

    def agreement(text: str, truth: str) -> float:
        """Linear stand-ins for accuracy, for entity F1, and for BLEU as in Tromble et al. 2008."""
        given, wanted = named[text], named[truth]
        facts = len(given & wanted) - _ENTITY_COST * (len(given) + len(wanted)) if wanted else 0.0
        return _EXACT * (text == truth) + _ENTITY * facts + (_ngrams(text) & _ngrams(truth)).total() / _ORDERS

    def gain(text: str) -> float:
        expected = sum(weight * agreement(text, truth) for truth, weight in weights)
        return expected / sum(weight for _, weight in weights) - _WORD_COST * len(tokens(text))

    return max((text for text, _ in candidates), key=gain)


@lru_cache(4096)
def _ngrams(text: str) -> Counter[tuple[str, ...]]:
    words = tokens(text)
    return Counter(tuple(words[at : at + n]) for n in range(1, _ORDERS + 1) for at in range(len(words) - n + 1))
