from typing import Any

import pandas
import polars
import pyarrow
import pytest
from support import BARE_KINGS, KIWIPETE, STALE_CASTLING, command_rows

import gridmate


def test_defaults() -> None:
    assert gridmate.perft() == 4_865_609
    assert gridmate.perft(depth=0) == 1
    assert gridmate.perft("startpos", 3, hash=False, threads=1, memory="64M", verify=True) == 8902
    assert sum(gridmate.divide().values()) == 4_865_609
    assert len(gridmate.legal_moves()) == 20


@pytest.mark.parametrize("column", [list, tuple, iter, pyarrow.array, pandas.Series, polars.Series])
def test_many(column: Any) -> None:
    counts: object = gridmate.perft(column([gridmate.START, KIWIPETE]), 3)
    assert counts == [8902, 97_862]


def test_none_and_one() -> None:
    assert gridmate.perft([], 3) == []
    assert gridmate.perft([KIWIPETE], 1) == [48]


def test_counts_beyond_64_bits() -> None:
    (row,) = command_rows("perft", "--fen", BARE_KINGS, "--depth", 30)
    assert gridmate.perft(BARE_KINGS, 30) == int(row["nodes"]) > 2**64
    with pytest.raises(gridmate.Error, match="overflow"):
        gridmate.perft(BARE_KINGS, 50)


def test_moves_are_played_first() -> None:
    assert gridmate.perft(depth=1, moves="e2e4 e7e5") == 29
    assert gridmate.divide(depth=2, moves=["f2f3", "e7e5", "g2g4", "d8h4"]) == {}
    with pytest.raises(ValueError, match="illegal_move: 'e2e5'"):
        gridmate.perft(moves="e2e5")


@pytest.mark.parametrize("call", [gridmate.perft, gridmate.divide, gridmate.legal_moves])
def test_bad_and_repaired_positions(call: Any) -> None:
    with pytest.raises(gridmate.BadArgument, match="^king_count"):
        call("8/8/8/8/8/8/8/8 w - -")
    with pytest.warns(gridmate.DataWarning, match="stale_castling") as caught:
        repaired = call(STALE_CASTLING)
    assert repaired == call(BARE_KINGS)
    assert caught[0].filename == __file__


def test_a_bad_one_of_many_is_named_before_any_is_counted() -> None:
    with pytest.raises(gridmate.BadArgument, match="fens:2: bad_fen"):
        gridmate.perft([KIWIPETE, "junk"], 20)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"depth": -1}, ValueError, "depth"),
        ({"depth": 65}, ValueError, "depth goes from 0 to 64"),
        ({"depth": 2**70}, ValueError, "depth"),
        ({"depth": 2.5}, TypeError, "depth"),
        ({"fen": 5}, TypeError, "int"),
        ({"backend": "gpu"}, ValueError, "backend is auto, cuda"),
        ({"backend": "cpu", "devices": [0]}, ValueError, "devices"),
        ({"backend": "cuda", "devices": [999]}, gridmate.Error, "GPU"),
        ({"memory": "lots"}, ValueError, "memory"),
        ({"verify": 2}, ValueError, "verify"),
        ({"thread": 2}, TypeError, "thread"),
    ],
)
def test_bad_options(options: dict[str, Any], error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        gridmate.perft(**options)
