import gc
import gzip
from pathlib import Path
from typing import Any

import duckdb
import polars
import pyarrow
import pytest
from support import DATASETS, KIWIPETE, STALE_CASTLING, command_rows, rows_of

import gridmate

GAMES = DATASETS / "games.pgn"


@pytest.mark.filterwarnings("ignore::gridmate.DataWarning")
@pytest.mark.parametrize(
    ("name", "options", "flags"),
    [
        ("games.pgn", {}, ""),
        ("games.pgn", {"tags": ["White", "Site"], "verify": "all"}, "--tags White,Site"),
        ("games.pgn", {"per_ply": True, "columns": "clock,san"}, "--per-ply --columns clock,san"),
        ("games.pgn", {"per_ply": True, "unique": True}, "--per-ply --unique"),
        ("games.pgn", {"winnability": "full", "budget": 99}, "--winnability full --budget 99"),
        ("positions.epd", {"mate": 2, "chess960": True}, "--mate 2 --chess960"),
        ("puzzles.csv", {"fen_column": 2}, "--fen-column 2"),
    ],
)
def test_rows_are_the_commands(name: str, options: dict[str, Any], flags: str) -> None:
    expected = command_rows("label", DATASETS / name, *flags.split())
    labels = gridmate.label(DATASETS / name, **options)
    assert labels.columns == list(expected[0])
    assert rows_of(labels) == expected


def test_types() -> None:
    columns = ["index", "in_check", "fen", "clock", "black_king"]
    schema = pyarrow.schema(gridmate.label(GAMES, per_ply=True, columns=columns))
    assert list(map(str, schema.types)) == ["int64", "bool", "string", "double", "uint64"]


def test_every_reader_gets_the_same_rows(long_pgn: Path) -> None:
    labels = gridmate.label(long_pgn, columns="index,fen,in_check,ended_at,black_king")
    expected = command_rows("label", long_pgn, "--columns", ",".join(labels.columns))
    assert rows_of(labels) == expected
    assert polars.DataFrame(labels).to_dicts() == expected
    assert duckdb.execute("SELECT * FROM labels").fetchall() == [
        tuple(r.values()) for r in expected
    ]
    joined = duckdb.execute("SELECT count(*) FROM labels a JOIN labels b USING (index)")
    assert joined.fetchall() == [(len(expected),)]

    batches = list(labels)
    assert len(batches) > 1
    assert [row for b in batches for row in pyarrow.record_batch(b).to_pylist()] == expected
    assert batches[0].to_pydict() == polars.DataFrame(batches[0]).to_dict(as_series=False)


def test_rows_outlive_their_job(pgn: Path) -> None:
    fens = pyarrow.table(gridmate.label(pgn))["fen"]
    gc.collect()
    assert len(fens) == 60
    assert pyarrow.table(gridmate.label(fens))["fen"] == fens


def test_a_reading_can_be_abandoned(long_pgn: Path) -> None:
    labels = gridmate.label(long_pgn, per_ply=True, columns="ply")
    paused = iter(labels)
    first = len(next(paused))
    assert duckdb.execute("SELECT * FROM labels LIMIT 2").fetchall() == [(0,), (1,)]
    with pyarrow.RecordBatchReader.from_stream(labels) as reader:
        assert reader.read_next_batch().num_rows > 0
    assert pyarrow.table(labels).num_rows == first + sum(map(len, paused))


def test_summary(pgn: Path) -> None:
    labels = gridmate.label(pgn, verify=0.5, backend="cpu", threads=1)
    before = labels.summary
    list(labels)
    assert before is None and labels.summary is not None
    assert labels.summary == gridmate.Summary(60, 0, 60, 30, labels.summary.backend)
    assert labels.summary.backend.startswith("cpu (1 thread")


def read_with_duckdb(labels: gridmate.Labels) -> object:
    return duckdb.from_arrow(labels).fetchall()


READERS = [list, pyarrow.table, polars.DataFrame, read_with_duckdb]


@pytest.mark.parametrize("read", READERS)
def test_warnings_reach_python_though_their_columns_are_left_out(read: Any) -> None:
    with pytest.warns(gridmate.DataWarning) as caught:
        read(gridmate.label([KIWIPETE, STALE_CASTLING, "junk", "junk"], columns="fen"))
    repaired, bad = (str(warning.message) for warning in caught)
    assert repaired.startswith("fens:2: stale_castling")
    assert bad.startswith("fens:3: bad_fen") and bad.endswith("[and 1 more like it]")


@pytest.mark.filterwarnings("ignore:.*null_move")
@pytest.mark.parametrize("read", READERS)
def test_late_failures_name_their_cause(read: Any, pgn: Path, tmp_path: Path) -> None:
    with pytest.raises(Exception, match=r"strict: 1 of 9 .*games.pgn:\d+: illegal_move"):
        read(gridmate.label(GAMES, strict=True))
    cut = tmp_path / "cut.pgn.gz"
    cut.write_bytes(gzip.compress(pgn.read_bytes())[:-2000])
    with pytest.raises(Exception, match="cut.pgn.gz"):
        read(gridmate.label(cut))


def test_rows_come_before_a_failure() -> None:
    rows = 0
    with pytest.warns(match="null_move"), pytest.raises(gridmate.CheckFailed):
        for batch in gridmate.label(GAMES, strict=True):
            rows += len(batch)
    assert rows == 9


def test_an_empty_file_is_an_error(tmp_path: Path) -> None:
    (tmp_path / "empty.pgn").touch()
    with pytest.raises(gridmate.Error, match="no game and no position"):
        list(gridmate.label(tmp_path / "empty.pgn"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["fenn"]}, "no column 'fenn'; there are index"),
        ({"columns": []}, "columns is empty"),
        ({"columns": "san"}, "san needs per_ply"),
        ({"budget": 5}, "budget needs winnability full"),
        ({"mate": 9}, "mate goes from 1 to 5"),
        ({"winnability": "yes"}, "quick or full"),
        ({"syzygy": "/missing"}, "syzygy"),
        ({"fen_column": "a"}, "fen_column is for files"),
    ],
)
def test_bad_options_fail_at_once(options: dict[str, Any], message: str) -> None:
    with pytest.raises(gridmate.BadArgument, match=message):
        gridmate.label([KIWIPETE], **options)
