"""Finds the cells that a message's words spell."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from graphtalk.kb.cell_values import read_clock
from graphtalk.kb.hours import read_days
from graphtalk.kb.index import TableIndex
from graphtalk.kb.names import rows_named
from graphtalk.kb.quantities import read_quantity
from graphtalk.kb.schema import Kind
from graphtalk.kb.spellings import Spellings, Vocabulary, join_terms, stem, terms
from graphtalk.text.english import FUNCTION_WORDS

_LONGEST = 16  # terms in a link
_PER_SPAN = 3  # links for a span and a column
_SCANNED = 30  # values that a partial link is looked for in
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
_UNSPLIT_KINDS = (Kind.QUANTITY, Kind.TIME, Kind.HOURS)

Quality = Literal["exact", "typo", "partial"]


class Link(NamedTuple):
    """Words `start` to `end`, exclusive, spell `value`, or part of it."""

    start: int
    end: int
    table: str
    column: str
    value: str
    quality: Quality


class Linker:
    def __init__(self, tables: Mapping[str, TableIndex]) -> None:
        self._tables = tables
        self._columns: dict[tuple[str, str], Spellings] = {}
        self._numbers: dict[tuple[Kind, float], dict[tuple[str, str], str]] = {}
        self._hours: list[tuple[str, str]] = []
        self._whole: dict[str, list[tuple[str, str]]] = {}
        self._parts: dict[str, list[tuple[str, str]]] = {}
        for table, index in tables.items():
            for name, column in index.columns.items():
                kind = column.column.kind
                if kind is Kind.FLAG:
                    continue
                spellings = self._columns[table, name] = column.spellings
                for key in spellings.whole:
                    self._whole.setdefault(key, []).append((table, name))
                for term in () if kind in _UNSPLIT_KINDS else spellings.parts:
                    self._parts.setdefault(term, []).append((table, name))
                if kind is Kind.HOURS:
                    self._hours.append((table, name))
                elif kind in (Kind.QUANTITY, Kind.TIME):
                    for cell, number in zip(column.cells, column.numbers.tolist(), strict=False):
                        self._numbers.setdefault((kind, number), {}).setdefault((table, name), cell)
        self._keys = sorted(self._whole)
        self._mend = lru_cache(1024)(Vocabulary(self._parts).mend)

    def link(self, words: Sequence[str]) -> list[Link]:
        """`words` are as `text.tokens.words` gives them. Links may overlap."""
        places, typed = [], []
        for place, word in enumerate(words):
            for term in terms(word):
                places.append(place)
                typed.append(term)
        mended = list(map(self._mend, typed))
        links: dict[tuple[int, int, str, str, str], Link] = {}
        for link in (*self._symbols(words), *self._runs(places, typed, mended)):
            links.setdefault(link[:5], link)
        found = list(links.values())
        whole = [link for link in found if link.quality != "partial"]
        return [link for link in found if link.quality != "partial" or not any(_covers(w, link) for w in whole)]

    def rows_named(self, table: str, text: str) -> tuple[list[int], list[int]]:
        """The rows that `text` names, wholly, in part or with a typo; and if there are none, a few with like names."""
        return rows_named(self._tables[table], text)

    def _runs(self, places: list[int], typed: list[str], mended: list[str]) -> Iterator[Link]:
        stems = [stem(term) for term in mended]
        reached: dict[tuple[str, str], int] = {}
        for first in range(len(typed)):
            for last in range(first + 1, min(first + _LONGEST, len(typed)) + 1):
                span = (places[first], places[last - 1] + 1)
                key = join_terms(typed[first:last])
                quality: Quality = "exact"
                is_mended = typed[first:last] != mended[first:last]
                if key not in self._whole and is_mended:
                    key, quality = join_terms(mended[first:last]), "typo"
                if not (is_mended or self._may_begin(key)):
                    break
                for column in self._whole.get(key, ()):
                    for value in self._columns[column].spelt(key)[:_PER_SPAN]:
                        yield Link(*span, *column, value, quality)
            if typed[first] in FUNCTION_WORDS or len(typed[first]) < 2:
                continue
            for column in self._parts.get(stems[first], ()):
                length, values = self._columns[column].longest_part(stems[first : first + _LONGEST], _SCANNED)
                while length > 1 and typed[first + length - 1] in FUNCTION_WORDS:
                    length -= 1
                if first + length > reached.get(column, 0):
                    reached[column] = first + length
                    for value in values[:_PER_SPAN]:
                        yield Link(places[first], places[first + length - 1] + 1, *column, value, "partial")

    def _may_begin(self, key: str) -> bool:
        """Whether more terms could make a cell's key of it. Its last letter may be one that `stem` changed."""
        at = bisect_left(self._keys, key[:-1])
        return at < len(self._keys) and self._keys[at].startswith(key[:-1])

    def _symbols(self, words: Sequence[str]) -> Iterator[Link]:
        """Numbers, times, days of the week, and runs of a sign such as $$."""
        for start, word in enumerate(words):
            if word[:1].isdigit():
                for end in range(start + 1, min(start + 2, len(words)) + 1):
                    if (minutes := read_clock(" ".join(words[start:end]))) is not None:
                        for column, cell in self._numbers.get((Kind.TIME, minutes), {}).items():
                            yield Link(start, end, *column, cell, "exact")
                if (number := _NUMBER.match(word)) and (quantity := read_quantity(number[0])):
                    for column, cell in self._numbers.get((Kind.QUANTITY, quantity.value), {}).items():
                        yield Link(start, start + 1, *column, cell, "exact")
            elif len(word) > 2 and read_days(word):
                for column in self._hours:
                    yield Link(start, start + 1, *column, word, "partial")
            elif len(word) == 1 and not word.isalnum() and (start == 0 or words[start - 1] != word):
                end = start + 1
                while end < len(words) and words[end] == word:
                    end += 1
                key = word * (end - start)
                if not "".join(words[end : end + 1])[:1].isdigit():
                    for column in self._whole.get(key, ()):
                        yield Link(start, end, *column, self._columns[column].spelt(key)[0], "exact")


def _covers(whole: Link, part: Link) -> bool:
    return whole[2:4] == part[2:4] and whole.start <= part.start and part.end <= whole.end
