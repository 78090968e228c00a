from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

from . import _native
from ._native import START
from ._options import RunOptions, settings, text, whole
from ._sources import ArrowArray, ArrowStream, fens_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _count(fens: object, depth: int, options: RunOptions, **more: object) -> list[Any]:
    if unknown := options.keys() - RunOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given = {"depth": whole("depth", depth), **more, **options}
    return _native.count(fens_of(fens), settings(_native.PERFT_KEYWORDS, given))


@overload
def perft(  # type: ignore[overload-overlap]  # a str is an Iterable[str] too
    fen: str = ...,
    depth: int = 5,
    *,
    moves: str | Iterable[str] = (),
    hash: bool = True,
    **options: Unpack[RunOptions],
) -> int: ...
@overload
def perft(
    fen: Iterable[str] | ArrowArray | ArrowStream,
    depth: int = 5,
    *,
    moves: str | Iterable[str] = (),
    hash: bool = True,
    **options: Unpack[RunOptions],
) -> list[int]: ...
def perft(
    fen: str | Iterable[str] | ArrowArray | ArrowStream = START,
    depth: int = 5,
    *,
    moves: str | Iterable[str] = (),
    hash: bool = True,
    **options: Unpack[RunOptions],
) -> int | list[int]:
    """The exact number of paths of `depth` legal moves: an int for one FEN, a list for many.

    `moves`, in UCI notation, are played first. With `hash=False`, every path is walked, and equal
    positions are not merged. For `options`, see RunOptions.
    """
    fens = [fen] if isinstance(fen, str) else fen
    counts: list[int] = _count(fens, depth, options, moves=moves, no_hash=not hash)
    return counts[0] if isinstance(fen, str) else counts


def divide(
    fen: str = START,
    depth: int = 5,
    *,
    moves: str | Iterable[str] = (),
    hash: bool = True,
    **options: Unpack[RunOptions],
) -> dict[str, int]:
    """perft() for each first move, by its name in UCI notation."""
    fens = [text("fen", fen)]
    return dict(_count(fens, depth, options, moves=moves, no_hash=not hash, divide=True))


def legal_moves(fen: str = START, *, chess960: bool = False) -> list[str]:
    """The legal moves in UCI notation, sorted. In Chess960, castling is king takes rook."""
    return _native.legal_moves(text("fen", fen), bool(chess960))
