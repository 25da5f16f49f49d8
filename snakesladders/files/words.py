"""The words and numbers that people write in board files."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from .._util.arguments import is_whole, show
from ..errors import BoardError


def synonyms(**meanings: str) -> dict[str, str]:
    """Each of the comma-separated phrases, mapped to its meaning."""
    return {phrase: name for name, phrases in meanings.items() for phrase in phrases.split(", ")}


KINDS = synonyms(ladder="ladder, ladders", snake="snake, snakes, chute, chutes, slide, slides")
LABELS = KINDS | {"l": "ladder", "s": "snake"}
SPECIALS = {name: name for name in ("shield", "hold", "chance", "choice")} | synonyms(
    miss_turn="miss turn, miss a turn, miss a go, skip turn, skip a turn, lose turn, lose a turn",
    roll_again="roll again, throw again, go again, extra roll, extra turn",
)
PROSE = {"note", "notes", "comment", "comments", "remark", "remarks", "description", "title"}
NOTES = PROSE | {"id", "index", "unnamed 0", "no", "nr", "number", "row", "jump", "name", "label"}
NOTES |= {"color", "colour", "author", "date", "year", "created", "exported", "url", "schema"}
UNCOMPUTED = "the formula in "  # With a cell's name, this stands for a formula that has no result.

_FILLER = {"the", "my", "square", "position"}
_NUMERIC = re.compile(rf"[+-]?\d[\d.,]*(?:[eE][+-]?\d+)?|#N/A|#[A-Z/0]+[!?]|{UNCOMPUTED}\w+")
_DECIMAL = re.compile(r"[+-]?\d{1,18}(?:[.,]\d{0,30})?(?:[eE][+-]?0?\d)?")
_GROUPED = re.compile(r"[+-]?\d{1,3}(?:[.,]\d{3})+")


@lru_cache(maxsize=1024)
def word(text: str) -> str:
    """Lower case, without punctuation, asides or filler: ``Start_Square (1)`` is ``start``."""
    spaced = re.sub(r"\((?:[^()\d]*|\d+)\)|(?<=[a-z])(?=[A-Z][a-z])", " ", text)
    parts = re.findall(r"[^\W_]+", spaced.lower())
    return " ".join([part for part in parts if part not in _FILLER] or parts)


def kind_of(value: Any, among: dict[str, str] = KINDS) -> str | None:
    """The kind that `value` names, if any."""
    return among.get(word(value)) if isinstance(value, str) and not value.isdecimal() else None


def is_numeric(value: Any) -> bool:
    """Whether `value` is meant as a number, even a faulty one such as ``8.5`` or ``#REF!``."""
    if isinstance(value, str):
        return value.isdecimal() or bool(_NUMERIC.fullmatch(value.strip()))
    return type(value) in (int, float)


def number(value: Any) -> int:
    """The whole number that `value` is or spells, such as ``38``, ``38.0`` or ``1e+05``."""
    text = value.strip() if isinstance(value, str) else ""
    if (text.isdecimal() and len(text) < 19) or is_whole(value):
        return int(value)
    if text.startswith(UNCOMPUTED):
        raise BoardError(f"{text} has no saved result; recalculate the workbook, and save it")
    if _GROUPED.fullmatch(text):
        raise BoardError(f"{show(text)} may have thousands or decimals; write digits alone")
    if _DECIMAL.fullmatch(text) and is_whole(exact := Decimal(text.replace(",", "."))):
        return int(exact)
    raise BoardError(f"{show(value)} is not a whole number; write one in digits, such as 38")


def not_modelled(name: Any, cure: str) -> BoardError:
    """The refusal of something unknown that might change the game."""
    return BoardError(f"{show(name)} is not something that a board models; {cure}")
