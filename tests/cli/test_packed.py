"""Packed games give the rows of the games that they were made of, or else an error.

GRIDMATE names the command.
"""

import csv
import datetime
import io
import os
import random
import subprocess
from pathlib import Path

import polars
import pyarrow
import pyarrow.parquet
import pytest

DATA = Path(__file__).resolve().parents[1] / "data"
ODD_GAMES = DATA / "packed.pgn"
TAGS = "Event,White,WhiteElo,BlackElo,WhiteRatingDiff,Date,UTCTime,Round,error,tag_x,Late"
OF_GAMES = "index,fen,key,plies,game_key,declared,ending,audit,speed,warning,error,san_moves"
OF_PLIES = "index,fen,key,uci,clock,time_spent,eval_cp,eval_mate"


def run(*arguments, **options):
    words = [os.environ["GRIDMATE"], *map(str, arguments), "--backend", "cpu"]
    return subprocess.run(words, capture_output=True, **options)


def done(*arguments, **options):
    result = run(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result


def rows(source, *flags):
    return list(csv.DictReader(io.StringIO(done("label", source, *flags).stdout.decode())))


def all_rows(source):
    games = rows(source, "--columns", OF_GAMES, "--tags", TAGS)
    return games, rows(source, "--per-ply", "--columns", OF_PLIES)


def refusal(*arguments, **options):
    result = run(*arguments, **options)
    assert result.returncode == 2
    return result.stderr.decode()


@pytest.fixture
def packed(tmp_path):
    done("pack", ODD_GAMES, "-o", tmp_path / "games.parquet")
    return tmp_path / "games.parquet"


def rewritten(path, change=lambda table: table, **options):
    copy = path.with_name("copy.parquet")
    pyarrow.parquet.write_table(change(pyarrow.parquet.read_table(path)), copy, **options)
    return copy


def with_cell(table, name, row, value):
    values = table[name].to_pylist()
    values[row] = value
    column = pyarrow.array(values, table[name].type)
    return table.set_column(table.column_names.index(name), name, column)


@pytest.mark.parametrize("source", [ODD_GAMES, DATA / "encodings.pgn"])
def test_rows_are_those_of_the_games(source, tmp_path):
    done("pack", source, "-o", tmp_path / "once.parquet")
    done("pack", tmp_path / "once.parquet", "-o", tmp_path / "twice.parquet")
    assert all_rows(tmp_path / "once.parquet") == all_rows(source)
    assert (tmp_path / "twice.parquet").read_bytes() == (tmp_path / "once.parquet").read_bytes()


def test_a_file_of_version_1_opens():
    stored = DATA / "packed_1.parquet"
    assert all_rows(stored) == all_rows(ODD_GAMES)
    assert pyarrow.parquet.read_schema(stored).metadata[b"gridmate.packed"] == b"1"


def test_the_layout_is_as_documented(packed):
    first, second, *_, last = pyarrow.parquet.read_table(packed).to_pylist()
    assert (first["WhiteElo"], first["WhiteRatingDiff"], first["BlackElo"]) == (2100, 5, "?")
    assert (first["Date"], first["UTCTime"]) == (datetime.date(2024, 2, 29), datetime.time(23, 1))
    assert (first["Round"], first["tag_error"], first["tag_tag_x"]) == ("01", "none", "y")
    assert (first["Late"], last["Late"]) == (None, "yes")
    pawn, e2, e4 = 1, 12, 28
    assert first["packed_moves"][:2] == (pawn << 12 | e2 << 6 | e4).to_bytes(2, "little")
    assert first["clocks_ms"] == [180_000, 179_500, None, 170_000]
    assert (first["evals_cp"], first["evals_mate"]) == ([17, -5, None, None], [None] * 3 + [-1])
    assert second["clocks_ms"] is None


def test_it_says_what_it_leaves_out(tmp_path):
    said = done("pack", ODD_GAMES, "-o", tmp_path / "a.parquet").stderr.decode()
    assert all(f"{kind}_left_out" in said for kind in ("comments", "variations", "glyphs"))
    whole = b'[Event "Who? (me!)"]\n\n1. e4 { [%eval 0.2] [%clk 0:01:00] } *\n'
    assert b"left_out" not in done("pack", "-", "-o", tmp_path / "b.parquet", input=whole).stderr


def test_a_pipe_a_folder_and_a_table_are_packed(packed, tmp_path):
    done("pack", "-", "-o", tmp_path / "piped.parquet", input=ODD_GAMES.read_bytes())
    assert (tmp_path / "piped.parquet").read_bytes() == packed.read_bytes()

    many = tmp_path / "many.pgn"
    many.write_bytes(b"1. e4 *\n\n" * 500 + ODD_GAMES.read_bytes())
    done("pack", many, "--part-size", "2K", "-o", f"{tmp_path}/parts/")
    assert len(list((tmp_path / "parts").glob("part-*"))) > 1
    assert polars.read_parquet(tmp_path / "parts")["Late"].count() == 1
    flags = ["--columns", "game_key,error", "--tags", TAGS]
    assert rows(tmp_path / "parts", *flags) == rows(many, *flags)

    table = b"id,white_rating,winner,moves\na,1500,black,f3 e5 g4 Qh4#\n"
    done("pack", "-", "-o", packed, input=table)
    found = rows(packed, "--columns", "white_elo,declared,tag_id")
    assert found == [{"white_elo": "1500", "declared": "0-1", "tag_id": "a"}]

    last = b'{"moves": "d4", "players": {"white": {"rating": 900}}, "late": 7}\n'
    done("pack", "-", "-o", packed, input=b'{"moves": "e4"}\n' * 5000 + last)
    found = rows(packed, "--columns", "white_elo,tag_late", "--where", "index > 5000")
    assert found == [{"white_elo": "900", "tag_late": "7"}]


def test_pgn_comes_back(packed, tmp_path):
    done("label", packed, "-o", tmp_path / "back.pgn")

    def sound(source, *flags):
        return rows(source, "--where", "error is null", *flags)

    for flags in (
        ["--columns", "game_key,declared,ending", "--tags", "WhiteRatingDiff,UTCTime,error,Late"],
        ["--per-ply", "--columns", OF_PLIES.removeprefix("index,fen,key,")],
    ):
        assert sound(tmp_path / "back.pgn", *flags) == sound(ODD_GAMES, *flags)


@pytest.mark.parametrize(("command", "ending"), [("pack", "parquet"), ("label", "pgn.gz")])
def test_a_split_has_a_file_for_each_side(command, ending, tmp_path):
    flags = ["--split", "a=0.5,b=0.5", "--where", "error is null"]
    done(command, ODD_GAMES, *flags, "-o", tmp_path / f"games.{ending}")
    wanted = rows(ODD_GAMES, *flags, "--columns", "game_key")
    for side in "ab":
        keys = [{"game_key": row["game_key"]} for row in wanted if row["split"] == side]
        assert rows(tmp_path / f"games.{side}.{ending}", "--columns", "game_key") == keys != []
    side = tmp_path / f"games.a.{ending}"
    done(command, ODD_GAMES, *flags, "-o", f"{tmp_path}/all.{ending}/")
    assert (tmp_path / f"all.{ending}/a.{ending}").read_bytes() == side.read_bytes()
    assert "also an input" in refusal(command, side, *flags, "-o", tmp_path / f"games.{ending}")


def test_what_cannot_be_packed_or_read_is_refused(packed, tmp_path):
    output = ["-o", tmp_path / "new.parquet"]
    assert "holds positions" in refusal("pack", "-", *output, input=b"k7/8/8/8/8/8/8/K7 w - -\n")
    tags = "".join(f'[T{number} "x"]\n' for number in range(501))
    assert "500 kinds of tag" in refusal("pack", "-", *output, input=f"{tags}\n*\n".encode())
    assert "cannot end in .csv" in refusal("pack", ODD_GAMES, "-o", tmp_path / "new.csv")
    later = rewritten(packed, lambda table: table.replace_schema_metadata({"gridmate.packed": "2"}))
    assert "version '2'" in refusal("label", later)
    assert "'start_fen'" in refusal("label", rewritten(packed, lambda t: t.drop(["start_fen"])))


def test_a_file_that_polars_has_written_again_is_read(packed, tmp_path):
    polars.read_parquet(packed).write_parquet(tmp_path / "again.parquet")
    flags = ["--per-ply", "--columns", OF_PLIES, "--tags", "Date,WhiteElo"]
    assert rows(tmp_path / "again.parquet", *flags) == rows(packed, *flags)


@pytest.mark.parametrize(
    ("column", "value", "code"),
    [
        ("packed_moves", b"\x1c\x13\x1c", "bad_packed_game"),
        ("packed_moves", None, "bad_packed_game"),
        ("packed_moves", b"\x24\x13" * 4, "illegal_move"),  # e2e5
        ("packed_moves", b"\x1c\x23" * 4, "illegal_move"),  # e2e4 by a knight
        ("packed_moves", b"\x1c\xf3" * 4, "illegal_move"),
        ("clocks_ms", [1], "bad_packed_game"),
        ("declared", "2-0", "bad_packed_game"),
        ("start_fen", "8/8 w - -", "bad_fen"),
    ],
)
def test_a_wrong_cell_gives_an_error(packed, column, value, code):
    copy = rewritten(packed, lambda table: with_cell(table, column, 0, value))
    first, *others = rows(copy, "--columns", "fen,speed,error")
    assert first["fen"] == ""
    assert first["error"].startswith(code)
    assert others == rows(packed, "--columns", "fen,speed,error")[1:]


def test_damage_never_gives_other_labels(packed, tmp_path):
    flags = ["--per-ply", "--columns", OF_PLIES]
    whole, expected = packed.read_bytes(), done("label", packed, *flags).stdout
    moves = pyarrow.parquet.read_schema(packed).names.index("packed_moves")
    start = pyarrow.parquet.read_metadata(packed).row_group(0).column(moves).data_page_offset
    choices = random.Random(1)
    statuses = set()
    for _ in range(25):
        damaged = bytearray(whole)
        damaged[start + choices.randrange(600)] ^= 1 << choices.randrange(8)
        (tmp_path / "damaged.parquet").write_bytes(damaged)
        result = run("label", tmp_path / "damaged.parquet", *flags)
        assert result.returncode == 2 or (result.returncode, result.stdout) == (0, expected)
        statuses.add(result.returncode)
    assert 2 in statuses


@pytest.fixture(scope="module")
def in_groups(tmp_path_factory):
    """Twelve games in three row groups, of which the first cannot be decoded."""
    folder = tmp_path_factory.mktemp("groups")
    (folder / "games.pgn").write_text(
        "".join(
            f'[White "{"abcdefghijkl"[day]}"]\n[WhiteElo "{700 + 100 * day}"]\n'
            f'[Date "2024.01.{day + 1:02}"]\n' + '[Title "GM"]\n' * (day == 9) + "\n1. e4 *\n\n"
            for day in range(12)
        )
    )
    done("pack", folder / "games.pgn", "-o", folder / "games.parquet")
    copy = rewritten(folder / "games.parquet", row_group_size=4)
    moves = pyarrow.parquet.read_metadata(copy).row_group(0).column(4)
    assert moves.path_in_schema == "packed_moves"
    damaged = bytearray(copy.read_bytes())
    damaged[moves.data_page_offset : moves.data_page_offset + 8] = b"\xff" * 8
    (folder / "damaged.parquet").write_bytes(damaged)
    return folder


@pytest.mark.parametrize(
    ("test", "skips_first"),
    [
        ("white_elo > 1000", True),
        ("tag_WhiteElo in (1, 1500) and plies = 1", True),
        ("tag_Date between '2024.01.05' and '2024.01.06'", True),
        ("tag_White > 'd'", True),
        ("tag_Title is not null", True),
        ("white_elo >= 1000", False),
        ("white_elo > 750.5 and white_elo <> 900 and not white_elo >= 1000", False),
        ("tag_White > 'b' and tag_White < 'd'", False),
        ("tag_WhiteElo >= '800'", False),
        ("white_elo % 400 = 0", False),
        ("tag_White like 'b%' or tag_White = 'l'", False),
        ("tag_Title is null", False),
    ],
)
def test_a_test_on_a_tag_skips_row_groups(in_groups, test, skips_first):
    flags = ["--where", test, "--columns", "index"]
    expected = rows(in_groups / "games.pgn", *flags)
    assert rows(in_groups / "copy.parquet", *flags) == expected != []
    result = run("label", in_groups / "damaged.parquet", *flags)
    assert (result.returncode == 0) == skips_first
    assert (b"12 games" in result.stderr) == skips_first
