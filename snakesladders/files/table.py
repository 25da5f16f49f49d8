"""Rows read as a board: titles, settings, headings and headers, with blocks of jumps under them."""

import re

from .._util.arguments import show
from ..errors import BoardError, warn
from .draft import Draft, located
from .headers import Header, read_unnamed
from .rows import TWO_SQUARES, Row
from .settings import NO_BEARING, RULES, SETTINGS, setting_named
from .words import LABELS, PROSE, is_numeric, kind_of, number

_STAND_IN_NAMES = re.compile(r"0\W+1|(v|x|column ?)1\W+\1[2]", re.I)  # From pandas, R and Excel.
_IN_WORDS = {"overshoot", *RULES.values()} - {"shields"}  # Settings that need no number.
_COLOUR = re.compile(r"#(?!\d+$)[0-9a-f]{3}|#[0-9a-f]{6,8}", re.I)


class Table:
    """Reads rows into a draft. They wait in a block until it is known what ends it."""

    def __init__(self, rows: list[Row], draft: Draft, kind: str | None = None) -> None:
        self.rows, self.draft, self.kind = [row for row in rows if row.cells], draft, kind
        self.header: Header | None = None
        self.banner: dict[int, str] = {}
        self.block: list[Row] = []
        self.has_begun = self.last_had_kind = False
        self.are_all_marked = all(row.is_comment for row in rows if row.numbers > 1)

    def read(self) -> None:
        """Record the whole table."""
        for row in map(self._with_hash_as_text, self.rows):
            if self.header and not row.is_comment and self.header.fits(row.cells):
                self.block.append(row)
            elif header := self._as_header(row):
                self._end_block("header")
                self.header, self.banner, self.draft.lists_jumps = header, {}, True
            elif (heading := row.heading())[0]:
                self._end_block("heading")
                self._take_heading(row, *heading)
            elif not (row.is_comment or self._take_setting(row)):
                self.block.append(row)
        self._end_block(None)

    def _with_hash_as_text(self, row: Row) -> Row:
        """Take # as text in a column of notes, as in ``#ff0000,3,22``, or warn if in doubt."""
        at, marked = next((item for item in row.uncut.items() if "#" in item[1]), (-1, ""))
        if not self.header or at not in self.header.notes:
            return row
        is_doubtful = row.is_comment and not self.are_all_marked
        if (self.header.fits(row.uncut) and not is_doubtful) or _COLOUR.fullmatch(marked):
            return row.with_cells(row.uncut)._replace(is_comment=False)
        if row.is_comment and row.numbers and re.match(r"#\S", marked):
            self.draft.skip(row.place, f"#{row.text}")
        return row

    def _as_header(self, row: Row) -> Header | None:
        if not (self.header or self.block) and _STAND_IN_NAMES.fullmatch(row.text):
            return Header(dict(zip(row.cells, ("start", "end"), strict=False)))
        if row.numbers or not (header := Header(row.cells, self.banner)).pairs:
            return None
        unknown = len(row.cells.keys() - header.known)  # A sentence may have "from" and "to" in it.
        return None if (row.is_comment and unknown) or (row.is_spaced and unknown > 1) else header

    def _take_heading(self, row: Row, kinds: dict[int, str], count: int | None) -> None:
        self.kind, self.banner = (None, kinds) if len(kinds) > 1 else (kinds[min(kinds)], {})
        if count is not None:
            # Two counts with no jumps between them are totals, and head nothing.
            is_total = not self.has_begun and any(n and kind for _, n, kind, _ in self.draft.counts)
            self.draft.counts.append((row.place, count, self.kind, len(self.draft.jumps)))
            self.kind = None if is_total else self.kind

    def _take_setting(self, row: Row) -> bool:
        name, value = row.named()
        setting = setting_named(name, value)
        # "Start,Goal" and "Goal: have fun" state no number.
        if setting and (setting in _IN_WORDS or re.match(r"[-dD]?\d|fastest|to_win", value)):
            with located(row.place):
                self.draft.state(setting, value)
            return True
        is_row_name = self.header and row.numbers and min(row.cells) in self.header.notes
        may_be_a_jump = is_row_name or row.numbers > 1 or TWO_SQUARES.fullmatch(value)
        return name in NO_BEARING and name not in PROSE and not may_be_a_jump

    def _end_block(self, ended_by: str | None) -> None:
        rows, self.block = self.block, []
        if not (self.header or self.has_begun):
            rows = self._without_titles(rows, ended_by)
        for row in _without_index(rows, self.header):
            with located(row.place):
                self._read_row(row)

    def _without_titles(self, rows: list[Row], ended_by: str | None) -> list[Row]:
        count = next((at for at, row in enumerate(rows) if _begins_jumps(row, ended_by)), len(rows))
        if 0 < count < len(rows) and _has_same_columns(last := rows[count - 1], rows[count]):
            raise BoardError(
                f"{last.place}: {show(last.text)} is not a jump, nor names that say which way one "
                "goes; name two columns start and end, or begin the line with # if it is a title"
            )
        if count < len(rows) and self._is_lone_pair(rows[count], rows[count + 1 :], ended_by):
            count += 1
        first = next((row for row in self.rows if not row.is_comment), None)
        for row in rows[:count]:
            if row is not first or not _is_plain_title(row):
                self.draft.skip(row.place, row.text)
        return rows[count:]

    def _is_lone_pair(self, row: Row, below: list[Row], ended_by: str | None) -> bool:
        """Whether only this pair has no kind or header, so that it may be the dimensions."""
        if self.kind or not row.numbers == len(row.cells) == 2:
            return False
        if entries := [values for each in below for values in each.entries()]:
            is_any_bare = any(all(map(is_numeric, values)) for values in entries)
            return any(map(_has_kind, entries)) and not is_any_bare
        headed = {kind for each in self.rows for kind in each.heading()[0].values()}
        return ended_by == "header" or (ended_by == "heading" and len(headed) > 1)

    def _read_row(self, row: Row) -> None:
        entries = [] if self.header else row.entries()
        if not (self.header or entries) and row.numbers == len(row.cells) == 1:
            self.draft.counts.append((row.place, number(row.text), None, len(self.draft.jumps)))
            return
        self.has_begun = True
        if self.header and row.numbers:
            if row.is_spaced and self.header.pairs[1:] and max(row.cells) < max(self.header.names):
                raise BoardError("spaces do not show which columns are empty; use commas")
            self.header.read(row.place, row.cells, self.kind, self.draft)
        elif self.banner:
            raise BoardError("ladders and snakes side by side need a header; name their columns")
        elif not entries and row.numbers < 2:
            cure = "give two squares in digits, or begin the line with # to ignore it"
            raise BoardError(f"{show(row.text)} is not a jump; {cure}")
        else:
            for values in entries or [list(row.cells.values())]:
                read_unnamed(row.place, values, self.kind, self.draft)
                if all(map(is_numeric, values)) and self.last_had_kind and not self.kind:
                    doubt = f"{row.place}: {show(row.text)} has no kind, unlike the line above"
                    warn(f"{doubt}, but is read as a jump; add its kind, or delete it", UserWarning)
                self.last_had_kind = _has_kind(values)


def _has_kind(values: list[str]) -> bool:
    return any(kind_of(value, LABELS) for value in values)


def _begins_jumps(row: Row, ended_by: str | None) -> bool:
    """Whether a row above the first jump must be read or refused, and cannot be skipped."""
    if ended_by == "header":
        return row.numbers == len(row.cells) or (row.numbers == 2 and bool(row.entries()))
    if row.entries() or row.numbers == len(row.cells) or (row.numbers > 1 and not row.is_spaced):
        return True
    return not ended_by and bool(TWO_SQUARES.search(row.text) or re.fullmatch(r"[\W\d]+", row.text))


def _has_same_columns(title: Row, below: Row) -> bool:
    if len(title.cells) < 2 or below.numbers < 2 or re.search(r"[:=]", title.text):
        return False
    if title.is_spaced:
        return len(title.cells) == len(below.cells) == 2 and not re.search(r"\d", title.text)
    return title.cells.keys() <= below.cells.keys()


def _is_plain_title(row: Row) -> bool:
    """Whether it has no number, and nothing like ``finish: exact`` or ``bounce,yes``."""
    name, value = row.named()
    is_pair = len(row.cells) == 2 and not row.is_spaced and " " not in value
    is_setting = name in SETTINGS or is_pair or re.search(r"[:=]\s*\w", row.text)
    return not re.search(r"\d", row.text) and (name == "title" or not is_setting)


def _without_index(rows: list[Row], header: Header | None) -> list[Row]:
    """Drop a first column that only numbers the rows, and that the header has no place for."""
    if header:
        rows = rows[1:] if rows and rows[0].text == "jump" else rows  # The index's name, printed.
        is_wide = all(max(row.cells) == max(header.names) + 1 for row in rows)
    else:
        is_wide = len(rows) > 1 and all(row.numbers == 3 for row in rows)
    firsts = [row.cells.get(0) for row in rows]
    counts = list(map(str, range(len(rows) + 1)))
    if not (is_wide and firsts in (counts[:-1], counts[1:])):
        return rows
    return [row.with_cells({at - 1: row.cells[at] for at in row.cells if at}) for row in rows]
