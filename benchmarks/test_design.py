"""Every what-if at once, and boards that play to a target."""

import pytest
from boards import mean_turns

import snakesladders as sl

PONDER_THIS = 66.978705007555420778  # IBM, February 2020: ten jumps, and an exact finish.
SEEDS = range(3)


@pytest.mark.benchmark(group="jump effects")
def test_all_8000_jumps_by_updates(benchmark):
    effects = benchmark(lambda: sl.Board.classic(overshoot="exact").jump_effects())
    benchmark.extra_info.update(per=len(effects), unit=" a jump")
    assert len(effects) == 8_000
    assert effects.loc[[(79, 81), (29, 27)], "mean_turns"].round(2).tolist() == [41.95, 38.05]


@pytest.mark.benchmark(group="jump effects")
def test_80_of_them_by_solving_anew(benchmark):
    board = sl.Board.classic(overshoot="exact")
    sample = board.jump_effects()["mean_turns"].sample(80, random_state=0)

    def solve_each():
        boards = (board.replace(jumps=board.jumps | dict([jump])) for jump in sample.index)
        return [mean_turns(changed) for changed in boards]  # The mean alone, to be fair to it.

    means = benchmark.pedantic(solve_each, rounds=5, warmup_rounds=1)
    benchmark.extra_info["per"] = len(sample)
    assert means == pytest.approx(sample.tolist(), rel=1e-9)


@pytest.mark.benchmark(group="jump effects")
def test_all_8000_jumps_under_three_sixes(benchmark):
    board = sl.Board.classic(rules=sl.HouseRules(roll_again_on=(6,), streak_limit=3))
    effects = benchmark.pedantic(board.jump_effects, rounds=1)
    solved = board.replace(jumps=board.jumps | {79: 81}).summary()["mean_turns"].item()
    assert effects.loc[(79, 81), "mean_turns"] == pytest.approx(solved, rel=1e-9)


@pytest.mark.benchmark(group="design: mean and spread")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("players", "mean", "std"), [(1, 25, 12), (4, 15, 4)])
def test_a_mean_and_a_spread_to_a_hundredth(benchmark, players, mean, std, seed):
    request = {"mean_turns": mean, "std_turns": std, "players": players, "seed": seed}
    board = benchmark.pedantic(sl.design_board, kwargs=request | {"tol": 0.01}, rounds=3)
    found = board.summary(players=players).iloc[0]
    assert [found["mean_turns"], found["std_turns"]] == pytest.approx([mean, std], abs=0.01)


@pytest.mark.benchmark(group="design: Ponder This")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("tol", [1e-7, 1e-10])
def test_ponder_this(benchmark, tol, seed):
    puzzle = {"mean_turns": PONDER_THIS, "ladders": 5, "snakes": 5, "overshoot": "exact"}
    request = puzzle | {"tol": tol, "seed": seed, "max_steps": 10_000}
    board = benchmark.pedantic(sl.design_board, kwargs=request, rounds=1)
    assert len(board.jumps) == 10
    assert abs(board.summary(rational=True)["mean_turns"].item() - PONDER_THIS) <= tol
