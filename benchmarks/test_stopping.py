"""How soon a call gives up: past a limit, or on Ctrl-C. Both need POSIX."""

from processes import output_of
from timing import self_timed

REFUSED = [
    "sl.Board(10**12)",
    "sl.Board(die=10**10)",
    "sl.Board.classic().simulate(10**13)",
    "sl.Board.classic().exact_distribution(10**12)",
    "sl.Board.classic().summary(players=10**9)",
    "large.transition_matrix(1000)",
]


def slowest(benchmark, work, programs):
    def measure():
        return {"seconds": [max(float(output_of(program)) for program in programs)]}

    self_timed(benchmark, work, measure)


def refusal(call):
    return f"""
        import resource, sys, time
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        sys.path.append("tests")
        from boards import scattered
        large = sl.Board.from_jumps(scattered(10**6, 50), 10**6)
        began = time.perf_counter()
        try:
            {call}
        except sl.LimitError:
            print(time.perf_counter() - began)
    """


def interruption(call, players):
    """From the signal until the call has raised and its threads have ended."""
    return f"""
        import os, signal, sys, threading, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.path.append("tests")
        from boards import needs_sixes
        sl.Board(300).{call}(10**5, players={players})
        sl.Board(9).{call}(10**5, players={players})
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


def test_refusal(benchmark):
    work = "refusing a call that is past a limit, under a 4 GiB cap: the slowest of six"
    slowest(benchmark, work, map(refusal, REFUSED))


def test_ctrl_c(benchmark):
    programs = interruption("simulate", 1), interruption("simulate_distribution", 4)
    slowest(benchmark, "stopping a simulation on Ctrl-C", programs)
