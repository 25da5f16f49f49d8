"""Step functions give a separate solver's figures, and the built-in rules' own."""

import json
import re
from functools import cache

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from processes import ROOT
from step_rules import GAMES

import snakesladders as sl

CASES = json.loads((ROOT / "tests" / "data" / "steps.json").read_text())


@cache
def board_of(name):
    return GAMES[name]()


@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c['name']}-{c['players']}-{c['until']}")
def test_a_rule_has_the_figures_of_a_separate_solver(case):
    board, who = board_of(case["name"]), {"players": case["players"], "until": case["until"]}
    found = board.summary(**who).iloc[0].to_dict() | {
        "wins": board.win_probabilities(case["players"])["probability"].tolist(),
        "turns_cdf_at_8": board.exact_distribution(8, **who)["cdf"][8],
    }
    for name, expected in case["expect"].items():
        assert found[name] == pytest.approx(expected, rel=1e-8), name

    games = board.simulate(4_000, seed=1, **who)
    for count in "turns", "rolls", "ladders", "snakes":
        assert abs(games[count].mean() - found[f"mean_{count}"]) <= 4 * games[count].sem(), count


@cache
def recipes():
    """The functions on the manual's page, as a reader would copy them."""
    page, names = (ROOT / "docs" / "your-own-rule.md").read_text("utf-8"), {}
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    swap = blocks[-1].replace("other.square = 0  #", "other.square = before  #")
    bump = blocks[-1].replace("other.square = 0  #", "other.walk(-3)  #")
    for name, code in ("swap", swap), ("bump", bump), ("capture", blocks[-1]):
        exec(blocks[0] + code, names)
        names[f"{name} recipe"] = names["capture"]
    return names


SAFE = {"squares": {7: sl.Safe()}}
SQUARES = {5: sl.Chance({5: 2, 12: 1}), 7: sl.MissTurn(), 9: sl.RollAgain()}
ALL_BUT_JUMPS = ["finish_probability", "mean_turns", "var_turns", "mean_rolls"]
BUILT_IN = {  # For each recipe: the built-in rule, and the recipe's own fields.
    "usual": ({}, {}),
    "six_rolls_again": ({"roll_again_on": 6}, {}),
    "double_rolls_again": ({"roll_again_on": "doubles", "die": "2d6"}, {}),
    "jump_rolls_again": ({"roll_again_after": ("ladder", "snake")}, {}),
    "three_sixes": ({"roll_again_on": 6, "streak_limit": 3}, {"memory": 0}),
    "six_to_start": ({"enter_on": 6}, {}),
    "chained": ({"chain_jumps": True}, {}),
    "rerolls": ({"overshoot": "reroll"}, {}),
    "shielded": ({"shields": 1, "squares": {7: sl.Shield()}}, {"memory": 1}),
    "special_squares": ({"squares": SQUARES}, {}),
    "prison": ({"squares": {7: sl.Prison()}}, {}),
    "capture recipe": ({"capture": True} | SAFE, {}),
    "swap recipe": ({"swap": True} | SAFE, {}),
    "bump recipe": ({"bump": 3} | SAFE, {}),
    "block": ({"block": True}, {}),
}
COMPARED = {  # Where a recipe counts otherwise than the built-in rule does.
    "special_squares": ALL_BUT_JUMPS,  # A Chance is counted as a jump.
    "block": ALL_BUT_JUMPS,  # The jump of an undone roll is not.
    "prison": ["finish_probability", "mean_turns", "mean_ladders"],  # A prisoner does not roll.
}
JUMPS = st.dictionaries(
    st.integers(1, 19).filter(lambda start: start not in SQUARES), st.integers(0, 20), max_size=6
).map(lambda jumps: {start: end for start, end in jumps.items() if start != end})


@pytest.mark.parametrize("name", BUILT_IN)
@settings(max_examples=8)
@given(JUMPS, st.sampled_from(["clamp", "bounce", "exact"]), st.integers(1, 2))
def test_a_built_in_rule_and_its_recipe_agree(name, jumps, overshoot, players):
    built_in, own = BUILT_IN[name]
    if overshoot == "exact" and name in ("shielded", "bump recipe"):
        overshoot = "bounce"  # The built-in rule spares a piece that stays put on a snake's head.
    try:
        expected = sl.Board(20, jumps=jumps, **{"overshoot": overshoot} | built_in)
    except sl.BoardError:  # A cycle of chained jumps, or a turn that never ends.
        reject()
    board = sl.Board(20, jumps=jumps, overshoot=overshoot, step=recipes()[name], **own)
    found, wanted = (each.summary(players=players) for each in (board, expected))
    columns = COMPARED.get(name, list(wanted))
    assert_frame_equal(found[columns], wanted[columns], rtol=1e-9)
    wins = [each.win_probabilities(players)["probability"] for each in (board, expected)]
    assert np.allclose(*wins, rtol=1e-9, atol=0)
