"""Boards with jumps on a fifth of a million squares, and of ten million."""

import json

import numpy as np
import pytest
from boards import scattered
from processes import output_of
from scipy import sparse
from scipy.sparse.linalg import spsolve
from timing import alone, beside, self_timed

import snakesladders as sl

MILLION = 10**6
# Short jumps on ten million squares often make a trap. This seed's do not.
JUMPS = {"jumps of up to 50": (50, 0, 1), "jumps anywhere": (None, 0, 0)}
SPECIALS = {
    "chances and missed turns": ["Chance", "MissTurn"],
    "shields": ["Shield"],
    "all five kinds": ["Chance", "MissTurn", "RollAgain", "Shield", "Hold"],
}


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    for kind in JUMPS.values():
        sl.Board.from_jumps(scattered(10**5, *kind), 10**5).expected_visits()


def solved(jumps, **fields):
    found = sl.Board.from_jumps(jumps, MILLION, **fields).expected_turns()
    assert found.attrs["error_bound"] < 1e-6
    return found


def residual(jumps, means, **fields):
    """The largest error in ``m = 1 + Q m``, on the squares whose turn ends on a square."""
    turn = sl.Board.from_jumps(jumps, MILLION, **fields).transition_matrix()
    onward = turn[:MILLION] @ np.pad(means, (0, turn.shape[1] - len(means)), constant_values=np.nan)
    return np.nanmax(abs(means[:-1] - 1 - onward))


def test_short_jumps_beside_spsolve(benchmark):
    jumps = scattered(MILLION, *JUMPS["jumps of up to 50"])
    turn = sl.Board.from_jumps(jumps, MILLION).transition_matrix()
    system = (sparse.eye_array(MILLION) - turn[:-1, :-1]).tocsc()
    found, means = beside(
        benchmark,
        "`expected_turns()`, 10⁶ squares, jumps of up to 50",
        lambda: solved(jumps),
        "`spsolve` on the ready matrix",
        lambda: spsolve(system, np.ones(MILLION)),
        rounds=3,
        rehearse=True,
    )
    assert found["mean_turns"][0] == pytest.approx(means[0], rel=1e-8)


def test_long_jumps(benchmark):
    """`spsolve` fills in too much to be a peer here."""
    jumps = scattered(MILLION, *JUMPS["jumps anywhere"])
    work = "`expected_turns()`, 10⁶ squares, jumps anywhere"
    found = alone(benchmark, work, lambda: solved(jumps), rounds=2)
    assert residual(jumps, found["mean_turns"].to_numpy()) < 1e-7


def special_squares(jumps, kinds):
    """These kinds at random on a fifth of the squares. A chance is a jump that may not happen."""
    rng = np.random.default_rng(1)
    free = np.setdiff1d(np.arange(1, MILLION), jumps[:, 0])
    squares = np.sort(rng.choice(free, MILLION // 5, replace=False))
    spans = rng.choice([-1, 1], len(squares)) * rng.integers(1, 51, len(squares))
    ends = np.clip(squares + spans, 0, MILLION)
    others = {
        "MissTurn": sl.MissTurn(),
        "RollAgain": sl.RollAgain(),
        "Shield": sl.Shield(),
        "Hold": sl.Hold(until=(2, 3, 4, 5, 6)),  # With one face, some snake would make a trap.
    }
    rows = zip(squares.tolist(), ends.tolist(), rng.choice(kinds, len(squares)), strict=True)
    return {at: others.get(kind) or sl.Chance({at: 1, end: 1}) for at, end, kind in rows}


@pytest.mark.parametrize("kind", SPECIALS)
def test_special_squares_beside_none(benchmark, kind):
    jumps = scattered(MILLION, *JUMPS["jumps of up to 50"])
    squares = special_squares(jumps, SPECIALS[kind])
    found, _ = beside(
        benchmark,
        f"`expected_turns()`, 10⁶ squares, a fifth of them special: {kind}",
        lambda: solved(jumps, squares=squares),
        "the same board with none",
        lambda: solved(jumps),
        rounds=5,
        rehearse=True,
    )
    assert residual(jumps, found["mean_turns"].to_numpy(), squares=squares) < 1e-6


@pytest.mark.parametrize("kind", JUMPS)
def test_growth_to_ten_million_squares(benchmark, kind):
    """In a process of its own, so that its peak memory can be read."""
    code = f"""
        import json, resource, sys, time
        sys.path.append("tests")
        from boards import scattered

        def seconds(size):
            jumps = scattered(size, *{JUMPS[kind]})
            began = time.perf_counter()
            found = sl.Board.from_jumps(jumps, size).expected_turns()
            taken = time.perf_counter() - began
            assert found["var_turns"].notna().all() and found.attrs["error_bound"] < 1e-6
            return taken

        seconds(10**5)
        small, large = zip(*[(seconds(10**6), seconds(10**7)) for _ in range(2)])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        note = f"peak {{peak / (1e9 if sys.platform == 'darwin' else 1e6):.1f}} GB"
        print(json.dumps(dict(seconds=large, peer_seconds=small, note=note)))
    """
    work = f"`expected_turns()`, 10⁷ squares, {kind}"
    self_timed(benchmark, work, lambda: json.loads(output_of(code)), "10⁶ squares")
