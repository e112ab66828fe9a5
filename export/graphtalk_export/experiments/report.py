"""An experiment's table and plot."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from matplotlib.figure import Figure

from graphtalk_export.experiments.plan import Figures, Row

_TITLES = {
    **{name: name.upper() for name in ("bleu", "b1", "b2", "b3", "f1")},
    **{f"rouge_{kind}": f"ROUGE-{kind.upper()}" for kind in "12l"},
    **{f"d{kind}": f"D-{kind.upper()}" for kind in "12u"},
    "entity_f1": "Entity F1",
}


class Result(NamedTuple):
    row: Row
    seeds: list[Figures]

    def figures(self, metric: str) -> list[float]:
        return [figures[metric] for figures in self.seeds if metric in figures]


def table(results: Sequence[Result], metrics: Sequence[str]) -> str:
    """Markdown. A cell is our mean, its standard deviation over the seeds, and the paper's figure in brackets."""
    lines = [["Corpus", "Model", "Weights", "Seeds", *map(_title, metrics)], ["---"] * (4 + len(metrics))]
    for result in results:
        weights = "".join(f"{count / 1e6:.2f} M" for count in result.figures("parameters")[:1])
        cells = (_cell(result.figures(metric), result.row.paper.get(metric)) for metric in metrics)
        lines.append([result.row.corpus, result.row.label, weights, str(len(result.seeds) or "not run"), *cells])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def plot(results: Sequence[Result], metrics: Sequence[str], title: str, file: Path) -> None:
    """A panel for each metric, with a dot for each seed and a cross for the paper."""
    figure = Figure(figsize=(3 + 2 * len(metrics), 1.8 + 0.3 * len(results)), layout="constrained")
    [panels] = figure.subplots(1, len(metrics), sharey=True, squeeze=False)
    for panel, metric in zip(panels, metrics, strict=True):
        ours = [(value, at) for at, result in enumerate(results) for value in result.figures(metric)]
        papers = [(result.row.paper[metric], at) for at, result in enumerate(results) if metric in result.row.paper]
        for points, marker, label in ((ours, "o", "graphtalk, each seed"), (papers, "x", "the paper")):
            panel.plot([value for value, _ in points], [at for _, at in points], marker, label=label, alpha=0.8)
        panel.set_title(_title(metric))
        panel.grid(axis="y", alpha=0.3)
    panels[0].set_yticks(range(len(results)), [result.row.name for result in results])
    panels[0].set_ylim(len(results) - 0.5, -0.5)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.suptitle(title)
    figure.savefig(file, dpi=110)


def _title(metric: str) -> str:
    if metric.endswith("_with_end"):
        return f"{_title(metric.removesuffix('_with_end'))} with end"
    return _TITLES.get(metric, metric.replace("_", " ").capitalize())


def _cell(values: list[float], paper: float | None) -> str:
    places = 2 if any(value < 10 for value in values) else 1
    parts = [f"{fmean(values):.{places}f}"] if values else []
    parts += [f"± {stdev(values):.{places}f}"] if len(values) > 1 else []
    return " ".join(parts + ([] if paper is None else [f"({paper})"]))
