"""From what a user wants to the conditions of a lookup, and from those to the `where` of a reply."""

from collections.abc import Sequence

from graphtalk.dialogue.reply import Where
from graphtalk.seq2seq.index import Condition, TableIndex
from graphtalk.seq2seq.schema import Column, TableSchema

Wants = dict[str, dict[str, str]]


def conditions_for(index: TableIndex, wants: Wants) -> tuple[Condition, ...]:
    """The strictest reading that something matches: a `like` gives way, and everything gives way to a name."""
    given = [(c.name, op, value) for c in index.schema.columns for op, value in wants.get(c.name, {}).items()]
    firm = tuple(condition for condition in given if condition[1] in ("is", "min", "max"))
    strict = tuple((name, "is" if op == "like" else op, value) for name, op, value in given if op != "any")
    named = tuple(condition for condition in firm if condition[0] == index.schema.key)
    for conditions in (strict, firm):
        if len(index.find(conditions)):
            return conditions
    return named or firm


def without_clashes(table: TableSchema, kept: Wants, given: Wants) -> Wants:
    """ "Arrive by 8" replaces an earlier "leave after 9", since both cannot hold."""
    limits = [ops for name, ops in given.items() if is_time(table.slot(name))]
    return {
        name: old
        for name, old in kept.items()
        if not (is_time(table.slot(name)) and any(_is_after(old, new) or _is_after(new, old) for new in limits))
    }


def _is_after(first: dict[str, str], second: dict[str, str]) -> bool:
    return "min" in first and "max" in second and first["min"] >= second["max"]


def where(table: TableSchema, conditions: Sequence[Condition]) -> Where:
    found: Where = {}
    for name, op, value in conditions:
        limits = found.get(name)
        if op == "is":
            found[name] = value.lower()
        else:
            limit = value if is_time(table.slot(name)) else int(value) if value.isdecimal() else float(value)
            found[name] = {**(limits if isinstance(limits, dict) else {}), op: limit}
    return found


def is_time(column: Column | None) -> bool:
    return column is not None and column.kind == "time"
