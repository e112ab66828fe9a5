"""Everything that one model is taught: a corpus's dialogues, and those synthesised from it."""

import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.settings import Settings
from graphtalk.text.spelling import Lexicon
from graphtalk_model.corpora.dialogue import Corpus, Dialogue
from graphtalk_model.training.lessons.coaching import Coaching
from graphtalk_model.training.lessons.imitation import Imitation
from graphtalk_model.training.lessons.lesson import Lesson
from graphtalk_model.training.lessons.lexicon import common_words


class Script(NamedTuple):
    """A dialogue of a split by its position; past the split's end, a synthetic one."""

    split: str
    number: int


class Course:
    def __init__(self, corpus: Corpus, settings: Settings, known: Iterable[str] = ()) -> None:
        catalog = Catalog(corpus.schema, corpus.kb)
        self._dialogues = {split: corpus.read(split) for split in ("train", "dev")}
        training = self._dialogues["train"]
        self.common = common_words((turn.user for dialogue in training for turn in dialogue), catalog.linker)
        self._teacher: Coaching | Imitation
        if corpus.wording:
            self._teacher = Coaching(corpus, catalog, settings, self.common, known)
            self.common = self._teacher.common
        else:
            self._teacher = Imitation(catalog, settings, Lexicon(self.common, known))

    def scripts(self, split: str, synthetic: int) -> list[Script]:
        extra = synthetic if isinstance(self._teacher, Coaching) else 0
        return [Script(split, number) for number in range(len(self._dialogues[split]) + extra)]

    def lessons(self, script: Script, seed: int) -> Iterator[Lesson]:
        rng = random.Random(f"{seed} {script.split} {script.number}")
        dialogues, teacher = self._dialogues[script.split], self._teacher
        if isinstance(teacher, Imitation):
            return teacher.lessons(_maybe_ungreeted(dialogues[script.number], rng, script.split))
        if script.number < len(dialogues):
            return teacher.lessons(dialogues[script.number], rng)
        return teacher.synthetic_lessons(rng)


def _maybe_ungreeted(dialogue: Dialogue, rng: random.Random, split: str) -> Dialogue:
    """Where the corpus's system speaks first, a served one does not."""
    is_greeting = len(dialogue) > 1 and not any(character.isalnum() for character in dialogue[0].user)
    return dialogue[1:] if split == "train" and is_greeting and rng.random() < 0.25 else dialogue
