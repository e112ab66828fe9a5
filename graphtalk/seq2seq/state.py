"""A turn in progress: the session's memory, and what the model's requests do to it."""

from collections.abc import Sequence
from datetime import date

from graphtalk.dialogue.reply import Action, Lookup
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.index import Condition, Positions, TableIndex
from graphtalk.seq2seq.linking import Unit
from graphtalk.seq2seq.lookups import conditions_for, is_time, where, without_clashes
from graphtalk.seq2seq.memory import Held, Memory, Topic, Utterance
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.seq2seq.settings import Settings
from graphtalk.seq2seq.symbols import COLUMN_EDITS, EDITS, Request, Symbol
from graphtalk.text.tokens import squash

REFERENCE = "reference"
"""Asked for like a column, and told from the last booking."""
VALUE = "<value>"

_MOST_UNITS = 80
_MOST_EARLIER = 4
_MOST_PASSED = 200
_NO_TOPIC = Topic()


class TurnState:
    """Changes `memory` in place. It carries requests out and says what is true; the model decides what to do."""

    def __init__(self, memory: Memory, catalog: Catalog, settings: Settings, today: date) -> None:
        self.memory = memory
        self.settings = settings
        self.today = today
        self.typed: list[str] = []  # the query's units as they were typed
        self.passes: list[Symbol] = []  # how each pass of this turn began
        self.events: set[str] = set()  # what the last request did
        self.lookups: list[Lookup] = []
        self.actions: list[Action] = []
        self.follow(catalog)

    @property
    def table(self) -> TableSchema | None:
        return self.catalog.schema.table(self.memory.active or "")

    @property
    def topic(self) -> Topic:
        return self.memory.topics.get(self.memory.active or "", _NO_TOPIC)

    @property
    def index(self) -> TableIndex | None:
        return self.catalog.tables.get(self.memory.active or "")

    def follow(self, catalog: Catalog) -> None:
        """Find the remembered rows again by their contents, if the KB is not the one that they came from."""
        self.catalog = catalog
        if self.memory.kb_version == catalog.version:
            return
        self.memory.kb_version = catalog.version
        for name, topic in self.memory.topics.items():
            index = catalog.tables.get(name)
            before = list(filter(None, [topic.focus, *topic.earlier]))
            now = [_locate(index, held) for held in before]
            topic.passed = [new.position for old, new in zip(before, now, strict=True) if old.position in topic.passed]
            topic.focus = now.pop(0) if topic.focus and now[0].position >= 0 else None
            topic.earlier = now[:_MOST_EARLIER]
            if topic.matches is not None:
                topic.matches = len(index.find(topic.conditions)) if index else None

    def hear(self, text: str, units: Sequence[Unit]) -> None:
        if len(units) > _MOST_UNITS:
            units = [*units[: _MOST_UNITS // 2], *units[-_MOST_UNITS // 2 :]]
        self.typed = [text[unit.start : unit.end] for unit in units]
        links = {position: unit.links for position, unit in enumerate(units) if unit.links}
        self.memory.utterances.append(Utterance(True, [unit.word[:40] for unit in units], links))
        if self.settings.restates:
            for found in links.values():
                self.memory.heard.update(found)

    def run(self, request: Request) -> None:
        table = self.catalog.schema.table(request.table)
        assert table is not None
        self.passes.append(Symbol("find", table.name))
        self.memory.active = table.name
        topic = self.memory.topics.setdefault(table.name, Topic(table.key))
        self.events = {edit.kind for edit in request.edits} & (EDITS - COLUMN_EDITS)
        if table.key and not self.index:
            self.events = self.events & {"also"} | {"unavailable"}
            return
        wants: dict[str, dict[str, str]] = {}
        details: dict[str, str] = {}
        is_named = any(edit[:2] == ("is", table.key) for edit in request.edits)
        for edit in request.edits:
            # Of a row that is named, a yes/no column can only be a question.
            self._read(
                Symbol("ask", edit.name) if is_named and edit.kind in ("yes", "no") else edit, table, wants, details
            )
        if details:
            self.events.add("detail")
            # One time cannot be both the start and the end, so of alternatives with one value the first is kept.
            firsts = {
                (c.needed or c.name, details[c.name]): c.name for c in reversed(table.details) if c.name in details
            }
            details = {name: value for name, value in details.items() if name in firsts.values()}
            replaced = {column.needed for column in table.details if column.name in details and column.needed}
            # The two ends of a ride differ, so a place that moves to one end leaves the other open.
            moved = [
                c.name for c in table.details if c.kind == "place" and topic.details.get(c.name) in details.values()
            ]
            kept = [c.name for c in table.details if c.needed not in replaced and c.name not in moved]
            topic.details = {name: topic.details[name] for name in kept if name in topic.details} | details
        if self.index:
            focus = topic.focus
            self._search(self.index, wants)
            if focus and not topic.focus and topic.booking and topic.booking.status == "confirmed":
                topic.details = details  # the earlier ones were for the booking that has been made

    def _read(
        self, edit: Symbol, table: TableSchema, wants: dict[str, dict[str, str]], details: dict[str, str]
    ) -> None:
        topic, index = self.topic, self.index
        if any(column.name == edit.name for column in table.details) and edit.kind != "ask":
            details[edit.name] = edit.value
        elif edit.kind == "ask" or (index and edit.name not in index.headers and edit.kind in ("is", "yes", "no")):
            topic.asks = [*(name for name in topic.asks if name != edit.name), edit.name]
        elif index and edit.name in index.headers:
            op, value = ("is", edit.kind) if edit.kind in ("yes", "no") else (edit.kind, edit.value)
            if op != "like" or edit.name not in topic.wants | wants:
                spelt = index.spelling(edit.name, value) if op in ("is", "like") else value
                wants.setdefault(edit.name, {})[op] = spelt

    def _search(self, index: TableIndex, given: dict[str, dict[str, str]]) -> None:
        topic, table = self.topic, index.schema
        key = table.key or ""
        searching = bool(given or self.events & {"another", "suggest"} or topic.matches is None)
        kept = {} if self.settings.restates else topic.wants
        if given or "another" in self.events:
            kept = {name: ops for name, ops in kept.items() if name != key}
        topic.wants = without_clashes(table, kept, given) | given
        conditions = conditions_for(index, topic.wants)
        found = index.find(conditions)
        if key in given:
            self.events.add("named")
        if given:
            self.events.add("narrowed")
        if len(found) and [name for name, _, _ in conditions] == [key]:
            topic.wants = {key: topic.wants[key]}
        if conditions != topic.conditions or "named" in self.events:
            self.events.add("changed")
            topic.passed = []
            # A limit in time says which row is best, and not just which will do.
            timed = any(is_time(table.slot(name)) for name in given if "any" not in given[name])
            if "another" in self.events and topic.focus:
                topic.passed = [topic.focus.position]
            if topic.focus and topic.focus.position not in (found[:1] if timed else found):
                self._set_aside()
        topic.conditions, topic.matches = conditions, len(found)
        for column in table.columns:
            if column.name in topic.wants or not self.settings.restates:
                self.memory.heard.pop(table.link_type(column), None)
        if "another" in self.events and topic.focus:
            if self.upcoming(1):
                topic.passed = [*topic.passed[-_MOST_PASSED:], topic.focus.position]
                self._set_aside()
            else:
                self.events.add("exhausted")
        if searching or self.settings.restates:
            self.lookups.append(Lookup(table.name, where(table, conditions), len(found)))

    def _set_aside(self) -> None:
        topic = self.topic
        if topic.focus:
            topic.earlier = [topic.focus, *(held for held in topic.earlier if held != topic.focus)][:_MOST_EARLIER]
            topic.focus = None

    def name(self, row: Held) -> None:
        """Make `row` the one that is being talked about."""
        topic = self.topic
        if topic.focus and topic.focus != row:
            topic.passed = [*topic.passed[-_MOST_PASSED:], topic.focus.position]
            self._set_aside()
        topic.focus = row
        topic.earlier = [held for held in topic.earlier if held.cells != row.cells]

    def unheeded(self) -> tuple[Condition, ...]:
        """What the user has said since the last lookup that it does not have."""
        index = self.index
        if not (index and self.memory.heard):
            return ()
        table = index.schema
        said = ((c.name, self.memory.heard.get(table.link_type(c))) for c in table.columns if c.searched)
        found = ((name, "is", index.spelling(name, value)) for name, value in said if value and name in index.headers)
        return tuple(condition for condition in found if condition not in self.topic.conditions)

    def upcoming(self, most: int) -> list[Held]:
        """The best matches that have not been offered."""
        topic, index = self.topic, self.index
        if not (index and topic.matches and most > 0):
            return []
        offered = {*topic.passed, topic.focus.position if topic.focus else -1}
        found: Positions = index.find(topic.conditions)
        best = found[: most + len(offered)].tolist()
        if unheeded := self.unheeded():
            best = index.find(topic.conditions + unheeded)[: most + len(offered)].tolist() + best
        return [Held(p, index.rows[p]) for p in dict.fromkeys(best) if p not in offered][:most]

    def row(self) -> Held | None:
        """The row last named, or else the next one to offer."""
        return self.topic.focus or next(iter(self.upcoming(1)), None)

    def missing(self, columns: Sequence[Column], known: dict[str, str] | dict[str, dict[str, str]]) -> list[Column]:
        met = {column.needed for column in columns if column.name in known}
        return [column for column in columns if column.needed and column.needed not in met]

    def missing_details(self) -> list[Column]:
        return self.missing(self.table.details, self.topic.details) if self.table else []

    def missing_wants(self) -> list[Column]:
        table, wants = self.table, self.topic.wants
        return self.missing(table.columns, wants) if table and table.key not in wants else []

    def time_is_open(self) -> bool:
        """Whether the table is searched by time, and the user has neither given one nor named a row."""
        table, wants = self.table, self.topic.wants
        times = [column.name for column in table.columns if is_time(column) and column.searched] if table else []
        return bool(table and times and table.key not in wants and not wants.keys() & times)

    def settle(self, action: Action) -> None:
        topic = self.topic
        if self.index and action.row is not None:
            self.name(Held(action.row, self.index.rows[action.row]))
        if topic.booking and topic.booking.status == "confirmed" and action.status == "confirmed":
            self.events.add("second")
        topic.booking, self.memory.needs_yes = action, False
        topic.is_collecting = action.status in ("refused", "failed")
        self.events.add("outcome")
        self.actions.append(action)
        self.passes.append(Symbol("book"))

    def spoke(self, row: Held | None, told: frozenset[str]) -> None:
        self.passes.append(Symbol("more"))
        if self.memory.active:
            if row:
                self.name(row)
            self.topic.asks = [name for name in self.topic.asks if name not in told and not (row or not self.index)]
        self.events = set()

    def close(self, response: Utterance) -> None:
        self.memory.utterances = [*self.memory.utterances, response][-self.settings.window :]

    def overhear(self, units: Sequence[Unit]) -> None:
        """Take a response that the model did not write as the last one, and the rows that it names as named."""
        units, self.memory.proposal = units[:_MOST_UNITS], None
        links = {position: unit.links for position, unit in enumerate(units) if unit.links}
        words = [VALUE if unit.links and not self.settings.value_words else unit.word[:40] for unit in units]
        if self.memory.utterances and not self.memory.utterances[-1].by_user:
            self.memory.utterances.pop()
        self.close(Utterance(False, words or ["."], links))
        active = self.memory.active
        for name, index in self.catalog.tables.items():
            key = index.schema.key or ""
            names = [found[f"{name}.{key}"] for found in links.values() if f"{name}.{key}" in found]
            focus = self.memory.topics.get(name, _NO_TOPIC).focus
            if names and not (focus and squash(focus.cells[key]) in map(squash, names)):
                self.memory.active = name
                topic = self.memory.topics.setdefault(name, Topic(key))
                named = ((key, "is", names[0]),)
                for position in [*index.find(topic.conditions + named), *index.find(named)][:1]:
                    self.name(Held(int(position), index.rows[position]))
        self.memory.active = active or self.memory.active


def _locate(index: TableIndex | None, held: Held) -> Held:
    position = index.locate(held.cells) if index else None
    return Held(position, index.rows[position]) if index and position is not None else Held(-1, held.cells)
