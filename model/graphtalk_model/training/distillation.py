"""Distils a bundle's reader into a student, and finds how sure the student must be for its reading to stand."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from graphtalk.errors import InputError
from graphtalk.nlu.batches import as_batch
from graphtalk.nlu.decoding import OUTSIDE, Decision, certainty, decode
from graphtalk.nlu.graph import MASKED, Graph
from graphtalk.nlu.labels import CONDITIONS, Role
from graphtalk.nlu.reader import load_meanings
from graphtalk.nlu.scoring import NETWORK, Scorer
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device, open_network
from graphtalk.text.parsing import Parser
from graphtalk.text.tokens import words
from graphtalk_model.evaluation.readings import is_right, is_same, score_graphs
from graphtalk_model.networks.reader import Scores
from graphtalk_model.networks.student import StudentConfig, StudentNetwork
from graphtalk_model.synthesis.staging import Staged
from graphtalk_model.training.loop import CHECKPOINT, Schedule, fit
from graphtalk_model.training.reader import calibration, padding_order
from graphtalk_model.training.reader_data import ReaderData

KIND = "student"
SHARES = {
    "tables": 36,
    "talk": 11,
    "composed": 6,
    "wikisql": 2,
    "spider": 2,
    "sgd": 12,
    "multiwoz": 18,
    "restaurants8k": 3,
    "clinc": 6,
    "multidogo": 1,
    "dstc9": 3,
}
"""More of people's own words than the reader had, since the student has no pretrained encoder to know them by."""
_BENCHMARKED = ("WOZ",)
"""MultiWOZ's dialogues of this name are CamRest676, which the speed benchmark plays."""
_NEVER = 2.0
"""A threshold that no probability reaches."""
_IS_CONDITION = [role in CONDITIONS for role in Role]


@dataclass(frozen=True)
class Recipe:
    network: StudentConfig = field(default_factory=StudentConfig)
    epochs: int = 40
    epoch_size: int = 12_000
    """The new messages of an epoch."""
    showings: int = 3
    """In how many epochs a message is shown. To make it and have it read costs more than to learn from it."""
    garbled: float = 0.25
    """The share of messages that get a word changed, which shows the student where its teacher is unsure."""
    batch_size: int = 48
    learning_rate: float = 2e-3
    temperature: float = 1.25
    spoilt: float = 0.001
    """The most dev messages, as a share, that the teacher reads rightly and the student may read wrongly."""
    dev_size: int = 300
    """From each corpus; from the model-written tables, three times as many."""
    minutes: float | None = None
    seed: int = 1


class Lesson(NamedTuple):
    inputs: dict[str, Tensor]
    teacher: Scores
    is_table: Tensor
    """(batch, node)"""


class Judged(NamedTuple):
    """The student's reading of a dev message."""

    certainty: float
    log_probability: float
    is_same: bool
    is_right: bool
    teacher_is_right: bool


def distil(
    teacher: Bundle, recipe: Recipe, data: Path | None, suites: Path | None, folder: Path, device: torch.device
) -> None:
    """Goes on from the checkpoint in `folder`, if there is one, and leaves there all that export needs."""
    if (folder / CHECKPOINT).exists() and json.loads((folder / "config.json").read_bytes()).get(
        "checksum"
    ) != teacher.checksum:
        raise InputError(f"{folder} holds a run with another teacher. Give a new --out.")
    torch.manual_seed(recipe.seed)
    meanings, parser = load_meanings(teacher, Device("cpu"), kept=400_000), Parser.load("en")
    reader = open_network(teacher, NETWORK, Device("cpu"))
    corpora = ReaderData(data, suites, meanings, without=_BENCHMARKED)
    folder.mkdir(parents=True, exist_ok=True)
    origin = {"kind": KIND, "teacher": str(teacher.path.resolve()), "checksum": teacher.checksum}
    (folder / "config.json").write_text(json.dumps(origin | asdict(recipe), indent=2))
    dev = [it for name in corpora.dev for it in corpora.dev_set(name, recipe.dev_size * (3 if name == "tables" else 1))]
    dev.sort(key=padding_order)
    dev_graphs = [staged.graph(parser, meanings) for staged in dev]
    taught = [scored.decision for scored in Scorer(teacher, Device("cpu"), meanings.pieces).by_reader(dev_graphs)]

    def lesson(batch: Sequence[Staged]) -> Lesson:
        graphs = [staged.graph(parser, meanings) for staged in batch]
        scores = Scores(*map(torch.from_numpy, reader.run(as_batch(graphs, meanings.pieces)).values()))
        is_table = torch.zeros(scores.table.shape, dtype=torch.bool)
        for at, graph in enumerate(graphs):
            is_table[at, : len(graph.nodes)] = torch.tensor([node.is_table for node in graph.nodes])
        return Lesson({name: torch.from_numpy(it) for name, it in as_batch(graphs, None).items()}, scores, is_table)

    @lru_cache(recipe.showings + 1)
    def lessons(epoch: int) -> list[Lesson]:
        seed = 1000 * recipe.seed + epoch
        staged = list(_garbled(corpora.epoch(recipe.epoch_size, seed, SHARES), recipe.garbled, random.Random(seed)))
        staged.sort(key=padding_order)
        meanings.of_words(sorted({word for each in staged for word in words(each.example.text)}))  # in bulk is faster
        return [lesson(staged[at : at + recipe.batch_size]) for at in range(0, len(staged), recipe.batch_size)]

    def batches(epoch: int) -> list[Lesson]:
        return [it for earlier in range(max(epoch - recipe.showings + 1, 0), epoch + 1) for it in lessons(earlier)]

    def loss(model: StudentNetwork, batch: Lesson, _: float) -> Tensor:
        inputs = {name: tensor.to(device) for name, tensor in batch.inputs.items()}
        wanted = Scores(*(tensor.to(device) for tensor in batch.teacher))
        return distillation_loss(model(**inputs), wanted, inputs, batch.is_table.to(device), recipe.temperature)

    def score(model: StudentNetwork) -> dict[str, float]:
        return gate_figures(list(_judge(model, dev, dev_graphs, taught)), recipe.spoilt)

    schedule = Schedule(recipe.epochs, recipe.learning_rate, weight_decay=0.03, minutes=recipe.minutes, averaging=0.998)
    network = StudentNetwork(recipe.network).to(device)
    best = fit(network, batches=batches, loss=loss, score=score, schedule=schedule, folder=folder, seed=recipe.seed)
    (folder / "scores.json").write_text(json.dumps(best, indent=2))


def distillation_loss(
    student: Scores, teacher: Scores, inputs: dict[str, Tensor], is_table: Tensor, temperature: float
) -> Tensor:
    """The divergence from the teacher's distributions, each weighed by the chance that the decoder reads it."""

    def divergence(ours: Tensor, theirs: Tensor, allowed: Tensor | None = None) -> Tensor:
        if allowed is not None:
            ours, theirs = ours.masked_fill(~allowed, MASKED), theirs.masked_fill(~allowed, MASKED)
        ours, theirs = ours.log_softmax(dim=-1), (theirs / temperature).log_softmax(dim=-1)
        return functional.kl_div(ours, theirs, reduction="none", log_target=True).sum(dim=-1)

    def binary(ours: Tensor, theirs: Tensor) -> Tensor:
        return divergence(functional.pad(ours[..., None], (1, 0)), functional.pad(theirs[..., None], (1, 0)))

    is_word, is_node = inputs["word_bias"][:, 0] == 0, inputs["node_bias"][:, 0] == 0
    is_word[:, 0] = False
    # A table's node comes before its columns', and node 0, "no column", before them all.
    tables = is_table.cumsum(dim=1)
    chosen = tables.gather(1, teacher.table.masked_fill(~is_table, MASKED).argmax(dim=1, keepdim=True))
    is_column = is_node & ~is_table & (tables == chosen)
    is_choice = is_column | (tables == 0)
    in_span = is_word * (1 - teacher.tags.softmax(dim=2)[..., OUTSIDE])
    in_condition = in_span * teacher.roles.softmax(dim=2)[..., _IS_CONDITION].sum(dim=2)
    parts = (
        divergence(student.intent, teacher.intent),
        binary(student.declines, teacher.declines),
        divergence(student.table, teacher.table, is_table),
        is_choice * binary(student.asked, teacher.asked),
        is_column * divergence(student.marks, teacher.marks),
        0.6 * is_word * divergence(student.tags, teacher.tags),
        0.6 * in_span * divergence(student.roles, teacher.roles),
        0.6 * in_condition * divergence(student.pointers, teacher.pointers, is_choice[:, None]),
    )
    return torch.stack([part.sum() for part in parts]).sum() / len(is_table)


def gate_figures(judged: list[Judged], spoilt: float) -> dict[str, float]:
    """The score is the agreement with the teacher. The threshold is the lowest that keeps within `spoilt`.

    What the student reads better than its teacher is not set against that.
    """
    judged = sorted(judged, reverse=True)
    losses = np.cumsum([each.teacher_is_right and not each.is_right for each in judged])
    standing = judged[: np.count_nonzero(losses <= spoilt * len(judged))]
    together = [each.is_right for each in standing] + [each.teacher_is_right for each in judged[len(standing) :]]
    return {
        "score": fmean(each.is_same for each in judged),
        "threshold": standing[-1].certainty if standing else _NEVER,
        "standing": len(standing) / len(judged),
        "student": fmean(each.is_right for each in judged),
        "teacher": fmean(each.teacher_is_right for each in judged),
        "together": fmean(together),
        **calibration([(each.log_probability, each.is_right) for each in standing or judged]),
    }


def _judge(
    model: StudentNetwork, dev: Sequence[Staged], graphs: Sequence[Graph], taught: Sequence[Decision]
) -> Iterator[Judged]:
    for staged, graph, theirs, scores in zip(dev, graphs, taught, score_graphs(model, graphs, None), strict=True):
        ours = decode(graph, scores)
        rights = is_right(ours, staged.example), is_right(theirs, staged.example)
        yield Judged(certainty(graph, scores, ours), ours.log_probability, is_same(ours, theirs), *rights)


def _garbled(staged: Sequence[Staged], share: float, chance: random.Random) -> Iterator[Staged]:
    """Some messages get a few of another's words, beside or in place of one of their own. The teacher labels them."""
    for each in chance.sample(staged, len(staged)):
        if chance.random() >= share:
            yield each
            continue
        own, other = each.example.text.split(), chance.choice(staged).example.text.split()
        at, source = chance.randrange(len(own) + 1), chance.randrange(len(other))
        own[at : at + chance.randrange(2)] = other[source : source + chance.choice((1, 1, 2, 3))]
        text = " ".join(own)
        yield replace(each, example=replace(each.example, text=text)) if words(text) else each
