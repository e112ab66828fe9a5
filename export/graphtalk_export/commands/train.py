"""`graphtalk train`"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from graphtalk_export.commands.export import RUN, export
from graphtalk_model.corpora.named import NAMES, open_corpus
from graphtalk_model.gcn_sea.config import PRESETS
from graphtalk_model.gcn_sea.train import train
from graphtalk_model.simulation import train as simulation


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--corpus", required=True, metavar="C", help=", ".join(NAMES))
    add("--data", type=Path, metavar="DIR", help="the folder that holds the corpora")
    add("--kb", type=Path, metavar="PATH", help="the tables for the bundle to carry (default: the corpus's own)")
    add("--preset", default="grounded", choices=[*PRESETS, *simulation.PRESETS])
    add("--seed", type=int, default=1, metavar="N")
    add("--out", type=Path, required=True, metavar="DIR", help="where the bundle goes; a run there is resumed")
    add("--device", default="auto", choices=("auto", "cpu", "cuda"))
    add("--vectors", type=Path, metavar="FILE", help="pretrained word vectors, as fastText or GloVe text")
    add("--epochs", type=int, metavar="N")
    add("--minutes", type=float, metavar="M", help="shorten the schedule to end within this time")
    add("--set", action="append", default=[], metavar="FIELD=VALUE", help="change a field of the preset")
    add("--workers", type=int, default=os.cpu_count() or 1, metavar="N", help="processes that prepare the data")


def run(args: Namespace) -> None:
    if args.preset in PRESETS:
        train(open_corpus(args.corpus, args.data, args.kb, args.workers), args, args.out / RUN)
    else:
        simulation.train(args)
    export(args.out / RUN, args.out)
