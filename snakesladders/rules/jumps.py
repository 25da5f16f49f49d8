"""Ladders and snakes: a frozen mapping held in arrays, so that millions cost no Python loop."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._util.arguments import is_whole, listed, show
from .._util.array_types import Ints, Mask
from .._util.frames import as_pandas
from ..errors import BoardError

JumpsLike: TypeAlias = Mapping[int, int] | Iterable[Sequence[int]] | NDArray[Any] | pd.DataFrame


class Jumps(Mapping[int, int]):
    """A read-only mapping from start square to end square, in order of start.

    It equals a dict with the same items. `starts` and `ends` give them as arrays.
    """

    def __init__(self, starts: Ints, ends: Ints) -> None:
        order = np.argsort(starts) if (starts[1:] < starts[:-1]).any() else slice(None)
        # Bytes are immutable and hashable, and so are the arrays that view them.
        self._starts = starts[order].astype(np.int64).tobytes()
        self._ends = ends[order].astype(np.int64).tobytes()

    @property
    def starts(self) -> Ints:
        """The squares that jumps lead from."""
        return np.frombuffer(self._starts, dtype=np.int64)

    @property
    def ends(self) -> Ints:
        """The squares that they lead to."""
        return np.frombuffer(self._ends, dtype=np.int64)

    def where(self, keep: Mask) -> Self:
        """The jumps picked by a mask."""
        return type(self)(self.starts[keep], self.ends[keep])

    def to_frame(self) -> pd.DataFrame:
        """A row per jump, with ``start``, ``end`` and ``kind``."""
        falls = (self.ends < self.starts).astype(np.int8)
        kind = pd.Categorical.from_codes(falls, pd.Index(["ladder", "snake"]))
        columns = {"start": self.starts, "end": self.ends, "kind": kind}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self), name="jump"))

    def __getitem__(self, start: int) -> int:
        if is_whole(start) and len(self) and self.starts[0] <= start <= self.starts[-1]:
            at = self.starts.searchsorted(int(start))
            if self.starts[at] == start:
                return int(self.ends[at])
        raise KeyError(start)

    def values(self) -> ValuesView[int]:
        """The ends, in order of start, with no search for each."""
        return self._as_dict().values()

    def items(self) -> ItemsView[int, int]:
        """Each start with its end, in order of start, with no search for each."""
        return self._as_dict().items()

    def _as_dict(self) -> dict[int, int]:
        return dict(zip(self, self.ends.tolist(), strict=True))

    def __iter__(self) -> Iterator[int]:
        yield from self.starts.tolist()

    def __len__(self) -> int:
        return len(self.starts)

    def __or__(self, other: Mapping[int, int]) -> dict[int, int]:
        return {**self._as_dict(), **other}

    def __ror__(self, other: Mapping[int, int]) -> dict[int, int]:
        return {**other, **self._as_dict()}

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Jumps):
            return (self._starts, self._ends) == (other._starts, other._ends)
        return super().__eq__(other)

    def __hash__(self) -> int:
        return hash((self._starts, self._ends))

    def __repr__(self) -> str:
        pairs = ", ".join(map("{}: {}".format, self.starts[:30], self.ends[:30]))
        return f"{{{pairs}}}" if len(self) <= 30 else f"{{{pairs}, ... {len(self):,} in all}}"


def as_jumps(
    given: JumpsLike | None, size: int, kind: str = "jump", goal: int | None = None
) -> Jumps:
    """Read and check a user's jumps. A `kind` of "ladder" or "snake" fixes their direction."""
    starts, ends = _columns(as_pandas(given), kind)

    def refuse(faulty: Mask, fault: str) -> None:
        if faulty.any():
            at = faulty.argmax()
            raise BoardError(f"{kind} {show(starts[at])} -> {show(ends[at])} {fault}")

    refuse(~(_whole(starts) & _whole(ends)), "is not between whole squares; give whole numbers")
    off = "off the board; use a square from {} to {}, or a larger size"
    goal = size if goal is None else goal
    last = size - 1 if goal == size else size
    refuse((starts < 1) | (starts > size), "starts " + off.format(1, last))
    if goal == size:
        refuse(starts == size, f"starts on the last square; start it from 1 to {last}")
    refuse(starts == goal, "starts on the goal, which holds nothing; start it on another square")
    refuse((ends < 0) | (ends > size), "ends " + off.format(0, size))
    refuse(starts == ends, "goes nowhere; leave it out, or change its end")
    if kind == "ladder":
        refuse(ends < starts, "goes down; list it under snakes, or use Board.from_jumps")
    if kind == "snake":
        refuse(ends > starts, "goes up; list it under ladders, or use Board.from_jumps")
    return _distinct(given if isinstance(given, Jumps) else Jumps(starts, ends))


def by_direction(jumps: Jumps) -> tuple[Jumps, Jumps]:
    """The ladders, and the snakes."""
    rises = jumps.ends > jumps.starts
    return jumps.where(rises), jumps.where(~rises)


def merge(ladders: Jumps, snakes: Jumps) -> Jumps:
    """Ladders and snakes together."""
    starts = np.concatenate([ladders.starts, snakes.starts])
    return _distinct(Jumps(starts, np.concatenate([ladders.ends, snakes.ends])))


def _columns(given: Any, kind: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """The starts and ends as given, not yet checked."""
    if isinstance(given, Jumps):
        return given.starts, given.ends
    if isinstance(given, pd.DataFrame):
        given = _of_frame(given, kind)
    elif isinstance(given, pd.Series) and given.name and given.index.name in (None, "jump"):
        raise BoardError(
            f"the {kind}s are the column {show(given.name)}, whose index may be only row numbers; "
            "give the whole DataFrame, or series.to_dict() if the index holds the starts"
        )
    elif isinstance(given, Iterator):
        given = listed(given, name=f"{kind}s", error=BoardError)
    elif is_whole(given):
        raise BoardError(
            f"the {kind}s are {show(given)}; give a mapping {{start: end}}, or use Board.random "
            "to have so many placed for you"
        )
    pairs = _pairs(given)
    if pairs.shape == (0,):
        pairs = pairs.reshape(0, 2)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise BoardError(
            f"the {kind}s are {show(given)}; give a mapping {{start: end}}, (start, end) pairs, "
            "an (n, 2) array, or a DataFrame with 'start' and 'end'"
        )
    return pairs[:, 0], pairs[:, 1]


def _of_frame(frame: pd.DataFrame, kind: str) -> NDArray[Any]:
    """A frame's pairs. If it says which are ladders and which snakes, they must go that way."""
    table = frame.reset_index() if "start" not in frame else frame
    if not {"start", "end"} <= set(table.columns):
        raise BoardError(
            f"the {kind}s have columns {show(list(frame.columns))}; name two 'start' and 'end'"
        )
    pairs = table[["start", "end"]].to_numpy()
    if "kind" in table and pairs.shape[1] == 2 and _whole(pairs.ravel()).all():
        said = table["kind"].astype(str).str.strip().str.lower().to_numpy()
        contrary = said == np.where(pairs[:, 1] > pairs[:, 0], "snake", "ladder")
        if contrary.any():
            at = contrary.argmax()
            raise BoardError(
                f"{said[at]} {show(pairs[at, 0])} -> {show(pairs[at, 1])} goes the wrong way; "
                "swap its start and end, or drop the 'kind' column to go by direction"
            )
    return pairs


def _pairs(given: Any) -> NDArray[Any]:
    if isinstance(given, np.ndarray) or not isinstance(given, Iterable):
        return np.asarray([] if given is None else given)
    # As objects, so that numpy does not turn True into 1, or numbers into text beside a string.
    return np.array(list(given.items() if hasattr(given, "items") else given), dtype=object)


def _whole(values: NDArray[Any]) -> Mask:
    if values.dtype.kind in "iu":
        return np.ones(len(values), dtype=bool)
    if values.dtype.kind == "f":
        return np.asarray(np.isfinite(values) & (values == np.round(values)))
    return np.fromiter(map(is_whole, values), dtype=bool, count=len(values))


def _distinct(jumps: Jumps) -> Jumps:
    starts, ends = jumps.starts, jumps.ends
    repeats = starts[1:] == starts[:-1]
    if repeats.any():
        at = repeats.argmax()
        raise BoardError(
            f"two jumps start on square {starts[at]}, to {ends[at]} and to {ends[at + 1]}; keep one"
        )
    return jumps
