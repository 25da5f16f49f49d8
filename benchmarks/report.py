"""Run every benchmark and print the results. The main ones are written into docs/performance.md.

Given JSON files from ``pytest benchmarks --benchmark-json``, it reports on those runs instead.
"""

import json
import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from statistics import median

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "performance.md"
TIMES = "\N{MULTIPLICATION SIGN}"
ON_THE_PAGE = (  # The names of the rows, in order.
    "`exact_distribution`, classic",
    "a first `simulate(1_000_000, players=1)`, empty compile cache",
    "`simulate(10_000)`, classic board",
    "`simulate(100_000)`, classic board",
    "`simulate(1_000_000)`, classic board",
    "`simulate(10_000_000)`, classic board",
    "`simulate`, classic board, AVX2 alone",
    "`simulate(100_000, players=4)`, classic board",
    "`simulate(1_000_000)`, two threads",
    "a `step`: two sixes running, the exact mean",
    "a `step`: snakes that bite once, `expected_turns`",
    "a `step`: snakes that bite once, a million games",
    "a `step`: snakes that bite once, called for each roll",
    "`win_probabilities`, 4 players with capture, classic",
    "`count_distribution` of snakes, 3 players with capture, classic",
    "`count_distribution` of snakes, 3 players, 10,000 squares, jumps of up to 50",
    "`jump_stats(players=3)`, classic board with capture",
    "`jump_effects()`, classic board",
    "`diagnose` for two players with capture, in a new process",
    "`drama`, 1,000 squares",
    "fastest play with a d3 or a d6, 10⁵ squares, from `from_jumps`",
    "`expected_turns()`, 10⁶ squares, jumps of up to 50",
)


def three_digits(number):
    return f"{float(f'{number:.3g}'):,g}"


def duration(seconds):
    for scale, unit in (1, "s"), (1e-3, "ms"), (1e-6, "µs"):
        if seconds >= scale:
            return f"{three_digits(seconds / scale)} {unit}"
    return f"{three_digits(seconds / 1e-9)} ns"


def row(work, seconds, peer, peer_seconds, unit, note):
    ours = duration(median(seconds))
    if unit:
        ours += f" a {unit}"
    if note:
        ours += f"; {note}"
    if not peer:
        return work, ours, "", "", ""
    ratios = [theirs / own for theirs, own in zip(peer_seconds, seconds, strict=True)]
    spread = f"{three_digits(min(ratios))} to {three_digits(max(ratios))} in {len(ratios)}"
    return work, ours, peer, f"**{three_digits(median(ratios))}{TIMES}**", spread


def table(machine, rows):
    packages = [f"{name} {version(name)}" for name in ("numpy", "scipy", "numba", "pandas")]
    names = {"avx2": "AVX2", "avx512vbmi": "AVX-512"}
    vectors = [name for flag, name in names.items() if flag in machine["cpu"]["flags"]]
    lines = [("work", "ours", "peer", "peer's time over ours", "pairs"), ["---"] * 5, *rows]
    return (
        f"Measured on {machine['cpu']['count']} cores of an {machine['cpu']['brand_raw']} "
        f"({' and '.join(vectors) or 'no AVX2'}), "
        f"with Python {machine['python_version']}, {', '.join(packages)}.\n\n"
        + "".join(f"| {' | '.join(line)} |\n" for line in lines)
    )


def measure():
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "run.json"
        command = [sys.executable, "-m", "pytest", "-q", "benchmarks"]
        subprocess.run([*command, f"--benchmark-json={results}"], cwd=ROOT, check=True)
        return results.read_text()


if __name__ == "__main__":
    texts = [Path(name).read_text() for name in sys.argv[1:]] or [measure()]
    runs = [*map(json.loads, texts)]
    machine = runs[0]["machine_info"]
    rows = [row(**each["extra_info"]) for run in runs for each in run["benchmarks"]]
    print(table(machine, rows))

    by_name = {each[0]: each for each in rows}
    measured = table(machine, [by_name[name] for name in ON_THE_PAGE])
    before, _, after = re.split(r"<!-- /?measured -->\n", PAGE.read_text("utf-8"))
    PAGE.write_text(f"{before}<!-- measured -->\n{measured}<!-- /measured -->\n{after}", "utf-8")
