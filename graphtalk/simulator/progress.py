"""How far a dialogue has come: what the user has told and asked, and what the assistant has given."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from graphtalk.simulator.goals import Goal
from graphtalk.simulator.mentions import Reader, Slot
from graphtalk.simulator.vocabulary import REFERENCE, USER, Tokens, sentences

_ASKING = frozenset({"what", "which", "whether", "if", "tell", "give", "get", "know", "provide", "their", "its"})
_ANSWERS = {"yes": "yes", "yep": "yes", "no": "no", "nope": "no"}


@dataclass
class Progress:
    reader: Reader
    tables: list[str] = field(default_factory=list)
    """Those entered, the current one last."""
    told: dict[Slot, str | None] = field(default_factory=dict)
    """By the user. A yes/no slot has its value; the others were placeholders."""
    given: dict[Slot, str | None] = field(default_factory=dict)
    """By the assistant, likewise."""
    asked: set[Slot] = field(default_factory=set)
    open_questions: list[Slot] = field(default_factory=list)
    """Asked in the user's last message, and not yet answered."""
    setbacks: set[str] = field(default_factory=set)

    @property
    def topic(self) -> str | None:
        return self.tables[-1] if self.tables else None

    def after(self, role: int, tokens: Tokens) -> "Progress":
        """A copy that has also read this message."""
        later = replace(
            self,
            tables=list(self.tables),
            told=dict(self.told),
            given=dict(self.given),
            asked=set(self.asked),
            open_questions=[] if role == USER else list(self.open_questions),
            setbacks=set(self.setbacks),
        )
        for sentence in sentences(tokens):
            later._add(role, sentence)
        return later

    def coverage(self, goals: Sequence[Goal]) -> float:
        """The share of the goals' slots that were mentioned. A goal with none counts its domain."""
        met = []
        for goal in goals:
            table = self.reader.schema.table(goal.domain)
            answers = [*goal.request, *([REFERENCE] if goal.book and table and table.key else [])]
            slots = [(goal.domain, slot) in self.told for slot in goal.inform]
            slots += [(goal.domain, slot) in self.given for slot in answers]
            met += slots or [goal.domain in self.tables]
        return sum(met) / len(met)

    def _add(self, role: int, sentence: Tokens) -> None:
        found = self.reader.read(sentence)
        # "A taxi to the hotel" is about the taxi.
        for table in sorted(found.tables, key=self.reader.services.__contains__):
            self.tables = [other for other in self.tables if other != table] + [table]
        named = [(self._nearest(slots), affirmed) for slots, affirmed in found.columns]
        columns = {slot: "yes" if affirmed else "no" for slot, affirmed in named if slot and slot not in found.values}
        if role == USER:
            # To repeat the name of the row on offer is not to ask for it by name.
            self.told |= {slot: None for slot in found.values if not (slot in self.reader.keys and slot in self.given)}
            self._add_wishes(columns, found.question or not _ASKING.isdisjoint(sentence))
            return
        said: dict[Slot, str | None] = dict.fromkeys(found.values)
        if not found.question:
            said |= {slot: value for slot, value in columns.items() if slot in self.reader.flags}
            if sentence[0] in _ANSWERS:
                said = {slot: _ANSWERS[sentence[0]] for slot in self.open_questions if slot in self.reader.flags} | said
        self.given |= said
        self.open_questions = [slot for slot in self.open_questions if slot not in said]
        if found.setback and self.topic:
            self.setbacks.add(self.topic)

    def _add_wishes(self, columns: dict[Slot, str], asking: bool) -> None:
        for slot, value in columns.items():
            table = self.reader.schema.table(slot[0])
            column = table.slot(slot[1]) if table else None
            if table is None or column is None:
                continue
            on_a_row = (table.name, table.key) in self.given or (table.name, table.key) in self.told
            if column.kind == "flag" and not (asking and on_a_row):
                self.told[slot] = value
            elif value == "yes" and (asking or not column.searched):
                self.asked.add(slot)
                self.open_questions.append(slot)

    def _nearest(self, slots: frozenset[Slot]) -> Slot | None:
        """The one that belongs to the table most lately spoken of."""
        return next((slot for table in reversed(self.tables) for slot in sorted(slots) if slot[0] == table), None)
