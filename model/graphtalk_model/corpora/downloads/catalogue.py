"""What can be downloaded, from where, and under which licence.

Each row of pins.tsv gives the size and SHA-256 of a `source` (OWNER/REPOSITORY/COMMIT/PATH on GitHub) and of the `file`
that it becomes. In a part that is assembled, a row has only one of the two. A file whose checksum is "-" has
none of its own, and rests on those of its sources.
"""

import csv
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from graphtalk_model.corpora.downloads import assembly, desk_assembly

UPSTREAM = "https://raw.githubusercontent.com"

Assembler = Callable[[Mapping[str, bytes]], Mapping[str, bytes]]
"""From the contents of the sources to those of the files, both by the ends of their paths."""


class Pin(NamedTuple):
    """`size` and `sha256` are of the contents. A file whose path ends in .gz or .xz holds them compressed."""

    path: str
    size: int
    sha256: str | None

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True)
class Step:
    """Without `assemble`, the one source is the one file."""

    sources: tuple[Pin, ...]
    files: tuple[Pin, ...]
    assemble: Assembler | None = None
    depth: int = 1
    """How many parts at the end of a source's path name it to `assemble`."""

    def name_of(self, source: Pin) -> str:
        return "/".join(source.path.split("/")[-self.depth :])

    @property
    def size(self) -> int:
        return sum(source.size for source in self.sources)


@dataclass(frozen=True)
class Download:
    licence: str
    credit: str
    steps: tuple[Step, ...]


_ASSEMBLERS: dict[str, tuple[Assembler, int]] = {
    "multiwoz": (assembly.multiwoz, 1),
    "ewt-train": (assembly.ewt_train, 1),
    "sgd-train": (desk_assembly.sgd, 1),
    "wikisql-train": (desk_assembly.wikisql, 1),
    "clinc-train": (desk_assembly.clinc, 1),
    "spider-databases": (partial(desk_assembly.archive, "databases.tar.xz"), 3),
    "multidogo-turns": (partial(desk_assembly.archive, "turn_level.tar.xz"), 2),
}
"""By part, its `Step`'s assembler and depth."""
_DSTC2 = "Modified DSTC2: Henderson, Thomson and Williams (2014), as converted by Bordes, Boureau and Weston (2017)."
_UD = "Universal Dependencies English EWT (Silveira et al. 2014) and Atis (Kuzgun, Cesur and Yildiz)."


def catalogue() -> dict[str, Download]:
    with Path(__file__).with_name("pins.tsv").open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))

    def steps(*parts: str) -> tuple[Step, ...]:
        return tuple(step for part in parts for step in _steps(part, [row for row in rows if row["part"] == part]))

    multiwoz = Download(
        "MIT",
        "MultiWOZ: the labels of 2.0 (Budzianowski et al. 2018) with the text of 2.2 (Zang et al. 2020).",
        steps("multiwoz-db", "multiwoz"),
    )
    desk = {
        "sgd_full": Download(
            "CC BY-SA 4.0", "Schema-Guided Dialogue: Rastogi et al. (2020).", steps("sgd-train", "cc-by-sa")
        ),
        "wikisql": Download(
            "BSD-3-Clause", "WikiSQL: Zhong, Xiong and Socher (2017).", steps("wikisql-train", "wikisql")
        ),
        "spider": Download(
            "CC BY-SA 4.0; Spider-Syn MIT",
            "Spider: Yu et al. (2018). Spider-Syn: Gan et al. (2021).",
            steps("spider", "spider-databases", "cc-by-sa"),
        ),
        "restaurants8k": Download("CC BY 4.0", "Restaurants-8k: Coope et al. (2020).", steps("restaurants8k")),
        "clinc150": Download("CC BY 3.0", "CLINC150: Larson et al. (2019).", steps("clinc-train", "clinc150")),
        "multidogo": Download(
            "CDLA-Permissive-1.0", "MultiDoGO: Peskov et al. (2019).", steps("multidogo-turns", "multidogo")
        ),
        "dstc9": Download(
            "Apache-2.0; turns MIT",
            "DSTC9 track 1: Kim et al. (2020), with REDE's turns: Jin et al. (2021).",
            steps("dstc9"),
        ),
        "recognizers": Download("MIT", "The test cases of Recognizers-Text: Microsoft.", steps("recognizers")),
    }
    return {
        "dstc2-en": Download("CC BY 3.0", _DSTC2, steps("dstc2-en", "dstc2-kb", "babi-licence")),
        **{
            name: Download(
                "Apache-2.0; English data CC BY 3.0",
                f"{_DSTC2} Code-mixed by Banerjee et al. (2018).",
                steps(name, "dstc2-kb", "apache", "babi-licence"),
            )
            for name in ("dstc2-hi", "dstc2-be", "dstc2-gu", "dstc2-ta")
        },
        "babi5": Download(
            "CC BY 3.0", "Dialog bAbI task 5: Bordes, Boureau and Weston (2017).", steps("babi5", "babi-licence")
        ),
        "camrest676": Download(
            "not stated; split Apache-2.0",
            "CamRest676: Wen et al. (2016), copyright Cambridge Dialogue Systems Group. "
            "Delexicalised split: Banerjee and Khapra (2019).",
            steps("camrest676", "apache"),
        ),
        "multiwoz": multiwoz,
        "multiwoz-single": multiwoz,
        "woz2": Download(
            "its repository's, Apache-2.0",
            "WoZ 2.0: Wen et al. (2017) and Mrksic et al. (2017).",
            steps("woz2", "apache"),
        ),
        "ud": Download("CC BY-SA 4.0", _UD, steps("ud", "cc-by-sa", "ewt-train")),
        **desk,
        "desk": _together({**desk, "multiwoz": multiwoz}),
    }


def _together(downloads: Mapping[str, Download]) -> Download:
    credits = "".join(f"\n  {download.credit} [{download.licence}]" for download in downloads.values())
    steps = dict.fromkeys(step for download in downloads.values() for step in download.steps)
    return Download("each corpus's own", f"{', '.join(downloads)}.{credits}", tuple(steps))


def _steps(part: str, rows: list[dict[str, str]]) -> Iterator[Step]:
    sources, files = (
        tuple(
            Pin(row[column], int(row["size"]), row["sha256"].strip("-") or None) for row in rows if row[column] != "-"
        )
        for column in ("source", "file")
    )
    if part in _ASSEMBLERS:
        yield Step(sources, files, *_ASSEMBLERS[part])
    else:
        yield from (Step((source,), (file,)) for source, file in zip(sources, files, strict=True))
