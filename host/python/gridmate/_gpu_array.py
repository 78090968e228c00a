from typing import Any

import numpy
from numpy.typing import NDArray

from . import _native

# DLPack's numbers.
_CUDA = 2
_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}


class GpuArray:
    """An array on a GPU, which torch.from_dlpack() and its kin take without a copy."""

    def __init__(
        self, data: _native.GpuBytes, shape: tuple[int, ...], dtype: type[numpy.generic], gpu: int
    ) -> None:
        self.shape = shape
        self.dtype = numpy.dtype(dtype)
        self._data = data
        self._gpu = gpu

    def __len__(self) -> int:
        return self.shape[0]

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, self._gpu

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: object = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """No stream has to wait, since the array is complete."""
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("this array is shared where it lies: numpy() copies it to the host")
        return self._data.capsule(
            list(self.shape), _CODES[self.dtype.kind], 8 * self.dtype.itemsize
        )

    def numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        return numpy.frombuffer(self._data.read(), self.dtype).reshape(self.shape)
