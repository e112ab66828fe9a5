"""Trains GCN-SeA on a corpus, into a run folder."""

import math
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from msgspec import structs
from numpy.typing import NDArray

from graphtalk.errors import InputError
from graphtalk_model.corpora.dialogue import Corpus
from graphtalk_model.networks.gcn_sea.config import make_config
from graphtalk_model.networks.gcn_sea.model import Batch, GCNSeA
from graphtalk_model.training.gcn_sea.batches import Arrays
from graphtalk_model.training.gcn_sea.preparation import prepare
from graphtalk_model.training.gcn_sea.run import FILE, SAMPLES, Run
from graphtalk_model.training.lessons.course import Course
from graphtalk_model.training.loop import Schedule, fit, torch_device
from graphtalk_model.training.vectors import read_vectors

_MOST_VECTORS = 20_000


def train(corpus: Corpus, args: Namespace, folder: Path) -> None:
    overrides = [*args.set, *([f"epochs={args.epochs}"] if args.epochs else [])]
    config = make_config(args.preset, corpus.config, overrides)
    vectors = dict(list(read_vectors(args.vectors).items())[:_MOST_VECTORS]) if args.vectors else {}
    if vectors:
        config = structs.replace(config, vector_dims=min(config.vector_dims, len(next(iter(vectors.values())))))
    earlier = Run.read(folder) if (folder / FILE).exists() else None
    if earlier and (earlier.config, earlier.seed, earlier.corpus) != (config, args.seed, args.corpus):
        raise InputError(f"{folder} holds a run with other options. Repeat those to resume it, or change --out.")
    if args.device == "cuda" and not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        torch_device(args.device)
    course = Course(corpus, config, vectors)
    # CUDA is not started until the workers have forked.
    vocabulary, shuffles, dev = prepare(course, config, vectors, seed=args.seed, workers=args.workers)
    if earlier and (earlier.schema, earlier.vocabulary) != (corpus.schema, vocabulary):
        raise InputError(f"{folder} holds a run on other data. Delete that folder to train afresh, or change --out.")
    device = torch_device(args.device)
    run = Run(
        corpus=args.corpus,
        preset=args.preset,
        seed=args.seed,
        credit=corpus.credit,
        config=config,
        schema=corpus.schema,
        vocabulary=vocabulary,
        tables=dict(corpus.carried.tables) if corpus.carried else None,
    )
    run.write(folder)
    torch.save([_tensors(batch, torch.device("cpu")) for batch in (dev + shuffles[0])[:3]], folder / SAMPLES)

    torch.manual_seed(args.seed)
    model = GCNSeA(config, vocabulary)
    if model.embedding.has_vectors:
        model.embedding.vectors.copy_(_matrix(vocabulary.words, vectors, config.vector_dims))
    model.to(device)
    decks = [[_tensors(batch, device) for batch in batches] for batches in shuffles]
    dev_batches = [_tensors(batch, device) for batch in dev or shuffles[0]]
    weights = sum(weight.numel() for weight in model.parameters())
    print(f"{weights:,} weights, {len(vocabulary.outputs):,} symbols, {len(decks[0]):,} batches an epoch, on {device}")
    schedule = Schedule(
        config.epochs,
        config.learning_rate,
        config.weight_decay,
        clip=math.inf if config.constant_rate else 5.0,
        averaging=config.averaging,
        minutes=args.minutes,
        constant=config.constant_rate,
        bfloat16=config.bfloat16,
    )
    figures = fit(
        model,
        batches=lambda epoch: decks[epoch % len(decks)],
        loss=lambda net, batch, _: net(_widened(batch)).loss,
        score=lambda net: _score(net, dev_batches),
        schedule=schedule,
        folder=folder,
        seed=args.seed,
    )
    structs.replace(run, dev=figures).write(folder)


def _tensors(arrays: Arrays, device: torch.device) -> Batch:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def _widened(batch: Batch) -> Batch:
    return {name: tensor.long() for name, tensor in batch.items()}


def _matrix(words: Sequence[str], vectors: dict[str, NDArray[np.float32]], dims: int) -> torch.Tensor:
    blank = np.zeros(dims, np.float32)
    matrix = np.stack([vectors.get(word, blank)[:dims] for word in words])
    return torch.from_numpy(matrix / matrix.std())


def _score(model: GCNSeA, batches: Sequence[Batch]) -> dict[str, float]:
    """The share of passes that would be written exactly, and the loss of a pass."""
    judged = [model(_widened(batch)) for batch in batches]
    right = torch.cat([judgement.right for judgement in judged])
    loss = float(sum(judgement.loss * len(judgement.right) for judgement in judged)) / len(right)
    return {"score": 100 * float(right.float().mean()), "loss": loss}
