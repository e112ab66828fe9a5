"""Decides which side each speaker of a transcript file is on."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from graphtalk.errors import InputError
from graphtalk.text.tokens import fold
from graphtalk_model.corpora.chats.messages import Chat, warn

Role = Literal["user", "assistant"]

# The first pattern with a word in the name decides, so "customer service" is the assistant and "agent note" is nobody.
_KINDS = {
    "aside": "developer|event|function|internal|note|tool",
    "assistant": "admin|advis[eo]r|agent|ai|assistant|bot|chatbot|clerk|gpt|model|operator|outbound|outgoing"
    "|receptionist|rep|representative|service|staff|support|wizard",
    "user": "buyer|caller|client|contact|customer|enduser|guest|human|inbound|incoming|patient|user|usr|visitor",
    "system": "sys|system",
}
_BOT = r"\b(?:ai|assistant|bot|chatbot|gpt|model)(?![a-z])"
_RENAME = 'If that is wrong, call each speaker "user" or "assistant".'


def assign_roles(chats: Sequence[Chat]) -> dict[str, Role | None]:
    """By each speaker of one file, the side. None is for what neither side said."""
    places: dict[str, str] = {}
    for chat in chats:
        for message in chat.messages:
            places.setdefault(message.speaker, message.place)
    kinds = {speaker: _kind(speaker) for speaker in places}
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
                f'{places[speaker]}: it is not clear which side "{speaker[:60]}" is on. '
                'Call that speaker "user" or "assistant", or "note" to leave the messages out.'
            )
    sides = {speaker: roles[kind] for speaker, kind in kinds.items()}
    if None in found:
        labelled = [speaker for speaker, kind in kinds.items() if kind in ("user", "assistant")]
        if not any(map(side_of_label, labelled)):  # "Harbour Guest House" is no guest
            name = labelled[0]
            warn(f'{places[name]}: "{name[:60]}" was taken for the {sides[name]}, by a word in the name. {_RENAME}')
        if roles[None] == "user":
            is_bot = all(re.search(_BOT, fold(speaker)) for speaker in labelled)
            sides |= _second_speakers(chats, {name for name in kinds if kinds[name] is None}, places, is_bot=is_bot)
    return sides


def side_of_label(speaker: str) -> Role | None:
    """The side of a name that is nothing but a label, such as "Agent 7"."""
    if not all(_kind(word) or word == "end" for word in _words(speaker)):
        return None
    sides: dict[str | None, Role] = {"user": "user", "assistant": "assistant"}
    return sides.get(_kind(speaker))


def count_partners(casts: Iterable[Sequence[str]]) -> dict[str, int]:
    """By each speaker, how many others they share a chat with. Staff meet many customers, who each meet few staff."""
    partners: dict[str, set[str]] = {}
    for cast in casts:
        for speaker in cast:
            partners.setdefault(speaker, set()).update(cast)
    return {speaker: len(met) - 1 for speaker, met in partners.items()}


def _second_speakers(chats: Sequence[Chat], names: set[str], places: dict[str, str], is_bot: bool) -> dict[str, Role]:
    """Where a chat has two people beside a bot, one is the colleague that it fetched."""
    casts = [list(dict.fromkeys(said.speaker for said in chat.messages if said.speaker in names)) for chat in chats]
    partners = count_partners(casts)
    others = [name for cast in casts if cast for name in cast if name != min(cast, key=partners.__getitem__)]
    if not others:
        return {}
    listed = ", ".join(f'"{name[:60]}"' for name in list(dict.fromkeys(others))[:10])
    side = "staff" if is_bot else "customers"
    warn(f"{places[others[0]]}: some chats have several people with no role. Taken for {side}: {listed}. {_RENAME}")
    return dict.fromkeys(others if is_bot else (), "assistant")


def _kind(speaker: str) -> str | None:
    words = _words(speaker)
    return next((kind for kind, known in _KINDS.items() if any(re.fullmatch(known, word) for word in words)), None)


def _words(speaker: str) -> list[str]:
    return re.findall(r"[a-z]+", fold(speaker))
