"""Grounding, as a constraint on decoding: a symbol with nothing behind it has no options."""

from msgspec import Struct
from msgspec.structs import replace

from graphtalk.seq2seq.booking import due, is_in_hand
from graphtalk.seq2seq.features import Features, cell, fits
from graphtalk.seq2seq.filling import fill
from graphtalk.seq2seq.memory import Held
from graphtalk.seq2seq.pointing import NODES, Option, Pointer
from graphtalk.seq2seq.rendering import Piece
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.seq2seq.state import REFERENCE
from graphtalk.seq2seq.symbols import (
    COLUMN_EDITS,
    DENIALS,
    EDITS,
    FULL_STOPS,
    MARKERS,
    OUTCOMES,
    POINTED_EDITS,
    WANTS,
    Symbol,
)
from graphtalk.text.english import NEGATIONS, SUCCESSES

_MOST_REQUESTS = 3
_MOST_LISTED = 6
_YES = [Option()]
_QUALIFIER = ("matching", "your", "request")


class Progress(Struct, frozen=True):
    """A pass so far. It is immutable, so that the search can go back to any point."""

    table: TableSchema | None = None
    """The table of the request that is being written."""
    edits: tuple[Symbol, ...] = ()
    pieces: tuple[Piece, ...] = ()
    row: Held | None = None
    """The row that this pass has named or quoted."""
    told: frozenset[str] = frozenset()
    sentence: tuple[Symbol, ...] = ()
    """The tags and markers since the last full stop."""
    ending: str = ""


class Grammar:
    """With `grounded` off, only the form of a pass is enforced: the setting in which corpora are scored."""

    def __init__(self, features: Features, pointer: Pointer, *, grounded: bool = True) -> None:
        self._features = features
        self._state = features.state
        self._table = features.state.table or features.state.catalog.schema.tables[0]
        self._pointer = pointer
        self._grounded = grounded

    def options(self, progress: Progress, symbol: Symbol) -> list[Option]:
        if progress.table:
            options = self._edit_options(progress, progress.table, symbol)
        elif symbol.kind in ("find", "book"):
            options = _YES if not (progress.pieces or progress.sentence) and self._may_begin(symbol) else []
        elif (
            symbol.kind in EDITS or symbol.kind in ("run", "start", "fallback") or (self._grounded and self._is_stale())
        ):
            options = []
        else:
            options = self._speech_options(progress, symbol)
        if symbol.value:  # a model with no pointer has the value in the symbol
            options = [option for option in options if option.value.lower() == symbol.value.lower()]
            return options if self._grounded else options or [Option(symbol.value)]
        return options

    def extend(self, progress: Progress, symbol: Symbol, option: Option) -> Progress:
        kind = symbol.kind
        if kind == "text":
            pieces, sentence = progress.pieces, progress.sentence
            for word in symbol.name.split():
                if word in FULL_STOPS:
                    pieces, sentence = pieces + self._qualifier(sentence), ()
                pieces += (word,)
            return replace(progress, pieces=pieces, sentence=sentence)
        if kind == "find":
            return Progress(self._state.catalog.schema.table(symbol.name))
        if kind in POINTED_EDITS and not option.value:
            return progress
        if kind in EDITS:
            return replace(progress, edits=(*progress.edits, Symbol(kind, symbol.name, option.value)))
        if kind == "run" and self._grounded and progress.table:
            progress = replace(progress, edits=self._as_heard(progress.table, progress.edits))
        if kind in ("run", "book", "end", "more"):
            return replace(progress, pieces=progress.pieces + self._qualifier(progress.sentence), ending=kind)
        return replace(
            progress,
            pieces=progress.pieces + fill(self._table, symbol, option),
            row=option.row or progress.row,
            told=progress.told | {symbol.name if kind in ("cell", "has", "lacks") else kind},
            sentence=(*progress.sentence, Symbol(kind, symbol.name, option.value)),
        )

    def _is_stale(self) -> bool:
        """Whether the user has moved on from the last lookup, so that nothing can be said until there is another."""
        state = self._state
        is_named = f"{self._table.name}.{self._table.key}" in state.memory.heard
        return not state.passes and (is_named or (state.topic.matches is not None and bool(state.unheeded())))

    def _as_heard(self, table: TableSchema, edits: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        """A lookup that restates its constraints may neither leave out nor contradict what the user has just said."""
        heard = self._state.memory.heard
        said = {c.name: heard.get(table.link_type(c)) for c in table.columns if c.searched or c.name == table.key}
        kept = (edit for edit in edits if not said.get(edit.name))
        return (*kept, *(Symbol("is", name, value) for name, value in said.items() if value))

    def _may_begin(self, symbol: Symbol) -> bool:
        state = self._state
        if symbol.kind == "book":
            return due(state) is not None
        if "outcome" in state.events or state.catalog.schema.table(symbol.name) is None:
            return False
        done = [earlier for earlier in state.passes if earlier.kind == "find"]
        return symbol not in done and len(done) < _MOST_REQUESTS

    def _edit_options(self, progress: Progress, table: TableSchema, symbol: Symbol) -> list[Option]:
        kind = symbol.kind
        if kind == "run":
            return _YES
        if kind not in EDITS or any(edit[:2] == symbol[:2] for edit in progress.edits):
            return []
        if kind not in COLUMN_EDITS or (kind == "ask" and symbol.name == REFERENCE):
            return _YES
        column = table.slot(symbol.name)
        if column is None or not _suits(kind, column, table):
            return []
        if kind != "ask" and any(
            edit.name == symbol.name and edit.kind != "ask" and {edit.kind, kind} != {"min", "max"}
            for edit in progress.edits
        ):
            return []
        if kind not in POINTED_EDITS:
            return _YES
        options = self._pointer.options(table, column, said_by_user=self._grounded and self._state.settings.restates)
        if column.kind == "place" or (column.shares and column.needed):  # the two ends of a journey differ
            taken = {edit.value for edit in progress.edits}
            return [option for option in options if option.value not in taken]
        if column in table.details and column.kind == "number":
            return [option for option in options if option.value.isdecimal() and int(option.value) > 0]
        return options

    def _speech_options(self, progress: Progress, symbol: Symbol) -> list[Option]:
        kind, table = symbol.kind, self._table
        if kind in ("end", "more"):
            return _YES if progress.pieces and (not self._grounded or self._is_complete(progress, kind)) else []
        if kind == "text":
            return _YES if not self._grounded or self._may_say(progress, symbol.name) else []
        if kind in MARKERS:
            return _YES if not self._grounded or self._is_true(kind) else []
        column = table.slot(symbol.name)
        if symbol.name and column is None:
            return []
        if column is None:
            return self._unnamed_options(kind)
        if not self._grounded:
            return self._free_options(progress, table, column, kind)
        if kind in WANTS:
            return self._want_options(progress, table, column, kind)
        if kind == "detail":
            value = self._state.topic.details.get(column.name)
            return [Option(value)] if value else []
        if kind == "list":
            values = self._values(column)
            return [Option("\n".join(values))] if 1 < len(values) <= _MOST_LISTED else []
        return self._cell_options(progress, table, column, kind)

    def _is_complete(self, progress: Progress, ending: str) -> bool:
        """A booking's outcome is never left untold, nor a question that the row in hand can answer."""
        state, booking = self._state, self._state.topic.booking
        if ending == "more" and (len(state.passes) > 2 * _MOST_REQUESTS or not state.passes):
            return False
        if progress.row and any(
            name not in progress.told and self._fact(progress.row, name) for name in state.topic.asks
        ):
            return False
        if "outcome" not in state.events or not booking:
            return True
        owed = {booking.status: True, "message": booking.message, REFERENCE: self._reference()}
        return all(name in progress.told for name, is_owed in owed.items() if is_owed)

    def _may_say(self, progress: Progress, text: str) -> bool:
        words = text.split()
        marks = {symbol.kind for symbol in progress.sentence}
        if not NEGATIONS.isdisjoint(words) and not marks & (MARKERS - {"confirmed"}):
            return False
        if "there are" in text and not marks & DENIALS and not self._state.topic.matches:
            return False
        return SUCCESSES.isdisjoint(words) or "confirmed" in marks

    def _is_true(self, marker: str) -> bool:
        state, topic = self._state, self._state.topic
        if marker in OUTCOMES:
            return bool(topic.booking and topic.booking.status == marker and is_in_hand(state))
        if marker == "unavailable":
            return marker in state.events
        if marker == "unlisted":
            return any(self._fact(state.row(), name) is None for name in topic.asks)
        if marker == "none":
            replaced = {name for name, _, _ in state.unheeded()} & {name for name, _, _ in topic.conditions}
            return topic.matches == 0 and not replaced
        return bool(topic.focus and topic.matches and not state.unheeded() and not state.upcoming(1))

    def _reference(self) -> str | None:
        booking = self._state.topic.booking
        return booking.reference if booking and self._is_true("confirmed") else None

    def _fact(self, row: Held | None, name: str) -> str | None:
        table, booking = self._state.table, self._state.topic.booking
        if name == REFERENCE:
            return self._reference()
        if table and not table.key:
            return booking.facts.get(name) if booking and booking.status == "confirmed" else None
        return cell(table, row, name) if table and row else None

    def _unnamed_options(self, kind: str) -> list[Option]:
        state, topic = self._state, self._state.topic
        value = None
        if kind == "count" and topic.matches and not state.unheeded():
            value = str(topic.matches)
        elif kind == REFERENCE:
            value = self._reference()
        elif kind == "message" and topic.booking and "outcome" in state.events:
            value = topic.booking.message
        return [Option(value)] if value else []

    def _values(self, column: Column) -> list[str]:
        state = self._state
        index = state.catalog.tables.get(state.memory.active or state.catalog.schema.tables[0].name)
        conditions = tuple(condition for condition in state.topic.conditions if condition[0] != column.name)
        return sorted(index.values(column.name, index.find(conditions))) if index else []

    def _want_options(self, progress: Progress, table: TableSchema, column: Column, kind: str) -> list[Option]:
        state = self._state
        tags = {symbol[:2] for symbol in progress.sentence}
        denying = any(mark in DENIALS for mark, _ in tags)
        heard = None if denying or kind != "want" else state.memory.heard.get(table.link_type(column))
        looked_up = (value for name, op, value in state.topic.conditions if (name, op) == (column.name, WANTS[kind]))
        value = heard or next(looked_up, None)
        # Beside a row's name, it would read as a fact about that row.
        beside = progress.row if ("cell", table.key) in tags and not denying else None
        if not value or (kind, column.name) in tags or (beside and cell(table, beside, column.name) != value):
            return []
        return [Option(value)]

    def _cell_options(self, progress: Progress, table: TableSchema, column: Column, kind: str) -> list[Option]:
        state = self._state
        if column.name == table.key and not progress.row:
            return [
                Option(node.value, ((NODES, position),), node.row)
                for position, node in enumerate(self._features.nodes)
                if node.row and (node.table, node.column) == (table.name, table.key) and self._may_quote(node.row)
            ]
        row = progress.row or state.topic.focus
        value = self._fact(row, column.name) if not row or self._may_quote(row) else None
        expected = {"has": "yes", "lacks": "no"}.get(kind)
        if value is None or (column.kind == "flag") != bool(expected) or (expected and value != expected):
            return []
        return [Option(value, (), row)]

    def _may_quote(self, row: Held) -> bool:
        """A row is offered only if it meets the lookup. One that is already in hand can be asked about."""
        state = self._state
        return fits(state, row) or (row == state.topic.focus and not state.settings.restates)

    def _free_options(self, progress: Progress, table: TableSchema, column: Column, kind: str) -> list[Option]:
        if kind == "list":
            known = self._state.catalog.schema.known_values.get(table.link_type(column), ())
            return [Option("\n".join(sorted(known)))]
        if kind == "cell" and column.name != table.key and progress.row and column.name in progress.row.cells:
            return [Option(progress.row.cells[column.name], (), progress.row)]
        options = self._pointer.options(table, column)
        return options if column.name == table.key else [option._replace(row=None) for option in options]

    def _qualifier(self, sentence: tuple[Symbol, ...]) -> tuple[str, ...]:
        """ "There is no Thai restaurant" is false when only "no cheap Thai restaurant" is true."""
        if not (self._grounded and any(symbol.kind in ("none", "nomore") for symbol in sentence)):
            return ()
        stated = {symbol.name for symbol in sentence if symbol.kind in WANTS}
        return _QUALIFIER if stated and {name for name, _, _ in self._state.topic.conditions} - stated else ()


def _suits(kind: str, column: Column, table: TableSchema) -> bool:
    if column in table.details:
        return kind == "is"
    if kind == "ask":
        return True
    if column.name == table.key:
        return kind == "is"
    if kind in ("min", "max"):
        return column.searched and column.kind in ("number", "time")
    return column.searched and (kind == "any" or (kind in ("yes", "no")) == (column.kind == "flag"))
