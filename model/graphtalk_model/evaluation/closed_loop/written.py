"""Plain, model-written phrasings, built from a schema alone."""

from collections.abc import Mapping
from random import Random

from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk_model.evaluation.closed_loop.acts import CARRIED, Intent
from graphtalk_model.evaluation.closed_loop.wording import direction, names_of

_FIXED: dict[Intent, tuple[str, ...]] = {
    "any": ("It doesn't matter.", "I have no preference.", "Any is fine."),
    "recommend": ("Can you recommend one?", "Which one would you suggest?", "Just pick one for me, please."),
    "another": ("Is there another one?", "Do you have a different one?", "Can you suggest another?"),
    "first": ("The first one.", "The first one, please."),
    "reference": ("What is the reference number?", "Can I have the reference number, please?"),
    "yes": ("Yes.", "Yes, please."),
    "no": ("No, thanks.", "Not right now."),
    "bye": ("Thank you, goodbye.", "That is all I need, thanks."),
}
_FRAMES: dict[Intent, tuple[str, ...]] = {
    "find": ("I am looking for a {table}{with}.", "I need a {table}{with}.", "Can you find me a {table}{with}?"),
    "also_find": ("I also need a {table}{with}.", "I am also looking for a {table}{with}."),
    "inform": ("I would like it{with}.", "I need it{with}, please."),
    "change": ("Actually, I would like it{with} instead.", "Can you try{with} instead?"),
    "book": ("Please book it{with}.", "Can you book that{with}?", "I would like to book it{with}."),
}
_LONE_VALUE: dict[Intent, tuple[str, ...]] = {
    "inform": ("{}, please.", "I would prefer {}."),
    "change": ("Actually, make it {}.", "How about {} instead?"),
}


def write(intent: Intent, table: TableSchema, values: Mapping[str, str], random: Random) -> str:
    """`values` is by slot, as the user will type them."""
    columns = {slot: column for slot in values if (column := table.slot(slot.removesuffix(CARRIED)))}
    if intent in _FIXED and not values:
        return random.choice(_FIXED[intent])
    if intent == "any":
        return random.choice(("Any {} is fine.", "The {} doesn't matter.")).format(
            " or ".join(map(_label, columns.values()))
        )
    if intent == "ask":
        return _questions(list(columns.values()), random)
    if table.key and table.key in values:
        frames = ("I'll take {}.", "{} sounds good.") if intent == "choose" else ("I am looking for {}.",)
        return random.choice(frames).format(values[table.key])
    plain = [
        column.kind == "text" and not direction(column) and slot == column.name for slot, column in columns.items()
    ]
    if intent in _LONE_VALUE and plain == [True]:
        return random.choice(_LONE_VALUE[intent]).format(*values.values())
    phrases = "".join(" " + _phrase(table, column, slot, values[slot]) for slot, column in columns.items())
    return random.choice(_FRAMES[intent]).format_map({"table": table.label, "with": phrases})


def _label(column: Column) -> str:
    return names_of(column)[0]


def _questions(columns: list[Column], random: Random) -> str:
    sentences = [f"Does it have {_label(column)}?" for column in columns if column.kind == "flag"]
    if labels := [_label(column) for column in columns if column.kind != "flag"]:
        frame = random.choice(("What is the {}?", "Can I have the {}, please?", "Could you tell me the {}?"))
        sentences.insert(0, frame.format(" and the ".join(labels)))
    return " ".join(sentences)


def _phrase(table: TableSchema, column: Column, slot: str, value: str) -> str:
    end = direction(column)
    if column.kind == "time":
        bound = "at" if column in table.details else "after"
        return {"from": f"leaving {bound}", "to": "arriving by", None: bound}[end] + " " + value
    if end:
        return f"{end} {value}"
    if slot.endswith(CARRIED):
        return f"in the same {_label(column)} as {value}"
    if column.kind in ("weekday", "date"):
        return f"on {value}"
    if column.kind == "flag":
        return f"with {_label(column)}"
    if column.kind == "number":
        return f"{'for' if column in table.details else 'with'} {value} {_label(column)}"
    return f"with {value} as the {_label(column)}"
