"""Checks what is said of many rows at once: how many there are, that there are none, or what they are like."""

from collections import defaultdict
from collections.abc import Mapping, Set
from difflib import get_close_matches
from itertools import groupby

from graphtalk.text.english import FUNCTION_WORDS
from graphtalk_model.evaluation.closed_loop.acts import FactError
from graphtalk_model.evaluation.closed_loop.clauses import Clause
from graphtalk_model.evaluation.closed_loop.mentions import Mention, Piece
from graphtalk_model.evaluation.closed_loop.wording import canonical, direction, directions_in, names_of
from graphtalk_model.evaluation.closed_loop.world import Constraints, Facts, is_on_side, satisfies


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
        self._bounds: list[tuple[str, str, str]] = []
        """A column, a time, and the side of it that is meant."""
        self._strays: list[Mention] = []
        self._stated: dict[str, list[str]] = defaultdict(list)
        count = clause.count(facts.schema)
        for at, mention in clause.mentions:
            if at != count:
                self._note(at, mention)
        self._exact = {name: times[0] for name, times in self._times.items() if len(times) == 1}
        self._own = {name: values[0] for name, values in self._stated.items() if len(values) == 1}
        has_choice = clause.is_search and "> or <" in clause.text
        self._either = {name: values for name, values in self._stated.items() if has_choice and len(values) > 1}
        """Values of which the rows that were searched for have any one."""

    def _note(self, at: int, mention: Mention) -> None:
        clause, schema = self._clause, self._facts.schema
        columns = [column for column in self._facts.columns if column.name in mention.columns]
        if mention.kind == "number":
            unit = clause.unit(at, schema)
            if mention.text.lower() == "one" or unit in schema.details:
                return
            columns = [unit] if unit else []
        if mention.kind == "name" and self._facts.name in mention.tables:
            columns = [self._facts.slots[schema.key or ""]]
        if not columns:
            self._strays += [mention] if mention.kind in ("number", "code") else []
            return
        word = clause.before(at).rpartition(" ")[2]
        end = clause.end(at) or {"after": "from", "by": "to", "before": "to"}.get(word)
        columns = [column for column in columns if end and direction(column) == end] or columns
        column = next((c for c in columns if canonical(self._wanted.get(c.name, "")) == mention.value), columns[0])
        is_reversed = (word, direction(column)) in (("after", "to"), ("before", "from"))
        if mention.kind == "time" and (side := word if is_reversed else clause.side(at)):
            self._bounds.append((column.name, mention.value, side))
            return
        denied = mention.kind == "flag" and not clause.says_none(schema) and clause.is_denied(at)
        value = "no" if denied or (mention.kind == "flag" and word == "without") else mention.value
        if mention.kind == "time" and word not in ("after", "before") and value != self._wanted.get(column.name):
            self._times[column.name].append(value)
        elif value not in self._stated[column.name]:
            self._stated[column.name].append(value)

    def allows(self, rows: frozenset[int]) -> bool:
        """Whether any of the rows meets the clause's own conditions."""
        return bool(rows & self._matching({}))

    def check_wider(self, clause: Clause) -> list[FactError]:
        """Check a count such as "leaving aside the area, there are 3", which follows this claim."""
        aside = {column.name for column in self._facts.columns if clause.names(column, beside=self._facts.columns)}
        at = clause.count(self._facts.schema)
        said = dict(clause.mentions)[at] if at is not None else None
        counts = [len(rows) for rows in (*self._in_context(aside), self._matching({}, aside))]
        if said and said.value not in map(str, counts):
            return [FactError("count", f"counts {said.text}, and {counts[0]} rows match")]
        return []

    @property
    def is_search(self) -> bool:
        return self._clause.is_search

    def check_rest(self, said: Mention, listed: Mapping[str, Set[int]]) -> list[FactError]:
        """Check "there are 8 more", after some of this search's rows."""
        readings = [*self._in_context(), *(self._matching(extra) for extra in (*self._by_type({}), {}))]
        named, key = listed[self._facts.name], self._facts.schema.key or ""
        counts = [len(rows - named) for rows in readings]
        # A name that several rows share may have stood for just one of them.
        most = [len(rows) - len({self._facts.cells[row].get(key) for row in rows & named}) for rows in readings]
        is_true = any(said.value in map(str, range(low, high + 1)) for low, high in zip(counts, most, strict=True))
        return [] if is_true else [FactError("count", f"counts {said.text} more, and there are {counts[0]}")]

    def check_total(self, said: Mention) -> list[FactError]:
        total = len(self._facts.rows)
        return (
            []
            if said.value == str(total)
            else [FactError("count", f"counts {said.text} in all, and there are {total}")]
        )

    def check_answers(self, clause: Clause, columns: Set[str]) -> list[FactError]:
        """Check the values that are offered for one of `columns`, among the rows that this claim describes."""
        held = {self._facts.cells[row].get(name) for row in self._matching({}) for name in columns}
        untrue = [mention for _, mention in clause.mentions if mention.value not in held]
        return [FactError("value", f'offers "{mention.text}", which no matching row has') for mention in untrue]

    def check_none(self, heard: Set[str]) -> list[FactError]:
        """`heard` is the words that the user has typed."""
        has_stray = any(stray.text.lower() in heard for stray in self._strays)
        if self._clause.is_search and (has_stray or self._has_foreign_condition(heard)):
            return []
        found = min(self._in_context(), key=len)
        found -= self._seen if self._clause.says_others else set()
        return [FactError("none", f"says that nothing matches, and {len(found)} rows do")] if found else []

    def check_count(self, at: int, listed: Set[int]) -> list[FactError]:
        """`listed` is the rows that have been named since the search was last counted."""
        said = dict(self._clause.mentions)[at]
        readings = self._in_context()
        if not self._clause.refers_to_wishes:
            readings += [self._matching(extra) for extra in (*self._by_type({}), {})]
        counts = [len(rows) for rows in readings]
        if self._clause.says_others:
            counts += [len(readings[0] - listed)]
            counts += [count for rows in readings for count in (len(rows - self._seen), len(rows) - 1)]
        if said.value not in map(str, counts):
            return [FactError("count", f"counts {said.text}, and {counts[0]} rows match")]
        return [] if self._either else self._unlisted(readings[0] or readings[-1])

    def check_some(self) -> list[FactError]:
        if strays := [FactError("invented", f'"{stray.text}" is not in the KB') for stray in self._strays]:
            return strays
        asked_for = self._facts.matching(self._wanted)
        if self._clause.says_all:
            untrue = [name for name, value in self._own.items() if not asked_for <= self._facts.matching({name: value})]
            return [FactError("value", f"says that all have the {name} {self._own[name]}") for name in untrue]
        # With nothing to be had as asked, the clause is about what else there is.
        rows = self._in_context()[0] if asked_for else self._matching({})
        if self._clause.says_several and len(rows) < 2:
            return [FactError("count", f"says that there are several, and {len(rows)} rows match")]
        if (self._own or self._exact) and not self._at_exact_times(rows):
            return [FactError("value", f"no matching row has {', '.join((self._own | self._exact).values())}")]
        return self._unlisted(rows)

    def singled_out(self) -> frozenset[int]:
        """The rows that a clause picks by their time, as in "there is one at 09:16"."""
        if not self._exact:
            return frozenset()
        return self._at_exact_times(self._in_context()[0]) or self._at_exact_times(self._matching({}))

    def mismatched(self) -> set[str]:
        """Columns that the clause has otherwise than the user; for "none", also those that the user left open."""
        unasked = self._own.keys() - self._wanted.keys() if self._clause.says_none(self._facts.schema) else set()
        sides = {name: "earlier" if direction(self._facts.slots[name]) == "to" else "later" for name in self._wanted}
        bounds = {
            name
            for name, time, side in self._bounds
            if name in sides and (time, side) != (canonical(self._wanted[name]), sides[name])
        }
        return (
            unasked
            | bounds
            | (self._either.keys() & self._wanted.keys())
            | {
                name
                for name, value in self._own.items()
                if name in self._wanted and not satisfies(self._facts.slots[name], value, canonical(self._wanted[name]))
            }
        )

    def _has_foreign_condition(self, heard: Set[str]) -> bool:
        """Whether it says back words of the user's that are like no cell of the table, so that no row meets them."""
        facts = self._facts
        names = " ".join(name for thing in (facts.schema, *facts.columns) for name in names_of(thing)).split()
        usual = {
            *FUNCTION_WORDS,
            *names,
            *(f"{name}s" for name in names),
            "sorry",
            "found",
            "called",
            "later",
            "earlier",
        }

        def is_unusual(piece: Piece) -> bool:
            return (
                isinstance(piece, str)
                and piece.isalpha()
                and piece in heard
                and piece not in usual
                and not directions_in(piece)
            )

        phrases = [" ".join(map(str, run)) for unusual, run in groupby(self._clause.pieces, is_unusual) if unusual]
        phrases += [
            mention.value for _, mention in self._clause.mentions if mention.kind in ("name", "value", "plural")
        ]
        cells = list({cell for row in facts.cells for cell in row.values()})
        parts = {word for cell in cells for word in cell.split()}
        return any(phrase not in parts and not get_close_matches(phrase, cells, cutoff=0.7) for phrase in phrases)

    def _in_context(self, aside: Set[str] = frozenset()) -> list[frozenset[int]]:
        """The rows meant, in each reading."""
        return [self._matching({**self._wanted, **extra}, aside) for extra in ({}, *self._by_type(self._wanted))]

    def _by_type(self, context: Constraints) -> list[Constraints]:
        """ "Hotels" may also mean those whose type is "hotel", which is a second reading."""
        facts = self._facts
        return [
            {column.name: facts.schema.label}
            for column in facts.searched
            if column.name not in {*context, *self._own} and self._by_label
            if facts.has(column, facts.schema.label)
        ]

    def _matching(self, context: Constraints, aside: Set[str] = frozenset()) -> frozenset[int]:
        """The rows that meet the clause's own conditions, and `context` in the other columns, but for those `aside`."""
        replaced = {*self._either, *(name for name, _, _ in self._bounds)}
        constraints = {name: value for name, value in context.items() if name not in replaced} | self._own
        rows = self._facts.matching({name: value for name, value in constraints.items() if name not in aside})
        cells = self._facts.cells
        for name in self._either.keys() - aside:
            rows = frozenset(row for row in rows if cells[row].get(name) in self._either[name])
        for name, time, side in self._bounds:
            if name not in aside:
                rows = frozenset(row for row in rows if is_on_side(cells[row].get(name), time, side))
        return rows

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
