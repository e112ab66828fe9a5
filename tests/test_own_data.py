"""Follows the tutorial, on a shorter schedule: from the example's two files to a running service."""

import json
import random
import re
import shutil
import tomllib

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
SHORT = ["--epochs", "2", "--set", "real=320", "--set", "synthetic=30", "--set", "learning_rate=0.0005"]
SLANG = "On with it."
"""How these customers ask for another workshop, which no table or configuration could tell `desk`."""


@pytest.fixture(scope="module")
def chats(tmp_path_factory):
    file = tmp_path_factory.mktemp("chats") / "chats.jsonl"
    file.write_text(
        re.sub(r'"[^"]*\b(?:different one|another|[Aa]ny others?)\b[^"]*\?"', f'"{SLANG}"', CHATS.read_text())
    )
    return file


@pytest.fixture(scope="module")
def bot(chats, tmp_path_factory):
    out = tmp_path_factory.mktemp("own") / "workshop-bot"
    assert main(["train", *FILES, "--corpus", str(chats), *SHORT, "--out", str(out)]) == 0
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


def test_the_service_finds_a_row_by_a_learnt_alias_tells_its_cells_and_books(server):
    offer = server.say("a", "I need a workshop in St O for cargo bikes")
    assert offer["lookups"][0]["where"] == {"District": "saint orrin", "Speciality": "cargo"}
    assert "01632 960170" in server.say("a", "What's the phone number of True Rim Repairs?")["response"]
    assert server.say("a", "Please book a repair on Friday at 2 pm")["proposal"]
    [action] = server.say("a", "Yes")["actions"]
    assert (action["item"]["Name"], action["details"]["time"]) == ("True Rim Repairs", "14:00")


def test_new_rows_need_no_training_and_keep_the_configuration(server):
    table = TABLE.read_text() + "Nutmeg Cycles,Pellham,racing,no,41,01632 960555,3 Moss Lane\n"
    assert server.http.put("/kbs/new?table=workshops", content=table, headers={"Content-Type": "text/csv"}).is_success
    assert "Nutmeg Cycles" in server.say("b", "I need a workshop in Pellham", kb="new")["response"]
    assert server.say("b", "Book it for Friday at 2 pm")["proposal"]["item"]["Phone"] == "01632 960555"


def test_tuning_teaches_the_customers_own_words_and_forgets_none_of_the_rest(bot):
    def named_after_slang(model):
        conversation = Assistant(model, TABLE, config=bot / "graphtalk.toml").conversation()
        first, second = (conversation.say(text) for text in ("Find me a workshop in Tollgate", SLANG))
        return {it.text for it in second.entities if it.column == "Name"} - {it.text for it in first.entities}

    assert named_after_slang(bot)
    assert not named_after_slang("desk")
    [lookup] = Assistant(bot).conversation().say("the cheapest one in Tollgate that isn't electric").lookups
    assert lookup.where == {"District": "tollgate", "Speciality": {"not": ["electric"]}}
    assert lookup.order == {"column": "Hourly Rate", "direction": "ascending"}


def test_the_report_compares_the_candidates_and_lists_what_it_counts(bot):
    report = (bot / "run/report.txt").read_text()
    useful = Bundle.open(bot).manifest.training["tuning"]["useful"]
    assert useful["untuned"] < useful["with the toml"] < useful["tuned, with the toml"]
    assert useful["tuned, with the toml"] >= 85
    assert "Kept: tuned, with the toml." in report
    assert "cut training short" not in report
    counts = re.search(r"^Wrong facts +(.*)", report, re.MULTILINE)[1].split()
    assert report.count("Wrong fact, ") == sum(map(int, counts))


def test_no_bundle_or_report_holds_a_customers_name_or_number(bot, simulator):
    private = ("ottoline", "barnaby", "ximena", "07700")
    assert all(secret in CHATS.read_text().lower() for secret in private)
    for file in [*bot.rglob("*.json"), *bot.rglob("*.toml"), bot / "run/report.txt", *simulator.glob("*.json")]:
        assert not any(secret in file.read_text().lower() for secret in private), file


def test_a_transcript_file_gives_the_simulated_user_its_phrasings(bot, capsys):
    assert main(["evaluate", str(bot), "--corpus", str(CHATS), "--goals", "20", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert figures["human_phrasings"] > 30
    assert figures["success"] >= 95
    assert figures["fact_errors"] == 0


def test_a_run_is_exported_again_beside_an_edited_file_and_not_resumed_on_other_chats(bot, tmp_path, capsys):
    (tmp_path / "graphtalk.toml").write_text("confirm = false")
    assert main(["export", str(bot), "--out", str(tmp_path)]) == 0
    assert Bundle.open(tmp_path).checksum == Bundle.open(bot).checksum != Bundle.open("desk").checksum
    assert (tmp_path / "graphtalk.toml").read_text() == (bot / "graphtalk.toml").read_text()
    assert (tmp_path / "graphtalk.toml.1.bak").read_text() == "confirm = false"
    assert main(["train", *FILES, *SHORT, "--out", str(bot)]) == 2
    assert "on other data" in capsys.readouterr().err


def test_one_chat_gives_its_booking_under_the_tables_own_settings_and_an_honest_report(tmp_path, capsys):
    texts = ["A workshop in Tollgate?", "Try The Tandem Shed.", "Book it for Friday at 2 pm", "What is your name?"]
    texts += ["Marisol Quist", "Thank you, Marisol. It is booked for Friday at 2 pm."]
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
    (tmp_path / "chat.jsonl").write_text(json.dumps({"messages": messages}))
    (tmp_path / "graphtalk.toml").write_text('[tables.Workshops]\nignored = ["address"]  # private\n')
    files = ["--corpus", str(tmp_path / "chat.jsonl"), "--kb", shutil.copy(TABLE, tmp_path)]
    assert main(["train", *files, "--out", str(tmp_path / "bot")]) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("Nothing was tuned", "none to hold out", "too few to go by"))
    settings = tomllib.loads((tmp_path / "bot/graphtalk.toml").read_text())["tables"]["Workshops"]
    assert settings == {"ignored": ["address"], "key": "Name", "booking": ["date", "time", "name"]}
    reply = Assistant(tmp_path / "bot").conversation().say("Book Brass Valve on Monday at 3 pm, under Ana Ruiz")
    assert reply.proposal.details["name"] == "Ana Ruiz"


def test_the_simulator_is_served_on_the_same_schema(server):
    goals = [{"domain": "workshops", "inform": {"district": "Eastmere"}, "request": ["phone"]}]
    [dialogue] = server.http.post("/simulate", json={"goals": goals, "seed": 1}).json()["dialogues"]
    assert dialogue["goals"][0]["inform"] == {"district": "Eastmere"}
    assert [message["role"] for message in dialogue["messages"][:2]] == ["user", "assistant"]


def test_torchrun_tunes_one_bundle_with_simulated_dialogues_added_until_its_time_is_up(simulator, tmp_path):
    few, more, out = tmp_path / "few.jsonl", tmp_path / "more.jsonl", tmp_path / "bot"
    few.write_text("".join(CHATS.read_text().splitlines(keepends=True)[:6]))
    assert main(["simulate", "--model", str(simulator), "-n", "5", "--seed", "1", "--out", str(more)]) == 0
    short = ["--corpus", few, "--minutes", "0.0001", "--set", "synthetic=4", "--set", "real=8", "--no-tables"]
    printed = torchrun("-m", "graphtalk", "train", *FILES, *TINY, *short, "--augment", more, "--out", out)
    assert printed.count("9 are to train on") == printed.count(f"Wrote {out}") == 1
    assert "cut training short" in printed
    assert "--set dim has no effect" in printed
    with pytest.raises(InputError, match="carries no tables"):
        Assistant(out)
    reply = Assistant(out, TABLE).conversation().say("a racing workshop in Tollgate")
    assert [lookup.where for lookup in reply.lookups] == [{"District": "tollgate", "Speciality": "racing"}]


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
    assert conversation.say("cuál es su teléfono?").response == "Su teléfono es 555-0122."


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--corpus", str(CHATS)], "Give --kb"),
        (["--corpus", "missing.jsonl", "--kb", str(TABLE)], 'no file or corpus "missing.jsonl"'),
        ([*FILES, "--start-from", "nowhere"], "neither a folder"),
        ([*FILES, "--start-from", "town-sim"], "is a simulator"),
        ([*FILES, "--set", "speed=9"], "It has epochs, real"),
        (["--corpus", "multiwoz", "--schema", "s.toml"], "for a transcript file"),
    ],
)
def test_a_mistake_gets_its_remedy(flags, complaint, tmp_path, capsys):
    assert main(["train", *flags, "--out", str(tmp_path / "out")]) == 2
    assert complaint in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
