"""A small town, and a way to play a turn's passes by hand."""

from datetime import date

from graphtalk.kb import KnowledgeBase, Table
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.features import Features
from graphtalk.seq2seq.grammar import Grammar, Progress
from graphtalk.seq2seq.memory import Memory
from graphtalk.seq2seq.pointing import Pointer
from graphtalk.seq2seq.schema import Schema
from graphtalk.seq2seq.settings import Settings
from graphtalk.seq2seq.state import TurnState
from graphtalk.seq2seq.symbols import Request, Symbol
from graphtalk.text.spelling import Lexicon
from graphtalk_model.corpora.multiwoz_schema import TABLES

FRIDAY = date(2027, 1, 1)
SCHEMA = Schema(TABLES, {"restaurant.food": ("greek",), "hotel.type": ("hotel",)})
LEXICON = Lexicon(["restaurant", "little", "quiet", "please", "number", "phone", "junction", "full"])


def table(text):
    header, *lines = (line.strip().split(",") for line in text.strip().splitlines())
    return Table(header, [{name: cell for name, cell in zip(header, line, strict=True) if cell} for line in lines])


RESTAURANTS = """
    name,food,area,pricerange,phone,rating
    Café Zoë,Thai,Old Town,cheap,0101,3
    O'Malley's Little Kitchen,Thai,Old Town,cheap,0102,5
    The Junction,Sri Lankan,centre,expensive,,4
    Saffron Yard,Thai,centre,moderate,0104,1
"""
HOTELS = """
    name,type,area,pricerange,stars,parking,internet,phone
    Alder Lodge,guesthouse,Old Town,cheap,3,yes,no,0201
    Grand Pier,hotel,centre,expensive,5,no,yes,0202
"""
TRAINS = """
    trainID,departure,destination,day,leaveAt,arriveBy,price
    T1,Ashby,Port Isaac,Monday,8:05,09:00,£5
    T2,Ashby,Port Isaac,Monday,10:05,11:00,£5
    T3,Ashby,Port Isaac,Monday,17:05,18:00,£7
    T4,Port Isaac,Ashby,Monday,10:30,11:25,£5
"""


def town(restaurants=RESTAURANTS):
    tables = {"restaurant": table(restaurants), "hotel": table(HOTELS), "train": table(TRAINS)}
    return Catalog(SCHEMA, KnowledgeBase(tables))


def hear(text, memory=None, catalog=None, settings=Settings()):  # noqa: B008
    catalog = catalog or town()
    state = TurnState((memory or Memory()).copy(), catalog, settings, FRIDAY)
    state.hear(text, catalog.linker.link(text, LEXICON, FRIDAY))
    return state


def request(state, table_name, *edits):
    state.run(Request(table_name, tuple(map(Symbol.parse, edits))))
    return state


def offered(state):
    """Names the next row, as a response would, and gives that name."""
    row = state.row()
    state.spoke(row, frozenset())
    return row.cells[state.table.key]


def write(state, *tokens):
    """The pass that `tokens` make, taking each one's first option; or None if the grammar refuses one."""
    features = Features(state)
    grammar, progress = Grammar(features, Pointer(features, LEXICON, [])), Progress()
    for symbol in map(Symbol.parse, tokens):
        options = grammar.options(progress, symbol)
        if not options:
            return None
        progress = grammar.extend(progress, symbol, options[0])
    return progress
