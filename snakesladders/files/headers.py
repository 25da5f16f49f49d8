"""Column names, and reading a row or an object under them as jumps or a special square."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from string import digits
from typing import Any, NamedTuple

from .._util.arguments import show
from ..errors import BoardError
from . import words
from .draft import Draft
from .settings import special
from .words import KINDS, LABELS, SPECIALS, is_numeric, kind_of, not_modelled, number, word

_ROLES = words.synonyms(
    start="start, starts, from, begin, source, origin, square, start at, starts at, land on",
    end="end, ends, to, finish, destination, dest, target, end at, ends at, go to, "
    "goes to, leads to",
    bottom="bottom, bottoms, foot, feet, base, bases",
    top="top, tops",
    head="head, heads, mouth, mouths",
    tail="tail, tails",
    kind="kind, type, jump kind, jump type, snake or ladder, ladder or snake, special, effect",
    value="value, turns, until, options, weights",
) | dict.fromkeys(words.NOTES, "note")
# The roles that make a pair, and the kind that they suggest where they do not name the start.
_PAIRS = [("start", "end", None), ("bottom", "top", "ladder"), ("head", "tail", "snake")]
_ALL_KINDS = LABELS | SPECIALS
NO_TILES = "a row or an object for each tile is not read, so delete every row that has no jump"


class _Pair(NamedTuple):
    """Two columns that hold a jump."""

    first: int
    second: int
    kind: str | None = None
    suggests: str | None = None


class Header:
    """What each column is for, given its name and any `banner` of kinds above it."""

    def __init__(self, names: Mapping[int, str], banner: Mapping[int, str] | None = None) -> None:
        self.names, self.pairs = names, _pairs(names, banner or {})
        roles = {at: _ROLES.get(word(name)) for at, name in names.items()}
        if word(names.get(0, "")) in ("", "x", "n"):  # An index.
            roles[0] = "note"
        self.kinds, self.values, self.notes, starts = (
            [at for at in roles if roles[at] == role] for role in ("kind", "value", "note", "start")
        )
        if not self.pairs and self.kinds and starts:  # Special squares need no end.
            self.pairs = [_Pair(starts[0], -1)]
        squares = [column for pair in self.pairs for column in pair[:2]]
        self.known = {*squares, *self.kinds, *self.values, *self.notes}

    def fits(self, cells: Mapping[int, str]) -> bool:
        """Whether `cells` hold a jump or a special square, and nothing unknown."""
        ends = [(cells.get(pair.first), cells.get(pair.second)) for pair in self.pairs]
        has_jump = any(is_numeric(one) and is_numeric(other) for one, other in ends)
        has_special = any(kind_of(cells.get(at), SPECIALS) for at in self.kinds)
        return (has_jump or has_special) and cells.keys() <= self.known

    def read(self, place: str, cells: Mapping[int, Any], kind: str | None, draft: Draft) -> None:
        """Record what a row's filled `cells` hold, listed under `kind` if that is known."""
        own = _agreed([_label(cells[at]) for at in self.kinds if at in cells])
        is_special, values = own in SPECIALS.values(), [at for at in self.values if at in cells]
        if strays := sorted(cells.keys() - self.known) + ([] if is_special else values):
            if strays[0] in self.names:
                raise not_modelled(self.names[strays[0]], "delete it, or rename it 'notes'")
            raise BoardError(f"{show(cells[strays[0]])} is in a column with no name; delete it")
        filled = [pair for pair in self.pairs if pair.first in cells or pair.second in cells]
        if not filled and not all(map(is_numeric, cells.values())):
            raise BoardError(f"{show(list(cells.values()))} has no squares; add them, or delete it")
        if not filled:
            draft.skip(place, " ".join(map(str, cells.values())))
        # A note or a row name, such as "Snake 2", may give the kind too.
        labels = [kind, own, *(kind_of(str(cells.get(at)).rstrip(digits)) for at in self.notes)]
        for pair in filled:
            one, end = self._square(cells, pair.first), cells.get(pair.second)
            if not is_special:
                other = self._square(cells, pair.second)
                self._add(place, one, other, _agreed([*labels, pair.kind]), pair.suggests, draft)
            elif end is None or (is_numeric(end) and number(end) == one):
                read_unnamed(place, [own, one, *(cells[at] for at in values)], None, draft)
            else:
                raise BoardError(f"a {own} square has no end; put {show(end)} in a column 'value'")

    def _add(
        self, place: str, one: int, other: int, kind: str | None, suggests: str | None, draft: Draft
    ) -> None:
        above = next(reversed(draft.jumps.values()), None) if self.kinds else None
        if suggests and kind:
            draft.add_between(place, one, other, kind)
        elif suggests and above and above.kind != suggests:  # A merged cell, saved as .csv.
            raise BoardError(f"the kind is empty, and may be {above.kind}, as above; fill it in")
        elif suggests == "snake":
            draft.add_between(place, one, other, "snake", "head and tail")
        else:
            draft.add(place, one, other, kind or suggests)

    def _square(self, cells: Mapping[int, Any], column: int) -> int:
        if column not in cells:
            name = show(self.names.get(column, "end"))
            raise BoardError(f"{name} is empty; give the jump both its squares ({NO_TILES})")
        return number(cells[column])


def read_unnamed(place: str, values: Sequence[Any], kind: str | None, draft: Draft) -> None:
    """Record two squares and perhaps their kind, or a special kind, its square and its values."""
    own = _agreed([kind_of(value, _ALL_KINDS) for value in values])
    squares = [value for value in values if not kind_of(value, _ALL_KINDS)]
    if own and own in SPECIALS.values() and squares:
        if (square := number(squares[0])) in draft.squares:
            raise BoardError(f"square {square} already holds {draft.squares[square]}; keep one")
        draft.squares[square] = special(own, squares[1:])
    elif len(squares) != 2 or (not own and not kind and str(squares[0]) in ("0", "-1")):
        raise BoardError(
            f"{show(list(values))} is not a ladder or a snake; give two squares and at most a "
            "kind, name the columns, or pass a grid of destinations to Board.from_grid"
        )
    elif kind := _agreed([kind, own]):
        draft.add_between(place, number(squares[0]), number(squares[1]), kind, kind)
    else:
        draft.add(place, number(squares[0]), number(squares[1]))


def _pairs(names: Mapping[int, str], banner: Mapping[int, str]) -> list[_Pair]:
    """Pair the nth start of each kind with its nth end, so that kinds may stand side by side."""
    columns = defaultdict(list)
    for at, name in names.items():
        parts = word(name).split()
        kinds = [banner[left] for left in banner if left <= at]
        kinds += [KINDS[part] for part in reversed(parts) if part in KINDS]
        role = _ROLES.get(" ".join(part for part in parts if part not in KINDS))
        columns[kinds[-1] if kinds else None, role].append(at)
    return [
        _Pair(one, other, kind, suggests)
        for kind in (None, "ladder", "snake")
        for first, second, suggests in _PAIRS
        for one, other in zip(columns[kind, first], columns[kind, second], strict=False)
    ]


def _label(value: Any) -> str:
    if kind := kind_of(value, _ALL_KINDS):
        return kind
    raise not_modelled(value, f"delete it, or use one of {sorted(set(_ALL_KINDS.values()))}")


def _agreed(labels: list[str | None]) -> str | None:
    if len(kinds := sorted(set(filter(None, labels)))) > 1:
        raise BoardError(f"this is called both a {kinds[0]} and a {kinds[1]}; keep one label")
    return kinds[0] if kinds else None
