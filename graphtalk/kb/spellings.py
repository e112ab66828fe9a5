"""Looks a column's values up by how people spell them: whole, in part, or with a typo."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from graphtalk.text.english import EVERYDAY_WORDS, MONTHS, NUMBERS, WEEKDAYS
from graphtalk.text.tokens import fold

_TERM = re.compile(r"\d+(?:\.\d+)+|(?:[^\W_]|[\u0900-\u0dff])+")
_DROPPED = re.compile(r"['’]s\b|['’]|(?<=\d),(?=\d{3}\b)")
_NEVER_MENDED = EVERYDAY_WORDS | {*NUMBERS, *WEEKDAYS, *MONTHS}


def terms(text: str) -> list[str]:
    """Folded words and numbers, without punctuation or a possessive."""
    text = fold(text)
    return [text] if text.isalnum() else _TERM.findall(_DROPPED.sub("", text.replace("&", " and ")))


def stem(term: str) -> str:
    """What a word shares with its plural. It need not be a word."""
    if len(term) < 4 or not term.endswith(("s", "e", "y")):
        return term
    if term[-1] == "s" and term[-2] != "s":
        term = term[:-1]
    if term.endswith(("che", "she", "sse", "xe", "oe", "ie")):
        return term[:-1]
    return term[:-1] + "i" if term[-1] == "y" else term


def join_terms(found: Sequence[str]) -> str:
    """The key that "Guest House" and "guesthouses" share. Numbers stay apart, so "3 - 1" is not "31"."""
    key = ""
    for term in found:
        key += " " + term if key[-1:].isdigit() and term[0].isdigit() else term
    return stem(key)


def spelling_key(text: str) -> str:
    return join_terms(terms(text)) or text.replace(" ", "")


class Spellings:
    def __init__(self, values: Sequence[str], aliases: Mapping[str, Sequence[str]]) -> None:
        self.values = values
        self.whole: dict[str, list[str]] = {}
        """By spelling key, the values."""
        self.parts: dict[str, list[int]] = {}
        """By stem, the places in `values` of those that have it."""
        self.stems: list[str] = []
        """By place, the value's stems, with a space on both sides of each."""
        others = {spelling_key(value): names for value, names in aliases.items()}
        for place, value in enumerate(values):
            found = terms(value)
            key = join_terms(found) or value.replace(" ", "")
            self.whole.setdefault(key, []).append(value)
            if len(found) > 1 and found[0] == "the":
                self.whole.setdefault(join_terms(found[1:]), []).append(value)
            for alias in others.get(key, ()):
                self.whole.setdefault(spelling_key(alias), []).append(value)
            stems = list(map(stem, found))
            self.stems.append(f" {' '.join(stems)} ")
            for term in dict.fromkeys(stems):
                self.parts.setdefault(term, []).append(place)

    @cached_property
    def vocabulary(self) -> "Vocabulary":
        return Vocabulary(self.parts)

    def longest_part(self, stems: Sequence[str], scanned: int) -> tuple[int, list[str]]:
        """How many of the first `stems` stand together in a value, and some such values."""
        length, places = 1, self.parts[stems[0]]
        found = places[:scanned]
        while length < len(stems) and (following := self.parts.get(stems[length])):
            places = min(places, following, key=len)
            run = f" {' '.join(stems[: length + 1])} "
            if not (longer := [place for place in places[:scanned] if run in self.stems[place]]):
                break
            length, found = length + 1, longer
        return length, [self.values[place] for place in found]

    def holding(self, stems: Sequence[str]) -> list[int]:
        """The places of the values that have all these stems, in any order."""
        postings = sorted((self.parts.get(term, []) for term in stems), key=len)
        if len(postings) < 2:
            return postings[0] if postings else []
        return [place for place in postings[0] if all(f" {term} " in self.stems[place] for term in stems)]


class Vocabulary:
    """Mends typos. Stems are filed by length with their first letter, and with their last two, so few are compared."""

    def __init__(self, stems: Collection[str]) -> None:
        self._stems = stems
        self._files: dict[tuple[int, str], list[str]] = {}
        for term in stems:
            if 4 <= len(term) <= 24 and term.isalpha():
                self._files.setdefault((len(term), term[0]), []).append(term)
                self._files.setdefault((len(term), term[-2:]), []).append(term)

    def mend(self, term: str) -> str:
        """The stem that `term` is a slip for, or else `term`."""
        typed = stem(term)
        if len(term) < 4 or typed in self._stems or term in _NEVER_MENDED or not term.isalpha():
            return term
        slips = 2 if len(typed) >= 8 else 1
        # Short words are a letter away from too many others, so they must begin alike.
        marks = (typed[0], typed[-2:]) if len(typed) > 5 else (typed[0],)
        lengths = range(len(typed) - slips, len(typed) + slips + 1)
        near = [other for length in lengths for mark in marks for other in self._files.get((length, mark), ())]
        if len(typed) <= 4:
            near = [other for other in near if len(other) > len(typed) or sorted(other) == sorted(typed)]
        for form in dict.fromkeys((typed, term)) if near else ():
            if best := process.extractOne(form, near, scorer=OSA.distance, score_cutoff=slips):
                return best[0]
        return term
