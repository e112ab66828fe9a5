"""Writes a run on English transcripts as a bundle of format 2, with its `graphtalk.toml` beside it."""

import json
from pathlib import Path

import msgspec
import torch

from graphtalk.errors import InputError
from graphtalk.kb.config import FILE_NAME
from graphtalk.nlu.scoring import GATE
from graphtalk.runtime.bundle import Bundle, write_bundle
from graphtalk_export.reader import tuned_files
from graphtalk_model.networks.reader_weights import load_reader
from graphtalk_model.training.loop import BEST

KIND = "tuned"
RESULT = "result.json"
TABLES, SCHEMA = "kb.json", "schema.json"


def export(run_dir: Path, out: Path, name: str, candidate: Bundle | None = None) -> None:
    """`candidate` has the run's weights, where they have been exported already."""
    if not (run_dir / RESULT).is_file():
        raise InputError(f"The run in {run_dir} has not ended. Run `graphtalk train` again to resume it.")
    config, result = (json.loads((run_dir / file).read_bytes()) for file in ("config.json", RESULT))
    source = Bundle.open(config["parent"])
    if source.checksum != config["checksum"]:
        raise InputError(
            f'"{config["parent"]}" has changed since the run in {run_dir} started from it. That run\'s bundle still '
            "serves. Keep it, or train into a new folder."
        )
    if result["is_tuned"] and not candidate:
        network = load_reader(source)
        network.load_state_dict(torch.load(run_dir / BEST, map_location="cpu", weights_only=True))
        files = tuned_files(source, network)
    else:
        source = candidate if candidate and result["is_tuned"] else source
        files = {file: source.read(file) for file in source.manifest.files}
    files = {file: data for file, data in files.items() if file not in (TABLES, SCHEMA)}
    files |= {file: (run_dir / file).read_bytes() for file in (TABLES, SCHEMA) if (run_dir / file).is_file()}
    training = {key: value for key, value in source.manifest.training.items() if key != "student" or GATE in files}
    manifest = msgspec.structs.replace(
        source.manifest,
        name=name,
        credit=f"{result['credit']} {source.manifest.credit}",
        training=training | {"tuning": config["recipe"] | result},
    )
    (out / TABLES).unlink(missing_ok=True)
    write_bundle(out, manifest, files)
    _write_config(out / FILE_NAME, (run_dir / FILE_NAME).read_bytes())


def _write_config(file: Path, text: bytes) -> None:
    """It is the owner's to edit, so the manifest has no checksum of it, and one that differs is set aside."""
    if file.is_file() and file.read_bytes() != text:
        copies = (file.with_name(f"{file.name}.{number}.bak") for number in range(1, 10**6))
        print(f"{file} was there already, and is now {file.rename(next(c for c in copies if not c.exists()))}.")
    file.write_bytes(text)
