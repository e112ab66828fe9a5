"""A grid of text under a header, from a delimited file or a workbook. KBs and transcripts both come this way."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from statistics import median_low

from graphtalk.errors import InputError, TooLargeError

MAX_COLUMNS = 1000
DELIMITERS = "\t;,|"
SAMPLE = 50
"""The delimiter and the header are found in this many lines."""

_SUM = re.compile(r"(grand |sub)?totals?:?|sum:?|average:?", re.IGNORECASE)

Line = tuple[int, list[str]]
"""The number of a line in its file, and its cells."""


@dataclass(frozen=True)
class Sheet:
    name: str | None
    """The name on a workbook's tab."""
    source: str
    """How a message refers to it."""
    header: list[str]
    """Trimmed, and empty for a column with no name."""
    lines: Iterator[Line]
    """The lines below the header that hold anything, with trimmed cells. It can be read once."""
    titles: list[str]
    """What stood above the header."""


def read_delimited(text: str, source: str) -> Sheet | None:
    """Read CSV, TSV or their like. None if there is nothing in it."""
    if hint := re.match(r'"?sep=(.)"?\n', text):  # Excel's way to name the delimiter
        delimiter, text = hint[1], text[hint.end() - 1 :]
    else:
        delimiter = find_delimiter(text) or ","
    return find_header(None, source, _split(text, delimiter, source))


def find_delimiter(text: str) -> str | None:
    """The delimiter that splits most of the first lines, and most evenly. csv.Sniffer is misled by a title."""

    def fit(delimiter: str) -> tuple[int, int, int]:
        reader = csv.reader(io.StringIO(text[:100_000].lstrip()), delimiter=delimiter, skipinitialspace=True)
        widths = Counter(len(cells) for cells in islice(reader, SAMPLE) if len(cells) > 1)
        width, lines = widths.most_common(1)[0] if widths else (0, 0)
        return widths.total(), lines, width

    best = max(DELIMITERS, key=fit)
    return best if fit(best)[0] else None


def find_header(name: str | None, source: str, lines: Iterable[Line]) -> Sheet | None:
    """Skip empty lines and titles, and take the next line as the header. None if there is no such line."""
    trimmed = ((number, list(map(str.strip, cells))) for number, cells in lines)
    filled = (line for line in trimmed if any(line[1]))
    sample = list(islice(filled, SAMPLE))
    if not sample:
        return None
    at = next(index for index in range(len(sample)) if not _is_title(sample[index], sample[index + 1 :]))
    header = [" ".join(cell.split()) for cell in sample[at][1]]
    if any(header[MAX_COLUMNS:]):
        raise TooLargeError(f"{source} has more than {MAX_COLUMNS:,} columns. Leave out those that are not used.")
    titles = [" ".join(filter(None, cells)) for _, cells in sample[:at]]
    return Sheet(name, source, header[:MAX_COLUMNS], _body(chain(sample[at + 1 :], filled), header, source), titles)


def take_footer(lines: list[Line]) -> list[Line]:
    """Remove the sums and remarks that stand below a table's rows, and return them."""
    footer: list[Line] = []
    usual = median_low([sum(map(bool, cells)) for _, cells in lines[:SAMPLE]] or [0])
    while len(lines) > 1:
        number, cells = lines[-1]
        words = [cell for cell in cells if cell]
        is_sum = len(words) < usual and _SUM.fullmatch(words[0])
        # A row that is only a name is no remark, unless it stands apart from the rest.
        is_remark = len(words) == 1 < usual and ((number > lines[-2][0] + 1 and _is_dense(lines)) or words == ["```"])
        if not (is_sum or is_remark):
            break
        footer.insert(0, lines.pop())
    return footer


def _is_dense(lines: list[Line]) -> bool:
    """Whether rows follow one another with no empty line between them."""
    return len(lines) > 2 and lines[1][0] == lines[0][0] + 1


def _is_title(line: Line, below: list[Line]) -> bool:
    """A title is narrower than the table, and either far narrower, set apart, or a "Label:" with its value."""
    if not below:
        return False
    number, cells = line
    words = [cell for cell in cells if cell]
    widths = [sum(map(bool, cells)) for _, cells in below]
    if len(words) == 1:
        return max(widths) > 1
    # A header may have an empty first cell, over the row numbers, in a file with an empty line after every line.
    set_apart = (below[0][0] > number + 1 and bool(cells[0])) or words[0].endswith(":")
    return len(words) < widths[0] and (set_apart or 2 * len(words) <= median_low(widths))


def _body(lines: Iterable[Line], header: list[str], source: str) -> Iterator[Line]:
    width = min(len(header), MAX_COLUMNS)
    for number, cells in lines:
        if any(cells[width:]):
            extra = next(filter(None, cells[width:]))
            raise InputError(
                f'{source}, line {number}: "{extra[:40]}" lies beyond the header\'s {width} columns. '
                "Give that column a header, or put quotes around a value that holds the delimiter."
            )
        if cells != header:  # files joined end to end repeat it
            yield number, cells[:width]


def _split(text: str, delimiter: str, source: str) -> Iterator[Line]:
    lines = [*io.StringIO(text), "\n"]  # so that a quote left open on the last line spans lines too
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            if reader.line_num > done + 1:
                # Stray spaces after a quote are forgiven, but not a quote that swallows the lines below it.
                record = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', "".join(lines[done : reader.line_num]))
                next(csv.reader([record], delimiter=delimiter, skipinitialspace=True, strict=True))
            yield done + 1, cells
            done = reader.line_num
    except csv.Error as error:
        raise InputError(
            f'{source}, line {done + 1}: a quote (") opens a cell and does not close it, or the cell is too long '
            f"({error}). Close the quote, or remove it."
        ) from error
