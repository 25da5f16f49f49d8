"""Who plays a game, in what order and from where: as the user states, or as a log shows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ... import limits
from ..._util.arguments import counted, is_keyed, keyed, show, whole
from ...errors import BoardError
from ...rules.game_rules import GameRules
from ...rules.players import as_until, in_order_of_play, line_up, players_from, seat_of
from .logs import Log, Seen, as_player, folded, naming_game
from .move_frame import Player


class Seating(NamedTuple):
    """The players of one game, from the one who begins each round, and their squares."""

    players: Sequence[Player]
    starts: list[int]
    until: str | int
    goes: int = 0
    """How many goes had ended before the first move that is given."""
    begins_mid_game: bool = False
    has_unseen: bool = False
    """Whether these moves are part of a replay, and do not show where some player stood."""

    @classmethod
    def numbered(cls, starts: tuple[int, ...], until: str | int, to_move: int) -> "Seating":
        """Players 1, 2, ... on these squares. Each round begins with player `to_move`."""
        first_seat = seat_of(to_move, len(starts))
        return cls(players_from(to_move, len(starts)), _rotated(first_seat, starts), until)

    @property
    def attrs(self) -> dict[str, Any]:
        """What a frame's ``attrs`` say of this seating, in the words of `play`'s arguments."""
        attrs: dict[str, Any] = {}
        count = len(self.players)
        seat_of_1 = self.players.index(1) if 1 in self.players else 0
        if count > 1 and _rotated(seat_of_1, self.players) == list(range(1, count + 1)):
            attrs["starts"] = [int(square) for square in _rotated(seat_of_1, self.starts)]
            if self.players[0] != 1:
                attrs["to_move"] = self.players[0]
        if (until := as_until(self.until, count)) > 1:
            attrs["until"] = "last" if until == count else until
        return attrs


def _rotated(first: int, circle: Sequence[Any]) -> list[Any]:
    """The items once round, beginning with the one at index `first`."""
    return [*circle[first:], *circle[:first]]


class Stated(NamedTuple):
    """What the user says of a log's games. Each is None if the log is to supply it."""

    players: int | None
    starts: Any
    until: str | int | None = None
    to_move: int | None = None


def seatings_of(log: Log, rules: GameRules, stated: Stated) -> list[Seating]:
    """The seating of each game of a log."""
    stated, seatings = stated._replace(starts=_read_starts(stated.starts, log)), []
    for game, moves in enumerate(log.games):
        with naming_game(log.labels, game):
            seatings.append(_seating_of(moves, log, rules, stated))
    return seatings


def _read_starts(starts: Any, log: Log) -> list[int] | dict[Player, int] | None:
    """A user's ``starts`` for a log: a list, or a dict if it gives squares by name."""
    if starts is None:
        return None
    in_the_log = (player for game in log.games for player in _order_of_play(game, log.is_replay))
    players = {folded(player): player for player in in_the_log}
    names = [player for player in players.values() if isinstance(player, str)]
    if names and is_keyed(starts):
        by_name = {}
        for name, square in keyed(starts, "starts", "{name: square}", BoardError).items():
            if (player := players.get(folded(as_player(name)))) is None:
                raise BoardError(f"starts has {show(name)}; give names among {show(names)}")
            if player in by_name:
                raise BoardError(f"starts has {show(player)} in two spellings; give each name once")
            by_name[player] = square
        return by_name
    squares = in_order_of_play(starts)
    if names and len(log.games) > 1 and any(square != squares[0] for square in squares):
        raise BoardError(
            f"starts={show(squares)} could go with the players, or with their order in each game; "
            f"give the squares by name, as in starts={{{show(names[0])}: {show(squares[0])}}}"
        )
    return squares


def _seating_of(moves: list[Seen], log: Log, rules: GameRules, stated: Stated) -> Seating:
    order = _order_of_play(moves, log.is_replay)
    starts, first_player = stated.starts, order[0] if order else 1
    if stated.starts is None and _attrs_apply(moves, order, log, rules, stated.players):
        starts, first_player = log.attrs["starts"], log.attrs.get("to_move", 1)
    if stated.to_move is not None:
        first_player = stated.to_move
    until = _until_shown(moves, log, rules) if stated.until is None else stated.until

    square_of = _line_up(order, rules, stated.players, starts, log.is_anonymous)
    if log.is_replay and stated.starts is None:
        square_of |= _first_squares(moves, rules)
    seated = _beginning_with(first_player, list(square_of))

    goes, begins_mid_game = 0, False
    if log.is_replay and moves:
        goes = _goes_before(moves[0], seated)
        begins_mid_game = goes > 0 or moves[0].move not in (None, 0, 1)  # Moves count from 0 or 1.
    if begins_mid_game and (rules.has_step or rules.has_shields):
        hidden = "a step function may depend on" if rules.has_step else "shields depend on"
        raise BoardError(
            f"these moves begin in the middle of a game, and {hidden} what came before; give the "
            "game from its first move"
        )
    line_up_is_known = stated.players is not None or starts is not None
    players_in_attrs = len(log.attrs.get("starts", ()))
    some_never_appear = 0 < len(order) < max(len(seated), players_in_attrs)
    has_unseen = some_never_appear and not line_up_is_known
    squares = [square_of[player] for player in seated]
    return Seating(seated, squares, until, goes, begins_mid_game, has_unseen)


def _beginning_with(first_player: Any, seated: list[Player]) -> list[Player]:
    spellings = [folded(player) for player in seated]
    if folded(first_player) not in spellings:
        raise BoardError(f"to_move is {show(first_player)}; give one of the players {show(seated)}")
    return _rotated(spellings.index(folded(first_player)), seated)


def _goes_before(move: Seen, seated: list[Player]) -> int:
    """How many goes had ended before this move of a replay."""
    turn = whole(move.turn, "the first move's turn", 1, BoardError)
    limits.SIMULATED_TURNS.check(turn, "the first move", "number the turns from 1")
    seat = seated.index(move.player) if move.player in seated else 0
    return (turn - 1) * len(seated) + seat


def _until_shown(moves: list[Seen], log: Log, rules: GameRules) -> str | int:
    """How many must finish, if the user does not say. Only a replay may go past the first."""
    if not log.is_replay:
        return "first"
    plays_on = any(move.to_square == rules.goal for move in moves[:-1])
    until: str | int = log.attrs.get("until", "last" if plays_on else "first")
    return until


def _line_up(
    order: list[Player], rules: GameRules, players: int | None, starts: Any, is_anonymous: bool
) -> dict[Player, Any]:
    """Each player's first square, in the order in which they sit round the board.

    Players 1, 2, ... sit in order of number, and some may never move, if the user has counted them
    or the log `is_anonymous`. Otherwise the players are those of `order`, who are in the log.
    """
    if isinstance(starts, dict):
        if players is not None:
            _check_count(whole(players, "players", 1, BoardError), order)
        return {player: starts.get(player, rules.start) for player in order}
    if players is None and starts is None and order and not is_anonymous:
        return dict.fromkeys(order, rules.start)
    if players is None:
        highest = max((player for player in order if isinstance(player, int)), default=1)
        players = len(starts) if starts else highest
    squares = line_up(players, starts, rules)
    numbers = range(1, len(squares) + 1)
    if all(player in numbers for player in order):
        return dict(zip(numbers, squares, strict=True))
    _check_count(len(squares), order)
    return dict(zip(order, squares, strict=True))


def _check_count(players: int, order: list[Player]) -> None:
    if players != len(order):
        raise BoardError(
            f"players= or starts= is for {counted(players, 'player')}, but the log has "
            f"{show(order)}; leave out players=, and give any starts by name"
        )


def _order_of_play(moves: list[Seen], is_replay: bool) -> list[Player]:
    """The players in order of first move, and then any who are only displaced."""
    first_turn: dict[Player, int | None] = {}
    for move in moves:
        if move.player is not None:
            first_turn.setdefault(move.player, move.turn)
    order = list(first_turn)
    if is_replay:  # If it begins in the middle of a round, those who end that round come last.
        ending = [player for player in order if first_turn[player] == moves[0].turn]
        order = [player for player in order if player not in ending] + ending
    displaced = [player for move in moves for player in move.displaced or ()]
    return list(dict.fromkeys(order + displaced)) if order else []


def _first_squares(moves: list[Seen], rules: GameRules) -> dict[Player, int]:
    """The square on which each player is first seen, whether moving or being displaced.

    A step function can move a piece that it has not met, and the log does not show from where.
    """
    squares: dict[Player, int | None] = {}
    for move in moves:
        if move.player is None:  # Anybody may have moved, so no later square is surely a first.
            break
        squares.setdefault(move.player, move.from_square)
        if move.to_square is not None:
            for other in move.displaced or ():
                squares.setdefault(other, None if rules.has_step else move.to_square)
    return {player: square for player, square in squares.items() if square is not None}


def _attrs_apply(
    moves: list[Seen], order: list[Player], log: Log, rules: GameRules, players: int | None
) -> bool:
    """Whether the line-up that a frame of ours carries in its ``attrs`` applies to these moves.

    A replay shows its own line-up, unless it stops within the first round, or has a step function.
    """
    if "starts" not in log.attrs or players not in (None, len(log.attrs["starts"])):
        return False
    if order and order[0] != log.attrs.get("to_move", 1):
        return False
    stops_in_first_round = not moves or moves[-1].turn == 1
    return stops_in_first_round or rules.has_step or not log.is_replay
