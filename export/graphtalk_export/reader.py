"""Writes a trained reader as a bundle of format 2, after holding each graph to torch."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor

from graphtalk.nlu import reader, scoring
from graphtalk.nlu.batches import as_batch
from graphtalk.nlu.vectors import Meanings, StoredVectors, WordPieces, typical
from graphtalk.runtime.bundle import Bundle, Manifest, write_bundle
from graphtalk.runtime.sessions import Device
from graphtalk.text.parsing import Parser
from graphtalk.text.tokens import words
from graphtalk_export.int8_weights import export_network
from graphtalk_model.networks.encoder import SentenceEncoder, download_pretrained
from graphtalk_model.networks.quantisation import quantise
from graphtalk_model.networks.reader import ReaderConfig, ReaderNetwork, Scores
from graphtalk_model.networks.student import StudentNetwork
from graphtalk_model.synthesis.staging import Staged
from graphtalk_model.training.loop import BEST
from graphtalk_model.training.reader import SYNONYMS, meanings_of
from graphtalk_model.training.reader_data import CREDIT, ReaderData

FORMAT = 2
_COMMON_WORDS = 5000
_SAMPLES = 150
"""Texts that fix the range of each 8-bit layer's input."""
_AXES = {
    "pieces": "batch piece",
    "piece_bias": "batch _ piece piece",
    "word_bias": "batch _ word",
    "node_bias": "batch _ node",
    "pooling": "batch word piece",
    "word_symbols": "batch word",
    "word_vectors": "batch word",
    "arcs": "batch word word",
    "history": "batch",
    "node_symbols": "batch node",
    "headers": "kb node",
    "cells": "kb node",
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
    files = model_files(network, pieces, sentences) | {
        reader.SYNONYMS: (run_dir / SYNONYMS).read_bytes(),
        scoring.CALIBRATION: msgspec.json.encode(scoring.Calibration(scores["slope"], scores["intercept"])),
    }
    if (run_dir / "kb.json").is_file():
        files["kb.json"] = (run_dir / "kb.json").read_bytes()
    manifest = Manifest(format=FORMAT, kind="assistant", name=name, credit=CREDIT, training=config | {"dev": scores})
    write_bundle(out, manifest, files)


def export_tuned(parent: Bundle, network: ReaderNetwork, out: Path) -> Bundle:
    """Write `parent` to `out` with the weights of `network`."""
    return write_bundle(out, msgspec.structs.replace(parent.manifest, name=out.name), tuned_files(parent, network))


def tuned_files(parent: Bundle, network: ReaderNetwork) -> dict[str, bytes]:
    """The files of `parent` with `network` as its reader, and without its student, which would answer as before."""
    meanings = reader.load_meanings(parent, Device("cpu"))
    files = {file: parent.read(file) for file in parent.manifest.files if file not in scoring.STUDENT_FILES}
    return files | network_files(network, ReaderData(None, None, meanings), meanings)


def model_files(network: ReaderNetwork, pieces: WordPieces, sentences: SentenceEncoder) -> dict[str, bytes]:
    """Both networks, the word pieces, and the vectors of the commonest words of the model-written messages."""
    meanings = meanings_of(pieces, sentences, is_exact=True)
    data = ReaderData(None, None, meanings)
    texts = [example.text for examples in data.train.values() for example in examples]
    counts = Counter(typical(word) for text in texts for word in words(text))
    common = [word for word, _ in counts.most_common(_COMMON_WORDS)]
    steps, scales = quantise(torch.from_numpy(meanings.of(common)))
    chance = random.Random(0)
    answers = [f"{it.question} {it.answer}" for business in data.businesses.values() for it in business.faqs]
    samples = [text for kind in (common, texts, answers) for text in chance.sample(kind, min(len(kind), _SAMPLES // 3))]
    inputs = [{"pieces": torch.from_numpy(pieces.embed(np.array([pieces.of_text(text)])))} for text in samples]
    checked = [{"pieces": each["pieces"].repeat(size, 1, 1)} for size, each in enumerate(inputs[::-20], 2)]
    axes = {"pieces": {0: "text", 1: "piece"}, "vectors": {0: "text"}}
    return {
        reader.PIECES: pieces.to_bytes(),
        reader.WORDS: StoredVectors(common, steps.numpy(), scales[:, 0].numpy()).to_bytes(),
        **export_network(reader.SENTENCES, sentences, inputs, checked, ["vectors"], axes),
        **network_files(network, data, meanings),
    }


def network_files(network: ReaderNetwork | StudentNetwork, data: ReaderData, meanings: Meanings) -> dict[str, bytes]:
    """The weights and both graphs."""
    parser = Parser.load("en")
    name, pieces = (scoring.NETWORK, meanings.pieces) if isinstance(network, ReaderNetwork) else (scoring.STUDENT, None)

    def batch(staged: Sequence[Staged]) -> dict[str, Tensor]:
        arrays = as_batch([each.graph(parser, meanings) for each in staged], pieces)
        return {key: torch.from_numpy(array) for key, array in arrays.items()}

    samples, dev = [batch([each]) for each in data.epoch(_SAMPLES, 0)], data.dev_set("tables", 20)
    axes = {key: {at: it for at, it in enumerate(names.split()) if it != "_"} for key, names in _AXES.items()}
    return export_network(name, network, samples, [*map(batch, (dev[:3], dev[3:4], dev[4:]))], Scores._fields, axes)
