"""`graphtalk export`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from graphtalk.errors import InputError
from graphtalk_export import assistant, reader, simulator, student, tuned

RUN = "run"
"""Where `graphtalk train` keeps its checkpoints, inside its --out."""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("run_dir", type=Path, metavar="RUN_DIR", help="the --out of `graphtalk train`")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the bundle's folder, and its name")


def run(args: Namespace) -> None:
    export(args.run_dir / RUN if (args.run_dir / RUN).is_dir() else args.run_dir, args.out)


def export(run_dir: Path, out: Path) -> None:
    try:
        kind = json.loads((run_dir / "config.json").read_bytes())["kind"]
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError) as error:
        raise InputError(f"{run_dir} holds no training run. Give the --out of `graphtalk train`.") from error
    exporter = {"simulator": simulator, "reader": reader, "student": student, tuned.KIND: tuned}.get(kind, assistant)
    exporter.export(run_dir, out, out.resolve().name)
    announce(out)


def announce(out: Path) -> None:
    print(f"Wrote {out}. To use it: graphtalk serve --model {out}")
