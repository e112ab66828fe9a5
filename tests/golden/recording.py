"""Plays the scripts, and keeps what a caller can see of each reply.

The files beside this one were written by commit 537f41e, which also trained workshop-bot on examples/workshops. They
are not written again: to add a conversation, run this file with that commit on PYTHONPATH.
"""

import json
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from graphtalk import Assistant

FOLDER = Path(__file__).parent
NOW = datetime(2027, 1, 1, 9, tzinfo=UTC)

_REPLY = ("response", "entities", "lookups", "fallback")
_ACTION = ("type", "table", "row", "item", "details", "status", "reference")


def confirm(action):
    return msgspec.structs.replace(action, status="confirmed", reference="REF12345")


def open_assistant(model):
    return Assistant(FOLDER / model if (FOLDER / model).is_dir() else model, on_action=confirm, clock=lambda: NOW)


def visible(reply):
    fields = json.loads(msgspec.json.encode(reply))
    actions = [{name: action[name] for name in _ACTION} for action in fields["actions"]]
    return {**{name: fields[name] for name in _REPLY}, "actions": actions}


def recorded(model):
    return [json.loads(line) for line in (FOLDER / f"{model}.jsonl").read_text(encoding="utf-8").splitlines()]


def record():
    for section in (FOLDER / "scripts.txt").read_text(encoding="utf-8").split("\n[")[1:]:
        model, scripts = section.split("]\n")
        assistant, lines = open_assistant(model), []
        for script in scripts.splitlines():
            conversation, turns = assistant.conversation(), []
            for text in script.split(" | "):
                stored = conversation.memory.to_bytes().decode()
                turns.append({"user": text, "reply": visible(conversation.say(text))})
            lines.append(json.dumps({"turns": turns, "stored_before_last": stored}, ensure_ascii=False) + "\n")
        (FOLDER / f"{model}.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    record()
