"""MultiWOZ's train split: the turns whose change of belief state can be found, whole, in the user's words."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from graphtalk.dialogue.context import Context, Phase
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.nlu.labels import Intent, Mark, Role
from graphtalk_model.corpora.multiwoz_files import DONT_CARE, Belief, Exchange, exchanges, read_databases, read_splits
from graphtalk_model.labelling import multiwoz_cues as cues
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
    "concerthall": ("concert hall", "concert halls"),
    "multiple sports": ("sports",),
    "boat": ("boating",),
    "london kings cross": ("kings cross", "london king's cross"),
    "london liverpool street": ("liverpool street", "london liverpool"),
    "birmingham new street": ("birmingham",),
    "stansted airport": ("stansted",),
}
# The corpus has no acts, so a request is read from the words that ask for it.
_REQUESTS = {
    "phone": r"phone|telephone|contact (number|info)|(their|its) number|\bthe number\b(?! of)",
    "address": r"add?ress",
    "postcode": r"post ?code|postal code|zip",
    "entrance fee": r"entrance fee|admission|\bfee\b",
    "trainID": r"train id|train number",
    "duration": r"travel(l?ing)? time|duration|how long",
    "leaveAt": r"departure time|what time .*(leave|depart)",
    "arriveBy": r"arrival time|what time .*arrive",
    "price": r"price|cost|how much",
    "pricerange": r"price range",
    "area": r"\barea\b|part of town",
    "food": r"(type|kind) of food|food type|cuisine",
    "type": r"(attraction|hotel) type|(type|kind) of (attraction|hotel|place)|\b(the|its|what) type\b(?! of)",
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
_SAME = {
    Role.DATE: r"\b(the same|that same|same) (day|date)\b",
    Role.PEOPLE: r"\b(the )?same (group|number|amount|party)( of people)?\b|\b(the )?same people\b",
}
_PLACE = re.compile(
    r"\b(the|my) (hotel|restaurant|attraction|guest ?house|museum|college|park|(night)?club|theat(re|er))\b"
)
_UNLABELLED = re.compile(r"\d|(?<!to)(?<! )day\b|north|south|east|west|cent(re|er)\b|cheap|expensive|moderate|a guest")
_SHARED = {"area": r"same (area|part|side)", "pricerange": r"same price|same area and price", "day": r"same day"}
"""Conditions that point at another row. The reader finds these by their words, so they have no span."""
_NO_BOOKING = re.compile(r"n'?t (\w+ ){0,4}(book|reserv|ticket)|thank[^.?!,]*(book|reserv|ticket)")
_BETWEEN = re.compile(r"between|\b(two|both) (places|locations)|reservation|booking")
_NEGATION = re.compile(r"n't|\bnot\b|\bno\b")
_ASKS = {"people": r"how many (people|tickets|seats|guests)", "date": r"(what|which) day", "time": r"what time"}
_SAMPLES, _ROWS = 12, 90
_GOODBYES = 0.3
"""The share of them that is kept, since every dialogue ends with one."""


def examples(data: Path) -> Iterator[Example]:
    databases, chance = town_tables(read_databases(data)), random.Random(0)
    samples = [_sample(databases, chance) for _ in range(_SAMPLES)]
    names = {table: _names(databases.tables[table], columns.split(",")[0]) for table, columns in _COLUMNS.items()}
    for source, dialogue in read_splits(data)["train"].items():
        kb, before, context = chance.choice(samples), Belief(), Context()
        turns = exchanges(dialogue)
        for exchange, following in zip(turns, [*turns[1:], *turns[-1:]], strict=True):
            changed = Belief((slot, value) for slot, value in exchange.belief.items() if before.get(slot) != value)
            spoken_of = {table for table, cue in _TOPICS.items() if re.search(cue, exchange.user.lower())}
            tables = {table for table, _ in changed} or spoken_of
            if "taxi" in spoken_of and all(domain == "taxi" or slot == "name" for domain, slot in changed):
                tables = {"taxi"}
            table = min(tables) if tables else context.table
            if len(tables) <= 1 and table in _TOPICS:
                assert table is not None
                # A wizard often records a value a turn late.
                held = {
                    slot: value
                    for (domain, slot), value in (following.belief | exchange.belief).items()
                    if domain == table
                }
                if table in names and (named := names[table].search(exchange.user)):
                    held["name"] = named[0]
                example = _example(
                    exchange.user, held, {slot for domain, slot in changed if domain == table}, table, context
                )
                if example and (example.intent is not Intent.BYE or chance.random() < _GOODBYES):
                    yield replace(example, kb=kb, source=source)
            before, context = exchange.belief, _context(exchange, table)


def _names(table: Table, key: str) -> re.Pattern[str]:
    """Finds a row's name, which the belief state lacks where the wizard said it first."""
    names = sorted({row[key].removeprefix("the ") for row in table.rows} - {"place", "ask"}, key=len, reverse=True)
    return re.compile(
        r"\b(?:TR\d{4})\b" if key == "trainID" else rf"\b(?:{'|'.join(map(re.escape, names))})\b", re.IGNORECASE
    )


def town_tables(databases: KnowledgeBase) -> KnowledgeBase:
    """The columns that the corpus's users ask about, which are those that `town` knows. A "?" is an empty cell."""
    tables = {}
    for name, listed in _COLUMNS.items():
        columns, rows = listed.split(","), databases.tables[name].rows
        tables[name] = Table(columns, [{key: row[key] for key in columns if row.get(key, "?") != "?"} for row in rows])
    return KnowledgeBase(tables)


def _sample(town: KnowledgeBase, chance: random.Random) -> KnowledgeBase:
    tables = town.tables.items()
    return KnowledgeBase(
        {name: Table(it.columns, chance.sample(it.rows, min(_ROWS, len(it.rows)))) for name, it in tables}
    )


def _context(exchange: Exchange, table: str | None) -> Context:
    phase, asked = left_open(exchange.wizard, table)
    filtered = tuple(slot for domain, slot in exchange.belief if domain == table != "taxi")
    return Context(phase=phase, table=table, filtered=filtered, asked=asked, has_booking=any(exchange.booked.values()))


def left_open(response: str, table: str | None) -> tuple[Phase, str | None]:
    """The phase after a wizard's response, and what it asked for, from its words alone."""
    said = response.lower()
    asked = next((detail for detail, cue in _ASKS.items() if re.search(cue, said)), None)
    if "reference" in said or (table == "taxi" and re.search(r"\d{9}", said)):
        return Phase.BOOKED, None
    if table in ("train", "taxi") and asked != "people" and re.search(r"\b(where|when|what|destination)\b", said):
        phase = Phase.NARROWING if table == "train" else Phase.COLLECTING
        if re.search(r"where|destination|departure (site|location|station)", said):
            return phase, "departure" if re.search(r"depart|leav|from|pick", said) else "destination"
        return phase, "day" if table == "train" and re.search(r"\bday\b", said) else "leaveAt"
    if asked:
        return Phase.COLLECTING, asked
    if re.search(r"sorry|unfortunately|unsuccessful|unable", said):
        return Phase.COLLECTING if re.search(r"book|reserv|another (day|time)|shorter", said) else Phase.NO_MATCH, None
    return Phase.SHOWN, None


def _example(text: str, held: dict[str, str], changed: set[str], table: str, context: Context) -> Example | None:
    """`held` is the table's belief state, and `changed` the slots that this message set."""
    spans, marks, lowered = list[Span](), dict[str, Mark](), text.lower()
    is_check = table == context.table == "hotel" and bool(cues.ABOUT_IT.search(lowered))
    for flag, cue in _FLAGS.items() if table == "hotel" else ():
        if clause := re.search(rf"[^.,;?]*(?:{cue})[^.,;?]*", lowered):
            is_waived = cues.NEEDLESS.search(clause[0]) or cues.INDIFFERENT.search(clause[0])
            is_unclear = (_NEGATION.search(clause[0]) and not is_waived) or (held.get(flag) == "yes") == bool(is_waived)
            if is_unclear and (is_waived or not is_check):
                return None
            marks[flag] = Mark.DROP if is_waived else Mark.YES
    # Values that the user repeats are labelled too.
    for slot, value in sorted(held.items(), key=lambda item: -len(item[1])):
        if slot in _FLAGS or (value == DONT_CARE and slot not in changed):
            continue
        if value == DONT_CARE:
            if table != "taxi" and re.search(_REQUESTS.get(slot, "$^"), lowered):
                marks[slot] = Mark.DROP
        elif (slot, value) == ("type", "hotel") and not cues.STRICTLY.search(lowered):
            continue
        elif span := _span(text, table, slot, value, spans) or _reference(lowered, table, slot, spans):
            if _is_contradicted(lowered[: span.start].rstrip(), slot):
                return None
            if slot in changed or slot != "type" or not re.search(r"\b(th(e|at|is|ese|ose)) $", lowered[: span.start]):
                spans.append(span)
        elif slot in changed and slot != "name" and not _is_implied(lowered, table, slot):
            return None
    rest = "".join(" " if any(s.start <= at < s.end for s in spans) else letter for at, letter in enumerate(lowered))
    if _UNLABELLED.search(rest) or any(re.search(cue, rest) for flag, cue in _FLAGS.items() if flag not in marks):
        return None
    shared = {slot for slot, cue in _SHARED.items() if re.search(cue, rest) and (slot == "day") == (table == "train")}
    if ("same" in rest and not shared) or (table == "taxi" and _PLACE.search(rest) and not _BETWEEN.search(rest)):
        return None
    columns = _COLUMNS.get(table, "").split(",")
    stated = {*marks, *shared, *(span.column for span in spans if span.column)}
    is_indifferent = bool(cues.INDIFFERENT.search(rest))
    asked = tuple(
        column
        for column, cue in _REQUESTS.items()
        if column in columns and column not in stated and re.search(cue, cues.REFERENCE.sub("_", rest))
        if not ((stated or is_indifferent) and column in ("area", "pricerange", "food", "type", "stars"))
        if not (is_indifferent and column in ("leaveAt", "arriveBy"))
    )
    if is_check and marks and not spans and Mark.DROP not in marks.values():
        intents: tuple[Intent, ...] = (Intent.CHECK,)
    else:
        intents = _intents(rest, table, spans, bool(stated), asked, context)
    if not intents:
        return None
    return Example(text, intents[0], None, table, context, tuple(spans), asked, marks, also=intents[1:])


def _is_implied(text: str, table: str, slot: str) -> bool:
    """Whether the message points at the value, with words that the policy reads: "a taxi between the two"."""
    if table == "taxi":
        return bool((cues.IN_TIME if slot == "arriveBy" else cues.PLACES).search(text)) and slot != "leaveAt"
    return bool(re.search(_SHARED.get(slot, "$^"), text)) and (slot != "day" or table == "train")


def _is_contradicted(before: str, slot: str) -> bool:
    """Whether the words before a place or a time give it to the journey's other end."""
    end = (cues.TIME_END if slot in ("leaveAt", "arriveBy") else cues.PLACE_END).search(before)
    return slot in cues.ENDS and end is not None and not end[cues.ENDS[slot]]


def _reference(text: str, table: str, slot: str, taken: list[Span]) -> Span | None:
    """A value that is pointed at: "on the same day", or a taxi "from the hotel"."""
    if table == "taxi":
        for place in _PLACE.finditer(text) if slot in ("departure", "destination") else ():
            end = cues.PLACE_END.search(text[: place.start()].rstrip())
            if end and end[cues.ENDS[slot]] and find_span(text, place[0], taken) == place.span():
                return Span(*place.span(), Role.IS, slot)
    elif (role := _DETAILS.get(slot)) in _SAME and (table, slot) != ("train", "day"):
        assert role is not None
        return Span(*same.span(), role) if (same := re.search(_SAME[role], text)) else None
    return None


def _span(text: str, table: str, slot: str, value: str, taken: list[Span]) -> Span | None:
    forms = (value, *_SPELLINGS.get(value, ()), f"{value}s", value.removeprefix("0"), value.removeprefix("the "))
    places = (find_number(text, form, taken) if form.isdigit() else find_span(text, form, taken) for form in forms)
    if (place := _counted(text, slot, value, taken) or next(filter(None, places), None)) is None:
        return None
    others = (noun for other, noun in cues.COUNTED.items() if other != slot)
    if value.isdigit() and any(noun.match(text.lower(), place[1] + 1) for noun in others):
        return None
    if slot == "name":
        return Span(*place, Role.ROW)
    if slot in _DETAILS and (table, slot) != ("train", "day"):
        return Span(*place, _DETAILS[slot])
    bound = {"leaveAt": Role.MIN, "arriveBy": Role.MAX}.get(slot) if table == "train" else None
    return Span(*place, bound or Role.IS, slot)


def _counted(text: str, slot: str, value: str, taken: list[Span]) -> tuple[int, int] | None:
    """A number before its noun, which tells the two fours of "4 people and 4 nights" apart."""
    noun = cues.COUNTED.get(slot)
    found = re.search(rf"\b({re.escape(value)})[ -]{noun.pattern}", text.lower()) if noun else None
    return found.span(1) if found and not any(span.start <= found.start() < span.end for span in taken) else None


def _intents(
    rest: str, table: str, spans: list[Span], has_conditions: bool, asked: tuple[str, ...], context: Context
) -> tuple[Intent, ...]:
    roles = {span.role for span in spans}
    is_new_topic = context.table != table
    said = cues.REFERENCE.sub("", rest)
    books = cues.BOOK.search(said) and not (cues.NOT_BOOK.search(said) or _NO_BOOKING.search(said))
    if table == "taxi" and (spans or is_new_topic):
        return (Intent.BOOK, Intent.FIND) if is_new_topic else (Intent.GIVE, Intent.BOOK, Intent.FIND)
    if books and table not in ("attraction", "taxi"):
        if has_conditions:
            return (Intent.BOOK,) if Role.PEOPLE in roles else (Intent.BOOK, Intent.FIND)
        if asked and not roles - {Role.ROW}:
            return ()
        return (Intent.BOOK, Intent.GIVE) if roles - {Role.ROW} and Role.ROW not in roles else (Intent.BOOK,)
    if has_conditions:
        return (Intent.FIND,) if Role.ROW not in roles else ()
    if roles - {Role.ROW}:
        return (Intent.GIVE, Intent.BOOK, Intent.CHANGE)
    if roles or (asked and not is_new_topic):
        return (Intent.TELL,)
    if is_new_topic:
        return (Intent.FIND,) if not asked and re.search(_TOPICS[table], rest) else ()
    return _without_values(rest, context)


def _without_values(text: str, context: Context) -> tuple[Intent, ...]:
    if cues.REFERENCE.search(text):
        return (Intent.RECALL,) if context.phase is Phase.BOOKED else (Intent.BOOK, Intent.RECALL)
    if cues.LEAVE.search(text) and "?" not in text:
        return (Intent.BYE, Intent.THANKS, Intent.DECLINE) if cues.NO.match(text) else (Intent.BYE, Intent.THANKS)
    if cues.SUGGEST.search(text) and context.table != "taxi" and not cues.THANK.search(text):
        return (Intent.FIND,)
    return ()
