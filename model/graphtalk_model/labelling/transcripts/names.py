"""Finds what people call a table and its columns. A name counts only once it has recurred."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.text.english import FUNCTION_WORDS, plural, singular
from graphtalk.text.tokens import squash, words
from graphtalk_model.labelling.transcripts import cues
from graphtalk_model.labelling.transcripts.headers import VAGUE, is_akin, named, spelt_out, telling_words
from graphtalk_model.labelling.transcripts.reading import LARGEST_COUNT, Chat, Exchange, Message, has_value

FEWEST_USES = 3
_PRECISION = 0.75
FILLERS = (
    FUNCTION_WORDS | cues.PREPOSITIONS | {"please", "nearby", "located", "near", "right", "now", "instead", "though"}
)
_NOT_THINGS = frozenset(words("place appointment reservation booking favor lot bit look help information info"))
_NOT_THINGS |= frozenset(words("table data sheet kb name title id"))
_ASKED_FOR = re.compile(
    r"(?<!of )(?<!for )(?<!to )(?<!at )\b(?:the|their|its) ((?:[a-z]+ ){0,2}?[a-z]+)(?= (?:of|for|please|is|\?|\.)|$)"
)


def exchanges(chats: Iterable[Chat], table: TableSchema) -> Iterator[Exchange]:
    return (exchange for chat in chats for exchange in chat if exchange.table.name == table.name)


def frequent(found: Iterable[str]) -> list[str]:
    """Most frequent first."""
    return [item for item, count in Counter(found).most_common() if count >= FEWEST_USES]


def table_labels(table: TableSchema, chats: Sequence[Chat]) -> tuple[str, ...]:
    """The nouns that users come looking for: the "salon" of "a unisex salon in Oakley"."""
    others = {word for column in table.columns if column.name != table.key for word in telling_words(column)}
    titles = (singular(spelt_out(table.name)[-1]), spelt_out(table.key or table.name)[0])
    own = [title for title in titles if title.isalpha() and title not in _NOT_THINGS]
    counts: Counter[str] = Counter()
    for chat in chats:
        for exchange in list(exchanges([chat], table))[:1]:
            heads = (head for head in _heads(exchange.user, own) if head not in _NOT_THINGS)
            counts.update([head for head in heads if not any(is_akin(head, other) for other in others)][:2])
    most = max(counts.values(), default=0)
    nouns = [noun for noun, count in counts.most_common(4) if count >= max(FEWEST_USES, most / 6, len(chats) / 20)]
    nouns.sort(key=lambda noun: noun not in own[:1] or counts[noun] < most / 3)
    return tuple(nouns or own[:1] or ["place"])


def _heads(message: Message, own: Sequence[str]) -> Iterator[str]:
    """The last word of each noun phrase that is not what the user has already."""
    for start, word in enumerate(message.plain_words):
        if word in ("a", "an", "some", "any") and (message.word(start - 2), message.word(start - 1)) != ("i", "have"):
            end = start + 1
            while message.word(end + 1)[:1].isalnum() and message.word(end + 1) not in FILLERS - {"good", "great"}:
                end += 1
            head = message.word(end) if word.startswith("a") and word != "any" else singular(message.word(end))
            if _is_noun(head) and (head in own or not message.units[end].links):
                yield head


def _is_noun(word: str) -> bool:
    return word.isalpha() and word not in FILLERS and not (len(word) > 5 and word.endswith(("ly", "ed")))


def with_units(table: TableSchema, chats: Sequence[Chat]) -> TableSchema:
    """Number columns get the words that follow their values, and flags the grammar that they are used with."""
    numbers = [column for column in table.columns if column.kind == "number"]
    uses: Counter[str] = Counter()
    agreeing: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for exchange in exchanges(chats, table):
        for message, row in ((exchange.user, exchange.coming), (exchange.reply, exchange.row)):
            for at, value in message.mentions("number") if row else ():
                if float(value) <= LARGEST_COUNT:
                    uses.update(message.following(at))
                    for column in (column for column in numbers if has_value(column, row, value)):
                        agreeing[column.name].update(message.following(at))
    units: defaultdict[str, list[str]] = defaultdict(list)
    owners: dict[str, str] = {}
    for unit in sorted(uses, key=lambda unit: (" " in unit, -uses[unit], unit)) if numbers else ():
        akin = [c for c in numbers if any(is_akin(unit, word) for word in telling_words(c))]
        best = max(akin or numbers, key=lambda column: agreeing[column.name][unit])
        # The header's own word needs less proof, though some: "3 nights" is no value of "price per night".
        is_learnt = agreeing[best.name][unit] >= (uses[unit] / 4 if akin else max(FEWEST_USES, _PRECISION * uses[unit]))
        if len(unit.split()) == 2 and unit.replace(" ", "").isalpha() and squash(unit) in owners:
            units[owners[squash(unit)]].append(unit)
        elif _is_noun(unit) and singular(unit) not in table.labels and is_learnt:
            owners[unit] = best.name
            units[best.name] += [unit] if uses[unit] >= FEWEST_USES else []
    columns = [
        _as_used(column, chats) if column.kind == "flag" else _counting(_spaced(column, chats), units[column.name])
        for column in table.columns
    ]
    return replace(table, columns=tuple(columns))


def _spaced(column: Column, chats: Sequence[Chat]) -> Column:
    """The header "pricerange" is called what the assistant calls it: "price range"."""
    pairs = (pair for chat in chats for exchange in chat for pair in pairwise(exchange.reply.plain_words))
    spaced = frequent(" ".join(pair) for pair in pairs if all(map(_is_noun, pair)) and "".join(pair) == column.label)
    return replace(column, labels=tuple(dict.fromkeys([*spaced, *column.labels])))


def _counting(column: Column, units: Sequence[str]) -> Column:
    if not units:
        return column
    both = [form for unit in units for form in (plural(singular(unit)), singular(unit))]
    first = f"number of {both[0]}" if column.label.startswith("number of ") else column.label
    return replace(column, labels=tuple(dict.fromkeys([first, *both, *column.labels])))


def _as_used(column: Column, chats: Sequence[Chat]) -> Column:
    text = "\n".join(
        message.lower for chat in chats for exchange in chat for message in (exchange.user, exchange.reply)
    )
    label = re.escape(column.label)
    described = re.findall(rf"\b(?:is|are|be|it's)(?: it| they| not)?(?: an?)? {label}\b(?! (?:avail|incl))", text)
    owned = re.findall(rf"\b(?:has|have|with|offers?|there|no)(?: an?| free)? {label}\b", text)
    return named(column, is_adjective=len(described) > len(owned))


def with_asked_names(table: TableSchema, chats: Sequence[Chat]) -> TableSchema:
    """Columns get the names by which users ask for them: words that are seldom used but to get that cell."""
    asking = [exchange for exchange in exchanges(chats, table) if exchange.held and not exchange.offered]
    taken = {
        *table.labels,
        *spelt_out(table.key or ""),
        *(label for column in table.columns for label in column.labels),
    }
    columns = []
    for column in table.columns:
        unnamed = [e for e in asking if e.told == [column.name] and e.user.naming(column) is None]
        counts = Counter(name for exchange in unnamed for name in _candidates(exchange.user, column))
        names = [
            name
            for name, count in counts.most_common()
            if count > 1 and name not in taken and all(map(_is_noun, name.split())) and name not in VAGUE
            if _precision(name, column, asking) >= _PRECISION
        ]
        columns.append(replace(column, labels=(*column.labels, *names)))
    return replace(table, columns=tuple(columns))


def _candidates(message: Message, column: Column) -> list[str]:
    if column.kind != "flag":
        return sorted(set(_ASKED_FOR.findall(" ".join(word or "#" for word in message.plain_words))))
    return [word for at, word in enumerate(message.plain_words) if message.word(at + 1) in ("?", ".", "")]


def _precision(name: str, column: Column, asking: Sequence[Exchange]) -> float:
    """A reply that repeats a flag's unknown name has told it too."""
    using = [exchange for exchange in asking if f" {name} " in f" {' '.join(exchange.user.plain_words)} "]
    telling = [e for e in using if column.name in e.told or (column.kind == "flag" and name in e.reply.plain_words)]
    return len(telling) / len(using)
