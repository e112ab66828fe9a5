"""Per-response accuracy, BLEU and entity F1, as Banerjee and Khapra (2019) take them on DSTC2."""

import re
from collections.abc import Sequence, Set

from sacrebleu.metrics.bleu import BLEU

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase

_TOKEN = re.compile(r"[.,!?()]|[^\s.,!?()]+")


def score_responses(predictions: Sequence[str], references: Sequence[str], entities: Set[str]) -> dict[str, float]:
    """Percentages, not rounded. `entities` are lower-case words."""
    if len(predictions) != len(references) or not references:
        raise InputError(f"There are {len(predictions)} predictions for {len(references)} responses. Give one each.")
    predicted, expected = list(map(_tokens, predictions)), list(map(_tokens, references))
    bleu = BLEU(tokenize="none", smooth_method="none", force=True)
    return {
        "accuracy": 100 * sum(one == other for one, other in zip(predicted, expected, strict=True)) / len(expected),
        "bleu": bleu.corpus_score(list(map(" ".join, predicted)), [list(map(" ".join, expected))]).score,
        "entity_f1": _entity_f1(predicted, expected, entities),
    }


def kb_entities(kb: KnowledgeBase) -> set[str]:
    """The words that entity F1 counts: every cell but the ratings."""
    rows = (row for table in kb.tables.values() for row in table.rows)
    return {cell.lower() for row in rows for column, cell in row.items() if column != "rating"}


def _tokens(text: str) -> list[str]:
    """The protocol closes every response with a full stop, unless it has its own ending."""
    tokens = _TOKEN.findall(text.lower())
    return tokens if tokens[-1:] in (["."], ["!"], ["?"]) else [*tokens, "."]


def _entity_f1(predicted: list[list[str]], expected: list[list[str]], entities: Set[str]) -> float:
    """Micro-averaged, over the responses whose reference names an entity."""
    hits = mentions = 0
    for prediction, reference in zip(predicted, expected, strict=True):
        if wanted := {word for word in reference if word in entities}:
            given = {word for word in prediction if word in entities}
            hits += len(wanted & given)
            mentions += len(wanted) + len(given)
    return 200 * hits / mentions if mentions else 0.0
