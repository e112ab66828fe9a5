"""A short cut for the usual turn, past FastAPI's routing and dependency injection, which cost as much as a parse.

Anything unusual, such as a body that does not validate, goes on to the ordinary route and gets its errors there.
"""

import re
from types import SimpleNamespace

import msgspec
from pydantic import ValidationError
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphtalk_service.api.routes.sessions import TURN_PATH, turn_of
from graphtalk_service.api.schemas import NAME_PATTERN, TurnRequest
from graphtalk_service.sessions.dialogues import Dialogues

_PATH = re.compile(TURN_PATH.format(session_id=f"({NAME_PATTERN})"))
_ROUTE = SimpleNamespace(path=TURN_PATH)
_JSON = b"application/json"


class Express:
    def __init__(self, app: ASGIApp, dialogues: Dialogues) -> None:
        self._app = app
        self._dialogues = dialogues

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        found = _PATH.fullmatch(scope["path"]) if scope.get("method") == "POST" else None
        # Of a repeated header, the ordinary route takes the first.
        headers = dict(reversed(scope["headers"])) if found else {}
        if not found or headers.get(b"content-type", b"").partition(b";")[0] != _JSON:
            return await self._app(scope, receive, send)
        message = await receive()
        if (request := _validated(message)) is None:
            return await self._app(scope, _starting_with(message, receive), send)
        scope["route"] = _ROUTE
        key = headers.get(b"idempotency-key", b"").decode("latin-1")
        body = msgspec.json.encode(await self._dialogues.take_turn(found[1], turn_of(request), key))
        head = [(b"content-length", b"%d" % len(body)), (b"content-type", _JSON)]
        await send({"type": "http.response.start", "status": 200, "headers": head})
        await send({"type": "http.response.body", "body": body})


def _validated(message: Message) -> TurnRequest | None:
    try:
        return None if message.get("more_body") else TurnRequest.model_validate_json(message.get("body", b""))
    except ValidationError:
        return None


def _starting_with(first: Message, receive: Receive) -> Receive:
    unread = [first]

    async def receive_again() -> Message:
        return unread.pop() if unread else await receive()

    return receive_again
