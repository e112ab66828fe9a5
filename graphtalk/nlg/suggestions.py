"""Replies to offer as buttons. Each is something that the reader understands when it is sent back."""

from graphtalk.dialogue import acts
from graphtalk.dialogue.acts import Remark, RowAct, SearchAct
from graphtalk.dialogue.refining import comparisons
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Kind
from graphtalk.nlg.cells import be
from graphtalk.nlg.templates import Wording
from graphtalk.nlg.text import Phrase, plain
from graphtalk.nlg.wording import wording_for

MOST_SUGGESTIONS = 4


def after_remark(remark: Remark, wording: Wording, catalog: Catalog) -> list[str]:
    person = [wording.say("suggest_person")] if remark in (Remark.FALLBACK, Remark.NO_ANSWER) else []
    if not person and remark not in (Remark.GREETING, Remark.HELP, Remark.STARTED_OVER, Remark.PROMPT):
        return []
    tables = [index.schema for index in catalog.tables.values() if index.rows]
    openings: list[Phrase] = [
        wording_for(catalog.wording(schema.name)).say("suggest_table", plural=schema.plural) for schema in tables
    ]
    openings += [entry.question for entry in catalog.faqs[:MOST_SUGGESTIONS]]
    return list(map(plain, [*openings[: MOST_SUGGESTIONS - len(person)], *person]))


def after_act(act: SearchAct | RowAct, wording: Wording, index: TableIndex) -> list[str]:
    say = wording.say
    replies: list[Phrase] = []
    match act:
        case acts.Offer():
            more = [say("suggest_more")] if act.remaining else []
            replies = [*_about(act.rows, act.columns, wording, index)[: MOST_SUGGESTIONS - len(more)], *more]
        case acts.Best():
            replies = _about(act.rows, act.columns, wording, index)
        case acts.Inform() | acts.Describe():
            rows = act.rows if isinstance(act, acts.Inform) else (act.row,)
            replies = _about(rows, act.columns, wording, index, described=isinstance(act, acts.Describe))
        case acts.NoMatch():
            replies = [say("suggest_yes"), say("suggest_reset")] if act.give_up else [say("suggest_reset")]
        case acts.NoMore():
            replies = [say("suggest_reset")]
        case acts.Tally():
            replies = [say("suggest_list")]
        case acts.ValueList():
            replies = [*act.values]
        case acts.AskColumn():
            given = {each.value for condition in act.searched.filters for each in comparisons(condition)}
            values = act.options or index.values(act.columns[0])[: 2 * MOST_SUGGESTIONS]
            replies = [value for value in values if value not in given]
        case acts.AskRow(candidates=(_,)) | acts.UnknownName(similar=(_,)):
            replies = [say("suggest_yes"), say("suggest_no")]
        case acts.AskRow(candidates=rows) | acts.UnknownName(similar=rows):
            replies = [*map(index.name, rows)]
        case acts.UnheldQuestion():
            replies = [say("suggest_person")]
    return list(dict.fromkeys(map(plain, replies)))[:MOST_SUGGESTIONS]


def _about(
    rows: tuple[int, ...], told: tuple[str, ...], wording: Wording, index: TableIndex, described: bool = False
) -> list[Phrase]:
    replies: list[Phrase] = [] if described else [wording.say("suggest_row", row=index.name(row)) for row in rows]
    if len(rows) == 1:
        untold = [column for column in index.schema.columns if column.name in index.rows[rows[0]].keys() - told]
        contacts = [column for column in untold if column.kind is Kind.CONTACT][:2]
        replies += [wording.say("suggest_column", verb=be(column), label=column.label) for column in contacts]
        if index.schema.bookable:
            replies.insert(0, wording.say("suggest_book"))
    return replies
