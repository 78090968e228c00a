from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chess
import pytest
from support import KIWIPETE, random_game, rows_of

import gridmate

KINDS = ["pawns", "knights", "bishops", "rooks", "queens", "king"]
PIECES = [(color, piece) for color in (chess.WHITE, chess.BLACK) for piece in chess.PIECE_TYPES]
BITBOARDS = [f"{color}_{kind}" for color in ("white", "black") for kind in KINDS]


def perft(board: chess.Board, depth: int) -> int:
    if depth == 0:
        return 1
    nodes = 0
    for move in board.legal_moves:
        board.push(move)
        nodes += perft(board, depth - 1)
        board.pop()
    return nodes


def outcome(board: chess.Board) -> str:
    checks = {
        "checkmate": board.is_checkmate,
        "stalemate": board.is_stalemate,
        "insufficient_material": board.is_insufficient_material,
        "seventyfive_moves": board.is_seventyfive_moves,
        "fivefold_repetition": board.is_fivefold_repetition,
    }
    return next((name for name, holds in checks.items() if holds()), "ongoing")


def labels(board: chess.Board) -> dict[str, Any]:
    return {
        "fen": board.fen(),
        "legal_moves": board.legal_moves.count(),
        "moves": " ".join(sorted(move.uci() for move in board.legal_moves)),
        "in_check": board.is_check(),
        "outcome": outcome(board),
        "threefold": board.is_repetition(3),
        "fifty_moves": board.is_fifty_moves(),
    } | {
        name: board.pieces_mask(piece, color)
        for name, (color, piece) in zip(BITBOARDS, PIECES, strict=True)
    }


def plies(game: chess.Board) -> Iterator[tuple[chess.Board, chess.Move | None]]:
    board = game.root()
    for move in game.move_stack:
        yield board, move
        board.push(move)
    yield board, None


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_last_positions(games: list[chess.Board], pgn: Path, backend: Any) -> None:
    expected = [labels(game) | {"plies": len(game.move_stack)} for game in games]
    assert {"checkmate", "ongoing"} <= {row["outcome"] for row in expected}
    assert rows_of(gridmate.label(pgn, columns=expected[0], backend=backend)) == expected


def test_every_ply(games: list[chess.Board], pgn: Path) -> None:
    expected = [
        labels(board) | {"san": None if move is None else board.san(move)}
        for game in games
        for board, move in plies(game)
    ]
    assert rows_of(gridmate.label(pgn, per_ply=True, columns=expected[0])) == expected


def test_fens(games: list[chess.Board]) -> None:
    fens = [game.fen() for game in games]
    expected = [labels(chess.Board(fen)) for fen in fens]
    assert rows_of(gridmate.label(fens, columns=expected[0])) == expected


@pytest.mark.parametrize("chess960", [False, True])
def test_moves_and_counts(chess960: bool) -> None:
    boards = [random_game(seed, chess960) for seed in range(20)]
    boards.append(chess.Board(KIWIPETE, chess960=chess960))
    fens = [board.fen() for board in boards]
    assert gridmate.perft(fens, 2, chess960=chess960) == [perft(board, 2) for board in boards]
    for board, fen in zip(boards, fens, strict=True):
        expected = {}
        for move in board.legal_moves:
            board.push(move)
            expected[move.uci()] = perft(board, 1)
            board.pop()
        assert gridmate.divide(fen, 2, chess960=chess960) == expected
        assert gridmate.legal_moves(fen, chess960=chess960) == sorted(expected)


def test_planes(games: list[chess.Board], pgn: Path, tmp_path: Path) -> None:
    bad = tmp_path / "bad.pgn"
    bad.write_text("1. e5 *\n")
    batches = gridmate.batches([bad, pgn], columns="uci")
    with pytest.warns(gridmate.DataWarning, match="illegal_move"):
        found = [pair for b in batches for pair in zip(b["planes"], b["uci"], strict=True)]
    played = ((board, move) for game in games for board, move in plies(game) if move is not None)
    for (planes, uci), (board, move) in zip(found, played, strict=True):
        assert uci == move.uci()
        assert set(zip(*planes.nonzero(), strict=True)) == {
            (PIECES.index((piece.color, piece.piece_type)), square // 8, square % 8)
            for square, piece in board.piece_map().items()
        }
