"""How often an assistant falls back: on messages that it should not understand, and on those that it should."""

import csv
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from graphtalk.assistant import Assistant
from graphtalk.dialogue.reply import Reply
from graphtalk.errors import InputError
from graphtalk_model.evaluation.closed_loop.mining import HeldOut
from graphtalk_model.evaluation.closed_loop.report import percent
from graphtalk_model.evaluation.closed_loop.world import World

_COLUMNS = ("split", "topic", "context", "text")
_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_DIALOGUES = 200


def fallback_rates(
    assistant: Assistant, world: World, file: Path, split: str, source: HeldOut, random: Random
) -> dict[str, Any]:
    """`file` has a message a line, with its topic ("off" or "on") and the message before it, if any."""
    with file.open(encoding="utf-8-sig", newline="") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    if not rows or not all(row.get(column) is not None for row in rows for column in _COLUMNS):
        raise InputError(f"{file} needs a header and rows with the tab-separated columns {', '.join(_COLUMNS)}.")
    replies: dict[str, list[Reply]] = {"off_topic": [], "on_topic": [], "held_out": []}
    for row in rows:
        if row["split"] == split:
            conversation = assistant.conversation()
            if row["context"]:
                conversation.say(row["context"])
            replies["off_topic" if row["topic"] == "off" else "on_topic"].append(conversation.say(row["text"]))
    tables = {table.name for table in world.schema.tables}
    dialogues = [dialogue for dialogue in source.dialogues if all(turn.table in {"", *tables} for turn in dialogue)]
    for dialogue in random.sample(dialogues, min(len(dialogues), _DIALOGUES)):
        conversation = assistant.conversation()
        replies["held_out"] += [conversation.say(turn.text) for turn in dialogue]
    return {name: _rates(found) for name, found in replies.items() if found}


def _rates(replies: Sequence[Reply]) -> dict[str, Any]:
    return {
        "messages": len(replies),
        "fallback": percent(sum(reply.fallback for reply in replies), len(replies)),
        "confidence_below": {
            str(threshold): percent(sum(reply.confidence < threshold for reply in replies), len(replies))
            for threshold in _THRESHOLDS
        },
    }
