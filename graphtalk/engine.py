"""One protocol for both kinds of assistant, and the choice between them by a bundle's format."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import msgspec

from graphtalk.dialogue.messages import PastTurn, UserMessage
from graphtalk.dialogue.reply import Action, Reply
from graphtalk.dialogue.state import State
from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase
from graphtalk.kb.catalog import Catalog as DeskCatalog
from graphtalk.kb.config import Config, find_config, load_config
from graphtalk.nlg.buttons import as_understood
from graphtalk.nlg.interrupted import outcome_reply
from graphtalk.nlg.openers import openers
from graphtalk.nlg.render import greeting
from graphtalk.nlg.text import plain
from graphtalk.nlg.wording import check_wording, wording_for
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.seq2seq.adapter import Seq2seq
from graphtalk.seq2seq.memory import Memory
from graphtalk.seq2seq.responder import Responder, bundled_kb
from graphtalk.text.prompts import is_task
from graphtalk.text.tokens import check_message, squash

__all__ = [
    "DEFAULT_ASSISTANT",
    "Catalog",
    "Engine",
    "PendingTurn",
    "bundled_kb",
    "can_read",
    "graph_of",
    "greeting",
    "open_engine",
    "openers",
    "outcome_reply",
    "read_config",
    "settle_turn",
    "start_turn",
    "task_reply",
]

DEFAULT_ASSISTANT = "desk"


class Catalog(Protocol):
    """A KB and its configuration, indexed for the engine that made it."""

    @property
    def version(self) -> str: ...

    @property
    def notes(self) -> Sequence[str]: ...


class PendingTurn(Protocol):
    """Ends with a `reply`. On the way it may wait, once, for its `action` to be settled."""

    @property
    def action(self) -> Action | None: ...

    @property
    def reply(self) -> Reply | None: ...

    @property
    def memory(self) -> bytes | None:
        """What to store for the next turn, once there is a reply."""

    def settle(self, action: Action) -> None:
        """Take the outcome of `self.action`."""


class Engine(Protocol):
    """Does no I/O, and keeps no session. `fit` and `amend` may run on any thread, and the rest on one at a time."""

    bundle: Bundle

    def fit(self, kb: KnowledgeBase, config: Config) -> Any:
        """A `Catalog`, which is slow to build. Raises InputError if the model cannot use the tables."""

    def start(self, message: UserMessage, memory: bytes | None, catalog: Any) -> PendingTurn: ...

    def advance(self, turns: Sequence[Any]) -> dict[str, float]:
        """Go on until each turn has a reply or a pending action. Returns the seconds spent in each stage."""

    def recall(self, past: PastTurn, latest: UserMessage, memory: bytes | None, catalog: Any) -> bytes:
        """What `past` would have left after `memory`, under the clock and metadata of `latest`. No action is run."""

    def amend(self, settled: Action, memory: bytes, catalog: Any) -> bytes:
        """`memory`, with the outcome of an action that it has as `unknown`."""

    def warm_up(self) -> None: ...


def open_engine(bundle: Bundle, device: Device, *, fallback: str | None = None) -> Engine:
    if bundle.manifest.kind != "assistant":
        raise InputError(
            f'"{bundle.manifest.name}" is a {bundle.manifest.kind}. Name an assistant, such as {DEFAULT_ASSISTANT}.'
        )
    if bundle.manifest.format == 1:
        return Seq2seq(Responder(bundle, device, fallback=fallback))
    from graphtalk.desk import Desk  # so that format 1 starts as quickly without it

    return Desk(bundle, device, fallback=fallback)


def read_config(given: str | Path | Config | None, kb_path: str | Path | None, bundle: Bundle | None = None) -> Config:
    """The one that is given, or else that in the KB's folder, or in the model's. Raises InputError, with the line."""
    if given is None:
        given = find_config(kb_path) if kb_path else Config()
        if bundle and not given.text:  # What it says of a table that is not being served is passed over.
            given = find_config(bundle.path)
            given = msgspec.structs.replace(given, elsewhere=frozenset(map(squash, given.tables)))
    config = given if isinstance(given, Config) else load_config(given)
    check_wording(config)
    return config


def start_turn(engine: Engine, message: UserMessage, memory: bytes | None, catalog: Catalog) -> PendingTurn:
    """Begin a turn. A chat front end's own task has its reply at once, and never reaches the model."""
    check_message(message.text)
    if is_task(message.text):
        return _Answered(task_reply(catalog.version, _replacements(catalog)), memory)
    if isinstance(catalog, DeskCatalog) and (meant := as_understood(message.text, catalog, memory)):
        message = msgspec.structs.replace(message, text=meant)
    return engine.start(message, memory, catalog)


def settle_turn(
    engine: Engine, turn: PendingTurn, outcome: Action, message: UserMessage, memory: bytes | None, catalog: Catalog
) -> PendingTurn:
    """Give a turn the outcome of the action that its message ran.

    A turn that is computed again, with other tables or a lost session, may not arrive at that action. Its reply is then
    the outcome alone, which the session remembers all the same.
    """
    if turn.action and turn.action.asks_for(outcome):
        turn.settle(outcome)
        return turn
    after = engine.recall(PastTurn(message.text, None, [outcome]), message, memory, catalog)
    return _Answered(outcome_reply(outcome, catalog.version, _replacements(catalog, outcome.table)), after)


def task_reply(kb_version: str, replacements: Mapping[str, str] | None = None) -> Reply:
    """`replacements` are a configuration's templates."""
    return Reply(
        response=plain(wording_for(replacements or {}).say("not_a_message")),
        entities=[],
        lookups=[],
        actions=[],
        confidence=0.0,
        fallback=True,
        kb_version=kb_version,
    )


def can_read(engine: Engine, memory: bytes) -> bool:
    """If not, the other engine wrote it, and it must be recalled from the session's transcript."""
    return _is_desks(memory) == (engine.bundle.manifest.format > 1)


def graph_of(memory: bytes | None) -> dict[str, Any]:
    """The rows that a session has discussed, whichever engine wrote its memory."""
    if memory is None:
        return {"nodes": [], "edges": []}
    return State.from_bytes(memory).graph() if _is_desks(memory) else Memory.from_bytes(memory).graph()


class _Answered(msgspec.Struct, frozen=True):
    reply: Reply
    memory: bytes | None
    action: None = None

    def settle(self, action: Action) -> None:
        raise ValueError("This turn has no action to settle.")


class _Author(msgspec.Struct):
    engine: str = "seq2seq"


def _replacements(catalog: Catalog, table: str | None = None) -> Mapping[str, str]:
    return catalog.wording(table) if isinstance(catalog, DeskCatalog) else {}


def _is_desks(memory: bytes) -> bool:
    return msgspec.json.decode(memory, type=_Author).engine == "desk"
