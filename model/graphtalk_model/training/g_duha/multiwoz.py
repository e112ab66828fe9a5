"""MultiWOZ as dialogues with goals. Its labels only settle which slot a value fills."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from tqdm import tqdm

from graphtalk.seq2seq.schema import Schema
from graphtalk.simulator.acts import Slot
from graphtalk.simulator.delexicalizer import hint
from graphtalk.simulator.goals import Goal
from graphtalk.simulator.vocabulary import REFERENCE
from graphtalk_model.corpora.multiwoz_files import exchanges, read_databases, read_splits
from graphtalk_model.corpora.multiwoz_schema import column_name, town_schema
from graphtalk_model.training.g_duha.corpus import Annotator, Corpus, Dialogue, Usage

CREDIT = "MultiWOZ (Budzianowski et al. 2018), 2.0 labels with 2.2 text, MIT licence"
_OTHER_DOMAINS = ("hospital", "police")


class MultiWoz:
    def __init__(self, data: Path) -> None:
        self.splits = read_splits(data)
        # The WOZ dialogues are also WoZ 2.0's, test set included.
        self.splits["train"] = {
            name: dialogue
            for name, dialogue in self.splits["train"].items()
            if not name.startswith("WOZ") and not any(dialogue["goal"].get(domain) for domain in _OTHER_DOMAINS)
        }
        train = self.splits["train"].values()
        self.kb = read_databases(data)
        self.schema = town_schema(self.kb, train)
        self._usage = Usage(message["text"] for dialogue in train for message in dialogue["log"])
        self._annotator = Annotator(self.schema, self.kb, self._usage.lexicon)
        self._linked: dict[str, list[Dialogue]] = {}

    def corpus(self) -> Corpus:
        train, dev = self.dialogues("train"), self.dialogues("dev")
        return Corpus(self.schema, self.kb, train, dev, self._usage.proper_nouns, CREDIT)

    def dialogues(self, split: str) -> list[Dialogue]:
        if split not in self._linked:
            found = tqdm(self.splits[split].items(), f"Linking {split}", unit="dialogue", leave=False, disable=None)
            self._linked[split] = [self._dialogue(name, dialogue) for name, dialogue in found]
        return self._linked[split]

    def _dialogue(self, name: str, dialogue: dict[str, Any]) -> Dialogue:
        goals = _goals(dialogue["goal"], self.schema)
        hints: dict[Slot, set[str]] = {}

        def note(into: dict[Slot, set[str]], domain: str, values: Mapping[str, object]) -> None:
            for slot, value in values.items():
                if self.schema.table(domain) and isinstance(value, str):
                    into.setdefault((domain, column_name(domain, slot)), set()).add(hint(value))

        for goal in goals:
            for part in ("info", "fail_info", "book", "fail_book"):
                note(hints, goal.domain, dialogue["goal"][goal.domain].get(part, {}))
        texts, news = [], []
        before: Mapping[Slot, str] = {}
        for user, wizard, belief, booked in exchanges(dialogue):
            texts += [user, wizard]
            new: dict[Slot, set[str]] = {}
            for (domain, slot), value in belief.items() - before.items():
                note(new, domain, {slot: value})
                note(hints, domain, {slot: value})
            for domain, bookings in booked.items():
                for booking in bookings:
                    car = {"car": booking.get("type"), "phone": booking.get("phone")} if domain == "taxi" else {}
                    note(hints, domain, {REFERENCE: booking.get("reference"), **car})
            news.append(new)
            before = belief
        return self._annotator.dialogue(name, texts, goals, hints, news)


@lru_cache(1)
def open_multiwoz(data: Path) -> MultiWoz:
    """Linking takes a minute, which an experiment would otherwise spend again for each model."""
    return MultiWoz(data)


def _goals(written: dict[str, Any], schema: Schema) -> list[Goal]:
    goals = []
    for table in schema.tables:
        if goal := written.get(table.name):
            wishes = {
                column_name(table.name, slot): value for slot, value in (goal["info"] | goal.get("book", {})).items()
            }
            inform = {slot: str(value) for slot, value in wishes.items() if table.slot(slot)}
            request = tuple(column_name(table.name, slot) for slot in goal.get("reqt", ()))
            goals.append(Goal(table.name, dict(inform), request, "book" in goal))
    return goals
