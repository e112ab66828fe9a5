"""The tokens of a delexicalised message: words, placeholders such as [hotel.nights], and their suffixes."""

import re
from collections.abc import Iterator, Sequence

Tokens = tuple[str, ...]

SPECIALS = ("<pad>", "<start>", "<end>", "<unk>")
PAD, START, END, UNKNOWN = range(len(SPECIALS))
MAX_WORDS = 36

USER, ASSISTANT = 0, 1
ROLES = ("user", "assistant")

# Slots that every table has beside its columns. No header is likely to be spelt like them.
COUNT, REFERENCE = "#count", "#reference"
PLURAL, ADVERB = "-s", "-ly"


def placeholder(table: str, slot: str) -> str:
    return re.sub(r"\s", "_", f"[{table}.{slot}]")


def stray(kind: str) -> str:
    """The placeholder of a value that belongs to no slot, and so can never be filled."""
    return re.sub(r"\s", "_", f"[?{kind}]")


def is_placeholder(token: str) -> bool:
    return len(token) > 2 and token[0] == "["


def sentences(tokens: Tokens) -> Iterator[Tokens]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if end == len(tokens) or (token in ".?!" and tokens[end] not in ".?!"):
            yield tokens[start:end]
            start = end


def trigrams(tokens: Tokens) -> Iterator[str]:
    return (" ".join(tokens[at : at + 3]) for at in range(len(tokens) - 2))


class Vocabulary:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = tuple(tokens)
        self.ids = {token: number for number, token in enumerate(tokens)}

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, tokens: Tokens) -> list[int]:
        """The ids of at most MAX_WORDS tokens, and END."""
        return [*(self.ids.get(token, UNKNOWN) for token in tokens[:MAX_WORDS]), END]

    def decode(self, ids: Sequence[int]) -> Tokens:
        return tuple(self.tokens[number] for number in ids)
