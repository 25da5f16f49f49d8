"""Playing the numbered games of a seed again, and keeping every move."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from ... import limits
from ..._util.array_types import Ints
from ..._util.progress import progress_bar
from ...model.game.game import Positions
from ..dice import Dice, outcomes
from ..kernels import KernelSimulator
from ..timed_game import TimedGame
from .history import History, Recorder

_PIECES_IN_A_BATCH = 2**15
_FEW_GAMES = 12  # So few are played quicker one after another than side by side.
_BLOCKS_AT_ONCE = 128
_MOVES_UNCHECKED = 1_000_000  # Replaying so many takes about as long as loading the kernel.
_CURE = "lower max_turns, or set a streak_limit if a turn can go on so long"


def replayed(game: TimedGame, dice: Dice, numbers: Ints) -> tuple[History, int]:
    """The moves of the games with these numbers, and how many of the games did not finish."""
    batch, parts, finished, moves = _PIECES_IN_A_BATCH // game.players, [], 0, 0
    limit, cure = limits.MOVES_OF_REPLAYS, f"take fewer games at a time, or {_CURE}"
    with progress_bar(None, "moves", None) as advance:

        def report(more: int) -> None:
            nonlocal moves
            moves += more
            limit.check(moves, "the beginning of these games", cure)
            advance(more)

        for first in range(0, max(len(numbers), 1), batch):
            if first and (likely := moves * len(numbers) // first) > 2 * limit.most:
                limit.check(likely, f"to judge by its first {first:,} games, this run", cure)
            some = numbers[first : first + batch]
            recorder = Recorder(game, len(some), report)
            _play(recorder, dice, some)
            parts.append(recorder.history())
            finished += int(recorder.finished.sum())
    return History.joined(game, parts), len(numbers) - finished


def seeded_outcomes(dice: Dice, game: int, first_block: int = 0) -> Iterator[int]:
    """The endless outcomes of one numbered game."""
    for block in count(first_block, _BLOCKS_AT_ONCE):
        yield from outcomes(dice, game, block + np.arange(_BLOCKS_AT_ONCE)).T.ravel().tolist()


def _play(recorder: Recorder, dice: Dice, numbers: Ints) -> None:
    """Play the games side by side, a block of dice at a time, and the last few one by one."""
    game, playing, block = recorder.game, np.arange(len(numbers)), 0
    positions = game.opening(len(numbers))
    goes: Ints = positions.seat.astype(np.int64)
    while len(playing) > _FEW_GAMES:
        drawn, lane = outcomes(dice, numbers[playing], block), np.arange(len(playing))
        block += 1
        for outcome in drawn:
            after, goes, over = recorder.play_one_move(playing, positions, goes, outcome[lane])
            going = np.flatnonzero(~over)
            positions = Positions(after.pieces.take(going, axis=0), after.seat[going])
            playing, lane, goes = playing[going], lane[going], goes[going]
    for each, pieces, ended in zip(playing, positions.pieces, goes, strict=True):
        rest = _unless_endless(game, dice, int(numbers[each]), block)
        recorder.play_on(int(each), pieces, int(ended), rest)


def _unless_endless(game: TimedGame, dice: Dice, number: int, block: int) -> Iterator[int]:
    """A game's outcomes from this block on. A very long game is checked against the limit."""
    for moves, outcome in enumerate(seeded_outcomes(dice, number, block)):
        if moves == _MOVES_UNCHECKED // game.players:
            _check_length(game, dice, number)
        yield outcome


def _check_length(game: TimedGame, dice: Dice, number: int) -> None:
    """Let the kernel run ahead, so that a game too long to list is refused in good time."""
    limit = limits.REPLAYED_MOVES
    if not KernelSimulator(game, dice).ends_within(number, limit.most):
        limit.check(limit.most + 1, "the beginning of this game", _CURE)
