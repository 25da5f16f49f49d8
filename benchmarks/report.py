"""Run every benchmark, and rewrite the tables in docs/performance.md.

Given a JSON file from ``pytest benchmarks --benchmark-json``, it reports on that run instead.
"""

import json
import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "performance.md"


SHORT, ANYWHERE = "expected_turns[short-1000000]", "expected_turns[anywhere-1000000]"
PLAIN_LOOP = "the plain loop"

FASTER = [  # The work, its peer, and their benchmarks: just one if that timed both by turns.
    ("`simulate(10**7)`, classic board", "a plain `prange` loop", "simulate[classic]"),
    ("the same", "its own `threads=1`", "threads"),
    ("the same, on one thread", "a plain Python loop", "one_thread", "other[python-20000]"),
    ("the same, on one thread", "vectorised numpy", "one_thread", "other[numpy-1000000]"),
    ("the same, on one thread", "QuantEcon", "one_thread", "other[quantecon-50000]"),
    ("`simulate_distribution(10**9)`", PLAIN_LOOP, "distribution"),
    ("`simulate`, exact finish", PLAIN_LOOP, "simulate[exact]"),
    ("`simulate`, bounce", PLAIN_LOOP, "simulate[bounce]"),
    ("`simulate`, two dice", PLAIN_LOOP, "simulate[two_dice]"),
    ("`simulate`, a loaded die", PLAIN_LOOP, "simulate[loaded]"),
    ("`simulate`, 10,000 squares", PLAIN_LOOP, "simulate[long]"),
    ("`simulate`, four players, three sixes", PLAIN_LOOP, "simulate[three_sixes]"),
    ("`simulate`, four players, capture", PLAIN_LOOP, "simulate[capture]"),
    ("`exact_distribution()`, new board", "500 dense products", "exact_distribution"),
    ("import and that call, new process", "`import pandas, scipy.sparse`", "first_answer"),
    ("`expected_turns()`, 10⁶ squares, jumps of up to 50", "`spsolve`", SHORT, "spsolve"),
    ("the same, jumps anywhere", "that `spsolve`", ANYWHERE, "spsolve"),
    ("the same, up to 50 but 1% anywhere", "that `spsolve`", "expected_turns[mixed-1000000]", "spsolve"),
    ("the same, up to 5,000", "that `spsolve`", "expected_turns[middling-1000000]", "spsolve"),
    ("`jump_effects()`, classic board", "solving anew", "all_8000_jumps_by_updates", "80_of_them_by_solving_anew"),
]  # fmt: skip

TENFOLD = [
    (
        "10⁶ squares, jumps of up to 50",
        "expected_turns[trapless-1000000]",
        "expected_turns[trapless-10000000]",
    ),
    ("the same, where only the larger board has a trap", SHORT, "expected_turns[short-10000000]"),
    ("10⁶ squares, jumps anywhere", ANYWHERE, "expected_turns[anywhere-10000000]"),
    ("10⁷ games", "scaling[games-1]", "scaling[games-10]"),
    ("10⁶ turns listed", "scaling[turns-1]", "scaling[turns-10]"),
    ("100 players", "scaling[players-1]", "scaling[players-10]"),
    ("1,000 die faces", "scaling[faces-1]", "scaling[faces-10]"),
]

TIMES = [  # The work, and a pattern for its benchmarks. Several give a range.
    ("first `simulate`, no compile cache, beyond the imports", r"first_simulation\[cold"),
    ("first `simulate`, with the cache", r"first_simulation\[warm"),
    ("`simulate(1000)`", r"small_run$"),
    ("its tables", r"small_run_part\[tables"),
    ("its games", r"small_run_part\[games"),
    ("`summary(rational=True)`, classic board", r"fractions"),
    ("`summary` with capture, two players", r"capture\[2"),
    ("`summary` with capture, three players", r"capture\[3"),
    *(
        (
            f"`{call}`, 10⁶ squares, short and long jumps",
            rf"other_questions\[{call.partition('(')[0]}",
        )
        for call in ("summary", "expected_visits", "shortest_game", "simulate(1000)")
    ),
    ("refusing six calls that are past a limit, under a 4 GiB cap", r"refusal"),
    ("stopping a simulation on Ctrl-C", r"ctrl_c"),
    ("`plot.density` of 10⁷ games, to PNG", r"plot"),
    ("`jump_effects()`, classic board", r"all_8000_jumps_by"),
    ("`jump_effects()` under three sixes", r"all_8000_jumps_under"),
    ("`design_board`, mean and spread to 0.01; 1 and 4 players, three seeds", r"a_mean_and"),
    ("Ponder This to 1e-7, three seeds", r"ponder_this\[1e-07"),
    ("Ponder This to 1e-10, three seeds", r"ponder_this\[1e-10"),
]


def duration(seconds):
    scale, unit = next(
        (scale, unit)
        for scale, unit in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))
        if seconds >= scale or unit == "ns"
    )
    return f"{seconds / scale:.3g} {unit}"


def table(heading, columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    return f"## {heading}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def tables(run):
    found = {each["name"].removeprefix("test_"): each for each in run["benchmarks"]}

    def extra(name):
        return found[name]["extra_info"]

    def seconds(name):
        return extra(name).get("seconds", found[name]["stats"]["min"])

    def each(name):
        return seconds(name) / extra(name).get("per", 1)

    def faster(work, peer, ours, theirs=None):
        unit = extra(ours).get("unit", "")
        their_time = each(theirs) if theirs else extra(ours)["peer"]
        ratio = f"**{float(f'{their_time / each(ours):.3g}'):,g}×**"
        return work, peer, duration(each(ours)) + unit, duration(their_time), ratio

    def tenfold(work, small, large):
        memory = ""
        if "bytes" in extra(large):
            peak = extra(large)["bytes"]
            memory = f"{peak / extra(small)['bytes']:.1f}×, to {peak / 1e9:.1f} GB"
        return work, duration(seconds(small)), f"{seconds(large) / seconds(small):.1f}×", memory

    def time(work, pattern):
        times = [seconds(name) for name in found if re.match(pattern, name)]
        return work, " to ".join(map(duration, sorted({min(times), max(times)})))

    per_roll = (
        "one roll, on one thread",
        duration(extra("threads")["peer"] / extra("threads")["rolls"]),
    )
    cpu, python = run["machine_info"]["cpu"], run["machine_info"]["python_version"]
    packages = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "scipy", "numba", "pandas")
    )
    return "\n".join([
        f"Measured on {cpu['count']} cores of an {cpu['brand_raw']}, with Python {python}, {packages}.\n",
        table("Beside its peers", ["work", "peer", "ours", "theirs", "faster by"], [faster(*row) for row in FASTER]),
        table("Ten times the input", ["from", "time", "time grows", "peak memory grows"], [tenfold(*row) for row in TENFOLD]),
        table("Other times", ["work", "time"], [per_roll, *(time(*row) for row in TIMES)]),
    ])  # fmt: skip


def measure():
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "run.json"
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "benchmarks",
            f"--benchmark-json={results}",
        ]
        subprocess.run(command, cwd=ROOT, check=True)
        return results.read_text()


if __name__ == "__main__":
    run = json.loads(Path(sys.argv[1]).read_text() if sys.argv[1:] else measure())
    before, _, after = re.split(r"<!-- /?measured -->\n", PAGE.read_text("utf-8"))
    PAGE.write_text(f"{before}<!-- measured -->\n{tables(run)}<!-- /measured -->\n{after}", "utf-8")
