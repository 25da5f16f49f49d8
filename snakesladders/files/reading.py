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
from ..errors import BoardError
from . import saved_format
from .document import parse_json, read_document
from .draft import Draft, located
from .table import read_table
from .text import split_rows
from .workbook import read_workbook

_ZIP = b"PK\x03\x04"
# JSON under a comment is faulty JSON, not a table. [Ladders] is a table's heading.
_JSON = re.compile(r"(?:\s*(?:#|//|/\*).*\n)*\s*(?:\{|\[(?![A-Za-z]))")
_FENCE = re.compile(r"^```\w*", re.MULTILINE)  # Around a block copied from Markdown.


def read_board(path: str | PathLike[str], *, sheet: str | None = None, **fields: Any) -> Board:
    r"""Read a board from a saved file, a table, an ``.xlsx`` workbook, or JSON of your own.

    The contents decide the form, whatever the extension. A table has a jump to a row, with or
    without a header such as ``start,end``, ``bottom,top`` or ``kind,head,tail``.

    Parameters
    ----------
    path : str or Path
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
    file = Path(path).expanduser()
    with located(str(file)):
        return from_fields(
            Board, _stated_fields(_contents(file), fields.get("size"), sheet), fields
        )


def _contents(path: Path) -> bytes:
    limit = limits.FILE_BYTES
    limit.check(path.stat().st_size, "this file", "check that it is a board")
    with path.open("rb") as file:
        contents = file.read(limit.most + 1)  # A pipe has no size until it is read.
    limit.check(len(contents), "this file", "check that it is a board")
    return contents


def _stated_fields(contents: bytes, size: Any, sheet: str | None) -> dict[str, Any]:
    draft = Draft()
    if contents.startswith(_ZIP):
        read_workbook(contents, draft, sheet)
    elif sheet is not None:
        raise BoardError(f"sheet is {show(sheet)}, but this is not a workbook; leave it out")
    elif _JSON.match(text := _decoded(contents)):
        document = parse_json(text)
        if saved_format.is_saved(document):
            return saved_format.decode(document)
        read_document(document, draft)
    else:
        read_table(split_rows(text), draft)
    return draft.finish(size)


def _decoded(contents: bytes) -> str:
    # Every word that matters is ASCII, so an accent in an old code page may safely be lost.
    text = contents.decode(json.detect_encoding(contents), errors="replace")
    if "\0" in text:
        raise BoardError("this is neither text nor an .xlsx workbook; save it as .csv or .xlsx")
    return _FENCE.sub("", text)
