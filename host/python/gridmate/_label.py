from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from . import _native
from ._errors import BadArgument
from ._options import RunOptions, run_options, text, whole, words
from ._sources import Source, resolve

if TYPE_CHECKING:
    from typing_extensions import Unpack

_FLAG = re.compile(r"(?<!\S)--(budget|mate|per-ply|syzygy|unique|winnability)\b")


@dataclass(frozen=True)
class Summary:
    """What a label job has seen."""

    records: int
    bad_records: int
    rows: int
    verified: int
    backend: str


class Labels:
    """The rows of label(), which are made as they are read.

    pyarrow, Polars and DuckDB take it through the Arrow C stream interface, and iterating gives
    batches. Each reading runs the job anew, a little ahead of the reader, and dropping it stops it.
    """

    def __init__(self, job: _native.Job) -> None:
        self._job = job

    @property
    def columns(self) -> list[str]:
        return self._job.columns()

    @property
    def summary(self) -> Summary | None:
        """None until a reading has got through the whole source."""
        seen = self._job.summary()
        return None if seen is None else Summary(*seen)

    def __iter__(self) -> Iterator[_native.Batch]:
        reader = self._job.reader()
        while (batch := reader.next()) is not None:
            yield batch

    def __arrow_c_schema__(self) -> object:
        return self._job.arrow_schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._job.arrow_stream()

    def __repr__(self) -> str:
        return f"<gridmate.Labels: {', '.join(self.columns)}>"


def label(
    source: Source,
    *,
    columns: str | Iterable[str] | None = None,
    tags: str | Iterable[str] | None = None,
    fen_column: str | int | None = None,
    per_ply: bool = False,
    unique: bool = False,
    winnability: Literal["quick", "full"] | None = None,
    budget: int | None = None,
    mate: int | None = None,
    syzygy: str | os.PathLike[str] | None = None,
    strict: bool = False,
    **options: Unpack[RunOptions],
) -> Labels:
    """Labels games and positions: a row for each, in order.

    `source` is a path, several paths, or FENs: one, a list, or an Arrow, pandas or Polars column.
    A bad record, or a missing value, gets a row with `error` filled in. The keywords are the flags
    of `gridmate label`; for `options`, see RunOptions.

    >>> pyarrow.table(gridmate.label("games.pgn.zst", tags=["White", "Black"]))  # doctest: +SKIP
    """
    request = _native.LabelRequest()
    request.run = run_options(options)
    request.tags = words("tags", () if tags is None else tags, ",")
    request.per_ply, request.unique, request.strict = bool(per_ply), bool(unique), bool(strict)
    if columns is not None:
        request.columns = words("columns", columns, ",")
        if not request.columns:
            raise BadArgument("columns is empty: leave it out for the usual ones")
    if fen_column is not None:
        request.fen_column = text("fen_column", str(fen_column))
    if winnability is not None:
        request.winnability = text("winnability", winnability)
    if budget is not None:
        request.budget = whole("budget", budget)
    if mate is not None:
        request.mate = whole("mate", mate)
    if syzygy is not None:
        request.syzygy = os.path.abspath(syzygy)

    resolved = resolve(source)
    try:
        if isinstance(resolved, list):
            return Labels(_native.label_files(resolved, request))
        return Labels(_native.label_fens(resolved, request))
    except BadArgument as error:  # the job speaks of the command's flags
        raise BadArgument(_FLAG.sub(lambda flag: flag[1].replace("-", "_"), str(error))) from None
