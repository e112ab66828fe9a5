"""Builds the files of desk's corpora that have no single source. No test split is kept."""

import io
import json
import tarfile
from collections.abc import Iterable, Mapping
from typing import Any


def archive(name: str, sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """A tar file with no times or owners, so that its checksum is always the same."""
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=tarfile.PAX_FORMAT) as tar:
        for path in sorted(sources):
            member = tarfile.TarInfo(path)
            member.size = len(sources[path])
            tar.addfile(member, io.BytesIO(sources[path]))
    return {name: file.getvalue()}


def sgd(sources: Mapping[str, bytes]) -> dict[str, bytes]:
    dialogues = (dialogue for name in sorted(sources) for dialogue in json.loads(sources[name]))
    return {"train.jsonl.xz": _json_lines(dialogues)}


def clinc(sources: Mapping[str, bytes]) -> dict[str, bytes]:
    splits = json.loads(sources["data_oos_plus.json"])
    kept = {name: splits[name] for name in ("oos_val", "val", "train", "oos_train")}
    return {"data_oos_plus.json.gz": json.dumps(kept).encode()}


def wikisql(sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """The train split, with its tables in the form of TabFact's copies: lower-cased, with # between cells."""
    wanted = ("data/train.jsonl", "data/train.tables.jsonl")
    with tarfile.open(fileobj=io.BytesIO(sources["data.tar.bz2"])) as tar:
        texts = {item.name: file.read() for item in tar if item.name in wanted and (file := tar.extractfile(item))}
    questions, tables = (map(json.loads, texts[name].splitlines()) for name in wanted)
    grids = {f"all_csv/{table['id']}.html.csv": _grid([table["header"], *table["rows"]]) for table in tables}
    return {"questions.jsonl.xz": _json_lines(questions), **archive("tables.tar.xz", grids)}


def _grid(rows: Iterable[list[Any]]) -> bytes:
    cells = ([" ".join(str(cell).replace("#", " ").lower().split()) for cell in row] for row in rows)
    return "".join("#".join(row) + "\r\n" for row in cells).encode()


def _json_lines(values: Iterable[Any]) -> bytes:
    return b"".join(json.dumps(value, separators=(",", ":")).encode() + b"\n" for value in values)
