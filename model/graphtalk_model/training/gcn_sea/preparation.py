"""From a corpus to a vocabulary and batches, on as many processes as there are cores to spare."""

import random
from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

from graphtalk.seq2seq.vocabulary import Vocabulary
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.training.gcn_sea.batches import Arrays, Batcher
from graphtalk_model.training.gcn_sea.survey import Survey
from graphtalk_model.training.lessons.course import Course, Script
from graphtalk_model.training.lessons.lesson import Lesson
from graphtalk_model.training.parallel import in_chunks


class Prepared(NamedTuple):
    vocabulary: Vocabulary
    train: list[list[Arrays]]
    """The batches of each shuffle."""
    dev: list[Arrays]


def prepare(course: Course, config: Config, pretrained: Iterable[str], *, seed: int, workers: int) -> Prepared:
    def lessons(scripts: Sequence[Script], shuffle: int = 0) -> Iterator[Iterator[Lesson]]:
        return (course.lessons(script, seed + 1000 * shuffle) for script in scripts)

    def survey(scripts: Sequence[Script]) -> Survey:
        return Survey().read((lesson for each in lessons(scripts) for lesson in each), config)

    surveyed = course.scripts("train")
    whole = reduce(Survey.merge, in_chunks(survey, surveyed, size=200, workers=workers, label="Reading"))
    vocabulary = whole.vocabulary(config, course.common, pretrained)
    batcher = Batcher(config, vocabulary)

    def batches(shuffle: int, scripts: Sequence[Script]) -> list[Arrays]:
        return list(batcher.batches(lessons(scripts, shuffle)))

    def deal(split: str, shuffle: int) -> list[Arrays]:
        scripts = course.scripts(split)
        random.Random(seed + shuffle).shuffle(scripts)
        size = max(100, 2 * config.batch_size)
        done = in_chunks(partial(batches, shuffle), scripts, size=size, workers=workers, label=f"Encoding {split}")
        return [batch for chunk in done for batch in chunk]

    train = [deal("train", shuffle) for shuffle in range(min(config.shuffles, config.epochs))]
    return Prepared(vocabulary, train, deal("dev", 0))
