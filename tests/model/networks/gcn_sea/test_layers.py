import math

import pytest
import torch
from torch import nn

from graphtalk.errors import InputError
from graphtalk_model.networks.gcn_sea.attention import BahdanauAttention, SequentialAttention
from graphtalk_model.networks.gcn_sea.config import make_config
from graphtalk_model.networks.gcn_sea.dropout import Dropout
from graphtalk_model.networks.gcn_sea.gcn import DirectedGCN, GatedHop, tree
from graphtalk_model.networks.gcn_sea.recurrent import BiGRU


def test_a_hop_weighs_heads_and_dependents_apart():
    gcn = DirectedGCN(1, 1)
    gcn.norm = nn.Identity()
    gcn.hops[0].weight.data = torch.tensor([[1.0], [10.0], [100.0]])
    gcn.hops[0].bias.data.zero_()
    nodes = torch.tensor([[[1.0], [2.0], [3.0], [9.0]]])
    # Node 1 heads nodes 0 and 2; node 3 is padding.
    assert gcn(nodes, tree(torch.tensor([[1, 1, 1, 3]]))).flatten().tolist() == [22, 404, 26, 18]


def test_a_gated_hop_has_a_weight_for_each_relation_and_gates_the_sum_of_its_messages():
    hop = GatedHop(1, 1, 2, 0.0).requires_grad_(False)
    for weight in hop.parameters():
        weight.zero_()
    hop.from_dependents[0].weight[:, 0] = torch.tensor([10.0, 1.0])
    hop.from_dependents[1].weight[:, 0] = torch.tensor([100.0, 0.0])
    nodes, edges = torch.tensor([[[0.0], [1.0], [2.0], [4.0]]]), tree(torch.tensor([[0, 0, 0, 0]]))
    found = hop(nodes, edges, torch.tensor([[0, 0, 0, 1]]))
    assert found.flatten().tolist() == pytest.approx([30 / (1 + math.exp(-3)) + 400 / 2, 0, 0, 0])


def test_dropout_drops_its_share_everywhere_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.2)(torch.ones(20_000, 4))
    assert dropped.unique().tolist() == [0, 1.25]
    assert dropped.mean(dim=0).tolist() == pytest.approx([1] * 4, abs=0.02)


def test_the_bigru_equals_torchs_own_on_packed_rows():
    torch.manual_seed(0)
    ours, theirs = BiGRU(6, 3, 1, 0.0, 6), nn.GRU(6, 3, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": weight for name, weight in ours.backwards[0].state_dict().items()}
    theirs.load_state_dict(ours.forwards[0].state_dict() | backwards)
    words, lengths = torch.randn(2, 5, 6), torch.tensor([5, 2])
    packed = nn.utils.rnn.pack_padded_sequence(words, lengths, batch_first=True)
    expected, _ = nn.utils.rnn.pad_packed_sequence(theirs(packed)[0], batch_first=True)
    found = ours(words, lengths[:, None])
    assert torch.allclose(found[0], expected[0], atol=1e-6)
    assert torch.allclose(found[1, :2], expected[1, :2], atol=1e-6)


def test_each_stage_keeps_to_its_nodes_and_hears_only_the_earlier_stages():
    torch.manual_seed(0)
    attention = SequentialAttention(8, 2)
    states, memory = torch.randn(1, 5, 8), torch.randn(1, 2, 7, 4)
    own = torch.tensor([0, 0, 1, 1, 2, 2, 3]) == torch.arange(3)[:, None]  # the last node is padding
    bias = torch.where(own, 0.0, -1e4)[None]
    _, weights = attention(states, memory, bias)
    assert torch.equal(weights[0, 0] > 0, own)
    memory[:, :, 2] += 1  # a word of the history
    _, after = attention(states, memory, bias)
    assert [torch.allclose(after[:, :, stage], weights[:, :, stage]) for stage in range(3)] == [True, False, False]


def test_bahdanau_attention_is_one_distribution_over_every_part():
    torch.manual_seed(0)
    attention, memory = BahdanauAttention(8, 1), torch.randn(1, 1, 7, 8)
    own = torch.tensor([0, 0, 1, 1, 2, 2, 3]) == torch.arange(3)[:, None]
    [context], weights = attention(torch.randn(1, 5, 8), memory, torch.where(own, 0.0, -1e4)[None])
    assert torch.equal(weights[0, 0] > 0, own)
    assert torch.allclose(weights.sum(dim=(2, 3)), torch.ones(1, 5))
    assert torch.allclose(context[0], weights[0].sum(dim=1) @ memory[0, 0], atol=1e-6)


@pytest.mark.parametrize(
    ("preset", "change"),
    [("grounded", "kb=false"), ("grounded", "cross=true"), ("paper", "hops=-1"), ("paper", "pointer=true")],
)
def test_a_variant_that_cannot_work_is_refused(preset, change):
    with pytest.raises(InputError, match=change.partition("=")[0].replace("kb", "KB")):
        make_config(preset, {}, [change])


def test_overrides_outrank_the_preset_which_outranks_the_corpus():
    config = make_config("paper", {"dim": 64, "vector_dims": 3, "settings": {"restates": True}}, ["settings.window=5"])
    assert (config.dim, config.vector_dims, config.settings.restates, config.settings.window) == (300, 3, True, 5)
    with pytest.raises(InputError, match="unknown field `dims`"):
        make_config("grounded", {}, ["dims=3"])
