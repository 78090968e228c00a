"""From keyword arguments to the extension module's options, which checks what they mean."""

import operator
from collections.abc import Callable, Iterable
from typing import Literal, SupportsIndex, TypedDict, TypeVar

from . import _native
from ._errors import BadArgument, Error

_T = TypeVar("_T")


class RunOptions(TypedDict, total=False):
    """The keywords of label(), perft() and divide() that say where and how a job runs."""

    backend: Literal["auto", "cuda", "cpu", "reference"]
    devices: int | Iterable[int] | None
    threads: int | None
    memory: int | str | None
    chess960: bool
    verify: bool | float | str | None


def whole(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    number = operator.index(value)
    if not 0 <= number < 2**31:
        raise BadArgument(f"{name} cannot be {number}")
    return number


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    return value if value.isascii() else value.encode(errors="replace").decode()


def words(name: str, value: str | Iterable[str], separator: str | None) -> list[str]:
    """A list of words, or one text of them as the command takes it."""
    if isinstance(value, str):
        value = [word.strip() for word in value.split(separator)]
    return [text(f"each of {name}", word) for word in value]


def _as_flag(name: str, parse: Callable[[str], _T], value: object) -> _T:
    try:
        return parse(str(value))
    except Error as error:
        raise BadArgument(f"{name}: {error}") from None


def run_options(given: RunOptions) -> _native.RunOptions:
    if unknown := given.keys() - RunOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    options = _native.RunOptions()
    options.backend = text("backend", given.get("backend", "auto"))
    options.chess960 = bool(given.get("chess960"))
    if (devices := given.get("devices")) is not None:
        listed = devices if isinstance(devices, Iterable) else [devices]
        options.devices = [whole("each of devices", device) for device in listed]
        if not options.devices:
            raise BadArgument('devices is empty: for no GPU, use backend="cpu"')
    if (threads := given.get("threads")) is not None:
        options.threads = whole("threads", threads)
    if (memory := given.get("memory")) is not None:
        options.memory = _as_flag("memory", _native.parse_memory, memory)
    if verify := given.get("verify"):
        options.verify = _as_flag("verify", _native.parse_share, 1 if verify is True else verify)
    return options
