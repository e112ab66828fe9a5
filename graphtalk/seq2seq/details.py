"""Checks the details of a booking that the model has pointed at against what the parser reads in the message.

The parser's reading wins where it has one. A number that counts something else fills nothing, and no number fills two.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from graphtalk.seq2seq.linking import Unit
from graphtalk.seq2seq.memory import Memory, Topic
from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk.seq2seq.values import resolve, time_text
from graphtalk.text.dates import DateReading, read_date, read_last_day, read_stay
from graphtalk.text.details import Kind, stands_alone
from graphtalk.text.english import word_set
from graphtalk.text.numbers import read_number
from graphtalk.text.party import PEOPLE, RELATIONS, read_nights, read_party
from graphtalk.text.times import read_time
from graphtalk.text.tokens import fold

_RULED_OUT_BEFORE = re.compile(
    r"(?:(?<!why )\bnot|\b(?:except|excluding|(?:other|rather) than|instead of|apart from|any\w*(?: \w+)? but)"
    r"|(?:n'?t|not) (?:do|make|make it|want|manage|come|say))(?: (?:on|at|for|the))* *$"
)
_RULED_OUT_AFTER = re.compile(
    r"(?: \w+)? (?:is (?:not|no good|out)|isn'?t|(?:doesn'?t|does not|won'?t|will not) work)\b"
)
_AFTER_A_DETAIL = PEOPLE | word_set("total altogether together sounds suits seems night nights days coming going heads")
_BEFORE_NO_DETAIL = word_set("turning turns turned aged age number # £ $ € table room")
_CUES: dict[Kind, tuple[frozenset[str], frozenset[str]]] = {
    "people": (word_set("for of"), PEOPLE | {"of"}),
    "nights": (frozenset(), word_set("night nights day days")),
    "time": (word_set("at around by after"), frozenset()),
}
"""The words before and after a bare number that say which detail it is."""
_LARGEST_BARE_COUNT = 99


class Doubt(NamedTuple):
    kind: Kind
    problem: Literal["past", "impossible", "weekday", "order", "vague"]
    options: tuple[date, ...] = ()


def kind_of(column: Column) -> Kind | None:
    """None for what the parser cannot tell, such as a place or a number of bicycles."""
    name = column.name.removeprefix("booking_")
    match column.kind:
        case "time":
            return "time"
        case "date":
            return "until" if name == "end_date" else "date"
        case "number" if name in ("people", "nights"):
            return "people" if name == "people" else "nights"
    return None


class DetailCheck:
    """One message's details for one table. The results are its attributes."""

    def __init__(
        self,
        text: str,
        units: Sequence[Unit],
        table: TableSchema,
        schema: Schema,
        memory: Memory,
        now: datetime,
        day_first: bool | None,
    ) -> None:
        self.values: dict[str, str] = {}
        self.cleared: set[str] = set()
        """Details that were given earlier, and that this message takes back or puts in doubt."""
        self.doubt: Doubt | None = None
        self.is_ambiguous = False
        """The message has two values for one detail."""
        self.day: date | None = None
        """The day that it names, even if the table takes none."""
        self.ruled_out = [unit for unit in units if unit.detail and is_ruled_out(text, unit)]
        self._text, self._units, self._table, self._schema = text, units, table, schema
        self._memory, self._now, self._day_first = memory, now, day_first
        self._stored = memory.topics.get(table.name, Topic()).details
        self._used: list[Unit] = []

    def read_answer(self) -> bool:
        """Take the whole message as a detail that is missing, if it is one: "seven thirty", "6 + 2"."""
        met = {column.needed for column in self._table.details if column.name in self._stored}
        missing = [column for column in self._table.details if column.needed not in met]
        for column in missing:
            kind, value = kind_of(column), None
            if kind in ("people", "nights"):
                count = (read_party if kind == "people" else read_nights)(self._text)
                value = str(count) if count and count <= _LARGEST_BARE_COUNT else None
            elif kind == "time" and self._columns(kind) == [column] and not any(u.detail for u in self._units):
                time = time_text(self._text, read_time(self._text))
                value = resolve(column, "time", {"time": time}, self._now.date()) if time else None
            if value:
                self.values[column.name] = value
                return True
        return False

    def read(self, pointed: Mapping[str, str]) -> None:
        """`pointed` are the model's values, by column."""
        self.values = {c.name: pointed[c.name] for c in self._table.details if c.name in pointed and not kind_of(c)}
        self.read_day()
        for kind in ("people", "nights", "time"):
            self._read_phrases(kind, pointed)
        self._read_leaving_day()
        for column in sorted(self._table.details, key=lambda column: column.name in self._stored):
            is_open = column.name not in self.values and column.name not in self.cleared
            if is_open and column.name in pointed and kind_of(column):
                self._check_pointed(column, pointed[column.name])
        for unit in self.ruled_out:
            for column in self._columns(unit.detail.kind) if unit.detail else ():
                if self._stored.get(column.name) == self._resolve(column, unit):
                    self.cleared.add(column.name)

    def read_day(self) -> None:
        phrases = [unit.detail.text for unit in self._phrases("date") if unit.detail]
        # "Thanks for your help today" names no second day.
        phrases = [phrase for phrase in phrases if fold(phrase) != "today"] or phrases
        if self._columns("until") and len(phrases) == 2 and not self._phrases("until"):
            phrases = [" to ".join(phrases)]
        if not phrases:
            return
        today = self._now.date()
        stay = read_stay(phrases[-1], today, self._day_first)
        if stay and stay[0] >= today and (self._columns("nights") or self._columns("until")):
            self._put_day(DateReading(stay[0]))
            self._leave_on(stay[1])
            return
        readings = [read_date(phrase, today, self._day_first) for phrase in phrases]
        self.is_ambiguous |= len(set(readings)) > 1
        if readings[-1]:
            self._put_day(readings[-1])

    def _put_day(self, reading: DateReading) -> None:
        if reading.doubt or not reading.date:
            self._question(Doubt("date", reading.doubt or "vague", reading.options))
            return
        self.day = reading.date
        self.values |= {column.name: reading.date.isoformat() for column in self._columns("date")[:1]}

    def _read_phrases(self, kind: Kind, pointed: Mapping[str, str]) -> None:
        columns, units = self._columns(kind), self._phrases(kind)
        if not (columns and units):
            return
        clock = read_time(units[-1].detail.text, now=self._now) if kind == "time" and units[-1].detail else None
        if not units[-1].links:
            self._question(Doubt(kind, clock.doubt if clock and clock.doubt else "vague"))
            return
        chosen = [column for column in columns if column.name in pointed] or [self._likeliest(columns, units[-1])]
        for column in chosen:
            values = [value for unit in units if (value := self._resolve(column, unit))]
            if len(columns) > 1 and pointed.get(column.name) in values:
                self.values[column.name] = pointed[column.name]
            elif values:
                self.values[column.name] = values[-1]
                self.is_ambiguous |= len(set(values)) > 1
        if clock and clock.date and not self.day:
            self._put_day(DateReading(clock.date))

    def _likeliest(self, columns: Sequence[Column], unit: Unit) -> Column:
        arrives = re.search(r"\b(?:arriv\w+|by|there)\b(?: \w+)? *$", fold(self._text[: unit.start]))
        return next((column for column in columns if ("arriv" in column.name.lower()) == bool(arrives)), columns[0])

    def _read_leaving_day(self) -> None:
        units, first, today = self._phrases("until"), self._known("date"), self._now.date()
        if not (units and units[-1].detail):
            return
        if not (self._columns("nights") or self._columns("until")):
            self.is_ambiguous = True
            return
        phrase, nights = units[-1].detail.text, self._known("nights")
        if first:
            last = read_last_day(phrase, date.fromisoformat(first), today, self._day_first)
        else:
            last = read_date(phrase, today, self._day_first)
        if not last or not last.date or last.doubt:
            self._question(Doubt("nights" if self._columns("nights") else "until", "vague"))
        elif first or self._columns("until"):
            self._leave_on(last.date)
        elif nights and nights.isdecimal() and int(nights) <= (last.date - today).days:
            self._put_day(DateReading(last.date - timedelta(int(nights))))

    def _leave_on(self, last: date) -> None:
        self.values |= {column.name: last.isoformat() for column in self._columns("until")}
        if first := self._known("date"):
            nights = {c.name: str((last - date.fromisoformat(first)).days) for c in self._columns("nights")}
            self.is_ambiguous |= any(self.values.get(name, count) != count for name, count in nights.items())
            self.values |= nights

    def _check_pointed(self, column: Column, value: str) -> None:
        """Keep a value that comes from a bare number of this message, or from what was said before."""
        sources = [unit for unit in self._units if self._resolve(column, unit) == value]
        for unit in sources:
            if unit not in self._used and self._is_free(unit):
                self._used.append(unit)
                people = [c for c in self._columns("people") if not self._known("people")]
                is_party = (
                    people
                    and self._neighbours(unit)[0] == "for"
                    and self._neighbours(unit)[1] not in _CUES["nights"][1]
                )
                if is_party and "number" in unit.links:
                    column, value = people[0], unit.links["number"]
                self.values[column.name] = value
                return
        is_last_day = (
            kind_of(column) == "until" and not self.day and any(unit not in self.ruled_out for unit in sources)
        )
        if is_last_day or (self._was_said(column, value) and not set(map(id, sources)) & set(map(id, self.ruled_out))):
            self.values[column.name] = value

    def _is_free(self, unit: Unit) -> bool:
        if unit.detail:
            return self._may_be_no_party(unit) and unit not in self.ruled_out
        before, after = self._neighbours(unit)
        is_age = re.search(
            rf"\b(?:she|he|who|{'|'.join(RELATIONS)})(?:'s| is| will be) *$", fold(self._text[: unit.start])
        )
        is_followed = any(other.detail and other.start > unit.start and other.word == after for other in self._units)
        counts_nothing = stands_alone(after) or after in _AFTER_A_DETAIL or is_followed
        return counts_nothing and not is_age and before not in _BEFORE_NO_DETAIL and not is_ruled_out(self._text, unit)

    def _may_be_no_party(self, unit: Unit) -> bool:
        """ "For 7 tomorrow" is a party, unless that is known and the time or the nights are not."""
        if not (unit.detail and unit.detail.kind == "people" and read_number(unit.detail.text) is not None):
            return False
        is_missing = any(self._columns(kind) and not self._known(kind) for kind in ("time", "nights"))
        return is_missing and any(column.name in self._stored for column in self._columns("people"))

    def _was_said(self, column: Column, value: str) -> bool:
        kind, today = kind_of(column), self._now.date()
        for name, topic in self._memory.topics.items():
            table = self._schema.table(name)
            if table and any(kind_of(c) == kind and topic.details.get(c.name) == value for c in table.details):
                return True
            rows = [topic.focus.cells] if topic.focus else []
            cells = {fold(cell) for row in rows for cell in row.values()} | {fold(c[2]) for c in topic.conditions}
            if kind == "time" and value in cells:
                return True
            if kind == "date" and f"{date.fromisoformat(value):%A}".lower() in cells:
                return True
        before, after = _CUES.get(kind or "date", (frozenset(), frozenset()))
        for utterance in self._memory.utterances[:-1]:
            words = ["", *utterance.words, ""]
            for at, links in utterance.links.items():
                is_cued = words[at + 2] in after or (words[at] in before and stands_alone(words[at + 2]))
                if (is_cued or "number" not in links) and resolve(column, column.kind, links, today) == value:
                    return True
        return False

    def _phrases(self, kind: Kind) -> list[Unit]:
        found = (unit for unit in self._units if unit.detail and unit.detail.kind == kind)
        return [unit for unit in found if unit not in self.ruled_out and not self._may_be_no_party(unit)]

    def _columns(self, kind: Kind) -> list[Column]:
        return [column for column in self._table.details if kind_of(column) == kind]

    def _known(self, kind: Kind) -> str | None:
        names = [column.name for column in self._columns(kind) if column.name not in self.cleared]
        return next(filter(None, (given.get(name) for given in (self.values, self._stored) for name in names)), None)

    def _resolve(self, column: Column, unit: Unit) -> str | None:
        return resolve(column, column.kind, unit.links, self._now.date()) if unit.links else None

    def _neighbours(self, unit: Unit) -> tuple[str, str]:
        words, at = ["", *(other.word for other in self._units), ""], self._units.index(unit)
        return words[at], words[at + 2]

    def _question(self, doubt: Doubt) -> None:
        self.doubt = self.doubt or doubt
        self.cleared.update(column.name for column in self._columns(doubt.kind))


def is_ruled_out(text: str, unit: Unit) -> bool:
    """Whether the message says no to a value: "any day but Monday", "Friday is no good"."""
    before, after = fold(text[max(0, unit.start - 40) : unit.start]), fold(text[unit.end : unit.end + 40])
    return bool(_RULED_OUT_BEFORE.search(before) or _RULED_OUT_AFTER.match(after))
