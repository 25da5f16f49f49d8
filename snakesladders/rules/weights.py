"""Chances as users write them, made exact: whole weights in lowest terms."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from numbers import Rational
from typing import Any

from .. import limits
from .._util.arguments import is_number, show
from ..errors import BoardError

LONGEST_ODDS = 10**300
"""A chance below one in this many is too near zero for a float."""

_NEARLY_ONE = 0.98  # Rounded chances, such as three of 0.33, may fall a little short of 1.


def exact_weights(
    pairs: Iterable[tuple[int, Any]], noun: str, owner: str
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The faces or squares that can come up, in increasing order, and their total weights."""
    totals: dict[int, int | Fraction] = {}
    for key, weight in pairs:
        totals[key] = totals.get(key, 0) + _exact(weight, key, noun)
    exact = sorted(totals.items())
    keys = tuple(key for key, weight in exact if weight)
    if not keys:
        among = f" among {show([key for key, _ in exact])}" if exact else ""
        raise BoardError(
            f"every weight of {owner} is zero; give some {noun}{among} a positive weight"
        )
    weights = lowest_terms([weight for _, weight in exact if weight], owner)
    if sum(weights) > min(weights) * LONGEST_ODDS:
        raise BoardError(
            f"{noun} {keys[weights.index(min(weights))]} has a chance below 1e-300; "
            "raise its weight, or leave it out"
        )
    return keys, weights


def is_incomplete(weights: Collection[Any]) -> bool:
    """Whether valid weights seem to leave an outcome out, as 0.3 and 0.2 do, or a lone 30."""
    return falls_short(weights) or (len(weights) == 1 and next(iter(weights)) != 1)


def falls_short(weights: Collection[Any]) -> bool:
    """Whether valid weights are chances that add up to less than 1."""
    # Each is capped, since a huge weight may not fit a float.
    return sum(float(min(weight, 1)) for weight in weights) < _NEARLY_ONE


def lowest_terms(weights: Sequence[int | Fraction], owner: str) -> tuple[int, ...]:
    """The smallest whole numbers in the same proportion."""
    scale = 1
    for denominator in {weight.denominator for weight in weights}:
        scale = math.lcm(scale, denominator)
        digits = len(weights) * int(math.log10(scale))
        limits.EXACT_DIGITS.check(digits, owner, "round the weights, or give them as floats")
    scaled = [weight.numerator * (scale // weight.denominator) for weight in weights]
    divisor = math.gcd(*scaled)
    return tuple(weight // divisor for weight in scaled)


def readable(weights: Sequence[int]) -> Iterator[str]:
    """The weights if they are short, and otherwise the chances to six digits."""
    total = sum(weights)
    return (str(weight) if total <= 10**6 else f"{weight / total:.6g}" for weight in weights)


def _exact(weight: Any, key: int, noun: str) -> int | Fraction:
    if not is_number(weight) or weight < 0:
        raise BoardError(
            f"{noun} {show(key)} has weight {show(weight)}; give a finite number from 0 up"
        )
    if isinstance(weight, int | Fraction):
        return weight
    return int(weight.numerator) if isinstance(weight, Rational) else Fraction(str(weight))
