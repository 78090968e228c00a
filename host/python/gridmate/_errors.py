"""Exceptions and warnings. The extension module raises them, so this must not import it."""

import inspect
import re
import warnings


class Error(Exception):
    """The job cannot be done. The message names the cause."""


class BadArgument(Error, ValueError):
    """A position, a move or an option cannot be used."""


class CheckFailed(Error):
    """`verify` has found a difference, or `strict` a bad record."""


class DataWarning(UserWarning):
    """A record was bad or repaired, a file was skipped, or a GPU has dropped out."""


def warn(message: str) -> None:
    """Issues a DataWarning for the nearest line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


_PACKAGES = {
    "libarchive": "libarchive-dev",
    "libbz2": "libbz2-dev",
    "libfathom": "libfathom-dev",
    "libfmt": "libfmt-dev",
    "libhwy": "libhwy-dev",
    "liblzma": "liblzma-dev",
    "libsimdjson": "libsimdjson-dev",
    "libtbb": "libtbb-dev",
    "libutf8proc": "libutf8proc-dev",
    "libz": "zlib1g-dev",
    "libzstd": "libzstd-dev",
}


def explain_failed_import(error: ImportError) -> ImportError:
    """Adds what to install, if the loader has missed a library."""
    missing = re.match(r"(lib[\w+-]+)\.so\S*: cannot open", str(error))
    if missing is None:
        return error
    package = _PACKAGES.get(missing[1])
    remedy = f"run `sudo apt-get install {package}`" if package else f"install {missing[1]}"
    return ImportError(
        f"gridmate needs a system library: {error}. On Debian and Ubuntu, {remedy}. If this wheel "
        "was built on another system, install gridmate from its source instead."
    )
