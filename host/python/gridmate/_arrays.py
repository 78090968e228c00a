"""Arrays on their way in and out, by DLPack. NumPy is imported only when one is."""

from typing import Any

from . import _native
from ._errors import BadArgument

# DLPack's numbers of devices, and of streams.
_CPU, _CUDA, _PINNED, _MANAGED = 1, 2, 3, 13
_NO_STREAM, _LEGACY_STREAM = -1, 1


class GpuArray:
    """An array on a GPU, which torch.from_dlpack() and its kin take without a copy."""

    def __init__(self, array: _native.Array) -> None:
        import numpy

        self.shape = tuple(array.shape())
        self.dtype = numpy.dtype(array.dtype())
        self._array = array

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<gridmate.GpuArray: {self.dtype} {self.shape} on cuda:{self._array.gpu()}>"

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, self._array.gpu()

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """`stream` waits for the array, and the host does not. It must outlive the array."""
        if dl_device == (_CPU, 0) and copy is not False:
            return self.numpy().__dlpack__()
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("this array is shared where it lies, or copied to the host")
        if stream is None or stream == _NO_STREAM:
            stream = _LEGACY_STREAM  # it is made there, so nothing waits
        if not isinstance(stream, int) or stream < 0:
            raise BufferError(f"{stream!r} is no CUDA stream")
        return self._array.capsule(stream)

    def numpy(self) -> Any:
        """A copy on the host. It waits for the GPU."""
        import numpy

        copy = numpy.empty(self.shape, self.dtype)
        self._array.copy_to(copy)
        return copy


def given(array: _native.Array) -> Any:
    """A GpuArray, or on the host a NumPy array."""
    return GpuArray(array) if array.gpu() >= 0 else array.view()


def taken(name: str, array: Any) -> object:
    """A caller's array, in a form that the extension reads."""
    import numpy

    if isinstance(array, GpuArray):
        return array._array
    if hasattr(array, "__dlpack_device__") and not isinstance(array, numpy.ndarray):
        kind, _ = array.__dlpack_device__()
        if kind in (_CUDA, _MANAGED):
            return array.__dlpack__(stream=_LEGACY_STREAM)
        if kind not in (_CPU, _PINNED):
            raise BadArgument(f"{name} is neither on the host nor on a CUDA device")
        array = numpy.from_dlpack(array)
    values = numpy.asarray(array)
    if values.dtype.kind not in "biuf":
        what = values.dtype if values.ndim else type(array).__name__
        raise TypeError(f"{name} must be an array of numbers, not {what}")
    return numpy.require(values, values.dtype.newbyteorder("="), ["C", "A"])
