"""`graphtalk train --corpus desk`"""

import json
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from graphtalk.errors import InputError
from graphtalk.kb import load_kb
from graphtalk.runtime.bundle import Bundle
from graphtalk_model.corpora.named import data_folder
from graphtalk_model.training import distillation, reader
from graphtalk_model.training.loop import CHECKPOINT, torch_device

CORPUS = "desk"
Recipe = TypeVar("Recipe", reader.Recipe, distillation.Recipe)


def run(args: Namespace, folder: Path) -> None:
    if args.map or args.schema or args.augment or args.start_from or args.vectors:
        raise InputError(f"--map, --schema, --augment, --start-from and --vectors are not for --corpus {CORPUS}.")
    recipe = read_recipe(reader.Recipe, args, folder)
    tables = msgspec.json.encode(load_kb(args.kb).tables) if args.kb else Bundle.open("town").read("kb.json")
    reader.train(recipe, data_folder(args.data), args.leave_out, folder, torch_device(args.device))
    if args.no_tables:
        (folder / "kb.json").unlink(missing_ok=True)
    else:
        (folder / "kb.json").write_bytes(tables)


def read_recipe(kind: type[Recipe], args: Namespace, folder: Path) -> Recipe:
    """As the options have it. A run that is in `folder` already must have had the same."""
    if args.leave_out and not args.leave_out.is_dir():
        raise InputError(f"--leave-out names {args.leave_out}, which is not a folder.")
    fields: dict[str, Any] = asdict(kind()) | {"seed": args.seed, "minutes": args.minutes}
    fields["epochs"] = args.epochs or fields["epochs"]
    for change in args.set:
        name, _, value = change.partition("=")
        holder = fields["network"] if name in fields["network"] else fields
        if name not in holder or name == "network":
            known = ", ".join(sorted((fields | fields["network"]).keys() - {"network"}))
            raise InputError(f'--set names "{name}", which {CORPUS} does not have. It has {known}.')
        holder[name] = value
    try:
        recipe = msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"--set gives a wrong value: {error}.") from error
    if (folder / CHECKPOINT).exists():
        saved = json.loads((folder / "config.json").read_bytes())
        if changed := [name for name, value in asdict(recipe).items() if saved.get(name) != value]:
            raise InputError(
                f"{folder} holds a run with another {changed[0]}. Repeat its options, or give a new --out."
            )
    return recipe
