"""A server for clients that encrypt with Microsoft SEAL. docs/seal.md is the manual.

Named methods are single steps of SEAL's Evaluator. Operators also relinearize, rescale, and bring
levels and scales together. No object ever changes, and threads may share them all.
"""

from __future__ import annotations

import math
import operator
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _ffi, _seal_input, _seal_polynomial
from ._buffers import host_bytes
from ._encrypted import Opaque, power
from ._ffi import OUT, CData, CFunction, ffi, lib
from ._seal_input import Source
from .device import Device, DeviceLike
from .errors import ArgumentError, FormatError, NoiseError, WrongKeyError

__all__ = ["Ciphertext", "Compression", "Context", "Plaintext", "Source", "split"]

Compression: TypeAlias = Literal["none", "zlib", "zstd"]

_COMPRESSIONS = {
    "none": lib.SABLE_SEAL_UNCOMPRESSED,
    "zlib": lib.SABLE_SEAL_ZLIB,
    "zstd": lib.SABLE_SEAL_ZSTD,
}
_HEADER_SIZE = 16
# Scales that differ by less may be called equal, which changes the values by as much.
_CLOSE_SCALES = 2.0**-14
# Scales that differ by more were not meant to be equal: one of them lacks a rescale.
_FAR_SCALES = 2.0**8
# A rescale adds an error of about N / scale. This many times N keeps three digits.
_LEAST_SCALE_PER_SIZE = 2.0**10


def _are_close(scale: float, other: float) -> bool:
    return math.isclose(scale, other, rel_tol=_CLOSE_SCALES)


def _are_far(scale: float, other: float) -> bool:
    return not 1 / _FAR_SCALES <= scale / other <= _FAR_SCALES


def _span(source: Source) -> tuple[CData, int]:
    data = host_bytes("the object", _seal_input.read_object(source))
    return data, len(data)


def split(source: Source) -> list[memoryview]:
    """The objects that were saved one after another into one stream."""
    rest = _seal_input.read_object(source)
    objects: list[memoryview] = []
    while rest:
        size = _ffi.describe("sable_seal_object_info", lib.sable_seal_identify, *_span(rest)).size
        if not _HEADER_SIZE <= size <= len(rest):
            raise FormatError(f"object {len(objects) + 1} of the stream is cut short")
        objects.append(rest[:size])
        rest = rest[size:]
    return objects


class Context:
    """A client's EncryptionParameters and the keys that it sent, each as bytes or a path."""

    def __init__(
        self,
        parameters: Source,
        *,
        public_key: Source | None = None,
        relin_keys: Source | None = None,
        galois_keys: Source | None = None,
        device: DeviceLike = "auto",
        allow_insecure: bool = False,
        max_galois_keys: int = 64,
    ) -> None:
        self.device = Device(device)
        options = _ffi.struct(
            "sable_seal_options", allow_insecure=allow_insecure, max_galois_keys=max_galois_keys
        )
        self._handle = _ffi.create(
            lib.sable_seal_context_load, OUT, ffi.NULL, *_span(parameters), options
        )
        info = _ffi.describe(
            "sable_seal_context_info", lib.sable_seal_context_describe, self._handle
        )
        self.scheme: str = _ffi.text(lib.sable_scheme_name(info.scheme))
        self.polynomial_size: int = info.polynomial_size
        self.slot_count: int = info.slot_count
        self.top_level: int = info.top_level
        self.primes: tuple[int, ...] = tuple(info.primes[0 : info.prime_count])
        self.plain_modulus: int = info.plain_modulus
        self.insecure: bool = info.insecure

        offered = {
            "public key": (lib.sable_seal_public_key_load, public_key),
            "relinearization keys": (lib.sable_seal_relin_keys_load, relin_keys),
            "Galois keys": (lib.sable_seal_galois_keys_load, galois_keys),
        }
        self._keys = {
            name: _ffi.create(load, OUT, ffi.NULL, self._handle, *_span(source))
            for name, (load, source) in offered.items()
            if source is not None
        }

    def __repr__(self) -> str:
        bits = [prime.bit_length() for prime in self.primes]
        return f"<seal.Context {self.scheme} N={self.polynomial_size} {bits} on {self.device.name}>"

    def load_ciphertext(self, source: Source) -> Ciphertext:
        return Ciphertext(self, self._load(lib.sable_seal_ciphertext_load, source))

    def load_plaintext(self, source: Source) -> Plaintext:
        return Plaintext(self, self._load(lib.sable_seal_plaintext_load, source))

    def encode(
        self, values: ArrayLike, *, scale: float | None = None, level: int | None = None
    ) -> Plaintext:
        """A number fills every slot, and a list is followed by zeros. CKKS needs a scale."""
        array = self._clear(values)
        if array.ndim > 1:
            raise ArgumentError(f"slots take a number or a list, not the shape {array.shape}")
        if self.scheme == "bfv":
            if scale is not None or level is not None:
                raise ArgumentError("a plaintext of BFV has neither scale nor level")
            one, many, place = lib.sable_seal_encode_integer, lib.sable_seal_encode_integers, []
        elif scale is None:
            raise ArgumentError("a plaintext of CKKS needs a scale, such as scale=2**40")
        else:
            one, many = lib.sable_seal_encode_real, lib.sable_seal_encode_reals
            place = [self.top_level if level is None else level, float(scale)]
        if array.dtype.kind == "c":
            many = lib.sable_seal_encode_complex
            array = array if array.ndim else np.full(self.slot_count, array)
        if array.ndim:
            kind = "int64_t[]" if self.scheme == "bfv" else "double[]"
            encoder, given = many, [ffi.from_buffer(kind, np.ascontiguousarray(array)), len(array)]
        else:
            encoder, given = one, [array.item()]
        return Plaintext(self, self.device._create(encoder, OUT, self._handle, *given, *place))

    def encrypt(self, plaintext: Plaintext) -> Ciphertext:
        """The server's own values, under the client's public key."""
        key, plain = self._key("public key"), Plaintext._handle_of(plaintext)
        return Ciphertext(self, self.device._create(lib.sable_seal_encrypt, OUT, key, plain))

    def _load(self, function: CFunction, source: Source) -> CData:
        return self.device._create(function, OUT, ffi.NULL, self._handle, *_span(source))

    def _key(self, name: str) -> CData:
        if name in self._keys:
            return self._keys[name]
        if name != "public key" and self.top_level == len(self.primes) - 1:
            raise WrongKeyError(f"this needs {name}, which SEAL makes only with more primes")
        raise WrongKeyError(f"this needs the client's {name}, which the context was not given")

    def _clear(self, values: ArrayLike) -> NDArray[Any]:
        return _seal_input.clear(values, self.plain_modulus)

    def _is_free_factor(self, values: NDArray[Any]) -> bool:
        """Whether a product with it spends no level. A whole number needs no scale."""
        is_real = values.ndim == 0 and values.dtype.kind == "f"
        return self.scheme == "bfv" or (is_real and float(values).is_integer())


class _Data:
    _kind: ClassVar[str]

    def __init__(self, context: Context, handle: CData) -> None:
        """These come from a `Context`."""
        self.context = context
        self._handle = handle

    @classmethod
    def _handle_of(cls, operand: object) -> CData:
        if not isinstance(operand, cls):
            raise TypeError(f"this takes a seal.{cls.__name__}, not {type(operand).__name__}")
        return operand._handle

    @cached_property
    def _info(self) -> CData:
        describe = getattr(lib, f"sable_seal_{self._kind}_describe")
        return _ffi.describe("sable_seal_data_info", describe, self._handle)

    @property
    def level(self) -> int:
        """SEAL's chain index: the number of primes, less one."""
        return int(self._info.level)

    @property
    def scale(self) -> float:
        return float(self._info.scale)

    def serialize(self, compression: Compression = "zstd") -> bytes:
        """The bytes that SEAL's `load` takes."""
        if compression not in _COMPRESSIONS:
            raise ArgumentError(f"the compression is none, zlib or zstd, not {compression!r}")
        room, size = np.empty(self._info.save_size, np.uint8), ffi.new("size_t *")
        save = getattr(lib, f"sable_seal_{self._kind}_save")
        self.context.device._call(
            save, ffi.from_buffer(room), len(room), size, self._handle, _COMPRESSIONS[compression]
        )
        return room[: size[0]].tobytes()

    def __repr__(self) -> str:
        scale = f" scale=2^{math.log2(self.scale):.6g}" if self.context.scheme == "ckks" else ""
        return f"<seal.{type(self).__name__} {self.context.scheme} level={self.level}{scale}>"

    def _need_levels(self, count: int, work: str) -> None:
        if self.context.scheme == "ckks" and self.level < count:
            raise NoiseError(
                f"{work} needs {count} level(s), with {self.level} left: "
                "the client must choose a modulus of more primes"
            )


class Plaintext(_Data):
    """Encoded values, on the context's device."""

    _kind = "plaintext"


class Ciphertext(_Data, Opaque):
    """One of SEAL's ciphertexts, on the context's device."""

    _kind = "ciphertext"

    @property
    def part_count(self) -> int:
        """SEAL's size: 3 after `multiply`, and otherwise 2."""
        return int(self._info.part_count)

    # SEAL's steps

    def _step(self, function: CFunction, *arguments: object) -> Ciphertext:
        return Ciphertext(self.context, self.context.device._create(function, OUT, *arguments))

    def _with(self, other: object, encrypted: CFunction, plain: CFunction) -> Ciphertext:
        if isinstance(other, Plaintext):
            return self._step(plain, self._handle, other._handle)
        return self._step(encrypted, self._handle, Ciphertext._handle_of(other))

    def negate(self) -> Ciphertext:
        return self._step(lib.sable_seal_negate, self._handle)

    def add(self, other: Ciphertext | Plaintext) -> Ciphertext:
        return self._with(other, lib.sable_seal_add, lib.sable_seal_add_plain)

    def subtract(self, other: Ciphertext | Plaintext) -> Ciphertext:
        return self._with(other, lib.sable_seal_subtract, lib.sable_seal_subtract_plain)

    def multiply(self, other: Ciphertext | Plaintext) -> Ciphertext:
        return self._with(other, lib.sable_seal_multiply, lib.sable_seal_multiply_plain)

    def square(self) -> Ciphertext:
        return self._step(lib.sable_seal_square, self._handle)

    def relinearize(self) -> Ciphertext:
        if self.part_count == 2:
            return self
        keys = self.context._key("relinearization keys")
        return self._step(lib.sable_seal_relinearize, keys, self._handle)

    def multiply_relinearize(self, other: Ciphertext) -> Ciphertext:
        """Both steps, in less time."""
        keys, right = self.context._key("relinearization keys"), Ciphertext._handle_of(other)
        return self._step(lib.sable_seal_multiply_relinearize, keys, self._handle, right)

    def rescale(self) -> Ciphertext:
        return self._step(lib.sable_seal_rescale, self._handle)

    def mod_switch(self, level: int | None = None) -> Ciphertext:
        """The same values at that level, or at the next."""
        if level == self.level:
            return self
        if level is None and self.level == 0:
            raise NoiseError("there is no level below 0")
        level = self.level - 1 if level is None else level
        return self._step(lib.sable_seal_mod_switch, self._handle, level)

    def with_scale(self, scale: float) -> Ciphertext:
        """The same polynomials under another scale, so the values change by old / new."""
        if scale == self.scale:
            return self
        return self._step(lib.sable_seal_set_scale, self._handle, float(scale))

    def rotate(self, steps: int) -> Ciphertext:
        """Slot i of each row takes the value of slot i + steps. BFV has two rows, and CKKS one."""
        steps = operator.index(steps) % (self.context.polynomial_size // 2)
        return self._across(lib.sable_seal_rotate, steps) if steps else self

    def swap_rows(self) -> Ciphertext:
        """SEAL's rotate_columns."""
        return self._across(lib.sable_seal_swap_rows)

    def conjugate(self) -> Ciphertext:
        return self._across(lib.sable_seal_conjugate)

    def _across(self, function: CFunction, *arguments: object) -> Ciphertext:
        return self._step(function, self.context._key("Galois keys"), self._handle, *arguments)

    # Operators

    def __neg__(self) -> Ciphertext:
        return self.negate()

    def __add__(self, other: Operand) -> Ciphertext:
        return Ciphertext.add(*self._terms(other))

    def __radd__(self, other: Operand) -> Ciphertext:
        return self + other

    def __sub__(self, other: Operand) -> Ciphertext:
        return Ciphertext.subtract(*self._terms(other))

    def __rsub__(self, other: Operand) -> Ciphertext:
        return -self + other

    def __mul__(self, other: Operand) -> Ciphertext:
        if not isinstance(other, Ciphertext | Plaintext):
            return self._times_clear(other, self.scale)
        if self.context.scheme == other.context.scheme == "ckks":
            self._check_rescaling(other)
        if isinstance(other, Plaintext):
            return self.multiply(other)._rescaled()
        return self.multiply_relinearize(other)._rescaled()

    def __rmul__(self, other: Operand) -> Ciphertext:
        return self * other

    def __pow__(self, exponent: int) -> Ciphertext:
        if operator.index(exponent) == 0:
            return self * 0 + 1
        return power(self, exponent)

    def polyval(self, coefficients: ArrayLike) -> Ciphertext:
        """c[0] + c[1] x + c[2] x^2 + ... in every slot."""
        return _seal_polynomial.evaluate(self, coefficients, self.scale)

    # Levels and scales. Under BFV these have nothing to do.

    def _check_rescaling(self, other: _Data) -> None:
        lower = other if other.level < self.level else self
        lower._need_levels(1, "a product")
        prime, smaller = self.context.primes[lower.level], min(self.scale, other.scale)
        least = _LEAST_SCALE_PER_SIZE * self.context.polynomial_size
        if prime > 2 * smaller and self.scale * other.scale / prime < least:
            raise NoiseError(
                f"a rescale by a prime of {prime.bit_length()} bits would drown a product with a "
                f"factor at a scale of 2^{math.log2(smaller):.0f}: choose primes near its scale, "
                "or call seal.Ciphertext.multiply, which does not rescale"
            )

    def _rescaled(self, scale: float | None = None) -> Ciphertext:
        """`scale` is the one that was aimed at, which undoes the rounding of the floats."""
        if self.context.scheme == "bfv":
            return self
        return self.rescale() if scale is None else self.rescale().with_scale(scale)

    def _term(self, values: ArrayLike) -> Plaintext:
        """Encoded so that it can be added to this."""
        if self.context.scheme == "bfv":
            return self.context.encode(values)
        return self.context.encode(values, scale=self.scale, level=self.level)

    def _factor(self, values: ArrayLike, scale: float) -> Plaintext:
        """Encoded so that its product with this has `scale` after the rescale."""
        if self.context.scheme == "bfv":
            return self.context.encode(values)
        self._need_levels(1, "a product")
        own_scale = self.context.primes[self.level] * (scale / self.scale)
        return self.context.encode(values, scale=own_scale, level=self.level)

    def _times(self, values: ArrayLike, level: int, scale: float) -> Ciphertext:
        """The product, at a lower level and any scale."""
        source = self if self.context.scheme == "bfv" else self.mod_switch(level + 1)
        return source.multiply(source._factor(values, scale))._rescaled(scale)

    def _times_clear(self, values: ArrayLike, scale: float) -> Ciphertext:
        array = self.context._clear(values)
        if self.context.scheme == "ckks" and self.context._is_free_factor(array):
            return self.multiply(self.context.encode(array, scale=1, level=self.level))
        return self.multiply(self._factor(array, scale))._rescaled(scale)

    def _terms(self, other: Operand) -> tuple[Ciphertext, Ciphertext | Plaintext]:
        """The two terms of a sum, at one scale."""
        if not isinstance(other, Ciphertext | Plaintext):
            return self, self._term(other)
        if self.scale == other.scale:
            return self, other
        if _are_far(self.scale, other.scale):
            return self._to_whole_ratio(other.scale), other
        if isinstance(other, Ciphertext) and other.level > self.level:
            return self, other._to_scale_of(self)
        return self._to_scale_of(other), other

    def _to_whole_ratio(self, scale: float) -> Ciphertext:
        """`add` takes scales of which one is a multiple of the other, and spends no level."""
        is_larger = self.scale > scale
        ratio = float(np.rint(self.scale / scale if is_larger else scale / self.scale))
        nearest = scale * ratio if is_larger else scale / ratio
        return self.with_scale(nearest) if _are_close(self.scale, nearest) else self

    def _to_scale_of(self, other: _Data) -> Ciphertext:
        if self.level > other.level:  # a prime that would be dropped anyway pays for it
            return self._times(1, other.level, other.scale)
        if _are_close(self.scale, other.scale):
            return self.with_scale(other.scale)
        self._need_levels(1, "a sum of terms with unequal scales")
        return self._times(1, self.level - 1, other.scale)


Operand: TypeAlias = Ciphertext | Plaintext | ArrayLike
