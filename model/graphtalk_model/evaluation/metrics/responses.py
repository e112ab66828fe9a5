"""Per-response accuracy, BLEU, ROUGE and entity F1, as Banerjee and Khapra (2019) take them."""

import re
from collections.abc import Sequence, Set
from itertools import pairwise
from statistics import fmean
from types import SimpleNamespace

from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics.bleu import BLEU

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase

_TOKEN = re.compile(r"[.,!?()]|[^\s.,!?()]+")
_SPACES = SimpleNamespace(tokenize=str.split)
_END = "<EOS>"


def score_responses(predictions: Sequence[str], references: Sequence[str], entities: Set[str]) -> dict[str, float]:
    """Percentages, not rounded. `entities` are lower-case words."""
    if len(predictions) != len(references) or not references:
        raise InputError(f"There are {len(predictions)} predictions for {len(references)} responses. Give one each.")
    predicted, expected = list(map(tokens, predictions)), list(map(tokens, references))
    return {
        "accuracy": 100 * sum(one == other for one, other in zip(predicted, expected, strict=True)) / len(expected),
        **overlap(list(map(" ".join, predicted)), list(map(" ".join, expected))),
        "entity_f1": _entity_f1(predicted, expected, entities),
    }


def overlap(predictions: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """Corpus BLEU and each response's mean ROUGE F1, plain and "with end", of texts whose tokens are spaced."""
    names = {"rouge1": "rouge_1", "rouge2": "rouge_2", "rougeL": "rouge_l"}
    scorer = RougeScorer(names, tokenizer=_SPACES)
    pairs = list(zip(references, predictions, strict=True))
    rouges = {pair: scorer.score(*pair) for pair in set(pairs)}
    figures = {name: 100 * fmean(rouges[pair][kind].fmeasure for pair in pairs) for kind, name in names.items()}
    return {"bleu": _bleu(predictions, references)} | figures | _with_end(predictions, references)


def kb_entities(kb: KnowledgeBase) -> set[str]:
    """The words that entity F1 counts: every cell but the ratings."""
    rows = (row for table in kb.tables.values() for row in table.rows)
    return {cell.lower() for row in rows for column, cell in row.items() if column != "rating"}


def tokens(text: str) -> list[str]:
    """The protocol closes every response with a full stop, unless it has its own ending."""
    tokens = _TOKEN.findall(text.lower())
    return tokens if tokens[-1:] in (["."], ["!"], ["?"]) else [*tokens, "."]


def _bleu(predictions: Sequence[str], references: Sequence[str]) -> float:
    bleu = BLEU(tokenize="none", smooth_method="none", force=True)
    return float(bleu.corpus_score(predictions, [references]).score)


def _with_end(predicted: Sequence[str], expected: Sequence[str]) -> dict[str, float]:
    """BLEU and ROUGE as the authors' code takes them, with the decoder's end token left on each response."""
    predictions, references = ([f"{text} {_END}" for text in side] for side in (predicted, expected))
    pairs = list(zip(references, predictions, strict=True))
    rouges = {pair: _authors_rouge(*pair) for pair in set(pairs)}
    figures = {f"rouge_{kind}_with_end": 100 * fmean(rouges[pair][kind] for pair in pairs) for kind in "12l"}
    return {"bleu_with_end": _bleu(predictions, references)} | figures


def _authors_rouge(reference: str, prediction: str) -> dict[str, float]:
    """Their ROUGE-N counts distinct n-grams, and their ROUGE-L is an F-measure whose beta is precision over recall."""
    wanted, given = reference.split(), prediction.split()
    precision, recall, _ = RougeScorer(["rougeL"], tokenizer=_SPACES).score(reference, prediction)["rougeL"]
    return {
        "1": _dice(set(wanted), set(given)),
        "2": _dice(set(pairwise(wanted)), set(pairwise(given))),
        "l": precision * recall * (precision**2 + recall**2) / (precision**3 + recall**3),
    }


def _dice(one: Set[object], other: Set[object]) -> float:
    return 2 * len(one & other) / max(1, len(one) + len(other))


def _entity_f1(predicted: list[list[str]], expected: list[list[str]], entities: Set[str]) -> float:
    """Micro-averaged, over the responses whose reference names an entity."""
    hits = mentions = 0
    for prediction, reference in zip(predicted, expected, strict=True):
        if wanted := {word for word in reference if word in entities}:
            given = {word for word in prediction if word in entities}
            hits += len(wanted & given)
            mentions += len(wanted) + len(given)
    return 200 * hits / mentions if mentions else 0.0
