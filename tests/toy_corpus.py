"""An invented corpus in DSTC2's layout, small enough to learn in seconds."""

import json
import random
from itertools import product

from graphtalk.cli import main

FOODS, AREAS = ("thai", "greek", "cuban"), ("north", "south")
NAMES = dict(zip(product(FOODS, AREAS), ("alba", "brio", "cielo", "duna", "elio", "fiora"), strict=True))
SMALL = ["dim=32", "rnn_dim=16", "dropout=0", "batch_size=16", "learning_rate=0.01", "averaging=0", "shuffles=1"]


def facts(food, area):
    name = NAMES[food, area]
    return [f"{name} R_cuisine {food}", f"{name} R_location {area}", f"{name} R_phone {name}_phone"]


def dialogue(rng):
    food, area = rng.choice(FOODS), rng.choice(AREAS)
    name, call = NAMES[food, area], f"api_call {food} {area} R_price"
    lines = [f"{food} food in the {area}\t{call}"]
    if rng.random() < 0.5:
        lines = [f"{food} food\twhich area ?", f"the {area}\t{call}"]
    lines += [*facts(food, area), f"<SILENCE>\ttry {name}", f"the phone number\tit is {name}_phone"]
    return "".join(f"{number} {line}\n" for number, line in enumerate(lines, 1))


def write(folder, sizes=(80, 10, 10)):
    rng = random.Random(0)
    (folder / "dstc2/en").mkdir(parents=True)
    (folder / "dstc2/dialog-dstc2-kb.txt").write_text("".join(f"1 {f}\n" for key in NAMES for f in facts(*key)))
    for split, count in zip(("trn", "dev", "tst"), sizes, strict=True):
        (folder / f"dstc2/en/dialog-dstc2-{split}.txt").write_text("\n".join(dialogue(rng) for _ in range(count)))
    return folder


def train(data, out, *flags):
    options = [part for setting in SMALL for part in ("--set", setting)]
    common = ["--corpus", "dstc2-en", "--data", str(data), "--device", "cpu", "--workers", "1"]
    return main(["train", *common, "--out", str(out), *options, *flags])


def accuracy(model, data, capsys, *flags):
    assert main(["evaluate", str(model), "--corpus", "dstc2-en", "--data", str(data), "--json", *flags]) == 0
    return json.loads(capsys.readouterr().out.splitlines()[-1])["accuracy"]
