"""Logs as JSON Lines on standard error. No line holds a message, a session id or a table's cell."""

import contextlib
import logging
import os
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import msgspec

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JsonFormatter(logging.Formatter):
    """Pass further fields as `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage().encode(errors="replace").decode()
        line = _line(record.levelname.lower(), message, getattr(record, "fields", {}))
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = type(error).__name__
            line["traceback"] = [f"{f.filename}:{f.lineno} {f.name}" for f in traceback.extract_tb(record.exc_info[2])]
            # An exception's message may quote what the user typed.
            if logging.getLogger(__package__).isEnabledFor(logging.DEBUG):
                line["detail"] = ascii(error)
        return msgspec.json.encode(line).decode()


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    # Libraries stay at warning: httpx, for one, logs every URL with its credentials.
    logging.basicConfig(level=logging.ERROR if level == "error" else logging.WARNING, handlers=[handler], force=True)
    logging.getLogger(__package__).setLevel(level.upper())
    logging.captureWarnings(True)


def log_request(fields: dict[str, Any]) -> None:
    """Written directly, since a `logging` record costs several times as much and every request has one."""
    with contextlib.suppress(OSError):  # a full disk must not fail the request
        os.write(2, msgspec.json.encode(_line("info", "request", fields)) + b"\n")


def _line(level: str, message: str, fields: dict[str, Any]) -> dict[str, Any]:
    line = {"time": datetime.now(UTC), "level": level, "message": message, **fields}
    if current := request_id.get():
        line["request_id"] = current
    return line
