"""Finds a table's values in text, by longest match on their normalised spellings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple

from graphtalk.seq2seq.index import TableIndex
from graphtalk.seq2seq.mentions import Detail, find_mentions
from graphtalk.seq2seq.schema import Schema
from graphtalk.seq2seq.values import Links
from graphtalk.text.details import stands_alone
from graphtalk.text.english import FUNCTION_WORDS, SYNONYMS, inflections
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import Token, fold, squash, tokenize

_MOST_WORDS = 12
_MOST_SHORTENED = 20_000  # in a longer column, a part of a value seldom names one alone
_LONGEST_SHORTENED = 500  # characters. A longer cell is prose, and each of its parts would read all of it
_BREAKS = frozenset("?;:")
_NO_LEXICON = Lexicon()


class Unit(NamedTuple):
    """A word, or a whole mention of a value. `start` and `end` place it in the text as typed."""

    word: str
    start: int
    end: int
    links: Links
    detail: Detail | None = None


class Linker:
    """Links what users may say: names and searched columns. With `every_column`, also phones and the like."""

    def __init__(self, schema: Schema, tables: Mapping[str, TableIndex], *, every_column: bool = False) -> None:
        self._entries: dict[str, tuple[str, ...]] = {}  # type, value, type, value…: a dict for each is 4 times larger
        self._doubtful: set[str] = set()  # spellings that may as well be ordinary words
        self._partial: set[str] = set()  # the first words of a name
        self._labels = {label for table in schema.tables for label in (table.name, *table.labels)}
        self._value_words: set[str] = set()
        self._name_words: set[str] = set()
        self._longest = 1
        found: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for table in tables.values():
            for column in table.schema.columns:
                if column.kind == "text" and (every_column or column.searched or column.name == table.schema.key):
                    cells = (row[column.name] for row in table.rows if column.name in row)
                    found[table.schema.link_type(column)].update(dict.fromkeys(cells))
        names = {f"{table.name}.{table.key}" for table in schema.tables}
        searched = {table.link_type(c) for table in schema.tables for c in table.columns if c.searched} - names
        # The first value to claim a spelling keeps it, so exact spellings go in before looser ones.
        for link_type, cells_found in found.items():
            for value in cells_found:
                self._add(link_type, value, _split(value), is_name=link_type not in searched)
        groups = [*SYNONYMS, *((value, *aliases) for value, aliases in schema.aliases.items())]
        for link_type in sorted(searched):
            self._add_other_wordings(link_type, found[link_type], groups)
        reserved = set(self._entries).union(*(map(squash, group) for group in SYNONYMS))
        for link_type in sorted(searched):
            elsewhere = (v for other, known in schema.known_values.items() if other != link_type for v in known)
            self._add_shortenings(link_type, found[link_type], reserved.union(map(squash, elsewhere)))
        for link_type, known in schema.known_values.items():
            for value in known:
                self._add(link_type, value, _split(value), is_name=link_type not in searched)
            if link_type in searched:
                self._add_other_wordings(link_type, known, groups)
        for link_type in sorted(names):
            self._add_shortenings(link_type, found[link_type], set(self._entries), is_name=True)

    def link(
        self, text: str, lexicon: Lexicon = _NO_LEXICON, today: date | None = None, now: datetime | None = None
    ) -> list[Unit]:
        tokens = tokenize(text)
        words = lexicon.mend([token.word for token in tokens], self._value_words, self._name_words)
        keys = [word if word.isalnum() else squash(word) for word in words]
        mentions = find_mentions(text, tokens, words, today or date.today(), now)
        units = []
        start = 0
        while start < len(words):
            length, links = self._longest_match(text, tokens, keys, start, lexicon) if keys[start] else (0, {})
            mention, detail = mentions.get(start), None
            if mention and mention.length >= length:
                links = mention.links | links if mention.length == length else mention.links
                length, detail = mention.length, mention.detail
            end = start + max(length, 1)
            word = words[start] if end == start + 1 else " ".join(filter(None, keys[start:end]))
            units.append(Unit(word, tokens[start].start, tokens[end - 1].end, links, detail))
            start = end
        return units

    def _longest_match(
        self, text: str, tokens: Sequence[Token], keys: Sequence[str], start: int, lexicon: Lexicon
    ) -> tuple[int, Links]:
        best, best_end, key, count = "", start, "", 0
        for end in range(start, len(keys)):
            if not keys[end]:
                if tokens[end].word in _BREAKS:
                    break
                continue
            key += keys[end]
            count += 1
            # Spaces are ignored, so that "guest house" finds "guesthouse", but "to a" must not find "Toa".
            if key in self._entries and not (count > 1 and len(key) < 7 and self._is_one_word(key, keys[start])):
                span = tokens[start : end + 1]
                if key not in self._doubtful or _stands_out(text, span, keys[start : end + 1], lexicon):
                    best, best_end = key, end + 1
            if count > self._longest:
                break
        entry = self._entries.get(best, ())
        if best in self._partial and self._goes_on(text, tokens, keys, start, best_end, lexicon):
            return 0, {}
        return best_end - start, dict(zip(entry[::2], entry[1::2], strict=True))

    def _goes_on(
        self, text: str, tokens: Sequence[Token], keys: Sequence[str], start: int, end: int, lexicon: Lexicon
    ) -> bool:
        """Whether the first words of a name begin another name here: "Golden Dragon" is not "Golden Teak"."""
        following = keys[end] if end < len(keys) else ""
        whole = squash(self._entries["".join(keys[start:end])][1])
        if not following.isalpha() or stands_alone(following) or following in whole or following in self._labels:
            return False
        is_capitalised = text[tokens[end].start].isupper() and not (text.isupper() or text.istitle())
        return is_capitalised or (lexicon.known is not None and following not in lexicon.common)

    def _is_one_word(self, key: str, first: str) -> bool:
        return self._entries[key][1].isalpha() and first in FUNCTION_WORDS

    def _add(
        self, link_type: str, value: str, words: Sequence[str], *, is_name: bool = False, doubtful: bool = False
    ) -> None:
        key = "".join(words)
        entry = self._entries.get(key, ())
        if not key or link_type in entry[::2]:
            return
        if not (doubtful or (is_name and len(words) - (words[0] == "the") == 1) or key in FUNCTION_WORDS):
            self._doubtful.discard(key)
        elif not entry:
            self._doubtful.add(key)
        self._entries[key] = (*entry, link_type, value)
        # The speller sees "Gull's" as "gull" and "'s", and must not take either for a typo.
        typed = () if value.replace(" ", "").isalnum() else (token.word for token in tokenize(value))
        (self._name_words if is_name else self._value_words).update(words, typed)
        self._longest = min(max(self._longest, len(words) + 1), _MOST_WORDS)

    def _add_other_wordings(self, link_type: str, cells: Iterable[str], groups: Sequence[Sequence[str]]) -> None:
        by_key = {squash(value): value for value in cells}
        wordings = [(value, value) for value in by_key.values()]
        for group in groups:
            value = next((by_key[key] for key in map(squash, group) if key in by_key), None)
            wordings += [(value, wording) for wording in group if value]
        for value, wording in wordings:
            self._add(link_type, value, _split(wording))
        for value, wording in wordings[:_MOST_SHORTENED]:
            *first, last = _split(wording) or [""]
            for form in inflections(last) if len(last) > 2 else ():
                self._add(link_type, value, [*first, form])

    def _add_shortenings(
        self, link_type: str, cells: Mapping[str, None], taken: set[str], *, is_name: bool = False
    ) -> None:
        """ "Acorn" for "Acorn Guest House", where no other value could be meant."""
        owners: dict[tuple[str, ...], str | None] = {}
        for value in cells if len(cells) <= _MOST_SHORTENED else ():
            for part in _parts(_split(value), suffixes=not is_name) if len(value) <= _LONGEST_SHORTENED else ():
                owners[part] = value if owners.get(part, value) == value else None
        for part, owner in owners.items():
            if owner and "".join(part) not in taken:
                whole = _split(owner)[1:] == list(part) and len(part) > 1 and squash(owner).startswith("the")
                self._add(link_type, owner, part, is_name=is_name, doubtful=not whole)
                if is_name and squash(owner).removeprefix("the") != "".join(part):
                    self._partial.add("".join(part))


def _split(value: str) -> list[str]:
    if value.isascii() and value.replace(" ", "").isalnum():
        return value.lower().split()
    return [key for word in re.split(r"[\s_/-]+", fold(value)) if (key := squash(word))]


def _parts(words: Sequence[str], *, suffixes: bool) -> Iterator[tuple[str, ...]]:
    bare = tuple(words[1:] if words and words[0] == "the" else words)
    longest = _MOST_WORDS + 1  # no match runs further
    parts = [bare[:cut] for cut in range(1, min(len(bare), longest) + 1)]
    parts += [bare[cut:] for cut in range(max(len(bare) - longest, 1), len(bare)) if suffixes]
    for part in parts:
        joined = "".join(part)
        if len(joined) > 3 and not joined.isdigit() and not FUNCTION_WORDS & {part[0], part[-1]}:
            yield part


def _stands_out(text: str, tokens: Sequence[Token], keys: Sequence[str], lexicon: Lexicon) -> bool:
    """Whether words are rare or capitalised enough to be taken for a name."""
    for token, key in zip(tokens, keys, strict=True):
        is_capitalised = text[token.start].isupper() and not text.isupper()
        if len(key) > 1 and key not in FUNCTION_WORDS and (is_capitalised or key not in lexicon.common):
            return True
    return False
