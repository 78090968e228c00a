from dataclasses import dataclass
from typing import Literal

from . import _native


@dataclass(frozen=True)
class Device:
    """A row of `gridmate devices`. The CPU has only a backend and a name."""

    backend: Literal["cuda", "cpu"]
    name: str
    device: int | None = None
    memory_mib: int | None = None
    multiprocessors: int | None = None
    compute_capability: str | None = None
    pci_address: str | None = None
    uuid: str | None = None


def devices() -> list[Device]:
    """The GPUs that the driver lists, if any, and then the CPU."""
    gpus, cpu = _native.devices()
    found = [
        Device("cuda", name, index, memory >> 20, processors, f"{capability / 10:.1f}", *ids)
        for index, name, memory, processors, capability, *ids in gpus
    ]
    return [*found, Device("cpu", cpu)]
