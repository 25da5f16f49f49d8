"""A row of a table, and the shapes that it can have."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from .words import KINDS, LABELS, SPECIALS, is_numeric, kind_of, word

TWO_SQUARES = re.compile(r"(?<![\w.:/-])\d+(?:\.0+)?(?:[\s,;|>→]|->|to)+\d+(?![\w:/-])")

_BLANK = re.compile(r"[-\N{EN DASH}—=_*:+]*|na|n/a|nan|null|none", re.IGNORECASE)
_NAMED = re.compile(r"([^\d:=,;|\t]{1,40}?)(?:[:=,;|\t][\s:=,;|]*|\s(?=\d|\w+$))(.+)")
# Only a plural takes a count: "ladder,3" is a jump that lacks a square.
_COUNTED = re.compile(r"(?i:number of )?(\D{1,40}[sS]\W*)(\d{1,9})\W*")
_LISTED = re.compile(r"(?i:a )?(\D{0,40}?)(?:\bfrom )?(?<!-)(\d[\W\dto]*)")
_PAIR = re.compile(r"(?<!\d)(\d+) *(-*>|=>|to|[-\N{EN DASH}—→:=,;|\s]) *(?!0\d\d)(\d+)")


class Row(NamedTuple):
    """The filled cells of a line or a spreadsheet row, by column."""

    place: str
    cells: Mapping[int, str]
    text: str
    numbers: int
    is_spaced: bool  # If it was cut at spaces, its cells may be the words of a sentence.
    is_comment: bool = False
    uncut: Mapping[int, str] = {}  # If it is or has a comment, its cells with # taken as text.

    @classmethod
    def of(cls, place: str, values: Iterable[str], separator: str) -> Self:
        """The row with these values, less the blanks and the ways of writing one."""
        stripped = enumerate(map(str.strip, values))
        cells = {at: cell for at, cell in stripped if not _BLANK.fullmatch(cell)}
        numbers = sum(map(is_numeric, cells.values()))
        return cls(place, cells, separator.join(cells.values()), numbers, separator == " ")

    def with_cells(self, cells: Mapping[int, str]) -> Self:
        """The same line, cut into other cells."""
        return self._replace(cells=cells, numbers=sum(map(is_numeric, cells.values())))

    def heading(self) -> tuple[dict[int, str], int | None]:
        """The kinds by column, and any count: ``Snakes:``, ``Snakes (8)``, ``Ladders,,Snakes``."""
        counted = None if self.is_comment else _COUNTED.fullmatch(self.text)
        if counted and word(counted[1]) in KINDS:
            return {0: KINDS[word(counted[1])]}, int(counted[2])
        cells = {0: self.text} if self.is_spaced and kind_of(self.text) else self.cells
        kinds = {at: kind for at, cell in cells.items() if (kind := kind_of(cell))}
        return kinds if len(kinds) == len(cells) else {}, None

    def named(self) -> tuple[str, str]:
        """The name and value in ``Size,30``, ``size: 30`` or ``size 30``, or two empty strings."""
        first, *rest = self.cells.values()
        if rest and not self.is_spaced and not re.search(r"[:=]", first):
            return word(first), " ".join(rest)
        match = _NAMED.fullmatch(self.text)
        return (word(match[1]), match[2].strip("\"' ,;")) if match else ("", "")

    def entries(self) -> list[list[str]]:
        """The values for each jump or special square, if the row is clear without a header."""
        values = list(self.cells.values())
        if self.numbers == 2 == sum(not kind_of(value, LABELS) for value in values):
            return [values]
        if self.numbers and any(kind_of(value, SPECIALS) for value in values[:2]):
            return [values]
        # One bare pair with another separator than the table's may be a date or a range.
        return jumps if sum(map(len, jumps := listed_jumps(self.text))) > 2 else []


def listed_jumps(text: str) -> list[list[str]]:
    """The values for each jump in ``SNAKE=27,5`` or ``Ladders: 3-22, 5-8``; none in other text."""
    if not (match := _LISTED.fullmatch(text)) or (label := word(match[1])) not in ("", *LABELS):
        return []
    parts = _PAIR.split(match[2])  # What stands between pairs, then a pair's three groups.
    between, joiners = {*map(str.strip, parts[4:-1:4])}, {*map(str.strip, parts[2::4])}
    is_list = len(joiners) == 1 and not "".join(parts[::4]).strip(" \t,;|()[]{}")
    # Nothing shows the pairs in 3,22,5,8, and "snake (3,2) (1,4)" may be rows and columns.
    if not is_list or joiners & between or (between and label in LABELS.values() and "(" in text):
        return []
    pairs = zip(parts[1::4], parts[3::4], strict=True)
    return [[*pair, label] if label else [*pair] for pair in pairs]
