"""Reading a row or an object as jumps or a special square, with or without column names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from string import digits
from typing import Any, NamedTuple

from .._util.arguments import show
from ..errors import BoardError
from .draft import Draft
from .vocabulary import (
    COLUMN_ROLES,
    JUMP_LABELS,
    KINDS,
    SPECIALS,
    TOTALS,
    is_numeric,
    kind_of,
    number,
    only_kind_in,
    plain,
)

# The roles that make a pair of columns, and the kind of jump that such names usually describe.
_PAIRS = [("start", "end", None), ("bottom", "top", "ladder"), ("head", "tail", "snake")]
_ENDS = {role for first, second, _ in _PAIRS for role in (first, second)}
_NO_COLUMN = -1
_ALL_KINDS = JUMP_LABELS | SPECIALS
NO_TILES = "a row or an object for each tile is not read, so delete every row that has no jump"


class _Pair(NamedTuple):
    """Two columns that hold a jump.

    Names such as ``snake_start`` state its `kind`. ``head`` and ``tail`` only imply a `usual_kind`.
    """

    first: int
    second: int
    kind: str | None = None
    usual_kind: str | None = None


class Header:
    """What each column is for, judged by its name.

    The `pairs` of columns hold jumps. The others give a row's kind, a special square's values, or
    notes, and any column that is not `known` must be empty.

    A `banner` is a row such as ``Ladders,,Snakes`` above the names. Each kind in it applies from
    its own column rightwards.
    """

    def __init__(self, names: Mapping[int, str], banner: Mapping[int, str] | None = None) -> None:
        self.names, self.pairs = names, _pairs(names, banner or {})
        roles = {at: COLUMN_ROLES.get(plain(name)) for at, name in names.items()}
        roles |= {at: "note" for at, name in names.items() if _kind_and_role(name)[1] == "note"}
        if plain(names.get(0, "")) in ("", "x", "n"):  # The index that pandas or R writes.
            roles[0] = "note"
        self.kinds, self.values, self.notes, starts = (
            {at for at in roles if roles[at] == role} for role in ("kind", "value", "note", "start")
        )
        if not self.pairs and self.kinds and starts:  # Special squares need no end.
            self.pairs = [_Pair(min(starts), _NO_COLUMN)]
        self.pair_at = {at: pair for pair in self.pairs for at in (pair.first, pair.second)}
        self.known = {*self.pair_at, *self.kinds, *self.values, *self.notes}
        self.last_column = max(names, default=0)

    def fits(self, cells: Mapping[int, str]) -> bool:
        """Whether `cells` hold a jump or a special square, all in columns that the header has."""
        ends = [(cells.get(pair.first), cells.get(pair.second)) for pair in self._pairs_in(cells)]
        has_jump = any(is_numeric(one) and is_numeric(other) for one, other in ends)
        has_special = any(kind_of(cells[at], SPECIALS) for at in cells if at in self.kinds)
        return (has_jump or has_special) and all(
            at in self.names or at in self.known for at in cells
        )

    def read(self, place: str, cells: Mapping[int, Any], kind: str | None, draft: Draft) -> None:
        """Record what a row's filled `cells` hold. `kind` comes from any heading above the row."""
        own = _one_kind([_stated_kind(cells[at]) for at in cells if at in self.kinds])
        is_special, values = own in SPECIALS.values(), [at for at in cells if at in self.values]
        for at in [at for at in cells if at not in self.known] + ([] if is_special else values):
            self._refuse(place, at, cells[at], draft)
        filled = self._pairs_in(cells)
        if not filled and not all(map(is_numeric, cells.values())):
            raise BoardError(f"{show(list(cells.values()))} has no squares; add them, or delete it")
        if not filled:
            draft.empty_rows.append(place)
        notes = [str(cells[at]) for at in cells if at in self.notes]
        if any(note.lower().rstrip(":") in TOTALS for note in notes):
            raise BoardError("this row of totals or averages is not a jump; delete it")
        # A note or a row's name, such as "Snake 2", may give the kind too.
        labels = [kind, own, *(kind_of(note.rstrip(digits)) for note in notes)]
        for pair in filled:
            one, end = self._square(cells, pair.first), cells.get(pair.second)
            if not is_special:
                other = self._square(cells, pair.second)
                stated = _one_kind([*labels, pair.kind])
                self._add(place, one, other, stated, pair.usual_kind, draft)
            elif end is None or (is_numeric(end) and number(end) == one):
                is_until = own == "hold" and "until" in (plain(self.names[at]) for at in values)
                special = "hold_until" if is_until else str(own)
                draft.add_special(one, special, [cells[at] for at in values])
            else:
                raise BoardError(f"a {own} square has no end; put {show(end)} in a column 'value'")

    def _refuse(self, place: str, column: int, cell: Any, draft: Draft) -> None:
        """Refuse a filled cell in an unknown column, unless the caller ignores that column."""
        if (name := self.names.get(column)) is None:
            raise BoardError(f"{show(cell)} is in a column with no name; delete it")
        if draft.ignores(name):
            return
        if kind_of(cell, SPECIALS):
            raise BoardError(
                f"{show(cell)} is a kind of square; call the column {show(name)} 'kind', or "
                "'notes' if it holds only remarks"
            )
        kind, role = _kind_and_role(name.rstrip(f"{digits}."))  # pandas calls a second "to" "to.1".
        if kind or role in _ENDS:
            raise BoardError(
                f"the column {show(name)} has no partner; name both squares of its jump alike, as "
                "in 'snake start' and 'snake end'"
            )
        draft.refuse(place, name, " (a column: if it holds only remarks, call it notes)")

    def _pairs_in(self, cells: Mapping[int, Any]) -> list[_Pair]:
        """The pairs of columns in which a row has at least one cell."""
        return list(dict.fromkeys(self.pair_at[at] for at in cells if at in self.pair_at))

    def _add(
        self, place: str, one: int, other: int, kind: str | None, usual: str | None, draft: Draft
    ) -> None:
        """Record a jump, in the direction that its kind and the columns' names give it."""
        above = draft.last_kind() if self.kinds else None
        if usual and kind:
            draft.add_between(place, one, other, kind)
        elif usual and above not in (None, usual):  # A merged cell is empty once saved as .csv.
            raise BoardError(f"the kind is empty, and may be {above}, as above; fill it in")
        elif usual == "snake":
            draft.add_between(place, one, other, "snake", "head and tail")
        else:
            draft.add(place, one, other, kind or usual)

    def _square(self, cells: Mapping[int, Any], column: int) -> int:
        if column not in cells:
            name = show(self.names.get(column, "end"))
            raise BoardError(f"{name} is empty; give the jump both its squares ({NO_TILES})")
        if kind_of(cells[column], SPECIALS):
            raise BoardError(f"{show(cells[column])} is not a square; put it in a column 'kind'")
        return number(cells[column])


def read_unnamed(place: str, values: Sequence[Any], kind: str | None, draft: Draft) -> None:
    """Record two squares and perhaps their kind, or a special kind, its square and its values."""
    own = _one_kind([kind_of(value, _ALL_KINDS) for value in values])
    squares = [value for value in values if not kind_of(value, _ALL_KINDS)]
    if own and own in SPECIALS.values() and squares:
        draft.add_special(number(squares[0]), own, squares[1:])
    elif len(squares) != 2 or (not own and not kind and str(squares[0]) in ("0", "-1")):
        raise BoardError(
            f"{show(list(values))} is not a ladder or a snake; give two squares and at most a "
            "kind, name the columns, or pass a grid of destinations to Board.from_grid"
        )
    elif kind := _one_kind([kind, own]):
        draft.add_between(place, number(squares[0]), number(squares[1]), kind, group=kind)
    else:
        draft.add(place, number(squares[0]), number(squares[1]))


def names_an_end(text: str) -> bool:
    """Whether any word of `text` could name one of a jump's two squares."""
    return any(COLUMN_ROLES.get(word) in _ENDS for word in plain(text).split())


def _kind_and_role(name: str) -> tuple[str | None, str | None]:
    """The kind and the role in a column's name: ``SnakeHead`` gives ``("snake", "head")``."""
    rest = " ".join(word for word in plain(name).split() if word not in KINDS)
    return only_kind_in(name), COLUMN_ROLES.get(rest)


def _pairs(names: Mapping[int, str], banner: Mapping[int, str]) -> list[_Pair]:
    """Pair the nth start of each kind with its nth end, so that kinds may stand side by side."""
    parts = {at: _kind_and_role(name) for at, name in names.items()}
    # A column such as "snake id" acts as a banner. If it is the only one, it covers the whole row.
    ids = {at: kind for at, (kind, role) in parts.items() if kind and role == "note"}
    banner = banner or (ids if len(ids) > 1 else dict(enumerate(ids.values())))
    columns, above = defaultdict(list), None
    for at in sorted({*parts, *banner}):
        above = banner.get(at, above)
        kind, role = parts.get(at, (None, None))
        columns[kind or above, role].append(at)
    return [
        _Pair(one, other, kind, usual_kind)
        for kind in (None, "ladder", "snake")
        for first, second, usual_kind in _PAIRS
        for one, other in zip(columns[kind, first], columns[kind, second], strict=False)
    ]


def _stated_kind(value: Any) -> str:
    if kind := kind_of(value, _ALL_KINDS):
        return kind
    kinds = ", ".join(sorted(set(_ALL_KINDS.values())))
    raise BoardError(f"{show(value)} is not a known kind; delete it, or use one of {kinds}")


def _one_kind(labels: list[str | None]) -> str | None:
    """The kind on which all the labels agree, or None if there are no labels."""
    if len(kinds := sorted(set(filter(None, labels)))) > 1:
        raise BoardError(f"this is called both a {kinds[0]} and a {kinds[1]}; keep one label")
    return kinds[0] if kinds else None
