"""Times Boards and batches, in CPU time with one thread, or on a GPU by the clock.

usage: python bench/arrays.py boards [--size N] [--plies N] [--device cuda]
       python bench/arrays.py batches GAMES.pgn [--device cuda]
       python bench/arrays.py pgx [--size N] [--plies N]

`boards` plays random games, with Leela's planes and the mask at each step. `pgx` does the same with
that library and its own planes.
"""

import argparse
import importlib
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy


def time_boards(arguments: argparse.Namespace) -> None:
    import gridmate

    size, on_gpu = arguments.size, arguments.device != "cpu"
    boards = gridmate.Boards(size, device=arguments.device, threads=1)
    room = numpy.ones((0 if on_gpu else size, 112 * 64 + 1858), numpy.uint8)
    seconds: dict[str, float] = defaultdict(float)

    def timed(call: Callable[..., Any], *given: object) -> Any:
        start = time.process_time()
        answer = call(*given)
        seconds[call.__name__] += time.process_time() - start
        return answer

    start = time.perf_counter()
    for ply in range(arguments.plies):
        timed(boards.planes, "lc0")
        timed(boards.legal_mask)
        timed(boards.step, timed(boards.random_moves, ply))
        timed(boards.reset, timed(boards.ended))
        if not on_gpu:
            timed(room.fill, ply % 256)
    steps = size * arguments.plies
    if on_gpu:
        boards.ended().numpy()
        return print(f"boards: {steps / (time.perf_counter() - start) / 1e6:.2f} M steps/s")
    fill = seconds.pop("fill")
    print(", ".join(f"{name} {1e9 * spent / steps:.0f} ns" for name, spent in seconds.items()))
    total = sum(seconds.values())
    print(f"boards: {steps / total / 1e6:.2f} M steps/s, {total / fill:.1f} times a fill of arrays")


def time_batches(arguments: argparse.Namespace) -> None:
    import gridmate

    on_gpu = arguments.device != "cpu"
    clock, threads = (time.perf_counter, None) if on_gpu else (time.process_time, 1)
    jobs: list[dict[str, Any]] = [{"planes": "lc0", "shuffle": True}, {"legal_mask": False}]
    for job in jobs:
        start, rows = clock(), 0
        for batch in gridmate.batches(
            arguments.games, device=arguments.device, threads=threads, backend="cpu", **job
        ):
            rows += len(batch["planes"])
        if on_gpu:
            batch["result"].numpy()
        print(f"batches {job}: {rows / (clock() - start) / 1e6:.2f} M rows/s")


def time_pgx(arguments: argparse.Namespace) -> None:
    jax, pgx = importlib.import_module("jax"), importlib.import_module("pgx")
    game = pgx.make("chess")
    step = jax.vmap(importlib.import_module("pgx.experimental").auto_reset(game.step, game.init))

    def play(state: Any, key: Any) -> Any:
        moves = jax.random.categorical(key, jax.numpy.log(state.legal_action_mask))
        return step(state, moves, jax.random.split(key, arguments.size))

    compiled = jax.jit(play)
    keys = jax.random.split(jax.random.PRNGKey(0), arguments.size + arguments.plies)
    state = jax.jit(jax.vmap(game.init))(keys[: arguments.size])
    state = jax.block_until_ready(compiled(compiled(state, keys[0]), keys[1]))
    clock = time.process_time if jax.default_backend() == "cpu" else time.perf_counter
    start = clock()
    for key in keys[arguments.size :]:
        state = compiled(state, key)
    jax.block_until_ready(state)
    print(f"pgx: {arguments.size * arguments.plies / (clock() - start):,.0f} steps/s")


def main() -> None:
    parts = {"boards": time_boards, "batches": time_batches, "pgx": time_pgx}
    parser = argparse.ArgumentParser(description="The speed of Boards and batches.")
    parser.add_argument("part", choices=parts)
    parser.add_argument("games", nargs="?")
    parser.add_argument("--size", type=int, default=4096)
    parser.add_argument("--plies", type=int, default=500)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    if arguments.part == "batches" and not arguments.games:
        parser.error("batches needs a file of games")
    parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
