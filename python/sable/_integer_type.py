"""The types of encrypted integers."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _numbers
from ._ffi import ffi, lib
from ._numbers import Array
from .errors import ArgumentError


class IntegerType(NamedTuple):
    signed: bool  # also serves as a sable_signedness
    bits: int

    @classmethod
    def named(cls, name: DTypeLike) -> IntegerType:
        """Text counts bits, as the command does: "u8" is one byte, where NumPy's is eight."""
        if not isinstance(name, str):
            dtype = np.dtype(name)
            if dtype.kind in "biu":
                return cls(dtype.kind == "i", 1 if dtype.kind == "b" else 8 * dtype.itemsize)
        elif name == "bool":
            return cls(False, 1)
        else:
            match = re.fullmatch(r"(u|i|uint|int)([1-9][0-9]{0,2})", name)
            if match and int(match[2]) <= lib.SABLE_INTEGER_MAX_BITS:
                return cls(match[1].startswith("i"), int(match[2]))
        raise ArgumentError(
            f"{name!r} is not a type; take bool, u1 to u512, i1 to i512, or one of NumPy's integers"
        )

    @classmethod
    def narrowest(cls, low: int, high: int) -> IntegerType:
        bits = max(high, ~low, 0).bit_length()
        return cls(True, bits + 1) if low < 0 else cls(False, max(bits, 1))

    @classmethod
    def natural(cls, values: ArrayLike) -> IntegerType:
        """An array's dtype; for Python's own numbers, i64 or bool."""
        dtype = np.asarray(values).dtype
        is_typed = dtype.kind == "b" or (dtype.kind in "iu" and hasattr(values, "dtype"))
        return cls.named(dtype if is_typed else "i64")

    def __str__(self) -> str:
        return "bool" if self == (False, 1) else f"{'i' if self.signed else 'u'}{self.bits}"

    @property
    def low(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def high(self) -> int:
        return self.low + (1 << self.bits) - 1

    @property
    def size(self) -> int:
        """The bytes of a clear value: a power of two."""
        return 1 << ((self.bits - 1) // 8).bit_length()

    def pack(self, values: Array) -> bytes:
        _numbers.check_range(values, self.low, self.high, str(self))
        return _numbers.pack(values, self.size, self.signed)

    def arguments(self, values: Array) -> tuple[object, ...]:
        """How the library takes a type and its clear values."""
        return *self, ffi.from_buffer(self.pack(values)), self.size, values.size

    def unpack(self, raw: bytearray) -> Array:
        values = _numbers.unpack(raw, self.size, self.signed)
        return values.astype(bool) if self == (False, 1) else values
