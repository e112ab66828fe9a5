from contextlib import suppress

import numpy as np

from graphtalk.seq2seq.cache import DecodingCache
from graphtalk.seq2seq.features import Features
from graphtalk.seq2seq.grammar import Grammar
from graphtalk.seq2seq.pointing import Pointer
from graphtalk.seq2seq.rendering import render
from graphtalk.seq2seq.search import Search, Step
from graphtalk.seq2seq.symbols import Symbol
from tests.core.world import LEXICON, hear, request

TOKENS = ["<start>", "try", "<cell:name>", "<none>", "there is none", "<end>"]
# By the last symbol, a model that always wants to offer something.
CHANCES = {0: {1: 0.9, 3: 0.1}, 1: {2: 1.0}, 2: {5: 1.0}, 3: {4: 1.0}, 4: {5: 1.0}}


def decode(food, cache=None):
    features = Features(request(hear("…"), "restaurant", f"<is:food={food}>"))
    search = Search(Grammar(features, Pointer(features, LEXICON, [])), [Symbol.parse(t) for t in TOKENS], cache)
    running, calls, steps = search.run(np.zeros(1, np.float32), (0, 0, 0)), 0, None
    try:
        while True:
            question = running.send(steps)
            scores = [np.log([CHANCES.get(s, {}).get(n, 1e-9) for n in range(len(TOKENS))]) for s in question.symbols]
            calls, steps = calls + 1, [Step(row, np.zeros(50), np.zeros(1), None) for row in scores]
    except StopIteration:
        return render(search.found.progress.pieces)[0], calls


def test_the_search_goes_back_from_a_dead_end():
    assert decode("greek")[0] == "There is none."


def test_a_draft_saves_calls_and_changes_nothing():
    cache = DecodingCache()
    assert decode("sri lankan", cache) == ("Try The Junction.", 3)
    assert decode("sri lankan", cache) == ("Try The Junction.", 1)
    assert decode("greek", cache)[0] == "There is none."


def test_a_value_that_is_in_its_symbol_is_kept_though_nothing_points_at_it():
    features = Features(hear("thai food"))
    symbols = [Symbol.parse(token) for token in ("<start>", "<find:restaurant>", "<is:food=thai>", "<run>")]
    search = Search(Grammar(features, Pointer(features, LEXICON, [])), symbols, None)
    running, steps = search.run(np.zeros(1, np.float32), (0, 0, 0)), None
    with suppress(StopIteration):
        while True:
            [read] = running.send(steps).symbols
            steps = [Step(np.where(np.arange(4) == read + 1, 0.0, -20.0), np.zeros(50), np.zeros(1), None)]
    assert [(edit.name, edit.value.lower()) for edit in search.found.progress.edits] == [("food", "thai")]
