"""Receives uploads so that a slow client holds only the memory that it has filled, and not for long."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager

from graphtalk_service import limits
from graphtalk_service.admission import Admission
from graphtalk_service.errors import OverloadError, SlowBodyError


class Uploads:
    """At most `places` uploads are read at once, and together with those still arriving hold as many largest bodies."""

    def __init__(self, places: int, largest: int) -> None:
        self._admission = Admission(places, "uploads")
        self._free_bytes = places * largest

    @asynccontextmanager
    async def receive(self, stream: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
        """The whole body, with a place to read it in. Raises OverloadError or SlowBodyError."""
        held = 0
        try:
            pieces, clock = [], asyncio.get_running_loop().time
            latest = clock() + limits.UPLOAD_PAUSE_SECONDS
            try:
                async with asyncio.timeout_at(latest) as timeout:
                    async for piece in stream:
                        if len(piece) > self._free_bytes:
                            raise OverloadError("The server has too many uploads in progress. Try again in a second.")
                        self._free_bytes -= len(piece)
                        held += len(piece)
                        pieces.append(piece)
                        latest += len(piece) / limits.UPLOAD_BYTES_A_SECOND
                        timeout.reschedule(min(latest, clock() + limits.UPLOAD_PAUSE_SECONDS))
            except TimeoutError:
                raise SlowBodyError(
                    f"The body stopped for {limits.UPLOAD_PAUSE_SECONDS} seconds, or came at under "
                    f"{limits.UPLOAD_BYTES_A_SECOND >> 10} KiB a second. Send it again."
                ) from None
            body = b"".join(pieces)
            pieces.clear()
            with self._admission:
                yield body
        finally:
            self._free_bytes += held
