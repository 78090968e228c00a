import copy
import ctypes
import runpy
from typing import Any

import chess
import numpy
import pyarrow
import pytest
from support import KIWIPETE, ROOT, STALE_CASTLING, run_python

import gridmate

GPUS = len(gridmate.devices()) - 1
needs_a_gpu = pytest.mark.skipif(GPUS == 0, reason="there is no GPU")
on_each_device = pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=needs_a_gpu, id="gpu")]
)

# The runtime that gridmate uses, where that is shared and preloaded, as under a simulator.
CUDA = ctypes.CDLL(None)
needs_the_runtime = pytest.mark.skipif(
    GPUS == 0 or not hasattr(CUDA, "cudaStreamCreateWithFlags"), reason="CUDA cannot be called"
)


def on_host(array: Any) -> Any:
    return array.numpy() if isinstance(array, gridmate.GpuArray) else array


class Foreign:
    """Another library's array, of which only DLPack is known."""

    def __init__(self, array: Any) -> None:
        self.array = array
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, **wishes: Any) -> Any:
        self.stream = wishes.get("stream")
        return self.array.__dlpack__(**wishes)


@on_each_device
@pytest.mark.parametrize("kind", ["pieces", "lc0", "alphazero"])
def test_boards_show_what_batches_do(device: str, kind: Any) -> None:
    path = ROOT / "tests/data/encodings.pgn"
    (rows,) = gridmate.batches(path, planes=kind, move_space="alphazero", columns="index,ply,fen")
    starts = [fen for fen, ply in zip(rows["fen"], rows["ply"], strict=True) if ply == 0]
    boards = gridmate.Boards(starts, device=device, move_space="alphazero")
    for ply in range(rows["ply"].max() + 1):
        now = rows["ply"] == ply
        playing = rows["index"][now] - 1
        assert (on_host(boards.planes(kind))[playing] == rows["planes"][now]).all()
        assert (on_host(boards.legal_mask())[playing] == rows["legal_mask"][now]).all()
        moves = numpy.full(len(boards), -1)
        moves[playing] = rows["move_index"][now]
        boards.step(moves)


@pytest.mark.parametrize("space", ["lc0", "searchless", "alphazero"])
def test_chess960_games_are_those_of_python_chess(space: Any) -> None:
    twins = [chess.Board.from_chess960_pos(number) for number in range(0, 960, 60)]
    for twin in twins:
        twin.set_piece_map({s: p for s, p in twin.piece_map().items() if p.symbol() in "KRPkrp"})
    boards = gridmate.Boards([twin.fen() for twin in twins], chess960=True, move_space=space)
    castlings = 0
    for seed in range(40):
        assert boards.legal_mask().sum(axis=1).tolist() == [t.legal_moves.count() for t in twins]
        moves = boards.random_moves(seed)
        for twin, uci in zip(twins, boards.uci(moves), strict=True):
            if uci:
                castlings += twin.is_castling(chess.Move.from_uci(uci))
                twin.push_uci(uci)
        boards.step(moves)
        assert boards.fens() == [twin.shredder_fen() for twin in twins]
    assert castlings > 3


@on_each_device
def test_any_array_of_integers_is_taken(device: str) -> None:
    boards = gridmate.Boards(pyarrow.array([gridmate.START] * 2), device=device)
    moves = numpy.array([322, -1])
    backwards = numpy.array([-1, 0, 322], numpy.int16)[::-2]
    own = boards.move_index(["e2e4", ""])
    for given in ([322, -1], moves.astype(">i4"), backwards, Foreign(moves), own, Foreign(own)):
        twin = copy.copy(boards)
        twin.step(given)
        assert [fen.split()[1] for fen in twin.fens()] == ["b", "w"]
    assert boards.fens() == [gridmate.START] * 2 and len(boards.take([])) == 0


@on_each_device
def test_what_cannot_be_used_is_named(device: str) -> None:
    boards = gridmate.Boards([KIWIPETE], device=device)
    with pytest.raises(gridmate.BadArgument, match="move_index must have one dimension, not 2"):
        boards.step([[0]])
    with pytest.raises(gridmate.BadArgument, match="mask must have one dimension, not 2"):
        boards.reset(boards.legal_mask())
    with pytest.raises(gridmate.BadArgument, match="integers, not bool"):
        boards.take([True])
    with pytest.raises(TypeError, match="array of numbers"):
        boards.step(["e2e4"])
    with pytest.raises(gridmate.BadArgument, match="no legal move on board 0"):
        boards.step([322])
        on_host(boards.take([0]).ended())
    assert boards.fens() == [KIWIPETE]
    with pytest.raises(gridmate.BadArgument, match="device must be"):
        gridmate.Boards(1, device="gpu")
    with pytest.warns(gridmate.DataWarning, match="stale_castling"):
        gridmate.Boards(STALE_CASTLING, device=device)


def test_arrays_outlive_later_calls_and_their_boards() -> None:
    boards = gridmate.Boards(300, threads=2)
    first = boards.planes("lc0")
    expected = first.copy()
    for seed in range(3):
        boards.step(boards.random_moves(seed))
        assert (boards.planes("lc0") != expected).any()
    del boards
    assert (first == expected).all()


def address_in(capsule: object) -> ctypes.c_void_p:
    """That of the data, with which a DLTensor starts."""
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    tensor = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
    return ctypes.c_void_p(ctypes.c_void_p.from_address(tensor).value)


@needs_the_runtime
def test_a_gpu_array_waits_for_its_consumer_and_that_for_it() -> None:
    non_blocking, to_host = 1, 2
    expected = gridmate.Boards(8).planes("lc0")
    stream, pinned, size = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_size_t(expected.size)
    assert CUDA.cudaStreamCreateWithFlags(ctypes.byref(stream), non_blocking) == 0
    assert CUDA.cudaMallocHost(ctypes.byref(pinned), size) == 0
    boards = gridmate.Boards(8, device="cuda")
    for dropped_early in (False, True):
        ctypes.memset(pinned, 9, size.value)
        capsule = boards.planes("lc0").__dlpack__(stream=stream.value)
        assert CUDA.cudaMemcpyAsync(pinned, address_in(capsule), size, to_host, stream) == 0
        if dropped_early:
            del capsule
            boards.fens()
        assert CUDA.cudaStreamSynchronize(stream) == 0
        assert ctypes.string_at(pinned, size.value) == expected.tobytes()
    assert CUDA.cudaFreeHost(pinned) == 0


@needs_a_gpu
def test_a_gpu_keeps_to_dlpack() -> None:
    boards = gridmate.Boards(2, device="cuda")
    moves = Foreign(boards.random_moves(0))
    boards.step(moves)
    assert moves.stream == 1
    assert numpy.from_dlpack(boards.ended(), device="cpu").tolist() == [False, False]
    for wish in ({"stream": -2}, {"copy": True}, {"dl_device": (2, 99)}):
        with pytest.raises(BufferError):
            boards.ended().__dlpack__(**wish)


@needs_the_runtime
@pytest.mark.skipif(GPUS < 2, reason="there is no second GPU")
def test_the_current_gpu_is_taken_and_kept() -> None:
    code = """
        import ctypes, gridmate
        cuda, current = ctypes.CDLL(None), ctypes.c_int()
        cuda.cudaSetDevice(1)
        here, there = gridmate.Boards(2, device="cuda"), gridmate.Boards(2, device="cuda:0")
        there.step(there.random_moves(0))
        print(here.device, there.device, len(there.fens()))
        print(next(iter(gridmate.batches("1. e4 *", device="cuda")))["planes"].__dlpack_device__())
        try:
            here.step(there.random_moves(0))
        except gridmate.BadArgument as error:
            print(error)
        del there
        cuda.cudaGetDevice(ctypes.byref(current))
        print(current.value)
    """
    assert run_python(code).splitlines() == [
        "cuda:1 cuda:0 2",
        "(2, 1)",
        "move_index is on cuda:0, but the boards are on cuda:1",
        "1",
    ]


@needs_a_gpu
def test_a_child_gets_a_gpu_unless_its_parent_has_one() -> None:
    code = """
        import os, sys, warnings, gridmate
        warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads
        def in_a_child(work):
            if os.fork() == 0:
                try:
                    print(len(work()))
                except gridmate.Error as error:
                    print("spawn" in str(error))
                sys.exit()
            print(os.wait()[1], flush=True)
        list(gridmate.batches("1. e4 *")), gridmate.Boards(1).planes()
        in_a_child(lambda: gridmate.Boards(3, device="cuda").fens())
        boards = gridmate.Boards(3, device="cuda")
        in_a_child(boards.fens)
        in_a_child(lambda: list(gridmate.batches("1. e4 *", device="cuda")))
    """
    assert run_python(code).split() == ["3", "0", "True", "0", "True", "0"]


def test_the_example_plays() -> None:
    games = runpy.run_path(str(ROOT / "examples/self_play.py"))["play"](16, 400)
    assert games and {(name == "checkmate") == (result != 0) for name, result in games} == {True}
