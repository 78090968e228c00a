from collections.abc import Callable, Iterable
from typing import Any, NoReturn, type_check_only

from typing_extensions import disjoint_base

@type_check_only
class _NanobindType(type): ...

START: str
VERSION: str

@disjoint_base
class RunOptions(metaclass=_NanobindType):
    backend: str
    devices: list[int]
    threads: int
    memory: int
    chess960: bool
    verify: float

@disjoint_base
class LabelRequest(metaclass=_NanobindType):
    columns: list[str]
    tags: list[str]
    fen_column: str
    per_ply: bool
    unique: bool
    winnability: str
    budget: int | None
    mate: int
    syzygy: str | None
    strict: bool
    run: RunOptions

@disjoint_base
class Fens(metaclass=_NanobindType):
    def __init__(self, *args: NoReturn, **kwargs: NoReturn) -> None: ...

@disjoint_base
class Batch(metaclass=_NanobindType):
    def __init__(self, *args: NoReturn, **kwargs: NoReturn) -> None: ...
    def __len__(self) -> int: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...
    def to_pydict(self) -> dict[str, list[Any]]: ...

@disjoint_base
class Reader(metaclass=_NanobindType):
    def __init__(self, *args: NoReturn, **kwargs: NoReturn) -> None: ...
    def next(self) -> Batch | None: ...

@disjoint_base
class Job(metaclass=_NanobindType):
    def __init__(self, *args: NoReturn, **kwargs: NoReturn) -> None: ...
    def columns(self) -> list[str]: ...
    def summary(self) -> tuple[int, int, int, int, str] | None: ...
    def reader(self) -> Reader: ...
    def arrow_schema(self) -> object: ...
    def arrow_stream(self) -> object: ...

# nanobind's functions are callable objects, and these take no keywords.
parse_memory: Callable[[str], int]
parse_share: Callable[[str], float]
perft: Callable[[Fens, int, list[str], bool, RunOptions], list[int]]
divide: Callable[[str, int, list[str], bool, RunOptions], dict[str, int]]
legal_moves: Callable[[str, bool], list[str]]
fens_from_items: Callable[[Iterable[object]], Fens]
fens_from_arrow: Callable[[object], Fens]
label_files: Callable[[list[bytes], LabelRequest], Job]
label_fens: Callable[[Fens, LabelRequest], Job]
devices: Callable[[], tuple[list[tuple[int, str, int, int, int, str, str]], str]]
