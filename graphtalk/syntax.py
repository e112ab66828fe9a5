"""Gives utterances their word graphs."""

from collections.abc import Iterable

from graphtalk import cooccurrence
from graphtalk.cooccurrence import PPMI, Associations
from graphtalk.memory import Utterance
from graphtalk.parsing import Parse, Parser
from graphtalk.symbols import FULL_STOPS

# The parser reads a mention as one familiar word, so that a name's own words cannot upset the tree.
_STAND_INS = {"number": "2", "time": "5", "weekday": "monday"}


class Syntax:
    def __init__(self, parser: str | None, associations: Associations) -> None:
        self._associations = associations if parser == PPMI else None
        self._parser = Parser.load(parser) if parser and parser != PPMI else None

    def complete(self, utterances: Iterable[Utterance]) -> None:
        """Parse, in one batch, those that have no heads yet."""
        waiting = [utterance for utterance in utterances if utterance.heads is None]
        for utterance, parse in zip(waiting, self.parse(waiting), strict=True):
            utterance.heads = parse.heads

    def parse(self, utterances: list[Utterance]) -> list[Parse]:
        if self._associations is not None:
            return [Parse(cooccurrence.heads(u.words, self._associations), [PPMI] * len(u.words)) for u in utterances]
        if not (self._parser and utterances):
            return [Parse([0, *range(len(u.words) - 1)], ["dep"] * len(u.words)) for u in utterances]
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
