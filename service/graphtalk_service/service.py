"""One worker's parts, wired together."""

import contextlib

from graphtalk.errors import GraphtalkError
from graphtalk_service import limits
from graphtalk_service.admission import Admission
from graphtalk_service.background import Background
from graphtalk_service.bookings import Bookings
from graphtalk_service.dialogues import Dialogues
from graphtalk_service.knowledge import Knowledge
from graphtalk_service.models import Models
from graphtalk_service.settings import Settings
from graphtalk_service.stores import open_store


class Service:
    """Building one loads the models and tables, and raises what the user must mend."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = open_store(settings.store, session_ttl=settings.session_ttl, timeout=settings.store_timeout)
        self.models = Models(settings)
        self.knowledge = Knowledge(settings, self.models, self.store)
        self.bookings = Bookings(settings, self.store)
        self.dialogues = Dialogues(settings, self.models, self.store, self.knowledge, self.bookings)
        self.simulations = Background(limits.CONCURRENT_SIMULATIONS, "simulations")
        self.shared_uploads = Admission(limits.CONCURRENT_SHARED_UPLOADS, "uploads")
        self.session_uploads = Admission(limits.CONCURRENT_SESSION_UPLOADS, "uploads")

    async def start(self) -> None:
        """Index an uploaded default now, so that no turn waits for it. A store that is down has logged why."""
        with contextlib.suppress(GraphtalkError):
            await self.store.ping()
            engine = await self.models.engine(None)
            await (await self.knowledge.shared(None, engine.bundle)).catalog(engine)

    async def close(self) -> None:
        self.dialogues.close()
        await self.bookings.close()
        await self.store.close()
