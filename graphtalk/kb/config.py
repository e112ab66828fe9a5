"""`graphtalk.toml`: what an owner says about their tables. Whatever it leaves out is inferred."""

from msgspec import Struct


class Config(Struct, frozen=True, kw_only=True):
    confirm: bool | None = None
    day_first: bool | None = None
    tables: dict[str, object] = {}
    aliases: dict[str, tuple[str, ...]] = {}
    wording: dict[str, str] = {}
    digest: str = ""
