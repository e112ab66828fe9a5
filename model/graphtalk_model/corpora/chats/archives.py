"""The files in a folder or a zip of exports."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePath

from graphtalk.errors import InputError
from graphtalk.kb.decoding import check_size, read_file, unpack

_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".txt", ".gz")


def export_files(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each file's name and contents. In a folder or a zip, media and hidden files are passed over."""
    files = [path]
    if path.is_dir():
        inside = sorted(file for file in path.rglob("*") if file.is_file())
        files = [file for file in inside if _is_export(file.relative_to(path), ".zip")]
    for file in files:
        if file.suffix.lower() == ".zip":
            yield from _members(file)
        else:
            yield str(file), unpack(read_file(file), str(file))


def _members(path: Path) -> Iterator[tuple[str, bytes]]:
    """The size limit is on the exports alone, since a chat's pictures may be far larger."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if _is_export(PurePath(member.filename))]
            check_size(sum(member.file_size for member in members), f"{path}, unpacked,")
            for member in sorted(members, key=lambda member: member.filename):
                with archive.open(member) as file:
                    source = f"{path}/{member.filename}"
                    yield source, unpack(file.read(member.file_size), source)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} cannot be unzipped ({error}). Unzip it yourself, and give the folder.") from error


def _is_export(name: PurePath, *more: str) -> bool:
    is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts)
    return not is_hidden and name.suffix.lower() in (*_SUFFIXES, *more)
