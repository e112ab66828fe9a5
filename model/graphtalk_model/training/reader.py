"""Trains the reader, or goes on from its checkpoint, and leaves in the run's folder all that export needs."""

import json
import os
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor

from graphtalk.nlu.batches import as_batch
from graphtalk.nlu.decoding import logit
from graphtalk.nlu.vectors import Floats, Meanings, WordPieces
from graphtalk.text.parsing import Parser
from graphtalk.text.tokens import words
from graphtalk_model.evaluation.readings import decide, is_right
from graphtalk_model.networks.encoder import SentenceEncoder, download_pretrained
from graphtalk_model.networks.reader import ReaderConfig, ReaderNetwork
from graphtalk_model.synthesis.staging import Staged
from graphtalk_model.training import reader_loss
from graphtalk_model.training.loop import Schedule, fit
from graphtalk_model.training.reader_data import SHARES, ReaderData
from graphtalk_model.training.regression import logistic_regression
from graphtalk_model.training.synonyms import fit_synonyms

KIND = "reader"
SYNONYMS = "synonyms.json"


@dataclass(frozen=True)
class Recipe:
    network: ReaderConfig = field(default_factory=ReaderConfig)
    epochs: int = 40
    epoch_size: int = 20_000
    batch_size: int = 32
    learning_rate: float = 1e-3
    encoder_rate: float = 0.15
    """The pretrained layers' share of the learning rate."""
    frozen_layers: int = 1
    """The lowest of them are left as they came, which saves their backward pass."""
    dev_size: int = 300
    """From each corpus; from the model-written tables, three times as many."""
    minutes: float | None = None
    seed: int = 1


def meanings_of(pieces: WordPieces, sentences: SentenceEncoder, *, is_exact: bool = False) -> Meanings:
    """Computed in 16 bits where the CPU can, unless `is_exact`."""

    def encode(embedded: Floats) -> Floats:
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, enabled=not is_exact and _has_bfloat16("cpu")):
            vectors: Floats = sentences(torch.from_numpy(embedded)).float().numpy()
        return vectors

    return Meanings(pieces, encode, kept=400_000)


def train(recipe: Recipe, data: Path | None, suites: Path | None, folder: Path, device: torch.device) -> None:
    # oneDNN compiles a kernel for each shape, and by default keeps too few for batches of varied lengths.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16384")
    torch.manual_seed(recipe.seed)
    pieces, sentences, pretrained = download_pretrained()
    meanings, parser = meanings_of(pieces, sentences), Parser.load("en")
    corpora = ReaderData(data, suites, meanings)
    corpora.encode_cells()
    sizes = {name: len(examples) for name, examples in corpora.train.items()}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps({"kind": KIND, **asdict(recipe), "examples": sizes}, indent=2))
    network = ReaderNetwork(recipe.network)
    network.encoder.load_pretrained(pretrained)
    network.encoder.freeze(recipe.frozen_layers)
    network.to(device)
    dev = {name: corpora.dev_set(name, recipe.dev_size * (3 if name == "tables" else 1)) for name in corpora.dev}
    dev = {name: sorted(staged, key=padding_order) for name, staged in dev.items()}
    dev_graphs = {name: [each.graph(parser, meanings) for each in staged] for name, staged in dev.items()}

    def batches(epoch: int) -> list[Sequence[Staged]]:
        staged = corpora.epoch(recipe.epoch_size, 1000 * recipe.seed + epoch)
        random.Random(epoch).shuffle(staged)
        staged.sort(key=padding_order)
        meanings.of_words(list({word for each in staged for word in words(each.example.text)}))  # in bulk is faster
        return [staged[at : at + recipe.batch_size] for at in range(0, len(staged), recipe.batch_size)]

    def loss(model: ReaderNetwork, batch: Sequence[Staged], _: float) -> Tensor:
        graphs = [staged.graph(parser, meanings) for staged in batch]
        arrays = as_batch(graphs, pieces, lambda size: size + size % 2)
        inputs = {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
        wanted = reader_loss.targets([staged.example for staged in batch], graphs, *arrays["edges"].shape[1:3])
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device.type)):
            scores = model(**inputs)
        return reader_loss.loss(scores, {name: tensor.to(device) for name, tensor in wanted.items()})

    def score(model: ReaderNetwork) -> dict[str, float]:
        figures, outcomes = dict[str, float](), list[tuple[float, bool]]()
        for name, staged in dev.items():
            decisions = list(decide(model, dev_graphs[name], pieces))
            right = [is_right(decision, each.example) for decision, each in zip(decisions, staged, strict=True)]
            figures[name] = float(np.mean(right))
            outcomes += zip((decision.log_probability for decision in decisions), right, strict=True)
        mean = float(np.average(list(figures.values()), weights=[SHARES[name] for name in figures]))
        return {"score": mean, **figures, **calibration(outcomes)}

    schedule = Schedule(
        recipe.epochs,
        recipe.learning_rate,
        minutes=recipe.minutes,
        averaging=0.998,
        slower={"encoder.": recipe.encoder_rate},
    )
    best = fit(network, batches=batches, loss=loss, score=score, schedule=schedule, folder=folder, seed=recipe.seed)
    (folder / SYNONYMS).write_bytes(msgspec.json.encode(fit_synonyms(list(corpora.businesses.values()), meanings)))
    (folder / "scores.json").write_text(json.dumps(best, indent=2))


def _has_bfloat16(device: str) -> bool:
    return device == "cuda" or torch.cpu._is_avx512_bf16_supported()


def padding_order(staged: Staged) -> tuple[int, int]:
    """Sorting by it leaves little padding in a batch."""
    return sum(len(setting.nodes) for setting in staged.settings) > 18, len(staged.example.text) // 6


def calibration(outcomes: Sequence[tuple[float, bool]]) -> dict[str, float]:
    """Platt scaling: a line from the logit of a reading's own probability to the logit of its being right."""
    logits = np.array([logit(log_probability) for log_probability, _ in outcomes])
    inputs, right = np.stack([logits, np.ones_like(logits)], axis=1), np.array([is_so for _, is_so in outcomes])
    line = logistic_regression(inputs, right)
    chances = 1 / (1 + np.exp(-inputs @ line))
    error = sum(abs((chances - right)[part].sum()) for part in np.array_split(chances.argsort(), 10)) / len(right)
    return {"slope": float(line[0]), "intercept": float(line[1]), "calibration_error": float(error)}
