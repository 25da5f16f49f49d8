"""`read_board`: from a file to a board, by whichever reader the file calls for."""

import re
from collections.abc import Iterable
from json import detect_encoding
from os import PathLike
from pathlib import Path
from typing import IO, Any

from .. import limits
from .._util.arguments import listed, show
from ..board import Board
from ..board.constructors import from_fields, refuse_dropping
from ..errors import BoardError, SkippedInputWarning, warn
from . import saved_format
from .document import form_of, parse, read_document
from .draft import Draft, located
from .rows import split_rows
from .table import Table
from .workbook import read_workbook

_FENCE = re.compile(r"```\w* *$", re.MULTILINE)  # Around a block copied from Markdown.
# Excel's plain "CSV" is Windows-1252. Decoding it as UTF-8 leaves a surrogate for each dash or
# accent, which this table turns back.
_CHARACTERS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
# No-break spaces and invisible marks come with text that is copied from a web page.
_CHARACTERS |= {0xA0: " ", 0xDCA0: " ", 0x200B: "", 0xFEFF: ""}
_NOT_READ = {
    r"(?s)\s*<[?!A-Za-z].*(?:</|/>)": "XML or HTML; write each jump on a line, as in 'snake 17 4'",
    r"\xd0\xcf\x11": "an .xls or encrypted workbook; save it as plain .xlsx, or as .csv",
    r"PAR1": "Parquet; use Board.from_jumps(pandas.read_parquet(path))",
    r"[^\0]*+\0": "neither text nor a workbook, as it has a NUL byte; save it as .csv or .xlsx",
}


def read_board(
    path: str | PathLike[str] | IO[str] | IO[bytes],
    *,
    sheet: str | None = None,
    ignore: str | Iterable[str] = (),
    suffix: str | None = None,
    **fields: Any,
) -> Board:
    r"""Read a board from a saved file, a table, an ``.xlsx`` workbook, JSON, YAML or TOML.

    A table has a jump to a row, with or without a header such as ``start,end``. Whatever could
    change the game is read or refused, and never skipped unless you list it in `ignore`.

    Parameters
    ----------
    path : str, Path or open file
        An open file, a ``StringIO`` or a ``BytesIO`` is read from where it stands, and left open.
    sheet : str, optional
        The one sheet of a workbook to read.
    ignore : list of str
        Settings, keys and unknown columns to skip, by name, and lines to skip, by their text.
    suffix : str, optional
        Stands in for the file's own. YAML needs ``".yaml"`` or ``".yml"``, and TOML ``".toml"``.
    **fields
        Any of `Board`'s arguments. They supply what the file leaves out, and overrule what it
        states, but ``squares`` and ``rules`` may not drop its own. With no size from either, the
        file's highest square must be from 91 to 100, and the board then has 100.

    Returns
    -------
    Board

    Raises
    ------
    BoardError
        For anything faulty, unknown or ambiguous, naming the file, the place and the cure.

    Examples
    --------
    >>> from io import StringIO
    >>> sl.read_board(StringIO("From;To\n3;22\n17;4\n"), size=30, overshoot="exact")
    Board(size=30, 1 ladder, 1 snake, overshoot='exact')
    """
    names = listed(() if ignore is None else ignore, name="ignore", any_order=True)
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"ignore is {show(ignore)}; give names, or the text of lines, in a list")
    draft, file_name = Draft(fields, names), _name_of(path)
    shown = repr(file_name)[1:-1]  # With any control characters escaped.
    with located(shown):
        try:
            stated = _stated_fields(_contents(path), suffix or Path(file_name).suffix, sheet, draft)
        except UnicodeDecodeError as error:
            cure = "open it with mode 'rb', or save it again as UTF-8"
            raise BoardError(f"this is not {error.encoding} text; {cure}") from None
        except RecursionError:
            raise BoardError("this is nested too deeply to be a board; flatten it") from None
        refuse_dropping(stated, fields, "sl.read_board(path)")
        board = from_fields(Board, stated, fields)
    if draft.empty_rows:
        places = "; ".join(draft.empty_rows[:10])
        warn(f"{shown}: skipped rows with a number but no jump ({places})", SkippedInputWarning)
    return board


def _name_of(source: Any) -> str:
    """What messages call a path or an open file."""
    if hasattr(source, "read"):
        name = getattr(source, "name", None)
        return name if isinstance(name, str) else type(source).__name__
    if not isinstance(source, str | PathLike) or "\n" in str(source):
        raise TypeError(
            f"{show(source)} is not a path or an open file; pass a file's text as "
            "io.StringIO(text), or a mapping or a frame to Board.from_jumps"
        )
    return Path(source).as_posix()


def _contents(source: Any) -> str | bytes:
    """All that a path or an open file holds, if that is within the limit."""
    if not hasattr(source, "read"):
        path = Path(source).expanduser()
        limits.FILE_BYTES.check(path.stat().st_size, "this file", "check that it is a board")
        with path.open("rb") as file:
            return _contents(file)
    pieces, length = [], 0
    while piece := source.read(2**16):  # A stream has no size until it is read.
        pieces.append(piece)
        length += len(piece)
        limits.FILE_BYTES.check(length, "this file", "check that it is a board")
    if not pieces:
        raise BoardError("this is empty, or is an open file at its end, which needs seek(0)")
    return "".join(pieces) if isinstance(pieces[0], str) else b"".join(pieces)


def _stated_fields(
    contents: str | bytes, suffix: str, sheet: str | None, draft: Draft
) -> dict[str, Any]:
    """The `Board` fields that a file states, found by the reader for its form."""
    if isinstance(contents, bytes) and contents.startswith(b"PK\x03\x04"):
        read_workbook(contents, draft, sheet)
        return draft.finish()
    text = _as_text(contents)
    if sheet is not None:
        raise BoardError(f"sheet is {show(sheet)}, but this is not a workbook; leave it out")
    # to_json writes JSON whatever the file is called.
    form = "JSON" if saved_format.OPENING.match(text) else form_of(text, suffix)
    if form != "JSON":
        limits.TABLE_CHARACTERS.check(len(text), f"this {form}", "use JSON, or Board.from_jumps")
    if form == "table":
        Table(list(split_rows(text)), draft).read()
        return draft.finish()
    if saved_format.is_saved(document := parse(text, form)):
        if any(map(draft.ignores, saved_format.NAMES)):
            raise BoardError("a saved board is read whole; overrule it with keywords, not ignore=")
        return saved_format.decode(document)
    read_document(document, draft)
    return draft.finish()


def _as_text(contents: str | bytes) -> str:
    """The text with plain spaces and line ends, unless it is in a form that is not read."""
    if isinstance(contents, bytes):
        contents = contents.decode(detect_encoding(contents), "surrogateescape")
    text = contents.translate(_CHARACTERS)
    for pattern, form in _NOT_READ.items():
        if re.match(pattern, text):
            raise BoardError(f"this is {form}")
    return _FENCE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
