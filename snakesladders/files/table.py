"""Reading the rows of a text file or a sheet as a board.

A table is read from the top, and each row is one of these::

    Class 4B, March 2026      a title, which may stand only above everything but settings
    size: 30                  a setting
    Ladders (2)               a heading, which gives the kind of the jumps below it
    start,end                 a header, which names the columns below it
    3,22                      a jump or a special square
    # drawn by Ann            a comment, unless it is a heading or a header

Any other row is refused.
"""

import re
from itertools import groupby, zip_longest

from .._util.arguments import show
from ..errors import BoardError
from ..rules.choice import STRATEGIES
from ..rules.overshoot import BUILT_IN_MOVES
from .draft import Draft, located
from .headers import Header, names_an_end, read_unnamed
from .rows import COLOUR, Row, listed_jumps
from .vocabulary import (
    BOTH_KINDS,
    HARMLESS,
    JUMP_LABELS,
    RULE_IN_TITLE,
    SPECIALS,
    SWITCHES,
    hint_for,
    is_numeric,
    kind_of,
    number,
    only_kind_in,
    plain,
)

# What pandas, R and Excel call two columns that have no names.
_DEFAULT_NAMES = re.compile(r"0\W+1|(?P<name>v|x|column ?)1\W+(?P=name)2", re.IGNORECASE)
# Lines that say nothing: a section of an .ini file, or the name of a printed frame's index.
_SECTION_NAMES = {"rules", "house rules", "settings", "jump"}
_SETTINGS_THAT_TAKE_WORDS = {"overshoot", "roll again on", "roll again after", "streak penalty"}
_NOT_SETTINGS = {*HARMLESS, *BOTH_KINDS, *JUMP_LABELS, *SPECIALS}
_HIGHEST_USUAL_ROLL = 12  # Of two dice. A higher number can only be a square.
_DATE = re.compile(r"\d+([-/.])\d+\1\d+")
_SQUARE = re.compile(r"\b\d{1,3}(?:\.\d+)?\b")  # A title may have a year, or a class such as 4B.
_BEGINNING_OF_A_JUMP = re.compile(rf"\d+(?::| \w*\d\w*$)|(?i:{'|'.join(JUMP_LABELS)})\W+[\d.]+$")
# "Start to Finish" has the words of a header, but in the order that a bare pair has anyway.
_FIRST_END_TO_SECOND = re.compile(
    r"(?:from )?(?:(?:start|heads?|bottom) (?:to|or|and) (?:finish|end|tails?|top)|top to bottom)",
    re.IGNORECASE,
)
# If the 8 in "Board 8" is one side, no square is above 90, so the file is asked for its size.
_NUMBERED_BOARD = re.compile(r"board \d[a-z]?(?: ?[-:,(]\D*)?", re.IGNORECASE)


class Table:
    """Reads the rows of one file or sheet into a draft. A sheet's name may give their `kind`."""

    def __init__(self, rows: list[Row], draft: Draft, kind: str | None = None) -> None:
        self.rows = [row for row in rows if row.cells and not draft.ignores(row.text)]
        self.draft, self.kind = draft, kind
        self.has_row_numbers = _has_row_numbers(self.rows)
        self.all_begin_with_hash = all(row.is_comment for row in rows if row.numbers > 1)
        self.header: Header | None = None
        self.banner: dict[int, str] = {}  # A heading with two kinds, for the header below it.
        self.comment: Row | None = None  # The last comment, if no jump has come since.
        self.has_begun = False  # Whether there has been a heading, a header or a jump.
        self.has_labelled_jumps = False  # Whether a jump has had a kind or a header.
        self.has_counted_jumps = False  # Whether a heading has had a count above 0.
        self.first_bare_pair: Row | None = None  # The first jump with no kind and no header.

    def read(self) -> None:
        """Record the whole table."""
        for row, below in zip_longest(self.rows, self.rows[1:]):
            with located(row.place):
                self._read_row(self._without_row_number(row), below)
        if self.first_bare_pair and self.has_labelled_jumps:
            raise BoardError(
                f"{self.first_bare_pair.place}: {show(self.first_bare_pair.text)} has no kind or "
                "header, unlike the other jumps, so it may be the board's rows and columns; write "
                "ladder, snake or size before it"
            )

    def _read_row(self, row: Row, below: Row | None) -> None:
        if row.is_comment and self._hash_begins_a_cell(row):
            row = row._replace(is_comment=False)
        if self.header and not row.is_comment and self.header.fits(row.cells):
            self._read_under_header(self.header, row)
        elif header := self._as_header(row):
            self.header, self.banner = header, {}
            self.has_begun = self.draft.is_board = True
        elif heading := row.heading():
            self._read_heading(row, *heading)
        elif row.is_comment:
            self.comment = row if self.has_begun else None  # Above the jumps, it is a title.
        elif self._read_setting(row) or plain(row.text) in _SECTION_NAMES:
            pass
        elif self.header and row.numbers and not _looks_like_a_setting(row):
            self._read_under_header(self.header, row)  # The header can say why it does not fit.
        elif not self.header and (entries := row.entries(is_under_a_heading=bool(self.kind))):
            for values in entries:
                self._read_without_header(row, values)
        elif self.has_begun or not _is_title(row, below):
            self._refuse(row, below)

    def _refuse(self, row: Row, below: Row | None) -> None:
        """Refuse an unknown row. If it may hold, count or head jumps, ignoring it is no cure."""
        is_setting = _looks_like_a_setting(row)
        name, value = row.name_and_value() if is_setting else (row.text, "")
        if listed_jumps(value) or (not is_setting and _may_be_a_jump(row)):
            raise BoardError(
                f"{show(row.text)} may be a size, a count or a faulty jump; write those as in "
                "'size: 30', 'Snakes (8)' and 'snake 17 4', and begin a title with #"
            )
        if self.has_begun and below and _may_be_a_jump(below):
            raise BoardError(
                f"{show(row.text)} may head the rows below it; write 'Ladders' or 'Snakes' if they "
                "are jumps, and else delete them too. Put a title or a setting at the top"
            )
        self.draft.refuse(row.place, name)

    def _without_row_number(self, row: Row) -> Row:
        """Drop a first cell that numbers the row, unless the header has a column for it."""
        if not (self.has_row_numbers and row.cells.get(0, "").isdecimal()) or row.is_comment:
            return row
        header = self.header
        is_extra = max(row.cells) == header.last_column + 1 if header else row.numbers == 3
        return row.without_first_column() if is_extra else row

    def _hash_begins_a_cell(self, row: Row) -> bool:
        """Whether a line such as ``#ff0000,3,22`` or ``#1,3,22`` is a row, and not a comment."""
        if not (self.header and row.numbers and re.match(r"#\w", row.text)):
            return False
        if min(row.cells) in self.header.pair_at or min(row.cells) in self.header.kinds:
            return False
        if re.match(COLOUR, row.text) or (self.all_begin_with_hash and self.header.fits(row.cells)):
            return True
        raise BoardError(
            f"{show(row.text)} may be a row or a comment; delete the # to read it, "
            "or put a space after the # to leave it out"
        )

    def _as_header(self, row: Row) -> Header | None:
        """The header that this row is, if it names the two squares of a jump."""
        if not self.has_begun and _DEFAULT_NAMES.fullmatch(row.text):
            return Header(dict(zip(row.cells, ("start", "end"), strict=False)))
        is_title = not self.has_begun and _FIRST_END_TO_SECOND.fullmatch(row.text.rstrip("!?"))
        if is_title or row.numbers or not (header := Header(row.cells, self.banner)).pairs:
            return None
        # A sentence or a comment may happen to have "from" and "to" in it.
        unknown = len(row.cells.keys() - header.known)
        return None if (row.is_comment and unknown) or (row.is_spaced and unknown > 1) else header

    def _read_heading(self, row: Row, kinds: dict[int, str], count: int | None) -> None:
        """Note a heading such as ``Snakes (8)``, or a banner such as ``Ladders,,Snakes``."""
        kind = kinds[min(kinds)]
        # "Ladders: 9" and then "Snakes: 10", with no jumps between, count the whole table.
        is_total = count is not None and not self.draft.jumps and self.has_counted_jumps
        if count is not None:
            self.draft.counts[row.place, kind] = count
            self.has_counted_jumps |= count > 0
        self.banner = kinds if len(kinds) > 1 else {}
        self.kind = None if self.banner or is_total else kind
        self.has_begun, self.comment = True, None

    def _read_setting(self, row: Row) -> bool:
        """Record a line of the form ``name: value``. False if it is not a known setting."""
        name, value = row.name_and_value()
        if name and self.draft.ignores(name):
            return True
        if plain(name) in HARMLESS or _NUMBERED_BOARD.fullmatch(row.text):
            # Under a header, "player,3," is a jump that has a name and lacks a square.
            is_row = self.header and row.numbers and min(row.cells) in self.header.notes
            is_jump = row.numbers > 1 and _may_be_a_jump(row)
            return not (is_row or is_jump or RULE_IN_TITLE.search(row.text))
        # "Board game" and "Block party" are titles, though each begins with a setting's name.
        has_digits = bool(re.search(r"\d", value))
        is_known_word = value.lower() in (*STRATEGIES, *BUILT_IN_MOVES)
        has_a_value = has_digits or is_known_word or plain(name) in _SETTINGS_THAT_TAKE_WORDS
        if not (has_a_value or _looks_like_a_setting(row)):
            return False
        try:
            return self.draft.take_setting(plain(name), value)
        except BoardError as error:
            raise type(error)(f"{error}. If the line is only a title, begin it with #") from None

    def _read_under_header(self, header: Header, row: Row) -> None:
        if row.is_spaced and len(header.pairs) > 1 and max(row.cells) < header.last_column:
            raise BoardError("spaces do not show which columns are empty; use commas")
        header.read(row.place, row.cells, self.kind, self.draft)
        self.has_labelled_jumps = True

    def _read_without_header(self, row: Row, values: list[str]) -> None:
        """Record one of the jumps or special squares on a row, from its `values` alone."""
        if self.banner:
            raise BoardError("ladders and snakes side by side need a header; name their columns")
        if kind_of(values[-1]) and values[-1].endswith("s"):
            self.kind = None  # A line such as "Snakes: 17-4, 9-2" is its own heading.
        _check_square_is_clear(values)
        read_unnamed(row.place, values, self.kind, self.draft)
        if self.kind or any(kind_of(value, JUMP_LABELS) for value in values):
            self.has_labelled_jumps = True
        if all(map(is_numeric, values)):
            if not (self.kind or self.first_bare_pair):
                self.first_bare_pair = row
            # Below "# our snakes", 4,97 may be a snake that is written tail first.
            named = only_kind_in(self.comment.text) if self.comment else None
            if self.comment and named and named != self.draft.last_kind():
                self.draft.refuse(self.comment.place, self.comment.text)
        self.has_begun, self.comment = True, None


def _has_row_numbers(rows: list[Row]) -> bool:
    """Whether the first column counts the rows from 0 or 1, and is followed by two numbers."""
    kept = (row for row in rows if not row.is_comment)
    groups = groupby(kept, lambda row: row.cells.get(0, "").isdecimal())
    runs = [list(run) for is_numbered, run in groups if is_numbered]
    for run in runs:
        first = 0 if run[0].cells[0] == "0" else 1
        if any(row.numbers < 3 or row.cells[0] != str(n) for n, row in enumerate(run, first)):
            return False
    widths = {max(row.cells) for run in runs for row in run}
    return len(widths) == 1 and any(len(run) > 1 for run in runs)


def _looks_like_a_setting(row: Row) -> bool:
    """Whether `row` has the form of ``finish: exact``, ``mines,3`` or ``wrap yes``."""
    name, value = row.name_and_value()
    if not name or plain(name) in _NOT_SETTINGS or re.search(r"\d", name):
        return False
    if re.match(r"[^,;|\t]*[:=](?!//)", row.text):
        return not _has_a_subtitle(row.text) or bool(hint_for(name)) or "rule" in name.lower()
    is_pair = len(row.cells) == 2 and not row.is_spaced and " " not in value
    return is_pair or value.lower() in SWITCHES


def _has_a_subtitle(text: str) -> bool:
    """Whether several words follow a colon, and either part has a title's inner capitals."""
    title, _, subtitle = text.partition(": ")
    if kind_of(subtitle, SPECIALS) or len(_SQUARE.findall(text)) > 1:  # "Space 3: Go To 22"
        return False
    inner_words = title.split()[1:] + subtitle.split()[1:]
    return subtitle[:1].isalpha() and " " in subtitle and any(map(str.istitle, inner_words))


def _is_title(row: Row, below: Row | None) -> bool:
    """Whether a line above the jumps can be passed over."""
    if below and _may_be_a_header(row, below):
        raise BoardError(
            f"{show(row.text)} is not a jump, nor names that say which way one goes; name two "
            "columns start and end, or begin the line with # if it is a title"
        )
    return not (_may_be_a_jump(row) or _looks_like_a_setting(row) or RULE_IN_TITLE.search(row.text))


def _may_be_a_jump(row: Row) -> bool:
    """Whether `row` may be a count or a faulty jump, such as ``8``, ``3,x`` or ``portal 5 9``."""
    text = _DATE.sub("", row.text)
    squares, words = _SQUARE.findall(text), re.findall(r"[^\W\d]+", text)
    if len(squares) > 1 and (len(words) < 2 or only_kind_in(text)):
        return True
    if row.numbers == len(row.cells) or _BEGINNING_OF_A_JUMP.match(text):
        return True
    return not row.is_spaced and any(map(_SQUARE.fullmatch, row.cells.values()))


def _may_be_a_header(row: Row, below: Row) -> bool:
    """Whether `row` has a word over each cell of the jump `below`, as ``Ziel,Anfang`` does."""
    if len(row.cells) < 2 or row.numbers or below.numbers < 2 or re.search(r"[:=]|\s\d", row.text):
        return False
    if row.is_spaced:
        is_two_word_title = not (row.text[0].islower() or names_an_end(row.text))
        return len(row.cells) == len(below.cells) == 2 and not is_two_word_title
    return row.cells.keys() <= below.cells.keys()


def _check_square_is_clear(values: list[str]) -> None:
    """Refuse ``roll again,6``, which may name a face, and ``miss a turn,19,25``, two squares."""
    if kind_of(values[0], SPECIALS) in (None, "chance", "choice"):
        return
    if len(values) > 2 or number(values[1]) <= _HIGHEST_USUAL_ROLL:
        raise BoardError(
            f"the numbers after {show(values[0])} may be squares, faces or a count; put each "
            "square first on its line, as in '19,miss a turn,2', or state a rule, as in "
            "'roll again on: 6' or 'shields: 2'"
        )
