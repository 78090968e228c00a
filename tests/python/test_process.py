"""How the module behaves in its process: signals, threads, memory and exit."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow
import pytest
from support import KIWIPETE, command_rows, run_python

import gridmate
from gridmate._errors import explain_failed_import

# Each takes hours, so run_python() gives up unless it is stopped.
SEARCH = f"gridmate.label([{KIWIPETE!r}] * 10**6, mate=4)"
LONG_CALLS = [
    "gridmate.perft(depth=12, hash=False)",
    "gridmate.divide(depth=13, memory='64M')",
    f"list({SEARCH})",
    f"pyarrow.table({SEARCH})",
    f"list(batch for batch in pyarrow.RecordBatchReader.from_stream({SEARCH}))",
    "gridmate.label(f'/dev/fd/{os.pipe()[0]}')",
]


@pytest.mark.parametrize("call", LONG_CALLS)
def test_ctrl_c(call: str) -> None:
    """The thread that sends the signal can run only if the GIL is free."""
    code = f"""
        import os, signal, threading, time, pyarrow, gridmate
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pyarrow.table(gridmate.label([]))
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {call}
        except KeyboardInterrupt:
            print("stopped", gridmate.perft(depth=2))
        busy = True
        while busy:
            before = time.process_time()
            time.sleep(0.1)
            busy = time.process_time() - before > 0.005
    """
    assert run_python(code) == "stopped 400"


def test_ctrl_c_never_passes_for_the_end_of_the_rows() -> None:
    code = f"""
        import os, signal, threading, time, polars, gridmate
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            try:
                polars.DataFrame({SEARCH})
            except Exception as error:
                cause = error
                while True:
                    time.sleep(0.01)
        except KeyboardInterrupt:
            print(cause)
    """
    assert "interrupted by a signal" in run_python(code)


def test_ctrl_c_in_duckdb() -> None:
    """It reads on threads that see no signals, and looks for them between batches."""
    code = f"""
        import os, signal, threading, time, duckdb, gridmate
        signal.signal(signal.SIGINT, signal.default_int_handler)
        labels = {SEARCH}
        query = duckdb.sql("SELECT count(mate_in) FROM labels")
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            try:
                query.fetchall()
            except Exception as error:
                assert "interrupt" in str(error).lower(), error
                time.sleep(0.01)
        except KeyboardInterrupt:
            pass
        print(labels.summary)
    """
    assert run_python(code) == "None"


def test_exit_with_jobs_under_way(long_pgn: Path) -> None:
    code = f"""
        import sys, threading, time, gridmate
        paused = iter(gridmate.label(sys.argv[1], per_ply=True))
        next(paused)
        for work in (lambda: gridmate.perft(depth=12, hash=False), lambda: list({SEARCH})):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.5)
        print("done")
    """
    assert run_python(code, long_pgn) == "done"


def test_memory_does_not_grow_behind_a_slow_reader(long_pgn: Path) -> None:
    code = """
        import sys, time, gridmate
        labels = gridmate.label([sys.argv[1]] * 2, per_ply=True, threads=2, backend="cpu")
        for number, batch in enumerate(labels):
            time.sleep(1 if number == 0 else 0)
        status = open("/proc/self/status").read().split()
        print(labels.summary.rows, status[status.index("VmHWM:") + 1])
    """
    rows, peak_kib = map(int, run_python(code, long_pgn).split())
    assert peak_kib * 1024 < 50 * rows  # less than their FENs alone


def test_threads(pgn: Path) -> None:
    labels = gridmate.label(pgn, per_ply=True)
    with ThreadPoolExecutor(4) as pool:
        tables = pool.map(pyarrow.table, [labels] * 4)
        assert list(pool.map(gridmate.perft, [KIWIPETE] * 4, range(4))) == [1, 48, 2039, 97_862]
    alone = pyarrow.table(labels)
    assert alone.num_rows > 60
    assert list(tables) == [alone] * 4


def test_a_forked_child_can_work(pgn: Path) -> None:
    code = """
        import multiprocessing, sys, warnings, gridmate
        warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads
        labels = gridmate.label(sys.argv[1])
        def work(depth):
            return sum(map(len, labels)), gridmate.perft(depth=depth, backend="cpu")
        work(5)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(work, [4, 5]))
    """
    assert run_python(code, pgn) == "[(60, 197281), (60, 4865609)]"


def test_a_forked_child_leaves_its_parents_reading_alone(long_pgn: Path) -> None:
    code = """
        import os, sys, warnings, gridmate
        warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads
        readings = [iter(gridmate.label(sys.argv[1])), iter(gridmate.batches(sys.argv[1]))]
        list(map(next, readings))
        if os.fork() == 0:
            for reading in (*readings, gridmate.batches):
                try:
                    reading(sys.argv[1]) if callable(reading) else next(reading)
                except gridmate.Error as error:
                    print("forked" in str(error))
            print(len(gridmate.Boards(700).planes()))
            sys.exit()
        print(os.wait()[1], len(next(readings[1])["planes"]))
    """
    assert run_python(code, long_pgn).split() == ["True", "True", "True", "700", "0", "4096"]


def test_no_other_package_is_needed() -> None:
    code = """
        import sys
        sys.modules.update(pyarrow=None, numpy=None, typing_extensions=None)
        import gridmate
        (batch,) = gridmate.label([gridmate.START], columns="legal_moves")
        print(batch.to_pydict())
    """
    assert run_python(code) == "{'legal_moves': [20]}"


def test_pandas_without_pyarrow() -> None:
    code = """
        import sys
        sys.modules["pyarrow"] = None
        import gridmate, pandas
        print(gridmate.perft(pandas.Series([gridmate.START]), 1))
    """
    assert run_python(code) == "[20]"


def test_a_missing_library_names_its_package() -> None:
    error = ImportError("libtbb.so.12: cannot open shared object file: No such file or directory")
    assert "apt-get install libtbb-dev" in str(explain_failed_import(error))


def test_devices_are_the_commands() -> None:
    assert gridmate.devices()[-1].backend == "cpu"
    assert [vars(device) for device in gridmate.devices()] == command_rows("devices")


def test_gpus(pgn: Path) -> None:
    gpus = len(gridmate.devices()) - 1
    if gpus == 0:
        assert not os.environ.get("GRIDMATE_REQUIRE_GPU")
        with pytest.raises(gridmate.Error, match="no usable GPU"):
            gridmate.label(pgn, backend="cuda")
        return
    assert gridmate.perft([gridmate.START, KIWIPETE], 3, backend="cuda") == [8902, 97_862]
    labels = gridmate.label(pgn, per_ply=True, backend="cuda")
    assert pyarrow.table(labels) == pyarrow.table(gridmate.label(pgn, per_ply=True, backend="cpu"))
    assert labels.summary is not None and labels.summary.rows > 60
    assert labels.summary.backend.startswith(f"{gpus} x cuda" if gpus > 1 else "cuda")


def test_busy_gpus_are_left_out(monkeypatch: pytest.MonkeyPatch) -> None:
    gpus = gridmate.devices()[:-1]
    if not gpus or "simulated" not in gpus[0].name:
        pytest.skip("only a simulated GPU can be made busy")
    monkeypatch.setenv("PTXSIM_BUSY", "1")
    code = """
import warnings
import pyarrow
import gridmate
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    assert gridmate.perft(depth=3, devices=[0]) == 8902
    labels = gridmate.label(["r6k/6pp/8/6N1/2Q5/8/8/6K1 w - -"], mate=4, devices=[0])
    assert pyarrow.table(labels)["mate_in"].to_pylist() == [4]
assert labels.summary.backend.startswith("cpu")
assert [w.category for w in caught] == [gridmate.DataWarning] * 2
assert all("it is busy" in str(w.message) for w in caught)
"""
    run_python(code)
