"""The rule of consent, over random conversations. It is judged from commands, replies and actions alone."""

import random
from collections import Counter
from datetime import timedelta
from typing import Any

import pytest
from msgspec.structs import replace

from graphtalk.dialogue.commands import (
    Agree,
    Availability,
    Book,
    Cancel,
    Change,
    Chat,
    ChatKind,
    Check,
    Command,
    Current,
    Decline,
    Faq,
    Find,
    Give,
    Given,
    Handoff,
    Hesitate,
    More,
    Named,
    Ordinal,
    Recall,
    Reset,
    RowRef,
    Search,
    Tell,
    Unknown,
)
from graphtalk.dialogue.reply import Action
from graphtalk.query.filters import Compare, Op
from tests.core.dialogue.booking_world import CATALOG, CONTACT, Talk

TEXTS = {
    "people": ["2", "five", "3", "4", "one more", "ten fewer", "900", "some"],
    "date": ["Friday", "tomorrow", "10 April", "Monday", "today", "31 April", "04/05", "next week", "a day later"],
    "time": ["7pm", "2", "3:30pm", "4pm", "8am", "an hour later", "evening", "in two hours", "{when}"],
    "nights": ["2 nights", "a week", "an extra night"],
    "until": ["Sunday", "yesterday"],
    "departure": ["Quay Rooms", "the hotel", "home"],
    "destination": ["Luna Rossa", "home"],
    "phone": ["07700 900999", "12"],
    "note": ["none", "no nuts"],
}
ALTERNATIVES = [
    [],
    [{"time": "16:30"}],
    [{"date": "2027-03-12"}, {"date": "2027-03-19", "time": "15:00"}],
    [{"time": 9}],
]


def random_command(rng: random.Random, table: str) -> Command:
    index = CATALOG.tables[table]
    reference: RowRef = rng.choice([Current(), Current(), Ordinal(rng.choice([0, 1, -1])), Named("Nowhere", ())])
    if index.rows and rng.random() < 0.6:
        number = rng.randrange(len(index.rows))
        reference = Named(index.name(number), (number,))
    some = tuple(Given(detail, rng.choice(TEXTS[detail])) for detail in rng.sample(list(TEXTS), rng.randrange(3)))
    most = tuple(Given(detail, rng.choice(TEXTS[detail][:4])) for detail in TEXTS if detail not in ("until", "phone"))
    column = index.schema.columns[1].name
    condition = (Compare(column, Op.IS, rng.choice(index.values(column) or ["home"])),)
    requests = [Book(table, reference, most), Book(table, reference, some), Give(some), Give(some)]
    requests += [
        Change(table, reference, some),
        Change(table, Current(), most),
        Cancel(table, reference),
        Cancel(table, Current(), ("7pm",)),
    ]
    requests += [Availability(table, reference, some), Book(table, Current(), most, Search(filters=condition))]
    others = [Find(table, Search(filters=condition)), Tell(table, (reference,), (column,)), Tell(table, (reference,))]
    others += [Check(table, reference, condition), More(), Reset(), Faq(None), Recall(), Handoff(), Unknown()]
    others += [Chat(rng.choice(list(ChatKind)))]
    answers = [Agree(), Agree(), Agree(), Decline(), Hesitate()]
    return rng.choice(rng.choice([requests, requests, answers, others]))


def wanted(action: Action) -> tuple[object, ...]:
    return action.type, action.table, action.item, action.details, action.booking_id


@pytest.mark.parametrize("confirm", [True, False])
def test_nothing_is_done_without_a_yes_to_the_last_reply(confirm: bool) -> None:
    rng, done = random.Random(13), Counter[str]()
    for _ in range(150):
        types = rng.choice([{"book"}, *[{"book", "change", "cancel", "check"}] * 3])
        talk = Talk(confirm=confirm, metadata=CONTACT, action_types=frozenset(types))
        tables, proposal = rng.sample(list(CATALOG.tables), 2), None
        standing: dict[str, Action] = {}
        for _ in range(25):
            commands = [random_command(rng, rng.choice(tables)) for _ in range(rng.choice([1, 1, 1, 2, 3]))]
            if proposal and rng.random() < 0.5:
                commands = rng.sample([Agree(), *commands[1:]], len(commands))
            outcome: dict[str, Any] = {"status": rng.choice(["confirmed"] * 5 + ["refused", "failed", "unknown"])}
            outcome["alternatives"] = rng.choice(ALTERNATIVES)
            talk.situation = replace(
                talk.situation, now=talk.situation.now + timedelta(minutes=rng.choice([0, 1, 200]))
            )
            count, reply = len(talk.actions), talk.say(*commands, **outcome)
            assert len(talk.actions) <= count + 1
            assert reply.response
            for action in talk.actions[count:]:
                assert action.type in types
                done[action.type] += 1
                if action.type == "check":
                    continue
                assert not any(isinstance(command, Decline | Hesitate | Unknown | Check | Faq) for command in commands)
                agreed = Agree() in commands and proposal is not None and wanted(proposal) == wanted(action)
                assert agreed or (not confirm and action.type == "book"), commands
                assert agreed or any(isinstance(each, Book | Give | Agree | Find | Tell) for each in commands), commands
                assert action.type == "book" or action.booking_id in standing
                assert action.type != "book" or str(action.details["date"]) >= talk.situation.now.date().isoformat()
                if action.type == "cancel" and action.status == "confirmed":
                    del standing[action.booking_id or ""]
                elif action.status == "confirmed" or (action.type, action.status) == ("book", "unknown"):
                    standing[action.booking_id or action.id] = action
            assert {booking.id: booking.details for booking in talk.state.bookings.standing} == {
                booking_id: action.details for booking_id, action in standing.items()
            }
            if proposal := reply.proposal:
                said = [value for name, value in proposal.details.items() if name != "date"]
                assert all(str(value) in reply.response for value in said)
    assert min(done[kind] for kind in ("book", "change", "cancel", "check")) >= 5, done
