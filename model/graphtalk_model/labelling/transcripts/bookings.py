"""Finds the bookings in transcripts, and the details that they take."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from graphtalk.dialogue.reply import Status
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.text.english import FUNCTION_WORDS, plural, singular
from graphtalk_model.labelling.transcripts import cues
from graphtalk_model.labelling.transcripts.names import FEWEST_USES
from graphtalk_model.labelling.transcripts.reading import Chat, Exchange, Message, has_value

DATE, END_DATE, TIME = "date", "end_date", "time"

_COURTESY = cues.cue(r"(?:else|more|help|assist\w*|do it|for (?:you|me))(?: \w+){0,4} today")
_CONTACT = {
    "name": cues.cue(r"(?:your|what|which|whose|a) (?:full |first |last )?name"),
    "phone": cues.cue(r"(?:your|a) (?:(?:phone|mobile|contact|telephone)(?: number)?|number)"),
    "email": cues.cue(r"(?:your|an) e-?mail"),
}
_WHEN = cues.cue(r"when|what (?:day|date|time)")
_USUAL_HOUR = 8
_LATEST_FIRST_HOUR = 11


def days(message: Message) -> list[int]:
    """Where a message gives a day. "Anything else today?" gives none."""
    is_parting = cues.LEAVE.search(message.lower) or _COURTESY.search(message.lower)
    return [at for at, _ in message.mentions("weekday") if not (is_parting and message.word(at) == "today")]


def states_details(exchange: Exchange) -> bool:
    """Whether a reply gives a day or a time that is not a cell of the row."""
    reply = exchange.reply
    stated = [reply.units[at].links for at in [*days(reply), *(at for at, _ in reply.mentions("time"))]]
    return any(
        not any(has_value(c, exchange.row, links[c.kind]) for c in exchange.table.columns if c.kind in links)
        for links in stated
    )


def gives_a_day_or_time(message: Message) -> bool:
    return bool(days(message) or any(message.mentions("time")))


def asked_detail(exchange: Exchange) -> Column | None:
    """The first detail of a booking that a reply asks for, unless it reads some back."""
    questions = exchange.reply.questions()
    if states_details(exchange):
        return None
    details = exchange.table.details
    named = [column for column in details if any(part.naming(column) is not None for part in questions)]
    timed = [column for column in details if column.kind != "number" and any(_WHEN.search(q.lower) for q in questions)]
    return next(iter(named + timed), None)


def speaks_of_booking(message: Message) -> bool:
    return bool(cues.BOOK.search(message.lower) or cues.VISIT.search(message.lower))


def verdict(reply: Message) -> Status | None:
    """Words of success outrank an apology in the same message."""
    claims = [part.lower for part in reply.sentences() if not part.text.endswith("?")]
    if any(cues.SUCCESS.search(claim) and not cues.FAILURE.search(claim) for claim in claims):
        return "confirmed"
    return "refused" if cues.FAILURE.search(reply.lower) else None


def booking_in(chat: Chat, table: TableSchema) -> list[Exchange]:
    """The exchanges from the first word of a booking to its end, if one was made or agreed to.

    A user agrees to one by approving the day or time that the assistant has stated, without changing it.
    """
    own = [exchange for exchange in chat if exchange.table.name == table.name and exchange.row]
    start = next((at for at, e in enumerate(own) if speaks_of_booking(e.user) or speaks_of_booking(e.reply)), len(own))
    for end in range(len(own) - 1, start - 1, -1):
        user = own[end].user
        is_unchanged = not (gives_a_day_or_time(user) or cues.NO.match(user.lower))
        agrees = is_unchanged and (cues.YES.match(user.lower) or cues.APPROVE.search(user.lower))
        is_done = verdict(own[end].reply) == "confirmed" and cues.BOOK.search(own[end].reply.lower)
        if is_done or (agrees and end > start and states_details(own[end - 1])):
            return own[start : end + 1]
    return []


def infer_details(table: TableSchema, chats: Sequence[Chat]) -> tuple[Column, ...]:
    """What at least half of the bookings give. Nothing, where there are too few to tell."""
    bookings = [found for chat in chats if (found := booking_in(chat, table))]
    given = Counter(name for booking in bookings for name in dict.fromkeys(_details_in(booking, table)))
    usual = [name for name, count in given.items() if count >= _usual(len(bookings), len(chats))]
    times = [time for booking in bookings for exchange in booking for _, time in exchange.reply.mentions("time")]
    hours = sorted(int(time[:2]) for time in times if len(time) == len("00:00"))
    earliest = min(hours[len(hours) // 50], _LATEST_FIRST_HOUR) if hours else _USUAL_HOUR
    return details_named(usual, table, earliest)


def contact_details(table: TableSchema, chats: Sequence[Chat]) -> list[str]:
    """Those of `name`, `phone` and `email` that the staff ask for in at least half of the bookings."""
    bookings = [found for chat in chats if (found := booking_in(chat, table))]
    questions = [
        " ".join(part.lower for exchange in booking for part in exchange.reply.questions()) for booking in bookings
    ]
    asked = {name: sum(bool(cue.search(text)) for text in questions) for name, cue in _CONTACT.items()}
    return [name for name, count in asked.items() if count >= _usual(len(bookings), len(chats))]


def _usual(bookings: int, chats: int) -> float:
    """Among a handful of dialogues, one booking is evidence enough."""
    return max(min(FEWEST_USES, 1 + chats // 10), bookings / 2)


def details_named(names: Collection[str], table: TableSchema, earliest_hour: int = _USUAL_HOUR) -> tuple[Column, ...]:
    """Any name but `date`, `end_date` and `time` is of something that is counted, such as `people`."""
    details = []
    for name in [*sorted(set(names) - {DATE, END_DATE, TIME}), *(n for n in (DATE, END_DATE, TIME) if n in names)]:
        own = f"booking_{name}" if any(column.name == name for column in table.columns) else name
        if name == TIME:
            details.append(Column(own, "time", needed=own, labels=("time",), earliest_hour=earliest_hour))
        elif name in (DATE, END_DATE):
            details.append(Column(own, "date", needed=own, labels=("day", "date") if name == DATE else ("last day",)))
        else:
            labels = (f"number of {name}", *cues.COUNTS.get(name, (name, singular(name))))
            details.append(Column(own, "number", needed=own, labels=labels))
    return tuple(details)


def _details_in(booking: Sequence[Exchange], table: TableSchema) -> Iterator[str]:
    kinds = {column.kind for column in table.columns}
    for exchange in booking:
        for message in (exchange.user, *([] if exchange.offered else [exchange.reply])):
            dates = {message.units[at].word for at in days(message)} if "weekday" not in kinds else set()
            yield from [DATE, END_DATE][: len(dates)]
            if "time" not in kinds and any(message.mentions("time")):
                yield TIME
            for at, value in message.mentions("number"):
                if value.isdecimal() and not message.counted(at, table.columns) and (name := _counted(message, at)):
                    yield name


def _counted(message: Message, at: int) -> str:
    unit, pair = message.following(at)
    for name, units in cues.COUNTS.items():
        if unit in units or pair in units:
            return name
    if unit.isalpha() and unit not in FUNCTION_WORDS:
        return plural(singular(unit)) if message.word(at) != "one" else ""
    return "people" if message.word(at - 1) == "for" else ""
