"""Chooses the column that a person would call a row by, and the one that rows are ranked by."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from graphtalk.kb.headers import read_header, row_labels, singular_noun
from graphtalk.kb.inference import Counts
from graphtalk.kb.schema import Column, Kind
from graphtalk.text.english import word_set

_NAME_WORDS = frozenset(("name", "title"))
_THING_WORDS = word_set(
    "model product item property listing dish game book film movie song album course class tour trip package plan "
    "tariff service venue player person employee doctor vehicle event show activity treatment room house"
)
_CODE_WORDS = frozenset(("id", "code", "reference", "sku", "number", "serial", "isbn", "key", "plu"))
_ATTRIBUTE_WORDS = word_set(
    "description notes note comments summary details type category kind genre city country area location region brand "
    "make maker manufacturer author director owner host tutor manager contact agent colour color status result score "
    "record group department from to departure arrival origin destination occasion airport station"
)
_PEOPLE = word_set("person member employee doctor dentist teacher customer contact student")
_RATING_WORDS = frozenset(("rating", "stars", "rated"))
_CODE = re.compile(r"(?=.*\d)[\w#./:-]+(?: - \w+)?|[A-Z]{1,4}|[\d\W]+")
_KIND_SCORES = {Kind.TEXT: 0.0, Kind.LIST: -2.5, Kind.QUANTITY: -3.0, Kind.DATE: -3.0, Kind.CONTACT: -2.5}


def choose_key(table: str, columns: Sequence[Column], counts: Mapping[str, Counts], rows: int) -> str | None:
    noun = row_labels(table, None)[0].split()
    scores = [
        _key_score(column, counts[column.name], rows, noun) - min(max(position - 2, 0), 8) * 0.15 - position * 0.001
        for position, column in enumerate(columns)
    ]
    return columns[scores.index(max(scores))].name if columns else None


def choose_rank(columns: Sequence[Column]) -> str | None:
    """A column of ratings, if there is one."""
    ratings = []
    for column in columns:
        words = set(read_header(column.name).words)
        reviewed = "score" in words and words & {"review", "user", "customer", "guest"}
        rated = words & _RATING_WORDS or reviewed or words == {"average", "review"}
        if column.kind is Kind.QUANTITY and rated and not words & {"number", "count", "age", "power", "id", "date"}:
            ratings.append(("stars" in words, column.name))
    return min(ratings, key=lambda rating: rating[0])[1] if ratings else None


def is_code(cell: str) -> bool:
    return len(cell) < 40 and _CODE.fullmatch(cell) is not None


def _key_score(column: Column, counts: Counts, rows: int, noun: Sequence[str]) -> float:
    words = [singular_noun(word) for word in read_header(column.name).words]
    sample = list(islice(counts, 50))
    distinct = len(counts) / max(rows, 1)
    score = _KIND_SCORES.get(column.kind, -6.0) + 6 * distinct - (2 if distinct < 0.7 else 0)
    if sample:
        score += 2 * sum(counts.values()) / rows
        if column.kind is Kind.TEXT:
            score -= 2.2 * sum(map(is_code, sample)) / len(sample)
        score -= 3 * sum(len(cell) > 60 for cell in sample) / len(sample)
        score += 0.4 * sum(" " in cell for cell in sample) / len(sample)
        score += 0.5 * sum(cell[0].isupper() for cell in sample) / len(sample)
    rest = [word for word in words if word not in _NAME_WORDS and word not in ("full", "common", "display")]
    own = all(word in noun for word in rest)
    if words[-1] == "address" and "email" not in words:
        return score + 2
    if words[-1] in _CODE_WORDS:
        return (
            score
            + (0.5 if column.kind is Kind.QUANTITY else -0.5)
            + (words[0] in noun) * (1.5 if words[-1] == "number" else 0.5)
        )
    if words[-1] in ("airport", "station") and words[0] in _ATTRIBUTE_WORDS:  # one end of a journey
        return score - 3
    if words[-1] in _ATTRIBUTE_WORDS and not own:
        return score - (0 if words[0] in noun or words[-1] == "contact" else 1)
    if words[0] in _ATTRIBUTE_WORDS and not own:  # "brand name", "arrival airport"
        return score - 1
    if words[-1] == "title" and distinct < 1 and words[0] in ("job", "title") and noun[-1] in _PEOPLE:
        return score
    if len(rest) < len(words):
        return score + (3.5 if own else 2.5) + 0.3 * ("name" in words)
    return score + (3.2 if own or words[-1] == noun[-1] else 1.5 if words[-1] in _THING_WORDS else 0)
