"""Greedy decoding under a grammar. Where the grammar stops it, it goes back to the likeliest other turning."""

from collections.abc import Generator, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphtalk.grammar import Grammar, Progress
from graphtalk.pointing import Option
from graphtalk.symbols import ENDINGS, POINTED_EDITS, Symbol

Floats = NDArray[np.float32]

_MOST_STEPS = 160
_MOST_SYMBOLS = 70
_TURNINGS = 12  # how many of a step's symbols are worth going back for, after the first step
_LEAST_SHARE = 0.1
_GUESSES = 9
_MOST_REMEMBERED = 20_000


class Step(NamedTuple):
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


class Path(NamedTuple):
    progress: Progress
    symbols: tuple[int, ...]
    steps: tuple[Step, ...]
    """The step from which each symbol was chosen."""
    cost: float
    is_greedy: bool = True
    """Each symbol was the model's first choice."""


class Drafter:
    """Guesses how a pass goes on from how earlier ones did, so that one decoder call checks many symbols.

    A wrong guess costs time and changes nothing.
    """

    def __init__(self) -> None:
        self._passes: dict[Hashable, tuple[int, ...]] = {}
        self._follows: dict[tuple[int, ...], int] = {}

    def guess(self, situation: Hashable, written: tuple[int, ...]) -> list[int]:
        earlier = self._passes.get(situation, ())
        if earlier and earlier[: len(written)] == written:
            return list(earlier[len(written) :])
        guessed = list(written[-2:])
        while written and len(guessed) < _GUESSES + 2 and tuple(guessed[-2:]) in self._follows:
            guessed.append(self._follows[tuple(guessed[-2:])])
        return guessed[len(written[-2:]) :]

    def learn(self, situation: Hashable, written: tuple[int, ...]) -> None:
        if len(self._passes) + len(self._follows) > _MOST_REMEMBERED:
            self._passes.clear()
            self._follows.clear()
        self._passes[situation] = written = written[:-1]  # the decoder need not read an ending
        for position in range(1, len(written)):
            self._follows[written[max(0, position - 2) : position]] = written[position]


class Search:
    """One pass. `run` is a coroutine, so that its caller can answer many searches with each decoder call."""

    def __init__(
        self, grammar: Grammar, symbols: Sequence[Symbol], drafter: Drafter | None, situation: Hashable
    ) -> None:
        self._grammar = grammar
        self._symbols = symbols
        self._drafter = drafter
        self._situation = situation
        self.first: Step | None = None
        self.found: Path | None = None

    def run(self, state: Floats, offsets: Sequence[int]) -> Generator[Question, list[Step], None]:
        """`offsets` are where the pointer's stretches begin."""
        path, symbol, options = Path(Progress(), (), (), 0.0), 0, [Option()]
        forks: list[tuple[Path, Step, set[int]]] = []
        checked: list[tuple[int, Step]] = []
        for _ in range(_MOST_STEPS):
            if not checked or checked[0][0] != symbol:
                asked = [symbol, *(self._drafter.guess(self._situation, path.symbols) if self._drafter else ())]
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
            if not options:
                turning = self._turn_back(forks)
                if turning is None:
                    return
                (path, step, symbol, options), checked = turning, []
            cost = path.cost - float(step.scores[symbol])
            path = Path(path.progress, (*path.symbols, symbol), (*path.steps, step), cost, path.is_greedy)
            if self._symbols[symbol].kind in ENDINGS:
                self.found = self._extend(path, symbol, options[0])
                if self._drafter:
                    self._drafter.learn(self._situation, path.symbols)
                return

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

    def _options(self, path: Path, symbol: int) -> list[Option]:
        return self._grammar.options(path.progress, self._symbols[symbol]) if len(path.symbols) < _MOST_SYMBOLS else []

    def _extend(self, path: Path, symbol: int, option: Option) -> Path:
        return path._replace(progress=self._grammar.extend(path.progress, self._symbols[symbol], option))

    def _turn_back(self, forks: list[tuple[Path, Step, set[int]]]) -> tuple[Path, Step, int, list[Option]] | None:
        turnings = [
            (path.cost - step.scores[symbol], number, symbol)
            for number, (path, step, tried) in enumerate(forks)
            for symbol in np.argsort(-step.scores)[: _TURNINGS if number else None].tolist()
            if symbol not in tried
        ]
        for _, number, symbol in sorted(turnings):
            path, step, tried = forks[number]
            tried.add(symbol)
            if options := self._options(path, symbol):
                return path._replace(is_greedy=False), step, symbol, options
        return None


def _likeliest(symbol: Symbol, options: list[Option], pointer: Floats, offsets: Sequence[int]) -> Option:
    """An edit whose pointer is mostly somewhere else gets no value: to leave it out is safer than to guess."""
    is_edit = symbol.kind in POINTED_EDITS and bool(options[0].places)
    if len(options) == 1 and not is_edit:
        return options[0]
    weights = np.exp(pointer - pointer.max()).tolist()
    shares = [sum(weights[offsets[stretch] + at] for stretch, at in option.places) for option in options]
    return Option() if is_edit and max(shares) < _LEAST_SHARE * sum(weights) else options[shares.index(max(shares))]
