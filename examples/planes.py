"""Turns every position of some games into twelve 8 x 8 planes, batch by batch, for training.

usage: python examples/planes.py GAMES.pgn...
"""

import sys
from collections.abc import Iterator

import numpy
import pyarrow
from numpy.typing import NDArray

import gridmate

BITBOARDS = [
    f"{color}_{kind}"
    for color in ("white", "black")
    for kind in ("pawns", "knights", "bishops", "rooks", "queens", "king")
]


def to_planes(batch: pyarrow.RecordBatch) -> NDArray[numpy.uint8]:
    """Ones and zeros, indexed by row, piece, rank and file: [n, 5, 0, 4] is a white king on e1."""
    boards = numpy.stack([batch[name].to_numpy() for name in BITBOARDS], axis=1)
    ranks = boards.astype("<u8", copy=False).view(numpy.uint8)  # a byte for each
    return numpy.unpackbits(ranks, bitorder="little").reshape(-1, 12, 8, 8)


def examples(paths: list[str]) -> Iterator[tuple[NDArray[numpy.uint8], list[str]]]:
    """Positions, and the moves that were played in them."""
    for rows in gridmate.label(paths, per_ply=True, columns=["uci", *BITBOARDS]):
        # Neither a bad game nor the end of a good one has a move. A column with nulls would reach
        # NumPy as floats, which cannot hold 64 bits.
        batch = pyarrow.record_batch(rows).drop_null()
        yield to_planes(batch), batch["uci"].to_pylist()


if __name__ == "__main__":
    for planes, moves in examples(sys.argv[1:]):
        print(planes.shape, moves[:4])
