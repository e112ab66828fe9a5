"""Turns labelled exchanges into the reader's examples, in the state that the staff's last message left."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from graphtalk.dialogue.context import Context, Phase
from graphtalk.kb.catalog import Catalog
from graphtalk.nlu.decoding import Decision
from graphtalk.nlu.labels import CONDITIONS, DETAILS, Intent, Mark, Role
from graphtalk.seq2seq.schema import Column
from graphtalk.seq2seq.state import REFERENCE
from graphtalk_model.labelling.example import Example, Span
from graphtalk_model.labelling.transcripts import bookings, cues
from graphtalk_model.labelling.transcripts.corrections import sheets_of
from graphtalk_model.labelling.transcripts.labelling import Labelled
from graphtalk_model.labelling.transcripts.reading import Exchange
from graphtalk_model.labelling.transcripts.study import Study

_SMALL_TALK = {
    "greet": (Intent.GREET,),
    "thank": (Intent.THANKS, Intent.BYE, Intent.AGREE),
    "leave": (Intent.BYE, Intent.THANKS, Intent.DECLINE),
    "decline": (Intent.DECLINE, Intent.THANKS, Intent.BYE),
}
_BOUNDS = {"is": Role.IS, "min": Role.MIN, "max": Role.MAX}
_MARKS = {"yes": Mark.YES, "no": Mark.NO, "any": Mark.DROP}
_DETAILS = {bookings.DATE: Role.DATE, bookings.END_DATE: Role.UNTIL, bookings.TIME: Role.TIME, "nights": Role.NIGHTS}
_SEARCHES = (Intent.FIND, Intent.LIST)
_BEYOND_THE_LABELS = {
    *(Intent.COUNT, Intent.VALUES, Intent.COMPARE, Intent.AVERAGE, Intent.TOTAL, Intent.EXTREMES),
    *(Intent.CHANGE, Intent.CANCEL, Intent.AVAILABILITY, Intent.RECALL, Intent.RESET, Intent.HANDOFF),
}


def examples(study: Study, catalog: Catalog) -> Iterator[Example]:
    """Those of the training split, under the names that `catalog` gives the tables and their columns."""
    sheets = sheets_of(catalog, study.kb)
    for dialogue in study.labelled["train"]:
        filtered: dict[str, dict[str, None]] = {}
        has_booking = False
        for earlier, labelled in zip([None, *dialogue], dialogue, strict=False):
            exchange = labelled.exchange
            index = study.reader.catalog.tables[exchange.table.name]
            sheet = sheets[index.source]
            names = {name: sheet.columns[header].name for name, header in index.headers.items()}
            table, context = sheet.schema.name, Context()
            if earlier:
                phase, asked = _left_open(earlier.exchange, names)
                has_booking |= phase is Phase.BOOKED
                held = tuple(filtered.get(table, ()))
                context = Context(phase=phase, table=table, filtered=held, asked=asked, has_booking=has_booking)
            example = _example(labelled, Example("", Intent.FIND, study.kb, table, context), names)
            if example:
                yield example
            searched = (names[want.column.name] for want in labelled.given if want.column.searched)
            filtered.setdefault(table, {}).update(dict.fromkeys(searched))


def reconciled(example: Example, decision: Decision) -> Example | None:
    """`example`, less whatever would unteach the reader something that transcripts cannot show.

    `decision` is the untuned reader's. It knows better where a date or a name begins and ends, and it knows orders,
    negations, counts and cancellations, which are never labelled.
    """
    if decision.intent in _BEYOND_THE_LABELS and decision.intent not in (example.intent, *example.also):
        return None
    spans = list(example.spans)
    is_whole = all(mark in (Mark.YES, Mark.NO) or column in example.marks for column, mark in decision.marks.items())
    for mention in decision.mentions:
        under = [span for span in spans if span.start < mention.end and mention.start < span.end]
        if mention.role in DETAILS and all(span.role is mention.role for span in under):
            spans = [*(span for span in spans if span not in under), Span(mention.start, mention.end, mention.role)]
        elif under and mention.role in CONDITIONS and mention.role is not Role.IS:
            is_whole &= all(span.role is mention.role for span in under)
        elif not under:
            # The staff acted without a wish that no column holds, and without the "repair" of "book a repair".
            is_booked = example.intent is Intent.BOOK and example.text[: mention.start].endswith((" a ", " an "))
            is_whole &= is_booked or (mention.role is Role.IS and mention.column is None)
    return replace(example, spans=tuple(spans), has_spans=example.has_spans and is_whole)


def _left_open(exchange: Exchange, names: Mapping[str, str]) -> tuple[Phase, str | None]:
    questions = exchange.reply.questions()
    if exchange.row and exchange.table.details:
        if bookings.verdict(exchange.reply) == "confirmed":
            return Phase.BOOKED, None
        if detail := bookings.asked_detail(exchange):
            role = _role(detail)
            return Phase.COLLECTING, str(Role.NIGHTS if role is Role.UNTIL else role)
        if bookings.states_details(exchange) or any(map(bookings.speaks_of_booking, questions)):
            return Phase.PROPOSED, None
    if exchange.row:
        return Phase.SHOWN, None
    searched = [column for column in exchange.table.columns if column.searched]
    asked = [column for column in searched if any(part.naming(column) is not None for part in questions)]
    asked += [column for column in searched if column.needed and questions]
    return (Phase.NARROWING, names[asked[0].name]) if asked else (Phase.START, None)


def _role(detail: Column) -> Role:
    return _DETAILS.get(detail.name.removeprefix("booking_"), Role.PEOPLE)


def _example(labelled: Labelled, blank: Example, names: Mapping[str, str]) -> Example | None:
    exchange, turn, given = labelled
    user, table = exchange.user, exchange.table
    if turn.move == "unclear" or not user.units:
        return None
    spans = []
    for want in (want for want in given if want.op in _BOUNDS):
        place = user.units[want.at].start, user.units[want.at].end
        if want.column in table.details:
            spans.append(Span(*place, _role(want.column)))
        elif want.column.name == table.key:
            spans.append(Span(*place, Role.ROW))
        else:
            spans.append(Span(*place, _BOUNDS[want.op], names[want.column.name], want.value))
    edits = [edit for request in turn.requests for edit in request.edits]
    flags = {column.name for column in table.columns if column.kind == "flag"}
    questions = [edit.name for edit in edits if edit.kind == "ask" and edit.name != REFERENCE]
    marks = {names[edit.name]: _MARKS[edit.kind] for edit in edits if edit.kind in _MARKS}
    is_search = bool(marks) or any(span.role in CONDITIONS for span in spans)
    marks |= {names[name]: Mark.YES for name in questions if name in flags}
    asked = tuple(names[name] for name in questions if name not in flags)
    example = replace(blank, text=user.text, spans=tuple(spans), asked=asked, marks=marks)
    intents = _SMALL_TALK.get(turn.move) or _intents(labelled, example, is_search=is_search)
    if not intents:
        return None
    # Where no row comes of a search, it may hold a wish that nothing here has accounted for.
    has_spans = intents[0] not in _SEARCHES or exchange.coming is not None
    declines = bool(cues.NO.match(user.lower))
    return replace(example, intent=intents[0], also=intents[1:], declines=declines, has_spans=has_spans)


def _intents(labelled: Labelled, example: Example, *, is_search: bool) -> tuple[Intent, ...]:
    """Each of them would be right. None is where the reply does not show what was meant."""
    exchange, text = labelled.exchange, labelled.exchange.user.lower
    kinds = {edit.kind for request in labelled.turn.requests for edit in request.edits}
    roles = {span.role for span in example.spans}
    is_proposed = example.context is not None and example.context.phase is Phase.PROPOSED
    agrees = is_proposed and not roles and (cues.YES.match(text) or cues.APPROVE.search(text))
    if agrees and not is_search and kinds & {"reserve", "ask"} and bookings.gives_a_day_or_time(exchange.prompt):
        return () if example.marks else (Intent.AGREE,)
    if "reserve" in kinds and (cues.BOOK.search(text) or cues.VISIT.search(text)):
        return (Intent.BOOK, Intent.AGREE) if agrees else (Intent.BOOK,)
    if is_search:
        return _SEARCHES
    if roles & DETAILS:
        return (Intent.GIVE, Intent.BOOK, Intent.CHANGE) if is_proposed else (Intent.GIVE, Intent.BOOK)
    if "another" in kinds:
        return (Intent.MORE,)
    if example.marks:
        return Intent.CHECK, Intent.TELL
    if example.asked or Role.ROW in roles:
        return (Intent.TELL,)
    if "reserve" in kinds:
        return (Intent.AGREE, Intent.BOOK) if is_proposed else (Intent.AGREE, Intent.THANKS, Intent.BOOK)
    return _SEARCHES if exchange.coming and "ask" not in kinds else ()
