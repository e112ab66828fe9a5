"""The engine of bundle format 2: the reader turns a message into commands, and the policy and templates do the rest."""

import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from msgspec import structs

from graphtalk.dialogue import policy, recovery
from graphtalk.dialogue.acts import Act
from graphtalk.dialogue.booking_acts import Run
from graphtalk.dialogue.messages import PastTurn, UserMessage
from graphtalk.dialogue.reply import Action, Reply
from graphtalk.dialogue.situation import Situation
from graphtalk.dialogue.state import State
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import Config
from graphtalk.nlg.buttons import as_understood
from graphtalk.nlg.plain import describe
from graphtalk.nlg.render import render
from graphtalk.nlu.reader import Reader, Reading, Request
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.text.tokens import tokenize


class DeskTurn:
    def __init__(self, message: UserMessage, state: State, catalog: Catalog, fallback: str | None) -> None:
        self.message = message
        self.state = state
        self.catalog = catalog
        self.reading: Reading | None = None
        self.action: Action | None = None
        self.reply: Reply | None = None
        self._acts: list[Act] = []
        self._settled: list[Action] = []
        self._fallback = fallback
        confirm = catalog.config.confirm is not False
        action_types = recovery.usable_types(state.bookings, message.action_types)
        self._situation = Situation(message.now, message.metadata, action_types, confirm, message.text)

    @property
    def memory(self) -> bytes:
        return self.state.to_bytes()

    def request(self) -> Request:
        return Request(self.message.text, self.state.context(), self.catalog, self.message.now, self.message.explain)

    def follow(self, reading: Reading) -> None:
        self.reading = reading
        self.state, self._acts = policy.step(self.state, reading.commands, self.catalog, self._situation)
        self.action = next((act.action for act in self._acts if isinstance(act, Run)), None)

    def settle(self, action: Action) -> None:
        if self.action is None or action.status == "pending":
            raise ValueError("Only a pending action can be settled, and only with an outcome.")
        self.state, outcome = policy.settle(self.state, action, self.catalog, self._situation)
        self._acts = [told for act in self._acts for told in (outcome if isinstance(act, Run) else [act])]
        self.action, self._settled = None, [action]

    def respond(self) -> Reply:
        assert self.reading is not None
        rendered = render(self._acts, self.catalog, self.message.now, self._fallback)
        explanation = self.reading.explanation
        if explanation is not None:
            explanation = explanation | {"commands": [describe(command) for command in self.reading.commands]}
        return Reply(
            response=rendered.response,
            entities=list(rendered.entities),
            lookups=list(rendered.lookups),
            actions=self._settled,
            confidence=round(self.reading.confidence, 2),
            fallback=rendered.fallback,
            kb_version=self.catalog.version,
            explanation=explanation,
            handoff=rendered.handoff,
            proposal=rendered.proposal,
            suggestions=list(rendered.suggestions),
            unanswered=rendered.unanswered,
        )


class Desk:
    """Keeps to `graphtalk.engine.Engine`."""

    def __init__(self, bundle: Bundle, device: Device, *, fallback: str | None = None) -> None:
        self.bundle = bundle
        self.reader = Reader(bundle, device)
        self._fallback = fallback

    def fit(self, kb: KnowledgeBase, config: Config) -> Catalog:
        catalog = Catalog(kb, config)
        self.reader.prepare(catalog)
        return catalog

    def start(self, message: UserMessage, memory: bytes | None, catalog: Catalog) -> DeskTurn:
        return DeskTurn(message, _state(memory), catalog, self._fallback)

    def advance(self, turns: Sequence[DeskTurn]) -> dict[str, float]:
        spent: defaultdict[str, float] = defaultdict(float)
        unread = [turn for turn in turns if turn.reading is None]
        readings = self.reader.read([turn.request() for turn in unread], spent) if unread else []
        began = time.perf_counter()
        for turn, reading in zip(unread, readings, strict=True):
            turn.follow(reading)
        decided = time.perf_counter()
        for turn in turns:
            if turn.action is None and turn.reply is None:
                turn.reply = turn.respond()
        return {**spent, "policy": decided - began, "render": time.perf_counter() - decided}

    def recall(self, past: PastTurn, latest: UserMessage, memory: bytes | None, catalog: Catalog) -> bytes:
        if past.text is None or not tokenize(past.text):
            state = _state(memory)
            return structs.replace(state, bookings=recovery.withdraw(state.bookings)).to_bytes()
        text = as_understood(past.text, catalog, memory) or past.text
        turn = self.start(structs.replace(latest, text=text, explain=False), memory, catalog)
        self.advance([turn])
        missed = list(past.actions or ())
        if turn.action:
            outcome = past.outcome(turn.action)
            missed = [action for action in missed if action.id != outcome.id]
            turn.settle(structs.replace(outcome, id=outcome.id or recovery.stand_in_id(turn.state.bookings)))
        reply, bookings = turn.reply or turn.respond(), turn.state.bookings
        if reply.proposal and not past.reads_back(reply):
            bookings = recovery.withdraw(bookings)
        for action in missed:
            bookings = recovery.adopt(bookings, action, catalog)
        return structs.replace(turn.state, bookings=bookings).to_bytes()

    def amend(self, settled: Action, memory: bytes, catalog: Catalog) -> bytes:
        state = State.from_bytes(memory)
        return structs.replace(state, bookings=recovery.amend(state.bookings, settled, catalog)).to_bytes()

    def warm_up(self) -> None:
        table = Table(["name", "colour"], [{"name": "Alder", "colour": "red"}, {"name": "Birch", "colour": "blue"}])
        catalog = self.fit(KnowledgeBase({"chair": table}), Config())
        self.advance([self.start(UserMessage("a red chair", datetime.now().astimezone()), None, catalog)])


def _state(memory: bytes | None) -> State:
    return State() if memory is None else State.from_bytes(memory)
