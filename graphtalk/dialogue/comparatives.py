"""Tells "the cheaper one", which is among the rows just listed, from "anything cheaper?", which lies beyond them."""

import re

from msgspec.structs import replace

from graphtalk.dialogue.commands import Book, Command, Contrast, Find, Named, Ordinal, Search, Tell
from graphtalk.dialogue.ordering import rank
from graphtalk.dialogue.refining import comparisons
from graphtalk.dialogue.state import Deferred, State
from graphtalk.kb.catalog import Catalog
from graphtalk.query.execution import holds
from graphtalk.text.english import spell_out
from graphtalk.text.tokens import words

_COMPARATIVE = r"(?:(?:more|less) \w+|(?!other)\w+er)"
_CHOICE = re.compile(rf"\b(?:the {_COMPARATIVE} (?P<noun>\w+)|which (?:one )?is {_COMPARATIVE}\b)")
_BEYOND = re.compile(rf"\b(?:than|too|any\w*|some\w+|else|another|even|an? {_COMPARATIVE})\b")


def among_listed(state: State, command: Command, catalog: Catalog, text: str) -> Command:
    """The command about the listed rows, where its comparative chooses between them."""
    if not isinstance(command, Find | Book) or not (order := command.search.relative):
        return command
    index, filters, plain = catalog.tables[command.table], command.search.filters, spell_out(text)
    values = [str(each.value) for condition in filters for each in comparisons(condition)]
    nouns = {"one", "option", "of", *words(" ".join([index.schema.label, *values]))}
    is_choice = any(found["noun"] is None or found["noun"] in nouns for found in _CHOICE.finditer(plain))
    if not is_choice or _BEYOND.search(plain) or command.search != Search(filters=filters, relative=order):
        return command
    rows = {
        Ordinal(place): row
        for place, cells in enumerate(state.topic(command.table).listed)
        if (row := index.locate(cells)) is not None and all(holds(index, row, each) for each in filters)
    }
    if len(rows) < 2:
        return command
    ranks = {place: rank(index, row, order) for place, row in rows.items()}
    best = min((value for value in ranks.values() if value is not None), default=None)
    first = tuple(place for place, value in ranks.items() if value in (best, None))  # an empty cell may hide the best
    if isinstance(command, Book):
        chosen = first[0] if len(first) == 1 else Named(text, tuple(rows[place] for place in first))
        return replace(command, row=chosen, search=Search())
    if len(first) == 1 and (command.columns or isinstance(state.pending, Deferred)):
        return Tell(command.table, first, command.columns)
    return Contrast(command.table, tuple(rows), command.columns, order)
