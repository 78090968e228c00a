"""What perft_rows() and save() add: the options and outputs of the command."""

from pathlib import Path

import pyarrow as pa
import pytest

import gridmate

KINGS = "4k3/8/8/8/8/8/8/4K3 w - -"


def test_statistics() -> None:
    (row,) = pa.table(gridmate.perft_rows(depth=4, stats=True)).to_pylist()
    assert (row["nodes"], row["captures"], row["checkmates"]) == ("197281", "1576", "8")


def test_a_suite_fails_after_its_rows() -> None:
    matches = []
    with pytest.raises(gridmate.CheckFailed, match="fens:2: depth 1 has 5 nodes, not the 6"):
        for batch in gridmate.perft_rows([KINGS + " ;D1 5", KINGS + " ;D1 6"]):
            matches += batch.to_pydict()["match"]
    assert matches == [True, False]


def test_shards_and_checkpoints(tmp_path: Path) -> None:
    nodes = 0
    for shard in (1, 2):
        rows = gridmate.perft_rows(depth=5, shard=f"{shard}/2", checkpoint=tmp_path / str(shard))
        nodes += int(pa.table(rows)["nodes"][0].as_py())
    assert nodes == 4865609
    with pytest.raises(gridmate.Error, match="its stats is off, not on"):
        list(gridmate.perft_rows(depth=5, shard="1/2", checkpoint=tmp_path / "1", stats=True))


def test_save(tmp_path: Path) -> None:
    (tmp_path / "a.fen").write_text(KINGS)
    labels = gridmate.label(tmp_path / "a.fen", columns="legal_moves")
    assert labels.save(tmp_path / "rows.csv").rows == 1
    assert (tmp_path / "rows.csv").read_text() == "legal_moves\n5\n"
    labels.save(f"{tmp_path}/parts/", format="jsonl")
    assert (tmp_path / "parts/part-00001.jsonl").read_text() == '{"legal_moves":5}\n'


def test_help_names_every_keyword() -> None:
    assert "per_ply: A row for every position" in str(gridmate.label.__doc__)
    assert "checkpoint: Save finished work" in str(gridmate.perft_rows.__doc__)
