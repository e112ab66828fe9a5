import math

import pytest

from graphtalk.simulator import Goal
from graphtalk_model.evaluation.simulator import metrics
from graphtalk_model.evaluation.simulator.paper_text import paper_text, read_references
from graphtalk_model.training.g_duha.multiwoz import MultiWoz
from tests.support import shared_data


def test_bleu_pairs_utterances_by_position_and_is_cumulative():
    figures = metrics.quality([["a b c d x", "p q"]], [["a b c d e", "p q"]])
    assert figures["b1"] == pytest.approx(100 * 6 / 7)
    assert figures["b2"] == pytest.approx(100 * (6 / 7 * 4 / 5) ** (1 / 2))
    assert figures["bleu"] == pytest.approx(100 * (6 / 7 * 4 / 5 * 2 / 3 * 1 / 2) ** (1 / 4))


def test_bleu_charges_for_missing_and_for_surplus_utterances():
    assert metrics.quality([["a b c d"]], [["a b c d", "e f g h"]])["b1"] == pytest.approx(100 * math.exp(-1))
    assert metrics.quality([["a b c d", "e f g h"]], [["a b c d"]])["b1"] == pytest.approx(50)


def test_diversity_counts_over_all_dialogues():
    figures = metrics.diversity([["a b a", "a b"], ["a b"]])
    assert figures == pytest.approx({"d1": 200 / 7, "d2": 50, "du": 200 / 3, "utterance_length": 7 / 3})


def test_goal_focus_is_averaged_over_dialogues():
    figures = metrics.goal_focus([["[a] [a]", "[b]"], ["x"]], [["[a] [c] [d]"], ["[a]"]])
    assert figures == pytest.approx({"precision": 25, "recall": 100 / 6, "f1": 20})


def test_our_placeholders_become_the_papers():
    ours = (
        "i 'm after [attraction.type] -s and hotels for [hotel.nights] nights , [hotel.people] people : [train.price]"
    )
    assert paper_text(tuple(ours.split()), [Goal("attraction", {"type": "park"})]) == (
        "i am after parks and hotel -s for [value_count] nights , [value_count] people [value_price] pounds"
    )


def test_multiwoz_delexicalised_by_the_linker_maps_back_to_the_papers_text():
    data = shared_data("multiwoz")
    corpus, references = MultiWoz(data), read_references(data)
    assert len(corpus.splits["train"]) > 7000
    assert not any(name.startswith("WOZ") for name in corpus.splits["train"])
    corpus.splits["dev"] = dict(list(corpus.splits["dev"].items())[::10])
    dev = corpus.dialogues("dev")
    ours = [[paper_text(tokens, dialogue.labelled) for tokens in dialogue.messages] for dialogue in dev]
    figures = metrics.score(ours, [references[dialogue.id] for dialogue in dev])
    assert figures["bleu"] > 95
    assert figures["f1"] > 94
