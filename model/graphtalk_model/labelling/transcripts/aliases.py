"""Mines other ways to say a value, such as "SF", from the rows that are offered after them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.text.english import FUNCTION_WORDS
from graphtalk_model.labelling.transcripts.headers import all_labels
from graphtalk_model.labelling.transcripts.reading import Chat, Message

_LONGEST = 3
_PRECISION = 0.8
_CHANCE = 2e-3
"""The most that a phrase may be likely to go with a value by luck."""


class _Search(NamedTuple):
    value: str
    """What the offered row has."""
    is_explained: bool
    phrases: frozenset[str]


def mine_aliases(table: TableSchema, column: Column, chats: Sequence[Chat]) -> dict[str, list[str]]:
    searches = [search for chat in chats for search in _searches(table, column, chat)]
    values = Counter(search.value for search in searches)
    uses = Counter(phrase for search in searches for phrase in search.phrases)
    together = Counter((search.value, phrase) for search in searches for phrase in search.phrases)
    unexplained = [search for search in searches if not search.is_explained]
    # Where users often leave the column open, many more phrases have the chance to go with a value.
    is_usual = len(unexplained) < 0.35 * len(searches)
    chance, fewest = (_CHANCE, 2) if is_usual else (_CHANCE / 100, 3)

    names = {word for label in all_labels(table) for word in label.split()}

    def is_alias(value: str, phrase: str, count: int) -> bool:
        if not names.isdisjoint(phrase.split()):
            return False
        is_initials = " " in value and phrase == "".join(word[0] for word in value.lower().split())
        is_telling = count >= fewest and (values[value] / len(searches)) ** count < chance
        return together[value, phrase] >= _PRECISION * uses[phrase] and (is_initials or is_telling)

    found: dict[str, list[str]] = {}
    while True:
        counts = Counter((search.value, phrase) for search in unexplained for phrase in search.phrases)
        ranked = [(count, len(pair[1]), *pair) for pair, count in counts.items() if is_alias(*pair, count)]
        if not ranked:
            return found
        _, _, value, phrase = max(ranked)
        found.setdefault(value, []).append(phrase)
        unexplained = [search for search in unexplained if phrase not in search.phrases]


def _searches(table: TableSchema, column: Column, chat: Chat) -> Iterator[_Search]:
    known: set[str] = set()
    phrases: set[str] = set()
    for exchange in chat:
        known.update(value for _, value in exchange.user.mentions(table.link_type(column)))
        phrases.update(_phrases(exchange.user))
        if exchange.offered and exchange.table.name == table.name:
            if value := exchange.offered.get(column.name):
                yield _Search(value, value in known, frozenset(phrases))
                known.add(value)
            phrases = set()


def _phrases(message: Message) -> Iterator[str]:
    plain = message.plain_words
    for start in range(len(plain)):
        for end in range(start + 1, min(start + _LONGEST, len(plain)) + 1):
            if all(word.isalpha() and word not in FUNCTION_WORDS for word in plain[start:end]):
                yield " ".join(plain[start:end])
