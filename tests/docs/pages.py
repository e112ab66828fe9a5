"""Reads README.md and the pages of docs/."""

import re
import textwrap
from typing import NamedTuple

from tests.support import ROOT

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])

_FENCE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    marks: list[str]
    """The words after the language, which a reader does not see."""
    text: str


def blocks(page):
    found = [(info.split() or [""], text) for info, text in _FENCE.findall(page.read_text())]
    return [Block(language, marks, textwrap.dedent(text)) for (language, *marks), text in found]


def prose(page):
    return _FENCE.sub("", page.read_text())


def commands(script):
    """A shell script's commands, each with its continued lines and any quotes that span lines."""
    command = re.compile(r"""(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#[^\n]*|[^\n])+""", re.DOTALL)
    return [found.strip() for found in command.findall(script)]
