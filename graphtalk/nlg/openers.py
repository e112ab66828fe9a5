"""First messages to offer a customer, made from the tables."""

from collections.abc import Iterator
from itertools import zip_longest

from graphtalk.dialogue.room import is_price
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Kind
from graphtalk.nlg.cells import be
from graphtalk.nlg.conditions import SearchWriter
from graphtalk.nlg.labels import Form, form_of
from graphtalk.nlg.sentences import searchable
from graphtalk.nlg.suggestions import MOST_SUGGESTIONS
from graphtalk.nlg.templates import Wording
from graphtalk.nlg.text import Text, plain
from graphtalk.nlg.wording import wording_for
from graphtalk.query.filters import Compare, Op

_LONGEST = 100


def openers(catalog: Catalog) -> list[str]:
    """The tables and the FAQ take turns."""
    tables = [index for index in catalog.tables.values() if index.rows][:MOST_SUGGESTIONS]
    lists = [[*map(plain, openers_of(index, wording_for(catalog.wording(index.schema.name))))] for index in tables]
    lists.append([entry.question for entry in catalog.faqs[:MOST_SUGGESTIONS]])
    messages = (message for group in zip_longest(*lists) for message in group if message and len(message) <= _LONGEST)
    return list(dict.fromkeys(messages))[:MOST_SUGGESTIONS]


def openers_of(index: TableIndex, wording: Wording) -> Iterator[Text]:
    """A search for a column's commonest value, a question about a cell, one about a row, and the whole table."""
    schema = index.schema
    if column := next((each for each in searchable(index) if each.kind is Kind.TEXT and index.values(each.name)), None):
        wanted = [Compare(column.name, Op.IS, index.values(column.name)[0])]
        yield wording.say("suggest_search", search=SearchWriter(index, wording_for({})).describe(wanted))
    told = [each for each in schema.columns if each.name != schema.key and each.name in index.rows[0]]
    nouns = [each for each in told if form_of(each) is Form.NOUN]
    if nouns:
        asked = min(nouns, key=lambda each: (not is_price(each), each.kind not in (Kind.QUANTITY, Kind.CONTACT)))
        yield wording.say("suggest_cell", verb=be(asked), label=asked.label, row=index.name(0))
    yield wording.say("suggest_row", row=index.name(len(index.rows) - 1))
    yield wording.say("suggest_table", plural=schema.plural)
