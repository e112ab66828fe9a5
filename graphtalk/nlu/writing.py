"""Writes a message's commands from the decoder's decisions and what they point at."""

import re
from collections.abc import Sequence

from msgspec import structs

from graphtalk.dialogue import commands as c
from graphtalk.dialogue.context import Context, Phase
from graphtalk.nlu.decoding import Decision, Mention
from graphtalk.nlu.grounding import Grounded, Grounder
from graphtalk.nlu.labels import Intent, Role
from graphtalk.query.filters import column_of

CLEAR_YES = 0.85
"""A yes that is less likely than this is no consent to a booking."""

_PLAIN: dict[Intent, c.Command] = {
    Intent.MORE: c.More(),
    Intent.RECALL: c.Recall(),
    Intent.AGREE: c.Agree(),
    Intent.DECLINE: c.Decline(),
    Intent.HESITATE: c.Hesitate(),
    Intent.HANDOFF: c.Handoff(),
    Intent.GREET: c.Chat(c.ChatKind.GREET),
    Intent.THANKS: c.Chat(c.ChatKind.THANKS),
    Intent.BYE: c.Chat(c.ChatKind.BYE),
    Intent.HELP: c.Chat(c.ChatKind.HELP),
    Intent.FAQ: c.Faq(None),
    Intent.OFF_TOPIC: c.Unknown(),
}
_STATISTICS = {
    Intent.AVERAGE: c.Statistic.AVERAGE,
    Intent.TOTAL: c.Statistic.TOTAL,
    Intent.EXTREMES: c.Statistic.EXTREMES,
}
_YES_NO = re.compile(
    r"(?i)(?:.*[.,:;!-] )?(?:(?:and|so|but|ok) )?(?:is|are|was|were|do|does|did|has|have|would|will)\b"
)
_CHOICE = re.compile(r"(?i)\b(?:or|which|who|what)\b")
_ANOTHER = re.compile(r"(?i)\b(?:another|others?|else|different|alternatives?)\b")
_BOOKING = (Intent.BOOK, Intent.GIVE, Intent.AVAILABILITY, Intent.CHANGE, Intent.CANCEL)


def write_commands(decision: Decision, grounder: Grounder, context: Context) -> list[c.Command]:
    intent, table = decision.intent, decision.table
    if table is None:
        return [_PLAIN.get(intent, c.Faq(None))]
    if intent is Intent.BOOK and len(parts := _one_for_each_row(decision.mentions)) > 1:
        tables = [table_naming(part, grounder, table) for part in parts]
        founds = [grounder.ground(decision, name, part) for name, part in zip(tables, parts, strict=True)]
        return [_booking(intent, name, found) for name, found in zip(tables, founds, strict=True)]
    found = grounder.ground(decision, table, decision.mentions)
    is_service = grounder.catalog.tables[table].schema.key is None
    if intent in (Intent.AGREE, Intent.DECLINE) and any(decision.asked):
        columns = tuple(filter(None, decision.asked))
        return [_PLAIN[intent], c.Tell(table, tuple(found.rows) or (c.Current(),), columns)]
    if intent is Intent.AGREE and context.phase is Phase.PROPOSED:
        if found.details:
            return [c.Give(tuple(found.details))]
        return [c.Agree() if decision.intents[intent] >= CLEAR_YES else c.Hesitate()]
    if intent is Intent.RESET:
        return [c.Reset(), c.Find(table, found.search)] if found.filters or found.order else [c.Reset()]
    is_bare = intent is Intent.FIND and found.search == c.Search() and not (decision.mentions or decision.asked)
    if is_bare and context.phase is Phase.SHOWN and context.table == table and _ANOTHER.search(grounder.text):
        return [c.More()]
    if intent is Intent.MORE and found.search != c.Search():
        return [c.Find(table, found.search)]
    if intent in _PLAIN:
        return [_PLAIN[intent]]
    if is_service and intent in (Intent.FIND, Intent.LIST, Intent.GIVE):
        is_in_hand = context.table == table and context.phase is not Phase.BOOKED and bool(found.details)
        return [_booking(Intent.GIVE if is_in_hand or intent is Intent.GIVE else Intent.BOOK, table, found)]
    if intent is Intent.GIVE and found.filters and not found.rows:
        return [c.Find(table, found.search), *([c.Give(tuple(found.details))] if found.details else [])]
    if intent is Intent.BOOK and (asked := tuple(filter(None, decision.asked))) and not found.filters:
        return [c.Tell(table, tuple(found.rows[:1]) or (c.Current(),), asked), _booking(intent, table, found)]
    if intent in _BOOKING:
        return [_booking(intent, table, found)]
    commands = [_question(grounder.text, decision, table, found, context)]
    if decision.declines and context.phase is Phase.PROPOSED and isinstance(commands[0], c.Find):
        commands.insert(0, c.Decline())
    if found.details and isinstance(commands[-1], c.Find):
        commands.append(c.Give(tuple(found.details)))
    return commands


def table_naming(mentions: Sequence[Mention], grounder: Grounder, chosen: str) -> str:
    """The `chosen` table, unless only another has the row that is named, or a value that is spelt."""
    if grounder.catalog.tables[chosen].schema.key is None:
        return chosen
    tables = (chosen, *grounder.catalog.tables)
    if name := next((mention for mention in mentions if mention.role is Role.ROW), None):
        return next((table for table in tables if grounder.named(table, name).rows), chosen)
    return grounder.table_holding([it for it in mentions if it.role is Role.IS], chosen)


def _one_for_each_row(mentions: Sequence[Mention]) -> list[list[Mention]]:
    """Split at each row's name, if every part then has details of its own."""
    parts: list[list[Mention]] = [[]]
    for mention in mentions:
        if mention.role is Role.ROW and any(earlier.role is Role.ROW for earlier in parts[-1]):
            parts.append([])
        parts[-1].append(mention)
    return parts if all(len(part) > 1 for part in parts) else [list(mentions)]


def _booking(intent: Intent, table: str, found: Grounded) -> c.Command:
    row, details = found.rows[0] if found.rows else c.Current(), tuple(found.details)
    search = structs.replace(found.search, unheld=()) if found.rows or not found.filters else found.search
    match intent:
        case Intent.AVAILABILITY if not found.filters or found.rows:
            return c.Availability(table, row, details)
        case Intent.AVAILABILITY:
            return c.Find(table, search)
        case Intent.CHANGE:
            return c.Change(table, row, details, tuple(found.old))
        case Intent.CANCEL:
            return c.Cancel(table, row, (*found.old, *(detail.text for detail in details)))
        case Intent.GIVE if not found.rows:
            return c.Give(details)
    return c.Book(table, row, details, search)


def _question(text: str, decision: Decision, table: str, found: Grounded, context: Context) -> c.Command:
    intent, search, rows = decision.intent, found.search, tuple(found.rows)
    columns = tuple(column for column in decision.asked if column is not None)
    is_unheld = None in decision.asked or bool(found.unheld)
    needed = columns or tuple(filter(None, [decision.likeliest_asked]))
    order = found.order or found.relative
    has_shown = context.phase is not Phase.START and context.table == table
    is_yes_no = _YES_NO.match(text) is not None and not _CHOICE.search(text)
    if len(rows) == 1 and found.relative and (intent is not Intent.COMPARE or found.filters or not has_shown):
        return c.Find(table, structs.replace(search, anchor=rows[0]), columns, intent is Intent.LIST, found.limit)
    if intent is Intent.COMPARE or (order and len(rows) > 1):
        if rows or (has_shown and not found.filters):
            compared = (*columns, *map(column_of, found.filters))
            return c.Contrast(table, rows or (c.Current(),), tuple(dict.fromkeys(compared)), order, is_yes_no)
    elif rows or (intent is Intent.CHECK and (has_shown or not found.filters)):
        if intent is Intent.CHECK and len(rows) < 2 and (found.filters or is_unheld):
            return c.Check(table, rows[0] if rows else c.Current(), search.filters, columns, is_unheld)
        if intent is Intent.CHECK or not columns:
            columns = tuple(dict.fromkeys((*columns, *decision.marks, *map(column_of, found.filters))))
        if not columns and intent in (Intent.CHECK, Intent.COUNT, Intent.VALUES):
            columns, is_unheld = needed, not needed
        return c.Tell(table, rows or (c.Current(),), columns, is_unheld)
    match intent:
        case Intent.TELL if not found.filters and not order:
            return c.Tell(table, (c.Current(),), columns, is_unheld)
        case Intent.COUNT:
            return c.Count(table, search)
        case Intent.VALUES if needed:
            return c.Values(table, search, needed)
        case _ if intent in _STATISTICS and needed:
            return c.Aggregate(table, search, needed, _STATISTICS[intent])
    if None in decision.asked and not columns and search == c.Search():
        return c.Tell(table, (c.Current(),), (), unheld=True)
    return c.Find(table, search, columns, intent is Intent.LIST, found.limit)
