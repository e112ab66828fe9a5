"""What each speaker may do next, and what it has to: the goals as constraints on dialogue acts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from graphtalk.seq2seq.values import canonical
from graphtalk.simulator.acts import Act
from graphtalk.simulator.grounding import GroundedGoal
from graphtalk.simulator.progress import DONT_CARE, Progress
from graphtalk.simulator.vocabulary import COUNT, REFERENCE

_POLARITY = {"yes": "with", "no": "without"}
ECHOED = 2
"""How many of the user's last conditions the assistant tends to repeat with a row."""


@dataclass
class Move:
    """A message about `table`, or a farewell, which has one act of each of `needs` and no act outside `allowed`."""

    table: str | None
    farewell: bool = False
    needs: list[list[Act]] = field(default_factory=list)
    allowed: set[Act] = field(default_factory=set)
    usual: list[list[Act]] = field(default_factory=list)
    """Groups of which a full message has one act each, though it need not."""

    def allow(self, *acts: Act | str, when: object = True) -> None:
        if when:
            self.allowed.update(Act(act) if isinstance(act, str) else act for act in acts)

    def need_one(self, *acts: Act | str) -> None:
        self.allow(*acts)
        if acts:
            self.needs.append([Act(act) if isinstance(act, str) else act for act in acts])

    def prefer_one(self, *acts: Act | str) -> None:
        """Of those that are allowed."""
        if group := sorted(self.allowed & {Act(act) if isinstance(act, str) else act for act in acts}):
            self.usual.append(group)

    def need_all(self, acts: Iterable[Act]) -> None:
        for act in acts:
            self.need_one(act)


class Agenda:
    """One goal, as far as the dialogue has come."""

    def __init__(self, grounded: GroundedGoal, progress: Progress) -> None:
        self._grounded, self._progress = grounded, progress
        self._goal, self._table = goal, table = grounded.goal, grounded.table
        self._told = {slot: value for (name, slot), value in progress.told.items() if name == goal.domain}
        self._given = {slot for name, slot in progress.given if name == goal.domain}
        self._last = {act.kind for act in progress.acts}
        self._fresh = progress.topic != goal.domain
        self._asked = [] if self._fresh else sorted(act.slot for act in progress.acts if act.kind == "ask")
        self._named = progress.named(goal.domain)
        untold = [slot.name for slot in table.columns + table.details if slot.name in goal.inform]
        untold = [slot for slot in untold if self._told.get(slot, DONT_CARE) == DONT_CARE]
        # A service has no search: its details come first.
        self._details = [slot for slot in untold if table.key and table.slot(slot) in table.details]
        self.wishes = [slot for slot in untold if slot not in self._details]
        self._questions = [slot for slot in goal.request if table.key and slot not in self._given]
        self._unbooked = (goal.book or not table.key) and goal.domain not in progress.booked
        self.done = not (untold or self._questions or self._unbooked) and (self._named or not table.key)

    def user_move(self, *, choosing: bool, live: bool) -> Move:
        """`choosing`: several rows are on offer, and the user has to name one.

        A `live` assistant searches at once, so the user does not hand it the conditions one by one.
        """
        table, last, move = self._table, self._last, Move(self._goal.domain)
        asks = [Act("ask", slot) for slot in self._questions]
        details = [self._wish(slot) for slot in self._details]
        move.need_all(self._wish(slot) for slot in self._asked if slot in self.wishes + self._details)
        if self._fresh:
            telling = [c.name for c in table.columns if c.name in self.wishes and c.kind == "text" and not c.shares]
            move.need_one("seek", *map(self._wish, telling))
            move.allow("help", "also" if self._progress.entered else "greet")
            acknowledge(move, last)
        elif idle := [slot for slot in self._asked if slot not in self._goal.inform]:
            if not move.needs:
                move.need_one("indifferent")
            move.allow("indifferent", *(Act("any", slot) for slot in idle))
            move.allow("no", when=len(idle) == len(self._asked))
        if self.wishes or not self._named:
            move.need_one(*map(self._wish, self.wishes))
            move.need_all(map(self._wish, self.wishes[: live * (2 if self._fresh else 3) * bool(table.key)]))
            move.need_all(map(self._wish, self.wishes if table.key in self.wishes else ()))
            # The model's assistant seldom asks for a yes/no column, so the user does not leave one for last.
            extras = [act for act in map(self._wish, self.wishes) if act.kind == "with"]
            others = {*self.wishes} - {act.slot for act in extras}
            move.need_all(extras if not self._fresh and others <= {*self._asked} else ())
            move.allow("seek", "choose" if table.key and table.key not in self.wishes else "seek")
            move.allow("also", when=self._told)
            move.allow("book", when=not table.key)
            move.allow(*asks, when=self.wishes == [table.key])
            if not move.needs:
                move.need_one("choose" if table.key else "yes")
            return move
        move.allow("okay", "thank", "accept", when=not self._asked)
        move.allow("yes", when=last & {"propose", "more"})
        if choosing:
            move.need_one(Act("say", table.key or ""))
        booking = self._unbooked and (
            "offer" in last or self._asked or not asks or self._goal.domain in self._progress.wanted
        )
        if booking:
            move.need_one(*details or [Act("yes" if "offer" in last else "book")])
            move.allow("book", "seek", Act("ask", REFERENCE), when=details or "offer" not in last)
            move.allow("yes", when="offer" in last)
            if not self._asked and "offer" not in last:
                move.need_one("book")
        elif asks:
            move.need_one(*asks)
            move.allow("also")
            if "offer" in last:
                move.need_one("no", "decline")
        elif not choosing:
            move.need_one("accept")
        return move

    def assistant_move(self) -> Move:
        table, move = self._table, Move(self._goal.domain)
        move.allow(
            "okay",
            *(
                self._wish(slot)
                for slot, value in self._told.items()
                if slot in self._goal.inform and value != DONT_CARE
            ),
        )
        if self.wishes:
            self._narrow(move)
            return move
        if not table.key:
            move.need_all(Act("say", column.name) for column in table.columns)
            move.allow("booked", "more")
            move.prefer_one("booked")
            return move
        facts = {column.name: act for column in table.columns if (act := self._fact(column.name))}
        move.allow(*facts.values())
        move.need_all(facts[slot] for slot in self._asked if slot in facts)
        move.allow("yes", when=self._asked or not self._given)
        move.allow("no", when=any(Act("without", slot) in facts.values() for slot in self._asked))
        if not self._named:
            move.need_one(facts[table.key])
            move.allow("propose", Act("say", COUNT))
            conditions = self._grounded.conditions
            echoes = [Act("say", slot) for slot in self._told if slot in conditions]
            echoes.sort(key=lambda act: conditions[act.slot][1] != "is")  # a limit leaves the row's own value to tell
            move.usual += [[act] for act in echoes if act in move.allowed][-ECHOED:]
        if self._unbooked and self._goal.domain in self._progress.wanted:
            if self._details:
                move.need_one(*(Act("ask", slot) for slot in self._details))
                move.allow("offer")
            else:
                move.need_one(Act("say", REFERENCE) if self._grounded.referenced else "booked")
                move.allow("booked", "more")
                move.allowed.discard(Act("propose"))
                move.prefer_one("booked")
            return move
        move.allow(
            "offer", when=table.details and self._goal.domain not in self._progress.offered | self._progress.booked
        )
        move.allow("more", when=self._asked and {*self._asked} >= {*self._questions})
        move.prefer_one(*["offer"] if Act("offer") in move.allowed else ["more", "propose"])
        if not move.needs:
            move.need_one(*(act for slot, act in facts.items() if slot != table.key))
        return move

    def _narrow(self, move: Move) -> None:
        """The assistant may count the matches, and ask for any condition that it has not heard."""
        slots = [slot for slot in self._table.columns + self._table.details if slot.name not in self._told]
        timed = any(slot.kind == "time" and slot.name in self.wishes for slot in slots)
        optional = [
            slot for slot in slots if slot.searched and slot.kind == "text" and self._table.key not in self._goal.inform
        ]
        optional = [slot for slot in optional if (self._table.name, slot.name) not in self._progress.prompted]
        times = [slot for slot in slots if timed and slot.kind == "time" and (slot.searched or not self._table.key)]
        move.need_one(
            *(Act("ask", slot) for slot in dict.fromkeys([*self.wishes, *(slot.name for slot in optional + times)]))
        )
        move.allow(Act("say", COUNT), when=self._table.key and self._told)

    def _wish(self, slot: str) -> Act:
        column = self._table.slot(slot)
        return Act(_POLARITY[self._goal.inform[slot] or ""] if column and column.kind == "flag" else "say", slot)

    def _fact(self, slot: str) -> Act | None:
        column, cell = self._table.slot(slot), self._grounded.facts.get(slot)
        if not (column and cell):
            return None
        return Act(_POLARITY[canonical(column, cell) or ""] if column.kind == "flag" else "say", slot)


def acknowledge(move: Move, last: set[str]) -> None:
    """How a user leaves a finished goal, after a message with the `last` kinds of act."""
    move.allow("okay", "thank", when=last)
    move.allow("accept", when=last & {"say", "propose"})
    move.allow("no" if move.farewell else "yes", when="more" in last and "offer" not in last)
    if "offer" in last:
        move.need_one("no", "decline")


def user_moves(goals: Mapping[str, GroundedGoal], progress: Progress, *, choosing: bool, live: bool) -> list[Move]:
    """The user finishes one goal before the next, and leaves a service for last."""
    agendas = {name: Agenda(goal, progress) for name, goal in goals.items()}
    left = [name for name, agenda in agendas.items() if not (agenda.done and not (choosing and name == progress.topic))]
    left = [progress.topic] if progress.topic in left else [name for name in left if goals[name].table.key] or left
    if left:
        return [agendas[name].user_move(choosing=choosing and name == progress.topic, live=live) for name in left]
    move = Move(progress.topic, farewell=True)
    move.need_one("done", "bye", "thank")
    move.allow("goodbye")
    move.need_all(map(Act, ("bye", "goodbye") * live))  # thanks alone would get "anything else?"
    acknowledge(move, {act.kind for act in progress.acts})
    return [move]


def assistant_move(goals: Mapping[str, GroundedGoal], progress: Progress, *, farewell: bool) -> Move:
    if not farewell and progress.topic and progress.topic in goals:
        return Agenda(goals[progress.topic], progress).assistant_move()
    move = Move(progress.topic, farewell)
    move.allow("okay")
    move.need_one(*["bye", *["welcome"] * (Act("thank") in progress.acts)] if farewell else ["okay"])
    return move
