"""WhatsApp's exported chats, from Android or an iPhone, in any locale."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from graphtalk.kb.cells import tidy
from graphtalk_model.corpora.chats.messages import Chat, Message, warn
from graphtalk_model.corpora.chats.speakers import count_partners, side_of_label

_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_OWN = "\u200e"
"""An iPhone puts this mark before the app's own words, in every language."""
_HEADERS = (re.compile(r"\W{0,3}?\[([^\]]{10,50})\]:?\s(.*)"), re.compile(r"\W{0,3}?(\d.{9,49}?)\s[-–]\s(.*)"))
_DATE = re.compile(r"(\d{1,4})[./-]\s?(\d\d?)[./-]\s?(\d{1,4})")
_CLOCK = re.compile(r"\D{0,15}\d\d?(?:[:.]|\s?h\s?)\d\d(?:[:.]\d\d)?\D{0,20}")
_SENDER = re.compile(r'([^:"“„«]{1,80}|[^:"]{0,30}"[^:"]{1,30}"[^:"]{0,30}):(?:\s(.*))?')
_FILE = r"\S.*\.(?:jpe?g|png|webp|gif|mp[34]|m4a|opus|aac|mov|pdf|vcf|docx?|xlsx?|pptx?|csv|txt|zip)"
_NO_TEXT = re.compile(
    rf"""<[^<>]+> | null | {_FILE}\s\([^()\d]+\) | \S+(?:\s\S+)?:\shttps://maps\.google\.\S+
    | (?:image|video|audio|sticker|gif|document|contact\ card)\ omitted | missed\ (?:voice|video)\ call
    | live\ location\ shared | waiting\ for\ this\ message | messages\ and\ calls\ are\ end-to-end\ encrypted.*
    | (?:this\ message\ was\ deleted | you\ deleted\ this\ message
      | se\ eliminó\ este\ mensaje | eliminaste\ este\ mensaje | mensagem\ apagada | esta\ mensagem\ foi\ apagada
      | diese\ nachricht\ wurde\ gelöscht | du\ hast\ diese\ nachricht\ gelöscht
      | ce\ message\ a\ été\ supprimé | vous\ avez\ supprimé\ ce\ message)\.?""",
    re.VERBOSE | re.IGNORECASE,
)
_EDITED = re.compile(r"\s*<[^<>@\d]+\s[^<>@\d]+>$")
_QUIET_DAYS = 2
"""A customer who writes this long after the last answer begins another dialogue."""


class Export(NamedTuple):
    source: str
    messages: list[Message]
    dates: list[tuple[int, ...]]
    """Of each message, the three numbers as they are written."""


def is_whatsapp(text: str) -> bool:
    return _header_style(text) is not None


def read_export(text: str, source: str) -> Export:
    """Leaves out the app's notices, media and deleted messages."""
    style = _header_style(text)
    entries: list[tuple[int, tuple[int, ...], list[str]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if style and (header := _header(line, style)):
            entries.append((number, header[0], [header[1]]))
        elif entries:
            entries[-1][2].append(line)
    export = Export(source, [], [])
    for number, day, (first, *rest) in entries:
        if (sent := _SENDER.fullmatch(first)) and (said := _text(sent[2] or "", rest, style is _HEADERS[0])):
            export.messages.append(Message(f"{source}, line {number}", _plain(sent[1]).lstrip("~ "), said))
            export.dates.append(day)
    return export


def read_exports(exports: Sequence[Export]) -> list[Chat]:
    """The exports are read together, since the business is the one name that they share."""
    casts = [list(dict.fromkeys(message.speaker for message in export.messages)) for export in exports]
    partners = count_partners(cast for cast in casts if len(cast) == 2)
    chats: list[Chat] = []
    for export, cast in zip(exports, casts, strict=True):
        if len(cast) > 2:
            warn(f"{export.source} is a group's chat, in which it is not clear who is staff. It was left out.")
        elif len(cast) == 2:
            chats += _dialogues(export, _customer(export.source, cast, partners))
    return chats


def _customer(source: str, cast: Sequence[str], partners: dict[str, int]) -> str:
    first, second = cast
    sides = side_of_label(first), side_of_label(second)
    if sides[0] != sides[1]:
        return first if sides[0] == "user" or sides[1] == "assistant" else second
    if partners[first] != partners[second]:
        return min(cast, key=partners.__getitem__)
    # The file is named after the other party, and it is the business that exports it.
    title = " ".join(re.split(r"[/\\]", _plain(source))[-2:])
    named = [name for name in cast if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", title)]
    customer, reason = (named[0], "the file's name") if len(named) == 1 else (first, "who wrote first")
    staff = second if customer == first else first
    warn(
        f'{source}: "{customer}" was taken for the customer and "{staff}" for staff, going by {reason}. '
        "To be sure, give a folder of several customers' chats, or replace the business's name with \"Staff\"."
    )
    return customer


def _dialogues(export: Export, customer: str) -> Iterator[Chat]:
    name = re.split(r"[/\\]", export.source.removesuffix("/_chat.txt"))[-1].rpartition(".")[0] or export.source
    messages: list[Message] = []
    for message, gap in zip(export.messages, _gaps(export.dates), strict=True):
        role = "user" if message.speaker == customer else "assistant"
        if gap >= _QUIET_DAYS and role == "user" and messages and messages[-1].speaker != role:
            yield Chat(name, messages)
            messages = []
        messages.append(message._replace(speaker=role))
    yield Chat(name, messages)


def _gaps(dates: Sequence[tuple[int, ...]]) -> list[int]:
    """The days before each message, in the order of day, month and year that runs forwards and takes least time."""
    readings = []
    for year, month, day in ((2, 1, 0), (2, 0, 1), (0, 1, 2)):
        with suppress(ValueError):
            days = [date(2000 + each[year] % 100, each[month], each[day]).toordinal() for each in dates]
            if days == sorted(days):
                readings.append([0, *(after - before for before, after in pairwise(days))])
    return min(readings, key=sum, default=[0] * len(dates))


def _header_style(text: str) -> re.Pattern[str] | None:
    """That of the file's first message. Lines in the other style were pasted into a message."""
    lines = text.lstrip()[:2000].split("\n")[:5]
    return next((style for line in lines for style in _HEADERS if _header(line, style)), None)


def _header(line: str, style: re.Pattern[str]) -> tuple[tuple[int, ...], str] | None:
    """The date, and what follows the time."""
    if found := style.fullmatch(line):
        stamp = _plain(found[1])
        for day in (_DATE.match(stamp), _DATE.search(stamp.rpartition(" ")[2])):  # the date comes first or last
            if day and _CLOCK.fullmatch(stamp.replace(day[0], "", 1)):
                return tuple(map(int, day.groups())), found[2]
    return None


def _text(first: str, rest: Sequence[str], is_iphone: bool) -> str:
    """A caption stays, without its picture."""
    if is_iphone:
        if first.startswith(_OWN) or re.match(rf"{_FILE}\s(?:•\s)?{_OWN}", first):  # a notice, or a document
            return ""
        first, *rest = (re.sub(rf"{_OWN}(?:<[^<>]*>|[^\W\d][\w ]{{1,30}}$)", "", line) for line in (first, *rest))
    if first.strip() == "POLL:":
        return ""
    return _EDITED.sub("", _plain(" ".join(rest if _NO_TEXT.fullmatch(_plain(first)) else (first, *rest))))


def _plain(text: str) -> str:
    return tidy(_MARKS.sub("", text))
