"""What a model has written before, so that it need not be asked again, or can be asked in fewer calls.

Nothing here can change an answer: a pass is reused only for the very same input, and a guess is always checked.
"""

from hashlib import blake2b

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from graphtalk.runtime.bundle import Bundle
from graphtalk.seq2seq.features import Features

FILE = "habits.json"
FORMAT = 1

Symbols = tuple[int, ...]
Floats = NDArray[np.float32]

_GUESSES = 9
_MOST_NEW_PASSES = 500
_MOST_NEW_INPUTS = 10_000


class Stored(Struct, frozen=True):
    """What a bundle's model wrote in rehearsal. It holds no words of any user's. Matrices are in 16-bit floats."""

    format: int = FORMAT
    passes: list[Symbols] = []
    """The commonest first."""
    inputs: dict[str, int] = {}
    """By `fingerprint`, the pass that the model's first choices make."""
    projection: bytes = b""
    """(dim, axis): from the decoder's first state to the axes along which passes differ most."""
    centres: bytes = b""
    """(pass, axis): where each pass's first states lie."""


class _Version(Struct):
    format: int


class DecodingCache:
    def __init__(self, stored: Stored | None = None) -> None:
        self._stored = stored or Stored()
        self._inputs: dict[str, Symbols] = {}
        self._forget()

    @classmethod
    def of(cls, bundle: Bundle) -> "DecodingCache":
        """A bundle with no cache, or with one of a later format, is only slower to begin with."""
        is_known = FILE in bundle.manifest.files and bundle.read_json(FILE, _Version).format == FORMAT
        return cls(bundle.read_json(FILE, Stored) if is_known else None)

    def recall(self, fingerprint: str) -> Symbols | None:
        number = self._stored.inputs.get(fingerprint)
        return self._inputs.get(fingerprint) if number is None else self._stored.passes[number]

    def remember(self, fingerprint: str, written: Symbols) -> None:
        if len(self._inputs) >= _MOST_NEW_INPUTS:
            self._inputs.clear()
        self._inputs[fingerprint] = written

    def guess(self, state: Floats, written: Symbols) -> Symbols:
        """How a pass that began from `state` may go on, so that one decoder call checks many symbols.

        The guess is the nearest known pass that begins as this one has, less its ending, which need not be read.
        """
        if rows := self._beginning.get(written):
            among = np.array(rows) if written else slice(len(rows))
            best = int((self._centres[among] @ self._project(state) - self._offsets[among]).argmax())
            return self._passes[rows[best]][len(written) : -1]
        guessed = written[-2:]
        while written and len(guessed) < _GUESSES + 2 and guessed[-2:] in self._follows:
            guessed += (self._follows[guessed[-2:]],)
        return guessed[len(written[-2:]) :]

    def learn(self, state: Floats, written: Symbols) -> None:
        if written in self._beginning:
            return
        if len(self._passes) >= len(self._stored.passes) + _MOST_NEW_PASSES:
            self._forget()
        centre = self._project(state)
        if not self._passes:
            self._centres = np.zeros((_MOST_NEW_PASSES, len(centre)), np.float32)
        self._centres[len(self._passes)], self._offsets[len(self._passes)] = centre, centre @ centre / 2
        self._add(written)

    def _project(self, state: Floats) -> Floats:
        return state @ self._projection if self._stored.passes else state

    def _add(self, written: Symbols) -> None:
        for length in range(len(written) + 1):
            self._beginning.setdefault(written[:length], []).append(len(self._passes))
        for position in range(1, len(written) - 1):
            self._follows.setdefault(written[max(0, position - 2) : position], written[position])
        self._passes.append(written)

    def _forget(self) -> None:
        stored = self._stored
        self._passes: list[Symbols] = []
        self._beginning: dict[Symbols, list[int]] = {}
        self._follows: dict[Symbols, int] = {}
        self._centres = np.zeros((_MOST_NEW_PASSES, 0), np.float32)
        if stored.passes:
            centres = np.frombuffer(stored.centres, "<f2").reshape(len(stored.passes), -1)
            self._centres = np.pad(centres, ((0, _MOST_NEW_PASSES), (0, 0))).astype(np.float32)
            self._projection = np.frombuffer(stored.projection, "<f2").reshape(-1, centres.shape[1]).astype(np.float32)
        self._offsets = (self._centres**2).sum(axis=1) / 2
        for written in stored.passes:
            self._add(written)


def fingerprint(features: Features) -> str:
    """Of the whole input of a pass that reads no words and no values. Such inputs recur, and so do their outputs."""
    lines = [*features.status, *["\t".join((str(node.head), *node.features)) for node in features.nodes]]
    return blake2b("\n".join(lines).encode(), digest_size=8).hexdigest()
