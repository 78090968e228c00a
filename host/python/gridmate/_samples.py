"""From rows to arrays. A sample stays packed, a word a plane, until its batch is due."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy
from numpy.typing import NDArray

from . import _native
from ._batches import Recipe
from ._gpu_array import GpuArray
from ._rows import Rows

Array = NDArray[Any]
Samples = dict[str, Array]

_CLOCK_PLANE = 109

# These come as floats, so that NaN can stand for an empty cell.
_OFTEN_EMPTY = {"white_elo", "black_elo", "eval_cp", "eval_mate", "mate_in", "plies", "ended_at"}

# The legal moves of all samples lie end to end, and each sample has their count.
_LEGAL, _LEGAL_COUNT = "_legal", "_legal_count"


class _Columns:
    def __init__(self, batch: _native.Batch, names: list[str]) -> None:
        self._batch = batch
        self._places = {name: place for place, name in enumerate(names)}

    def _bits(self, data: bytes) -> Array:
        packed = numpy.frombuffer(data, numpy.uint8)
        return numpy.unpackbits(packed, count=len(self._batch), bitorder="little").view(bool)

    def buffers(self, name: str, dtype: type[numpy.generic]) -> tuple[Array, Array]:
        """The offsets and the values."""
        _, _, offsets, values = _native.buffers(self._batch, self._places[name])
        return numpy.frombuffer(offsets, numpy.int32), numpy.frombuffer(values, dtype)

    def values(self, name: str) -> Array:
        kind, validity, ends, data = _native.buffers(self._batch, self._places[name])
        if kind == "bool":
            return self._bits(data)
        if kind == "uint":
            return numpy.frombuffer(data, numpy.uint64)
        valid = self._bits(validity)
        if kind in ("int", "real"):
            numbers = numpy.frombuffer(data, numpy.int64 if kind == "int" else numpy.float64)
            empty = numpy.nan if kind == "real" or name in _OFTEN_EMPTY else -1
            return numpy.where(valid, numbers, empty)
        cells = numpy.full(len(valid), None, object)
        for row, (start, end) in enumerate(pairwise(numpy.frombuffer(ends, numpy.int32).tolist())):
            if valid[row] and kind == "text":
                cells[row] = data[start:end].decode()
            elif valid[row]:
                cells[row] = numpy.frombuffer(data[2 * start : 2 * end], numpy.int16)
        return cells

    def sizes_and_initials(self, name: str) -> tuple[Array, Array]:
        offsets, text = self.buffers(name, numpy.uint8)
        return numpy.diff(offsets), numpy.append(text, 0)[offsets[:-1]]


def _samples_of(columns: _Columns, recipe: Recipe) -> tuple[Samples, Array]:
    """With whether each row is one: a bad record and the end of a game are not."""
    size, initial = columns.sizes_and_initials("declared")
    wins = numpy.where(initial == ord("1"), 1, -1)
    result = numpy.where(
        size == len("1-0"), wins, numpy.where(size == len("1/2-1/2"), 0, numpy.nan)
    )
    samples = {
        "planes": numpy.stack([columns.values(name) for name in recipe.planes], axis=1),
        "white_to_move": columns.sizes_and_initials("turn")[1] == ord("w"),
        "result": result.astype(numpy.float32),
    }
    if recipe.moves:
        samples["move_index"] = columns.values("move_index")
    if recipe.moves and recipe.legal_mask:
        offsets, samples[_LEGAL] = columns.buffers("legal_indices", numpy.int16)
        samples[_LEGAL_COUNT] = numpy.diff(offsets)
    samples.update({name: columns.values(name) for name in recipe.columns if name not in samples})
    ply = columns.values("ply")
    return samples, (ply >= 0) & (ply != columns.values("plies"))


def _taken(samples: Samples, rows: Array) -> Samples:
    chosen = {name: values.take(rows, axis=0) for name, values in samples.items() if name != _LEGAL}
    if _LEGAL in samples:
        counts = chosen[_LEGAL_COUNT]
        shifts = numpy.cumsum(samples[_LEGAL_COUNT])[rows] - numpy.cumsum(counts)
        chosen[_LEGAL] = samples[_LEGAL][numpy.repeat(shifts, counts) + numpy.arange(counts.sum())]
    return chosen


def _cut(samples: Samples, size: int) -> Iterator[Samples]:
    ends = numpy.append(0, numpy.cumsum(samples.get(_LEGAL_COUNT, [])))
    for first in range(0, len(samples["planes"]), size):
        piece = {name: values[first : first + size] for name, values in samples.items()}
        if _LEGAL in samples:
            piece[_LEGAL] = samples[_LEGAL][ends[first] : ends[first + len(piece["planes"])]]
        yield piece


def _joined(pieces: list[Samples]) -> Samples:
    return {name: numpy.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def _windows(rows: Rows, recipe: Recipe, share: tuple[int, int]) -> Iterator[Samples]:
    """Of one size, whatever those of the job's own batches, so that a seed decides the order."""
    size = recipe.window or recipe.size
    names = rows.columns
    held: list[Samples] = []
    held_rows = seen = 0
    for batch in rows:
        samples, is_sample = _samples_of(_Columns(batch, names), recipe)
        places = numpy.flatnonzero(is_sample)
        own = places[(share[0] - seen) % share[1] :: share[1]]
        seen += len(places)
        held.append(_taken(samples, own))
        held_rows += len(own)
        if held_rows >= size:
            windows = list(_cut(_joined(held), size))
            held_rows %= size
            held = [windows.pop()] if held_rows else []
            yield from windows
    if held_rows:
        yield _joined(held)


def _unpacked(samples: Samples, recipe: Recipe, gpu: _native.GpuArrays | None) -> dict[str, Any]:
    words = samples.pop("planes")
    rows, planes = words.shape
    batch: dict[str, Any] = {}
    if gpu and recipe.gpu is not None:
        spread = gpu.spread(words.ravel(), planes, _CLOCK_PLANE)
        batch["planes"] = GpuArray(spread, (rows, planes, 8, 8), numpy.uint8, recipe.gpu)
    else:
        bits = numpy.unpackbits(words.view(numpy.uint8), bitorder="little")
        batch["planes"] = bits.reshape(rows, planes, 8, 8)
        if planes > _CLOCK_PLANE:
            batch["planes"][:, _CLOCK_PLANE] = words[:, _CLOCK_PLANE, None, None].clip(max=255)

    if _LEGAL in samples:
        starts = numpy.arange(rows, dtype=numpy.int32) * recipe.moves
        places = numpy.repeat(starts, samples.pop(_LEGAL_COUNT)) + samples.pop(_LEGAL)
        shape = (rows, recipe.moves)
        if gpu and recipe.gpu is not None:
            marks = gpu.mark(places.view(numpy.uint32), rows * recipe.moves)
            batch["legal_mask"] = GpuArray(marks, shape, numpy.bool_, recipe.gpu)
        else:
            batch["legal_mask"] = numpy.zeros(shape, bool)
            batch["legal_mask"].ravel()[places] = True

    for name, values in samples.items():
        if values.dtype == object:
            batch[name] = values.tolist()
        elif gpu and recipe.gpu is not None:
            copy = gpu.copy(values.view(numpy.uint8))
            batch[name] = GpuArray(copy, values.shape, values.dtype.type, recipe.gpu)
        else:
            batch[name] = values
    return batch


def batches_of(
    rows: Rows, recipe: Recipe, share: tuple[int, int], seed: list[int]
) -> Iterator[dict[str, Any]]:
    gpu = None if recipe.gpu is None else _native.gpu_arrays(recipe.gpu)
    random = numpy.random.default_rng(seed)
    for window in _windows(rows, recipe, share):
        if recipe.window:
            window = _taken(window, random.permutation(len(window["planes"])))
        for samples in _cut(window, recipe.size):
            yield _unpacked(samples, recipe, gpu)
