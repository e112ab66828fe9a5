"""The data folder. A file gets its name there only when it is whole and has passed its checksum."""

import gzip
import hashlib
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from tempfile import TemporaryDirectory

from graphtalk_model.corpora.downloads.catalogue import Pin, Step
from graphtalk_model.corpora.downloads.host import DownloadError


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._correct: set[Pin] = set()  # corpora share files, and hashing MultiWOZ takes a while

    def holds(self, file: Pin) -> bool:
        if file not in self._correct and (found := _sha256(self.path / file.path)) and file.sha256 in (found, None):
            self._correct.add(file)
        return file in self._correct

    def lacks(self, step: Step) -> list[Pin]:
        return [file for file in step.files if not self.holds(file)]

    def prepare(self, file: Pin) -> None:
        """Fails now, and not after the download, if the file cannot be written."""
        with self._scratch(file):
            pass

    def save(self, file: Pin, contents: bytes) -> None:
        if file.sha256 and hashlib.sha256(contents).hexdigest() != file.sha256:
            raise DownloadError(
                f"{file.path} fails its checksum, though its sources passed theirs, and was not kept. "
                "This is a fault in graphtalk: please report it."
            )
        with self._scratch(file) as scratch:
            scratch.write_bytes(_packed(file, contents))
            scratch.replace(self.path / file.path)

    @contextmanager
    def _scratch(self, file: Pin) -> Iterator[Path]:
        """A temporary name on the file's own disk, which no reader's pattern and no other process will match."""
        target = self.path / file.path
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".download-", dir=target.parent) as scratch:
                yield Path(scratch) / "part"
        except OSError as error:
            raise DownloadError(
                f"Could not write {target}: {error.strerror}. Give --data a folder that you can write to, with room."
            ) from error


def _packed(file: Pin, contents: bytes) -> bytes:
    if file.path.endswith(".xz"):
        return lzma.compress(contents, preset=1)  # the default is many times slower
    return gzip.compress(contents, 6, mtime=0) if file.path.endswith(".gz") else contents


def _sha256(file: Path) -> str | None:
    """Of the contents, since two versions of zlib may compress them differently. None if they cannot be read."""
    try:
        with _open(file) as contents:
            return hashlib.file_digest(contents, "sha256").hexdigest()
    except (OSError, EOFError, zlib.error, lzma.LZMAError):
        return None


def _open(file: Path) -> BufferedIOBase:
    if file.suffix == ".xz":
        return lzma.open(file)
    return gzip.open(file) if file.suffix == ".gz" else file.open("rb")
