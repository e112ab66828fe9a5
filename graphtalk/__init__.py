"""Assistants that answer from a table. docs/python.md lists the public API."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphtalk.assistant import Assistant, Conversation
    from graphtalk.client import AsyncClient, Client
    from graphtalk.dialogue.reply import Action, Entity, Lookup, Reply
    from graphtalk.errors import GraphtalkError

__all__ = [
    "Action",
    "Assistant",
    "AsyncClient",
    "Client",
    "Conversation",
    "Entity",
    "GraphtalkError",
    "Lookup",
    "Reply",
]

# Imported on first use, so that the command line starts without loading ONNX Runtime and spaCy.
_HOMES = {
    "Action": "dialogue.reply",
    "Assistant": "assistant",
    "AsyncClient": "client",
    "Client": "client",
    "Conversation": "assistant",
    "Entity": "dialogue.reply",
    "GraphtalkError": "errors",
    "Lookup": "dialogue.reply",
    "Reply": "dialogue.reply",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphtalk' has no attribute {name!r}")
    return getattr(importlib.import_module(f"graphtalk.{_HOMES[name]}"), name)
