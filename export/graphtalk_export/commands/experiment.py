"""`graphtalk experiment`"""

from argparse import ArgumentParser, Namespace
from fnmatch import fnmatchcase
from pathlib import Path

from graphtalk.errors import InputError
from graphtalk_export.experiments import report
from graphtalk_export.experiments.catalogue import experiments
from graphtalk_export.experiments.lab import Lab
from graphtalk_model.corpora.named import data_folder


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", nargs="?", metavar="NAME", help="the experiment; leave it out to list them")
    add("--out", type=Path, default=Path("experiments"), metavar="DIR", help="for models, tables and plots; resumed")
    add("--data", type=Path, metavar="DIR", help="the corpora (default: where `data fetch` puts them)")
    add("--row", action="append", metavar="CORPUS/MODEL", help="run only this row; may be repeated, and hold *")
    add("--seeds", type=int, metavar="N", help="run seeds 1 to N")
    add("--set", action="append", default=[], metavar="FIELD=VALUE", help="change every model's preset, as epochs=2")
    add("--vectors", type=Path, metavar="FILE", help="pretrained word vectors, for the models that take them")
    add("--shipped", action="store_true", help="score the shipped models where they fit, and do not train them again")
    add("--split", default="test", choices=("dev", "test"))
    add("--device", default="auto", choices=("auto", "cpu", "cuda"))
    add("--report", action="store_true", help="run nothing, and write the table and plot of what has been run")


def run(args: Namespace) -> None:
    known = experiments()
    if args.name is None:
        print("\n".join(f"{name:14}{experiment.about}" for name, experiment in known.items()))
        return
    if args.name not in known:
        raise InputError(f'There is no experiment "{args.name}". Choose from {", ".join(known)}.')
    experiment = known[args.name]
    seeds = range(1, 1 + (experiment.seeds if args.seeds is None else args.seeds))
    if not seeds:
        raise InputError(f"--seeds is {args.seeds}. Give 1 or more.")
    names = [row.name for row in experiment.rows]
    wanted = set()
    for pattern in args.row or ["*"]:
        if not (matches := [name for name in names if fnmatchcase(name.lower(), pattern.lower())]):
            raise InputError(f'{args.name} has no row "{pattern}". Its rows are {"; ".join(names)}.')
        wanted.update(matches)
    lab = Lab(args.out, data_folder(args.data), args.split, args.device, args.set, args.vectors, args.shipped)
    stem = args.out / (args.name if args.split == "test" else f"{args.name}-{args.split}")

    def write() -> str:
        found = [[lab.measured(row.trial, seed) for seed in seeds if row.trial] for row in experiment.rows]
        results = [report.Result(row, [*filter(None, each)]) for row, each in zip(experiment.rows, found, strict=True)]
        text = report.table(results, experiment.metrics)
        args.out.mkdir(parents=True, exist_ok=True)
        stem.with_suffix(".md").write_text(text, encoding="utf-8")
        report.plot(results, experiment.metrics, experiment.about, stem.with_suffix(".png"))
        return text

    try:
        # Seed by seed, so that a run which is cut short has compared every row.
        for seed in () if args.report else seeds:
            for row in experiment.rows:
                if row.trial and row.name in wanted:
                    lab.measure(row.trial, seed)
    finally:
        print(f"\n{write()}\nThe paper's figures are in brackets. Wrote {stem}.md and {stem}.png.")
