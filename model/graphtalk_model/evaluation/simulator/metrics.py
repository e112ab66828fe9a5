"""The measures of Lai et al. 2019, section 4.4, in per cent. An utterance is a string of spaced tokens."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from statistics import fmean

from sacrebleu.metrics.bleu import BLEU

Utterances = Sequence[str]
_SLOT = re.compile(r"\[\w+\]")


def score(generated: Sequence[Utterances], references: Sequence[Utterances]) -> dict[str, float]:
    """Quality, diversity and goal focus, of dialogues given side by side."""
    return quality(generated, references) | diversity(generated) | goal_focus(generated, references)


def quality(generated: Sequence[Utterances], references: Sequence[Utterances]) -> dict[str, float]:
    """Corpus BLEU, pairing utterances by position. Where one dialogue is shorter, its side of a pair is empty."""
    pairs = [pair for both in zip(generated, references, strict=True) for pair in zip_longest(*both, fillvalue="")]
    counted = BLEU(tokenize="none", force=True).corpus_score([ours for ours, _ in pairs], [[its for _, its in pairs]])
    return {
        name: BLEU.compute_bleu(
            counted.counts[:order], counted.totals[:order], counted.sys_len, counted.ref_len, max_ngram_order=order
        ).score
        for name, order in (("bleu", 4), ("b1", 1), ("b2", 2), ("b3", 3))
    }


def diversity(generated: Sequence[Utterances]) -> dict[str, float]:
    """The share of unigrams, bigrams and utterances that are distinct, and the mean utterance length."""
    utterances = [tuple(utterance.split()) for dialogue in generated for utterance in dialogue]
    units: dict[str, Sequence[object]] = {
        "d1": [word for words in utterances for word in words],
        "d2": [words[at : at + 2] for words in utterances for at in range(len(words) - 1)],
        "du": utterances,
    }
    shares = {name: 100 * len(set(found)) / max(len(found), 1) for name, found in units.items()}
    return shares | {"utterance_length": len(units["d1"]) / max(len(utterances), 1)}


def goal_focus(generated: Sequence[Utterances], references: Sequence[Utterances]) -> dict[str, float]:
    """Precision, recall and F1 of each dialogue's set of slots, averaged over dialogues."""
    rows = []
    for ours, its in zip(generated, references, strict=True):
        said, wanted = set(_SLOT.findall(" ".join(ours))), set(_SLOT.findall(" ".join(its)))
        if said and wanted:
            hits = len(said & wanted)
            rows.append((hits / len(said), hits / len(wanted), 2 * hits / (len(said) + len(wanted))))
        else:
            rows.append((float(said == wanted),) * 3)
    return {name: 100 * fmean(row[at] for row in rows) for at, name in enumerate(("precision", "recall", "f1"))}
