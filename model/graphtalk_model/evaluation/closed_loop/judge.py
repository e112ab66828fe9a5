"""Reads each response against the knowledge base, and keeps the record from which a goal is judged.

It goes by the text. Of a reply's other fields it takes only the actions, which are what the operator saw.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from difflib import get_close_matches

from graphtalk.dialogue.reply import Action
from graphtalk.seq2seq.schema import Column
from graphtalk.text.english import WEEKDAYS
from graphtalk.text.tokens import words
from graphtalk_model.evaluation.closed_loop.acts import ErrorKind, FactError, Message, Reading, Wishes
from graphtalk_model.evaluation.closed_loop.clauses import Clause, split_clauses
from graphtalk_model.evaluation.closed_loop.mentions import Lexicon, Mention
from graphtalk_model.evaluation.closed_loop.questions import asked_slots, asks_between_namesakes, offers_booking
from graphtalk_model.evaluation.closed_loop.set_claims import SetClaim
from graphtalk_model.evaluation.closed_loop.wording import canonical, direction
from graphtalk_model.evaluation.closed_loop.world import NOW, Facts, World, is_on_side, satisfies

_REFERENCE = "(reference)"
_GIVES_REFERENCE = re.compile(r"\b(?:reference|confirmation)(?: number| code| #)?(?: for \w+ \w+)?(?: is)?(?: :)?$")
_PROPER_NAME = re.compile(r"(?<=[a-z,] )(?!Thank You\b)[A-Z][a-z'’]+(?: [A-Z][a-z'’]+)+")
NO_ROW = 0
"""Stands for the row of a service that has none. Its cells are what the operator said."""


@dataclass
class Record:
    """What happened in one conversation, by table."""

    wishes: dict[str, Wishes] = field(default_factory=dict)
    offered: dict[str, frozenset[int]] = field(default_factory=dict)
    """The row at hand when the user last spoke of the table, or all that it may be."""
    by_label: set[str] = field(default_factory=set)
    """The tables that the user has called by their label: "a hotel", and not "a place to stay"."""
    seen: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    listed: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    """The rows that have been named since a search was last counted."""
    heard: list[str] = field(default_factory=list)
    """The user's messages, in lower case."""
    told: dict[tuple[str, int], set[str]] = field(default_factory=lambda: defaultdict(set))
    """By table and row, the columns that were told rightly."""
    actions: list[Action] = field(default_factory=list)
    references: set[str] = field(default_factory=set)
    """Those that were told, in canonical form."""


class Judge:
    def __init__(self, world: World, lexicon: Lexicon) -> None:
        self._world = world
        self._lexicon = lexicon
        self.record = Record()

    def read(self, message: Message, response: str, actions: Sequence[Action]) -> Reading:
        self._hear(message.wishes)
        self._hear_label(self._world.tables[message.wishes.table], words(message.text))
        self.record.actions += actions
        self.record.heard.append(message.text.lower())
        extra = {value: column for action in self.record.actions for column, value in action.facts.items()}
        extra |= {action.reference: _REFERENCE for action in self.record.actions if action.reference}
        turn = _Turn(self._world, self.record, message, actions[-1] if actions else None)
        for action in actions:
            if action.message and action.message in response:
                response = response.replace(action.message, ".")
                turn.reading.trouble = action.status != "confirmed"
        pieces = self._lexicon.read(response, extra)
        turn.read(list(split_clauses(pieces)))
        # The longest first, or taking out the "1" of "1 bath" would break up "601 River Glen Drive".
        for text in sorted((piece.text for piece in pieces if isinstance(piece, Mention)), key=len, reverse=True):
            response = response.replace(text, "#")
        for name in _PROPER_NAME.findall(response):
            if not any(name.lower() in said for said in self.record.heard):
                turn.reading.errors.append(FactError("invented", f'"{name}" is not in the KB'))
        turn.reading.errors = list(dict.fromkeys(turn.reading.errors))
        return turn.reading

    def _hear_label(self, facts: Facts, said: list[str]) -> None:
        label = facts.schema.label
        if any(facts.has(column, label) and column.label in said for column in facts.searched):
            self.record.by_label.discard(facts.name)  # "any type will do"
        if get_close_matches(label, said, cutoff=0.8):
            self.record.by_label.add(facts.name)

    def _hear(self, wishes: Wishes) -> None:
        """A row that the user names is the row at hand."""
        facts = self._world.tables[wishes.table]
        key = facts.schema.key or ""
        earlier = self.record.wishes.get(wishes.table, Wishes(wishes.table))
        if key in wishes.constraints and wishes.constraints[key] != earlier.constraints.get(key):
            self.record.offered[wishes.table] = facts.matching(wishes.constraints)
        self.record.wishes[wishes.table] = wishes


class _Turn:
    """One response, read clause by clause."""

    def __init__(self, world: World, record: Record, message: Message, action: Action | None) -> None:
        self.reading = Reading()
        self._world = world
        self._record = record
        self._message = message
        self._action = action
        self._topic = world.tables[message.wishes.table]
        self._facts = self._topic
        """The table of the row last spoken of."""
        self._rows = record.offered.get(self._topic.name, frozenset()) if self._topic.rows else frozenset({NO_ROW})
        self._named = False
        self._claim: SetClaim | None = None
        """The last thing that was said of many rows."""

    def read(self, clauses: list[Clause]) -> None:
        flags = [name for name in self._message.asked if self._topic.slots[name].kind == "flag"]
        spelt_out = any(mention.kind == "flag" for clause in clauses for _, mention in clause.mentions)
        answers = [clause.bare_answer for clause in clauses[:2] if clause.bare_answer is not None]
        for position, clause in enumerate(clauses):
            self._look_ahead(clause, clauses[position + 1 :])
            self._clause(clause)
        if answers and not spelt_out and self._facts is self._topic:
            for name in flags:
                self._cell([self._topic.slots[name]], "yes" if answers[0] else "no", "yes" if answers[0] else "no")

    def _look_ahead(self, clause: Clause, later: list[Clause]) -> None:
        """ "It leaves at 09:16. Its ID is TR1" is about TR1, if it is not true of the row at hand."""
        name = next((m for other in later for _, m in other.mentions if self._topic.name in m.tables), None)
        if name and not self._named and "<name>" not in clause.text and self._topic.rows:
            values = {m.value for _, m in clause.mentions if m.kind != "flag"}
            rows = self._topic.matching({self._topic.schema.key or "": name.value})
            if values and any(values <= set(self._topic.cells[row].values()) for row in rows):
                self._rows = rows

    def _clause(self, clause: Clause) -> None:
        if clause.is_question:
            self.reading.asked |= asked_slots(clause, self._topic)
            self.reading.offers_booking |= offers_booking(clause)
            self.reading.asks_which |= asks_between_namesakes(clause)
        if self._claim and clause.leaves_aside:
            self.reading.errors += self._claim.check_wider(clause)
            return
        if self._claim and clause.text == "that is out of <number> in all":
            self.reading.errors += self._claim.check_total(clause.mentions[0][1])
            return
        if re.fullmatch(r"there (?:is|are) <number> more", clause.text) and (search := self._search(clause)):
            self.reading.errors += search.check_rest(clause.mentions[0][1], self._record.listed)
            return
        if self._claim and clause.lists_answers and self.reading.asked:
            self.reading.errors += self._claim.check_answers(clause, self.reading.asked)
            return
        if not self._topic.rows and clause.names(self._topic.schema):
            self._facts, self._rows = self._topic, frozenset({NO_ROW})
        if self._outcome(clause):
            self._statement(clause)
            return
        first_name = next((at for at, mention in clause.mentions if mention.kind == "name"), len(clause.pieces))
        head = Clause(clause.pieces[:first_name], clause.question_mark and first_name == len(clause.pieces))
        facts = next((facts for facts in (self._topic, *self._world.tables.values()) if head.names(facts.schema)), None)
        if clause.quotes_a_wish:
            self._unheld_wish(clause, facts or self._topic)
            return
        facts = facts or (self._table_of_kind(head) if head.is_search else None)
        if self._no_such_name(clause, head, facts or self._topic) or self._not_known(clause):
            return
        if self._about_a_set(head, facts or self._topic, alone=first_name == len(clause.pieces)):
            clause = Clause(clause.pieces[first_name:])
        elif facts and facts.rows and facts is not self._facts and not self._named and self._topic.rows:
            self._facts, self._rows = facts, self._record.offered.get(facts.name, frozenset())
        self._statement(clause)

    def _search(self, clause: Clause) -> SetClaim | None:
        """The one that this response has stated, or else the user's, if it has named a row."""
        if self._claim and self._claim.is_search:
            return self._claim
        facts, record = self._topic, self._record
        wanted, by_label = self._message.wishes.constraints, facts.name in record.by_label
        return SetClaim(clause, facts, wanted, record.seen[facts.name], by_label) if self._named else None

    def _table_of_kind(self, clause: Clause) -> Facts | None:
        """The table of "I found 3 motels", which calls its rows by one of their values."""
        values = [mention.value for _, mention in clause.mentions if mention.kind in ("value", "plural")]
        tables = (self._topic, *self._world.tables.values())
        held = [sum(facts.has(column, value) for column in facts.searched for value in values) for facts in tables]
        return tables[held.index(max(held))] if any(held) else None

    def _unheld_wish(self, clause: Clause, facts: Facts) -> None:
        """Check a clause such as "I don't have anything about “a pool”"."""
        for _, mention in clause.mentions:
            columns = [column for column in facts.searched if column.name in mention.columns]
            if facts.name in mention.tables or (
                mention.kind != "number" and any(facts.has(c, mention.value) for c in columns)
            ):
                self._error("none", f'says that it has nothing about "{mention.text}", and it has')

    def _outcome(self, clause: Clause) -> bool:
        """Check a clause that says how a booking went, if it is one."""
        earlier = [action for action in self._record.actions if action.table == self._topic.name]
        last = self._action or next(reversed(earlier or self._record.actions), None)
        # "You're all set" is a goodbye, unless a booking is under way.
        if clause.says_booked or (
            " all set" in clause.text and self._message.wishes.details is not None and not clause.is_question
        ):
            self.reading.booked = True
            wants_another = not earlier and self._message.wishes.details is not None
            if last is None or last.status != "confirmed" or (wants_another and not self._action):
                self._error("booking", "says that it is booked, with no confirmed action")
        elif clause.says_trouble and self._topic.schema.details:
            self.reading.trouble = True
            if not (self._action or earlier) or (last and last.status == "confirmed"):
                self._error("booking", "says that the booking was not made, and none was turned down")
        return clause.says_booked or clause.says_trouble

    def _no_such_name(self, clause: Clause, head: Clause, facts: Facts) -> bool:
        """Check a clause such as "I can't find a hotel called X", if it is one."""
        if not (re.search(r"\b(?:called|named)\b", head.text) and head.says_none(facts.schema)):
            return False
        self.reading.nothing_matches = True
        self._claim = SetClaim(clause, facts, {}, set(), by_label=False)
        for at, mention in clause.mentions:
            if "“" in clause.text and not (clause.before(at).endswith("“") and clause.after(at).startswith("”")):
                continue  # It quotes more than the name.
            if facts.name in mention.tables and self._claim.allows(
                facts.matching({facts.schema.key or "": mention.value})
            ):
                self._error("none", f"says that there is no {mention.text}, and there is")
        return True

    def _not_known(self, clause: Clause) -> bool:
        """Check a clause such as "I don't have their phone number", if it is one."""
        if not clause.says_not_known or clause.is_question or any(m.kind != "name" for _, m in clause.mentions):
            return False
        named = [column for column in self._facts.schema.columns if clause.names(column)]
        asked = [self._facts.slots[name] for name in self._message.asked if name in self._facts.slots]
        if clause.says_none(self._facts.schema) and not set(named) & set(asked):
            return False
        for column in named or (asked if re.search(r"\b(?:that|information|know)\b", clause.text) else ()):
            lacking = [row for row in self._rows if column.name not in self._cells(row)]
            self._tell(column, lacking)
            if self._rows and not lacking and (named or len(asked) == 1):
                self._error("value", f"says that the {column.label} is not known, and it is")
        return True

    def _about_a_set(self, clause: Clause, facts: Facts, alone: bool) -> bool:
        """Check a clause about how many rows there are, or what they are like, if it is one."""
        # "Would the one at 09:16 suit you?" offers a row, and "Do you want to leave at 9 or 10?" does not.
        proposes = facts.is_timetable and re.search(r"\b(?:an?|the|one)\b(?!.* or ).*<time>", clause.text)
        if not facts.rows or (clause.is_question and not proposes):
            return False
        wishes = self._record.wishes.get(facts.name, Wishes(facts.name))
        by_label = clause.names(facts.schema) or facts.name in self._record.by_label
        claim = self._claim = SetClaim(clause, facts, wishes.constraints, self._record.seen[facts.name], by_label)
        own = facts is self._topic
        if clause.says_none(facts.schema):
            self.reading.errors += claim.check_none({word for said in self._record.heard for word in words(said)})
            self.reading.nothing_matches |= own
        elif (at := clause.count(facts.schema)) is not None:
            self.reading.errors += claim.check_count(at, self._record.listed[facts.name])
            if clause.is_search:
                self._record.listed[facts.name] = set()
        elif not alone or clause.is_chat:
            return False
        elif own and clause.says_all and len(self.reading.offers) > 1:
            for rows in list(self.reading.offers):
                self._rows = rows
                self._statement(clause)
        elif (
            clause.is_question or (clause.is_general(facts.schema) and not self._is_about_row(clause)) or not self._rows
        ):
            self.reading.errors += claim.check_some()
            if own and facts.is_timetable and (rows := claim.singled_out()):
                self._turn_to(facts, rows)
                return False
        else:
            return False
        self.reading.mismatched |= claim.mismatched() if own else set()
        return True

    def _is_about_row(self, clause: Clause) -> bool:
        """ "I have their phone number as..." and "There is free parking" are, whatever they start with."""
        searched = {column.name for column in self._facts.searched if column.kind != "flag"}
        about_it = (
            re.match(r"(?:\w+ , )?(?:it|its|this|that)\b|.*\b(?:their|its)\b", clause.text) and not clause.says_all
        )
        only_facts = all(searched.isdisjoint(mention.columns) for _, mention in clause.mentions)
        return bool(about_it) or (only_facts and not clause.says_all and not clause.says_several)

    def _statement(self, clause: Clause) -> None:
        """Check each mention against the row that the clause speaks of, or against the booking."""
        names = [(at, mention) for at, mention in clause.mentions if mention.kind == "name"]
        claims = bool(names) or not (clause.is_question or clause.is_chat)
        for at, mention in clause.in_reading_order():
            if _REFERENCE in mention.columns or _GIVES_REFERENCE.search(clause.before(at)):
                self._reference(mention)
            elif mention.kind == "name" and not self._topic.rows and clause.is_about(at):
                facts = self._world.tables[mention.tables[0]]
                self._turn_to(facts, facts.matching({facts.schema.key or "": mention.value}))
            elif self._is_detail(clause, at, mention) or self._is_day_of_journey(clause, at, mention):
                continue
            elif mention.kind == "name":
                self._name(clause, mention)
            elif mention.kind == "code" or mention.kind == "date":
                self._error("invented", f'"{mention.text}" is in neither the KB nor the booking')
            elif claims or (mention.kind == "value" and re.search(r"\d", mention.text)):
                self._value(clause, at, mention)
            elif not re.search(r"\b(?:or|other|another|different|instead|try)\b", clause.text):
                self._compare(self._columns(clause, at, mention), mention.value)
        for column in self._facts.searched:
            label = self._facts.schema.label
            if claims and clause.says_is_a(label) and self._facts.has(column, label):
                self._cell([column], canonical(label), label)

    def _reference(self, mention: Mention) -> None:
        confirmed = [action for action in self._record.actions if action.status == "confirmed" and action.reference]
        own = [action for action in confirmed if action.table == self._topic.name]
        self.reading.reference = True
        if mention.value in (canonical(action.reference or "") for action in own[-1:] or confirmed):
            self._record.references.add(mention.value)
        if mention.value not in self._record.references or (
            self._action and mention.value != canonical(self._action.reference or "")
        ):
            self._error("reference", f'"{mention.text}" is not the reference of this booking')

    def _is_detail(self, clause: Clause, at: int, mention: Mention) -> bool:
        """Whether a mention is of a booking's details, which are then checked."""
        schema = self._topic.schema
        kinds = {"weekday": ("date", "weekday"), "name": ("place",)}.get(mention.kind, (mention.kind,))
        unit = clause.unit(at, schema) if mention.kind == "number" else None
        columns = [column for column in schema.details if column.kind in kinds and unit in (None, column)]
        columns = [column for column in columns if direction(column) in (None, clause.end(at))] or columns
        if not columns or (
            mention.kind == "number" and not unit and not re.search(r"\b(?:for|of)$", clause.before(at))
        ):
            return False
        earlier = [action for action in self._record.actions if action.table == schema.name]
        sources: list[dict[str, str | int]] = [action.details for action in earlier[-1:]]
        if not (self._action and clause.says_booked):
            sources.append(dict(self._message.wishes.details or {}))
        values = [str(details[column.name]) for details in sources for column in columns if column.name in details]
        if any(_states(mention, value) for value in values):
            return True
        if mention.kind == "number" and not unit and self._holders(self._facts.schema.columns, mention.value):
            return False
        if clause.is_question or clause.text.startswith("to book ") or not (self._action or clause.says_booked):
            self.reading.mismatched |= {column.name for column in columns}
        else:
            self._error("booking", f'"{mention.text}" is not among the details of the booking')
        return True

    def _is_day_of_journey(self, clause: Clause, at: int, mention: Mention) -> bool:
        """Whether a date is that of a booking for which the user gives none, which is then checked.

        It must be the action's, or before there is one, fall in the coming week on the weekday beside it.
        """
        schema = self._topic.schema
        if mention.kind != "date" or not schema.details or any(column.kind == "date" for column in schema.details):
            return False
        weekday = next((other.value for place, other in clause.mentions if place == at - 1), None)
        days = [(NOW + timedelta(days)).date().isoformat() for days in range(8)]
        if self._action and not clause.is_question:
            days = [str(self._action.details.get("date"))]
        if not any(
            day[5:] == mention.value and weekday in (None, WEEKDAYS[date.fromisoformat(day).weekday()]) for day in days
        ):
            self._error("booking", f'"{mention.text}" is not the day of the booking')
        return True

    def _name(self, clause: Clause, mention: Mention) -> None:
        facts = self._topic if self._topic.name in mention.tables else self._world.tables[mention.tables[0]]
        rows = facts.matching({facts.schema.key or "": mention.value})
        if clause.says_booked and self._action and (self._action.table != facts.name or self._action.row not in rows):
            self._error("booking", f"says that {mention.text} is booked, and the action is for another row")
        if self._topic.rows:
            self.reading.strayed |= facts is not self._topic
            self._turn_to(facts, rows)
            self._compare([facts.slots[facts.schema.key or ""]], mention.value)
            self._tell(facts.slots[facts.schema.key or ""], rows)
            self._named = True

    def _turn_to(self, facts: Facts, rows: frozenset[int]) -> None:
        self._facts, self._rows = facts, rows
        self._record.seen[facts.name] |= rows
        self._record.listed[facts.name] |= rows
        if facts is self._topic:
            self._record.offered[facts.name] = rows
            if not any(rows & offer for offer in self.reading.offers):
                self.reading.offers.append(rows)

    def _value(self, clause: Clause, at: int, mention: Mention) -> None:
        if mention.text.lower() == "one" and not clause.unit(at, self._facts.schema):
            return
        columns = self._columns(clause, at, mention)
        if mention.kind == "flag":
            self._cell(columns, "no" if clause.is_denied(at) else "yes", mention.text)
        elif not columns:
            if re.search(r"\d", mention.text):
                self._error("invented", f'"{mention.text}" is not a value of this {self._facts.schema.label}')
        elif mention.kind == "time" and self._is_bound(clause, at, mention, columns):
            return
        elif clause.is_denied(at) and not clause.says_trouble:
            if self._rows and self._holders(columns, mention.value) == self._rows:
                self._error("value", f'denies "{mention.text}", which is true of {self._label()}')
        elif re.search(r"\btotal (?:fee|cost|price)\b", clause.before(at)) and self._booked_several():
            self._error("value", f'gives "{mention.text}", the price of one, as the total')
        else:
            self._cell(columns, mention.value, mention.text)

    def _columns(self, clause: Clause, at: int, mention: Mention) -> list[Column]:
        """The columns of the row at hand that a mention may be giving."""
        schema = self._facts.schema
        columns = [column for column in schema.columns if column.name in mention.columns]
        if mention.kind == "number":
            unit = clause.unit(at, schema)
            columns += [column for column in schema.columns if column.kind == "number"]
            return [unit] if unit else [column for column in columns if self._holders([column], mention.value)]
        subject = clause.subject(at, schema)
        if subject and not subject.searched and not any(column.searched for column in columns):
            return [subject]
        return [column for column in columns if direction(column) in (None, clause.end(at))] or columns

    def _is_bound(self, clause: Clause, at: int, mention: Mention, columns: list[Column]) -> bool:
        """Whether a time is a bound that the row meets: "leaves after 09:00"."""
        word = clause.before(at).rpartition(" ")[2]
        times = [time for row in self._rows for column in columns if (time := self._cells(row).get(column.name))]
        is_wanted = mention.value in map(canonical, self._message.wishes.constraints.values())
        if side := clause.side(at):
            return any(is_on_side(time, mention.value, side) for time in times)
        if word == "after":
            return any(time >= mention.value for time in times)
        return (word == "before" or (word == "by" and is_wanted)) and any(time < mention.value for time in times)

    def _cell(self, columns: Sequence[Column], value: str, text: str) -> None:
        """Take note that the row at hand is said to have `value` in one of `columns`."""
        if not columns or not self._rows:
            return
        holders = self._holders(columns, value)
        if not holders:
            column = columns[0]
            truth = self._cells(min(self._rows)).get(column.name, "not known")
            kind: ErrorKind = "flag" if column.kind == "flag" else "value"
            said = f"{text}: {value}" if column.kind == "flag" and text != value else text
            self._error(kind, f'says "{said}" of {self._label()}, whose {column.label} is {truth}')
        self._rows = holders or self._rows
        columns = [column for column in columns if self._holders([column], value)] or columns[:1]
        for column in columns:
            self._tell(column, self._holders([column], value))
        self._compare(columns, value)
        if self._facts is self._topic and self._topic.rows:
            self._record.offered[self._topic.name] = self._rows
            others = [offer for offer in self.reading.offers if not offer & self._rows]
            self.reading.offers = [*others, self._rows]

    def _tell(self, column: Column, rightly: Iterable[int]) -> None:
        for row in rightly:
            self._record.told[self._facts.name, row].add(column.name)
        for row in self._rows if self._facts is self._topic else ():
            self.reading.told.setdefault(row, set()).add(column.name)

    def _compare(self, columns: Sequence[Column], value: str) -> None:
        wanted = self._message.wishes.constraints
        if self._facts is self._topic and all(
            column.name in wanted and not satisfies(column, value, canonical(wanted[column.name])) for column in columns
        ):
            self.reading.mismatched |= {column.name for column in columns}

    def _holders(self, columns: Sequence[Column], value: str) -> frozenset[int]:
        return frozenset(row for row in self._rows if any(self._cells(row).get(c.name) == value for c in columns))

    def _cells(self, row: int) -> dict[str, str]:
        if self._facts.rows:
            return self._facts.cells[row]
        actions = [action for action in self._record.actions if action.table == self._facts.name]
        return {name: canonical(value) for action in actions[-1:] for name, value in action.facts.items()}

    def _booked_several(self) -> bool:
        details = self._action.details.values() if self._action else ()
        return any(isinstance(value, int) and value > 1 for value in details)

    def _label(self) -> str:
        key = self._facts.schema.key
        return self._facts.rows[min(self._rows)].get(key, "") if key else f"the {self._facts.schema.label}"

    def _error(self, kind: ErrorKind, detail: str) -> None:
        self.reading.errors.append(FactError(kind, detail))


def _states(mention: Mention, detail: str) -> bool:
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", detail):
        # Until there is an action, a date is only known by its weekday.
        return mention.value == canonical(detail) or (mention.kind == "date" and detail.lower() in WEEKDAYS)
    return mention.value in (detail[5:], WEEKDAYS[date.fromisoformat(detail).weekday()])
