"""Batches of arrays for training. Only reading one needs NumPy."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from . import _native
from ._errors import BadArgument
from ._options import settings, whole, words
from ._rows import Rows
from ._sources import Source, resolve

_KINDS = ("pawns", "knights", "bishops", "rooks", "queens", "king")
_PLANES = {
    "pieces": [f"{color}_{kind}" for color in ("white", "black") for kind in _KINDS],
    "lc0": [f"_lc0_{plane}" for plane in range(112)],
}
_MOVES = {"lc0": 1858, "searchless": 1968, "alphazero": 4672}
_USUAL_WINDOW = 1 << 18
_LARGEST_SIZE = 1 << 18


@dataclass(frozen=True)
class Recipe:
    size: int
    planes: list[str]
    moves: int
    legal_mask: bool
    columns: list[str]
    window: int
    gpu: int | None

    def names(self) -> list[str]:
        """The columns of the job behind the batches."""
        numbered = ["move_index", *["legal_indices"] * self.legal_mask] if self.moves else []
        own = ["ply", "plies", "declared", "turn", *self.planes, *numbered]
        return list(dict.fromkeys([*own, *self.columns]))


def _share_of_this_rank(shard: str | None) -> tuple[int, int]:
    """Its number from 0, and how many there are."""
    if shard is not None:
        number, count = map(int, shard.split("/"))
        return number - 1, count
    distributed = sys.modules.get("torch.distributed")
    if distributed and distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return 0, 1


def _share_of_this_worker(shard: str | None) -> tuple[int, int]:
    index, count = _share_of_this_rank(shard)
    data = sys.modules.get("torch.utils.data")
    if data and (worker := data.get_worker_info()):
        return index * worker.num_workers + worker.id, count * worker.num_workers
    return index, count


class Batches:
    """What batches() gives. Each reading runs the job anew, and a DataLoader takes it as it is."""

    def __init__(self, source: Source, recipe: Recipe, options: dict[str, Any]) -> None:
        self._source = resolve(source)
        self._recipe = recipe
        self._options = {**options, "per_ply": True, "columns": recipe.names()}
        self._rows({})  # for its errors
        # A worker that is spawned does not know its rank.
        index, count = _share_of_this_rank(options.get("shard"))
        self._options["shard"] = f"{index + 1}/{count}" if count > 1 else None
        self._epoch = 0
        if data := sys.modules.get("torch.utils.data"):
            data.IterableDataset.register(Batches)

    def _rows(self, share: dict[str, str]) -> Rows:
        chosen = settings(_native.LABEL_KEYWORDS, {**self._options, "shard": None, **share})
        return Rows(_native.label(self._source, chosen))

    def set_epoch(self, epoch: int) -> None:
        """Gives the next readings another order. The rows stay the same."""
        self._epoch = whole("epoch", epoch)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        from ._samples import batches_of

        index, count = _share_of_this_worker(self._options["shard"])
        compares_rows = self._options.get("unique") or self._options.get("unique_games")
        in_parts = count > 1 and isinstance(self._source, list) and not compares_rows
        rows = self._rows({"shard": f"{index + 1}/{count}"} if in_parts else {})
        seed = [self._options.get("seed") or 0, self._epoch, index]
        return batches_of(rows, self._recipe, (0, 1) if in_parts else (index, count), seed)


def batches(
    source: Source,
    size: int = 4096,
    *,
    planes: Literal["pieces", "lc0"] = "pieces",
    move_space: Literal["lc0", "searchless", "alphazero"] | None = "lc0",
    legal_mask: bool = True,
    columns: str | Iterable[str] = (),
    shuffle: bool | int = False,
    device: str = "cpu",
    **options: Any,
) -> Batches:
    """Every position in which a move was played, as dicts of arrays with `size` rows each.

    They hold `planes`, `white_to_move`, `result`, `move_index`, `legal_mask` and the `columns`.
    `shuffle` is how many rows are mixed at a time, or True for 262,144. `device` is "cpu", "cuda"
    or "cuda:N". The other keywords are those of label(), such as `where`, `sample` and `seed`.
    """
    if not 0 < whole("size", size) <= _LARGEST_SIZE:
        raise BadArgument(f"size must be from 1 to {_LARGEST_SIZE}")
    if planes not in _PLANES:
        raise BadArgument(f"planes must be one of {', '.join(_PLANES)}")
    if move_space is not None and move_space not in _MOVES:
        raise BadArgument(f"move_space must be None or one of {', '.join(_MOVES)}")
    if not (place := re.fullmatch(r"cpu|cuda(?::(\d+))?", str(device))):
        raise BadArgument('device must be "cpu", "cuda" or "cuda:N"')
    settings(_native.LABEL_KEYWORDS, options)
    share = re.fullmatch(r"(\d+)/(\d+)", options.get("shard") or "1/1")
    if not share or not 0 < int(share[1]) <= int(share[2]):
        raise BadArgument("shard must be a share such as 3/16")
    window = _USUAL_WINDOW if shuffle is True else whole("shuffle", int(shuffle))
    tags = [f"tag_{tag}" for tag in words("tags", options.pop("tags", None) or (), ",")]
    recipe = Recipe(
        size=size,
        planes=_PLANES[planes],
        moves=_MOVES[move_space] if move_space else 0,
        legal_mask=legal_mask,
        columns=[*words("columns", columns, ","), *tags],
        window=-(-window // size) * size,
        gpu=None if place[0] == "cpu" else int(place[1] or 0),
    )
    return Batches(source, recipe, {**options, "move_space": move_space})
