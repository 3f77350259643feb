"""Clear matrices, for products with CKKS's vectors."""

from __future__ import annotations

from numpy.typing import ArrayLike

from . import _numbers
from ._ffi import OUT, CData, describe, ffi, lib, struct
from ._numbers import Array
from .device import Device
from .errors import ArgumentError


def packing_of(values: Array) -> int:
    return int(lib.SABLE_CKKS_COMPLEX if values.dtype.kind == "c" else lib.SABLE_CKKS_REAL)


def _c_shape(shape: tuple[int, ...], slots: int) -> CData:
    if len(shape) != 2 or 0 in shape:
        raise ArgumentError(f"a matrix has two axes, and is not empty; this is {shape}")
    columns, rows = shape  # the library multiplies from the left
    return struct("sable_ckks_matrix_shape", row_count=rows, column_count=columns, slot_count=slots)


def matrix_rotations(shape: tuple[int, ...], slots: int = 0) -> list[int]:
    """The rotations that `x @ matrix` needs for a matrix of this shape.

    `slots` is for an `x` that came from a sum over a longer array, and so has more than it needs.
    """
    plan = describe("sable_ckks_matrix_plan", lib.sable_ckks_matrix_plan_of, _c_shape(shape, slots))
    return list(plan.steps[0 : plan.step_count])


class Matrix:
    """A clear matrix for `x @ matrix`. Unlike an array, it keeps its encodings for next time."""

    def __init__(self, values: ArrayLike) -> None:
        array = _numbers.floats(values)
        _c_shape(array.shape, 0)
        self.shape: tuple[int, ...] = array.shape
        self._transposed = array.T.copy()
        self._encodings: dict[tuple[Device, CData, int, int], CData] = {}

    def _encoded(self, device: Device, context: CData, level: int, slots: int) -> CData:
        # An encoding keeps its context alive, so no other can take that address.
        place = device, context, level, slots
        with device._hold():
            if place not in self._encodings:
                self._encodings[place] = device._create(
                    lib.sable_ckks_matrix_encode,
                    OUT,
                    context,
                    _c_shape(self.shape, slots),
                    ffi.from_buffer("double[]", self._transposed),
                    level,
                    struct("sable_ckks_matrix_encoding", packing=packing_of(self._transposed)),
                )
            return self._encodings[place]
