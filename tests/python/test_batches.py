import csv
import runpy
import shlex
import subprocess
import sys
import types
import zlib
from pathlib import Path
from typing import Any

import chess
import chess.pgn
import numpy
import pytest
from support import KIWIPETE, ROOT, random_game, rows_of

import gridmate

GAMES = ROOT / "tests/data/encodings.pgn"
ANSWERS = list(csv.DictReader((ROOT / "tests/data/encodings.csv").read_text().splitlines()))
PLAYED = [row for row in ANSWERS if row["uci"]]


def joined(batches: Any) -> dict[str, Any]:
    all_of_them = list(batches)
    return {name: numpy.concatenate([b[name] for b in all_of_them]) for name in all_of_them[0]}


def checksum(indices: Any) -> str:
    return str(zlib.crc32(" ".join(map(str, indices)).encode()))


@pytest.fixture(scope="module")
def many(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("games") / "games.pgn"
    games = [chess.pgn.Game.from_board(random_game(seed)) for seed in range(100)]
    path.write_text("".join(f"{game}\n\n" for game in games))
    return path


@pytest.mark.parametrize("space", ["lc0", "searchless", "alphazero"])
def test_moves_and_planes_are_those_of_the_libraries(space: Any) -> None:
    found = joined(gridmate.batches(GAMES, 100, planes="lc0", move_space=space))
    assert found["move_index"].tolist() == [int(row[space]) for row in PLAYED]
    masks = [checksum(numpy.flatnonzero(mask)) for mask in found["legal_mask"]]
    assert masks == [row[f"{space}_legal"] for row in PLAYED]
    planes = [str(zlib.crc32(position.tobytes())) for position in found["planes"]]
    assert planes == [row["lc0_planes"] for row in PLAYED]

    labels = gridmate.label(GAMES, per_ply=True, move_space=space, columns="legal_indices")
    lists = [row["legal_indices"] for row in rows_of(labels)]
    assert list(map(checksum, lists)) == [row[f"{space}_legal"] for row in ANSWERS]
    assert [item for batch in labels for item in batch.to_pydict()["legal_indices"]] == lists


def test_a_batch_has_what_was_asked_for() -> None:
    games = ['[WhiteElo "1500"]\n1. e4 e5 0-1', "1. e5", "1. d4 1/2-1/2", "1. c4 *"]
    with pytest.warns(gridmate.DataWarning):
        first, last = gridmate.batches(games, 3, columns="san,white_elo,in_check,ply")
    assert first["planes"].shape == (3, 12, 8, 8) and len(last["planes"]) == 1
    assert first["planes"][1, 0, 3, 4] == first["planes"][1, 11, 7, 4] == 1
    assert first["planes"].sum() == 3 * 32
    assert first["white_to_move"].tolist() == [True, False, True]
    assert first["result"].tolist() == [-1, -1, 0] and numpy.isnan(last["result"][0])
    assert first["san"] == ["e4", "e5", "d4"] and first["ply"].tolist() == [0, 1, 0]
    assert numpy.array_equal(first["white_elo"], [1500, 1500, numpy.nan], equal_nan=True)
    assert numpy.shares_memory(numpy.from_dlpack(first["planes"]), first["planes"])
    (position,) = gridmate.batches([KIWIPETE])
    assert position["move_index"].tolist() == [-1] and position["legal_mask"].sum() == 48


def order_of(batches: Any) -> list[tuple[str, int]]:
    for batch in batches:
        assert batch["legal_mask"][numpy.arange(len(batch["ply"])), batch["move_index"]].all()
    return [pair for b in batches for pair in zip(b["game_key"], b["ply"].tolist(), strict=True)]


def test_a_seed_decides_the_order(many: Path) -> None:
    def make(**options: Any) -> gridmate.Batches:
        return gridmate.batches(many, 512, columns="game_key,ply", where="ply > 3", **options)

    shuffled = make(shuffle=2000, seed=1, threads=1)
    first = order_of(shuffled)
    assert first == order_of(make(shuffle=2000, seed=1, memory="8M"))
    assert first != order_of(make(shuffle=2000, seed=2))
    assert sorted(first) == sorted(order_of(make())) and first != order_of(make())
    assert {len(batch["ply"]) for batch in list(shuffled)[:-1]} == {512}
    shuffled.set_epoch(1)
    assert first != order_of(shuffled)


def test_workers_and_ranks_share_all_rows(many: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    worker = None
    loader = types.SimpleNamespace(
        get_worker_info=lambda: worker, IterableDataset=types.SimpleNamespace(register=id)
    )
    monkeypatch.setitem(sys.modules, "torch.utils.data", loader)
    for source in (many, many.read_text().split("\n\n")[1::2]):
        worker = None
        whole = order_of(gridmate.batches(source, columns="game_key,ply"))
        made_before = gridmate.batches(source, columns="game_key,ply", shard="1/2")
        shares = []
        for number in range(3):
            worker = types.SimpleNamespace(id=number, num_workers=3)
            made_in_the_worker = gridmate.batches(source, columns="game_key,ply", shard="2/2")
            shares += [order_of(made_before), order_of(made_in_the_worker)]
        assert sorted(sum(shares, [])) == sorted(whole) and sum(map(bool, shares)) > 3


def test_arrays_on_a_gpu() -> None:
    options: dict[str, Any] = {"planes": "lc0", "columns": "key,ply", "backend": "cpu"}
    if len(gridmate.devices()) == 1:
        with pytest.raises(gridmate.Error, match="no usable GPU"):
            next(iter(gridmate.batches(GAMES, device="cuda")))
        return
    on_gpu = gridmate.batches(GAMES, 100, device="cuda", **options)
    for found, expected in zip(on_gpu, gridmate.batches(GAMES, 100, **options), strict=True):
        assert found.keys() == expected.keys()
        for name, array in found.items():
            assert numpy.array_equal(array.numpy(), expected[name], equal_nan=True), name
            assert array.__dlpack_device__() == (2, 0) and "dltensor" in repr(array.__dlpack__())


def test_the_example_learns() -> None:
    losses = runpy.run_path(str(ROOT / "examples/policy.py"))["train"]([str(GAMES)])
    first, *_, last = (next(losses) for _ in range(20))
    assert last < 0.9 * first


def test_the_recipes_run(tmp_path: Path) -> None:
    page = (ROOT / "docs/recipes.md").read_text().replace("\\\n", "")
    commands = [line for line in page.splitlines() if line.startswith("gridmate ")]
    assert len(commands) >= 5
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    for command in commands:
        words = shlex.split(command)
        subprocess.run(words, cwd=tmp_path, check=True)
        output = tmp_path / words[words.index("-o") + 1]
        assert gridmate.label(output).save(tmp_path / "again.csv").rows > 0, command
