"""Tells a table's rows from what else stands under its header: units, sums, remarks, or another table."""

import re
from collections.abc import Sequence
from statistics import median_low

from graphtalk.kb.header_lines import Line, column, common_names, filled, may_be_header, words_over_numbers
from graphtalk.kb.sheets import SAMPLE, Sheet, name_lines, quote

_SUM = re.compile(r"(grand |sub)?totals?:?|sum:?|average:?", re.IGNORECASE)
_REMARK = re.compile(r".*:|\*.*|notes?|n\.?b\.?|source|(last )?updated", re.IGNORECASE)
_BRACKETED = re.compile(r"\(.*[^\d.,].*\)|\[.*[^\d.,].*\]", re.DOTALL)
_NO_VALUE = re.compile(r"[-–—?]+|n/?a|#.*|none|null|nan|unknown|free|tb[acd]", re.IGNORECASE)
_LONGEST_GLOSS = 200


def table_rows(sheet: Sheet, lines: list[Line]) -> list[Line]:
    """The rows among `lines`. What is left out, or kept in doubt, goes into the sheet's notes."""
    if len(lines) > 1 and _explains_header(lines[0][1], lines[1:SAMPLE]):
        gloss = filled(lines[0][1])
        sheet.note(lines[0], "was taken for a second line of the header, and left out.")
        lines = [line for line in lines if gloss[0] not in line[1] or filled(line[1]) != gloss]
    if (end := _second_table(sheet.header, lines)) is not None:
        sheet.note(
            lines[end],
            "was taken for the start of another table, and left out with all below it. Give it a sheet or a file of "
            "its own.",
        )
        lines = lines[:end]
    usual = median_low([len(filled(cells)) for _, cells in lines[:SAMPLE]] or [0])
    end = len(lines)
    while end > 1 and _is_footer(lines, end - 1, usual):
        end -= 1
    for line in lines[end:]:
        sheet.note(line, "was taken for a footer, and left out.")
    lines = lines[:end]
    if doubts := _doubts(lines, usual):
        sheet.notes.append(
            f"{sheet.source}, {name_lines([number for number, _ in doubts])}: read among the rows, though "
            f"{quote(doubts[0][1])} may be a heading or a remark. Delete what is not a row."
        )
    return lines


def _explains_header(cells: Sequence[str], rows: Sequence[Line]) -> bool:
    """Whether a line is all in brackets, or is only units such as "kg" over columns of numbers."""
    words = filled(cells)
    if all(len(word) < _LONGEST_GLOSS and _BRACKETED.fullmatch(word) for word in words):
        return not any(cells[0].startswith(("(", "[")) for _, cells in rows)
    is_nameless = not cells[0] and all(cells[0] for _, cells in rows)
    return is_nameless and _words_over_numbers(cells, rows) == len(words)


def _second_table(header: Sequence[str], lines: Sequence[Line]) -> int | None:
    """The position of another table's header, or of the title above it."""
    names = set(filled(header))
    folded = set(map(str.casefold, names))
    for at in range(1, len(lines) - 1):
        cells = lines[at][1]
        has_title = at > 1 and len(names) > 2 and _is_lone(lines[at - 1][1])
        is_apart = has_title or _follows_gap(lines, at)
        if (not is_apart and names.isdisjoint(cells)) or not may_be_header(cells):
            continue
        shared = sum(cell.casefold() in folded for cell in cells)
        known = sum(cell.casefold() in folded or common_names([cell]) for cell in cells)
        if is_apart:
            found = known > 1 or (known > 0 and _words_over_numbers(cells, lines[at + 1 : at + SAMPLE]) > 0)
        else:
            found = shared > 1 and 2 * shared > len(filled(cells))
        if found:
            return at - 1 if has_title and (_follows_gap(lines, at - 1) or not _follows_gap(lines, at)) else at
    return None


def _is_footer(lines: Sequence[Line], at: int, usual: int) -> bool:
    cells = lines[at][1]
    words = filled(cells)
    if len(words) >= usual:
        return False
    if _SUM.fullmatch(words[0]) or words == ["```"]:
        return True
    # A row that is only a name is no remark, unless it stands apart from the rest.
    if len(words) == 1:
        return _follows_gap(lines, at)
    if 2 * len(words) > usual:
        return False
    # A sentence that runs on into the next cell: "Prices", "may change", under cells that all have a capital.
    above = column(lines[max(at - SAMPLE, 0) : at], 1)
    runs_on = cells[:2] == words and " " in words[1] and words[1].islower() and all(v[0].isupper() for v in above)
    return bool(_REMARK.fullmatch(words[0])) or (runs_on and len(above) > 2)


def _doubts(lines: Sequence[Line], usual: int) -> list[Line]:
    """Rows that are a lone cell, or that open a block with words where the table has numbers, or with far less."""
    doubts = []
    for at, (_, cells) in enumerate(lines):
        if usual > 2 and _is_lone(cells):
            doubts.append(lines[at])
        elif at == 0 or _follows_gap(lines, at):
            others = lines[1:SAMPLE] if at == 0 else lines[: min(at, SAMPLE)]
            is_wordy = may_be_header(cells) and len(others) > 1 and _words_over_numbers(cells, others)
            if is_wordy or (at and 2 * len(filled(cells)) <= usual):
                doubts.append(lines[at])
    return doubts


def _words_over_numbers(cells: Sequence[str], rows: Sequence[Line]) -> int:
    return words_over_numbers(["" if _NO_VALUE.fullmatch(cell) else cell for cell in cells], rows)


def _is_lone(cells: list[str]) -> bool:
    return len(cells) - cells.count("") == 1


def _follows_gap(lines: Sequence[Line], at: int) -> bool:
    """Whether an empty line stands above this one, in a table whose rows do not all have one."""
    return lines[at][0] > lines[at - 1][0] + 1 and lines[1][0] == lines[0][0] + 1
