"""MultiWOZ's five domains, as a schema."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from graphtalk.kb import KnowledgeBase
from graphtalk.seq2seq.schema import Column, Schema, TableSchema

SLOT_NAMES = {"stay": "nights", "car type": "car"}
"""MultiWOZ's slots that the schema names otherwise. A booking's "day" is its "date"."""

_NAME = Column("name")
_AREA = Column("area", searched=True, shares="area", labels=("area", "location", "district", "neighbourhood"))
_PRICE_RANGE = Column("pricerange", searched=True, shares="pricerange", labels=("price range", "price", "budget"))
_PHONE = Column("phone", labels=("phone number", "telephone", "telephone number", "tel", "contact number"))
_CONTACT = (
    _PHONE,
    Column("address", labels=("address", "street address", "street")),
    Column("postcode", labels=("postcode", "postal code", "zip code", "zip")),
)
_RATING = Column("rating", "number", labels=("rating", "score"))
_PEOPLE = Column("people", "number", needed="people", labels=("number of people",))
_DATE = Column("date", "date", needed="date", labels=("day",))

RESTAURANT = TableSchema(
    "restaurant",
    "name",
    (
        _NAME,
        Column("food", searched=True, labels=("food type", "cuisine", "type of food")),
        _AREA,
        _PRICE_RANGE,
        *_CONTACT,
        _RATING,
    ),
    (_PEOPLE, _DATE, Column("time", "time", needed="time", earliest_hour=10)),
    rank_by="rating",
)
HOTEL = TableSchema(
    "hotel",
    "name",
    (
        _NAME,
        _AREA,
        _PRICE_RANGE,
        Column("type", searched=True, labels=("type", "category", "kind")),
        Column("stars", "number", searched=True, labels=("star rating", "star")),
        Column("parking", "flag", searched=True, labels=("parking", "free parking", "car park")),
        Column("internet", "flag", searched=True, labels=("internet", "wifi", "free wifi")),
        *_CONTACT,
    ),
    (_PEOPLE, _DATE, Column("nights", "number", needed="nights", labels=("number of nights",))),
    labels=("hotel", "accommodation", "lodging"),
)
ATTRACTION = TableSchema(
    "attraction",
    "name",
    (
        _NAME,
        Column("type", searched=True, labels=("type", "category", "kind")),
        _AREA,
        Column("entrance fee", labels=("entrance fee", "admission", "entry fee", "fee", "price")),
        *_CONTACT,
    ),
    labels=("attraction", "sight"),
)
TRAIN = TableSchema(
    "train",
    "trainID",
    (
        Column("trainID", labels=("train ID", "train number", "id")),
        Column(
            "departure", searched=True, needed="departure", shares="station", labels=("departure", "from", "origin")
        ),
        Column("destination", searched=True, needed="destination", shares="station", labels=("destination", "to")),
        Column("day", "weekday", searched=True, needed="day", labels=("day", "weekday")),
        Column("leaveAt", "time", searched=True, earliest_hour=6, labels=("departure time", "leaves", "departs")),
        Column("arriveBy", "time", searched=True, earliest_hour=6, labels=("arrival time", "arrives", "arrival")),
        Column("price", labels=("price", "fare", "cost")),
        Column("duration", labels=("travel time", "journey time")),
    ),
    (_PEOPLE,),
    labels=("train", "timetable"),
)
TAXI = TableSchema(
    "taxi",
    None,
    (Column("car", labels=("car type",)), _PHONE),
    (
        Column("departure", "place", needed="departure"),
        Column("destination", "place", needed="destination"),
        Column("leaveAt", "time", needed="time", earliest_hour=6, labels=("departure time",)),
        Column("arriveBy", "time", needed="time", earliest_hour=6, labels=("arrival time",)),
    ),
)
TABLES = (RESTAURANT, HOTEL, ATTRACTION, TRAIN, TAXI)
_ALIASES: dict[str, tuple[str, ...]] = {"mutliple sports": ("multiple sports", "sports")}


def column_name(domain: str, slot: str) -> str:
    return "date" if slot == "day" and domain != "train" else SLOT_NAMES.get(slot, slot)


def town_schema(databases: KnowledgeBase, dialogues: Iterable[dict[str, Any]]) -> Schema:
    """The schema, knowing the databases' searched values and the cuisines that training `dialogues` ask for."""
    known: dict[str, set[str]] = {}
    for table in TABLES:
        for column in table.columns:
            if column.searched and column.kind == "text":
                cells = {row[column.name] for row in databases.tables[table.name].rows if column.name in row}
                known.setdefault(table.link_type(column), set()).update(cells)
    asked = Counter(d["goal"].get("restaurant", {}).get("fail_info", {}).get("food") for d in dialogues)
    known["restaurant.food"].update(food for food, count in asked.items() if food and count > 1)
    known["restaurant.food"] -= {"the americas"}
    return Schema(TABLES, {link_type: tuple(sorted(found)) for link_type, found in known.items()}, _ALIASES)
