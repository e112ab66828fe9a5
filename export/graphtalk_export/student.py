"""Writes a teacher's bundle again, with the student that was distilled from it."""

import json
from pathlib import Path

import msgspec
import torch

from graphtalk.errors import InputError
from graphtalk.nlu.reader import load_meanings
from graphtalk.nlu.scoring import GATE, Calibration, Gate
from graphtalk.runtime.bundle import Bundle, write_bundle
from graphtalk.runtime.sessions import Device
from graphtalk_export.reader import network_files
from graphtalk_model.networks.student import StudentConfig, StudentNetwork
from graphtalk_model.training.loop import BEST
from graphtalk_model.training.reader_data import ReaderData


def export(run_dir: Path, out: Path, name: str) -> None:
    if not (run_dir / "scores.json").is_file():
        raise InputError(f"The run in {run_dir} has not ended. Run `graphtalk distil` again to resume it.")
    config, scores = (json.loads((run_dir / file).read_bytes()) for file in ("config.json", "scores.json"))
    teacher = Bundle.open(config.pop("teacher"))
    if teacher.checksum != config.pop("checksum"):
        raise InputError(f"{teacher.path} has changed since the run in {run_dir} learnt from it. Distil it again.")
    network = StudentNetwork(StudentConfig(**config["network"]))
    network.load_state_dict(torch.load(run_dir / BEST, map_location="cpu", weights_only=True))
    meanings = load_meanings(teacher, Device("cpu"))
    files = {file: teacher.read(file) for file in teacher.manifest.files}
    files |= network_files(network, ReaderData(None, None, meanings), meanings)
    files[GATE] = msgspec.json.encode(Gate(scores["threshold"], Calibration(scores["slope"], scores["intercept"])))
    training = teacher.manifest.training | {"student": config | {"dev": scores}}
    write_bundle(out, msgspec.structs.replace(teacher.manifest, name=name, training=training), files)
