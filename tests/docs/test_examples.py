"""Runs each page's examples in order, in a scratch folder, with localhost:8000 standing for a default server.

| Fence | What is done |
| --- | --- |
| console | Each `$ command` must print what follows it. `...` matches anything, and spacing is free |
| sh | `curl` must get a 2xx. `graphtalk` has its flags checked, since it may train or serve. The rest is left |
| sh serve | Its `graphtalk serve` or `make run` is started, and stands for localhost:8000 on the rest of the page |
| json answer | The last curl's answer must hold these fields |
| python, pycon | Run in one namespace; pycon as a doctest |
| any, with file=NAME | Written to that file |
| any, with norun | Left |
"""

import doctest
import importlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from contextlib import ExitStack
from itertools import takewhile
from pathlib import Path

import pytest

from graphtalk.cli import COMMANDS
from tests.docs.pages import PAGES, blocks, commands
from tests.service.processes import PATIENCE, Server, clean_environment
from tests.support import ROOT, program

ADDRESS = re.compile(r"(localhost|127\.0\.0\.1):8000")
DOCTEST_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


class Reader:
    """Someone who follows one page."""

    def __init__(self, server, folder, cleanup):
        self._address = f"127.0.0.1:{server.port}"
        self._cleanup = cleanup
        self._folder = folder
        self._names = {"__name__": "example"}
        self._printed = ""

    def follow(self, block):
        text = ADDRESS.sub(self._address, block.text)
        if names := [mark.removeprefix("file=") for mark in block.marks if mark.startswith("file=")]:
            (self._folder / names[0]).write_text(text)
        elif "answer" in block.marks:
            assert holds(json.loads(self._printed), json.loads(text)), f"The answer is {self._printed}"
        elif "serve" in block.marks:
            self._serve(text)
        elif block.language == "sh":
            self._sh(text)
        elif block.language == "console":
            self._console(text)
        elif block.language in ("python", "pycon"):
            self._python(text, block.language)

    def _serve(self, command):
        found = re.fullmatch(r'graphtalk serve (.*)|make run ARGS="(.*)"', command.strip())
        server = self._cleanup.enter_context(Server(self._folder, *shlex.split(found[1] or found[2])))
        self._address = f"127.0.0.1:{server.port}"

    def _sh(self, script):
        for command in commands(script):
            if command.startswith("curl "):
                self._run(command)
            elif found := re.match(r"(?:\.venv/bin/)?graphtalk (\w.*)", command, re.DOTALL):
                check_flags(found[1])

    def _console(self, transcript):
        for step in re.split(r"^\$ ", transcript, flags=re.MULTILINE)[1:]:
            command = commands(step)[0]
            self._run(command)
            expected, printed = ("".join(text.split()) for text in (step.removeprefix(command), self._printed))
            pattern = ".*".join(map(re.escape, expected.split("...")))
            assert re.fullmatch(pattern, printed), f"{command}\nprints\n{self._printed}"

    def _python(self, source, language):
        self._check_addresses(source)
        if language == "python":
            return exec(source, self._names)
        example = doctest.DocTestParser().get_doctest(source, self._names, "example", None, 0)
        assert not doctest.DocTestRunner(optionflags=DOCTEST_FLAGS).run(example, clear_globs=False).failed
        self._names = example.globs

    def _run(self, command):
        self._check_addresses(command)
        curl = f'curl() {{ {program("curl", "apt-get install curl")} -q --silent --fail-with-body "$@"; }}'
        script = f"{curl}\n{command.replace('.venv/bin/', '')}"
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        run = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script],
            env=clean_environment(self._folder) | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert run.returncode == 0, f"{command}\n{run.stdout}{run.stderr}"
        self._printed = run.stdout

    def _check_addresses(self, text):
        named = re.findall(r"https?://([^/\s'\"]+)", text)
        is_local = set(named) <= {self._address} and ("curl " not in text or self._address in text)
        assert is_local, f"An example that runs may only call localhost:8000. Mark this one norun:\n{text}"


def check_flags(line):
    words = shlex.split(line.replace("\\\n", " "), comments=True)
    name, *arguments = takewhile(lambda word: word not in ("|", ">", "<", "&", "&&"), words)
    parser = ArgumentParser(prog=f"graphtalk {name}", allow_abbrev=False)
    importlib.import_module(COMMANDS[name][0]).configure(parser)
    try:
        parser.parse_args(arguments)
    except SystemExit as exit:
        assert exit.code == 0, f"graphtalk {line}"


def holds(answer, shown):
    if isinstance(shown, dict):
        return isinstance(answer, dict) and all(key in answer and holds(answer[key], shown[key]) for key in shown)
    if isinstance(shown, list):
        return isinstance(answer, list) and len(answer) == len(shown) and all(map(holds, answer, shown))
    return answer == shown


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_work_as_shown(page, server, tmp_path, monkeypatch):
    for folder in ("examples", "benchmarks/towns"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    # Several pages may begin the same session.
    for session in set(re.findall(r"/sessions/([\w.-]+)", page.read_text())):
        server.http.delete(f"/sessions/{session}")
    with ExitStack() as cleanup:
        reader = Reader(server, tmp_path, cleanup)
        for block in blocks(page):
            if "norun" not in block.marks:
                reader.follow(block)
