import gzip
import os
from pathlib import Path
from typing import Any

import duckdb
import numpy
import pandas
import polars
import pyarrow
import pytest
from support import BARE_KINGS, KIWIPETE, rows_of, run_python

import gridmate

pytestmark = pytest.mark.filterwarnings("ignore::gridmate.DataWarning")

CASES = [
    ("junk", "bad_fen"),
    (gridmate.START, 20),
    (None, "missing_fen"),
    ("", "missing_fen"),
    ("# a comment in a file", "bad_fen"),
    (f" {KIWIPETE}\r\n", 48),
    (f"{KIWIPETE}\n{KIWIPETE}", "bad_fen"),
    ("1. e4 e5 *", "bad_fen"),
    ("♞", "bad_fen"),
    (BARE_KINGS, 5),
] * 3
TEXTS = [text for text, _ in CASES]
EXPECTED = [expected for _, expected in CASES]


def results(source: Any) -> list[object]:
    rows = rows_of(gridmate.label(source))
    assert [row["index"] for row in rows] == list(range(1, len(rows) + 1))
    return [row["error"].split(":")[0] if row["error"] else row["legal_moves"] for row in rows]


ARROW_TYPES = [
    pyarrow.string(),
    pyarrow.large_string(),
    pyarrow.string_view(),
    pyarrow.binary(),
    pyarrow.dictionary(pyarrow.int8(), pyarrow.string()),
    pyarrow.dictionary(pyarrow.int64(), pyarrow.large_string()),
]


@pytest.mark.parametrize("arrow_type", ARROW_TYPES, ids=str)
def test_arrow(arrow_type: Any) -> None:
    array = pyarrow.array(TEXTS, arrow_type)
    assert results(array) == EXPECTED
    assert results(array[11:25]) == EXPECTED[11:25]
    chunked = pyarrow.chunked_array([array[:0], array[:3], array[3:3], array[3:]])
    assert results(chunked[1:]) == EXPECTED[1:]
    assert results(pyarrow.table({"fen": chunked})[2:]) == EXPECTED[2:]


def test_a_sliced_dictionary_with_a_null() -> None:
    values = pyarrow.array(["junk", None, KIWIPETE])[1:]
    column = pyarrow.DictionaryArray.from_arrays(pyarrow.array([1, 0], pyarrow.uint16()), values)
    assert results(column) == [48, "missing_fen"]


@pytest.mark.parametrize(
    "column",
    [
        TEXTS,
        tuple(TEXTS),
        numpy.array(TEXTS, dtype=object),
        *(pandas.Series(TEXTS, dtype=dtype) for dtype in (None, object, "string", "category")),
        pandas.Index(TEXTS),
        polars.Series(TEXTS),
        polars.Series(TEXTS, dtype=polars.Categorical),
    ],
    ids=lambda column: f"{type(column).__module__}-{getattr(column, 'dtype', '')}",
)
def test_columns(column: Any) -> None:
    assert results(column) == EXPECTED


def test_unusual_columns() -> None:
    odd = [1.5, KIWIPETE, "\ud800", b"\xff\0", KIWIPETE.encode(), pandas.NA]
    expected = ["missing_fen", 48, "bad_fen", "bad_fen", 48, "missing_fen"]
    assert results(odd) == results(pandas.Series(odd, dtype=object)) == expected
    assert results(text for text in TEXTS) == EXPECTED
    assert results(duckdb.sql(f"SELECT '{KIWIPETE}'")) == results(KIWIPETE) == [48]
    assert results(pyarrow.nulls(2)) == results(polars.Series([None] * 2)) == ["missing_fen"] * 2
    assert results("8/8/8/8 w - -") == ["bad_fen"]
    assert results(["junk", "more junk"]) == ["bad_fen"] * 2
    assert results([]) == results(pyarrow.chunked_array([], pyarrow.string())) == []


def test_games_in_tables_and_columns() -> None:
    def plies(source: Any, **options: Any) -> list[int | None]:
        return [row["plies"] for row in rows_of(gridmate.label(source, columns="plies", **options))]

    games = ["1.e4 e5 2.Nf3", "d2d4 d7d5", '[White "a"]\n\n1. c4 *']
    columns = {"id": [1, 2, 3], "moves": games}
    for make in (pyarrow.table, pyarrow.record_batch, pandas.DataFrame, polars.DataFrame):
        assert plies(make(columns)) == [3, 2, 1]
    for column in (games, pyarrow.array(games), pandas.Series(games), polars.Series(games)):
        assert plies(column) == [3, 2, 1]
    assert plies(games[0]) == [3]
    assert plies(polars.Series([["e4", "e5"], []])) == [2, 0]
    assert plies(pyarrow.table({"line": games}).slice(1), moves_column="line") == [2, 1]
    tagged = gridmate.label(pyarrow.table(columns), columns="tag_id,tag_White")
    assert [list(row.values()) for row in rows_of(tagged)] == [["1", None], ["2", None], ["3", "a"]]


def test_many_batches_keep_their_order() -> None:
    assert results(TEXTS * 1500) == EXPECTED * 1500


def test_epd_operations_are_tags() -> None:
    labels = gridmate.label([None, f'{BARE_KINGS} id "kings";', "junk"], columns="tag_id")
    assert [row["tag_id"] for row in rows_of(labels)] == [None, "kings", None]


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("missing.pgn", FileNotFoundError, "missing.pgn"),
        (["missing.pgn", "missing.pgn.zst"], FileNotFoundError, "missing.pgn"),
        ("/data/2024/01/02/lichess/a/b/games.pgn", FileNotFoundError, "games.pgn"),
        (["/missing/1/2/3/4/5/folder"], FileNotFoundError, "folder"),
        ([__file__, "missing"], FileNotFoundError, "missing"),
        (pyarrow.array([1]), ValueError, "strings"),
        ({"fen": [KIWIPETE]}, TypeError, "dict"),
        (None, TypeError, "NoneType"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_refusals(source: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        gridmate.label(source)


def test_paths(tmp_path: Path) -> None:
    plain, packed = tmp_path / os.fsdecode(b"caf\xe9.fen"), tmp_path / "kiwipete.gz"
    plain.write_text(BARE_KINGS)
    packed.write_bytes(gzip.compress(KIWIPETE.encode()))
    assert results(plain) == results(str(plain)) == results(bytes(plain)) == [5]
    for several in (tmp_path, [str(plain), packed], (path for path in (plain, packed))):
        rows = rows_of(gridmate.label(several))
        assert [(Path(row["source"]).name, row["legal_moves"]) for row in rows] == [
            ("café.fen", 5),
            ("kiwipete.gz", 48),
        ]


def test_a_relative_path_outlasts_a_change_of_folder(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "a.fen").write_text(KIWIPETE)
    monkeypatch.chdir(tmp_path)
    labels = gridmate.label("a.fen", columns="legal_moves")
    monkeypatch.chdir("/")
    assert rows_of(labels) == [{"legal_moves": 48}]


def test_standard_input_is_read_once() -> None:
    code = """
        import duckdb, gridmate
        labels = gridmate.label("-")
        print(duckdb.sql("SELECT legal_moves FROM labels").fetchall())
        try:
            list(labels)
        except gridmate.Error as error:
            print(error)
    """
    expected = "[(48,)]\na pipe or standard input can be read only once"
    assert run_python(code, stdin=KIWIPETE) == expected
