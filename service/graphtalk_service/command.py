"""`graphtalk serve`: reads the flags and their variables, and starts the server."""

import argparse
import os
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from graphtalk.dialogue.reply import ACTION_TYPES
from graphtalk.errors import InputError
from graphtalk_service.settings import Settings


def _number(kind: Callable[[str], float], lowest: float, highest: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            if lowest <= (value := kind(text)) <= highest:
                return value
        except ValueError:
            pass
        raise ValueError(f'is "{text}". Give a {"whole " * (kind is int)}number from {lowest:,} to {highest:,}')

    return read


def _choice(*choices: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f'is "{text}". Choose from {", ".join(choices)}')
        return text.lower()

    return read


def _action_types(text: str) -> frozenset[str]:
    return frozenset(_choice(*ACTION_TYPES)(name.strip()) for name in text.split(","))


def _text(text: str) -> str:
    if not text.strip():
        raise ValueError("is blank. Give it a value, or leave it out")
    return text


def _secret(text: str) -> str:
    # A secret that was written to a file usually ends in a newline.
    if not re.fullmatch(r"[ -~]+", text := text.strip()):
        raise ValueError("is blank, or holds what a header cannot. Use printable ASCII characters")
    return text


def _web_address(text: str) -> str:
    try:
        parts = urlsplit(text)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and text.isprintable():
            return text
    except ValueError:
        pass
    raise ValueError("is not a web address. Write it as in https://example.com")


def _origin(text: str) -> str:
    return text if text == "*" else _web_address(text).rstrip("/").lower()


def _timezone(text: str) -> str:
    try:
        ZoneInfo(text)
    except (KeyError, ValueError, OSError):
        raise ValueError(f'is "{text}", which is no time zone. Name one as in Europe/London') from None
    return text


class _Option(NamedTuple):
    metavar: str
    read: Callable[[str], Any]
    help: str


_OPTIONS = {
    "model": _Option("M", _text, "a shipped model or a folder; may be repeated (default: desk, town and town-sim)"),
    "kb": _Option("PATH", _text, "a file or folder of tables, in place of those that the model carries"),
    "config": _Option("FILE", _text, "the configuration (default: graphtalk.toml in the folder of --kb)"),
    "map": _Option("YOURS=NEW", _text, "rename a column, as in Contact=phone; may be repeated"),
    "host": _Option("HOST", _text, "the address to listen on"),
    "port": _Option("PORT", _number(int, 0, 65_535), "the port to listen on; 0 takes a free one"),
    "workers": _Option("N", _number(int, 1, 256), "processes; each uses one core"),
    "device": _Option("auto|cpu|cuda", _choice("auto", "cpu", "cuda"), "where the models run"),
    "store": _Option("URL", _text, "redis://…, or sqlite:///path (default: REDIS_URL, or SQLite in the state folder)"),
    "store_timeout": _Option("SECONDS", _number(float, 0.05, 60), "how long to wait for Redis before a 503"),
    "session_ttl": _Option("SECONDS", _number(int, 1, 10**9), "how long a session is kept after its last change"),
    "review_ttl": _Option("SECONDS", _number(int, 0, 10**9), "how long the review list keeps a turn; 0 keeps none"),
    "queue_limit": _Option("N", _number(int, 1, 100_000), "turns in progress in one worker before a 429"),
    "api_key": _Option("KEY", _secret, "the bearer token that every route but the probes then needs"),
    "kb_key": _Option("KEY", _secret, "a token of its own for changing shared KBs"),
    "cors_origin": _Option("ORIGIN", _origin, "a web origin whose pages may call the service; may be repeated"),
    "action_url": _Option("URL", _web_address, "where bookings are posted (default: they are only logged)"),
    "action_token": _Option("T", _secret, "the bearer token that is sent to --action-url"),
    "action_types": _Option("book,change,cancel,check", _action_types, "what --action-url is sent (default: book)"),
    "action_timeout": _Option("SECONDS", _number(float, 0.05, 120), "how long to wait for --action-url"),
    "fallback": _Option("TEXT", _text, "what to say to a message that was not understood"),
    "timezone": _Option("ZONE", _timezone, 'the zone in which "tomorrow" is read (default: the machine\'s)'),
    "log_level": _Option("LEVEL", _choice("debug", "info", "warning", "error"), "info logs every request"),
}
_DEFAULTS = Settings()


def configure(parser: argparse.ArgumentParser) -> None:
    for name, option in _OPTIONS.items():
        default = getattr(_DEFAULTS, name)
        parser.add_argument(
            _flag(name),
            action="append" if _is_repeated(name) else "store",
            metavar=option.metavar,
            help=f"{option.help} (default: {default})" if default else option.help,
        )
    parser.epilog = "Every flag has a variable: --api-key is GRAPHTALK_API_KEY. In one, commas separate a list."


def run(args: argparse.Namespace) -> None:
    settings = read_settings(args, os.environ)
    from graphtalk_service.server import serve  # so that --help is quick

    serve(settings)


def read_settings(args: argparse.Namespace, environment: Mapping[str, str]) -> Settings:
    """A flag outranks its variable. An empty variable counts as unset, since Compose passes those on."""
    values: dict[str, Any] = {"store": environment.get("REDIS_URL") or None}
    for name, option in _OPTIONS.items():
        source, given = _flag(name), getattr(args, name)
        if given is None:
            source = f"GRAPHTALK_{name.upper()}"
            text = environment.get(source)
            # Kubernetes sets GRAPHTALK_PORT=tcp://… in every pod beside a Service named graphtalk.
            if not text or (name == "port" and text.startswith("tcp://")):
                continue
            given = [part.strip() for part in text.split(",") if part.strip()] if _is_repeated(name) else text
        try:
            values[name] = tuple(map(option.read, given)) if _is_repeated(name) else option.read(given)
        except ValueError as error:
            raise InputError(f"{source} {error}.") from None
    return Settings(**values)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _is_repeated(name: str) -> bool:
    return isinstance(getattr(_DEFAULTS, name), tuple)
