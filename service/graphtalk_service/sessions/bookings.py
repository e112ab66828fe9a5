"""Runs claimed actions, at most once each, and learns what became of them."""

import asyncio
import contextlib
import hashlib
import time
from collections.abc import Sequence

from msgspec.structs import replace

from graphtalk.dialogue.reply import Action, allowed_action_types
from graphtalk.errors import NotFoundError
from graphtalk_service import limits, metrics
from graphtalk_service.errors import StoreUnavailableError
from graphtalk_service.sessions.action_log import ActionLog, report, with_reference
from graphtalk_service.settings import Settings
from graphtalk_service.stores import Store
from graphtalk_service.stores.records import LoggedAction

POLL_SECONDS = 0.025
_RETRY_SECONDS = 0.5


class Bookings:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.log = ActionLog(store)
        self._endpoint = None
        self.action_types = allowed_action_types(settings.action_types, has_handler=bool(settings.action_url))
        # Time for the turn's own work: the claim, two writes to the log and the commit.
        self._lease = 4 * settings.store_timeout
        self._key_seconds = settings.session_ttl
        self._unrecorded: dict[str, LoggedAction] = {}
        self._recording: set[asyncio.Task[None]] = set()
        if settings.action_url:
            from graphtalk_service.sessions.action_endpoint import ActionEndpoint  # httpx is slow to import

            self._endpoint = ActionEndpoint(settings.action_url, settings.action_token, settings.action_timeout)
            self._lease += settings.action_timeout

    def new_entry(self, wanted: Action, metadata: bytes) -> LoggedAction:
        now = time.time()
        return LoggedAction(wanted, metadata, now, now + self._lease)

    async def identify(self, request: str, wanted: Action | None) -> tuple[str, LoggedAction | None]:
        """The id for the action of a request that has an idempotency key, and its entry if it has been run before.

        The id follows from the request alone, so the endpoint can know a retry even if the store has lost everything.
        """
        while True:
            action_id = request = hashlib.sha256(request.encode()).hexdigest()[:32]
            earlier = await self.find(action_id)
            # A key that has expired may be used again, for something else.
            if (
                earlier is None
                or time.time() < earlier.created + self._key_seconds
                or (wanted and (wanted.table, wanted.details) == (earlier.action.table, earlier.action.details))
            ):
                return action_id, earlier

    async def find(self, action_id: str) -> LoggedAction | None:
        return self._unrecorded.get(action_id) or await self.log.get(action_id)

    async def latest(self, actions: Sequence[Action]) -> list[Action]:
        """With any outcome that has been learnt since."""
        logged = [await self.find(action.id) if action.is_open else None for action in actions]
        return [
            now.action if now and not now.action.is_open else then for then, now in zip(actions, logged, strict=True)
        ]

    async def run(self, entry: LoggedAction) -> Action:
        """Only for the worker whose claim was committed."""
        if self._endpoint is None:
            return await self._confirm(entry)
        if not await self.log.add(entry):  # a retry got ahead of this request, in a session that was deleted
            return await self.recover(entry)
        began = time.perf_counter()
        outcome = with_reference(await self._endpoint.post(entry.action, entry.metadata))
        metrics.observe_stage("action", time.perf_counter() - began)
        report(outcome)
        entry = replace(entry, action=outcome)
        try:
            await self.log.record_outcome(entry)
        except StoreUnavailableError:
            self._unrecorded[outcome.id] = entry
            task = asyncio.create_task(self._record_eventually(entry))
            self._recording.add(task)
            task.add_done_callback(self._recording.discard)
            raise
        return outcome

    async def recover(self, entry: LoggedAction) -> Action:
        """The outcome of an action that another worker began. It is not posted again, since that may book twice."""
        while True:
            logged = await self.find(entry.action.id)
            if logged is None and self._endpoint is None:
                return await self._confirm(entry)
            if logged is None:
                await self.log.add(entry)
            elif logged.action.status == "pending":
                await asyncio.sleep(POLL_SECONDS)
            else:
                await self.log.lapse(entry.action.id)
                await self.log.supersede(logged)
                return logged.action

    async def erase(self, session_id: str) -> bool:
        """Whether the log had any action of this session. One that is running is waited for, or it would come back."""
        found = False
        while entries := (await self.log.page(0, limits.ACTIONS_PER_PAGE, lambda it: it.session_id == session_id))[0]:
            found = True
            for entry in entries:
                if entry.action.status == "pending":
                    await self.recover(entry)
                self._unrecorded.pop(entry.action.id, None)
                with contextlib.suppress(NotFoundError):
                    await self.log.delete(entry.action.id)
        return found

    async def close(self) -> None:
        for task in self._recording:
            task.cancel()
        if self._endpoint:
            await self._endpoint.close()

    async def _confirm(self, entry: LoggedAction) -> Action:
        """With no endpoint, the entry in the log is the booking."""
        is_too_late = entry.action.type == "change" and await self._is_cancelled(entry.action.booking_id)
        outcome = with_reference(replace(entry.action, status="refused" if is_too_late else "confirmed"))
        await self.log.record_outcome(replace(entry, action=outcome))
        report(outcome)
        return outcome

    async def _is_cancelled(self, booking_id: str | None) -> bool:
        booking = await self.log.get(booking_id)
        latest = await self.log.get(booking.superseded_by) if booking else None
        return latest is not None and latest.action.type == "cancel"

    async def _record_eventually(self, entry: LoggedAction) -> None:
        while entry.action.id in self._unrecorded:
            await asyncio.sleep(_RETRY_SECONDS)
            with contextlib.suppress(StoreUnavailableError):
                await self.log.record_outcome(entry)
                self._unrecorded.pop(entry.action.id, None)
