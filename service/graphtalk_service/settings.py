"""What `graphtalk serve` can be told. Each field is a flag and a GRAPHTALK_* variable."""

from msgspec import Struct


class Settings(Struct, frozen=True, kw_only=True):
    model: tuple[str, ...] = ()
    kb: str | None = None
    config: str | None = None
    map: tuple[str, ...] = ()
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    device: str = "auto"
    store: str | None = None
    store_timeout: float = 1.0
    session_ttl: int = 86_400
    review_ttl: int = 604_800
    queue_limit: int = 128
    api_key: str | None = None
    kb_key: str | None = None
    cors_origin: tuple[str, ...] = ()
    action_url: str | None = None
    action_token: str | None = None
    action_types: frozenset[str] | None = None
    action_timeout: float = 5.0
    fallback: str | None = None
    timezone: str | None = None
    log_level: str = "info"
