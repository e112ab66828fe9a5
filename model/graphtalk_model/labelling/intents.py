"""Corpora that label only a message's intent: CLINC150, MultiDoGO, and DSTC9's questions about a business."""

import csv
import gzip
import json
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

from graphtalk.dialogue.context import Context, Phase
from graphtalk.nlu.labels import Intent
from graphtalk_model.corpora.files import read_text
from graphtalk_model.labelling.example import Example

_PROPOSED = Context(phase=Phase.PROPOSED)
_CLINC: dict[str, tuple[Intent, ...]] = {
    "yes": (Intent.AGREE,),
    "no": (Intent.DECLINE,),
    "maybe": (Intent.HESITATE,),
    "cancel": (Intent.DECLINE, Intent.CANCEL),
    "cancel_reservation": (Intent.CANCEL,),
    "confirm_reservation": (Intent.RECALL,),
    "restaurant_reservation": (Intent.BOOK, Intent.AVAILABILITY),
    "greeting": (Intent.GREET,),
    "thank_you": (Intent.THANKS,),
    "goodbye": (Intent.BYE,),
    "what_can_i_ask_you": (Intent.HELP,),
}
_ANSWERS = ("yes", "no", "maybe", "cancel")
# Some business's table could answer these, so they teach nothing about what is off topic.
_ON_TOPIC = """restaurant_reviews restaurant_suggestion meal_suggestion accept_reservations how_busy book_hotel
    book_flight car_rental uber travel_suggestion directions distance order schedule_maintenance schedule_meeting repeat
    reset_settings calories nutrition_info ingredients_list are_you_a_bot flight_status"""
_MULTIDOGO = {"confirmation": (Intent.AGREE,), "rejection": (Intent.DECLINE,)}
_PLAIN_ANSWER = {
    "confirmation": re.compile(
        r"(?!.*\b(no|not|but|bye|nothing|want|need|\w*\d)\b)(y|ok|sure|fine|great|perfect|correct)"
    ),
    "rejection": re.compile(r"(no|nah)"),
}


def clinc(data: Path) -> Iterator[Example]:
    corpus = json.loads(read_text(data / "clinc150/data_oos_plus.json.gz"))
    on_topic = set(_ON_TOPIC.split())
    for text, label in corpus["train"] + corpus["oos_train"]:
        if label not in on_topic:
            intent, *also = _CLINC.get(label, (Intent.OFF_TOPIC,))
            context = _PROPOSED if label in _ANSWERS else None
            has_spans = not label.endswith("_reservation")
            yield Example(text, intent, context=context, has_spans=has_spans, also=tuple(also), source=text)


def multidogo(data: Path) -> Iterator[Example]:
    answers = {}
    with tarfile.open(data / "multidogo/turn_level.tar.xz") as archive:
        for member in archive:
            if member.name.endswith("train.tsv") and (file := archive.extractfile(member)):
                for turn in csv.DictReader(file.read().decode().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
                    text, label = (turn["utterance"] or "").strip(), turn["intent"]
                    if label in _MULTIDOGO and _PLAIN_ANSWER[label].match(text) and len(text.split()) <= 6:
                        answers[text] = _MULTIDOGO[label][0]
    return (Example(text, intent, context=_PROPOSED, source=text) for text, intent in answers.items())


def dstc9(data: Path) -> Iterator[Example]:
    """A table may hold the answer too, so any kind of question is right."""
    with gzip.open(data / "dstc9/turns/OODtrain.tsv.gz", "rt", encoding="utf-8") as lines:
        for text in (line.partition("\t")[2].strip() for line in lines):
            yield Example(text, Intent.FAQ, has_spans=False, also=(Intent.CHECK, Intent.TELL), source=text)
