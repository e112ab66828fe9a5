"""The checks on one reply. Each yields what was expected, where that does not hold."""

import re
from collections.abc import Iterable, Iterator, Sequence

from graphtalk.dialogue.reply import Reply
from graphtalk.testing.cases import Cell, Step
from graphtalk.testing.phrases import holds, plain
from graphtalk.text.numbers import read_number

MOST_WORDS = 100

OwnWording = Sequence[tuple[str, str]]
"""The name and text of each template that the owner replaced, for all tables or for one."""

_LONG_CELL = 25  # words
_CANNOT = r"(?:i|we) (?:do nt|do not) (?:have|know)|(?:i|we) (?:ca nt|cannot|can not|could nt|could not)|unable to"
_NOTHING = r"(?:found|have|is|are|s) (?:no|none|nothing)|(?:is|are) (?:nt|not) any|no (?:match|matches|results)"
# An owner's own wording for these says the same thing in words that no pattern knows.
_NOTHING_TEMPLATES = ("no_match", "no_more", "unknown_name")
_CANNOT_TEMPLATES = ("no_answer", "no_data", "empty_cell", "empty_flag", "unheld_question", "unheld_wish")


def check_reply(step: Step, reply: Reply, named: Sequence[Sequence[str]], wording: OwnWording) -> Iterator[str]:
    """`named` has the rows that each reply has named, with this one last."""
    if _length(reply) > MOST_WORDS:
        yield f"a reply of at most {MOST_WORDS} words"
    if reply.fallback and step != Step(step.user) and not step.declines and step.understood is None:
        yield "an answer, and not the fallback"
    yield from _check_rows(step, named)
    if step.cell:
        yield from _check_cell(step.cell, reply.response, named[:-1])
    yield from _check_words(step, reply.response)
    yield from _check_flags(step, reply, wording)


def _length(reply: Reply) -> int:
    """A FAQ's answer or a long cell is the owner's own text, and may have any length."""
    cells = (len(entity.text.split()) for entity in reply.entities if entity.source == "kb")
    return len(reply.response.split()) - sum(size for size in cells if size > _LONG_CELL)


def _check_rows(step: Step, named: Sequence[Sequence[str]]) -> Iterator[str]:
    *earlier, rows = named
    if step.rows is not None:
        allowed = set(map(plain, step.rows))
        if others := [name for name in rows if plain(name) not in allowed]:
            yield f"no row but {_listed(step.rows)}; it names {_listed(others)}" if allowed else "no row"
        fewest = min(1, len(allowed)) if step.min_rows is None else step.min_rows
        if len(rows) - len(others) < fewest:
            yield f"at least {fewest} of {_listed(step.rows)}"
    elif step.min_rows and len(rows) < step.min_rows:
        yield f"at least {step.min_rows} rows"
    if step.first is not None and not (rows and plain(rows[0]) in map(plain, step.first)):
        yield f"{_listed(step.first, ' or ')} to be named first"
    if step.new_row is not None and step.new_row != bool(set(rows).difference(*earlier)):
        yield f"{'a' if step.new_row else 'no'} row that no earlier reply named"


def _check_cell(cell: Cell, response: str, earlier: Sequence[Sequence[str]]) -> Iterator[str]:
    rows = earlier[cell.turn]
    if not -len(rows) <= cell.place < len(rows):
        yield f"reply {cell.turn} to name a row at place {cell.place}; it names {len(rows)}"
        return
    name = rows[cell.place]
    value = {plain(row): value for row, value in cell.values.items()}.get(plain(name))
    if value is None:
        yield f'reply {cell.turn} to name one of {_listed(cell.values)} at place {cell.place}; it names "{name}"'
    elif not holds(response, value):
        yield f'it to say "{value}", of {name}'


def _check_words(step: Step, response: str) -> Iterator[str]:
    for wanted in step.says:
        choices = [wanted] if isinstance(wanted, str) else wanted
        if not any(holds(response, phrase) for phrase in choices):
            yield f"it to say {_listed(choices, ' or ')}"
    for phrase in step.not_says:
        if holds(response, phrase):
            yield f'it not to say "{phrase}"'
    said = plain(response)
    if step.count is not None and step.count not in (0 if word == "no" else read_number(word) for word in said):
        yield f"the number {step.count}"
    if step.answer and said[:1] != (step.answer,):
        yield f'it to begin with "{step.answer}"'


def _check_flags(step: Step, reply: Reply, wording: OwnWording) -> Iterator[str]:
    def says(pattern: str, templates: Sequence[str]) -> bool:
        own = (re.split(r"\{\w+\}", text) for name, text in wording if name in templates)
        return bool(re.search(rf"\b(?:{pattern})\b", " ".join(plain(reply.response)))) or any(
            any(map(plain, parts)) and all(holds(reply.response, part) for part in parts if plain(part))
            for parts in own
        )

    is_empty = any(lookup.matches == 0 for lookup in reply.lookups)
    denies = is_empty or says(f"{_NOTHING}|{_CANNOT}", _NOTHING_TEMPLATES)
    declines = reply.fallback or reply.unanswered or says(_CANNOT, (*_CANNOT_TEMPLATES, "unknown_name"))
    troubles = {"fell back": reply.fallback, "handed over": reply.handoff, "found nothing": is_empty}
    troubles["had no answer"] = reply.unanswered
    trouble = " and ".join(what for what, happened in troubles.items() if happened)
    for wanted, actual, what in (
        (step.none, denies, "say that nothing matches"),
        (step.declines, declines, "decline"),
        (step.handoff, reply.handoff, "hand over to a person"),
        (step.understood, not trouble, f"be understood; it {trouble}" if trouble else "be understood"),
    ):
        if wanted is not None and wanted != actual:
            yield f"it {'to' if wanted else 'not to'} {what}"


def _listed(phrases: Iterable[str], between: str = ", ") -> str:
    return between.join(f'"{phrase}"' for phrase in phrases)
