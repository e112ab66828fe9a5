"""Teaches a corpus as it stands: its lookups, and its responses with their mistakes."""

from collections.abc import Iterator
from datetime import date

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.features import Features
from graphtalk.seq2seq.linking import Linker
from graphtalk.seq2seq.memory import Held, Memory
from graphtalk.seq2seq.rendering import Piece, Quote, as_utterance, list_of
from graphtalk.seq2seq.settings import Settings
from graphtalk.seq2seq.state import TurnState
from graphtalk.seq2seq.symbols import MARKERS, Symbol
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import squash
from graphtalk_model.corpora.dialogue import Dialogue
from graphtalk_model.training.lessons.lesson import Lesson, request_symbols
from graphtalk_model.training.lessons.tagging import tag


class Imitation:
    def __init__(self, catalog: Catalog, settings: Settings, lexicon: Lexicon) -> None:
        self._catalog = catalog
        self._settings = settings
        self._lexicon = lexicon
        self._linker = Linker(catalog.schema, catalog.tables, every_column=True)
        [self._table] = catalog.schema.tables
        self._rows = {squash(row[self._table.key or ""]): row for row in catalog.tables[self._table.name].rows}

    def lessons(self, dialogue: Dialogue) -> Iterator[Lesson]:
        """One for each lookup and each response, in order."""
        memory, catalog = Memory(), self._catalog
        for number, turn in enumerate(dialogue):
            state = TurnState(memory, catalog, self._settings, date.today())
            state.hear(turn.user, self._catalog.linker.link(turn.user or "…", self._lexicon))
            for position, request in enumerate(turn.requests):
                yield Lesson(Features(state), request_symbols(request))
                if turn.rows is not None:
                    catalog = self._catalog.with_rows(request.table, turn.rows[position], f"{number}.{position}")
                    state.follow(catalog)
                state.run(request)
            if turn.assistant is not None:
                symbols = tag(turn.assistant, self._linker.link(turn.assistant), self._table, self._rows)
                yield Lesson(Features(state), [*symbols, Symbol("end")])
                self._say(state, symbols)

    def _say(self, state: TurnState, symbols: list[Symbol]) -> None:
        table = self._table
        pieces: list[Piece] = []
        row = None
        for symbol in symbols:
            column = table.slot(symbol.name) if symbol.kind != "text" else None
            if column:
                link_type = table.link_type(column)
                values = [symbol.value] if symbol.value else sorted(state.catalog.schema.known_values[link_type])
                quotes = [Quote(value, "kb", table.name, column.name, None, link_type) for value in values]
                pieces += quotes if symbol.value else list_of(quotes)
                row = self._find(state, symbol.value) if column.name == table.key else row
            elif symbol.kind not in MARKERS:
                pieces.append(symbol.name)
        state.spoke(row, frozenset())
        state.close(as_utterance(pieces or ["."], value_words=self._settings.value_words))

    def _find(self, state: TurnState, name: str) -> Held:
        """A row from outside the results has only its name: the model was never shown its cells."""
        key, index, topic = self._table.key or "", state.index, state.topic
        for position in index.find(((key, "is", name),))[:1] if index else ():
            assert index is not None
            return Held(int(position), index.rows[position])
        earlier = (held for held in (topic.focus, *topic.earlier) if held and held.cells[key] == name)
        return next(earlier, Held(-1, {key: name}))
