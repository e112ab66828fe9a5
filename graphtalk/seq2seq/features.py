"""What the model sees of a state in one pass: the utterances, the KB graph, and a bag of status features."""

from collections.abc import Iterator

from msgspec import Struct

from graphtalk.seq2seq.booking import due, is_in_hand, is_repeat, requested
from graphtalk.seq2seq.memory import Held, Topic, Utterance
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.seq2seq.state import REFERENCE, TurnState
from graphtalk.seq2seq.values import Links, canonical

_SILENCE = Utterance(True, ["…"], {}, [0])


class Node(Struct, frozen=True):
    """A table, a value that is wanted of it, a row (by its name), or a cell. `head` is the node that it hangs from."""

    head: int
    features: tuple[str, str, str, str]
    table: str = ""
    column: str = ""
    link_type: str = ""
    value: str = ""
    row: Held | None = None


class Features:
    def __init__(self, state: TurnState) -> None:
        self.state = state
        self.has_words = state.settings.rereads or not state.passes or state.passes[-1].kind == "more"
        *history, query = state.memory.utterances if self.has_words else [_SILENCE]
        history = history[-state.settings.window :]
        self.utterances: list[Utterance] = [query, *history]
        """The query, then the history from its oldest utterance on."""
        self.ages = [1, *range(len(history) + 1, 1, -1)]
        self.nodes = [Node(0, ("root", "", "", ""))]
        for table in state.catalog.schema.tables:
            if table.name in state.memory.topics and (self.has_words or table.name == state.memory.active):
                self._add_topic(table, state.memory.topics[table.name])
        self.status = [*(_background(state) if self.has_words else ()), *_status(state)]

    def mentions(self) -> Iterator[tuple[int, bool, Links]]:
        """Each mention's position among all the words, whether the user made it, and its links."""
        offset = 0
        for utterance in self.utterances:
            for position, links in utterance.links.items():
                yield offset + position, utterance.by_user, links
            offset += len(utterance.words)

    def marks(self) -> Iterator[tuple[int, int]]:
        """For mentions, as bits: whether the value is the latest heard, is wanted, and is in the row last named."""
        bits: dict[tuple[str, str], int] = dict.fromkeys(self.state.memory.heard.items(), 1)
        for node in self.nodes:
            if node.value and (not node.row or node.features[1] == "row:focus"):
                pair = node.link_type, node.value
                bits[pair] = bits.get(pair, 0) | (4 if node.row else 2)
        for position, _, links in self.mentions():
            yield position, max(bits.get(pair, 0) for pair in links.items())

    def _add_topic(self, table: TableSchema, topic: Topic) -> None:
        state, name = self.state, table.name
        is_active = name == state.memory.active
        activity = "active" if is_active else "inactive"
        top = len(self.nodes)
        self.nodes.append(Node(0, (f"table:{name}", "", "", activity), name))
        for slot, op, value in [*topic.conditions, *((slot, "detail", v) for slot, v in topic.details.items())]:
            if column := table.slot(slot):
                features = f"slot:{name}.{slot}", f"wanted:{op}", "", activity
                self.nodes.append(Node(top, features, name, slot, table.link_type(column), value))
        rows = [("row:focus", topic.focus)] if topic.focus else []
        if is_active:
            upcoming = state.upcoming(state.settings.ahead - len(rows))
            rows += [(f"row:next{rank}", held) for rank, held in enumerate(upcoming)]
            rows += [(f"row:earlier{rank}", held) for rank, held in enumerate(topic.earlier[: state.settings.behind])]
        for standing, held in rows:
            head = len(self.nodes)
            for column in table.columns:
                value = held.cells.get(column.name, "")
                is_key = column.name == table.key
                if value and column.name != table.rank_by and (is_active or is_key or column.searched):
                    link_type = table.link_type(column)
                    note = self._note(column, link_type, value, topic) if not is_key else self._fit(held, is_active)
                    features = f"slot:{name}.{column.name}", standing, note, activity
                    self.nodes.append(
                        Node(top if is_key else head, features, name, column.name, link_type, value, held)
                    )

    def _note(self, column: Column, link_type: str, value: str, topic: Topic) -> str:
        if column.name in topic.asks:
            return "cell:asked"
        if link_type in self.state.memory.heard:
            return "cell:heard" if self.state.memory.heard[link_type] == value else "cell:clashes"
        return "cell:wanted" if column.name in topic.wants else ""

    def _fit(self, held: Held, is_active: bool) -> str:
        return "row:clashes" if is_active and self.state.settings.restates and not fits(self.state, held) else ""


def fits(state: TurnState, row: Held) -> bool:
    """Whether `row` meets the last lookup and all that the user has said since."""
    index = state.index
    return bool(index and row.position in index.find(state.topic.conditions + state.unheeded()))


def cell(table: TableSchema, row: Held, name: str) -> str | None:
    """The cell's text, or yes or no for a flag. None where the table does not say."""
    column, value = table.slot(name), row.cells.get(name)
    return canonical(column, value) if column and value and column.kind == "flag" else value


def _background(state: TurnState) -> Iterator[str]:
    yield from (f"done:{done.name}" for done in state.passes if done.name)
    yield from (f"topic:{name}" for name in state.memory.topics)
    yield from (f"heard:{link_type}" for link_type in state.memory.heard)


def _status(state: TurnState) -> Iterator[str]:
    table, topic = state.table, state.topic
    yield f"after:{state.passes[-1].kind if state.passes else 'user'}"
    if not table:
        return
    yield f"active:{table.name}"
    yield from (f"event:{event}" for event in sorted(state.events))
    yield f"matches:{topic.matches if topic.matches is None else min(topic.matches, 2)}"
    yield from (f"want:{name}:{op}" for name, op, _ in topic.conditions)
    yield from (f"any:{name}" for name, ops in topic.wants.items() if "any" in ops)
    yield from (f"ask:{name}" for name in sorted(topic.asks))
    yield from (f"given:{name}" for name in sorted(topic.details))
    yield from (f"missing:{column.name}" for column in state.missing_wants() + state.missing_details())
    yield from (f"unheeded:{name}" for name, _, _ in state.unheeded())
    yield "focus" if topic.focus else "unfocused"
    yield "wants" if topic.wants else "wantless"
    if state.time_is_open():
        yield "time-open"
    if row := state.row():
        for column in table.columns:
            value = cell(table, row, column.name)
            if value is None and column.name != table.rank_by:
                yield f"blank:{column.name}"
            elif column.kind == "flag":
                yield f"flag:{column.name}:{value}"
    if state.passes and not state.actions and (action := requested(state)):
        yield "repeat" if is_repeat(state, action) else "bookable" if due(state) else "amended"
    if topic.booking and is_in_hand(state):
        yield f"booking:{topic.booking.status}"
        yield from (f"fact:{name}" for name in topic.booking.facts)
        if topic.booking.reference:
            yield f"fact:{REFERENCE}"
        if topic.booking.message:
            yield "fact:message"
