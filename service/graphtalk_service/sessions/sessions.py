"""Reads and writes sessions. Every write is a compare-and-set."""

import asyncio
import secrets
import time
from dataclasses import dataclass
from typing import Any

from graphtalk.engine import graph_of
from graphtalk.errors import NotFoundError
from graphtalk.kb import KnowledgeBase
from graphtalk.runtime.bundle import Bundle
from graphtalk_service import metrics
from graphtalk_service.kbs.indexed import IndexedKb
from graphtalk_service.kbs.knowledge import Knowledge
from graphtalk_service.kbs.shared import DEFAULT
from graphtalk_service.models import Models
from graphtalk_service.sessions.action_log import as_of_now
from graphtalk_service.sessions.bookings import POLL_SECONDS, Bookings
from graphtalk_service.sessions.locks import SessionLocks
from graphtalk_service.sessions.reviews import Reviews
from graphtalk_service.stores import Change, Snapshot, Store, records
from graphtalk_service.stores.records import Exchange, Session


@dataclass
class Held:
    """A session as it was last read or written."""

    id: str
    snapshot: Snapshot
    session: Session


class Sessions:
    def __init__(
        self, models: Models, store: Store, knowledge: Knowledge, bookings: Bookings, reviews: Reviews
    ) -> None:
        self._models = models
        self._store = store
        self._knowledge = knowledge
        self._bookings = bookings
        self._reviews = reviews
        self.locks = SessionLocks()

    async def create(self, model: str | None, kb: str | None, session_id: str | None = None) -> str:
        engine = await self._models.engine(model)
        held = await self.load(session_id or secrets.token_hex(16))
        if kb is not None:
            await (await self._knowledge.shared(kb, engine.bundle, held.snapshot.kb_epoch)).catalog(engine)
        await self.commit(held, Session(model=model, kb=kb))
        return held.id

    async def describe(self, session_id: str) -> dict[str, Any]:
        if (found := await self._store.transcript(session_id)) is None:
            raise no_session(session_id)
        session = records.decode(found[0], Session)
        exchanges = [records.decode(data, Exchange) for data in found[1]]
        actions = [action for exchange in exchanges for action in exchange.actions]
        if session.claim:
            actions.append(as_of_now(session.claim.entry).action)
        return {
            "session_id": session_id,
            "model": self.assistant(session).manifest.name,
            "kb": session.kb or DEFAULT,
            "own_kb_version": session.own_kb,
            "turn": session.turn,
            "messages": [
                {"role": role, "content": content}
                for exchange in exchanges
                for role, content in (("user", exchange.text), ("assistant", exchange.response))
            ],
            "graph": graph_of(session.memory),
            "actions": await self._bookings.latest(actions),
            "proposal": exchanges[-1].proposal if exchanges else None,
            "suggestions": exchanges[-1].suggestions if exchanges else [],
        }

    async def delete(self, session_id: str) -> None:
        if not await self._store.delete_session(session_id):
            raise no_session(session_id)

    async def erase(self, session_id: str) -> None:
        """Remove the session, its actions and its review entries, which may have outlived it."""
        async with self.locks[session_id]:
            while (claim := (await self.load(session_id)).session.claim) and time.time() < claim.entry.deadline:
                await asyncio.sleep(POLL_SECONDS)
            found = [await self._store.delete_session(session_id)]
            found += [await self._bookings.erase(session_id), await self._reviews.erase(session_id)]
        await self._store.purge()
        if not any(found):
            raise NotFoundError(f'Nothing is stored of a session "{session_id}".')

    async def tables(self, session_id: str) -> KnowledgeBase:
        return (await self.kb_of(session_id)).kb

    async def kb_of(self, session_id: str) -> IndexedKb:
        """The tables that the session's next turn would use."""
        held = await self.load(session_id)
        if held.snapshot.state is None:
            raise no_session(session_id)
        return await self.kb(held)

    def assistant(self, session: Session) -> Bundle:
        """A session outlives its model: the default takes over."""
        return self._models.assistants.get(session.model or "") or self._models.assistant(None)

    def model_of(self, session: Session) -> str | None:
        return self.assistant(session).manifest.name if session.model else None

    async def kb(self, held: Held) -> IndexedKb:
        session = held.session
        if session.own_kb and (found := await self._knowledge.own(held.id, session.own_kb)):
            return found
        return await self._knowledge.shared(session.kb, self.assistant(session), held.snapshot.kb_epoch)

    async def load(self, session_id: str, key: str | None = None) -> Held:
        began = time.perf_counter()
        snapshot = await self._store.load(session_id, key)
        metrics.observe_stage("load", time.perf_counter() - began)
        return Held(session_id, snapshot, records.decode(snapshot.state, Session) if snapshot.state else Session())

    async def commit(self, held: Held, session: Session, **rest: Any) -> bool:
        began = time.perf_counter()
        snapshot = await self._store.commit(held.id, held.snapshot, Change(records.encode(session), **rest))
        metrics.observe_stage("commit", time.perf_counter() - began)
        if snapshot:
            held.snapshot, held.session = snapshot, session
        return snapshot is not None


def no_session(session_id: str) -> NotFoundError:
    return NotFoundError(f'There is no session "{session_id}". It may have expired; a first turn creates one.')
