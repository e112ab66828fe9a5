"""An assistant in your own process, with no server and no store."""

import secrets
import threading
import uuid
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import structs

from graphtalk.dialogue.messages import UserMessage
from graphtalk.dialogue.reply import Action, Reply, allowed_action_types
from graphtalk.engine import DEFAULT_ASSISTANT, bundled_kb, open_engine, read_config, start_turn
from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, load_kb
from graphtalk.kb.config import Config
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import choose_device


def confirm(action: Action) -> Action:
    """What becomes of an action when nobody is asked."""
    reference = "".join(secrets.choice("ABCDEFGHJKLMNPQRSTUVWXYZ23456789") for _ in range(8))
    return structs.replace(action, status="confirmed", reference=reference if action.type == "book" else None)


class Assistant:
    """A model and its tables.

    `on_action` gets each pending action, and returns it with its outcome. It gets bookings alone, unless
    `action_types` names more.
    """

    def __init__(
        self,
        model: str | Path = DEFAULT_ASSISTANT,
        kb: str | Path | KnowledgeBase | None = None,
        *,
        config: str | Path | Config | None = None,
        device: str = "auto",
        on_action: Callable[[Action], Action] | None = None,
        action_types: Iterable[str] | None = None,
        clock: Callable[[], datetime] | None = None,
        fallback: str | None = None,
    ) -> None:
        self._action_types = allowed_action_types(action_types, has_handler=on_action is not None)
        bundle = Bundle.open(model)
        self.engine = open_engine(bundle, choose_device(device, [bundle]), fallback=fallback)
        tables = load_kb(Path(kb)) if isinstance(kb, str | Path) else kb or bundled_kb(bundle)
        if tables is None:
            raise InputError(f'"{model}" carries no tables. Give it a knowledge base with --kb.')
        self.catalog = self.engine.fit(tables, read_config(config, kb if isinstance(kb, str | Path) else None, bundle))
        self._on_action = on_action or confirm
        self._clock = clock or (lambda: datetime.now().astimezone())
        self._lock = threading.Lock()

    def conversation(self) -> "Conversation":
        return Conversation(self)

    def _answer(self, conversation: "Conversation", text: str, explain: bool, metadata: Mapping[str, Any]) -> Reply:
        message = UserMessage(text, self._clock(), explain, metadata, self._action_types)
        turn = start_turn(self.engine, message, conversation.memory, self.catalog)
        while turn.reply is None:
            if turn.action:
                pending = structs.replace(turn.action, id=uuid.uuid4().hex, session_id=conversation.id)
                turn.settle(self._on_action(pending))
            with self._lock:
                self.engine.advance([turn])
        conversation.memory = turn.memory
        return turn.reply


class Conversation:
    def __init__(self, assistant: Assistant) -> None:
        self.id = uuid.uuid4().hex
        self.memory: bytes | None = None
        self._assistant = assistant

    def say(self, text: str, explain: bool = False, *, metadata: Mapping[str, Any] | None = None) -> Reply:
        """A `name`, `phone` or `email` in `metadata` fills that detail of a booking."""
        return self._assistant._answer(self, text, explain, metadata or {})
