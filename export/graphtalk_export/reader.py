"""Writes a trained reader as a bundle of format 2, after holding each graph to torch."""

import copy
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
import torch
from torch import Tensor

from graphtalk.nlu import reader
from graphtalk.nlu.graph import as_batch
from graphtalk.nlu.vectors import DIMENSIONS, Meanings
from graphtalk.runtime.bundle import Bundle, Manifest, write_bundle
from graphtalk.runtime.sessions import Device
from graphtalk.text.parsing import Parser
from graphtalk_export.onnx_tools import to_onnx
from graphtalk_export.parity import check_parity
from graphtalk_model.networks.encoder import download_pretrained
from graphtalk_model.networks.quantisation import round_to_int8
from graphtalk_model.networks.reader import ReaderConfig, ReaderNetwork, Scores
from graphtalk_model.training.loop import BEST
from graphtalk_model.training.reader import SYNONYMS, meanings_of
from graphtalk_model.training.reader_data import CREDIT, ReaderData

FORMAT = 2
_AXES = {
    "pieces": "batch piece",
    "piece_mask": "batch piece",
    "pooling": "batch word piece",
    "word_symbols": "batch word",
    "word_vectors": "batch word",
    "arcs": "batch word word",
    "history": "batch",
    "node_symbols": "batch node",
    "headers": "batch node",
    "cells": "batch node",
    "edges": "batch word node",
    "intent": "batch",
    "declines": "batch",
    "table": "batch node",
    "asked": "batch node",
    "marks": "batch node",
    "tags": "batch word",
    "roles": "batch word",
    "pointers": "batch word node",
    "query_attention": "batch word",
    "history_attention": "batch",
    "kb_attention": "batch node",
}


def export(run_dir: Path, out: Path, name: str) -> None:
    config, scores = (json.loads((run_dir / file).read_bytes()) for file in ("config.json", "scores.json"))
    pieces, sentences, _ = download_pretrained()
    network = ReaderNetwork(ReaderConfig(**config["network"]))
    network.load_state_dict(torch.load(run_dir / BEST, map_location="cpu", weights_only=True))
    network_graph = _network_graph(network, meanings_of(pieces, sentences))
    texts = [{"pieces": 0.05 * torch.randn(size, length, DIMENSIONS)} for size, length in ((2, 5), (1, 3), (7, 19))]
    axes = {"pieces": {0: "text", 1: "piece"}, "vectors": {0: "text"}}
    sentence_graph = to_onnx(sentences, texts[0], ["vectors"], axes)
    check_parity(sentences, sentence_graph, texts[1:])

    files = {
        reader.PIECES: pieces.to_bytes(),
        reader.SENTENCES: sentence_graph,
        reader.NETWORK: network_graph,
        reader.SYNONYMS: (run_dir / SYNONYMS).read_bytes(),
        reader.CALIBRATION: msgspec.json.encode(reader.Calibration(scores["slope"], scores["intercept"])),
        "kb.json": (run_dir / "kb.json").read_bytes() if (run_dir / "kb.json").is_file() else None,
    }
    manifest = Manifest(format=FORMAT, kind="assistant", name=name, credit=CREDIT, training=config | {"dev": scores})
    write_bundle(out, manifest, {file: data for file, data in files.items() if data is not None})


def export_tuned(
    parent: Bundle,
    network: ReaderNetwork,
    out: Path,
    *,
    name: str | None = None,
    training: Mapping[str, Any] | None = None,
    files: Mapping[str, bytes] | None = None,
) -> Bundle:
    """Write `parent` to `out` with the weights of `network`, which is left as it is.

    `training` is added to what the manifest says of the parent's run. `files` replace the parent's, or join them.
    """
    graph = _network_graph(copy.deepcopy(network).cpu(), reader.load_meanings(parent, Device("cpu")))
    kept = {file: parent.read(file) for file in parent.manifest.files}
    manifest = msgspec.structs.replace(
        parent.manifest, name=name or out.name, training={**parent.manifest.training, **(training or {})}
    )
    return write_bundle(out, manifest, {**kept, **(files or {}), reader.NETWORK: graph})


def _network_graph(network: ReaderNetwork, meanings: Meanings) -> bytes:
    round_to_int8(network)
    traced, *others = _batches(meanings)
    axes = {key: dict(enumerate(names.split())) for key, names in _AXES.items()}
    graph = to_onnx(network, traced, Scores._fields, axes)
    check_parity(network, graph, others)
    return graph


def _batches(meanings: Meanings) -> Iterator[dict[str, Tensor]]:
    """Real messages, in padded batches of several sizes."""
    parser, staged = Parser.load("en"), ReaderData(None, None, meanings).dev_set("tables", 20)
    for start, end in ((0, 3), (3, 4), (4, 20)):
        graphs = [each.graph(parser, meanings) for each in staged[start:end]]
        yield {key: torch.from_numpy(array) for key, array in as_batch(graphs, meanings.pieces).items()}
