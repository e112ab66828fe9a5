"""Corpus files, which may be gzipped."""

import gzip
from pathlib import Path

from graphtalk.errors import InputError


def read_text(file: Path) -> str:
    data = file.read_bytes()
    return (gzip.decompress(data) if file.suffix == ".gz" else data).decode()


def find_file(plain: Path, corpus: str) -> Path:
    """`plain`, or the same gzipped."""
    for file in (plain, plain.with_name(f"{plain.name}.gz")):
        if file.is_file():
            return file
    raise InputError(f"{plain}.gz does not exist. Run `graphtalk data fetch {corpus}`, or give --data its folder.")
