import math

from graphtalk.seq2seq.cooccurrence import associate, heads
from graphtalk.seq2seq.memory import Utterance
from graphtalk.seq2seq.syntax import Syntax

UTTERANCES = [["sasta", "khana", "do"]] * 2 + [["sasta", "khana"], ["pata", "do"], ["pata", "do"], ["phone", "do"]]


def test_only_pairs_that_recur_more_than_by_chance_are_kept():
    # "sasta" and "do" meet twice in 6, and chance would have them meet 6 * (3/6) * (5/6) times.
    expected = {"khana": {"sasta": round(math.log(2), 2)}, "do": {"pata": round(math.log(6 / 5), 2)}}
    assert associate(UTTERANCES) == expected


def test_a_frequency_graph_keeps_every_pair_that_recurs():
    assert associate(UTTERANCES, "frequency") == {"khana": {"sasta": 3}, "do": {"khana": 2, "pata": 2, "sasta": 2}}


def test_a_random_graph_is_one_tree_and_the_same_each_time():
    def graph(parser):
        return Syntax(parser, {}).parse([Utterance(True, list("abcdefghij"), {})])[0].heads

    found = graph("random")
    ends = list(range(10))
    for _ in range(10):
        ends = [found[word] for word in ends]
    assert len(set(ends)) == 1
    assert found == graph("random") != graph(None)
    assert graph("edgeless") == list(range(10))


def test_the_strongest_edges_make_a_forest():
    associations = {"a": {"b": 1.0, "c": 3.0}, "b": {"c": 2.0}}
    assert heads(["a", "b", "alone", "c"], associations) == [0, 3, 2, 0]
