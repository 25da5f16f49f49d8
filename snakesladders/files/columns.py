"""From the values in a row, or in a JSON object, to the jumps that they describe."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import digits
from typing import Any, NamedTuple, Self

from .._util.arguments import show
from ..errors import BoardError
from .draft import Draft
from .words import KINDS, NOTES, is_numeric, kind_of, not_modelled, number, word

# Each name for a square, with the kind that it suggests and its place in the pair.
# The names that suggest no kind say outright which square is the start.
_SQUARES: dict[str, tuple[str | None, int]] = {
    **dict.fromkeys(["start", "starts", "from", "begin", "source", "origin", "square"], (None, 0)),
    **dict.fromkeys(["end", "ends", "to", "finish", "destination", "dest", "target"], (None, 1)),
    **dict.fromkeys(["start at", "starts at", "land on"], (None, 0)),
    **dict.fromkeys(["end at", "ends at", "go to", "goes to", "leads to"], (None, 1)),
    **dict.fromkeys(["bottom", "foot", "base"], ("ladder", 0)),
    "top": ("ladder", 1),
    **dict.fromkeys(["head", "mouth"], ("snake", 0)),
    "tail": ("snake", 1),
}
_KIND_COLUMNS = {"kind", "type", "jump kind", "jump type", "snake or ladder", "ladder or snake"}
_INDEX_NAMES = {"", "x", "n"}


class _Pair(NamedTuple):
    """Two columns that hold a jump."""

    first: int
    second: int
    kind: str | None
    suggests: str | None


@dataclass(frozen=True)
class Header:
    """What each column is for. Ladders and snakes may stand side by side."""

    names: Mapping[int, str]
    pairs: list[_Pair]
    kinds: list[int]
    notes: set[int]

    @classmethod
    def of(cls, names: Mapping[int, str], banner: Mapping[int, str] | None = None) -> Self | None:
        """The header with these names, if two make a pair. A `banner` above may give kinds."""
        words = {column: word(name) for column, name in names.items()}
        if not (pairs := _pairs(words, banner or {})):
            return None
        kinds = [column for column in words if words[column] in _KIND_COLUMNS]
        notes = {column for column in words if words[column] in NOTES}
        if words.get(0, "") in _INDEX_NAMES:
            notes.add(0)
        return cls(names, pairs, kinds, notes)

    def unknown(self, columns: Mapping[int, Any]) -> list[int]:
        """Those of `columns` that are for nothing known."""
        squares = [column for pair in self.pairs for column in pair[:2]]
        return sorted(columns.keys() - {*squares, *self.kinds, *self.notes})

    def read(self, place: str, cells: Mapping[int, Any], kind: str | None, draft: Draft) -> None:
        """Take down the jumps in a row's filled `cells`, listed under `kind` if that is known."""
        labels = [kind, *(_label(cells[column]) for column in self.kinds if column in cells)]
        # A note or a row name, such as "Snake 2", may give the kind too.
        labels += [kind_of(str(cells.get(column)).rstrip(digits)) for column in self.notes]
        for column in self.unknown(cells):
            raise self._stray(column, cells[column])
        filled = [pair for pair in self.pairs if pair.first in cells or pair.second in cells]
        if not filled and not all(map(is_numeric, cells.values())):
            raise BoardError(f"{show(list(cells.values()))} has no squares; add them, or delete it")
        for pair in filled:
            one, other = (self._square(cells, column) for column in pair[:2])
            _add(place, one, other, _agreed([*labels, pair.kind]), pair.suggests, draft)

    def _square(self, cells: Mapping[int, Any], column: int) -> int:
        if column not in cells:
            raise BoardError(
                f"{show(self.names[column])} is empty; give the jump both its squares, or delete "
                "every row that has no jump"
            )
        return number(cells[column])

    def _stray(self, column: int, value: Any) -> BoardError:
        if column in self.names:
            return not_modelled(self.names[column], "delete it, or rename it 'notes' to ignore it")
        return BoardError(
            f"{show(value)} is in a column with no name; delete it, or name the column 'notes'"
        )


def read_unnamed(place: str, values: Sequence[Any], kind: str | None, draft: Draft) -> None:
    """Take down a jump that has no header: two squares, and perhaps its kind."""
    squares = [value for value in values if not kind_of(value)]
    if len(squares) != 2:
        raise BoardError(
            f"{show(list(values))} is not a ladder or a snake, and a board models nothing else; "
            "give two squares and at most a kind, or name the columns"
        )
    one, other = map(number, squares)
    if kind := _agreed([kind, *map(kind_of, values)]):
        draft.check_alike(place, one, other, kind)
        draft.add_between(place, one, other, kind)
    else:
        draft.add(place, one, other)


def _pairs(words: Mapping[int, str], banner: Mapping[int, str]) -> list[_Pair]:
    halves: defaultdict[tuple[str | None, str | None, int], dict[int, int]] = defaultdict(dict)
    seen: Counter[tuple[str | None, str | None, int]] = Counter()
    for column, name in words.items():
        kind = next((KINDS[part] for part in name.split() if part in KINDS), None)
        role = " ".join(part for part in name.split() if part not in KINDS)
        if role in _SQUARES:
            above = [banner[at] for at in banner if at <= column]
            kind = kind or (above[-1] if above else None)
            suggests, side = _SQUARES[role]
            seen[kind, suggests, side] += 1
            halves[kind, suggests, seen[kind, suggests, side]][side] = column
    return [
        _Pair(columns[0], columns[1], kind, suggests)
        for (kind, suggests, _), columns in halves.items()
        if len(columns) == 2
    ]


def _label(value: Any) -> str:
    if kind := kind_of(value) or {"L": "ladder", "S": "snake"}.get(str(value).upper()):
        return kind
    raise not_modelled(value, "give the kind as ladder or snake, or delete this entry")


def _agreed(labels: list[str | None]) -> str | None:
    kinds = set(filter(None, labels))
    if len(kinds) > 1:
        raise BoardError("this jump is called both a ladder and a snake; keep one label")
    return next(iter(kinds), None)


def _add(
    place: str, one: int, other: int, kind: str | None, suggests: str | None, draft: Draft
) -> None:
    if not suggests:
        draft.add(place, one, other, kind)
    elif kind:
        draft.add_between(place, one, other, kind)
    elif suggests == "ladder":
        draft.add(place, one, other, "ladder")
    else:
        draft.check_alike(place, one, other, "head and tail")
        draft.add_between(place, one, other, "snake")
