"""Holds the decoder's spans to what the message plainly spells, before they are given values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from graphtalk.dialogue.context import Context, Phase
from graphtalk.kb.linker import Link
from graphtalk.kb.schema import DetailKind, Kind, TableSchema
from graphtalk.kb.spellings import stem
from graphtalk.nlu.decoding import Decision, Mention
from graphtalk.nlu.labels import CONDITIONS, DETAILS, Intent, Mark, Role
from graphtalk.text.english import EVERYDAY_WORDS
from graphtalk.text.numbers import read_number
from graphtalk.text.tokens import Token, words

_ABOUT_A_ROW = (Intent.TELL, Intent.CHECK, Intent.COMPARE, Intent.BOOK, Intent.AVAILABILITY, Intent.CANCEL)
_SEARCHES = (Intent.FIND, Intent.LIST, Intent.GIVE, Intent.BOOK)
_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][a-z'’]+(?: [A-Z][a-z'’]+)+")
_MORE_OF_A_NAME = re.compile(r"(?: [A-Z][a-z]+)+")
_ENQUIRY = re.compile(
    r"(?is)(?!.*\b(?:book|reserv))\W*(?:is|are|do|does|have|any)\b.*\b(?:availab|room for|space|free).*"
)
_BARE_NUMBER = re.compile(r"(?i)\w+(?: instead| then| please)?\W*")
_COUNT_ENDS = re.compile(r"(?i)(?: instead| then| please| now)?\s*(?:$|[,.!?](?!\d))")
_OF_A_TIME = re.compile(
    r"(?i)\b(?:at|by|around|about|after|before|until|till|arriv\w+|check\W?(?:in|out)|time)\b[^,.]*$"
)
_FILLER = re.compile(r"(?i)an?|the|of|on|at|for")
_NIGHTS = re.compile(r"(?i) nights?\b")
_INSISTS = re.compile(r"(?i)\b(?:(?:a|the) type of(?: an?)?|actual|proper|(?:sure it['’]?s|sure it is|must be) an?) $")
_TYPE_AFTER = re.compile(r"(?i)[ -]type\b")
_ANY_TYPE = re.compile(r"(?i)\b(?:any|what|which|matter|care|mind|know|tell|give|get)\b[^,.?!]*\btype")
_WHETHER = re.compile(r"(?i)\b(?:whether(?: or not)?|(?:tell me|know|and) if) (?:it|they) (?:has|have|offers?)\b")
_FORBIDS = re.compile(r"(?i)\b(?:should|must)(?: not|n['’]?t) (?:have|include|offer|allow|come with)\b(?! to\b)")
"""Unlike "need not have", this is a condition."""
_FEW_WORDS = 3
_COUNTED = (Role.PEOPLE, Role.TIME, Role.NIGHTS)
_SETS_OUT = re.compile(r"\b(?:leav(?:e|es|ing)|depart(?:s|ing)?|out of|up at)$")
_ARRIVES = re.compile(r"\b(?:for|into|reach|arriv(?:e|es|ing)(?: by \S+)? (?:in|at))$")
_PLACES = (Kind.TEXT, Kind.PLACE)
_GIVES_DETAILS = (Intent.BOOK, Intent.GIVE, Intent.CHANGE, Intent.AVAILABILITY)
_CONTACT = re.compile(
    r"""(?P<email> (?<![\w.+'-]) \w[\w.+'-]* @ [\w-]+ (?:\.[\w-]+)+ )
    | (?<![\w+:\#£$€]) (?: (?:\+\d\d | \(?0\d\d) (?:[ ().-]{0,2}\d){4,10} \d\d   # +44 7700 900123, (01632) 960 123
        | (?:\+?1[ .-])? \(?\d{3} [ ).-]{1,2} \d{3} [ .-] \d{4}                # 202-555-0143
        | \d{10,15} ) (?![\w:@] | [-/.]\d)""",
    re.VERBOSE,
)
_DIALLED = re.compile(r"[\d ()+./-]+")
_CONTACT_CUE = re.compile(r"(?i)(?:\W|\b(?:and|my|on|at|is|or|phone|tel|mob(?:ile)?|cell|number|e-?mail|address)\b)+$")


def constrain(
    decision: Decision, schema: TableSchema, text: str, tokens: Sequence[Token], links: Sequence[Link], context: Context
) -> Decision:
    own = [link for link in links if link.table == schema.name and link.quality == "exact"]
    mentions = [_placed(mention, schema, tokens, context) for mention in _joined(decision.mentions, tokens, own)]
    if schema.bookable and (decision.intent in _GIVES_DETAILS or any(it.role in DETAILS for it in mentions)):
        mentions = _with_contacts(mentions, text, tokens, own)
    mentions = [_whole_name(mention, mentions, schema, text, tokens, own) for mention in mentions]
    mentions = [_as_delay(_as_nights(mention, schema, text), schema, text) for mention in mentions]
    mentions = [it for it in mentions if it.role not in DETAILS or not _FILLER.fullmatch(text, it.start, it.end)]
    mentions = [_counted(mention, schema, tokens) for mention in _negated_together(mentions, text)]
    if decision.intent is Intent.TELL and all(mention.role is not Role.ROW for mention in mentions):
        mentions = [replace(it, role=Role.ROW) if it.role is Role.NOT_ROW else it for it in mentions]
    if decision.intent in (Intent.GIVE, Intent.CHANGE):
        mentions = [_as_needed(mention, schema, text) for mention in mentions]
    if decision.intent in _ABOUT_A_ROW:
        mentions += _missed_names(mentions, schema, tokens, own)
        has_row = any(mention.role in (Role.ROW, Role.ORDINAL) for mention in mentions)
        if schema.key and not has_row and context.phase is Phase.START:
            mentions += _proper_nouns(mentions, text)[:1]
    if decision.intent in _SEARCHES:
        mentions += _needed_days(mentions, schema, context)
        mentions += _stated_types(mentions, text, tokens, own)
    if decision.intent in (Intent.FIND, Intent.LIST, Intent.COUNT) and not (
        mentions or decision.marks or decision.asked
    ):
        mentions = _only_value(schema, tokens, own)
    is_enquiry = decision.intent is Intent.BOOK and _ENQUIRY.fullmatch(text)
    intent = Intent.AVAILABILITY if is_enquiry else decision.intent
    is_in_hand = context.table == schema.name and context.phase in (Phase.SHOWN, Phase.COLLECTING, Phase.PROPOSED)
    if intent is Intent.FIND and is_in_hand and decision.marks and not mentions and _WHETHER.search(text):
        intent = Intent.CHECK
    marks = decision.marks or (_first_or_last(schema, text) if intent in _SEARCHES else {})
    if _FORBIDS.search(text) and list(marks.values()) == [Mark.DROP]:
        marks = {name: Mark.NO if _is_flag(schema, name) else Mark.DROP for name in marks}
    mentions.sort(key=lambda mention: mention.start)
    asked = _asked_by_label(decision, mentions, schema, tokens) if intent is Intent.TELL else decision.asked
    return replace(decision, intent=intent, marks=marks, mentions=tuple(mentions), asked=asked)


def _with_contacts(mentions: list[Mention], text: str, tokens: Sequence[Token], links: Sequence[Link]) -> list[Mention]:
    """A phone number or an email address is plain from its spelling, so it is no part of a name or a time."""
    for found in _CONTACT.finditer(text):
        contact = Mention(*found.span(), Role.EMAIL if found["email"] else Role.PHONE, None)
        touched = [it for it in mentions if it.start < contact.end and contact.start < it.end]
        is_cell = any(
            tokens[link.start].start <= contact.start and contact.end <= tokens[link.end - 1].end for link in links
        )
        is_other = any(it.role in (Role.NOTE, Role.OLD) or it.column for it in touched)
        numbers = [text[it.start : it.end] for it in touched if it.role is Role.PHONE]
        is_part = any(found[0] in number and _DIALLED.fullmatch(number) for number in numbers)
        if not (is_cell or is_other or is_part):
            rests = [_beside(it, contact, text) for it in touched if it.role is not contact.role]
            mentions = [*(it for it in mentions if it not in touched), *filter(None, rests), contact]
    return sorted(mentions, key=lambda mention: mention.start)


def _beside(mention: Mention, contact: Mention, text: str) -> Mention | None:
    """What is left of a span without the contact: the "Bob Ray" of "Bob Ray, tel 07700900123"."""
    if before := _CONTACT_CUE.sub("", text[mention.start : contact.start]):
        return replace(mention, end=mention.start + len(before))
    after = re.search(r"\w.*", text[contact.end : mention.end])
    return replace(mention, start=contact.end + after.start()) if after else None


def _is_flag(schema: TableSchema, name: str) -> bool:
    return (column := schema.column(name)) is not None and column.kind is Kind.FLAG


def _asked_by_label(
    decision: Decision, mentions: Sequence[Mention], schema: TableSchema, tokens: Sequence[Token]
) -> tuple[str | None, ...]:
    """A question that no column seemed to hold is about the column whose label it spells, as an owner's may be."""
    if decision.asked != (None,):
        return decision.asked
    free = [token.word for token in tokens if not any(it.start <= token.start < it.end for it in mentions)]
    said = f" {' '.join(map(stem, free))} "
    spelt = [
        column.name
        for column in schema.columns
        for label in (column.label, *column.labels)
        if column.name != schema.key
        and not EVERYDAY_WORDS.issuperset(words(label))
        and f" {' '.join(map(stem, words(label)))} " in said
    ]
    return tuple(dict.fromkeys(spelt)) or decision.asked


def _first_or_last(schema: TableSchema, text: str) -> dict[str, Mark]:
    """A timetable's "last train" is the latest to leave."""
    found = re.search(rf"(?i)\b(first|earliest|last|latest) {re.escape(schema.label)}\b", text)
    times = [column.name for column in schema.columns if column.kind is Kind.TIME]
    if not found or not times:
        return {}
    return {times[0]: Mark.HIGHEST if found[1].lower() in ("last", "latest") else Mark.LOWEST}


def _as_delay(mention: Mention, schema: TableSchema, text: str) -> Mention:
    """A service that is wanted "in 15 minutes" starts then."""
    times = [column.name for column in schema.columns if column.kind is Kind.TIME]
    if schema.key is None and mention.column in times and text[: mention.start].lower().endswith(" in "):
        return replace(mention, start=mention.start - len("in "), column=times[0])
    return mention


def _negated_together(mentions: Sequence[Mention], text: str) -> list[Mention]:
    """In "not red or blue", the negation covers both."""
    result = list(mentions)
    for at in range(1, len(result)):
        last, mention = result[at - 1], result[at]
        is_joined = text[last.end : mention.start].strip().lower() in ("or", "nor")
        if is_joined and (last.role, mention.role, last.column) == (Role.NOT, Role.IS, mention.column):
            result[at] = replace(mention, role=Role.NOT)
    return result


def _only_value(schema: TableSchema, tokens: Sequence[Token], links: Sequence[Link]) -> list[Mention]:
    """A message of a word or two that spells a value is a search for it, and not for everything."""
    for link in links if len(tokens) <= _FEW_WORDS else ():
        if link.column != schema.key and tokens[link.start].word not in (schema.label, schema.plural):
            return [Mention(tokens[link.start].start, tokens[link.end - 1].end, Role.IS, link.column)]
    return []


def _joined(mentions: Sequence[Mention], tokens: Sequence[Token], links: Sequence[Link]) -> list[Mention]:
    """Neighbouring spans of one role and column are one value ("roast lamb"), unless each spells a cell."""
    spelt = {(tokens[link.start].start, tokens[link.end - 1].end) for link in links}
    joined = list(mentions[:1])
    for mention in mentions[1:]:
        last = joined[-1]
        is_alike = mention.role in (Role.IS, Role.NOT) and (mention.role, mention.column) == (last.role, last.column)
        are_cells = {(last.start, last.end), (mention.start, mention.end)} <= spelt
        if is_alike and not are_cells and not any(last.end <= token.start < mention.start for token in tokens):
            joined[-1] = replace(last, end=mention.end)
        else:
            joined.append(mention)
    return joined


def _placed(mention: Mention, schema: TableSchema, tokens: Sequence[Token], context: Context) -> Mention:
    """A place that follows a column's own word, as in "to Ely", is that column's. A service has no rows to name."""
    places = [
        column for column in schema.columns if column.kind in _PLACES and _is_preposition(column.name, column.labels)
    ]
    names = [column.name for column in places]
    is_stray = schema.key is None and mention.role is Role.ROW
    if not places or not (is_stray or (mention.role is Role.IS and mention.column in names)):
        return mention
    said = " ".join(token.word for token in tokens if token.end <= mention.start and token.word != "the")
    before = ["from" if _SETS_OUT.search(said) else "to" if _ARRIVES.search(said) else said.rpartition(" ")[2]]
    named = [column.name for column in places if set(before) & {column.name.lower(), *column.labels}]
    otherwise = mention.column or (context.asked if context.asked in names else None)
    column = next(iter(named), otherwise)
    return replace(mention, role=Role.IS, column=column) if column else mention


def _is_preposition(name: str, labels: Sequence[str]) -> bool:
    return bool({name.lower(), *labels} & {"from", "to"})


def _whole_name(
    mention: Mention,
    mentions: Sequence[Mention],
    schema: TableSchema,
    text: str,
    tokens: Sequence[Token],
    links: Sequence[Link],
) -> Mention:
    """Part of a name runs on over capitalised words, so that "Jade Palace" is not taken for Jade Terrace."""
    is_whole = any(link.column == schema.key and tokens[link.end - 1].end == mention.end for link in links)
    rest = _MORE_OF_A_NAME.match(text, mention.end)
    if mention.role is not Role.ROW or is_whole or not rest or not text[mention.start].isupper() or text.istitle():
        return mention
    is_taken = any(mention.end <= other.start < rest.end() for other in mentions)
    return mention if is_taken else replace(mention, end=rest.end())


def _as_nights(mention: Mention, schema: TableSchema, text: str) -> Mention:
    """The "3" of "3 nights" is the length of a stay, and no star rating."""
    unit, column = _NIGHTS.match(text, mention.end), schema.column(mention.column or "")
    is_stay = any(detail.kind is DetailKind.NIGHTS for detail in schema.details)
    if not (unit and column and is_stay) or re.search(r"(?i)night|stay", column.name):
        return mention
    is_count = text[mention.start : mention.end].isdigit()
    return Mention(mention.start, unit.end(), Role.NIGHTS, None) if is_count else mention


def _counted(mention: Mention, schema: TableSchema, tokens: Sequence[Token]) -> Mention:
    """The "2" of "2 baths" is of the one column that is called so."""
    said = [token.word for token in tokens if token.start >= mention.start and token.word != "-"][:2]
    if mention.column is None or len(said) < 2 or read_number(said[0]) is None:
        return mention
    named = [
        column.name
        for column in schema.columns
        if column.kind is Kind.QUANTITY
        and stem(said[1]) in (stem(word) for label in (column.label, *column.labels) for word in words(label)[-1:])
    ]
    return replace(mention, column=named[0]) if len(named) == 1 else mention


def _as_needed(mention: Mention, schema: TableSchema, text: str) -> Mention:
    """A bare number is one that the booking has: an appointment's "say 5" is no party, and a stay's is no time."""
    needed = [Role(detail.kind) for detail in schema.details if Role(detail.kind) in _COUNTED]
    said = text[mention.start : mention.end]
    if mention.role not in _COUNTED or read_number(said) is None:
        return mention
    if len(needed) == 1 and _BARE_NUMBER.fullmatch(text, mention.start):
        return replace(mention, role=needed[0])
    is_stray = mention.role is Role.TIME and Role.TIME not in needed and Role.PEOPLE in needed
    is_count = (
        (said.isalpha() or len(said) < 3)
        and _COUNT_ENDS.match(text, mention.end)
        and not _OF_A_TIME.search(text[: mention.start])
    )
    return replace(mention, role=Role.PEOPLE) if is_stray and is_count else mention


def _missed_names(
    mentions: Sequence[Mention], schema: TableSchema, tokens: Sequence[Token], links: Sequence[Link]
) -> Iterator[Mention]:
    """A row that is named in full is never passed over for the one in hand."""
    taken = [(mention.start, mention.end) for mention in mentions]
    has_row = any(mention.role in (Role.ROW, Role.ORDINAL) for mention in mentions)
    for link in sorted(links, key=lambda link: link.start - link.end):
        start, end = tokens[link.start].start, tokens[link.end - 1].end
        is_distinctive = link.end - link.start > 1 or (not has_row and len(link.value) > 4 and not link.value.isdigit())
        if link.column == schema.key and is_distinctive and all(to <= start or end <= since for since, to in taken):
            taken.append((start, end))
            yield Mention(start, end, Role.ROW, None)


def _proper_nouns(mentions: Sequence[Mention], text: str) -> list[Mention]:
    """With no row in hand, capitalised words are the name of one, which the table may lack."""
    return [
        Mention(*found.span(), Role.ROW, None)
        for found in _CAPITALISED.finditer(text)
        if all(mention.end <= found.start() or found.end() <= mention.start for mention in mentions)
    ]


def _stated_types(
    mentions: Sequence[Mention], text: str, tokens: Sequence[Token], links: Sequence[Link]
) -> list[Mention]:
    """ "Hotel" is only the table's name, unless the message insists on it: "of the hotel type", "an actual hotel"."""
    found = []
    for link in links:
        start, end = tokens[link.start].start, tokens[link.end - 1].end
        is_free = all(it.column != link.column and (it.end <= start or end <= it.start) for it in mentions)
        is_stated = _INSISTS.search(text[:start]) or _TYPE_AFTER.match(text, end)
        if link.column.lower() == "type" and is_free and is_stated and not _ANY_TYPE.search(text):
            found.append(Mention(start, end, Role.IS, link.column))
    return found[:1]


def _needed_days(mentions: Sequence[Mention], schema: TableSchema, context: Context) -> list[Mention]:
    """A booking's date also gives the day that a timetable needs."""
    filled = {mention.column for mention in mentions if mention.role in CONDITIONS}
    filled |= set(context.filtered) if context.table == schema.name else set()
    days = [it.name for it in schema.columns if it.needed and it.kind is Kind.HOURS and it.name not in filled]
    dates = [mention for mention in mentions if mention.role is Role.DATE]
    return [replace(date, role=Role.IS, column=day) for date, day in zip(dates, days, strict=False)]
