"""What an experiment is made of."""

from dataclasses import dataclass, field

Figures = dict[str, float]


@dataclass(frozen=True)
class Recipe:
    """The arguments of `graphtalk train`."""

    corpus: str
    preset: str
    changes: tuple[str, ...] = ()
    """Each as `--set` takes it."""
    takes_vectors: bool = False
    shipped: str | None = None
    """The model that `--shipped` takes in its place."""


@dataclass(frozen=True)
class Evaluation:
    """`graphtalk evaluate` on a trained model."""

    recipe: Recipe
    flags: tuple[str, ...] = ()
    part: str | None = None
    """The group of its figures that is meant, where they come in groups."""


@dataclass(frozen=True)
class Tracking:
    """A state tracker, trained on a share of WoZ 2.0 and on what a simulator writes."""

    share: float
    recipe: Recipe | None


@dataclass(frozen=True)
class Row:
    corpus: str
    label: str
    trial: Evaluation | Tracking | None
    """None for a model of other authors' that graphtalk does not have."""
    paper: Figures = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.corpus}/{self.label}"


@dataclass(frozen=True)
class Experiment:
    about: str
    metrics: tuple[str, ...]
    rows: tuple[Row, ...]
    seeds: int = 1
