"""One worker's parts, wired together."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable

from graphtalk.errors import GraphtalkError
from graphtalk_service import limits
from graphtalk_service.api.uploads import Uploads
from graphtalk_service.kbs.knowledge import Knowledge
from graphtalk_service.models import Models
from graphtalk_service.sessions.bookings import Bookings
from graphtalk_service.sessions.dialogues import Dialogues
from graphtalk_service.sessions.reviews import Reviews
from graphtalk_service.sessions.sessions import Sessions
from graphtalk_service.settings import Settings
from graphtalk_service.simulations import Simulations
from graphtalk_service.stores import open_store

log = logging.getLogger(__name__)

_WATCH_SECONDS = 2
_SWEEP_SECONDS = 60


class Service:
    """Building one loads the models and tables, and raises what the user must mend."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = open_store(settings.store, session_ttl=settings.session_ttl, timeout=settings.store_timeout)
        self.models = Models(settings)
        self.knowledge = Knowledge(settings, self.models, self.store)
        self.bookings = Bookings(settings, self.store)
        self.reviews = Reviews(self.store, settings.review_ttl)
        parts = (self.models, self.store, self.knowledge, self.bookings, self.reviews)
        self.sessions = Sessions(*parts)
        self.dialogues = Dialogues(settings, *parts, self.sessions)
        self.simulations = Simulations()
        self.shared_uploads = Uploads(limits.CONCURRENT_SHARED_UPLOADS, limits.SHARED_KB_BYTES)
        self.session_uploads = Uploads(limits.CONCURRENT_SESSION_UPLOADS, limits.SESSION_KB_BYTES)
        self._watching: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        """Index an uploaded default now, so that no turn waits for it. A store that is down has logged why."""
        with contextlib.suppress(GraphtalkError):
            await self.store.ping()
            engine = await self.models.engine(None)
            await (await self.knowledge.shared(None, engine.bundle)).catalog(engine)
            if self.settings.action_url and self.knowledge.is_default_a_sample():
                log.warning(
                    "The default KB is a fictional sample, whose rows --action-url will be asked to book. Pass --kb."
                )
        jobs = (self.bookings.log.count_doubts, self.knowledge.follow_default)
        self._watching = [asyncio.create_task(_repeat(job, _WATCH_SECONDS)) for job in jobs]
        self._watching.append(asyncio.create_task(_repeat(self.store.sweep_reviews, _SWEEP_SECONDS)))

    async def close(self) -> None:
        for task in self._watching:
            task.cancel()
        self.dialogues.close()
        await asyncio.to_thread(self.simulations.close)
        await self.bookings.close()
        await self.store.close()


async def _repeat(job: Callable[[], Awaitable[None]], seconds: float) -> None:
    while True:
        try:
            await job()
        except GraphtalkError:  # a store that is down has logged why
            pass
        except Exception:
            log.exception("A periodic check of the store failed.")
        await asyncio.sleep(seconds)
