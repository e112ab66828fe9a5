from collections import deque
from datetime import UTC, datetime

from msgspec.structs import replace

from graphtalk.errors import InputError
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import choose_device
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.responder import Responder, bundled_kb
from graphtalk_service.engine import Step, run_steps
from tests.service.talk import ASK, BOOKING


def test_a_turn_that_breaks_its_batch_fails_alone(monkeypatch):
    responder = Responder(Bundle.open("town"), choose_device("cpu"))
    catalog = Catalog(responder.schema, bundled_kb(responder.bundle))

    def step(text, memory=None):
        return Step(responder, catalog, text, datetime(2027, 1, 7, 12, tzinfo=UTC), False, memory)

    memory = None
    for text in BOOKING:
        [draft] = run_steps([booking := step(text, memory)])
        if draft.action:
            break
        memory = booking.new_memory
    booking.outcome = replace(draft.action, status="confirmed", reference="R-17")
    [alone] = run_steps([step(ASK)])
    doomed, advance = step("hello"), responder.advance

    def advance_unless_doomed(drafts):
        spent = advance(drafts)
        if any(draft is doomed.draft for draft in drafts):
            raise RuntimeError("a fault in the model")
        return spent

    monkeypatch.setattr(responder, "advance", advance_unless_doomed)
    blank, failed, asked, booked = run_steps([step(" "), doomed, step(ASK), booking])

    assert (type(blank), type(failed)) == (InputError, RuntimeError)
    assert asked.reply == alone.reply
    assert booked.reply.actions == [booking.outcome]
    assert booking.new_memory == booked.memory.to_bytes()


def test_a_transcript_is_replayed_an_exchange_at_a_time_while_other_turns_are_answered():
    responder = Responder(Bundle.open("town"), choose_device("cpu"))
    catalog, now = Catalog(responder.schema, bundled_kb(responder.bundle)), datetime(2027, 1, 7, 12, tzinfo=UTC)
    history = [
        ("assistant", "Welcome."),
        ("user", "hello"),
        ("user", "a cheap thai place in the old town?"),
        ("assistant", "Lantern House is a cheap Thai restaurant in the old town."),
        ("assistant", "Anything else?"),
    ]
    chat = Step(responder, catalog, "what is its phone number?", now, False, None, deque(history))

    for left in (4, 3, 1, 0):
        waiting, other = run_steps([chat, Step(responder, catalog, ASK, now, False, None)])
        assert (waiting, len(chat.history)) == (None, left)
        assert other.reply.lookups

    assert chat.memory == responder.recall(history, catalog, now=now).to_bytes()
    [answered] = run_steps([chat])
    [row] = [row for row in catalog.tables["restaurant"].rows if row["name"] == "Lantern House"]
    assert row["phone"] in answered.reply.response
