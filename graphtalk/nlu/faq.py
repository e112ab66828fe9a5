"""Finds the FAQ entry that a message asks for, and decides whether it answers better than the tables do."""

import math
import re

import numpy as np
from msgspec import structs

from graphtalk.dialogue import commands as c
from graphtalk.dialogue.context import Context, Phase
from graphtalk.errors import InputError
from graphtalk.kb.catalog import Catalog
from graphtalk.nlu.decoding import Decision, logit
from graphtalk.nlu.labels import Intent
from graphtalk.nlu.vectors import Meanings

MOST_ENTRIES = 1000
"""Each takes about 20 ms to encode."""
_QUESTION_SHARE = 0.25
"""An entry is found by its question and answer together, and a little by the question alone."""
_WEIGHTS = (-3.39, 5.47, 8.39, 0.49, 0.15)
"""The logit that the nearest entry is the one meant: a constant, its cosine, its lead over the next, and the logits of
the intents `faq` and `off_topic`. A logistic regression, fitted on the dev tables' messages."""
_LEAST_CHANCE, _SURE = 0.18, 0.5
_USUAL_COSINE = 0.2
"""Of an entry that has nothing to do with the message. A runner-up counts as at least this, since in a
short FAQ the nearest entry leads the others even when none is meant."""
_MOST_INTENT = 3.0
"""However sure it is that a message is a FAQ's question, the entry may be missing."""
_LEAST_ALONE = 0.27
"""The cosine that is enough where the KB is nothing but a FAQ."""
_LEAST_BESIDE, _LEAST_UNASKED = 0.4, 0.55
"""The bar for a second question in a message, where the reader saw one that no column holds, and where it did not."""
_CLAUSES = re.compile(r"(?i)[.?!;]+\s+|,? (?:and also|and|also|plus) |, ")
_ANSWERS = {Intent.BOOK, Intent.GIVE, Intent.AVAILABILITY, Intent.CHANGE, Intent.CANCEL}
_ANSWERS |= {Intent.AGREE, Intent.DECLINE, Intent.HESITATE}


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

    def answer(
        self, text: str, commands: list[c.Command], decision: Decision, context: Context
    ) -> tuple[list[c.Command], float | None]:
        """The commands with an entry in their place, and its chance; or with one beside them; or as they were."""
        is_answer = context.phase in (Phase.COLLECTING, Phase.PROPOSED) and decision.intent in _ANSWERS
        is_answer |= context.has_booking and decision.intent in (Intent.CANCEL, Intent.CHANGE)
        if not len(self._entries) or is_answer or (decision.table and decision.intent is Intent.HANDOFF):
            return commands, None
        if not any(map(_tells_cells, commands)):
            entry, cosine, lead = self._nearest(text)
            intents = [logit(math.log(decision.intents[it] + 1e-9)) for it in (Intent.FAQ, Intent.OFF_TOPIC)]
            intents[0] = min(intents[0], _MOST_INTENT)
            chance = 1 / (1 + math.exp(-np.dot(_WEIGHTS, [1, cosine, lead, *intents])))
            is_all_there_is = decision.table is None and commands in ([c.Faq(None)], [c.Unknown()])
            if chance >= _LEAST_CHANCE or (is_all_there_is and cosine >= _LEAST_ALONE):
                return [c.Faq(entry, unsure=chance < _SURE)], chance
        return self._beside(text, commands, decision), None

    def _nearest(self, text: str) -> tuple[int, float, float]:
        """The entry, its cosine, and its lead over the next."""
        cosines = self._entries @ self._meanings.of([text])[0]
        runner_up = max([_USUAL_COSINE, *np.sort(cosines)[-2:-1]])
        return int(cosines.argmax()), float(cosines.max()), float(cosines.max() - runner_up)

    def _beside(self, text: str, commands: list[c.Command], decision: Decision) -> list[c.Command]:
        """A last clause that points at nothing in the tables may be a second question: "..., and where do I park?"."""
        [*others, last] = commands
        starts = [found.end() for found in _CLAUSES.finditer(text) if len(text[found.end() :].split()) > 2]
        if not starts or not isinstance(last, c.Tell | c.Check | c.Find):
            return commands
        if any(mention.end > starts[-1] for mention in decision.mentions):
            return commands
        entry, cosine, _ = self._nearest(text[starts[-1] :])
        is_open = not isinstance(last, c.Find) and last.unheld
        if cosine < (_LEAST_BESIDE if is_open else _LEAST_UNASKED):
            return commands
        return [*others, last if isinstance(last, c.Find) else structs.replace(last, unheld=False), c.Faq(entry)]


def _tells_cells(command: c.Command) -> bool:
    """Whether it names a row that the table has, and gets an answer from it."""
    match command:
        case c.Tell(rows=rows, columns=columns, unheld=unheld):
            return any(map(_is_known, rows)) and bool(columns or not unheld)
        case c.Check(row=row, filters=filters):
            return _is_known(row) and bool(filters)
        case c.Contrast(rows=rows):
            return any(map(_is_known, rows))
        case c.Book(row=row) | c.Availability(row=row) | c.Change(row=row) | c.Cancel(row=row):
            return _is_known(row)
    return False


def _is_known(row: c.RowRef) -> bool:
    return isinstance(row, c.Ordinal) or (isinstance(row, c.Named) and bool(row.rows))
