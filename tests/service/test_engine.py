from datetime import UTC, datetime

from msgspec.structs import replace

from graphtalk.bundle import Bundle
from graphtalk.catalog import Catalog
from graphtalk.errors import InputError
from graphtalk.responder import Responder, bundled_kb
from graphtalk.runtime import choose_device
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
