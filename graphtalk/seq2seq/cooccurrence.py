"""Word graphs for languages with no parser, from how often words occur together (GCN-SeA, section 4.6).

The paper joins each pair of words above a threshold. A bundle's graphs give a word one head, so the strongest of
those edges are kept: a maximum spanning forest.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

PPMI, FREQUENCY = COUNTED = "ppmi", "frequency"
"""The settings `parser` for these graphs: by positive pointwise mutual information, or by the plain count."""

Associations = dict[str, dict[str, float]]
"""By word, the strength of its tie to each word that sorts after it."""

_FEWEST_USES = 2
_MOST_PAIRS = 100_000


def associate(utterances: Iterable[Sequence[str]], measure: str | None = PPMI) -> Associations:
    """The window is a whole utterance."""
    alone: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    total = 0
    for utterance in utterances:
        distinct = sorted(set(utterance))
        alone.update(distinct)
        together.update(combinations(distinct, 2))
        total += 1
    found: Associations = {}
    for (first, second), count in sorted(together.items(), key=lambda item: (-item[1], item[0]))[:_MOST_PAIRS]:
        strength = count if measure == FREQUENCY else round(math.log(count * total / (alone[first] * alone[second])), 2)
        if count >= _FEWEST_USES and strength > 0:
            found.setdefault(first, {})[second] = strength
    return found


def heads(words: Sequence[str], associations: Associations) -> list[int]:
    """By Prim's algorithm. A word that is associated with none before it in the search is its own head."""
    found = list(range(len(words)))
    strengths = dict.fromkeys(found, 0.0)
    while strengths:
        joined = max(strengths, key=strengths.__getitem__)
        del strengths[joined]
        for other in strengths:
            first, second = sorted((words[joined], words[other]))
            strength = associations.get(first, {}).get(second, 0.0)
            if strength > strengths[other]:
                strengths[other], found[other] = strength, joined
    return found
