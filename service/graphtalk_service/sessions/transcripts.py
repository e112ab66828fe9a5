"""Turns a transcript into what an engine can recall: one that the caller keeps, or one that the store does."""

import hashlib
from collections.abc import Sequence

from msgspec.structs import replace

from graphtalk.dialogue.messages import PastTurn
from graphtalk.dialogue.reply import Action
from graphtalk.text.prompts import is_task
from graphtalk_service.sessions.action_log import ActionLog
from graphtalk_service.stores.records import Answer, Exchange

Messages = list[tuple[str, str]]
"""(role, text), oldest first."""


def from_exchanges(exchanges: Sequence[Exchange]) -> list[PastTurn]:
    return [PastTurn(each.text, each.response, each.actions) for each in exchanges if not is_task(each.text)]


def as_exchanges(messages: Messages) -> list[Exchange]:
    return [Exchange(turn.text, turn.response or "", []) for turn in _paired(messages) if turn.text]


async def from_messages(messages: Messages, log: ActionLog) -> list[PastTurn]:
    """A caller's transcript holds no action ids, so each turn's action is found in the log by the turn's words."""
    turns = _paired(messages)
    tags = [_tag(turns[at - 1].response if at else None, turn) for at, turn in enumerate(turns)]
    actions = await log.tagged(tags)
    return [
        replace(turn, actions=[actions[tag]]) if tag in actions else turn
        for tag, turn in zip(tags, turns, strict=True)
        if not is_task(turn.text or "")
    ]


async def tag_actions(messages: Messages, text: str, answer: Answer, log: ActionLog) -> None:
    """Let `from_messages` find the action of the turn that followed `messages`."""
    before = messages[-1][1] if messages and messages[-1][0] != "user" else None
    for action in answer.actions:
        if _may_be_found(action, answer.response):
            await log.tag(action, _tag(before, PastTurn(text, answer.response)))


def _may_be_found(action: Action, response: str) -> bool:
    """Two customers may use the very same words. Only a reference tells one's booking from the other's."""
    may_stand = action.type == "book" and action.status in ("confirmed", "unknown")
    return not may_stand or (action.reference is not None and action.reference in response)


def _paired(messages: Messages) -> list[PastTurn]:
    turns: list[PastTurn] = []
    for role, text in messages:
        if role == "user":
            turns.append(PastTurn(text, None))
        elif turns and turns[-1].response is None:
            turns[-1] = replace(turns[-1], response=text)
        else:
            turns.append(PastTurn(None, text))
    return turns


def _tag(before: str | None, turn: PastTurn) -> str:
    said = "\n".join(" ".join((text or "").split()) for text in (before, turn.text, turn.response))
    return hashlib.sha256(said.encode()).hexdigest()[:32]
