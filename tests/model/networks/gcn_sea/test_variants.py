"""Each of the paper's ablations is blind to just what it leaves out."""

import pytest
import torch

from graphtalk.seq2seq.vocabulary import Vocabulary
from graphtalk_model.networks.gcn_sea.config import PRESETS, make_config
from graphtalk_model.networks.gcn_sea.graphs import Context
from graphtalk_model.networks.gcn_sea.model import GCNSeA

VOCABULARY = Vocabulary(
    list("_?abcdefg"),
    9,
    [],
    ["", "after:user", "matches:0", "user", "root", "slot:food", "slot:area"],
    list("^xyz"),
    [],
)
# Each word and node is (id, head). The query has two words and the history three. A root has no word.
GIVEN = {"query": [(2, 1), (3, 1)], "history": [(4, 0), (5, 0), (6, 1)], "kb": [(0, 0), (7, 0), (8, 1)], "status": [1]}
CHANGES = {
    "query": {"query": [(4, 1), (3, 1)]},
    "history": {"history": [(4, 0), (2, 0), (6, 1)]},
    "kb": {"kb": [(0, 0), (7, 0), (2, 1)]},
    "parse": {"query": [(2, 0), (3, 0)]},
    "status": {"status": [1, 2]},
}


def build(preset):
    torch.manual_seed(0)
    return GCNSeA(make_config(preset, {}, ["dim=12", "rnn_dim=5"]), VOCABULARY).eval()


def encode(model, padding=0, **changes):
    given = GIVEN | changes
    said = [torch.tensor([[[word, 3, 0, 0, head] for word, head in given[part]]]) for part in ("query", "history")]
    vectors = torch.cat([*map(model.utterance, said), torch.ones(1, padding, 12)], dim=1)
    ids = torch.tensor([[word for word, _ in given["query"] + given["history"]] + [0] * padding])
    heads = [head for _, head in given["query"]] + [2 + head for _, head in given["history"]] + [*range(5, 5 + padding)]
    nodes = [[word, 5 if word else 4, 0, 0, 0, head] for word, head in given["kb"]]
    nodes += [[0, 0, 0, 0, 0, 3 + at] for at in range(padding)]
    ages = torch.tensor([[1, 1, 2, 2, 2] + [0] * padding])
    return Context(model)(vectors, ids, ages, ids * 0, *map(torch.tensor, ([heads], [nodes], [given["status"]])))


def scores(model, **options):
    memory, bias, summary, state = encode(model, **options)
    return model.decoder(torch.tensor([[1]]), state, memory, bias, summary)[0]


@pytest.mark.parametrize(
    ("preset", "unread"),
    [
        ("grounded", "kb"),  # it reads a cell's column, and not its word
        ("paper", "status"),
        ("paper-no-rnn", "status"),
        ("paper-cross", "status"),
        ("paper-bahdanau", "status"),
        ("paper-no-gcn", "parse status"),
        ("paper-seq2seq", "parse status"),
        ("paper-hred", "parse status"),
        ("paper-query", "history kb status"),
        ("paper-query-history", "kb status"),
        ("paper-query-kb", "history status"),
    ],
)
def test_what_a_preset_reads(preset, unread):
    model = build(preset)
    assert [
        name for name, change in CHANGES.items() if torch.equal(scores(model), scores(model, **change))
    ] == unread.split()


@pytest.mark.parametrize("preset", PRESETS)
def test_padding_changes_nothing(preset):
    model = build(preset)
    assert torch.allclose(scores(model), scores(model, padding=4), atol=1e-5)


@pytest.mark.parametrize(("preset", "is_joined"), [("paper", False), ("paper-cross", True)])
def test_cross_edges_join_a_word_to_the_cell_that_it_spells(preset, is_joined):
    model = build(preset)
    before, after = (encode(model, kb=[(0, 0), (7, 0), (word, 1)])[0][0, 0] for word in (8, 5))
    assert [not torch.equal(before[at], after[at]) for at in range(5)] == [False, False, False, is_joined, False]
