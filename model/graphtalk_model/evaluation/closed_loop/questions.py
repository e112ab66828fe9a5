"""Works out which columns and booking details the assistant is asking the user for."""

import re

from graphtalk_model.evaluation.closed_loop.clauses import Clause
from graphtalk_model.evaluation.closed_loop.wording import direction, directions_in
from graphtalk_model.evaluation.closed_loop.world import Facts


def asked_slots(clause: Clause, facts: Facts) -> set[str]:
    text = clause.text
    if "<name>" in text and not re.search(r"\b(?:what|which|when|where|how (?:many|long))\b(?! about)", text):
        return set()
    slots = [*facts.searched, *facts.schema.details]
    ends = set(directions_in(re.sub(r"\b(?:for|to(?! *$| and| or))\b", "", text)))
    ends |= {"to"} if re.search(r"\bgo\b", text) else set()
    named = {column.name for column in slots if clause.names(column)}
    counts = {column.name for column in facts.schema.details if column.kind == "number"}
    if "how many" in text:
        named |= set() if named & counts else counts
    else:
        named -= counts if not re.search(r"number of|\bparty\b", text) else set()
    choices = {name for _, mention in clause.mentions for name in mention.columns}
    for column in slots:
        at_this_end = direction(column) in ends or not ends or direction(column) is None
        if (
            (column.kind in ("date", "weekday") and re.search(r"\b(?:days?|dates?|when)\b", text))
            or (column.kind == "time" and at_this_end and re.search(r"\b(?:times?|when)\b", text))
            or (column.kind != "time" and direction(column) and at_this_end and re.search(r"\bwhere\b", text))
            or (column.name in counts and "how long" in text)
            or (column.name in choices and column.searched and (column.kind == "flag" or " or " in text))
        ):
            named.add(column.name)
    return named


def offers_booking(clause: Clause) -> bool:
    return bool(re.search(r"\b(?:book|reserv)", clause.text)) and not re.search(r"\b(?:what|when|how)\b", clause.text)


def asks_between_namesakes(clause: Clause) -> bool:
    """No name can answer such a question."""
    names = [mention.value for _, mention in clause.mentions if mention.kind == "name"]
    return clause.text.startswith("which ") and len(names) > 1 and len(set(names)) == 1
