"""DSTC2's held-out user turns, labelled by the dialogue's lookups and by what the system answered."""

import re
from pathlib import Path

from graphtalk_model.corpora.dialog_babi import TASKS
from graphtalk_model.corpora.files import read_text
from graphtalk_model.evaluation.closed_loop.mining import NO_PREFERENCE, HeldOut, UserTurn

TABLES = frozenset({"restaurant"})

_SEARCHED = ("food", "area", "pricerange")
_ANSWERS = {"phone": "_phone", "address": "_address", "postcode": "_post_code"}
_ANSWERS |= {"food": " food", "area": " of town", "pricerange": " price range"}
_COLUMN_WORDS = {
    "food": r"(?:type|kind) of food|food type|food",
    "area": r"area|(?:part|side) of (?:the )?town|part",
    "pricerange": r"price range|priced|price",
    "phone": r"(?:tele)?phone(?: number)?",
    "address": r"address",
    "postcode": r"post(?:al)? ?code",
}
_SYNONYMS = {"centre": ("center",), "moderate": ("moderately priced",)}
# What transcribers wrote for noise, and fragments of words and values.
_LOCAL_WORDS = (
    r"noise|unintelligible|sil|cough|static|inaudible|breathing|system|type|kind|range|number|code|venue|any|sea"
    r"|oriental|asian|american|eastern|modern|pan|middle|central|house|pub|[b-hj-z]"
)


def read_dstc2(data: Path, split: str) -> HeldOut:
    file = TASKS["dstc2-en"].split_file(data, split)
    dialogues = [_user_turns(block) for block in read_text(file).strip().split("\n\n")]
    return HeldOut(dialogues, {}, _COLUMN_WORDS, _SYNONYMS, local_words=_LOCAL_WORDS)


def _user_turns(block: str) -> list[UserTurn]:
    exchanges = re.findall(r"^\d+ (.*)\t(.*)$", block.replace("<SILENCE>", ""), re.MULTILINE)
    turns: list[UserTurn] = []
    state: dict[str, str] = {}
    for position, (said, answer) in enumerate(exchanges):
        text = said.replace("_", " ").strip()
        if not text:
            continue
        lookup = next((line for _, line in exchanges[position:] if line.startswith("api_call")), "").split()[1:]
        values = {}
        for slot, argument in zip(_SEARCHED, lookup, strict=False):
            value = NO_PREFERENCE if argument.startswith("R_") else argument.replace("_", " ")
            if any(form in text for form in (value, *_SYNONYMS.get(value, ()))):
                values[slot] = value
        changed = frozenset(slot for slot, value in values.items() if value and state.get(slot, value) != value)
        requested = frozenset(column for column, sign in _ANSWERS.items() if sign in answer)
        turns.append(UserTurn(text, "restaurant", values, changed, requested, opens=not turns))
        state |= {slot: value for slot, value in values.items() if value}
    return turns
