"""Puts a labelled message in a setting: tables beside its own, columns left out, and a state of the conversation."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from graphtalk.dialogue.context import Context, Phase
from graphtalk.kb import KnowledgeBase
from graphtalk.kb.catalog import Catalog
from graphtalk.nlu.graph import Graph, KbGraph, build_graph, read_tokens
from graphtalk.nlu.labels import CONDITIONS, Intent, Mark, Role
from graphtalk.nlu.nodes import Node, catalog_nodes
from graphtalk.nlu.vectors import Meanings
from graphtalk.text.parsing import Parser
from graphtalk_model.labelling.example import Example, Span, find_span

_ANY_TIME = {
    Phase.START: 55,
    Phase.SHOWN: 27,
    Phase.NO_MATCH: 4,
    Phase.COLLECTING: 4,
    Phase.PROPOSED: 5,
    Phase.BOOKED: 5,
}
_AFTER_ROWS = _ANY_TIME | {Phase.START: 4, Phase.SHOWN: 78}
_OF_A_BOOKING = {Phase.BOOKED: 6, Phase.SHOWN: 3, Phase.START: 1}
_DETAILS_ASKED = ("people", "date", "time", "nights", "name", "phone")


@dataclass(frozen=True)
class Setting:
    """A KB, ready to be read against."""

    catalog: Catalog
    nodes: Sequence[Node]
    names: dict[tuple[str, str | None], str]
    """By the table's and a column's name in the KB, the catalog's name for it."""

    @classmethod
    def of(cls, kb: KnowledgeBase, meanings: Meanings, rename: str | None = None) -> "Setting":
        """`rename` is another name for a lone table."""
        catalog = Catalog(KnowledgeBase({rename: next(iter(kb.tables.values()))}) if rename else kb)
        names: dict[tuple[str, str | None], str] = {}
        for (name, table), index in zip(kb.tables.items(), catalog.tables.values(), strict=False):
            names[name, None] = index.schema.name
            names |= {(name, old): new.name for old, new in zip(table.columns, index.schema.columns, strict=False)}
        nodes = catalog_nodes(catalog, meanings)
        return cls(catalog, nodes, names)

    def adopt(self, example: Example) -> Example:
        """The example under the catalog's names."""
        table = example.table or ""

        def name(column: str) -> str:
            return self.names.get((table, column), column)

        context = example.context
        if context and context.table:
            renamed = self.names.get((context.table, None), context.table)
            asked = context.asked and name(context.asked)
            context = structs.replace(context, table=renamed, filtered=tuple(map(name, context.filtered)), asked=asked)
        return replace(
            example,
            table=self.names.get((table, None), example.table),
            context=context,
            spans=tuple(replace(span, column=span.column and name(span.column)) for span in example.spans),
            asked=tuple(column and name(column) for column in example.asked),
            marks={name(column): mark for column, mark in example.marks.items()},
        )


@dataclass(frozen=True)
class Staged:
    """An example with a context, and the tables that it is read against."""

    example: Example
    settings: Sequence[Setting]
    hidden: frozenset[str] = frozenset()
    """Columns of its table that the network is not shown."""

    def graph(self, parser: Parser, meanings: Meanings) -> Graph:
        example = self.example
        tokens = read_tokens(example.text, meanings.pieces)
        said = [token.word for token in tokens]
        nodes = [
            node
            for setting in self.settings
            for node in setting.nodes
            if example.table not in (None, node.table) or node.column not in self.hidden
        ]
        links = [link for setting in self.settings for link in setting.catalog.linker.link(said)]
        context = example.context or Context()
        return build_graph(example.text, tokens, parser.parse([said])[0], context, KbGraph(nodes), links, meanings)


def with_context(example: Example, settings: Sequence[Setting], chance: random.Random) -> Example:
    """Fill in what the corpus leaves open. The first of `settings` is the example's own."""
    given = example.context
    if given and given.table:
        return example
    tables = [name for setting in settings for name in setting.catalog.tables]
    table = example.table or chance.choice(list(settings[0].catalog.tables))
    if given is None or given.phase is Phase.START:
        phase = _draw(_OF_A_BOOKING if example.intent in (Intent.CANCEL, Intent.RECALL) else _ANY_TIME, chance)
        is_self_contained = any(span.column or span.role is Role.ROW for span in example.spans)
        table = chance.choice(tables) if is_self_contained and chance.random() < 0.4 else table
    elif given.phase is Phase.SHOWN:
        phase = _draw(_AFTER_ROWS, chance)
    elif given.phase is Phase.BOOKED and example.intent not in (Intent.CHANGE, Intent.GIVE):
        phase = _draw(_OF_A_BOOKING, chance)
    else:
        phase = given.phase
    if phase is Phase.START:
        return replace(example, context=Context())
    columns = [node.column for setting in settings for node in setting.nodes if node.table == table and node.column]
    filtered = chance.sample(columns, min(len(columns), chance.choice((0, 1, 1, 2))))
    filtered += [column for column, mark in example.marks.items() if mark is Mark.DROP and chance.random() < 0.9]
    asked = (given and given.asked) or (chance.choice(_DETAILS_ASKED) if phase is Phase.COLLECTING else None)
    has_booking = phase is Phase.BOOKED or bool(given and given.has_booking) or chance.random() < 0.1
    context = Context(phase=phase, table=table, filtered=tuple(filtered), asked=asked, has_booking=has_booking)
    return replace(example, context=context)


def with_columns_hidden(staged: Staged, chance: random.Random) -> Staged:
    """Hide columns that the message does not use, or one that it does, which it then asks for in vain."""
    example = staged.example
    tables = staged.settings[0].catalog.tables
    schema = tables[example.table or next(iter(tables))].schema
    used = {*example.asked, *example.marks, *(span.column for span in example.spans)}
    columns = [column for column in schema.columns if column.name != schema.key]
    share = 0.8 if chance.random() < 0.12 else 0.1
    hidden = {column.name for column in columns if column.name not in used and chance.random() < share}
    hiding = 0.2 if example.intent is Intent.TELL else 0.08
    if (wanted := [column for column in columns if column.name in used]) and chance.random() < hiding:
        column = chance.choice(wanted)
        if unheld := _without(example, column.name, column.label):
            example, hidden = unheld, hidden | {column.name}
    return Staged(example, staged.settings, frozenset(hidden))


def _without(example: Example, column: str, label: str) -> Example | None:
    marks = {name: mark for name, mark in example.marks.items() if name != column}
    asked = [None if name == column else name for name in example.asked]
    spans = [replace(span, column=None) if span.column == column else span for span in example.spans]
    if example.intent is Intent.CHECK:
        asked, spans = [*asked, None], [span for span in spans if span.column or span.role not in CONDITIONS]
    elif example.intent not in (Intent.FIND, Intent.TELL, Intent.LIST):
        return None
    elif column in example.marks:
        place = find_span(example.text, label, spans) if example.marks[column] is Mark.YES else None
        if place is None:
            return None
        spans.append(Span(*place, Role.IS))
    return replace(example, marks=marks, asked=tuple(asked), spans=tuple(spans))


def _draw(weights: dict[Phase, int], chance: random.Random) -> Phase:
    return chance.choices(list(weights), list(weights.values()))[0]
