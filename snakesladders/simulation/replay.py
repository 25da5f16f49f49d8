"""One game, roll by roll, for a person to read."""

from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np

from .. import limits
from .._util.array_types import Ints
from .dice import Dice
from .game import Game, all_stuck

COLUMNS = ("turn", "player", "roll", "from_square", "landed", "to_square")


def seeded_faces(dice: Dice, game: int) -> Iterator[int]:
    """The endless face indices of one numbered game."""
    from . import kernels

    blocks = np.empty((8, 2, dice.rolls_per_word), dtype=np.int64)
    for block in count(0, len(blocks)):
        kernels.roll(*dice, game, block, blocks)
        yield from blocks.ravel().tolist()


def follow(game: Game, faces: Iterable[int], stop_when_stuck: bool) -> Ints:
    """A row of `COLUMNS` for each roll, until the game stops or the face indices run out."""
    return np.fromiter(_rows(game, faces, stop_when_stuck), dtype=(np.int64, len(COLUMNS)))


def _rows(game: Game, faces: Iterable[int], stop_when_stuck: bool) -> Iterator[tuple[int, ...]]:
    table, pieces, goes = game.table, list(game.starts), 0
    moves, square = table.moves, table.square.item
    for rolled, face in enumerate(faces, 1):
        limits.ROWS.check(rolled, "this game", "lower max_turns")
        turn, seat = divmod(goes, len(pieces))
        state = pieces[seat]
        after = moves.next_state.item(state, face)
        rest, landed = square(after), moves.landed.item(state, face)
        yield turn + 1, seat + 1, moves.roll.item(state, face), square(state), landed, rest

        if table.captured_to is not None:
            pieces = [table.start if piece == rest else piece for piece in pieces]
        pieces[seat] = after
        if moves.ends_turn.item(state, face):
            goes += 1
            stuck = stop_when_stuck and game.stuck.item(after) and all_stuck(game, pieces)
            if rest == table.size or goes == game.max_turns * len(pieces) or stuck:
                return
