"""Makes a test of a conversation that has taken place."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from graphtalk.dialogue.reply import Action
from graphtalk.testing.cases import Booking, Case, Step


def recorded_case(steps: Sequence[Step], actions: Iterable[Action], now: datetime) -> Case:
    """It expects the bookings that `actions` asked for, whatever their outcomes, since a test confirms them all."""
    standing: dict[str | None, Booking] = {}
    passed = []
    for number, action in enumerate(actions):
        booking = Booking(next((cell for cell in (action.item or {}).values() if cell.strip()), None), action.details)
        if action.type == "book":
            standing[action.id or str(number)] = booking
        elif action.type != "check" and action.booking_id in standing:
            passed.append(standing.pop(action.booking_id))
            if action.type == "change":
                standing[action.booking_id] = booking
    return Case(now=now, turns=list(steps), bookings=list(standing.values()), bookings_on_the_way=passed)
