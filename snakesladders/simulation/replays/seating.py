"""Who plays a game, in what order and from where: as the user states, or as a log shows."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ... import limits
from ..._util.arguments import counted, is_keyed, keyed, show, whole
from ...errors import BoardError
from ...rules.game_rules import GameRules
from ...rules.players import ONE, as_until, in_order_of_play, line_up, seat_of
from .logs import Log, Seen, as_player, folded, naming_game
from .move_frame import Player


class Seating(NamedTuple):
    """The players of one game, from the one who begins each round, and their squares."""

    players: Sequence[Player]
    starts: list[int]
    until: str | int
    goes: int = 0
    """How many goes had ended before the first move that is given."""

    @classmethod
    def numbered(cls, starts: tuple[int, ...], until: str | int, to_move: int) -> "Seating":
        """Players 1, 2, ... on these squares. Each round begins with player `to_move`."""
        first = seat_of(to_move, len(starts))
        return cls(_from(first, range(1, len(starts) + 1)), _from(first, starts), until)

    @property
    def attrs(self) -> dict[str, Any]:
        """What a frame's ``attrs`` say of this seating, in the words of `play`'s arguments."""
        attrs: dict[str, Any] = {}
        count = len(self.players)
        one = self.players.index(1) if 1 in self.players else 0
        if count > 1 and _from(one, self.players) == list(range(1, count + 1)):
            attrs["starts"] = [int(square) for square in _from(one, self.starts)]
            if one > 0:
                attrs["to_move"] = self.players[0]
        if (until := as_until(self.until, count)) > 1:
            attrs["until"] = "last" if until == count else until
        return attrs


def _from(first: int, circle: Sequence[Any]) -> list[Any]:
    """The items once round, beginning with the one at index `first`."""
    return [*circle[first:], *circle[:first]]


def seatings_of(
    log: Log, rules: GameRules, players: int, starts: Any, until: str | int, to_move: int
) -> list[Seating]:
    """The seating of each game of a log. The log supplies whatever the user has not stated."""
    starts, seatings = _read_starts(starts, log), []
    for game, moves in enumerate(log.games):
        with naming_game(log.labels, game):
            seatings.append(_seating_of(moves, log, rules, players, starts, until, to_move))
    return seatings


def _read_starts(starts: Any, log: Log) -> list[int] | dict[Player, int] | None:
    """A user's ``starts`` for a log: a list, or a dict if it gives squares by name."""
    if starts is None:
        return None
    players = {folded(move.player): move.player for game in log.games for move in game}
    names = [player for player in players.values() if isinstance(player, str)]
    if names and is_keyed(starts):
        by_name = {}
        for name, square in keyed(starts, "starts", "{name: square}", BoardError).items():
            if (player := players.get(folded(as_player(name)))) is None:
                raise BoardError(f"starts has {show(name)}; give names among {show(names)}")
            by_name[player] = square
        return by_name
    squares = in_order_of_play(starts)
    if names and len(log.games) > 1 and any(square != squares[0] for square in squares):
        raise BoardError(
            f"starts={show(squares)} could go with the players, or with their order in each game; "
            f"give the squares by name, as in starts={{{show(names[0])}: {show(squares[0])}}}"
        )
    return squares


def _seating_of(
    moves: list[Seen],
    log: Log,
    rules: GameRules,
    players: int,
    starts: list[int] | dict[Player, int] | None,
    until: str | int,
    to_move: int,
) -> Seating:
    order = _order_of_play(moves, log.is_replay)
    shown = _first_squares(moves, rules) if log.is_replay and starts is None else {}
    first = order[0] if order else 1
    if players is ONE and starts is None and _attrs_apply(moves, order, log, rules):
        starts, first = log.attrs["starts"], log.attrs.get("to_move", 1)
    if to_move != 1:
        first = to_move
    if log.is_replay and until == "first":
        plays_on = any(move.to_square == rules.goal for move in moves[:-1])
        until = log.attrs.get("until", "last" if plays_on else until)

    square_of = _line_up(order, rules, players, starts) | shown
    seated = list(square_of)
    if first not in seated:
        raise BoardError(f"to_move is {show(first)}; give one of the players {show(seated)}")
    seated = _from(seated.index(first), seated)

    goes = 0
    if log.is_replay and moves:  # It may begin in the middle of the game.
        turn = whole(moves[0].turn, "the first move's turn", 1, BoardError)
        limits.SIMULATED_TURNS.check(turn, "the first move", "number the turns from 1")
        seat = seated.index(moves[0].player) if moves[0].player in seated else 0
        goes = (turn - 1) * len(seated) + seat
        if rules.has_step and (goes or moves[0].move not in (None, 0, 1)):
            raise BoardError(
                "these moves begin in the middle of a game, and a step function may depend on what "
                "came before; give the game from its first move"
            )
    return Seating(seated, [square_of[player] for player in seated], until, goes)


def _line_up(order: list[Player], rules: GameRules, players: int, starts: Any) -> dict[Player, Any]:
    """Each player's first square, in the order in which they sit round the board.

    Where the user has counted the players, and the log numbers them from 1, they sit in order of
    number, and some may never move. Otherwise they are those whom the log shows, in its `order`.
    """
    by_name, listed = (starts, None) if isinstance(starts, Mapping) else ({}, starts)
    squares = line_up(players, listed, rules)
    numbers = range(1, len(squares) + 1)
    if not by_name and all(player in numbers for player in order):
        return dict(zip(numbers, squares, strict=True))
    is_counted = players is not ONE or listed is not None
    if is_counted and len(squares) != len(order):
        raise BoardError(
            f"players= or starts= is for {counted(len(squares), 'player')}, but the log has "
            f"{show(order)}; leave out players=, and give any starts by name"
        )
    if listed is not None:
        return dict(zip(order, squares, strict=True))
    return {player: by_name.get(player, rules.start) for player in order}


def _order_of_play(moves: list[Seen], is_replay: bool) -> list[Player]:
    """The players in order of first move, and then any who are only displaced."""
    first_turn: dict[Player, int | None] = {}
    for move in moves:
        if move.player is not None:
            first_turn.setdefault(move.player, move.turn)
    order = list(first_turn)
    if is_replay:  # If it begins in the middle of a round, those who end that round come last.
        order.sort(key=lambda player: first_turn[player] == moves[0].turn)
    displaced = [player for move in moves for player in move.displaced or ()]
    return list(dict.fromkeys(order + displaced)) if order else []


def _first_squares(moves: list[Seen], rules: GameRules) -> dict[Player, int]:
    """The square on which each player is first seen, whether moving or being displaced.

    A step function can move a piece that it has not met, and the log does not show from where.
    """
    squares: dict[Player, int | None] = {}
    for move in moves:
        if move.player is not None and move.from_square is not None:
            squares.setdefault(move.player, move.from_square)
        if move.to_square is not None:
            for other in move.displaced or ():
                squares.setdefault(other, None if rules.has_step else move.to_square)
    return {player: square for player, square in squares.items() if square is not None}


def _attrs_apply(moves: list[Seen], order: list[Player], log: Log, rules: GameRules) -> bool:
    """Whether the line-up that a frame of ours carries in its ``attrs`` applies to these moves.

    A replay shows its own line-up, unless it stops within the first round, or has a step function.
    """
    if "starts" not in log.attrs or (order and order[0] != log.attrs.get("to_move", 1)):
        return False
    return rules.has_step or not (log.is_replay and moves and moves[-1].turn != 1)
