"""The run folder: what training leaves, and export reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import torch

from graphtalk.errors import BundleError
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.simulator.spec import SPEC, Spec
from graphtalk.simulator.vocabulary import is_placeholder
from graphtalk_model.networks.g_duha.config import Config
from graphtalk_model.networks.g_duha.dialogue_model import DialogueModel
from graphtalk_model.networks.g_duha.g_duha import ChecklistGDuHA, GDuHA
from graphtalk_model.networks.g_duha.language_model import GoalLanguageModel


def build_model(config: Config, spec: Spec) -> DialogueModel:
    sizes = len(spec.tokens), len(spec.features)
    if config.checklist:
        placeholders = [at for at, token in enumerate(spec.tokens) if is_placeholder(token)]
        return ChecklistGDuHA(config, *sizes, placeholders, len(spec.cues))
    return (GDuHA if config.hierarchical else GoalLanguageModel)(config, *sizes)


@dataclass(frozen=True)
class Run:
    model: DialogueModel
    spec: Spec
    kb: KnowledgeBase
    credit: str
    report: dict[str, Any]
    """The preset, the seed, the budget and the dev loss."""

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        documents = {
            "config.json": self.model.config,
            SPEC: self.spec,
            "kb.json": dict(self.kb.tables),
            "report.json": {"credit": self.credit} | self.report,
        }
        for name, document in documents.items():
            (folder / name).write_bytes(msgspec.json.encode(document))
        # Bundles hold 16 bits a weight, so nothing that serves is lost.
        torch.save({name: weight.half().cpu() for name, weight in self.model.state_dict().items()}, folder / "model.pt")

    @classmethod
    def load(cls, folder: Path) -> "Run":
        try:
            spec = msgspec.json.decode((folder / SPEC).read_bytes(), type=Spec)
            model = build_model(msgspec.json.decode((folder / "config.json").read_bytes(), type=Config), spec)
            model.load_state_dict(torch.load(folder / "model.pt", weights_only=True))
            tables = msgspec.json.decode((folder / "kb.json").read_bytes(), type=dict[str, Table])
            report = msgspec.json.decode((folder / "report.json").read_bytes(), type=dict[str, Any])
        except (OSError, RuntimeError, msgspec.DecodeError) as error:
            raise BundleError(f"{folder} is not a finished simulator run ({error}). Train it again.") from error
        return cls(model.eval(), spec, KnowledgeBase(tables), report.pop("credit"), report)
