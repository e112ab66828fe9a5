"""The corpora that `--corpus` can name."""

from dataclasses import replace
from pathlib import Path

from platformdirs import user_data_path

from graphtalk.errors import InputError
from graphtalk.kb import load_kb
from graphtalk_model.corpora import camrest, multiwoz
from graphtalk_model.corpora.dialog_babi import TASKS
from graphtalk_model.corpora.dialogue import Corpus

NAMES = (*TASKS, camrest.NAME, *multiwoz.NAMES)


def data_folder(given: Path | None) -> Path:
    return given or user_data_path("graphtalk") / "data"


def open_corpus(name: str, data: Path | None, kb: Path | None = None) -> Corpus:
    """`kb` is what the bundle is to carry. Without it, the bundle carries the corpus's own tables."""
    if name in TASKS:
        corpus = TASKS[name].corpus(data_folder(data))
    elif name == camrest.NAME:
        corpus = camrest.corpus(data_folder(data))
    elif name in multiwoz.NAMES:
        corpus = multiwoz.corpus(name, data_folder(data))
    else:
        raise InputError(f'There is no file or corpus "{name}". Give a transcript file, or one of: {", ".join(NAMES)}.')
    return replace(corpus, carried=load_kb(kb) if kb else corpus.kb)
