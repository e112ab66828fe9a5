"""Makes a test of a conversation that has taken place."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from graphtalk.dialogue.reply import Action
from graphtalk.testing.booking_checks import follow_bookings
from graphtalk.testing.cases import Booking, Case, Step


def recorded_case(steps: Sequence[Step], actions: Iterable[Action], now: datetime) -> Case:
    """It expects the bookings that `actions` asked for, whatever their outcomes, since a test confirms them all."""
    standing, superseded = ([*map(_expected, found)] for found in follow_bookings(actions))
    return Case(now=now, turns=list(steps), bookings=standing, bookings_on_the_way=superseded)


def _expected(action: Action) -> Booking:
    return Booking(next((cell for cell in (action.item or {}).values() if cell.strip()), None), action.details)
