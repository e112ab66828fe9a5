"""Completes a header that leans on its cells for its sense: "Adult" above prices is the adult price."""

import re
from collections.abc import Collection

from graphtalk.kb.quantities import CURRENCIES, dimension
from graphtalk.kb.schema import Kind
from graphtalk.text.english import word_set

_SUMS = word_set(
    "price prices cost costs fee fees fare fares rent rental rate rates deposit salary wage wages pay payment charge "
    "charges tuition budget admission entry bond spend dues subs subscription premium excess deductible retainer "
    "donation value worth amount total balance limit cap income revenue earnings winnings profit profits sales assets "
    "gross prize purse money tax discount saving savings supplement corkage commission bonus allowance fine credit "
    "debt loan turnover gdp rrp msrp postage shipping fund funding grant expenses pension refund order labour labor "
    "poa"
)
_LANDMARKS = "beach|station|pub|shops|centre|center|airport|lift|lifts|lake|sea|tube|metro|slopes|campus|school"
_NOUNS = {
    Kind.TEXT: {"from": "origin", "to": "destination", "where": "location", "based": "location"},
    Kind.TIME: {
        **dict.fromkeys(("from", "begin"), "start time"),
        **dict.fromkeys(("to", "until"), "end time"),
        **dict.fromkeys(("arrive", "gets in", "ETA"), "arrival time"),
        **dict.fromkeys(("depart", "leave"), "departure time"),
        **dict.fromkeys(("back at", "return"), "return time"),
        **dict.fromkeys(("open", "doors", "gates"), "opening time"),
        "close": "closing time",
        "check out": "check-out time",
        "check in": "check-in time",
    },
    Kind.DATE: {"from": "start date", "to": "end date", "until": "end date", "best before": "best-before date"},
    Kind.HOURS: {
        **dict.fromkeys(("open", "when"), "opening hours"),
        **dict.fromkeys(("available", "bookable"), "availability"),
        "days in": "working days",
    },
    Kind.QUANTITY: {
        **dict.fromkeys(("age from", "ages from", "from age", "youngest"), "minimum age"),
        **dict.fromkeys(("age to", "to age", "up to age", "oldest"), "maximum age"),
        **dict.fromkeys(("since", "circa"), "year"),
        "every": "interval",
        "available": "number available",
        "days long": "days",
        "star": "star rating",
    },
}
_ANY_KIND = {"for": "suitable for", "who for": "suitable for", "pay by": "payment methods", "meet at": "meeting point"}
_PRICES = {"each": "price", "now": "price", "was": "previous price", "buy": "price"}


def complete_label(label: str, kind: Kind, unit: str, cells: Collection[str]) -> str:
    if kind is Kind.FLAG:
        return label
    if noun := _NOUNS.get(kind, {}).get(label) or _ANY_KIND.get(label):
        return noun
    match kind:
        case Kind.QUANTITY if unit in CURRENCIES:
            return _price(label)
        case Kind.QUANTITY:
            return _measure(label, unit, cells)
        case Kind.TIME | Kind.DATE:
            return _moment(label, kind)
        case Kind.CONTACT if label.endswith(("phone", "mobile")):
            return f"{label} number"
    return label


def _price(label: str) -> str:
    if label.endswith(" from"):
        return "starting " + _price(label.rpartition(" ")[0])
    words = label.lower().split()
    if _SUMS.intersection(words) or words[-1] in ("to", "at", "for") or label.isupper():
        return label
    what, per, period = f" {label}".partition(" per ")
    return _PRICES.get(label) or f"{what} price{per}{period}".strip()


def _measure(label: str, unit: str, cells: Collection[str]) -> str:
    if re.fullmatch(r"[a-z]+ed|built", label) and all(re.fullmatch(r"(?:1[5-9]|20)\d\d", cell) for cell in cells):
        return f"year {label}"
    if re.fullmatch(r"[a-z]{2,}[^e]ed|hung", label) and (not unit or dimension(unit) == "time"):
        return f"{'time' if unit else 'amount'} {label}"
    if found := re.fullmatch(r"(m(?:ax|in)imum) ([a-z]+[^su]s|people|children)", label):
        return f"{found[1]} number of {found[2]}"
    if (found := re.fullmatch(rf"to (\w+)|({_LANDMARKS})", label)) and dimension(unit) in ("length", "time"):
        return f"{'time' if dimension(unit) == 'time' else 'distance'} to the {found[1] or found[2]}"
    if label in ("up", "down") and dimension(unit) == "bandwidth":
        return f"{label}load speed"
    if label == "total" and dimension(unit) == "length":
        return "total distance"
    if label in ("journey", "trip", "drive", "crossing", "transfer", "steep", "warm-up", "waiting", "cooking"):
        return f"{label} time" if dimension(unit) == "time" else label
    return re.sub(rf"\b(to|from) ({_LANDMARKS})$", r"\1 the \2", label)


def _moment(label: str, kind: Kind) -> str:
    """ "Order by" is the latest order time. "Available from" and "starts at" can be said as they are."""
    found = re.fullmatch(r"(.+) (from|after|by|until)", label)
    if not found or found[1].endswith(("ed", "able", "s", "valid", "due", "open", "ready")):
        return label
    event = {"arrive": "arrival", "drop off": "drop-off", "check in": "check-in"}.get(found[1], found[1])
    if found[2] == "until":
        return f"{event} end {kind}"
    return f"{'latest' if found[2] == 'by' else 'earliest'} {event} {kind}"
