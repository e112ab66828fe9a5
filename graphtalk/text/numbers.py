"""Reads cardinal and ordinal numbers, in digits or in words."""

import re
from collections.abc import Sequence

from graphtalk.text.english import NUMBERS
from graphtalk.text.tokens import fold

_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
CARDINALS = NUMBERS | _TENS | {"fourty": 40, "nought": 0}
ORDINALS = {re.sub("y$", "ie", word) + "th": value for word, value in CARDINALS.items() if value} | {
    "first": 1,
    "second": 2,
    "third": 3,
    "fifth": 5,
    "eighth": 8,
    "ninth": 9,
    "twelfth": 12,
}
_SCALES = {"dozen": 12, "hundred": 100} | {
    word: 1000**power
    for power, names in enumerate(("thousand grand k", "million mil mn m", "billion bn", "trillion"), 1)
    for word in names.split()
}
_FRACTIONS = {"half": 0.5, "quarter": 0.25, "quarters": 0.25, "third": 1 / 3, "thirds": 1 / 3}
_DIGITS = re.compile(r"[0-9]{1,3}(?:,[0-9]{3}){1,5}(?:\.[0-9]{1,9})?|[0-9]{1,15}(?:\.[0-9]{1,9})?|\.[0-9]{1,9}")
_PIECES = re.compile(r"[0-9]+/[0-9]+|[0-9]*[.,]?[0-9]+(?:[.,][0-9]+)*|[a-z]+|[^\s-]")
_HEDGE = re.compile(r"^(?:(?:on|at|for|of|about|around|roughly|approximately|exactly|just|only) +|~ *)+| *-?ish$")
_SPACED_THOUSANDS = re.compile(r"^[0-9]{1,3}(?:\s[0-9]{3})+$")
_MOST_WORDS = 30


def read_number(text: str) -> float | None:
    """The number that the whole of `text` spells: "1,200", "1.5k", "twenty five", "half a million"."""
    plain = _HEDGE.sub("", fold(text).strip().rstrip(".,?!"))
    unsigned = re.sub(r"^(?:[-−]|minus |negative ) *", "", plain)
    words = _PIECES.findall(_SPACED_THOUSANDS.sub(lambda found: re.sub(r"\s", ",", found[0]), unsigned))
    value = _amount(words) if len(words) <= _MOST_WORDS else None
    if value is None:
        return None
    return float(round(value, 9) if unsigned == plain else -round(value, 9))


def read_ordinal(text: str) -> int | None:
    """A place in a list as an index: "first" is 0, "number 2" is 1, "last" is -1 and "second to last" is -2."""
    plain = " ".join(re.findall(r"[a-z0-9]+|[^\s.,?!-]", fold(text)))
    plain = re.sub(r"^(?:(?:on|at|for|the|that|your|very) )+", "", plain)
    if numbered := re.fullmatch(r"(?:(?:number|no|num|option|choice|item|#) ?)+(.+)|([0-9]+)", plain):
        place = read_number(numbered[1] or numbered[2])
        return int(place) - 1 if place and place > 0 and place.is_integer() else None
    plain = re.sub(r" (?:one|option|choice)$", "", plain)
    if plain in ("former", "top"):
        return 0
    if plain in ("last", "latter", "final", "bottom"):
        return -1
    if plain in ("penultimate", "last but", "next to last"):
        return -2
    backwards = re.fullmatch(r"(.+?) (?:(?:to|from) )?(?:the )?(?:last|end|bottom)", plain)
    rank = _rank(backwards[1] if backwards else plain)
    if not rank:
        return None
    return -rank if backwards else rank - 1


def _rank(text: str) -> int | None:
    if digits := re.fullmatch(r"([0-9]{1,9}) ?(?:st|nd|rd|th)", text):
        return int(digits[1])
    *before, last = text.split(" ")
    if last in ORDINALS:
        cardinal = next(word for word, value in CARDINALS.items() if value == ORDINALS[last])
    elif last.endswith("th") and last[:-2] in _SCALES:
        cardinal = last[:-2]
    else:
        return None
    value = _whole([*before, cardinal])
    return None if value is None else int(value)


def _amount(words: list[str]) -> float | None:
    match words:
        case ["a", "couple" | "pair"] | ["a", "couple" | "pair", "of"] | ["couple"] | ["both"]:
            return 2
        case ["a", "single"] | ["single"]:
            return 1
        case ["a", "couple", "of", scale] | ["a", "couple", scale] | ["couple", scale] if scale in _SCALES:
            return 2 * _SCALES[scale]
        case [*whole, "and", "a", part] if part in _FRACTIONS:
            value = _whole(whole)
            return None if value is None else value + _FRACTIONS[part] * _SCALES.get(whole[-1], 1)
        case [*share, scale] if scale in _SCALES and (share[-1:] == ["a"] or _FRACTIONS.keys() & share):
            while share[-1:] in (["a"], ["of"]):
                share.pop()
            if any(_SCALES.get(word, 0) >= _SCALES[scale] for word in share):
                return None
            value = _amount(share) if share else 1
            return None if value is None else value * _SCALES[scale]
        case [*count, part] if part in _FRACTIONS and count in ([], ["a"], ["one"], ["two"], ["three"]):
            return None if words == ["third"] else (_whole(count) or 1) * _FRACTIONS[part]
        case [*whole, ratio] if re.fullmatch("[0-9]{1,6}/[1-9][0-9]{0,5}", ratio):
            above, below = ratio.split("/")
            value = _whole(whole) if whole else 0
            return None if value is None else value + int(above) / int(below)
    return _decimal(words) if "point" in words else _whole(words)


def _decimal(words: list[str]) -> float | None:
    cut = words.index("point")
    before, after = words[:cut], words[cut + 1 :]
    scale = _SCALES[after.pop()] if after and after[-1] in _SCALES else 1
    digits = [0 if word == "oh" else CARDINALS.get(word, 10) for word in after]
    whole = _whole(before) if before else 0
    if whole is None or not digits or max(digits) > 9:
        return None
    return (whole + float("." + "".join(map(str, digits)))) * scale


def _whole(words: Sequence[str]) -> float | None:
    """The largest scale splits a number in two: "two hundred | thousand | and five"."""
    scaled = [(_SCALES[word], place) for place, word in enumerate(words) if word in _SCALES]
    if scaled:
        scale, cut = max(scaled)
        before, after = list(words[:cut]), words[cut + 1 :]
        if not before and len(words[cut]) <= 3:
            return None
        times = 1 if before in ([], ["a"]) else _whole(before)
        rest = _whole(after[after[0] == "and" :]) if after else 0
        return None if times is None or rest is None or rest >= scale else times * scale + rest
    match words:
        case [word] if _DIGITS.fullmatch(word):
            return float(word.replace(",", ""))
        case [word]:
            return CARDINALS.get(word)
        case [tens, units] if CARDINALS.get(tens, 0) >= 20 and 0 < CARDINALS.get(units, 0) < 10:
            return CARDINALS[tens] + CARDINALS[units]
    return None
