"""Learns to tell another word for a column's value from a value that the column lacks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from graphtalk.kb.cell_values import split_items
from graphtalk.nlu.synonyms import Synonyms, evidence, phrase_key
from graphtalk.nlu.vectors import Meanings
from graphtalk_model.synthesis.markup import Business
from graphtalk_model.training.regression import logistic_regression

_FOLDS = 8


def fit_synonyms(businesses: Sequence[Business], meanings: Meanings) -> Synonyms:
    """The weights are fitted with each business's own words left out of the lexicon, as a new table's would be."""
    whole = _lexicon(businesses)
    cases = [(business, column, said) for business in businesses for column, said, _ in _cases(business)]
    texts = [text for business, column, said in cases for text in (column, said, *_values(business, column))]
    meanings.of(list({*texts, *(value for meant in whole.meanings.values() for value in meant)}))  # in bulk is faster
    features, outcomes = [], []
    for fold in range(_FOLDS):
        lexicon = _lexicon([business for at, business in enumerate(businesses) if at % _FOLDS != fold])
        for business in businesses[fold::_FOLDS]:
            for column, said, meant in _cases(business):
                values = _values(business, column)
                if values and phrase_key(said) not in map(phrase_key, values):
                    nearest, found = evidence(said, values, meanings.of(values), column, lexicon, meanings)
                    features.append(found)
                    outcomes.append(meant is not None and phrase_key(values[nearest]) == phrase_key(meant))
    weights = logistic_regression(np.array(features), np.array(outcomes))
    return Synonyms(whole.meanings, whole.values, tuple(round(weight, 4) for weight in weights.tolist()))


def _cases(business: Business) -> Iterator[tuple[str, str, str | None]]:
    """(column, words, the value that they mean or None)."""
    for column, synonyms in business.synonyms.items():
        yield from ((column, said, value) for value, others in synonyms.items() for said in others)
    for column, absent in business.absent.items():
        yield from ((column, said, None) for said in absent)
    for example in business.examples:
        for span in example.spans:
            if span.column and span.value:
                yield span.column, example.text[span.start : span.end], span.value


def _values(business: Business, column: str) -> list[str]:
    rows = business.kb.tables[business.table].rows
    return list(dict.fromkeys(item for row in rows if column in row for item in split_items(row[column])))


def _lexicon(businesses: Sequence[Business]) -> Synonyms:
    meanings, values = defaultdict(set), defaultdict(set)
    numbers: dict[tuple[str, str], int] = {}
    for business in businesses:
        for column, said, meant in _cases(business):
            number = numbers.setdefault((business.source, column), len(numbers))
            for value in (*_values(business, column), *([] if meant else [said])):
                values[phrase_key(value)].add(number)
            if meant:
                meanings[phrase_key(said)].add(phrase_key(meant))
    return Synonyms(
        {said: tuple(sorted(meant)) for said, meant in sorted(meanings.items())},
        {value: tuple(sorted(columns)) for value, columns in sorted(values.items())},
    )
