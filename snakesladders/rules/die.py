"""The die: its faces, and the exact chance of each."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import wraps
from itertools import accumulate
from typing import Any, Self, TypeAlias, TypeVar, cast

from .. import limits
from .._util.arguments import is_keyed, is_number, is_several, is_whole, keyed, listed, show, whole
from ..errors import BoardError
from .weights import exact_weights, is_incomplete, readable

WeightsLike: TypeAlias = Mapping[int, float | Fraction] | Iterable[float | Fraction]
Method = TypeVar("Method", bound=Callable[..., Any])


def _refusing_swapped_numbers(fair: Method) -> Method:
    """Refuse ``Die.fair(2, 6)``, which reads as "2d6" but is six coins, unless `count` is named."""

    @wraps(fair)
    def checked(cls: type, *numbers: Any, **named: Any) -> Any:
        if len(numbers) == 2 and all(map(is_whole, numbers)) and 0 < numbers[0] < numbers[1]:
            few, many = numbers
            raise BoardError(
                f"Die.fair({few}, {many}) could be {few} dice or {many}; write "
                f"Die.fair({many}, count={few}) or Die.fair({few}, count={many})"
            )
        return fair(cls, *numbers, **named)

    return cast(Method, checked)


@dataclass(frozen=True, init=False, repr=False)
class Die:
    """A die or a spinner, from the numbers printed on it. See also `Die.fair` and `Die.weighted`.

    Parameters
    ----------
    faces : sequence of int
        A number may be printed on several faces. A negative one moves the piece back.
    weights : sequence of numbers, optional
        How likely each face is. By default all are equally likely.

    Attributes
    ----------
    faces : tuple of int
        The numbers that can come up, each once, in increasing order.
    weights : tuple of int
        Their weights, in lowest terms, so that equal dice compare equal.

    Examples
    --------
    >>> sl.Die([1, 1, 2, 3])
    Die.weighted({1: 2, 2: 1, 3: 1})
    """

    faces: tuple[int, ...]
    weights: tuple[int, ...]

    def __init__(
        self, faces: Iterable[int], weights: Iterable[float | Fraction] | None = None
    ) -> None:
        if isinstance(faces, Mapping) or not is_several(faces):
            raise BoardError(
                f"the faces are {show(faces)}; list them, as in Die([1, 1, 2, 3]), or use "
                "Die.fair(sides, count) or Die.weighted({face: weight})"
            )
        faces = _listed(faces, "the list of faces", any_order=weights is None)
        weights = [1] * len(faces) if weights is None else _listed(weights, "the list of weights")
        if len(faces) != len(weights):
            raise BoardError(
                f"faces {show(faces)} and weights {show(weights)} do not pair up; "
                "give one weight for each face"
            )
        pairs = zip(map(_face, faces), weights, strict=True)
        numbers, exact = exact_weights(pairs, "face", "the die")
        vars(self).update(faces=numbers, weights=exact)

    @classmethod
    @_refusing_swapped_numbers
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
    def weighted(cls, weights: WeightsLike) -> Self:
        """A loaded die, from ``{face: weight}``, or from a list of weights for faces 1, 2, ...

        Faces are whole numbers, and a negative one moves the piece back. Weights are normalised,
        and a float means the decimal that it prints as: 0.1 is one tenth.

        Examples
        --------
        >>> sl.Die.weighted({1: 0.1, 6: 0.3}).probabilities
        (Fraction(1, 4), Fraction(3, 4))
        """
        if hasattr(weights, "items") or not is_several(weights):
            by_face = keyed(weights, "the die", "{face: weight}, or a list", BoardError)
            return cls(by_face.keys(), by_face.values())
        in_order = _listed(weights, "the list of weights")
        return cls(range(1, len(in_order) + 1), in_order)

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
        if len(self.faces) == 1:
            return f"Die([{self.faces[0]}])"
        if sides := sides_summed(self):
            return f"Die.fair({sides}, count={self.faces[0]})"
        shown = len(self.faces) if len(self.faces) <= 12 else 6
        pairs = [*map("{}: {}".format, self.faces[:shown], readable(self.weights))]
        if shown < len(self.faces):
            pairs.append("...")
        return f"Die.weighted({{{', '.join(pairs)}}})"


DieLike: TypeAlias = int | str | WeightsLike | Die


def as_die(die: Any) -> Die:
    """The `Die` that a board's ``die`` argument means."""
    if isinstance(die, Die):
        return die
    if is_number(die):
        return Die.fair(die)
    if isinstance(die, range):  # Any other list of whole numbers could be weights.
        return Die(die)
    if isinstance(die, str) and (dice := re.fullmatch(r"(\d{0,9})[dD](\d{1,9})", die.strip())):
        return Die.fair(int(dice[2]), count=int(dice[1] or 1))
    if not is_several(die):
        raise BoardError(
            f"die is {show(die)}; give a number of sides, dice such as '2d6', "
            "a mapping {face: weight}, or a Die"
        )
    weights = die if is_keyed(die) else _chances_by_face(die)
    weighted = Die.weighted(weights)
    if is_incomplete([weight for _, weight in weights.items()]):
        shown = show(dict(weights.items()))
        raise BoardError(
            f"die is {shown}, which gives no other face a chance; list them all. "
            f"If no other ever comes up, write sl.Die.weighted({shown})"
        )
    return weighted


def _chances_by_face(die: Any) -> dict[int, Any]:
    """A bare list as the chances of faces 1, 2, ..., unless it has another likely reading."""
    numbers = _listed(die, "die", any_order=True)
    if numbers and all(map(is_whole, numbers)):
        shown = show([*map(int, numbers)])
        raise BoardError(
            f"die is {shown}, which could be faces or weights; write sl.Die({shown}) for the "
            f"numbers printed on it, or sl.Die.weighted({shown}) for the weights of faces "
            "1, 2, ... For the sum of two dice, write '2d6'"
        )
    # Die.weighted refuses a set, a Series with no labels, and anything that is not a weight.
    weighted = Die.weighted(numbers if isinstance(die, Iterator) else die)
    if numbers[0] == 0 or _is_shaped_like_two_dice(weighted):
        raise BoardError(
            f"die is {show(numbers)}, which may not begin with face 1; give {{face: chance}}, or "
            "sl.Die.weighted(chances) if it does. For the sum of two dice, write '2d6'"
        )
    return dict(enumerate(numbers, 1))


def _is_shaped_like_two_dice(die: Die) -> bool:
    """Whether its chances are those of the totals from 2 to 12, to the nearest per cent."""
    pairs = zip(die.probabilities, Die.fair(6, count=2).probabilities, strict=True)
    return len(die.faces) == 11 and all(abs(given - usual) < 0.01 for given, usual in pairs)


def as_faces(faces: Any, owner: str) -> tuple[int, ...]:
    """One face, several, or None for none, in increasing order."""
    given = [] if faces is None else _listed(faces, owner, any_order=True)
    distinct = {_face(face, owner) for face in given}
    if len(distinct) < len(given):
        raise BoardError(
            f"{owner} repeats a face in {show(given)}; list each once. With two dice a face is "
            "their total; for doubles use roll_again_on='doubles', and for a run use streak_limit"
        )
    return tuple(sorted(distinct))


def is_pair(die: Die) -> bool:
    """Whether `die` is the sum of two fair dice, which can show doubles."""
    is_two_ones = die.faces == (2,)
    return is_two_ones or (die.faces[0] == 2 and sides_summed(die) is not None)


def sides_summed(die: Die) -> int | None:
    """If `die` is the sum of several fair dice, the number of sides of each; otherwise None."""
    count = die.faces[0]
    if not 1 < count <= limits.DICE.most:
        return None
    sides = die.faces[-1] // count
    if sides < 2 or len(die.faces) != count * (sides - 1) + 1:
        return None
    return sides if die == Die.fair(sides, count=count) else None


def _face(value: Any, owner: str | None = None) -> int:
    if not is_whole(value):
        where = f"in {owner}" if owner else "of the die"
        raise BoardError(f"a face {where} is {show(value)}; give a whole number")
    limits.FACE.check(abs(int(value)), f"face {show(value)}", "lower it")
    return int(value)


def _listed(values: Any, name: str, any_order: bool = False) -> list[Any]:
    """Faces or weights as a list, read no further than the limit."""
    given = listed(values, limits.FACES.most + 1, name=name, any_order=any_order, error=BoardError)
    limits.FACES.check(len(given), f"the beginning of {name}", "use fewer faces")
    return given
