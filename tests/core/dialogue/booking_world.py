"""Small bookable tables, and a conversation that is driven by commands in place of a reader."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from graphtalk.dialogue import policy
from graphtalk.dialogue.booking_acts import Run
from graphtalk.dialogue.commands import Book, Command, Current, Give, Given, Named
from graphtalk.dialogue.reply import ACTION_TYPES, Action
from graphtalk.dialogue.situation import Situation
from graphtalk.dialogue.state import State
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import parse_config
from graphtalk.nlg.render import Rendered, render

NOW = datetime(2027, 3, 3, 10, 0)  # a Wednesday

TABLES = {
    "restaurant": """name|food|area|phone
        Saffron Door|Indian|north|01632 960001
        Pike & Pear|British|south|01632 960002
        Luna Rossa|Italian|south|01632 960003""",
    "hotel": """name|area|phone
        The Mill House|north|01632 960004
        Quay Rooms|south|01632 960005""",
    "train": """trainID|departure|destination|day|leaveAt|arriveBy
        TR101|Oakby|Fenwick|Wednesday|08:15|09:00
        TR102|Oakby|Fenwick|Friday|11:15|12:00
        TR103|Fenwick|Oakby|Monday|17:30|18:15""",
    "attraction": """name|type
        Salt Museum|museum
        Long Gardens|park""",
    "vets": """Vet|Animals|Hours|Available From
        Dr Ada Quill|cats|Mon-Thu 9:00-17:00|2026-01-05
        Dr Bo Tarn|dogs|Fri 13:00-20:00|2026-02-09""",
    "gigs": """Act|Date|Price
        The Lapwings|2027-04-10|£12
        Velvet Tram|2027-02-01|£15""",
}
CONFIG = """
[tables.vets]
booking = ["date", "time", "name", "phone", "email", "note"]
[tables.gigs]
booking = ["people", "date"]
most_people = 6
"""
CONTACT = {"name": "Jo Park", "phone": "07700 900123", "email": "jo@example.org", "note": "nervous cat"}


def make_catalog(tables: Mapping[str, str] = TABLES, config: str = CONFIG) -> Catalog:
    def table(text: str) -> Table:
        headers, *lines = (line.strip().split("|") for line in text.splitlines())
        return Table(headers, [dict(zip(headers, line, strict=True)) for line in lines])

    return Catalog(KnowledgeBase({name: table(text) for name, text in tables.items()}), parse_config(config))


CATALOG = make_catalog()


def given(**details: str) -> tuple[Given, ...]:
    return tuple(Given(detail, text) for detail, text in details.items())


def give(**details: str) -> Give:
    return Give(given(**details))


def row(name: str) -> tuple[str, Named]:
    """The table and the reference with which a command names this row."""
    for table, index in CATALOG.tables.items():
        for number in range(len(index.rows)):
            if index.name(number) == name:
                return table, Named(name, (number,))
    raise KeyError(name)


def book(name: str, /, **details: str) -> Book:
    """`name` is a row's, or a table's for the row being talked about."""
    table, reference = (name, Current()) if name in CATALOG.tables else row(name)
    return Book(table, reference, given(**details))


DINNER = book("Saffron Door", people="4", date="Friday", time="7pm")
DINNER_DETAILS = {"people": 4, "date": "2027-03-05", "time": "19:00"}


class Talk:
    """Every action is confirmed unless a turn says otherwise. The state is stored and loaded between turns."""

    def __init__(self, **situation: Any) -> None:
        self.situation = replace(Situation(NOW, action_types=frozenset(ACTION_TYPES)), **situation)
        self.catalog = CATALOG
        self.state = State()
        self.actions: list[Action] = []

    def say(self, *commands: Command, text: str = "", **outcome: Any) -> Rendered:
        state, acts = policy.step(self.state, commands, self.catalog, replace(self.situation, text=text))
        for run in [act for act in acts if isinstance(act, Run)]:
            number = len(self.actions) + 1
            answer = {"id": f"id{number}", "status": "confirmed", "reference": f"REF{number}"} | outcome
            self.actions.append(replace(run.action, **answer))
            state, told = policy.settle(state, self.actions[-1], self.catalog, self.situation)
            acts = [each for act in acts for each in (told if act is run else [act])]
        self.state = State.from_bytes(state.to_bytes())
        return render(acts, self.catalog, self.situation.now)

    def proposed(self, *commands: Command) -> dict[str, str | int] | None:
        """The details that the reply to these commands reads back."""
        proposal = self.say(*commands).proposal
        return proposal.details if proposal else None

    @property
    def standing(self) -> list[tuple[str, dict[str, str | int]]]:
        return [(booking.subject.name, booking.details) for booking in self.state.bookings.standing]
