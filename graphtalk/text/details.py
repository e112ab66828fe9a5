"""Finds the phrases of a message that are details of a booking beyond doubt.

Words that only look like details are left alone: "sat by the window", "dad's 70th", "2 high chairs".
"""

import re
from collections.abc import Callable, Iterator
from datetime import date
from typing import Literal, NamedTuple

from graphtalk.text.dates import date_of, read_stay
from graphtalk.text.english import FUNCTION_WORDS, MONTHS, WEEKDAYS, word_set
from graphtalk.text.holidays import HOLIDAY_WORDS
from graphtalk.text.party import ADJECTIVES, PEOPLE, RELATIONS, SPEAKER, nights_of, party_of
from graphtalk.text.phrases import MONTH_NUMBERS, WEEKDAY_NUMBERS, Word, split
from graphtalk.text.times import ZONES, time_of

Kind = Literal["people", "date", "time", "nights", "until"]


class DetailSpan(NamedTuple):
    """`start` and `end` count characters, and `end` is exclusive."""

    start: int
    end: int
    kind: Kind


class _Candidate(NamedTuple):
    """A run of words, with what stands on either side of it."""

    before: str
    phrase: str
    after: str
    """The next word, or nothing at the end of the message."""


class _Lexicon(NamedTuple):
    """The words, besides numbers, that may open a phrase of one kind, close it, or stand inside it."""

    opening: frozenset[str]
    closing: frozenset[str]
    inside: frozenset[str]


def _lexicon(anywhere: frozenset[str], opening: str, closing: str, inside: str) -> _Lexicon:
    return _Lexicon(
        anywhere | word_set(opening), anywhere | word_set(closing), anywhere | word_set(f"{opening} {closing} {inside}")
    )


_UNITS = "day days week weeks fortnight month months year years"
_PARTS = "morning afternoon evening night"
_DAY_WORDS = frozenset({*WEEKDAY_NUMBERS, *MONTH_NUMBERS, "today", "tonight", "tomorrow", "yesterday"})
_LEXICONS: dict[Kind, _Lexicon] = {
    "date": _lexicon(
        _DAY_WORDS | HOLIDAY_WORDS,
        "the this next last coming in a day",
        f"{_UNITS} {_PARTS} weekend now time ago next",
        f"of on from after before and couple about more thousand , - / {' '.join(day + 's' for day in WEEKDAYS)}",
    ),
    "time": _lexicon(
        word_set("noon midday midnight"),
        "half quarter in a an",
        f"am pm oclock ish h hours minutes hundred half now time {_PARTS} {' '.join(ZONES)}",
        "past to after before the at and of from oh couple about or quarters - :",
    ),
    "people": _lexicon(
        PEOPLE | SPEAKER,
        "my our a an just only both half with",
        "us dozen more law top old olds ones half s",
        "and plus , of the his her their another in including not counting excluding grown ups families groups year "
        f"years month months better under or to - {' '.join(ADJECTIVES)}",
    ),
    "nights": _lexicon(frozenset(), "a", "night nights day days week weeks fortnight", "and couple of single"),
}
_LONGEST = 18
_FOLLOWERS = (
    FUNCTION_WORDS | _DAY_WORDS | word_set("instead works next until sharp then pls plz thx i'm we're")
) - word_set("of more other")
_AMBIGUOUS_DAYS = word_set("sat sun wed mon weds")
_BEFORE_NO_DAY = re.compile(r"\b(?:be|being|been|get|got|getting|just|newly|we|i|are|were|was|have|the|some|no)$")
_AFTER_A_DAY = word_set("lunch lunchtime dinner breakfast train trains leaving arriving departing")
_AFTER_NO_DAY = word_set("am pm oclock noon midday midnight nights night ish")
_MOST_LISTED = 5  # "the 2nd" alone may be a row of a list
_CLEAR_TIME = re.compile(
    r"\d:\d\d|\d (?:[ap]m|oclock|h \d\d)|noon|midday|midnight|(?:half|quarter|past) (?:\w+ )?\d|\d in the|\d at night"
    r"|^in .*(?:hours|minutes)|(?:hours|minutes) (?:from now|before|after|past|to)"
)
_BEFORE_A_TIME = re.compile(
    r"(?<!priced )(?<!rated )(?<!look )\bat(?: about| around)?$|(?<!good )(?:morning|afternoon|evening)$"
)
_AFTER_ITS_DAY = re.compile(r"(?:day|tomorrow|night|morning|afternoon|evening)(?: ,)?$")
_BEFORE_A_PARTY = re.compile(r"\b(?:(?:party|group|family|table) of|(?:table|room|tickets|seats) for|we are|we're)$")
_OPEN_PARTY = re.compile(r"\d\d? (?:or|to|-) \d\d? (?:people|guests|adults|of us)")
"""Found whole, so that it is asked about and not read as its last number."""
_WIDEST_RANGE = 10
_LEAVING = re.compile(r"\b(?:until|check(?:ing)? ?out(?: is)?)(?: on)?$")
_UP_TO = re.compile(r"(?:, )?(?:to|-|through|(?:and )?(?:(?:leav|depart)(?:e|ing|ure)?|out)(?: on)?)")


def find_details(text: str, today: date) -> list[DetailSpan]:
    """The details in `text`, in order. Where two readings overlap, the longer is kept."""
    words = split(text)
    texts = [word.text for word in words]
    tests: dict[Kind, Callable[[_Candidate], bool]] = {
        "time": _is_time,
        "people": _is_party,
        "nights": _is_stay,
        "date": lambda candidate: _is_date(candidate, today, "table" in texts),
    }
    found = [(start, end, kind) for kind, test in tests.items() for start, end in _runs(texts, _LEXICONS[kind], test)]
    kinds: list[Kind | None] = [None] * len(words)
    spans = []
    for start, end, kind in sorted(found, key=lambda run: run[0] - run[1]):
        if not any(kinds[start:end]):
            kinds[start:end] = [kind] * (end - start)
            spans.append((start, end, kind))
    spans += _bare_numbers(texts, kinds)
    return list(_with_stays(sorted(spans), words, text, today))


def _runs(texts: list[str], lexicon: _Lexicon, test: Callable[[_Candidate], bool]) -> Iterator[tuple[int, int]]:
    """Every run of a kind's words that passes its test."""
    for start, first in enumerate(texts):
        if first not in lexicon.opening and not first[:1].isdecimal():
            continue
        before = " ".join(texts[max(0, start - 3) : start])
        for end, last in enumerate(texts[start : start + _LONGEST], start + 1):
            if last not in lexicon.inside and not last[:1].isdecimal():
                break
            if last in lexicon.closing or last[:1].isdecimal():
                after = texts[end] if end < len(texts) else ""
                if test(_Candidate(before, " ".join(texts[start:end]), after)):
                    yield start, end


def stands_alone(after: str) -> bool:
    """Whether a number before this word counts nothing, unlike those of "2nd floor" and "2 high chairs"."""
    return after in _FOLLOWERS or after in ("", ".", ",", "?", "!", ";", ")", "-")


def _is_time(candidate: _Candidate) -> bool:
    before, phrase, after = candidate
    if before.endswith(("£", "$", "€")) or re.search(
        r"^\d+ (?:at|in the) \d|^in the|^a \d|^an? (?!quarter|hours)", phrase
    ):
        return False
    if not _CLEAR_TIME.search(phrase):
        beside_part = after == "tonight" and not before.endswith(("for", "of", "are"))
        introduced = _BEFORE_A_TIME.search(before) or (phrase.endswith(" ish") and not before.endswith("for"))
        introduced = introduced or bool(re.fullmatch(r"\d\d?\.[0-5][05]", phrase) and _AFTER_ITS_DAY.search(before))
        is_closed = stands_alone(after) or (phrase.endswith(" ish") and after[0].isdecimal())
        if not (phrase[0].isdecimal() and (introduced or beside_part) and is_closed):
            return False
        return (reading := time_of(phrase)) is not None and reading.doubt != "impossible"
    if re.match(r"\d+ \d", phrase) and (before.endswith(("for", "of")) or before.rpartition(" ")[2] in MONTH_NUMBERS):
        return bool(re.fullmatch(r"\d+ (?:15|30|45) [ap]m", phrase))  # "for 2 10 pm" is a party and a time
    if re.match(r"\d+ (?:to|-|after|before|in the) ", phrase) and before.endswith(("for", "of")):
        return False
    if re.search(rf"(?<!the)(?<!at) (?:{_PARTS.replace(' ', '|')})$|^\d+ at (?!night)", phrase):
        return False
    if re.search(r"(?:[ap]m|:\d\d|noon|oclock) (?:to|-) ", phrase):
        return False  # "from 7pm to 8pm" is two times
    if " or " in phrase and phrase[-1].isdecimal() and not stands_alone(after):
        return False
    return time_of(f"between {phrase}" if before.endswith("between") and " and " in phrase else phrase) is not None


def _is_party(candidate: _Candidate) -> bool:
    before, phrase, after = candidate
    words = phrase.split()
    is_sum = words[-2:-1] in (["plus"], ["and"], ["little"]) or words[-3:-1] in (["families", "of"], ["groups", "of"])
    if _OPEN_PARTY.fullmatch(phrase) and not before.endswith(("at", "from", *MONTH_NUMBERS)):
        return 0 < int(words[2]) - int(words[0]) <= _WIDEST_RANGE
    if words[-1][0].isdecimal() and not (stands_alone(after) and is_sum):
        return False
    if re.search(r"\b(?:my|our|his|her|their|add|another)$", before) or re.search(r"\d (?:more|of the)\b", phrase[:9]):
        return False  # part of a party, or an addition to one
    if "and 1 of the" in phrase or (phrase == "1 of us" and not before.endswith(("for", "just", "only"))):
        return False
    if words[0] in SPEAKER and words[1:2] == [","] and not {"and", "plus"} & set(words):
        return False
    if words[0][0].isdecimal() and words[1:2] in ([","], ["and"], ["with"]):
        return False
    if words[-1] in SPEAKER and len(words) > 2 and (words[-2] == "," or (words[-1] == "i" and words[0] != "my")):
        return False  # "2 people and I need a high chair"
    if SPEAKER.intersection(words):
        alone = phrase in ("just me", "only me", "just myself") or (
            phrase in SPEAKER and before.endswith(("by", "just for"))
        )
        clear = alone or bool({"and", "plus", "including", "counting", "excluding"} & set(words))
    elif words[0] == "with":
        clear = words[-1] in RELATIONS and words[1][0].isdecimal()
    else:
        counted = words[0][0].isdecimal() or words[0] in ("both", "half") or phrase.startswith("a dozen")
        clear = counted and bool(
            PEOPLE.intersection(words) - RELATIONS or words[-1] in ("us", "top") or "families" in words
        )
        clear = clear or (before.endswith("for") and (counted or phrase == "a couple") and stands_alone(after))
    return clear and party_of(phrase) is not None


def _is_stay(candidate: _Candidate) -> bool:
    before, phrase, after = candidate
    introduced = re.search(r"\b(?:for|stay|staying)(?: about| just)?$", before) or not (before or after.isalpha())
    counted = re.search(r"(?:\d|couple of|single) nights?$", phrase)
    return bool((introduced or counted) and phrase[-1].isalpha() and after != "out" and nights_of(phrase))


def _is_date(candidate: _Candidate, today: date, at_table: bool) -> bool:
    before, phrase, after = candidate
    words = phrase.split()
    if phrase.startswith(("in the", "the in", "the a ")) or (words[0] == "the" and words[1:2] in (["this"], ["next"])):
        return False
    if re.search(r"\d:\d|^\d\d?\.\d\d |^today , on ", phrase):
        return False
    if words[-1][0].isdecimal() and (after in PEOPLE or after in _AFTER_NO_DAY):
        return False
    if words[0] in MONTH_NUMBERS and words[1:2] == [","] and not re.fullmatch(r"\d{4}", words[-1]):
        return False  # the comma of "3 May, 12 ..." ends the date
    if re.match(r"(?:(?:\d+|a) )?night\b|the night (?:from|on)\b", phrase):
        return False  # the length of a stay
    is_length = not at_table and before.endswith(("for", "stay", "staying"))
    if is_length and re.match(r"\w+ (?:day|week|fortnight)s? from (?!now)", phrase):
        return False  # "for a week from Monday" is the length of a stay, and its first day
    if not _names_a_day(before, words, after):
        return False
    reading = date_of(phrase, today)
    if reading is None or reading.doubt != "vague":
        return reading is not None
    return bool(reading.options) or (words[0] in ("this", "next") and "-" not in words)


def _names_a_day(before: str, words: list[str], after: str) -> bool:
    """Whether words that could be read as a date are meant as one."""
    core = [word for word in words if word not in ("the", ",")]
    if not core:
        return False
    if len(core) == 1 and core[0] in _AMBIGUOUS_DAYS:
        follows = stands_alone(after) or after[0].isdecimal() or after in _AFTER_A_DAY
        is_placed = after in ("by", "in", "near", "with") and not before.endswith(("on", "for"))
        if core == ["wed"] and after in ("like", "want", "need", "be", "have", "also"):
            return False  # "we'd"
        return words == core and follows and not is_placed and not _BEFORE_NO_DAY.search(before)
    if len(core) == 1 and re.fullmatch(r"\d+(?:st|nd|rd|th)", core[0]):
        introduced = re.search(r"(?:^|\b(?:on|for|from|until|to|about|out|[ap]m))$", before) and words[0] == "the"
        return (
            bool(introduced or before.endswith(" on"))
            and stands_alone(after)
            and (bool(before) or int(core[0][:-2]) > _MOST_LISTED)
        )
    if all(word[0].isdecimal() or word in ("-", "/") for word in core):
        written = re.fullmatch(r"\d+([-/.])\d+\1\d+", core[0]) or (
            re.fullmatch(r"\d+/\d+", core[0])
            and core[0] != "24/7"
            and re.search(r"(?:^|on|for|from|until|to)$", before)
        )
        return len(words) == 1 and bool(written) and (stands_alone(after) or after[0].isdecimal())
    if core[0].isdecimal() and len(core) > 1 and core[1] in WEEKDAY_NUMBERS:
        return False  # "for 4 Friday"
    if core[0].isdecimal() and len(core) > 1 and words[1] in ("on", ",", "this", "next", "in", "today", "tomorrow"):
        return False
    if core[-1][0].isdecimal() and core[-2] in (*WEEKDAY_NUMBERS, "on", "tomorrow", "today", "night", "evening"):
        return not core[-1].replace(".", "").isdecimal() or (words[-2] == "the")  # "Friday 7" may be a time
    if core[0].isdecimal() and core[-1] in MONTH_NUMBERS and re.fullmatch(r"\d+(?:st|nd|rd|th)", after):
        return False  # "for 4 January 5th"
    if core[-1] == "may" and after in ("i", "we", "be", "have", "not"):
        return False
    if HOLIDAY_WORDS.issuperset(core) and not _DAY_WORDS.intersection(core) and core[-1] != "eve":
        return bool(re.search(r"(?:^|\b(?:on|for))$", before)) and stands_alone(after)
    return core != ["now"] and not (len(core) == 1 and core[0] in MONTHS)


def _bare_numbers(texts: list[str], kinds: list[Kind | None]) -> Iterator[tuple[int, int, Kind]]:
    """The party of "a table for 4", and of "for 4" in a message that has a day or a time."""
    if "people" in kinds:
        return
    for place, word in enumerate(texts):
        if kinds[place] or not word.isdecimal() or len(word) > 2:
            continue
        before, after = " ".join(texts[max(0, place - 2) : place]), texts[place + 1 : place + 2] or [""]
        scheduled = before.rpartition(" ")[2] == "for" and ("time" in kinds or "date" in kinds)
        if after[0] in ("after", "before"):
            continue
        if (scheduled or _BEFORE_A_PARTY.search(before)) and (stands_alone(after[0]) or any(kinds[place + 1 :][:1])):
            yield place, place + 1, "people"
            return


def _with_stays(spans: list[tuple[int, int, Kind]], words: list[Word], text: str, today: date) -> Iterator[DetailSpan]:
    """Marks the day of leaving. A range that gives its month only once, "10-14 January", is one date."""
    texts = [word.text for word in words]
    done = last_date = 0
    for number, (start, end, kind) in enumerate(spans):
        if start < done:
            continue
        if kind == "date":
            following = spans[number + 1] if number + 1 < len(spans) else (len(words), len(words), kind)
            ranges = [(start - 2, end)] * (start - 2 >= done) + [(start, end + 2)] * (end + 2 <= following[0])
            if _DAY_WORDS.isdisjoint(texts[start:end]) and following[2] == "date" and following[0] == end + 1:
                ranges.append((start, following[1]))
            for first, last in ranges:
                closed = stands_alone(texts[last] if last < len(texts) else "")
                if closed and read_stay(text[words[first].start : words[last - 1].end], today):
                    start, end = first, last
                    break
            continues = last_date and _UP_TO.fullmatch(" ".join(texts[last_date:start]))
            moved = {"move", "change", "switch", "reschedule"}.intersection(texts[:start])
            if (continues and not moved) or _LEAVING.search(" ".join(texts[max(0, start - 4) : start])):
                kind = "until"
            last_date = end
        done = end
        yield DetailSpan(words[start].start, words[end - 1].end, kind)
