"""Seeded games from python-chess, and ways to read rows."""

import json
import random
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import chess
import pyarrow

import gridmate

ROOT = Path(__file__).resolve().parents[2]
DATASETS = ROOT / "datasets"
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
BARE_KINGS = "4k3/8/8/8/8/8/8/4K3 w - - 0 1"
STALE_CASTLING = "4k3/8/8/8/8/8/8/4K3 w K - 0 1"

Rows = list[dict[str, Any]]


def random_game(seed: int, chess960: bool = False) -> chess.Board:
    choices = random.Random(seed)
    board = chess.Board.from_chess960_pos(choices.randrange(960)) if chess960 else chess.Board()
    for _ in range(choices.randrange(1, 300)):
        moves = sorted(board.legal_moves, key=chess.Move.uci)
        if moves:
            board.push(choices.choice(moves))
    return board


def rows_of(labels: gridmate.Labels) -> Rows:
    table = pyarrow.table(labels)
    table.validate(full=True)
    rows: Rows = table.to_pylist()
    return rows


def command_rows(*words: object) -> Rows:
    command = ["gridmate", *map(str, words), "--format", "jsonl"]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def run_python(code: str, *arguments: object, stdin: str = "") -> str:
    """The output of a program that must end well, and say nothing on standard error."""
    words = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    result = subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip()
