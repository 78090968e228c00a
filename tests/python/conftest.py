from pathlib import Path

import chess.pgn
import pytest

pytest.register_assert_rewrite("support")

from support import random_game  # noqa: E402


@pytest.fixture(scope="session")
def games() -> list[chess.Board]:
    return [random_game(seed) for seed in range(60)]


@pytest.fixture(scope="session")
def pgn(games: list[chess.Board], tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("games") / "random.pgn"
    path.write_text("".join(f"{chess.pgn.Game.from_board(game)}\n\n" for game in games))
    return path


@pytest.fixture(scope="session")
def long_pgn(pgn: Path) -> Path:
    """200 times the games: many more chunks than are in flight at once."""
    path = pgn.with_name("long.pgn")
    path.write_text(pgn.read_text() * 200)
    return path
