"""Tells files from FENs and games, and takes columns and tables from other libraries."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

from . import _native

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class ArrowArray(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = None) -> tuple[object, object]: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Source: TypeAlias = Path | Iterable[object] | ArrowArray | ArrowStream

# Eight ranks, or any board with a side to move. A path may have as many slashes as a FEN.
_FEN = re.compile(rb"(?:[1-8pnbrqk]{1,8}/){7}[1-8pnbrqk]|/\w+\s+[wb](?:\s|\Z)", re.IGNORECASE)
_GAME = re.compile(rb'\A\s*(?:\[\w+ "|(?:\d+\.+ ?)?[NBRQK]?[a-h][1-8](?:[a-h][1-8])?(?:\s|\Z))')
_PATH = re.compile(rb"\A(?:/\w|\.\.?/|~/)|\.[A-Za-z][A-Za-z0-9]{0,7}\Z")


def _is_arrow(source: object) -> bool:
    return hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__")


def _encoded(text: Path) -> bytes:
    try:
        return os.fsencode(text)
    except UnicodeEncodeError:
        return str(text).encode(errors="replace")


def _is_record(item: object) -> bool:
    """Whether an item can belong only to a column of FENs or games."""
    if isinstance(item, str | bytes):
        text = _encoded(item)
        return bool(_FEN.search(text) or _GAME.search(text)) and not os.path.lexists(text)
    return not isinstance(item, os.PathLike)


def _are_paths(items: list[Any]) -> bool:
    """Junk alone is a column of bad FENs, but a mistyped file name is a missing file."""
    if any(isinstance(item, os.PathLike) for item in items[:1]):
        return True
    if not items or any(map(_is_record, items)):
        return False
    names = [_encoded(item) for item in items]
    return all(map(_PATH.search, names)) or any(map(os.path.lexists, names))


def _checked(path: Path) -> bytes:
    """Raises the OSError that open() would."""
    name = os.fsencode(path)
    if name != b"-":
        os.stat(path)
        if not os.access(path, os.R_OK):
            open(path, "rb").close()
    return name


def _from_pandas(column: Any) -> _native.Fens:
    try:
        return _native.fens_from_arrow(column)
    except Exception:  # pyarrow is missing, or the values are of mixed types
        return _native.fens_from_items(column.tolist())


def fens_of(column: Any) -> _native.Fens:
    from_pandas = type(column).__module__.startswith("pandas")
    if from_pandas and column.ndim == 1:
        return _from_pandas(column)
    if _is_arrow(column):
        return _native.fens_from_arrow(column)
    if hasattr(column, "read"):
        raise TypeError("give the path of a file, not the open file")
    if isinstance(column, Mapping | bytes) or getattr(column, "ndim", 1) != 1:
        raise TypeError(f"expected a table or one column, not this {type(column).__name__}")
    if not isinstance(column, Iterable):
        raise TypeError(f"expected FENs or games as text, not {type(column).__name__}")
    return _native.fens_from_items(column)


def resolve(source: Source) -> list[bytes] | _native.Fens:
    """The paths that a source names, or the records that it holds."""
    if isinstance(source, str | bytes | os.PathLike):
        return fens_of([source]) if _is_record(source) else [_checked(source)]
    is_column = _is_arrow(source) or isinstance(source, Mapping) or hasattr(source, "read")
    if is_column or getattr(source, "ndim", 1) != 1 or not isinstance(source, Iterable):
        return fens_of(source)
    items: list[Any] = source if isinstance(source, list) else list(source)
    return [_checked(path) for path in items] if _are_paths(items) else fens_of(items)
