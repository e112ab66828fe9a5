"""Gives the decoder's pointers their values: filters on parsed cells, rows by name, and a booking's details."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from graphtalk.dialogue.commands import Given, Named, Ordinal, RowRef, Search
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.kb.linker import Link
from graphtalk.kb.schema import Kind
from graphtalk.nlu.decoding import Decision, Mention
from graphtalk.nlu.labels import CONDITIONS, DETAILS, Mark, Role
from graphtalk.query.conditions import read_condition
from graphtalk.query.filters import AnyOf, Compare, Filter, Not, Op, Order, column_of
from graphtalk.query.wordings import read_yes_no
from graphtalk.text.details import find_details
from graphtalk.text.english import WEEKDAYS
from graphtalk.text.numbers import read_number, read_ordinal
from graphtalk.text.tokens import Token, squash

NearestValue = Callable[[TableIndex, str, str], str | None]
"""From a table, a column and the user's words, the value that they mean."""

_OPS = {Role.MIN: Op.MIN, Role.MAX: Op.MAX, Role.ABOVE: Op.ABOVE, Role.BELOW: Op.BELOW, Role.ABOUT: Op.ABOUT}
_WORDED = (Kind.TEXT, Kind.LIST, Kind.SCALE)
_LOOKS_LIKE_A_DATE = re.compile(r"(?i)sat|sun|wed|may|march|\d*(?:st|nd|rd|th)")
"""Beside other details, such a word is a date only where the parser takes it for one too."""
_CHANGE = re.compile(r"(?i) (?:more|extra|fewer|less)\b(?! (?:or|than)\b)")
_DENIAL = re.compile(r"(?i)^(?:un|non|no )")
_OR = re.compile(r"(?i)\b(or|otherwise|failing)\b|/")
_EITHER = re.compile(r"(?i)\b(either|whichever)\b")
_BOOKING_DETAILS = {Role.PEOPLE, Role.DATE, Role.TIME, Role.NIGHTS, Role.UNTIL}


@dataclass
class Grounded:
    """What one message says about one table."""

    filters: list[Filter] = field(default_factory=list)
    order: Order | None = None
    relative: Order | None = None
    dropped: list[str] = field(default_factory=list)
    excluded: list[Named] = field(default_factory=list)
    unheld: list[str] = field(default_factory=list)
    rows: list[RowRef] = field(default_factory=list)
    limit: int | None = None
    details: list[Given] = field(default_factory=list)
    old: list[str] = field(default_factory=list)

    @property
    def search(self) -> Search:
        return Search(
            filters=tuple(self.filters),
            order=self.order,
            relative=self.relative,
            dropped=tuple(self.dropped),
            excluded=tuple(self.excluded),
            unheld=tuple(self.unheld),
        )


@dataclass(frozen=True)
class Grounder:
    """For one message."""

    text: str
    tokens: Sequence[Token]
    links: Sequence[Link]
    catalog: Catalog
    now: datetime
    nearest_value: NearestValue

    def said(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

    def named(self, table: str, mention: Mention) -> Named:
        """The longest name that the table holds around the span, else the span's own words."""
        key = self.catalog.tables[table].schema.key
        texts = [text for link, text in self._linked(table, mention) if link.column == key]
        said = self.said(mention)
        rows, similar = self.catalog.linker.rows_named(table, max([said, *texts], key=len)) if key else ((), ())
        if not rows and texts and self._adds_only_a_noun(table, said, texts[0]):
            rows, similar = self.catalog.linker.rows_named(table, texts[0])
        return Named(said, tuple(rows), tuple(similar))

    def _adds_only_a_noun(self, table: str, said: str, name: str) -> bool:
        """Whether the words are a whole name and then that row's own kind: "the Home From Home guesthouse"."""
        index, rest = self.catalog.tables[table], squash(said.partition(name)[2])
        rows = self.catalog.linker.rows_named(table, name)[0]
        return (
            len(rows) == 1
            and bool(rest)
            and said.startswith(name)
            and squash(index.name(rows[0])) == squash(name)
            and rest in map(squash, index.rows[rows[0]].values())
        )

    def table_holding(self, values: Sequence[Mention], chosen: str) -> str:
        """Another table, if the message neither names nor links to the `chosen` one, which has no such column."""
        schema = self.catalog.tables[chosen].schema
        is_named = any(token.word in (schema.label, schema.plural, *schema.labels) for token in self.tokens)
        if is_named or any(self._linked(chosen, value) for value in values):
            return chosen
        for table, index in self.catalog.tables.items():
            for link, _ in (pair for value in values for pair in self._linked(table, value)):
                column = index.schema.column(link.column)
                if link.quality == "exact" and column and column.kind in _WORDED and not schema.column(column.name):
                    return table
        return chosen

    def ground(self, decision: Decision, table: str, mentions: Sequence[Mention]) -> Grounded:
        index, found = self.catalog.tables[table], Grounded()
        conditions: list[tuple[Mention, Filter]] = []
        for mention in mentions:
            if mention.role in (Role.ROW, Role.NOT_ROW):
                self._add_name(index, mention, found, conditions)
            elif mention.role in CONDITIONS:
                self._add_condition(index, mention, decision, found, conditions)
            elif mention.role is Role.ORDINAL and (place := read_ordinal(self.said(mention))) is not None:
                found.rows.append(Ordinal(place))
            elif mention.role is Role.LIMIT and (number := read_number(self.said(mention))) and number >= 1:
                found.limit = int(number)
            elif mention.role is Role.OLD:
                found.old.append(self.said(mention))
        found.filters += self._combined(index, conditions)
        found.details += self._details(mentions)
        for column, mark in decision.marks.items():
            self._add_mark(index, column, mark, found)
        return found

    def _add_name(
        self, index: TableIndex, mention: Mention, found: Grounded, conditions: list[tuple[Mention, Filter]]
    ) -> None:
        named = self.named(index.schema.name, mention)
        if not named.rows and mention.role is Role.ROW and (place := _place(named.text)) is not None:
            found.rows.append(Ordinal(place))
        elif not named.rows and (other := self._spelt_elsewhere(index, mention, whole=True)):
            conditions.append((mention, other))
        elif mention.role is Role.ROW:
            found.rows.append(named)
        else:
            found.excluded.append(named)

    def _add_condition(
        self,
        index: TableIndex,
        mention: Mention,
        decision: Decision,
        found: Grounded,
        conditions: list[tuple[Mention, Filter]],
    ) -> None:
        said, column = self.said(mention), index.schema.column(mention.column or "")
        if column and index.schema.key is None:
            found.details.append(Given(column.name, said))
        elif condition := self._spelt(index, mention) or self._spelt_elsewhere(index, mention, whole=column is None):
            conditions.append((mention, condition))
        elif flag := self._flag_spelt(index, said):
            is_wanted = (read_yes_no(index.columns[flag], said) == "yes") != (mention.role is Role.NOT)
            found.filters += [] if flag in decision.marks else [Compare(flag, Op.IS, "yes" if is_wanted else "no")]
        elif condition := self._meant(index, mention) or self._weekday(index, said):
            conditions.append((mention, condition))
        elif column is None:
            found.unheld.append(said)
        elif column.name == index.schema.key:
            (found.excluded if mention.role is Role.NOT else found.rows).append(self.named(index.schema.name, mention))
        elif column.kind in (*_WORDED, Kind.CONTACT):
            conditions.append((mention, Compare(column.name, Op.IS, said)))
        elif column.kind is Kind.QUANTITY and not re.search(r"\d", said):
            found.order = found.order or Order(column.name, column.name in decision.leans_high)
        else:
            found.unheld.append(said)

    def _add_mark(self, index: TableIndex, name: str, mark: Mark, found: Grounded) -> None:
        column = index.schema.column(name)
        is_filtered = any(column_of(condition) == name for condition in found.filters)
        match mark:
            case _ if column is None or index.schema.key is None:
                pass
            case Mark.LOWEST | Mark.HIGHEST:
                found.order = Order(name, mark is Mark.HIGHEST)
            case _ if is_filtered:
                pass
            case Mark.LOWER | Mark.HIGHER:
                found.relative = Order(name, mark is Mark.HIGHER)
            case Mark.DROP:
                found.dropped.append(name)
            case _ if column.kind is Kind.FLAG:
                found.filters.append(Compare(name, Op.IS, str(mark)))
            case _:
                filled = Compare(name, Op.FILLED)
                found.filters.append(filled if mark is Mark.YES else Not(filled))

    def _read(self, index: TableIndex, column: str, role: Role, text: str) -> Filter | None:
        return read_condition(index, column, _OPS.get(role, Op.IS), text, self.now, self.catalog.config)

    def _spelt(self, index: TableIndex, mention: Mention) -> Filter | None:
        """In the column pointed at. A cell that the message spells mends a span that was cut short or long."""
        column, said = index.schema.column(mention.column or ""), self.said(mention)
        if column is None:
            return None
        linked = [(link, text) for link, text in self._linked(index.schema.name, mention) if link.column == column.name]
        longer = [link.value for link, text in linked if link.quality == "exact" and len(text) > len(said)]
        shorter = [text for link, text in linked if link.quality != "partial" and column.kind in _WORDED]
        tries = (self._read(index, column.name, mention.role, text) for text in (*longer, said, *shorter))
        return next(filter(None, tries), None)

    def _meant(self, index: TableIndex, mention: Mention) -> Filter | None:
        """The value that other words stand for, in the column pointed at or else in the runner-up."""
        said, schema = self.said(mention), index.schema
        categories = {it.name: it for it in schema.columns if it.kind in _WORDED and it.name != schema.key}
        if mention.column and mention.column not in categories:
            return None
        worded = [categories[name] for name in (mention.column, mention.runner_up) if name and name in categories]
        for column in worded:
            if condition := self._read(index, column.name, mention.role, said):
                return condition
        for column in worded if mention.column else ():
            if value := self.nearest_value(index, column.name, said):
                return Compare(
                    column.name, _OPS.get(mention.role, Op.IS) if column.kind is Kind.SCALE else Op.IS, value
                )
        return None

    def _weekday(self, index: TableIndex, said: str) -> Filter | None:
        """A timetable's day, in a span that ran on past it: "Thursday after"."""
        days = [word for word in said.lower().split() if word in WEEKDAYS]
        columns = [it.name for it in index.schema.columns if it.needed and it.kind is Kind.HOURS]
        return self._read(index, columns[0], Role.IS, days[0]) if columns and len(days) == 1 else None

    def _flag_spelt(self, index: TableIndex, said: str) -> str | None:
        """The yes/no column whose label the words are, or deny: "unfurnished"."""
        bare = squash(_DENIAL.sub("", said))
        flags = (column for column in index.schema.columns if column.kind is Kind.FLAG)
        return next((column.name for column in flags if squash(column.label) in (bare, squash(said))), None)

    def _spelt_elsewhere(self, index: TableIndex, mention: Mention, *, whole: bool) -> Filter | None:
        """In another column, where the span's words are all of a cell or, unless `whole`, part of one."""
        said = self.said(mention)
        for link, text in self._linked(index.schema.name, mention):
            column = index.schema.column(link.column)
            if column and len(text) >= len(said) and (column.kind in _WORDED or len(said) > 3):
                is_enough = link.quality == "exact" or not (whole or link.column == index.schema.key)
                if is_enough and (condition := self._read(index, link.column, mention.role, text)):
                    return condition
        return None

    def _linked(self, table: str, mention: Mention) -> list[tuple[Link, str]]:
        """The links that overlap the span, with their words: exact ones first, and then the longest."""
        places = [(link, self.tokens[link.start].start, self.tokens[link.end - 1].end) for link in self.links]
        found = [
            (link, self.text[start:end])
            for link, start, end in places
            if link.table == table and start < mention.end and mention.start < end
        ]
        return sorted(found, key=lambda pair: (pair[0].quality != "exact", -len(pair[1])))

    def _combined(self, index: TableIndex, conditions: Sequence[tuple[Mention, Filter]]) -> list[Filter]:
        """Two values of one column are alternatives, unless its cells hold several and the message says "and"."""
        filters: list[Filter] = []
        by_column: dict[str, list[tuple[Mention, Compare | AnyOf]]] = defaultdict(list)
        for mention, condition in conditions:
            if mention.role in (Role.NOT, Role.NOT_ROW):
                filters.append(condition if isinstance(condition, Not) else Not(condition))
            elif isinstance(condition, Not):
                filters.append(condition)
            else:
                by_column[column_of(condition)].append((mention, condition))
        for name, stated in by_column.items():
            column = index.schema.column(name)
            says_or = _OR.search(self.text[stated[0][0].end : stated[-1][0].start]) or _EITHER.search(self.text)
            can_hold_all = any(mention.role in _OPS for mention, _ in stated) or (
                column is not None and column.kind in (Kind.LIST, Kind.HOURS)
            )
            if len(stated) == 1 or (can_hold_all and not says_or):
                filters += [condition for _, condition in stated]
            else:
                options = [it for _, each in stated for it in (each.options if isinstance(each, AnyOf) else (each,))]
                distinct = tuple(dict.fromkeys(options))
                filters.append(AnyOf(distinct) if len(distinct) > 1 else distinct[0])
        return list(dict.fromkeys(filters))

    def _details(self, mentions: Sequence[Mention]) -> list[Given]:
        """The network says which span is which detail. The parser's own spans mend its edges, and add any it missed."""
        stated = [mention for mention in mentions if mention.role in DETAILS]
        if not any(mention.role in _BOOKING_DETAILS for mention in stated):
            return [Given(str(mention.role), self.said(mention)) for mention in stated]
        places: list[tuple[int, int, str]] = []
        for span in find_details(self.text, self.now.date()):
            touched = [mention for mention in mentions if mention.start < span.end and span.start < mention.end]
            roles = {mention.role for mention in touched}
            if roles <= _BOOKING_DETAILS and (touched or span.kind not in {mention.role for mention in stated}):
                kind = str(roles.pop()) if span.kind in ("date", "until") and roles == {Role.UNTIL} else span.kind
                places.append((span.start, span.end, kind))
        parsed = list(places)
        for mention in stated:
            is_parsed = any(start < mention.end and mention.start < end for start, end, _ in parsed)
            if not is_parsed and not (len(stated) > 1 and _LOOKS_LIKE_A_DATE.fullmatch(self.said(mention))):
                places.append((mention.start, mention.end, str(mention.role)))
        places = [(start, self._past_change(end, kind), kind) for start, end, kind in places]
        return [Given(kind, self.text[start:end]) for start, end, kind in sorted(places)]

    def _past_change(self, end: int, kind: str) -> int:
        """A count runs on over a word that makes it a change: "one more" is not one."""
        change = _CHANGE.match(self.text, end) if kind in (Role.PEOPLE, Role.NIGHTS) else None
        return change.end() if change else end


def _place(name: str) -> int | None:
    return read_ordinal(name) if len(name.removeprefix("the ").split()) == 1 and not name.isdigit() else None
