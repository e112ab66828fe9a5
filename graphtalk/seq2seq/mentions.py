"""Finds the numbers, times and days of a message, cut as the released models saw them: "4 people" is "4" and a word."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import NamedTuple

from graphtalk.seq2seq.values import Links, day_links, number, number_text, time_text
from graphtalk.text.dates import read_date, read_stay
from graphtalk.text.details import Kind, find_details, stands_alone
from graphtalk.text.english import WEEKDAYS
from graphtalk.text.numbers import CARDINALS, read_number
from graphtalk.text.party import read_nights, read_party
from graphtalk.text.phrases import WEEKDAY_NUMBERS
from graphtalk.text.times import find_day_part, read_time
from graphtalk.text.tokens import Token

_NUMBER_WORDS = frozenset({*CARDINALS, "hundred", "thousand", "dozen", "couple", "single", "a", "half", "-"})
_MOST_NUMBER_WORDS = 5
_DAY_PARTS = ("morning", "afternoon", "evening", "night")
_OWNERS = ("my", "our", "his", "her", "their", "your", "'s")


class Detail(NamedTuple):
    """The whole phrase that a mention belongs to, where that is a detail beyond doubt."""

    kind: Kind
    text: str


class Mention(NamedTuple):
    length: int
    """In tokens."""
    links: Links
    detail: Detail | None = None


def find_mentions(
    text: str, tokens: Sequence[Token], words: Sequence[str], today: date, now: datetime | None = None
) -> dict[int, Mention]:
    """By first token. `words` are the tokens with their typos mended. A delay is linked only if `now` is given."""
    mentions: dict[int, Mention] = {}
    taken: set[int] = set()
    for start, end, detail in sorted(_details(text, tokens, words, today), key=lambda found: found[0] - found[1]):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            start += words[start] == "the"
            mentions[start] = _mention(detail, words[start:end], text, today, now)
    for start in range(len(words)):
        if start not in taken and (mention := _loose(words, start, taken, today)):
            mentions[start] = mention
    return mentions


def _details(
    text: str, tokens: Sequence[Token], words: Sequence[str], today: date
) -> Iterator[tuple[int, int, Detail]]:
    """Of the text as typed, and then as mended, since the speller may also spoil a word that it does not know."""
    mended, starts, done = "", [], 0
    for token, word in zip(tokens, words, strict=True):
        mended += text[done : token.start]
        starts.append(len(mended))
        mended, done = mended + (text[token.start : token.end] if word == token.word else word), token.end
    versions = {text: [token.start for token in tokens]}
    if mended != text[:done]:
        versions[mended] = starts
    for version, offsets in versions.items():
        for span in find_details(version, today):
            first, last = bisect_left(offsets, span.start), bisect_left(offsets, span.end)
            if first < last and offsets[first] == span.start:
                yield first, last, Detail(span.kind, version[span.start : span.end])


def _mention(detail: Detail, words: Sequence[str], text: str, today: date, now: datetime | None) -> Mention:
    if detail.kind in ("date", "until"):
        length = len(words) - (len(words) > 1 and words[-1] in _DAY_PARTS and words[-2] != "this")
        return Mention(length, _date_links(detail.text, words[:length], today), detail)
    if detail.kind == "time":
        part = find_day_part(text)
        if len(words) == 1 and not part and (hour := number(words[0])) is not None and hour == int(hour):
            return Mention(1, {"number": number_text(hour)}, detail)
        time = time_text(detail.text, read_time(detail.text, now=now, part=part))
        return Mention(len(words), {"time": time} if time else {}, detail)
    count = (read_party if detail.kind == "people" else read_nights)(detail.text)
    length, leading = _number(words)
    return Mention(
        length if length and leading == count else len(words), {"number": str(count)} if count else {}, detail
    )


def _date_links(phrase: str, words: Sequence[str], today: date) -> Links:
    """A weekday alone has no date, since it may be a timetable's."""
    if len(words) == 1 and words[0] in WEEKDAY_NUMBERS:
        return {"weekday": WEEKDAYS[WEEKDAY_NUMBERS[words[0]]]}
    reading, stay = read_date(phrase, today), read_stay(phrase, today)
    days = [*(stay or ()), *((reading.date, *reading.options) if reading else ())]
    return next((day_links(day) for day in days if day), {})


def _loose(words: Sequence[str], start: int, taken: set[int], today: date) -> Mention | None:
    """A number, or an ordinal that may be a day: what it is, the model decides."""
    word = words[start]
    if word == "myself":
        return Mention(1, {"number": "1"})
    if word not in _NUMBER_WORDS and not word[0].isdigit():
        return None
    following, after, *_ = *words[start + 1 : start + 3], "", ""
    if re.fullmatch(r"\d\d?(?:st|nd|rd|th)", ordinal := word + following):
        reading = read_date(ordinal, today)
        is_day = stands_alone(after) and after != "one" and not (start and words[start - 1] in _OWNERS)
        if is_day and reading and reading.date:
            return Mention(2, day_links(reading.date), Detail("date", ordinal))
    end = min((at for at in taken if at > start), default=len(words))
    length, value = _number(words[start:end])
    return Mention(length, {"number": number_text(value)}) if length else None


def _number(words: Sequence[str]) -> tuple[int, float]:
    """The length and the value of the number that `words` begin with."""
    run = next((at for at, word in enumerate(words[:_MOST_NUMBER_WORDS]) if word not in _NUMBER_WORDS), None)
    for length in range(min(len(words), _MOST_NUMBER_WORDS) if run is None else run, 1, -1):
        value = read_number(" ".join(words[:length]))
        if value is not None and value.is_integer() and "-" not in (words[0], words[length - 1]):
            return length, value
    value = number(words[0])
    return (0, 0) if value is None else (1, value)
