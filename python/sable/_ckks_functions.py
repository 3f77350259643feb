"""Approximations of real functions, for CKKS."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from . import _numbers
from ._ffi import OUT, CData, call, create, describe, ffi, lib, struct
from ._numbers import Array
from .errors import ArgumentError, DataError

_NAMES = ("sigmoid", "exp", "inverse", "sqrt", "sign", "relu")


def _reals(values: ArrayLike) -> Array:
    array = _numbers.floats(values)
    if array.dtype.kind == "c":
        raise DataError("functions take real numbers")
    return array


def _fit(target: Callable[[float], float], approximation: CData) -> CData:
    raised: list[BaseException] = []

    def value_at(x: float, _context: CData) -> float:
        return math.nan if raised else float(target(x))

    callback = ffi.callback(
        "double(double, void *)", value_at, math.nan, lambda _, error, __: raised.append(error)
    )
    try:
        return create(lib.sable_ckks_function_fit, OUT, callback, ffi.NULL, approximation)
    finally:
        if raised:
            raise raised[0] from None


class Function:
    """An approximation from `low` to `high`. It needs no key, and its `depth` helps to choose one.

    `target` is "sigmoid", "exp", "inverse", "sqrt", "sign", "relu", a smooth function of a float,
    or Chebyshev coefficients. The options are the fields of `sable_ckks_approximation`.
    """

    def __init__(
        self,
        target: str | Callable[[float], float] | ArrayLike,
        low: float,
        high: float,
        *,
        precision_bits: int = 0,
        degree: int = 0,
        gap: float = 0,
        no_zeros: bool = False,
    ) -> None:
        approximation = struct(
            "sable_ckks_approximation",
            low=low,
            high=high,
            precision_bits=precision_bits,
            degree=degree,
            gap=gap,
            no_zeros=no_zeros,
        )
        if isinstance(target, str):
            if target not in _NAMES:
                raise ArgumentError(f"there is no function {target!r}, only {', '.join(_NAMES)}")
            kind = getattr(lib, f"SABLE_CKKS_{target.upper()}")
            self._handle = create(lib.sable_ckks_function_create, OUT, kind, approximation)
        elif callable(target):
            self._handle = _fit(target, approximation)
        else:
            series = ffi.from_buffer("double[]", _reals(target))
            self._handle = create(
                lib.sable_ckks_function_chebyshev, OUT, series, len(series), approximation
            )
        info = describe("sable_ckks_function_info", lib.sable_ckks_function_describe, self._handle)
        self._no_zeros = no_zeros
        self.low: float = info.low
        self.high: float = info.high
        self.depth: int = info.depth
        self.error: float = info.error
        self.magnitude: float = info.magnitude

    def __call__(self, values: ArrayLike) -> Array:
        """The approximation of clear values. For encrypted ones, use `x.apply(function)`."""
        results = np.array(_reals(values))
        buffer = ffi.from_buffer("double[]", results)
        call(lib.sable_ckks_function_values, buffer, self._handle, buffer, results.size)
        return results
