"""The picture of best play."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize, PowerNorm

from ..._util.arguments import show
from ...board import Board, engines_of
from ...geometry import Grid
from ...rules.choice import Choice
from .. import canvas
from ..canvas import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, VERMILION
from ..lettering import font_for
from .drawing import BoardPicture, Shading

_DICE_COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE)
_SITUATION_COLUMNS = (
    "memory",
    "shared",
    "opponent_memory",
    "opponent", "opponent_shields", "opponent_turns_owed",
    "from_square", "shields", "streak", "began_on", "rolls_again",
)  # fmt: skip
_TIE = 1e-12  # Options tie if their scores differ by less than this share.
_MOST_LETTERS = 12


def strategy(
    board: Board,
    *,
    cmap: str | Colormap = "Purples",
    norm: Normalize | None = None,
    columns: int | None = None,
    ax: Axes | None = None,
    **situation: Any,
) -> Axes:
    """Draw the best choice on each square, shaded by what the next best would lose.

    The figures are those of `Board.best_play`. The loss is in turns, or in the chance of
    finishing where no play is sure to finish, or in the chance of beating an ``opponent``. It is
    infinite where the next best might never finish, and the square says so.

    Parameters
    ----------
    board : Board
        With a choice of dice, `Choice` squares or optional ladders.
    cmap, norm, columns, ax : optional
        As for `board`. By default small losses get more than their share of the colours.
    **situation
        Values for the columns of `Board.best_play` that tell one square's decisions apart, such
        as ``shields=0``. With ``opponent=80``, play is to win against a piece on that square,
        which is framed. The rest are as at the outset, and a star marks a choice that changes
        with them.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> board = sl.Board.classic(overshoot="exact", die=sl.Choice({"d4": 4, "d6": 6}))
    >>> ax = sl.plot.strategy(board)
    >>> plt.close(ax.figure)
    """
    if not engines_of(board).rules.has_choices:
        raise ValueError(
            f"{board} leaves the player no choice; give it a Choice of dice or of squares, "
            "or optional_ladders"
        )
    grid, colours = Grid.of(board.size, columns), colormaps.get_cmap(cmap)
    options = _options(board, situation)
    can_rest = engines_of(board).resting_squares()
    can_arise = (options["decision"] == "landing") | can_rest[options["square"]]
    options = options[can_arise]
    score, unit = _scores(options, board)
    decisions = _decisions(options.assign(score=score), board)
    losses = decisions.groupby("square")["loss"].max()
    most = max(losses[np.isfinite(losses)], default=0) or 1
    scale = norm or PowerNorm(0.5, 0, most)  # Or one large loss would leave the rest blank.
    shading = Shading(losses.clip(upper=most).to_dict(), colours, scale, unit)
    tags = defaultdict(list)
    for decision in decisions.to_dict("records"):
        tags[decision["square"]].append(_tag(decision, board))
    font = font_for(words for lines in tags.values() for words, _ in lines)
    opponent = int(situation["opponent"]) if "opponent" in situation else None
    picture = BoardPicture(board, grid, tags=tags, opponent=opponent, font=font)
    width, height = picture.inches
    ax = canvas.axes(ax, (1.15 * width + canvas.COLOUR_BAR_INCHES, 1.15 * height + 0.4))
    picture.draw(ax, shading)
    ax.set_title(_title(situation, options, bool(decisions["varies"].any())))
    return ax


def _options(board: Board, situation: dict[str, Any]) -> pd.DataFrame:
    """The rows of `Board.best_play` that fit `situation`."""
    options = board.best_play(players=2 if "opponent" in situation else 1)
    situation_columns = _situation_columns(options)
    for name, value in situation.items():
        if name not in situation_columns:
            known = ", ".join(dict.fromkeys(["opponent", *situation_columns]))
            raise ValueError(f"no choice on this board depends on {show(name)}; use {known}")
        fits = options[name] == value
        if not fits.any():
            known = show(sorted(set(options[name].tolist())))
            raise ValueError(f"no choice is made with {name}={show(value)}; use one of {known}")
        options = options[fits]
    return options.drop(columns=list(situation))


def _situation_columns(options: pd.DataFrame) -> list[str]:
    """The columns that tell apart the decisions on one square."""
    return [name for name in _SITUATION_COLUMNS if name in options]


def _scores(options: pd.DataFrame, board: Board) -> tuple["pd.Series[float]", str]:
    """A figure for each option, of which more is better, and the name of a loss in it."""
    if "win_probability" in options:
        label = "Chance of winning lost\nby the next best choice (%)"
        return 100 * options["win_probability"], label
    if "finish_probability" in options and not _can_be_sure(board):
        label = "Chance of finishing lost\nby the next best choice (%)"
        return 100 * options["finish_probability"], label
    return -options["mean_turns"], "Turns lost by the next best choice"


def _can_be_sure(board: Board) -> bool:
    """Whether some way of playing is sure to finish."""
    fastest = board.replace(strategy="fastest") if callable(board.strategy) else board
    return bool(engines_of(fastest).chain.sure[board.start])


def _decisions(options: pd.DataFrame, board: Board) -> pd.DataFrame:
    """The best option for each square and kind of decision, in the most usual situation.

    ``loss`` is what the next best option would lose, and ``varies`` says whether another option is
    best in another situation.
    """
    kind, situation_columns = ["square", "decision"], _situation_columns(options)
    situation = options.groupby(kind + situation_columns, observed=True).ngroup()

    def margin(column: str) -> "pd.Series[float]":
        """By how much each option beats the next best in its situation, or else 0."""
        score = -options[column] if column == "mean_turns" else options[column]
        rival = score.mask(options["best"]).groupby(situation).transform("max").fillna(score)
        return (score - rival).clip(lower=0).mask(np.isclose(score, rival, rtol=_TIE, atol=0), 0)

    figures = options.columns.intersection(["mean_turns", "finish_probability", "win_probability"])
    tied = pd.concat(map(margin, figures), axis=1).eq(0).all(axis=1)
    # If both options take infinitely many turns on average, the loss in turns is undefined.
    loss = margin("score").mask(~tied & np.isinf(options["score"]))
    best = options.assign(loss=loss, tied=tied)[options["best"]]
    preferred = best["option"].mask(best["tied"])
    varies = preferred.groupby([best[name] for name in kind], observed=True).transform("nunique")
    # The most usual situation is the one that differs least from the beginning of the game.
    outset = {"shields": board.rules.shields, "opponent_shields": board.rules.shields}
    unusual = sum(
        best[name] != outset.get(name, 0) for name in situation_columns if name != "began_on"
    )
    best = best.assign(varies=varies > 1, unusual=unusual)
    return best.sort_values([*kind, "unusual"], kind="stable").drop_duplicates(kind)


def _tag(decision: dict[Any, Any], board: Board) -> tuple[str, str]:
    """The words for a decision, and their colour."""
    square, option, colour = decision["square"], decision["option"], INK
    if decision["tied"]:
        words, colour = "any", GREY
    elif decision["decision"] == "die" and isinstance(board.die, Choice):
        words, place = str(option), board.die.options.index(option)
        colour = _DICE_COLOURS[place % len(_DICE_COLOURS)]
        if len(words) > _MOST_LETTERS:
            words = f"{words[: _MOST_LETTERS - 5]}\N{HORIZONTAL ELLIPSIS}{words[-4:]}"
    elif option == square:
        words = "stay"
    else:
        words = "climb" if square in board.ladders else f"to {option}"
    if decision["varies"]:
        words += "*"
    if decision["loss"] == np.inf:
        words += " \N{INFINITY}"
    return words, colour


def _title(situation: dict[str, Any], options: pd.DataFrame, starred: bool) -> str:
    aim = "to win" if "opponent" in situation else "on each square"
    given = ", ".join(f"{name}={value}" for name, value in situation.items())
    title = f"The best choice {aim}, with {given}" if given else f"The best choice {aim}"
    if starred:
        title += f"\n* changes with {' or '.join(_situation_columns(options))}"
    return title
