"""The review list: copies of the turns that are worth an operator's look."""

import asyncio
import contextlib
import hashlib
import time
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from graphtalk.errors import NotFoundError
from graphtalk.text.prompts import is_task
from graphtalk_service import limits
from graphtalk_service.errors import StoreUnavailableError
from graphtalk_service.sessions.likeness import group_alike
from graphtalk_service.stores import Store, records
from graphtalk_service.stores.records import Answer, Exchange, Session

Reason = Literal["fallback", "handoff", "no_match", "unanswered", "thumbs_down"]


class Entry(Struct, frozen=True):
    id: str
    session_id: str
    turn: int
    kb: str | None
    """None for a session's own tables."""
    reasons: list[Reason]
    created: float
    exchanges: list[Exchange]
    """The turn itself is the last."""

    @property
    def text(self) -> str:
        return self.exchanges[-1].text


class Reviews:
    def __init__(self, store: Store, ttl: int) -> None:
        """A `ttl` of 0 switches the list off."""
        self._store = store
        self._ttl = ttl

    async def note(self, session: Session, text: str, answer: Answer, earlier: Sequence[Exchange] | None) -> None:
        """List a turn if it went badly. It has been answered, so a store that is down must not fail it.

        With no `earlier`, the turns before it are read from the store.
        """
        if not self._ttl or not (reasons := _reasons(answer)) or is_task(text):
            return
        with contextlib.suppress(StoreUnavailableError):
            if earlier is None and answer.turn > 1:
                _, earlier = await self._until(answer.session_id, answer.turn - 1, limits.REVIEW_TURNS)
            exchanges = [*(earlier or ()), Exchange(text, answer.response, answer.actions)]
            await self._put(_entry(answer.session_id, session, answer.turn, exchanges, reasons))

    async def feedback(self, session_id: str, turn: int, helpful: bool) -> None:
        """A thumbs down lists the turn, and a thumbs up takes that back."""
        session, exchanges = await self._until(session_id, turn, limits.KEPT_TURNS)
        if session is None:
            raise NotFoundError(f'There is no session "{session_id}". It may have expired.')
        if not exchanges:
            raise NotFoundError(f"The session has no turn {turn}. Give the `turn` of one of its answers.")
        if not self._ttl:
            return
        entry = _entry(session_id, session, turn, exchanges, [])
        entry = await self._find(entry.id) or entry
        reasons: list[Reason] = [reason for reason in entry.reasons if reason != "thumbs_down"]
        if not helpful:
            reasons.append("thumbs_down")
        if reasons:
            await self._put(replace(entry, reasons=reasons))
        else:
            await self._store.delete_reviews(entry.id)

    async def groups(self, reason: Reason | None, kb: str | None) -> list[list[Entry]]:
        """Largest first, and then the latest. Each begins with its most typical entry."""
        self._check_on()
        entries = [records.decode(data, Entry) for data in await self._store.list_reviews()]
        entries = [each for each in entries if reason in (None, *each.reasons) and kb in (None, each.kb)]
        entries.sort(key=lambda entry: -entry.created)
        groups = await asyncio.to_thread(group_alike, [entry.text for entry in entries])
        return [[entries[at] for at in group] for group in groups]

    async def get(self, entry_id: str) -> Entry:
        self._check_on()
        if (entry := await self._find(entry_id)) is None:
            raise NotFoundError(f'There is no review entry "{entry_id}". It may have expired; GET /review lists them.')
        return entry

    async def dismiss(self, entry_id: str) -> None:
        await self._store.delete_reviews((await self.get(entry_id)).id)

    async def erase(self, session_id: str) -> bool:
        """Whether the session had any entry, even from a time when the list was on."""
        return await self._store.delete_reviews(_digest(session_id))

    async def _until(self, session_id: str, turn: int, depth: int) -> tuple[Session | None, list[Exchange]]:
        """The session, and the exchanges that end with this turn, if it is among the last `depth`."""
        if (found := await self._store.transcript(session_id, depth)) is None:
            return None, []
        session = records.decode(found[0], Session)
        kept = found[1][: max(0, len(found[1]) - (session.turn - turn))] if turn <= session.turn else []
        return session, [records.decode(data, Exchange) for data in kept[-limits.REVIEW_TURNS :]]

    async def _find(self, entry_id: str) -> Entry | None:
        data = await self._store.get_review(entry_id)
        return records.decode(data, Entry) if data else None

    async def _put(self, entry: Entry) -> None:
        await self._store.put_review(entry.id, records.encode(entry), entry.created + self._ttl)

    def _check_on(self) -> None:
        if not self._ttl:
            raise NotFoundError("The review list is switched off on this server. Start it with --review-ttl above 0.")


def _reasons(answer: Answer) -> list[Reason]:
    found: dict[Reason, bool] = {
        "fallback": answer.fallback,
        "handoff": answer.handoff,
        "no_match": any(not lookup.matches for lookup in answer.lookups),
        "unanswered": answer.unanswered,
    }
    return [reason for reason, holds in found.items() if holds]


def _entry(session_id: str, session: Session, turn: int, exchanges: Sequence[Exchange], reasons: list[Reason]) -> Entry:
    kept: list[Exchange] = []
    size = 0
    for exchange in reversed(exchanges[-limits.REVIEW_TURNS :]):
        short = Exchange(exchange.text, exchange.response[: limits.REVIEW_RESPONSE_CHARACTERS], exchange.actions)
        size += len(records.encode(short))
        if size > limits.REVIEW_ENTRY_BYTES:
            kept = kept or [replace(short, actions=[])]
            break
        kept.insert(0, short)
    # A session's id may be used again once it has expired, so the turn's number alone could name two turns.
    entry_id = _digest(session_id) + _digest(f"{turn} {kept[-1].text}")
    return Entry(entry_id, session_id, turn, None if session.own_kb else session.kb, reasons, time.time(), kept)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
