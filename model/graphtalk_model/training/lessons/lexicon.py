"""Finds the words that users type in ordinary use, and not just as part of a name."""

from collections import Counter
from collections.abc import Iterable

from graphtalk.seq2seq.linking import Linker
from graphtalk.text.tokens import squash, words

_FEWEST_USES = 3


def common_words(messages: Iterable[str], linker: Linker) -> list[str]:
    """Most frequent first."""
    alone: Counter[str] = Counter()
    in_values: Counter[str] = Counter()
    for message, times in Counter(messages).items():
        for unit in linker.link(message):
            is_value = any(squash(value).removeprefix("the") == squash(unit.word) for value in unit.links.values())
            is_name = any(link_type not in ("number", "time", "weekday", "date") for link_type in unit.links)
            counted = in_values if is_name and (is_value or " " in unit.word) else alone
            for word in words(message[unit.start : unit.end]):
                counted[word] += times
    fewest = _FEWEST_USES if alone.total() > 10_000 else 1
    ranked = sorted(alone.items(), key=lambda item: (-item[1], item[0]))
    return [word for word, count in ranked if count >= fewest and count > in_values[word] and word.isalpha()]
