"""Gives utterances their word graphs."""

import random
from collections.abc import Callable, Iterable
from functools import partial

from graphtalk.seq2seq import cooccurrence
from graphtalk.seq2seq.cooccurrence import COUNTED, Associations
from graphtalk.seq2seq.memory import Utterance
from graphtalk.seq2seq.symbols import FULL_STOPS
from graphtalk.text.parsing import Parse, Parser

# The parser reads a mention as one familiar word, so that a name's own words cannot upset the tree.
_STAND_INS = {"number": "2", "time": "5", "weekday": "monday"}


class Syntax:
    def __init__(self, parser: str | None, associations: Associations) -> None:
        unparsed: dict[str | None, Callable[[list[str]], list[int]]] = {
            **dict.fromkeys(COUNTED, partial(cooccurrence.heads, associations=associations)),
            **{None: _chain, "random": _random_tree, "edgeless": lambda words: list(range(len(words)))},
        }
        self._label = parser or "dep"
        self._heads = unparsed.get(parser, _chain)
        self._parser = Parser.load(parser) if parser and parser not in unparsed else None

    def complete(self, utterances: Iterable[Utterance]) -> None:
        """Parse, in one batch, those that have no heads yet."""
        waiting = [utterance for utterance in utterances if utterance.heads is None]
        for utterance, parse in zip(waiting, self.parse(waiting), strict=True):
            utterance.heads = parse.heads

    def parse(self, utterances: list[Utterance]) -> list[Parse]:
        if not (self._parser and utterances):
            return [Parse(self._heads(u.words), [self._label] * len(u.words)) for u in utterances]
        # The assistant's sentences recur, so one at a time they are found in the parser's cache.
        parts = [_sentences(_readable(u)) if not u.by_user else [_readable(u)] for u in utterances]
        parses = iter(self._parser.parse([sentence for sentences in parts for sentence in sentences]))
        joined = []
        for sentences in parts:
            heads: list[int] = []
            labels: list[str] = []
            for _, parse in zip(sentences, parses, strict=False):
                heads += [len(labels) + head for head in parse.heads]
                labels += parse.labels
            joined.append(Parse(heads, labels))
        return joined


def _chain(words: list[str]) -> list[int]:
    return [0, *range(len(words) - 1)]


def _random_tree(words: list[str]) -> list[int]:
    """The same one whenever these words are said, as a parse would be."""
    chance = random.Random(" ".join(words))
    order, heads = chance.sample(range(len(words)), len(words)), list(range(len(words)))
    for joined, position in enumerate(order[1:], 1):
        heads[position] = order[chance.randrange(joined)]
    return heads


def _readable(utterance: Utterance) -> list[str]:
    words = ["london" if word.startswith("<") and len(word) > 1 else word for word in utterance.words]
    for position, links in utterance.links.items():
        if not words[position].isalpha() or not utterance.by_user:
            words[position] = _STAND_INS.get(next(iter(links)), "london")
    return words


def _sentences(words: list[str]) -> list[list[str]]:
    sentences: list[list[str]] = [[]]
    for word in words:
        sentences[-1].append(word)
        if word in FULL_STOPS:
            sentences.append([])
    return [sentence for sentence in sentences if sentence]
