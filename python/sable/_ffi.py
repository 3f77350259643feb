"""The C library, and the conventions by which the package calls it.

- `lib` and `ffi` know every header of include/sable. cffi releases the GIL during each call.
- `call` runs a function that returns a status. `create` runs one that makes a handle, with `OUT` in
  the handle's place. For those that take a stream, `Device` has `_call` and `_create`.
- A handle is freed when its last reference goes, and never sooner: there is no `close`, so no
  thread can free what another is using. A class keeps its handle in `_handle`.
- An object that C lets only one thread use needs a lock: its device's `_hold`, or one of its own.
- cffi checks the type of a handle, but no length: check those first. No pointer is `ffi.NULL`.
- Paths and text go through `c_path` and `c_text`, which refuse a NUL.
"""

import os
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from . import errors
from ._declarations import ffi as ffi

CData: TypeAlias = Any
CFunction: TypeAlias = Callable[..., Any]
StrPath: TypeAlias = str | os.PathLike[str]

PACKAGE = Path(__file__).parent


def _open_library() -> Any:
    try:
        return ffi.dlopen(str(PACKAGE / "lib" / "libsable.so.0"))
    except OSError as error:
        raise ImportError(
            f"{error}. Sable needs the libraries that it was built with; on Debian or Ubuntu: "
            "apt install libssl3 libgomp1 libcsv3 zlib1g libzstd1 libb2-1"
        ) from None


lib = _open_library()

_ERRORS: dict[int, type[errors.Error]] = {
    lib.SABLE_ERROR_ARGUMENT: errors.ArgumentError,
    lib.SABLE_ERROR_UNSUPPORTED: errors.UnsupportedError,
    lib.SABLE_ERROR_INSECURE: errors.InsecureError,
    lib.SABLE_ERROR_NO_DEVICE: errors.NoDeviceError,
    lib.SABLE_ERROR_DEVICE: errors.DeviceError,
    lib.SABLE_ERROR_MEMORY: errors.OutOfMemoryError,
    lib.SABLE_ERROR_SYSTEM: errors.FileError,
    lib.SABLE_ERROR_FORMAT: errors.FormatError,
    lib.SABLE_ERROR_KEY: errors.WrongKeyError,
    lib.SABLE_ERROR_DATA: errors.DataError,
    lib.SABLE_ERROR_QUERY: errors.QueryError,
    lib.SABLE_ERROR_NOISE: errors.NoiseError,
    lib.SABLE_ERROR_CANCELLED: errors.CancelledError,
}

OUT = object()


def text(pointer: CData) -> str:
    """A C string as Python's."""
    raw: bytes = ffi.string(pointer)
    return raw.decode(errors="replace")


def c_text(value: str) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"expected text, not {type(value).__name__}")
    if "\0" in value:
        raise errors.ArgumentError(f"{value!r} holds a NUL character")
    return value.encode()


def c_path(path: StrPath) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise errors.ArgumentError(f"the path {path!r} holds a NUL character")
    return encoded


def struct(name: str, /, **fields: object) -> CData:
    """A pointer to a zeroed struct, with its `struct_size` and these fields set.

    What a field points to must be kept alive by the caller.
    """
    pointer = ffi.new(f"{name} *")
    pointer.struct_size = ffi.sizeof(name)
    for field, value in fields.items():
        try:
            setattr(pointer, field, value)
        except OverflowError:
            raise errors.ArgumentError(f"{field}={value} is out of range") from None
        except TypeError:
            raise TypeError(f"{field} cannot be {value!r}") from None
    return pointer


def call(function: CFunction, *arguments: object) -> None:
    """Raises the exception for the function's status, with this thread's message."""
    try:
        status = function(*arguments)
    except OverflowError as error:
        raise errors.ArgumentError(f"an argument is out of range: {error}") from None
    if status != lib.SABLE_OK:
        raise _ERRORS.get(status, errors.Error)(text(lib.sable_last_error()))


def describe(name: str, function: CFunction, *arguments: object) -> CData:
    """The struct that `function` fills in through its first argument."""
    info = struct(name)
    call(function, info, *arguments)
    return info


def _free_now(free: CFunction, pointer: CData, _borrowed: object) -> None:
    free(pointer)


Disposer: TypeAlias = Callable[[CFunction, CData, object], None]


def own(pointer: CData, borrows: object = None, dispose: Disposer = _free_now) -> CData:
    """Has `sable_x_free` follow the last reference to this `sable_x *`. `borrows` outlives it."""
    kind = ffi.typeof(pointer)
    free = getattr(lib, kind.item.cname.removeprefix("struct ") + "_free")
    # Unlike ffi.gc, this keeps the order of frees when a cycle is collected.
    finalizer = weakref.finalize(pointer, dispose, free, ffi.cast(kind, pointer), borrows)
    finalizer.atexit = False  # a daemon thread may still be using it
    return pointer


def create(
    function: CFunction, *arguments: object, borrows: object = None, dispose: Disposer = _free_now
) -> CData:
    """The owned handle that the function puts where `OUT` stands, or a tuple for several."""
    kinds = ffi.typeof(function).args
    outs = {i: ffi.new(kinds[i]) for i, argument in enumerate(arguments) if argument is OUT}
    call(function, *(outs.get(i, argument) for i, argument in enumerate(arguments)))
    handles = tuple(own(out[0], borrows, dispose) for out in outs.values())
    return handles[0] if len(handles) == 1 else handles
