"""What a yes/no column says of a row: "has parking", "is not furnished", "allows dogs"."""

import re

from msgspec.structs import replace

from graphtalk.kb.schema import Column
from graphtalk.nlg.labels import PREPOSITIONS, VERBS, for_several, is_participle, is_plural, with_article
from graphtalk.text.english import word_set

_ADJECTIVES = word_set(
    "vegan vegetarian organic halal kosher spicy available accessible portable waterproof wireless electric automatic "
    "new active open online remote free friendly safe proof suitable hardy edible toxic male female public private "
    "indoor outdoor seasonal fragrant evergreen alcoholic sparkling official mandatory optional ensuite bilingual "
    "digital full native popular ready resistant sold hot cold local natural decaf frozen fresh compatible only time "
    "veggie boozy cloudy raw floodlit circular smart brushless express auto sworn overnight indoors outdoors en-suite "
    "left-handed lefty co-op cordless manual senior permanent urgent current unique mobile bottomless step-free "
    "gluten-free dairy-free nut-free non-smoking wheelchair-accessible pet-friendly low-carb keto legal"
)
_STATES = frozenset(
    ("sold out", "free range", "fresh today", "flat pack", "cabin size", "all inclusive", "second hand")
)
_PERMITTED = word_set("allowed permitted welcome accepted considered")
_ANIMALS = word_set("pets dogs cats children kids smoking couples")
_COUNTABLE = word_set(
    "touchscreen garden pool balcony garage lift elevator gym terrace patio bar kitchen view projector sauna spa "
    "dishwasher fireplace webcam warranty certificate restaurant whiteboard shower bath tub machine keyboard camera "
    "park room menu stage screen playground cafe toilet ramp driveway sunroof towbar seat dorm stove loo tearoom "
    "motel area club interval grinder frother maker dispenser landline mic microphone hood porch dryer washer freezer "
    "oven fridge bay shop bus car trolley cot bed desk safe minibar box test teacher actor interpreter loop option "
    "deal package consult consultation meeting trial hookup creche library system cover scale screwcap taster "
    "livestream shed licence license wig mask window drone tester door"
)


def flag_predicate(column: Column, holds: bool) -> tuple[str, str]:
    """A verb for one row and what follows it: ("has", "parking"), ("does not allow", "dogs")."""
    if column.says:
        verb, _, rest = column.says[not holds].partition(" ")
        return verb, rest
    label = column.label
    words = label.lower().split() or [""]
    first, last, rest, start = words[0], words[-1], label.partition(" ")[2], label.rpartition(" ")[0]
    if re.match(r"[Hh]as(?:[ _]|[A-Z])", column.name):
        return "has", _indefinite(label) if holds else f"no {label}"
    if label in _STATES:
        return _is(label, holds)
    if first == "no" and rest:
        return flag_predicate(replace(column, label=rest), not holds)
    if first == "ok" and rest:
        return _is(label, holds)
    if start and last in (*_PERMITTED, "ok"):
        return _does("accepts" if last in ("accepted", "considered") else "allows", start, holds)
    if label in _ANIMALS:
        return _does("allows", label, holds)
    if start and last in ("included", "provided", "required", "needed"):
        return _does("requires" if last in ("required", "needed") else "includes", _indefinite(start), holds)
    if first in VERBS:
        return _does(first, _indefinite(rest), holds)
    if first == "can" and rest:
        return "can" if holds else "cannot", rest
    if start and last in ("available", "possible"):
        return "has", _indefinite(start) if holds else f"no {start}"
    if start and is_plural(start) and (is_participle(last) or last == "free") and start not in ("nuts", "hands"):
        return _is(f"free for {start}", holds) if last == "free" else _does("has", label, holds)
    progressive = first.endswith("ing") and first.removesuffix("ing") + "s" in VERBS | {"taks"}
    described = last in _ADJECTIVES or last.endswith(("able", "ible", "proof")) or is_participle(last)
    linked = first in PREPOSITIONS or (rest and words[1] in PREPOSITIONS and is_participle(first))
    if (progressive and (rest or first == "accepting")) or (described and last not in ("table", "cable")) or linked:
        return _is(label, holds)
    if last.endswith(("aider", "holder", "member", "seller", "ist", "manager", "warden", "owner", "driver", "smoker")):
        return _is(with_article(label), holds)
    label = label.removeprefix("own ")
    return "has", _indefinite(label) if holds else f"no {label}"


def _indefinite(noun: str) -> str:
    last = noun.rpartition(" ")[2]
    is_counted = last in _COUNTABLE or last in ("appointment", "referral", "permit", "deposit", "meal", "vase", "case")
    return with_article(noun) if is_counted and not noun.startswith(("a ", "an ", "own ")) else noun


def _is(what: str, holds: bool) -> tuple[str, str]:
    return "is", what if holds else f"not {what}"


def _does(verb: str, rest: str, holds: bool) -> tuple[str, str]:
    return (verb, rest) if holds else ("does", f"not {for_several(verb)} {rest}".strip())
