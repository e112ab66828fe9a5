"""A grid of text under a header, from a delimited file or a workbook. KBs and transcripts both come this way."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from graphtalk.errors import InputError, TooLargeError
from graphtalk.kb.header_lines import Line, filled, join_header, locate_header, reads_as_row

MAX_COLUMNS = 1000
DELIMITERS = "\t;,|"
SAMPLE = 50
"""The delimiter and the header are found in this many lines."""

_MOST_NOTES = 20
_MOST_DELIMITERS = 2**17  # in one row, which the csv module splits whole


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
    header_line: int
    """The number of the header's last line."""
    notes: list[str] = field(default_factory=list)
    """What was left out or is in doubt. It is whole once `lines` has been read."""

    def note(self, line: Line, remark: str) -> None:
        if len(self.notes) < _MOST_NOTES:
            self.notes.append(f"{self.source}, line {line[0]}: {quote(line[1])} {remark}")


def quote(cells: Sequence[str]) -> str:
    return f'"{" ".join(" ".join(cells)[:1000].split())[:80]}"'


def name_lines(numbers: Sequence[int]) -> str:
    """As in "line 4", or "lines 4, 5, 6, 7, 9 and 12 more"."""
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"line{'s' if len(numbers) > 1 else ''} {', '.join(map(str, numbers[:5]))}{more}"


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
    rest = (line for line in trimmed if any(line[1]))
    sample = list(islice(rest, SAMPLE))
    if not sample:
        return None
    if any(any(cells[MAX_COLUMNS:]) for _, cells in sample):
        raise _too_wide(source)
    sample = [(number, cells[:MAX_COLUMNS]) for number, cells in sample]
    at = locate_header(sample)
    joined = join_header(sample[at][1], sample[at + 1][1], sample[at + 2 :]) if at + 1 < len(sample) else None
    end = at + (2 if joined else 1)
    header = [" ".join(cell.split()) for cell in joined or sample[at][1]]
    sheet = Sheet(name, source, header, iter(()), sample[end - 1][0])
    sheet.notes.extend(f"{source}: {quote(cells)} was taken for a title, and left out." for _, cells in sample[:at])
    if joined:
        sheet.note(sample[at + 1], "was taken for a second line of the header, and joined to the first.")
    elif reads_as_row(header, sample[end:]):
        sheet.note(sample[at], "was taken for the header, though it looks like a row. If it is, add a header.")
    return replace(sheet, lines=_body(chain(sample[end:], rest), sheet, sample[:at], sample[at:end]))


def _body(lines: Iterable[Line], sheet: Sheet, titles: Sequence[Line], headers: Sequence[Line]) -> Iterator[Line]:
    """Printed pages, and files joined end to end, repeat the header and often a title above it."""
    width = len(sheet.header)
    repeats = [_words(cells) for _, cells in headers]
    openings = {words[0] for words in repeats}
    title_openings = tuple(_words(cells)[0] for _, cells in titles)
    held: list[Line] = []  # a title, if the header follows
    previous = sheet.header_line
    for number, cells in lines:
        if any(cells[width:]):
            extra = next(filter(None, cells[width:]))
            raise InputError(
                f'{sheet.source}, line {number}: "{extra[:40]}" lies beyond the header\'s {width} columns. '
                "Give that column a header, or put quotes around a value that holds the delimiter."
            )
        line, opening = (number, cells[:width]), _words([cells[0] or filled(cells)[0]])[0]
        if opening in openings and _words(cells) in repeats and _is_aligned(cells, headers):
            for title in held:
                sheet.note(title, "stands above a repeated header, and was left out. The rows below it were read.")
            held.clear()
        elif len(held) < SAMPLE and (
            (opening.startswith(title_openings) and any(_words(cells) == _words(title) for _, title in titles))
            or ((held or number > previous + 1 or opening.startswith(title_openings)) and _is_narrow(cells, width))
        ):
            held.append(line)
        else:
            yield from held
            held.clear()
            yield line
        previous = number
    yield from held


def _too_wide(source: str) -> TooLargeError:
    return TooLargeError(f"{source} has more than {MAX_COLUMNS:,} columns. Leave out those that are not used.")


def _words(cells: Sequence[str]) -> list[str]:
    return [" ".join(cell.casefold().split()) for cell in cells if cell]


def _is_aligned(cells: Sequence[str], headers: Sequence[Line]) -> bool:
    places = [[position for position, cell in enumerate(line) if cell] for line in (cells, *dict(headers).values())]
    return places[0] in places[1:]


def _is_narrow(cells: Sequence[str], width: int) -> bool:
    return len(filled(cells)) <= max(width // 3, 1) < width


def _split(text: str, delimiter: str, source: str) -> Iterator[Line]:
    record: list[str] = []

    def lines() -> Iterator[str]:
        delimiters = 0
        for line in chain(io.StringIO(text), ["\n"]):  # so that a quote left open on the last line spans lines too
            delimiters = line.count(delimiter) + (delimiters if record else 0)
            if delimiters > _MOST_DELIMITERS:
                raise _too_wide(source)
            record.append(line)
            yield line

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            if len(record) > 1:
                # Stray spaces after a quote are forgiven, but not a quote that swallows the lines below it.
                whole = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', "".join(record))
                next(csv.reader([whole], delimiter=delimiter, skipinitialspace=True, strict=True))
            if cells:
                yield done + 1, cells
            done = reader.line_num
            record.clear()
    except csv.Error as error:
        raise InputError(
            f'{source}, line {done + 1}: a quote (") opens a cell and does not close it, or the cell is too long '
            f"({error}). Close the quote, or remove it."
        ) from error
