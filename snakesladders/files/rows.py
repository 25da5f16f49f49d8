"""A row of a table, and what it can be told to be on its own."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from .words import KINDS, NOTES, SETTINGS, is_numeric, kind_of, word

TWO_SQUARES = re.compile(r"(?<![\w.:/-])\d+(?:\.0+)?(?:[\s,;|>→]|->|to)+\d+(?![\w:/-])")

_BLANK = re.compile(r"[-\N{EN DASH}—=_*:+]*|na|n/a|nan|null|none", re.IGNORECASE)
_LABELLED = re.compile(r"([^\W\d][^:=]*)[:=](.+)")
_LAST_WORD = re.compile(r"([A-Za-z _]{1,20})[\s,;|]+(\w+)")
_SIZE = re.compile(
    r"(?:size|first to|(?:last|final) square|(?<![\d./-])1(?:-|\N{EN DASH}| to))"
    r"\W{0,3}(\d{1,9})\b(?![-/.]\d)"
    r"|\b(\d{1,9})\W?squares?\b|\b(\d{1,4}) ?(?:[x\xd7]|by) ?(\d{1,4})\b",
    re.IGNORECASE,
)
_RULE = re.compile(
    r"\b(?:overshoot|bounc|exact|captur|(?:roll|throw|go)s? again|(?:two|2) dice"
    r"|(?:another|extra|skip an?|miss an?) (?:roll|throw|turn|go)\b)",
    re.IGNORECASE,
)
_JUMP = re.compile(
    rf"\W*(?:[LS]\W*|(?:an? |the )?(?:{'|'.join(KINDS)})\b(?! ?(?:and|&)).*?)?"
    r"(?<![\d:/.-])\d{1,3} ?(?:[-\N{EN DASH}:→]|->|to) ?\d+(?![\d:/]|-\d)",
    re.IGNORECASE,
)


class Row(NamedTuple):
    """The filled cells of a line or a spreadsheet row, by column."""

    place: str
    cells: dict[int, str]
    is_comment: bool = False
    is_spaced: bool = False
    """Whether it was cut at spaces, so that its cells may be the words of a sentence."""

    @classmethod
    def of(cls, place: str, values: Iterable[str], *flags: bool) -> Self:
        """The row with these values, less the blanks and the ways of writing one."""
        cells = enumerate(map(str.strip, values))
        return cls(place, {at: cell for at, cell in cells if not _BLANK.fullmatch(cell)}, *flags)

    @property
    def values(self) -> list[str]:
        """The filled cells, from the left."""
        return list(self.cells.values())

    @property
    def text(self) -> str:
        """The row as prose."""
        return " ".join(self.cells.values())

    @property
    def numbers(self) -> int:
        """How many cells are numbers."""
        return sum(map(is_numeric, self.cells.values()))

    def heading(self) -> dict[int, str]:
        """The kinds by column, if the row says nothing else: ``Snakes:`` or ``Ladders,,Snakes``."""
        if self.is_spaced and (kind := kind_of(self.text)):
            return {0: kind}
        kinds = {at: kind for at, cell in self.cells.items() if (kind := kind_of(cell))}
        return kinds if len(kinds) == len(self.cells) else {}

    def labelled(self) -> tuple[str, str]:
        """The row as a name and a value, as in ``Size,30`` or ``size: 30``."""
        *name, value = self.values
        if not name and (match := _LABELLED.fullmatch(value)):
            return word(match[1]), match[2].strip()
        if not name and (match := _LAST_WORD.fullmatch(value)) and word(match[1]) in SETTINGS:
            return word(match[1]), match[2]  # Its separator is not the table's.
        return word(" ".join(name)), value

    def is_title(self, above_header: bool) -> bool:
        """Whether this is surely prose, and no mistyped jump or unknown rule."""
        name, value = self.labelled()
        if name in NOTES:
            return True
        if not any(map(str.isalpha, self.text)):
            return not self.numbers and above_header and not TWO_SQUARES.search(self.text)
        if above_header and (self.is_spaced or not name):
            starts_like_a_jump = is_numeric(self.values[0]) or kind_of(self.text.split()[0])
            return not (starts_like_a_jump and TWO_SQUARES.search(self.text))
        return not (self.numbers or is_numeric(value) or TWO_SQUARES.search(self.text))

    @property
    def speaks_of_a_rule(self) -> bool:
        """Whether this reads like ``You must land exactly`` or ``Roll again on a 6``."""
        return bool(_RULE.search(self.text))

    @property
    def speaks_of_a_jump(self) -> bool:
        """Whether this reads like ``Ladders: 3-22, 5-8``, and not ``Snakes and Ladders 1-100``."""
        return bool(_JUMP.match(self.text))

    def size_in_prose(self) -> int | None:
        """The size that a title or comment speaks of, as in ``30 squares`` or ``6x5``."""
        if match := _SIZE.search(self.text):
            return int(match[1] or match[2] or int(match[3]) * int(match[4]))
        return None
