"""Parquet and Arrow IPC, as pyarrow and Polars write them, give the rows of the same games as PGN.

GRIDMATE names the command.
"""

import csv
import datetime
import os
import shutil
import subprocess

import polars
import pyarrow
import pyarrow.ipc
import pyarrow.parquet
import pytest

COMMAND = os.environ["GRIDMATE"]
KINGS = "4k3/8/8/8/8/8/8/4K3 w - - 0 1"
GAMES = [
    ("1. f3 { [%clk 0:02:59] } 1... e5 2. g4 Qh4# 0-1", "0-1", "Normal"),
    ("1. e4 e5 1-0", "1-0", "Time forfeit"),
    ("1. e4 e4 *", "*", "Abandoned"),
    ("1. e2-e4 1/2-1/2", "1/2-1/2", "Normal"),
] * 500
COLUMNS = ["--columns", "fen,plies,declared,ending,audit", "--tags", "WhiteElo,UTCDate,UTCTime"]


def run(*arguments, **options):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, **options)


def rows(*arguments, **options):
    result = run(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return list(csv.reader(result.stdout.decode().splitlines()))[1:]


@pytest.fixture
def table():
    movetexts, results, terminations = zip(*GAMES, strict=True)
    return pyarrow.table(
        {
            "Unread": [{"a": 1}] * len(GAMES),
            "Result": pyarrow.array(results).dictionary_encode(),
            "WhiteElo": pyarrow.array(range(len(GAMES)), pyarrow.int16()),
            "UTCDate": [datetime.date(2013, 1, 2)] * len(GAMES),
            "UTCTime": pyarrow.array([datetime.time(23, 1, 3)] * len(GAMES), pyarrow.time32("ms")),
            "Termination": terminations,
            "movetext": movetexts,
        }
    )


@pytest.fixture
def pgn(tmp_path):
    path = tmp_path / "games.pgn"
    path.write_text(
        "".join(
            f'[Result "{result}"]\n[WhiteElo "{number}"]\n[UTCDate "2013-01-02"]\n'
            f'[UTCTime "23:01:03"]\n[Termination "{termination}"]\n\n{moves}\n\n'
            for number, (moves, result, termination) in enumerate(GAMES)
        )
    )
    return path


def write_groups(table, path):
    pyarrow.parquet.write_table(table, path, row_group_size=70, compression="zstd")


def write_ipc(new):
    def write(table, path):
        with new(path, table.schema) as writer:
            writer.write_table(table, max_chunksize=300)

    return write


WRITERS = [
    pyarrow.parquet.write_table,
    write_groups,
    write_ipc(pyarrow.ipc.new_file),
    write_ipc(pyarrow.ipc.new_stream),
    lambda table, path: polars.DataFrame(table).write_parquet(path),
    lambda table, path: polars.DataFrame(table).write_ipc(path, compression="lz4"),
]


@pytest.mark.parametrize("write", WRITERS)
def test_a_table_gives_the_rows_of_pgn(write, table, pgn, tmp_path):
    path = tmp_path / "table"
    write(table, path)
    for flags in (COLUMNS, ["--per-ply", "--columns", "index,san,clock", "--threads", 3]):
        assert rows("label", path, *flags) == rows("label", pgn, *flags)
    shards = [
        rows("label", path, *COLUMNS, "--shard", f"{n}/3", "--part-size", "4K") for n in (1, 2, 3)
    ]
    assert [row for shard in shards for row in shard] == rows("label", pgn, *COLUMNS)
    assert write is not write_groups or all(shards)


def test_a_folder_is_read_but_for_the_output(table, tmp_path):
    for name in "ab":
        write_groups(table, tmp_path / f"{name}.parquet")
    for _ in range(2):
        assert run("label", tmp_path, "-o", tmp_path / "out.parquet").returncode == 0
    assert pyarrow.parquet.read_metadata(tmp_path / "out.parquet").num_rows == 2 * len(GAMES)


def test_a_folder_of_parts_opens_in_polars(pgn, tmp_path):
    job = ["label", pgn, "--format", "parquet", "-o", f"{tmp_path}/parts/", "--move-space", "lc0"]
    assert run(*job).returncode == 0
    frame = polars.read_parquet(tmp_path / "parts")
    assert frame.height == pyarrow.parquet.read_table(tmp_path / "parts").num_rows == len(GAMES)
    assert frame["legal_indices"].list.len().to_list() == frame["legal_moves"].to_list()
    (tmp_path / "parts/part-00001.parquet").unlink()
    left = len(list((tmp_path / "parts").glob("part-*")))
    assert f"resumed {left} of {left + 1} parts" in run(*job).stderr.decode()


def test_positions_lists_and_nulls(tmp_path):
    path = tmp_path / "table.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"n": [1.5, None], "board": [KINGS, None]}), path)
    assert rows("label", path, "--columns", "line,legal_moves,tag_n") == [
        ["1", "5", "1.5"],
        ["2", "", ""],
    ]
    pyarrow.parquet.write_table(pyarrow.table({"moves": [["e2e4", "e7e5"], [], None]}), path)
    assert rows("label", path, "--columns", "plies,index") == [["2", "1"], ["0", "2"], ["", "3"]]


def test_a_stream_may_be_piped(table, pgn, tmp_path):
    write_ipc(pyarrow.ipc.new_stream)(table, tmp_path / "stream")
    piped = rows("label", "-", *COLUMNS, input=(tmp_path / "stream").read_bytes())
    assert piped == rows("label", pgn, *COLUMNS)


@pytest.mark.parametrize("write", WRITERS)
def test_a_truncated_table_is_an_error(write, table, tmp_path):
    path = tmp_path / "table"
    write(table, path)
    path.write_bytes(path.read_bytes()[:-1001])
    result = run("label", path)
    assert result.returncode == 2
    assert b"cannot be read" in result.stderr


def test_causes_are_named(table, tmp_path):
    path = tmp_path / "table.parquet"
    write_groups(table, path)
    assert b"'Unread' has the Arrow type" in run("label", path, "--tags", "Unread").stderr
    assert b"holds games" in run("perft", path, "--depth", 1).stderr
    assert b"cannot be piped" in run("label", "-", input=path.read_bytes()).stderr
    alone = shutil.copy(COMMAND, tmp_path)
    said = subprocess.run([alone, "label", path], capture_output=True).stderr
    assert b"libgridmate_parquet.so was built with this gridmate" in said
    write_groups(table.drop_columns("movetext"), path)
    assert b"--moves-column" in run("label", path).stderr
