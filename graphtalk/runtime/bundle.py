"""The bundle format: a folder of data files, and a manifest that describes and checksums them."""

import hashlib
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from graphtalk.errors import BundleError, NotFoundError

NEWEST_FORMAT = 2
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parents[1] / "models"

T = TypeVar("T")


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = 1
    """1 writes its responses word by word, and 2 writes commands."""
    kind: Literal["assistant", "simulator"]
    name: str
    credit: str
    """Whose data trained it, and under which licence."""
    training: dict[str, Any]
    """The configuration, seed and dev scores of the run."""
    files: dict[str, str] = {}
    """SHA-256 by file name."""


@dataclass(frozen=True)
class Bundle:
    """A model folder. Its files are JSON, arrays and ONNX, so loading one runs no code from it."""

    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, model: str | Path) -> "Bundle":
        """Open a shipped model by name, or a folder, and check every file."""
        path = SHIPPED / model if model in shipped_models() else Path(model)
        if not (path / MANIFEST).is_file():
            raise NotFoundError(
                f'"{model}" is neither a folder with a {MANIFEST} nor a shipped model '
                f"({', '.join(shipped_models())}). Name one of those, or the --out of `graphtalk train`."
            )
        bundle = cls(path, _read_manifest(path / MANIFEST))
        for name in bundle.manifest.files:
            bundle.read(name)
        return bundle

    @property
    def checksum(self) -> str:
        return _digest(msgspec.json.encode(self.manifest.files, order="sorted"))[:12]

    def read(self, name: str) -> bytes:
        file = self.path / name
        if name not in self.manifest.files or Path(name).name != name or not file.is_file():
            raise BundleError(f"{self.path} is damaged: {name} is missing. Copy or export the model again.")
        data = file.read_bytes()
        if _digest(data) != self.manifest.files[name]:
            raise BundleError(f"{file} is damaged: it does not match its checksum. Copy or export the model again.")
        return data

    def read_arrays(self, name: str) -> dict[str, NDArray[Any]]:
        return dict(np.load(io.BytesIO(self.read(name)), allow_pickle=False))

    def read_json(self, name: str, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.read(name), type=shape)
        except msgspec.DecodeError as error:
            raise BundleError(f"{self.path / name} is damaged: {error}. Export the model again.") from error


def shipped_models() -> list[str]:
    return sorted(manifest.parent.name for manifest in SHIPPED.glob(f"*/{MANIFEST}"))


def write_bundle(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> Bundle:
    """Write `files` into `folder`, and the manifest last, so that half a bundle never opens."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    manifest = msgspec.structs.replace(manifest, files={name: _digest(data) for name, data in sorted(files.items())})
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    return Bundle(folder, manifest)


def _read_manifest(file: Path) -> Manifest:
    try:
        fields = json.loads(file.read_bytes())
        if fields["format"] > NEWEST_FORMAT:
            raise BundleError(
                f"{file.parent} has bundle format {fields['format']}, and this graphtalk reads up to "
                f"{NEWEST_FORMAT}. Upgrade graphtalk."
            )
        return msgspec.convert(fields, Manifest)
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise BundleError(f"{file} is damaged ({error}). Copy or export the model again.") from error


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
