import json
import os
import subprocess
import sys

import msgspec
import pytest

from graphtalk.cli import main
from graphtalk.runtime.bundle import Manifest, write_bundle
from graphtalk.seq2seq.schema import Column, Schema, TableSchema

COLUMNS = (Column("name"), Column("pricerange", searched=True), Column("stars", "number", True), Column("phone"))
SCHEMA = Schema((TableSchema("hotel", "name", COLUMNS), TableSchema("park", "name", COLUMNS[:1])))


@pytest.fixture
def check(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manifest = Manifest(kind="assistant", name="bot", credit="", training={})
    write_bundle(tmp_path / "bot", manifest, {"schema.json": msgspec.json.encode(SCHEMA)})
    (tmp_path / "inns.csv").write_bytes("Name;Price Range;Stars;Contact\nZoë;cheap;many;0163\n;cheap;3;\n".encode())

    def check(*arguments):
        return main(["kb", "check", *arguments]), *capsys.readouterr()

    return check


def test_json_is_the_tables_as_they_were_read(check):
    status, out, _ = check("inns.csv", "--json", "--map", "Contact=phone", "--model", "bot")
    first = {"Name": "Zoë", "Price Range": "cheap", "Stars": "many", "phone": "0163"}
    assert (status, json.loads(out)) == (0, {"inns": [first, {"Price Range": "cheap", "Stars": "3"}]})


def test_the_report_says_what_the_model_will_miss(check):
    status, out, _ = check("inns.csv", "--model", "bot")
    assert status == 0
    assert {" ".join(line.split()) for line in out.splitlines()} >= {
        "inns: 2 rows",
        "Contact 1 value, 1 empty 0163",
        "inns as hotel: Name as name, Price Range as pricerange, Stars as stars",
        "Missing: phone",
        "Not used: Contact. If one is a missing column, name it with --map.",
        "1 row with no name will never be offered.",
        'Stars has 1 value that cannot be read as a number, such as "many".',
        "Tables that it knows, and that are not here: park",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["nowhere.csv"], "cannot be read"), (["inns.csv", "--model", "bot", "--map", "Name=x"], 'no "name" column')],
)
def test_a_mistake_gives_one_message_and_status_2(check, arguments, message):
    status, _, error = check(*arguments)
    assert (status, error.count("\n")) == (2, 1)
    assert message in error


def test_the_report_prints_on_an_ascii_terminal(check):
    command = [sys.executable, "-m", "graphtalk", "kb", "check", "inns.csv"]
    assert b"Zo\\xeb" in subprocess.check_output(command, env={**os.environ, "PYTHONIOENCODING": "ascii"})
