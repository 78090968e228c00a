"""Checks that batches made on a GPU are the CPU's, also as PyTorch takes them through DLPack.

usage: python take_batch.py GAMES.pgn
"""

import importlib
import importlib.util
import itertools
import sys

import numpy


def main(games: str) -> None:
    # PyTorch comes first, so that the process has the libraries that it was built for.
    torch = importlib.import_module("torch") if importlib.util.find_spec("torch") else None
    gridmate = importlib.import_module("gridmate")
    on_gpu, on_cpu = (
        gridmate.batches(games, 512, planes="lc0", backend="cpu", device=device)
        for device in ("cuda", "cpu")
    )
    pairs = list(itertools.islice(zip(on_gpu, on_cpu, strict=True), 4))
    assert pairs, "the games have no moves"
    for found, expected in pairs:
        for name, array in found.items():
            if torch:
                tensor = torch.from_dlpack(array)
                assert tensor.is_cuda, name
                with_a_kernel = (tensor * torch.ones_like(tensor)).cpu().numpy()
                assert numpy.array_equal(with_a_kernel, expected[name], equal_nan=True), name
            assert numpy.array_equal(array.numpy(), expected[name], equal_nan=True), name
    taken = f"taken by PyTorch {torch.__version__}" if torch else "not taken: there is no PyTorch"
    print(f"{len(pairs)} batches are the CPU's; {taken}")


if __name__ == "__main__":
    main(sys.argv[1])
