"""Turns a turn's acts into the reply's text, entities and lookups."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from graphtalk.dialogue.acts import (
    Act,
    FaqAnswer,
    NoData,
    Remark,
    RowAct,
    SearchAct,
    Searched,
    Tally,
    UnheldQuestion,
    UnheldWish,
    UnknownName,
)
from graphtalk.dialogue.booking_acts import ReadBack
from graphtalk.dialogue.reply import Action, Entity, Lookup
from graphtalk.kb.catalog import Catalog
from graphtalk.nlg import booking_wording, suggestions
from graphtalk.nlg.sentences import SentenceWriter, table_of
from graphtalk.nlg.templates import Wording
from graphtalk.nlg.text import Text, Value, flatten, join, plain
from graphtalk.nlg.wording import wording_for
from graphtalk.query.execution import as_where

MOST_TOPICS = 6
_GAPS = (NoData, UnheldQuestion, UnheldWish, UnknownName)


class Rendered(Struct, frozen=True):
    response: str
    entities: list[Entity]
    lookups: list[Lookup]
    fallback: bool
    handoff: bool
    proposal: Action | None
    suggestions: list[str]
    unanswered: bool


def render(acts: Sequence[Act], catalog: Catalog, now: datetime, fallback: str | None = None) -> Rendered:
    """`fallback` replaces the template of that name."""
    tables = [_table_of(act) for act in acts]
    in_hand = next(filter(None, tables), next(iter(catalog.tables)) if len(catalog.tables) == 1 else None)
    told: list[Text] = []
    replies: list[str] = []
    handoff = False
    for act, table in zip(acts, tables, strict=True):
        wording = wording_for(catalog.wording(table or in_hand))
        if isinstance(act, Remark):
            told.append((fallback,) if fallback and act is Remark.FALLBACK else _remark(act, wording, catalog))
            handoff |= act in (Remark.HANDOFF, Remark.HANDOFF_AFTER_FAILURES)
            replies = suggestions.after_remark(act, wording, catalog)
        elif isinstance(act, FaqAnswer):
            entry = catalog.faqs[act.entry]
            answer = Value(entry.answer, "kb", entry.table, entry.answer_column, entry.row)
            question = Value(entry.question, "kb", entry.table, entry.question_column, entry.row)
            told.append(wording.say("faq_nearest", question=question) if act.unsure else ())
            told.append(wording.say("faq_answer", answer=answer))
        elif isinstance(act, SearchAct | RowAct):
            index = catalog.tables[table_of(act)]
            told.append(SentenceWriter(index, wording).say(act))
            replies = suggestions.after_act(act, wording, index)
        else:
            told.append(booking_wording.say(act, wording, catalog, now))
            handoff |= booking_wording.hands_off(act)
            replies = booking_wording.suggestions(act, wording, catalog, now)
    response, entities = flatten(join(told))
    searches = [act.searched for act in acts if isinstance(act, SearchAct) and not isinstance(act, UnheldWish)]
    searches += [act.narrowed for act in acts if isinstance(act, Tally) and act.narrowed]
    lookups = [_lookup(searched, catalog) for searched in dict.fromkeys(searches)]
    proposal = None
    if read_back := next((act for act in acts if isinstance(act, ReadBack)), None):
        wording = wording_for(catalog.wording(read_back.subject.table))
        proposal, replies = read_back.action, booking_wording.suggestions(read_back, wording, catalog, now)
    unanswered = any(map(_leaves_gap, acts))
    return Rendered(response, entities, lookups, Remark.FALLBACK in acts, handoff, proposal, replies, unanswered)


def greeting(catalog: Catalog) -> str:
    return plain(_remark(Remark.GREETING, wording_for(catalog.wording(None)), catalog))


def _leaves_gap(act: Act) -> bool:
    """The nearest FAQ is a guess, which the owner should look over."""
    return act is Remark.NO_ANSWER or isinstance(act, _GAPS) or (isinstance(act, FaqAnswer) and act.unsure)


def _table_of(act: Act) -> str | None:
    if isinstance(act, Remark | FaqAnswer):
        return None
    return table_of(act) if isinstance(act, SearchAct | RowAct) else booking_wording.table_of(act)


def _remark(remark: Remark, wording: Wording, catalog: Catalog) -> Text:
    tables = list(catalog.tables.values())
    topics: list[str | Text] = [index.schema.plural for index in tables[:MOST_TOPICS]]
    if catalog.faqs or not tables:
        topics.append(wording.phrase("topic_questions"))
    if remark is Remark.HELP and not tables:
        return wording.say("help_questions")
    told = wording.say(remark, topics=wording.series(topics))
    if remark is Remark.HELP and len(tables) == 1:
        return join([told, SentenceWriter(tables[0], wording).columns_to_search()])
    return told


def _lookup(searched: Searched, catalog: Catalog) -> Lookup:
    where = as_where(catalog.tables[searched.table], searched.filters)
    if (order := searched.order) is None:
        return Lookup(searched.table, where, searched.matches)
    direction = "descending" if order.descending else "ascending"
    return Lookup(searched.table, where, searched.matches, {"column": order.column, "direction": direction})
