"""Posts an action to --action-url, and says only what is known of the outcome."""

import asyncio
import logging
from typing import Annotated, Any, Literal

import httpx
import msgspec
from msgspec.structs import asdict, replace

from graphtalk.dialogue.reply import Action, Details, Status
from graphtalk.text.tokens import MAX_CHARACTERS
from graphtalk_service import limits

log = logging.getLogger(__name__)

_GATEWAY_ERRORS = (502, 504)
_MOST_ALTERNATIVES = 20

_Text = Annotated[str, msgspec.Meta(max_length=MAX_CHARACTERS)]
_Count = Annotated[int, msgspec.Meta(ge=0, le=2**31)]


class _Verdict(msgspec.Struct):
    """It stands on its `status`, whatever the form of the rest."""

    status: Literal["confirmed", "refused"]
    reference: Any = None
    message: Any = None
    facts: Any = None
    alternatives: Any = None


class ActionEndpoint:
    def __init__(self, url: str, token: str | None, timeout: float) -> None:
        self._url = url
        self._timeout = timeout
        self._client = httpx.AsyncClient(
            headers={"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {}),
            timeout=None,
            # A kept connection that the other side has just closed would leave the outcome unknown.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        )

    async def post(self, action: Action, metadata: bytes) -> Action:
        """`failed` means that nothing was booked, and `unknown` that something may have been."""
        sent = False

        async def trace(event: str, _: object) -> None:
            nonlocal sent
            sent = sent or event.endswith("send_request_headers.started")

        body = msgspec.json.encode(_fields(action) | {"metadata": msgspec.Raw(metadata)})
        request = self._client.stream(
            "POST", self._url, content=body, headers={"Idempotency-Key": action.id}, extensions={"trace": trace}
        )
        try:
            async with asyncio.timeout(self._timeout), request as response:
                answer = b""
                async for chunk in response.aiter_bytes():
                    if len(answer := answer + chunk) > limits.BODY_BYTES:
                        answer = b""
                        break
        except (httpx.HTTPError, TimeoutError) as error:
            return _unsettled(action, "unknown" if sent else "failed", type(error).__name__)
        return _settled(action, response, answer)

    async def close(self) -> None:
        await self._client.aclose()


def _fields(action: Action) -> dict[str, Any]:
    """An endpoint that refuses unknown fields gets none in a `book` that it was not written for."""
    fields = asdict(action)
    del fields["alternatives"]
    if action.booking_id is None:
        del fields["booking_id"]
    return fields


def _settled(action: Action, response: httpx.Response, answer: bytes) -> Action:
    try:
        verdict = msgspec.json.decode(answer, type=_Verdict)
    except (ValueError, RecursionError, msgspec.DecodeError):
        verdict = None
    if verdict and (response.is_success or (response.is_client_error and verdict.status == "refused")):
        return replace(
            action,
            status=verdict.status,
            reference=_text(verdict.reference),
            message=_text(verdict.message),
            facts=_facts(verdict.facts),
            alternatives=_alternatives(verdict.alternatives) if verdict.status == "refused" else [],
        )
    # A gateway that gave up does not know what the server behind it did.
    unsure = verdict or response.is_success or response.status_code in _GATEWAY_ERRORS
    return _unsettled(action, "unknown" if unsure else "failed", f"HTTP {response.status_code} with no verdict")


def _alternatives(offered: Any) -> list[Details]:
    """A refusal is still a refusal when what it offers cannot be read."""
    try:
        found = msgspec.convert(offered or [], list[dict[str, _Text | _Count]])
    except msgspec.ValidationError as error:
        log.error(f"--action-url gave `alternatives` that are not a list of `details` ({error}).")
        return []
    return [details for details in found if details][:_MOST_ALTERNATIVES]


def _unsettled(action: Action, status: Status, cause: str) -> Action:
    log.error(f"--action-url gave {cause}.", extra={"fields": {"action_id": action.id, "status": status}})
    return replace(action, status=status)


def _facts(given: object) -> dict[str, str]:
    if not isinstance(given, dict):
        return {}
    spelt = {
        column: ("yes" if value else "no") if isinstance(value, bool) else _text(value)
        for column, value in given.items()
    }
    return {column: text for column, text in spelt.items() if text}


def _text(value: object) -> str | None:
    """None for what is neither text nor a number."""
    return str(value).strip()[:MAX_CHARACTERS] or None if type(value) in (str, int, float) else None
