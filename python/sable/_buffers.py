"""The memory of Python's objects, on the host or on a GPU, without a copy."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ._ffi import CData, call, ffi, lib, text
from .device import Device
from .errors import ArgumentError

# Any object with the buffer protocol or with __cuda_array_interface__.
BufferLike: TypeAlias = Any


@dataclass(frozen=True)
class Memory:
    buffer: CData  # a sable_buffer
    gpu: Device | None

    @property
    def size(self) -> int:
        return int(self.buffer.size)

    def part(self, offset: int, size: int) -> CData:
        address = ffi.cast("char *", self.buffer.address) + offset
        return ffi.new("sable_buffer *", (self.buffer.device, address, size))[0]


def _check(what: str, is_contiguous: bool, has_objects: bool, lacks_access: bool) -> None:
    if not is_contiguous:
        raise ArgumentError(f"{what} is not contiguous in C order; make a contiguous copy")
    if has_objects:
        raise ArgumentError(f"{what} holds Python objects, whose bytes are only addresses")
    if lacks_access:
        raise ArgumentError(f"{what} is read-only")


def host_bytes(what: str, data: BufferLike, writable: bool = False) -> CData:
    """A `char[]` that keeps the object alive, and from being resized or closed.

    A traceback would keep it so, unless a `with` block has released it.
    """
    try:
        view = memoryview(data)
    except TypeError:
        kind = type(data).__name__
        raise TypeError(f"{what} must be bytes, a NumPy array or the like, not {kind}") from None
    with view:
        has_objects = "O" in re.sub(":[^:]*:", "", view.format)  # names stand between colons
        _check(what, view.c_contiguous, has_objects, writable and view.readonly)
    # Before 3.12.7, Python crashes as it collects a cycle, such as a traceback's, in which a
    # memoryview is lent out. An array in between hides the view from the collector.
    return ffi.from_buffer(np.frombuffer(memoryview(data), np.uint8))


def _is_contiguous(shape: tuple[int, ...], strides: tuple[int, ...] | None, step: int) -> bool:
    if strides is None or 0 in shape:
        return True
    for length, stride in reversed(list(zip(shape, strides, strict=True))):
        if length > 1 and stride != step:
            return False
        step *= length
    return True


def _gpu_memory(what: str, interface: dict[str, Any], writable: bool) -> Memory:
    shape, dtype = interface["shape"], np.dtype(interface["typestr"])
    address, is_read_only = interface["data"]
    is_contiguous = _is_contiguous(shape, interface.get("strides"), dtype.itemsize)
    _check(what, is_contiguous, dtype.hasobject, writable and is_read_only)
    if interface.get("mask") is not None:
        raise ArgumentError(f"{what} has a mask, which a cipher cannot heed")
    buffer = ffi.new("sable_buffer *")
    size = math.prod(shape) * dtype.itemsize
    call(lib.sable_buffer_borrow_cuda, buffer, ffi.cast("void *", address or 0), size)
    gpu = Device(text(lib.sable_device_name(buffer.device))) if size else None
    return Memory(buffer[0], gpu)


@contextmanager
def memory_of(what: str, data: BufferLike, writable: bool = False) -> Iterator[Memory]:
    interface = getattr(data, "__cuda_array_interface__", None)
    if interface is not None:
        yield _gpu_memory(what, interface, writable)
        return
    with host_bytes(what, data, writable) as array:
        yield Memory(lib.sable_host_buffer(array, len(array)), None)
