from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, SupportsIndex

from . import _native
from ._arrays import given, taken
from ._options import text, whole, words
from ._sources import ArrowArray, ArrowStream, fens_of

OUTCOMES = tuple(_native.OUTCOMES)


class Boards:
    """A batch of games in progress, which stays on its device.

    `starts` is a number of initial positions, or FENs. `device` is "cpu", "cuda" or "cuda:N".
    Arrays go in and out through DLPack, and the host's are taken on any device. Only fens(), uci()
    and an array's numpy() wait for a GPU, so they raise what only the GPU has found wrong.

    >>> boards = gridmate.Boards(4096)
    >>> boards.step(boards.random_moves(seed=1))
    """

    def __init__(
        self,
        starts: int | str | Iterable[str] | ArrowArray | ArrowStream,
        *,
        device: object = "cpu",
        move_space: Literal["lc0", "searchless", "alphazero"] = "lc0",
        chess960: bool = False,
        threads: int | None = None,
    ) -> None:
        options = _native.BoardsOptions(
            str(device),
            text("move_space", move_space),
            bool(chess960),
            0 if threads is None else whole("threads", threads),
        )
        if isinstance(starts, SupportsIndex) and not isinstance(starts, Iterable):
            self._boards = _native.initial_boards(whole("the number of boards", starts), options)
        else:
            fens = fens_of([starts] if isinstance(starts, str) else starts)
            self._boards = _native.boards_from(fens, options)

    def __len__(self) -> int:
        return self._boards.size()

    def __repr__(self) -> str:
        return f"<gridmate.Boards: {len(self)} on {self.device}>"

    @property
    def device(self) -> str:
        """As in "cpu" or "cuda:0"."""
        gpu = self._boards.gpu()
        return "cpu" if gpu < 0 else f"cuda:{gpu}"

    def legal_mask(self) -> Any:
        """bool, (boards, moves)."""
        return given(self._boards.legal_mask())

    def planes(self, kind: Literal["pieces", "lc0", "alphazero"] = "pieces") -> Any:
        """(boards, planes, 8, 8), with each board's own history."""
        return given(self._boards.planes(text("kind", kind)))

    def step(self, move_index: Any) -> None:
        """Plays a move on each board; -1 passes one over.

        An illegal move leaves its board as it was, and raises BadArgument.
        """
        self._boards.step(taken("move_index", move_index))

    def random_moves(self, seed: int) -> Any:
        """A legal move for each board, or -1 where the game is over; the same on every device."""
        return given(self._boards.random_moves(whole("seed", seed, bits=64)))

    def ended(self) -> Any:
        """bool: whether the rules have ended each game."""
        return given(self._boards.ended())

    def outcome(self) -> Any:
        """int8: places in gridmate.OUTCOMES."""
        return given(self._boards.outcome())

    def result(self) -> Any:
        """float32: 1 if White has won, 0 or -1; NaN while the game goes on."""
        return given(self._boards.result())

    def reset(self, mask: Any) -> None:
        """Takes those boards back to their starts."""
        self._boards.reset(taken("mask", mask))

    def take(self, indices: Any) -> Boards:
        """New boards, with the histories and the starts of those. An index may repeat."""
        chosen = Boards.__new__(Boards)
        chosen._boards = self._boards.take(taken("indices", indices))
        return chosen

    def __copy__(self) -> Boards:
        return self.take(range(len(self)))

    def fens(self) -> list[str]:
        return self._boards.fens()

    def uci(self, move_index: Any) -> list[str]:
        """The name of a move for each board, or "" for -1."""
        return self._boards.uci(taken("move_index", move_index))

    def move_index(self, ucis: str | Iterable[str]) -> Any:
        """The number of a move for each board, or -1 for ""."""
        return given(self._boards.move_index(words("ucis", ucis, None)))
