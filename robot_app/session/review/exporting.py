"""A log's tables as CSV files."""

import codecs
import csv
import io
from pathlib import Path
from typing import Any

from config.errors import InputError
from robot_app.outputs import Kind, prepare_output, write_output
from robot_app.session.review.tables import COLUMNS, Row, open_log

_FORMULA_SIGNS = ("=", "+", "-", "@")


def export(log: Path, folder: Path) -> dict[Path, int]:
    """Writes every table or, if one would replace a file of the user's, none. Gives each file's rows."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: not a folder; --out names the folder for the tables")
    tables = open_log(log)
    files = {name: (folder / f"{name}.csv", _kind(name)) for name in tables}
    for path, kind in files.values():
        prepare_output(path, kind, [log])
    for name, (path, kind) in files.items():
        write_output(path, kind, _as_csv(name, tables[name]))
    return {path: len(tables[name]) for name, (path, _) in files.items()}


def _kind(name: str) -> Kind:
    def matches(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(len(header := _as_csv(name, []))) == header

    return Kind(f"table of {name}", matches)


def _as_csv(name: str, rows: list[Row]) -> bytes:
    """The byte order mark tells Excel that it is UTF-8. All text is quoted, so no separator splits it."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS[name])
    writer.writerows([_defused(row[column]) for column in COLUMNS[name]] for row in rows)
    return codecs.BOM_UTF8 + text.getvalue().replace("\0", "\ufffd").encode(errors="replace")


def _defused(value: Any) -> Any:
    """A spreadsheet would run text that begins like a formula, quoted or not."""
    is_dangerous = isinstance(value, str) and value.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{value}" if is_dangerous else value
