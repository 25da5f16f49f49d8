"""Timing two things by turns, so that both meet the same noise."""

import time


def beside(benchmark, ours, peer, rounds, per=1, peer_per=None, rehearse=False):
    """Benchmark `ours`, with a round of `peer` before each. Return the last result of both.

    `per` and `peer_per` are the amounts of work in one round. A virtual machine may take back
    freed memory during a long round of the peer, and be slow to return it. With `rehearse`, an
    untimed call of `ours` goes between, so that each side starts on pages just freed.
    """
    seconds, theirs = [], []

    def peer_round():
        theirs.clear()
        began = time.perf_counter()
        theirs.append(peer())
        seconds.append(time.perf_counter() - began)
        time.sleep(0.02)  # Until its idle threads stop spinning.
        if rehearse:
            ours()

    result = benchmark.pedantic(ours, setup=peer_round, rounds=rounds)
    benchmark.extra_info.update(per=per, peer=min(seconds) / (peer_per or per))
    return result, theirs[0]
