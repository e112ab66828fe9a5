"""Small files that stand for large tables, and a process with too little memory and time to hold them."""

import gzip
import io
import subprocess
import sys
import zipfile

from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from tests.core.kb.saving import workbook

_CAPPED = """
import os, resource, sys, time
from pathlib import Path
import bs4.dammit, openpyxl
from graphtalk.errors import GraphtalkError
from graphtalk.kb import read_kb
{imports}

data = sys.stdin.buffer.read()
size = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
resource.setrlimit(resource.RLIMIT_AS, (size + {mebibytes} * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + {seconds},) * 2)
try:
    print({expression})
except GraphtalkError as error:
    print(type(error).__name__, error)
"""


def capped(expression, data, imports="", mebibytes=150, seconds=15):
    """What `expression` gives for `data`, or its error. The caps are on top of what the imports took."""
    script = _CAPPED.format(expression=expression, imports=imports, mebibytes=mebibytes, seconds=seconds)
    done = subprocess.run([sys.executable, "-c", script], input=data, capture_output=True)
    assert done.returncode == 0, f"exit status {done.returncode}: {done.stderr.decode()[-600:]}"
    return done.stdout.decode().strip()


def rewritten(data, **changes):
    """A workbook whose parts, named by their stem, have gone through a function each."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            change = changes.get(name.rpartition("/")[2].removesuffix(".xml"), bytes)
            new.writestr(name, change(old.read(name)))
    return file.getvalue()


def _with(part, before, markup):
    book = workbook(menu=[["name", "food"], ["Amber Pot", "Thai"]])

    def insert(xml):
        assert before in xml
        return xml.replace(before, markup + before, 1)

    return rewritten(book, **{part: insert})


def with_strings(markup):
    part = f'<Override PartName="/xl/strings.xml" ContentType="{SHARED_STRINGS}"/>'
    file = io.BytesIO(_with("[Content_Types]", b"<Default", part.encode()))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/strings.xml", b'<sst xmlns="%s">%s</sst>' % (SHEET_MAIN_NS.encode(), markup))
    return file.getvalue()


def _gzip(data):
    return gzip.compress(data, 1)


_ROW = b'<row><c t="inlineStr"><is><t>a</t></is></c><c><v>1</v></c></row>'

SMALL_FILES = {
    "a million rows": lambda: _gzip(b"name,food\n" + b"a,b\n" * 10**6),
    "a million full rows": lambda: _gzip(b"name,food,area\n" + b"Amber Pot,Thai,north\n" * 10**6),
    "long headers": lambda: _gzip(b"%s,%s\n" % (b"n" * 290, b"f" * 290) + b"a,b\n" * 10**5),
    "a line of commas": lambda: _gzip(b"name,food\na,b\n" + b"ab," * 2_500_000),
    "empty lines": lambda: _gzip(b"name,food\na,b\n" + b",\n" * 4_000_000),
    "repeated headers": lambda: _gzip(b"n,f\na,b\n" + b"n,f\n" * 2_000_000),
    "cells of line breaks": lambda: _gzip(b"n,f\na,b\n" + b'"\n",' * 2_000_000),
    "triples": lambda: _gzip(b"".join(b"%x R_a b\n" % number for number in range(600_000))),
    "one triple": lambda: _gzip(b"a R_a b\n" * 10**6),
    "JSON rows": lambda: _gzip(b"[" + b'{"a":1},' * 10**6 + b"{}]"),
    "JSON fewer rows": lambda: _gzip(b"[" + b'{"ab":"cd"},' * 500_000 + b"{}]"),
    "JSON lines": lambda: _gzip(b'{"a":1}\n' * 10**6),
    "JSON nulls": lambda: _gzip(b'{"a":1}\n' + b"null\n" * 1_500_000),
    "JSON numbers": lambda: _gzip(b'[{"n":"a","a":[' + b"11," * 2_500_000 + b"1]}]"),
    "JSON lists": lambda: _gzip(b'[{"n":"a","a":[' + b"[]," * 2_500_000 + b"1]}]"),
    "JSON keys": lambda: _gzip(b"[{" + b"".join(b'"%x":1,' % number for number in range(700_000)) + b'"n":1}]'),
    "JSON tables": lambda: _gzip(b"{" + b"".join(b'"%x":[{"a":1}],' % number for number in range(200_000)) + b'"n":1}'),
    "xlsx padding": lambda: _with("sheet1", b"</sheetData>", b" " * 2**26),
    "xlsx rows": lambda: _with("sheet1", b"</sheetData>", _ROW * 400_000),
    "xlsx empty rows": lambda: _with("sheet1", b"</sheetData>", b"<row/>" * 5_000_000),
    "xlsx one row": lambda: _with("sheet1", b"</sheetData>", b"<row>" + b"<c/>" * 2_000_000 + b"</row>"),
    "xlsx far cells": lambda: _with("sheet1", b"</sheetData>", b'<row><c r="XFD3"/></row>' * 100_000),
    "xlsx other elements": lambda: _with("sheet1", b"</worksheet>", b"<a/>" * 2_000_000),
    "xlsx merges": lambda: _with(
        "sheet1", b"</worksheet>", b"<mergeCells>%s</mergeCells>" % (b'<mergeCell ref="A2:B9"/>' * 10**6)
    ),
    "xlsx strings": lambda: with_strings(b"<si><t>ab</t></si>" * 1_500_000),
    "xlsx attributes": lambda: _with(
        "sheet1", b"</worksheet>", b"<a %s/>" % b"".join(b'a%x="" ' % n for n in range(10**6))
    ),
    "xlsx styles": lambda: _with("styles", b"</cellXfs>", b"<xf/>" * 5_000_000),
    "xlsx names": lambda: _with("workbook", b"</workbook>", b"<a/>" * 7_000_000),
}
