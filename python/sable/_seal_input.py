"""What callers hand to `seal` and `tenseal`: saved objects, and clear values."""

import base64
import binascii
import os
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _numbers
from ._encrypted import Opaque
from ._ffi import StrPath, c_path
from .errors import FileError, FormatError

Source: TypeAlias = bytes | bytearray | memoryview | StrPath

HEADER_START = b"\x5e\xa1\x10"  # of every object of SEAL
_BASE64_HEADER = base64.b64encode(HEADER_START).decode()


def read(source: Source) -> memoryview:
    """The bytes themselves, or those of the file."""
    if not isinstance(source, str | os.PathLike):
        try:
            return memoryview(source).cast("B")
        except TypeError:
            raise TypeError(
                f"this takes the saved bytes or their path, not a {type(source).__name__}"
            ) from None
    c_path(source)
    try:
        return memoryview(Path(source).read_bytes())
    except OSError as error:
        raise FileError(f"cannot read {os.fspath(source):.200}: {error.strerror}") from None


def read_object(source: Source) -> memoryview:
    """`read`, which also undoes base64, the form in which node-seal saves."""
    is_text = isinstance(source, str) and source.startswith(_BASE64_HEADER)
    data = read(str(source).encode() if is_text else source)
    if data[: len(_BASE64_HEADER)] != _BASE64_HEADER.encode():
        return data
    try:
        return memoryview(base64.b64decode(b"".join(bytes(data).split()), validate=True))
    except binascii.Error as error:
        raise FormatError(f"this base64 text is damaged or cut short: {error}") from None


def clear(values: ArrayLike, plain_modulus: int) -> NDArray[Any]:
    """Residues as int64 if there is a plain modulus, and otherwise float64 or complex128."""
    if isinstance(values, Opaque):
        raise TypeError(f"an encrypted {type(values).__name__} cannot be an operand here")
    if not plain_modulus:
        return _numbers.floats(values)
    array = _numbers.integers(values)
    if array.dtype == object:
        return np.asarray(array % plain_modulus, np.int64)
    wide = np.uint64 if array.dtype.kind == "u" else np.int64
    return np.asarray(array.astype(wide) % wide(plain_modulus), np.int64)
