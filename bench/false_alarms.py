#!/usr/bin/env python3
"""Measures how often `gridmate bench` calls an unchanged CPU slow, and finds one that is.

usage: bench/false_alarms.py build/gridmate

It takes about 6 minutes. Each undisturbed run is compared with the one before it. After every
second one comes a run that is stopped for a quarter of every 20 ms, as under a CPU quota.
Exit status 1 means 5% false alarms or more, or fewer than nine in ten found.
"""

import argparse
import csv
import itertools
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

PERIOD = 0.02

Pair = tuple[Path, Path]


def hold_back(process: subprocess.Popen[bytes], share: float) -> None:
    """Keeps a process stopped for that share of its time, however late this one wakes."""
    start = time.monotonic()
    stopped = 0.0
    while True:
        time.sleep(PERIOD * (1 - share))
        os.kill(process.pid, signal.SIGSTOP)
        try:
            change = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            if change is None or change.si_code != os.CLD_STOPPED:
                return
            now = time.monotonic()
            time.sleep(max(0.0, (share * (now - start) - stopped) / (1 - share)))
            stopped += time.monotonic() - now
        finally:
            os.kill(process.pid, signal.SIGCONT)


def run(program: str, path: Path, slowdown: float = 0) -> Path:
    command = [program, "bench", "--backend", "cpu", "--level", "quick", "-q", "--json", str(path)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        if slowdown > 0:
            hold_back(process, slowdown)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with status {process.returncode}")
    return path


def judge(title: str, program: str, pairs: list[Pair], scratch: Path) -> float:
    """Prints the verdicts on some pairs, and returns the share that were called slow."""
    verdicts: Counter[str] = Counter()
    percents = defaultdict(list)
    judged = scratch / "judged.json"
    for old, new in pairs:
        command = [program, "bench", "compare", str(old), str(new), "--json", str(judged)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode > 1:
            sys.exit(done.stderr)
        device = json.loads(judged.read_text())["devices"][0]
        verdicts["noisy" if device["too_noisy"] else device["status"]] += 1
        for row in csv.DictReader(done.stdout.splitlines()):
            percents[row["unit"]].append(float(row["of_old_pct"]))
    share = verdicts["slow"] / len(pairs)
    print(
        f"{title}: {verdicts['slow']} of {len(pairs)} ({share:.1%}); "
        f"too noisy to tell: {verdicts['noisy']}; passed: {verdicts['ok']}"
    )
    for unit, values in percents.items():
        middle = statistics.median(values)
        print(f"  {unit:13} {middle:4.0f}% of the old rate, from {min(values)} to {max(values)}")
    return share


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", help="the gridmate to measure")
    parser.add_argument("--pairs", type=int, default=40)
    parser.add_argument("--slowdown", type=float, default=0.25)
    parser.add_argument("--keep", type=Path, help="a folder for the runs")
    options = parser.parse_args()
    if options.pairs < 2 or not 0 < options.slowdown < 1:
        parser.error("it takes 2 pairs or more, and a slowdown between 0 and 1")

    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        runs = []
        planted = []
        for number in range(options.pairs + 1):
            runs.append(run(options.program, folder / f"{number:03}.json"))
            if number % 2 == 1:
                slowed = run(options.program, folder / f"{number:03}-slowed.json", options.slowdown)
                planted.append((runs[-1], slowed))
        unchanged = list(itertools.pairwise(runs))
        false_alarms = judge("false alarms", options.program, unchanged, Path(temporary))
        found = judge("slowdowns found", options.program, planted, Path(temporary))
    return 0 if false_alarms < 0.05 and found >= 0.9 else 1


if __name__ == "__main__":
    sys.exit(main())
