"""Everything that one model is taught."""

import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.settings import Settings
from graphtalk.text.spelling import Lexicon
from graphtalk_model.corpora.dialogue import Corpus, Dialogue
from graphtalk_model.training.lessons.checked_imitation import CheckedImitation
from graphtalk_model.training.lessons.imitation import Imitation
from graphtalk_model.training.lessons.lesson import Lesson
from graphtalk_model.training.lessons.lexicon import common_words


class Script(NamedTuple):
    """A dialogue of a split, by its position."""

    split: str
    number: int


class Course:
    def __init__(self, corpus: Corpus, settings: Settings, known: Iterable[str] = ()) -> None:
        catalog = Catalog(corpus.schema, corpus.kb)
        self._dialogues = {split: corpus.read(split) for split in ("train", "dev")}
        training = self._dialogues["train"]
        self.common = common_words((turn.user for dialogue in training for turn in dialogue), catalog.linker)
        teacher = CheckedImitation if len(corpus.schema.tables) > 1 else Imitation
        self._teacher = teacher(catalog, settings, Lexicon(self.common, known))

    def scripts(self, split: str) -> list[Script]:
        return [Script(split, number) for number in range(len(self._dialogues[split]))]

    def lessons(self, script: Script, seed: int) -> Iterator[Lesson]:
        rng = random.Random(f"{seed} {script.split} {script.number}")
        return self._teacher.lessons(_maybe_ungreeted(self._dialogues[script.split][script.number], rng, script.split))


def _maybe_ungreeted(dialogue: Dialogue, rng: random.Random, split: str) -> Dialogue:
    """Where the corpus's system speaks first, a served one does not."""
    is_greeting = len(dialogue) > 1 and not any(character.isalnum() for character in dialogue[0].user)
    return dialogue[1:] if split == "train" and is_greeting and rng.random() < 0.25 else dialogue
