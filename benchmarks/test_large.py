"""Boards with jumps on a fifth of a million squares, and of ten million."""

import numpy as np
import pytest
from boards import scattered
from processes import output_of
from scipy import sparse
from scipy.sparse.linalg import spsolve

import snakesladders as sl

KINDS = {"short": (50, 0), "anywhere": (None, 0), "mixed": (50, 0.01), "middling": (5000, 0)}
CASES = [(kind, 10**6) for kind in KINDS] + [("short", 10**7), ("anywhere", 10**7)]
# Ten million squares of short jumps often hold a trap, as "short" does. This seed's do not.
KINDS["trapless"] = 50, 0, 1
CASES += [("trapless", 10**6), ("trapless", 10**7)]


@pytest.mark.benchmark(group="expected_turns")
@pytest.mark.parametrize(("kind", "size"), CASES)
def test_expected_turns(benchmark, kind, size):
    """In a process of its own, so that its peak memory can be read."""
    code = f"""
        import sys, time
        sys.path.append("tests")
        from boards import scattered
        sl.Board.from_jumps(scattered(10**5, *{KINDS[kind]}), 10**5).expected_turns()
        jumps, seconds = scattered({size}, *{KINDS[kind]}), []
        for _ in range(3):
            began = time.perf_counter()
            found = sl.Board.from_jumps(jumps, {size}).expected_turns()
            seconds.append(time.perf_counter() - began)
            assert found["var_turns"].notna().all() and found.attrs["error_bound"] < 1e-6
            del found
        status = open("/proc/self/status").read() if sys.platform == "linux" else "VmHWM: nan"
        print(min(seconds), status.split("VmHWM:")[1].split()[0])
    """
    seconds, kilobytes = map(float, benchmark.pedantic(output_of, [code], rounds=1).split())
    benchmark.extra_info.update(seconds=seconds, bytes=1024 * kilobytes)


@pytest.mark.benchmark(group="expected_turns")
def test_spsolve(benchmark):
    size = 10**6
    board = sl.Board.from_jumps(scattered(size, 50), size)
    system = (sparse.eye_array(size) - board.transition_matrix()[:-1, :-1]).tocsc()
    mean = benchmark.pedantic(spsolve, [system, np.ones(size)], rounds=3)
    assert mean[0] == pytest.approx(board.expected_turns()["mean_turns"][0], rel=1e-8)


@pytest.mark.benchmark(group="a million squares")
@pytest.mark.filterwarnings("ignore::snakesladders.MissingValueWarning")
@pytest.mark.parametrize("kind", ["short", "anywhere"])
@pytest.mark.parametrize("call", ["summary", "expected_visits", "shortest_game", "simulate"])
def test_other_questions(benchmark, call, kind):
    jumps, arguments = scattered(10**6, *KINDS[kind]), [1000] * (call == "simulate")
    found = benchmark.pedantic(
        lambda: getattr(sl.Board.from_jumps(jumps, 10**6), call)(*arguments), rounds=1
    )
    assert found.iloc[:, 0].notna().all()
