"""The HTTP API's bodies. Requests are validated by these; responses are documented by them, and encoded by msgspec."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from graphtalk.dialogue.reply import ActionType, Status
from graphtalk.text.tokens import MAX_CHARACTERS

NAME_PATTERN = r"[A-Za-z0-9._:@+-]{1,128}"
METADATA = "Sent with this turn's action. Its `name`, `phone` and `email` fill those details of a booking."


def _check_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ValueError("Use 1 to 128 letters, digits or ._:@+-")
    return name


Name = Annotated[str, AfterValidator(_check_name), Field(json_schema_extra={"pattern": f"^{NAME_PATTERN}$"})]
"""Of a session or a KB."""


class SessionRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    model: str | None = Field(None, min_length=1, max_length=255, description="One of GET /models.")
    kb: Name | None = Field(None, description="One of GET /kbs.")


class TurnRequest(SessionRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "a cheap thai place in the old town?"}]})

    # `check_message` enforces the length, with a message that gives the remedy.
    text: str = Field(json_schema_extra={"minLength": 1, "maxLength": MAX_CHARACTERS})
    explain: bool = Field(False, description="Add the parse, the KB graph and the attention weights.")
    metadata: dict[str, Any] | None = Field(None, description=METADATA)


class Entity(BaseModel):
    """A value in the response, and where it came from."""

    text: str
    start: int
    end: int
    source: Literal["kb", "user", "count", "action"]
    table: str | None
    column: str | None
    row: int | None = Field(description="From 0, in the KB of `kb_version`.")


class Lookup(BaseModel):
    table: str
    where: dict[str, str | dict[str, Any]] = Field(
        description="By column, a value, or a condition with `min`, `max`, `above`, `below`, `not` or `any`."
    )
    matches: int
    order: dict[str, str] | None = Field(None, description="Its `column` and `direction`, if the rows were sorted.")


class Action(BaseModel):
    id: str
    type: ActionType
    session_id: str
    table: str
    row: int | None
    item: dict[str, str] | None
    details: dict[str, str | int]
    status: Status
    reference: str | None
    message: str | None
    facts: dict[str, str]
    booking_id: str | None = Field(description="For a change or a cancellation, the `id` of the `book` action.")
    alternatives: list[dict[str, str | int]] = Field(description="The `details` that a refusal offers instead.")


class TurnResponse(BaseModel):
    session_id: str
    turn: int
    response: str
    entities: list[Entity]
    lookups: list[Lookup]
    actions: list[Action]
    confidence: float
    fallback: bool = Field(description="The assistant did not understand.")
    kb_version: str
    explanation: dict[str, Any] | None = None
    handoff: bool = Field(description="A person should take over.")
    proposal: Action | None = Field(description="The action that has been read back, and awaits a yes.")
    suggestions: list[str] = Field(description="Replies to offer as buttons.")


class NewSession(BaseModel):
    session_id: str


class Message(BaseModel):
    role: Literal["user", "assistant"]
    content: str


class Node(BaseModel):
    id: str | int
    label: str
    table: str | None
    column: str | None


class Edge(BaseModel):
    source: str | int
    target: str | int
    label: str


class Graph(BaseModel):
    nodes: list[Node]
    edges: list[Edge]


class Session(BaseModel):
    session_id: str
    model: str
    kb: str
    own_kb_version: str | None = Field(description="Set when the session's own tables stand in for `kb`.")
    turn: int
    messages: list[Message]
    graph: Graph
    actions: list[Action]
    proposal: Action | None = Field(description="That of the last answer.")
    suggestions: list[str] = Field(description="Those of the last answer.")


class LoggedAction(Action):
    metadata: dict[str, Any]
    created_at: datetime
    superseded_by: str | None = Field(description="The id of the latest action that changed or cancelled it.")


class Settlement(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    status: Literal["confirmed", "refused", "failed"] = Field(description="What your own system has on record.")
    reference: str | None = Field(None, min_length=1, max_length=MAX_CHARACTERS)


class ActionPage(BaseModel):
    actions: list[LoggedAction]
    next: int | None = Field(description="The `after` of the next page, or null on the last.")


class TableSummary(BaseModel):
    columns: list[str]
    rows: int


class KbSummary(BaseModel):
    name: str
    version: str
    tables: dict[str, TableSummary]


class KbUpload(KbSummary):
    notes: list[str] = Field(description="What was left out in reading, and the columns that are missing.")


class KbList(BaseModel):
    kbs: list[KbSummary]


class Kb(BaseModel):
    name: str
    version: str
    tables: dict[str, list[dict[str, str]]]


class Model(BaseModel):
    name: str
    kind: Literal["assistant", "simulator"]
    default: bool
    device: str
    checksum: str
    credit: str
    tables: dict[str, list[str]] = Field(description="The columns that it knows, by table. Empty if it takes any.")


class ModelList(BaseModel):
    models: list[Model]


class Health(BaseModel):
    status: Literal["ok"]


class Problem(BaseModel):
    """RFC 9457."""

    type: str
    title: str
    status: int
    detail: str
    request_id: str
