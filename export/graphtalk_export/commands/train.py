"""`graphtalk train`"""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from graphtalk.engine import read_config
from graphtalk.errors import InputError
from graphtalk.kb import load_kb, parse_renames
from graphtalk.runtime.bundle import Bundle
from graphtalk_export.commands import tune
from graphtalk_export.commands.export import RUN, export
from graphtalk_model.commands import train_reader
from graphtalk_model.corpora.dialogue import Corpus
from graphtalk_model.corpora.named import NAMES, open_corpus
from graphtalk_model.labelling.transcripts import report
from graphtalk_model.labelling.transcripts.study import study
from graphtalk_model.networks.gcn_sea.config import PRESETS
from graphtalk_model.training import distributed
from graphtalk_model.training.g_duha import train as simulation
from graphtalk_model.training.g_duha.corpus import from_transcripts
from graphtalk_model.training.gcn_sea.train import train

_OWN_MINUTES = 6.0


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--corpus", required=True, metavar="C", help=f"a transcript file, or {', '.join([train_reader.CORPUS, *NAMES])}"
    )
    add("--data", type=Path, metavar="DIR", help="the folder that holds the named corpora")
    add("--kb", type=Path, metavar="PATH", help="your tables; for a named corpus, those for the bundle to carry")
    add("--preset", default="grounded", choices=[*PRESETS, *simulation.PRESETS])
    add("--seed", type=int, default=1, metavar="N")
    add("--out", type=Path, required=True, metavar="DIR", help="where the bundle goes; a run there is resumed")
    add("--no-tables", action="store_true", help="leave the tables out of an assistant's bundle")
    add("--device", default="auto", choices=("auto", "cpu", "cuda"))
    add("--vectors", type=Path, metavar="FILE", help="pretrained word vectors, as fastText or GloVe text")
    add("--epochs", type=int, metavar="N")
    add("--minutes", type=float, metavar="M", help="shorten the schedule to end within this time")
    add("--set", action="append", default=[], metavar="FIELD=VALUE", help="change a field of the preset")
    add("--workers", type=int, default=os.cpu_count() or 1, metavar="N", help="processes that prepare the data")
    add("--leave-out", type=Path, metavar="DIR", help="for desk: test conversations, whose sources are not trained on")
    add = parser.add_argument_group("with a transcript file").add_argument
    add("--map", action="append", metavar="COLUMN=NAME", help="rename a column; may be repeated")
    add("--schema", type=Path, metavar="FILE", help="a graphtalk.toml that overrules what is inferred")
    add("--augment", type=Path, action="append", metavar="FILE", help="more dialogues, as from `graphtalk simulate`")
    add("--start-from", metavar="M", help="in English, the assistant to tune (default: desk)")


def run(args: Namespace) -> None:
    if args.corpus == train_reader.CORPUS:
        job = _train_reader
    elif args.no_tables and args.preset not in PRESETS:
        raise InputError("A simulator always carries its tables. Leave out --no-tables.")
    else:
        job = _on_own_files if args.corpus not in NAMES and Path(args.corpus).is_file() else _on_named_corpus
    with distributed.own_folder(args.out) as out:
        job(Namespace(**vars(args) | {"out": out}))


def _train_reader(args: Namespace) -> None:
    train_reader.run(args, args.out / RUN)
    _export(args.out / RUN, args.out)


def _on_named_corpus(args: Namespace) -> None:
    if args.corpus in NAMES and (args.map or args.schema or args.augment or args.start_from):
        raise InputError(f"--map, --schema, --augment and --start-from are for a transcript file, not {args.corpus}.")
    if args.preset in PRESETS:
        _train_assistant(open_corpus(args.corpus, args.data, args.kb), args)
    else:
        _export(simulation.train(args), args.out)


def _on_own_files(args: Namespace) -> None:
    if args.kb is None:
        raise InputError(f"Give --kb the table that the conversations of {args.corpus} are about.")
    if args.preset.startswith("paper"):
        raise InputError(f"The {args.preset} preset cannot serve a table that changes. Leave out --preset.")
    kb, is_assistant = load_kb(args.kb, parse_renames(args.map)), args.preset in PRESETS
    given = read_config(args.schema, None)
    own = read_config(args.schema, args.kb) if is_assistant else None
    found = study(Path(args.corpus), kb, given, args.augment or (), desk_config=own)
    # The tables are now the study's, with their columns renamed.
    args = Namespace(**vars(args) | {"kb": None, "minutes": args.minutes or (None if args.epochs else _OWN_MINUTES)})
    if own is not None and found.is_english:
        tune.run(found, own, args)
        return
    findings, is_first = report.findings(found), distributed.rank() == 0
    if is_assistant and args.start_from not in (None, tune.NO_PARENT):
        name = Bundle.open(args.start_from).manifest.name
        findings += f'\n\n"{name}" reads another language, so the model starts from nothing, or from --vectors.'
    if is_first:
        print(findings, end="\n\n", flush=True)
    if not is_assistant:
        transcripts = found.scrubbed["train"] + found.scrubbed["dev"]
        corpus = from_transcripts(transcripts, found.schema, found.kb, found.credit)
        _export(simulation.train_on(corpus, args), args.out)
    elif bundle := _train_assistant(found.corpus(), args):
        results, file = report.imitation_results(found, bundle), args.out / RUN / tune.REPORT
        file.write_text(f"{findings}\n\n{results}\n", encoding="utf-8")
        print(f"\n{results}\n\nThe whole report is in {file}.")


def _train_assistant(corpus: Corpus, args: Namespace) -> Bundle | None:
    train(replace(corpus, carried=None) if args.no_tables else corpus, args, args.out / RUN)
    return _export(args.out / RUN, args.out)


def _export(run_dir: Path, out: Path) -> Bundle | None:
    """Of several processes, only the first does."""
    if distributed.rank():
        return None
    export(run_dir, out)
    return Bundle.open(out.resolve())
