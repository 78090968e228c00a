"""Parquet and Arrow IPC, as pyarrow and Polars write them, give the rows of the same games as PGN.

GRIDMATE names the command.
"""

import csv
import datetime
import decimal
import io
import os
import resource
import shutil
import subprocess
import zipfile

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


def test_no_table_of_an_input_folder_is_replaced(table, tmp_path):
    for name in "ab":
        write_groups(table, tmp_path / f"{name}.parquet")
    for status in (0, 2):
        assert run("label", tmp_path, "-o", tmp_path / "out.parquet").returncode == status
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


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("threads", [1, 3])
def test_one_row_group_is_read_in_runs_of_pages(version, threads, tmp_path):
    count, path = 40_000, tmp_path / "table.parquet"
    lines = [["e4", "e5", f"{{{n:0200}}}", "Nf3"][: 1 + n % 4] for n in range(count)]
    names = [None if n % 7 == 0 else f"{n // 2:040}" for n in range(count)]
    columns = {"moves": lines, "pgn": [" ".join(line) for line in lines], "name": names}
    pyarrow.parquet.write_table(
        pyarrow.table({**columns, "number": range(count), "notes": [[name] * 6 for name in names]}),
        path,
        data_page_size=8 << 10,
        dictionary_pagesize_limit=300 << 10,
        data_page_version=version,
    )
    wanted = [
        [str([1, 2, 2, 3][n % 4]), name or "", str(n), " ".join([name or "null"] * 6)]
        for n, name in enumerate(names)
    ]
    shown = ["--columns", "plies,tag_name,tag_number,tag_notes", "--threads", threads]
    for column in ("moves", "pgn"):
        assert rows("label", path, "--moves-column", column, *shown) == wanted


def test_a_long_value_in_a_dictionary_is_not_copied_for_all_rows_at_once(tmp_path):
    path = tmp_path / "table.parquet"
    moves = pyarrow.DictionaryArray.from_arrays([0] * 600, ["e4 {" + "x" * 1_000_000 + "}"])
    pyarrow.parquet.write_table(pyarrow.table({"moves": moves}), path, store_schema=False)
    job = [COMMAND, "label", path, "--memory", "64M", "--backend", "cpu", "--threads", "2"]
    with subprocess.Popen(job, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert len(child.stdout.readlines()) == 601
        peak = os.wait4(child.pid, 0)[2].ru_maxrss
    assert peak < max(300 << 10, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss + 1)


@pytest.mark.parametrize("kind", [pyarrow.decimal128(9, 3), pyarrow.decimal256(50, 3)])
def test_decimals(kind, tmp_path):
    path, texts = tmp_path / "table.parquet", ["1500", "-0.05", "0", "123456.789"]
    numbers = pyarrow.array(map(decimal.Decimal, texts), kind)
    pyarrow.parquet.write_table(pyarrow.table({"fen": [KINGS] * 4, "n": numbers}), path)
    assert rows("label", path, "--columns", "tag_n") == [[text] for text in texts]


def write_zip(table, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("one.fen", KINGS)


@pytest.mark.parametrize("write", [*WRITERS[:3], write_zip])
def test_joined_files_are_refused(write, table, tmp_path):
    path = tmp_path / "table"
    write(table, path)
    path.write_bytes(path.read_bytes() * 2)
    result = run("label", path)
    assert (result.returncode, b"joined" in result.stderr) == (2, True)


def test_joined_streams_are_all_read(table, tmp_path):
    def stream(part):
        write_ipc(pyarrow.ipc.new_stream)(part, tmp_path / "stream")
        return (tmp_path / "stream").read_bytes()

    joined = stream(table[:3]) + stream(table[:0]) + stream(table[:2])
    assert len(rows("label", "-", input=joined)) == 5
    result = run("label", "-", input=joined + stream(table.drop_columns("Result")))
    assert (result.returncode, b"other columns" in result.stderr) == (2, True)


def test_arrow_ipc_has_the_rows_of_parquet(pgn, tmp_path):
    job = ["label", pgn, "--move-space", "lc0"]
    for name in ("rows.parquet", "rows.feather"):
        assert run(*job, "-o", tmp_path / name).returncode == 0
    wanted = pyarrow.parquet.read_table(tmp_path / "rows.parquet").to_pylist()
    assert pyarrow.ipc.open_file(tmp_path / "rows.feather").read_all().to_pylist() == wanted
    piped = io.BytesIO(run(*job, "--format", "arrows").stdout)
    assert pyarrow.ipc.open_stream(piped).read_all().to_pylist() == wanted


def test_row_groups_depend_on_the_rows_alone(pgn, tmp_path):
    pgn.write_text(pgn.read_text() * 20)
    job = ["label", pgn, "--per-ply", "--move-space", "lc0", "--memory", "64M", "--backend", "cpu"]
    files = [run(*job, "--format", "parquet", "--threads", n).stdout for n in (1, 2, 7)]
    assert files[0] == files[1] == files[2]
    file = pyarrow.parquet.ParquetFile(io.BytesIO(files[0]))
    assert 3 < file.num_row_groups < 20
    for number in range(file.num_row_groups):
        group = file.read_row_group(number)
        for place, name in enumerate(group.column_names):
            values, stated = group[name].drop_null(), file.metadata.row_group(number).column(place)
            assert stated.statistics.null_count == group[name].null_count
            if len(values) > 0:
                known = values.to_pylist()
                assert (stated.statistics.min, stated.statistics.max) == (min(known), max(known))
    assert polars.read_parquet(files[0]).to_dicts() == file.read().to_pylist()


def test_causes_are_named(table, tmp_path):
    path = tmp_path / "table.parquet"
    write_groups(table, path)
    assert b"'Unread' has the Arrow type" in run("label", path, "--tags", "Unread").stderr
    assert b"holds games" in run("perft", path, "--depth", 1).stderr
    assert b"cannot come from a pipe" in run("label", "-", input=path.read_bytes()).stderr
    alone = shutil.copy(COMMAND, tmp_path)
    said = subprocess.run([alone, "label", path], capture_output=True).stderr
    assert b"libgridmate_parquet.so was built with this gridmate" in said
    write_groups(table.drop_columns("movetext"), path)
    assert b"--moves-column" in run("label", path).stderr
