"""`desk` on MultiWOZ, by the protocol that format 1 is scored by."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from graphtalk.desk import Desk, DeskTurn
from graphtalk.dialogue.messages import UserMessage
from graphtalk.dialogue.reply import Entity, Reply, Where, allowed_action_types
from graphtalk.dialogue.state import State
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import Config
from graphtalk.kb.index import TableIndex
from graphtalk.nlg.plain import describe
from graphtalk.simulator.vocabulary import placeholder
from graphtalk.text.tokens import words
from graphtalk_model.corpora.multiwoz_files import Exchange, read_databases
from graphtalk_model.evaluation.scoring.multiwoz import NOW, Prediction, Result, confirmed, score
from graphtalk_model.evaluation.scoring.overhearing import overhear
from graphtalk_model.evaluation.simulator.paper_text import paper_text
from graphtalk_model.labelling.multiwoz import town_tables

_ACTION_TYPES = allowed_action_types(None, has_handler=False)
_BOUNDS = {"leaveAt": ("min", "above"), "arriveBy": ("max", "below")}
"""The only ranges that a belief state can hold."""


def evaluate(desk: Desk, dialogues: dict[str, Any], data: Path) -> Result:
    """A booking is made with no read-back, as by format 1, since a recorded user cannot answer one."""
    catalog = desk.fit(town_tables(read_databases(data)), Config(confirm=False))
    return score(dialogues, data, partial(converse, desk, catalog), partial(_masked, catalog))


def converse(desk: Desk, catalog: Catalog, dialogues: dict[str, list[Exchange]]) -> dict[str, list[Prediction]]:
    """Reads only the text of each exchange."""
    states = dict.fromkeys(dialogues, State())
    predictions: dict[str, list[Prediction]] = {name: [] for name in dialogues}
    for number in range(max(map(len, dialogues.values()))):
        going = {name: each[number] for name, each in dialogues.items() if number < len(each)}
        turns = {name: desk.start(_message(it), states[name].to_bytes(), catalog) for name, it in going.items()}
        desk.advance(list(turns.values()))
        for name, turn in turns.items():
            if turn.action:
                turn.settle(structs.replace(confirmed(turn.action), id=f"{name}/{number}"))
                desk.advance([turn])
            earlier = predictions[name]
            earlier.append(_prediction(turn, earlier[-1]["state"] if earlier else {}))
            states[name] = overhear(states[name], turn.state, going[name].wizard, catalog)
    return predictions


def _message(exchange: Exchange) -> UserMessage:
    return UserMessage(exchange.user or "…", NOW, action_types=_ACTION_TYPES)


def _prediction(turn: DeskTurn, state: dict[str, dict[str, str]]) -> Prediction:
    """The state is each table's latest lookup."""
    reply = turn.reply
    assert reply is not None and turn.reading is not None
    pieces = list(_pieces(reply))
    tables = [turn.state.table, *(each.table for each in reply.lookups), *(each.table for each in reply.actions)]
    tables += [entity.table for entity in reply.entities if entity.source == "action"]
    return {
        "response": " ".join(piece if isinstance(piece, str) else _tag(piece) for piece in pieces),
        "text": reply.response,
        "authors": paper_text(tuple(piece if isinstance(piece, str) else _token(piece) for piece in pieces), ()),
        "commands": [describe(command) for command in turn.reading.commands],
        "state": state
        | {lookup.table: belief(lookup.where, turn.catalog.tables[lookup.table]) for lookup in reply.lookups},
        "active_domains": [] if reply.fallback else list(dict.fromkeys(filter(None, tables))),
    }


def belief(where: Where, index: TableIndex) -> dict[str, str]:
    """A condition that a belief state cannot hold is left out, so the state fits more venues and never fewer."""
    state = {}
    for column, condition in where.items():
        if isinstance(condition, str):
            state[column] = condition.lower()
        elif bound := next((bound for bound in _BOUNDS.get(column, ()) if bound in condition), None):
            state[column] = str(condition[bound])
        elif len(left := [cell for cell in index.values(column) if cell not in condition.get("not", ())]) == 1:
            state[column] = left[0]
    return state


def _pieces(reply: Reply) -> Iterator[str | Entity]:
    end = 0
    for entity in reply.entities:
        yield from words(reply.response[end : entity.start])
        yield entity
        end = entity.end
    yield from words(reply.response[end:])


def _tag(entity: Entity) -> str:
    """The user's own words, said back, give them nothing."""
    return f"[{entity.column.lower()}]" if entity.column and entity.source in ("kb", "action") else "[value]"


def _token(entity: Entity) -> str:
    """As a simulator would have it. The authors' script leaves types and entrance fees as words."""
    if entity.table is None or entity.column in ("type", "entrance fee"):
        return " ".join(words(entity.text))
    return placeholder(
        entity.table, {None: "#count", "reference": "#reference"}.get(entity.column) or entity.column or ""
    )


def _masked(catalog: Catalog, text: str) -> str:
    """Each value as one and the same word, for both sides alike."""
    said = words(text)
    ends = {link.start: link.end for link in sorted(catalog.linker.link(said)) if link.quality != "partial"}
    masked, at = [], 0
    while at < len(said):
        masked.append("[value]" if at in ends or any(map(str.isdigit, said[at])) else said[at])
        at = ends.get(at, at + 1)
    return " ".join(masked)
