"""`graphtalk distil`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from graphtalk.errors import InputError
from graphtalk.runtime.bundle import Bundle
from graphtalk_export.commands.export import RUN, export
from graphtalk_model.commands.train_reader import read_recipe
from graphtalk_model.corpora.named import data_folder
from graphtalk_model.training import distillation, distributed
from graphtalk_model.training.loop import torch_device


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="the teacher: desk, or a model that was trained as it is")
    add("--data", type=Path, metavar="DIR", help="the folder that holds desk's corpora")
    add("--out", type=Path, required=True, metavar="DIR", help="where the bundle goes; a run there is resumed")
    add("--seed", type=int, default=1, metavar="N")
    add("--device", default="auto", choices=("auto", "cpu", "cuda"))
    add("--epochs", type=int, metavar="N")
    add("--minutes", type=float, metavar="M", help="shorten the schedule to end within this time")
    add("--set", action="append", default=[], metavar="FIELD=VALUE", help="change a field of the recipe")
    add("--leave-out", type=Path, metavar="DIR", help="test conversations, whose sources are not trained on")


def run(args: Namespace) -> None:
    teacher = Bundle.open(args.model)
    if teacher.manifest.format < 2:
        raise InputError(f"{teacher.manifest.name} has no reader. Name desk, or a model that was trained as it is.")
    if "tuning" in teacher.manifest.training:
        raise InputError(
            f"{teacher.manifest.name} was made from your chats, and a student would be taught and checked on none of "
            "them. Serve it as it is."
        )
    if teacher.path.resolve() == args.out.resolve():
        raise InputError(f"--out is the teacher's own folder, {args.out}. Give another.")
    with distributed.own_folder(args.out) as out:
        recipe, device = read_recipe(distillation.Recipe, args, out / RUN), torch_device(args.device)
        distillation.distil(teacher, recipe, data_folder(args.data), args.leave_out, out / RUN, device)
    if distributed.rank() == 0:
        export(args.out / RUN, args.out)
