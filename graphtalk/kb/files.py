"""Reads a knowledge base from a file, a folder or a request's body."""

import re
from collections.abc import Mapping
from pathlib import Path

from graphtalk.errors import InputError
from graphtalk.kb.budget import LEAST_ROW, Budget
from graphtalk.kb.cells import table_from_sheet, tidy
from graphtalk.kb.decoding import MAX_BYTES, decode, read_file, unpack
from graphtalk.kb.json_tables import json_tables
from graphtalk.kb.json_text import is_json
from graphtalk.kb.renames import rename_columns
from graphtalk.kb.sheets import Sheet, read_delimited
from graphtalk.kb.tables import KnowledgeBase, Table
from graphtalk.kb.triples import has_triples_header, is_triples, table_from_triples, triples_from_text
from graphtalk.kb.workbook import is_workbook, read_workbook

# A name or a media type only narrows what the content may be, since both are often wrong.
_BY_SUFFIX = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "delimited"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "workbook"),
    ".triples": "triples",
    ".txt": "any",
}
_BY_MEDIA_TYPE = {
    r".*/(x-)?(csv|tsv|(tab|comma)-separated-values)": "delimited",
    r".*json.*": "json",
    r".*spreadsheet.*": "workbook",
    r"|text/plain|application/(octet-stream|x-www-form-urlencoded|(x-)?gzip|vnd\.ms-excel.*)": "any",
}
_FORMATS = "CSV, TSV, xlsx, JSON, JSON Lines or `subject relation object` triples"
_DEFAULT_TAB = re.compile(r"(sheet|table|tabelle|feuil|feuille|hoja|foglio|blad|planilha|data|export) ?\d*", re.I)


def load_kb(path: str | Path, renames: Mapping[str, str] | None = None) -> KnowledgeBase:
    """Read a file, or the files directly in a folder. `renames` maps headers to new names."""
    path = Path(path)
    if not path.is_dir():
        return _read_one(read_file(path), Budget(str(path)), _format_of(path) or "any", _table_name(path), renames)
    tables: dict[str, Table] = {}
    origins: dict[str, Path] = {}
    notes: list[str] = []
    for file in sorted(path.iterdir()):
        if file.name.startswith((".", "~$")) or not file.is_file():  # "~$" is Excel's lock file
            continue
        form = _format_of(file)
        is_prose = re.match(r"readme|licen[cs]e", file.name, re.IGNORECASE)
        budget = Budget(str(file))
        found = _tables(read_file(file), budget, form, notes, in_folder=True) if form and not is_prose else {}
        if not found:
            notes.append(f"{file} holds no table, and was left out.")
        for key, table in found.items():
            name = key or _table_name(file)
            if (other := origins.setdefault(name.casefold(), file)) != file:
                raise InputError(f'{other} and {file} both hold a table named "{name}". Rename or remove one.')
            tables[name] = table
    if not tables:
        raise InputError(f"{path} holds no table. Put {_FORMATS} in it.")
    return _finish(tables, str(path), renames, notes)


def read_kb(
    data: bytes,
    content_type: str,
    table: str | None = None,
    renames: Mapping[str, str] | None = None,
    *,
    limit: int | None = None,
) -> KnowledgeBase:
    """Read a file's bytes. `table` names a lone table, which is otherwise named by its sheet or key, or "table".

    Reading stops with `TooLargeError` as soon as the file unpacks to more than `limit` bytes, or its tables do.
    """
    media_type = content_type.partition(";")[0].strip().lower()
    form = next((form for pattern, form in _BY_MEDIA_TYPE.items() if re.fullmatch(pattern, media_type)), None)
    if form is None:
        raise InputError(
            f'The Content-Type "{media_type[:100]}" is not one of a knowledge base. Send {_FORMATS} as the body '
            "itself, with a type such as text/csv or application/json."
        )
    kb = _read_one(data, Budget("The body", limit), form, "table", renames)
    if not (name := tidy(table or "")):
        return kb
    if len(kb.tables) > 1:
        raise InputError(f"The body holds several tables ({', '.join(kb.tables)}), so it takes no `table`. Omit it.")
    return KnowledgeBase(dict.fromkeys([name], *kb.tables.values()), kb.notes)


def _read_one(data: bytes, budget: Budget, form: str, name: str, renames: Mapping[str, str] | None) -> KnowledgeBase:
    source = budget.source
    notes: list[str] = []
    tables = _tables(data, budget, form, notes, in_folder=False)
    if not tables:
        raise InputError(
            f"{source} is empty or holds no table. A sheet needs a header and rows below it. JSON must be a list of "
            'objects, or name such lists, as in {"restaurant": [{"name": "…"}]}.'
        )
    return _finish({key or name: table for key, table in tables.items()}, source, renames, notes)


def _finish(
    tables: dict[str, Table], source: str, renames: Mapping[str, str] | None, notes: list[str]
) -> KnowledgeBase:
    if not any(table.rows for table in tables.values()):
        raise InputError(f"{source} has no rows. Put the column names on one line, and the rows below it.")
    return KnowledgeBase(rename_columns(tables, renames, source) if renames else tables, tuple(notes))


def _tables(data: bytes, budget: Budget, form: str, notes: list[str], *, in_folder: bool) -> dict[str | None, Table]:
    """Tables by name, or under None for one that takes its file's name."""
    source = budget.source
    data = unpack(data, source, min(budget.limit or MAX_BYTES, MAX_BYTES))
    if is_workbook(data) or (form == "workbook" and data):
        tables = _workbook_tables(data, budget, notes)
        unnamed = len(tables) == 1 and (in_folder or _DEFAULT_TAB.fullmatch(next(iter(tables))))
        return {None if unnamed else name: table for name, table in tables.items()}
    text = decode(data, source)
    if not text.strip():
        return {}
    budget.check(text.count("\n") * LEAST_ROW // 4)  # lines that turn out not to be rows take time too
    if form == "json" or is_json(text):
        return json_tables(text, source, budget)
    if form == "triples" or (is_triples(text) and (form == "any" or re.match(r"[^\n]*\sR_", text))):
        return {None: triples_from_text(text, source, budget)}
    sheet = read_delimited(text, source)
    return {None: _sheet_table(sheet, budget, notes)} if sheet else {}


def _workbook_tables(data: bytes, budget: Budget, notes: list[str]) -> dict[str, Table]:
    """Beside a real table, a sheet with one column or no rows is a cover, a note or the list behind a drop-down."""
    source = budget.source
    sheets = read_workbook(data, source, budget.limit, skip_hidden=True)
    tables = {tidy(sheet.name or ""): _sheet_table(sheet, budget, notes) for sheet in sheets}
    real = {name: table for name, table in tables.items() if table.rows and len(table.columns) > 1} or tables
    notes.extend(f'{source}, sheet "{name}" holds no table, and was left out.' for name in tables if name not in real)
    return real


def _sheet_table(sheet: Sheet, budget: Budget, notes: list[str]) -> Table:
    is_triples = has_triples_header(sheet)
    table = table_from_triples(sheet.lines, sheet.source, budget) if is_triples else table_from_sheet(sheet, budget)
    notes.extend(sheet.notes)
    return table


def _format_of(path: Path) -> str | None:
    return _BY_SUFFIX.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def _table_name(path: Path) -> str:
    stem = Path(re.sub(r"(?i)\.gz$", "", path.name)).stem
    return tidy(re.sub(r"(?i)_db$", "", stem)) or "table"
