import contextlib
import json

from hypothesis import given
from hypothesis import strategies as st

from graphtalk.errors import InputError
from graphtalk.kb import read_kb
from tests.core.kb.saving import SEEDED, delimited, habits, laid_out, workbook

HEADER = ["Name", "Price Range", "phone", "Straße"]
words = st.sampled_from(["Café", "O'Neil", "a,b", "c;d", "e|f", '"Le', 'Coq"', "€9", "0163", "Zoë’s", "&", "7"])
cells = st.lists(words, min_size=1, max_size=3).map(" ".join)
rows = st.lists(st.tuples(cells, cells, cells | st.just(""), cells | st.just("")), min_size=1, max_size=6)


def records(rows):
    return [{column: cell for column, cell in zip(HEADER, row, strict=True) if cell} for row in rows]


@SEEDED
@given(rows, habits)
def test_a_delimited_file_gives_its_rows_however_it_was_saved(rows, habits):
    table = read_kb(delimited([HEADER, *rows], **habits), "text/csv").tables["table"]
    assert (table.columns, table.rows) == (HEADER, records(rows))


@SEEDED
@given(rows, habits)
def test_every_format_gives_one_version(rows, habits):
    files = [
        workbook(Sheet1=laid_out([HEADER, *rows], **habits)),
        json.dumps(records(rows), indent=1).encode(habits["encoding"]),
        "\r\n".join(json.dumps(record, ensure_ascii=False) for record in records(rows)).encode(habits["encoding"]),
    ]
    assert {read_kb(file, "").version for file in files} == {read_kb(delimited([HEADER, *rows]), "text/csv").version}


@SEEDED
@given(
    st.sampled_from(
        [delimited([HEADER, HEADER[::-1]]), b'{"t": [{"a": 1, "b": {"c": [2]}}]}', b"1 a R_b c\n1 a R_d e"]
    ),
    st.integers(0, 50),
    st.integers(0, 50),
    st.binary(max_size=4) | st.text('",;\t\n{}[]:\\', max_size=4).map(str.encode),
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(file, start, length, noise):
    with contextlib.suppress(InputError):
        kb = read_kb(file[:start] + noise + file[start + length :], "")
        assert all(row and row.keys() <= set(table.columns) for table in kb.tables.values() for row in table.rows)
        assert len(kb.version) == 12
