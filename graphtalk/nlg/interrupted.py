"""Tells the outcome of an action whose turn cannot be rebuilt, in words that need no model and no table."""

from collections.abc import Mapping

from graphtalk.dialogue.reply import Action, Reply
from graphtalk.nlg.text import Value, flatten, join
from graphtalk.nlg.wording import wording_for


def outcome_reply(action: Action, kb_version: str, replacements: Mapping[str, str] | None = None) -> Reply:
    """`replacements` are a configuration's templates."""
    wording = wording_for(replacements or {})
    told = [wording.say(f"earlier_{action.status}", request=wording.phrase(f"earlier_{action.type}"))]
    if action.status == "confirmed" and action.reference:
        reference = Value(action.reference, "action", action.table, "reference")
        told.append(wording.say("earlier_reference", reference=reference))
    if action.message:
        told.append(wording.phrase("booking_message", message=Value(action.message, "action", action.table, "message")))
    response, entities = flatten(join(told))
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
