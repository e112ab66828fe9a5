"""Trains tiny models on an invented corpus, exports them, and checks what they learned."""

import json
import random
from datetime import datetime
from itertools import product

import pytest

from graphtalk import Assistant
from graphtalk.bundle import Bundle
from graphtalk.cli import main
from graphtalk.memory import Memory
from graphtalk_model.gcn_sea.eager import responder
from tests.service.processes import Server

FOODS, AREAS = ("thai", "greek", "cuban"), ("north", "south")
NAMES = dict(zip(product(FOODS, AREAS), ("alba", "brio", "cielo", "duna", "elio", "fiora"), strict=True))
SMALL = ["dim=32", "rnn_dim=16", "dropout=0", "batch_size=16", "learning_rate=0.01", "averaging=0", "shuffles=1"]
NEW_TABLE = "name,food,area,phone\nChez Zoë,Sri Lankan,Old Town,0163 1\nO'Neil's,Sri Lankan,Mill Quay,0163 2\n"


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


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("data"), random.Random(0)
    (folder / "dstc2/en").mkdir(parents=True)
    (folder / "dstc2/dialog-dstc2-kb.txt").write_text("".join(f"1 {f}\n" for key in NAMES for f in facts(*key)))
    for split, count in (("trn", 80), ("dev", 10), ("tst", 10)):
        (folder / f"dstc2/en/dialog-dstc2-{split}.txt").write_text("\n".join(dialogue(rng) for _ in range(count)))
    return folder


def train(data, out, *flags):
    options = [part for setting in SMALL for part in ("--set", setting)]
    common = ["--corpus", "dstc2-en", "--data", str(data), "--device", "cpu", "--workers", "1"]
    return main(["train", *common, "--out", str(out), *options, *flags])


def accuracy(model, data, capsys):
    assert main(["evaluate", str(model), "--corpus", "dstc2-en", "--data", str(data), "--json"]) == 0
    return json.loads(capsys.readouterr().out.splitlines()[-1])["accuracy"]


@pytest.fixture(scope="module")
def grounded(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("grounded")
    assert train(data, out, "--epochs", "8") == 0
    return out


def test_the_grounded_preset_serves_a_table_that_it_never_saw(grounded, tmp_path):
    (tmp_path / "menu.csv").write_text(NEW_TABLE, encoding="utf-8")
    with Server(tmp_path, "--model", grounded, "--kb", tmp_path / "menu.csv") as server:
        answers = [server.say("a", text) for text in ("sri lankan food", "the mill quay", "the phone number")]
    assert [answer["response"] for answer in answers] == ["Which area?", "Try O'Neil's.", "It is 0163 2."]
    assert answers[1]["lookups"] == [
        {"table": "restaurant", "where": {"food": "sri lankan", "area": "mill quay"}, "matches": 1}
    ]


def test_evaluate_scores_what_was_learned(grounded, data, capsys):
    assert accuracy(grounded, data, capsys) == 100


def test_a_bundle_gives_its_weights_back_to_torch(grounded):
    assistant, eager = Assistant(grounded), responder(Bundle.open(grounded))
    text = "cuban food in the south"
    draft = eager.start(text, Memory(), assistant.catalog, now=datetime.now())
    eager.advance([draft])
    assert draft.reply == assistant.conversation().say(text)
    assert draft.reply.response == "Try fiora."


def test_a_run_is_exported_again_unchanged_and_not_resumed_with_other_options(grounded, data, tmp_path, capsys):
    assert main(["export", str(grounded), "--out", str(tmp_path)]) == 0
    assert Bundle.open(tmp_path).read("decoder.onnx") == Bundle.open(grounded).read("decoder.onnx")
    assert train(data, grounded, "--epochs", "8", "--seed", "2") == 2
    assert "other options" in capsys.readouterr().err


def test_the_paper_preset_learns_the_values_that_it_was_trained_on(data, tmp_path, capsys):
    assert train(data, tmp_path, "--preset", "paper", "--epochs", "24") == 0
    assert accuracy(tmp_path, data, capsys) >= 90
    assert Assistant(tmp_path).conversation().say("greek food in the north").response == "Try cielo."
