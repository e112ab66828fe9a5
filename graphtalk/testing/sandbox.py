"""An assistant for simulated users to talk to. Its clock stands still, and its bookings go nowhere."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from graphtalk.assistant import Assistant
from graphtalk.dialogue.messages import UserMessage
from graphtalk.dialogue.reply import Action, Reply, allowed_action_types
from graphtalk.engine import DEFAULT_ASSISTANT, Catalog, Engine, start_turn
from graphtalk.kb import KnowledgeBase, Row
from graphtalk.kb.config import Config
from graphtalk.simulator.vocabulary import REFERENCE
from graphtalk.testing.cases import DEFAULT_NOW, Step
from graphtalk.testing.recording import recorded_case

_ACTION_TYPES = allowed_action_types(None, has_handler=False)


class Sandbox:
    """What `Simulator.simulate` takes as its `assistant`. No other thread may use the engine meanwhile."""

    def __init__(self, engine: Engine, catalog: Catalog) -> None:
        self.engine, self.catalog = engine, catalog

    @classmethod
    def open(
        cls,
        model: str | Path = DEFAULT_ASSISTANT,
        kb: str | Path | KnowledgeBase | None = None,
        *,
        config: Config | None = None,
        device: str = "auto",
    ) -> "Sandbox":
        assistant = Assistant(model, kb, config=config, device=device)
        return cls(assistant.engine, assistant.catalog)

    def __call__(self, operator: Mapping[str, Row]) -> "SandboxConversation":
        return SandboxConversation(self, operator)


class SandboxConversation:
    def __init__(self, sandbox: Sandbox, operator: Mapping[str, Row]) -> None:
        self.replies: list[Reply] = []
        self._sandbox, self._operator = sandbox, operator
        self._steps: list[Step] = []
        self._memory: bytes | None = None

    def say(self, text: str) -> Reply:
        engine = self._sandbox.engine
        message = UserMessage(text, DEFAULT_NOW, False, {}, _ACTION_TYPES)
        turn = start_turn(engine, message, self._memory, self._sandbox.catalog)
        while turn.reply is None:
            if turn.action:
                turn.settle(self._confirm(turn.action))
            engine.advance([turn])
        self._memory, reply = turn.memory, turn.reply
        self.replies.append(reply)
        cells = list(dict.fromkeys(entity.text for entity in reply.entities if entity.source == "kb"))
        self._steps.append(Step(text, says=[*cells], understood=None if reply.fallback else True))
        return reply

    def test(self) -> dict[str, Any]:
        """It expects the cells that were told, and the bookings that were made."""
        case = recorded_case(self._steps, (action for reply in self.replies for action in reply.actions), DEFAULT_NOW)
        return dict(msgspec.json.decode(msgspec.json.encode(case)))

    def _confirm(self, action: Action) -> Action:
        name = f"simulated-{len(self.replies)}"
        facts = dict(self._operator.get(action.table, {}))
        reference = facts.pop(REFERENCE, f"SIM{len(self.replies):05}") if action.type == "book" else None
        return msgspec.structs.replace(
            action, id=name, status="confirmed", reference=reference, facts=facts if reference else {}
        )
