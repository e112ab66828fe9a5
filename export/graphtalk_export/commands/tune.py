"""`graphtalk train` on English transcripts: tunes `desk`, and keeps whichever candidate answers more like the staff."""

import hashlib
import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from graphtalk.desk import Desk
from graphtalk.engine import DEFAULT_ASSISTANT
from graphtalk.errors import InputError
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import FILE_NAME, Config, parse_config
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk_export import tuned
from graphtalk_export.commands.export import RUN, announce
from graphtalk_export.reader import export_tuned
from graphtalk_model.evaluation.staff_replay import Replayed, replay
from graphtalk_model.labelling.transcripts import report
from graphtalk_model.labelling.transcripts.desk_config import learnt_config, own_config
from graphtalk_model.labelling.transcripts.examples import examples
from graphtalk_model.labelling.transcripts.study import Study
from graphtalk_model.networks.gcn_sea.config import Config as Format1Config
from graphtalk_model.training import distributed
from graphtalk_model.training.loop import CHECKPOINT, torch_device
from graphtalk_model.training.tuning import Recipe, Tuned, tune

NO_PARENT = "none"
REPORT = "report.txt"
UNTUNED, CONFIGURED, TUNED = "untuned", "with the toml", "tuned, with the toml"


def run(found: Study, own: Config, args: Namespace) -> None:
    folder, notes = args.out / RUN, list[str]()
    parent_name, recipe = _parent(args, notes), _recipe(args, notes)
    parent, config = Bundle.open(parent_name), parse_config(learnt_config(found, own))
    catalog = Catalog(found.kb, config)
    turns = list(examples(found, catalog))
    device = torch_device(args.device)
    taught = repr([found.kb.version, config.digest, *((it.text, it.intent) for it in turns)])
    data = hashlib.sha256(taught.encode(errors="replace")).hexdigest()
    origin = {"parent": parent_name, "checksum": parent.checksum}
    _begin(folder, {"kind": tuned.KIND, **origin, "recipe": asdict(recipe), "data": data})
    findings = "\n\n".join(filter(None, [report.findings(found), "\n".join(notes)]))
    if distributed.rank() == 0:
        print(findings, end="\n\n", flush=True)
    result = tune(parent, turns, catalog, recipe, folder, device, args.minutes) if found.transcripts["dev"] else None
    if distributed.rank():
        return

    split = "dev" if found.transcripts["dev"] else "train"
    configs = {UNTUNED: parse_config(own_config(found, own)), CONFIGURED: config, TUNED: config}
    untuned = Desk(parent, Device("cpu"))
    replays = {name: replay(untuned, configs[name], found, split) for name in (UNTUNED, CONFIGURED)}
    with TemporaryDirectory() as scratch:
        candidate = export_tuned(parent, result.network, Path(scratch)) if result else None
        if candidate:
            replays[TUNED] = replay(Desk(candidate, Device("cpu")), config, found, split)
        # Where the turns cannot tell two apart, the configuration is worth having, and new weights are a risk.
        kept = max(replays, key=lambda name: (_merit(replays[name]), name == CONFIGURED, name == UNTUNED))
        _record(folder, found, replays, kept, configs[kept], has_tables=not args.no_tables)
        tuned.export(folder, args.out, args.out.resolve().name, candidate)
    results = f"{_training(result, recipe, args.minutes)}\n\n{report.comparison(found, replays, kept)}"
    if kept == UNTUNED:
        (folder / "learnt.toml").write_text(config.text, encoding="utf-8")
        results += f"\nThe configuration that was learnt, and not kept, is {folder / 'learnt.toml'}."
    faults = report.faults(found, replays, kept)
    (folder / REPORT).write_text(f"{findings}\n\n{results}\n{faults}\n", encoding="utf-8")
    print(f"\n{results}\n\nEach wrong fact, and each turn that got no useful answer, is in {folder / REPORT}.")
    announce(args.out)


def _merit(turns: Sequence[Replayed]) -> int:
    return sum(turn.is_useful - bool(turn.wrong) for turn in turns)


def _training(result: Tuned | None, recipe: Recipe, minutes: float | None) -> str:
    if result is None:
        return "Nothing was tuned: that takes a turn to learn from, and another dialogue to check it on."
    line = f"It was tuned on {result.turns:,} real turns, among model-written ones."
    if result.is_cut_short:
        limit = f" of {minutes:g} minutes" if minutes else ""
        line += (
            f" The time limit{limit} cut training short, in epoch {result.epochs} of {recipe.epochs}."
            " To train in full, give a new --out and more --minutes."
        )
    return line


def _begin(folder: Path, options: dict[str, Any]) -> None:
    file = folder / "config.json"
    if (folder / CHECKPOINT).exists() and (not file.is_file() or json.loads(file.read_bytes()) != options):
        raise InputError(
            f"{folder} holds a run with other options or on other data. Repeat those to resume it, delete that folder "
            "to train afresh, or change --out."
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / tuned.RESULT).unlink(missing_ok=True)
    file.write_text(json.dumps(options, indent=2))


def _record(
    folder: Path, found: Study, replays: dict[str, list[Replayed]], kept: str, config: Config, *, has_tables: bool
) -> None:
    """Leave in the run's folder all that export needs."""
    (folder / FILE_NAME).write_text(config.text, encoding="utf-8")
    (folder / tuned.SCHEMA).write_bytes(msgspec.json.encode(found.schema))
    (folder / tuned.TABLES).unlink(missing_ok=True)
    if has_tables:
        (folder / tuned.TABLES).write_bytes(msgspec.json.encode(found.kb.tables))
    useful = {name: report.useful_share(turns) for name, turns in replays.items()}
    result = {"credit": found.credit, "kept": kept, "is_tuned": kept == TUNED, "useful": useful}
    (folder / tuned.RESULT).write_text(json.dumps(result, indent=2))


def _parent(args: Namespace, notes: list[str]) -> str:
    if args.vectors:
        notes.append(f"--vectors has no effect in English, since {DEFAULT_ASSISTANT} has its own encoder.")
    if args.start_from in (None, NO_PARENT, DEFAULT_ASSISTANT):
        return DEFAULT_ASSISTANT
    bundle = Bundle.open(args.start_from)
    if bundle.manifest.kind != "assistant":
        raise InputError(f'"{args.start_from}" is a {bundle.manifest.kind}. Start from an assistant, such as desk.')
    if bundle.manifest.format == 1:
        notes.append(f'"{args.start_from}" is of bundle format 1, so {DEFAULT_ASSISTANT} is started from.')
        return DEFAULT_ASSISTANT
    if bundle.path.resolve() == args.out.resolve():
        raise InputError("--start-from and --out are the same folder. Give a new --out.")
    return str(bundle.path.resolve())


def _recipe(args: Namespace, notes: list[str]) -> Recipe:
    fields = asdict(Recipe(seed=args.seed))
    for change in [*args.set, *([f"epochs={args.epochs}"] if args.epochs else [])]:
        name, _, value = change.partition("=")
        if name in fields:
            fields[name] = value
        elif name.partition(".")[0] in Format1Config.__struct_fields__:
            notes.append(f"--set {name} has no effect in English, since it is a setting of bundle format 1.")
        else:
            raise InputError(f'--set names "{name}", which tuning does not have. It has {", ".join(fields)}.')
    try:
        recipe = msgspec.convert(fields, Recipe, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"--set gives a wrong value: {error}.") from error
    if min(recipe.epochs, recipe.real, recipe.batch_size) < 1 or min(recipe.synthetic, recipe.frozen_layers) < 0:
        raise InputError("epochs, real and batch_size must be at least 1, and synthetic and frozen_layers at least 0.")
    return recipe
