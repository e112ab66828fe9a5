"""MultiWOZ's train split: the turns whose change of belief state can be found, whole, in the user's words."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from graphtalk.dialogue.context import Context, Phase
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.nlu.labels import Intent, Mark, Role
from graphtalk_model.corpora.multiwoz_files import (
    DONT_CARE,
    Belief,
    Exchange,
    exchanges,
    read_databases,
    read_splits,
)
from graphtalk_model.labelling.example import Example, Span, find_number, find_span

_COLUMNS = {
    "restaurant": "name,food,area,pricerange,phone,address,postcode",
    "hotel": "name,type,area,pricerange,stars,parking,internet,phone,address,postcode",
    "attraction": "name,type,area,entrance fee,phone,address,postcode",
    "train": "trainID,departure,destination,day,leaveAt,arriveBy,price,duration",
}
_DETAILS = {"people": Role.PEOPLE, "day": Role.DATE, "time": Role.TIME, "stay": Role.NIGHTS}
_SPELLINGS = {
    "centre": ("center", "central", "downtown"),
    "moderate": ("moderately priced", "moderately", "mid-range"),
    "cheap": ("cheaply", "inexpensive"),
    "expensive": ("expensively", "upscale", "high end"),
    "guesthouse": ("guest house", "guesthouses"),
    "swimmingpool": ("swimming pool", "pool"),
    "nightclub": ("night club", "nightclubs"),
    "theatre": ("theater",),
}
# The corpus has no acts, so a request is read from the words that ask for it.
_REQUESTS = {
    "phone": r"phone|telephone|contact number",
    "address": r"address",
    "postcode": r"post ?code|postal code|zip",
    "entrance fee": r"entrance fee|admission|\bfee\b",
    "trainID": r"train id|train number",
    "duration": r"travel time|duration|how long",
    "leaveAt": r"departure time|what time .*(leave|depart)",
    "arriveBy": r"arrival time|what time .*arrive",
    "price": r"price|cost|how much",
    "pricerange": r"price range",
    "area": r"\barea\b|part of town",
    "food": r"(type|kind) of food|food type|cuisine",
    "type": r"(attraction|hotel) type|type of (attraction|hotel)",
    "stars": r"how many stars|star rating",
}
_FLAGS = {"parking": r"parking", "internet": r"wi-?fi|internet"}
_TOPICS = {
    "restaurant": r"restaurant|to eat|dine",
    "hotel": r"hotel|to stay|guest ?house",
    "attraction": r"attraction|places? to go",
    "train": r"train",
    "taxi": r"taxi|\bcab\b",
}
_BOOKS = re.compile(r"\b(book|reserve|reservations?|tickets?|booking)\b")
_ASKS = {"people": r"how many (people|tickets|seats|guests)", "date": r"(what|which) day", "time": r"what time"}
_SAMPLES, _ROWS = 12, 90


def examples(data: Path) -> Iterator[Example]:
    databases, chance = read_databases(data), random.Random(0)
    samples = [_sample(databases, chance) for _ in range(_SAMPLES)]
    for source, dialogue in read_splits(data)["train"].items():
        kb, before, context = chance.choice(samples), Belief(), Context()
        for exchange in exchanges(dialogue):
            changed = {slot: value for slot, value in exchange.belief.items() if before.get(slot) != value}
            tables = {table for table, _ in changed}
            tables = tables or {table for table, cue in _TOPICS.items() if re.search(cue, exchange.user.lower())}
            table = min(tables) if tables else context.table
            if len(tables) <= 1 and table in _TOPICS:
                assert table is not None
                if example := _example(exchange, changed, table, kb, context, source):
                    yield example
            before, context = exchange.belief, _context(exchange, table)


def _sample(databases: KnowledgeBase, chance: random.Random) -> KnowledgeBase:
    tables = {}
    for name, listed in _COLUMNS.items():
        columns, rows = listed.split(","), databases.tables[name].rows
        chosen = chance.sample(rows, min(_ROWS, len(rows)))
        tables[name] = Table(
            columns, [{key: row[key] for key in columns if row.get(key, "?") != "?"} for row in chosen]
        )
    return KnowledgeBase(tables)


def _context(exchange: Exchange, table: str | None) -> Context:
    said = exchange.wizard.lower()
    filtered = tuple(slot for domain, slot in exchange.belief if domain == table)
    asked = next((detail for detail, cue in _ASKS.items() if re.search(cue, said)), None)
    phase = Phase.SHOWN
    if "reference" in said:
        phase, asked = Phase.BOOKED, None
    elif table in ("train", "taxi") and asked != "people" and re.search(r"\b(where|when|what)\b", said):
        phase = Phase.NARROWING
        leaves = re.search(r"depart|leav|from|pick", said)
        asked = (
            ("departure" if leaves else "destination") if "where" in said else "day" if asked == "date" else "leaveAt"
        )
    elif asked:
        phase = Phase.COLLECTING
    elif re.search(r"sorry|unfortunately", said):
        phase = Phase.NO_MATCH
    return Context(phase=phase, table=table, filtered=filtered, asked=asked, has_booking=any(exchange.booked.values()))


def _example(
    exchange: Exchange, changed: Belief, table: str, kb: KnowledgeBase, context: Context, source: str
) -> Example | None:
    text, spans, marks = exchange.user, list[Span](), dict[str, Mark]()
    lowered = text.lower()
    held = {slot: value for slot, value in exchange.belief.items() if slot[0] == table}
    # Values that the user repeats are labelled too.
    for (_, slot), value in sorted(held.items(), key=lambda item: -len(item[1])):
        is_new = (table, slot) in changed
        if slot in _FLAGS and re.search(_FLAGS[slot], lowered):
            is_plain = value == "yes" and not re.search(r"n't|\bnot\b|\bno\b", lowered)
            if not is_plain and (value == "yes" or not is_new):
                return None
            marks[slot] = Mark.YES if is_plain else Mark.DROP
        elif value == DONT_CARE and is_new:
            if not re.search(_REQUESTS.get(slot, "$^"), lowered):
                return None
            marks[slot] = Mark.DROP
        elif (slot, value) != ("type", "hotel") and (span := _span(text, table, slot, value, spans)):
            spans.append(span)
        elif is_new and slot != "name" and (slot, value) != ("type", "hotel"):
            return None
    rest = "".join(" " if any(s.start <= at < s.end for s in spans) else letter for at, letter in enumerate(lowered))
    if re.search(r"\d|day\b|north|south|east|west|cent(re|er)|cheap|expensive|moderate|same|reference", rest):
        return None
    if any(re.search(cue, rest) for flag, cue in _FLAGS.items() if flag not in marks):
        return None
    columns = _COLUMNS.get(table, "").split(",")
    has_conditions = bool(marks) or any(span.column for span in spans)
    asked = tuple(
        column
        for column, cue in _REQUESTS.items()
        if column in columns and re.search(cue, rest)
        if not (has_conditions and column in ("area", "pricerange", "food", "type", "stars", "leaveAt", "arriveBy"))
    )
    intents = _intents(rest, table, spans, has_conditions, asked, context)
    if not intents:
        return None
    return Example(text, intents[0], kb, table, context, tuple(spans), asked, marks, also=intents[1:], source=source)


def _span(text: str, table: str, slot: str, value: str, taken: list[Span]) -> Span | None:
    forms = (value, *_SPELLINGS.get(value, ()), f"{value}s", value.removeprefix("0"), value.removeprefix("the "))
    places = (find_number(text, form, taken) if form.isdigit() else find_span(text, form, taken) for form in forms)
    if (place := next(filter(None, places), None)) is None:
        return None
    if slot == "name":
        return Span(*place, Role.ROW)
    if slot in _DETAILS and (table, slot) != ("train", "day"):
        return Span(*place, _DETAILS[slot])
    bound = {"leaveAt": Role.MIN, "arriveBy": Role.MAX}.get(slot) if table == "train" else None
    return Span(*place, bound or Role.IS, slot)


def _intents(
    rest: str, table: str, spans: list[Span], has_conditions: bool, asked: tuple[str, ...], context: Context
) -> tuple[Intent, ...]:
    roles = {span.role for span in spans}
    is_new_topic = context.table != table
    if table == "taxi":
        return (Intent.BOOK, Intent.FIND, Intent.GIVE) if spans or is_new_topic else ()
    if _BOOKS.search(rest):
        if asked or re.search(r"n't|\bnot\b|\bno\b", rest):
            return ()
        return (Intent.BOOK, Intent.FIND) if has_conditions else (Intent.BOOK, Intent.GIVE) if roles else ()
    if has_conditions:
        return (Intent.FIND,) if Role.ROW not in roles else ()
    if roles - {Role.ROW}:
        return () if asked else (Intent.GIVE, Intent.BOOK, Intent.CHANGE)
    if roles or (asked and not is_new_topic):
        return (Intent.TELL,) if roles or not re.search(r"matter|care|prefer|any|pick|choose|recommend", rest) else ()
    return (Intent.FIND,) if is_new_topic and not asked and re.search(_TOPICS[table], rest) else ()
