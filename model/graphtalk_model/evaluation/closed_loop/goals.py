"""What simulated users come for, drawn from any knowledge base."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from random import Random
from typing import Literal

from graphtalk.errors import InputError
from graphtalk.seq2seq.schema import Column
from graphtalk.text.english import WEEKDAYS
from graphtalk_model.evaluation.closed_loop.wording import direction
from graphtalk_model.evaluation.closed_loop.world import Constraints, Facts, World

Twist = Literal["plain", "by_name", "another", "changed", "relaxed", "dropped"]
"""After `changed` the first constraints had matches; before `relaxed` and `dropped` they had none."""
Setback = Literal["refused", "failed", "unknown"]

_TWISTS: dict[Twist, int] = {"plain": 40, "by_name": 15, "another": 10, "changed": 15, "relaxed": 12, "dropped": 8}
_SETBACKS: dict[Setback | None, int] = {None: 75, "refused": 15, "failed": 5, "unknown": 5}
_TRIES = 30


@dataclass(frozen=True)
class Booking:
    details: dict[str, str]
    at_once: bool
    """The details come with the request, and not when the assistant asks."""
    setback: Setback | None = None
    second_choice: dict[str, str] = field(default_factory=dict)
    """The details that change after a refusal."""


@dataclass(frozen=True)
class Task:
    """One domain's part of a goal."""

    table: str
    first: Constraints
    """What the user asks for until the twist."""
    final: Constraints
    twist: Twist = "plain"
    stepwise: bool = False
    carried: dict[str, str] = field(default_factory=dict)
    """By column or detail, the earlier table whose offered row supplies it: "near the hotel"."""
    questions: tuple[str, ...] = ()
    booking: Booking | None = None


Goal = tuple[Task, ...]


def kinds_of(goal: Goal, world: World) -> set[str]:
    """The headings under which a goal's success is reported."""
    kinds = set()
    for task in goal:
        facts, booking = world.tables[task.table], task.booking
        constrained = {facts.slots[name].kind for name in task.final}
        present = {
            f"table:{task.table}": True,
            task.twist: bool(facts.rows),
            "stepwise": task.stepwise,
            "carried": bool(task.carried),
            "flag_constraint": "flag" in constrained,
            "time_range": "time" in constrained,
            "flag_question": any(facts.slots[name].kind == "flag" for name in task.questions),
            "several_questions": len(task.questions) > 1,
        }
        kinds |= {kind for kind, is_present in present.items() if is_present}
        if booking:
            kinds.add("booking_at_once" if booking.at_once else "booking_when_asked")
            kinds |= {f"booking_{booking.setback}"} if booking.setback else set()
    return kinds


class GoalSampler:
    def __init__(self, world: World, domains: int) -> None:
        self._world = world
        self._domains = domains
        tables = world.tables.values()
        self._venues = [facts for facts in tables if facts.rows and not facts.is_timetable]
        self._tables = [facts for facts in tables if facts.rows or (facts.schema.details and self._venues)]
        if len(self._tables) < domains:
            raise InputError(
                f"Goals of {domains} domains need as many tables, and this model and KB share {len(self._tables)}. "
                "Lower --domains, or name a --kb with more of the model's tables."
            )

    def sample(self, random: Random) -> Goal:
        tasks: list[Task] = []
        # A ride is between the places found, so it comes last.
        for facts in sorted(random.sample(self._tables, self._domains), key=lambda facts: not facts.rows):
            tasks.append(self._search(facts, tasks, random) if facts.rows else self._service(facts, tasks, random))
        return tuple(tasks)

    def _search(self, facts: Facts, earlier: list[Task], random: Random) -> Task:
        task = self._carrying(facts, earlier[-1], random) if earlier and random.random() < 0.5 else None
        if task is None:
            twist = random.choices(list(_TWISTS), list(_TWISTS.values()))[0]
            twists: list[Twist] = [twist, "plain"]  # some tables allow no such twist
            attempts = (self._twisted(facts, each, random) for each in twists for _ in range(_TRIES))
            task = next(filter(None, attempts), None) or _by_name(facts, random)
        booking = self._booking(facts, {}, random) if facts.schema.details and random.random() < 0.55 else None
        known = {*task.first, *task.final, *task.carried, facts.schema.rank_by}
        known |= set() if facts.is_timetable else {facts.schema.key}
        askable = [column for column in facts.columns if column.name not in known]
        # People ask for what they could not have searched by far more often than for what they could.
        askable.sort(key=lambda column: random.random() + 0.4 * (column.searched and column.kind != "flag"))
        count = random.choice((0, 0, 1, 2) if booking else (1, 1, 2, 2, 3))
        return replace(
            task,
            stepwise=len(task.first) > 1 and random.random() < 0.5,
            questions=tuple(column.name for column in askable[:count]),
            booking=booking,
        )

    def _twisted(self, facts: Facts, twist: Twist, random: Random) -> Task | None:
        if twist == "by_name" and not facts.is_timetable:
            return _by_name(facts, random)
        final = _constraints(facts, random)
        matches = facts.matching(final)
        if not final or not matches or (twist == "another" and len(matches) < 2):
            return None
        if twist in ("plain", "by_name", "another"):
            return Task(facts.name, final, final, "another" if twist == "another" else "plain")
        columns = [
            column
            for column in facts.searched
            if (column.name in final) != (twist == "dropped")
            and column.kind not in ("flag", "time")
            and not (twist == "dropped" and column.needed)
        ]
        if not columns:
            return None
        name = random.choice(columns).name
        value = random.choice(facts.values(name))
        first = {**final, name: value}
        if value in final.values() or facts.is_own_name(value) or bool(facts.matching(first)) != (twist == "changed"):
            return None
        return Task(facts.name, first, final, twist)

    def _carrying(self, facts: Facts, earlier: Task, random: Random) -> Task | None:
        """A search that shares a column with the earlier row, and has a match whichever row that was."""
        source = self._world.tables[earlier.table]
        shared = [
            column.name
            for column in facts.searched
            if column.kind == "text" and column.name in {column.name for column in source.searched}
        ]
        candidates = [source.rows[row] for row in source.matching(earlier.final)]
        for _ in range(_TRIES if shared else 0):
            name = random.choice(shared)
            rest = {column: value for column, value in _constraints(facts, random).items() if column != name}
            if all(name in row and facts.matching({**rest, name: row[name]}) for row in candidates):
                return Task(facts.name, rest, rest, carried={name: earlier.table})
        return None

    def _service(self, facts: Facts, earlier: list[Task], random: Random) -> Task:
        places = [column.name for column in facts.schema.details if column.kind == "place"]
        found = [task.table for task in earlier if self._world.tables[task.table] in self._venues]
        carried = dict(zip(random.sample(places, len(places)), found, strict=False))
        booking = self._booking(facts, carried, random)
        asks = random.random() < 0.5 and booking.setback != "unknown"
        questions = tuple(column.name for column in facts.schema.columns if asks and not column.searched)
        return Task(facts.name, {}, {}, carried=carried, questions=questions, booking=booking)

    def _booking(self, facts: Facts, carried: dict[str, str], random: Random) -> Booking:
        schema = facts.schema
        columns = _needed(schema.details, random) or list(schema.details)
        details: dict[str, str] = {}
        for column in columns:
            if column.name not in carried:
                details[column.name] = self._detail(facts, column, details.values(), random)
        setback = random.choices(list(_SETBACKS), list(_SETBACKS.values()))[0]
        movable = [column for column in columns if column.kind in ("time", "date", "weekday")]
        column = random.choice(movable or columns)
        second_choice = (
            {column.name: self._detail(facts, column, details.values(), random)} if setback == "refused" else {}
        )
        return Booking(details, random.random() < 0.5, setback, second_choice)

    def _detail(self, facts: Facts, column: Column, taken: Iterable[str], random: Random) -> str:
        if column.kind == "number":
            values = [str(count) for count in range(1, 7)]
        elif column.kind == "time":
            values = [f"{hour}:{minute:02}" for hour in range(11, 21) for minute in (0, 15, 30, 45)]
        elif column.kind in ("date", "weekday"):
            values = [day.title() for day in WEEKDAYS]
        elif column.kind == "place" and self._venues:
            venues = random.choice(self._venues)
            values = venues.values(venues.schema.key or "")
        else:
            values = list(self._world.schema.known_values.get(facts.schema.link_type(column), ("yes",)))
        used = set(taken)
        return random.choice([value for value in values if value not in used] or values)


def _by_name(facts: Facts, random: Random) -> Task:
    key = facts.schema.key or ""
    name = {key: random.choice(facts.values(key))}
    return Task(facts.name, name, name, "by_name")


def _needed(columns: Iterable[Column], random: Random) -> list[Column]:
    """One column from each group of alternatives."""
    groups: dict[str, list[Column]] = {}
    for column in columns:
        if column.needed:
            groups.setdefault(column.needed, []).append(column)
    return [random.choice(group) for group in groups.values()]


def _constraints(facts: Facts, random: Random) -> dict[str, str]:
    """Constraints that one row, drawn at random, meets."""
    position = random.randrange(len(facts.rows))
    row, cells = facts.rows[position], facts.cells[position]
    needed = _needed(facts.searched, random)
    optional = [
        column
        for column in facts.searched
        if not column.needed
        and column.name in row
        and not facts.is_own_name(row[column.name])
        and (column.kind != "flag" or row[column.name] == "yes")
    ]
    chosen = needed + random.sample(optional, min(len(optional), random.choice((1, 2, 2, 3))))
    times = [column for column in chosen if column.kind == "time"]
    return {
        column.name: _bound(column, cells[column.name], random) if column.kind == "time" else row[column.name]
        for column in chosen
        if column.name in row and column not in times[1:]
    }


def _bound(column: Column, time: str, random: Random) -> str:
    """A round time on the wanted side of `time`, and never equal to it: "after 9:00" may or may not include 9:00."""
    hours, _, minutes = time.partition(":")
    if not (hours.isdigit() and minutes.isdigit()):
        return time
    exact, step = int(hours) * 60 + int(minutes), random.choice((15, 30, 60))
    rounded = (exact // step + 1) * step if direction(column) == "to" else (exact - 1) // step * step
    return "{:02}:{:02}".format(*divmod(min(max(rounded, 0), 23 * 60 + 59), 60))
