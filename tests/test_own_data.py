"""Follows the tutorial, on a shorter schedule: from the example's two files to a running service."""

import json
import random

import pytest

from graphtalk import Assistant
from graphtalk.cli import main
from graphtalk.errors import InputError
from graphtalk.runtime.bundle import Bundle
from tests.model.labelling.transcripts.conftest import CHATS, TABLE
from tests.model.test_distributed import torchrun
from tests.service.processes import Server

FILES = ["--corpus", str(CHATS), "--kb", str(TABLE), "--device", "cpu", "--workers", "1"]
TINY = ["--start-from", "none", "--set", "dim=32", "--set", "rnn_dim=16", "--set", "batch_size=16"]
SHORT = ["--epochs", "3", "--set", "synthetic=100", "--set", "batch_size=32"]


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    out = tmp_path_factory.mktemp("own") / "workshop-bot"
    assert main(["train", *FILES, *SHORT, "--out", str(out)]) == 0
    return out


@pytest.fixture(scope="module")
def simulator(tmp_path_factory):
    out = tmp_path_factory.mktemp("own") / "workshop-sim"
    small = ["--epochs", "2", "--set", "hidden=24", "--set", "embedding=20"]
    assert main(["train", *FILES, "--preset", "g-duha", *small, "--out", str(out)]) == 0
    return out


@pytest.fixture(scope="module")
def server(bot, simulator, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), "--model", bot, "--model", simulator) as running:
        yield running


def test_the_service_finds_a_row_tells_its_cells_and_books(server):
    offer = server.say("a", "I need a workshop in Tollgate for cargo bikes")
    assert offer["lookups"][0]["where"] == {"district": "tollgate", "speciality": "cargo"}
    assert "True Rim Repairs" in offer["response"]
    assert "01632 960170" in server.say("a", "What's their phone number?")["response"]
    [action] = server.say("a", "Please book a repair on Friday at 2 pm")["actions"]
    assert (action["item"]["Name"], action["details"]["time"]) == ("True Rim Repairs", "14:00")


def test_a_new_row_and_a_changed_number_need_no_training(server):
    table = TABLE.read_text().replace("01632 960100", "01632 960999")
    table += "Nutmeg Cycles,Pellham,racing,no,41,01632 960555,3 Moss Lane\n"
    assert server.http.put("/kbs/new", content=table, headers={"Content-Type": "text/csv"}).is_success
    assert "Nutmeg Cycles" in server.say("b", "I need a workshop in Pellham", kb="new")["response"]
    assert "Spoke and Mirror" in server.say("c", "I need a workshop in Larkfield", kb="new")["response"]
    assert "01632 960999" in server.say("c", "What's their phone number?")["response"]


def test_the_report_has_the_schema_the_scores_and_a_conversation(bot):
    report = (bot / "run/report.txt").read_text()
    for part in ("names a row", "are linked to a row", "Pellham", "exactly as labelled", "of 100 conv", "customer: "):
        assert part in report


def test_no_bundle_holds_a_customers_name_or_number(bot, simulator):
    private = ("ottoline", "barnaby", "ximena", "07700")
    assert all(secret in CHATS.read_text().lower() for secret in private)
    for file in [*bot.glob("*.json"), *simulator.glob("*.json")]:
        assert not any(secret in file.read_text().lower() for secret in private), file


def test_a_transcript_file_gives_the_simulated_user_its_phrasings(bot, capsys):
    assert main(["evaluate", str(bot), "--corpus", str(CHATS), "--goals", "20", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert figures["human_phrasings"] > 30
    assert figures["success"] > 50
    assert figures["fact_errors"] == 0


def test_the_simulator_is_served_on_the_same_schema(server):
    goals = [{"domain": "workshops", "inform": {"district": "Eastmere"}, "request": ["phone"]}]
    [dialogue] = server.http.post("/simulate", json={"goals": goals, "seed": 1}).json()["dialogues"]
    assert dialogue["goals"][0]["inform"] == {"district": "Eastmere"}
    assert [message["role"] for message in dialogue["messages"][:2]] == ["user", "assistant"]


def test_torchrun_trains_one_bundle_with_simulated_dialogues_added(simulator, tmp_path):
    more, out = tmp_path / "more.jsonl", tmp_path / "bot"
    assert main(["simulate", "--model", str(simulator), "-n", "5", "--seed", "1", "--out", str(more)]) == 0
    short = ["--epochs", "1", "--set", "synthetic=20", "--no-tables"]
    printed = torchrun("-m", "graphtalk", "train", *FILES, *TINY, *short, "--augment", more, "--out", out)
    assert printed.count("95 are to train on") == printed.count(f"Wrote {out}") == 1
    with pytest.raises(InputError, match="carries no tables"):
        Assistant(out)
    assert Assistant(out, TABLE).conversation().say("a workshop in Tollgate").response


def spanish_chat(rng, rows):
    zone = rng.choice(list(rows))
    name, phone = rows[zone]
    texts = [f"{rng.choice(('busco', 'necesito'))} un taller en {zone}", f"le recomiendo {name} ."]
    texts += ["cuál es su teléfono ?", f"su teléfono es {phone} . abren 6 días .", "muchas gracias", "hasta luego ."]
    return {"messages": [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]}


def test_another_language_gets_a_ppmi_graph_and_its_own_responses(tmp_path):
    rows = {"Almendro": ("Rueda Libre", "555-0111"), "Peñalba": ("Don Piñón", "555-0122")}
    table, chats, out, rng = tmp_path / "talleres.csv", tmp_path / "chats.jsonl", tmp_path / "bot", random.Random(0)
    table.write_text("nombre,zona,teléfono\n" + "".join(f"{n},{zone},{p}\n" for zone, (n, p) in rows.items()))
    chats.write_text("".join(json.dumps(spanish_chat(rng, rows)) + "\n" for _ in range(40)))
    flags = ["--corpus", str(chats), "--kb", str(table), "--epochs", "12", "--set", "learning_rate=0.01"]
    assert main(["train", *flags, *TINY, "--workers", "1", "--out", str(out)]) == 0
    assert Bundle.open(out).read_json("settings.json", dict)["parser"] == "ppmi"
    conversation = Assistant(out).conversation()
    offer = conversation.say("busco un taller en Peñalba", explain=True)
    assert offer.response == "Le recomiendo Don Piñón."
    assert set(offer.explanation["parse"]["labels"]) == {"ppmi"}
    assert conversation.say("cuál es su teléfono?").response == "Su telefono es 555-0122."


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--corpus", str(CHATS)], "Give --kb"),
        (["--corpus", "missing.jsonl", "--kb", str(TABLE)], 'no file or corpus "missing.jsonl"'),
        ([*FILES, "--start-from", "nowhere"], "neither a folder"),
        (["--corpus", "multiwoz", "--schema", "s.toml"], "for a transcript file"),
    ],
)
def test_a_mistake_gets_its_remedy(flags, complaint, tmp_path, capsys):
    assert main(["train", *flags, "--out", str(tmp_path / "out")]) == 2
    assert complaint in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
