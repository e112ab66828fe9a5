"""The details that a table's bookings take, and the form in which an action holds each."""

import re
from datetime import date, time

from msgspec import Struct

from graphtalk.dialogue.booking import Draft
from graphtalk.dialogue.reply import Details
from graphtalk.kb.schema import DetailKind, Kind, TableSchema

CONTACT_KINDS = (DetailKind.NAME, DetailKind.PHONE, DetailKind.EMAIL)
TEXT_KINDS = (*CONTACT_KINDS, DetailKind.NOTE)
_SERVICE_EARLIEST_HOUR = 6


class Slot(Struct, frozen=True):
    """A detail of a booking, or a column of a service with no rows."""

    name: str
    """Its key in an action's `details`."""
    kind: DetailKind | None
    """None for a place."""
    group: str
    """One of the slots that share this is enough, as with a taxi's time of leaving or of arriving."""
    earliest_hour: int = 0

    @property
    def asked_as(self) -> str:
        """What `Given.detail` and `Context.asked` call it."""
        return self.kind.value if self.kind and self.group == self.name else self.name


def slots_of(schema: TableSchema) -> list[Slot]:
    """In the order in which they are asked for."""
    columns = [
        Slot(column.name, DetailKind.TIME if column.kind is Kind.TIME else None, column.needed, _SERVICE_EARLIEST_HOUR)
        for column in schema.columns
        if schema.key is None and column.needed
    ]
    return columns + [Slot(detail.name, detail.kind, detail.name, detail.earliest_hour) for detail in schema.details]


def slot_for(schema: TableSchema, detail: str, details: Details | None = None) -> Slot | None:
    """The slot of this name, else of this kind. Of several of a kind, it is the one that `details` fills."""
    slots = slots_of(schema)
    matches = [slot for slot in slots if slot.name == detail] or [slot for slot in slots if slot.kind == detail]
    return next((slot for slot in matches if slot.name in (details or {})), matches[0] if matches else None)


def missing_slots(draft: Draft, schema: TableSchema) -> list[Slot]:
    """What must still be asked. A check needs only a day, and whatever was questioned."""
    slots = slots_of(schema)
    filled = {slot.group for slot in slots if slot.name in draft.details}
    missing: dict[str, Slot] = {}
    for slot in sorted(slots, key=lambda slot: slot.name not in draft.unclear):
        needed = draft.type == "book" or slot.name in draft.unclear
        if slot.group not in filled and (needed or (draft.type == "check" and slot.kind is DetailKind.DATE)):
            missing.setdefault(slot.group, slot)
    return list(missing.values())


def date_in(details: Details, schema: TableSchema) -> date | None:
    slot = slot_for(schema, DetailKind.DATE)
    return as_date(details.get(slot.name)) if slot else None


def time_in(details: Details, schema: TableSchema) -> time | None:
    slot = slot_for(schema, DetailKind.TIME, details)
    return as_time(details.get(slot.name)) if slot else None


def as_date(value: str | int | None) -> date | None:
    try:
        return date.fromisoformat(value) if isinstance(value, str) else None
    except ValueError:
        return None


def as_time(value: str | int | None) -> time | None:
    found = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::00)?", str(value))
    return time(int(found[1]), int(found[2])) if found else None


def normalized(slot: Slot, value: object) -> str | int | None:
    """A value that came from a program or as text, in the slot's form. None if it is not valid."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        return None
    text = " ".join(str(value).split())
    match slot.kind:
        case DetailKind.PEOPLE | DetailKind.NIGHTS:
            return int(text) if re.fullmatch("[1-9][0-9]{0,5}", text) else None
        case DetailKind.DATE:
            return day.isoformat() if (day := as_date(text)) else None
        case DetailKind.TIME:
            return f"{clock:%H:%M}" if (clock := as_time(text)) else None
        case DetailKind.PHONE:
            valid = bool(re.fullmatch(r"\+?[0-9 ()./-]{7,30}", text)) and 7 <= sum(map(str.isdigit, text)) <= 15
        case DetailKind.EMAIL:
            valid = len(text) <= 254 and bool(re.fullmatch(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+", text))
        case DetailKind.NAME:
            valid = len(text) <= 100 and any(map(str.isalpha, text)) and "@" not in text
        case DetailKind.NOTE | None:
            valid = len(text) <= 500 and any(map(str.isalnum, text))
    return text if valid else None
