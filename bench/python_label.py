"""Times the labelling of a file from Python beside the command, on the CPU.

usage: python bench/python_label.py GAMES.pgn [--threads N] [--per-ply] [--trials N]

Both make the usual columns. The command writes CSV to /dev/null. Python runs in a new process for
each trial, so that it finds malloc as a user would; its imports are not timed.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import time
import warnings
from collections import defaultdict

READERS = ("pyarrow.table", "batch by batch")


def cpu_seconds(who: int) -> float:
    usage = resource.getrusage(who)
    return usage.ru_utime + usage.ru_stime


def time_python(arguments: argparse.Namespace) -> tuple[float, float]:
    import pyarrow

    import gridmate

    warnings.simplefilter("ignore", gridmate.DataWarning)
    pyarrow.table(gridmate.label([]))  # pyarrow imports pandas on first use
    wall, cpu = time.perf_counter(), cpu_seconds(resource.RUSAGE_SELF)
    labels = gridmate.label(
        arguments.file, per_ply=arguments.per_ply, threads=arguments.threads, backend="cpu"
    )
    if arguments.reader == "pyarrow.table":
        rows = pyarrow.table(labels).num_rows
    else:
        rows = sum(batch.num_rows for batch in pyarrow.RecordBatchReader.from_stream(labels))
    seconds = time.perf_counter() - wall, cpu_seconds(resource.RUSAGE_SELF) - cpu
    if labels.summary is None or rows != labels.summary.rows:
        sys.exit("rows were lost")
    return seconds


def time_command(arguments: argparse.Namespace) -> tuple[float, float]:
    words = [arguments.command, "label", arguments.file, "--backend", "cpu", "--quiet"]
    words += ["--per-ply"] if arguments.per_ply else []
    words += ["--threads", str(arguments.threads)] if arguments.threads else []
    wall, cpu = time.perf_counter(), cpu_seconds(resource.RUSAGE_CHILDREN)
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - wall, cpu_seconds(resource.RUSAGE_CHILDREN) - cpu


def compare(arguments: argparse.Namespace) -> None:
    trials = defaultdict(list)
    for _ in range(arguments.trials):
        trials["command"].append(time_command(arguments))
        for reader in READERS:
            words = [sys.executable, *sys.argv, "--reader", reader]
            trials[reader].append(json.loads(subprocess.check_output(words)))

    medians = {
        name: [statistics.median(times) for times in zip(*pairs, strict=True)]
        for name, pairs in trials.items()
    }
    command_wall, command_cpu = medians["command"]
    print(f"{'median of ' + str(arguments.trials):<16} wall s  speed   CPU s  speed")
    for name, (wall, cpu) in medians.items():
        print(f"{name:<16}{wall:7.3f}{command_wall / wall:7.0%} {cpu:7.3f}{command_cpu / cpu:7.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Labelling from Python, beside the command.")
    parser.add_argument("file")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--per-ply", action="store_true")
    parser.add_argument("--trials", type=int, default=7)
    parser.add_argument("--command", default="gridmate")
    parser.add_argument("--reader", choices=READERS, help="run one trial of this reader alone")
    arguments = parser.parse_args()
    if arguments.reader:
        print(json.dumps(time_python(arguments)))
    else:
        compare(arguments)


if __name__ == "__main__":
    main()
