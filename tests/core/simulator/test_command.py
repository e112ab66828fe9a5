import json

import pytest

from graphtalk.cli import main
from graphtalk.commands import simulate
from graphtalk_model.corpora.transcript_files import read_transcripts

HOTEL = {"domain": "hotel", "inform": ["area"]}
TAXI = {"domain": "taxi"}


def written(folder, *flags, goals=None):
    if goals is not None:
        (folder / "goals.json").write_text(goals)
        flags += ("--goals", str(folder / "goals.json"))
    assert main(["simulate", "--out", str(folder / "out.jsonl"), *flags]) == 0
    return [json.loads(line) for line in (folder / "out.jsonl").read_text().splitlines()]


def test_sampled_dialogues_are_transcripts_and_do_not_depend_on_the_batch(tmp_path, monkeypatch):
    whole = written(tmp_path, "-n", "5", "--seed", "7")
    monkeypatch.setattr(simulate, "BATCH", 2)
    assert written(tmp_path, "-n", "5", "--seed", "7") == whole
    assert [transcript.id for transcript in read_transcripts(tmp_path / "out.jsonl")] == [f"7-{n}" for n in range(5)]


def test_dialogues_with_desk_are_tests_that_pass_and_that_notice_a_changed_cell(tmp_path, capsys):
    kb, tests = tmp_path / "hotel.csv", str(tmp_path / "tests.jsonl")
    kb.write_text("name,area,phone\nQuillon Inn,north,01632 960777\nTarn House,north,01632 960778\n")
    goals = json.dumps([HOTEL | {"request": ["phone"], "book": True}])
    flags = ("--assistant", "desk", "--kb", str(kb), "--tests", tests, "-n", "3", "--seed", "1")
    dialogues = written(tmp_path, *flags, goals=goals)
    assert written(tmp_path, *flags, goals=goals) == dialogues
    for dialogue in dialogues:
        [booking] = dialogue["test"]["bookings"]
        assert booking["details"]["nights"] == int(dialogue["goals"][0]["inform"]["nights"])
        assert any(message["content"].startswith("Shall I book") for message in dialogue["messages"])
    assert main(["test", tests, "--kb", str(kb)]) == 0
    kb.write_text(kb.read_text().replace("9607", "9608"))
    with pytest.raises(SystemExit, match="1"):
        main(["test", tests, "--kb", str(kb)])
    assert "01632 9607" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("goals", "domains"),
    [
        (json.dumps([HOTEL, TAXI], indent=2), [["hotel", "taxi"]]),
        (json.dumps([[HOTEL], [TAXI]]), [["hotel"], ["taxi"]]),
        (f"{json.dumps([HOTEL])}\n{json.dumps({'id': 'x', 'goals': [TAXI]})}\n", [["hotel"], ["taxi"]]),
        (json.dumps({"goals": [TAXI], "n": 2, "temperature": 0.5}), [["taxi"], ["taxi"]]),
    ],
)
def test_goals_files(tmp_path, goals, domains):
    dialogues = written(tmp_path, "--max-messages", "2", goals=goals)
    assert [[goal["domain"] for goal in dialogue["goals"]] for dialogue in dialogues] == domains


@pytest.mark.parametrize(
    ("goals", "flags", "cause"),
    [
        ('[{"domain": "taxi"}]\n[{"domain": "spa"}]', [], "line 2: There is no domain 'spa'"),
        ("[{", [], "line 1"),
        ("", [], "holds no goals"),
        ('[{"domain": "taxi"}]', ["-n", "0"], "at least one"),
        ('[{"domain": "taxi"}]', ["--tests", "tests.jsonl"], "Add --assistant desk"),
        ('[{"domain": "taxi"}]', ["--assistant", "town-sim"], "Name an assistant"),
        ('[{"domain": "taxi"}]', ["--seed", "-1"], "The seed is -1"),
        ('[{"domain": "taxi"}]', ["--temperature", "nan"], "temperature"),
        ('[{"domain": "taxi"}]', ["--first-utterance", " "], "blank"),
    ],
)
def test_a_mistake_is_named_and_loses_no_earlier_output(tmp_path, capsys, goals, flags, cause):
    (tmp_path / "goals.json").write_text(goals)
    (tmp_path / "out").write_text("earlier")
    assert main(["simulate", "--goals", str(tmp_path / "goals.json"), "--out", str(tmp_path / "out"), *flags]) == 2
    assert cause in capsys.readouterr().err
    assert (tmp_path / "out").read_text() == "earlier"


def test_with_a_real_assistant_a_taxi_is_for_the_day_of_the_booking(tmp_path):
    table = {"domain": "restaurant", "inform": {"name": "Jade Terrace", "date": "Wednesday"}, "book": True}
    [dialogue] = written(tmp_path, "--assistant", "desk", "--seed", "1", goals=json.dumps([table, TAXI]))
    messages = dialogue["messages"]
    [booked] = [message["content"] for message in messages if "booked a taxi" in message["content"]]
    assert "on Wednesday" in booked
    assert messages[-2]["state"]["taxi"]["date"] == "Wednesday"
