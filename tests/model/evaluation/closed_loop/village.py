"""A small world, on a schema that no shipped model has, whose answers can be worked out by eye."""

from graphtalk.dialogue.reply import Action
from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk_model.evaluation.closed_loop.acts import Message, Wishes
from graphtalk_model.evaluation.closed_loop.judge import Judge
from graphtalk_model.evaluation.closed_loop.mentions import Lexicon
from graphtalk_model.evaluation.closed_loop.world import World

_AREA = Column("area", searched=True)
_PHONE = Column("phone", labels=("phone number",))
_PEOPLE = Column("people", "number", needed="people")
SCHEMA = Schema(
    (
        TableSchema(
            "inn",
            "name",
            (
                Column("name"),
                _AREA,
                Column("pricerange", searched=True, labels=("price range",)),
                Column("stars", "number", searched=True),
                Column("parking", "flag", searched=True),
                Column("internet", "flag", searched=True),
                _PHONE,
                Column("postcode"),
            ),
            (_PEOPLE, Column("date", "date", needed="date"), Column("nights", "number", needed="nights")),
        ),
        TableSchema("sight", "name", (Column("name"), Column("type", searched=True), _AREA, Column("fee"), _PHONE)),
        TableSchema(
            "ferry",
            "code",
            (
                Column("code"),
                Column("origin", searched=True, needed="origin"),
                Column("destination", searched=True, needed="destination"),
                Column("leaves", "time", searched=True),
                Column("arrives", "time", searched=True),
                Column("fare"),
            ),
            (_PEOPLE,),
        ),
        TableSchema(
            "cab",
            None,
            (Column("car"), _PHONE),
            (
                Column("pickup", "place", needed="pickup"),
                Column("destination", "place", needed="destination"),
                Column("leaves", "time", needed="time"),
            ),
        ),
    )
)
_ROWS = {
    "inn": [
        "Lantern House|old town|cheap|3|yes|no|555 0101|AB1 1AA",
        "St. Elmo's Rest|old town|cheap|2|no|yes|555 0102|AB1 2BB",
        "The Heron|old town|expensive|5|yes|yes|555 0103|AB1 3CC",
        "Gull Cottage|harbour|moderate|3|no|no|555 0104|AB2 4DD",
        "Gull Cottage|north|cheap|4|yes|yes|555 0105|AB3 5EE",
    ],
    "sight": [
        "Map Room|museum|old town|free|555 0201",
        "Net Loft|museum|harbour|£4.50|555 0202",
        "Fern Walk|park|north||555 0203",
        "Tide Gallery|gallery|old town|£2.00|555 0204",
    ],
    "ferry": [
        "F10|Aldby|Skerry|08:10|09:05|£6.00",
        "F12|Aldby|Skerry|10:10|11:05|£6.00",
        "F14|Aldby|Skerry|17:40|18:35|£7.50",
        "F11|Skerry|Aldby|09:20|10:15|£6.00",
    ],
}
WORLD = World(
    SCHEMA,
    {
        table.name: [
            {column.name: cell for column, cell in zip(table.columns, line.split("|"), strict=True) if cell}
            for line in _ROWS[table.name]
        ]
        for table in SCHEMA.tables
        if table.key
    },
)
LEXICON = Lexicon(WORLD)


def new_judge():
    return Judge(WORLD, LEXICON)


def message(table="inn", asked=(), details=None, **constraints):
    return Message("", Wishes(table, constraints, questions=asked, details=details), asked)


def booking(status="confirmed", row=0, **details):
    details = {"people": 2, "date": "2027-01-08", "nights": 3} | details
    reference = "K7Q2M9XA" if status == "confirmed" else None
    item = WORLD.tables["inn"].rows[row]
    return Action(table="inn", row=row, item=item, details=details, status=status, reference=reference)
