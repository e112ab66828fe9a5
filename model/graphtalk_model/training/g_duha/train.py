"""`graphtalk train --preset g-duha`, and its baselines."""

import random
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor

from graphtalk.errors import InputError
from graphtalk.kb import load_kb
from graphtalk.simulator.goals import encode
from graphtalk.simulator.spec import Spec
from graphtalk.simulator.vocabulary import PAD, Vocabulary
from graphtalk_model.corpora.named import data_folder
from graphtalk_model.networks.g_duha.checklist import Checklist
from graphtalk_model.networks.g_duha.config import PRESETS, Config
from graphtalk_model.networks.g_duha.dialogue_model import DialogueModel
from graphtalk_model.networks.g_duha.g_duha import ChecklistGDuHA
from graphtalk_model.training.g_duha import objective
from graphtalk_model.training.g_duha.batches import Batch, Encoded, collate, like_lengths
from graphtalk_model.training.g_duha.corpus import Corpus, Dialogue
from graphtalk_model.training.g_duha.counts import describe
from graphtalk_model.training.g_duha.multiwoz import open_multiwoz
from graphtalk_model.training.g_duha.run import Run, build_model
from graphtalk_model.training.loop import Schedule, fit, torch_device
from graphtalk_model.training.vectors import read_vectors

__all__ = ["PRESETS", "train", "train_on"]

# A small corpus gets smaller batches, so that an epoch still takes this many steps.
FEWEST_STEPS = 24


def train(args: Namespace) -> Path:
    """Train as the command line says, and give the run folder."""
    _configure(args)  # refuses a bad --set before the slow reading
    return train_on(_read_corpus(args), args)


def train_on(corpus: Corpus, args: Namespace) -> Path:
    config, folder, device = _configure(args), Path(args.out) / "run", torch_device(args.device)
    spec = describe(corpus)
    spec = spec if config.cued and config.checklist else msgspec.structs.replace(spec, cues=[])
    _claim(folder, config, spec, args.seed)
    kb = load_kb(args.kb) if args.kb else corpus.kb
    torch.manual_seed(args.seed)
    torch.set_flush_denormal(True)
    model = build_model(config, spec)
    if args.vectors:
        _load_vectors(model, spec, Path(args.vectors))
    sample = random.Random(0).sample(corpus.train, min(config.dialogues or len(corpus.train), len(corpus.train)))
    training, dev = (
        _Examples(part, spec, device, config.cued) for part in (sample, corpus.dev[: len(sample) // 7 + 1])
    )
    _start_from_frequencies(model, training.encoded)
    if isinstance(model, ChecklistGDuHA):
        _fit_planner(model.to(device).checklist, training)
    size = max(1, min(config.batch, len(sample) // FEWEST_STEPS))

    def batches(epoch: int) -> list[list[tuple[int, bool]]]:
        generator = random.Random(f"{args.seed} {epoch}")
        groups = like_lengths(training.encoded, size, generator)
        return [[(at, generator.random() < config.observed_goals) for at in group] for group in groups]

    groups = like_lengths(dev.encoded, 4 * size, random.Random(0))
    held_out = [dev.batch([(at, False) for at in group]) for group in groups]

    def score(model: DialogueModel) -> dict[str, float]:
        total = sum(objective.loss(model, batch) * batch.words for batch in held_out)
        return {"score": -float(total) / sum(batch.words for batch in held_out)}

    def loss(model: DialogueModel, chosen: list[tuple[int, bool]], _: float) -> Tensor:
        return objective.loss(model, training.batch(chosen))

    schedule = Schedule(config.epochs, config.learning_rate, weight_decay=0.1, averaging=0.99, minutes=args.minutes)
    best = fit(
        model.to(device), batches=batches, loss=loss, score=score, schedule=schedule, folder=folder, seed=args.seed
    )
    report = {
        "preset": args.preset,
        "seed": args.seed,
        "dialogues": len(sample),
        "parameters": sum(weight.numel() for weight in model.parameters()),
        "best_epoch": best["epoch"],
        "dev_loss": round(-best["score"], 4),
    }
    Run(model, spec, kb, corpus.credit, report).save(folder)
    return folder


class _Examples:
    def __init__(self, dialogues: Sequence[Dialogue], spec: Spec, device: torch.device, cued: float) -> None:
        vocabulary = Vocabulary(spec.tokens)
        self._views = [[Encoded.of(messages, vocabulary) for messages in d.targets] for d in dialogues]
        self.encoded = [views[0] for views in self._views]
        self._goals = [[encode(d.features(observed=view), spec.features) for view in (False, True)] for d in dialogues]
        self._cues = [encode(d.cues, spec.cues).astype(bool) for d in dialogues]
        self._device, self._cued = device, cued

    def batch(self, chosen: Sequence[tuple[int, bool]]) -> Batch:
        """Of each dialogue's index, and whether it is shown with its observed goals."""
        goals = [self._goals[at][observed] for at, observed in chosen]
        cues = [
            self._cues[at] & (torch.rand(len(self._cues[at]), 1).numpy() < self._cued * observed)
            for at, observed in chosen
        ]
        return collate([self._views[at][observed] for at, observed in chosen], goals, self._device, cues)


def _read_corpus(args: Namespace) -> Corpus:
    if args.corpus != "multiwoz":
        raise InputError(f'A simulator cannot be trained on "{args.corpus}". Give a transcript file, or multiwoz.')
    return open_multiwoz(data_folder(args.data)).corpus()


def _configure(args: Namespace) -> Config:
    fields = msgspec.structs.asdict(PRESETS[args.preset]) | ({"epochs": args.epochs} if args.epochs else {})
    changes = dict(change.partition("=")[::2] for change in args.set or ())
    try:
        return msgspec.convert(fields | changes, Config, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"--set cannot be applied: {error}. The keys are {', '.join(list(fields)[1:])}.") from error


def _claim(folder: Path, config: Config, spec: Spec, seed: int) -> None:
    """A checkpoint resumes only the run that wrote it."""
    plan, file = msgspec.json.encode([config, spec.tokens, spec.features, seed]), folder / "plan.json"
    if file.exists() and file.read_bytes() != plan:
        raise InputError(f"{folder} holds a run with other settings or data. Delete it, or give another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    file.write_bytes(plan)


def _start_from_frequencies(model: DialogueModel, dialogues: Sequence[Encoded]) -> None:
    """Left to learn how common each word is, the decoder saturates its states to do so, and is slow to recover."""
    for side, output in enumerate(model.outputs):
        _, bias = output.parameters()
        words = np.concatenate([dialogue.words[side :: model.sides].ravel() for dialogue in dialogues])
        counts = np.bincount(words[words != PAD], minlength=len(bias)) + 1
        bias.data.copy_(torch.from_numpy(np.log(counts / counts.sum())))


def _fit_planner(checklist: Checklist, examples: _Examples) -> None:
    shown = [(at, observed) for at in range(len(examples.encoded)) for observed in (False, True)]
    batches = (examples.batch(shown[first : first + 500]) for first in range(0, len(shown), 500))
    bits, lists = zip(*((batch.goals.amax(1), checklist.held(batch.said)) for batch in batches), strict=True)
    checklist.planner.fit(torch.cat(bits), torch.cat(lists))


def _load_vectors(model: DialogueModel, spec: Spec, path: Path) -> None:
    vectors = read_vectors(path, spec.tokens)
    rows = [at for at, token in enumerate(spec.tokens) if token in vectors]
    if not rows:
        raise InputError(f"{path} has none of the corpus's words. Give vectors of its language.")
    found = torch.stack([torch.from_numpy(vectors[spec.tokens[at]]) for at in rows])
    if found.size(1) != model.config.embedding:
        raise InputError(f"{path} has {found.size(1)} numbers a word. Add --set embedding={found.size(1)}.")
    with torch.no_grad():
        model.embedding.weight[rows] = found * (model.embedding.weight.std() / found.std())
