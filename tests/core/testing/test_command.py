import json
import shutil
import subprocess
import sys
from datetime import datetime

import msgspec
import pytest

from graphtalk.cli import main
from graphtalk.testing.cases import Case, Step, read_cases
from graphtalk.testing.runner import read_scripts
from tests.support import ROOT

HELLO = {"turns": [{"user": "Hello"}]}


def write(folder, *cases):
    (folder / "tests.jsonl").write_text("\n".join(map(json.dumps, cases)))
    return folder / "tests.jsonl"


def test_a_failure_is_shown_with_its_line_and_exits_1_with_no_torch_or_socket(tmp_path):
    shutil.copytree(ROOT / "examples/boats", tmp_path / "kbs/boats")
    (tmp_path / "own.toml").write_text('[wording]\ngreeting = "Ahoy!"\n')
    write(
        tmp_path,
        {"turns": [{"user": "Hello", "says": ["Ahoy"]}, {"user": "Greek food?", "rows": ["Kalamata Taverna"]}]},
        {"kb": "boats", "kind": "price", "turns": [{"user": "How much is the Grebe?", "says": ["£13"]}]},
    )
    script = (
        "import socket, sys; sys.modules.update(torch=None, onnx=None); socket.socket.connect = None;"
        "from graphtalk.cli import main; sys.exit(main('test tests.jsonl --config own.toml'.split()))"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    heading, user, assistant, expected, _, total = run.stdout.splitlines()
    assert (run.returncode, heading, total) == (1, "FAILED tests.jsonl, line 2 (price)", "1 passed, 1 failed")
    assert "How much is the Grebe?" in user and "£12" in assistant and 'to say "£13"' in expected


def test_a_model_of_format_1_is_tested_too(tmp_path):
    turn = {"user": "a cheap thai place in the old town?", "rows": ["Lantern House", "Basil & Lime"]}
    assert main(["test", str(write(tmp_path, {"turns": [turn]})), "--model", "town"]) == 0


def test_a_kb_is_found_beside_the_file_unless_the_flag_names_it(tmp_path):
    for folder in ("kbs/a", "a", "b", "c", "new/c"):
        (tmp_path / folder).mkdir(parents=True)
    file = write(tmp_path, *({"kb": name} | HELLO for name in ("a", "b", "c", "d", None)))
    found = [script.kb.relative_to(tmp_path).as_posix() for script in read_scripts([file], tmp_path / "new/c")]
    assert found == ["kbs/a", "b", "new/c", "new/c", "new/c"]


def test_a_case_that_is_encoded_is_read_back(tmp_path):
    case = Case(now=datetime(2027, 1, 4, 10), turns=[Step("Hi", says=["a", ["b", "c"]], count=2, handoff=False)])
    (tmp_path / "a.jsonl").write_bytes(b"\n" + msgspec.json.encode(case))
    assert list(read_cases(tmp_path / "a.jsonl")) == [(2, case)]


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"turns": [{"user": "Hi", "say": ["x"]}]}, 'no key "say" in "turns". Did you mean "says"?'),
        (HELLO | {"booking": []}, 'Did you mean "bookings"?'),
        (HELLO | {"bookings": [{"detail": {}}]}, 'Did you mean "details"?'),
        ({"turns": [{"user": "Hi", "says": "x"}]}, "Expected `array`"),
        ({"turns": [{"user": "Hi", "says": [" "]}]}, "says[0]"),
        ({"turns": [{"user": " "}]}, "blank"),
        ({"turns": []}, "length >= 1"),
        ({"turns": [{"user": "Hi", "cell": {"turn": 0, "place": 0, "values": {}}}]}, "an earlier reply"),
        (HELLO | {"now": "Friday"}, "ISO 8601"),
        (HELLO | {"kb": "yachts"}, 'the kb "yachts" is at neither'),
        ("Hi", "Expected `object`"),
    ],
)
def test_a_bad_line_exits_2_before_anything_is_played(tmp_path, capsys, case, message):
    assert main(["test", str(write(tmp_path, HELLO, case))]) == 2
    printed = capsys.readouterr()
    assert "tests.jsonl, line 2: " in printed.err and message in printed.err and not printed.out


def test_a_file_with_no_conversation_does_not_pass(tmp_path):
    assert main(["test", str(write(tmp_path))]) == 2
