"""Reads gridmate's Parquet files back with pyarrow, and compares them with its JSON Lines."""

import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet

BARE_KINGS = "4k3/8/8/8/8/8/8/4K3 w - - 0 1"
GAMES = b"""[White "R\xe9ti"]

1. f3 { [%clk 0:02:59.5] } e5 2. g4 Qh4# 0-1

[White "=1+1"]

1. e5 *

"""


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        sys.exit(f"{what}: got {got!r:.500}, expected {wanted!r:.500}")


def check(command: list[str], types: dict[str, str], folder: Path) -> None:
    output = folder / "rows.parquet"
    subprocess.run([*command, "--quiet", "-o", output], check=True)
    lines = subprocess.check_output([*command, "--quiet", "--format", "jsonl"]).splitlines()
    table = pyarrow.parquet.read_table(output)
    table.validate(full=True)
    expect("some rows", len(lines) > 0, True)
    expect("rows", table.to_pylist(), [json.loads(line) for line in lines])
    expect("types", {name: str(table.schema.field(name).type) for name in types}, types)


def check_partial(gridmate: str, folder: Path) -> None:
    """The rows before the damage in an archive can be read, and only from the partial file."""
    damaged, output = folder / "damaged.gz", folder / "cut.parquet"
    damaged.write_bytes(gzip.compress(GAMES * 20_000)[:-100])
    done = subprocess.run([gridmate, "label", damaged, "-o", output], capture_output=True)
    expect("status and output", (done.returncode, output.exists()), (2, False))
    expect("rows kept", pyarrow.parquet.read_table(f"{output}.partial").num_rows > 30_000, True)


def check_parts(label: list[str], folder: Path) -> None:
    """A folder of parts reads as one table, whatever else gridmate keeps there."""
    command = [*label, "--quiet", "--columns", "fen,plies", "--tags", "White"]
    parts = folder / "parts"
    subprocess.run([*command, "--format", "parquet", "-o", f"{parts}/"], check=True)
    subprocess.run([*command, "-o", folder / "whole.parquet"], check=True)
    expect("several parts", len(list(parts.glob("*.parquet"))) > 1, True)
    whole = pyarrow.parquet.read_table(folder / "whole.parquet")
    expect("rows of the whole", whole.num_rows, 20_000)
    expect("rows of parts", pyarrow.parquet.read_table(parts).to_pylist(), whole.to_pylist())


def main(gridmate: str, folder: Path) -> None:
    games = folder / "games.pgn"
    games.write_bytes(GAMES * 10_000)
    label = [gridmate, "label", str(games)]
    check(
        [*label, "--tags", "White"],
        {"index": "int64", "in_check": "bool", "tag_White": "string", "error": "string"},
        folder,
    )
    check(
        [*label, "--per-ply", "--columns", "ply,clock,white_pawns"],
        {"clock": "double", "white_pawns": "uint64"},
        folder,
    )
    check([gridmate, "perft", "--fen", BARE_KINGS, "--depth", "30"], {"nodes": "string"}, folder)
    check_partial(gridmate, folder)
    check_parts(label, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
