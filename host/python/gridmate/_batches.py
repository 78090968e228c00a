"""Batches of arrays for training. Only reading one needs NumPy."""

import multiprocessing
import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from . import _native
from ._arrays import given
from ._errors import BadArgument
from ._options import settings, text, whole, words
from ._sources import Source, resolve

_USUAL_WINDOW = 1 << 18
_LARGEST_SIZE = 1 << 18

Share = tuple[int, int]  # its number from 0, and how many there are
_ALL: Share = (0, 1)


def _share_named(shard: object) -> Share:
    share = re.fullmatch(r"(\d{1,9})/(\d{1,9})", str(shard))
    if not share or not 0 < int(share[1]) <= int(share[2]):
        raise BadArgument("shard must be a share such as 3/16")
    return int(share[1]) - 1, int(share[2])


def _this_rank() -> Share | None:
    distributed = sys.modules.get("torch.distributed")
    if distributed and distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return None


def _this_worker() -> Share | None:
    data = sys.modules.get("torch.utils.data")
    worker = data.get_worker_info() if data else None
    return (worker.id, worker.num_workers) if worker else None


class _Epochs:
    """The epoch, and the first that was read. A DataLoader's workers share their memory."""

    def __init__(self, now: int = 0, first_read: int = -1) -> None:
        self._numbers = multiprocessing.RawArray("q", [now, first_read])
        self._process = os.getpid()

    def __reduce_ex__(self, protocol: Any) -> Any:
        if multiprocessing.context.get_spawning_popen():
            return super().__reduce_ex__(protocol)
        return _Epochs, tuple(self._numbers)

    def set(self, epoch: int) -> None:
        if self._process == os.getpid():
            self._numbers[0] = epoch
        else:  # a child with a loop of its own must not move its siblings'
            vars(self).update(vars(_Epochs(epoch, self._numbers[1])))

    def read(self) -> tuple[int, bool]:
        """The epoch, and whether it is the first."""
        now = self._numbers[0]
        if self._numbers[1] < 0:
            self._numbers[1] = now
        return now, now == self._numbers[1]


class Batches:
    """What batches() gives. Each reading runs the job anew, and a DataLoader takes it as it is."""

    def __init__(
        self, source: Source, options: dict[str, Any], how: dict[str, Any], rank: Share | None
    ) -> None:
        self._source = resolve(source)
        self._settings = settings(_native.LABEL_KEYWORDS, options)
        self._how = how
        self._rank = rank or _this_rank()  # a worker that is spawned does not know it
        self._epochs = _Epochs()
        self._stream(rank=_ALL, worker=_ALL, epoch=0)  # for its errors
        if data := sys.modules.get("torch.utils.data"):
            data.IterableDataset.register(Batches)

    def _stream(self, **reading: Any) -> _native.BatchStream:
        return _native.batches(self._source, self._settings, {**self._how, **reading})

    def set_epoch(self, epoch: int) -> None:
        """Gives the next readings another order, also in workers. The rows stay the same."""
        self._epochs.set(whole("epoch", epoch))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        worker = _this_worker()
        if worker and self._how["device"] != "cpu":
            raise BadArgument(
                "arrays on a GPU cannot leave a DataLoader's worker: use num_workers=0, "
                "since batches has threads of its own"
            )
        epoch, is_first = self._epochs.read()
        stream = self._stream(
            rank=self._rank or _this_rank() or _ALL,
            worker=worker or _ALL,
            epoch=epoch,
            skip=self._how["skip"] if is_first else 0,
        )
        return (
            {name: cells if isinstance(cells, list) else given(cells) for name, cells in b.items()}
            for b in iter(stream.next, None)
        )


def batches(
    source: Source,
    size: int = 4096,
    *,
    planes: Literal["pieces", "lc0", "alphazero"] = "pieces",
    move_space: Literal["lc0", "searchless", "alphazero"] | None = "lc0",
    legal_mask: bool = True,
    columns: str | Iterable[str] = (),
    shuffle: bool | int = False,
    shuffle_seed: int | None = None,
    drop_last: bool = False,
    skip: int = 0,
    device: object = "cpu",
    **options: Any,
) -> Batches:
    """Every position in which a move was played, as dicts of arrays with `size` rows each.

    They hold `planes`, `white_to_move`, `result`, `move_index`, `legal_mask` and the `columns`.
    `shuffle` is how many rows are mixed at a time, or True for 262,144, and `shuffle_seed` decides
    their order. `drop_last` leaves out short batches, and `skip` the first of the first epoch.
    `device` is "cpu", "cuda" or "cuda:N". The other keywords are those of label(), such as `where`,
    `sample` and `seed`.
    """
    if not 0 < whole("size", size) <= _LARGEST_SIZE:
        raise BadArgument(f"size must be from 1 to {_LARGEST_SIZE}")
    if not re.fullmatch(r"cpu|cuda(:\d+)?", str(device)):
        raise BadArgument('device must be "cpu", "cuda" or "cuda:N"')
    options = {name: value for name, value in options.items() if value is not None}
    if shuffle_seed is None and shuffle and {"split", "seed"} <= options.keys():
        raise BadArgument(
            "seed draws the split, so a new one would move games between its sides: "
            "give shuffle_seed for the order"
        )
    if shuffle_seed is None:
        shuffle_seed = whole("seed", options.get("seed", 0), bits=64)
    how = {
        "device": str(device),
        "planes": text("planes", planes),
        "legal_mask": bool(legal_mask),
        "size": whole("size", size),
        "shuffle": _USUAL_WINDOW if shuffle is True else whole("shuffle", int(shuffle)),
        "shuffle_seed": whole("shuffle_seed", shuffle_seed, bits=64),
        "drop_last": bool(drop_last),
        "skip": whole("skip", skip),
    }
    rank = _share_named(options.pop("shard")) if "shard" in options else None
    options.pop("part_size", None)  # ranks share rows, not parts
    usual = {"per_ply": True, "backend": None if "devices" in options else "cpu"}
    shown = {"move_space": move_space, "columns": words("columns", columns, ",") or None}
    return Batches(source, {**usual, **options, **shown}, how, rank)
