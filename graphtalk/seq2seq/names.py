"""Finds a name that the table lacks, so that a request for it does not book some other row."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graphtalk.seq2seq.linking import Unit
from graphtalk.seq2seq.schema import TableSchema
from graphtalk.text.details import stands_alone
from graphtalk.text.english import FUNCTION_WORDS, singular, word_set
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import squash

_BEFORE_A_NAME = word_set("book reserve booking at")
_BEFORE_A_PERSON = word_set("for name under am 'm is 's with from mr mrs ms dr thanks regards")
_GENERIC = word_set(
    "table room ticket seat place spot booking reservation appointment breakfast brunch lunch dinner supper meal stay "
    "something somewhere anything anywhere whichever whatever either both first last latter former cheapest best again "
    "now asap anyway away least most around half quarter night once starting arriving leaving those number "
    "reference confirmation"
)


class Stranger(NamedTuple):
    text: str
    is_certain: bool
    """It stands where the name of what is to be booked does. Otherwise it only looks like a name."""


def find_stranger(text: str, units: Sequence[Unit], table: TableSchema, lexicon: Lexicon) -> Stranger | None:
    key = f"{table.name}.{table.key}"
    generic = _GENERIC | {table.name, *table.labels}
    named = [unit for unit in units if key in unit.links]
    is_whole = any(squash(u.links[key]).removeprefix("the") in squash(text[u.start : u.end]) for u in named)
    capitals_count = not (text.isupper() or text.istitle())
    found = []
    for before, run in _runs(units):
        unknown = [unit for unit in run if not unit.links and singular(unit.word) not in generic]
        is_partial, is_object = any(key in unit.links for unit in run), before in _BEFORE_A_NAME
        if named and not is_partial:
            continue
        capitals = [unit for unit in unknown if capitals_count and _is_capitalised(text, unit)]
        words = text[run[0].start : run[-1].end][:80]
        if is_whole:
            found += [Stranger(words, is_certain=False)] if capitals else []
        elif is_object and unknown and (capitals or is_partial or any(u.word not in lexicon.common for u in unknown)):
            found.append(Stranger(words, is_certain=True))
        elif len(run) > 1 and unknown and (is_object or (capitals and before not in _BEFORE_A_PERSON)):
            found.append(Stranger(words, is_certain=False))
    return max(found, key=lambda stranger: stranger.is_certain, default=None)


def _is_capitalised(text: str, unit: Unit) -> bool:
    """As a name is: not for opening a sentence, nor for emphasis."""
    return text[unit.start : unit.end].istitle() and text[: unit.start].rstrip()[-1:] not in ".?!"


def _runs(units: Sequence[Unit]) -> Iterator[tuple[str, list[Unit]]]:
    """Each run of words that could be a name, with the word before it and its article."""
    before, run = "", list[Unit]()
    for unit in units:
        is_word = unit.word.replace(" ", "").isalpha() and unit.word not in FUNCTION_WORDS | _BEFORE_A_NAME
        if is_word and not (unit.detail or "number" in unit.links or stands_alone(unit.word)):
            run.append(unit)
            continue
        if run:
            yield before, run
        before, run = before if unit.word == "the" and not run else unit.word, []
    if run:
        yield before, run
