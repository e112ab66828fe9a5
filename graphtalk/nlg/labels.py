"""How a column's label is used in an English sentence. It goes by the label's words and the column's kind."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from graphtalk.kb.headers import singular_noun
from graphtalk.kb.quantities import find_unit
from graphtalk.kb.schema import Column, Kind, TableSchema
from graphtalk.text.english import word_set

PREPOSITIONS = word_set("at by for from in of on to until with as since off up before after")
VERBS = word_set(
    "starts begins ends finishes opens closes leaves departs arrives goes pairs serves sleeps holds fits suits takes "
    "lasts speaks teaches covers includes contains requires runs meets works weighs treats offers ships expires "
    "allows accepts needs comes sells delivers supports calls helps reports casts sails reopens feeds sits drives "
    "gives sees makes pays extends folds freezes travels visits provides uses does"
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
_PARTICIPLES = word_set(
    "available made built written held taught sold born known due valid suitable good best open ideal ready flying "
    "grown caught done run"
)
_IRREGULAR_PLURALS = word_set("people children men women staff")
_PLACES = word_set(
    "area neighbourhood neighborhood district city town village region country county state province suburb borough "
    "location zone quarter office department building"
)
_BARE_PLACES = word_set(
    "north south east west centre center town harbour harbor waterfront riverside suburbs outskirts northeast "
    "northwest southeast southwest"
)
_LEADING = word_set(
    "cuisine cuisines food colour color genre gender level sweetness difficulty nationality condition subject "
    "specialty speciality category style material brand make type kind os grape breed flavour flavor theme"
)
_QUALITIES = word_set("colour color gender sweetness")
_PRODUCE = word_set("wine beer cider whisky whiskey gin spirit coffee tea cheese bean oil chocolate product item dish")
_STAFF = word_set("person people member employee colleague contact doctor teacher professor solicitor lawyer")
_INTRANSITIVE = word_set("joined started opened closed arrived graduated qualified retired died ended finished")
_BROAD_NOUNS = word_set("attraction venue place item product entry property animal pet vehicle")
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
    OTHER = auto()
    """The “use on” entry is wood."""


@lru_cache(maxsize=4096)
def form_of(column: Column) -> Form:
    words = verb_phrase(column).lower().split() or [""]
    if column.kind is Kind.FLAG:
        return Form.FLAG
    counts = column.kind is Kind.QUANTITY and column.label in ("covers", "visits")
    if past_event(column) or (words[0] in VERBS and PREPOSITIONS.issuperset(words[1:]) and not counts):
        return Form.VERB
    if words == ["starring"] or (len(words) == 2 and is_participle(words[0]) and words[1] in PREPOSITIONS):
        return Form.PARTICIPLE
    if len(words) == 1 and is_participle(words[0]) and column.kind in (Kind.HOURS, Kind.TEXT):
        return Form.PARTICIPLE
    if words[-1] in PREPOSITIONS - {"in", "off", "up"} or words[0] in PREPOSITIONS:
        return Form.OTHER
    counts = is_plural(column.label) or column.label.startswith("number of ")
    if column.kind is Kind.QUANTITY and counts and (not column.unit or _is_unit(words[0], column)):
        return Form.COUNT
    return Form.NOUN


def _is_unit(word: str, column: Column) -> bool:
    unit = find_unit(word)
    return (unit.symbol if unit else word) == column.unit and word != "calories"


def says_unit(column: Column) -> bool:
    """Whether the label names the unit: "trial days"."""
    return column.unit == "kcal" or any(_is_unit(word, column) for word in column.label.split() if len(word) > 3)


def is_period(column: Column) -> bool:
    """Whether the label is only a unit in which an event's length is given: "weeks"."""
    return form_of(column) is Form.COUNT and column.label in ("minutes", "hours", "days", "nights", "weeks")


def past_event(column: Column) -> str | None:
    """ "Was built in" for "year built", and "joined on" for a date called "joined"."""
    found = re.fullmatch(r"(year |date )?([a-z]+)", column.label)
    if not found or not (found[1] or column.kind is Kind.DATE):
        return None
    if not (found[2] in ("built", "made", "born") or (found[2].endswith("ed") and is_participle(found[2]))):
        return None
    return f"{'' if found[2] in _INTRANSITIVE else 'was '}{found[2]} {'on' if column.kind is Kind.DATE else 'in'}"


def is_moment(column: Column) -> bool:
    """Whether its values are earlier and later, and not lower and higher."""
    is_year = (
        column.kind is Kind.QUANTITY
        and not column.unit
        and re.search(r"^year\b|(?<!per )\b(year|vintage)$", column.label)
    )
    return column.kind in (Kind.TIME, Kind.DATE, Kind.HOURS) or bool(is_year)


def verb_phrase(column: Column) -> str:
    """The label, or the verb that it stands for: "leaves" for "departure time"."""
    event = column.label.removesuffix(" time") if column.kind is Kind.TIME else ""
    return _EVENTS.get(event) or past_event(column) or column.label


def is_participle(word: str) -> bool:
    return word in _PARTICIPLES or (word.endswith("ed") and len(word) > 4 and not word.endswith("eed"))


def _head(label: str) -> str:
    """The noun that the rest of the label describes: "years" in "years in practice", "places" in "places left"."""
    words = label.split() or [""]
    for place, word in enumerate(words[1:]):
        if word in PREPOSITIONS or word in ("left", "per", "spoken", "free") or is_participle(word):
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
    return label.replace(head, singular_noun(head), 1)


def place_article(relation: str, place: str) -> str:
    return "the" if relation in ("in", "from") and takes_article(place) else ""


def without_preposition(label: str) -> str:
    return " ".join(word for word in label.split() if word not in PREPOSITIONS - {"off", "up"}) or label


def relation(column: Column, noun: str) -> str | None:
    """The preposition that joins a row, called `noun`, to this column's value: "in" Soho, "from" Ely."""
    label, thing = column.label.lower(), noun.rpartition(" ")[2]
    if column.kind not in (Kind.TEXT, Kind.LIST, Kind.HOURS) or (label == "department" and thing not in _STAFF):
        return None
    return "from" if label in ("country", "region") and thing in _PRODUCE else _RELATIONS.get(label)


def is_journey(schema: TableSchema) -> bool:
    """Whether a row goes from one place to another."""
    return {"from", "to"} <= {relation(column, schema.label) for column in schema.columns}


def takes_article(place: str) -> bool:
    """ "In the north" and "in the City Centre", but "in Soho" and "in Cape Town"."""
    words = place.lower().split()
    if not words or words[0] == "the":
        return False
    if words[-1] in ("district", "quarter", "uk", "us", "usa", "netherlands", "states", "kingdom", "highlands"):
        return True
    return words[-1] in _BARE_PLACES and (words[0] in ("old", "city") or words[0] in _BARE_PLACES)


def leads(column: Column, value: str) -> bool:
    """Whether the value can stand before the noun: "Thai restaurants", "cheap hotels"."""
    if len(value.split()) > 2 or not re.fullmatch(r"[^\W\d][^\d,/]+", value):
        return False
    label = column.label.lower().removesuffix(" type")
    if label in ("category", "type", "kind") and re.search(r"[^csui]s$", value):  # not "a Mugs product"
        return False
    return label in _LEADING or (column.kind is Kind.SCALE and "price" in label)


def is_quality(column: Column, value: str) -> bool:
    """Whether the value can follow "is": "it is red", "it is cheap"."""
    return leads(column, value) and (column.label.lower() in _QUALITIES or "price" in column.label)


def names_kind(column: Column, value: str, noun: str, values: Sequence[str]) -> bool:
    """Whether the value can stand for the noun: "museums" for attractions, "guesthouses" for hotels."""
    is_person = noun.rpartition(" ")[2] in _STAFF or noun.endswith("ist")
    if column.label.lower() in ("job title", "role", "type") and is_person:
        return bool(re.fullmatch(r"(?:[A-Za-z]+ )?[A-Za-z]+(?:er|or|ant|ist|ive|ian|yst)", value))
    if column.label.lower() not in ("type", "kind") or not leads(column, value):
        return False
    is_broad = noun in _BROAD_NOUNS or any(each.lower() == noun for each in values[:20])
    return is_broad and not value.lower().endswith(_UNCOUNTED_ENDINGS)


def for_several(verb: str) -> str:
    """The verb after a plural subject."""
    irregular = {"is": "are", "has": "have", "does": "do", "goes": "go", "was": "were"}
    return irregular.get(verb) or re.sub(r"(?<=[sc]h)es$|(?<!s)s$", "", verb)


def with_article(noun: str) -> str:
    vowel = re.match(r"(?i:[aeio]|u(?!ni|s[eu])|8|hour)|[FHLMNRSX][A-Z]\b", noun) and not noun.lower().startswith("eu")
    return f"an {noun}" if vowel else f"a {noun}"
