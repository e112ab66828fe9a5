"""Spells out details that point at the conversation: a taxi "from the museum", "between the two", "the same day"."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rapidfuzz.distance import OSA

from graphtalk.dialogue.booking import Stage, Subject
from graphtalk.dialogue.booking_answers import is_plain_request, without_fallback
from graphtalk.dialogue.booking_slots import slot_for, slots_of
from graphtalk.dialogue.commands import Book, Command, Faq, Find, Give, Given, Tell, Unknown
from graphtalk.dialogue.state import State
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.schema import DetailKind, Kind, TableSchema
from graphtalk.query.filters import Compare, Op
from graphtalk.text.tokens import squash

_END = re.compile(
    r"(?i)\b(?:(?P<start>from|leave|leaving|depart|departing|up at)"
    r"|to|off at|reach|arriv(?:e|es|ing) at|destination (?:is|will be)) "
)
_WORD = re.compile(r"[\w'’&-]+")
_ARTICLE = re.compile(r"(?i)^(?:the|my|our|that) ")
_BETWEEN = re.compile(
    r"(?i)\bbetween (?![0-9])|\b(?:both|two) (?:places|locations)\b|\bto and from the\b|\bcommut(?:e|ing)\b"
)
_LEAVING = re.compile(r"(?i)\b(?:leav|depart|pick|set off)")
_NO_PLACE = re.compile(r"(?i)(?:(?:the|both|two|these|those|places|locations|them)\b ?)+")
_IN_TIME = re.compile(
    r"(?i)\b(?:in|on) time\b"
    r"|\b(?:by|for|before|at) (?:the time (?:of )?)?(?:the|my|our|that) (?:\w+ )?(?:reservation|booking|booked)\b"
)
_SAME_DAY = re.compile(r"(?i)\b(?:on )?(?:(?:the |that )?same|that) (?:day|date)\b")
_SAME_PARTY = re.compile(r"(?i)\b(?:the )?same (?:(?:group|party)(?: of people)?|(?:(?:number|amount) of )?people)\b")
_ALONE = re.compile(
    r"(?i)\b(?:(?:travell?ing|dining|staying|coming) (?:alone|by myself)|just (?:for )?(?:me|myself)[.!]*$)"
)
_LONGEST_NAME = 7
_SHORTEST_MISTYPED = 4


def spell_out(state: State, commands: Sequence[Command], catalog: Catalog, text: str) -> Sequence[Command]:
    """The commands, with a name, a day or a time in place of each such detail."""
    draft = state.bookings.draft
    in_hand = catalog.tables.get(draft.subject.table) if draft and state.bookings.is_open else None
    service = in_hand.schema if in_hand and in_hand.schema.key is None else None
    match commands:
        case [Find() | Tell(columns=()) | Unknown() | Faq(None)] if service:
            is_asking = state.bookings.stage in (Stage.COLLECTING, Stage.PROPOSED)
            if is_asking and (answer := _Ride(state, service, catalog, text).answer()):
                return [Give(answer)]

    def spelt_out(command: Command) -> Command:
        if not isinstance(command, Book | Give):
            return command
        command = replace(command, details=_first_choices(command.details, text))
        schema = catalog.tables[command.table].schema if isinstance(command, Book) else service
        if schema and schema.key is None:
            return replace(command, details=_Ride(state, schema, catalog, text).details(command.details))
        return replace(command, details=_with_party(_with_same_day(command, state, catalog, text), text))

    return [spelt_out(command) for command in commands]


def _with_same_day(command: Book | Give, state: State, catalog: Catalog, text: str) -> tuple[Given, ...]:
    """Where no booking has a date yet, "the same day" is the one that a timetable was searched for."""
    details, same = command.details, _SAME_DAY.search(text)
    others = tuple(given for given in details if given.detail != DetailKind.DATE)
    if not same or not details or any(given.text not in same[0] for given in details if given not in others):
        return tuple(details)
    draft = state.bookings.draft
    is_own = isinstance(command, Give) or (draft and draft.subject.table == command.table)
    earlier = [draft.details if draft and is_own else {}, *(booking.details for booking in state.bookings.standing)]
    searched = () if any("date" in each for each in earlier) else _days_searched(state, catalog)
    return (*others, Given(DetailKind.DATE, next(iter(searched), "the same day")))


def _first_choices(details: Sequence[Given], text: str) -> tuple[Given, ...]:
    """Without those of a fallback, which would read as corrections."""
    first = without_fallback(text)
    return tuple(given for given in details if first == text or given.text in first) or tuple(details)


def _with_party(details: tuple[Given, ...], text: str) -> tuple[Given, ...]:
    """With the party of "the same group" or "travelling alone", which the reader may have missed or cut in pieces."""
    said = _SAME_PARTY.search(text) or _ALONE.search(text)
    parties = [given for given in details if given.detail == DetailKind.PEOPLE]
    if len(parties) == 2 and f"same {parties[1].text}" in text:  # "the same 8 people"
        return tuple(given for given in details if given is not parties[0])
    if not said or any(given.text not in said[0] for given in parties):
        return details
    party = Given(DetailKind.PEOPLE, "the same" if said.re is _SAME_PARTY else "1")
    return (*(given for given in details if given not in parties), party)


def _days_searched(state: State, catalog: Catalog) -> Iterator[str]:
    for table, topic in reversed(state.topics.items()):
        for condition in (topic.failed or topic.query).filters if table in catalog.tables else ():
            if isinstance(condition, Compare) and condition.op is Op.IS:
                column = catalog.tables[table].schema.column(condition.column)
                if column and column.needed and column.kind is Kind.HOURS:
                    yield str(condition.value)


class _Ride:
    """What one message says of a service with no rows that runs between two places."""

    def __init__(self, state: State, schema: TableSchema, catalog: Catalog, text: str) -> None:
        draft = state.bookings.draft
        self._state, self._schema, self._catalog, self._text = state, schema, catalog, text
        self._before = draft.details if draft and draft.subject.table == schema.name else {}
        self._ends = [slot.name for slot in slots_of(schema) if slot.kind is None]
        self._venues = list(_venues(state, catalog))
        self._spoken = list(self._spoken_ends()) if len(self._ends) == 2 else []

    def answer(self) -> tuple[Given, ...]:
        """The details, if the message gives a place and does not speak of any table otherwise."""
        asked = self._state.bookings.asked
        if asked and asked in self._ends and (name := self._place(self._text.strip(" .!"))):
            return (Given(asked, name),)
        rest = self._text
        for _, words, _ in self._spoken:
            rest = rest.replace(words, "")
        labels = {index.schema.label for index in self._catalog.tables.values()} - {self._schema.label}
        is_answer = self._spoken and is_plain_request(rest) and labels.isdisjoint(_WORD.findall(rest.lower()))
        return self.details(()) if is_answer else ()

    def details(self, given: Sequence[Given]) -> tuple[Given, ...]:
        """The word before a known place says which end it is, whatever the reader made of it."""
        if len(self._ends) != 2:
            return tuple(given)
        details = [Given(end, name) for end, _, name in self._spoken]
        for each in given:
            if each.detail not in self._ends:
                details.append(self._as_arrival(each, given))
            elif not any(each.text in words or words in each.text for _, words, _ in self._spoken):
                details += (
                    [] if self._is_one_of_two(each) else [Given(each.detail, self._place(each.text) or each.text)]
                )
        details = list(dict.fromkeys(details))
        details += self._in_time(details)
        return (*details, *self._other_ends(details))

    def _as_arrival(self, time: Given, given: Sequence[Given]) -> Given:
        """ "To the hotel by 5" is a time of arrival, unless the message has spoken of leaving."""
        times = [slot.name for slot in slots_of(self._schema) if slot.kind is DetailKind.TIME]
        goals = [words for end, words, _ in self._spoken if end == self._ends[1]]
        goals += [each.text for each in given if each.detail == self._ends[1]]
        for goal in goals if times and time.detail in (DetailKind.TIME, times[0]) else ():
            before, found, _ = self._text.partition(f"{goal} by {time.text.removeprefix('by ')}")
            if found and not _LEAVING.search(before):
                return Given(times[-1], time.text)
        return time

    def _is_one_of_two(self, given: Given) -> bool:
        """Whether "between" covers it, so that its end follows from the rest of the message."""
        is_venue = self._place(given.text) in [venue.name for venue in self._venues]
        is_covered = is_venue and len(self._venues) == 2 and bool(self._spoken) and _BETWEEN.search(self._text)
        return bool(is_covered or _NO_PLACE.fullmatch(given.text))

    def _spoken_ends(self) -> Iterator[tuple[str, str, str]]:
        """Each end that is a known place, with the words for it and its name."""
        reached = 0
        for cue in _END.finditer(self._text):
            if cue.start() < reached:  # It is a word of the name before.
                continue
            ends = [word.end() for word in _WORD.finditer(self._text, cue.end())][:_LONGEST_NAME]
            for end in reversed(ends):
                words, rest = self._text[cue.end() : end], self._text[end:]
                # "The park" is not all of "the Park Lane Clinic".
                if (name := self._place(words)) and (self._text.isupper() or not re.match(r" (?!I\b)[A-Z]|'s", rest)):
                    if not re.search(r"(?i)\b(?:not|instead of|rather than) (?:\w+ )?$", self._text[: cue.start()]):
                        yield self._ends[0 if cue["start"] else 1], words, name
                    reached = end
                    break

    def _place(self, text: str) -> str | None:
        """The name of the row that the words spell, or of the one discussed that they describe."""
        said = squash(_ARTICLE.sub("", text))
        described = [venue.name for venue in self._venues if any(_is_like(said, noun) for noun in self._nouns(venue))]
        if len(described := described or self._own_ends(said)) == 1:
            return described[0]
        for table, index in self._catalog.tables.items():
            for row in self._catalog.linker.rows_named(table, text)[0][:1] if _is_of_venues(index.schema) else ():
                if _is_like(said, squash(_ARTICLE.sub("", index.name(row)))):
                    return index.name(row)
        return None

    def _own_ends(self, noun: str) -> list[str]:
        """The ends of this ride that are rows of the table so called."""
        ends = [str(self._before[end]) for end in self._ends if end in self._before]
        tables = [index for index in self._catalog.tables.values() if squash(index.schema.label) == noun]
        rows = (
            (index, end, self._catalog.linker.rows_named(index.schema.name, end)[0]) for index in tables for end in ends
        )
        return [end for index, end, named in rows if any(index.name(row) == end for row in named)]

    def _nouns(self, venue: Subject) -> list[str]:
        """What it may be called: by its table, its type, or the last word of its name."""
        schema = self._catalog.tables[venue.table].schema
        kinds = [cell for column, cell in (venue.item or {}).items() if column == "type"]
        return [squash(noun) for noun in (schema.label, *kinds, *venue.name.split()[-1:])]

    def _in_time(self, details: Sequence[Given]) -> list[Given]:
        """ "In time for my table" gives the time of arrival, and the place unless another was given."""
        visits = [booking for booking in self._state.bookings.standing if "time" in booking.details]
        times = [slot.name for slot in slots_of(self._schema) if slot.kind is DetailKind.TIME]
        has_time = any((slot := slot_for(self._schema, each.detail)) and slot.name in times for each in details)
        if len(visits) != 1 or not times or has_time or not _IN_TIME.search(self._text):
            return []
        arrival = Given(times[-1], str(visits[0].details["time"]))
        has_end = any(each.detail == self._ends[1] for each in details) or self._ends[1] in self._before
        return [arrival] if has_end else [arrival, Given(self._ends[1], visits[0].subject.name)]

    def _other_ends(self, details: Sequence[Given]) -> list[Given]:
        """ "Between the two" gives the ends that are lacking. An end that moves to the other turns the ride round."""
        stated = {each.detail: each.text for each in details if each.detail in self._ends}
        lacking = [end for end in self._ends if end not in stated]
        pair = [str(self._before[end]) for end in self._ends if end in self._before]
        if _BETWEEN.search(self._text) and len(self._venues) == 2:
            pair = [venue.name for venue in sorted(self._venues, key=self._position)]
        elif not any(self._before.get(end) in stated.values() for end in lacking):
            return []
        left = [name for name in pair if name not in stated.values()]
        return [Given(end, name) for end, name in zip(lacking, left, strict=True)] if len(left) == len(lacking) else []

    def _position(self, venue: Subject) -> int:
        """Where the words after "between" speak of it, if they do."""
        said = squash(_BETWEEN.split(self._text, maxsplit=1)[-1])
        return min((said.index(noun) for noun in self._nouns(venue) if noun in said), default=len(said))


def _venues(state: State, catalog: Catalog) -> Iterator[Subject]:
    """For each table, in the order of the conversation, the row that was booked, or else the one in hand."""
    for table, topic in state.topics.items():
        if table in catalog.tables and _is_of_venues(catalog.tables[table].schema):
            booked = [booking.subject for booking in state.bookings.standing if booking.subject.table == table]
            in_hand = [Subject(table, row, row[topic.key]) for row in topic.focus if topic.key and topic.key in row]
            yield from booked[-1:] or (in_hand if len(in_hand) == 1 else ())


def _is_of_venues(schema: TableSchema) -> bool:
    """A train is no place."""
    return schema.key is not None and not any(column.needed for column in schema.columns)


def _is_like(said: str, spelt: str) -> bool:
    """With one slip at most, and none in a number."""
    may_slip = len(said) >= _SHORTEST_MISTYPED and len(spelt) > _SHORTEST_MISTYPED and said.isalpha()
    return said == spelt or (may_slip and OSA.distance(said, spelt) == 1)
