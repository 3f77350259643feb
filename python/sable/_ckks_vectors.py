"""CKKS's arrays, and the evaluator that bootstraps them."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from . import _numbers
from ._ckks_functions import Function
from ._ckks_matrices import Matrix, packing_of
from ._encrypted import required
from ._ffi import OUT, CData, CFunction, describe, ffi, lib, struct
from ._numbers import Array
from ._vectors import BaseVectors, Layout, layout_of
from .device import Device, DeviceLike
from .errors import ArgumentError, NoiseError, UnsupportedError
from .keys import Keys, SecretKey, ServerKey, secret_of, server_of


def encode(
    device: Device,
    context: CData,
    values: Array,
    magnitude: float,
    level: int | None = None,
    least_slots: int = 1,
) -> tuple[CData, Layout, int]:
    """Plaintexts with the fewest slots that hold a row, their layout, and those slots."""
    params = describe("sable_rlwe_params", lib.sable_rlwe_context_params, context)
    settings = describe("sable_ckks_settings", lib.sable_ckks_settings_of, params)
    top_level = params.level_count - 1 - settings.reserved_levels
    most_slots = params.polynomial_size // 2
    layout = layout_of(values.shape, most_slots, values.dtype.kind == "c")
    per_vector = layout.per_vector(most_slots)
    slots = 1 if per_vector == 1 else max(1 << (per_vector - 1).bit_length(), least_slots)
    encoding = struct(
        "sable_ckks_encoding",
        packing=packing_of(values),
        slot_count=slots,
        values_per_vector=per_vector,
        magnitude=magnitude,
        levels_down=0 if level is None else top_level - level,
    )
    clear = ffi.from_buffer("double[]", np.ascontiguousarray(values)), values.size
    return device._create(lib.sable_ckks_encode, OUT, context, *clear, encoding), layout, slots


def _check_function(function: object) -> None:
    if not isinstance(function, Function):
        raise TypeError(f"this takes a ckks.Function, not {type(function).__name__}")


class Evaluator:
    """What bootstraps need on a device. `x.using(evaluator)` bootstraps whenever it must.

    `slots` are those of `bootstrap_keygen`. The others are as in `sable_ckks_evaluator_options`.
    """

    def __init__(
        self,
        key: Keys | ServerKey,
        slots: int = 0,
        *,
        range: float = 0,
        real: bool = False,
        restart_bounds: bool = False,
        device: DeviceLike = "auto",
    ) -> None:
        options = struct(
            "sable_ckks_evaluator_options",
            slot_count=slots,
            range=range,
            real=real,
            restart_bounds=restart_bounds,
        )
        self._server, self._real = server_of(key, "ckks"), real
        self.device = Device(device)
        self._handle = self.device._create(
            lib.sable_ckks_evaluator_create,
            OUT,
            self._server._handle,
            options,
            borrows=self._server,
        )

    @property
    def bootstrap_count(self) -> int:
        info = describe(
            "sable_ckks_evaluator_info", lib.sable_ckks_evaluator_describe, self._handle
        )
        return int(info.bootstrap_count)


class Vectors(BaseVectors):
    """An array of encrypted real or complex numbers with one or two axes. It never changes.

    Whoever has both an array and what `decrypt` gives can find the key: see `decrypt_for_sharing`.
    """

    _scheme = "ckks"
    _evaluator: Evaluator | None = None

    def using(self, key: Keys | ServerKey | Evaluator) -> Vectors:
        """The same array, which computes with this server key or evaluator, as its results will."""
        if not isinstance(key, Evaluator):
            return super().using(key)
        result = super().using(key._server)
        result._evaluator = key
        return result

    @property
    def _bounds(self) -> CData:
        return describe("sable_ckks_bounds", lib.sable_ckks_vectors_bounds, self._handle)

    @property
    def magnitude(self) -> float:
        """No value is larger."""
        return float(self._bounds.magnitude)

    @property
    def error(self) -> float:
        """No value is off by more."""
        bounds = self._bounds
        return float(bounds.noise + bounds.rounding)

    def assume_magnitude(self, magnitude: float) -> Vectors:
        """The same values, with your promise that none is larger."""
        ready = self._without_padding()  # of which the user knows nothing
        return ready._derive(ready._call(lib.sable_ckks_assume_magnitude, magnitude), ready._layout)

    def shrink(self) -> Vectors:
        """The same values in the least room, to be sent and decrypted."""
        for level in range(self.level):
            try:
                dropped = self._call(lib.sable_vectors_drop_to_level, level)
            except NoiseError:
                continue
            return self._derive(dropped, self._layout)
        return self

    def decrypt_for_sharing(self, key: Keys | SecretKey, precision_bits: float = 0) -> Array:
        """Adds the noise that hides the key, and refuses if that leaves less precision."""
        secret = secret_of(key, "ckks")
        arguments = secret._handle, self._handle, precision_bits, ffi.NULL
        return self._decode(
            self.device._create(lib.sable_ckks_decrypt_for_sharing, OUT, *arguments)
        )

    def conjugate(self) -> Vectors:
        if not self._layout.complex:
            return self
        return self._derive(self._call_with_key(lib.sable_vectors_conjugate), self._layout)

    def mean(self, axis: int | None = None) -> Vectors:
        total = self.sum(axis)
        return total / (math.prod(self.shape) // math.prod(total.shape))

    def __truediv__(self, other: ArrayLike) -> Vectors:
        if isinstance(other, BaseVectors):
            raise TypeError('to divide by y, multiply by y.apply(Function("inverse", low, high))')
        divisor = _numbers.floats(other)
        if not divisor.all():
            raise ZeroDivisionError("division by zero")
        return self * (1 / divisor)

    def __matmul__(self, other: Vectors | Matrix | ArrayLike) -> Vectors:
        if not isinstance(other, Matrix):
            return super().__matmul__(other)
        self._check_columns(other.shape[0])
        self._check_one_row(self.shape[-1])
        ready = self._before_product()
        if ready.level == 0:
            raise NoiseError("a product with a matrix needs a level; make keys of more depth")
        server = required(self._server)
        matrix = other._encoded(self.device, self._context, ready.level, self._slots)
        try:
            handle = self.device._create(
                lib.sable_ckks_matrix_multiply, OUT, server._handle, matrix, ready._handle
            )
        except UnsupportedError as error:
            mend = f"ckks.matrix_rotations({other.shape}, slots={self._slots}) lists them"
            raise UnsupportedError(f"{error}; {mend}") from None
        is_complex = self._layout.complex or other._transposed.dtype.kind == "c"
        shape = (*self.shape[:-1], other.shape[1])
        return self._derive(handle, Layout(shape, shape[-1] > 1, is_complex))

    def apply(self, function: Function) -> Vectors:
        """The function of each value. The `magnitude` must lie within its interval."""
        _check_function(function)
        if function._no_zeros and self._is_padded:
            raise ArgumentError(f"no_zeros needs a length that fills {self._slots} slots")
        # The user's promise to stay in a lopsided interval does not cover the padding.
        is_covered = function.low <= -self.magnitude and self.magnitude <= function.high
        ready = self if is_covered else self._without_padding()
        return ready._through(function, lib.sable_ckks_apply, lib.sable_ckks_evaluator_apply)

    def maximum(self, other: Vectors, relu: Function) -> Vectors:
        """The interval of `relu` must hold the differences."""
        if not isinstance(other, Vectors):
            raise TypeError(f"maximum takes encrypted vectors, not {type(other).__name__}")
        _check_function(relu)
        functions = lib.sable_ckks_max, lib.sable_ckks_evaluator_max
        return self._with_key_of(other)._through(relu, *functions, other)

    def bootstrap(self) -> Vectors:
        """The same values at the top level."""
        return self._derive(self._evaluate(lib.sable_ckks_evaluator_bootstrap), self._layout)

    def _evaluate(self, function: CFunction, *arguments: object) -> CData:
        evaluator = self._usable_evaluator()
        return self.device._create(function, OUT, evaluator._handle, self._handle, *arguments)

    def _usable_evaluator(self) -> Evaluator:
        if self._evaluator is None:
            raise ArgumentError("a bootstrap needs an evaluator: call x.using(Evaluator(keys))")
        if self._evaluator._real and self._layout.complex:
            raise ArgumentError("this evaluator was promised real values, but these are complex")
        return self._evaluator

    def _through(
        self, function: Function, plain: CFunction, bootstrapping: CFunction, *others: Vectors
    ) -> Vectors:
        layout = self._layout
        for other in others:
            layout = self._paired(other._layout, other._slots, is_product=False)
        if layout.complex:
            raise ArgumentError("functions take real numbers, but these are complex")
        if self._evaluator:
            chosen, owner = bootstrapping, self._evaluator._handle
        else:
            chosen, owner = plain, required(self._server)._handle
        operands = (operand._handle for operand in (self, *others))
        handle = self.device._create(chosen, OUT, owner, function._handle, *operands)
        return self._derive(handle, layout._replace(clean=False))

    def _derive(self, handle: CData, layout: Layout) -> Vectors:
        result = super()._derive(handle, layout)
        result._evaluator = self._evaluator
        return result

    def _with_key_of(self, other: Vectors) -> Vectors:
        if other._evaluator and not self._evaluator:
            return self.using(other._evaluator)
        return super()._with_key_of(other)

    def _before_product(self) -> Vectors:
        if self._evaluator is None:
            return self
        return self._derive(self._evaluate(lib.sable_ckks_evaluator_reserve, 1), self._layout)

    def _numbers(self, values: ArrayLike) -> Array:
        return _numbers.floats(values)

    def _encode(self, values: Array) -> tuple[CData, Layout, int]:
        # A magnitude of 0 would stand for that of the parameters.
        magnitude = max(float(np.abs(values).max(initial=0)), 2.0**-64) * (1 + 2.0**-50)
        return encode(self.device, self._context, values, magnitude, self.level, self._slots)

    def _decode(self, plain: CData) -> Array:
        values = np.empty(self.shape, complex if self._layout.complex else float)
        encoding = struct(
            "sable_ckks_encoding",
            packing=packing_of(values),
            values_per_vector=self._layout.per_vector(self._slots),
        )
        clear = ffi.from_buffer("double[]", values), values.size
        self.device._call(lib.sable_ckks_decode, *clear, plain, encoding)
        return values

    def _add_scalar(self, value: complex) -> CData:
        return self._call(lib.sable_ckks_add_clear, value.real, value.imag)

    def _multiply_scalar(self, value: complex) -> CData:
        if self._evaluator:
            return self._evaluate(lib.sable_ckks_evaluator_multiply_clear, value.real, value.imag)
        return self._call(lib.sable_ckks_multiply_clear, value.real, value.imag)

    def _times_matrix(self, matrix: Array) -> Vectors:
        return self @ Matrix(matrix.T)
