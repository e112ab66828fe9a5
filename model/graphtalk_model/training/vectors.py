"""Reads pretrained word vectors in the text format of fastText and GloVe."""

import gzip
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graphtalk.errors import InputError
from graphtalk.text.tokens import fold

_REMEDY = "Give a text file with a word and its numbers on each line, as fastText's .vec and GloVe's .txt have."


def read_vectors(path: Path | str, words: Collection[str] | None = None) -> dict[str, NDArray[np.float32]]:
    """The vectors of `words`, or of all words, in the file's order.

    Words are folded as the models fold them, and the first spelling wins, since these files put common ones first.
    """
    wanted = None if words is None else set(words)
    vectors: dict[str, NDArray[np.float32]] = {}
    width = 0
    for number, line in enumerate(_lines(Path(path)), 1):
        spelling, _, numbers = line.rstrip().replace("\t", " ").partition(" ")
        if not spelling or (number == 1 and spelling.isdigit() and numbers.isdigit()):
            continue
        word = fold(spelling)
        if width and (word in vectors or (wanted is not None and word not in wanted)):
            continue
        fields = numbers.split()
        if width and len(fields) > width and not _is_number(fields[0]):
            continue  # a few of GloVe's words hold spaces
        if not fields or len(fields) != (width or len(fields)):
            raise InputError(
                f"Line {number} of {path} has {len(fields)} numbers, not {width or 'one or more'}. {_REMEDY}"
            )
        width = len(fields)
        try:
            vector = np.array(fields, dtype=np.float32)
        except ValueError as error:
            raise InputError(f"Line {number} of {path} is not a word vector. {_REMEDY}") from error
        if not np.isfinite(vector).all():
            raise InputError(f"Line {number} of {path} has a number that is not finite. Remove the line.")
        if wanted is None or word in wanted:
            vectors[word] = vector
    if not width:
        raise InputError(f"{path} holds no vectors. {_REMEDY}")
    return vectors


def _lines(path: Path) -> Iterator[str]:
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            yield from file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read ({error}). {_REMEDY}") from error


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
