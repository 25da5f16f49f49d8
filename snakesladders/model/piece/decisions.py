"""The move table with the player's choices still open, and the table that a policy makes of it.

A *node* is a place where the player may choose: a state, where the options are the dice, or a
landing, where they are squares. A *policy* gives the index of an option for each node.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..._util.array_types import Ints, Mask, Numbers
from ..._util.jit import STEPS_PER_MOVE, Kernel
from ...errors import EndlessError
from ...rules.choice import Choice
from ...rules.game_rules import GameRules
from ...rules.user_functions import answers_of
from ..meetings import UNDONE
from .move_table import Event, Moves, MoveTable


class ChoiceCells(NamedTuple):
    """The moves that land on a choice, each given by its state, die and outcome."""

    state: Ints
    die: Ints
    outcome: Ints
    landing: Ints
    """The number of each cell's landing. Cells whose options do the same things share one."""
    examples: Ints
    """For each such number, the index of one of its cells."""


@dataclass(frozen=True, eq=False)
class DecisionTable:
    """A Markov decision process. The nodes are the states, and then the landings."""

    wide: MoveTable
    """A table whose columns run by die, then by option on landing, then by outcome."""
    dice: int
    options: int
    context: Ints | None = None
    """A label for each move of `wide`. Moves with different labels never share a landing."""

    @cached_property
    def moves(self) -> Moves:
        """The moves, indexed by state, die, option and outcome."""
        return Moves._make(map(self._by_option, self.wide.moves))

    @property
    def states(self) -> int:
        """How many nodes are states."""
        return len(self.wide.square)

    @property
    def nodes(self) -> int:
        """How many nodes there are."""
        return len(self.square)

    @cached_property
    def cells(self) -> ChoiceCells:
        """The moves that land on a choice, grouped into landings."""
        moves = self.moves
        chosen = ~moves.without(Event.CHOICE)[:, :, 0]
        state, die, outcome = np.nonzero(chosen if chosen.any() else chosen[:0])
        key = moves.landed[state, die, 0, outcome].astype(np.int64)
        for option in range(self.options):
            cell = state, die, option, outcome
            key = packed(key, moves.next_state[cell], moves.ends_turn[cell])
            if self.context is not None:
                key = packed(key, self._by_option(self.context)[cell])
            _, examples, key = np.unique(key, return_index=True, return_inverse=True)
        return ChoiceCells(state, die, outcome, key, examples)

    def at_landings(self, column: Numbers) -> Numbers:
        """One of the arrays of `moves`, indexed by landing and option."""
        state, die, outcome, _, examples = self.cells
        return column[state[examples], die[examples], :, outcome[examples]]

    @cached_property
    def square(self) -> Ints:
        """The square of each node."""
        return np.concatenate([self.wide.square, self.at_landings(self.moves.landed)[:, 0]])

    @cached_property
    def targets(self) -> Ints:
        """The next node, by node, option and outcome. A node with few options repeats its last."""
        return self.by_node(self.wide.moves.next_state, self.states + self.cells.landing)

    @cached_property
    def ends_turn(self) -> Mask:
        """Shaped as `targets`. A move through a landing ends the turn only after the choice."""
        return self.by_node(self.wide.moves.ends_turn, False)

    def follow(self, policy: Ints) -> MoveTable:
        """The ordinary table of a player who keeps to `policy`."""
        return replace(self.wide, moves=self.moves_under(policy))

    def moves_under(self, policy: Ints) -> Moves:
        """The moves of `follow`."""
        dice = np.minimum(policy[: self.states], self.dice - 1)
        state, die, outcome, landing, _ = self.cells
        made = dice[state] == die
        state, die, outcome = state[made], die[made], outcome[made]
        option = np.minimum(policy[self.states + landing[made]], self.options - 1)
        rows = (np.arange(self.states) * self.dice + dice) * self.options

        def chosen(column: Numbers) -> Numbers:
            if column.strides[0] == 0:  # The same from every state, and for every option.
                return column[0, :, 0].take(dice, axis=0)
            table = column.reshape(-1, column.shape[-1]).take(rows, axis=0)
            table[state, outcome] = column[state, die, option, outcome]
            return table

        return Moves._make(map(chosen, self.moves))

    def check_turns_end(self, cure: str) -> None:
        """Refuse a game in which some way of playing keeps one turn going for ever."""
        if self.wide.moves.ends_turn.all():
            return
        worst = self._with_extra_rolls_undone()
        goes_on = ~np.einsum("...i->...", worst.ends_turn)  # Far quicker than any(axis=2).
        endless = np.asarray(goes_on.any(axis=1))
        suspects = np.flatnonzero(endless)[::-1].copy()
        steps = STEPS_PER_MOVE * len(suspects) * worst.targets[0].size
        _drop_those_that_end.for_next_job(steps)(worst.targets, goes_on, suspects, endless)
        if endless.any():
            raise EndlessError(
                f"a turn that reaches square {worst.square[endless].max()} could never end, as "
                f"every roll from there can lead to another; {cure}"
            )

    def _with_extra_rolls_undone(self) -> "DecisionTable":
        """The worst case under ``block``: each roll-again face that could be blocked is."""
        moves, square, meetings = self.wide.moves, self.wide.square, self.wide.meetings
        if meetings is None or UNDONE not in meetings.result:
            return self
        reached = square[moves.next_state]
        undone = (meetings.result[reached] == UNDONE) & (reached != square[:, None])
        undone &= moves.rolls_again & moves.without(Event.PENALTY)
        after = np.where(undone, meetings.on_a_longer_streak[:, None], moves.next_state)
        moves = moves._replace(next_state=after, ends_turn=moves.ends_turn & ~undone)
        return replace(self, wide=replace(self.wide, moves=moves))

    def by_node(self, values: Numbers, into_landing: Ints | int) -> Numbers:
        """A value for each move of `wide`, rearranged by node, option and outcome.

        A move through a landing is two steps. The first gets `into_landing`, the second its value.
        """
        (state, die, outcome, _, examples), column = self.cells, self._by_option(values)
        if self.options == 1 and not len(examples):
            return column[:, :, 0]
        options = np.arange(max(self.dice, self.options))
        from_states = column[:, :, 0].copy()
        from_states[state, die, outcome] = into_landing
        from_landings = self.at_landings(column)[:, :, None].repeat(column.shape[-1], axis=2)
        parts = from_states, from_landings
        return np.concatenate([part.take(options, axis=1, mode="clip") for part in parts])

    def _by_option(self, values: Numbers) -> Numbers:
        return values.reshape(-1, self.dice, self.options, len(self.wide.weights))


def policy_of(function: Callable[..., Any], rules: GameRules, decisions: DecisionTable) -> Ints:
    """The policy of a user's strategy function, which is asked by square and not by state."""
    # Ask which die to roll on every square, and where to go from every square with a choice.
    dice = rules.die.options if isinstance(rules.die, Choice) else ()
    playing = [square for square in range(rules.size + 1) if square != rules.goal] if dice else []
    forks, first, fork = np.unique(
        decisions.square[decisions.states :], return_index=True, return_inverse=True
    )
    sent_to = decisions.at_landings(decisions.moves.sent_to)[first].tolist()
    ends = [tuple(dict.fromkeys(each)) for each in sent_to]
    asked = [*((square, dice) for square in playing), *zip(forks.tolist(), ends, strict=True)]

    squares_with = defaultdict(list)  # The function is asked in groups that have the same options.
    for square, options in asked:
        squares_with[options].append(square)
    questions = {(options,): np.unique(squares) for options, squares in squares_with.items()}
    pick = {
        (square, options): options.index(option)
        for (options,), (squares, picked) in answers_of("strategy", function, questions).items()
        for square, option in zip(squares.tolist(), picked, strict=True)
    }
    picks = np.array([pick[question] for question in asked], dtype=np.intp)

    die_on = np.zeros(rules.size + 1, dtype=np.intp)
    die_on[playing] = picks[: len(playing)]
    return np.concatenate([die_on[decisions.wide.square], picks[len(playing) :][fork]])


def packed(*columns: Numbers) -> Ints:
    """One number for each row of these columns, which sorts as the rows do."""
    sizes = [1 + int(column.max(initial=0)) for column in columns]
    return np.asarray(np.ravel_multi_index(columns, sizes))


@Kernel
def _drop_those_that_end(targets: Ints, goes_on: Mask, suspects: Ints, endless: Mask) -> None:
    """Clear `endless` at each node whose every option can end the turn or reach a cleared node."""
    cleared = True
    while cleared:
        cleared = False
        for node in suspects:
            if endless[node]:
                stays = False
                for option in range(targets.shape[1]):
                    stays |= goes_on[node, option] and endless[targets[node, option]].all()
                endless[node] = stays
                cleared |= not stays
        suspects = suspects[::-1].copy()  # A run of roll-again squares may lead either way.
