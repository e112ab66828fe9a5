"""MultiWOZ's held-out user turns, labelled by what each one changes in the belief state."""

from pathlib import Path
from typing import Any

from graphtalk_model.corpora.multiwoz_files import DONT_CARE, Belief, exchanges, read_splits
from graphtalk_model.corpora.multiwoz_schema import column_name
from graphtalk_model.evaluation.closed_loop.mining import NO_PREFERENCE, HeldOut, UserTurn

TABLES = frozenset({"restaurant", "hotel", "attraction", "train", "taxi"})

_TABLE_WORDS = {
    "restaurant": r"restaurants?|(?:places?|somewhere) to (?:eat|dine)|dine|eat",
    "hotel": r"hotels?|(?:places?|somewhere) to stay|lodging|accommodations?|rooms?",
    "attraction": r"attractions?|(?:places?|somewhere) to (?:go|visit)|(?:things|something) to do",
    "train": r"trains?",
    "taxi": r"taxi|cab",
}
_COLUMN_WORDS = {
    "name": r"called|named|name",
    "food": r"(?:type|kind) of (?:food|cuisine)|(?:food|cuisine) type|food|cuisine",
    "area": r"area of town|area|(?:part|side) of (?:the )?(?:town|city)|side",
    "pricerange": r"price ?range|priced|prices?|pricing",
    "type": r"(?:attraction |hotel )?type(?: of (?:attraction|hotel))?|kind",
    "stars": r"star (?:rating|of)|stars?|rating|rated",
    "rating": r"reviews?",
    "parking": r"(?:free )?parking",
    "internet": r"(?:free )?(?:wi-?fi|internet)",
    "phone": r"(?:tele)?phone(?: number)?|contact number",
    "address": r"address",
    "postcode": r"post(?:al)? ?code|zip code",
    "entrance fee": r"(?:entrance|entry|admission) (?:fees?|price|cost)|fee",
    "trainID": r"train(?:'s)? (?:id|number)|id",
    "departure": r"departure (?:site|station|location)",
    "destination": r"destination",
    "day": r"day|date",
    "date": r"day|date",
    "leaveAt": r"departure time",
    "arriveBy": r"arrival time",
    "price": r"(?:ticket )?price|cost|fare",
    "duration": r"(?:total )?travel(?:ing)? time|duration",
    "people": r"people|persons?|guests|adults",
    "nights": r"nights?|days",
    "time": r"time",
    "car": r"car type|type of car",
}
_SYNONYMS = {
    "centre": ("center", "city centre", "city center", "town centre", "town center"),
    "cheap": ("inexpensive",),
    "moderate": ("moderately priced",),
    "guesthouse": ("guest house",),
    "nightclub": ("night club",),
    "swimmingpool": ("swimming pool",),
    "concerthall": ("concert hall",),
}
_LOCAL_WORDS = (
    r"\w*bridge|hospital|police|(?:north|south|east|west)(?:ern|side)|central|downtown|middle|london|airport|station"
    r"|budget|luxur\w+|upscale|fancy|pricey|affordable|high.end|mid|money|sports?|art|music|swim\w*|clubs?|pool|theaters?"
    r"|lunch|dinner|breakfast|located(?! in)|location|number|long|much|where|when|details|car"
    r"|departure|arrival|family|friends?|group|party(?! of)"
)


def read_multiwoz(data: Path, split: str) -> HeldOut:
    dialogues = [_user_turns(dialogue) for dialogue in read_splits(data)[split].values()]
    return HeldOut(dialogues, _TABLE_WORDS, _COLUMN_WORDS, _SYNONYMS, frozenset({"food", "type"}), _LOCAL_WORDS)


def _user_turns(dialogue: dict[str, Any]) -> list[UserTurn]:
    turns = []
    before: Belief = {}
    table = ""
    for exchange in exchanges(dialogue):
        news = dict(sorted(exchange.belief.items() - before.items()))
        begun = {domain for domain, _ in before}
        # Labels lag behind the text, so a turn that names a new table is about it even if no label says so yet.
        touched = [domain for domain, _ in news] or [name for name in sorted(TABLES - begun) if name in exchange.user]
        table = next((name for name in touched if name != table), table)
        values = {
            column_name(table, slot): NO_PREFERENCE if value == DONT_CARE else value
            for (domain, slot), value in news.items()
            if domain == table
        }
        changed = {column_name(*slot) for slot in news if slot[0] == table and before.get(slot, DONT_CARE) != DONT_CARE}
        requested = {column_name(table, slot) for slot in dialogue["goal"].get(table, {}).get("reqt", ())}
        opens = bool(touched) and table not in begun
        turns.append(UserTurn(exchange.user, table, values, frozenset(changed), frozenset(requested), opens))
        before = exchange.belief
    return turns
