"""Reading what users pass, in its ordinary spellings, and refusing what has two readings."""

import math
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import chain, islice
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .frames import as_pandas

YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False}
"""The words for True and False, as `word` spells them."""

_ITEMS_QUOTED = 7  # `reprlib` shows six items of a list, and "..." if there is a seventh.
_WITH_COMMAS = range(10**4, 10**20)  # A smaller number needs none, and a larger one an exponent.


class Default(int):
    """A default that a signature shows as a number, but that other arguments may overrule."""


def if_stated(value: int) -> int | None:
    """The number that the user gave, or None if they left it at its `Default`."""
    return None if isinstance(value, Default) else value


def show(value: object) -> str:
    """A user's value as an error message should quote it: short, and free of numpy's wrapping."""
    value = as_pandas(value)
    if isinstance(value, np.generic) and not isinstance(value, np.timedelta64):
        value = value.item()
    if isinstance(value, pd.DataFrame):
        return f"a DataFrame with columns {show(value.columns.tolist())}"
    if isinstance(value, pd.Series):
        return f"a Series of {show(value.iloc[:_ITEMS_QUOTED].tolist())}"
    if type(value) is int:
        return f"{value:,}" if abs(value) in _WITH_COMMAS else f"{Decimal(value):.5g}"
    return reprlib.repr(value)


def counted(number: int, noun: str, thousands: str = ",") -> str:
    """Such as "1 turn" or "2,000 turns"."""
    return f"{number:{thousands}} {noun}{'' if number == 1 else 's'}"


def is_number(value: Any) -> bool:
    """Whether `value` is a finite real number. True and False are not, and nor is a duration."""
    if type(value) is int:
        return True
    if isinstance(value, Decimal):
        return value.is_finite()
    real = isinstance(value, Real) and not isinstance(value, bool | np.timedelta64)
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


def switch(value: Any, name: str, error: type[ValueError] = ValueError) -> bool:
    """`value`, if it is True or False. Text such as "no" would otherwise count as true."""
    if not isinstance(value, bool | np.bool_):
        raise error(f"{name} is {show(value)}; give True or False")
    return bool(value)


def word(value: Any) -> str:
    """Text in lower case, without the spaces around it. Anything else gives ""."""
    return value.strip().lower() if isinstance(value, str) else ""


def iterated(
    values: Any, name: str, *, any_order: bool = False, error: type[ValueError] = ValueError
) -> Iterator[Any]:
    """One value or several, one at a time. Use this or `listed` to loop over a user's argument.

    Text is one value, and a column of a frame gives its values. These are refused:

    - a mapping, a DataFrame, or a Series that serves as a mapping, since a loop would drop either
      the labels or the contents;
    - a set, unless the values may come in `any_order`;
    - an iterator that gives nothing, as it does when it is used twice.
    """
    values = as_pandas(values)
    if isinstance(values, pd.DataFrame):
        raise error(f"{name} is {show(values)}; give one of its columns, or a list")
    if isinstance(values, Mapping):
        raise error(
            f"{name} is the mapping {show(values)}; give list(mapping) for its keys, "
            "or list(mapping.values()) for its values"
        )
    # A Series made from a dict has no name. One from value_counts is "count" or "proportion".
    is_series = isinstance(values, pd.Series)
    if is_series and is_keyed(values) and values.name in (None, "count", "proportion"):
        labels = values.index[:_ITEMS_QUOTED].tolist()
        raise error(
            f"{name} is {show(values)} with labels {show(labels)}; give "
            "series.tolist() for its values, or series.index for its labels"
        )
    if isinstance(values, set | frozenset) and len(values) > 1 and not any_order:
        raise error(f"{name} is the set {show(values)}, which has no order; give a list")
    if isinstance(values, Iterator):
        return _unless_spent(values, name, error)
    if isinstance(values, np.ndarray):
        values = values.tolist()
    return iter(values if is_several(values) else [values])


def _unless_spent(values: Iterator[Any], name: str, error: type[ValueError]) -> Iterator[Any]:
    first = list(islice(values, 1))
    if not first:
        raise error(
            f"{name} is an iterator that gives nothing, perhaps because it was used before; "
            "make it a list first, which may be empty"
        )
    yield from chain(first, values)


def listed(
    values: Any,
    most: int | None = None,
    *,
    name: str,
    any_order: bool = False,
    error: type[ValueError] = ValueError,
) -> list[Any]:
    """What `iterated` gives, as a list. No more than `most` values are read."""
    return list(islice(iterated(values, name, any_order=any_order, error=error), most))


def is_several(values: Any) -> bool:
    """Whether `values` is a collection or an iterator, and not text."""
    return isinstance(values, Iterable) and not isinstance(values, str | bytes | bytearray)


def is_keyed(values: Any) -> bool:
    """Whether `values` is a mapping, or a Series whose index is more than its row numbers."""
    values = as_pandas(values)
    if isinstance(values, pd.Series):
        index = values.index
        return index.name is not None or not index.equals(pd.RangeIndex(len(index)))
    return isinstance(values, Mapping)


def keyed(
    values: Any, name: str, form: str, error: type[ValueError] = ValueError
) -> Mapping[Any, Any]:
    """A mapping or a Series, as a mapping. `form` shows what is wanted, as "{face: weight}"."""
    values = as_pandas(values)
    if isinstance(values, Mapping):
        return values
    if not isinstance(values, pd.Series):
        raise error(f"{name} is {show(values)}; give a mapping {form}")
    if not is_keyed(values):
        raise error(
            f"{name} is {show(values)} whose index is 0, 1, ..., which may be only row numbers; "
            f"give a mapping {form}, which is series.to_dict() if you mean that index"
        )
    if values.index.has_duplicates:
        repeated = values.index[values.index.duplicated()][0]
        raise error(f"{name} has {show(repeated)} twice in its index; give each once")
    return dict(values.items())
