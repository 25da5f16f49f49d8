"""A seed gives the same games, and the same random board, in every release.

The digests in ``tests/data/seeded.json`` may be added to, and never changed.
"""

import hashlib
import json
from fractions import Fraction

import numpy as np
import pytest
from processes import ROOT
from step_rules import GAMES, full_pack

import snakesladders as sl

PINNED = json.loads((ROOT / "tests" / "data" / "seeded.json").read_text())

DICE = {  # Between them they take every way of cutting a word into rolls.
    **{f"d{sides}": sl.Die.fair(sides) for sides in (1, 2, 3, 4, 6, 7, 16, 20, 300)},
    "two dice": sl.Die.fair(6, count=2),
    "loaded coin": sl.Die.weighted({1: 2, 2: 1}),
    "loaded": sl.Die.weighted({1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 2}),
    "rare face": sl.Die.weighted({0: 1, 1: Fraction(1, 10**7), 3: 5}),
    "wide and loaded": sl.Die.weighted({face: face for face in range(1, 301)}),
}
SEEDS = {
    "small": lambda: 0,
    "huge": lambda: 2**100 + 7,
    "list": lambda: [1, 2],
    "SeedSequence": lambda: np.random.SeedSequence(4),
    "Generator": lambda: np.random.default_rng(5),
    "MT19937": lambda: np.random.MT19937(6),
}
RANDOM_BOARDS = {
    "usual": {},
    "short jumps": {"size": 60, "ladders": 12, "snakes": 15, "max_span": 8, "start": 1},
    "crowded": {"size": 20, "ladders": 8, "snakes": 9, "max_span": 2},
    "often drawn again": {"size": 30, "ladders": 1, "snakes": 9, "die": 2},
    "large": {"size": 50_000, "ladders": 4_000, "snakes": 3_000},
}

RULES = {
    "chances": {"squares": {5: sl.Chance({5: 1, 30: 2}), 60: sl.Chance({7: 1, 60: 3, 70: 1})}},
    "missed turns": {"squares": {5: sl.MissTurn(2), 31: sl.RollAgain(), 42: sl.Hold((1, 6))}},
    "shields": {"squares": {44: sl.Shield()}, "rules": sl.HouseRules(shields=1, capture=True)},
    "doubles": {"die": sl.Die.fair(6, count=2), "rules": sl.HouseRules("doubles", 3, 10)},
    "a goal": {"size": 104, "goal": 100, "overshoot": "reroll", "die": {-2: 1, 1: 2, 5: 2}},
    "a move rule": {"move": lambda at, roll, _: {at + 1: 1, 3: 2} if roll == 4 else None},
    "fastest play": {"die": sl.Choice({"d4": 4, "d6": 6}), "overshoot": "exact"},
    "playing to win": {"die": sl.Choice({"d4": 4, "d6": 6}), "strategy": "to_win"},
}


def boards_with(die):
    top = die.faces[-1]
    streak = {"roll_again_on": top, "streak_limit": 3}
    for overshoot, rules in [
        ("clamp", {}),
        ("exact", {"enter_on": top, "chain_jumps": True}),
        ("bounce", {"capture": True}),
        ("clamp", streak),
        ("exact", streak | {"streak_penalty": "cancel", "capture": True}),
        ("bounce", streak | {"streak_penalty": "forfeit"}),
    ]:
        jumps = sl.Board.classic().jumps | {14: 21}
        yield sl.Board.from_jumps(jumps, die=die, overshoot=overshoot, rules=sl.HouseRules(**rules))


def digest(frames):
    contents = b"".join(frame.to_numpy(dtype="<i8").tobytes() for frame in frames)
    return hashlib.sha256(contents).hexdigest()[:16]


def games_of(die, players):
    options = {"seed": 2026, "players": players, "max_turns": 150}
    for board in boards_with(die):
        for games in (40, 30_000):
            yield board.simulate(games, **options)
            yield board.simulate_distribution(games, **options)[["games"]]
        yield board.replay(2**40, **options).loc[:, :"to_square"]


def random_boards(options):
    return (sl.Board.random(seed=seed, **options).to_frame()[["start", "end"]] for seed in range(5))


@pytest.mark.filterwarnings("ignore::snakesladders.UnfinishedGamesWarning")
@pytest.mark.parametrize("players", [1, 2, 5])
@pytest.mark.parametrize("die", DICE)
def test_both_simulators_and_replay_give_the_released_games(die, players):
    assert digest(games_of(DICE[die], players)) == PINNED["games"][f"{die}, {players}"]


def games_under(fields):
    board = sl.Board.classic(**fields)
    for players, until in (1, "first"), (2, "first"), (2, "last"):
        yield board.simulate(200, seed=2026, players=players, until=until)


@pytest.mark.parametrize("rules", RULES)
def test_special_squares_and_choices_give_the_released_games(rules):
    assert digest(games_under(RULES[rules])) == PINNED["rules"][rules]


STEPS = {  # Between them they are played from a table and by calling, with draws and without.
    "two sixes running": GAMES["two sixes running"],
    "snakes bite once": GAMES["snakes bite once"],
    "event cards": GAMES["event cards"],
    "a full pack": lambda: sl.Board.classic(die=1, step=full_pack),
}


def games_by(board):
    return (board.simulate(200, seed=2026, players=players) for players in (1, 3))


@pytest.mark.parametrize("rule", STEPS)
def test_a_step_function_gives_the_released_games(rule):
    assert digest(games_by(STEPS[rule]())) == PINNED["steps"][rule]


@pytest.mark.parametrize("kind", SEEDS)
def test_each_kind_of_seed_gives_the_released_games(kind):
    assert digest([sl.Board.classic().simulate(50, seed=SEEDS[kind]())]) == PINNED["seeds"][kind]


@pytest.mark.parametrize("kind", RANDOM_BOARDS)
def test_a_seed_gives_the_released_random_board(kind):
    assert digest(random_boards(RANDOM_BOARDS[kind])) == PINNED["random boards"][kind]
