"""Best play beside Storm, a probabilistic model checker, and policy iteration on ``spsolve``."""

import numpy as np
import pytest
from boards import scattered
from processes import output_of
from scipy import sparse
from scipy.sparse.linalg import spsolve
from timing import alone, beside, self_timed

import snakesladders as sl

SIZE, SIDES = 100_000, (3, 6)
JUMPS = scattered(SIZE, 15)
WORK = "fastest play with a d3 or a d6, 10⁵ squares, from `from_jumps`"


def ours():
    dice = sl.Choice({f"d{sides}": sides for sides in SIDES})
    board = sl.Board.from_jumps(JUMPS, SIZE, die=dice, overshoot="exact")
    return board.expected_turns()["mean_turns"][0]


@pytest.fixture(scope="module")
def matrices():
    """One turn with each die. Our own side is warmed up here too."""
    ours(), ours()
    boards = (sl.Board.from_jumps(JUMPS, SIZE, die=sides, overshoot="exact") for sides in SIDES)
    return [board.transition_matrix() for board in boards]


def storm_model(stormpy, matrices):
    by_state = np.arange(2 * (SIZE + 1)).reshape(2, -1).T.ravel()
    rows = sparse.vstack(matrices, format="csr")[by_state].tocoo()
    builder = stormpy.datastructures.SparseMatrixBuilder(
        force_dimensions=False, has_custom_row_grouping=True
    )
    groups = list(range(0, rows.shape[0], 2))
    builder.add_next_values(rows.row.tolist(), rows.col.tolist(), rows.data.tolist(), groups)
    labels = stormpy.models.StateLabeling(SIZE + 1)
    for name, state in ("init", 0), ("goal", SIZE):
        labels.add_label(name)
        labels.add_label_to_state(name, state)
    turns = stormpy.models.SparseRewardModel(optional_state_reward_vector=[1.0] * SIZE + [0.0])
    parts = stormpy.models.SparseModelComponents(builder.build(), labels, {"turns": turns})
    return stormpy.models.SparseMdp(parts)


def test_beside_storm(benchmark, matrices):
    stormpy = pytest.importorskip("stormpy")
    model = storm_model(stormpy, matrices)
    [question] = stormpy.parse_properties('Rmin=? [F "goal"]')

    def storm():
        return stormpy.model_checking(model, question)[0]

    mean, theirs = beside(benchmark, WORK, ours, "Storm's solve alone", storm, rounds=9)
    assert theirs == pytest.approx(mean, rel=1e-4)


def test_beside_spsolve(benchmark, matrices):
    stacked = sparse.vstack([matrix[:-1, :-1] for matrix in matrices], format="csr")

    def policy_iteration():
        squares, policy = np.arange(SIZE), np.ones(SIZE, dtype=int)
        while True:
            system = sparse.eye_array(SIZE) - stacked[policy * SIZE + squares]
            mean = spsolve(system.tocsc(), np.ones(SIZE))
            later = (stacked @ mean).reshape(2, SIZE)
            better = later[1 - policy, squares] < later[policy, squares] - 1e-9
            if not better.any():
                return mean[0]
            policy ^= better

    peer = "policy iteration on `spsolve`"
    mean, theirs = beside(benchmark, "the same", ours, peer, policy_iteration, rounds=5)
    assert theirs == pytest.approx(mean, rel=1e-8)


def test_a_million_squares(benchmark):
    code = """
        import sys, time
        sys.path.append("tests")
        from boards import scattered
        for size in (10**5, 10**6):
            jumps, began = scattered(size, 15), time.perf_counter()
            board = sl.Board.from_jumps(jumps, size, die=sl.Choice({3: 3, 6: 6}), overshoot="exact")
            assert board.expected_turns()["finish_probability"][0] == 1
        seconds = time.perf_counter() - began
        assert board.best_play()["best"].sum() == size
        print(seconds, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    """

    def measure():
        seconds, kilobytes = map(float, output_of(code).split())
        return {"seconds": [seconds], "note": f"{kilobytes * 1024 / 1e9:.1f} GB at most"}

    self_timed(benchmark, "the same, 10⁶ squares", measure)


def test_to_win(benchmark):
    def solve():
        dice = sl.Choice({"d4": 4, "d6": 6})
        return sl.Board.classic(overshoot="exact", die=dice).best_play(2)

    solve()
    table = alone(benchmark, "`best_play(2)`, classic board, a d4 or a d6", solve, rounds=5)
    assert table["win_probability"][0] == pytest.approx(0.5113089410765198, rel=1e-9)
