"""Schema-Guided Dialogue. Each dialogue's table is what its searches returned, and its context the system's acts."""

import json
import lzma
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from graphtalk.dialogue.context import Context, Phase
from graphtalk.kb import KnowledgeBase, Row, Table
from graphtalk.nlu.labels import Intent, Mark, Role
from graphtalk_model.labelling.example import Example, Span, find_number, find_span

# By service, a name for its table, and the slot that names a row.
_TABLES = {
    "Buses_1": ("buses", ""),
    "Buses_2": ("coaches", ""),
    "Events_1": ("events", "event_name"),
    "Events_2": ("whats on", "event_name"),
    "Flights_1": ("flights", ""),
    "Flights_2": ("flight schedule", ""),
    "Homes_1": ("apartments", "property_name"),
    "Hotels_1": ("hotels", "hotel_name"),
    "Hotels_2": ("houses", ""),
    "Hotels_3": ("accommodation", "hotel_name"),
    "Media_1": ("movies", "title"),
    "Movies_1": ("showings", "movie_name"),
    "Music_1": ("songs", "song_name"),
    "Music_2": ("tracks", "song_name"),
    "Restaurants_1": ("restaurants", "restaurant_name"),
    "Services_1": ("salons", "stylist_name"),
    "Services_2": ("dentists", "dentist_name"),
    "Services_3": ("doctors", "doctor_name"),
    "Travel_1": ("attractions", "attraction_name"),
}
_DETAILS = {
    Role.PEOPLE: "party_size travelers group_size passengers number_of_seats number_of_tickets number_of_adults",
    Role.DATE: "appointment_date visit_date check_in_date",
    Role.TIME: "appointment_time",
    Role.NIGHTS: "number_of_days",
    Role.UNTIL: "check_out_date",
}
_ROLES = {slot: role for role, slots in _DETAILS.items() for slot in slots.split()}
_UNLABELLED = {"number_of_rooms", "playback_device", "subtitles"}
_BOOKS = re.compile("Reserve|Book|Buy|Schedule")
_DIALOGUES_A_TABLE = 4
_ROWS_A_SEARCH = 4


@dataclass(frozen=True)
class _Service:
    name: str
    kb: KnowledgeBase

    @property
    def table(self) -> str:
        return _TABLES[self.name][0]


def examples(data: Path) -> Iterator[Example]:
    waiting: dict[str, list[list[Any]]] = {}
    with lzma.open(data / "sgd_full/train.jsonl.xz") as lines:
        for dialogue in map(json.loads, lines):
            for name in _TABLES.keys() & dialogue["services"]:
                waiting.setdefault(name, []).append(dialogue["turns"])
                if len(waiting[name]) == _DIALOGUES_A_TABLE:
                    yield from _examples(name, waiting.pop(name))


def _role(service: str, slot: str) -> Role | None:
    return Role(slot) if service == "Restaurants_1" and slot in ("date", "time") else _ROLES.get(slot)


def _examples(name: str, dialogues: list[list[Any]]) -> Iterator[Example]:
    rows: list[Row] = [
        {slot: cell for slot, cell in result.items() if not _role(name, slot) and slot not in _UNLABELLED}
        for turns in dialogues
        for turn in turns
        for frame in turn["frames"]
        if frame["service"] == name
        for result in frame.get("service_results", ())[:_ROWS_A_SEARCH]
    ]
    columns = list(dict.fromkeys(slot for row in rows for slot in row))
    rows = list({row.get(_TABLES[name][1]) or str(row): row for row in rows}.values())
    if len(rows) < 3:
        return
    service = _Service(name, KnowledgeBase({_TABLES[name][0]: Table(columns, rows)}))
    for turns in dialogues:
        context, filtered = Context(), tuple[str, ...]()
        for turn in turns:
            frame = turn["frames"][0]
            if len(turn["frames"]) > 1 or frame["service"] != name:
                context = Context()
            elif turn["speaker"] == "SYSTEM":
                context = _context(service, frame, context, filtered)
            else:
                if example := _example(service, turn["utterance"], frame, context):
                    yield example
                filtered = tuple(frame["state"]["slot_values"])


def _context(service: _Service, frame: Any, before: Context, filtered: tuple[str, ...]) -> Context:
    acts = {action["act"]: action["slot"] for action in reversed(frame["actions"])}
    phase, asked = Phase.SHOWN, None
    if "CONFIRM" in acts or ("NOTIFY_FAILURE" in acts and "OFFER" in acts):
        phase = Phase.PROPOSED
    elif "NOTIFY_SUCCESS" in acts:
        phase = Phase.BOOKED
    elif "NOTIFY_FAILURE" in acts:
        phase = Phase.NO_MATCH
    elif "REQUEST" in acts:
        role = _role(service.name, acts["REQUEST"])
        phase = Phase.COLLECTING if role else Phase.NARROWING
        asked = "nights" if role is Role.UNTIL else str(role or acts["REQUEST"])
    has_booking = before.has_booking or phase is Phase.BOOKED
    return Context(phase=phase, table=service.table, filtered=filtered, asked=asked, has_booking=has_booking)


def _example(service: _Service, text: str, frame: Any, context: Context) -> Example | None:
    example: Example | None = Example(text, Intent.FIND, service.kb, service.table, context, source=service.name)
    table = service.kb.tables[service.table]
    informs = [action for action in frame["actions"] if action["slot"] not in ("", "intent") and action["values"]]
    marked = {slot["slot"]: (slot["start"], slot["exclusive_end"]) for slot in frame["slots"] if "start" in slot}
    for action in sorted(informs, key=lambda action: action["slot"] not in marked):
        example = example and _with_value(example, service, action, marked.get(action["slot"]))
    asked = [action["slot"] for action in frame["actions"] if action["act"] == "REQUEST"]
    if example is None or not set(table.columns).issuperset(asked):
        return None
    acts = {action["act"] for action in frame["actions"]}
    if asked:
        flags = [slot for slot in asked if any(row.get(slot) in ("True", "False") for row in table.rows)]
        others = tuple(slot for slot in asked if slot not in flags)
        marks = dict.fromkeys(flags, Mark.YES)
        intent = Intent.CHECK if flags else Intent.TELL
        return None if informs else replace(example, intent=intent, asked=others, marks=marks)
    intents = _intents(example, acts, frame["state"]["active_intent"], context)
    return replace(example, intent=intents[0], also=intents[1:], declines="NEGATE" in acts) if intents else None


def _with_value(example: Example, service: _Service, action: Any, place: tuple[int, int] | None) -> Example | None:
    slot, said, value = action["slot"], action["values"][0], action["canonical_values"][0]
    if slot in _UNLABELLED:
        return example if slot == "number_of_rooms" else None
    role = _role(service.name, slot) or (Role.ROW if slot == _TABLES[service.name][1] else Role.IS)
    if role is Role.IS and slot not in service.kb.tables[service.table].columns:
        return None
    if mark := {"True": Mark.YES, "False": Mark.NO, "dontcare": Mark.DROP}.get(said):
        return replace(example, marks={**example.marks, slot: mark}) if role is Role.IS else None
    place = place or (find_number if said.isdigit() else find_span)(example.text, said, example.spans)
    if place is None:
        return None
    span = Span(*place, role, slot, value) if role is Role.IS else Span(*place, role)
    return replace(example, spans=(*example.spans, span))


def _intents(example: Example, acts: set[str], active: str, context: Context) -> tuple[Intent, ...]:
    roles = {span.role for span in example.spans}
    has_conditions = Role.IS in roles or bool(example.marks)
    if active.startswith(("Play", "Get")):
        return ()
    if _BOOKS.match(active) and acts & {"INFORM_INTENT", "AFFIRM_INTENT"}:
        return (Intent.BOOK,) if "INFORM_INTENT" in acts else (Intent.BOOK, Intent.GIVE if roles else Intent.AGREE)
    if _BOOKS.match(active) and "INFORM" in acts:
        if has_conditions or Role.ROW in roles:
            return Intent.BOOK, Intent.GIVE, Intent.FIND
        return (Intent.GIVE, Intent.CHANGE) if context.phase is Phase.PROPOSED else (Intent.GIVE, Intent.BOOK)
    if has_conditions or ("INFORM_INTENT" in acts and Role.ROW not in roles):
        return Intent.FIND, Intent.LIST
    if roles:
        return ()
    if "REQUEST_ALTS" in acts:
        return (Intent.MORE,)
    if "AFFIRM" in acts and context.phase is Phase.PROPOSED:
        return (Intent.AGREE,)
    if acts & {"NEGATE", "NEGATE_INTENT"}:
        return (Intent.DECLINE,) if context.phase is Phase.PROPOSED else (Intent.DECLINE, Intent.THANKS, Intent.BYE)
    if acts & {"THANK_YOU", "GOODBYE"}:
        return Intent.THANKS, Intent.BYE
    return (Intent.AGREE, Intent.THANKS) if acts == {"SELECT"} else ()
