"""Dependency parses of utterances, from the shipped spaCy parser or from any other spaCy pipeline."""

import importlib
import json
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from graphtalk.errors import InputError, NotFoundError
from graphtalk.runtime.bundle import SHIPPED

if TYPE_CHECKING:
    from spacy.language import Language

# `graphtalk train-parser` gives its pipelines this name, which vouches for their architecture.
OWN_PIPELINE = "graphtalk_parser"
# Replies and short messages repeat. Long ones do not, and would only fill the cache.
CACHED_UTTERANCES = 2048
CACHED_LENGTH = 40


class Parse(NamedTuple):
    """For each word, the position of its head and its relation to it. A sentence's root is its own head."""

    heads: list[int]
    labels: list[str]


class Parser:
    """Parses words that `graphtalk.text.tokens` has already split. Threads may share one."""

    def __init__(self, parse_one: Callable[[Sequence[str]], Parse]) -> None:
        self._parse_one = parse_one
        self._parse_cached = lru_cache(CACHED_UTTERANCES)(parse_one)
        self._lock = Lock()

    @classmethod
    def load(cls, name: str | Path = "en") -> "Parser":
        """`name` is "en", an installed spaCy pipeline, or a pipeline's folder."""
        source = SHIPPED / "parser-en" if name == "en" else name
        if not _is_own(Path(source)):
            nlp = _load_pipeline(source)
            return cls(lambda words: parse_with_pipeline(nlp, words))
        _import_spacy_alone()
        from graphtalk.text.fused_parser import FusedParser

        fused = FusedParser(_load_pipeline(source))
        return cls(lambda words: Parse(*fused.parse(words)))

    def parse(self, utterances: Sequence[Sequence[str]]) -> list[Parse]:
        # One at a time: a batched matrix product rounds differently, which could flip a close decision.
        with self._lock:
            return [self._parse(tuple(words)) for words in utterances]

    def _parse(self, words: tuple[str, ...]) -> Parse:
        if len(words) < 2:
            return Parse([0] * len(words), ["ROOT"] * len(words))
        if len(words) > CACHED_LENGTH:
            return self._parse_one(words)
        heads, labels = self._parse_cached(words)
        return Parse(heads.copy(), labels.copy())


def parse_with_pipeline(nlp: "Language", words: Sequence[str]) -> Parse:
    from spacy.tokens import Doc

    # Outside a memory zone, spaCy keeps every word that it has ever seen.
    with nlp.memory_zone():
        doc = nlp(Doc(nlp.vocab, words=list(words)))
        if len(doc) != len(words):
            raise InputError("The spaCy pipeline merges or splits words. Remove the component that does so.")
        return Parse([token.head.i for token in doc], [token.dep_ for token in doc])


def _is_own(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / "meta.json").read_bytes())["name"] == OWN_PIPELINE)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _import_spacy_alone() -> None:
    """spaCy imports torch and CuPy wherever they are installed, which costs seconds and 180 MiB."""
    hidden = [name for name in ("torch", "cupy") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail
    try:
        importlib.import_module("spacy")
    finally:
        for name in hidden:
            del sys.modules[name]


def _load_pipeline(source: str | Path) -> "Language":
    import spacy

    try:
        nlp = spacy.load(source, exclude=["ner", "lemmatizer"])
    except (OSError, ValueError, AttributeError) as error:
        raise NotFoundError(
            f'"{source}" cannot be loaded as a spaCy pipeline ({error}). Name "en", an installed pipeline or a folder.'
        ) from error
    if not any("token.head" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise InputError(f'The spaCy pipeline "{source}" has no dependency parser. Name one that has, or "en".')
    return nlp
