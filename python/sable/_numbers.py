"""Clear numbers on their way in and out. Nothing is wrapped, rounded or parsed on the way."""

import operator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import ArgumentError, DataError

Array: TypeAlias = NDArray[Any]


def _array_of(values: ArrayLike) -> Array:
    if np.ma.is_masked(values):
        raise DataError("masked values cannot be encrypted; fill them in first")
    # Left to itself, NumPy makes floats of [-1, 2**63].
    return np.asarray(values, dtype=None if hasattr(values, "dtype") else object)


def _integer(value: Any) -> int:
    try:
        return int(value) if isinstance(value, np.bool_) else operator.index(value)
    except TypeError:
        raise DataError(f"{value!r} is not an integer") from None


def integers(values: ArrayLike) -> Array:
    """An array of NumPy's integers or booleans, or of Python's integers."""
    array = _array_of(values)
    if array.dtype.kind in "biu":
        return array
    if array.dtype != object:
        raise DataError(f"these values are {array.dtype}, not integers; round and convert them")
    return np.array([_integer(value) for value in array.flat], object).reshape(array.shape)


def row_of_integers(values: ArrayLike) -> Array:
    array = integers(values)
    if array.ndim > 1:
        raise ArgumentError(f"encrypted integers have one axis, not {array.ndim}; use ravel")
    return array


def check_range(array: Array, low: int, high: int, room: str) -> None:
    for value in (int(array.min()), int(array.max())) if array.size else ():
        if not low <= value <= high:
            shown = value if value.bit_length() <= 1024 else "a huge number"
            raise DataError(f"{shown} does not fit {room}, which holds {low} to {high}")


def floats(values: ArrayLike) -> Array:
    """An array of finite float64 or complex128."""
    array = _array_of(values)
    is_complex = array.dtype.kind == "c"
    if array.dtype == object:
        for value in array.flat:
            if not isinstance(value, int | float | complex | np.number | np.bool_):
                raise DataError(f"{value!r} is not an int, a float or a complex number")
            is_complex |= isinstance(value, complex | np.complexfloating)
    elif array.dtype.kind not in "biufc":
        raise DataError(f"these values are {array.dtype}, not numbers")
    try:
        array = array.astype(np.complex128 if is_complex else np.float64, order="C")
    except OverflowError:
        raise DataError("a value is too large for a float") from None
    if not np.isfinite(array).all():
        raise DataError(f"{array[~np.isfinite(array)][0]} is not a finite number")
    return array


def pack(array: Array, size: int, signed: bool) -> bytes:
    """Little-endian integers of `size` bytes, which the caller has checked to hold them."""
    if size <= 8:
        return array.astype(f"<{'i' if signed else 'u'}{size}").tobytes()
    return b"".join(int(value).to_bytes(size, "little", signed=signed) for value in array.flat)


def unpack(raw: bytearray, size: int, signed: bool) -> Array:
    """The inverse of `pack`. Beyond 8 bytes, the array holds Python's integers."""
    if size <= 8:
        return np.frombuffer(raw, f"<{'i' if signed else 'u'}{size}")
    pieces = (raw[start : start + size] for start in range(0, len(raw), size))
    return np.array([int.from_bytes(piece, "little", signed=signed) for piece in pieces], object)
