"""BFV: exact sums and products on thousands of integers at once, modulo a number T."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from . import _numbers
from ._ffi import OUT, CData, StrPath, call, describe, ffi, lib, struct
from ._keygen import Rotations, rlwe_keys
from ._numbers import Array
from ._vectors import BaseVectors, Layout, context_of, encrypt_plain, layout_of
from .device import Device, DeviceLike
from .keys import Keys, PublicKey, SecretKey, ServerKey, encrypting_key_of

__all__ = ["Vectors", "encrypt", "keygen", "load"]


def keygen(
    depth: int = 1,
    plain_bits: int | None = None,
    *,
    rotations: Rotations = "sum",
    plain_modulus: int = 0,
    summed_count: int = 0,
    term_count: int = 0,
    spare_bits: int = 0,
    polynomial_size: int = 0,
    allow_insecure: bool = False,
) -> Keys:
    """Keys for `depth` products in a row on signed integers of `plain_bits` bits, by default 32.

    `rotations` are steps, "sum" (which composes any rotation) and "powers" (which does so sooner).
    The other options are the fields of `sable_bfv_needs`, where 0 is the default.
    """
    if plain_bits is None:
        plain_bits = 0 if plain_modulus else 32
    needs = struct(
        "sable_bfv_needs",
        depth=depth,
        plain_bits=plain_bits,
        plain_modulus=plain_modulus,
        summed_count=summed_count,
        term_count=term_count,
        spare_bits=spare_bits,
        polynomial_size=polynomial_size,
        allow_insecure=allow_insecure,
    )
    params = struct("sable_rlwe_params")
    call(lib.sable_bfv_params_choose, params, needs)
    return rlwe_keys(params, rotations)


class _Encoder:
    def __init__(self, context: CData) -> None:
        info = describe("sable_bfv_info", lib.sable_bfv_describe, context)
        self.context = context
        self.modulus: int = info.plain_modulus.high << 64 | info.plain_modulus.low
        self.slots: int = info.slot_count
        is_wide = self.modulus >= 2**64
        self.size, self.type = (16, lib.SABLE_BFV_INT128) if is_wide else (8, lib.SABLE_BFV_INT64)

    def numbers(self, values: ArrayLike) -> Array:
        array, half = _numbers.integers(values), self.modulus // 2
        _numbers.check_range(array, -half, half, "the plain modulus of these keys")
        return array.astype(np.int64 if self.size == 8 else object)

    def encode(self, device: Device, values: Array) -> tuple[CData, Layout]:
        layout = layout_of(values.shape, self.slots)
        per_vector = layout.per_vector(self.slots)
        if per_vector == 1:
            values, per_vector = values.repeat(self.slots), self.slots
        packed = ffi.from_buffer(_numbers.pack(values, self.size, signed=True))
        clear = packed, values.size, self.type, per_vector
        return device._create(lib.sable_bfv_encode_as, OUT, self.context, *clear), layout


class Vectors(BaseVectors):
    """An array of encrypted integers with one or two axes, on a device. It never changes.

    It decrypts to the residues nearest to 0: as int64, or from T = 2^64 on as Python's integers.
    """

    _scheme = "bfv"

    @property
    def modulus(self) -> int:
        """T, round which results wrap."""
        return _Encoder(self._context).modulus

    @property
    def depth_left(self) -> int:
        """How often it may still be squared."""
        return int(describe("sable_bfv_noise", lib.sable_bfv_noise_of, self._handle).depth_left)

    def shrink(self) -> Vectors:
        """The same values in the least room, to be sent and decrypted."""
        level = describe("sable_bfv_noise", lib.sable_bfv_noise_of, self._handle).lowest_level
        return self._derive(self._call(lib.sable_vectors_drop_to_level, level), self._layout)

    @property
    def _row_size(self) -> int:
        return self._slots // 2

    def _numbers(self, values: ArrayLike) -> Array:
        return _Encoder(self._context).numbers(values)

    def _encode(self, values: Array) -> tuple[CData, Layout, int]:
        return *_Encoder(self._context).encode(self.device, values), self._slots

    def _decode(self, plain: CData) -> Array:
        encoder, count = _Encoder(self._context), math.prod(self.shape)
        raw = bytearray(count * encoder.size)
        clear = ffi.from_buffer(raw), count, encoder.type, self._layout.per_vector(self._slots)
        self.device._call(lib.sable_bfv_decode_as, *clear, plain)
        return _numbers.unpack(raw, encoder.size, signed=True).reshape(self.shape)

    def _add_scalar(self, value: int) -> CData:
        if abs(value) < 2**63:
            return self._call(lib.sable_vectors_add_clear, value)
        return (self + np.array([value], object))._handle

    def _multiply_scalar(self, value: int) -> CData:
        if abs(value) < 2**63:
            return self._call(lib.sable_vectors_multiply_clear, value)
        return (self * np.array([value], object))._handle

    def _times_matrix(self, matrix: Array) -> Vectors:
        """A product for each diagonal, between which the operand moves by one slot."""
        rows, columns = matrix.shape
        if rows == 1:
            return self @ matrix.ravel()
        self._check_one_row(max(rows, columns))
        moved, total = self._rotate_slots(1 - rows), None
        for offset in range(1 - rows, columns):
            diagonal = np.zeros(rows, matrix.dtype)
            values = matrix.diagonal(offset)
            diagonal[max(-offset, 0) :][: len(values)] = values
            plain, layout, _ = self._encode(diagonal)
            layout = layout._replace(shape=(*self.shape[:-1], rows))
            term = self._derive(moved._call(lib.sable_vectors_multiply_plain, plain), layout)
            total = term if total is None else total + term
            if offset < columns - 1:
                moved = moved._rotate_slots(1)
        assert total is not None
        return total


def encrypt(
    key: Keys | SecretKey | PublicKey, values: ArrayLike, *, device: DeviceLike = "auto"
) -> Vectors:
    """A value beyond T / 2 is refused."""
    chosen, device = encrypting_key_of(key, "bfv"), Device(device)
    encoder = _Encoder(context_of(chosen))
    plain, layout = encoder.encode(device, encoder.numbers(values))
    server = key if isinstance(key, Keys) else None
    return Vectors(encrypt_plain(device, chosen, plain), device, layout, server)


def load(
    path: StrPath, key: Keys | ServerKey | None = None, *, device: DeviceLike = "auto"
) -> Vectors:
    """Products of two arrays, rotations and sums of slots need the server key."""
    return Vectors._load(path, key, device)
