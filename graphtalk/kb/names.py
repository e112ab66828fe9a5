"""Finds the rows that a name means. A name that is only like a row's is never taken for it."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from graphtalk.kb.index import ColumnIndex, TableIndex
from graphtalk.kb.keys import is_code
from graphtalk.kb.schema import Kind
from graphtalk.kb.spellings import join_terms, spelling_key, stem, terms
from graphtalk.text.english import word_set

_POLITE = word_set("the a an that this one dr doctor mr mrs ms miss prof professor sir called named and of at place")
_CODE_LABELS = word_set("id code reference sku number serial isbn bin plu")
_MOST_SIMILAR = 3
_MOST_COMPARED = 200


def rows_named(index: TableIndex, text: str) -> tuple[list[int], list[int]]:
    """The rows named; and if there are none, a few with like names."""
    if index.schema.key is None or not index.rows:
        return [], []
    key = index.columns[index.schema.key]
    if (place := key.place(text.strip())) is not None:
        return index.rows_with(key.column.name, [place]), []
    typed = terms(text)
    nouns = {stem(term) for label in (index.schema.label, key.column.label) for term in terms(label)}
    bare = [term for term in typed if term not in _POLITE and stem(term) not in nouns]
    mended = [key.spellings.vocabulary.mend(term) for term in bare]
    rows = (
        _whole(index, key, [spelling_key(text), join_terms(typed[1:] if typed[:1] == ["the"] else typed)])
        or _whole(index, key, [join_terms(bare)])
        or _coded(index, bare)
        or _partly(index, key, [term for term in typed if term not in _POLITE] if bare else [])
        or _partly(index, key, bare)
        or _whole(index, key, [join_terms(mended)])
        or _partly(index, key, mended)
        or _with_other_cells(index, key, mended)
        or _shortened(index, key, mended)
    )
    return (rows, []) if rows else ([], _similar(index, key, mended))


def _whole(index: TableIndex, column: ColumnIndex, keys: Sequence[str]) -> list[int]:
    places = next(filter(None, map(column.spellings.whole.get, keys)), None)
    return index.rows_with(column.column.name, places) if places else []


def _partly(index: TableIndex, column: ColumnIndex, found: Sequence[str]) -> list[int]:
    places = column.spellings.holding([stem(term) for term in found])
    return index.rows_with(column.column.name, places) if places else []


def _coded(index: TableIndex, found: Sequence[str]) -> list[int]:
    """By a column of codes in which no two rows agree: "FL-306", "bin 401"."""
    for column in index.columns.values():
        if len(column.cells) < len(index.rows) * 0.9:
            continue
        label = terms(column.column.label)
        coded = column.column.kind is Kind.TEXT and all(map(is_code, column.cells[:5]))
        if coded or _CODE_LABELS.intersection(label[-1:]):
            code = [term for term in found if term not in label and term not in _CODE_LABELS | {"ref", "no"}]
            if rows := _whole(index, column, [join_terms(code)]):
                return rows
    return []


def _with_other_cells(index: TableIndex, key: ColumnIndex, found: Sequence[str]) -> list[int]:
    """A brand with its model, or a first name that has a column of its own."""
    others = [column for column in index.columns.values() if column is not key and column.column.kind is Kind.TEXT]
    own = [term for term in found if stem(term) in key.spellings.parts]
    rest = [term for term in found if term not in own]
    if not own:
        named = [column for column in others if column.column.label.endswith("name")]
        return next(filter(None, (_partly(index, column, rest) for column in named)), [])
    rows = set(_whole(index, key, [join_terms(own)]) or _partly(index, key, own))
    for term in rest:
        rows &= {row for column in others for row in _partly(index, column, [term])}
    return sorted(rows)


def _shortened(index: TableIndex, key: ColumnIndex, found: Sequence[str]) -> list[int]:
    """The beginnings of a name's words: "Tom Wieczorek", "Hex Place"."""
    known = [stem(term) for term in found if stem(term) in key.spellings.parts]
    short = [term for term in found if stem(term) not in key.spellings.parts]
    if len(short) != 1 or not short[0].isalpha() or not (known or len(short[0]) >= 4):
        return []
    if known:
        places = key.spellings.holding(known)[:_MOST_COMPARED]
    else:
        places = [place for term in key.spellings.beginning(short[0]) for place in key.spellings.parts[term]]
    return index.rows_with(key.column.name, [place for place in places if f" {short[0]}" in key.spellings.stems[place]])


def _similar(index: TableIndex, key: ColumnIndex, found: Sequence[str]) -> list[int]:
    stems = [stem(term) for term in found]
    places = {place for term in stems for place in key.spellings.parts.get(term, [])[:_MOST_COMPARED]}
    scores = {
        place: fuzz.ratio(" ".join(stems), key.spellings.stems[place].strip()[:200])
        for place in sorted(places.union(range(min(len(key.values), _MOST_COMPARED))))
    }
    # A word that several names have, such as "Pro", does not make two of them alike.
    sharing = {holders[0] for term in stems if len(holders := key.spellings.parts.get(term, [])) == 1}
    alike = [place for place, score in scores.items() if score >= (40 if place in sharing else 72)]
    best = sorted(alike, key=scores.__getitem__, reverse=True)[:_MOST_SIMILAR]
    return [index.rows_with(key.column.name, [place])[0] for place in best]
