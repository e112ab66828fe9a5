"""Each limit must bite before the cost is paid, so these run under a cap on memory and on processor time."""

import sys

import pytest

from tests.core.kb.costly import SMALL_FILES, capped
from tests.core.kb.saving import delimited, workbook

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory.")

READ = 'len(read_kb(data, "", "menu", limit=8 * 2**20).tables["menu"].rows)'
TOWN = """
from graphtalk.runtime.bundle import Bundle
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.schema import Schema
schema = Bundle.open("town").read_json("schema.json", Schema)
def linked(kb):
    return [value for unit in Catalog(schema, kb).linker.link("Amber Pot") for value in unit.links.values()]
"""
DESK = """
from graphtalk.kb.catalog import Catalog
def linked(kb):
    return [link.value for link in Catalog(kb).linker.link(["amber", "pot"])]
"""


@pytest.mark.parametrize("name", SMALL_FILES)
def test_a_small_file_that_stands_for_a_large_one_is_refused_cheaply(name):
    outcome = capped(READ, SMALL_FILES[name]())
    assert outcome.startswith("TooLargeError") or "longer than a spreadsheet's" in outcome


def test_the_service_hands_its_limit_to_the_reader():
    imports = "from graphtalk_service import limits\nfrom graphtalk_service.kbs.knowledge import _read_upload"
    upload = '_read_upload(data, "text/csv", None, {}, limits.SESSION_KB_BYTES)'
    assert capped(upload, SMALL_FILES["a million rows"](), imports).startswith("TooLargeError")


@pytest.mark.parametrize(("save", "rows"), [(delimited, 100_000), (lambda grid: workbook(menu=grid), 3000)])
def test_a_table_within_the_limit_is_read_under_the_same_caps(save, rows):
    grid = [["name", "food", "area"], *([f"Place {number}", "Thai", "north"] for number in range(rows))]
    assert capped(READ, save(grid)) == str(rows)


@pytest.mark.parametrize("engine", [TOWN, DESK], ids=["town", "desk"])
def test_long_cells_are_indexed_in_proportion_to_their_length(engine):
    """Three names of 16,000 words. At the square of their length, one would break both caps."""
    grid = [["name", "food", "area"], ["Amber Pot", "Thai", "north"]]
    for row in range(3):
        words = [f"w{row}{number:x}" for number in range(16_000)]
        grid.append([" ".join(words), ", ".join(words[:4000]), f"{row}{'a@' * 30_000}"])
    assert capped('linked(read_kb(data, "text/csv", "restaurant"))', delimited(grid), engine, 250) == "['Amber Pot']"
