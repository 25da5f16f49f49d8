"""What to choose, and what each mistake costs."""

from typing import Any

import numpy as np
import pandas as pd

import snakesladders as sl

from .._util.arguments import show, whole
from .._util.array_types import Ints, Mask
from .._util.frames import frame
from .._util.products import matmul
from ..errors import BoardError
from ..linalg.elimination import EPSILON
from ..markov.best_play.fastest_play import FastestPlay
from ..markov.chain import representable
from ..model.piece.decisions import DecisionTable
from ..model.piece.move_table import Event
from ..rules.choice import Choice
from .engines import Engines

_ROUNDING = 64 * EPSILON  # Of a mean near 1, as the sum over a roll's outcomes leaves it.


def best_play(self: "sl.Board", players: int = 1) -> pd.DataFrame:
    """What each option of each decision is worth, if the best play follows it.

    The board's own ``strategy`` has no bearing on this.

    Parameters
    ----------
    players : {1, 2}
        One plays for the fewest turns. Each of two plays to win, and sees the other's piece.

    Returns
    -------
    DataFrame
        A ``row`` for each option, with its ``square``; the ``decision``, "die" or "landing"; the
        ``option``, a die's name or a square; ``mean_turns``; and whether it is the ``best``.
        ``mean_turns`` includes the present turn for a die, and not for a landing. It is ``inf``
        if the game may then never end, and such a board has a ``finish_probability`` too.

        With two players there is the ``opponent``'s square, and the chooser's ``win_probability``
        in place of ``mean_turns``.

        Where decisions on one square differ, more columns tell them apart: the piece's
        ``shields`` and ``streak`` before the roll, the square that the turn ``began_on``, whether
        the roll ``rolls_again``, and the ``opponent_shields`` and ``opponent_turns_owed``.
        A step function adds its ``memory``, ``shared`` and ``opponent_memory``.
        With two players who meet, a landing may also depend on its ``from_square``.

        ``attrs["error_bound"]`` is about the most that other play could gain: relatively, in the
        mean, or absolutely, in the chance of winning.

    Examples
    --------
    >>> board = sl.Board.classic(overshoot="exact", die=sl.Choice({"d4": 4, "d6": 6}))
    >>> board.best_play().query("square == 96").round(2)
         square decision option  mean_turns   best
    row
    192      96      die     d4        6.81   True
    193      96      die     d6        7.14  False
    """
    players = whole(players, "players", 1, BoardError)
    if players > 2:
        raise BoardError(f"best play is solved for one player or two, not {show(players)}")
    columns, error = (_alone if players == 1 else _against_each_opponent)(self._engines)
    return frame(columns, ("row", 0), method="policy iteration", error_bound=error)


def _options(engines: Engines, decisions: DecisionTable) -> tuple[Ints, Ints, dict[str, Any]]:
    """The node and the index of every option, in order of square, and the columns that name it."""
    table, states, die = decisions.wide, decisions.states, engines.rules.die
    names = die.options if isinstance(die, Choice) else ()
    ends = decisions.at_landings(decisions.moves.sent_to)
    offered = np.zeros(decisions.targets.shape[:2], dtype=bool)
    rolls = (table.square != table.goal) & table.moves.rolled[:, 0]
    offered[:states, : len(names)] = rolls[:, None]
    offered[states:, : decisions.options] = np.diff(ends, prepend=-1) != 0
    order = np.argsort(decisions.square, kind="stable")
    row, option = np.nonzero(offered[order])
    node = order[row]

    is_landing = node >= states
    labels = np.empty(len(node), dtype=object)
    labels[~is_landing] = np.array(names, dtype=object)[option[~is_landing]]
    labels[is_landing] = ends[node[is_landing] - states, option[is_landing]].tolist()
    columns = {
        "square": decisions.square[node].astype(np.int64),
        **{name: memory[node] for name, memory in _memory(decisions).items()},
        **{name: memory[node] for name, memory in engines.memories().items()},
        "decision": pd.Categorical.from_codes(
            is_landing.astype(np.int8), pd.Index(["die", "landing"])
        ),
        "option": pd.Series(labels).infer_objects().array,
    }
    return node, option, columns


def _memory(decisions: DecisionTable) -> dict[str, Any]:
    """For each node, what tells it apart from the other decisions on its square."""
    cells, states = decisions.cells, decisions.wide.states
    source = np.concatenate([np.arange(decisions.states), cells.state[cells.examples]])
    from_square, shields, streak, began_on = (
        column[source].astype(np.int64)
        for column in (states.square, states.shields, states.streak, states.began_on)
    )
    rolls_again = np.zeros(len(source), dtype=bool)
    rolls_again[decisions.states :] = decisions.at_landings(decisions.moves.rolls_again)[:, 0]
    memory = {
        "from_square": (from_square, decisions.context is not None),
        "shields": (shields, states.shields.any()),
        "streak": (streak, states.streak.any()),
        "began_on": (began_on, (states.began_on != states.square).any()),
        "rolls_again": (rolls_again, rolls_again.any()),
    }
    return {name: values for name, (values, matters) in memory.items() if matters}


def _needs_company(decisions: DecisionTable, node: Ints) -> Mask:
    """Whether each node is a roll from a square that holds a piece for as long as it is alone."""
    table = decisions.wide
    holding = table.square[~table.moves.without(Event.IMPRISONED)[:, 0]]
    return np.asarray((node < decisions.states) & np.isin(decisions.square[node], holding))


def _alone(engines: Engines) -> tuple[dict[str, Any], float]:
    node, option, columns = _options(engines, engines.decisions)
    if (never := _needs_company(engines.decisions, node)).any():
        node, option = node[~never], option[~never]
        columns = {name: values[~never] for name, values in columns.items()}
    best, problem = engines.fastest, FastestPlay.of(engines.decisions)
    chain = problem.chain_under(best.policy)
    representable(chain.mean("turns").values[chain.sure], "the mean number of turns")
    turns = problem.mean_turns(chain)[node, option] - (node >= engines.decisions.states)
    # Where no later turn is needed, taking this one off may leave a rounding error in place of 0.
    columns["mean_turns"] = np.where(turns < _ROUNDING, 0, turns)
    if np.isinf(turns).any():
        chances = matmul(
            chain.finish_probability.values[problem.targets[node, option]], chain.chances
        )
        columns["finish_probability"] = np.where(np.isinf(turns), chances, 1)
    return columns | {"best": best.policy[node] == option}, best.loss_bound


def _against_each_opponent(engines: Engines) -> tuple[dict[str, Any], float]:
    engines.check_squares(range(engines.rules.size + 1))  # The opponent may be on any.
    best, decisions = engines.to_win.best, engines.to_win.decisions
    table, (node, option, own) = decisions.wide, _options(engines, decisions)
    others = np.argsort(table.square[: table.turn_states], kind="stable")
    others = others[others != table.goal]
    # Each decision's options stay together, for one opponent after another.
    place, row = np.indices((len(others), len(node))).reshape(2, -1)
    order = np.argsort(np.cumsum(option == 0)[row], kind="stable")
    row, other = row[order], others[place[order]]
    possible = ~_needs_company(decisions, node)[row] | (own["square"][row] == table.square[other])
    row, other = row[possible], other[possible]

    columns = {"square": own.pop("square")[row], "opponent": table.square[other].astype(np.int64)}
    for name in "shields", "turns_owed":
        if (memory := getattr(table.states, name)).any():
            columns[f"opponent_{name}"] = memory[other].astype(np.int64)
    if "memory" in (memories := engines.memories()):
        columns["opponent_memory"] = memories["memory"][other]
    columns |= {name: values[row] for name, values in own.items()}
    position = other * len(decisions.square) + node[row]
    columns["win_probability"] = np.minimum(abs(best.costs[position, option[row]]), 1)
    return columns | {"best": best.policy[position] == option[row]}, 2 * best.loss_bound
