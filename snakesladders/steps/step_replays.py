"""A step function's games move by move, for `simulation.replays`."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .. import limits
from .._util.array_types import Ints, Mask
from .._util.progress import progress_bar
from ..model.game.game import Game
from ..model.piece.columns import Coin
from ..model.piece.move_table import Event
from ..simulation.dice import Dice
from ..simulation.replays.logs import as_text
from ..simulation.replays.move_record import Move, MoveRecord, Notes, Option
from ..simulation.replays.table_moves import Describe, described
from .called_game import CalledGame, DieStrategy
from .piece import STAYED_PUT, Draw
from .position_search import PositionList, count_jumps
from .step_rule import (
    MISS,
    OTHERS,
    SQUARE,
    Position,
    Rolled,
    StepRule,
    passed_on,
    weights_of,
    without_a_roll,
)

_FEWER = "take fewer games at a time, or lower max_turns"
_ROLLS_KEPT = 4_096  # The results of so many rolls are kept while a table's moves are described.


class StepGame:
    """A step function's game, played from given rolls. It is `Playable`.

    Its `pieces` are a position that has seat 0 first.
    """

    def __init__(self, rule: StepRule, strategy: DieStrategy, opening: Position) -> None:
        self.opening = opening
        self._rule, self._strategy, self._jumps = rule, strategy, dict(rule.rules.jumps)
        self._players = 1 + len(opening[OTHERS])

    def position(self, pieces: Position, seat: int) -> Position:
        """The same pieces, with the one that is so many seats on first."""
        for _ in range(seat % self._players):
            pieces = passed_on(pieces)
        return pieces

    def die(self, pieces: Position, seat: int) -> int | None:
        """See `Playable`."""
        position = self.position(pieces, seat)
        return None if position[MISS] else self._strategy.die(position)

    def options(self, pieces: Position, turn: int, seat: int, roll: int | None) -> list[Option]:
        """See `Playable`."""
        before, options = self.position(pieces, seat), []
        if roll is None:
            results = [(without_a_roll(before), tuple[Draw, ...]())]
        elif roll in self._strategy.rolls_in(before):
            results = list(self._rule.every_result(before, roll))
        else:
            return []
        for move, draws in results:
            told = self.told(before, roll, move, draws, turn, seat)
            after = self.position(move[0], -seat)
            options.append(Option(told, after, told.notes.drew))
        return options

    def told(
        self,
        before: Position,
        roll: int | None,
        move: Rolled,
        draws: Sequence[Draw],
        turn: int,
        seat: int,
    ) -> Move[int]:
        """A move as the record of moves holds it."""
        after, ends_turn, landed, jumps_taken = move
        if landed is None or landed == STAYED_PUT:
            landed = after[SQUARE] if landed is None else before[SQUARE]
        ladders, snakes = count_jumps(jumps_taken, self._jumps)
        displaced = tuple(
            ((seat + behind) % self._players, now[SQUARE])
            for behind, (was, now) in enumerate(zip(before[OTHERS], after[OTHERS], strict=True), 1)
            if now[SQUARE] != was[SQUARE]
        )
        return Move(
            turn=turn,
            seat=seat,
            die=0 if roll is None else self._strategy.die(before),
            roll=roll or 0,
            double=False,
            from_square=before[SQUARE],
            landed=landed,
            sent_to=landed,
            to_square=after[SQUARE],
            ends_turn=ends_turn,
            ladders=ladders,
            snakes=snakes,
            shields=0,
            event=Event.MISSED_TURN.value if roll is None else 0,
            displaced=displaced,
            notes=_notes(move, draws),
        )


def replayed_by_calling(game: CalledGame, dice: Dice, numbers: Ints) -> tuple[MoveRecord, Mask]:
    """The moves of the games with these numbers, and which of the games finished."""
    rule, moves, finished = game.code.rule(), list[Move[int]](), list[bool]()
    teller, goes, earlier = StepGame(rule, game.strategy, game.code.position(game.starts)), 0, 0

    def keep(before: Position, roll: int | None, move: Rolled) -> None:
        nonlocal goes
        if before[SQUARE] != rule.rules.goal:
            turn, seat = divmod(goes, game.players)
            draws = () if roll is None else rule.draws
            moves.append(teller.told(before, roll, move, draws, turn + 1, seat))
        goes += move[1]
        limits.CALLED_MOVES.check(earlier + len(moves), "the beginning of these games", _FEWER)

    def each_game() -> Iterator[list[Move[int]]]:
        nonlocal goes, earlier
        with progress_bar(len(numbers), "games", None) as advance:
            for *_, is_finished, _ in game.play(rule, dice, numbers.tolist(), keep):
                finished.append(is_finished)
                yield moves
                goes, earlier = 0, earlier + len(moves)
                moves.clear()
                advance(1)

    return MoveRecord.of(each_game()), np.array(finished, dtype=bool)


def describing_with_notes(rule: StepRule, listing: PositionList) -> Describe:
    """`described` for a listed table. It asks the function what the table does not hold."""
    coin = Coin([listing.coin])

    @lru_cache(maxsize=_ROLLS_KEPT)
    def notes_by_side(position: Position, roll: int) -> list[Notes]:
        if position[MISS]:
            return [_notes(without_a_roll(position), ())] * len(coin)
        moves, draws = zip(*rule.every_result(position, roll), strict=True)
        notes = list(map(_notes, moves, draws))
        if len(notes) == 1:
            return notes * len(coin)
        return [notes[pick] for pick in coin.picks(weights_of(draws))]

    def describe(game: Game, cell: tuple[Any, ...]) -> dict[str, Any]:
        def notes(state: int, outcome: int, roll: int) -> Notes:
            return notes_by_side(listing.positions[state], roll)[outcome % len(coin)]

        fields = described(game, cell)
        return fields | {"notes": np.frompyfunc(notes, 3, 1)(*cell[-2:], fields["roll"])}

    return describe


def _notes(move: Rolled, draws: Sequence[Draw]) -> Notes:
    (_, memory, _, shared, _), *_ = move
    return Notes(memory, shared, tuple(as_text(draw.option) for draw in draws))
