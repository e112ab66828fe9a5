"""Rebuilds the torch reader from a bundle, so that it can be tuned with no checkpoint and no download."""

import torch

from graphtalk.errors import BundleError
from graphtalk.nlu.scoring import NETWORK
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import network_files
from graphtalk_model.networks.reader import ReaderConfig, ReaderNetwork


def load_reader(bundle: Bundle) -> ReaderNetwork:
    """The network of a format 2 bundle, in evaluation mode."""
    file = network_files(NETWORK)[0]
    if file not in bundle.manifest.files:
        raise BundleError(f"{bundle.manifest.name} has no reader. Name desk, or a model that was made from it.")
    state = {name: torch.from_numpy(array) for name, array in bundle.read_arrays(file).items()}
    for layer in [name.removesuffix(".steps") for name in state if name.endswith(".steps")]:
        state[f"{layer}.weight"] = (state.pop(f"{layer}.steps") * state.pop(f"{layer}.scales")).T
    network = ReaderNetwork(ReaderConfig(**bundle.manifest.training["network"]))
    network.load_state_dict(state)
    return network.eval()
