"""Text cut into rows, at whichever separator it uses."""

import csv
import re
from collections.abc import Iterator
from itertools import filterfalse, islice

from ..errors import BoardError
from .headers import Header
from .rows import TWO_SQUARES, Row
from .words import is_numeric

_SEPARATORS = "\t;,| "  # A tie goes to the first: in 3,0;22,0 the commas are decimal.
# These marks also cut dates and times, so they are separators only where a line is just 3-22.
_JOINED = re.compile(r"\s*\d+([-\N{EN DASH}:])\d+\s*")
_SAMPLE = 200
# #N/A and #REF! are a spreadsheet's faults. A quoted "#1" is a cell, if numbers follow it,
# and so is the one in "Ladder #1,3,22".
COMMENT = re.compile(r'\s*(?:"(?=(?:[^"]|"")*+"\D*$))?(?:#(?!N/A|[A-Z/0]+[!?])|//)')
_TRAILING_COMMENT = re.compile(
    r'^(?!\D*\s#\d+\W+\d+\W+\d)((?:[^"]|"[^"]*")*?)\s(?:#(?![,;|\t])|//).*'
)
_MAY_BE_A_CELL = re.compile(r"^#(?=\w+\W+\d+\W+\d|[0-9a-fA-F]{6})")
_AS_SPACE = re.compile(r"\s|-?->|=>|→|=|:(?=\s)|(?<=[^\W\d]):")


def split_rows(text: str) -> list[Row]:
    """The rows of a delimited table, comments among them."""
    lines = [line + "\n" for line in text.split("\n")]
    unmarked = (_MAY_BE_A_CELL.sub("x", line) for line in lines if not line.isspace())
    sample = list(islice(filterfalse(COMMENT.match, unmarked), _SAMPLE))
    joiners = sorted({match[1] for match in map(_JOINED.fullmatch, sample) if match})
    separator = max([*_SEPARATORS, *joiners], key=lambda separator: _fit(sample, separator))
    return list(_rows(lines, separator))


def _fit(lines: list[str], separator: str) -> tuple[int, ...]:
    """How much of a table `separator` makes: jumps, a header, digits in numbers, other entries."""
    rows = [_row("", _spaced(_uncommented(line), separator), separator) for line in lines]
    jumps = [row for row in rows if row.numbers >= 2]
    numbers = "".join(cell for row in jumps for cell in row.cells.values() if is_numeric(cell))
    has_header = any(Header(row.cells).pairs for row in rows)
    others = sum(bool(row.numbers and row.entries()) for row in rows)
    return len(jumps), has_header, sum(map(str.isdigit, numbers)), others


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    # Comments are kept from the parser, which would take a quote in one as opening a cell.
    bare = list(map(_uncommented, lines))
    prepared = (_spaced(line, separator) for line in bare)
    reader, at = csv.reader(prepared, delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            row = Row.of(place := f"line {at + 1}", cells, separator)
            if any(TWO_SQUARES.search(cell.partition("\n")[2]) for cell in cells):
                raise csv.Error("a quote opens here and takes in the jumps below")
            if not bare[at]:
                row = _comment(place, lines[at], separator)
            elif row.is_spaced:
                row = row._replace(text=bare[at].replace('"', "").strip())
            if bare[at] != lines[at]:
                row = row._replace(uncut=_row(place, lines[at], separator).cells)
            yield row
            at = reader.line_num
    except csv.Error as error:
        raise BoardError(f"line {at + 1}: {error}; close any open quote") from None


def _uncommented(line: str) -> str:
    return "" if COMMENT.match(line) else _TRAILING_COMMENT.sub(r"\1", line)


def _spaced(line: str, separator: str) -> str:
    return _AS_SPACE.sub(" ", line).strip() + "\n" if separator == " " else line


def _row(place: str, line: str, separator: str) -> Row:
    """A line on its own, cut with no regard for quotes."""
    cells = line.split() if separator == " " else line.split(separator)
    return Row.of(place, (cell.strip().strip('"') for cell in cells), separator)


def _comment(place: str, line: str, separator: str) -> Row:
    """A comment's words. They may be a header, whose separator need not be the table's."""
    text = _TRAILING_COMMENT.sub(r"\1", COMMENT.sub("", line, count=1))
    wordings = text, text.partition(":")[2]  # As in "columns: to, from".
    rows = [_row(place, one, each) for one in wordings for each in separator + _SEPARATORS]
    headers = (row for row in rows if (it := Header(row.cells)).pairs and {*row.cells} <= it.known)
    return next(headers, rows[0])._replace(is_comment=True)
