"""Mends words that are one slip of the finger away from a word that matters."""

from collections.abc import Collection, Iterable, Sequence
from string import ascii_lowercase

from graphtalk.text.english import EVERYDAY_WORDS, MONTHS, NUMBERS, WEEKDAYS

_MOST_REPAIRS = 8  # a message with more is not a message with typos
_LONG = 8  # a word this long that is one slip from a common one is a typo, even if the model has met it
_SCANNED = frozenset({*NUMBERS, *WEEKDAYS, *MONTHS})


class Lexicon:
    """The words that a model knows. `common` ones, most frequent first, are those that its users type."""

    def __init__(self, common: Sequence[str] = (), known: Iterable[str] = ()) -> None:
        self.common = {word: rank for rank, word in enumerate(dict.fromkeys([*common, *sorted(EVERYDAY_WORDS)]))}
        self.known = frozenset(known).union(self.common) if common else None

    def mend(self, text: Sequence[str], values: Collection[str], names: Collection[str]) -> list[str]:
        """Prefer a word of a table's `values`, then a common word, then a word of a row's name."""
        mended = list(text)
        if self.known is None:
            return mended
        strange = [
            position
            for position, word in enumerate(text)
            if word not in (self.common if len(word) >= _LONG else self.known)
            if 3 <= len(word) <= 20 and word.isalpha() and word.isascii()
            if word not in values and word not in names and word not in _SCANNED
        ]
        for position in strange[:_MOST_REPAIRS]:
            near = _slips(text[position])
            mended[position] = (
                min((word for word in near if word in values and len(word) > 3), default=None)
                or min(self.common.keys() & near, key=self.common.__getitem__, default=None)
                or min((word for word in near if word in names and len(word) > 3), default=text[position])
            )
        return mended


def _slips(word: str) -> set[str]:
    """Every word one deletion, swap, change or insertion away."""
    splits = [(word[:cut], word[cut:]) for cut in range(len(word) + 1)]
    near = {head + tail[1:] for head, tail in splits}
    near.update(head + tail[1] + tail[0] + tail[2:] for head, tail in splits[:-2])
    for head, tail in splits:
        rest = tail[1:]
        near.update([head + letter + end for letter in ascii_lowercase for end in (tail, rest)])
    return near
