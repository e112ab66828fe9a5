"""Teaches a corpus of several tables and bookings: its lookups, and those of its sentences that grounding allows."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from graphtalk.seq2seq.booking import due
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.features import Features
from graphtalk.seq2seq.grammar import Grammar, Progress
from graphtalk.seq2seq.linking import Linker, Unit
from graphtalk.seq2seq.memory import Memory
from graphtalk.seq2seq.pointing import Pointer
from graphtalk.seq2seq.schema import TableSchema
from graphtalk.seq2seq.settings import Settings
from graphtalk.seq2seq.state import REFERENCE, TurnState
from graphtalk.seq2seq.symbols import Symbol
from graphtalk.seq2seq.values import resolve
from graphtalk.text.english import NEGATIONS
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import words
from graphtalk_model.corpora.dialogue import FIRST_DAY, Dialogue, Turn
from graphtalk_model.training.lessons.lesson import Lesson, request_symbols
from graphtalk_model.training.lessons.tagging import sentences


class CheckedImitation:
    def __init__(self, catalog: Catalog, settings: Settings, lexicon: Lexicon) -> None:
        self._catalog = catalog
        self._settings = settings
        self._lexicon = lexicon
        self._linker = Linker(catalog.schema, catalog.tables, every_column=True)

    def lessons(self, dialogue: Dialogue) -> Iterator[Lesson]:
        """The history holds the corpus's own responses, since those are what its users were answering."""
        memory, link = Memory(), self._catalog.linker.link
        for turn in dialogue:
            state = TurnState(memory, self._catalog, self._settings, FIRST_DAY)
            state.hear(turn.user, link(turn.user or "…", self._lexicon, FIRST_DAY))
            for request in turn.requests:
                yield Lesson(Features(state), request_symbols(request))
                state.run(request)
            if turn.outcome and (action := due(state)):
                yield Lesson(Features(state), [Symbol("book")])
                state.settle(replace(action, status=turn.outcome, reference=turn.reference))
            yield from self._response(state, turn)
            state.overhear(link(turn.assistant or ".", self._lexicon, FIRST_DAY))

    def _response(self, state: TurnState, turn: Turn) -> Iterator[Lesson]:
        features, end = Features(state), Symbol("end")
        grammar, progress = Grammar(features, Pointer(features, self._lexicon, [])), Progress()
        target: list[Symbol] = []
        for sentence in sentences(self._linker.link(turn.assistant or "", self._lexicon, FIRST_DAY)):
            symbols = _tagged(sentence, state, turn)
            if symbols and (longer := _written(grammar, progress, symbols)):
                progress, target = longer, target + symbols
        if grammar.options(progress, end):
            yield Lesson(features, [*target, end])
        state.spoke(progress.row, progress.told)


def _written(grammar: Grammar, progress: Progress, symbols: Sequence[Symbol]) -> Progress | None:
    for symbol in symbols:
        if not (options := grammar.options(progress, symbol)):
            return None
        progress = grammar.extend(progress, symbol, options[0])
    return progress


def _tagged(sentence: Sequence[Unit], state: TurnState, turn: Turn) -> list[Symbol]:
    """Nothing, where the sentence states a fact for which no tag can stand, or names two rows."""
    table = state.table or state.catalog.schema.tables[0]
    flags = {
        word for column in table.columns if column.kind == "flag" for label in column.labels for word in words(label)
    }
    names_a_row = any(f"{table.name}.{table.key}" in unit.links for unit in sentence)
    denies = any(unit.word in NEGATIONS for unit in sentence)
    symbols = [Symbol(action.status) for action in state.actions] or [Symbol("none")] * denies
    for unit in sentence:
        if turn.reference and unit.word == turn.reference.lower():
            symbols.append(Symbol(REFERENCE))
        elif unit.links and unit.word not in ("one", "today", *table.labels, table.name):
            if not (tag := _tag(unit, table, state, names_a_row=names_a_row)):
                return []
            symbols.append(tag)
        elif unit.word in flags or any(map(str.isdigit, unit.word)):
            return []
        else:
            symbols += [Symbol("text", word) for word in unit.word.split()]
    return symbols if symbols.count(Symbol("cell", table.key or "")) < 2 else []


def _tag(unit: Unit, table: TableSchema, state: TurnState, *, names_a_row: bool) -> Symbol | None:
    topic = state.topic
    for column in table.details:
        if topic.details.get(column.name, "") == resolve(column, table.link_type(column), unit.links, FIRST_DAY):
            return Symbol("detail", column.name)
    if unit.links.get("number") == str(topic.matches):
        return Symbol("count")
    for column in table.columns:
        if column.kind in ("text", "weekday") and (value := unit.links.get(table.link_type(column))):
            if column.needed and value not in topic.wants.get(column.name, {}).values():
                continue  # It may be the other end of a journey.
            return Symbol("want" if column.searched and not names_a_row else "cell", column.name)
    return None
