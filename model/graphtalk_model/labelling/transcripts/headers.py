"""What a table shows by itself: each column's kind, and the names that its header suggests."""

import re
from collections.abc import Sequence

from graphtalk.kb import Table
from graphtalk.seq2seq.schema import Column, Kind, TableSchema
from graphtalk.seq2seq.state import REFERENCE
from graphtalk.seq2seq.values import canonical
from graphtalk.text.english import FUNCTION_WORDS, plural, singular
from graphtalk.text.tokens import squash, words

_QUANTITY = re.compile(r"[$£€]? ?(?:0|[1-9]\d{0,2}(?:,?\d{3})?)(?:\.\d+)?")
_CODES = frozenset({"id", "code", "zip", "zipcode", "postcode", "phone", "tel", "extension", "sku", "year"})
_FLAG_CELLS = frozenset({"yes", "no", "true", "false", "y", "n"})
_VERBS = frozenset({"offers", "serves", "allows", "accepts", "takes", "provides", "includes", "sells", "needs"})
_PERMITTED = frozenset({"allowed", "permitted", "welcome", "accepted"})
_PROVIDED = frozenset({"available", "included", "offered", "provided"})
_ADJECTIVE = re.compile(r"(?:good|suitable|open) .*|(?:\w+ )?(?:\w{3,}(?:ed|ble|ful|ous)|friendly|free)")
VAGUE = _VERBS | _PERMITTED | _PROVIDED | {"number", "average", "name", "services", "service", "friendly", "free"}
VAGUE |= {"options", "option", "access", "area", "facilities"}
# Whichever member a header has, people also use the others.
_THESAURUS = (
    ("phone number", "phone", "telephone", "contact number", "telephone number"),
    ("address", "street address"),
    ("postcode", "post code", "postal code", "zip code", "zip"),
    ("price", "cost"),
    ("wifi", "internet", "wi-fi"),
    ("website", "url", "web address"),
)


def spelt_out(header: str) -> list[str]:
    """ "pricePerNight" and "Price_per_night" as words."""
    return [word for word in words(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", header)) if squash(word)]


def identifier(header: str) -> str:
    """A name that is safe inside a symbol, and that the catalog still pairs with the header."""
    return "_".join(map(squash, spelt_out(header.replace("&", " and "))))


def columns_of(table: Table) -> list[Column]:
    """Every column that has a name of its own and a value. None is searched yet."""
    columns: dict[str, Column] = {}
    for header in table.columns:
        cells = list(dict.fromkeys(row[header] for row in table.rows if header in row))
        name = identifier(header)
        if cells and name:
            column = Column(f"{name}_" if name == REFERENCE else name, _kind(spelt_out(header), cells))
            columns.setdefault(squash(name), named(column))
    return list(columns.values())


def named(column: Column, *, is_adjective: bool = False) -> Column:
    """`column`, with the labels and the phrases that its name and its kind give it."""
    parts = spelt_out(column.name)
    says = None
    if column.kind == "flag":
        label, says = _flag_phrases(parts, is_adjective)
        labels = [label]
    else:
        labels = [" ".join(parts)]
        if parts[-1] in ("name", "address", "rating", "type", "price") or parts[:2] == ["number", "of"]:
            labels.append(parts[-1])
    labels[:0] = ["phone number"] if labels == ["phone"] else []
    labels += [word for group in _THESAURUS if set(group) & set(labels) for word in group]
    return Column(column.name, column.kind, labels=tuple(dict.fromkeys(labels)), says=says)


def all_labels(table: TableSchema) -> list[str]:
    return [*table.labels, *(label for column in table.columns + table.details for label in column.labels)]


def telling_words(column: Column) -> list[str]:
    """The words of a column's labels that say what it is about. Of a flag's, the last: "I live here" asks no music."""
    found = [[w for w in words(label) if len(w) > 2 and w not in FUNCTION_WORDS | VAGUE] for label in column.labels]
    return [word for telling in found for word in (telling[-1:] if column.kind == "flag" else telling)]


def is_akin(word: str, stem: str) -> bool:
    """Whether `word` is a form of `stem`, as "bathrooms" is of "baths" and "unfurnished" of "furnished"."""
    stem = singular(stem).removesuffix("ed") if len(stem) > 6 else singular(stem)
    forms = (word, word.removeprefix("un"), word.removeprefix("non"))
    if len(stem) < 5:
        return any(form in (stem, plural(stem), f"{stem}room", f"{stem}rooms") for form in forms)
    return any(form.startswith(stem) for form in forms)


def _kind(header: Sequence[str], cells: Sequence[str]) -> Kind:
    def mostly(fitting: Sequence[object]) -> bool:
        return sum(map(bool, fitting)) >= 0.9 * len(cells)

    if {cell.lower() for cell in cells} <= _FLAG_CELLS or (set(cells) == {"0", "1"} and header[0] in ("is", "has")):
        return "flag"
    if _CODES.isdisjoint(header) and mostly([_QUANTITY.fullmatch(cell) for cell in cells]):
        return "number"
    if mostly([canonical(Column("", "weekday"), cell) for cell in cells]):
        return "weekday"
    if mostly([re.fullmatch(r"\d\d?:\d\d(?::00)? ?(?:[ap]m)?", cell.lower()) for cell in cells]):
        return "time"
    return "text"


def _flag_phrases(parts: Sequence[str], is_adjective: bool) -> tuple[str, tuple[str, str]]:
    first, last, whole = parts[0], parts[-1], " ".join(parts)
    rest, most = " ".join(parts[1:]), " ".join(parts[:-1])
    if rest and first in ("is", "are"):
        return rest, (f"is {rest}", f"is not {rest}")
    if rest and first in _VERBS:
        return rest, (whole, f"does not {first[:-1]} {rest}")
    if most and last in _PERMITTED:
        return most, (f"allows {most}", f"does not allow {most}")
    noun = rest if rest and first in ("has", "have", "with") else most if most and last in _PROVIDED else whole
    if noun == whole and (is_adjective or _ADJECTIVE.fullmatch(whole)):
        return whole, (f"is {whole}", f"is not {whole}")
    return noun, (f"has {noun}", f"does not have {noun}")
