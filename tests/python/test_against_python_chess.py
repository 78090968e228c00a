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


def test_moves_and_patterns() -> None:
    games = [random_game(seed) for seed in range(20)]
    texts = [chess.Board().variation_san(game.move_stack) for game in games]
    played = [[(board.copy(stack=False), move) for board, move in plies(game)] for game in games]

    def letter(board: chess.Board, square: int) -> str | None:
        piece = board.piece_at(square)
        return piece.symbol().upper() if piece else None

    assert rows_of(gridmate.label(texts, columns=["uci_moves", "san_moves"])) == [
        {
            "uci_moves": " ".join(move.uci() for _, move in line if move),
            "san_moves": " ".join(board.san(move) for board, move in line if move),
        }
        for line in played
    ]
    pieces = gridmate.label(texts, per_ply=True, columns=["moved_piece", "captured_piece"])
    assert [tuple(row.values()) for row in rows_of(pieces) if row["moved_piece"]] == [
        (letter(b, move.from_square), "P" if b.is_en_passant(move) else letter(b, move.to_square))
        for line in played
        for b, move in line
        if move
    ]
    test = "bit_count(black_pawns & 0xffffffff) = 2 and has('8/8/8/8/8/8/8/R7')"
    holds = [
        [
            len(board.pieces(chess.PAWN, chess.BLACK) & 0xFFFFFFFF) == 2
            and board.piece_at(chess.A1) == chess.Piece.from_symbol("R")
            for board, _ in line
        ]
        for line in played
    ]
    expected = [(n, line.index(True)) for n, line in enumerate(holds, 1) if True in line]
    found = rows_of(gridmate.label(texts, reaches=test, columns=["index"]))
    assert [tuple(row.values()) for row in found] == expected != []
