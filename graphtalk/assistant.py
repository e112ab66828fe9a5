"""An assistant in your own process, with no server and no store."""

import secrets
import threading
import uuid
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from msgspec import structs

from graphtalk.dialogue.reply import Action, Reply
from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, load_kb
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import choose_device
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.memory import Memory
from graphtalk.seq2seq.responder import Responder, bundled_kb

DEFAULT_MODEL = "town"


def confirm(action: Action) -> Action:
    """What becomes of a booking when nobody is asked."""
    reference = "".join(secrets.choice("ABCDEFGHJKLMNPQRSTUVWXYZ23456789") for _ in range(8))
    return structs.replace(action, status="confirmed", reference=reference)


class Assistant:
    """A model and its tables. `on_action` gets each pending booking, and returns it with its outcome."""

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        kb: str | Path | KnowledgeBase | None = None,
        *,
        device: str = "auto",
        on_action: Callable[[Action], Action] | None = None,
        clock: Callable[[], datetime] | None = None,
        fallback: str | None = None,
    ) -> None:
        bundle = Bundle.open(model)
        self.responder = Responder(bundle, choose_device(device), fallback=fallback)
        tables = load_kb(Path(kb)) if isinstance(kb, str | Path) else kb or bundled_kb(bundle)
        if tables is None:
            raise InputError(f'"{model}" carries no tables. Give it a knowledge base with --kb.')
        self.catalog = Catalog(self.responder.schema, tables)
        self._on_action = on_action or confirm
        self._clock = clock or (lambda: datetime.now().astimezone())
        self._lock = threading.Lock()

    def conversation(self) -> "Conversation":
        return Conversation(self)

    def _answer(self, conversation: "Conversation", text: str, explain: bool) -> Reply:
        draft = self.responder.start(text, conversation.memory, self.catalog, now=self._clock(), explain=explain)
        while draft.reply is None:
            if draft.action:
                pending = structs.replace(draft.action, id=uuid.uuid4().hex, session_id=conversation.id)
                draft.settle(self._on_action(pending))
            with self._lock:
                self.responder.advance([draft])
        conversation.memory = draft.memory
        return draft.reply


class Conversation:
    def __init__(self, assistant: Assistant) -> None:
        self.id = uuid.uuid4().hex
        self.memory = Memory()
        self._assistant = assistant

    def say(self, text: str, explain: bool = False) -> Reply:
        return self._assistant._answer(self, text, explain)
