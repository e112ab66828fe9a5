"""The default assistant behind the service: any tables, the configuration, and sessions that change engine."""

import contextlib
import sqlite3

import pytest

from graphtalk_service.api import schemas
from tests.service.processes import Server, new_id
from tests.service.talk import BOOK, CANCEL, PHONE, YES, problem, quoted
from tests.service.test_formats import FROZEN

DOCTORS = """Name,Speciality,Room,Salary
Dr Amara Okafor,Dermatology,12,"£91,234"
Dr Wei Liang,Cardiology,7,"£95,678"
"""
CONFIG = """
[tables.doctors]
booking = ["date", "time", "name"]
ignored = ["Salary"]

[wording]
greeting = "Hello, this is Elm Street Surgery."
"""


def put(server, path, table, text):
    return server.http.put(path, params={"table": table}, content=text, headers={"Content-Type": "text/csv"})


@pytest.fixture(scope="module")
def surgery(tmp_path_factory):
    folder = tmp_path_factory.mktemp("surgery")
    (tables := folder / "tables").mkdir()
    (tables / "doctors.csv").write_text(DOCTORS)
    (tables / "graphtalk.toml").write_text(CONFIG)
    with Server(folder, "--kb", tables) as running:
        yield running


def test_with_no_flags_desk_is_the_default_and_town_and_the_simulator_still_answer(desk, session):
    models = desk.http.get("/models").json()["models"]
    assert [(model["name"], model["default"]) for model in models] == [
        ("desk", True),
        ("town", False),
        ("town-sim", True),
    ]
    for model, name in ((None, "desk"), ("town", "town")):
        answer = desk.say(session + name, "What is the phone number of Lantern House?", model=model, explain=True)
        schemas.TurnResponse.model_validate(answer, extra="forbid")
        assert quoted(answer, "phone") == ["01632 960220"]
        assert ("commands" in answer["explanation"]) == (name == "desk")
        described = desk.http.get(f"/sessions/{session}{name}").json()
        assert described["model"] == name
        assert "Lantern House" in [node["label"] for node in described["graph"]["nodes"]]
    assert desk.http.post("/simulate", json={"goals": [{"domain": "hotel", "inform": ["area"]}]}).status_code == 200


def test_any_table_can_be_uploaded(desk, session):
    plants = "Name,Colour,Price\nFoxglove,Purple,£6\nMarigold,Orange,£3\n"
    assert put(desk, f"/sessions/{session}/kb", "plants", plants).status_code == 200
    assert quoted(desk.say(session, "What is the price of Marigold?"), "Price") == ["£3"]


def test_the_folders_configuration_is_found_and_metadata_fills_a_booking(surgery, session):
    assert "Elm Street Surgery" in surgery.say(session, "hello")["response"]
    proposed = surgery.say(session, "Book Dr Wei Liang tomorrow at 10am.", metadata={"name": "Ana Ruiz"})
    assert proposed["proposal"]["details"]["name"] == "Ana Ruiz"


@pytest.mark.parametrize("table", [DOCTORS, DOCTORS.replace("Room", "Floor")])
def test_an_ignored_column_of_an_upload_stays_ignored(surgery, session, table):
    assert put(surgery, f"/kbs/{session}", "doctors", table).status_code == 200
    for text in ("Tell me about Dr Wei Liang.", "What is the salary of Dr Wei Liang?"):
        assert "95,678" not in surgery.turn(session, text, kb=session, explain=True).text
    assert "95,678" not in surgery.http.get(f"/sessions/{session}").text


def test_tables_that_the_configuration_does_not_fit_may_be_any_kb_but_the_default(surgery, session):
    other = DOCTORS.replace("Salary", "Pay")
    assert "Salary" in problem(put(surgery, "/kbs/default", "doctors", other), 422)
    assert put(surgery, f"/kbs/{session}", "doctors", other).status_code == 200
    assert "Elm Street Surgery" in surgery.say(session, "hello", kb=session)["response"]


def test_a_session_passes_between_the_engines_with_its_row_and_its_booking(tmp_path, shared_redis):
    from_town, from_desk = new_id(), new_id()
    with (
        Server(tmp_path, "--store", shared_redis.url, "--model", "town") as town,
        Server(tmp_path, "--store", shared_redis.url, "--model", "desk") as desk,
    ):
        [booked] = town.say(from_town, BOOK)["actions"]
        assert desk.say(from_town, YES)["actions"] == []
        assert quoted(desk.say(from_town, PHONE), "phone") == ["01632 960220"]
        assert desk.say(from_town, CANCEL)["proposal"]["booking_id"] == booked["id"]

        desk.say(from_desk, BOOK)
        assert len(desk.say(from_desk, YES)["actions"]) == 1
        assert town.http.get(f"/sessions/{from_desk}").json()["graph"]["nodes"]
        assert quoted(town.say(from_desk, PHONE), "phone") == ["01632 960220"]
        assert town.say(from_desk, BOOK)["actions"] == []
        assert len(desk.actions(from_town)) == len(desk.actions(from_desk)) == 1


@pytest.mark.parametrize("flags", [(), ("--model", "desk")], ids=["town goes on", "desk takes over"])
def test_a_session_that_the_release_stored_goes_on_whole(tmp_path, flags):
    with contextlib.closing(sqlite3.connect(tmp_path / "store.db")) as db:
        db.executescript((FROZEN / "town.sql").read_text())
    with Server(tmp_path, "--store", f"sqlite://{tmp_path}/store.db", *flags) as running:
        before = running.http.get("/sessions/released").json()
        assert (before["model"], len(before["messages"])) == ("desk" if flags else "town", 4)
        assert {"Heron Court", "Lantern House"} <= {node["label"] for node in before["graph"]["nodes"]}
        assert running.say("released", BOOK, "key-1")["actions"] == before["actions"]

        answer = running.say("released", PHONE)
        assert (answer["turn"], quoted(answer, "phone")) == (3, ["01632 960220"])
        assert running.say("released", YES)["actions"] == []
        assert [action["reference"] for action in running.actions("released")] == ["785D1921"]


def test_a_column_that_is_ignored_later_is_not_told_in_a_session_that_began_before(tmp_path, shared_redis, session):
    (tmp_path / "doctors.csv").write_text(DOCTORS)
    (tmp_path / "hiding.toml").write_text(CONFIG)
    (tmp_path / "open.toml").write_text(CONFIG.replace('ignored = ["Salary"]', ""))
    flags = ("--store", f"{shared_redis.url}/2", "--kb", "doctors.csv", "--config")
    with Server(tmp_path, *flags, "open.toml") as before, Server(tmp_path, *flags, "hiding.toml") as after:
        before.say(session, "What room is Dr Wei Liang in?")
        assert before.say(session, "Book Dr Wei Liang tomorrow at 10am.", metadata={"name": "Ana Ruiz"})["proposal"]
        for text in (YES, YES, "Tell me about Dr Wei Liang.", "What is the salary?", CANCEL, YES):
            assert "95,678" not in after.turn(session, text, explain=True).text


def test_a_settled_booking_is_known_to_its_session(tmp_path, operator):
    with Server(tmp_path, "--action-url", operator.url, "--action-types", "book,cancel") as running:
        for status, stands in (("confirmed", True), ("failed", False)):
            running.say(session := new_id(), BOOK)
            [action] = running.say(session, YES, metadata={"drop": True})["actions"]
            running.http.patch(f"/actions/{action['id']}", json={"status": status, "reference": "T-17"})
            assert ("T-17" in running.say(session, "What did I book?")["response"]) == stands
            assert bool(running.say(session, CANCEL)["proposal"]) == stands
