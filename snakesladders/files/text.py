"""Text cut into rows, at whichever separator it uses."""

import csv
import io
import re
from collections.abc import Iterator

from .. import limits
from ..errors import BoardError
from .columns import Header
from .rows import TWO_SQUARES, Row
from .words import is_numeric

_SEPARATORS = "\t;,| "  # A tie goes to the first: in 3,0;22,0 the commas are decimal.
# These marks also cut dates and times, so they are separators only where a line is just 3-22.
_JOINED = re.compile(r"\s*\d+([-\N{EN DASH}:])\d+\s*")
_SAMPLE = 200
# A spreadsheet's #N/A and #REF! are faults, not comments.
COMMENT = re.compile(r'\s*"?(?:#(?!N/A|[A-Z/0]+[!?])|//)')
_TRAILING_COMMENT = re.compile(r'^([^"]*?)\s(?:#(?![,;|\t])|//).*')
_AS_SPACE = re.compile(r"\s|-?->|=>|→|=|:(?=\s)|(?<=[^\W\d]):")


def split_rows(text: str) -> list[Row]:
    """The rows of a delimited table, comments among them."""
    limits.TABLE_CHARACTERS.check(
        len(text), "this table", "load it with pandas, for Board.from_jumps"
    )
    lines = io.StringIO(text, newline=None).readlines()
    sample = [line for line in lines if not line.isspace() and not COMMENT.match(line)][:_SAMPLE]
    joiners = sorted({match[1] for match in map(_JOINED.fullmatch, sample) if match})
    separator = max([*_SEPARATORS, *joiners], key=lambda separator: _fit(sample, separator))
    return list(_rows(lines, separator))


def _fit(lines: list[str], separator: str) -> tuple[int, bool, int]:
    """How much of a table `separator` makes: its jumps, then a header, then digits in numbers."""
    rows = [_row("", _prepared(line, separator), separator) for line in lines]
    jumps = [row for row in rows if row.numbers >= 2]
    digits = sum(sum(map(str.isdigit, "".join(filter(is_numeric, row.values)))) for row in jumps)
    return len(jumps), any(Header.of(row.cells) for row in rows), digits


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    # Comments are kept from the parser, which would take a quote in one as opening a cell.
    comments = {at: line for at, line in enumerate(lines) if COMMENT.match(line)}
    bare = ("" if at in comments else _prepared(line, separator) for at, line in enumerate(lines))
    reader, at = csv.reader(bare, delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            place = f"line {at + 1}"
            if at in comments:
                yield _comment(place, comments[at], separator)
            else:
                _check_quotes(place, cells)
                yield Row.of(place, cells, False, separator == " ")
            at = reader.line_num
    except csv.Error as error:
        raise BoardError(f"line {at + 1}: {error}; close any open quote") from None


def _prepared(line: str, separator: str) -> str:
    if "#" in line or "//" in line:
        line = _TRAILING_COMMENT.sub(r"\1", line)
    return _AS_SPACE.sub(" ", line).strip() + "\n" if separator == " " else line


def _row(place: str, line: str, separator: str, is_comment: bool = False) -> Row:
    """A line on its own, cut roughly."""
    cells = line.split() if separator == " " else line.split(separator)
    return Row.of(place, (cell.strip().strip('"') for cell in cells), is_comment, separator == " ")


def _comment(place: str, line: str, separator: str) -> Row:
    """A comment's words. They may be a header, whose separator need not be the table's."""
    text = COMMENT.sub("", line, count=1)
    wordings = text, text.partition(":")[2]  # As in "columns: to, from".
    rows = [_row(place, one, each, True) for one in wordings for each in separator + _SEPARATORS]
    return next((row for row in rows if _is_all_header(row)), rows[0])


def _is_all_header(row: Row) -> bool:
    header = Header.of(row.cells)
    return header is not None and not header.unknown(row.cells)


def _check_quotes(place: str, cells: list[str]) -> None:
    if any(TWO_SQUARES.search(cell.partition("\n")[2]) for cell in cells if "\n" in cell):
        raise BoardError(f"{place}: a quote opens here and takes in the jumps below; close it")
