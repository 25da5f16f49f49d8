"""The die: its faces, and the exact chance of each."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from numbers import Rational
from typing import Any, Self, TypeAlias

from .. import limits
from .._util.arguments import is_number, show, whole
from ..errors import BoardError

_HIGHEST_FACE = 10**9
_LONGEST_ODDS = 10**300  # Any longer and the face's chance is zero as a float.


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
        pairs = zip(self.faces, self.weights, strict=True)
        exact = sorted((int(face), _weight(face, weight)) for face, weight in pairs)
        faces = tuple(face for face, weight in exact if weight)
        if not faces:
            raise BoardError("every weight of the die is zero; give some face a positive weight")
        weights = _lowest_terms([weight for _, weight in exact if weight])
        if sum(weights) > min(weights) * _LONGEST_ODDS:
            raise BoardError(
                f"face {faces[weights.index(min(weights))]} has a chance below 1e-300; "
                "raise its weight, or leave it out"
            )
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
    def weighted(cls, weights: Mapping[int, float | Fraction]) -> Self:
        """A loaded die, from ``{face: weight}``.

        Faces are whole numbers from 0 up. Weights are normalised, and a float means the decimal
        that it prints as: 0.1 is one tenth.

        Examples
        --------
        >>> sl.Die.weighted({1: 0.1, 6: 0.3}).probabilities
        (Fraction(1, 4), Fraction(3, 4))
        """
        if not hasattr(weights, "items"):
            raise BoardError(f"the weights are {show(weights)}; give a mapping {{face: weight}}")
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
        count = self.faces[0]
        if self.sides:
            return f"Die.fair({self.sides})"
        if 1 < count <= limits.DICE.most and (len(self.faces) - 1) % count == 0:
            sides = (len(self.faces) - 1) // count + 1
            if self == Die.fair(sides, count):
                return f"Die.fair({sides}, count={count})"
        pairs = [f"{face}: {weight}" for face, weight in zip(self.faces, self.weights, strict=True)]
        return f"Die.weighted({{{', '.join(pairs if len(pairs) <= 12 else [*pairs[:6], '...'])}}})"


DieLike: TypeAlias = int | Mapping[int, float | Fraction] | Die


def as_die(die: Any) -> Die:
    """The `Die` that a board's ``die`` argument means."""
    if isinstance(die, Die):
        return die
    if hasattr(die, "items"):
        return Die.weighted(die)
    if is_number(die):
        return Die.fair(die)
    raise BoardError(
        f"die is {show(die)}; give a number of sides, a mapping {{face: weight}}, or a Die"
    )


def _face(value: Any) -> int:
    face = whole(value, "a face of the die", 0, BoardError)
    if face > _HIGHEST_FACE:
        raise BoardError(f"face {show(face)} is past the limit of {_HIGHEST_FACE:,}; lower it")
    return face


def _weight(face: Any, value: Any) -> int | Fraction:
    if not is_number(value) or value < 0:
        raise BoardError(
            f"face {show(face)} has weight {show(value)}; give a finite number from 0 up"
        )
    if isinstance(value, int | Fraction):
        return value
    return int(value.numerator) if isinstance(value, Rational) else Fraction(str(value))


def _lowest_terms(weights: list[int | Fraction]) -> tuple[int, ...]:
    scale = math.lcm(*(weight.denominator for weight in weights))
    scaled = [int(weight * scale) for weight in weights]
    divisor = math.gcd(*scaled)
    return tuple(weight // divisor for weight in scaled)
