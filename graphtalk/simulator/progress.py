"""How far a dialogue has come: what the user has told and asked, and what the assistant has given."""

from dataclasses import dataclass, field, replace

from graphtalk.simulator.acts import UNTRACKED, Act, ActReader, Reading, Slot
from graphtalk.simulator.vocabulary import REFERENCE, ROLES, USER, Tokens, sentences

DONT_CARE = "dontcare"
STATED = {"say": None, "with": "yes", "without": "no", "any": DONT_CARE}
"""By the kind of act, the value that it gives its slot. A placeholder's is not in the tokens."""


@dataclass(frozen=True)
class Progress:
    reader: ActReader
    topic: str | None = None
    entered: frozenset[str] = frozenset()
    told: dict[Slot, str | None] = field(default_factory=dict)
    """By the user."""
    given: dict[Slot, str | None] = field(default_factory=dict)
    """By the assistant."""
    asked: frozenset[Slot] = frozenset()
    """By the user."""
    prompted: frozenset[Slot] = frozenset()
    """Asked for by the assistant."""
    wanted: frozenset[str] = frozenset()
    """The tables in which the user has asked to book."""
    offered: frozenset[str] = frozenset()
    """Those in which the assistant has offered to."""
    booked: frozenset[str] = frozenset()
    acts: frozenset[Act] = frozenset()
    """Those of the last message."""

    def named(self, table: str | None) -> bool:
        """Whether either side has named a row of the table."""
        key = table and (table, self.reader.tables[table].key)
        return key in self.given or key in self.told

    def read(self, role: int, tokens: Tokens) -> list[tuple[Tokens, Reading]]:
        """The sentences of a next message."""
        found, topic = [], self.topic
        for sentence in sentences(tokens):
            found.append((sentence, self.reader.read(role, sentence, topic, self.named(topic))))
            topic = found[-1][1].table
        return found

    def after(self, role: int, tokens: Tokens) -> "Progress":
        now, whole = self, frozenset[Act]()
        for sentence, (table, acts) in self.read(role, tokens):
            for other, slot in (self.reader.slots[token] for token in sentence if token in self.reader.slots):
                if other != table and role == USER:  # "a train on Friday and a hotel in the north"
                    now = replace(now, told=now.told | {(other, slot): None})
            acts |= self.implied(role, acts) if table == self.topic else set()
            if table != now.topic and any(act.slot for act in whole):
                whole = frozenset(act for act in whole if not act.slot) | {UNTRACKED}
            whole |= acts
            now = now._with(role, table, acts) if table else now
        return replace(now, acts=whole)

    def _with(self, role: int, name: str, acts: frozenset[Act]) -> "Progress":
        table, this = self.reader.tables[name], frozenset({name})
        stated = {(name, slot): STATED[kind] for kind, slot in sorted(acts) if kind in STATED}
        asks = {(name, slot) for kind, slot in acts if kind == "ask"}
        now = replace(self, topic=name, entered=self.entered | this)
        if role != USER:
            outcome = (name, REFERENCE) in stated or (
                not table.key and any((name, c.name) in stated for c in table.columns)
            )
            return replace(
                now,
                given=self.given | stated,
                prompted=self.prompted | asks,
                offered=self.offered | this if Act("offer") in acts else self.offered,
                booked=self.booked | this if outcome or Act("booked") in acts else self.booked,
            )
        if (name, table.key) in self.given:  # to repeat the name of the row on offer is not to ask for it by name
            stated.pop((name, table.key or ""), None)
        wants = Act("book") in acts or any((name, detail.name) in stated for detail in table.details)
        return replace(
            now,
            told=self.told | stated,
            asked=self.asked | asks,
            wanted=self.wanted | this if wants else self.wanted,
        )

    def implied(self, role: int, acts: frozenset[Act]) -> set[Act]:
        """What "It doesn't matter" and "Yes" say of the slots that were just asked about."""
        table = self.reader.tables.get(self.topic or "")
        slots = [slot for kind, name in self.acts if table and kind == "ask" and (slot := table.slot(name))]
        slots = [slot for slot in slots if all(act.slot != slot.name for act in acts)]
        if role == USER:
            bare = Act("indifferent") in acts and all(act.kind != "any" for act in acts)
            return {Act("any", slot.name) for slot in slots if bare and slot.searched}
        if any(act.slot and table and act.slot != table.key for act in acts):
            return set()  # "Yes, it has internet" says nothing of parking
        answers = [kind for word, kind in (("yes", "with"), ("no", "without")) if Act(word) in acts]
        return {Act(kind, slot.name) for kind in answers for slot in slots if slot.kind == "flag"}

    def cues(self, role: int, table: str | None, acts: frozenset[Act]) -> set[str]:
        """The names of the bits that tell a network what its next message is to do."""
        names = {f"{kind} {table}.{slot}" if kind == "say" else f"{kind} {slot}".strip() for kind, slot in acts}
        names |= {"cued", f"about {table}", *["new topic"] * (table != self.topic)}
        return {f"{ROLES[role]}: {name}" for name in names}
