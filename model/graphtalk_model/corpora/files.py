"""Corpus files, which may be gzipped."""

import gzip
from pathlib import Path


def read_text(file: Path) -> str:
    data = file.read_bytes()
    return (gzip.decompress(data) if file.suffix == ".gz" else data).decode()
