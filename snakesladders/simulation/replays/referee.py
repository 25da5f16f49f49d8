"""Following the rolls that a user gives, and checking what else their log says of each move."""

from collections.abc import Iterable, Iterator
from typing import Any

from ... import limits
from ..._util.arguments import show
from ...errors import BoardError, UnfinishedGamesWarning, warn
from ...model.piece.move_table import Event
from ...rules.choice import Choice
from ...rules.game_rules import GameRules
from ...rules.house import DOUBLES
from ...rules.players import as_until
from .logs import Seen, as_text, at_move, sides_of_pair
from .move_frame import Player
from .move_record import Move, Option, Playable
from .seating import Seating

_RESULTS = ("drew", "landed", "sent_to", "to_square", "displaced", "displaced_to")
_NONE_LEFT = object()  # None will not do, since a draw may give it.


class Referee:
    """Finds the move that each roll stands for in one game, and refuses one that breaks the rules.

    Where neither the roll nor the log shows how a chance fell, it takes the next of `chances`.
    """

    def __init__(self, game: Playable, rules: GameRules, seating: Seating, chances: Iterator[Any]):
        self._game, self._rules, self._chances = game, rules, chances
        self._players, self._until = seating.players, as_until(seating.until, len(seating.players))
        self._pieces, self._goes, self._moves_made = game.opening, seating.goes, 0
        self._finished: set[int] = set()
        self._begins_mid_game = seating.begins_mid_game

    @property
    def _seat(self) -> int:
        return self._goes % len(self._players)

    @property
    def _turn(self) -> int:
        return self._goes // len(self._players) + 1

    def follow(self, rolls: Iterable[Seen], spare_rolls: bool) -> Iterator[Option]:
        """Each move, until the rolls run out.

        With `spare_rolls`, some may be left over after a last move that states no position.
        """
        for number, seen in enumerate(rolls, 1):
            try:
                if len(self._finished) >= self._until:
                    raise BoardError(self._already_over())
                if not self._is_due(seen):
                    yield from self._turns_left_out(seen)
                    if not self._is_due(seen):
                        message = "nobody can roll again, so the game stops with rolls left over"
                        warn(message, UnfinishedGamesWarning)
                        return
                yield self._apply(self._chosen(self._options(seen), seen))
            except BoardError as error:  # Replace the error, but keep what caused it.
                raise at_move(number, seen, error) from error.__cause__
            if spare_rolls and seen.to_square is None and len(self._finished) >= self._until:
                return

    def _cure(self) -> str:
        """What to do about a wrong move. It lists any names, since a misspelt one adds a player."""
        if self._begins_mid_game:
            return (
                "correct the log, or give the game from its first move, as these moves do not show "
                "who owed a turn, was on a streak or had finished"
            )
        if list(self._players) == list(range(1, len(self._players) + 1)):
            return "correct the log, or give the board, players and starts with which it was played"
        return (
            f"correct the log, whose order of play is {show(self._players)}, or give the board "
            "and starts with which it was played"
        )

    def _already_over(self) -> str:
        others = len(self._finished) < len(self._players)
        play_on = "give until='last' if the others played on, " if others else ""
        cures = f"{play_on}number several games in a 'game' column, or correct the log"
        return f"the game is already over; {cures}"

    def _is_due(self, seen: Seen) -> bool:
        """Whether the next player has a roll to make, or `seen` is the turn that they must miss."""
        if self._seat in self._finished:
            return False
        if seen.roll is None and seen.player in (None, self._players[self._seat]):
            return True
        return self._game.die(self._pieces, self._seat) is not None

    def _turns_left_out(self, seen: Seen) -> Iterator[Option]:
        """Make the missed turns that come before this move, and pass over finished players."""
        unchanged = 0  # Once a whole round passes with no change, none will ever come.
        while unchanged < len(self._players) and not self._is_due(seen):
            before = self._pieces
            if self._seat in self._finished:
                self._goes += 1
            else:
                yield self._apply(self._game.options(before, self._turn, self._seat, None)[0])
            unchanged = unchanged + 1 if self._pieces == before else 0

    def _apply(self, option: Option) -> Option:
        self._moves_made += 1
        limits.REPLAYED_MOVES.check(self._moves_made, "this game", "give fewer rolls")
        if option.move.to_square == self._rules.goal:
            self._finished.add(self._seat)
        self._pieces = option.pieces
        if option.move.ends_turn:
            self._goes += 1
        return option

    def _options(self, seen: Seen) -> list[Option]:
        """The moves that this roll allows, if it is by the right player, die, square and turn."""
        player, index = self._players[self._seat], self._game.die(self._pieces, self._seat)
        if seen.player not in (None, player):
            cure = self._cure()
            if isinstance(player, str):
                cure = f"if {show(player)} is spelt in two ways, correct that name, or else {cure}"
            raise BoardError(f"it is {_called(player)}'s turn, not {seen.player}'s; {cure}")
        if index is None:
            options = self._game.options(self._pieces, self._turn, self._seat, None)
        elif seen.roll is None:
            cure = self._cure() if self._begins_mid_game else "give a face"
            raise BoardError(f"the roll is missing, but {_called(player)} owes no turn; {cure}")
        else:
            options = self._showing(seen, index)
        square, die = self._game.square(self._pieces, self._seat), self._rules.die
        die_name = die.options[index] if isinstance(die, Choice) and index is not None else None
        if seen.from_square not in (None, square):
            fault = f"the piece is on square {square}, not {show(seen.from_square)}"
        elif seen.turn not in (None, self._turn):
            fault = f"it is turn {self._turn}, not {show(seen.turn)}"
        elif die_name is not None and seen.die not in (None, die_name):
            fault = f"the strategy rolls {show(die_name)} on square {square}, not {show(seen.die)}"
        else:
            return options
        raise BoardError(f"{fault}; {self._cure()}")

    def _showing(self, seen: Seen, index: int) -> list[Option]:
        """The moves in which the die with this index shows the roll."""
        die = self._rules.dice[index]
        options = self._game.options(self._pieces, self._turn, self._seat, seen.roll)
        if not options or (seen.pair and max(seen.pair) > sides_of_pair(die)):
            square = self._game.square(self._pieces, self._seat)
            raise BoardError(
                f"the die rolled on square {square} is {die}, which cannot roll "
                f"{show(seen.pair or seen.roll)}; give faces among {show(die.faces)}"
            )
        if self._rules.house.roll_again_on != DOUBLES or sides_of_pair(die) == 0:
            return options
        if seen.double is not None:
            options = [option for option in options if option.move.double == seen.double]
            if not options:
                raise BoardError(
                    f"'double' is {show(seen.double)}, which does not fit a roll of {seen.roll}; "
                    "give True if the two dice were the same, and otherwise False"
                )
        if len({option.move.double for option in options}) > 1:
            half = options[0].move.roll // 2
            raise BoardError(
                f"a roll of {seen.roll} may or may not be a double; give both dice, "
                f"as in ({half}, {half}) or ({half - 1}, {half + 1})"
            )
        return options

    def _chosen(self, options: list[Option], seen: Seen) -> Option:
        """The option that agrees with what was seen. `chances` settles what that leaves open."""
        for name in _RESULTS:
            if (stated := getattr(seen, name)) is not None:
                agreeing = [each for each in options if self._result(each.move, name) == stated]
                if not agreeing:
                    raise BoardError(self._wrong_move([each.move for each in options], seen, name))
                options = agreeing
        # An event is not checked, but it may tell apart two moves that end on one square.
        if seen.blocked is not None:
            agreeing = [each for each in options if _is_blocked(each.move) == seen.blocked]
            options = agreeing if agreeing else options
        first = options[0]
        if len(options) == 1:
            return first
        if seen.to_square is not None:  # A log need not tell of a chance that made no difference.
            if all(_is_blocked(each.move) for each in options):
                return first
            if first.move.notes and all(_differ_only_in_notes(each, first) for each in options):
                notes = first.move.notes._replace(drew=None)
                return first._replace(move=first.move._replace(notes=notes))
        stage = 0  # The chances of one move are settled in the order in which they fell.
        while stage < len(options[0].drawn):
            if len(ends := {option.drawn[stage] for option in options}) > 1:
                end = self._next_chance(sorted(ends))
                options = [option for option in options if option.drawn[stage] == end]
            stage += 1
        return options[0]

    def _result(self, move: Move[int], name: str) -> Any:
        """What a right log of this move has for one of `_RESULTS`."""
        if name == "displaced":
            return tuple(sorted((self._players[seat] for seat, _ in move.displaced), key=str))
        if name == "drew":
            return as_text(move.notes.drew if move.notes else None)
        if name == "displaced_to":
            return move.displaced[0][1] if move.displaced else None
        return getattr(move, name)

    def _wrong_move(self, moves: list[Move[int]], seen: Seen, name: str) -> str:
        """What the move should have been, where the log's value for `name` is wrong."""
        move = moves[0]
        why = _why_it_ends_there(move) if name == "to_square" and len(moves) == 1 else ""
        whose = f"{seen.player}'s" if isinstance(seen.player, str) else "a"
        what = "missed turn on" if seen.roll is None else f"roll of {seen.roll} from"
        verb = {"landed": "land on", "to_square": "end on"}.get(name, f"have {name}")
        right = " or ".join(sorted({show(self._result(each, name)) for each in moves}))
        return (
            f"{whose} {what} square {move.from_square} should {verb} {right}{why}, not "
            f"{show(getattr(seen, name))}; the roll or the square may be miswritten, so "
            f"{self._cure()}"
        )

    def _next_chance(self, ends: list[Any]) -> Any:
        end, by_text = next(self._chances, _NONE_LEFT), {as_text(each): each for each in ends}
        if end is _NONE_LEFT or as_text(end) not in by_text:
            fault = "there is none left" if end is _NONE_LEFT else f"the next is {show(end)}"
            if self._rules.has_step:
                raise BoardError(
                    f"the piece draws one of {show(ends)}, and in chances= {fault}; list there "
                    "what came up in each draw, in order, or give the log a column 'drew'"
                )
            raise BoardError(
                f"a chance sends the piece to one of {show(ends)}, and in chances= {fault}; "
                "list there the square to which each chance led, in order"
            )
        return by_text[as_text(end)]


def refuse_spare_chances(chances: Iterator[Any]) -> None:
    """Refuse what is left of ``chances=`` once every game has been followed."""
    unused = next(chances, _NONE_LEFT)
    if unused is not _NONE_LEFT:
        raise BoardError(
            f"{show(unused)} is left over in chances=, as the game met no chance that needed it; "
            "list only how each chance fell, and none that a log's own columns settle"
        )


def _is_blocked(move: Move[int]) -> bool:
    return bool(move.event & Event.UNDONE.value)


def _differ_only_in_notes(one: Option, other: Option) -> bool:
    return bool(
        one.pieces == other.pieces and one.move._replace(notes=other.move.notes) == other.move
    )


def _why_it_ends_there(move: Move[int]) -> str:
    """A remark for a message, if another piece or a jump decided where this move ends."""
    if _is_blocked(move):
        return " (another piece is in the way)"
    jumps = move.ladders + move.snakes
    if jumps == 0 or move.event & Event.MOVED.value:
        return ""
    if jumps > 1:
        return f" (by the jumps from {move.landed})"
    return f" (by the {'ladder' if move.ladders else 'snake'} on {move.landed})"


def _called(player: Player) -> str:
    return player if isinstance(player, str) else f"player {player}"
