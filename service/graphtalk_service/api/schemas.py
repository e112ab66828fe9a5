"""The HTTP API's bodies. Requests are validated by these; responses are documented by them, and encoded by msgspec."""

import re
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

from msgspec import Meta, Struct, structs
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, create_model

from graphtalk.dialogue import reply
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


def _model_of(struct: type[Struct], name: str, *optional: str, **inner: Any) -> Any:
    """A struct's fields as a model, with the types of `inner` in place of its own. Only `optional` may be absent."""
    fields: dict[str, Any] = {}
    for field in structs.fields(struct):
        hint, meta = get_args(field.type) if get_origin(field.type) is Annotated else (field.type, Meta())
        default = None if field.name in optional else ...
        fields[field.name] = (inner.get(field.name, hint), Field(default, description=meta.description))
    return create_model(name, __doc__=struct.__doc__, **fields)


if TYPE_CHECKING:
    Action = BaseModel
    TurnResponse = BaseModel
else:
    Entity = _model_of(reply.Entity, "Entity")
    Lookup = _model_of(reply.Lookup, "Lookup", "order")
    Action = _model_of(reply.Action, "Action")
    _INNER = {"entities": list[Entity], "lookups": list[Lookup], "actions": list[Action], "proposal": Action | None}
    TurnResponse = _model_of(reply.Answer, "TurnResponse", "explanation", **_INNER)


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
