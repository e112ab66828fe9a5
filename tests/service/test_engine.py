from collections import deque
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from graphtalk.dialogue.messages import PastTurn, UserMessage
from graphtalk.engine import bundled_kb, open_engine
from graphtalk.errors import InputError
from graphtalk.kb.config import Config
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import choose_device
from graphtalk_service.sessions.engine import Step, run_steps
from tests.service.talk import ASK, BOOKING

NOW = datetime(2027, 1, 7, 12, tzinfo=UTC)


@pytest.fixture(scope="module", params=["desk", "town"])
def step(request):
    engine = open_engine(Bundle.open(request.param), choose_device("cpu"))
    catalog = engine.fit(bundled_kb(engine.bundle), Config())
    return lambda text, memory=None, history=(): Step(engine, catalog, UserMessage(text, NOW), memory, deque(history))


def test_a_turn_that_breaks_its_batch_fails_alone(step, monkeypatch):
    memory = None
    for text in BOOKING:
        [pending] = run_steps([booking := step(text, memory)])
        if pending.action:
            break
        memory = booking.new_memory
    booking.outcome = replace(pending.action, status="confirmed", reference="R-17")
    [alone] = run_steps([step(ASK)])
    doomed, advance = step("hello"), booking.engine.advance

    def advance_unless_doomed(drafts):
        spent = advance(drafts)
        if any(pending is doomed.pending for pending in drafts):
            raise RuntimeError("a fault in the model")
        return spent

    monkeypatch.setattr(booking.engine, "advance", advance_unless_doomed)
    blank, failed, asked, booked = run_steps([step(" "), doomed, step(ASK), booking])

    assert (type(blank), type(failed)) == (InputError, RuntimeError)
    assert asked.reply == alone.reply
    assert booked.reply.actions == [booking.outcome]
    assert booking.new_memory == booked.memory


def test_a_transcript_is_replayed_an_exchange_at_a_time_while_other_turns_are_answered(step):
    history = [
        PastTurn(None, "Welcome."),
        PastTurn("hello", None),
        PastTurn("Tell me about Lantern House.", "Lantern House is a cheap Thai restaurant in the old town."),
        PastTurn(None, "Anything else?"),
    ]
    chat = step("what is its phone number?", history=history)

    for left in (3, 2, 1, 0):
        waiting, other = run_steps([chat, step(ASK)])
        assert (waiting, len(chat.history)) == (None, left)
        assert other.reply.lookups

    [answered] = run_steps([chat])
    assert "01632 960220" in answered.reply.response
