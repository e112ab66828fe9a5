"""Messages put together from `written/patterns.toml` and a business's own cells.

They are stiffer than the written ones, and teach what those hold too seldom: every operator on every kind of column,
which of several values a negation covers, and questions about a column that the table lacks.
"""

import random
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from graphtalk.dialogue.context import Context, Phase
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Column, Kind
from graphtalk.nlu.labels import Intent, Mark, Role
from graphtalk.nlu.vectors import Meanings
from graphtalk_model.labelling.example import Example, Span
from graphtalk_model.synthesis.markup import WRITTEN, Business

_PATTERNS = tomllib.loads((WRITTEN / "patterns.toml").read_text(encoding="utf-8"))
_INTENTS = {"find": 55, "list": 8, "count": 10, "check": 5, "reset": 3, "tell": 16, "values": 3}
_ON_WORDS = {"is": 11, "not": 7, "either": 2, "neither": 1}
_ON_NUMBERS = {"max": 4, "below": 3, "min": 4, "above": 2, "about": 1, "exactly": 3, "between": 1}
_ORDERS = {"lowest": 1, "highest": 1}
_ROLES = {
    "is": (Role.IS,),
    "exactly": (Role.IS,),
    "either": (Role.IS, Role.IS),
    "neither": (Role.NOT, Role.NOT),
    "between": (Role.MIN, Role.MAX),
}
_UNRELATED = 0.36
"""A label whose cosine with each of a table's is below this is one that the table lacks."""


@dataclass
class _Message:
    text: str = ""
    spans: list[Span] = field(default_factory=list)
    marks: dict[str, Mark] = field(default_factory=dict)

    def add(self, pattern: str, words: dict[str, str], spans: Mapping[str, tuple[Role, str | None]]) -> None:
        """`words` fill the pattern's slots, and `spans` gives the role and column of those that are spans."""
        for at, part in enumerate(re.split(r"\{(\w+)\}", pattern)):
            said = words[part] if at % 2 else part
            if at % 2 and part in spans:
                self.spans.append(Span(len(self.text), len(self.text) + len(said), *spans[part]))
            self.text += said


def compose(
    business: Business, index: TableIndex, labels: Sequence[str], meanings: Meanings, chance: random.Random
) -> Example:
    """A message under the index's names. `labels` are those of other tables' columns."""
    schema, intent, message = index.schema, Intent(_draw(_INTENTS, chance)), _Message()
    columns = [column for column in schema.columns if column.name != schema.key]
    words = {"row": schema.label, "rows": schema.plural, "name": chance.choice(index.values(schema.key or ""))}
    asked: tuple[str | None, ...] = ()
    if intent in (Intent.TELL, Intent.VALUES):
        column, label = chance.choice(columns), chance.choice(labels)
        nearness = meanings.of([each.label for each in schema.columns]) @ meanings.of([label])[0]
        is_lacking = intent is Intent.TELL and chance.random() < 0.7 and nearness.max() < _UNRELATED
        asked, words["column"] = ((None,), label) if is_lacking else ((column.name,), column.label)
        message.add(chance.choice(_PATTERNS["questions"][intent]), words, {"name": (Role.ROW, None)})
    else:
        before, after = chance.choice(_PATTERNS["openings"][intent]).split("{}")
        message.add(before, words, {"name": (Role.ROW, None)})
        usable = [column for column in columns if _forms(column) and index.values(column.name)]
        wanted = 1 if intent is Intent.CHECK else chance.choice((1, 2, 2, 3))
        for at, column in enumerate(chance.sample(usable, min(wanted, len(usable)))):
            message.text += chance.choice(_PATTERNS["clauses"]["join"]) if at else ""
            _add_clause(message, business, index, column, chance, is_plain=intent is Intent.CHECK)
        message.add(after, words, {})
    is_follow_up = intent in (Intent.TELL, Intent.CHECK) and not any(s.role is Role.ROW for s in message.spans)
    context = Context(phase=Phase.SHOWN) if is_follow_up or intent is Intent.RESET else None
    text, spans = message.text or schema.plural, tuple(message.spans)
    return Example(text, intent, business.kb, schema.name, context, spans, asked, message.marks, source=business.source)


def _forms(column: Column) -> dict[str, int]:
    match column.kind:
        case Kind.TEXT | Kind.LIST | Kind.SCALE:
            return _ON_WORDS
        case Kind.QUANTITY:
            return _ON_NUMBERS | _ORDERS
        case Kind.FLAG:
            return {"yes": 2, "no": 1}
    return {}


def _add_clause(
    message: _Message, business: Business, index: TableIndex, column: Column, chance: random.Random, *, is_plain: bool
) -> None:
    forms = _forms(column)
    form = next(iter(forms)) if is_plain else _draw(forms, chance)
    pattern = chance.choice(_PATTERNS["clauses"][form][: 2 if is_plain else None])
    if form in ("yes", "no", "lowest", "highest"):
        message.marks[column.name] = Mark(form)
        message.add(pattern, {"column": column.label}, {})
        return
    if column.kind is Kind.QUANTITY:
        values = [_amount(cell, chance) for cell in chance.choices(index.values(column.name), k=2)]
        shares_unit = sum(other.unit == column.unit for other in index.schema.columns) > 1
        if shares_unit or not all(re.search(r"[^\d.,\s]", value) for value in values) or chance.random() < 0.25:
            pattern = _with_label(pattern, is_count=not column.unit, chance=chance)
    else:
        values = [_wording(business, index, column.name, chance) for _ in range(2)]
    roles = _ROLES.get(form) or (Role(form),)
    spans = {slot: (role, column.name) for slot, role in zip(("value", "other"), roles, strict=False)}
    message.add(pattern, {"value": values[0], "other": values[1], "column": column.label}, spans)


def _with_label(pattern: str, *, is_count: bool, chance: random.Random) -> str:
    if is_count and chance.random() < 0.6:
        return pattern + " {column}" if "{other}" in pattern else re.sub(r"(\{value\}\+?)", r"\1 {column}", pattern)
    return "{column} " + pattern


def _amount(cell: str, chance: random.Random) -> str:
    """A number near the cell's, with its unit."""

    def near(number: re.Match[str]) -> str:
        value = float(number[0].replace(",", ""))
        if 1900 < value < 2100 or value < 10:
            return number[0]
        rounded = float(f"{value * chance.uniform(0.7, 1.4):.2g}")
        return f"{rounded / 1000:g}k" if rounded >= 1000 and chance.random() < 0.3 else f"{rounded:.0f}"

    return re.sub(r"\d[\d,]*(?:\.\d+)?", near, cell, count=1)


def _wording(business: Business, index: TableIndex, column: str, chance: random.Random) -> str:
    synonyms = [other for others in business.synonyms.get(column, {}).values() for other in others]
    pool = chance.choices([index.values(column), synonyms, business.absent.get(column, [])], [5, 4, 1])[0]
    said = chance.choice(pool or index.values(column))
    return said.lower() if chance.random() < 0.7 else said


def _draw(weights: dict[str, int], chance: random.Random) -> str:
    return chance.choices(list(weights), list(weights.values()))[0]
