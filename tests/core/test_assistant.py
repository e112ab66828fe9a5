"""`Assistant`'s arguments, under each engine."""

import io
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from graphtalk import Assistant
from graphtalk.cli import main
from graphtalk.dialogue.messages import PastTurn, UserMessage
from graphtalk.errors import InputError
from tests.service.talk import BOOK, CANCEL, YES
from tests.support import ROOT

NOW = datetime(2027, 1, 7, 12, tzinfo=UTC)


def talk(assistant, *texts):
    conversation = assistant.conversation()
    return [conversation.say(text) for text in texts]


@pytest.mark.parametrize(("action_types", "sent"), [(None, ["book"]), (["cancel"], ["book", "cancel"])])
def test_on_action_gets_only_bookings_unless_more_is_named(action_types, sent):
    types = []

    def run(action):
        types.append(action.type)
        return replace(action, status="confirmed", reference="R1")

    talk(Assistant(on_action=run, action_types=action_types), BOOK, YES, CANCEL, YES)
    assert types == sent


def test_an_unknown_type_of_action_is_refused():
    with pytest.raises(InputError, match="refund"):
        Assistant(action_types=["refund"])


@pytest.mark.parametrize(("model", "confirm"), [("town", True), ("desk", False)])
def test_the_folders_configuration_overrides_whether_a_model_reads_back(tmp_path, model, confirm):
    shutil.copy(ROOT / "examples/town/restaurant.csv", tmp_path)
    (tmp_path / "graphtalk.toml").write_text(f"confirm = {str(confirm).lower()}\n")
    replies = talk(Assistant(model, tmp_path), BOOK, YES)
    assert [len(reply.actions) for reply in replies] == ([0, 1] if confirm else [1, 0])


@pytest.mark.parametrize("model", ["desk", "town"])
def test_an_ignored_column_is_not_told(tmp_path, model):
    (config := tmp_path / "own.toml").write_text('[tables.restaurant]\nignored = ["phone"]\n')
    [reply] = talk(Assistant(model, config=config), "What is the phone number of Lantern House?")
    assert "01632" not in reply.response


@pytest.mark.parametrize("model", ["desk", "town"])
def test_wrong_wording_is_refused_at_the_start_with_its_line(tmp_path, model):
    (config := tmp_path / "own.toml").write_text('[wording]\ngoodbye = "Bye."\ngreeting = "Hello, {customer}."\n')
    with pytest.raises(InputError, match=r"own\.toml, line 3: .*customer"):
        Assistant(model, config=config)


def test_chat_takes_a_configuration(tmp_path, monkeypatch, capsys):
    (config := tmp_path / "own.toml").write_text('[wording]\ngreeting = "Ahoy."\n')
    monkeypatch.setattr("sys.stdin", io.StringIO("hello\n"))
    assert main(["chat", "--config", str(config)]) == 0
    assert "Ahoy." in capsys.readouterr().out


def test_a_transcript_that_is_recalled_a_day_later_keeps_the_dates_that_were_agreed():
    assistant = Assistant(clock=lambda: NOW)
    read_back, outcome = talk(assistant, BOOK, YES)
    past = [PastTurn(BOOK, read_back.response), PastTurn(YES, outcome.response, outcome.actions)]

    def a_day_later(turns, text):
        engine, message, memory = assistant.engine, UserMessage(text, NOW + timedelta(days=1)), None
        for turn in turns:
            memory = engine.recall(turn, message, memory, assistant.catalog)
        engine.advance([pending := engine.start(message, memory, assistant.catalog)])
        return pending

    assert a_day_later(past[:1], YES).action is None
    proposal = a_day_later(past, CANCEL).reply.proposal
    assert (proposal.booking_id, proposal.details["date"]) == (outcome.actions[0].id, "2027-01-08")
