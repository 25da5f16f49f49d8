"""Taking in other libraries' frames, and labelling results."""

from functools import lru_cache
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
    # The columns are numbered at first, so that pandas makes no index of their names.
    result = pd.DataFrame(dict(enumerate(columns.values())), index=index, copy=False)
    result.columns = _column_labels(*columns).copy(deep=True)
    result.attrs.update(attrs)
    return result


@lru_cache(typed=True)
def _column_labels(*names: str) -> pd.Index:
    """Kept, because making an index of text is a third of the work of making a frame."""
    return pd.Index(list(names))
