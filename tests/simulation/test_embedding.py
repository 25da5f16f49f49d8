"""The library as a guest in somebody else's program."""

import errno
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from processes import ROOT, command, output_of

import snakesladders as sl
from snakesladders._util.jit import compiled
from snakesladders._util.threads import available_cores

posix = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs POSIX")


def total(seed):
    return int(sl.Board.classic().simulate(200_000, seed=seed)["turns"].sum())


NEEDS_NUMBA = "sl.Board(9).simulate(200, seed=1, players=20)['rolls'].sum()"
"""A run of more players than the vector kernel takes."""


def test_several_threads_may_call_at_once():
    board = sl.Board.classic()

    def ask(seed):
        return board.simulate(200_000, seed=seed)["turns"].sum(), board.summary().iloc[0].tolist()

    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(ask, range(12)))
    assert together == [ask(seed) for seed in range(12)]


def test_a_thread_that_outlives_the_main_one_may_call():
    code = """
        import threading
        def late():
            threading.main_thread().join()
            games = sl.Board.classic().simulate(200_000, seed=1, progress=True)
            swept = sl.sweep(sl.Board.classic(), overshoot=["clamp", "exact"])
            from snakesladders._util.jit import compiled
            print(games["turns"].sum(), len(swept), compiled(lambda: 42)())
        threading.Thread(target=late).start()
    """
    assert output_of(code) == f"{total(1)} 2 42"


@posix
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_child_process_may_call_after_its_parent(method):
    code = f"""
        import multiprocessing
        board = sl.Board.classic()
        board.simulate(200_000)
        with multiprocessing.get_context({method!r}).Pool(1) as pool:
            print(pool.apply(board.simulate, [200_000], dict(seed=1))["turns"].sum())
    """
    assert int(output_of(code)) == total(1)


def test_no_cache_folder_need_be_writable(tmp_path):
    # A file where each folder would go stops even root.
    package = tmp_path / "snakesladders"
    shutil.copytree(Path(sl.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    blocked = package / "simulation" / "__pycache__"
    blocked.touch()
    code = f"import sys; print(sl.__file__, {NEEDS_NUMBA}, 'numba' in sys.modules)"
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked / "none"))
    printed = output_of(code, tmp_path, NUMBA_OPT="0", **folders)  # Which compiles sooner.
    assert printed == f"{package / '__init__.py'} {eval(NEEDS_NUMBA)} True"
    assert not list(tmp_path.rglob("*.nbi"))


@pytest.fixture
def cached(tmp_path):
    """A function that compiles a small kernel anew, with its cache in a folder of its own."""
    source = tmp_path / "small_kernel.py"
    source.write_text("def twice(number):\n    return 2 * number\n")
    spec = importlib.util.spec_from_file_location("small_kernel", source)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "small_kernel", module)
        patch.setattr("numba.config.CACHE_DIR", "")
        yield lambda: compiled(module.twice)


def was_in_the_cache(kernel):
    assert kernel(21) == 42
    return bool(kernel.stats.cache_hits)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-20], lambda data: data[:-40] + b"\xff" * 8 + data[-32:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_cache_file_is_replaced(cached, tmp_path, pattern, damage):
    assert not was_in_the_cache(cached())
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    assert [was_in_the_cache(cached()) for _ in range(2)] == [False, True]


def test_code_from_another_numba_is_never_loaded(cached, tmp_path, monkeypatch):
    assert not was_in_the_cache(cached())
    (file,) = tmp_path.rglob("*.nbc")
    old_code = file.read_bytes()
    monkeypatch.setattr("numba.__version__", "99.0")
    assert not was_in_the_cache(cached())
    file.write_bytes(old_code)  # As if the new index had been written, and the new code had not.
    assert not was_in_the_cache(cached())


def test_a_full_disk_costs_only_the_cache_and_leaves_no_stale_code(cached, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert cached()(0.5) == 1
    (tmp_path / "neighbour.py").write_text("edited = True")
    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile._save_data", full)
    # The index is written, and now names the file that holds the code for floats.
    assert [was_in_the_cache(cached()) for _ in range(2)] == [False, False]


@posix
def test_a_fork_waits_for_a_compile_that_ctrl_c_left_running():
    code = """
        import os, signal, threading, time
        from snakesladders._util.jit import compiled, load_numba
        lock, holding = load_numba().core.compiler_lock.global_compiler_lock, threading.Event()
        threading.Thread(target=lock(lambda: (holding.set(), time.sleep(0.3)))).start()
        holding.wait()
        if not os.fork():
            signal.alarm(30)
            print(compiled(lambda: 42)(), flush=True)
            os._exit(0)
        os.wait()
    """
    assert output_of(code) == "42"


def test_ordinary_runs_never_wait_for_numba_and_leave_no_thread_running():
    code = """
        import sys, threading
        board = sl.Board.classic()
        board.replay(0, seed=1), board.play([1])
        print("llvmlite" in sys.modules)
        board.simulate(300_000), board.simulate_distribution(1000, players=4)
        for thread in set(threading.enumerate()) - {threading.main_thread()}:
            thread.join(5)
        print("llvmlite" in sys.modules, "numba" in sys.modules, threading.active_count())
    """
    assert output_of(code) == "False\nTrue False 1"


def test_games_are_played_with_compiling_turned_off(monkeypatch):
    compiled_games = sl.Board.classic().simulate(500, seed=1)
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    monkeypatch.delattr("snakesladders.simulation.kernels.with_vectors")
    assert sl.Board.classic().simulate(500, seed=1).equals(compiled_games)


def test_the_default_threads_respect_affinity_and_numbas_setting(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 4, 5}, raising=False)
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    assert available_cores() == 3
    for setting, cores in (("2", 2), ("64", 3)):
        monkeypatch.setenv("NUMBA_NUM_THREADS", setting)
        assert available_cores() == cores


@posix
@pytest.mark.parametrize("players", [1, 20], ids=["vector", "scalar"])
def test_ctrl_c_stops_the_call_and_its_threads_in_the_middle_of_a_game(players):
    # Left alone, each of these games would run for a billion turns.
    code = f"""
        import signal, threading, warnings
        signal.signal(signal.SIGINT, signal.default_int_handler)
        board = sl.Board(150, snakes={{square: 0 for square in range(1, 150) if square % 6}})
        warnings.simplefilter("ignore")
        board.simulate(100_000, max_turns=1, players={players})
        threading.Timer(0.3, print, ["running"], dict(flush=True)).start()
        try:
            board.simulate(10**6, max_turns=10**9, players={players})
        except KeyboardInterrupt:
            print("stopped")
    """
    with subprocess.Popen(command(code), cwd=ROOT, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "running\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "stopped\n"
        finally:
            child.kill()


def test_exact_answers_on_ordinary_boards_never_wait_for_numba():
    code = """
        import sys
        def loaded():
            print(sorted({"numba", "scipy", "matplotlib", "openpyxl", "tqdm"} & set(sys.modules)))
        board = sl.Board.classic()
        board.exact_distribution()
        loaded()
        board.summary(), board.jump_stats(), board.jump_effects(), board.shortest_game()
        board.count_distribution("snakes"), board.win_probabilities(4), board.expected_visits()
        board.replace(rules=sl.HouseRules(roll_again_on=6, streak_limit=3)).summary()
        board.replace(rules=sl.HouseRules(capture=True)).summary(players=2)
        loaded()
    """
    assert output_of(code).splitlines() == ["[]", "['scipy']"]


@posix
def test_ctrl_c_while_numba_is_imported_spoils_no_later_call():
    code = f"""
        import os, signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt(event, arguments):
            if event == "import" and arguments[0] == "numba.core.decorators":
                os.kill(os.getpid(), signal.SIGINT)
        sys.addaudithook(interrupt)
        try:
            {NEEDS_NUMBA}
        except KeyboardInterrupt:
            print({NEEDS_NUMBA})
    """
    assert int(output_of(code)) == eval(NEEDS_NUMBA)
