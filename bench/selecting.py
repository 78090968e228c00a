"""Times selecting, distinct positions and arrays on one thread, beside peers that are installed.

usage: python bench/selecting.py GAMES.pgn RATING

GAMES.pgn is as Lichess exports it, and RATING is the least of White in the games that are kept.
The peers are pgn-extract, and rust-pgn-reader-python-binding with pyarrow.
"""

import importlib.util
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy

import gridmate

TRIALS = 5


def compare(jobs: dict[str, Callable[[], object]]) -> None:
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(TRIALS):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            best[name] = min(best[name], time.perf_counter() - start)
    for name, seconds in best.items():
        print(f"{name:44} {seconds:7.3f} s {seconds / next(iter(best.values())):6.2f}x")
    print()


def command(*words: str) -> Callable[[], object]:
    return lambda: subprocess.run(words, check=True, stdout=subprocess.DEVNULL)


def peer_planes(games: str, legal_moves: bool) -> None:
    """The peer takes a string a game, and gives a byte a square."""
    import pyarrow
    import rust_pgn_reader_python_binding as peer

    texts = Path(games).read_text().split("\n\n")[1::2]
    for first in range(0, len(texts), 500):
        some = pyarrow.chunked_array([texts[first : first + 500]])
        for chunk in peer.parse_games(some, num_threads=1, store_legal_moves=legal_moves).chunks:
            numpy.equal(chunk.boards[:, None], numpy.arange(1, 13, dtype="u1")[:, None, None])


def main(games: str, rating: str) -> None:
    label = ("gridmate", "label", games, "--quiet", "--backend", "cpu", "--threads", "1")
    with tempfile.NamedTemporaryFile("w") as criteria:
        print(f'WhiteElo >= "{rating}"', file=criteria, flush=True)
        kept = command(*label, "--where", f"white_elo >= {rating}", "--format", "pgn")
        jobs = {"games by rating, as PGN": kept, "all games, labelled": command(*label)}
        if extract := shutil.which("pgn-extract") or shutil.which("/usr/games/pgn-extract"):
            jobs["pgn-extract"] = command(extract, "-s", "--quiet", f"-t{criteria.name}", games)
        compare(jobs)

    unique = (*label, "--per-ply", "--unique", "--columns", "fen", "--memory")
    command(*unique, "16G")()
    tenth = f"{resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 10}K"
    compare({f"distinct positions in {size}": command(*unique, size) for size in ("16G", tenth)})

    def arrays(legal_mask: bool) -> None:
        for _ in gridmate.batches(games, legal_mask=legal_mask, threads=1, backend="cpu"):
            pass

    jobs = {"planes and moves": lambda: arrays(False), "with the mask": lambda: arrays(True)}
    if importlib.util.find_spec("rust_pgn_reader_python_binding"):
        jobs["the peer's planes and moves"] = lambda: peer_planes(games, False)
        jobs["with its lists of legal moves"] = lambda: peer_planes(games, True)
    compare(jobs)


if __name__ == "__main__":
    main(*sys.argv[1:])
