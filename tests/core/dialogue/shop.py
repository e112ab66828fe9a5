"""Small tables, and a conversation that is given commands instead of text."""

from datetime import datetime

from graphtalk.dialogue import policy
from graphtalk.dialogue.commands import Command, Find, Named, Search
from graphtalk.dialogue.state import State
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import parse_config
from graphtalk.nlg.render import Rendered, render
from graphtalk.query.filters import Compare, Filter, Op

NOW = datetime(2027, 3, 1, 9, 0)

CABINS = """Cabin|Area|Beds|Price|Weight (kg)|Sauna|Dogs Allowed|Phone|Opening Hours
Alder|north|2|£80|900|Y|N|01632 960001|Mon-Fri 9:00-17:00
Birch|north|4|£120|1400|N|Y|01632 960002|Daily 8:00-22:00
Cedar|Soho|2|£60|850|Y|Y||Mon-Sat 9:00-18:00
Damson|Soho|6|£200|2100||N|01632 960004|Daily 10:00-23:30
Elder|north|1|£45|600|N|N|01632 960005|Sat-Sun 9:00-12:00
Luigi's|Lakeside|2|£95|980|N|Y|01632 960006|Mon-Fri 9:00-17:00
Gorse|Lakeside|4|£120|1500|Y|N|01632 960007|Mon-Fri 9:00-17:00"""
TRAINS = """trainID|departure|destination|day|leaveAt|arriveBy|price|duration
TR100|Ash|Bray|Monday|09:00|09:40|£5.00|40 minutes
TR101|Ash|Bray|Monday|07:00|07:40|£5.00|40 minutes
TR102|Ash|Bray|Monday|11:00|11:40|£5.00|40 minutes
TR103|Ash|Cole|Monday|08:00|09:00|£8.00|60 minutes
TR104|Bray|Ash|Tuesday|08:30|09:10|£5.00|40 minutes"""
FAQ = """Question|Answer
Can I pay by card?|We take all cards {except} Amex."""
BOOKABLE = '[tables.cabins]\nbooking = ["people"]\n'


def catalog_of(config: str = "", **tables: str) -> Catalog:
    def table(text: str) -> Table:
        header, *lines = (line.split("|") for line in text.splitlines())
        return Table(header, [{name: cell for name, cell in zip(header, line, strict=True) if cell} for line in lines])

    tables = tables or {"cabins": CABINS, "faq": FAQ}
    kb = KnowledgeBase({name: table(text) for name, text in tables.items()})
    return Catalog(kb, parse_config(config, "graphtalk.toml"))


def where(column: str, value: str | float, op: Op = Op.IS) -> Compare:
    return Compare(column, op, value)


def find(*filters: Filter, table: str = "cabins", listing: bool = False, **search: object) -> Find:
    return Find(table, Search(filters=filters, **search), listing=listing)


class Talk:
    """Stores and reloads the state on every turn, and checks what must hold of every reply."""

    def __init__(self, catalog: Catalog | None = None) -> None:
        self.catalog, self.state = catalog or catalog_of(), State()

    def named(self, name: str, table: str = "cabins") -> Named:
        index = self.catalog.tables[table]
        return Named(name, tuple(row for row in range(len(index.rows)) if index.name(row) == name))

    def reply(self, *commands: Command, text: str = "") -> Rendered:
        state, acts = policy.step(self.state, commands, self.catalog, policy.Situation(NOW, text=text))
        self.state = State.from_bytes(state.to_bytes())
        reply = render(acts, self.catalog, NOW)
        assert len(reply.response.split()) <= 100
        for entity in reply.entities:
            assert reply.response[entity.start : entity.end] == entity.text
            if entity.source == "kb" and entity.row is not None and entity.table in self.catalog.tables:
                assert self.catalog.tables[entity.table].rows[entity.row][entity.column] == entity.text
        return reply

    def say(self, *commands: Command) -> str:
        return self.reply(*commands).response

    def rows(self, *commands: Command) -> list[str]:
        """The names in the reply, in the order said."""
        keys = {name: index.schema.key for name, index in self.catalog.tables.items()}
        named = [each for each in self.reply(*commands).entities if each.source == "kb" and each.row is not None]
        return list(dict.fromkeys(each.text for each in named if each.column == keys.get(each.table)))
