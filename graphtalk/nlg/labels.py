"""How a column's label is used in an English sentence. It goes by the label's words and the column's kind."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from graphtalk.kb.schema import Column, Kind


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PREPOSITIONS = _words("at by for from in of on to until with as since")
_VERBS = _words(
    "starts begins ends finishes opens closes leaves departs arrives goes pairs serves sleeps holds fits suits takes "
    "lasts speaks teaches covers includes contains requires runs meets works weighs treats offers ships expires "
    "allows accepts needs comes sells delivers supports"
)
_EVENTS = {
    "departure": "leaves",
    "arrival": "arrives",
    "start": "starts",
    "end": "ends",
    "finish": "finishes",
    "opening": "opens",
    "closing": "closes",
}
_PARTICIPLES = _words("available made built written held taught sold born known due valid suitable good best open")
_IRREGULAR_PLURALS = _words("people children men women staff")
_ADJECTIVES = _words(
    "vegan vegetarian organic halal kosher spicy available accessible portable waterproof wireless electric automatic "
    "new active open online remote free friendly safe proof suitable hardy edible toxic male female public private "
    "indoor outdoor seasonal fragrant evergreen alcoholic sparkling official mandatory optional ensuite bilingual "
    "digital full native popular ready resistant sold hot cold local natural decaf frozen fresh compatible only time"
)
_PERMITTED = _words("allowed permitted welcome accepted")
_ANIMALS = _words("pets dogs cats children kids smoking")
_COUNTABLE = _words(
    "touchscreen garden pool balcony garage lift elevator gym terrace patio bar kitchen view projector sauna spa "
    "dishwasher fireplace webcam warranty certificate restaurant whiteboard shower bath tub machine keyboard camera "
    "park room menu stage screen playground cafe toilet ramp driveway sunroof towbar"
)
_PLACES = _words(
    "area neighbourhood neighborhood district city town village region country county state province suburb borough "
    "location zone quarter office department building"
)
_BARE_PLACES = _words(
    "north south east west centre center town harbour harbor waterfront riverside suburbs outskirts northeast "
    "northwest southeast southwest"
)
_LEADING = _words(
    "cuisine cuisines food colour color genre gender level sweetness difficulty nationality condition subject "
    "specialty speciality category style material brand make type kind"
)
_QUALITIES = _words("colour color gender sweetness nationality")
_BROAD_NOUNS = _words("attraction venue place item product entry property animal pet vehicle")
_UNCOUNTED_ENDINGS = ("ic", "al", "ure", "ment", "ing", "ed", "s", "ware", "wear", "ery")
_RELATIONS = {
    **dict.fromkeys(_PLACES, "in"),
    **dict.fromkeys(("site", "venue", "branch", "campus"), "at"),
    **dict.fromkeys(("departure", "origin", "from"), "from"),
    **dict.fromkeys(("destination", "to"), "to"),
    **dict.fromkeys(("day", "weekday"), "on"),
    **dict.fromkeys(("maker", "manufacturer", "author", "artist", "director", "producer"), "by"),
}


class Form(Enum):
    NOUN = auto()
    """The price is £5."""
    COUNT = auto()
    """It has 2 beds."""
    VERB = auto()
    """It starts at 10:00. It goes with fish."""
    PARTICIPLE = auto()
    """It is available from May."""
    FLAG = auto()
    """It has parking."""


@lru_cache(maxsize=4096)
def form_of(column: Column) -> Form:
    words = verb_phrase(column).lower().split() or [""]
    if column.kind is Kind.FLAG:
        return Form.FLAG
    if words[0] in _VERBS and all(word in PREPOSITIONS for word in words[1:]):
        return Form.VERB
    if words == ["starring"] or (len(words) == 2 and _is_participle(words[0]) and words[1] in PREPOSITIONS):
        return Form.PARTICIPLE
    counts = is_plural(column.label) or column.label.startswith("number of ")
    if column.kind is Kind.QUANTITY and counts and (not column.unit or column.unit == words[0]):
        return Form.COUNT
    return Form.NOUN


def verb_phrase(column: Column) -> str:
    """The label, or the verb that a time's label stands for: "leaves" for "departure time"."""
    event = column.label.removesuffix(" time") if column.kind is Kind.TIME else ""
    return _EVENTS.get(event, column.label)


def _is_participle(word: str) -> bool:
    return word in _PARTICIPLES or (word.endswith("ed") and len(word) > 4 and not word.endswith("eed"))


def _head(label: str) -> str:
    """The noun that the rest of the label describes: "years" in "years in practice", "places" in "places left"."""
    words = label.split() or [""]
    for place, word in enumerate(words[1:]):
        if word in PREPOSITIONS or word in ("left", "per", "spoken") or _is_participle(word):
            return words[place]
    return words[-1]


def is_plural(label: str) -> bool:
    head = _head(label)
    return head in _IRREGULAR_PLURALS or (head.endswith("s") and not head.endswith(("ss", "us", "is", "series", "gas")))


def counted(label: str, one: bool) -> str:
    """What follows a number: "beds" or "bed", from the label "beds" or "number of beds"."""
    label = label.removeprefix("number of ").removeprefix("number ")
    head = _head(label)
    if not one or not head.endswith("s"):
        return label
    return label.replace(head, re.sub(r"(?<=[sx]|h)es$|s$", "", re.sub(r"ies$", "y", head)), 1)


def place_article(relation: str, place: str) -> str:
    return "the" if relation == "in" and takes_article(place) else ""


def without_preposition(label: str) -> str:
    return " ".join(word for word in label.split() if word not in PREPOSITIONS) or label


def relation(column: Column) -> str | None:
    """The preposition that joins a row to this column's value: "in" Soho, "from" Ely."""
    return _RELATIONS.get(column.label.lower()) if column.kind in (Kind.TEXT, Kind.LIST, Kind.HOURS) else None


def takes_article(place: str) -> bool:
    """ "In the north" and "in the City Centre", but "in Soho" and "in Cape Town"."""
    words = place.lower().split()
    if not words or words[0] == "the" or words[-1] not in _BARE_PLACES:
        return False
    return len(words) == 1 or words[0] in ("old", "city", "town") or words[0] in _BARE_PLACES


def leads(column: Column, value: str) -> bool:
    """Whether the value can stand before the noun: "Thai restaurants", "cheap hotels"."""
    if len(value.split()) > 2 or not re.fullmatch(r"[^\W\d][^\d,/]+", value):
        return False
    label = column.label.lower().removesuffix(" type")
    return label in _LEADING or (column.kind is Kind.SCALE and "price" in label)


def is_quality(column: Column, value: str) -> bool:
    """Whether the value can follow "is": "it is red", "it is cheap"."""
    return leads(column, value) and (column.label.lower() in _QUALITIES or "price" in column.label)


def names_kind(column: Column, value: str, noun: str, values: Sequence[str]) -> bool:
    """Whether the value can stand for the noun: "museums" for attractions, "guesthouses" for hotels."""
    if column.label.lower() not in ("type", "kind") or not leads(column, value):
        return False
    is_broad = noun in _BROAD_NOUNS or any(each.lower() == noun for each in values[:20])
    return is_broad and not value.lower().endswith(_UNCOUNTED_ENDINGS)


def flag_predicate(column: Column, holds: bool) -> tuple[str, str]:
    """A verb for one row and what follows it: ("has", "parking"), ("does not allow", "dogs")."""
    if column.says:
        verb, _, rest = column.says[not holds].partition(" ")
        return verb, rest
    label = column.label
    words = label.lower().split() or [""]
    first, last, rest, start = words[0], words[-1], label.partition(" ")[2], label.rpartition(" ")[0]
    if start and last in (*_PERMITTED, "ok"):
        return _does("accepts" if last == "accepted" else "allows", start, holds)
    if label in _ANIMALS:
        return _does("allows", label, holds)
    if start and last in ("included", "provided", "required", "needed"):
        return _does("requires" if last in ("required", "needed") else "includes", start, holds)
    if first in _VERBS:
        return _does(first, rest, holds)
    if first == "can" and rest:
        return "can" if holds else "cannot", rest
    if start and last == "available":
        return "has", start if holds else f"no {start}"
    progressive = first.endswith("ing") and bool(rest) and first.removesuffix("ing") + "s" in _VERBS | {"taks"}
    described = last in _ADJECTIVES or last.endswith(("able", "ible", "proof")) or _is_participle(last)
    if (
        progressive
        or described
        or first in PREPOSITIONS
        or (rest and words[1] in PREPOSITIONS and _is_participle(first))
    ):
        return "is", label if holds else f"not {label}"
    if last.endswith(("aider", "holder", "member", "seller", "ist", "manager", "warden", "owner", "driver")):
        return "is", with_article(label) if holds else f"not {with_article(label)}"
    return "has", (with_article(label) if last in _COUNTABLE else label) if holds else f"no {label}"


def _does(verb: str, rest: str, holds: bool) -> tuple[str, str]:
    return (verb, rest) if holds else ("does", f"not {for_several(verb)} {rest}".strip())


def for_several(verb: str) -> str:
    """The verb after a plural subject."""
    irregular = {"is": "are", "has": "have", "does": "do", "goes": "go", "was": "were"}
    return irregular.get(verb) or re.sub(r"(?<=[sc]h)es$|(?<!s)s$", "", verb)


def with_article(noun: str) -> str:
    vowel = re.match(r"(?i:[aeio]|u(?!ni|s[eu])|8|hour)|[FHLMNRSX][A-Z]\b", noun) and not noun.lower().startswith("eu")
    return f"an {noun}" if vowel else f"a {noun}"
