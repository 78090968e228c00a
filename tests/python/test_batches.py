import csv
import math
import pickle
import runpy
import shlex
import subprocess
import sys
import textwrap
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


def test_alphazero_planes_are_those_of_pgx() -> None:
    planes = joined(gridmate.batches(GAMES, 100, planes="alphazero"))["planes"]
    assert planes.shape == (len(PLAYED), 119, 8, 8) and planes.dtype == numpy.float32
    for row, position in zip(PLAYED, planes, strict=True):
        assert row["alphazero_planes"] in ("", str(zlib.crc32(position.tobytes()))), row


def test_the_movers_result_and_lists() -> None:
    games = ["1. e4 e5 0-1", "1. d4 d5 1/2-1/2", "1. c4 *"]
    (batch,) = gridmate.batches(games, columns="mover_result,legal_indices")
    assert numpy.array_equal(batch["mover_result"], [-1, 1, 0, 0, numpy.nan], equal_nan=True)
    for indices, mask in zip(batch["legal_indices"], batch["legal_mask"], strict=True):
        assert indices.tolist() == numpy.flatnonzero(mask).tolist()


def test_without_per_ply_a_game_gives_its_last_position() -> None:
    (batch,) = gridmate.batches(["1. e4 e5 0-1", "1. d4 *"], per_ply=False, columns="plies")
    assert batch["plies"].tolist() == [2, 1] and batch["move_index"].tolist() == [-1, -1]
    assert batch["white_to_move"].tolist() == [True, False] and batch["result"][0] == -1
    with pytest.raises(gridmate.BadArgument, match="per_ply"):
        gridmate.batches(GAMES, planes="lc0", per_ply=False)


Places = list[tuple[int, int]]


def placed(source: Any, size: int = 512, **options: Any) -> gridmate.Batches:
    return gridmate.batches(source, size, columns="index,ply", **options)


def places_in(batches: Any) -> list[Places]:
    places = []
    for batch in batches:
        assert batch["legal_mask"][numpy.arange(len(batch["ply"])), batch["move_index"]].all()
        assert (batch["white_to_move"] == (batch["ply"] % 2 == 0)).all()
        places.append(list(zip(batch["index"].tolist(), batch["ply"].tolist(), strict=True)))
    return places


def order_of(batches: Any) -> Places:
    return [place for batch in places_in(batches) for place in batch]


def test_a_seed_decides_the_order(many: Path) -> None:
    shuffled = placed(many, shuffle=2000, seed=1, threads=1)
    first = order_of(shuffled)
    assert first == order_of(placed(many, shuffle=2000, shuffle_seed=1, memory="8M"))
    assert first != order_of(placed(many, shuffle=2000, seed=2))
    assert sorted(first) == order_of(placed(many)) != first
    assert {len(batch["ply"]) for batch in list(shuffled)[:-1]} == {512}
    shuffled.set_epoch(1)
    assert first != order_of(shuffled) == order_of(pickle.loads(pickle.dumps(shuffled)))


def test_shuffling_keeps_the_parts_of_a_row_together() -> None:
    options: dict[str, Any] = {"planes": "lc0", "columns": "index,ply,san,in_check"}
    plain = joined(gridmate.batches(GAMES, 50, **options))
    mixed = joined(gridmate.batches(GAMES, 50, shuffle=100, where="ply % 3 = 0", **options))
    back = numpy.lexsort((mixed["ply"], mixed["index"]))
    for name, values in plain.items():
        numpy.testing.assert_array_equal(mixed[name][back], values[plain["ply"] % 3 == 0])


def test_a_new_order_keeps_the_split(many: Path) -> None:
    train: dict[str, Any] = {"split": {"a": 0.5, "b": 0.5}, "where": "split = 'a'", "seed": 3}
    with pytest.raises(gridmate.BadArgument, match="shuffle_seed"):
        placed(many, shuffle=True, **train)
    one, other = (order_of(placed(many, shuffle=True, shuffle_seed=n, **train)) for n in (1, 2))
    assert one != other and sorted(one) == sorted(other) == order_of(placed(many, **train))


@pytest.mark.parametrize("shuffle", [0, 8])
def test_ranks_get_equally_many_batches(shuffle: int) -> None:
    line = ["Nf3", "Nf6", "Ng1", "Ng8"] * 10
    for rows, size in [*((rows, 4) for rows in (2, 3, 11, 12, 13, 23, 24, 25, 26, 28, 40)), (7, 1)]:
        game = [" ".join(line[:rows])]
        ranks: list[dict[str, Any]] = [{"shard": f"{n}/3", "shuffle": shuffle} for n in (1, 2, 3)]
        shares = [places_in(placed(game, size, **rank)) for rank in ranks]
        assert sorted(sum(sum(shares, []), [])) == [(1, ply) for ply in range(rows)]
        for share in shares:
            assert len(share) == math.ceil(rows / 3 / size)
            assert all(len(batch) == size for batch in share[:-2])
            assert all(share) or rows < 3 or size == 1
        for rank in ranks:
            full = places_in(placed(game, size, drop_last=True, **rank))
            assert list(map(len, full)) == [size] * (rows // 3 // size)


def test_skip_resumes_one_epoch(many: Path) -> None:
    whole, resumed = (placed(many, shuffle=2000, skip=skip) for skip in (0, 5))
    for epoch, skipped in ((3, 5), (4, 0)):
        whole.set_epoch(epoch)
        resumed.set_epoch(epoch)
        assert places_in(resumed) == places_in(whole)[skipped:]


def test_workers_take_turns(many: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    worker = None
    loader = types.SimpleNamespace(
        get_worker_info=lambda: worker, IterableDataset=types.SimpleNamespace(register=id)
    )
    monkeypatch.setitem(sys.modules, "torch.utils.data", loader)
    batches = placed(many, shard="2/2", shuffle=2000, skip=1)
    alone = places_in(batches)
    for number in range(3):
        worker = types.SimpleNamespace(id=number, num_workers=3)
        assert places_in(batches) == alone[number::3] != []
    with pytest.raises(gridmate.BadArgument, match="num_workers=0"):
        iter(placed(many, device="cuda"))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_an_epoch_reaches_a_worker_that_is_running(method: str, tmp_path: Path) -> None:
    script = tmp_path / "persistent.py"
    code = """
        import multiprocessing, sys, gridmate
        def order(batches):
            return [batch["move_index"].tolist() for batch in batches]
        def work(batches, pipe):
            while pipe.recv():
                pipe.send(order(batches))
        if __name__ == "__main__":
            batches = gridmate.batches(sys.argv[1], shuffle=True)
            context = multiprocessing.get_context(sys.argv[2])
            ours, theirs = context.Pipe()
            context.Process(target=work, args=(batches, theirs), daemon=True).start()
            for epoch in (1, 2):
                batches.set_epoch(epoch)
                ours.send(True)
                assert ours.recv() == order(batches)
    """
    script.write_text(textwrap.dedent(code))
    subprocess.run([sys.executable, script, GAMES, method], check=True, timeout=60)


@pytest.mark.parametrize("name", ["plies.parquet", "plies.csv", "plies.jsonl"])
@pytest.mark.parametrize("move", ["uci", "move_index"])
def test_stored_plies_count(many: Path, tmp_path: Path, name: str, move: str) -> None:
    games, stored = [GAMES, many], tmp_path / name
    columns = ["fen", move, "declared", "game_key"]
    gridmate.label(games, per_ply=True, move_space="lc0", columns=columns).save(stored)
    options: dict[str, Any] = {
        "columns": "san,game_key,mover_result",
        "split": {"train": 0.7, "test": 0.3},
        "where": "split = 'train' and (move_index > 100 or declared = '0-1')",
    }
    found, expected = (joined(gridmate.batches(source, **options)) for source in (stored, games))
    assert len(expected["san"]) > 1000 and (expected["result"] == -1).any()
    for key, values in expected.items():
        numpy.testing.assert_array_equal(found[key], values)


def test_what_stored_plies_lack_is_refused(tmp_path: Path) -> None:
    stored = tmp_path / "plies.csv"
    gridmate.label(GAMES, per_ply=True, move_space="lc0", columns="fen,move_index").save(stored)
    refusals: list[tuple[dict[str, Any], str]] = [
        ({"planes": "lc0"}, "history"),
        ({"where": "ply > 3"}, "cannot give ply"),
        ({"columns": "declared"}, "cannot give declared"),
        ({"unique_games": True}, "unique_games"),
        ({"move_space": "alphazero"}, r"plies.csv:2: .*'322' is no legal move.*move_space"),
    ]
    for options, cause in refusals:
        with pytest.raises(gridmate.BadArgument, match=cause):
            list(gridmate.batches(stored, **options))


@pytest.mark.parametrize("backend", ["cpu", "cuda"])
@pytest.mark.parametrize("planes", ["lc0", "alphazero"])
def test_arrays_on_a_gpu(backend: str, planes: Any) -> None:
    if len(gridmate.devices()) == 1:
        with pytest.raises(gridmate.Error, match="no usable GPU"):
            next(iter(gridmate.batches(GAMES, device="cuda", backend=backend)))
        return
    options: dict[str, Any] = {"columns": "key,ply,in_check,mover_result", "shuffle": 200}
    on_gpu = gridmate.batches(GAMES, 100, planes=planes, device="cuda", backend=backend, **options)
    on_cpu = gridmate.batches(GAMES, 100, planes=planes, **options)
    for found, expected in zip(on_gpu, on_cpu, strict=True):
        assert found.keys() == expected.keys()
        for name, array in found.items():
            numpy.testing.assert_array_equal(array.numpy(), expected[name], name, strict=True)
            assert array.__dlpack_device__() == (2, 0) and "dltensor" in repr(array.__dlpack__())


def test_the_example_learns() -> None:
    losses = runpy.run_path(str(ROOT / "examples/policy.py"))["train"]([str(GAMES)])
    first, *_, last = (next(losses) for _ in range(20))
    assert last < 0.9 * first


@pytest.mark.filterwarnings("ignore::gridmate.DataWarning")  # packing keeps the bad sample game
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
