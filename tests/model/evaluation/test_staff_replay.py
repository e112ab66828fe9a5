import json

import pytest

from graphtalk.desk import Desk
from graphtalk.kb import load_kb
from graphtalk.kb.config import parse_config
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk_model.evaluation.staff_replay import Answer, replay
from graphtalk_model.labelling.transcripts.study import study
from tests.model.labelling.transcripts.conftest import TABLE

CONFIG = parse_config('[tables.workshops]\nbooking = ["date", "time"]')
OFFER = ("I need a workshop in Tollgate", "Try The Oily Rag.")
BOOK = "Book it for Friday at 2 pm"


@pytest.fixture(scope="module")
def desk():
    return Desk(Bundle.open("desk"), Device("cpu"))


@pytest.mark.parametrize(
    ("texts", "answer", "is_useful", "wrong"),
    [
        (OFFER, Answer.ROW, True, ""),
        (("I need a workshop in Pellham", "Try The Oily Rag."), Answer.ROW, False, "it found nothing"),
        (("Which is the cheapest in Tollgate?", "The Tandem Shed."), Answer.ROW, False, ""),
        (("Show me some workshops", "Try The Oily Rag."), Answer.ROW, False, ""),
        ((*OFFER, "What is their phone number?", "It is PHONE."), Answer.CELLS, True, ""),
        ((*OFFER, "What is their address?", "Ring PHONE."), Answer.CELLS, False, ""),
        ((*OFFER, BOOK, "Friday at 2 pm, is that right?"), Answer.BOOKING, True, ""),
        ((*OFFER, BOOK, "Friday at 4 pm, is that right?"), Answer.BOOKING, False, "its booking is at 14:00"),
        (("I need a workshop in Pellham", "We do not have one there."), Answer.OTHER, True, ""),
        ((*OFFER, "Great, please send the route to my car", "The route is set."), Answer.OTHER, False, ""),
        ((*OFFER, "Thanks, bye", "Goodbye."), Answer.COURTESY, True, ""),
    ],
)
def test_an_answer_is_held_to_the_staffs(texts, answer, is_useful, wrong, desk, tmp_path):
    kb = load_kb(TABLE)
    phone = next(row["Phone"] for row in kb.tables["workshops"].rows if row["Name"] == "The Oily Rag")
    said = [text.replace("PHONE", phone) for text in texts]
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(said)]
    (tmp_path / "chat.jsonl").write_text(json.dumps({"messages": messages}))
    turns = replay(desk, CONFIG, study(tmp_path / "chat.jsonl", kb, desk_config=CONFIG), "train")
    assert len(turns) == len(texts) // 2
    assert (turns[-1].answer, turns[-1].is_useful) == (answer, is_useful)
    assert [fault[: len(wrong)] for fault in turns[-1].wrong] == [wrong] * bool(wrong)
