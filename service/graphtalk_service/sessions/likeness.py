"""Groups messages that ask for much the same thing."""

import zlib
from collections.abc import Sequence

import numpy as np

from graphtalk.text.english import FUNCTION_WORDS, singular
from graphtalk.text.tokens import words

_DIMENSIONS = 4096
_ALIKE = 0.5


def group_alike(texts: Sequence[str]) -> list[list[int]]:
    """The texts' positions, largest group first. Each group begins with the text that the others resemble.

    Likeness is the cosine of the content words' letter trigrams, so it survives typos, endings and word order.
    """
    vectors = np.zeros((len(texts), _DIMENSIONS), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        vector[_trigrams(text)] = 1
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    alike = vectors @ vectors.T >= _ALIKE
    neighbours = alike.sum(axis=1)
    groups = []
    while neighbours.any():
        centre = int(neighbours.argmax())
        members = np.flatnonzero(alike[centre] & (neighbours > 0))
        groups.append([centre, *(int(member) for member in members if member != centre)])
        neighbours = np.maximum(neighbours - alike[members].sum(axis=0), 0)
        neighbours[members] = 0
    return groups


def _trigrams(text: str) -> list[int]:
    said = [word for word in words(text) if word.isalnum()]
    content = [singular(word) for word in said if word not in FUNCTION_WORDS] or said or [text.strip() or "?"]
    padded = [f" {word} " for word in content]
    return [zlib.crc32(word[at : at + 3].encode()) % _DIMENSIONS for word in padded for at in range(len(word) - 2)]
