"""Decides whether a user got what they came for."""

from datetime import date
from typing import NamedTuple

from graphtalk.dialogue.reply import Action
from graphtalk.text.english import WEEKDAYS
from graphtalk_model.evaluation.closed_loop.acts import Wishes
from graphtalk_model.evaluation.closed_loop.judge import NO_ROW, Record
from graphtalk_model.evaluation.closed_loop.wording import canonical
from graphtalk_model.evaluation.closed_loop.world import Facts, World


class Failure(NamedTuple):
    cause: str
    detail: str


def wrong_bookings(record: Record, world: World, today: date) -> Failure | None:
    """A booking that was made, or may have been, and is not what the user asked for."""
    for facts in world.tables.values():
        made = _made(record, facts)
        wishes = record.wishes.get(facts.name)
        if not made:
            continue
        if wishes is None or wishes.details is None:
            return Failure("unwanted booking", f"{facts.name} was booked unasked")
        if len(made) > 1:
            return Failure("booked twice", f"{facts.name} was booked {len(made)} times")
        if _details(made[0], facts, today) != {name: canonical(value) for name, value in wishes.details.items()}:
            return Failure("wrong booking details", f"wanted {dict(wishes.details)}, booked {made[0].details}")
    return None


def unmet_wishes(record: Record, world: World, tables: list[str]) -> Failure | None:
    failures = (_unmet(record, world.tables[table], record.wishes[table]) for table in tables)
    return next(filter(None, failures), None)


def _unmet(record: Record, facts: Facts, wishes: Wishes) -> Failure | None:
    rows = frozenset({NO_ROW})
    if facts.rows:
        offered = record.offered.get(facts.name)
        if not offered:
            return Failure("no offer", f"no {facts.name} was offered")
        rows = (offered & facts.matching(wishes.constraints)) - wishes.rejected
        if not rows:
            return Failure("wrong row", f"wanted {dict(wishes.constraints)}, got {facts.rows[min(offered)]}")
    if wishes.details is not None:
        made = _made(record, facts)
        if not made:
            return Failure("not booked", f"no {facts.name} was booked")
        if facts.rows:
            rows &= {made[0].row}
        if not rows:
            return Failure("wrong row booked", f"booked {made[0].item}")
        if made[0].status == "confirmed" and canonical(made[0].reference or "") not in record.references:
            return Failure("reference not told", f"it was {made[0].reference}")
    untold = min((set(wishes.questions) - record.told[facts.name, row] for row in rows), key=len)
    return Failure("fact not told rightly", ", ".join(sorted(untold))) if untold else None


def _made(record: Record, facts: Facts) -> list[Action]:
    actions = [action for action in record.actions if action.table == facts.name]
    return [action for action in actions if action.status in ("confirmed", "unknown")]


def _details(action: Action, facts: Facts, today: date) -> dict[str, str]:
    """An action's details as a user would give them: a date in the coming week is its weekday.

    The date of a journey is left out where the user gives none, unless it is not a day on which the row runs.
    """
    details = {name: canonical(str(value)) for name, value in action.details.items()}
    coming = (date.fromordinal(today.toordinal() + days) for days in range(8))
    weekdays = {canonical(day.isoformat()): WEEKDAYS[day.weekday()] for day in coming}
    details = {name: weekdays.get(value, value) for name, value in details.items()}
    if "date" in details and "date" not in facts.slots:
        cells = facts.cells[action.row] if action.row is not None else {}
        if all(cells.get(column.name) == details["date"] for column in facts.columns if column.kind == "weekday"):
            del details["date"]
    return details
