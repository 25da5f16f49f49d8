"""The board: its fields, and the questions that it answers."""

import dataclasses
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd

from .._util.arguments import Default, counted, if_stated, show
from ..errors import BoardError
from ..rules.choice import Choice, Strategy, as_die_or_choice, as_strategy
from ..rules.die import Die, DieLike
from ..rules.game_rules import USUAL_SIZE, GameRules, as_goal, as_size, doubt_about_usual_size
from ..rules.house import HouseRules
from ..rules.jumps import Jumps, JumpsLike, as_jumps, by_direction, merge
from ..rules.overshoot import MoveRule, OvershootRule, as_move_rule, as_overshoot_rule, clamp
from ..rules.players import as_start
from ..rules.special_squares import NO_SPECIALS, Special, Specials, as_specials
from ..rules.user_functions import UserFunction, is_bare_function, name_of, remembering
from ..steps.step_code import StepCallable
from ..steps.step_function import StepFunction, as_step
from . import (
    choice_questions,
    jump_questions,
    length_questions,
    matrix_questions,
    race_questions,
    replayed_games,
    simulated_games,
    square_questions,
)
from .constructors import (
    JUMPS_TWICE,
    from_fields,
    grid_fields,
    random_board,
    refuse_dropping,
    refuse_unknown,
)
from .engines import Engines, SharedEngines
from .presets import preset_fields
from .step_engines import StepEngines

_DEFAULT_SIZE = Default(USUAL_SIZE)
_NO_RULES = HouseRules()
_USUAL = {  # The repr shows the fields that differ from these.
    "die": Die.fair(6),
    "overshoot": clamp,
    "start": 0,
    "rules": _NO_RULES,
    "goal": None,
    "move": None,
    "strategy": "fastest",
    "step": None,
    "memory": None,
    "shared": None,
}


@dataclasses.dataclass(frozen=True, init=False, repr=False)
class Board:
    """A game of Snakes and Ladders: a frozen, hashable, picklable dataclass.

    Parameters
    ----------
    size : int
        The last square. Squares run from 0, which is off the board. It may be left out if it is
        100, and the board is bare or has something on a square above 90.
    ladders, snakes : mapping, pairs, (n, 2) array, or DataFrame with ``start`` and ``end``
        A jump starts on any square but 0 and the goal, ends on any, and costs no turn.
    jumps : the same, optional
        Ladders and snakes together, in place of those two. They are told apart by direction.
    die : int, str, mapping, Die or Choice
        A number of sides, dice such as ``"2d6"``, ``{face: weight}``, a list of chances for faces
        1, 2, ..., a `Die`, or a `Choice` of dice. A list of whole numbers could be faces or
        weights, so write ``Die([1, 1, 2])`` or ``Die.weighted([1, 1, 2])``.
    overshoot : {"clamp", "exact", "bounce", "reroll"} or callable
        What a roll that passes `size` does: land there, stay put, go back by the excess, be made
        again, or go to ``overshoot(square, roll, size)``, which may give a chance as `move` may.
    start : int
        Where a piece begins. The square there does not act at the outset.
    rules : HouseRules
        All the house rules, as one value.
    goal : int, optional
        The square that wins, if that is not `size`.
    squares : mapping from square to special, optional
        Each a `Chance`, `Choice`, `MissTurn`, `RollAgain`, `Shield`, `Hold`, `Safe` or `Prison`.
    move : callable, optional
        ``move(square, roll, size)`` gives the square landed on, a list of ``(square, weight)``
        pairs for a chance, or None for the usual. It is asked about every roll when the board is
        made.
    strategy : {"fastest", "to_win"} or callable
        How the player chooses: for the fewest expected turns, for the best chance against one
        opponent, or by ``strategy(square, options)``. Every question is answered under it.
    step : callable, optional
        A rule of your own. ``step(piece)`` is called for each roll, and moves the `Piece`. It takes
        the place of `move`, `squares` and the house rules.
    memory, shared : hashable, optional
        What `step` finds at first in ``piece.memory`` and in ``piece.shared``.
    **house_rules
        Any field of `HouseRules`, such as ``capture=True``. It is added to `rules`.

    Notes
    -----
    The answers that a function gives when the board is made are part of the board. Copies, pickles
    and what-ifs use them, whatever becomes of the function.

    Raises
    ------
    BoardError
        Naming the value at fault, and the cure.

    Examples
    --------
    >>> board = sl.Board(30, ladders={3: 22, 11: 26}, snakes={17: 4, 27: 1}, overshoot="exact")
    >>> board.summary()["mean_turns"].round(2).item()
    14.01
    """

    size: int
    ladders: Jumps
    snakes: Jumps
    die: Die | Choice
    overshoot: OvershootRule
    start: int
    rules: HouseRules
    # A pickle from before these fields existed takes their defaults from the class.
    goal: int | None = None
    squares: Specials = NO_SPECIALS
    move: MoveRule | None = None
    strategy: Strategy = "fastest"
    step: StepCallable | None = None
    memory: Hashable = None
    shared: Hashable = None

    def __init__(
        self,
        size: int = _DEFAULT_SIZE,
        *,
        ladders: JumpsLike = (),
        snakes: JumpsLike = (),
        jumps: JumpsLike | None = None,
        die: DieLike | Choice = 6,
        overshoot: str | OvershootRule = "clamp",
        start: int = 0,
        rules: HouseRules = _NO_RULES,
        goal: int | None = None,
        squares: Mapping[int, Special] | None = None,
        move: MoveRule | None = None,
        strategy: Strategy = "fastest",
        step: StepCallable | None = None,
        memory: Hashable = None,
        shared: Hashable = None,
        **house_rules: Any,
    ) -> None:
        refuse_unknown(type(self), house_rules)
        is_stated, size = if_stated(size) is not None, as_size(size)
        goal = as_goal(goal, size)
        if not isinstance(rules, HouseRules):
            raise BoardError(f"rules is {show(rules)}; give sl.HouseRules(...)")
        ups, downs = as_jumps(ladders, size, "ladder", goal), as_jumps(snakes, size, "snake", goal)
        if jumps is not None:
            if ups or downs:
                raise BoardError(JUMPS_TWICE)
            ups, downs = by_direction(as_jumps(jumps, size, goal=goal))
        vars(self).update(
            size=size,
            ladders=ups,
            snakes=downs,
            die=as_die_or_choice(die),
            overshoot=remembering("overshoot", as_overshoot_rule(overshoot)),
            start=as_start(start, size, goal),
            rules=rules.with_changes(house_rules),
            goal=None if goal == size else goal,
            squares=as_specials(squares),
            move=remembering("move", as_move_rule(move)),
            strategy=remembering("strategy", as_strategy(strategy)),
        )
        vars(self).update(
            step=as_step(step, self._game_rules(), memory, shared), memory=memory, shared=shared
        )
        self._engines.check()
        is_bare = not (ups or downs or self.squares or self.goal)
        if not (is_stated or is_bare) and (
            doubt := doubt_about_usual_size(self.jumps, self.squares, self.goal)
        ):
            raise BoardError(f"the board has no size, and {doubt}; give one, as in size=100")

    # How long a game lasts
    exact_distribution = length_questions.exact_distribution
    count_distribution = length_questions.count_distribution
    summary = length_questions.summary
    quantiles = length_questions.quantiles
    playing_time = length_questions.playing_time
    finishes_within = length_questions.finishes_within
    impossible_turns = length_questions.impossible_turns
    tail_decay = length_questions.tail_decay
    quasi_stationary = length_questions.quasi_stationary

    # Who wins
    win_probabilities = race_questions.win_probabilities
    place_probabilities = race_questions.place_probabilities
    odds = race_questions.odds
    drama = race_questions.drama

    # Square by square
    expected_turns = square_questions.expected_turns
    expected_visits = square_questions.expected_visits
    position_distribution = square_questions.position_distribution
    reach_probability = square_questions.reach_probability
    traps = square_questions.traps

    # What a jump, a face or a choice is worth
    jump_stats = jump_questions.jump_stats
    jump_effects = jump_questions.jump_effects
    die_effects = jump_questions.die_effects
    best_play = choice_questions.best_play

    # As matrices
    states = matrix_questions.states
    roll_matrix = matrix_questions.roll_matrix
    jump_matrix = matrix_questions.jump_matrix
    transition_matrix = matrix_questions.transition_matrix
    transient_matrix = matrix_questions.transient_matrix
    fundamental_matrix = matrix_questions.fundamental_matrix

    # Rolling the dice
    simulate = simulated_games.simulate
    simulate_distribution = simulated_games.simulate_distribution
    replay = replayed_games.replay
    replays = replayed_games.replays
    play = replayed_games.play
    shortest_game = replayed_games.shortest_game

    @classmethod
    def classic(cls, **changes: Any) -> Self:
        """Milton Bradley's board of 1952, with any fields or house rules changed.

        Any roll that reaches 100 wins, and a game takes 35.835 turns on average. The preset
        "hasbro" has the exact finish of the boxed rules, and takes 39.225.

        Examples
        --------
        >>> sl.Board.classic(overshoot="exact")
        Board(size=100, 9 ladders, 10 snakes, overshoot='exact')
        """
        return cls.preset("classic", **changes)

    @classmethod
    def preset(cls, name: str, **changes: Any) -> Self:
        """One of the boards that `presets` lists, with any fields or house rules changed.

        ``squares=`` or ``rules=`` is refused if it would drop some of the preset's own, unless it
        is empty. To replace those, use `replace`.

        Examples
        --------
        >>> sl.Board.preset("reddit")
        Board(size=100, 8 ladders, 8 snakes, overshoot='exact', start=1)
        """
        fields = preset_fields(name)
        refuse_dropping(fields, changes, f"sl.Board.preset({name!r})")
        return from_fields(cls, fields, changes)

    @classmethod
    def from_jumps(cls, jumps: JumpsLike, size: int = _DEFAULT_SIZE, **fields: Any) -> Self:
        """A board whose `jumps` are sorted into ladders and snakes by their direction.

        Examples
        --------
        >>> sl.Board.from_jumps([(3, 22), (17, 4)], size=30).snakes
        {17: 4}
        """
        return from_fields(cls, {}, {"jumps": jumps, "size": size, **fields})

    @classmethod
    def from_grid(cls, rows: Iterable[Iterable[int]], **fields: Any) -> Self:
        """A board from a grid that gives each square's destination, or 0 or -1 for none.

        Square 1 is at the bottom left, and the numbers zigzag upwards, as on a printed board.
        `rows` may be lists, an array or a DataFrame, with the top row first. Read a file with
        ``pd.read_csv(path, header=None)``, or pandas takes the top row for a header.

        Examples
        --------
        >>> sl.Board.from_grid([[0, 3, 0], [0, 0, 0], [0, 6, 0]]).jumps
        {2: 6, 8: 3}
        """
        return from_fields(cls, grid_fields(rows), fields)

    @classmethod
    def random(
        cls,
        size: int = 100,
        *,
        ladders: int = 9,
        snakes: int = 10,
        max_span: int | None = None,
        seed: Any = None,
        **fields: Any,
    ) -> Self:
        """A board with jumps placed at random, on which every game ends.

        No jump starts on the start, the goal or a special square. None ends on a special square
        or on another's start, unless there is no other square within `max_span`, the most squares
        that a jump may cover.

        Examples
        --------
        >>> sl.Board.random(30, ladders=3, snakes=4, max_span=10, seed=1)
        Board(size=30, 3 ladders, 4 snakes)
        """
        return random_board(cls, size, ladders, snakes, max_span, seed, fields)

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields or house rules changed.

        ``jumps=`` sets both the ladders and the snakes. ``rules=`` sets all the house rules, but a
        keyword such as ``capture=True`` leaves the others as they are.

        Examples
        --------
        >>> board = sl.Board.classic()
        >>> board.replace(die=4, jumps=board.jumps | {79: 81})
        Board(size=100, 10 ladders, 10 snakes, die=Die.fair(4))
        """
        return from_fields(type(self), self._fields(), changes)

    @cached_property
    def jumps(self) -> Jumps:
        """Ladders and snakes together, as a read-only mapping from start to end."""
        return merge(self.ladders, self.snakes)

    def to_frame(self) -> pd.DataFrame:
        """The jumps, in order of start.

        Returns
        -------
        DataFrame
            Indexed by ``jump``, with ``start``, ``end`` and ``kind`` ("ladder" or "snake").

        Examples
        --------
        >>> sl.Board(30, ladders={3: 22}, snakes={17: 4}).to_frame()
              start  end    kind
        jump
        0         3   22  ladder
        1        17    4   snake
        """
        return self.jumps.to_frame()

    def to_json(self, path: str | PathLike[str]) -> None:
        """Save every field in a versioned JSON file, which `read_board` reads back equal.

        The write is atomic: if it fails, a file already at `path` is left as it was.

        Parameters
        ----------
        path : str or Path

        Raises
        ------
        BoardError
            If `overshoot`, `move`, `strategy` or `step` is your own function. A file holds no code.
        OSError
            If `path` is read-only, or cannot be written.
        ValueError
            If `path` is named as a spreadsheet, which it would replace.

        Examples
        --------
        >>> import tempfile
        >>> board = sl.Board.classic(overshoot="bounce")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     board.to_json(f"{folder}/board.json")
        ...     sl.read_board(f"{folder}/board.json") == board
        True
        """
        from ..files.saved_format import save

        save(self._fields(), Path(path).expanduser())

    def __repr__(self) -> str:
        parts = [
            f"size={self.size}",
            counted(len(self.ladders), "ladder", ""),
            counted(len(self.snakes), "snake", ""),
        ]
        if self.squares:
            parts.append(counted(len(self.squares), "special square", ""))
        for name, usual in _USUAL.items():
            if (value := getattr(self, name)) != usual:
                parts.append(f"{name}={name_of(value) if callable(value) else value!r}")
        return f"{type(self).__name__}({', '.join(parts)})"

    def _fields(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone: tables are rebuilt when wanted. A step function holds its memories."""
        return self._fields() | {"memory": None, "shared": None}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        """Restore the fields. A pickle from before 2.0 holds bare functions, so ask them now."""
        asked = "overshoot", "move", "strategy"
        bare = [name for name in asked if is_bare_function(name, fields.get(name))]
        vars(self).update(fields)
        if isinstance(self.step, StepFunction):
            vars(self).update(self.step.first_memories)
        for name in bare:
            vars(self)[name] = function = UserFunction(name, fields[name])
            function.rescales_chances = True
        if bare:
            with suppress(BoardError):  # It opens all the same, and a question gets the refusal.
                self._engines.check()

    def _repr_html_(self) -> str | None:
        if find_spec("matplotlib") is None:
            return None
        from ..plot.boards.pages import as_html

        return as_html(self)

    def _game_rules(self) -> GameRules:
        return GameRules(
            self.size, self.goal or self.size, self.start, self.jumps, self.squares, self.die,
            self.overshoot, self.move, self.rules, self.step is not None,
        )  # fmt: skip

    @cached_property
    def _engines(self) -> Engines:
        if self.step is None:
            return Engines(self._game_rules(), self.strategy)
        assert isinstance(self.step, StepFunction)
        return StepEngines(self._game_rules(), self.strategy, step=self.step)


def as_board(board: object) -> Board:
    """`board`, if it is one."""
    if not isinstance(board, Board):
        raise ValueError(f"board is {show(board)}; give a Board, such as sl.Board.classic()")
    return board


def engines_of(board: object) -> SharedEngines:
    """The way in to a board's table, chain and races, for the packages built on `Board`."""
    return as_board(board)._engines
