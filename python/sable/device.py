"""The devices that Sable computes on."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar, TypeAlias

from . import _ffi
from ._ffi import OUT, CData, CFunction, c_text, ffi, lib, text
from .errors import ArgumentError, DeviceError


class Device:
    """A CPU or GPU: "auto" (the first CUDA GPU, or else the CPU), "cpu", "cuda[:N]", "opencl[:N]".

    There is one object for each device, with one stream of work. Threads may share it, and take
    turns. Wherever a device is asked for, its name will do.

    A child of `fork` may go on with the CPU, but with no other device that its parent has opened.
    """

    _known: ClassVar[dict[CData, Device]] = {}

    _handle: CData
    _stream_handle: CData
    _lock: threading.RLock
    _in_call: bool
    _lost_in_fork = False
    _garbage: deque[tuple[CFunction, CData, object]]

    def __new__(cls, name: DeviceLike = "auto") -> Device:
        if isinstance(name, Device):
            return name
        found = ffi.new("sable_device **")
        _ffi.call(lib.sable_device_find, found, c_text(name))
        if found[0] in cls._known:
            return cls._known[found[0]]
        self = super().__new__(cls)
        self._handle = found[0]
        self._stream_handle = _ffi.create(lib.sable_stream_create, self._handle, OUT)
        self._lock = threading.RLock()
        self._in_call = False
        self._garbage = deque()
        return cls._known.setdefault(self._handle, self)

    def __reduce__(self) -> tuple[type[Device], tuple[str]]:
        return Device, (self.name,)

    def __repr__(self) -> str:
        return f"Device({self.name!r})"

    @property
    def name(self) -> str:
        return text(lib.sable_device_name(self._handle))

    @property
    def model(self) -> str:
        return text(lib.sable_device_model(self._handle))

    @property
    def is_gpu(self) -> bool:
        return bool(lib.sable_device_is_gpu(self._handle))

    def wait(self) -> None:
        """Waits for the queued work. Decrypting and saving do so by themselves."""
        self._call(lib.sable_stream_wait)

    # The rest is for the package's own modules.

    @contextmanager
    def _hold(self) -> Iterator[None]:
        """Keeps other threads off the device over several calls. It may be nested."""
        try:
            with self._lock:
                yield
        finally:
            self._collect()

    @contextmanager
    def _stream(self) -> Iterator[CData]:
        """The stream, for one call that does not take it first. `_call` refuses meanwhile."""
        if self._lost_in_fork:
            raise DeviceError(
                f"{self.name} was opened before this process was forked, and stays the parent's; "
                'start processes with multiprocessing\'s "spawn", or use the device "cpu"'
            )
        with self._hold():
            if self._in_call:
                raise ArgumentError(f"a callback cannot use {self.name}, whose work called it")
            try:
                self._in_call = True
                yield self._stream_handle
            finally:
                self._in_call = False

    def _call(self, function: CFunction, *arguments: object) -> None:
        """`_ffi.call`, with the stream before the arguments."""
        with self._stream() as stream:
            _ffi.call(function, stream, *arguments)

    def _create(self, function: CFunction, *arguments: object, borrows: object = None) -> CData:
        """`_ffi.create`, with the stream before the arguments."""
        with self._stream() as stream:
            return _ffi.create(function, stream, *arguments, borrows=borrows, dispose=self._dispose)

    def _dispose(self, free: CFunction, pointer: CData, borrowed: object) -> None:
        """Freeing uses the stream, but a finalizer may run anywhere and so must never wait."""
        self._garbage.append((free, pointer, borrowed))
        self._collect()

    def _collect(self) -> None:
        while self._garbage and self._lock.acquire(blocking=False):
            try:
                if self._in_call or self._lost_in_fork:
                    return
                free, pointer, _borrowed = self._garbage.popleft()
                free(pointer)
            except IndexError:  # another finalizer came first
                return
            finally:
                self._lock.release()


DeviceLike: TypeAlias = Device | str

_OMP_PAUSE_SOFT = 1
_forking = threading.local()


def _before_fork() -> None:
    """Lets calls finish, and ends this thread's OpenMP workers, for which a child would wait."""
    _forking.held = []
    for device in list(Device._known.values()):
        device._lock.acquire()
        _forking.held.append(device)
    lib.omp_pause_resource_all(_OMP_PAUSE_SOFT)


def _after_fork() -> None:
    for device in _forking.held:
        device._lock.release()


def _after_fork_in_child() -> None:
    for device in _forking.held:
        device._lost_in_fork = lib.sable_device_kind_of(device._handle) != lib.SABLE_DEVICE_CPU
    _after_fork()


os.register_at_fork(
    before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child
)


def devices() -> list[Device]:
    """Every usable device: the CPU, then CUDA's, then OpenCL's."""
    found = ffi.new("sable_device **")
    names = []
    for index in range(lib.sable_device_count()):
        _ffi.call(lib.sable_device_at, found, index)
        names.append(text(lib.sable_device_name(found[0])))
    return [Device(name) for name in names]
