"""Playing the numbered games of a seed again on a move table, and keeping every move."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from ... import limits
from ..._util.array_types import Ints, Mask
from ..._util.progress import progress_bar
from ...model.game.game import Advanced, Positions
from ..dice import Dice, outcomes, seeded_outcomes
from ..kernels import KernelSimulator
from ..timed_game import TimedGame
from .move_record import Move, MoveRecord
from .table_moves import Describe, TableGame

_PIECES_IN_A_BATCH = 2**15  # So a batch stays in the cache, and its games are counted in 16 bits.
_FEW_GAMES = 12  # So few are played quicker one after another than side by side.
_MOVES_IN_A_STRETCH = 512  # Playing so many takes longer than the calls that record them.
_MOVES_UNCHECKED = 1_000_000  # Replaying so many takes about as long as loading the kernel.
_WELL_PAST = 2  # A run's first batch does not misjudge its number of moves by this factor.
_SHORTER = "lower max_turns, or set a streak_limit if a turn can go on so long"
_FEWER = f"take fewer games at a time, or {_SHORTER}"


def replayed(
    game: TimedGame, dice: Dice, numbers: Ints, describe: Describe
) -> tuple[MoveRecord, Mask]:
    """The moves of the games with these numbers, and which of the games finished."""
    batch, limit = _PIECES_IN_A_BATCH // game.players, limits.MOVES_OF_REPLAYS
    with progress_bar(None, "moves", None) as advance:
        recorder = _Recorder(game, len(numbers), advance)
        for first in range(0, len(numbers), batch):
            likely = recorder.moves_kept * len(numbers) // first if first > 0 else 0
            if likely > _WELL_PAST * limit.most:
                what = f"to judge by its first {first:,} games, this run of {likely:,} moves"
                raise limit.exceeded(what, _FEWER)
            _play(recorder, dice, numbers, np.arange(first, min(first + batch, len(numbers))))
            recorder.end_batch(first)
    return recorder.take_record(describe), recorder.finished


class _Kept(NamedTuple):
    """Some moves, in as little room as will tell them. Each field has an entry for each move."""

    game: Ints
    turn: Ints
    seat: Ints
    cell: Ints
    """An index into the flattened arrays of `Game.moves`."""
    displaced: Ints
    """An index into the recorder's list of displacements; 0 if nobody was displaced."""

    @classmethod
    def joined(cls, parts: list["_Kept"]) -> "_Kept":
        nothing = [np.empty(0, dtype=np.int32)] * len(cls._fields)
        return cls._make(map(np.concatenate, zip(nothing, *parts, strict=True)))


class _Recorder:
    """Keeps the moves of some games, counted from 0. Those of one batch may be interleaved."""

    def __init__(self, game: TimedGame, games: int, report: Callable[[int], None]):
        self.game, self.moves_kept, self.finished = game, 0, np.zeros(games, dtype=bool)
        self._report = report
        self._this_batch: list[_Kept] = []
        self._batches: list[_Kept] = []
        self._displacements: list[tuple[tuple[int, int], ...]] = [()]

    def play(
        self, games: Ints, before: Positions, goes: Ints, outcome: Ints
    ) -> tuple[Positions, Ints, Mask]:
        """Make and keep a move from each position. Return the positions, goes, and games over."""
        game = self.game
        made = game.advance(before, outcome)
        ends_turn = game.moves.ends_turn[made.cell]
        goes_after = goes + ends_turn
        over = goes_after == game.max_turns * game.players
        stopping = np.flatnonzero(ends_turn & game.may_stop[game.moves.next_state[made.cell]])
        over[stopping] |= game.is_over(made.after.pieces[stopping])
        self.finished[games[over]] = game.is_finished(made.after.pieces[over])
        self._keep(games, goes, made)
        return made.after, goes_after, over

    def _keep(self, games: Ints, goes: Ints, made: Advanced) -> None:
        """Keep these moves, but not the goes of pieces that had already finished."""
        game, displaced = self.game, np.zeros(len(games), dtype=np.int32)
        displacing, others = np.nonzero(made.displaced)
        squares = game.table.square[made.after.pieces[displacing, others]]
        for move, other, square in np.column_stack([displacing, others, squares]).tolist():
            earlier = self._displacements[displaced[move]]  # One move may displace several pieces.
            displaced[move] = len(self._displacements)
            self._displacements.append((*earlier, (other, square)))
        rounds, seat = np.divmod(goes, game.players)
        cell = np.ravel_multi_index(made.cell, game.moves.roll.shape)
        columns = games, rounds + 1, seat, cell, displaced
        *_, state, _outcome = made.cell
        in_play = np.flatnonzero(state != game.table.goal)
        self._this_batch.append(_Kept._make(column[in_play].astype(np.int32) for column in columns))
        self.moves_kept += len(in_play)
        limits.MOVES_OF_REPLAYS.check(self.moves_kept, "the beginning of these games", _FEWER)
        self._report(len(in_play))

    def end_batch(self, first: int) -> None:
        """Sort the moves of the batch that begins with game `first`."""
        kept, self._this_batch = _Kept.joined(self._this_batch), []
        # On 16 bits, numpy's stable sort is a radix sort, which takes linear time.
        order = np.argsort((kept.game - first).astype(np.uint16), kind="stable")
        self._batches.append(_Kept._make(column[order] for column in kept))

    def take_record(self, describe: Describe) -> MoveRecord:
        """Hand over the moves, game by game. Many are alike, so each cell is described once."""
        games, turn, seat, cell, displaced = _Kept.joined(self._batches)
        self._batches.clear()
        lengths = np.bincount(games, minlength=len(self.finished))
        displacements = np.fromiter(self._displacements, dtype=object)[displaced]
        which, cells = pd.factorize(cell)
        del games, cell, displaced  # The record needs their room.
        of_cells = describe(self.game, np.unravel_index(cells, self.game.moves.roll.shape))
        of_moves = {name: values[which] for name, values in of_cells.items()}
        return MoveRecord(lengths, Move(turn=turn, seat=seat, displaced=displacements, **of_moves))


def _play(recorder: _Recorder, dice: Dice, numbers: Ints, playing: Ints) -> None:
    """Play these of the games side by side, a block of dice at a time, and the last few alone."""
    positions, block = recorder.game.opening(len(playing)), 0
    goes: Ints = np.zeros(len(playing), dtype=np.int64)
    while len(playing) > _FEW_GAMES:
        drawn, lane = outcomes(dice, numbers[playing], block), np.arange(len(playing))
        block += 1
        for outcome in drawn:
            after, goes, over = recorder.play(playing, positions, goes, outcome[lane])
            going = np.flatnonzero(~over)
            positions = Positions(after.pieces.take(going, axis=0), after.seat[going])
            playing, lane, goes = playing[going], lane[going], goes[going]
    for each, pieces, ended in zip(playing, positions.pieces.tolist(), goes.tolist(), strict=True):
        rest = _outcomes_within_limit(recorder.game, dice, int(numbers[each]), block)
        _play_alone(recorder, each, tuple(pieces), ended, rest)


def _play_alone(
    recorder: _Recorder, which: int, pieces: tuple[int, ...], goes: int, rest: Iterator[int]
) -> None:
    """Play one game to its end.

    Only its positions must be found one by one. The recorder then makes the moves from a whole
    stretch of them at once, which is far quicker than to record each as it is made.
    """
    game, table, over = recorder.game, TableGame(recorder.game), False
    players, last_go = game.players, game.max_turns * game.players
    while not over:
        stretch = []
        for outcome in islice(rest, _MOVES_IN_A_STRETCH):
            stretch.append((pieces, goes, outcome))
            seat = goes % players
            pieces, cell, _ = table.advance(pieces, seat, outcome)
            if game.moves.ends_turn[cell]:
                goes += 1
                has_stopped = game.may_stop[pieces[seat]] and game.is_over(np.array([pieces]))[0]
                over = has_stopped or goes == last_go
                if over:
                    break
        each_pieces, each_goes, each_outcome = map(np.array, zip(*stretch, strict=True))
        before = Positions(each_pieces, each_goes % players)
        recorder.play(np.full(len(stretch), which), before, each_goes, each_outcome)


def _outcomes_within_limit(game: TimedGame, dice: Dice, number: int, block: int) -> Iterator[int]:
    """A game's outcomes from this block on. A game too long to list is refused in good time.

    Once the game has proved long, a kernel plays it through, to see whether it ends in time.
    """
    rest, limit = seeded_outcomes(dice, number, block), limits.REPLAYED_MOVES
    yield from islice(rest, _MOVES_UNCHECKED // game.players)
    if not KernelSimulator(game, dice).ends_within(number, limit.most):
        raise limit.exceeded("this game", _SHORTER)
    yield from rest
