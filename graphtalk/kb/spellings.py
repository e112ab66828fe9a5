"""Looks a column's values up by how people spell them: whole, in part, or with a typo."""

import re
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from graphtalk.text.english import EVERYDAY_WORDS, MONTHS, NUMBERS, WEEKDAYS
from graphtalk.text.tokens import fold

_TERM = re.compile(r"\d+(?:\.\d+)+|(?:[^\W_]|[\u0900-\u0dff])+")
_DROPPED = re.compile(r"['’]s\b|['’]|(?<=\d),(?=\d{3}\b)")
_SUFFIX = re.compile(
    r"([a-z]{4,24}?)(?:ician|ation|ical|ment|ance|ancy|ence|ist|ian|ean|ese|ish|ing|ern|ant|eri|ial"
    r"|ic|an|ia|al|er|or|ed|li|[aeio])"
)
_SAME_ROOT = dict(
    pair.split("=")
    for pair in re.split(
        ", ",
        "french=france, spanish=spain, greek=greece, thai=thailand, dutch=netherland, swiss=switzerland, "
        "welsh=wales, irish=ireland, scottish=scotland, english=england, british=britain, polish=poland, "
        "danish=denmark, finnish=finland, norwegian=norway, portuguese=portugal, german=germany, turkish=turkey, "
        "swedish=sweden, belgian=belgium, lebanese=lebanon, peruvian=peru, argentinian=argentina, aussie=australia, "
        "filipino=philippine, japanese=japan, woman=female, women=female, lady=female, man=male, men=male, "
        "dentist=dental, dentistry=dental, center=centre, central=centre, theater=theatre, gray=grey, "
        "veggie=vegetarian, veg=vegetarian, saint=st, mount=mt",
    )
)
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
    if len(term) < 4:
        return term
    if term.endswith(("che", "she", "sse", "xe", "oe", "ie")):
        return term[:-1]
    return term[:-1] + "i" if term[-1] == "y" else term


def root(term: str) -> str:
    """What related words share: "italy" and "italian", "cardiology" and "cardiologist", "colour" and "color"."""
    term = stem(_SAME_ROOT.get(term) or _SAME_ROOT.get(stem(term)) or term)
    term = term.replace("ae", "e").replace("our", "or").replace("iz", "is")
    found = _SUFFIX.fullmatch(term)
    return re.sub(r"(.)\1$", r"\1", found[1]) if found else term


def initials(found: Sequence[str]) -> str:
    return "".join(term[0] for term in found if term not in ("and", "of", "the"))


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
        self.whole: dict[str, list[int]] = {}
        """By spelling key, places in `values`."""
        self.parts: dict[str, list[int]] = {}
        """By stem, the places in `values` of those that have it."""
        self.stems: list[str] = []
        """By place, the value's stems, with a space on both sides of each."""
        others = {spelling_key(value): names for value, names in aliases.items()}
        for place, value in enumerate(values):
            found = terms(value)
            key = join_terms(found) or value.replace(" ", "")
            self.whole.setdefault(key, []).append(place)
            if len(found) > 1 and found[0] == "the":
                self.whole.setdefault(join_terms(found[1:]), []).append(place)
            for alias in others.get(key, ()):
                self.whole.setdefault(spelling_key(alias), []).append(place)
            stems = list(map(stem, found))
            self.stems.append(f" {' '.join(stems)} ")
            for term in dict.fromkeys(stems):
                self.parts.setdefault(term, []).append(place)

    @cached_property
    def vocabulary(self) -> "Vocabulary":
        return Vocabulary(self.parts)

    def spelt(self, key: str) -> list[str]:
        return [self.values[place] for place in self.whole.get(key, ())]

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
        places = postings[0]
        for term in stems:
            if self.parts.get(term) is not postings[0]:
                spaced = f" {term} "
                places = [place for place in places if spaced in self.stems[place]]
        return places

    def kindred(self, term: str) -> list[str]:
        """Its own stem if a value has it, or else the stems that share its root: "france" for "french"."""
        return [stem(term)] if stem(term) in self.parts else self._roots.get(root(term), [])

    def beginning(self, term: str) -> list[str]:
        """A few stems that `term` may be short for."""
        if len(term) < 3 or not term.isalpha() or term in EVERYDAY_WORDS:
            return []
        start = bisect_left(self._sorted, term)
        return [other for other in self._sorted[start : start + 5] if other.startswith(term)]

    @cached_property
    def initials(self) -> dict[str, list[int]]:
        """By the first letters of its words, a value's place: "hr" for Human Resources."""
        found: dict[str, list[int]] = {}
        for place, stems in enumerate(self.stems):
            if len(stems) < 80 and len(letters := initials(stems.split())) > 1:
                found.setdefault(letters, []).append(place)
        return found

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.parts)

    @cached_property
    def _roots(self) -> dict[str, list[str]]:
        roots: dict[str, list[str]] = {}
        for term in self.parts:
            roots.setdefault(root(term), []).append(term)
        return roots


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
