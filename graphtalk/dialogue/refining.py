"""Which earlier conditions still hold when a message adds its own, and which to give up when nothing matches."""

from collections.abc import Callable, Sequence

from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Kind, TableSchema
from graphtalk.query.execution import run
from graphtalk.query.filters import AnyOf, Compare, Filter, Not, Op, column_of

LOWER_BOUNDS = (Op.MIN, Op.ABOVE)
UPPER_BOUNDS = (Op.MAX, Op.BELOW)


def comparisons(condition: Filter) -> tuple[Compare, ...]:
    match condition:
        case Compare():
            return (condition,)
        case AnyOf():
            return condition.options
        case Not():
            return comparisons(condition.inner)


def applicable(schema: TableSchema, filters: Sequence[Filter]) -> tuple[Filter, ...]:
    """Stored conditions that this version of the table can still be searched by."""

    def usable(compare: Compare) -> bool:
        column = schema.column(compare.column)
        if column is None or compare.op is Op.FILLED:
            return column is not None
        return column.kind in (Kind.QUANTITY, Kind.TEXT) or isinstance(compare.value, str)

    return tuple(condition for condition in filters if all(map(usable, comparisons(condition))))


def refine(
    schema: TableSchema, old: Sequence[Filter], new: Sequence[Filter], dropped: Sequence[str] = ()
) -> tuple[Filter, ...]:
    """The earlier conditions that the new ones leave standing, and then the new ones."""
    kept = [
        earlier
        for earlier in applicable(schema, old)
        if column_of(earlier) not in dropped
        and not (new and column_of(earlier) == schema.key)
        and not any(_replaces(later, earlier) for later in new)
    ]
    return tuple(dict.fromkeys([*kept, *new]))


def _replaces(later: Filter, earlier: Filter) -> bool:
    if column_of(later) != column_of(earlier):
        return False
    match later, earlier:
        case Not(), Not():
            return False
        case Not(), _:
            return set(comparisons(earlier)) <= set(comparisons(later))
        case Compare(), Compare() if later.op in LOWER_BOUNDS and earlier.op in UPPER_BOUNDS:
            return not _below(later.value, earlier.value)
        case Compare(), Compare() if later.op in UPPER_BOUNDS and earlier.op in LOWER_BOUNDS:
            return not _below(earlier.value, later.value)
    return True


def _below(low: str | float, high: str | float) -> bool:
    """Whether two bounds leave a range. Times and dates sort as text; a scale's levels do not, and make none."""
    if isinstance(low, str) and isinstance(high, str):
        return low[:1].isdigit() and low < high
    return not isinstance(low, str) and not isinstance(high, str) and low < high


def relax(
    index: TableIndex, filters: Sequence[Filter], new: Sequence[Filter], firm: Sequence[Filter] = ()
) -> tuple[Filter, ...]:
    """The conditions to give up so that something matches: earlier ones before `new` ones, and never `firm` ones.

    Among single columns it takes the one that leaves the fewest rows, since those are nearest to what was asked.
    """

    def matches(without: Sequence[Filter]) -> int:
        return len(run(index, [condition for condition in filters if condition not in without]))

    def columns(among: Callable[[Filter], bool]) -> list[tuple[Filter, ...]]:
        loose = [condition for condition in filters if among(condition) and condition not in firm]
        names = dict.fromkeys(map(column_of, loose))
        return [tuple(condition for condition in loose if column_of(condition) == name) for name in names]

    earlier, latest = columns(lambda each: each not in new), columns(lambda each: each in new)
    for choices in (earlier, [sum(earlier, ())], latest):
        counted = [(count, place) for place, choice in enumerate(choices) if choice and (count := matches(choice))]
        if counted:
            return choices[min(counted)[1]]
    give_up = sum(latest + earlier, ())
    for choice in latest + earlier:
        fewer = tuple(condition for condition in give_up if condition not in choice)
        if matches(fewer):
            give_up = fewer
    return give_up if matches(give_up) else ()
