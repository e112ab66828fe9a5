"""Replaces the values that the linker finds with placeholders that keep their meaning: people, nights or stars."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.linking import Linker, Unit
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.simulator.acts import Slot
from graphtalk.simulator.quantities import Quantities
from graphtalk.simulator.vocabulary import ADVERB, ASSISTANT, COUNT, PLURAL, REFERENCE, Tokens, placeholder, stray
from graphtalk.text.english import NUMBERS, WEEKDAYS, singular
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import squash, words

Hints = Mapping[Slot, set[str]]
"""By slot, values that it is known to take, as `hint` spells them."""

_COUNTED = frozenset({"option", "result", "match", "matche", "choice", "place", "different", "available", "such"})
_COUNTING = frozenset({"are", "have", "found", "showing", "see", "of"})
_REFERENCE = re.compile(r"\b(ref|reference|confirmation)\b", re.IGNORECASE)
_DIRECTIONS = {"depa": ("from", "leav", "up"), "dest": ("to", "into", "arri")}
# How much each kind of evidence weighs when a value could fill several slots.
_TOPIC, _HINT, _NEWS, _CUE = 4, 3, 3, 5


class Message(NamedTuple):
    tokens: Tokens
    values: dict[Slot, str]


@dataclass
class Context:
    """What is known of one dialogue. Reading a message moves it on."""

    tables: Sequence[str]
    """Those that the dialogue may be about."""
    hints: Hints = field(default_factory=dict)
    topic: str | None = None
    last_words: frozenset[str] = frozenset()


def hint(value: str) -> str:
    return squash(re.sub(r"^(the |0(?=\d:))", "", value.lower()))


class Delexicalizer:
    def __init__(self, catalog: Catalog, linker: Linker, lexicon: Lexicon) -> None:
        self._linker, self._lexicon = linker, lexicon
        self._tables = {table.name: table for table in catalog.schema.tables}
        self._quantities = Quantities(catalog)
        self._labels = {squash(label): t.name for t in catalog.schema.tables for label in (t.name, *t.labels)}
        self._cues = {
            (t.name, slot.name): _cues(t, slot) for t in self._tables.values() for slot in t.columns + t.details
        }
        self._by_type: dict[str, list[tuple[str, Column]]] = {}
        names = [f"{table.name}.{table.key}" for table in self._tables.values() if table.key]
        for table in self._tables.values():
            for slot in table.columns + table.details:
                types = {"place": names, "date": ["weekday"]}.get(slot.kind, [table.link_type(slot)])
                for link_type in types if slot.name != table.rank_by or slot.searched else ():
                    self._by_type.setdefault(link_type, []).append((table.name, slot))

    def read(self, role: int, text: str, context: Context, news: Hints | None = None) -> Message:
        """`news` are the values that a label says this exchange brings up."""
        units = [unit for linked in self._linker.link(text, self._lexicon) for unit in self._unlink(linked, text)]
        tokens: list[str] = []
        values: dict[Slot, str] = {}
        for sentence in _sentences(units):
            topics = self._topics(sentence, context, news or {})
            plain = [unit.word for unit in sentence]
            at = 0
            while at < len(sentence):
                context.topic = topics[at]
                place = _Place(role, text, sentence, plain, at, context, news or {}, values)
                length, said = self._quoted(place) or self._quantity(place) or (1, self._tokens(place))
                if tokens and tokens[-1] in "£$€" and said[0][0] == "[":
                    tokens.pop()
                tokens += said
                at += length
        context.last_words = frozenset(singular(unit.word) for unit in units)
        return Message(tuple(tokens), values)

    def _unlink(self, unit: Unit, text: str) -> Iterator[Unit]:
        """A table's name, "today" and "just me" read better as the words that they are."""
        first = unit.word.split(" ")[0]
        phrase = unit.links.keys() == {"number"} and first not in NUMBERS and not first[:1].isdigit()
        relative = "date" in unit.links and unit.word.isalpha() and unit.word not in WEEKDAYS
        if unit.links and (phrase or relative or unit.word == "free" or singular(unit.word) in self._labels):
            yield from (unit._replace(word=word, links={}) for word in words(text[unit.start : unit.end]))
        elif len(unit.word) > 6 and len(unit.links) > 1:  # a phone number is no number of people
            yield unit._replace(links={kind: value for kind, value in unit.links.items() if kind != "number"})
        else:
            yield unit

    def _topics(self, sentence: Sequence[Unit], context: Context, news: Hints) -> list[str | None]:
        """For each unit, the table of the last sign before it in the sentence, or else of the first."""
        named = [self._labels.get(singular(unit.word)) for unit in sentence]
        for service in named:
            if service and service in context.tables and self._tables[service].key is None:
                return [service] * len(sentence)
        in_service = context.topic is not None and self._tables[context.topic].key is None
        signs: list[str | None] = []
        for at, (unit, label) in enumerate(zip(sentence, named, strict=True)):
            options = [(t, slot, v) for t, slot, v in self._options(unit, context) if slot.kind != "place"]
            tables = {t for t, slot, _ in options if slot.kind == "text" and not slot.needed}
            tables = {t for t, slot, v in options if hint(v) in news.get((t, slot.name), ())} or tables
            refers_back = at > 0 and sentence[at - 1].word in ("the", "my", "our")
            if in_service and (refers_back or any(self._tables[t].key == slot.name for t, slot, _ in options)):
                signs.append(None)
            elif label in context.tables:
                signs.append(
                    None if refers_back and at > 1 and sentence[at - 2].word in ("as", "to", "near") else label
                )
            else:
                signs.append(tables.pop() if len(tables) == 1 else None)
        topic = next(filter(None, signs), context.topic)
        return [topic := sign or topic for sign in signs]

    def _options(self, unit: Unit, context: Context) -> list[tuple[str, Column, str]]:
        return [
            (table, slot, value)
            for link_type, value in unit.links.items()
            for table, slot in self._by_type.get(link_type, ())
            if table in context.tables
        ]

    def _quoted(self, place: "_Place") -> tuple[int, list[str]] | None:
        """What only an operator knows, such as a reference or a taxi's car, is found by its hint."""
        if place.role != ASSISTANT:
            return None
        for (table, slot), known in place.context.hints.items():
            schema = self._tables[table]
            if slot == REFERENCE or (schema.key is None and schema.slot(slot) in schema.columns):
                for length in (2, 1):
                    span = place.plain[place.at : place.at + length]
                    if "".join(span) in known:
                        return len(span), place.fill(table, slot, " ".join(span))
        return None

    def _quantity(self, place: "_Place") -> tuple[int, list[str]] | None:
        """A price or a duration, however its unit is written."""
        topic = place.context.topic
        if place.role != ASSISTANT or topic is None:
            return None
        found = self._quantities.find(topic, place.plain, place.at, place.unit.links)
        if found is None:
            return None
        length, column = found
        return length, place.fill(topic, column, place.unit.word) if column else [stray("amount")]

    def _tokens(self, place: "_Place") -> list[str]:
        unit, topic = place.unit, place.context.topic
        written = place.text[unit.start : unit.end]
        if not unit.links:
            if not (any(map(str.isdigit, unit.word)) or (len(written) == 8 and written.isupper())):
                return [unit.word]
            booked = topic and self._tables[topic].details and _REFERENCE.search(place.text) and len(written) > 5
            return place.fill(topic, REFERENCE, written) if topic and booked else [stray("code")]
        scored = [(self._evidence(place, *option), option) for option in self._options(unit, place.context)]
        score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
        if unit.links.keys() == {"number"}:
            if unit.word == "one" and score < _TOPIC + _CUE:
                return [unit.word]
            if topic and score < _TOPIC + _CUE and self._is_count(place):
                return place.fill(topic, COUNT, unit.links["number"])
            if score <= _TOPIC:
                return [unit.word if unit.word == "two" and place.word(-1) == "the" else stray("number")]
        if best is None or (score == 0 and (best[1].needed or best[1].kind != "text")):
            return [stray(next(iter(unit.links)))]
        table, slot, value = best
        endings = {PLURAL: "s", ADVERB: "ly", "side": "side"}
        suffix = [
            token for token, end in endings.items() if unit.word.endswith(end) and not squash(value).endswith(end)
        ]
        return place.fill(table, slot.name, value) + (suffix if slot.searched and slot.kind == "text" else [])

    def _evidence(self, place: "_Place", table: str, slot: Column, value: str) -> int:
        key, on_topic = (table, slot.name), table == place.context.topic
        hinted, new = hint(value) in place.context.hints.get(key, ()), hint(value) in place.news.get(key, ())
        cues = self._cues[key]
        if slot.kind == "number":
            beside = {_stem(place.word(2 if place.word(1) == "-" else 1))}
            asked = place.role != ASSISTANT and not cues.isdisjoint(map(_stem, place.context.last_words))
            if not cues.isdisjoint(beside):
                return _CUE + _TOPIC * on_topic + hinted + new + 2 * _HINT
            return (_TOPIC + _HINT * hinted + _NEWS * new + asked - (key in place.values)) * on_topic
        if slot.kind == "time":
            rivals = (self._cues[table, other.name] for t, other in self._by_type["time"] if t == table)
            stems = frozenset().union(*rivals)
            cued = next((stem for stem in map(_stem, reversed(place.plain[: place.at])) if stem in stems), "") in cues
        else:
            cued = _stem(place.word(-1 - (place.word(-1) in ("the", "in", "at")))) in cues and bool(slot.needed)
        if slot.kind == "place":
            return (_TOPIC + _HINT * hinted + _CUE * cued) * (new or (on_topic and cued))
        return _TOPIC * on_topic + _HINT * hinted * (on_topic or not slot.needed) + _NEWS * new + _CUE * cued * on_topic

    def _is_count(self, place: "_Place") -> bool:
        ahead = place.sentence[place.at + 1 : place.at + 5]
        counted = any(
            singular(unit.word) in self._labels
            or singular(unit.word) in _COUNTED
            or (unit.links and unit.word[-1] == "s")
            for unit in ahead
        )
        return place.role == ASSISTANT and place.word(-1) != "for" and (counted or place.word(-1) in _COUNTING)


class _Place(NamedTuple):
    """A unit, with everything around it."""

    role: int
    text: str
    sentence: Sequence[Unit]
    plain: Sequence[str]
    at: int
    context: Context
    news: Hints
    values: dict[Slot, str]

    @property
    def unit(self) -> Unit:
        return self.sentence[self.at]

    def word(self, offset: int) -> str:
        return self.plain[self.at + offset] if 0 <= self.at + offset < len(self.plain) else ""

    def fill(self, table: str, slot: str, value: str) -> list[str]:
        self.values[table, slot] = value
        return [placeholder(table, slot)]


def _sentences(units: Sequence[Unit]) -> Iterator[Sequence[Unit]]:
    start = 0
    for end, unit in enumerate(units, 1):
        if unit.word in (".", "?", "!") or end == len(units):
            yield units[start:end]
            start = end


def _stem(word: str) -> str:
    return singular(word)[:4]


def _cues(table: TableSchema, slot: Column) -> frozenset[str]:
    """The stems of a slot's names, less those that it shares with another slot of its kind."""

    def stems(column: Column) -> set[str]:
        name = re.sub(r"(?<=[a-z])[A-Z]\w?$", "", column.name).replace("_", " ")
        return {_stem(word) for label in (name, *column.labels) for word in words(label)} - {"numb", "of"}

    rivals = [other for other in table.columns + table.details if other.kind == slot.kind and other != slot]
    own = stems(slot).difference(*map(stems, rivals))
    return frozenset(own.union(*(_DIRECTIONS.get(stem, ()) for stem in own if slot.kind != "time")))
