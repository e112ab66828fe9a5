"""Tunes a reader on a business's own turns, among model-written ones that keep what it already knows."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from graphtalk.kb.catalog import Catalog
from graphtalk.nlu.batches import as_batch
from graphtalk.nlu.labels import Intent, Role
from graphtalk.nlu.nodes import catalog_nodes
from graphtalk.nlu.reader import load_meanings
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.text.parsing import Parser
from graphtalk.text.tokens import words
from graphtalk_model.evaluation.readings import decide, is_right
from graphtalk_model.labelling.example import Example
from graphtalk_model.labelling.transcripts.examples import reconciled
from graphtalk_model.networks.reader import ReaderNetwork
from graphtalk_model.networks.reader_weights import load_reader
from graphtalk_model.synthesis import variation
from graphtalk_model.synthesis.staging import Setting, Staged
from graphtalk_model.training import reader_loss
from graphtalk_model.training.loop import CHECKPOINT, Schedule, fit
from graphtalk_model.training.reader_data import ReaderData

_MOST_SCORED = 150


@dataclass(frozen=True)
class Recipe:
    epochs: int = 3
    real: int = 1200
    """The most real turns in an epoch."""
    synthetic: int = 1200
    """The most model-written messages in an epoch. There are never more than two for each real turn."""
    batch_size: int = 32
    learning_rate: float = 2e-4
    encoder_rate: float = 0.15
    """The pretrained layers' share of the learning rate."""
    frozen_layers: int = 2
    seed: int = 1


@dataclass(frozen=True)
class Tuned:
    network: ReaderNetwork
    turns: int
    """How many real turns it learnt from."""
    epochs: int
    """How many were begun."""
    is_cut_short: bool


def tune(
    parent: Bundle,
    examples: Sequence[Example],
    catalog: Catalog,
    recipe: Recipe,
    folder: Path,
    device: torch.device,
    minutes: float | None,
) -> Tuned | None:
    """Goes on from the checkpoint in `folder`, if there is one. None where no example can be learnt from."""
    meanings, parser = load_meanings(parent, Device("cpu")), Parser.load("en")
    settings = [Setting(catalog, catalog_nodes(catalog, meanings), {})]
    network = load_reader(parent).to(device)
    examples = random.Random(recipe.seed).sample(examples, min(len(examples), recipe.epochs * recipe.real))
    examples.sort(key=lambda example: len(example.text))
    graphs = [Staged(example, settings).graph(parser, meanings) for example in examples]
    real = list(filter(None, map(reconciled, examples, decide(network, graphs, meanings.pieces))))
    if not real:
        return None
    searches = [it for it in real if it.intent is Intent.FIND and it.has_spans and (it.spans or it.marks)]
    written = ReaderData(None, None, meanings)
    network.encoder.freeze(recipe.frozen_layers)

    def batches(epoch: int) -> list[Sequence[Staged]]:
        chance = random.Random(1000 * recipe.seed + epoch)
        drawn = chance.sample(real, min(len(real), recipe.real))
        staged = [Staged(_varied(example, searches, catalog, chance), settings) for example in drawn]
        staged += written.epoch(min(recipe.synthetic, 2 * len(drawn)), chance.getrandbits(31))
        chance.shuffle(staged)
        staged.sort(key=lambda each: len(each.example.text) // 8)
        meanings.of_words(list({word for each in staged for word in words(each.example.text)}))  # in bulk is faster
        return [staged[at : at + recipe.batch_size] for at in range(0, len(staged), recipe.batch_size)]

    def loss(model: ReaderNetwork, batch: Sequence[Staged], _: float) -> Tensor:
        graphs = [staged.graph(parser, meanings) for staged in batch]
        arrays = as_batch(graphs, meanings.pieces)
        wanted = reader_loss.targets([staged.example for staged in batch], graphs, *arrays["edges"].shape[1:3])
        scores = model(**{name: torch.from_numpy(array).to(device) for name, array in arrays.items()})
        return reader_loss.loss(scores, {name: tensor.to(device) for name, tensor in wanted.items()})

    # No held-out turn chooses the epoch, so that those choose nothing but between the tuned reader and the untuned.
    own = [Staged(example, settings) for example in real[:: -(-len(real) // _MOST_SCORED)]]
    scored = {"own": own, "written": written.dev_set("tables", len(own))}
    scored_graphs = {name: [each.graph(parser, meanings) for each in staged] for name, staged in scored.items()}

    def score(model: ReaderNetwork) -> dict[str, float]:
        figures = {
            name: fmean(map(is_right, decide(model, graphs, meanings.pieces), (it.example for it in scored[name])))
            for name, graphs in scored_graphs.items()
        }
        return {"score": fmean(figures.values()), **figures}

    schedule = Schedule(recipe.epochs, recipe.learning_rate, minutes=minutes, slower={"encoder.": recipe.encoder_rate})
    fit(network, batches=batches, loss=loss, score=score, schedule=schedule, folder=folder, seed=recipe.seed)
    state = torch.load(folder / CHECKPOINT, map_location="cpu", weights_only=True)["state"]
    return Tuned(network.cpu(), len(real), state["epoch"], is_cut_short=state["progress"] >= 1)


def _varied(example: Example, searches: Sequence[Example], catalog: Catalog, chance: random.Random) -> Example:
    """With other values of the same columns, perhaps another customer's wish as well, and careless typing."""
    if searches and example.intent is Intent.FIND and example.has_spans and chance.random() < 0.5:
        fitting = (other for other in chance.choices(searches, k=5) if other.table == example.table)
        joins = (variation.joined(example, other, chance) for other in fitting)
        example = next((joined for joined in joins if joined is not example), example)
    index = catalog.tables[example.table or ""]
    for at in range(len(example.spans)):
        span = example.spans[at]
        column = index.schema.key if span.role is Role.ROW else span.column
        if column and span.role in (Role.IS, Role.ROW) and chance.random() < 0.4 and (values := index.values(column)):
            example = variation.rewrite(example, span.start, span.end, chance.choice(values)[:80])
    return variation.as_typed(example, chance)
