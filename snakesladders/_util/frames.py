"""Taking in other libraries' frames, and labelling results."""

from typing import Any

import pandas as pd


def as_pandas(value: Any) -> Any:
    """A frame or a series of polars, pyarrow and the like, as pandas'. Anything else, as it is."""
    return value.to_pandas() if hasattr(type(value), "to_pandas") else value


def frame(columns: dict[str, Any], index: pd.Index | tuple[str, int], **attrs: Any) -> pd.DataFrame:
    """A frame that takes over these arrays. An `index` of ``(name, first)`` counts up by one."""
    if isinstance(index, tuple):
        name, first = index
        index = pd.RangeIndex(first, first + len(next(iter(columns.values()))), name=name)
    result = pd.DataFrame(columns, index=index, copy=False)
    result.attrs.update(attrs)
    return result
