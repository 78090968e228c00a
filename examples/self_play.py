"""A policy plays thousands of games against itself at once. It needs only NumPy.

usage: python examples/self_play.py [BOARDS [PLIES]]

With device="cuda" and torch.from_dlpack() around each array, the same loop never leaves the GPU.
"""

import collections
import sys

import numpy

import gridmate


def play(size: int = 1024, plies: int = 400) -> collections.Counter[tuple[str, float]]:
    """Counts the games that have ended, by their outcome and result."""
    random = numpy.random.default_rng(0)
    weights = random.standard_normal((12 * 64, 1858), numpy.float32) / 8  # your network goes here
    boards = gridmate.Boards(size)
    games: collections.Counter[tuple[str, float]] = collections.Counter()
    for _ in range(plies):
        # Leela's first twelve planes see the board from the mover's side, as her move numbers do.
        logits = boards.planes("lc0")[:, :12].reshape(size, -1) @ weights
        noisy = logits + random.gumbel(size=logits.shape)  # whose largest is a draw from softmax
        boards.step(numpy.where(boards.legal_mask(), noisy, -numpy.inf).argmax(axis=1))

        ended = boards.ended()
        for outcome, result in zip(boards.outcome()[ended], boards.result()[ended], strict=True):
            games[gridmate.OUTCOMES[outcome], float(result)] += 1
        boards.reset(ended)
    return games


if __name__ == "__main__":
    for (outcome, result), count in play(*map(int, sys.argv[1:])).most_common():
        print(f"{count:6} {outcome} {result:+.0f}")
