import numpy as np
import onnx
import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from graphtalk.errors import BundleError
from graphtalk.runtime.bundle import Bundle, shipped_models
from graphtalk.runtime.sessions import INT8, Device, Graph
from graphtalk_export.cuda_kernels import without_cuda_kernel
from graphtalk_export.half_precision import round_weights
from graphtalk_export.onnx_tools import to_onnx
from graphtalk_export.parity import check_parity, check_rounding

AXES = {"words": {0: "batch", 1: "word"}, "lengths": {0: "batch"}, "states": {0: "batch", 1: "word"}}


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.embedding = nn.Embedding(300, 24)
        self.rnn = nn.GRU(24, 20, bidirectional=True, batch_first=True)

    def forward(self, words, lengths):
        packed = pack_padded_sequence(self.embedding(words), lengths, batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(self.rnn(packed)[0], batch_first=True)[0]


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def batch(*lengths):
    return {"lengths": torch.tensor(lengths), "words": torch.randint(300, (len(lengths), max(lengths)))}


def export(encoder):
    return to_onnx(encoder, batch(3, 2), ["states"], AXES)


def test_a_packed_bigru_gives_a_padded_utterance_the_states_it_has_alone(capfd):
    encoder, padded = Encoder(), batch(2, 7, 5)
    model = export(encoder)
    states = Graph(model, Device("cpu")).run({name: tensor.numpy() for name, tensor in padded.items()})["states"]
    alone = encoder.rnn(encoder.embedding(padded["words"][:1, :2]))[0]
    np.testing.assert_allclose(states[:1, :2], alone.detach(), atol=1e-5)
    assert capfd.readouterr() == ("", "")


def test_rounded_weights_take_half_the_space_and_still_agree():
    encoder = Encoder()
    full = export(encoder)
    round_weights(encoder)
    half = export(encoder)
    assert len(half) < 0.6 * len(full)
    check_parity(encoder, half, [batch(1), batch(4, 9, 6)])


def test_rounding_keeps_a_number_too_large_for_sixteen_bits():
    module = nn.Module()
    module.register_buffer("mask", torch.tensor([-1e9, 0.1]))
    round_weights(module)
    assert module.mask.tolist() == [-1e9, 0.0999755859375]


def test_parity_fails_on_other_weights():
    encoder = Encoder()
    model = export(encoder)
    encoder.embedding.weight.data += 0.1
    with pytest.raises(BundleError, match=r'Encoder disagrees with torch on .*words \(2, 4\).*"states" has'):
        check_parity(encoder, model, [batch(4, 3)])


def test_the_check_for_eight_bits_allows_rounding_and_no_more():
    model, batches = to_onnx(Function(torch.tanh), {"x": torch.ones(3)}, ["y"], {}), [{"x": torch.ones(3)}]
    check_rounding(Function(lambda x: 1.05 * x.tanh()), model, batches)
    with pytest.raises(BundleError, match='"y" of Function is off by 50%'):
        check_rounding(Function(lambda x: 2 * x.tanh()), model, batches)


def test_parity_fails_on_an_axis_frozen_by_tracing():
    module = Function(torch.tanh)
    with pytest.raises(BundleError, match="fails to run"):
        check_parity(module, to_onnx(module, {"x": torch.ones(2)}, ["y"], {}), [{"x": torch.ones(3)}])


def test_parity_fails_on_nan_and_on_no_data():
    module = Function(torch.log)
    model = to_onnx(module, {"x": torch.ones(1)}, ["y"], {})
    with pytest.raises(BundleError, match="nan"):
        check_parity(module, model, [{"x": -torch.ones(1)}])
    with pytest.raises(BundleError, match="no data"):
        check_parity(module, model, [])


@pytest.mark.parametrize(
    ("function", "named"), [(torch.atan, "Atan"), (lambda x: x.long().argmax(), "ArgMax on int64")]
)
def test_an_operator_without_a_cuda_kernel_is_refused(function, named):
    with pytest.raises(BundleError, match=f"uses {named}, for which"):
        to_onnx(Function(function), {"x": torch.ones(3)}, ["y"], {})


def test_a_gru_that_cudnn_cannot_run_is_named():
    model = onnx.load_from_string(export(Encoder()))
    (gru,) = [node for node in model.graph.node if node.op_type == "GRU"]
    next(a for a in gru.attribute if a.name == "linear_before_reset").i = 0
    assert without_cuda_kernel(model) == ["GRU without linear_before_reset"]


@pytest.mark.parametrize("name", shipped_models())
def test_every_shipped_operator_has_a_cuda_kernel(name):
    bundle = Bundle.open(name)
    graphs = [file for file in bundle.manifest.files if file.endswith(".onnx") and not file.endswith(INT8)]
    assert graphs
    for file in graphs:
        assert without_cuda_kernel(onnx.load_from_string(bundle.read(file))) == []
