"""Exact chess labels and perft counts in bulk, on the GPU or the CPU.

>>> import gridmate
>>> gridmate.perft(depth=5)
4865609
"""

from . import _errors

try:
    from . import _native
except ImportError as _error:
    raise _errors.explain_failed_import(_error) from None

from ._arrays import GpuArray
from ._batches import Batches, batches
from ._boards import OUTCOMES, Boards
from ._devices import Device, devices
from ._errors import BadArgument, CheckFailed, DataWarning, Error
from ._native import START, Batch
from ._options import RunOptions
from ._perft import divide, legal_moves, perft
from ._rows import Labels, Rows, Summary, label, perft_rows

__version__ = _native.VERSION

__all__ = [
    "OUTCOMES",
    "START",
    "BadArgument",
    "Batch",
    "Batches",
    "Boards",
    "CheckFailed",
    "DataWarning",
    "Device",
    "Error",
    "GpuArray",
    "Labels",
    "Rows",
    "RunOptions",
    "Summary",
    "batches",
    "devices",
    "divide",
    "label",
    "legal_moves",
    "perft",
    "perft_rows",
]
