"""An agenda-based user (Schatzmann et al. 2007), who works through a goal and reacts to what it reads.

It knows only what it has been told: it cannot see that a row or a fact is wrong unless the response shows it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from random import Random

from graphtalk_model.evaluation.closed_loop.acts import CARRIED, Act, Intent, Message, Reading, Wishes
from graphtalk_model.evaluation.closed_loop.goals import Booking, Goal, Task
from graphtalk_model.evaluation.closed_loop.judge import NO_ROW
from graphtalk_model.evaluation.closed_loop.keyboard import Habit, type_out
from graphtalk_model.evaluation.closed_loop.phrasebook import Phrasebook
from graphtalk_model.evaluation.closed_loop.world import World

PATIENCE = 2
"""How often a user will say the same thing again."""


class _GivesUpError(Exception):
    pass


class AgendaUser:
    def __init__(self, goal: Goal, world: World, phrasebook: Phrasebook, habit: Habit, random: Random) -> None:
        self.gave_up: str | None = None
        self.repeats = 0
        self._world = world
        self._phrasebook = phrasebook
        self._habit = habit
        self._random = random
        self._tasks = list(goal)
        self._found: dict[str, dict[str, str]] = {}
        self._errand = _Errand(self._tasks.pop(0), world, self._found, random)
        self._last: list[Act] = []

    def speak(self, response: str | None, reading: Reading) -> Message | None:
        if self._last and self._last[-1].intent == "bye":
            return None
        try:
            acts = self._next_acts(reading)
        except _GivesUpError as reason:
            self.gave_up = str(reason)
            return None
        self._last = acts
        wishes = self._errand.wishes
        text = type_out(self._phrasebook.message(acts, wishes.constraints, self._random), self._habit, self._random)
        asked = tuple(slot for act in acts if act.intent == "ask" for slot in act.slots)
        return Message(text, wishes, asked)

    def _next_acts(self, reading: Reading) -> list[Act]:
        errand = self._errand
        before = errand.repeats
        if not self._last:
            return errand.open("find")
        acts = errand.again("not understood", self._last) if reading.fallback else errand.react(reading)
        self.repeats += errand.repeats - before
        if acts:
            return acts
        table = errand.wishes.table
        declines = [Act("no", table)] if reading.offers_booking and self._random.random() < 0.6 else []
        if not self._tasks:
            return [*declines, Act("bye", table)]
        self._found[table] = errand.row
        self._errand = _Errand(self._tasks.pop(0), self._world, self._found, self._random)
        return declines + self._errand.open(self._random.choice(("find", "also_find")))


class _Errand:
    """The pursuit of one task."""

    def __init__(self, task: Task, world: World, found: dict[str, dict[str, str]], random: Random) -> None:
        self.repeats = 0
        self._task = task
        self._facts = world.tables[task.table]
        self._key = self._facts.schema.key or ""
        self._random = random
        carried = {
            slot: found[table].get(slot if self._facts.rows else world.tables[table].schema.key or "", "")
            for slot, table in task.carried.items()
        }
        self._booking = task.booking or Booking({}, at_once=False)
        self._unsaid = {**task.first, **carried} if self._facts.rows else {}
        self._details = {**({} if self._facts.rows else carried), **self._booking.details}
        self._details_said: set[str] = set()
        self._constraints: dict[str, str] = {}
        self._twist = task.twist
        self._offer = frozenset() if self._facts.rows else frozenset({NO_ROW})
        self._rejected: frozenset[int] = frozenset()
        self._shown: list[frozenset[int]] = []
        self._told: dict[int, set[str]] = defaultdict(set)
        self._asked: list[str] = []
        self._wants_booking = self._booked = self._has_reference = self._had_setback = False
        self._attempts: Counter[str] = Counter()

    @property
    def wishes(self) -> Wishes:
        details = dict(self._details) if self._wants_booking else None
        return Wishes(self._task.table, dict(self._constraints), self._rejected, tuple(self._asked), details)

    @property
    def row(self) -> dict[str, str]:
        rows = self._offer & self._facts.matching(self._constraints) or self._offer
        return self._facts.rows[min(rows)] if self._facts.rows else {}

    def open(self, intent: Intent) -> list[Act]:
        if not self._facts.rows:
            self._wants_booking = True
            return [self._give(intent, self._details if self._booking.at_once else self._some(self._details, 0))]
        acts = [self._constrain(intent, self._some(self._unsaid, 0) if self._task.stepwise else self._unsaid)]
        if self._key in self._constraints:
            self._offer = self._facts.matching(self._constraints)
            if self._random.random() < 0.4:
                acts += self._questions() or self._book(Reading())
        return acts

    def react(self, reading: Reading) -> list[Act]:
        """What to say next, or nothing once the task is done."""
        for row, columns in reading.told.items():
            self._told[row] |= columns
        self._booked |= self._wants_booking and (reading.booked or reading.reference)
        self._has_reference |= self._booked and reading.reference
        if not self._facts.rows:
            return self._book(reading) or self._questions()
        if reading.asks_which:
            return self.again("asked again which row", [self._act("first")], free=1)
        return self._search(reading) or self._questions() or self._book(reading)

    def again(self, need: str, acts: list[Act], free: int = 0) -> list[Act]:
        """Count one more attempt at `need`, of which the first `free` are no repeat."""
        self._attempts[need] += 1
        self.repeats += self._attempts[need] > free
        if self._attempts[need] > PATIENCE + free:
            raise _GivesUpError(need.partition(":")[0])
        return acts

    def _search(self, reading: Reading) -> list[Act]:
        searched = [column.name for column in self._facts.searched]
        if reading.nothing_matches and self._twist in ("relaxed", "dropped") and self._cannot_match(reading):
            return self._turn()
        if reading.strayed and not reading.offers:
            return self.again("misunderstood", [self._restate(list(self._constraints), "find")])
        if wrong := [name for name in self._constraints if name in reading.mismatched]:
            self._offer = self._offer if self._key in wrong else frozenset()
            return self.again("misunderstood", [self._restate(wrong)])
        passed_over = reading.nothing_matches or reading.asked.intersection(searched)
        if self._key in self._constraints and passed_over and not reading.offers:
            return self.again("misunderstood", [self._restate([self._key])])
        if reading.offers:
            self._offer, self._shown = reading.offers[-1], reading.offers
        if self._unsaid:
            asked = [name for name in self._unsaid if name in reading.asked]
            open_ended = [name for name in searched if name in reading.asked] if not asked else []
            indifferent = [name for name in open_ended if name not in self._constraints and self._is_optional(name)]
            return [*self._any(indifferent[:1]), self._constrain("inform", asked or self._some(self._unsaid, 1))]
        if reading.nothing_matches and not reading.offers:
            if self._rejected and len(self._shown) > 1:  # There are no others, so one of the list will do.
                return self._choose(self._shown)
            return self.again("told that nothing matches", self._insist(reading))
        if not self._offer:
            return self._prompt([name for name in searched if name in reading.asked])
        if self._offer <= self._rejected and all(offer <= self._rejected for offer in reading.offers):
            return self.again("offered the same row", [self._act("another")])
        if self._twist == "another":
            self._twist, self._rejected, self._offer = "plain", self._offer, frozenset()
            return [self._act("another")]
        if self._twist == "changed":
            return self._turn()
        if len(reading.offers) > 1 and self._key not in self._constraints:
            return self._choose(reading.offers)
        return []

    def _choose(self, offers: list[frozenset[int]]) -> list[Act]:
        self._offer = next(offer for offer in offers if not offer <= self._rejected)
        self._constraints[self._key] = self.row[self._key]
        return [self._act("choose", [self._key])]

    def _cannot_match(self, reading: Reading) -> bool:
        """Whether "nothing matches" is about the constraint that this user is ready to give up."""
        awkward = {name for name, value in self._task.first.items() if self._task.final.get(name) != value}
        return awkward <= self._constraints.keys() and not awkward & reading.mismatched

    def _turn(self) -> list[Act]:
        """Change or drop a constraint, as the goal's twist has it."""
        self._twist, self._offer = "plain", frozenset()
        final = self._task.final
        dropped = [name for name in self._constraints if name not in final]
        changed = [
            name for name in self._constraints if final.get(name, self._constraints[name]) != self._constraints[name]
        ]
        self._constraints = {name: final[name] for name in self._constraints if name in final}
        return self._any(dropped) or [self._act("change", changed)]

    def _prompt(self, asked: list[str]) -> list[Act]:
        """Everything has been said, and no row has been offered."""
        if known := [name for name in asked if name in self._constraints]:
            return self.again("asked again for what was said", [self._restate(known)])
        if asked:
            self.again(f"no offer: {asked}", [], free=1)
            answer = [self._act("any")] if self._random.random() < 0.4 else self._any(asked)
            return answer + ([self._act("recommend")] if self._random.random() < 0.3 else [])
        acts = self.again("no offer", [self._act("recommend")], free=1)
        return acts if self._attempts["no offer"] < 2 else [self._restate(list(self._constraints), "find")]

    def _insist(self, reading: Reading) -> list[Act]:
        """Wave aside what was never asked for, and say the rest again."""
        unasked = [
            column.name
            for column in self._facts.searched
            if column.name not in self._constraints
            and (column.name in reading.mismatched or self._facts.has(column, self._facts.schema.label))
        ]
        return [self._restate(list(self._constraints), "find"), *self._any(unasked)]

    def _questions(self) -> list[Act]:
        told = max((self._told[row] for row in sorted(self._offer)), key=len, default=set())
        untold = [name for name in self._task.questions if name not in told]
        self._asked += [name for name in self._task.questions if name in told and name not in self._asked]
        if not untold:
            return []
        repeated = [name for name in untold if name in self._asked]
        names = repeated or (untold if self._random.random() < 0.75 else untold[:1])
        self._asked += [name for name in names if name not in self._asked]
        acts = [Act("ask", self._task.table, dict.fromkeys(names, ""))]
        return self.again("question not answered", acts) if repeated else acts

    def _book(self, reading: Reading) -> list[Act]:
        if self._task.booking is None or self._has_reference:
            return []
        if self._booked:
            return self.again("reference not told", [self._act("reference")], free=1)
        agrees = [self._act("yes")] if reading.offers_booking else []
        asked = [name for name in self._details if name in reading.asked]
        unsaid = [name for name in self._details if name not in self._details_said]
        if not self._wants_booking:
            self._wants_booking = True
            if agrees and not (self._booking.at_once or asked) and self._random.random() < 0.5:
                return agrees
            return [*agrees, self._give("book", unsaid if self._booking.at_once else asked)]
        if reading.trouble:
            return self._after_setback(unsaid)
        if wrong := [name for name in self._details if name in reading.mismatched and name not in unsaid]:
            return self.again("misunderstood", [self._give("change", wrong)])
        if unsaid:
            return [*agrees, self._give("inform", [name for name in asked if name in unsaid] or unsaid)]
        if asked:
            return self.again("asked again for what was said", [self._give("inform", asked)])
        return self.again("not booked", agrees or [self._give("book", self._details)], free=bool(agrees))

    def _after_setback(self, unsaid: list[str]) -> list[Act]:
        first, self._had_setback = not self._had_setback, True
        if self._booking.setback == "unknown":
            return []
        if first and self._booking.second_choice:
            self._details |= self._booking.second_choice
            return [self._give("change", [*self._booking.second_choice, *unsaid])]
        return self.again("not booked", [self._give("book", self._details)], free=bool(self._booking.setback))

    def _constrain(self, intent: Intent, names: Iterable[str]) -> Act:
        said = {name: self._unsaid.pop(name) for name in list(names)}
        self._constraints |= said
        self._offer = frozenset()
        return self._act(intent, said)

    def _restate(self, names: list[str], intent: Intent = "inform") -> Act:
        return self._act("find" if self._key in names else intent, [self._key] if self._key in names else names)

    def _give(self, intent: Intent, names: Iterable[str]) -> Act:
        self._details_said.update(names)
        return self._act("find" if intent == "book" and not self._facts.rows else intent, names)

    def _any(self, names: list[str]) -> list[Act]:
        return [Act("any", self._task.table, dict.fromkeys(names, ""))] if names else []

    def _is_optional(self, name: str) -> bool:
        column = self._facts.slots[name]
        return not column.needed and column.kind != "time"

    def _some(self, names: Iterable[str], least: int) -> list[str]:
        choices = list(names)
        return self._random.sample(choices, self._random.randint(least, max(least, min(2, len(choices) - 1))))

    def _act(self, intent: Intent, names: Iterable[str] = ()) -> Act:
        values = self._details | self._constraints
        slots = {}
        for name in names:
            source = self._task.carried.get(name)
            slots[name + CARRIED if source else name] = source or values[name]
        return Act(intent, self._task.table, slots)
