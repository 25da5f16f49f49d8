"""The sheets of an .xlsx workbook, each read as a table."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .. import limits
from .._util.arguments import show
from ..errors import BoardError
from .draft import Draft
from .rows import COMMENT, Row
from .table import Table
from .vocabulary import UNCOMPUTED, kind_of

_Merged = dict[int, list[tuple[int, int]]]
"""The column and last row of each merged cell, listed under its first row."""
_MERGED_CELL = re.compile(rb"mergeCell ref=.([A-Z]+)(\d+):[A-Z]+(\d+)")


def read_workbook(contents: bytes, draft: Draft, only: str | None) -> None:
    """Read every sheet, or `only` one. Jumps may be on several if each is named for a kind."""
    with_jumps, sheets = [], _sheets(contents, only)
    for title, rows in sheets.items():
        before = len(draft.jumps)
        try:
            Table(rows, draft, kind_of(title)).read()
            draft.check_all_known()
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
    """The rows of each sheet. openpyxl gives either results or formulas, so it opens both."""
    try:
        needs_calculation = _needs_calculation(contents)
        with warnings.catch_warnings():
            # These are about styles and extensions that would be lost on saving.
            warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
            values, formulas = _open(contents, computed=True), _open(contents, computed=False)
            titles = values.wb.sheetnames
            if only is not None and only not in titles:
                raise BoardError(f"there is no sheet {show(only)}; use one of {titles}")
            # A streamed sheet does not list its merged cells, so they are found in its XML.
            paths = {sheet.name: link.target for sheet, link in values.parser.find_sheets()}
            sheets = {}
            for sheet in values.wb.worksheets:
                if only in (None, sheet.title):
                    merged = _merged_down(values.archive.read(paths[sheet.title]))
                    rows = _rows(sheet, formulas.wb[sheet.title], merged, needs_calculation)
                    sheets[sheet.title] = list(rows)
            return sheets
    except (BoardError, ImportError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook fails in a dozen ways.
        raise BoardError(
            f"this is not a sound .xlsx workbook ({error}); save it again as .xlsx or .csv"
        ) from error


def _needs_calculation(contents: bytes) -> bool:
    """Whether the formulas are still to be computed. This also refuses other kinds of zip file."""
    with zipfile.ZipFile(io.BytesIO(contents)) as archive:
        unzipped = sum(member.file_size for member in archive.infolist())
        limits.UNZIPPED_BYTES.check(unzipped, "this workbook", "save the board's sheet as .csv")
        names = archive.namelist()
        book = archive.read("xl/workbook.xml") if "xl/workbook.xml" in names else b""
    if "content.xml" in names or b"purl.oclc.org/ooxml" in book:
        form = "a Strict OOXML workbook" if book else "an OpenDocument file"
        raise BoardError(f"this is {form}; save it again as .xlsx (Excel Workbook) or .csv")
    # openpyxl reports this flag as set wherever it is absent.
    return bool(re.search(rb'fullCalcOnLoad="(?:1|true)"', book))


def _open(contents: bytes, computed: bool) -> Any:
    """The reader behind ``load_workbook``, whose ``wb`` streams each sheet to save memory."""
    try:
        from openpyxl.reader.excel import ExcelReader
    except ImportError as error:
        raise ImportError(
            "reading an .xlsx workbook needs openpyxl: pip install openpyxl, or save it as .csv"
        ) from error
    reader = ExcelReader(io.BytesIO(contents), read_only=True, data_only=computed)
    reader.read()
    return reader


def _rows(values: Any, formulas: Any, merged: _Merged, needs_calculation: bool) -> Iterator[Row]:
    """A sheet's filled rows, with a merged cell's text repeated in each row that it covers."""
    for sheet in values, formulas:
        sheet.reset_dimensions()  # Some programs record too small an extent.
    carried: dict[int, tuple[int, str]] = {}  # By column: a merged cell's last row, and its text.
    for count, cells in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        texts = dict(
            enumerate(_text(*cell, needs_calculation) for cell in zip(*cells, strict=True))
        )
        carried |= {at: (last, texts.get(at, "")) for at, last in merged.get(count, ())}
        if any(texts.values()):
            texts |= {at: text for at, (last, text) in carried.items() if count <= last}
            place = f"sheet {values.title!r}, row {count}"
            row = Row.of(place, (texts.get(at, "") for at in range(max(texts) + 1)), "\t")
            yield row._replace(is_comment=bool(COMMENT.match(row.text)))


def _merged_down(xml: bytes) -> _Merged:
    from openpyxl.utils import column_index_from_string

    merged = defaultdict(list)
    for column, first, last in _MERGED_CELL.findall(xml):
        merged[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
    return merged


def _text(cell: Any, typed: Any, needs_calculation: bool) -> str:
    """A cell's value as text. `typed` is the same cell, with any formula in place of its result."""
    has_no_result = cell.value is None and cell.data_type != "str"
    # XlsxWriter stores 0 for a result, and asks for the workbook to be calculated on opening.
    if typed.data_type == "f" and (has_no_result or (needs_calculation and cell.value == 0)):
        return f"{UNCOMPUTED}{typed.coordinate}"
    return "" if cell.value is None else str(cell.value)
