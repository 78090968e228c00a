"""From keyword arguments to a job's table of options, which checks what they mean."""

import operator
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, SupportsIndex, TypedDict, TypeVar

from ._errors import BadArgument

Keywords = Mapping[str, tuple[str, str]]
_Function = TypeVar("_Function", bound=Callable[..., object])

_MOST_THREADS = 1024


class RunOptions(TypedDict, total=False):
    """The keywords of every job that say where and how it runs."""

    backend: Literal["auto", "cuda", "cpu", "reference"]
    devices: int | Iterable[int] | None
    threads: int | None
    memory: int | str | None
    chess960: bool
    verify: bool | float | str | None


def whole(name: str, value: object, bits: int = 31) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    number = operator.index(value)
    if not 0 <= number < 2**bits:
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


def _in_the_commands_form(name: str, value: Any) -> Any:
    """For the values that Python has ways of its own to say."""
    if name == "verify" and (value is True or not value):
        return "all" if value else 0
    if name == "threads":
        return min(whole(name, value), _MOST_THREADS)
    if name == "split" and isinstance(value, Mapping):
        return ",".join(f"{part}={share}" for part, share in value.items())
    if name == "moves":
        return " ".join(words(name, value, None))
    if name == "devices":
        listed = value if isinstance(value, Iterable) else [value]
        if numbers := [str(whole("each of devices", device)) for device in listed]:
            return ",".join(numbers)
        raise BadArgument('devices is empty: for no GPU, use backend="cpu"')
    return value


def _values(name: str, kind: str, value: Any) -> list[bytes | int]:
    if kind == "switch":
        return [b"true" if value else b"false"]
    if name == "seed":
        return [str(operator.index(value)).encode()]
    if kind == "number":
        return [whole(name, value)]
    if kind == "path":
        return [os.fsencode(os.path.abspath(value))]
    if kind != "list":
        return [text(name, value if kind == "choice" else str(value)).encode()]
    items = words(name, value, ",")
    if name == "columns" and not items:
        raise BadArgument("columns is empty: leave it out for the usual ones")
    return [item.encode() for item in items]


def settings(keywords: Keywords, given: Mapping[str, Any]) -> list[tuple[str, bytes | int]]:
    """None leaves an option at its default."""
    if unknown := given.keys() - keywords.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return [
        (name, each)
        for name, value in given.items()
        if value is not None
        for each in _values(name, keywords[name][0], _in_the_commands_form(name, value))
    ]


def documented(keywords: Keywords) -> Callable[[_Function], _Function]:
    """Adds the help of each keyword to a function's docstring."""

    def add_help(function: _Function) -> _Function:
        lines = "".join(f"    {name}: {help}\n" for name, (_, help) in keywords.items())
        function.__doc__ = (
            f"{function.__doc__}\n    The keywords are the command's flags:\n\n{lines}"
        )
        return function

    return add_help
