"""Splits a message that turns to a second table. The network reads one table at a time."""

import re

from graphtalk.dialogue.context import Context
from graphtalk.kb.catalog import Catalog
from graphtalk.text.tokens import words

_SENTENCE = re.compile(r"(?<=[a-z\d][.!?;])\s+")
_AND_ANOTHER = re.compile(r"(?i),? (?:and|plus|as well as)(?: also| then)? (?=(?:an?|some|i|we|can you|could you)\b)")
_ALSO = re.compile(r"(?i)\b(?:also|as well|too|next|then|in addition|additionally)\b")
_KINDS = ("type", "kind", "category")
_POINTING = frozenset(("the", "that", "this", "my", "our", "same"))


def split_topics(text: str, catalog: Catalog, context: Context) -> list[str]:
    """The message, or its two parts: "Yes, book it. I also need a hotel", "a Thai restaurant and a cheap hotel"."""
    if len(catalog.tables) < 2:
        return [text]
    for pattern in (_SENTENCE, _AND_ANOTHER):
        for found in list(pattern.finditer(text))[:4]:
            first, second = text[: found.start()], text[found.end() :]
            before, after = _tables(first, catalog), _tables(_SENTENCE.split(second)[0], catalog, only_new=True)
            if not before and context.table and _ALSO.search(second):
                before = {context.table}
                after = after or tables_of_kinds(_SENTENCE.split(second)[0], catalog)
            if before and after and before.isdisjoint(after) and words(first):
                return [first, second]
    return [text]


def tables_of_kinds(text: str, catalog: Catalog) -> set[str]:
    """Those with a type that the words spell: "a guesthouse", "any museums". "The museum" points back at a row."""
    said = words(text)
    links = (link for link in catalog.linker.link(said) if link.quality == "exact" and link.column.lower() in _KINDS)
    return {link.table for link in links if not link.start or said[link.start - 1] not in _POINTING}


def _tables(text: str, catalog: Catalog, *, only_new: bool = False) -> set[str]:
    """Those that the words name. "The hotel" points back at one, and is no new topic."""
    said = words(text)
    nouns = {word for last, word in zip(["", *said], said, strict=False) if not (only_new and last in _POINTING)}
    schemas = (index.schema for index in catalog.tables.values())
    return {schema.name for schema in schemas if nouns & {schema.label, schema.plural, *schema.labels}}
