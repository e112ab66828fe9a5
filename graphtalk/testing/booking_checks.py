"""The checks on what a whole conversation booked."""

from collections.abc import Iterable, Iterator, Sequence

from graphtalk.dialogue.reply import Action, Details
from graphtalk.testing.cases import Booking, Case
from graphtalk.testing.phrases import plain


def follow_bookings(actions: Iterable[Action]) -> tuple[list[Action], list[Action]]:
    """The bookings that stand if all of `actions` are carried out, and those that were changed or cancelled."""
    standing: dict[str, Action] = {}
    superseded: list[Action] = []
    for number, action in enumerate(actions):
        if action.type == "book":
            standing[action.id or str(number)] = action
        elif action.type != "check" and action.booking_id in standing:
            superseded.append(standing.pop(action.booking_id))
            if action.type == "change":
                standing[action.booking_id] = action
    return list(standing.values()), superseded


def check_bookings(case: Case, actions: Iterable[Action]) -> Iterator[str]:
    """Yields what was expected, where that does not hold."""
    standing, superseded = follow_bookings(action for action in actions if action.status == "confirmed")
    if case.may_ask and not standing and not superseded:
        return
    yield from _compare(case.bookings, standing, "at the end")
    yield from _compare(case.bookings_on_the_way, superseded, "on the way")


def _compare(expected: Sequence[Booking], made: Sequence[Action], when: str) -> Iterator[str]:
    pairs: dict[int, Booking] = {}

    def pair(booking: Booking, tried: set[int]) -> bool:
        """Bipartite matching, since a booking with few details may fit several actions."""
        for at, action in enumerate(made):
            if at not in tried and _fits(booking, action):
                tried.add(at)
                if at not in pairs or pair(pairs[at], tried):
                    pairs[at] = booking
                    return True
        return False

    for booking in expected:
        if not pair(booking, set()):
            yield f"a booking {when}: {_describe(booking.item, booking.details)}"
    for at, action in enumerate(made):
        if at not in pairs:
            item = " / ".join(list((action.item or {}).values())[:2]) or action.table
            yield f"no such booking {when}: {_describe(item, action.details)}"


def _fits(booking: Booking, action: Action) -> bool:
    has_item = booking.item is None or plain(booking.item) in map(plain, (action.item or {}).values())
    return has_item and all(
        name in action.details and plain(str(action.details[name])) == plain(str(value))
        for name, value in booking.details.items()
    )


def _describe(item: str | None, details: Details) -> str:
    return ", ".join([item or "anything", *(f"{name} {value}" for name, value in details.items())])
