"""What `graphtalk serve` can be told. Each field is a flag and a GRAPHTALK_* variable."""

import ipaddress
import os
import re
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_core import PydanticUseDefault
from pydantic_settings import BaseSettings, SettingsConfigDict

from graphtalk.dialogue.reply import ActionType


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


def _exact_origin(origin: str) -> str:
    """As a browser writes it in the Origin header."""
    if origin != "*" and not re.fullmatch(r"https?://[a-z0-9._:\[\]-]+", origin):
        raise ValueError("is not an origin. Give one site, in ASCII and with no path, as in https://www.example.com")
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


def _network(text: str) -> str:
    try:
        network = ipaddress.ip_network(text)
    except ValueError:
        raise ValueError(f'is "{text}". Give an address or a network, as in 127.0.0.1 or 10.0.0.0/8') from None
    if not network.prefixlen:
        raise ValueError("would let every visitor choose their own address. Name your proxy's network")
    return str(network)


def _timezone(text: str) -> str:
    try:
        ZoneInfo(text)
    except (KeyError, ValueError, OSError):
        raise ValueError(f'is "{text}", which is no time zone. Name one as in Europe/London') from None
    return text


def _port(given: object) -> object:
    # Kubernetes sets GRAPHTALK_PORT=tcp://… in every pod beside a Service named graphtalk.
    if str(given).startswith("tcp://"):
        raise PydanticUseDefault
    return given


def _split(given: object) -> object:
    return [part.strip() for part in given.split(",") if part.strip()] if isinstance(given, str) else given


Commas = BeforeValidator(_split)
AnyCase = BeforeValidator(str.lower)
Text = Annotated[str, AfterValidator(_text)]
Texts = Annotated[tuple[Text, ...], Commas]
Secret = Annotated[str, AfterValidator(_secret)]
Origin = Annotated[str, AfterValidator(_origin)]


def _flag(default: Any, metavar: str, meaning: str, **bounds: Any) -> Any:
    return Field(default, title=metavar, description=meaning, **bounds)


class Settings(BaseSettings):
    # Compose passes on a variable that is not set as an empty one.
    model_config = SettingsConfigDict(
        env_prefix="GRAPHTALK_", env_ignore_empty=True, enable_decoding=False, frozen=True
    )

    model: Texts = _flag((), "M", "a shipped model or a folder; may be repeated (default: desk, town and town-sim)")
    kb: Text | None = _flag(None, "PATH", "a file or folder of tables, in place of those that the model carries")
    config: Text | None = _flag(None, "FILE", "the configuration (default: graphtalk.toml in the folder of --kb)")
    map: Texts = _flag((), "YOURS=NEW", "rename a column, as in Contact=phone; may be repeated")
    host: Text = _flag("127.0.0.1", "HOST", "the address to listen on")
    port: Annotated[int, BeforeValidator(_port)] = _flag(
        8000, "PORT", "the port to listen on; 0 takes a free one", ge=0, le=65_535
    )
    workers: int = _flag(1, "N", "processes; each uses one core", ge=1, le=256)
    device: Annotated[Literal["auto", "cpu", "cuda"], AnyCase] = _flag("auto", "auto|cpu|cuda", "where the models run")
    store: Text | None = Field(
        default_factory=lambda: os.environ.get("REDIS_URL") or None,
        title="URL",
        description="redis://…, or sqlite:///path (default: REDIS_URL, or SQLite in the state folder)",
    )
    store_timeout: float = _flag(1.0, "SECONDS", "how long to wait for Redis before a 503", ge=0.05, le=60)
    session_ttl: int = _flag(86_400, "SECONDS", "how long a session is kept after its last change", ge=1, le=10**9)
    review_ttl: int = _flag(604_800, "SECONDS", "how long the review list keeps a turn; 0 keeps none", ge=0, le=10**9)
    queue_limit: int = _flag(128, "N", "turns in progress in one worker before a 429", ge=1, le=100_000)
    api_key: Secret | None = _flag(None, "KEY", "the bearer token for all but the probes and the public routes")
    kb_key: Secret | None = _flag(None, "KEY", "a token of its own for changing shared KBs")
    cors_origin: Annotated[tuple[Origin, ...], Commas] = _flag(
        (), "ORIGIN", "a web origin whose pages may call the service; may be repeated"
    )
    public_origin: Annotated[tuple[Annotated[Origin, AfterValidator(_exact_origin)], ...], Commas] = _flag(
        (), "ORIGIN", "a site that may show the chat widget; may be repeated"
    )
    public_kb: Texts = _flag(
        ("default",), "NAME", "a shared KB that the widget may use, in place of default; may be repeated", min_length=1
    )
    public_sessions: int = _flag(20, "N", "the chats that one visitor may begin in a minute", ge=1, le=10**9)
    public_turns: int = _flag(60, "N", "the messages that one visitor may send in a minute", ge=1, le=10**9)
    trusted_proxy: Annotated[tuple[Annotated[str, AfterValidator(_network)], ...], Commas] = _flag(
        (), "NETWORK", "a proxy whose X-Forwarded-For gives a visitor's address; may be repeated"
    )
    action_url: Annotated[str, AfterValidator(_web_address)] | None = _flag(
        None, "URL", "where bookings are posted (default: they are only logged)"
    )
    action_token: Secret | None = _flag(None, "T", "the bearer token that is sent to --action-url")
    action_types: Annotated[frozenset[Annotated[ActionType, AnyCase]], Field(min_length=1), Commas] | None = _flag(
        None, "book,change,cancel,check", "what --action-url is sent (default: book)"
    )
    action_timeout: float = _flag(5.0, "SECONDS", "how long to wait for --action-url", ge=0.05, le=120)
    fallback: Text | None = _flag(None, "TEXT", "what to say to a message that was not understood")
    timezone: Annotated[str, AfterValidator(_timezone)] | None = _flag(
        None, "ZONE", 'the zone in which "tomorrow" is read (default: the machine\'s)'
    )
    log_level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] = _flag(
        "info", "LEVEL", "info logs every request"
    )
