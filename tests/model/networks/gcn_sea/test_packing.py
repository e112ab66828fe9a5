"""Training leaves the padding out and shares work between turns. Serving does neither, and they must agree."""

import pytest
import torch

from graphtalk.seq2seq.vocabulary import Vocabulary
from graphtalk_model.corpora.dialog_babi import TASKS
from graphtalk_model.networks.gcn_sea import gcn, recurrent
from graphtalk_model.networks.gcn_sea.config import PRESETS, make_config
from graphtalk_model.networks.gcn_sea.graphs import Context
from graphtalk_model.networks.gcn_sea.model import GCNSeA
from graphtalk_model.networks.gcn_sea.packed_gru import run_packed
from graphtalk_model.training.gcn_sea.preparation import prepare
from graphtalk_model.training.lessons.course import Course
from tests import toy_corpus

SMALL = ["dim=12", "rnn_dim=5", "batch_size=12"]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    corpus = TASKS["dstc2-en"].corpus(toy_corpus.write(tmp_path_factory.mktemp("data"), (8, 1, 1)))
    config = make_config("paper", corpus.config, [*SMALL, "settings.parser=random"])
    vocabulary, [batches], _ = prepare(Course(corpus, config), config, [], seed=1, workers=1)
    return vocabulary, {name: torch.from_numpy(array).long() for name, array in batches[0].items()}


def served_loss(model, batch):
    memory, bias, summary, state = Context(model)(**model.context_inputs(batch))
    symbols, steps = batch["symbols"], []
    for read in symbols[:, :-1].split(1, dim=1):
        scores, _, states, _ = model.decoder(read, state, memory, bias, summary)
        steps, state = [*steps, scores], states[:, 0]
    return torch.nn.functional.nll_loss(torch.cat(steps, dim=1).transpose(1, 2), symbols[:, 1:], ignore_index=0)


@pytest.mark.parametrize(
    ("preset", "changes"),
    [*((preset, []) for preset in PRESETS if preset != "grounded"), ("paper", ["hops=2", "rnn_layers=2"])],
)
def test_the_packed_loss_and_its_gradients_are_those_of_the_padded_network(preset, changes, prepared, monkeypatch):
    vocabulary, batch = prepared
    torch.manual_seed(0)
    model = GCNSeA(make_config(preset, {}, [*SMALL, *changes]), vocabulary).eval()
    packed = model(batch).loss
    for module in (gcn, recurrent):
        monkeypatch.setattr(module, "packs", lambda _: False)
    padded = served_loss(model, batch)
    torch.testing.assert_close(packed, padded)
    gradients = (torch.autograd.grad(loss, [*model.parameters()], materialize_grads=True) for loss in (packed, padded))
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-6)


def test_a_packed_gru_has_torchs_gradients_where_rows_repeat_share_a_beginning_or_are_empty():
    torch.manual_seed(0)
    gru, table = torch.nn.GRU(3, 5).double(), torch.randn(7, 3, dtype=torch.float64, requires_grad=True)
    rows = [[1, 2], [4], [], [1, 2, 3, 0], [1, 2, 5], [1, 2, 3, 0], [6, 2, 3], [1]]
    packed = run_packed(gru, table, torch.tensor([row + [-1] * (6 - len(row)) for row in rows]))
    alone = torch.cat([gru(table[row])[0] for row in rows if row])
    torch.testing.assert_close(packed, alone)
    weights, later = [table, *gru.parameters()], torch.randn_like(alone)
    torch.testing.assert_close(*(torch.autograd.grad(states, weights, later) for states in (packed, alone)))


@pytest.mark.parametrize("preset", ["paper", "paper-hred"])
def test_bfloat16_gives_nearly_the_same_gradients(preset, prepared):
    vocabulary, batch = prepared
    torch.manual_seed(0)
    model, found = GCNSeA(make_config(preset, {}, SMALL), vocabulary).eval(), []
    for enabled in (False, True):
        with torch.autocast("cpu", torch.bfloat16, enabled=enabled):
            loss = model(batch).loss
        gradients = torch.autograd.grad(loss, [*model.parameters()], materialize_grads=True)
        found.append(torch.cat([gradient.flatten() for gradient in gradients]))
    assert 0 < (found[1] - found[0]).norm() < 0.05 * found[0].norm()


def test_a_value_is_one_word_in_every_symbol_and_in_the_conversation():
    outputs = ["<start>", "<is:food=thai>", "<cell:food=thai>", "<is:food=greek>", "<cell:food=greek>"]
    vocabulary = Vocabulary(["", "<unknown>", "thai", "greek"], 4, [], ["", "user"], outputs, [])
    model = GCNSeA(make_config("paper", {}, SMALL), vocabulary)
    read, words = model.decoder.symbols.embed(torch.arange(5)), model.embedding.words.weight
    scores = model.decoder.symbols.score(torch.randn(12))
    torch.testing.assert_close([read[1] - read[3], read[2] - read[4]], [words[2] - words[3]] * 2)
    bias = model.decoder.symbols.bias
    torch.testing.assert_close((scores - bias)[1] - (scores - bias)[3], (scores - bias)[2] - (scores - bias)[4])
    assert words.abs().max() <= 0.2
