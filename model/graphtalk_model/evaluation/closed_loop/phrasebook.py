"""Puts a user's acts into words: a human's where there is a template for them, model-written ones otherwise."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random

from graphtalk.seq2seq.schema import Column
from graphtalk_model.evaluation.closed_loop.acts import CARRIED, Act, Intent
from graphtalk_model.evaluation.closed_loop.wording import NUMBERS, canonical
from graphtalk_model.evaluation.closed_loop.world import Constraints, World
from graphtalk_model.evaluation.closed_loop.written import write

ANY_TABLE = ""


@dataclass(frozen=True)
class Template:
    """A human sentence that means one act, with "{slot}" where each value stood."""

    intent: Intent
    table: str
    slots: frozenset[str]
    text: str
    synonyms: dict[str, str] = field(default_factory=dict)
    """By value, the other word that this person used for it."""


class Phrasebook:
    def __init__(self, world: World, templates: Iterable[Template]) -> None:
        self._world = world
        self._templates: dict[tuple[Intent, str], dict[frozenset[str], list[Template]]] = defaultdict(dict)
        for template in templates:
            self._templates[template.intent, template.table].setdefault(template.slots, []).append(template)
        self.used: Counter[str] = Counter()
        """How many "human" and "written" sentences it has given."""

    def say(self, act: Act, random: Random, wanted: Constraints | None = None) -> str:
        """One sentence, or several where no human said all of the act's slots in one."""
        template = self._choose(act, random)
        self.used["human" if template else "written"] += 1
        if template is None:
            values = {slot: self._surface(act, slot, {}, random) for slot in act.slots}
            return _agree(write(act.intent, self._world.tables[act.table].schema, values, random))
        text, facts = template.text, self._world.tables[act.table]
        for column in facts.searched:
            # Whoever wants an inn does not go on to ask for "a hotel", where that is another type.
            if wanted and column.name in wanted.keys() - template.slots and facts.has(column, facts.schema.label):
                text = wanted[column.name].join(re.split(re.escape(facts.schema.label), text, flags=re.IGNORECASE))
        for slot in sorted(template.slots):
            text = text.replace(f"{{{slot}}}", self._surface(act, slot, template.synonyms, random))
        rest = {slot: value for slot, value in act.slots.items() if slot not in template.slots}
        if rest:
            intent: Intent = act.intent if act.intent in ("ask", "any") else "inform"
            text = _closed(text) + " " + self.say(Act(intent, act.table, rest), random, wanted)
        return _agree(text)

    def message(self, acts: Iterable[Act], wanted: Constraints, random: Random) -> str:
        *first, last = [self.say(act, random, wanted) for act in acts]
        return " ".join([*map(_closed, first), last])

    def _choose(self, act: Act, random: Random) -> Template | None:
        by_name = self._world.tables[act.table].schema.key in act.slots
        opens = act.intent in ("find", "also_find", "book") and not by_name
        groups = [
            (slots, templates)
            for table in (act.table, ANY_TABLE)
            for slots, templates in self._templates[act.intent, table].items()
            if slots <= act.slots.keys() and (slots or opens or not act.slots)
        ]
        if not groups:
            return None
        # Favour the sentences that say most, but not so far that a lone full one is always taken.
        weights = [min(len(templates), 10) * 8 ** len(slots) for slots, templates in groups]
        return random.choice(random.choices(groups, weights)[0][1])

    def _surface(self, act: Act, slot: str, synonyms: dict[str, str], random: Random) -> str:
        value = act.slots[slot]
        column = self._world.tables[act.table].slots[slot.removesuffix(CARRIED)]
        if slot.endswith(CARRIED):
            return "the " + self._world.tables[value].schema.label
        return synonyms.get(canonical(value)) or _as_typed(column, value, random)


def _as_typed(column: Column, value: str, random: Random) -> str:
    if column.kind == "time" and re.fullmatch(r"\d\d:\d\d", value):
        hour, minutes = int(value[:2]), value[3:]
        twelve = f"{hour % 12 or 12}" + ("" if minutes == "00" else f":{minutes}")
        forms = [value, value, f"{hour}:{minutes}", twelve + random.choice(("", " ")) + ("am" if hour < 12 else "pm")]
        return random.choice(forms + ([twelve] if 8 <= hour < 12 else []))
    if column.kind == "number" and value.isdigit() and int(value) <= 10 and random.random() < 0.25:
        return NUMBERS[int(value)]
    return value.lower() if random.random() < 0.4 else value


def _closed(sentence: str) -> str:
    return sentence if sentence.endswith((".", "?", "!")) else sentence + "."


def _agree(text: str) -> str:
    """Mend the words around a value that was put in: "a inn", "1 nights", "soul food food"."""
    text = re.sub(r"\b([a-z]{3,}) \1\b", r"\1", text, flags=re.IGNORECASE)
    text = re.sub(r"\b(1|one) (?:people|(night|day|ticket|seat|star)s)\b", lambda m: f"{m[1]} {m[2] or 'person'}", text)
    text = re.sub(r"\b([Aa]) (?=[aioAIO]|[eE](?!u))(?!one\b)", r"\1n ", text)
    return re.sub(r"\b([Aa])n (?=[^aeiouAEIOU8]|[eE]u)", r"\1 ", text)
