"""Infers a column's kind from its header and its cells."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import islice

from graphtalk.kb.cell_values import is_nothing, read_clock, read_day, read_flag, split_items
from graphtalk.kb.headers import Header, read_header
from graphtalk.kb.hours import read_hours
from graphtalk.kb.labels import complete_label
from graphtalk.kb.quantities import ELAPSED, dimension, find_unit, read_quantity
from graphtalk.kb.scales import find_levels
from graphtalk.kb.schema import Column, Kind
from graphtalk.text.english import word_set

Counts = Mapping[str, int]
"""By distinct cell, how many rows have it."""

_SAMPLE = 200
_MOST = 0.75  # of a column's cells must be of a kind; the rest are odd cells, such as "POA"
_CONTACT_WORDS = word_set(
    "phone telephone mobile fax email e-mail website url address postcode zip postal extension whatsapp"
)
_CONTACT = re.compile(
    r"[^\s@]+@\S+\.\w+|(?:https?://|www\.)\S+|(?=(?:\D*\d){7})(?:[+(0][\d ().-]+|\d{3}[-.](?:\d{3}[-.])?\d{4})"
    r"|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}"
)
_FLAG_HEADER = re.compile(r"(?i)^(?:is|has|can|if)[ _]|\?$|[ _](?:yn|flag|ok|allowed|available|included|friendly)$")
_COUNT_WORDS = word_set(
    "number count total points wins losses draws drawn lost won goals gold silver bronze games played tries byes "
    "poles rank round changes stops beds bedrooms bathrooms rooms seats left stock quantity id age price fee cost"
)
_HOURS_WORDS = frozenset(("hours", "open", "opening", "times", "time", "schedule", "availability", "shift"))
_LENGTH = re.compile(
    r"\b(?:duration|length|runtime|playtime|lasts|takes|pace|elapsed)\b"
    r"|\b(?:run|running|travel|journey|trip|drive|driving|walk|walking|cook|cooking|prep|lap|total|wait|play) time"
)
_SCORE = re.compile(r"\d+ ?[-–] ?\d+(?: ?\([^()]*\))? ?, ?\d+ ?[-–] ?\d+|\d+ ?/ ?\d+$")
"""A match's sets, or a fraction: one value, for all its commas and strokes."""
_PROSE_WORDS = frozenset(("description", "summary", "comment", "comments", "bio", "about", "title", "name", "details"))
_PAIR_WORDS = frozenset(
    ("date", "score", "location", "city", "hometown", "venue", "place", "town", "site", "birthplace")
)


def infer_column(name: str, counts: Counts, kind: Kind | None = None) -> Column:
    """`kind` is given where the configuration sets it."""
    header = read_header(name)
    if len(counts) > _SAMPLE:
        counts = dict(islice(counts.items(), 0, None, len(counts) // _SAMPLE))
    kind = kind or _infer_kind(name, header, counts)
    unit = ""
    if kind is Kind.QUANTITY:
        unit = _elapsed_unit(name, header, counts) or _common_unit(counts)[0] or header.unit
    levels = find_levels(name, counts) or tuple(counts) if kind is Kind.SCALE else ()
    return Column(
        name=name, kind=kind, label=complete_label(header.label, kind, unit, counts), unit=unit, levels=levels
    )


def _infer_kind(name: str, header: Header, counts: Counts) -> Kind:
    if not counts:
        return Kind.TEXT
    if _is_flag(name, header, counts):
        return Kind.FLAG
    if find_levels(name, counts):
        return Kind.SCALE
    counts = {cell: count for cell, count in counts.items() if not is_nothing(cell)} or counts
    if _mostly(counts, read_day):
        return Kind.DATE
    if _is_contact(header, counts):
        return Kind.CONTACT
    if _is_elapsed(header, counts):
        return Kind.QUANTITY
    if _mostly(counts, read_clock):
        return Kind.TIME
    if _is_hours(header, counts):
        return Kind.HOURS
    if _common_unit(counts)[1] and not _has_leading_zeros(counts):
        return Kind.QUANTITY
    return Kind.LIST if _is_list(header, counts) else Kind.TEXT


def _mostly(counts: Counts, read: Callable[[str], object]) -> bool:
    allowed = sum(counts.values()) * (1 - _MOST)
    for cell, count in counts.items():
        allowed -= count if read(cell) is None else 0
        if allowed < 0:
            return False
    return True


def _is_flag(name: str, header: Header, counts: Counts) -> bool:
    if not _mostly(counts, read_flag):
        return False
    cells = {cell.lower() for cell in counts}
    if cells & {"0", "1"}:
        counted = _COUNT_WORDS.intersection(header.words) or header.unit or name.lower().endswith("s")
        return cells <= {"0", "1"} and bool(_FLAG_HEADER.search(name) or (len(cells) == 2 and not counted))
    if cells & {"t", "f"}:
        return cells <= {"t", "f"} and "t" in cells
    return bool(cells - {"none"}) and (len(cells) <= 3 or "none" not in cells)


def _is_contact(header: Header, counts: Counts) -> bool:
    words = header.words[:-1] if header.words[-1] in ("number", "code") and len(header.words) > 1 else header.words
    if words[-1] in _CONTACT_WORDS and _mostly(counts, re.compile(r"\d{3}|@|\.\w|^\d+\w? |\d\w\w$").search):
        return True
    if words[-1] == "address":
        return True
    return _mostly(counts, _CONTACT.fullmatch) and not _mostly(counts, re.compile(r"0[. ]\d+").fullmatch)


def _is_elapsed(header: Header, counts: Counts) -> bool:
    """ "1:30" is a length of time under a header that says so, or among cells that no clock shows, such as "47:05"."""
    if not _mostly(counts, ELAPSED.fullmatch):
        return False
    return bool(header.unit in ("h", "min") or _LENGTH.search(header.label)) or not _mostly(counts, read_clock)


def _elapsed_unit(name: str, header: Header, counts: Counts) -> str:
    """The unit of what stands before the colon. Songs and races are timed to the second; films and trips are not."""
    found = [match for cell in counts if (match := ELAPSED.fullmatch(cell))]
    if len(found) * 2 <= len(counts):
        return ""
    if any(match[3] for match in found) or re.search(r"(?i)h:mm", name):
        return "h"
    if header.unit in ("h", "min"):
        return header.unit
    exact = sum(int(match[1]) >= 3 and float(match[2]) % 5 > 0 for match in found) * 2 > len(found)
    timed = any("." in match[2] or int(match[1]) > 24 for match in found) or re.search(r"(?i)m:ss", name)
    return "min" if exact or timed else "h"


def _is_hours(header: Header, counts: Counts) -> bool:
    """Scores ("3 - 1") and lengths ("24 hours") read as hours too, so those need a header that says so."""
    sign = re.compile(r"(?i)[a-z]{3}(?<!hou)(?<!our)(?<!urs)(?<!hrs)|\d ?[ap]m|\d:\d\d|24/7")
    signed = _HOURS_WORDS.intersection(header.words) and any("-" in cell for cell in counts)
    return _mostly(counts, read_hours) and bool(
        signed or any(sign.search(cell) and read_hours(cell) for cell in counts)
    )


def _has_leading_zeros(counts: Counts) -> bool:
    return sum(cell[0] == "0" and len(cell) > 2 and cell.isdigit() for cell in counts) * 4 > len(counts)


def _common_unit(counts: Counts) -> tuple[str, bool]:
    """The commonest unit, and whether enough cells are numbers that it can measure."""
    units: Counter[str] = Counter()
    odd = 0
    for cell, count in counts.items():
        if quantity := read_quantity(cell):
            units[quantity.unit] += count
        else:
            odd += 1
    bare = units.pop("", 0)
    unit = units.most_common(1)[0][0] if units else ""
    alike = sum(count for other, count in units.items() if dimension(other) == dimension(unit))
    if not find_unit(unit) and (alike <= bare or len(unit) < 2):
        unit, alike = "", 0
    share = (bare + alike) / max(sum(counts.values()), 1)
    figures = sum(any(map(str.isdigit, cell)) or "★" in cell for cell in counts)
    return unit, figures > 0 and (share >= _MOST or (share >= 0.5 and odd in (1, 2) and figures > odd + 1))


def _is_list(header: Header, counts: Counts) -> bool:
    if header.words[-1] in _PROSE_WORDS or not any(re.search(r"[,;|/]", cell) for cell in counts):
        return False
    lists = [split_items(cell) for cell in counts]
    several = [items for items in lists if len(items) > 1]
    items = Counter(item.lower() for found in lists for item in found)
    if not several or sum(len(item.split()) > 4 or item.endswith(".") for item in items) * 5 > len(items):
        return False
    if sum(bool(_SCORE.match(cell)) for cell in counts) * 2 > len(counts) and not header.words[-1].endswith("s"):
        return False
    firsts = {found[0].lower() for found in several}
    lasts = {found[-1].lower() for found in several}
    # "Austin, Texas" and "Smith, John" are pairs whose parts never change places or stand alone.
    mixed = firsts & lasts or any(len(found) == 1 and found[0].lower() in firsts | lasts for found in lists)
    if _PAIR_WORDS.intersection(header.words) and not mixed:
        return False
    plural = header.words[-1].endswith("s") or header.words[-1] in ("for", "with")
    repeats = max(items.values()) > 1 and len(several) * 5 >= len(lists)
    return bool(mixed or repeats or plural or any(len(found) > 2 for found in several))
