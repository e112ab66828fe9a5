"""Tells the outcome of an action whose turn cannot be rebuilt, in words that need no model and no table."""

from graphtalk.dialogue.reply import Action, Entity, Reply

_NOUNS = {"book": "booking", "change": "change", "cancel": "cancellation", "check": "availability check"}
_OUTCOMES = {
    "confirmed": "The {} that you asked for earlier is confirmed.",
    "refused": "Sorry, the {} that you asked for earlier was refused.",
    "failed": "Sorry, the {} that you asked for earlier did not go through.",
    "unknown": "Sorry, I can't tell whether the {} that you asked for earlier went through. I'll ask a person.",
}


def outcome_reply(action: Action, kb_version: str) -> Reply:
    response, entities = _OUTCOMES[action.status].format(_NOUNS[action.type]), []
    reference = action.reference if action.status == "confirmed" else None
    for column, value, before, after in (
        ("reference", reference, " The reference is ", "."),
        ("message", action.message, " ", ""),
    ):
        if value:
            start = len(response) + len(before)
            entities.append(Entity(value, start, start + len(value), "action", action.table, column, None))
            response += before + value + after
    return Reply(
        response=response,
        entities=entities,
        lookups=[],
        actions=[action],
        confidence=1.0,
        fallback=False,
        kb_version=kb_version,
        handoff=action.status == "unknown",
    )
