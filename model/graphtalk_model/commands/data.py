"""`graphtalk data`: download the public corpora, or list them."""

import argparse
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from graphtalk.errors import InputError
from graphtalk_model.corpora.downloads.catalogue import UPSTREAM, Download, Step, catalogue
from graphtalk_model.corpora.downloads.folder import Folder
from graphtalk_model.corpora.downloads.host import Host
from graphtalk_model.corpora.named import data_folder


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    fetch = actions.add_parser("fetch", help="download corpora, and check them")
    fetch.add_argument("corpora", nargs="+", metavar="C", help=f"{', '.join(catalogue())}, or all")
    fetch.add_argument(
        "--mirror", default=UPSTREAM, metavar="URL", help="a host with the same paths as the default, %(default)s"
    )
    listing = actions.add_parser("list", help="show each corpus's size and licence, and whether it is here")
    for action in (fetch, listing):
        action.add_argument("--data", type=Path, metavar="DIR", help="the folder of corpora (default: one per user)")


def run(args: argparse.Namespace) -> None:
    folder, downloads = Folder(data_folder(args.data)), catalogue()
    if args.action == "list":
        return _list(downloads, folder)
    if unknown := [name for name in args.corpora if name not in (*downloads, "all")]:
        raise InputError(f'There is no corpus "{unknown[0]}". Give "all", or one of: {", ".join(downloads)}.')
    with closing(Host(args.mirror)) as host:
        for name in downloads if "all" in args.corpora else dict.fromkeys(args.corpora):
            _fetch(name, downloads[name], folder, host)


def _list(downloads: dict[str, Download], folder: Folder) -> None:
    print(f"{'Corpus':16}{'Download':>9}  {'State':12}Licence")
    for name, download in downloads.items():
        size = sum(step.size for step in download.steps)
        print(f"{name:16}{size / 1e6:6.1f} MB  {_state(download, folder):12}{download.licence}")
    print(f"\nFolder: {folder.path}")


def _state(download: Download, folder: Folder) -> str:
    lacking = [file for step in download.steps for file in folder.lacks(step)]
    if not lacking:
        return "present"
    if any((folder.path / file.path).exists() for file in lacking):
        return "differs"
    # The first file is the corpus's own. Others, such as a licence, may have come with another corpus.
    return "incomplete" if folder.holds(download.steps[0].files[0]) else "absent"


def _fetch(name: str, download: Download, folder: Folder, host: Host) -> None:
    print(f"{name}: {download.credit}\n  Licence: {download.licence}", flush=True)
    steps = [step for step in download.steps if folder.lacks(step)]
    lacking = [file for step in steps for file in folder.lacks(step)]
    for file in lacking:
        folder.prepare(file)
        if (folder.path / file.path).is_file():
            print(f"  {file.path} differs from the pinned file, and will be replaced.", flush=True)
    if steps:
        _download(name, steps, folder, host)
    files = [file.path for step in download.steps for file in step.files]
    print(f"  {len(files)} files in {folder.path}: {len(lacking)} fetched, {len(files) - len(lacking)} already there.")
    for path in files:
        if path.endswith(".gz") and (plain := folder.path / path.removesuffix(".gz")).exists():
            print(f"  {plain} is not checked, and may be read in place of {Path(path).name}. Move it away.")


def _download(name: str, steps: Sequence[Step], folder: Folder, host: Host) -> None:
    with tqdm(desc=name, total=sum(step.size for step in steps), unit="B", unit_scale=True, disable=None) as bar:
        for step in steps:
            contents = {step.name_of(source): host.get(source, bar.update) for source in step.sources}
            if step.assemble:
                bar.set_postfix_str("assembling")
            made = step.assemble(contents) if step.assemble else {step.files[0].name: contents[step.sources[0].name]}
            for file in folder.lacks(step):
                folder.save(file, made[file.name])
            bar.set_postfix_str("")
