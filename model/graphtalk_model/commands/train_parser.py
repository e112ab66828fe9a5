"""`graphtalk train-parser`: a small spaCy dependency parser, from treebanks."""

import argparse
from pathlib import Path

from graphtalk.errors import InputError
from graphtalk_model.training.parser import read_treebank, save_parser, score, train_parser, without_punctuation


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("treebanks", nargs="+", type=Path, metavar="TREEBANK", help="CoNLL-U files to train on")
    parser.add_argument("--score", nargs="+", type=Path, default=[], metavar="TREEBANK", help="held-out files to score")
    parser.add_argument("--epochs", type=int, default=16, help="passes over the treebanks (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write the spaCy pipeline")


def run(args: argparse.Namespace) -> None:
    if args.epochs < 1:
        raise InputError(f"--epochs is {args.epochs}. Give 1 or more.")
    if args.out.exists() and (args.out.is_file() or any(args.out.iterdir())):
        raise InputError(f"{args.out} already exists. Give --out a new or empty folder.")
    held_out = {path: read_treebank(path) for path in args.score}
    trees = [tree for path in args.treebanks for tree in read_treebank(path)]
    nlp = train_parser(trees, epochs=args.epochs, seed=args.seed)
    save_parser(nlp, args.out)
    for path, trees in held_out.items():
        written, bare = score(nlp, trees), score(nlp, [without_punctuation(tree) for tree in trees])
        print(f"{path.name}: UAS {written.uas:.1f}, LAS {written.las:.1f}; unpunctuated {bare.uas:.1f}, {bare.las:.1f}")
