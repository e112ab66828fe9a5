"""Decides which side each speaker of a transcript file is on."""

import re
from collections.abc import Mapping
from typing import Literal

from graphtalk.errors import InputError
from graphtalk.text.tokens import fold

Role = Literal["user", "assistant"]

# The first pattern with a word in the name decides, so "customer service" is the assistant and "agent note" is nobody.
_KINDS = {
    "aside": "developer|event|function|internal|note|tool",
    "assistant": "admin|advis[eo]r|agent|ai|assistant|bot|chatbot|clerk|gpt|model|operator|outbound|outgoing"
    "|receptionist|rep|representative|service|staff|support|wizard",
    "user": "buyer|caller|client|contact|customer|enduser|guest|human|inbound|incoming|patient|user|usr|visitor",
    "system": "sys|system",
}


def assign_roles(speakers: Mapping[str, str]) -> dict[str, Role | None]:
    """`speakers` maps each name in a file to where it first speaks. None is for what neither side said."""
    kinds = {speaker: _kind(speaker) for speaker in speakers}
    found = set(kinds.values())
    roles: dict[str | None, Role | None] = {"user": "user", "assistant": "assistant", "aside": None, "system": None}
    if "user" in found and "assistant" not in found:
        # Staff go by their own names, or as in the dialogue corpora, the assistant is "system".
        roles[None if None in found else "system"] = "assistant"
    elif "assistant" in found and "user" not in found:
        roles[None] = "user"
    for speaker, kind in kinds.items():
        if kind not in roles:
            raise InputError(
                f'{speakers[speaker]}: it is not clear which side "{speaker[:60]}" is on. '
                'Call that speaker "user" or "assistant", or "note" to leave the messages out.'
            )
    return {speaker: roles[kind] for speaker, kind in kinds.items()}


def _kind(speaker: str) -> str | None:
    words = re.findall(r"[a-z]+", fold(speaker))
    return next((kind for kind, known in _KINDS.items() if any(re.fullmatch(known, word) for word in words)), None)
