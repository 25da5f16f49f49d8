"""The die: its faces, and the exact chance of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import limits
from .._util.arguments import is_number, is_whole, listed, show, whole
from ..errors import BoardError
from .weights import exact_weights, readable


@dataclass(frozen=True, repr=False)
class Die:
    """A die, a spinner or a sum of dice. Make one with `Die.fair` or `Die.weighted`.

    Attributes
    ----------
    faces : tuple of int
        The faces that can come up, in increasing order.
    weights : tuple of int
        Their weights, in lowest terms, so that equal dice compare equal.

    Examples
    --------
    >>> sl.Die.fair(2, count=2) == sl.Die.weighted({2: 0.25, 3: 0.5, 4: 0.25})
    True
    """

    faces: tuple[int, ...]
    weights: tuple[int, ...]

    def __post_init__(self) -> None:
        limits.FACES.check(len(self.faces), "this die", "use fewer faces")
        if not len(set(map(_face, self.faces))) == len(self.faces) == len(self.weights):
            raise BoardError(
                f"faces {show(self.faces)} and weights {show(self.weights)} do not pair up; "
                "give each face once, with one weight"
            )
        pairs = zip(map(int, self.faces), self.weights, strict=True)
        faces, weights = exact_weights(pairs, "face", "the die")
        object.__setattr__(self, "faces", faces)
        object.__setattr__(self, "weights", weights)

    @classmethod
    def fair(cls, sides: int = 6, count: int = 1) -> Self:
        """The sum of `count` fair dice, each numbered from 1 to `sides`.

        Examples
        --------
        >>> sl.Die.fair(6, count=2).weights
        (1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1)
        """
        sides = whole(sides, "the die's number of sides", 1, BoardError)
        count = whole(count, "the number of dice", 1, BoardError)
        limits.DICE.check(count, "this die", "sum fewer dice")
        limits.FACES.check(count * (sides - 1) + 1, "this die", "use fewer sides")
        ways = [1]
        for _ in range(count):
            # A moving sum in Python's integers: the counts outgrow numpy's.
            running = [0] * sides + list(accumulate(ways + [0] * (sides - 1)))
            ways = [new - old for old, new in zip(running, running[sides:], strict=False)]
        return cls(tuple(range(count, count * sides + 1)), tuple(ways))

    @classmethod
    def weighted(cls, weights: "WeightsLike") -> Self:
        """A loaded die, from ``{face: weight}``, or from a list of weights for faces 1, 2, ...

        Faces are whole numbers, and a negative one moves the piece back. Weights are normalised,
        and a float means the decimal that it prints as: 0.1 is one tenth.

        Examples
        --------
        >>> sl.Die.weighted({1: 0.1, 6: 0.3}).probabilities
        (Fraction(1, 4), Fraction(3, 4))
        """
        if _is_sequence(weights):
            limits.FACES.check(len(weights), "this die", "use fewer faces")
            return cls(tuple(range(1, len(weights) + 1)), tuple(listed(weights)))
        if not hasattr(weights, "items"):
            raise BoardError(
                f"the weights are {show(weights)}; give a mapping {{face: weight}}, or a list"
            )
        pairs: list[tuple[int, Any]] = list(weights.items())
        return cls(tuple(face for face, _ in pairs), tuple(weight for _, weight in pairs))

    @property
    def probabilities(self) -> tuple[Fraction, ...]:
        """The exact chance of each face."""
        total = sum(self.weights)
        return tuple(Fraction(weight, total) for weight in self.weights)

    @property
    def sides(self) -> int | None:
        """The number of sides of a single fair die numbered from 1, and None for any other die."""
        ordinary = self.faces[0] == 1 and self.faces[-1] == len(self.faces) == sum(self.weights)
        return len(self.faces) if ordinary else None

    def __repr__(self) -> str:
        if self.sides:
            return f"Die.fair({self.sides})"
        if sides := sides_summed(self):
            return f"Die.fair({sides}, count={self.faces[0]})"
        shown = len(self.faces) if len(self.faces) <= 12 else 6
        pairs = [*map("{}: {}".format, self.faces[:shown], readable(self.weights))]
        if shown < len(self.faces):
            pairs.append("...")
        return f"Die.weighted({{{', '.join(pairs)}}})"


WeightsLike: TypeAlias = Mapping[int, float | Fraction] | Sequence[float | Fraction] | NDArray[Any]
DieLike: TypeAlias = int | WeightsLike | Die

_fair_die = lru_cache(maxsize=8, typed=True)(Die.fair)  # Most boards ask for the same one.


def as_die(die: Any) -> Die:
    """The `Die` that a board's ``die`` argument means."""
    if isinstance(die, Die):
        return die
    if hasattr(die, "items") or _is_sequence(die):
        return Die.weighted(die)
    if is_number(die):
        return _fair_die(die)
    raise BoardError(
        f"die is {show(die)}; give a number of sides, a mapping {{face: weight}}, "
        "a list of weights, or a Die"
    )


def as_faces(faces: Any, owner: str) -> tuple[int, ...]:
    """One face, several, or None for none, in increasing order."""
    given = [] if faces is None else listed(faces, limits.FACES.most + 1)
    limits.FACES.check(len(given), f"the beginning of {owner}", "name fewer")
    return tuple(sorted({_face(face, owner) for face in given}))


def is_pair(die: Die) -> bool:
    """Whether `die` is the sum of two fair dice, which can show doubles."""
    return die.faces[0] == 2 and sides_summed(die) is not None


def sides_summed(die: Die) -> int | None:
    """The sides of each, if `die` is the sum of several fair dice."""
    count = die.faces[0]
    if not 1 < count <= limits.DICE.most or (len(die.faces) - 1) % count:
        return None
    sides = (len(die.faces) - 1) // count + 1
    return sides if die == Die.fair(sides, count) else None


def _face(value: Any, owner: str | None = None) -> int:
    if not is_whole(value):
        where = f"in {owner}" if owner else "of the die"
        raise BoardError(f"a face {where} is {show(value)}; give a whole number")
    limits.FACE.check(abs(int(value)), f"face {show(value)}", "lower it")
    return int(value)


def _is_sequence(weights: Any) -> bool:
    if isinstance(weights, np.ndarray):
        return weights.ndim == 1
    return isinstance(weights, Sequence) and not isinstance(weights, str | bytes)
