"""Reads the model-written files. `written/README.md` has their format; run this module on files to check them."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from graphtalk.dialogue.context import Context, Phase
from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.nlu.labels import DETAILS, Intent, Mark, Role
from graphtalk_model.labelling.example import Example, Span

WRITTEN = Path(__file__).parent / "written"

_SPAN = re.compile(r"\[([^\[\]|]+)\|([^\[\]]+)\]")
_CONDITION = re.compile(r"(.+?)(!|<=|>=|<|>|~)?(?:=(.+))?")
_OPERATORS = {
    None: Role.IS,
    "!": Role.NOT,
    ">=": Role.MIN,
    "<=": Role.MAX,
    ">": Role.ABOVE,
    "<": Role.BELOW,
    "~": Role.ABOUT,
}
_ROLES = {"@": Role.ROW, "@!": Role.NOT_ROW, "#": Role.ORDINAL, "limit": Role.LIMIT} | {
    f"${role}": role for role in (*DETAILS, Role.OLD)
}
_MARKS = {
    "+": Mark.YES,
    "-": Mark.NO,
    "drop ": Mark.DROP,
    "min ": Mark.LOWEST,
    "max ": Mark.HIGHEST,
    "less ": Mark.LOWER,
    "more ": Mark.HIGHER,
}


@dataclass(frozen=True)
class Question:
    """An entry of a FAQ, and other ways to ask it."""

    question: str
    answer: str
    phrasings: tuple[str, ...]


@dataclass
class Business:
    """One file of `written/tables`."""

    source: str
    table: str
    key: str
    kb: KnowledgeBase
    synonyms: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """By column and value."""
    absent: dict[str, list[str]] = field(default_factory=dict)
    faqs: list[Question] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)

    @property
    def columns(self) -> Sequence[str]:
        return self.kb.tables[self.table].columns


def read_business(file: Path, faults: list[str]) -> Business:
    """Lines that cannot be read are left out, and described in `faults`."""
    sections: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for number, section, line in _lines(file):
        sections[section].append((number, line))
    settings = dict(_pair(line, ":") for _, line in sections[""])
    header, *rows = ([cell.strip() for cell in line.split("|")] for _, line in sections["rows"] or [(0, "")])
    if "table" not in settings or settings.get("key") not in header or any(len(row) != len(header) for row in rows):
        raise InputError(f"{file} needs a `table`, a `key` that is a header, and as many cells as headers in each row.")
    table = Table(header, [{name: cell for name, cell in zip(header, row, strict=True) if cell} for row in rows])
    business = Business(file.stem, settings["table"], settings["key"], KnowledgeBase({settings["table"]: table}))
    for section in ("synonyms", "absent", "faq", "messages"):
        for number, line in sections[section]:
            try:
                _add(business, section, line)
            except ValueError as error:
                faults.append(f"{file}:{number}: {error}")
    return business


def read_talk(file: Path, faults: list[str]) -> list[Example]:
    examples = []
    for number, section, line in _lines(file):
        try:
            examples.append(_example(line, None, _context(section)))
        except ValueError as error:
            faults.append(f"{file}:{number}: {error}")
    return examples


def _lines(file: Path) -> Iterator[tuple[int, str, str]]:
    section = ""
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("=="):
            section = line[2:].strip()
        elif line.strip():
            yield number, section, line.strip()


def _pair(text: str, separator: str) -> tuple[str, str]:
    left, found, right = text.partition(separator)
    if not found:
        raise ValueError(f'"{separator}" is missing in "{text}"')
    return left.strip(), right.strip()


def _items(text: str, separator: str) -> list[str]:
    return [item.strip() for item in text.split(separator) if item.strip()]


def _add(business: Business, section: str, line: str) -> None:
    if section == "messages":
        business.examples.append(_example(line, business, None))
    elif section == "faq":
        question, answer, phrasings = _items(line, "=>")
        business.faqs.append(Question(question, answer, tuple(_items(phrasings, "//"))))
    elif section == "absent":
        column, values = _pair(line, ":")
        business.absent[_column(column, business)] = _items(values, ",")
    else:
        column, entries = _pair(line, ":")
        pairs = (_pair(entry, " = ") for entry in _items(entries, ";"))
        known = business.synonyms.setdefault(_column(column, business), {})
        known.update({value: _items(others, ",") for value, others in pairs})


def _context(section: str) -> Context | None:
    if section in ("", "any"):
        return None
    if section.startswith("asked "):
        return Context(phase=Phase.COLLECTING, asked=Role(section.removeprefix("asked ")).value)
    return Context(phase=Phase(section), has_booking=section == Phase.BOOKED)


def _column(name: str, business: Business | None) -> str:
    if business is None or name.strip() not in business.columns:
        raise ValueError(f'there is no column "{name}"')
    return name.strip()


def _example(line: str, business: Business | None, context: Context | None) -> Example:
    labels, marked = _pair(line, " | ")
    if labels.startswith(">"):
        labels, context = labels[1:], context or Context(phase=Phase.SHOWN)
    intent, _, rest = labels.strip().partition(" ")
    asked: list[str | None] = []
    marks: dict[str, Mark] = {}
    for label in _items(rest, ";"):
        if label.startswith("?"):
            asked.append(None if label == "??" else _column(label[1:], business))
        elif prefix := next((prefix for prefix in _MARKS if label.startswith(prefix)), None):
            marks[_column(label.removeprefix(prefix), business)] = _MARKS[prefix]
        elif label not in ("yes", "no"):
            raise ValueError(f'there is no mark "{label}"')
    text, spans, position = "", [], 0
    for found in _SPAN.finditer(marked):
        text += marked[position : found.start()]
        spans.append(_span(len(text), len(text) + len(found[1]), found[2].strip(), business))
        text, position = text + found[1], found.end()
    text += marked[position:]
    if not text or "|" in text:
        raise ValueError("the text is empty, or a span is not closed")
    return Example(
        text,
        Intent(intent.rstrip(";")),
        kb=business.kb if business else None,
        table=business.table if business else None,
        context=context,
        spans=tuple(spans),
        asked=tuple(asked),
        marks=marks,
        declines="no" in _items(rest, ";"),
    )


def _span(start: int, end: int, label: str, business: Business | None) -> Span:
    if label in _ROLES:
        return Span(start, end, _ROLES[label])
    found = _CONDITION.fullmatch(label)
    assert found is not None
    column = None if found[1] == "?" else _column(found[1], business)
    return Span(start, end, _OPERATORS[found[2]], column, found[3])


def main() -> None:
    faults: list[str] = []
    for file in map(Path, sys.argv[1:]):
        try:
            (read_talk if file.parent.name == "talk" else read_business)(file, faults)
        except (InputError, ValueError) as error:
            faults.append(str(error))
    print("\n".join(faults) or "Every line was read.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
