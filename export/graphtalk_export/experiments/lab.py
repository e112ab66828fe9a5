"""Runs trials in one folder. Whatever has been trained or scored there is not done again, and a broken run resumes."""

import json
import re
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from graphtalk.runtime.bundle import MANIFEST, Bundle
from graphtalk_export.commands import train
from graphtalk_export.experiments.plan import Evaluation, Figures, Recipe, Tracking
from graphtalk_model.commands import evaluate
from graphtalk_model.evaluation.tracking import augmentation
from graphtalk_model.networks.gcn_sea.eager import count_weights


@dataclass(frozen=True)
class Lab:
    folder: Path
    data: Path
    split: str = "test"
    device: str = "auto"
    changes: Sequence[str] = ()
    """For every model that is trained, as `--set` takes them."""
    vectors: Path | None = None
    shipped: bool = False

    def measure(self, trial: Evaluation | Tracking, seed: int) -> Figures:
        file = self._record(trial, seed)
        if not file.is_file():
            figures = self._evaluate(trial, seed) if isinstance(trial, Evaluation) else self._track(trial, seed, file)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.with_suffix(".partial").write_text(json.dumps(figures), encoding="utf-8")
            file.with_suffix(".partial").replace(file)
        return self.measured(trial, seed) or {}

    def measured(self, trial: Evaluation | Tracking, seed: int) -> Figures | None:
        if not (file := self._record(trial, seed)).is_file():
            return None
        figures = json.loads(file.read_bytes())
        figures |= figures.get(trial.part, {}) if isinstance(trial, Evaluation) else {}
        # The MultiWOZ authors' Inform is the nearest measure to what the GCN-SeA paper calls Match.
        return {"match" if name == "inform" else name: it for name, it in figures.items() if not isinstance(it, dict)}

    def _evaluate(self, trial: Evaluation, seed: int) -> dict[str, object]:
        bundle = self._model(trial.recipe, seed)
        figures = evaluate.evaluate(
            _parse("evaluate", evaluate, [str(bundle.path), *self._scoring(trial), *self._common()])
        )
        return figures if "parameters" in figures else figures | {"parameters": count_weights(bundle)}

    def _track(self, trial: Tracking, seed: int, record: Path) -> Figures:
        """The seeds share one simulator, and differ in what they draw from it."""
        simulator = self._model(trial.recipe, 1) if trial.recipe else None
        folder = self.folder / "models" / record.parent.name
        return augmentation.measure(
            self.data, folder, share=trial.share, simulator=simulator, split=self.split, seed=seed
        )

    def _model(self, recipe: Recipe, seed: int) -> Bundle:
        if self.shipped and recipe.shipped and seed == 1:
            return Bundle.open(recipe.shipped)
        out = self.folder.resolve() / "models" / self._name(recipe, seed)
        if not (out / MANIFEST).is_file():
            flags = ["--corpus", recipe.corpus, "--preset", recipe.preset, "--seed", str(seed), "--out", str(out)]
            flags += [part for change in (*recipe.changes, *self.changes) for part in ("--set", change)]
            flags += ["--vectors", str(self.vectors)] if self.vectors and recipe.takes_vectors else []
            train.run(_parse("train", train, [*flags, *self._common()]))
        return Bundle.open(out)

    def _common(self) -> list[str]:
        return ["--data", str(self.data), "--device", self.device]

    def _scoring(self, trial: Evaluation) -> list[str]:
        """Of a flag that is given twice, the last counts."""
        return ["--corpus", trial.recipe.corpus, "--split", self.split, *trial.flags]

    def _name(self, recipe: Recipe, seed: int) -> str:
        if self.shipped and recipe.shipped and seed == 1:
            return recipe.shipped
        vectors = [self.vectors.name] if self.vectors and recipe.takes_vectors else []
        return _slug(recipe.corpus, recipe.preset, *recipe.changes, *self.changes, *vectors, f"seed={seed}")

    def _record(self, trial: Evaluation | Tracking, seed: int) -> Path:
        if isinstance(trial, Evaluation):
            model, scoring = self._name(trial.recipe, seed), _slug(*self._scoring(trial)[1:])
        else:
            simulator = [self._name(trial.recipe, 1)] if trial.recipe else []
            model, scoring = _slug("tracker", f"share={trial.share}", *simulator, f"seed={seed}"), self.split
        return self.folder / "figures" / model / f"{scoring}.json"


def _parse(name: str, command: ModuleType, flags: list[str]) -> Namespace:
    print(shlex.join(["graphtalk", name, *flags]), flush=True)
    parser = ArgumentParser()
    command.configure(parser)
    return parser.parse_args(flags)


def _slug(*parts: str) -> str:
    return ",".join(re.sub(r"[^\w.=,-]", "_", part.lstrip("-")) for part in parts)
