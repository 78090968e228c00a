"""Checks that batches and boards on a GPU are the CPU's, also as PyTorch takes and gives arrays.

usage: python take_arrays.py GAMES.pgn
"""

import contextlib
import importlib
import importlib.util
import itertools
import sys
from typing import Any

import numpy

# PyTorch comes first, so that the process has the libraries that it was built for.
torch: Any = importlib.import_module("torch") if importlib.util.find_spec("torch") else None
gridmate: Any = importlib.import_module("gridmate")


def compare(name: str, found: Any, expected: Any) -> None:
    if torch:
        tensor = torch.from_dlpack(found)
        assert tensor.is_cuda, name
        with_a_kernel = (tensor * torch.ones_like(tensor)).cpu().numpy()
        assert numpy.array_equal(with_a_kernel, expected, equal_nan=True), name
    assert numpy.array_equal(found.numpy(), expected, equal_nan=True), name


def check_batches(games: str) -> None:
    on_gpu, on_cpu = (
        gridmate.batches(games, 512, planes="lc0", shuffle=2048, device=device)
        for device in ("cuda", "cpu")
    )
    pairs = list(itertools.islice(zip(on_gpu, on_cpu, strict=True), 4))
    assert pairs, "the games have no moves"
    for found, expected in pairs:
        for name, array in found.items():
            compare(name, array, expected[name])


def check_boards() -> None:
    on_gpu, on_cpu = (gridmate.Boards(256, device=device) for device in ("cuda", "cpu"))
    for seed in range(10):
        compare("planes", on_gpu.planes("alphazero"), on_cpu.planes("alphazero"))
        compare("mask", on_gpu.legal_mask(), on_cpu.legal_mask())
        moves = on_gpu.random_moves(seed)
        on_gpu.step(torch.from_dlpack(moves).int() if torch else moves)
        on_cpu.step(on_cpu.random_moves(seed))
    assert on_gpu.fens() == on_cpu.fens()


def main(games: str) -> None:
    for stream in (None, torch.cuda.Stream()) if torch else (None,):
        with torch.cuda.stream(stream) if torch else contextlib.nullcontext():
            check_batches(games)
            check_boards()
    taken = f"taken by PyTorch {torch.__version__}" if torch else "not taken: there is no PyTorch"
    print(f"batches and boards are the CPU's; {taken}")


if __name__ == "__main__":
    main(sys.argv[1])
