"""Reading the numbers that users pass, in their ordinary spellings."""

import math
import reprlib
from collections.abc import Iterable
from decimal import Decimal
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np


def show(value: object) -> str:
    """A user's value as an error message should quote it: short, and free of numpy's wrapping."""
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) is int:
        return f"{value:,}" if 10**4 <= abs(value) < 10**20 else f"{Decimal(value):.5g}"
    return reprlib.repr(value)


def counted(number: int, noun: str, thousands: str = ",") -> str:
    """Such as "1 turn" or "2,000 turns"."""
    return f"{number:{thousands}} {noun}{'' if number == 1 else 's'}"


def is_number(value: Any) -> bool:
    """Whether `value` is a finite real number. True and False are not."""
    if type(value) is int:
        return True
    if isinstance(value, Decimal):
        return value.is_finite()
    real = isinstance(value, Real) and not isinstance(value, bool)
    return real and bool(-math.inf < value < math.inf)


def is_whole(value: Any) -> bool:
    """Whether `value` is a whole number, such as ``6``, ``1e6`` or ``np.int8(6)``."""
    return is_number(value) and bool(value == int(value))


def whole(value: Any, name: str, least: int = 0, error: type[ValueError] = ValueError) -> int:
    """`value` as a plain int of at least `least`."""
    if not is_whole(value) or value < least:
        raise error(f"{name} is {show(value)}; give a whole number from {least} up")
    return int(value)


def real(value: Any, name: str, above: float = 0.0, below: float = math.inf) -> float:
    """`value` as a float strictly between `above` and `below`."""
    if not is_number(value) or not above < value < below:
        bounds = f"above {above:g}" + (f" and below {below:g}" if below < math.inf else "")
        raise ValueError(f"{name} is {show(value)}; give a number {bounds}")
    return float(value)


def listed(values: Any, most: int | None = None) -> list[Any]:
    """One value or several, as a list; no more than `most` are read."""
    if isinstance(values, np.ndarray):
        values = values.tolist()
    several = isinstance(values, Iterable) and not isinstance(values, str | bytes)
    return list(islice(values, most)) if several else [values]
