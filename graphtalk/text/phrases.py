"""Rewrites a phrase in the one spelling that the patterns for dates, times and parties expect.

"Seven-thirty P.M. tmrw" becomes "7 30 pm tomorrow", and "Jan. twenty first" becomes "jan 21st".
"""

import re
from typing import NamedTuple

from graphtalk.text.english import MONTHS, WEEKDAYS
from graphtalk.text.numbers import CARDINALS, ORDINALS
from graphtalk.text.tokens import fold

WEEKDAY_NUMBERS = {name[:length]: number for number, name in enumerate(WEEKDAYS) for length in (3, 9)} | {
    "tues": 1,
    "weds": 2,
    "thur": 3,
    "thurs": 3,
}
MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(MONTHS, 1) for length in (3, 9)} | {"sept": 9}

_VARIANTS = {
    variant: word
    for word, variants in {
        "tomorrow": "tmrw tmr tmw tmoro tomoz tomoro tomorow tommorow tommorrow tomorro tomorrow's 2moro 2morrow 2mrw",
        "today": "tdy today's",
        "tonight": "tonite tonight's 2nite",
        "morning": "morn",
        "afternoon": "arvo",
        "night": "nite",
        "nights": "nites nts",
        "minutes": "minute min mins",
        "hours": "hour hr hrs hour's",
        "days": "day's",
        "week": "wk week's",
        "weeks": "wks",
        "weekend": "wknd",
        "people": "ppl pax persons peeps",
        "until": "till til untill",
        "through": "thru",
        "next": "nxt",
        "coming": "upcoming",
        "about": "approx approximately roughly abt",
        "christmas": "xmas",
        "wednesday": "wensday wednsday wendsday wedensday",
        "thursday": "thrusday thurday",
        "tuesday": "teusday tusday",
        "saturday": "saterday satuday",
        "february": "febuary feburary",
        "at": "@",
        "and": "&",
        "plus": "+",
        "-": "– —",
    }.items()
    for variant in variants.split()
}
_PIECE = re.compile(
    rf"""
      (?P<half>(?<![^\W\d])[ap](?:\.\ ?m\b\.?|\ ?m\b))
    | (?P<year>(?<=\ )['’][0-9][0-9]\b(?!['’]))
    | \b2(?:moro|morrow|mrw|nite)\b
    | \b(?:{"|".join(CARDINALS)}|noon|midday)(?=ish\b)
    | (?P<oclock>\bo\ ?['’"`]?\ ?clock\b|(?<=\d)o['’]?clock\b)
    | (?:[0-9]{{1,4}}-[0-9][0-9]?-[0-9]{{2,4}}|[0-9]{{4}}-[0-9][0-9]?-[0-9])(?![0-9:])
    | [0-9][0-9]?(?:st|nd|rd|th)\b
    | [0-9]{{1,3}}(?:,[0-9]{{3}})+(?![0-9])
    | [0-9]+(?:[:./][0-9]+)*
    | [^\W\d_]+(?:['’][^\W\d_]+)?
    | [^\s'’"]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PUNCTUATION = frozenset(".,?!;:()")
_LONGEST = 200


class Word(NamedTuple):
    """A word in its one spelling, and the characters of the text that it stands for."""

    text: str
    start: int
    end: int


def split(text: str) -> list[Word]:
    words: list[Word] = []
    tens = 0
    for found in _PIECE.finditer(text):
        word, (start, end) = fold(found[0]), found.span()
        if found["year"]:
            word = ("20" if any(other.text in MONTH_NUMBERS for other in words[-2:]) else "") + word[1:]
        elif found.lastgroup:
            word = "oclock" if found["oclock"] else word[0] + "m"
        previous = words[-1].text if words else ""
        if word == "." and len(previous) <= 5 and (previous in MONTH_NUMBERS or previous in WEEKDAY_NUMBERS):
            continue
        if word == "-" and words and words[-1].end == start and _joins(text[end : end + 12]):
            continue
        value = CARDINALS.get(word, ORDINALS.get(word))
        if value is None:
            tens = 0
            words.append(Word(_VARIANTS.get(word, word), start, end))
            continue
        if tens and 0 < value < 10:
            value, start = tens + value, words.pop().start
        tens = value if word in CARDINALS and value >= 20 and value % 10 == 0 else 0
        words.append(Word(str(value) if word in CARDINALS else _ordinal(value), start, end))
    return words


def normalize(text: str) -> str:
    """The words of `text` with single spaces, and no punctuation but the commas inside. Empty if it is far too long."""
    words = split(text) if len(text) <= _LONGEST else []
    return " ".join(word.text for word in words if word.text == "," or word.text not in _PUNCTUATION).strip(", ")


def _ordinal(value: int) -> str:
    return f"{value}{'th' if 10 < value < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(value % 10, 'th')}"


def _joins(following: str) -> bool:
    """Whether a hyphen before this text joins a compound ("half-past", "3-night") and is no range ("Mon-Thu")."""
    word = re.match(r"[a-z]*", following.lower())
    return bool(word and word[0] and word[0] not in WEEKDAY_NUMBERS and word[0] not in MONTH_NUMBERS)
