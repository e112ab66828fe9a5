"""Takes a suggested reply that an operator has reworded back to its default words, which the reader understands."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from graphtalk.dialogue.state import State
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.nlg.cells import be
from graphtalk.nlg.openers import openers_of
from graphtalk.nlg.templates import Wording, fields_of
from graphtalk.nlg.text import Text, plain
from graphtalk.nlg.wording import BUTTONS, TEMPLATES, button_key, wording_for

_ANSWERS = (TEMPLATES["booking_yes"], TEMPLATES["booking_no"])
_reworded: WeakKeyDictionary[Catalog, dict[str, list[str]]] = WeakKeyDictionary()


def as_understood(text: str, catalog: Catalog, memory: bytes | None) -> str | None:
    """None for a message that is no reworded button."""
    if not any(name in BUTTONS for _, name, _ in catalog.config.templates()):
        return None
    if catalog not in _reworded:
        _reworded[catalog] = _defaults(catalog)
    for meant in _reworded[catalog].get(button_key(text), ()):
        # With "Cancel" on the no button, that word still cancels a booking that has been made.
        if meant not in _ANSWERS or (memory and State.from_bytes(memory).bookings.is_open):
            return meant
    rows = (_row_asked_about(text.strip(), index, catalog) for index in catalog.tables.values())
    return next((plain(wording_for({}).say("suggest_row", row=row)) for row in rows if row), None)


def _defaults(catalog: Catalog) -> dict[str, list[str]]:
    """By the key of a button's text, its default words."""
    found: dict[str, list[str]] = {}
    for table in (None, *catalog.tables):
        index = catalog.tables[table] if table else None
        buttons = (_buttons(wording_for(replacements), index) for replacements in (catalog.wording(table), {}))
        for said, default in zip(*buttons, strict=True):
            if said != default:
                found.setdefault(button_key(plain(said)), []).append(plain(default))
    return found


def _buttons(wording: Wording, index: TableIndex | None) -> Iterator[Text]:
    """All but those that name any row."""
    yield from (wording.say(name) for name in reversed(BUTTONS) if not fields_of(TEMPLATES[name]))
    if index and index.rows:
        yield from openers_of(index, wording)
        yield from (wording.say("suggest_column", verb=be(each), label=each.label) for each in index.schema.columns)


def _row_asked_about(text: str, index: TableIndex, catalog: Catalog) -> str | None:
    """A name alone is left as it is, since it may answer "Which do you mean?"."""
    replacements = catalog.wording(index.schema.name)
    if "suggest_row" not in replacements or index.schema.key is None:
        return None
    wording = wording_for(replacements)
    before, *after = plain(wording.say("suggest_row", row="\0")).strip().split("\0")
    length = (len(text) - len(before) - sum(map(len, after))) // len(after)
    name = text[len(before) : len(before) + length]
    if name == text or text.casefold() != name.join([before, *after]).casefold():
        return None
    return name if index.columns[index.schema.key].place(name) is not None else None
