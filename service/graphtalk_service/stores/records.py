"""What the stores hold, as MessagePack that starts with its format's version.

A field may be added with a default. Any other change needs a new `FORMAT`, and a reader for the old one.
"""

from datetime import datetime
from functools import cache
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import UNSET, Struct, UnsetType

from graphtalk.dialogue import reply
from graphtalk.dialogue.reply import Action
from graphtalk.errors import ConflictError
from graphtalk.kb import Table

FORMAT = 1

T = TypeVar("T", bound=Struct)


class Answer(reply.Answer, frozen=True, kw_only=True):
    """As it is sent and stored: with no `explanation` unless one was asked for."""

    explanation: dict[str, Any] | UnsetType = UNSET  # type: ignore[assignment]


class Receipt(Struct, frozen=True):
    """What an idempotency key was first answered with."""

    fingerprint: str
    answer: Answer


class LoggedAction(Struct, frozen=True):
    action: Action
    metadata: bytes
    """The request's, as JSON, whose integers may not fit MessagePack's."""
    created: float
    deadline: float
    """After this Unix time, whoever was running the action is taken for dead."""
    superseded_by: str | None = None
    """The id of the latest change or cancellation."""


class Claim(Struct, frozen=True):
    """A turn that is running its action, with all that another worker needs to finish it."""

    entry: LoggedAction
    text: str
    explain: bool
    now: str
    """In ISO 8601, which keeps the zone's offset."""
    key: str | None
    fingerprint: str

    @property
    def moment(self) -> datetime:
        return datetime.fromisoformat(self.now)


class Session(Struct, frozen=True):
    """All that a turn reads. Its size does not grow with the transcript."""

    model: str | None = None
    kb: str | None = None
    own_kb: str | None = None
    """The revision of the tables and the configuration that this session alone has."""
    turn: int = 0
    memory: bytes | None = None
    claim: Claim | None = None
    in_doubt: list[str] = []
    """The ids of the latest actions that `memory` has as `unknown`."""


class Exchange(Struct, frozen=True):
    """One turn of the transcript."""

    text: str
    response: str
    actions: list[Action]
    proposal: Action | None = None
    suggestions: list[str] = []


class TableSummary(Struct, frozen=True):
    columns: list[str]
    rows: int


class KbHeader(Struct, frozen=True):
    """What is known of a shared KB without fetching its rows."""

    version: str
    tables: dict[str, TableSummary]
    uploaded: float
    over: str | None
    """The version of the uploading server's --kb."""


class StoredConfig(Struct, frozen=True):
    """A KB's own graphtalk.toml."""

    text: str | None
    """None notes that it was deleted, so that a store that has lost it can be told apart."""
    base: str = ""
    """The server's configuration when this was written."""


class StoredKb(Struct, frozen=True):
    tables: dict[str, Table]
    config: StoredConfig | None = None
    """Of a session's own tables. A shared KB's is stored apart."""


class _Envelope(Struct, Generic[T], array_like=True):
    format: int
    record: T


_encoder = msgspec.msgpack.Encoder()


def encode(record: Struct) -> bytes:
    return _encoder.encode((FORMAT, record))


def decode(data: bytes, shape: type[T]) -> T:
    # MessagePack writes a pair as one byte, and then a small integer as itself.
    if data[1] > FORMAT:
        raise ConflictError(
            f"The store holds this in format {data[1]}, and this graphtalk reads up to {FORMAT}. Upgrade this server."
        )
    record: T = _decoder(shape).decode(data).record
    return record


@cache
def _decoder(shape: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(_Envelope[shape])
