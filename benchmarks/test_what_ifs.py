"""Every what-if at once, beside solving a sample of the changed boards anew."""

import pytest
from boards import THREE_SIXES, mean_turns
from timing import alone, beside

import snakesladders as sl

SAMPLE = 40
BOARDS = {
    "classic board": lambda: sl.Board.classic(overshoot="exact"),
    "three sixes": lambda: sl.Board.classic(rules=THREE_SIXES),
    "three sixes that cancel the turn": lambda: sl.Board.classic(
        rules=sl.HouseRules(roll_again_on=6, streak_limit=3, streak_penalty="cancel")
    ),
    "500 squares, two dice, an exact finish": lambda: sl.Board(
        500, die=sl.Die.fair(6, count=2), overshoot="exact"
    ),
}


@pytest.mark.filterwarnings("ignore::snakesladders.MissingValueWarning")
@pytest.mark.parametrize("name", BOARDS)
def test_jump_effects(benchmark, name):
    board = BOARDS[name]()
    means = board.jump_effects()["mean_turns"]
    sample = [means.idxmin(), *means.sample(SAMPLE - 1, random_state=0).index]
    found, expected = beside(
        benchmark,
        f"`jump_effects()`, {name}",
        lambda: BOARDS[name]().jump_effects(),
        "solving anew",
        lambda: [mean_turns(board.replace(jumps=board.jumps | dict([jump]))) for jump in sample],
        rounds=5,
        per=len(means),
        peer_per=SAMPLE,
        unit="jump",
    )
    assert found["mean_turns"][sample].tolist() == pytest.approx(expected, rel=1e-9)


def test_jump_effects_under_best_play(benchmark):
    board = sl.Board.classic(overshoot="exact", die=sl.Choice({"d4": 4, "d6": 6}))
    work = "`jump_effects()`, best play with a d4 or a d6: 8,000 boards solved anew"
    found = alone(benchmark, work, board.jump_effects)["mean_turns"]
    assert found[29, 27] == pytest.approx(mean_turns(board.replace(jumps=board.jumps | {29: 27})))


def test_jump_stats(benchmark):
    board = sl.Board.random(10_000, ladders=800, snakes=800, seed=1)
    board.jump_stats()
    starts, mean = board.jumps.starts[::200], mean_turns(board)
    others = [board.jumps.where(board.jumps.starts != start) for start in starts]
    found, expected = beside(
        benchmark,
        "`jump_stats()`, 10,000 squares, 1,600 jumps",
        lambda: board.replace().jump_stats(),
        "solving anew",
        lambda: [mean - mean_turns(board.replace(jumps=jumps)) for jumps in others],
        rounds=3,
        per=len(board.jumps),
        peer_per=len(starts),
        unit="jump",
    )
    assert found["effect"][starts].tolist() == pytest.approx(expected, abs=1e-5)


def test_jump_stats_for_three_who_capture(benchmark):
    board = sl.Board.classic(capture=True)
    others = [board.jumps.where(board.jumps.starts != start) for start in board.jumps]
    mean = board.summary(players=3)["mean_turns"].item()
    found, expected = beside(
        benchmark,
        "`jump_stats(players=3)`, classic board with capture",
        lambda: board.replace().jump_stats(players=3),
        "a `summary` without each jump, which gives no uses",
        lambda: [
            mean - board.replace(jumps=jumps).summary(players=3)["mean_turns"].item()
            for jumps in others
        ],
        rounds=2,
    )
    assert found["effect"].tolist() == pytest.approx(expected, abs=1e-9)


def test_jump_stats_for_four(benchmark):
    work = "`jump_stats(players=4)`, classic board"
    found = alone(benchmark, work, lambda: sl.Board.classic().jump_stats(players=4), rounds=5)
    totals = sl.Board.classic().summary(players=4)[["mean_ladders", "mean_snakes"]]
    assert found["mean_uses"].sum() == pytest.approx(totals.to_numpy().sum(), rel=1e-9)
