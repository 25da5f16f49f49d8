"""The sheets of an .xlsx workbook, each read as a table."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from .. import limits
from .._util.arguments import show
from ..errors import BoardError
from .draft import Draft
from .rows import Row
from .table import read_table
from .text import COMMENT
from .words import kind_of


def read_workbook(contents: bytes, draft: Draft, only: str | None) -> None:
    """Take down `only` one sheet, or all. Jumps may be on several if each is named for a kind."""
    with_jumps, sheets = [], _sheets(contents, only)
    for title, rows in sheets.items():
        before = len(draft.jumps)
        try:
            read_table(rows, draft, kind_of(title))
        except BoardError as error:
            if len(sheets) == 1:
                raise
            raise type(error)(f"{error}. If the board is on another sheet, pass sheet=") from None
        if len(draft.jumps) > before:
            with_jumps.append(title)
    if len(with_jumps) > 1 and not all(map(kind_of, with_jumps)):
        raise BoardError(
            f"sheets {', '.join(map(repr, with_jumps))} all hold jumps, and may be different "
            "boards; pass sheet=, or name them Ladders and Snakes"
        )


def _sheets(contents: bytes, only: str | None) -> dict[str, list[Row]]:
    try:
        with zipfile.ZipFile(io.BytesIO(contents)) as archive:
            unzipped = sum(member.file_size for member in archive.infolist())
        limits.UNZIPPED_BYTES.check(unzipped, "this workbook", "save the board's sheet as .csv")
        with warnings.catch_warnings():
            # They tell of styles and extensions that would be lost on saving.
            warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
            with _open(contents, True) as values, _open(contents, False) as formulas:
                sheets = zip(values.worksheets, formulas.worksheets, strict=True)
                if only not in (None, *values.sheetnames):
                    raise BoardError(
                        f"there is no sheet {show(only)}; use one of {values.sheetnames}"
                    )
                wanted = (pair for pair in sheets if only in (None, pair[0].title))
                return {sheet.title: list(_rows(sheet, typed)) for sheet, typed in wanted}
    except (BoardError, ImportError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook fails in a dozen ways.
        raise BoardError(
            f"this is not a sound .xlsx workbook ({error}); save it again as .xlsx or .csv"
        ) from error


def _open(contents: bytes, computed: bool) -> closing[Any]:
    try:
        import openpyxl
    except ImportError as error:
        raise ImportError(
            "reading an .xlsx workbook needs openpyxl: pip install openpyxl, or save it as .csv"
        ) from error
    return closing(openpyxl.load_workbook(io.BytesIO(contents), read_only=True, data_only=computed))


def _rows(values: Any, formulas: Any) -> Iterator[Row]:
    for sheet in values, formulas:
        sheet.reset_dimensions()  # Some programs record too small an extent.
    for count, cells in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        place = f"sheet {values.title!r}, row {count}"
        row = Row.of(place, (_text(place, *cell) for cell in zip(*cells, strict=True)))
        if row.cells:
            yield row._replace(is_comment=bool(COMMENT.match(row.text)))


def _text(place: str, cell: Any, typed: Any) -> str:
    if cell.value is None and typed.data_type == "f" and cell.data_type != "str":
        raise BoardError(
            f"{place}: the formula in {typed.coordinate} has no saved result; "
            "open the workbook in a spreadsheet program, and save it"
        )
    return "" if cell.value is None else str(cell.value)
