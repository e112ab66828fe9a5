"""Format 1's turn loop, behind `graphtalk.engine.Engine`."""

from collections.abc import Sequence

from msgspec import structs

from graphtalk.dialogue.messages import PastTurn, UserMessage
from graphtalk.dialogue.reply import Action, Reply
from graphtalk.kb import KnowledgeBase
from graphtalk.kb.config import Config
from graphtalk.kb.sections import without_ignored
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.memory import Memory, Topic
from graphtalk.seq2seq.responder import Responder
from graphtalk.seq2seq.schema import Schema
from graphtalk.seq2seq.turn import PendingTurn
from graphtalk.text.tokens import tokenize


class ConfiguredCatalog(Catalog):
    """Of a configuration, format 1 heeds `confirm`, `day_first` and the ignored columns."""

    def __init__(self, schema: Schema, kb: KnowledgeBase, config: Config) -> None:
        super().__init__(schema, without_ignored(kb, config))
        self.version = kb.version
        self.confirm = config.confirm is True
        self.day_first = config.day_first


class Seq2seqTurn:
    def __init__(self, inner: PendingTurn) -> None:
        self.inner = inner

    @property
    def action(self) -> Action | None:
        return self.inner.action

    @property
    def reply(self) -> Reply | None:
        return self.inner.reply

    @property
    def memory(self) -> bytes:
        return self.inner.memory.to_bytes()

    def settle(self, action: Action) -> None:
        self.inner.settle(action)


class Seq2seq:
    def __init__(self, responder: Responder) -> None:
        self.responder = responder
        self.bundle = responder.bundle

    def fit(self, kb: KnowledgeBase, config: Config) -> ConfiguredCatalog:
        return ConfiguredCatalog(self.responder.schema, kb, config)

    def start(self, message: UserMessage, memory: bytes | None, catalog: ConfiguredCatalog) -> Seq2seqTurn:
        turn = self.responder.start(
            message.text,
            _memory(memory),
            catalog,
            now=message.now,
            explain=message.explain,
            confirm=catalog.confirm,
            day_first=catalog.day_first,
        )
        return Seq2seqTurn(turn)

    def advance(self, turns: Sequence[Seq2seqTurn]) -> dict[str, float]:
        return self.responder.advance([turn.inner for turn in turns])

    def recall(self, past: PastTurn, latest: UserMessage, memory: bytes | None, catalog: ConfiguredCatalog) -> bytes:
        after, reply, response = _memory(memory), None, (past.response or "").strip()
        if past.text is not None and tokenize(past.text):
            turn = self.start(structs.replace(latest, text=past.text, explain=False), memory, catalog)
            self.advance([turn])
            if turn.action:
                turn.settle(past.outcome(turn.action))
                self.advance([turn])
            after, reply = turn.inner.memory, turn.reply
        if response and not (reply and (reply.fallback or reply.response == response)):
            after = self.responder.overhear(response, after, catalog, now=latest.now)
        if not (reply and past.reads_back(reply)):
            after = structs.replace(after, proposal=None)
        return _with_recorded(after, past.actions or ()).to_bytes()

    def amend(self, settled: Action, memory: bytes, catalog: ConfiguredCatalog) -> bytes:
        amended = Memory.from_bytes(memory)
        for topic in amended.topics.values():
            if topic.booking and topic.booking.id == settled.id:
                topic.booking = settled
        return amended.to_bytes()

    def warm_up(self) -> None:
        self.responder.warm_up()


def _memory(stored: bytes | None) -> Memory:
    return Memory() if stored is None else Memory.from_bytes(stored)


def _with_recorded(replayed: Memory, actions: Sequence[Action]) -> Memory:
    """With what a turn really did, whether or not its replay arrived at that."""
    memory = replayed.copy()
    for action in actions:
        topic = memory.topics.setdefault(action.table, Topic())
        if action.type == "book":
            topic.booking, topic.is_collecting, memory.proposal = action, False, None
        elif action.status == "confirmed" and topic.booking and topic.booking.id == action.booking_id:
            is_cancelled = action.type == "cancel"
            topic.booking = None if is_cancelled else structs.replace(topic.booking, details=action.details)
    return memory
