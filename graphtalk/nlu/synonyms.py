"""Decides whether words that spell no cell mean one ("fizz" for Sparkling), or a value that the column lacks."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct

from graphtalk.nlu.nodes import stem
from graphtalk.nlu.vectors import Floats, Meanings
from graphtalk.text.english import FUNCTION_WORDS
from graphtalk.text.tokens import words

_SAME_VALUE = 0.8
"""The cosine above which a value from training is taken for a table's own."""
_LEAST_CHANCE = 0.45
_PEOPLES = ("an", "ese", "ish", "i", "ch", "ek")
"""Endings of nationalities and languages, which are near in meaning and never stand for each other."""


class Synonyms(Struct, frozen=True):
    """What training taught of values and their wordings. Keys are from `phrase_key`."""

    meanings: dict[str, tuple[str, ...]]
    """By wording, the values that it has stood for."""
    values: dict[str, tuple[int, ...]]
    """Wordings that have been a value in their own right, and the columns, by number, that they were values of."""
    weights: tuple[float, ...] = ()
    """Of a logistic regression on `evidence`."""

    def choose(self, said: str, values: Sequence[str], vectors: Floats, header: str, meanings: Meanings) -> str | None:
        """The one of `values`, whose `vectors` these are, that `said` most likely means."""
        nearest, found = evidence(said, values, vectors, header, self, meanings)
        return values[nearest] if 1 / (1 + np.exp(-np.dot(found, self.weights))) >= _LEAST_CHANCE else None


@lru_cache(4096)
def phrase_key(text: str) -> str:
    said = [word for word in words(text) if word.isalnum()]
    return " ".join([word for word in said if word not in FUNCTION_WORDS] or said)


def evidence(
    said: str, values: Sequence[str], vectors: Floats, header: str, lexicon: Synonyms, meanings: Meanings
) -> tuple[int, list[float]]:
    """The place of the nearest value, and the features that say whether it is the one meant.

    Nearness alone cannot: "Korean" is nearer to Japanese than "sushi" is. But it is as near to the other values too.
    """
    key = phrase_key(said)
    own, column = meanings.of([said, header])
    direct = vectors @ own
    parts = [key, stem(key), *key.split()]
    known = next((lexicon.meanings[part] for part in parts if part in lexicon.meanings), ())
    learnt = (vectors @ meanings.of(known).T).max(axis=1) if known else np.zeros_like(direct)
    is_known = learnt > _SAME_VALUE
    nearest = int((direct + 0.4 * is_known).argmax())
    others = np.delete(np.arange(len(values)), nearest)
    rivals = np.sort(direct[others])[::-1][:4] if len(others) else np.array([0.25])
    siblings = np.sort(vectors[others] @ vectors[nearest])[::-1][:4] if len(others) else np.array([0.35])
    nearest_key, own_columns = phrase_key(values[nearest]), set(lexicon.values.get(key, ()))
    features = [
        1,
        direct[nearest],
        rivals[0],
        rivals.mean(),
        siblings.mean(),
        own @ column,
        vectors[nearest] @ column,
        is_known[nearest],
        bool(known) and not is_known[nearest],
        key in lexicon.values,
        key in lexicon.values and is_known[nearest],
        len(words(said)) > 1,
        key[:4] == nearest_key[:4],
        bool(own_columns & set(lexicon.values.get(nearest_key, ()))),
        key.endswith(_PEOPLES) and nearest_key.endswith(_PEOPLES) and key[:3] != nearest_key[:3],
        np.mean([bool(own_columns & set(lexicon.values.get(phrase_key(value), ()))) for value in values[:20]]),
        direct[nearest] ** 2,
    ]
    return nearest, [float(feature) for feature in features]
