"""Turns a header into what a sentence calls its column, and finds the unit that it names."""

import re
from functools import lru_cache
from typing import NamedTuple

from graphtalk.kb.abbreviations import spell_out
from graphtalk.kb.quantities import CURRENCIES, find_unit
from graphtalk.text.english import plural

_WORD = re.compile(
    r"24/7|\b[A-Z][/&][A-Z]\b|\bU\d\ds?|\b(?:kWh|kJ|dB)\b|\d+[A-Z]\b|\d+%|[A-Z]{2,}s?(?![a-z])"
    r"|[A-Z]?[^\W\dA-Z_]+(?:['-][^\W\d_]+)*|[A-Z]|\d+[a-z]*|[£$€%]"
)
_PERIODS = "day|week|wk|month|mth|night|hour|hr|session|term|year|yr"
_REWRITES = tuple(
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\bwi-?fi\b", "wifi"),
        (r"\be-mail\b", "email"),
        (r"#", " number "),
        (r"^cat\.$", "category"),
        (r"\bp/h$", "per hour"),
        (r"(?<!\b\w)&|&(?!\w\b)", " and "),
        (r"\bw/ ?", "with "),
        (r" ?/ ?(?:5|10)$", ""),
        (
            rf"/ ?(?=(?:{_PERIODS}|person|head|charge|kg|kwh|100 ?[a-z]+)$)",
            " per ",
        ),
        (r"^(.+)[ _]max$", r"max \1"),
        (r"^(age|group|party|order|players|guests|people|spend|height|weight|price|salary|size)[ _]min$", r"min \1"),
        (r"^reg(?= ?[£$€]| price)", "regular"),
    )
)
_BRACKETS = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")
_RATES = frozenset(("pcm", "pm", "pw", "pa", "pp", "pppn", "mo"))
_AMBIGUOUS_UNITS = frozenset(
    ("in", "s", "t", "d", "y", "p", "w", "l", "day", "night", "week", "month", "year", "yr", "hour", "yard")
)
_COUNTED_UNITS = frozenset(
    ("hours", "hrs", "days", "nights", "nts", "weeks", "months", "years", "second", "foot", "mo")
)
_BARE_UNITS = {"£": "price", "$": "price", "€": "price", "%": "percentage", "kcal": "calories", "sq ft": "size"}
_BARE_UNITS |= {"m²": "size", "lb": "weight", "kg": "weight", "g": "weight", "t": "weight", "W": "power"}
_BARE_UNITS |= {"ml": "volume", "l": "volume", "yd": "length", "oz": "weight", "dB": "noise level"}
_UNCOUNTED = ("ss", "us", "is", "species", "news", "athletics", "premises")
_SINGULARS = {"menus": "menu", "skis": "ski", "taxis": "taxi", "children": "child"}
_COLLECTIONS = {"people": "person", "staff": "staff member", "directory": "person", "children": "child"}
_COLLECTIONS |= {"menu": "dish", "inventory": "item", "stock": "item", "catalog": "item", "catalogue": "item"}
_NOT_A_THING = re.compile(r"(?:[a-z]{3}ish|[a-z]{4}ese|score|result|record|date|year|rank|description|notes?)$")
_NAMELESS = re.compile(r"(?:table|sheet|data|export|list|kb|default|book|untitled|rows|records)? ?\d*")


class Header(NamedTuple):
    label: str
    unit: str
    words: tuple[str, ...]
    """The label's, in lower case."""


@lru_cache(maxsize=4096)
def read_header(header: str) -> Header:
    """ "Weight (kg)" is "weight", in kg; "has_outdoor_seating" is "outdoor seating"."""
    unit, kept = "", []
    for found in _BRACKETS.finditer(header):
        inner = (found[1] or found[2] or "").strip()
        if inner.lower() != "year" and (known := find_unit(inner) or find_unit(inner.split("/")[0])):
            unit = known.symbol
        elif inner.lower() not in _RATES and re.fullmatch(r"(?!per |out of)[^\W\d][\w ]{2,}|\d{4}[\d -]*", inner):
            kept.append(inner)
    text = " ".join([_BRACKETS.sub(" ", header), *kept])
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text.strip())
    parts = _WORD.findall(text)
    parts = [part for part in parts if part.lower() not in _RATES or part == "PA"] or parts
    if len(parts) > 1 and (sign := next((part for part in parts if part in CURRENCIES), None)):
        unit, parts = sign, [part for part in parts if part != sign]
    if re.match(r"(?i)(?:km|miles) (?:away$|to |from )", " ".join(parts)):
        unit, parts = parts[0].lower(), ["distance", *(part for part in parts[1:] if part.lower() != "away")]
    for size in (2, 1):
        last = " ".join(parts[-size:]).lower()
        is_rate = "".join(parts[-size - 1 : -size]).lower() in ("per", "happy", "cu")
        if unit or not (known := find_unit(last)) or last in _AMBIGUOUS_UNITS or is_rate:
            continue
        unit = known.symbol
        if len(parts) <= size:
            parts = [_BARE_UNITS.get(unit, last)]
        elif last not in _COUNTED_UNITS:
            parts = parts[: -size - (len(parts) > size + 1 and parts[-size - 1] == "in")]
    if len(parts) > 1 and parts[0].lower() in ("has", "is", "have", "our"):
        parts = parts[1:]
    shouted = header.isupper() and (len(parts) > 1 or len(header) > 4)
    label = spell_out(parts, shouted)
    label = re.sub(r"^no(?= of |$)|(?<= )no$", "number", label).replace("phone number number", "phone number")
    label = label or header.strip() or "value"
    return Header(label, unit, tuple(label.lower().split()))


def row_labels(table: str, key_header: str | None) -> tuple[str, str]:
    """What one row is called, and several: by the table's name, or else by its key."""
    name = " ".join(_WORD.findall(table)).lower()
    name = re.sub(r"^(?:ref|tbl|our|my|all) | (?:db|list|table|data|sheet|export|\d+)$", "", name)
    if _NAMELESS.fullmatch(name) or name in _COLLECTIONS:
        words = read_header(key_header).words if key_header else ()
        noun = " ".join(
            word for word in words if word not in ("name", "title", "full", "id", "number", "first", "last")
        )
        is_thing = len(noun.split()) <= 2 and not _NOT_A_THING.search(noun)
        name = _COLLECTIONS.get(name) or (is_thing and noun) or "entry"
    *head, last = name.split()
    one = singular_noun(last)
    return " ".join([*head, one]), " ".join(
        [*head, last if one != last or last.endswith(("ies", "people", "premises", "craft")) else plural(one)]
    )


def singular_noun(word: str) -> str:
    if word in _SINGULARS:
        return _SINGULARS[word]
    if word.endswith("people"):
        return word[:-6] + "person"
    if not word.endswith("s") or word.endswith(_UNCOUNTED) or word == "series" or len(word) < 4:
        return word
    if word.endswith("ies") and len(word) > 4 and not word.endswith(("movies", "cookies", "smoothies", "hoodies")):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "buses", "campuses")) else word[:-1]
