"""Trains a tiny network for a minute to guess the move that was played. It needs only NumPy.

usage: python examples/policy.py GAMES.pgn.zst...
"""

import itertools
import sys
import time
from collections.abc import Iterator

import numpy

import gridmate

HIDDEN = 128
RATE = 0.5


def train(paths: list[str]) -> Iterator[float]:
    """Gives the loss of each batch, before it has learnt from it."""
    random = numpy.random.default_rng(0)
    first = random.standard_normal((12 * 64, HIDDEN), numpy.float32) * 0.2
    second = numpy.zeros((HIDDEN, 1858), numpy.float32)
    # Leela's first twelve planes see the board from the mover's side, as her move numbers do.
    data = gridmate.batches(
        paths, 512, planes="lc0", where="move_index is not null", shuffle=20_000
    )
    for epoch in itertools.count():
        data.set_epoch(epoch)
        for batch in data:
            boards = batch["planes"][:, :12].reshape(-1, 12 * 64).astype(numpy.float32)
            played = numpy.arange(len(boards)), batch["move_index"]
            hidden = numpy.maximum(boards @ first, 0)
            scores = numpy.where(batch["legal_mask"], hidden @ second, -numpy.inf)
            chances = numpy.exp(scores - scores.max(axis=1, keepdims=True))
            chances /= chances.sum(axis=1, keepdims=True)
            yield float(-numpy.log(chances[played]).mean())

            chances[played] -= 1
            step = chances * (RATE / len(boards))
            first -= boards.T @ (step @ second.T * (hidden > 0))
            second -= hidden.T @ step


if __name__ == "__main__":
    losses = train(sys.argv[1:])
    start = time.monotonic()
    for seconds in range(10, 70, 10):
        recent = [next(losses)]
        while time.monotonic() < start + seconds:
            recent.append(next(losses))
        print(f"{seconds} s: loss {numpy.mean(recent):.3f}")
