"""Word pieces, and what words and phrases mean as vectors of the frozen sentence encoder."""

import io
import re
import threading
import unicodedata
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, pre_tokenizers

from graphtalk.text.tokens import words

Floats = NDArray[np.float32]

DIMENSIONS = 384
MOST_PIECES = 128
"""In a text, with the two that mark its ends."""
_PIECES_IN_A_WORD = 6
_PIECES_IN_A_BATCH = 512
_NUMBER = re.compile(r"\d[\d.,:]*")


class StoredVectors:
    """Texts, and a vector for each in eight bits."""

    def __init__(self, texts: Sequence[str], weights: NDArray[np.int8], scales: Floats) -> None:
        self.ids = {text: number for number, text in enumerate(texts)}
        self._weights, self._scales = weights, scales

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = np.load(io.BytesIO(data), allow_pickle=False)
        return cls(arrays["pieces"].tobytes().decode().split("\n"), arrays["weights"], arrays["scales"])

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        pieces = np.frombuffer("\n".join(self.ids).encode(), np.uint8)
        np.savez_compressed(file, pieces=pieces, weights=self._weights, scales=self._scales)
        return file.getvalue()

    def embed(self, ids: NDArray[np.int64]) -> Floats:
        embedded = self._weights.take(ids, axis=0).astype(np.float32)
        embedded *= self._scales.take(ids)[..., None]
        return embedded


class WordPieces(StoredVectors):
    """The pretrained vocabulary and its embeddings. Both encoders read these."""

    def __init__(self, texts: Sequence[str], weights: NDArray[np.int8], scales: Floats) -> None:
        super().__init__(texts, weights, scales)
        self.start, self.end, self._unknown = self.ids["[CLS]"], self.ids["[SEP]"], self.ids["[UNK]"]
        settings = Tokenizer(models.WordPiece(self.ids))
        settings.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self._tokenizer = settings.compile()
        self.split = lru_cache(50_000)(self._split)

    def of_text(self, text: str) -> list[int]:
        inner = [piece for word in words(text) for piece in self.split(word)]
        return [self.start, *inner[: MOST_PIECES - 2], self.end]

    def _split(self, word: str) -> tuple[int, ...]:
        ids = self._tokenizer.encode(word).ids
        if ids == [self._unknown]:  # a sign such as an emoji is read by its name
            ids = self._tokenizer.encode(unicodedata.name(word[0], "").lower()).ids if len(word) == 1 else ids
        return tuple(ids[:_PIECES_IN_A_WORD]) or (self._unknown,)


class Meanings:
    """Unit vectors for texts, of which the most recently used are kept. Threads may share one."""

    def __init__(
        self,
        pieces: WordPieces,
        encode: Callable[[Floats], Floats],
        kept: int = 10_000,
        common: StoredVectors | None = None,
    ) -> None:
        """`encode` takes (text, piece, dim) with no padding, and gives (text, dim). `common` texts never need it."""
        self._common = common
        self.pieces = pieces
        self._encode = encode
        self._kept = kept
        self._cache: OrderedDict[str, Floats] = OrderedDict()
        self._lock = threading.Lock()

    def of_words(self, tokens: Sequence[str]) -> Floats:
        """(word, dim). A number has the vector of a typical one of its shape."""
        return self.of([typical(token) for token in tokens])

    def of(self, texts: Sequence[str]) -> Floats:
        """(text, dim)."""
        texts = [text.lower() for text in texts]
        with self._lock:
            found = {text: self._cache[text] for text in texts if text in self._cache}
            for text in found:
                self._cache.move_to_end(text)
        if missing := [text for text in dict.fromkeys(texts) if text not in found]:
            new = self._compute(missing)
            found |= new
            with self._lock:
                self._cache.update(new)
                while len(self._cache) > self._kept:
                    self._cache.popitem(last=False)
        return np.array([found[text] for text in texts], np.float32).reshape(len(texts), DIMENSIONS)

    def _compute(self, texts: Sequence[str]) -> dict[str, Floats]:
        vectors, by_length = {}, defaultdict(list)
        for text in texts:
            if self._common and text in self._common.ids:
                vectors[text] = self._common.embed(np.array(self._common.ids[text]))
            else:
                ids = self.pieces.of_text(text)
                by_length[len(ids)].append((text, ids))
        for length, group in by_length.items():
            size = _PIECES_IN_A_BATCH // length
            for at in range(0, len(group), size):
                batch = group[at : at + size]
                encoded = self._encode(self.pieces.embed(np.array([ids for _, ids in batch])))
                vectors.update({text: vector.copy() for (text, _), vector in zip(batch, encoded, strict=True)})
        return vectors


def typical(word: str) -> str:
    """One number for all of its shape, so that numbers neither fill the cache nor seem near by chance."""
    if not (word[:1].isdigit() and _NUMBER.fullmatch(word)):
        return word
    if ":" in word:
        return "10:30"
    if "." in word:
        return "4.5"
    if len(word) == 4 and word[:2] in ("18", "19", "20"):
        return "2015"
    return ("3", "25", "250", "2500", "25000")[min(len(word.replace(",", "")), 5) - 1]


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-6)
    return scaled
