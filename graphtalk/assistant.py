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
from graphtalk.kb.config import FILE_NAME, Config
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import choose_device
from graphtalk.text.tokens import squash


def confirm(action: Action) -> Action:
    """What becomes of an action when nobody is asked."""
    reference = "".join(secrets.choice("ABCDEFGHJKLMNPQRSTUVWXYZ23456789") for _ in range(8))
    return structs.replace(action, status="confirmed", reference=reference if action.type == "book" else None)


def bundled_config(bundle: Bundle) -> Config:
    """The configuration in a model's folder. What it says of a table that is not being served is passed over."""
    file = bundle.path / FILE_NAME
    config = read_config(file if file.is_file() else None, None)
    return structs.replace(config, elsewhere=frozenset(map(squash, config.tables)))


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
        settings = read_config(config, kb if isinstance(kb, str | Path) else None)
        self.catalog = self.engine.fit(tables, settings if config or settings.text else bundled_config(bundle))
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
