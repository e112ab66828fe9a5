"""Recognises the prompts that chat front ends send on their own: for a title, tags, a summary or follow-up questions.

They quote the conversation, so one that was read as a customer's message could book again what it quotes.
"""

import re

from graphtalk.text.tokens import MAX_CHARACTERS

_FLAGS = re.IGNORECASE | re.MULTILINE
_OPENING_CHARACTERS = 300

_SPEAKER = r"(?:user|human|assistant|ai)(?: (?:message|query|prompt|input))?"
_CHAT = r"(?:chat|conversation|dialog(?:ue)?|discussion|thread|transcript|(?:first|user'?s?) (?:message|query|prompt))"
_MAKE = r"(?:generate|create|write|provide|produce|suggest|give|return|output|come up with)"
_LABEL = r"(?:titles?|tags|headline|keywords|emoji)"

# The layout of a prompt, which holds in any language and under any instruction.
_LAYOUT = re.compile(
    rf"""^\#{{1,6}}[ \t]*(?:tasks?|guidelines|instructions?|output|chat\ history|conversation)\b
    | ^\#{{2,6}}[ \t]+\S.*:[ \t]*$
    | ^[ \t|>*\-]*{_SPEAKER.replace(" ", "[ ]")}\**:
    | "role"\s*:\s*"
    | </[\w-]*(?:chat|history|conversation|transcript|messages?|context|user|query|prompt|text|input)>
    | ```""",
    _FLAGS | re.VERBOSE,
)
_LABELLING = re.compile(
    rf"\b{_MAKE}\b[^.?!\n]{{0,80}}\b{_LABEL}\b[^.?!\n]{{0,80}}\b{_CHAT}"
    rf"|\b{_CHAT}\b[^.?!\n]{{0,60}}\b{_MAKE}\b[^.?!\n]{{0,40}}\b{_LABEL}\b"
    rf"|\b(?:summari[sz]e|name|title|label|categori[sz]e) (?:the|this|our)(?: \w+)? {_CHAT}"
    rf"|\bgive (?:the|this|our) {_CHAT} an? (?:\w+ )?(?:name|title)"
    rf"|\b(?:title|tag) generator\b|\b{_CHAT} title\b",
    _FLAGS,
)
_CONTINUING = re.compile(
    rf"\b{_MAKE}\b[^.?!\n]{{0,60}}\b(?:follow[- ]?ups?(?: questions| prompts)|search quer(?:y|ies))\b"
    r"|\b(?:chat|conversation) history\b|\bstand-?alone question\b",
    _FLAGS,
)


def is_task(message: str) -> bool:
    """Whether a message in the user's role was written by the front end."""
    return any(pattern.search(message[:MAX_CHARACTERS]) for pattern in (_LAYOUT, _LABELLING, _CONTINUING))


def sets_task(system_prompt: str) -> bool:
    """Whether a system prompt asks for the conversation to be labelled, and not for it to be carried on."""
    # A task is stated first. An operator's own prompt may mention summaries further down.
    return bool(_LABELLING.search(system_prompt[:_OPENING_CHARACTERS]))
