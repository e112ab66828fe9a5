"""Trains tiny models on an invented corpus, exports them, and checks what they learned."""

from datetime import datetime

import pytest

from graphtalk import Assistant
from graphtalk.cli import main
from graphtalk.runtime.bundle import Bundle
from graphtalk.seq2seq.memory import Memory
from graphtalk_model.networks.gcn_sea.config import PRESETS
from graphtalk_model.networks.gcn_sea.eager import responder
from tests.service.processes import Server
from tests.toy_corpus import accuracy, train, write

NEW_TABLE = "name,food,area,phone\nChez Zoë,Sri Lankan,Old Town,0163 1\nO'Neil's,Sri Lankan,Mill Quay,0163 2\n"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write(tmp_path_factory.mktemp("data"))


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
    assert accuracy(grounded, data, capsys) == accuracy(grounded, data, capsys, "--consensus") == 100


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
    flags = ["--epochs", "14", "--set", "learning_rate=0.005", "--set", "dim=48"]
    assert train(data, tmp_path, "--preset", "paper", *flags) == 0
    assert accuracy(tmp_path, data, capsys) >= 90
    assert Assistant(tmp_path).conversation().say("greek food in the north").response == "Try cielo."


VARIANTS = [(preset, []) for preset in PRESETS if preset.startswith("paper-")]
VARIANTS += [
    ("paper-no-rnn", ["hops=2", "settings.parser=frequency"]),
    ("grounded", ["attention=bahdanau", "settings.parser=random"]),
]


@pytest.mark.parametrize(("preset", "changes"), VARIANTS, ids=[" ".join([p, *c]) for p, c in VARIANTS])
def test_each_variant_of_the_paper_trains_exports_and_answers(preset, changes, tmp_path):
    data = write(tmp_path / "data", (40, 2, 2))
    flags = [part for change in changes for part in ("--set", change)]
    assert train(data, tmp_path / "model", "--preset", preset, "--epochs", "7", *flags) == 0
    reply = Assistant(tmp_path / "model").conversation().say("thai food", explain=True)
    assert reply.response == "Which area?"
    assert [step["token"] for step in reply.explanation["attention"]][-1] == "<end>"
