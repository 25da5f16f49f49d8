"""Every path through the kernels, on runs small enough to repeat with NUMBA_DISABLE_JIT=1.

Plain Python checks each index, which compiled code does not, and lets coverage see the lines.
"""

import pytest
import rulebook
from boards import THREE_SIXES, TRAPPING

import snakesladders as sl

CAPTURE = sl.HouseRules(capture=True)


@pytest.mark.filterwarnings("ignore::snakesladders.UnfinishedGamesWarning")
@pytest.mark.parametrize("players", [1, 3])
@pytest.mark.parametrize("max_turns", [20, 1000])
@pytest.mark.parametrize(
    "board",
    [
        sl.Board.classic(rules=THREE_SIXES),
        sl.Board.classic(die=sl.Die.fair(6, count=2), rules=CAPTURE),
        TRAPPING,
        sl.Board.classic(),
        TRAPPING.replace(rules=CAPTURE),
    ],
    ids=repr,
)
def test_each_row_is_the_game_that_its_dice_play(board, max_turns, players):
    options = {"seed": 1, "players": players, "max_turns": max_turns}
    games = board.simulate(70, **options)
    for number, row in games[::9].iterrows():
        rolls = board.replay(number, **options)["roll"].tolist()
        _, totals = rulebook.play(board, rolls, [0] * players)
        totals["finished"] = totals["winner"] > 0
        assert row.to_dict() == {name: totals[name] for name in games}
    counted = board.simulate_distribution(70, **options)["games"]
    assert counted @ counted.index == games["turns"] @ games["finished"]
