"""Takes turns: load the session, run the model, claim and run its action, and commit.

Every write is a compare-and-set. A turn that loses the race has changed and booked nothing, and is computed again.
"""

import asyncio
import contextlib
import hashlib
import secrets
import time
from collections import deque
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec import UNSET
from msgspec.structs import asdict, replace

from graphtalk.dialogue.messages import PastTurn, UserMessage
from graphtalk.dialogue.reply import Action, Reply
from graphtalk.engine import PendingTurn, can_read, outcome_reply, task_reply
from graphtalk.errors import ConflictError, InputError, NotFoundError
from graphtalk_service import limits, metrics
from graphtalk_service.admission import Admission
from graphtalk_service.kbs.indexed import IndexedKb
from graphtalk_service.kbs.knowledge import Knowledge
from graphtalk_service.kbs.shared import DEFAULT
from graphtalk_service.models import Models
from graphtalk_service.sessions import transcripts
from graphtalk_service.sessions.bookings import POLL_SECONDS, Bookings
from graphtalk_service.sessions.engine import MAX_BATCH, Step, run_steps
from graphtalk_service.sessions.reviews import Reviews
from graphtalk_service.sessions.scheduler import Scheduler
from graphtalk_service.sessions.sessions import Held, Sessions, no_session
from graphtalk_service.sessions.transcripts import Messages
from graphtalk_service.settings import Settings
from graphtalk_service.stores import Store, records
from graphtalk_service.stores.records import Answer, Claim, Exchange, Receipt, Session

_MOST_IN_DOUBT = 5


class Turn(msgspec.Struct, frozen=True, omit_defaults=True):
    """A user's message, whichever protocol brought it."""

    text: str
    model: str | None = None
    kb: str | None = None
    explain: bool = False
    metadata: dict[str, Any] | None = None
    history: Messages | None = None
    """What came before, where the caller keeps the transcript."""


class Dialogues:
    def __init__(
        self,
        settings: Settings,
        models: Models,
        store: Store,
        knowledge: Knowledge,
        bookings: Bookings,
        reviews: Reviews,
        sessions: Sessions,
    ) -> None:
        self._models = models
        self._store = store
        self._knowledge = knowledge
        self._bookings = bookings
        self._reviews = reviews
        self._zone = ZoneInfo(settings.timezone) if settings.timezone else None
        self._sessions = sessions
        self._scheduler: Scheduler[Step, PendingTurn | None] = Scheduler(run_steps, MAX_BATCH)
        self._admission = Admission(settings.queue_limit, "turns", metrics.QUEUE_DEPTH.set)
        metrics.QUEUE_LIMIT.set(settings.queue_limit)

    async def take_turn(
        self, session_id: str, turn: Turn, idempotency_key: str | None = None, *, must_exist: bool = False
    ) -> Answer:
        return await self._admit(session_id, turn, _key(idempotency_key), keep=True, must_exist=must_exist)

    async def take_stateless_turn(self, turn: Turn, idempotency_key: str | None = None) -> Answer:
        """Answer `turn.text` after `turn.history`. A session is stored only to guard a key or an action."""
        key = _key(idempotency_key)
        answer = await self._admit(f"chat:{key or secrets.token_hex(16)}", turn, key, keep=key is not None)
        await transcripts.tag_actions(turn.history or [], turn.text, answer, self._bookings.log)
        return answer

    async def decline_task(self, model: str | None, kb: str | None) -> Answer:
        """Answer a chat front end's own request, without running a model."""
        found = await self._knowledge.shared(kb, self._models.assistant(model))
        return _answer(f"chat:{secrets.token_hex(16)}", 1, task_reply(found.version, found.config.wording))

    async def rehearse(self, kb: IndexedKb, earlier: list[PastTurn], text: str) -> PendingTurn:
        """Take a turn of the default model as far as its reply or its action. Nothing is run or stored."""
        engine = await self._models.engine(None)
        message = UserMessage(text, datetime.now(UTC).astimezone(self._zone), action_types=self._bookings.action_types)
        with self._admission:
            return await self._run(Step(engine, await kb.catalog(engine), message, None, deque(earlier)))

    async def put_tables(self, session_id: str, body: bytes, content_type: str, table: str | None) -> IndexedKb:
        """Give a session tables of its own, creating it if need be."""
        model = self._sessions.model_of((await self._sessions.load(session_id)).session)
        upload = await self._knowledge.read(body, content_type, table, limits.SESSION_KB_BYTES, model)

        async def uploaded(_: Held) -> tuple[IndexedKb, bytes]:
            return upload

        return await self._set_kb(session_id, uploaded)

    async def change_kb(
        self, session_id: str, change: Callable[[IndexedKb, str | None], Awaitable[tuple[IndexedKb, bytes]]]
    ) -> IndexedKb:
        """Make a session's own KB, and its stored form, from its present one and its model's name."""

        async def changed(held: Held) -> tuple[IndexedKb, bytes]:
            if held.snapshot.state is None:
                raise no_session(session_id)
            return await change(await self._sessions.kb(held), self._sessions.model_of(held.session))

        return await self._set_kb(session_id, changed)

    def close(self) -> None:
        self._scheduler.close()

    async def _set_kb(self, session_id: str, make: Callable[[Held], Awaitable[tuple[IndexedKb, bytes]]]) -> IndexedKb:
        async with self._sessions.locks[session_id]:
            while True:
                held = await self._sessions.load(session_id)
                if held.session.claim:
                    await self._await_claim(held, held.session.claim, None)
                    continue
                found, data = await make(held)
                if await self._sessions.commit(held, replace(held.session, own_kb=found.revision), tables=data):
                    self._knowledge.remember_own(found)
                    return found

    async def _admit(
        self, session_id: str, turn: Turn, key: str | None, *, keep: bool, must_exist: bool = False
    ) -> Answer:
        began = time.perf_counter()
        fingerprint = _fingerprint(turn)
        with self._admission:
            async with self._sessions.locks[session_id]:
                while True:
                    held = await self._sessions.load(session_id, key)
                    if must_exist and held.snapshot.state is None:
                        raise no_session(session_id)
                    if held.snapshot.receipt:
                        return await self._replay(held, records.decode(held.snapshot.receipt, Receipt), fingerprint)
                    if claim := held.session.claim:
                        answer = await self._await_claim(held, claim, key)
                        # The same message again, after a crash, is a retry even with no key.
                        if answer and key is None and claim.fingerprint == fingerprint:
                            return answer
                    elif answer := await self._attempt(held, turn, key, fingerprint, keep):
                        model = self._sessions.assistant(held.session).manifest.name
                        metrics.observe_turn(model, answer, time.perf_counter() - began)
                        earlier = transcripts.as_exchanges(turn.history) if turn.history else None
                        await self._reviews.note(held.session, turn.text, answer, earlier)
                        return answer
                    else:
                        metrics.CONFLICTS.inc()

    async def _attempt(self, held: Held, turn: Turn, key: str | None, fingerprint: str, keep: bool) -> Answer | None:
        """None if another writer got to the session first."""
        held.session = self._pin(held, turn)
        now = datetime.now(UTC).astimezone(self._zone)
        step = await self._step(held, turn.text, now, turn.explain, turn.metadata or {})
        if turn.history:
            step.history.extend(await transcripts.from_messages(turn.history, self._bookings.log))
        pending = await self._run(step)
        action_id = None
        # The log outlives a session. A session that has lost this turn either asks for the action again, or is new.
        if key and (pending.action or not held.session.turn):
            action_id, earlier = await self._bookings.identify(f"{held.id} {key} {fingerprint}", pending.action)
            if earlier:
                return await self._finish(held, step, await self._bookings.recover(earlier), key, fingerprint)
        if pending.reply is not None:
            answer = _answer(held.id, held.session.turn + 1, pending.reply)
            return answer if not keep or await self._commit_turn(held, step, answer, key, fingerprint) else None
        assert pending.action is not None
        wanted = replace(pending.action, id=action_id or secrets.token_hex(16), session_id=held.id)
        entry = self._bookings.new_entry(wanted, msgspec.json.encode(turn.metadata or {}))
        claim = Claim(entry, turn.text, turn.explain, now.isoformat(), key, fingerprint)
        if not await self._sessions.commit(held, replace(held.session, memory=step.memory, claim=claim)):
            return None
        outcome = await self._bookings.run(entry)
        if finished := await self._finish(held, step, outcome, key, fingerprint):
            return finished
        # With no key, computing the turn again could book twice.
        raise ConflictError(
            f"The session was deleted or taken over while its booking ran. The booking, action {outcome.id}, "
            f"is {outcome.status}: see GET /actions."
        )

    async def _await_claim(self, held: Held, claim: Claim, key: str | None) -> Answer | None:
        """Wait a little for another worker's action. If that worker has died, finish its turn and give the answer."""
        if time.time() < claim.entry.deadline:
            await asyncio.sleep(POLL_SECONDS)
            return None
        outcome = await self._bookings.recover(claim.entry)
        metadata = msgspec.json.decode(claim.entry.metadata)
        step = await self._step(held, claim.text, claim.moment, claim.explain, metadata)
        wanted = (await self._run(step)).action
        answer = await self._finish(held, step, outcome, claim.key, claim.fingerprint)
        is_rebuilt = wanted is not None and wanted.asks_for(outcome)
        if answer and not is_rebuilt and (key is None or key != claim.key):
            raise ConflictError(
                f"The session's last turn was interrupted. Its booking, action {outcome.id}, is {outcome.status}: "
                "see GET /actions before asking for it again."
            )
        return answer

    async def _replay(self, held: Held, receipt: Receipt, fingerprint: str) -> Answer:
        """The first answer again, unless its action was `unknown` then and is known now."""
        if receipt.fingerprint != fingerprint:
            raise ConflictError("This Idempotency-Key was used for another body. Give each new message a new key.")
        first = receipt.answer
        if (actions := await self._bookings.latest(first.actions)) == first.actions:
            return first
        wording: dict[str, str] = {}
        with contextlib.suppress(NotFoundError):  # the outcome is told even if the KB has been deleted
            wording = (await self._sessions.kb(held)).config.wording
        return _answer(first.session_id, first.turn, outcome_reply(actions[0], first.kb_version, wording))

    async def _finish(
        self, held: Held, step: Step, outcome: Action, key: str | None, fingerprint: str
    ) -> Answer | None:
        step.outcome = outcome
        reply = (await self._run(step)).reply
        assert reply is not None, "a turn has at most one action"
        answer = _answer(held.id, held.session.turn + 1, reply)
        return answer if await self._commit_turn(held, step, answer, key, fingerprint) else None

    async def _run(self, step: Step) -> PendingTurn:
        while True:
            step.queued = time.perf_counter()
            if pending := await self._scheduler.submit(step):
                return pending

    def _pin(self, held: Held, turn: Turn) -> Session:
        """The first turn settles a session's model and KB."""
        session = held.session
        if turn.model is not None:
            self._models.assistant(turn.model)
        for what, pinned, named in (("model", session.model, turn.model), ("kb", session.kb, turn.kb)):
            if pinned and named and named != pinned:
                raise ConflictError(f'This session uses the {what} "{pinned}". Start a new session for "{named}".')
        if session.turn:
            return session
        model = session.model or self._models.assistant(turn.model).manifest.name
        return replace(session, model=model, kb=session.kb or turn.kb or DEFAULT)

    async def _step(self, held: Held, text: str, now: datetime, explain: bool, metadata: dict[str, Any]) -> Step:
        engine = await self._models.engine(self._sessions.assistant(held.session).manifest.name)
        catalog = await (await self._sessions.kb(held)).catalog(engine)
        message = UserMessage(text, now, explain, metadata, self._bookings.action_types)
        memory = held.session.memory
        if memory is not None and not can_read(engine, memory):
            return Step(engine, catalog, message, None, deque(await self._past_turns(held.id)))
        if memory is not None and held.session.in_doubt:
            logged = [entry.action for each in held.session.in_doubt if (entry := await self._bookings.find(each))]
            for action in logged:
                if not action.is_open:
                    memory = engine.amend(action, memory, catalog)
            held.session = replace(held.session, in_doubt=[action.id for action in logged if action.is_open])
        return Step(engine, catalog, message, memory)

    async def _past_turns(self, session_id: str) -> list[PastTurn]:
        _, exchanges = await self._store.transcript(session_id) or (b"", [])
        turns = transcripts.from_exchanges([records.decode(data, Exchange) for data in exchanges])
        return [replace(turn, actions=await self._bookings.latest(turn.actions or [])) for turn in turns]

    async def _commit_turn(self, held: Held, step: Step, answer: Answer, key: str | None, fingerprint: str) -> bool:
        in_doubt = [*held.session.in_doubt, *(action.id for action in answer.actions if action.is_open)]
        return await self._sessions.commit(
            held,
            replace(
                held.session, turn=answer.turn, memory=step.new_memory, claim=None, in_doubt=in_doubt[-_MOST_IN_DOUBT:]
            ),
            turn=answer.turn,
            exchange=records.encode(
                Exchange(step.message.text, answer.response, answer.actions, answer.proposal, answer.suggestions)
            ),
            key=key,
            receipt=records.encode(Receipt(fingerprint, answer)) if key else None,
        )


def _answer(session_id: str, turn: int, reply: Reply) -> Answer:
    fields: dict[str, Any] = asdict(reply) | {"explanation": reply.explanation or UNSET}
    return Answer(session_id=session_id, turn=turn, **fields)


def _key(idempotency_key: str | None) -> str | None:
    if not idempotency_key:
        return None
    if len(idempotency_key) > limits.IDEMPOTENCY_KEY_CHARACTERS:
        raise InputError(
            f"The Idempotency-Key is too long. Send at most {limits.IDEMPOTENCY_KEY_CHARACTERS} characters."
        )
    return hashlib.sha256(idempotency_key.encode()).hexdigest()[:32]


def _fingerprint(turn: Turn) -> str:
    try:
        return hashlib.sha256(msgspec.json.encode(turn, order="sorted")).hexdigest()[:32]
    except (UnicodeError, RecursionError):
        raise InputError("The body is nested too deeply, or holds half of a surrogate pair. Send plain JSON.") from None
