"""`diagnose`, against simulators that share no code with the library and have one slip each."""

from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pytest

import snakesladders as sl
from snakesladders import limits
from snakesladders.checking import diagnosis
from snakesladders.checking.suspects import suspects

BOARD = sl.Board.classic()
JUMPS = dict(BOARD.jumps)
SMALL = sl.Board(30, ladders={3: 17, 11: 26}, snakes={17: 4, 27: 1})


def simulator(
    games=100_000, *, seed=0, jumps=JUMPS, start=0, goal=100, faces=(1, 6), dice=1, finish="clamp",
    again=None, chained=False, count_rolls=False, jump_cost=0, first_turn=0,
):  # fmt: skip
    """The lengths of one player's games."""
    rng, ends = np.random.default_rng(seed), np.arange(goal + 20)
    ends[list(jumps)] = list(jumps.values())
    ends = ends[ends] if chained else ends
    # What each roll does from each square, in a table.
    rolls = dice * faces[1] + 1
    square, roll = np.divmod(np.arange((goal + 1) * rolls), rolls)
    landed = square + roll
    instead = {"clamp": landed, "bounce": 2 * goal - landed}.get(finish, square)
    repeats = (roll == again) | ((landed > goal) & (finish == "reroll"))
    landed = np.where(landed > goal, instead, landed)
    rests = ends[landed]
    adds = (~repeats | (rests >= goal) | count_rolls) + jump_cost * (rests != landed)

    square, turns, lengths = np.full(games, start), np.full(games, first_turn), []
    while len(square):
        move = square * rolls
        for face in rng.integers(faces[0], faces[1] + 1, (dice, len(square))):
            move += face
        square = rests.take(move)
        turns += adds.take(move)
        if (home := square >= goal).any():
            lengths.append(turns[home])
            square, turns = square[~home], turns[~home]
    return np.concatenate(lengths)


def without(start):
    return {each: end for each, end in JUMPS.items() if each != start}


def fitting(board, games, **options):
    return sl.diagnose(board, games, **options).query("fits")["change"].tolist()


SOLVED = {}


@pytest.fixture
def _solved_once(monkeypatch):
    """Spare many diagnoses of one player on one board from solving its suspects afresh."""
    lengths_under = diagnosis._lengths_under

    def remembered(suspect, race, horizon):
        if suspect not in SOLVED:
            SOLVED[suspect] = lengths_under(suspect, race, 3000)
        chances, mean = SOLVED[suspect]
        return np.append(chances[:horizon], chances[horizon:].sum()), mean

    monkeypatch.setattr(diagnosis, "_lengths_under", remembered)
    monkeypatch.setattr(diagnosis, "suspects", suspects_of)


@cache
def suspects_of(board, players):
    return list(suspects(board, players))


SLIPS = {
    "a roll past the end leaves the piece where it is": {"finish": "exact"},
    "a roll past the end bounces back": {"finish": "bounce"},
    "a roll past the end is made again": {"finish": "reroll"},
    "the goal is square 101": {"goal": 101},
    "the goal is square 99": {"goal": 99},
    "the start is square 1": {"start": 1},
    "the die has a face too many: 1 to 7": {"faces": (1, 7)},
    "the die has a face too many: 0 to 6": {"faces": (0, 6)},
    "the die has a face too few: 1 to 5": {"faces": (1, 5)},
    "the die is numbered from 0: 0 to 5": {"faces": (0, 5)},
    "two dice are rolled": {"dice": 2},
    "there are no ladders": {"jumps": dict(BOARD.snakes)},
    "there are no snakes": {"jumps": dict(BOARD.ladders)},
    "a 6 earns another roll": {"again": 6},
    "every length is one too high": {"first_turn": 1},
    "every length is one too low": {"first_turn": -1},
    "a jump costs a turn": {"jump_cost": 1},
}
for start, end in JUMPS.items():
    name = f"the {'ladder' if end > start else 'snake'} from {start} to {end}"
    SLIPS[f"{name} is missing"] = {"jumps": without(start)}
    SLIPS[f"{name} is reversed"] = {"jumps": without(start) | {end: start}}


@pytest.mark.usefixtures("_solved_once")
@pytest.mark.parametrize("slip", SLIPS)
def test_a_planted_slip_fits_and_is_first_if_it_is_worth_a_turn(slip):
    lengths = simulator(**SLIPS[slip])
    table = sl.diagnose(BOARD, lengths)
    found = table.set_index("change").loc[slip]
    assert found["fits"]
    assert abs(found["mean_turns"] - lengths.mean()) < 4 * lengths.std() / len(lengths) ** 0.5
    assert (found["board"] is None) == ("length" in slip or "costs" in slip)
    if abs(found["mean_turns"] - 35.835) > 0.999:
        assert table.loc[1, "change"] == slip


@pytest.mark.usefixtures("_solved_once")
@pytest.mark.parametrize("games", [30, 3000])
def test_an_honest_simulator_is_cleared(games):
    firsts = [sl.diagnose(BOARD, simulator(games, seed=seed)).loc[1] for seed in range(100)]
    assert sum(row["change"] == "none" and row["fits"] for row in firsts) >= 98


def test_few_games_leave_many_suspects_and_games_of_the_same_lengths_tie():
    assert len(fitting(BOARD, simulator(12))) > 30
    games = simulator(jumps=SMALL.jumps, goal=30)
    assert fitting(SMALL, games) == ["none", "rolls are counted as turns"]


def test_the_board_is_the_game_that_was_played():
    games = simulator(5000, finish="exact", jumps=SMALL.jumps, goal=30)
    best = sl.diagnose(SMALL, Counter(games.tolist())).loc[1]
    assert best["board"] == SMALL.replace(overshoot="exact")
    assert best["p_value"] == pytest.approx(sl.goodness_of_fit(best["board"], games).iloc[0, 2])


@pytest.mark.parametrize(
    ("rules", "played", "slip"),
    [
        ({"roll_again_on": 6}, {}, "a 6 earns no other roll"),
        ({"roll_again_on": 6}, {"again": 6, "count_rolls": True}, "rolls are counted as turns"),
        ({"roll_again_on": 6}, {"again": 6, "jump_cost": 1}, "a jump costs a turn"),
        ({"roll_again_on": 6}, {"faces": (0, 5)}, "the die is numbered from 0: 0 to 5"),
        ({"chain_jumps": True}, {}, "jumps are not chained"),
        ({}, {"chained": True}, "jumps are chained"),
    ],
)
def test_slips_about_house_rules_are_found(rules, played, slip):
    games = simulator(20_000, jumps=SMALL.jumps, goal=30, **played)
    found = fitting(SMALL.replace(rules=sl.HouseRules(**rules)), games)
    assert slip in found[:2]
    assert "none" not in found


def test_two_dice_are_told_from_one_flat_roll():
    games = simulator(5000, jumps=SMALL.jumps, goal=30, faces=(2, 12))
    assert fitting(SMALL.replace(die="2d6"), games) == ["every roll from 2 to 12 is equally likely"]


@pytest.mark.parametrize(("until", "place"), [("first", 0), (2, 1), ("last", 2)])
@pytest.mark.parametrize(
    ("slip", "played"), [("none", {}), ("a jump costs a turn", {"jump_cost": 1})]
)
def test_races_are_diagnosed(slip, played, until, place):
    board, starts, shuffle = SMALL.replace(ladders={3: 22}), [0, 5, 8], np.random.default_rng(0)
    alone = [
        simulator(9000, seed=at, jumps=board.jumps, goal=30, start=at, **played) for at in starts
    ]
    rounds = np.sort(shuffle.permuted(alone, axis=1), axis=0)[place]
    assert fitting(board, rounds, starts=starts, until=until)[0] == slip


def test_the_rolls_of_pieces_that_meet_are_told_from_their_rounds():
    board = sl.Board(12, snakes={9: 2}, rules=sl.HouseRules(swap=True))
    games = board.simulate(5000, seed=0, players=2)
    assert fitting(board, games, players=2)[0] == "none"
    assert fitting(board, games["rolls"], players=2) == ["rolls are counted as turns"]


def test_games_that_were_given_up_are_diagnosed_as_far_as_they_went():
    lengths = simulator(20_000, jumps=SMALL.jumps, goal=30, faces=(1, 5))
    games = pd.DataFrame({"turns": lengths.clip(max=15), "finished": lengths <= 15})
    assert fitting(SMALL, games) == ["the die has a face too few: 1 to 5"]


def test_it_says_so_where_nothing_fits():
    games = simulator(20_000, jumps=SMALL.jumps, goal=30, faces=(1, 7), first_turn=3)
    with pytest.warns(UserWarning, match="nor any one of the usual slips fits"):
        assert not sl.diagnose(SMALL, games)["fits"].any()


def test_a_slip_that_cannot_be_solved_is_named_and_left_out(monkeypatch):
    games = simulator(500, jumps=SMALL.jumps, goal=30)
    monkeypatch.setattr(diagnosis, "by_count", lambda *_, cure: limits.TURNS.check(10**9, "", cure))
    with pytest.warns(sl.MissingValueWarning, match="rolls are counted as turns"):
        assert "rolls are counted as turns" not in fitting(SMALL, games)
    with pytest.raises(sl.LimitError, match="goodness_of_fit"):
        sl.diagnose(sl.Board.random(9000, ladders=600, snakes=600, seed=0), games)
