"""The interface of a store. It moves bytes atomically, and knows nothing of what they mean."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from msgspec import Struct

from graphtalk_service import limits


class Snapshot(Struct, frozen=True):
    """A session as it was read."""

    revision: str
    """Random and new at each commit, so a session that was deleted and begun again has another. Empty for none."""
    state: bytes | None
    receipt: bytes | None
    """What is stored under the idempotency key that was asked about."""
    kb_epoch: str
    """Changes whenever any shared KB or its configuration does."""
    clock_offset: float = 0.0
    """The store's clock less `time.monotonic()`, where the store has a clock of its own."""


class Change(Struct, frozen=True):
    """What one commit writes: all of it, or nothing."""

    state: bytes
    turn: int = 0
    exchange: bytes | None = None
    """Joins the transcript as number `turn`. The oldest beyond `limits.KEPT_TURNS` leaves it, with its receipt."""
    key: str | None = None
    receipt: bytes | None = None
    tables: bytes | None = None


class Store(ABC):
    """Every method raises StoreUnavailableError when the store cannot serve it."""

    description: str
    """For the log, with no password."""

    @abstractmethod
    async def ping(self) -> None:
        """Succeeds only if the store takes writes."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def load(self, session_id: str, key: str | None = None) -> Snapshot: ...

    @abstractmethod
    async def commit(self, session_id: str, seen: Snapshot, change: Change) -> Snapshot | None:
        """Write and renew the session's expiry, unless it has changed since it was `seen`: then return None."""

    @abstractmethod
    async def transcript(self, session_id: str, last: int = limits.KEPT_TURNS) -> tuple[bytes, list[bytes]] | None:
        """The state and the `last` exchanges, oldest first, as of one moment."""

    @abstractmethod
    async def session_tables(self, session_id: str) -> bytes | None: ...

    @abstractmethod
    async def delete_session(self, session_id: str) -> bool:
        """Whether there was one."""

    @abstractmethod
    async def kb_headers(self) -> tuple[str, dict[str, bytes]]:
        """The epoch, and every shared KB's header by name."""

    @abstractmethod
    async def get_kb(self, name: str) -> bytes | None: ...

    @abstractmethod
    async def put_kb(self, name: str, header: bytes, tables: bytes, *, if_lost: bool = False) -> bool:
        """False if that would make more than `limits.SHARED_KBS`, or if with `if_lost` the name is not lost."""

    @abstractmethod
    async def delete_kb(self, name: str, *, noted: bool = False) -> bool:
        """Whether there was one. A deletion that is `noted`, even of nothing, is remembered until the next upload."""

    @abstractmethod
    async def is_kb_lost(self, name: str) -> bool:
        """Whether the store has neither this KB nor a note of its deletion."""

    @abstractmethod
    async def get_config(self, name: str) -> bytes | None:
        """A shared KB's configuration. It is kept apart from the tables, which need not be an upload."""

    @abstractmethod
    async def put_config(self, name: str, data: bytes | None, seen: bytes | None) -> bool:
        """Replace the configuration that was `seen`, or with None delete it. False if there is another."""

    @abstractmethod
    async def config_digests(self) -> dict[str, str]:
        """By name, a text that differs whenever the configuration does."""

    @abstractmethod
    async def put_action(
        self, action_id: str, entry: bytes, seen: bytes | None = None, due: float | None = None
    ) -> bool:
        """Add to the end of the log, or replace the entry that was `seen` in its place. False if there is another.

        An entry that is open is `due` at a Unix time, or at 0 once it is known to be overdue.
        """

    @abstractmethod
    async def open_actions(self, now: float) -> tuple[int, list[str]]:
        """How many entries are due at 0, and the ids of up to `limits.OVERDUE_AT_ONCE` others that are due by `now`."""

    @abstractmethod
    async def get_action(self, action_id: str) -> bytes | None: ...

    @abstractmethod
    async def list_actions(self, after: int, limit: int) -> list[tuple[int, bytes]]:
        """Entries and their positions, which rise and are never used twice. It stops at `limits.ACTION_READ_BYTES`."""

    @abstractmethod
    async def tag_action(self, action_id: str, tag: str) -> None:
        """Give a logged action a second key, which goes when the action does. A tag names its latest action."""

    @abstractmethod
    async def tagged_actions(self, tags: Sequence[str]) -> dict[str, bytes]:
        """The entries of those tags that name one."""

    @abstractmethod
    async def delete_action(self, action_id: str) -> bool: ...

    @abstractmethod
    async def put_review(self, entry_id: str, entry: bytes, expires: float) -> None:
        """Add or replace an entry. Beyond `limits.REVIEW_ENTRIES`, those that expire first make room."""

    @abstractmethod
    async def get_review(self, entry_id: str) -> bytes | None: ...

    @abstractmethod
    async def list_reviews(self) -> list[bytes]: ...

    @abstractmethod
    async def delete_reviews(self, prefix: str) -> bool:
        """Whether any entry's id began so."""

    @abstractmethod
    async def sweep_reviews(self) -> None:
        """Remove the entries that have expired, which are already out of sight."""

    @abstractmethod
    async def count_request(self, key: str, seconds: int) -> tuple[int, float]:
        """This request's number in the key's window, which a first request opens, and the seconds left of it."""

    @abstractmethod
    async def purge(self) -> None:
        """Clear what has been deleted out of the store's files, as far as a client can."""
