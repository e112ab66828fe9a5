"""Exports a GCN-SeA run as an assistant's bundle."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import torch
from torch import Tensor

from graphtalk.kb import KnowledgeBase
from graphtalk.runtime.bundle import Bundle, Manifest, write_bundle
from graphtalk.seq2seq.catalog import Catalog
from graphtalk_export.half_precision import round_weights
from graphtalk_export.onnx_tools import to_onnx
from graphtalk_export.parity import check_parity
from graphtalk_model.networks.gcn_sea.eager import WEIGHTS, pack_weights
from graphtalk_model.networks.gcn_sea.graphs import OUTPUTS, Context, parts
from graphtalk_model.networks.gcn_sea.model import Batch, GCNSeA
from graphtalk_model.networks.gcn_sea.stepwise_decoder import StepwiseDecoder
from graphtalk_model.training.gcn_sea.run import SAMPLES, Run

_WORDS, _STEPS = {0: "batch", 1: "word"}, {0: "rows", 1: "step"}
_MEMORY = {"memory": {0: "batch", 2: "place"}, "bias": {0: "batch", 2: "place"}, "summary": {0: "batch"}}
_AXES = {
    "utterance": {"words": _WORDS, "vectors": _WORDS},
    "context": {
        **dict.fromkeys(("words", "ids", "ages", "marks", "heads"), _WORDS),
        **{"nodes": {0: "batch", 1: "node"}, "status": {0: "batch", 1: "feature"}, "state": {0: "batch"}},
        **_MEMORY,
    },
    "decoder": {
        **dict.fromkeys(("symbols", "scores", "states"), _STEPS),
        **{"pointer": _STEPS | {2: "choice"}, "attention": _STEPS | {3: "place"}},
        **{"state": {0: "rows"}, "rows": {0: "rows"}},
        **_MEMORY,
    },
}


def export(run_dir: Path, out: Path, name: str) -> Bundle:
    run = Run.read(run_dir)
    model = run.best_model(run_dir)
    round_weights(model)
    batches = torch.load(run_dir / SAMPLES, weights_only=True)
    with torch.no_grad():
        samples = [feeds for batch in batches for feeds in _feeds(model, {k: v.long() for k, v in batch.items()})]
    files = {WEIGHTS: pack_weights(model)}
    for graph, module in parts(model).items():
        feeds = [sample[graph] for sample in samples]
        files[f"{graph}.onnx"] = to_onnx(module, feeds[0], OUTPUTS[graph], _AXES[graph])
        check_parity(module, files[f"{graph}.onnx"], feeds)
    documents: dict[str, object] = {"schema": run.schema, "settings": run.config.settings, "vocabulary": run.vocabulary}
    if run.tables:
        used = Catalog(run.schema, KnowledgeBase(run.tables)).tables.values()
        documents["kb"] = {index.source: run.tables[index.source] for index in used}
    files |= {f"{title}.json": msgspec.json.encode(document) for title, document in documents.items()}
    training = {"corpus": run.corpus, "preset": run.preset, "seed": run.seed, "dev": run.dev}
    training["config"] = msgspec.to_builtins(run.config)
    return write_bundle(out, Manifest(kind="assistant", name=name, credit=run.credit, training=training), files)


def _feeds(model: GCNSeA, batch: Batch) -> Iterator[dict[str, dict[str, Tensor]]]:
    """Each graph's inputs for a padded batch, and for a batch of one."""
    inputs = model.context_inputs(batch)
    for size in (24, 1):
        context = {name: tensor[:size] for name, tensor in inputs.items()}
        memory, bias, summary, state = Context(model)(**context)
        rows = torch.arange(len(state) - 1, -1, -2)
        symbols = batch["symbols"][rows, : 1 if isinstance(model.decoder, StepwiseDecoder) or size == 1 else None]
        step = {"symbols": symbols, "state": state[rows], "rows": rows}
        yield {
            "utterance": {"words": batch["utterances"][:size]},
            "context": context,
            "decoder": step | {"memory": memory.contiguous(), "bias": bias, "summary": summary.contiguous()},
        }
