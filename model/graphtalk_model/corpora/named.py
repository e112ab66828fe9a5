"""The corpora that `--corpus` can name."""

from dataclasses import replace
from pathlib import Path

from platformdirs import user_data_path

from graphtalk.errors import InputError
from graphtalk.kb import load_kb
from graphtalk_model.corpora import dstc2, multiwoz
from graphtalk_model.corpora.dialogue import Corpus

DSTC2_LANGUAGES = {f"dstc2-{language}": language for language in ("en", "hi", "be", "gu", "ta")}
NAMES = (*DSTC2_LANGUAGES, "multiwoz")


def data_folder(given: Path | None) -> Path:
    return given or user_data_path("graphtalk") / "data"


def open_corpus(name: str, data: Path | None, kb: Path | None = None, workers: int = 1) -> Corpus:
    """`kb` is what the bundle is to carry. Without it, the bundle carries the corpus's own tables."""
    if name in DSTC2_LANGUAGES:
        corpus = dstc2.corpus(data_folder(data), DSTC2_LANGUAGES[name])
    elif name == "multiwoz":
        corpus = multiwoz.corpus(data_folder(data), workers)
    else:
        raise InputError(f'There is no file or corpus "{name}". Give a transcript file, or one of: {", ".join(NAMES)}.')
    return replace(corpus, carried=load_kb(kb) if kb else corpus.kb)
