"""A training run's folder: what export needs, beside the checkpoints."""

from pathlib import Path
from typing import Any, Literal

import msgspec
import torch

from graphtalk.errors import InputError
from graphtalk.kb import Table
from graphtalk.seq2seq.schema import Schema
from graphtalk.seq2seq.vocabulary import Vocabulary
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.model import GCNSeA
from graphtalk_model.training.loop import BEST

FILE = "config.json"
SAMPLES = "samples.pt"
"""A few real batches, on which export holds ONNX to torch."""


class Run(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    kind: Literal["assistant"] = "assistant"
    corpus: str
    preset: str
    seed: int
    credit: str
    config: Config
    schema: Schema
    vocabulary: Vocabulary
    tables: dict[str, Table] | None
    dev: dict[str, Any] = {}

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / FILE).write_bytes(msgspec.json.encode(self))

    @classmethod
    def read(cls, folder: Path) -> "Run":
        try:
            return msgspec.json.decode((folder / FILE).read_bytes(), type=cls)
        except msgspec.DecodeError as error:
            raise InputError(f"{folder / FILE} is damaged, or from a newer graphtalk: {error}.") from error

    def best_model(self, folder: Path) -> GCNSeA:
        if not (folder / BEST).is_file():
            raise InputError(f"{folder} has no {BEST}: no epoch has ended. Run `graphtalk train` again to resume it.")
        model = GCNSeA(self.config, self.vocabulary)
        weights = torch.load(folder / BEST, map_location="cpu", weights_only=True)
        if weights.keys() != model.state_dict().keys():
            raise InputError(
                f"{folder} holds an earlier design of the {self.preset} preset, which cannot be exported again. "
                "Its bundle still serves. Keep that, or train into a new folder."
            )
        model.load_state_dict(weights)
        return model.eval()
