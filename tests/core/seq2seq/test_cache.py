import numpy as np

from graphtalk.runtime.bundle import Manifest, write_bundle
from graphtalk.seq2seq import cache
from graphtalk.seq2seq.cache import DecodingCache, Stored, fingerprint
from graphtalk.seq2seq.features import Features
from tests.core.world import hear, request


def state(*values):
    return np.array(values, np.float32)


def test_the_guess_is_the_nearest_pass_that_begins_alike():
    known = DecodingCache()
    for first, written in ((state(1, 0), (1, 2, 3, 9)), (state(0, 1), (4, 5, 9)), (state(0, 3), (4, 6, 7, 9))):
        known.learn(first, written)
    assert known.guess(state(0.9, 0.3), ()) == (1, 2, 3)
    assert known.guess(state(0.9, 0.3), (4,)) == (5,)
    assert known.guess(state(0, 2.1), (4,)) == (6, 7)
    assert known.guess(state(0, 0), (8, 1, 2)) == (3,)


def test_stored_passes_are_compared_along_their_axes_and_outlast_what_is_learnt(monkeypatch):
    monkeypatch.setattr(cache, "_MOST_NEW_PASSES", 2)
    second_axis, centres = np.array([[0], [1]], "<f2").tobytes(), np.array([[0], [1]], "<f2").tobytes()
    known = DecodingCache(Stored(1, [(1, 9), (2, 9)], {"seen": 1}, second_axis, centres))
    for symbol in range(3, 8):
        known.learn(state(0, symbol), (symbol, 9))
    assert [known.guess(state(50, second), ()) for second in (0.4, 0.6, 3, 7)] == [(1,), (2,), (2,), (7,)]
    assert (known.recall("seen"), known.recall("unseen")) == ((2, 9), None)


def test_a_fingerprint_tells_states_apart_and_not_values():
    def of(*edits):
        return fingerprint(Features(request(hear("…"), "restaurant", *edits)))

    assert of("<is:food=greek>") == of("<is:food=cuban>") != of("<is:food=thai>")
    assert of("<is:food=thai>") != of("<is:food=thai>", "<ask:phone>")


def test_a_cache_of_a_later_format_is_passed_over(tmp_path):
    manifest = Manifest(kind="assistant", name="later", credit="", training={})
    bundle = write_bundle(tmp_path, manifest, {cache.FILE: b'{"format": 2, "passes": "otherwise"}'})
    assert DecodingCache.of(bundle).guess(state(0), ()) == ()
