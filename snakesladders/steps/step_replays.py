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
from ..model.piece.move_table import EVENT_TYPE, Event
from ..simulation.dice import Dice
from ..simulation.replays.logs import as_text
from ..simulation.replays.move_record import Move, MoveRecord, Notes, Option
from ..simulation.replays.table_moves import Describe, described
from .called_game import CalledGame, DieStrategy
from .piece import STAYED_PUT, Draw, OtherPiece
from .position_search import PositionList, count_jumps
from .step_rule import (
    MEMORY,
    MISS,
    OTHERS,
    SHARED,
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

    def square(self, pieces: Position, seat: int) -> int:
        """See `Playable`."""
        return int(self.position(pieces, seat)[SQUARE])

    def die(self, pieces: Position, seat: int) -> int | None:
        """See `Playable`."""
        position = self.position(pieces, seat)
        return None if position[MISS] else self._strategy.die(position)

    def options(self, pieces: Position, turn: int, seat: int, roll: int | None) -> list[Option]:
        """See `Playable`."""
        before, options = self.position(pieces, seat), []
        if roll is not None and roll not in self._strategy.rolls_in(before):
            return []
        for move, draws in self.ways(before, roll):
            told = self.told(before, roll, move, draws, turn, seat)
            after = self.position(move[0], -seat)
            options.append(Option(told, after, tuple(as_text(draw.option) for draw in draws)))
        return options

    def ways(self, position: Position, roll: int | None) -> list[tuple[Rolled, tuple[Draw, ...]]]:
        """Each way in which this roll, or the missed turn, can go."""
        if roll is None:
            return [(without_a_roll(position), ())]
        return list(self._rule.every_result(position, roll))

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
        by_jumps = landed
        for start in jumps_taken:
            by_jumps = self._jumps[start] if start == by_jumps else by_jumps
        event = Event.MOVED.value if by_jumps != after[SQUARE] else 0
        if any(
            was[MEMORY:] != now[MEMORY:]
            for was, now in zip(before[OTHERS], after[OTHERS], strict=True)
        ):
            event |= Event.CHANGED_ANOTHER.value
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
            event=Event.MISSED_TURN.value if roll is None else event,
            displaced=displaced,
            notes=Notes(after[MEMORY], after[SHARED], _drew(draws)),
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


def describing_by_calling(rule: StepRule, strategy: DieStrategy, listing: PositionList) -> Describe:
    """`described` for a listed table. It asks the function what the table does not hold."""
    coin, teller = Coin([listing.coin]), StepGame(rule, strategy, (0, None, 0, None, ()))

    @lru_cache(maxsize=_ROLLS_KEPT)
    def moves_by_side(position: Position, roll: int) -> list[Move[int]]:
        """The move for each side of the coin."""
        face = None if position[MISS] else roll
        moves, draws = zip(*teller.ways(position, face), strict=True)
        picks = coin.picks(weights_of(draws))
        return [teller.told(position, face, moves[pick], draws[pick], 1, 0) for pick in picks]

    def describe(game: Game, cell: tuple[Any, ...]) -> dict[str, Any]:
        def notes_and_event(state: int, outcome: int, roll: int) -> tuple[Notes, int]:
            move = moves_by_side(listing.positions[state], roll)[outcome % len(coin)]
            return move.notes, move.event

        fields = described(game, cell)
        notes, event = np.frompyfunc(notes_and_event, 3, 2)(*cell[-2:], fields["roll"])
        return fields | {"notes": notes, "event": fields["event"] | np.asarray(event, EVENT_TYPE)}

    return describe


def _drew(draws: Sequence[Draw]) -> Any:
    """`Notes.drew`. A piece or a function is given by name, since it means nothing in a table."""
    options = [
        as_text(option) if isinstance(option, OtherPiece) or callable(option) else option
        for _, _, option in draws
    ]
    return tuple(options) if len(options) > 1 else next(iter(options), None)
