"""Sets games from Parquet and CSV beside the same games as PGN, with the same compression.

usage: python bench/tables.py GRIDMATE GAMES.pgn [THREADS]

GAMES.pgn is as Lichess exports it. This needs pyarrow.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pyarrow
import pyarrow.csv
import pyarrow.parquet

TAGS = ("Event", "Site", "White", "Black", "Result", "WhiteElo", "BlackElo", "TimeControl")
TAGS_AND_ENDING = (*TAGS, "UTCDate", "UTCTime", "Termination")
TRIALS = 7


def rows_of(pgn: Path) -> Iterator[dict[str, str | None]]:
    blocks = pgn.read_text().strip().split("\n\n")
    for head, moves in zip(blocks[::2], blocks[1::2], strict=True):
        tags = dict(re.findall(r'\[(\w+) "(.*)"\]', head))
        yield {**{name: tags.get(name) for name in TAGS_AND_ENDING}, "movetext": moves}


def compressed(path: Path, folder: Path) -> Path:
    packed = folder / f"{path.name}.zst"
    with pyarrow.CompressedOutputStream(packed, "zstd") as stream:
        stream.write(path.read_bytes())
    return packed


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main(gridmate: str, games: str, threads: str = "1") -> None:
    pgn = Path(games)
    table = pyarrow.Table.from_pylist(list(rows_of(pgn)))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        pyarrow.csv.write_csv(table, folder / "games.csv")
        for codec in ("none", "zstd"):
            pyarrow.parquet.write_table(
                table,
                folder / f"{codec}.parquet",
                compression=codec,
                row_group_size=10_000,
                use_dictionary=list(TAGS_AND_ENDING),
            )
        for paths in (
            [pgn, folder / "games.csv", folder / "none.parquet"],
            [
                *(compressed(p, folder) for p in (pgn, folder / "games.csv")),
                folder / "zstd.parquet",
            ],
        ):
            job = [gridmate, "label", "--quiet", "--backend", "cpu", "--threads", threads]
            trials = [[seconds([*job, str(path)]) for path in paths] for _ in range(TRIALS)]
            best = [min(times) for times in zip(*trials, strict=True)]
            for path, taken in zip(paths, best, strict=True):
                rate = table.num_rows / taken
                print(f"{path.name:16} {rate:10,.0f} games/s {best[0] / taken:6.0%} of PGN")


if __name__ == "__main__":
    main(*sys.argv[1:])
