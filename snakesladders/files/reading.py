"""From a path to a board, by whichever reader the contents call for."""

import json
import re
from os import PathLike
from pathlib import Path
from typing import Any

from .. import limits
from .._util.arguments import show
from ..board import Board
from ..board.constructors import from_fields
from ..errors import BoardError, SkippedInputWarning, warn
from . import saved_format
from .document import read_document
from .draft import Draft, located
from .parsers import form_of, parse
from .table import Table
from .text import split_rows
from .workbook import read_workbook

_FENCE = re.compile(r"^```\w*", re.MULTILINE)  # Around a block copied from Markdown.
_NOT_READ = {
    r"(?s)\s*<[?!A-Za-z].*(?:</|/>)": "XML or HTML; write each jump on a line, as in 'snake 17 4'",
    r"\xd0\xcf\x11": "an .xls or encrypted workbook; save it as plain .xlsx, or as .csv",
    r"PAR1": "Parquet; use Board.from_jumps(pandas.read_parquet(path))",
    r"[^\0]*\0": "neither text nor an .xlsx workbook; save it as .csv or .xlsx",
}


def read_board(path: str | PathLike[str], *, sheet: str | None = None, **fields: Any) -> Board:
    r"""Read a board from a saved file, a table, an ``.xlsx`` workbook, JSON, YAML or TOML.

    Every line, cell and key is understood, refused, or named in a `SkippedInputWarning`. A table
    has a jump to a row, with or without a header such as ``start,end`` or ``kind,head,tail``.

    Parameters
    ----------
    path : str or Path
        YAML needs the suffix ``.yaml`` or ``.yml``, and TOML ``.toml``.
    sheet : str, optional
        The one sheet of a workbook to read.
    **fields
        Any of `Board`'s arguments. They supply what the file leaves out, and overrule what it
        states. With no size from either, the board has 100 squares.

    Returns
    -------
    Board

    Raises
    ------
    BoardError
        For anything faulty or ambiguous, naming the file, the place and the cure.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "board.csv")
    ...     _ = path.write_text("From;To\n3;22\n17;4\n")
    ...     sl.read_board(path, size=30, overshoot="exact")
    Board(size=30, 1 ladder, 1 snake, overshoot='exact')
    """
    file, draft = Path(path).expanduser(), Draft()
    with located(name := repr(file.as_posix())[1:-1]):
        board = from_fields(Board, _stated_fields(file, sheet, fields, draft), fields)
    if draft.skipped:
        warn(
            f"{name}: skipped {', '.join(draft.skipped)}. State a setting as in 'size: 64', "
            "'die: 2d6' or 'overshoot: exact', and a jump as in 'snake 17 4'. To drop this "
            "warning, begin such a line with #, or move such a key under 'notes'",
            SkippedInputWarning,
        )
    return board


def _stated_fields(
    file: Path, sheet: str | None, given: dict[str, Any], draft: Draft
) -> dict[str, Any]:
    if (contents := _contents(file)).startswith(b"PK\x03\x04"):
        read_workbook(contents, draft, sheet)
        return draft.finish(given)
    text = _decoded(contents)
    if sheet is not None:
        raise BoardError(f"sheet is {show(sheet)}, but this is not a workbook; leave it out")
    if (form := form_of(text, file.suffix.lower())) != "JSON":
        limits.TABLE_CHARACTERS.check(len(text), f"this {form}", "use JSON, or Board.from_jumps")
    if form == "table":
        Table(split_rows(text), draft).read()
    elif saved_format.is_saved(document := parse(text, form)):
        return saved_format.decode(document)
    else:
        read_document(document, draft)
    return draft.finish(given)


def _contents(path: Path) -> bytes:
    limits.FILE_BYTES.check(path.stat().st_size, "this file", "check that it is a board")
    contents = bytearray()
    with path.open("rb") as file:
        while more := file.read(2**16):  # A pipe has no size until it is read.
            contents += more
            limits.FILE_BYTES.check(len(contents), "this file", "check that it is a board")
    return bytes(contents)


def _decoded(contents: bytes) -> str:
    from bs4 import UnicodeDammit

    # As user_encodings these come after a byte order mark, which big-endian text depends on.
    encodings = [json.detect_encoding(contents), "cp1252", "latin-1"]
    text = UnicodeDammit(contents or b" ", user_encodings=encodings).unicode_markup or ""
    for pattern, form in _NOT_READ.items():
        if re.match(pattern, text):
            raise BoardError(f"this is {form}")
    return _FENCE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
