"""Playing the rolls that a user gives: finding the outcome that each one stands for."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import limits
from .._util.arguments import is_whole, listed, show
from .._util.array_types import Ints
from ..errors import BoardError
from ..rules.choice import Choice
from ..rules.die import is_pair
from ..rules.game_rules import GameRules
from .game import Game
from .history import History, Recorder


class Seen(NamedTuple):
    """What is known of a move. With no `roll`, it is a missed turn."""

    roll: int | None = None
    double: bool | None = None
    landed: int | None = None
    sent_to: int | None = None
    to_square: int | None = None
    from_square: int | None = None
    player: int | None = None
    die: Any = None


def read_rolls(rolls: Any, rules: GameRules) -> Iterable[Seen]:
    """Faces, pairs of faces, or the rows of a replay. An iterator is read only as needed."""
    if isinstance(rolls, pd.DataFrame):
        if "roll" not in rolls:
            raise BoardError("the frame has no column 'roll'; give one from replay or play")
        known = rolls.reindex(columns=list(Seen._fields)).astype(object)
        return list(map(Seen._make, known.where(known.notna(), None).to_numpy().tolist()))
    read = partial(_read_roll, rules, frozenset(rules.faces))
    return map(read, rolls) if isinstance(rolls, Iterator) else [*map(read, listed(rolls))]


def _read_roll(rules: GameRules, faces: frozenset[int], roll: Any) -> Seen:
    if is_whole(roll) and roll in faces:
        return Seen(int(roll))
    if pd.isna(roll) is True and not rules.is_basic:
        return Seen()
    pair = listed(roll, 3)
    sides = [die.faces[-1] // 2 for die in rules.dice if is_pair(die)]
    if len(pair) == 2 and all(is_whole(each) and 0 < each <= max([0, *sides]) for each in pair):
        return Seen(int(sum(pair)), bool(pair[0] == pair[1]))
    pairs = ", or pairs such as (1, 2)" if sides else ""
    raise BoardError(
        f"{rules.die} cannot roll {show(roll)}; give faces among {show(rules.faces)}{pairs}"
    )


def follow(
    game: Game, rules: GameRules, rolls: Iterable[Seen], chances: Iterator[Any], goes: int = 0
) -> History:
    """Play until the game is over or the rolls run out. Missed turns need not be among them."""
    recorder = Recorder(game, goes)
    fitting = cache(partial(_fitting, game, rules))
    for seen in rolls:
        limits.REPLAYED_MOVES.check(recorder.moves_made + 1, "this game", "give fewer rolls")
        if _pass_to_a_roll(recorder, seen.roll is None):
            continue
        if recorder.over:
            break
        try:
            if seen.player not in (None, recorder.seat + 1):
                raise BoardError(f"it is player {recorder.seat + 1}'s turn, not {seen.player}'s")
            options = recorder.options
            recorder.move(_settled(game, options, fitting(options, seen), chances))
        except BoardError as error:
            raise BoardError(f"on move {recorder.moves_made + 1}, {error}") from None
        if recorder.over:
            break
    return recorder.history()


def _pass_to_a_roll(recorder: Recorder, only_one_turn: bool) -> bool:
    """Make the moves that need no roll, or stop after a missed turn. Return `only_one_turn`."""
    game = recorder.game
    while not recorder.over:
        options = recorder.options
        missed = not game.rolled[(*options, 0)]
        if not missed and options[-1] != game.table.goal:
            break
        recorder.move(0)
        if missed and only_one_turn:
            break
    return only_one_turn


def _fitting(game: Game, rules: GameRules, options: tuple[int, ...], seen: Seen) -> Ints:
    """The outcomes that agree with what was seen."""
    moves, square = game.moves, game.table.square
    here = int(square[options[-1]])
    cure = "give the board, players and starts with which the game was played"
    if seen.from_square not in (None, here):
        raise BoardError(f"the piece is on square {here}, not {show(seen.from_square)}; {cure}")
    die = moves.die[(*options, 0)]
    name = rules.die.options[die] if isinstance(rules.die, Choice) else None
    if name is not None and seen.die not in (None, name):
        raise BoardError(f"the strategy rolls {name!r} on {here}, not {show(seen.die)}; {cure}")

    fits = moves.roll[options] == seen.roll
    if not fits.any():
        raise BoardError(
            f"the die rolled on square {here} is {rules.dice[die]}, which cannot roll "
            f"{show(seen.roll)}; give faces among {show(rules.dice[die].faces)}"
        )
    if seen.double is not None and moves.double[options].any():
        fits &= moves.double[options] == seen.double
    columns = moves.landed[options], moves.sent_to[options], square[moves.next_state[options]]
    for column, value in zip(columns, (seen.landed, seen.sent_to, seen.to_square), strict=True):
        if value is not None:
            fits &= column == value
    if not fits.any():
        told = {name: value for name, value in seen._asdict().items() if value is not None}
        raise BoardError(f"no move on this board has {told}; {cure}")
    if len(set(moves.double[options][fits].tolist())) > 1:
        half = int(seen.roll or 0) // 2
        raise BoardError(
            f"a roll of {seen.roll} may or may not be a double; give both dice, "
            f"as in ({half}, {half}) or ({half - 1}, {half + 1})"
        )
    return np.flatnonzero(fits)


def _settled(game: Game, options: tuple[int, ...], outcomes: Ints, chances: Iterator[Any]) -> int:
    """One of the outcomes. Where they differ, the next of `chances` says where the piece goes."""
    for column in (game.moves.landed, game.moves.sent_to) if len(outcomes) > 1 else ():
        ends = column[options][outcomes]
        possible = sorted(set(ends.tolist()))
        if len(possible) > 1:
            end = next(chances, None)
            if not is_whole(end) or end not in possible:
                fault = "there is none left" if end is None else f"the next is {show(end)}"
                raise BoardError(
                    f"a chance sends the piece to one of {show(possible)}, and in chances= "
                    f"{fault}; list there the square to which each chance led, in order"
                )
            outcomes = outcomes[ends == end]
    return int(outcomes[0])
