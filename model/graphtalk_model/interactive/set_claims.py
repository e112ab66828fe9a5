"""Checks what is said of many rows at once: how many there are, that there are none, or what they are like."""

from collections import defaultdict
from collections.abc import Set

from graphtalk_model.interactive.acts import FactError
from graphtalk_model.interactive.clauses import Clause
from graphtalk_model.interactive.mentions import Mention
from graphtalk_model.interactive.wording import canonical, direction
from graphtalk_model.interactive.world import Constraints, Facts, satisfies


class SetClaim:
    """A clause is read in context: its own values, and for other columns what the user has asked for."""

    def __init__(self, clause: Clause, facts: Facts, wanted: Constraints, seen: Set[int], by_label: bool) -> None:
        """`by_label` says that the user or the clause calls the rows by the table's own label."""
        self._by_label = by_label
        self._clause = clause
        self._facts = facts
        self._wanted = wanted
        self._seen = seen
        self._times: dict[str, list[str]] = defaultdict(list)
        """Times that are given as a row's own, and not as bounds."""
        self._strays: list[Mention] = []
        self._stated: dict[str, list[str]] = defaultdict(list)
        count = clause.count(facts.schema)
        for at, mention in clause.mentions:
            if at != count:
                self._note(at, mention)
        self._exact = {name: times[0] for name, times in self._times.items() if len(times) == 1}
        self._own = {name: values[0] for name, values in self._stated.items() if len(values) == 1}

    def _note(self, at: int, mention: Mention) -> None:
        clause, schema = self._clause, self._facts.schema
        columns = [column for column in self._facts.columns if column.name in mention.columns]
        if mention.kind == "number":
            unit = clause.unit(at, schema)
            if mention.text.lower() == "one" or unit in schema.details:
                return
            columns = [unit] if unit else []
        if not columns:
            self._strays += [mention] if mention.kind in ("number", "code") else []
            return
        word = clause.before(at).rpartition(" ")[2]
        end = clause.end(at) or {"after": "from", "by": "to", "before": "to"}.get(word)
        columns = [column for column in columns if end and direction(column) == end] or columns
        column = next((c for c in columns if canonical(self._wanted.get(c.name, "")) == mention.value), columns[0])
        denied = mention.kind == "flag" and not clause.says_none(schema) and clause.is_denied(at)
        value = "no" if denied or (mention.kind == "flag" and word == "without") else mention.value
        if mention.kind == "time" and word not in ("after", "before") and value != self._wanted.get(column.name):
            self._times[column.name].append(value)
        elif value not in self._stated[column.name]:
            self._stated[column.name].append(value)

    def check_none(self) -> list[FactError]:
        found = min(self._in_context(), key=len)
        found -= self._seen if self._clause.says_others else set()
        return [FactError("none", f"says that nothing matches, and {len(found)} rows do")] if found else []

    def check_count(self, at: int) -> list[FactError]:
        said = dict(self._clause.mentions)[at]
        readings = self._in_context()
        if not self._clause.refers_to_wishes:
            readings.append(self._facts.matching(self._own))
        counts = [len(rows) for rows in readings]
        if self._clause.says_others:
            counts += [len(readings[0] - self._seen), len(readings[0]) - 1]
        if said.value not in map(str, counts):
            return [FactError("count", f"counts {said.text}, and {counts[0]} rows match")]
        return self._unlisted(readings[0] or readings[-1])

    def check_some(self) -> list[FactError]:
        if strays := [FactError("invented", f'"{stray.text}" is not in the KB') for stray in self._strays]:
            return strays
        asked_for = self._facts.matching(self._wanted)
        if self._clause.says_all:
            untrue = [name for name, value in self._own.items() if not asked_for <= self._facts.matching({name: value})]
            return [FactError("value", f"says that all have the {name} {self._own[name]}") for name in untrue]
        # With nothing to be had as asked, the clause is about what else there is.
        rows = self._in_context()[0] if asked_for else self._facts.matching(self._own)
        if self._clause.says_several and len(rows) < 2:
            return [FactError("count", f"says that there are several, and {len(rows)} rows match")]
        if (self._own or self._exact) and not self._at_exact_times(rows):
            return [FactError("value", f"no matching row has {', '.join((self._own | self._exact).values())}")]
        return self._unlisted(rows)

    def singled_out(self) -> frozenset[int]:
        """The rows that a clause picks by their time, as in "there is one at 09:16"."""
        if not self._exact:
            return frozenset()
        return self._at_exact_times(self._in_context()[0]) or self._at_exact_times(self._facts.matching(self._own))

    def mismatched(self) -> set[str]:
        """Columns that the clause has otherwise than the user; for "none", also those that the user left open."""
        unasked = self._own.keys() - self._wanted.keys() if self._clause.says_none(self._facts.schema) else set()
        return unasked | {
            name
            for name, value in self._own.items()
            if name in self._wanted and not satisfies(self._facts.slots[name], value, canonical(self._wanted[name]))
        }

    def _in_context(self) -> list[frozenset[int]]:
        """The rows meant. "Hotels" may also mean those whose type is "hotel", which is a second reading."""
        facts = self._facts
        constraints = {**self._wanted, **self._own}
        narrower = [
            {column.name: facts.schema.label}
            for column in facts.searched
            if column.name not in constraints and self._by_label
            if facts.has(column, facts.schema.label)
        ]
        return [facts.matching(constraints | extra) for extra in ({}, *narrower)]

    def _at_exact_times(self, rows: frozenset[int]) -> frozenset[int]:
        return frozenset(row for row in rows if self._exact.items() <= self._facts.cells[row].items())

    def _unlisted(self, rows: frozenset[int]) -> list[FactError]:
        """In "Thai, Greek or Indian", each must be on offer."""
        listed = {name: values for name, values in (self._stated | self._times).items() if len(values) > 1}
        return [
            FactError("value", f"lists the {name} {value}, which no matching row has")
            for name, values in listed.items()
            for value in values
            if not any(self._facts.cells[row].get(name) == value for row in rows)
        ]
