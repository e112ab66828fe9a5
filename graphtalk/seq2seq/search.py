"""Greedy decoding under a grammar. Where the grammar stops it, it goes back to the likeliest other turning."""

import math
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from graphtalk.seq2seq.cache import DecodingCache, Floats
from graphtalk.seq2seq.grammar import Grammar, Progress
from graphtalk.seq2seq.pointing import Option
from graphtalk.seq2seq.symbols import ENDINGS, POINTED_EDITS, Symbol

_MOST_STEPS = 160
_MOST_SYMBOLS = 70
_TURNINGS = 12  # how many of a step's symbols are worth going back for, after the first step
_LEAST_SHARE = 0.1


class Step(Struct, frozen=True):
    """What the decoder gives after reading one symbol."""

    scores: Floats
    """Log-probabilities of the next symbol."""
    pointer: Floats
    state: Floats
    attention: Floats | None


class Question(NamedTuple):
    """Asks the decoder for a step after each of `symbols`, starting from `state`. It may answer only the first few."""

    state: Floats
    symbols: list[int]


class Path(Struct, frozen=True):
    progress: Progress
    symbols: tuple[int, ...]
    steps: tuple[Step, ...]
    """The step from which each symbol was chosen."""
    cost: float
    is_greedy: bool = True
    """Each symbol was the model's first choice."""


class Search:
    """One pass. `run` is a coroutine, so that its caller can answer many searches with each decoder call."""

    def __init__(self, grammar: Grammar, symbols: Sequence[Symbol], cache: DecodingCache | None) -> None:
        self._grammar = grammar
        self._symbols = symbols
        self._cache = cache
        self.first: Step | None = None
        self.found: Path | None = None

    def run(self, state: Floats, offsets: Sequence[int]) -> Generator[Question, list[Step], None]:
        """`offsets` are where the pointer's stretches begin."""
        path, symbol, options = Path(Progress(), (), (), 0.0), 0, [Option()]
        forks: list[tuple[Path, Step, set[int]]] = []
        checked: list[tuple[int, Step]] = []
        for _ in range(_MOST_STEPS):
            if not checked or checked[0][0] != symbol:
                asked = [symbol, *(self._cache.guess(state, path.symbols) if self._cache else ())]
                steps = yield Question(path.steps[-1].state if path.steps else state, asked)
                checked = list(zip(asked, steps, strict=False))
            step = checked.pop(0)[1]
            if path.symbols:
                path = self._extend(path, symbol, _likeliest(self._symbols[symbol], options, step.pointer, offsets))
            else:
                self.first = step
            symbol = int(step.scores.argmax())
            forks.append((path, step, {symbol}))
            options = self._options(path, symbol)
            while True:
                if not options:
                    if (turning := self._turn_back(forks)) is None:
                        return
                    (path, step, symbol, options), checked = turning, []
                cost = path.cost - float(step.scores[symbol])
                path = Path(path.progress, (*path.symbols, symbol), (*path.steps, step), cost, path.is_greedy)
                if self._symbols[symbol].kind not in ENDINGS:
                    break
                if self._cache and not self.found:
                    self._cache.learn(state, path.symbols)
                if self._accept(self._extend(path, symbol, options[0])):
                    return
                options = []

    def replay(self, symbols: tuple[int, ...]) -> bool:
        """Take the model's first choices on the same input, if the grammar allows each in just one way."""
        progress = Progress()
        for symbol in map(self._symbols.__getitem__, symbols):
            options = self._grammar.options(progress, symbol)
            if len(options) != 1:
                return False
            progress = self._grammar.extend(progress, symbol, options[0])
        self.found = Path(progress, symbols, (), 0.0)
        return True

    def _accept(self, path: Path) -> bool:
        """Take a whole pass. False goes on to the likeliest other turning."""
        self.found = path
        return True

    def _most_cost(self) -> float:
        """That a turning may have, and still be taken."""
        return math.inf

    def _options(self, path: Path, symbol: int) -> list[Option]:
        return self._grammar.options(path.progress, self._symbols[symbol]) if len(path.symbols) < _MOST_SYMBOLS else []

    def _extend(self, path: Path, symbol: int, option: Option) -> Path:
        return replace(path, progress=self._grammar.extend(path.progress, self._symbols[symbol], option))

    def _turn_back(self, forks: list[tuple[Path, Step, set[int]]]) -> tuple[Path, Step, int, list[Option]] | None:
        turnings = []
        for number, (path, step, tried) in enumerate(forks):
            near = np.flatnonzero(step.scores > path.cost - self._most_cost())
            for symbol in near[np.argsort(-step.scores[near])][: _TURNINGS if number else None].tolist():
                if symbol not in tried:
                    turnings.append((path.cost - step.scores[symbol], number, symbol))
        for _, number, symbol in sorted(turnings):
            path, step, tried = forks[number]
            tried.add(symbol)
            if options := self._options(path, symbol):
                return replace(path, is_greedy=False), step, symbol, options
        return None


def _likeliest(symbol: Symbol, options: list[Option], pointer: Floats, offsets: Sequence[int]) -> Option:
    """An edit whose pointer is mostly somewhere else gets no value: to leave it out is safer than to guess."""
    if symbol.value:  # a model with no pointer has chosen already
        return options[0]
    is_edit = symbol.kind in POINTED_EDITS and bool(options[0].places)
    if len(options) == 1 and not is_edit:
        return options[0]
    weights = np.exp(pointer - pointer.max()).tolist()
    shares = [sum(weights[offsets[stretch] + at] for stretch, at in option.places) for option in options]
    return Option() if is_edit and max(shares) < _LEAST_SHARE * sum(weights) else options[shares.index(max(shares))]
