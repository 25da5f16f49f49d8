"""Squares that do something other than a plain jump."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias, TypeVar, get_args

import numpy as np

from .. import limits
from .._util.arguments import is_whole, keyed, show, whole
from .._util.array_types import Ints
from ..errors import BoardError
from .choice import Choice
from .die import as_faces
from .weights import exact_weights, is_incomplete, readable


@dataclass(frozen=True, init=False, repr=False)
class Chance:
    """A piece that lands here goes to one of several squares, at random.

    Parameters
    ----------
    weights : mapping from square to weight
        The square itself means stay. Any other counts as a ladder or a snake, by its direction.
        List every outcome: ``{22: 0.5}`` is refused, as it does not say what else happens.

    Attributes
    ----------
    ends, weights : tuple of int
        The squares in increasing order, and their weights in lowest terms.

    Examples
    --------
    A ladder that works half the time:

    >>> sl.Board(30, squares={3: sl.Chance({3: 0.5, 22: 0.5})}).squares
    {3: Chance({3: 1, 22: 1})}
    """

    ends: tuple[int, ...]
    weights: tuple[int, ...]

    def __init__(self, weights: Mapping[int, Any]) -> None:
        weights = keyed(weights, "a Chance", "{square: weight}", BoardError)
        limits.OUTCOMES.check(len(weights), "this Chance", "give it fewer squares")
        pairs = (
            (whole(end, "a square in a Chance", 0, BoardError), weight)
            for end, weight in weights.items()
        )
        ends, exact = exact_weights(pairs, "square", "a Chance")
        if is_incomplete(weights.values()):
            raise BoardError(
                f"the Chance {show(dict(weights))} does not say what happens the rest of the time; "
                "list every outcome, with the square itself for staying, as in {22: 0.3, 3: 0.7}, "
                "or give two or more whole weights"
            )
        vars(self).update(ends=ends, weights=exact)

    def __repr__(self) -> str:
        pairs = map("{}: {}".format, self.ends, readable(self.weights))
        return f"Chance({{{', '.join(pairs)}}})"


@dataclass(frozen=True)
class MissTurn:
    """A piece that rests here ends its turn, whatever the face, and misses so many more.

    Examples
    --------
    >>> sl.Board(2, die=1, squares={1: sl.MissTurn(3)}).summary()["mean_turns"].item()
    5.0
    """

    turns: int = 1

    def __post_init__(self) -> None:
        turns = whole(self.turns, "the number of turns in a MissTurn", 1, BoardError)
        limits.MISSED_TURNS.check(turns, "this MissTurn", "miss fewer")
        vars(self).update(turns=turns)


@dataclass(frozen=True)
class RollAgain:
    """A piece that rests here goes on with its turn. A streak neither grows nor resets for it.

    Examples
    --------
    >>> sl.Board(2, die=1, squares={1: sl.RollAgain()}).summary()["mean_turns"].item()
    1.0
    """


@dataclass(frozen=True)
class Shield:
    """A piece that rests here gets a shield, if it has none. A shield stops one plain snake.

    Examples
    --------
    >>> board = sl.Board(3, die=1, snakes={2: 0}, squares={1: sl.Shield()})
    >>> board.summary()["mean_turns"].item()
    3.0
    """


@dataclass(frozen=True, init=False)
class Hold:
    """A piece on this square moves only on the faces in `until`. Any other roll is spent.

    A lone face must be given by name, since ``Hold(3)`` reads as three turns.

    Examples
    --------
    >>> board = sl.Board(2, start=1, squares={1: sl.Hold(until=(5, 6))})
    >>> board.summary()["mean_turns"].round(6).item()
    3.0
    """

    until: tuple[int, ...]

    def __init__(self, faces: Any = None, /, *, until: Any = (6,)) -> None:
        if is_whole(faces):
            raise BoardError(
                f"Hold({faces}) could mean a face or a number of turns; write "
                f"sl.Hold(until={faces}) to wait for that face, or sl.MissTurn({faces})"
            )
        vars(self).update(until=as_faces(until if faces is None else faces, "a Hold"))
        if not self.until:
            raise BoardError("a Hold has no face that frees the piece; give until=(6,) or the like")


@dataclass(frozen=True)
class Safe:
    """Pieces share this square: nobody on it is captured, swapped or bumped, and nobody blocks it.

    Examples
    --------
    >>> board = sl.Board(9, block=True, squares={3: sl.Safe()})
    >>> board.play([3, 3], players=2)["to_square"].tolist()
    [3, 3]
    """


@dataclass(frozen=True)
class Prison:
    """A safe square that ends the turn. A piece misses every turn while it is alone here.

    Only another piece's arrival frees it, so the game may never end.

    Examples
    --------
    >>> board = sl.Board(3, die=2, squares={1: sl.Prison()})
    >>> board.summary()["finish_probability"].item()
    0.5
    """


Special: TypeAlias = Chance | Choice | MissTurn | RollAgain | Shield | Hold | Safe | Prison
Kind = TypeVar("Kind", bound=Special)
_KINDS = get_args(Special)


class Specials(Mapping[int, Special]):
    """A read-only mapping from square to special, in order of square."""

    def __init__(self, by_square: Mapping[int, Special]) -> None:
        self._by_square = {square: by_square[square] for square in sorted(by_square)}

    def of_kind(self, kind: type[Kind]) -> tuple[Ints, list[Kind]]:
        """The squares that hold this kind of special, and what each holds. Do not change them."""
        return self._by_kind[kind]

    def where(self, *kinds: type) -> Ints:
        """The squares that hold any of these kinds of special."""
        return np.concatenate([self._by_kind[kind][0] for kind in kinds])

    def forks(self) -> dict[int, tuple[int, ...]]:
        """For each square with a `Chance` or a `Choice`, the squares to which it can lead."""
        return {
            square: held.ends if isinstance(held, Chance) else held.options
            for square, held in self._by_square.items()
            if isinstance(held, Chance | Choice)
        }

    @cached_property
    def _by_kind(self) -> dict[type, tuple[Ints, list[Any]]]:
        codes = {kind: code for code, kind in enumerate(_KINDS)}
        squares = np.fromiter(self._by_square, np.int64, len(self))
        held = np.fromiter(self._by_square.values(), object, len(self))
        kinds = np.fromiter(map(codes.get, map(type, held)), np.int8, len(self))
        return {
            kind: (squares[kinds == code], held[kinds == code].tolist())
            for kind, code in codes.items()
        }

    def __getitem__(self, square: int) -> Special:
        return self._by_square[square]

    def __iter__(self) -> Iterator[int]:
        return iter(self._by_square)

    def __len__(self) -> int:
        return len(self._by_square)

    def __or__(self, other: Mapping[int, Special]) -> dict[int, Special]:
        return {**self, **other}

    def __ror__(self, other: Mapping[int, Special]) -> dict[int, Special]:
        return {**other, **self}

    def __hash__(self) -> int:
        return hash(tuple(self._by_square.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Specials, (self._by_square,)

    def __repr__(self) -> str:
        pairs = ", ".join(f"{square}: {self[square]}" for square in islice(self, 30))
        return f"{{{pairs}}}" if len(self) <= 30 else f"{{{pairs}, ... {len(self):,} in all}}"


NO_SPECIALS = Specials({})


def as_specials(given: Any) -> Specials:
    """What a board's ``squares`` argument means. The board checks the squares against its own."""
    if isinstance(given, Specials) or given is None:
        return given or NO_SPECIALS
    if not isinstance(given, Mapping):
        raise BoardError(
            f"squares is {show(given)}; give a mapping such as {{19: sl.MissTurn()}}. "
            "The number of squares is the board's size"
        )
    # The usual types are recognised in bulk, since a board may have millions of special squares.
    if not set(map(type, given)) <= {int} or not set(map(type, given.values())) <= set(_KINDS):
        given = dict(_checked(square, special) for square, special in given.items())
    return Specials(given)


def _checked(square: Any, special: Any) -> tuple[int, Special]:
    if not is_whole(square):
        raise BoardError(f"squares has {special} on {show(square)}; give a whole square")
    if isinstance(special, type) and special in _KINDS:
        name = special.__name__
        raise BoardError(f"square {square} holds the class {name}; call it, as sl.{name}(...)")
    if type(special) not in _KINDS:
        names = ", ".join(f"sl.{kind.__name__}" for kind in _KINDS)
        raise BoardError(
            f"square {square} holds {show(special)}; give one of {names}, "
            "or list a plain jump under ladders or snakes"
        )
    return int(square), special
