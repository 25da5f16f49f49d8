"""Any number of random boards, each drawn only when it is wanted.

Draw ``d`` of board ``i`` reads its own stretch of the raw PCG64 stream that is seeded by
``SeedSequence(seed, spawn_key=[d])``: a word for each start and each end. numpy keeps those streams
the same in every release, and nothing here may change what is drawn from them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, overload

import numpy as np

from .. import limits
from .._util.arguments import counted, whole
from .._util.array_types import Ints
from ..board import Board
from ..board.constructors import first_that_always_ends
from ..rules.jumps import Jumps
from ..rules.random_jumps import Scatter
from ..simulation.dice import plain_seed


@dataclass(frozen=True, repr=False)
class RandomBoards(Sequence[Board]):
    """What `random_boards` returns. A slice is another such sequence."""

    bare: Board
    """What the boards share: everything but their jumps."""
    scatter: Scatter
    seed: int
    numbers: range
    """Each board's place in the sequence from which this one was sliced."""

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, at: int) -> Board: ...
    @overload
    def __getitem__(self, at: slice) -> Self: ...
    def __getitem__(self, at: int | slice) -> Board | Self:
        if isinstance(at, slice):
            return replace(self, numbers=self.numbers[at])
        if not -len(self) <= at < len(self):
            raise IndexError(f"there is no board {at:,} among {counted(len(self), 'random board')}")
        number = np.array([self.numbers[at]], dtype=np.int64)

        def drawn(draw: int) -> Board:
            return self.bare.replace(jumps=Jumps(*self.jumps(number, draw)[0].T))

        return first_that_always_ends(self.scatter, drawn)

    def __repr__(self) -> str:
        scatter = self.scatter
        return (
            f"<{counted(len(self), 'random board')}: size={scatter.size}, "
            f"ladders={scatter.ladders}, snakes={scatter.snakes}, seed={self.seed}>"
        )

    def jumps(self, numbers: Ints, draw: int) -> Ints:
        """One draw of the boards with these numbers, as `Scatter.by_fractions` gives them."""
        stream = np.random.PCG64(np.random.SeedSequence(self.seed, spawn_key=[draw]))
        width, position, words = 2 * self.scatter.jumps, 0, []
        for run in np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1):
            stream.advance((int(run[0]) - position) * width)
            words.append(stream.random_raw(len(run) * width))
            position = int(run[-1]) + 1
        # The top 53 bits of a word are as many as a float holds.
        fractions = (np.concatenate(words) >> 11).view(np.int64) * np.float64(2.0**-53)
        return self.scatter.by_fractions(fractions.reshape(len(numbers), self.scatter.jumps, 2))


def random_boards(
    count: int,
    size: int = 100,
    *,
    ladders: int = 9,
    snakes: int = 10,
    max_span: int | None = None,
    seed: Any = None,
    **fields: Any,
) -> RandomBoards:
    """A lazy sequence of boards such as `Board.random` draws, for `compare_boards` to measure.

    Parameters
    ----------
    count : int
    size, ladders, snakes, max_span, **fields
        As in `Board.random`.
    seed : optional
        Anything that ``numpy.random.default_rng`` takes. Board ``i`` depends on the seed, the
        options and ``i`` alone, and not on `count`.

    Returns
    -------
    sequence of Board
        It can be indexed, sliced and pickled. Its ``seed`` is an int that repeats it.

    Examples
    --------
    >>> boards = sl.random_boards(10**9, size=50, ladders=4, snakes=5, seed=1)
    >>> boards[123_456_789]
    Board(size=50, 4 ladders, 5 snakes)
    """
    count = whole(count, "count")
    limits.RANDOM_BOARDS.check(count, "this sequence", "ask for fewer")
    scatter = Scatter.of(size, ladders, snakes, max_span, fields)
    bare = Board.from_jumps((), size, **fields)
    boards = RandomBoards(bare, scatter, plain_seed(seed), range(count))
    if not boards:
        return boards
    # Drawing one board refuses a request that none can meet. It also puts a strategy function's
    # answers about some jumps on record, against which the function is checked from then on.
    return replace(boards, bare=boards[0].replace(jumps=()))
