import math

from graphtalk.cooccurrence import associate, heads

UTTERANCES = [["sasta", "khana", "do"]] * 2 + [["sasta", "khana"], ["pata", "do"], ["pata", "do"], ["phone", "do"]]


def test_only_pairs_that_recur_more_than_by_chance_are_kept():
    # "sasta" and "do" meet twice in 6, and chance would have them meet 6 * (3/6) * (5/6) times.
    expected = {"khana": {"sasta": round(math.log(2), 2)}, "do": {"pata": round(math.log(6 / 5), 2)}}
    assert associate(UTTERANCES) == expected


def test_the_strongest_edges_make_a_forest():
    associations = {"a": {"b": 1.0, "c": 3.0}, "b": {"c": 2.0}}
    assert heads(["a", "b", "alone", "c"], associations) == [0, 3, 2, 0]
