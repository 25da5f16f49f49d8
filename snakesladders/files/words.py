"""The words and numbers that people write in board files."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from .._util.arguments import is_whole, show
from ..errors import BoardError

KINDS = {
    **dict.fromkeys(["ladder", "ladders"], "ladder"),
    **dict.fromkeys(["snake", "snakes", "chute", "chutes", "slide", "slides"], "snake"),
}
SETTINGS = {
    **dict.fromkeys(["size", "board size", "squares", "number of squares", "last"], "size"),
    **dict.fromkeys(["die", "die sides", "sides"], "die"),
    "overshoot": "overshoot",
    "start": "start",
}
NOTES = {
    *("id", "index", "unnamed 0", "no", "nr", "number", "row", "jump", "name", "title", "label"),
    *("note", "notes", "comment", "comments", "remark", "remarks"),
    *("description", "color", "colour"),
    *("author", "date", "year", "created", "exported", "url", "schema"),
}
"""Names for what has no bearing on play."""

_FILLER = {"the", "my", "square", "position"}
_NUMERIC = re.compile(r"[+-]?\d[\d.,]*(?:[eE][+-]?\d+)?")
_DECIMAL = re.compile(r"[+-]?\d{1,18}(?:[.,]\d{0,30})?(?:[eE][+-]?0?\d)?")
_GROUPED = re.compile(r"[+-]?\d{1,3}(?:[.,]\d{3})+")


@lru_cache(maxsize=1024)
def word(text: str) -> str:
    """A name without its dress: ``Start_Square`` and ``start (square)`` are both ``start``."""
    spaced = re.sub(r"\((?:[^()\d]*|\d+)\)|(?<=[a-z])(?=[A-Z][a-z])", " ", text)
    parts = re.findall(r"[^\W_]+", spaced.lower())
    return " ".join([part for part in parts if part not in _FILLER] or parts)


def kind_of(value: Any) -> str | None:
    """Either "ladder" or "snake", if `value` is a word for one."""
    return KINDS.get(word(value)) if isinstance(value, str) else None


def is_numeric(value: Any) -> bool:
    """Whether `value` is meant as a number, be it a good one or not."""
    if isinstance(value, str):
        return value.isdecimal() or bool(_NUMERIC.fullmatch(value.strip()))
    return type(value) in (int, float)


def number(value: Any) -> int:
    """The whole number that `value` is or spells, such as ``38``, ``38.0`` or ``1e+05``."""
    if isinstance(value, str):
        text = value.strip()
        if text.isdecimal() and len(text) < 19:
            return int(text)
        if _GROUPED.fullmatch(text):
            raise BoardError(
                f"the mark in {show(text)} may set off thousands or decimals; write digits alone"
            )
        if _DECIMAL.fullmatch(text) and is_whole(exact := Decimal(text.replace(",", "."))):
            return int(exact)
    elif is_whole(value):
        return int(value)
    raise BoardError(f"{show(value)} is not a whole number; write one in digits, such as 38")


def not_modelled(name: Any, cure: str) -> BoardError:
    """The refusal of something, such as skipping a turn, that might change the game."""
    return BoardError(f"{show(name)} is not something that a board models; {cure}")
