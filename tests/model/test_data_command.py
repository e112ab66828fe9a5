import bz2
import gzip
import hashlib
import io
import json
import lzma
import os
import re
import socket
import subprocess
import sys
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from graphtalk.cli import main
from graphtalk_model.commands import data
from graphtalk_model.corpora.downloads import assembly, desk_assembly
from graphtalk_model.corpora.downloads.catalogue import Download, Pin, Step, catalogue
from graphtalk_model.corpora.multiwoz_files import read_splits
from graphtalk_model.corpora.named import NAMES
from graphtalk_model.labelling import intents, wikisql
from tests.support import shared_data

SOURCES = {"o/r/c/talk.txt": b"hello\n" * 500, "o/r/c/kb.json": b"[]", "o/r/c/a": b"left", "o/r/c/b": b"right"}
TALK, KB, A, B = SOURCES


def pin(path, contents):
    return Pin(path, len(contents), hashlib.sha256(contents).hexdigest())


def copied(source, file):
    return Step((pin(source, SOURCES[source]),), (pin(file, SOURCES[source]),))


def joined(assemble):
    sources = (pin(A, SOURCES[A]), pin(B, SOURCES[B]))
    return Download("CC0", "By Bo.", (Step(sources, (pin("joined/both.txt", b"leftright"),), assemble), KB_STEP))


KB_STEP = copied(KB, "kb.json")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        answer = self.server.answers.get(urlsplit(self.path).path.removeprefix("/"), 404)
        if callable(answer):
            answer(self)
        elif isinstance(answer, int):
            self.send_error(answer)
        else:
            self.answer(answer)

    def answer(self, body, status=200, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.requests = dict(SOURCES), []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def dead_address():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


@pytest.fixture
def toys(monkeypatch):
    downloads = {
        "toy": Download("MIT", "By Ann.", (copied(TALK, "toy/talk.txt.gz"), KB_STEP)),
        "joined": joined(lambda sources: {"both.txt": sources["a"] + sources["b"]}),
    }
    monkeypatch.setattr(data, "catalogue", lambda: downloads)
    return downloads


@pytest.fixture
def fetch(server, toys, tmp_path):
    def fetch(*names, mirror=server.url, folder=tmp_path):
        return main(["data", "fetch", *names, "--mirror", mirror, "--data", str(folder)])

    return fetch


def files(folder):
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())


def error(capsys):
    [line] = capsys.readouterr().err.splitlines()
    return line


def test_a_fetch_saves_the_files_and_shows_the_licence_and_credit(fetch, tmp_path, capsys):
    assert fetch("toy") == 0
    assert files(tmp_path) == ["kb.json", "toy/talk.txt.gz"]
    assert gzip.decompress((tmp_path / "toy/talk.txt.gz").read_bytes()) == SOURCES[TALK]
    assert (tmp_path / "kb.json").read_bytes() == b"[]"
    assert "toy: By Ann.\n  Licence: MIT\n" in capsys.readouterr().out


def test_all_assembles_what_needs_it_and_asks_for_a_shared_file_once(fetch, server, tmp_path):
    assert fetch("all") == 0
    assert (tmp_path / "joined/both.txt").read_bytes() == b"leftright"
    assert server.requests == [f"/{path}" for path in SOURCES]


def test_the_default_folder_is_the_one_that_training_reads(server, toys, tmp_path, monkeypatch):
    monkeypatch.setattr("graphtalk_model.corpora.named.user_data_path", lambda name: tmp_path / name)
    assert main(["data", "fetch", "toy", "--mirror", server.url]) == 0
    assert "graphtalk/data/kb.json" in files(tmp_path)


def test_a_terminal_gets_a_progress_bar(fetch, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert fetch("toy") == 0
    assert re.search(r"toy: 100%.*3\.00k/3\.00k", capsys.readouterr().err)


def test_correct_files_are_skipped_however_they_were_compressed(fetch, server, tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/talk.txt.gz").write_bytes(gzip.compress(SOURCES[TALK], 1))
    assert fetch("toy") == fetch("toy") == 0
    assert server.requests == [f"/{KB}"]


@pytest.mark.parametrize(
    "damaged",
    [b"", b"not gzip", gzip.compress(b"other"), gzip.compress(SOURCES[TALK])[:-9]],
    ids=["empty", "not gzip", "other", "cut short"],
)
def test_a_damaged_file_is_replaced(fetch, tmp_path, capsys, damaged):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/talk.txt.gz").write_bytes(damaged)
    assert fetch("toy") == 0
    assert gzip.decompress((tmp_path / "toy/talk.txt.gz").read_bytes()) == SOURCES[TALK]
    assert "toy/talk.txt.gz differs" in capsys.readouterr().out


def test_a_plain_file_that_would_hide_the_download_is_pointed_out(fetch, tmp_path, capsys):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/talk.txt").write_text("mine")
    assert fetch("toy") == 0
    assert "may be read in place of talk.txt.gz" in capsys.readouterr().out
    assert (tmp_path / "toy/talk.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (404, "answered 404 Not Found"),
        (503, "answered 503"),
        (b"{}", "fails its checksum"),
        (b"[] and more", "fails its checksum"),
        (lambda handler: handler.answer(b"[", headers={"Content-Length": 2}), "Could not download"),
    ],
)
def test_a_failed_download_changes_nothing_and_the_next_run_carries_on(fetch, server, tmp_path, capsys, answer, cause):
    (tmp_path / "kb.json").write_text("old")
    server.answers[KB] = answer
    assert fetch("toy") == 2
    assert cause in (line := error(capsys)) and f"{server.url}/{KB}" in line
    assert files(tmp_path) == ["kb.json", "toy/talk.txt.gz"]
    assert (tmp_path / "kb.json").read_text() == "old"
    server.answers[KB] = SOURCES[KB]
    assert fetch("toy") == 0
    assert server.requests.count(f"/{TALK}") == 1


def test_an_assembled_file_has_its_own_checksum(fetch, toys, tmp_path, capsys):
    toys["joined"] = joined(lambda sources: {"both.txt": sources["b"] + sources["a"]})
    assert fetch("joined") == 2
    assert "joined/both.txt fails its checksum" in error(capsys)
    assert files(tmp_path) == []


def test_a_host_that_is_down_is_named_without_its_password(fetch, dead_address, capsys):
    assert fetch("toy", mirror=dead_address.replace("//", "//ann:secret@")) == 2
    assert f"Could not download {dead_address}/{TALK}" in (line := error(capsys)) and "secret" not in line


def test_an_unwritable_folder_is_found_before_any_download(fetch, server, tmp_path, capsys):
    (tmp_path / "file").touch()
    assert fetch("toy", folder=tmp_path / "file") == 2
    assert "Could not write" in error(capsys)
    assert server.requests == []


def test_an_unknown_name_is_found_before_any_download(fetch, server, capsys):
    assert fetch("toy", "tyo") == 2
    assert error(capsys).endswith('There is no corpus "tyo". Give "all", or one of: toy, joined.')
    assert server.requests == []


@pytest.mark.parametrize("mirror", ["", "corpora", "file:///corpora", "http://", "http://127.0.0.1:port"])
def test_a_mirror_must_be_a_web_address(fetch, capsys, mirror):
    assert fetch("toy", mirror=mirror) == 2
    assert "--mirror is not" in error(capsys)


def test_a_mirror_may_have_a_path_redirect_and_compress(fetch, server):
    server.answers[f"m/{KB}"] = lambda handler: handler.answer(b"", 302, {"Location": f"/{KB}"})
    packed = gzip.compress(SOURCES[TALK])
    server.answers[f"m/{TALK}"] = lambda handler: handler.answer(packed, headers={"Content-Encoding": "gzip"})
    assert fetch("toy", mirror=f"{server.url}/m/") == 0


def test_the_proxy_variables_are_obeyed(fetch, server, dead_address, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url)
    assert fetch("toy", mirror=dead_address) == 0
    assert server.requests == [f"{dead_address}/{TALK}", f"{dead_address}/{KB}"]
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert fetch("joined", mirror=dead_address) == 2


def test_a_proxy_of_an_unknown_kind_is_explained(fetch, dead_address, monkeypatch, capsys):
    monkeypatch.setenv("HTTP_PROXY", dead_address.replace("http", "gopher"))
    assert fetch("toy") == 2
    assert "The proxy cannot be used" in error(capsys)


def test_list_tells_what_is_here(fetch, tmp_path, capsys):
    def listed():
        capsys.readouterr()
        assert main(["data", "list", "--data", str(tmp_path)]) == 0
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[1:3]]

    fetch("toy")
    assert listed() == ["toy 0.0 MB present MIT", "joined 0.0 MB absent CC0"]
    (tmp_path / "kb.json").unlink()
    assert listed()[0] == "toy 0.0 MB incomplete MIT"
    (tmp_path / "kb.json").write_text("{}")
    assert listed()[0] == "toy 0.0 MB differs MIT"


def test_the_command_does_not_import_torch(tmp_path):
    script = "import sys; from graphtalk.cli import main; sys.exit(main(sys.argv[1:]) or 'torch' in sys.modules)"
    command = [sys.executable, "-c", script, "data", "list", "--data", tmp_path]
    assert "dstc2-en" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_every_corpus_that_trains_can_be_fetched_from_a_full_commit():
    downloads = catalogue()
    assert set(NAMES) <= set(downloads)
    for step in {step for download in downloads.values() for step in download.steps}:
        assert all(re.fullmatch(r"[\w-]+/[\w-]+/[0-9a-f]{40}/[\w./-]+", source.path) for source in step.sources)
        assert len(set(map(step.name_of, step.sources))) == len(step.sources) > 0
        assert all(source.sha256 for source in step.sources)


def test_the_pins_describe_the_reference_corpora(capsys):
    assert main(["data", "list", "--data", str(shared_data())]) == 0
    assert capsys.readouterr().out.count(" present ") == len(catalogue())


def test_desk_is_its_corpora_and_multiwoz_and_names_no_test_split_of_the_former():
    downloads = catalogue()
    names = ["sgd_full", "wikisql", "spider", "restaurants8k", "clinc150", "multidogo", "dstc9", "recognizers"]
    steps = {step for name in names for step in downloads[name].steps}
    assert set(downloads["desk"].steps) == steps | set(downloads["multiwoz"].steps)
    paths = [pin.path for step in steps for pin in step.sources + step.files]
    assert not [path for path in paths if re.search(r"/(test|data_eval)|spider/dev|Syn/dev", path)]


def test_multiwoz_brings_no_treebank():
    files = [file.path for step in catalogue()["multiwoz"].steps for file in step.files]
    assert {path.partition("/")[0] for path in files} == {"multiwoz", "licences"}


@pytest.fixture
def fetch_like(fetch, server, toys):
    """Fetches a real corpus's assembled files, from toy sources at the ends of the real ones' paths."""

    def fetch_like(name, sources):
        [step] = [step for step in catalogue()[name].steps if step.assemble]
        assert all(any(source.path.endswith(path) for source in step.sources) for path in sources)
        server.answers |= {f"o/r/c/{path}": contents for path, contents in sources.items()}
        pins = tuple(pin(f"o/r/c/{path}", contents) for path, contents in sources.items())
        files = tuple(file._replace(sha256=None) for file in step.files)
        toys[name] = Download("", "", (replace(step, sources=pins, files=files),))
        assert fetch(name) == 0

    return fetch_like


def test_sgd_becomes_one_dialogue_a_line(fetch_like, tmp_path):
    fetch_like("sgd_full", {"dialogues_002.json": b'[{"id": 3}]', "dialogues_001.json": b'[{"id": 1},\n {"id": 2}]'})
    assert lzma.decompress((tmp_path / "sgd_full/train.jsonl.xz").read_bytes()) == b'{"id":1}\n{"id":2}\n{"id":3}\n'


@pytest.mark.parametrize(
    ("name", "file", "sources"),
    [
        ("multidogo", "turn_level.tar.xz", {"airline/train.tsv": b"fly", "media/train.tsv": b"watch"}),
        ("spider", "databases.tar.xz", {"database/aircraft/aircraft.sqlite": b"wings"}),
    ],
)
def test_many_sources_become_one_archive_under_their_folders(fetch_like, tmp_path, name, file, sources):
    fetch_like(name, sources)
    with tarfile.open(tmp_path / name / file) as archive:
        assert {member.name: archive.extractfile(member).read() for member in archive} == sources


def test_clinc_loses_its_test_split(fetch_like, tmp_path):
    splits = {name: [[f"from {name}", "oos"]] for name in ("test", "train", "val", "oos_test", "oos_train", "oos_val")}
    fetch_like("clinc150", {"data_oos_plus.json": json.dumps(splits).encode()})
    assert b"test" not in gzip.decompress((tmp_path / "clinc150/data_oos_plus.json.gz").read_bytes())
    assert [example.text for example in intents.clinc(tmp_path)] == ["from train", "from oos_train"]


def test_wikisql_keeps_its_train_split_as_training_reads_it_and_a_cut_file_is_fetched_again(fetch_like, tmp_path):
    members = {}
    for split in ("test", "train"):
        query = {"sel": 0, "agg": 0, "conds": [[1, 0, 40]]}
        question = {"table_id": split, "question": "Which boat has 40 seats?", "sql": query}
        table = {"id": split, "header": ["Boat #", "Seats"], "rows": [["Sea\nWren", 40], ["Tern", 12]]}
        members[f"data/{split}.jsonl"] = json.dumps(question).encode()
        members[f"data/{split}.tables.jsonl"] = json.dumps(table).encode()
    sources = {"data.tar.bz2": bz2.compress(desk_assembly.archive("tar", members)["tar"])}
    fetch_like("wikisql", sources)
    tables = tmp_path / "wikisql/tables.tar.xz"
    tables.write_bytes(tables.read_bytes()[:-9])
    fetch_like("wikisql", sources)
    assert b"test" not in b"".join(lzma.decompress(file.read_bytes()) for file in tables.parent.iterdir())
    [example] = wikisql.examples(tmp_path)
    assert (example.source, example.asked) == ("train", ("boat",))
    assert example.kb.tables["data"].rows == [{"boat": "sea wren", "seats": "40"}, {"boat": "tern", "seats": "12"}]


def test_treebank_documents_are_sorted_and_kept_whole():
    first, second = b"# newdoc id = a\n2\n\n1\n\n", b"# newdoc id = b\n# text = # newdoc id\n\n"
    assert assembly.ewt_train({"en_ewt-ud-train.conllu": second + first}) == {
        "en_ewt-ud-train.conllu.gz": first + second
    }


def test_multiwoz_text_finds_its_labels_by_its_words(tmp_path):
    taxi, hotel = ["a cab to [value_place] ", "when do you leave"], ["a room to sleep in", "when do you come"]
    copy = {"D": hotel, "C": taxi, "B": taxi, "A": hotel * 2, "textless": ["a ferry", "when"]}
    labelled = {
        key: {"goal": {"of": key}, "log": [{"text": text, "metadata": {"of": key}, "db_pointer": []} for text in texts]}
        for key, texts in copy.items()
    }
    contents, packed = json.dumps(labelled, indent=1).encode(), io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
        member = tarfile.TarInfo("delex.json")
        member.size = len(contents)
        archive.addfile(member, io.BytesIO(contents))
    cab, room = b"A cab  to [Ely].\nWhen do you leave?\n", b"A room to sleep in.\nWhen do you come?\n"
    made = assembly.multiwoz(
        {
            "delex.json.tar.bz2": packed.getvalue(),
            "valListFile.json": b"C\n",
            "testListFile.json": b"A\n",
            "train_dialogues_001.txt": b"\n\n".join([room, cab, b""]),
            "dev_dialogues_001.txt": b"\n\n".join([cab, room * 2]),
        }
    )
    for name, contents in made.items():
        (tmp_path / name.removesuffix(".gz")).write_bytes(contents)
    splits = read_splits(tmp_path)
    assert {split: list(found) for split, found in splits.items()} == {"train": ["B", "D"], "dev": ["C"], "test": ["A"]}
    assert splits["dev"]["C"] == {
        "goal": {"of": "C"},
        "log": [{"text": "A cab to Ely.", "metadata": {}}, {"text": "When do you leave?", "metadata": {"of": "C"}}],
    }
    assert splits["train"]["D"]["log"][0]["text"] == "A room to sleep in."
    assert json.loads(made["delexicalised.json.gz"])["B"] == ["a cab to [value_place]", "when do you leave"]
