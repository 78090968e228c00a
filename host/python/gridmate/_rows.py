from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import _native
from ._options import documented, settings, text
from ._sources import Path, Source, resolve


@dataclass(frozen=True)
class Summary:
    """What a job has seen. For perft, a record counts once for each of its depths."""

    records: int
    bad_records: int
    rows: int
    verified: int
    backend: str


class Rows:
    """The rows of a job, which are made as they are read.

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

    def save(self, path: Path, format: str | None = None) -> Summary:
        """Runs the job into a file, or a folder of parts, as the command's -o and --format do."""
        return Summary(*self._job.save(os.fsencode(path), text("format", format or "")))

    def __iter__(self) -> Iterator[_native.Batch]:
        reader = self._job.reader()
        while (batch := reader.next()) is not None:
            yield batch

    def __arrow_c_schema__(self) -> object:
        return self._job.arrow_schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._job.arrow_stream()

    def __repr__(self) -> str:
        return f"<gridmate.Rows: {', '.join(self.columns)}>"


Labels = Rows  # what label() gives


@documented(_native.LABEL_KEYWORDS)
def label(source: Source, **options: Any) -> Rows:
    """Labels games and positions: a row for each, in order.

    `source` is a path; several paths; an Arrow, pandas or Polars table; or FENs or movetexts: one,
    a list, or a column.
    A bad record, or a missing value, gets a row with `error` filled in.

    >>> pyarrow.table(gridmate.label("games.pgn.zst", tags=["White", "Black"]))  # doctest: +SKIP
    """
    chosen = settings(_native.LABEL_KEYWORDS, options)
    return Rows(_native.label(resolve(source), chosen))


@documented(_native.PERFT_KEYWORDS)
def perft_rows(source: Source | None = None, **options: Any) -> Rows:
    """The rows of `gridmate perft`: suites, statistics, checkpoints and shards.

    `source` is as for label(), or None for the initial position. A stated count that is wrong
    raises CheckFailed after the last row.

    >>> gridmate.perft_rows(depth=9, stats=True, checkpoint="saved").save("9.csv")  # doctest: +SKIP
    """
    chosen = settings(_native.PERFT_KEYWORDS, options)
    return Rows(_native.perft([] if source is None else resolve(source), chosen))
