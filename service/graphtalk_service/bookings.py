"""Runs claimed actions, at most once each, and keeps the action log."""

import asyncio
import logging
import secrets
import time

from msgspec.structs import replace

from graphtalk.dialogue.reply import Action
from graphtalk.errors import NotFoundError
from graphtalk_service import metrics, records
from graphtalk_service.errors import StoreUnavailableError
from graphtalk_service.records import LoggedAction
from graphtalk_service.settings import Settings
from graphtalk_service.stores import Store

log = logging.getLogger(__name__)

_RETRY_SECONDS = 0.5


class Bookings:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._store = store
        self._endpoint = None
        # Time for the turn's own work: the claim, two writes to the log and the commit.
        self._lease = 4 * settings.store_timeout
        self._unrecorded: set[asyncio.Task[None]] = set()
        if settings.action_url:
            from graphtalk_service.action_endpoint import ActionEndpoint  # httpx is slow to import

            self._endpoint = ActionEndpoint(settings.action_url, settings.action_token, settings.action_timeout)
            self._lease += settings.action_timeout

    def new_entry(self, wanted: Action, session_id: str, metadata: bytes) -> LoggedAction:
        now = time.time()
        action = replace(wanted, id=secrets.token_hex(16), session_id=session_id)
        return LoggedAction(action, metadata, now, now + self._lease)

    async def run(self, entry: LoggedAction) -> Action:
        """Only for the worker whose claim was committed."""
        if self._endpoint is None:
            return await self._confirm(entry)
        await self._record(entry)
        began = time.perf_counter()
        outcome = _with_reference(await self._endpoint.post(entry.action, entry.metadata))
        metrics.observe_stage("action", time.perf_counter() - began)
        _report(outcome)
        try:
            await self._record(replace(entry, action=outcome))
        except StoreUnavailableError:
            task = asyncio.create_task(self._record_eventually(replace(entry, action=outcome)))
            self._unrecorded.add(task)
            task.add_done_callback(self._unrecorded.discard)
            raise
        return outcome

    async def recover(self, entry: LoggedAction) -> Action:
        """The outcome of a claim whose worker died. It is never posted again: the first post may have booked."""
        if data := await self._store.get_action(entry.action.id):
            return as_of_now(records.decode(data, LoggedAction)).action
        if self._endpoint is None:
            return await self._confirm(entry)
        await self._record(entry)
        return as_of_now(entry).action

    async def page(self, after: int, limit: int) -> list[tuple[int, LoggedAction]]:
        found = await self._store.list_actions(after, limit)
        return [(position, as_of_now(records.decode(data, LoggedAction))) for position, data in found]

    async def delete(self, action_id: str) -> None:
        if not await self._store.delete_action(action_id):
            raise NotFoundError(f'There is no action "{action_id}". GET /actions lists them.')

    async def close(self) -> None:
        for task in self._unrecorded:
            task.cancel()
        if self._endpoint:
            await self._endpoint.close()

    async def _confirm(self, entry: LoggedAction) -> Action:
        """With no endpoint, the entry in the log is the booking."""
        outcome = _with_reference(replace(entry.action, status="confirmed"))
        await self._record(replace(entry, action=outcome))
        _report(outcome)
        return outcome

    async def _record(self, entry: LoggedAction) -> None:
        await self._store.put_action(entry.action.id, records.encode(entry))

    async def _record_eventually(self, entry: LoggedAction) -> None:
        while True:
            await asyncio.sleep(_RETRY_SECONDS)
            try:
                return await self._record(entry)
            except StoreUnavailableError:
                continue


def as_of_now(entry: LoggedAction) -> LoggedAction:
    """An action that is still pending after its deadline has lost its worker."""
    if entry.action.status == "pending" and time.time() >= entry.deadline:
        return replace(entry, action=replace(entry.action, status="unknown"))
    return entry


def _with_reference(action: Action) -> Action:
    """The start of the id, so that an operator who gave no reference can still find the booking by it."""
    if action.status == "confirmed" and not action.reference:
        return replace(action, reference=action.id[:8].upper())
    return action


def _report(outcome: Action) -> None:
    metrics.ACTIONS.labels(outcome.status).inc()
    log.info("action", extra={"fields": {"action_id": outcome.id, "status": outcome.status}})
