"""Everything that one model is taught."""

import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.text.spelling import Lexicon
from graphtalk_model.corpora.dialogue import Corpus, Dialogue
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.training.lessons.checked_imitation import CheckedImitation
from graphtalk_model.training.lessons.imitation import Imitation
from graphtalk_model.training.lessons.lesson import Lesson
from graphtalk_model.training.lessons.lexicon import common_words


class Script(NamedTuple):
    """A dialogue of a split, by its position."""

    split: str
    number: int


class Course:
    def __init__(self, corpus: Corpus, config: Config, known: Iterable[str] = ()) -> None:
        self._greeting_dropout = config.greeting_dropout
        catalog = Catalog(corpus.schema, corpus.kb)
        self._dialogues = {split: corpus.read(split) for split in ("train", "dev")}
        training = self._dialogues["train"]
        self.common = common_words((turn.user for dialogue in training for turn in dialogue), catalog.linker)
        teacher = CheckedImitation if len(corpus.schema.tables) > 1 else Imitation
        self._teacher = teacher(catalog, config.settings, Lexicon(self.common, known))

    def scripts(self, split: str) -> list[Script]:
        return [Script(split, number) for number in range(len(self._dialogues[split]))]

    def lessons(self, script: Script, seed: int) -> Iterator[Lesson]:
        rng = random.Random(f"{seed} {script.split} {script.number}")
        dialogue = self._dialogues[script.split][script.number]
        if script.split == "train" and _opens_with_greeting(dialogue) and rng.random() < self._greeting_dropout:
            dialogue = dialogue[1:]
        return self._teacher.lessons(dialogue)


def _opens_with_greeting(dialogue: Dialogue) -> bool:
    return len(dialogue) > 1 and not any(character.isalnum() for character in dialogue[0].user)
