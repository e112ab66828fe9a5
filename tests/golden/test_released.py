"""Bundles and sessions of format 1 answer as they did when they were released."""

from functools import cache

import pytest

from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.memory import Memory
from graphtalk.seq2seq.responder import Responder, bundled_kb
from tests.golden.recording import FOLDER, NOW, confirm, open_assistant, recorded, visible

CASES = [
    pytest.param(model, conversation, id=f"{model}-{number}")
    for model in ("town", "dstc2", "workshop-bot")
    for number, conversation in enumerate(recorded(model), 1)
]
assistant_of = cache(open_assistant)


@cache
def responder_of(model):
    responder = Responder(Bundle.open(FOLDER / model if (FOLDER / model).is_dir() else model), Device("cpu"))
    return responder, Catalog(responder.schema, bundled_kb(responder.bundle))


@pytest.mark.parametrize(("model", "golden"), CASES)
def test_a_conversation_gets_the_released_replies(model, golden):
    conversation = assistant_of(model).conversation()
    for turn in golden["turns"]:
        assert visible(conversation.say(turn["user"])) == turn["reply"], turn["user"]


@pytest.mark.parametrize(("model", "golden"), CASES)
def test_a_session_that_the_release_stored_goes_on(model, golden):
    (responder, catalog), last = responder_of(model), golden["turns"][-1]
    turn = responder.start(last["user"], Memory.from_bytes(golden["stored_before_last"].encode()), catalog, now=NOW)
    while turn.reply is None:
        if turn.action:
            turn.settle(confirm(turn.action))
        responder.advance([turn])
    assert visible(turn.reply) == last["reply"]
