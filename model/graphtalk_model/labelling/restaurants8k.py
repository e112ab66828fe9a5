"""Restaurants-8k: messages to a booking desk, with the spans of their details and no intents."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from graphtalk.dialogue.context import Context, Phase
from graphtalk.nlu.labels import Intent, Role
from graphtalk_model.corpora.files import read_text
from graphtalk_model.labelling.example import Example, Span

_ROLES = {"people": Role.PEOPLE, "date": Role.DATE, "time": Role.TIME, "first_name": Role.NAME, "last_name": Role.NAME}
_OF_AN_OLD_BOOKING = re.compile(r"cancel|chang|amend|modif|move|switch|resched|instead|booked|have a (res|book)|made a")


def examples(data: Path) -> Iterator[Example]:
    for turn in json.loads(read_text(data / "restaurants8k/train_0.json.gz")):
        text = turn["userInput"]["text"]
        spans: list[Span] = []
        for label in sorted(turn.get("labels", ()), key=lambda label: label["valueSpan"].get("startIndex", 0)):
            start, role = label["valueSpan"].get("startIndex", 0), _ROLES[label["slot"]]
            if spans and spans[-1].role is role and not text[spans[-1].end : start].strip():
                start = spans.pop().start
            spans.append(Span(start, label["valueSpan"]["endIndex"], role))
        if not spans or _OF_AN_OLD_BOOKING.search(text.lower()):
            continue
        requested = turn.get("context", {}).get("requestedSlots")
        context = Context(phase=Phase.COLLECTING, asked=str(_ROLES[requested[0]])) if requested else None
        if requested:
            intents = [Intent.GIVE, Intent.BOOK]
        elif re.search(r"(?i)availab|room for|space|free", text):
            intents = [Intent.AVAILABILITY, Intent.GIVE]
        else:
            intents = [Intent.BOOK, Intent.GIVE]
        yield Example(text, intents[0], context=context, spans=tuple(spans), also=tuple(intents[1:]), source=text)
