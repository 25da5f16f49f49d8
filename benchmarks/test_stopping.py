"""How soon a call gives up: past a limit, or on Ctrl-C. Both need POSIX."""

import pytest
from processes import output_of

REFUSED = {
    "squares": "sl.Board(10**12)",
    "faces": "sl.Board(die=10**10)",
    "rows": "sl.Board.classic().simulate(10**13)",
    "turns": "sl.Board.classic().exact_distribution(10**12)",
    "players": "sl.Board.classic().summary(players=10**9)",
    "cells": "large.transition_matrix(1000)",
}


def record(benchmark, code):
    benchmark.extra_info["seconds"] = float(benchmark.pedantic(output_of, [code], rounds=1))


@pytest.mark.benchmark(group="stopping")
@pytest.mark.parametrize("name", REFUSED)
def test_refusal(benchmark, name):
    code = f"""
        import resource, sys, time
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        sys.path.append("tests")
        from boards import scattered
        large = sl.Board.from_jumps(scattered(10**6, 50), 10**6)
        began = time.perf_counter()
        try:
            {REFUSED[name]}
        except sl.LimitError:
            print(time.perf_counter() - began)
    """
    record(benchmark, code)


@pytest.mark.benchmark(group="stopping")
@pytest.mark.parametrize("players", [1, 4])
@pytest.mark.parametrize("call", ["simulate", "simulate_distribution"])
def test_ctrl_c(benchmark, call, players):
    """From the signal until the call has raised and its threads have ended."""
    code = f"""
        import os, signal, sys, threading, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.path.append("tests")
        from boards import needs_sixes
        sl.Board.classic().{call}(1, players={players})
        sent = []
        def interrupt():
            sent.append(time.perf_counter())
            os.kill(os.getpid(), signal.SIGINT)
        threading.Timer(1, interrupt).start()
        try:
            needs_sixes(25).{call}(10**7, players={players})
        except KeyboardInterrupt:
            for thread in set(threading.enumerate()) - {{threading.main_thread()}}:
                thread.join()
            print(time.perf_counter() - sent[0])
    """
    record(benchmark, code)
