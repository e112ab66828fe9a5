import gzip
import json
import math
import random
import subprocess
import sys

import pytest

from graphtalk.errors import InputError
from graphtalk.kb import load_kb
from graphtalk_model.evaluation.metrics.responses import kb_entities, overlap, score_responses
from tests.support import shared_data


def test_case_spacing_and_a_missing_full_stop_do_not_matter():
    scores = score_responses(["Sure, Kintsugi is open"], ["sure , kintsugi is open ."], {"kintsugi"})
    assert list(scores.values()) == pytest.approx([100] * 10)


def test_bleu_of_a_short_response_pays_the_brevity_penalty():
    bleu = score_responses(["a b c d"], ["a b c d e f"], set())["bleu"]
    assert bleu == pytest.approx(100 * math.exp(1 - 7 / 5) * (5 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)


def test_rouge_is_the_mean_over_responses_and_keeps_tags_whole():
    scores = overlap(["c <v.name> a", "x"], ["<v.name> a <v.food> c", "y"])
    f1 = [2 * shared / total for shared, total in ((3, 7), (1, 5), (2, 7))]
    assert [scores[f"rouge_{kind}"] for kind in "12l"] == pytest.approx([100 * value / 2 for value in f1])


def test_the_authors_rouge_has_the_end_token_counts_distinct_words_and_weighs_recall_its_own_way():
    scores = score_responses(["a a b"], ["a c"], set())  # a a b . END, against a c . END
    precision, recall = 3 / 5, 3 / 4
    beta = precision / recall
    longest = (1 + beta**2) * precision * recall / (recall + beta**2 * precision)
    assert [scores[f"rouge_{kind}_with_end"] / 100 for kind in "12l"] == pytest.approx([6 / 8, 2 / 7, longest])


def test_text_that_is_spaced_already_gains_the_end_token_and_no_full_stop():
    scores = overlap(["a b c x", ""], ["a b c d", ""])
    assert scores["rouge_1_with_end"] == pytest.approx(100 * (4 / 5 + 1) / 2)
    bleu = overlap(["x a b c"], ["y a b c"])["bleu_with_end"]
    assert bleu == pytest.approx(100 * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)


def test_entity_f1_passes_over_references_with_no_entity():
    scores = score_responses(["thai north", "thai", ""], ["thai south cheap", "hello", ""], {"thai", "north", "south"})
    assert (scores["entity_f1"], scores["accuracy"]) == pytest.approx((50, 100 / 3))


def test_a_missing_prediction_is_refused():
    with pytest.raises(InputError, match="1 predictions for 2 responses"):
        score_responses(["a"], ["a", "b"], set())


@pytest.mark.parametrize(
    ("split", "kb"),
    [
        ("dstc2/en/dialog-dstc2-dev.txt.gz", "dstc2/dialog-dstc2-kb.txt"),
        ("babi/dialog-babi-task5dev.txt.gz", "babi/dialog-babi-kb-all.txt.gz"),
    ],
)
def test_scores_agree_with_the_independent_scorer(split, kb, tmp_path):
    script, split, kb = shared_data("../tools/score_dstc2.py"), shared_data(split), shared_data(kb)
    lines = gzip.decompress(split.read_bytes()).decode().splitlines()
    references = [line.split("\t")[1] for line in lines if "\t" in line]
    chance = random.Random(0)
    predictions = [chance.choice([text, text.upper(), text[:20], chance.choice(references)]) for text in references]
    (tmp_path / "predictions").write_text("\n".join(predictions) + "\n")

    command = [sys.executable, script, split, kb, tmp_path / "predictions"]
    printed, with_end = subprocess.check_output(command), subprocess.check_output([*command, "--with-end"])

    scores = score_responses(predictions, references, kb_entities(load_kb(kb)))
    assert {name: round(scores[name], 1) for name in ("accuracy", "bleu", "entity_f1")} == json.loads(printed)
    assert round(scores["bleu_with_end"], 1) == json.loads(with_end)["bleu"]
