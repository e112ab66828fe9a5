"""Finds the FAQ entry that a message asks for, and decides whether it answers better than the tables do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from graphtalk.dialogue import commands as c
from graphtalk.dialogue.context import Context, Phase
from graphtalk.errors import InputError
from graphtalk.kb.catalog import Catalog
from graphtalk.nlu.decoding import Decision
from graphtalk.nlu.labels import Intent, Role
from graphtalk.nlu.vectors import Meanings

MOST_ENTRIES = 1000
"""Each takes about 20 ms to encode."""
_QUESTION_SHARE = 0.25
"""An entry is found by its question and answer together, and a little by the question alone."""
_BAR, _IF_ASKED, _IF_UNANSWERED = 0.68, 0.3, 0.3
"""An entry's cosine must reach the bar, which the chance of that intent and the lack of another answer lower."""
_LEAST, _LEAST_ALONE = 0.2, 0.27
"""The lowest bar, and the highest where the KB is nothing but a FAQ."""
_LEAST_BESIDE, _LEAST_UNASKED = 0.4, 0.55
"""The bar for a second question in a message, where the reader saw one that no column holds, and where it did not."""
_SHARPNESS = 17.0
"""Turns the entries' cosines into the chance of each."""
_CLAUSES = re.compile(r"(?i)[.?!;]+\s+|,? (?:and also|and|also|plus) |, ")
_ANSWERS = {Intent.BOOK, Intent.GIVE, Intent.AVAILABILITY, Intent.CHANGE, Intent.CANCEL}
_ANSWERS |= {Intent.AGREE, Intent.DECLINE, Intent.HESITATE}
_ONE_ROW = (Role.ROW, Role.ORDINAL)


@dataclass(frozen=True)
class Match:
    entry: int
    cosine: float
    chance: float
    """That no other entry is meant."""


class FaqIndex:
    def __init__(self, catalog: Catalog, meanings: Meanings) -> None:
        if len(catalog.faqs) > MOST_ENTRIES:
            raise InputError(
                f"The FAQ has {len(catalog.faqs):,} entries, and desk takes at most {MOST_ENTRIES:,}. "
                "Keep the most asked, or split it among several KBs."
            )
        self._meanings = meanings
        questions = meanings.of([entry.question for entry in catalog.faqs])
        wholes = meanings.of([f"{entry.question} {entry.answer}" for entry in catalog.faqs])
        self._entries = _QUESTION_SHARE * questions + (1 - _QUESTION_SHARE) * wholes

    def nearest(self, text: str) -> Match:
        cosines = self._entries @ self._meanings.of([text])[0]
        chance = 1 / np.exp(_SHARPNESS * (cosines - cosines.max())).sum()
        return Match(int(cosines.argmax()), float(cosines.max()), float(chance))

    def answer(
        self, text: str, commands: list[c.Command], decision: Decision, context: Context
    ) -> tuple[list[c.Command], Match | None]:
        """The commands with an entry in their place, and its match; or with one beside them; or as they were."""
        is_answer = context.phase in (Phase.COLLECTING, Phase.PROPOSED) and decision.intent in _ANSWERS
        if not len(self._entries) or is_answer or (decision.table and decision.intent is Intent.HANDOFF):
            return commands, None
        is_unanswered = all(map(_answers_nothing, commands))
        if is_unanswered or not any(mention.role in _ONE_ROW for mention in decision.mentions):
            match = self.nearest(text)
            bar = _BAR - _IF_ASKED * decision.intents[Intent.FAQ] - _IF_UNANSWERED * is_unanswered
            if decision.table is None and is_unanswered:
                bar = min(bar, _LEAST_ALONE)
            if match.cosine >= max(bar, _LEAST):
                return [c.Faq(match.entry)], match
        return self._beside(text, commands, decision), None

    def _beside(self, text: str, commands: list[c.Command], decision: Decision) -> list[c.Command]:
        """A last clause that points at nothing in the tables may be a second question: "..., and where do I park?"."""
        [*others, last] = commands
        starts = [found.end() for found in _CLAUSES.finditer(text) if len(text[found.end() :].split()) > 2]
        if not starts or not isinstance(last, c.Tell | c.Check | c.Find):
            return commands
        if any(mention.end > starts[-1] for mention in decision.mentions):
            return commands
        match = self.nearest(text[starts[-1] :])
        is_open = not isinstance(last, c.Find) and last.unheld
        if match.cosine < (_LEAST_BESIDE if is_open else _LEAST_UNASKED):
            return commands
        return [*others, last if isinstance(last, c.Find) else structs.replace(last, unheld=False), c.Faq(match.entry)]


def _answers_nothing(command: c.Command) -> bool:
    match command:
        case c.Faq() | c.Unknown():
            return True
        case c.Tell(columns=columns, unheld=unheld, rows=rows):
            return not columns and (unheld or _lacks_a_row(rows))
        case c.Check(filters=filters, columns=columns):
            return not filters and not columns
        case c.Find(search=search):
            return bool(search.unheld) and not search.filters and not search.order
    return False


def _lacks_a_row(rows: Sequence[c.RowRef]) -> bool:
    return any(isinstance(row, c.Named) and not row.rows for row in rows)
