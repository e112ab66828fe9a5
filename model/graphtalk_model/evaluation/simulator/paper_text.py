"""Rewrites our tokens as the MultiWOZ authors' script would have written them, which is the paper's text."""

import gzip
import json
import re
from collections.abc import Sequence
from pathlib import Path

from graphtalk.errors import InputError
from graphtalk.simulator.goals import Goal
from graphtalk.simulator.vocabulary import Tokens
from graphtalk.text.english import plural
from graphtalk_model.corpora.multiwoz_files import find_folder

_PLACES = ("attraction", "hotel", "restaurant")
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\[\??(\w+)\.(name|phone|address|postcode)\]", r"[\1_\2]"),
        (r"\[(\w+)\.#reference\]", r"[\1_reference]"),
        (r"\[\??train\.trainID\]", "[train_id]"),
        (r"\[taxi\.car\]", "[taxi_type]"),
        (r"\[(?:\w+\.|\?|\?\w+\.)(area|pricerange|food)\]", r"[value_\1]"),
        (r"\[(train\.departure|train\.destination|\?station)\]", "[value_place]"),
        (r"\[(\w+\.day|\w+\.date|\?weekday)\]", "[value_day]"),
        (r"\[(\w+\.leaveAt|\w+\.arriveBy|\w+\.time|\?time)\]", "[value_time]"),
        (r"\[\??train\.price\]", "[value_price] pounds"),
        (r"\[\?amount\]", "[value_price] gbp"),
        (r"\[\??train\.duration\]", "[value_count] minutes"),
        (r"\[\??attraction\.entrance_fee\]", "free"),
        (r"\[(\w+\.(#count|people|nights|stars)|\?number)\]|\b(one|two)\b", "[value_count]"),
        (r"\[\?[\w.]+\]", "<unk>"),
        (r"\bca n't", "cannot"),
        (r"\bwo n't", "will not"),
        (r"n't\b", "not"),
        (r"'m\b", "am"),
        (r"'re\b", "are"),
        (r"\bi 've\b", "i have"),
        (r"'d\b", "would"),
        (r"'s\b", "s"),
        (r"\byou 'll\b", "you will"),
        (r" ('ll|'ve)\b", r"\1"),
        (
            r"\b(restaurant|place|hotel|include|requirement|location|hour|specification|area|venue|range|price)s\b",
            r"\1 -s",
        ),
        (r" [-:\"()](?= |$)", ""),
        (r" ;", " ,"),
        (r" /", " and"),
        (r"\bgood bye\b", "goodbye"),
    )
]


def read_references(data: Path) -> dict[str, list[str]]:
    file = find_folder(data) / "delexicalised.json.gz"
    if not file.is_file():
        raise InputError(f"{file} is missing, and the paper's metrics need it. Run `graphtalk data fetch multiwoz`.")
    references: dict[str, list[str]] = json.loads(gzip.decompress(file.read_bytes()))
    return references


def paper_text(tokens: Tokens, goals: Sequence[Goal]) -> str:
    """The paper leaves a type as a word and calls a taxi's stops by their table, so those come from the goals."""
    wishes = {goal.domain: goal.inform for goal in goals}
    stops = [domain for domain in _PLACES if domain in wishes] or ["restaurant"]
    text = " ".join(tokens)
    for domain, usual in (("hotel", "guesthouse"), ("attraction", "museum")):
        # "Hotel" is never a placeholder, since it names the table.
        kind = (wishes.get(domain, {}).get("type") or usual).replace("hotel", usual)
        text = text.replace(f"[{domain}.type] -s", plural(kind)).replace(f"[{domain}.type]", kind)
    text = text.replace("[taxi.departure]", f"[{stops[0]}_name]").replace("[taxi.destination]", f"[{stops[-1]}_name]")
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return text
