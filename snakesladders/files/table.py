"""Rows read as a board: titles, settings, headings and headers, with blocks of jumps under them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from .._util.arguments import show
from ..errors import BoardError
from ..rules.house import HouseRules
from .columns import Header, read_unnamed
from .draft import Draft, Mention, located
from .rows import Row
from .words import SETTINGS, is_numeric, number, word

_RULES = {"rules", "house rules", *map(word, HouseRules.__dataclass_fields__)}
_STAND_IN_NAMES = re.compile(r"0 1|(v|x|column ?)1 (?:\1)2")  # From pandas, R and Excel.


def read_table(rows: Iterable[Row], draft: Draft, kind: str | None = None) -> None:
    """Take down a table, whose jumps are all of one `kind` if that is given."""
    table = _Table(draft, kind)
    for row in rows:
        if row.cells:
            table.take(row)
    table.end_block()


@dataclass
class _Table:
    """A table in the reading. Rows wait in a block until it is known what they stand under."""

    draft: Draft
    kind: str | None
    header: Header | None = None
    banner: dict[int, str] = field(default_factory=dict)
    block: list[Row] = field(default_factory=list)
    has_begun: bool = False

    def take(self, row: Row) -> None:
        if row.numbers > 1 and self.block and not row.is_comment:
            self.block.append(row)
        elif header := self._as_header(row):
            self.end_block(above_header=True)
            self.header, self.banner = header, {}
            self.draft.lists_jumps = True
        elif kinds := row.heading():
            self.end_block(above_header=not self.header)
            self.kind, self.banner = (None, kinds) if len(kinds) > 1 else (kinds[min(kinds)], {})
        elif row.is_comment:
            self._note_size(row)
        elif not self._take_setting(row):
            self.block.append(row)

    def end_block(self, above_header: bool = False) -> None:
        rows, self.block = self.block, []
        if not (self.header or self.has_begun):
            rows = self._without_titles(rows, above_header)
        for row in _without_index(rows, self.header):
            with located(row.place):
                self._read(row)

    def _as_header(self, row: Row) -> Header | None:
        if _STAND_IN_NAMES.fullmatch(row.text.lower()) and not (self.header or self.block):
            return Header.of(dict(zip(row.cells, ("start", "end"), strict=False)))
        header = None if row.numbers else Header.of(row.cells, self.banner)
        # A sentence may have "from" and "to" in it.
        strange = len(header.unknown(row.cells)) if header else 0
        is_prose = strange > 0 if row.is_comment else row.is_spaced and strange > 1
        return None if is_prose else header

    def _take_setting(self, row: Row) -> bool:
        if row.numbers > 1:
            return False
        name, value = row.labelled()
        with located(row.place):
            if name in _RULES:
                raise BoardError("a table cannot hold house rules; pass rules=sl.HouseRules(...)")
            # "Start,Goal" is a header with an unknown name.
            if is_setting := name in SETTINGS and (name != "start" or is_numeric(value)):
                self.draft.state(SETTINGS[name], value)
        return is_setting

    def _note_size(self, row: Row) -> None:
        if size := row.size_in_prose():
            self.draft.sizes_in_prose.append(Mention(row.place, size))

    def _without_titles(self, rows: list[Row], above_header: bool) -> list[Row]:
        count = next((at for at, row in enumerate(rows) if not row.is_title(above_header)), None)
        titles, rest = rows[:count], [] if count is None else rows[count:]
        for title in titles:
            self._note_size(title)
            with located(title.place):
                _check_is_only_a_title(title)
        if titles and rest and _looks_like_header(titles[-1], rest[0]):
            raise BoardError(
                f"{titles[-1].place}: the names {show(titles[-1].values)} do not say which way a "
                "jump goes; name two columns start and end, or begin the line with # if it is "
                "a title"
            )
        return rest

    def _read(self, row: Row) -> None:
        if not self.header and len(row.cells) == row.numbers == 1:
            lone = Mention(row.place, number(row.text))
            self.draft.lone_numbers.append((lone, len(self.draft.jumps)))
            return
        self.has_begun = True
        is_prose = not self.header and row.numbers == 1 and " " in row.values[0]
        if not row.numbers or is_prose:
            raise BoardError(
                f"{show(row.text)} is not a jump; give two squares in digits, or begin the line "
                "with # to ignore it"
            )
        if self.header:
            _check_no_gaps(row, self.header)
            self.header.read(row.place, row.cells, self.kind, self.draft)
        elif self.banner:
            raise BoardError("ladders and snakes side by side need a header; name their columns")
        else:
            read_unnamed(row.place, row.values, self.kind, self.draft)


def _check_is_only_a_title(title: Row) -> None:
    if title.speaks_of_a_rule:
        raise BoardError(
            f"{show(title.text)} may be a rule, which a title cannot set; "
            "begin the line with #, and pass any rule as overshoot=, die= or rules="
        )
    if title.speaks_of_a_jump:
        raise BoardError(
            f"{show(title.text)} may hold jumps; write them all alike and one to a line, such as "
            "3,22, or begin the line with # if it is a title"
        )


def _looks_like_header(title: Row, below: Row) -> bool:
    if title.is_spaced:
        return 2 <= len(title.cells) == len(below.cells)
    return len(title.cells) >= 2 and title.cells.keys() <= below.cells.keys()


def _without_index(rows: list[Row], header: Header | None) -> list[Row]:
    """Drop a first column that only numbers the rows, and that the header has no place for."""
    if header:
        is_wide = all(max(row.cells) == max(header.names) + 1 for row in rows)
    else:
        is_wide = len(rows) > 1 and all(row.numbers == 3 for row in rows)
    counts = (
        all(row.cells.get(0) == str(count) for count, row in enumerate(rows, first))
        for first in (0, 1)
    )
    if not (is_wide and any(counts)):
        return rows
    return [row._replace(cells={at - 1: row.cells[at] for at in row.cells if at}) for row in rows]


def _check_no_gaps(row: Row, header: Header) -> None:
    if row.is_spaced and len(header.pairs) > 1 and max(row.cells) < max(header.names):
        raise BoardError("spaces do not show which columns are empty; separate them with commas")
