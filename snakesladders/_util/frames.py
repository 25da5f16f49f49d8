"""Taking in other libraries' frames, and labelling results."""

from typing import Any

import pandas as pd

_MOST_COLUMNS = 20  # As many as pandas shows in a notebook.


class _SameTypeAsDataFrame(type):
    """``assert_frame_equal(a, b)`` asks if ``a`` has the type of ``b``, and should find it does."""

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, pd.DataFrame)


class WideFrame(pd.DataFrame, metaclass=_SameTypeAsDataFrame):
    """A DataFrame that prints its columns in blocks, where a terminal would hide some."""

    @property
    def _constructor(self) -> type["WideFrame"]:
        return WideFrame

    def __repr__(self) -> str:
        if pd.get_option("display.max_columns") != 0:  # 0 asks pandas to fit the terminal.
            return super().__repr__()
        usual = "max_rows", "min_rows", "max_colwidth", "show_dimensions"
        options = {name: pd.get_option(f"display.{name}") for name in usual}
        width = pd.get_option("display.width") or 80
        return str(self.to_string(max_cols=_MOST_COLUMNS, line_width=width, **options))

    def compare(self, other: pd.DataFrame, *args: Any, **options: Any) -> Any:
        """As for any DataFrame. pandas would refuse an `other` of the plain type."""
        return pd.DataFrame(self).compare(pd.DataFrame(other), *args, **options)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Pickle as a plain DataFrame, which opens without this library."""
        return pd.DataFrame, (), self.__getstate__()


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
