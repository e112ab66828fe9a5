import random
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy

from graphtalk.errors import InputError, NotFoundError
from graphtalk.runtime.bundle import SHIPPED
from graphtalk.text import fused_parser, parsing
from graphtalk.text.parsing import Parse, Parser, parse_with_pipeline
from graphtalk.text.tokens import words
from graphtalk_model.training.parser import read_treebank, score
from tests.support import shared_data

UTTERANCES = [
    words(text)
    for text in (
        "I want a cheap hotel",
        "Thanks! What's the phone number of Café Ødegård, and is it open at 17:30?",
        "no not that one the other one near the station",
        "🙂 🙂 मुझे खाना चाहिए det agent X",
        "book it " * 60,
    )
]


@pytest.fixture(scope="module")
def parser():
    return Parser.load("en")


@pytest.fixture(scope="module")
def pipeline():
    return spacy.load(SHIPPED / "parser-en")


def test_a_plain_request_gets_its_textbook_parse(parser):
    assert parser.parse(UTTERANCES[:1]) == [Parse([1, 1, 4, 4, 1], ["nsubj", "ROOT", "det", "amod", "obj"])]


def test_nothing_and_a_single_word_are_parsed(parser):
    assert parser.parse([]) == []
    assert parser.parse([[], ["hi"]]) == [Parse([], []), Parse([0], ["ROOT"])]


def test_the_fused_network_gives_the_trees_that_spacy_gives(parser, pipeline):
    rng = random.Random(0)
    pool = [word for utterance in UTTERANCES[:4] for word in utterance]
    utterances = UTTERANCES + [rng.choices(pool, k=rng.randint(2, 25)) for _ in range(60)]
    assert parser.parse(utterances) == [parse_with_pipeline(pipeline, utterance) for utterance in utterances]


def test_a_parse_depends_on_neither_its_batch_nor_other_threads(parser):
    with ThreadPoolExecutor(4) as pool:
        alone = [parse for (parse,) in pool.map(Parser.load().parse, [[utterance] for utterance in UTTERANCES])]
    assert parser.parse(UTTERANCES[::-1])[::-1] == alone


def test_changing_a_parse_does_not_change_the_next(parser):
    parser.parse(UTTERANCES[:1])[0].heads.clear()
    assert len(parser.parse(UTTERANCES[:1])[0].heads) == 5


def test_new_words_cost_no_memory(monkeypatch):
    monkeypatch.setattr(parsing, "CACHED_UTTERANCES", 8)
    monkeypatch.setattr(fused_parser, "CACHED_WORDS", 8)
    parser = Parser.load()
    tracemalloc.start()
    try:
        held = []
        for batch in range(2):
            parser.parse([[f"new{batch}x{turn}y{place}" for place in range(5)] for turn in range(200)])
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[1] - held[0] < 20_000


def test_loading_imports_no_torch_and_leaves_it_importable():
    script = """
import sys
from graphtalk.text.parsing import Parser
Parser.load().parse([["hello", "there"]])
assert "torch" not in sys.modules
import torch
assert torch.ones(2).sum() == 2
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_another_pipeline_is_run_by_spacy_and_keeps_no_words(parser, tmp_path):
    nlp = spacy.load(SHIPPED / "parser-en")
    nlp.meta["name"] = "other"
    nlp.to_disk(tmp_path)
    assert Parser.load(str(tmp_path)).parse(UTTERANCES) == parser.parse(UTTERANCES)
    parse_with_pipeline(nlp, ["a", "zyzzyva"])
    assert "zyzzyva" not in nlp.vocab.strings


def test_a_missing_pipeline_and_one_without_a_parser_are_refused(tmp_path):
    with pytest.raises(NotFoundError, match="no_such_pipeline"):
        Parser.load("no_such_pipeline")
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(InputError, match="has no dependency parser"):
        Parser.load(tmp_path)


def test_the_shipped_parser_is_accurate_on_held_out_requests(pipeline):
    assert score(pipeline, read_treebank(shared_data("ud/en_atis-ud-dev.conllu.gz"))).uas > 92
