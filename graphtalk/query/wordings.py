"""Matches the user's words to a column's text, levels, or yes and no."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from graphtalk.kb.cell_values import read_flag
from graphtalk.kb.index import ColumnIndex, TableIndex
from graphtalk.kb.scales import heights, is_graded
from graphtalk.kb.schema import Kind
from graphtalk.kb.spellings import Spellings, initials, join_terms, spelling_key, stem, terms
from graphtalk.query.filters import Compare, Op
from graphtalk.text.english import FUNCTION_WORDS, SYNONYMS, word_set

_FILLERS = FUNCTION_WORDS - {"no", "not"} | word_set(
    "food cuisine style type kind place something somewhere side part town area based speaking speaker only priced "
    "price level friendly option team department office brand dish colour color coloured"
)
_DEGREES = word_set("a an the fairly quite really pretty somewhat rather super totally total complete absolute very")
_DENIALS = word_set("no not non without never dont doesnt isnt arent cant wont false")
_SHORT_FORMS = (
    ("m", "male", "man", "boy"),
    ("f", "female", "woman", "girl"),
    ("xs", "extra small"),
    ("s", "small"),
    ("m", "medium"),
    ("l", "large"),
    ("xl", "extra large"),
    ("uk", "united kingdom", "britain", "great britain"),
    ("us", "usa", "united states", "america"),
)
_MOST_OPTIONS = 3
_MOST_READINGS = 20
_LONG_CELL = 50


def read_yes_no(column: ColumnIndex, text: str) -> str:
    """Words that deny ("no pets", "unfurnished") are a no, unless the header has them too: "non smoking"."""
    if (flag := read_flag(text)) is not None:
        return "yes" if flag else "no"
    label = terms(column.column.label)
    denied = any(
        term not in label and (term in _DENIALS or any(term in (f"un{word}", f"non{word}") for word in label))
        for term in terms(text)
    )
    return "no" if denied else "yes"


def read_wording(index: TableIndex, column: ColumnIndex, op: Op, text: str) -> list[Compare]:
    """Whole values first, then parts of them. With `CONTAINS`, the words stand even if no cell has them."""
    name, spellings = column.column.name, column.spellings
    if op is not Op.CONTAINS and (place := column.place(text)) is not None:
        return [Compare(name, Op.IS, column.values[place])]
    if op is Op.IS and column.column.kind is Kind.LIST and (cell := column.cell_spelt(text)):
        return [Compare(name, Op.IS, cell)]
    typed = terms(text)
    nouns = {stem(term) for label in (column.column.label, index.schema.label) for term in terms(label)}
    bare = [term for term in typed if term not in _FILLERS and stem(term) not in nouns]
    mended = [spellings.vocabulary.mend(term) for term in bare]
    if op is Op.CONTAINS:
        stems = list(map(stem, mended))
        return [
            Compare(name, op, _words_for(spellings, stems) if mended != bare and _places(spellings, stems) else text)
        ]
    if places := _whole(spellings, [spelling_key(text), *_trimmed(typed, bare), *_synonyms(typed), *_synonyms(bare)]):
        return [Compare(name, Op.IS, column.values[place]) for place in places]
    affirmed = read_flag(text) or list(map(stem, typed)) == list(map(stem, terms(column.column.label)))
    if affirmed and not column.filled[:-1].all():  # "parking", where the cells are Free, Paid and No
        return [Compare(name, Op.FILLED)]
    for readings in _readings(spellings, typed, bare, mended):
        fitting = {stems: found for stems in readings if (found := _places(spellings, stems))}
        values = list(dict.fromkeys(column.values[place] for found in fitting.values() for place in found))
        if len(values) > _MOST_OPTIONS or any(len(value) > _LONG_CELL for value in values):
            return [Compare(name, Op.CONTAINS, _words_for(spellings, stems)) for stems in fitting]
        if values:
            return [Compare(name, Op.IS, value) for value in values]
    if len(bare) == 1 and len(bare[0]) <= 4:  # "HR", "GPs", and "NYC" for New York
        places = spellings.initials.get(bare[0]) or spellings.initials.get(bare[0].rstrip("cs"), [])
    elif len(letters := initials(bare)) > 1:
        places = [place for place in spellings.whole.get(letters, []) if column.values[place].isupper()]
    return [Compare(name, Op.IS, column.values[place]) for place in places[:_MOST_OPTIONS]]


def read_level(column: ColumnIndex, op: Op, text: str) -> list[Compare]:
    """A level that no row has is kept as it was said, so that the search finds nothing."""
    name, levels = column.column.name, column.column.levels
    op = Op.IS if op is Op.ABOUT else op
    label = terms(column.column.label)
    graded = is_graded(levels)
    ignored = (_FILLERS - {"good", "great", "ok"} | _DEGREES | {"rating", "rated", "grade", *label}) - (
        {"a"} if graded else set()
    )
    kept = [word for word in text.replace("-", " ").split() if word.lower() not in ignored]
    for word in dict.fromkeys((text, " ".join(kept), *kept[-1:] * graded)):
        if (place := column.place(word)) is not None:
            return [Compare(name, op, column.values[place])]
        if not graded and (spelt := column.spellings.spelt(spelling_key(word))):
            return [Compare(name, op, spelt[0])]
        if found := heights(levels, word):
            return _levels_at(name, op, word, dict(zip(levels, found[0], strict=True)), found[1], graded)
    stems = [stem(column.spellings.vocabulary.mend(term)) for term in terms(" ".join(kept))]
    return [Compare(name, op, column.values[place]) for place in column.spellings.holding(stems)]


def _levels_at(name: str, op: Op, word: str, levels: dict[str, float], height: float, graded: bool) -> list[Compare]:
    top = max(levels.values())
    worded = not graded and any(map(str.isalpha, word))
    if worded and height > top >= 3:  # "luxury" where the dearest are "expensive"
        height = top
    if op is Op.IS:  # a word for the high end takes in what is higher: "posh" is $$$ or $$$$
        upper = top if worded and height >= 3 else height
        found = [level for level, own in levels.items() if height <= own <= upper]
        return [Compare(name, op, level) for level in found or [word]]
    if same := [level for level, own in levels.items() if own == height]:
        return [Compare(name, op, same[0] if op in (Op.MIN, Op.BELOW) else same[-1])]
    if op in (Op.MIN, Op.ABOVE):
        nearest = [Compare(name, Op.MIN, level) for level, own in levels.items() if own > height][:1]
    else:
        nearest = [Compare(name, Op.MAX, level) for level, own in levels.items() if own < height][-1:]
    return nearest or [Compare(name, op, word)]


def _whole(spellings: Spellings, keys: Sequence[str]) -> list[int]:
    return next(filter(None, map(spellings.whole.get, keys)), [])


def _trimmed(typed: Sequence[str], bare: Sequence[str]) -> list[str]:
    """Keys for the words with fillers taken off their ends, the longest first: "the old town", "old town", "old"."""
    inner = [place for place, term in enumerate(typed) if term in bare] or [len(typed) - 1]
    spans = product(range(inner[0] + 1), range(len(typed), inner[-1], -1))
    return [join_terms(typed[start:end]) for start, end in sorted(islice(spans, 64), key=lambda s: s[0] - s[1])]


def _synonyms(found: Sequence[str]) -> list[str]:
    return _SYNONYM_KEYS.get(join_terms(found), [])


def _readings(
    spellings: Spellings, typed: list[str], bare: list[str], mended: list[str]
) -> Iterator[Iterable[tuple[str, ...]]]:
    """The stems that the words may stand for, in groups of equally likely readings, the likeliest first."""
    if not bare:
        return
    yield [tuple(map(stem, typed))]
    yield [tuple(map(stem, bare))]
    yield islice(product(*(spellings.kindred(term) for term in bare)), _MOST_READINGS)
    yield [tuple(map(stem, mended))]
    yield [(stem(spellings.vocabulary.mend("".join(bare))),)]
    yield islice(product(*(spellings.kindred(term) or spellings.beginning(term) for term in mended)), _MOST_READINGS)


def _places(spellings: Spellings, stems: Sequence[str]) -> list[int]:
    """Enough of the values that have these stems to tell whether they are few."""
    return (spellings.whole.get(join_terms(stems)) or spellings.holding(stems))[: _MOST_OPTIONS + 1]


def _words_for(spellings: Spellings, stems: Sequence[str]) -> str:
    """The stems, spelt as a cell that has them spells them."""
    words = {stem(term): term for term in terms(spellings.values[_places(spellings, stems)[0]])}
    return " ".join(words.get(term, term) for term in stems)


_GROUPS = SYNONYMS + _SHORT_FORMS
_SYNONYM_KEYS = {
    spelling_key(word): [spelling_key(other) for others in _GROUPS if word in others for other in others]
    for group in _GROUPS
    for word in group
}
