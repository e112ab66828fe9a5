"""A bundle's model, back in torch: to compare with ONNX Runtime."""

import io

import msgspec
import numpy as np
import onnx
import torch
from onnx import numpy_helper

from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.seq2seq.responder import Responder
from graphtalk.seq2seq.vocabulary import Vocabulary
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.graphs import eager_graphs
from graphtalk_model.networks.gcn_sea.model import GCNSeA

WEIGHTS = "weights.npz"


def pack_weights(model: GCNSeA) -> bytes:
    """What was trained, by name, in 16 bits. The pretrained vectors are left to the graph that already holds them."""
    arrays = {name: weight.detach().half().numpy() for name, weight in model.named_parameters()}
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def count_weights(bundle: Bundle) -> int:
    return sum(array.size for array in bundle.read_arrays(WEIGHTS).values())


def torch_model(bundle: Bundle) -> GCNSeA:
    config = msgspec.convert(bundle.manifest.training["config"], Config)
    model = GCNSeA(config, bundle.read_json("vocabulary.json", Vocabulary))
    arrays = bundle.read_arrays(WEIGHTS)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight.copy_(torch.from_numpy(arrays[name]))
        if model.embedding.has_vectors:
            tensors = onnx.load_from_string(bundle.read("utterance.onnx")).graph.initializer
            [vectors] = (tensor for tensor in tensors if tuple(tensor.dims) == model.embedding.vectors.shape)
            model.embedding.vectors.copy_(torch.tensor(numpy_helper.to_array(vectors)))
    return model.eval()


def responder(bundle: Bundle) -> Responder:
    return Responder(bundle, Device("cpu"), graphs=eager_graphs(torch_model(bundle)))
