"""A server for clients that encrypt with TenSEAL. docs/seal.md is the manual.

It takes and returns the bytes of TenSEAL's `serialize()`, and does not need TenSEAL itself.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _protobuf, _seal_input, _seal_polynomial, _seal_slots, seal
from ._encrypted import Opaque, power
from ._seal_input import Source
from .device import DeviceLike
from .errors import ArgumentError, DataError, FormatError, InsecureError, UnsupportedError

__all__ = ["Context", "Vector"]

# The numbers of the fields of TenSEAL's messages: a context, its public part, and a vector.
_PARAMETERS, _PUBLIC, _PRIVATE, _ENCRYPTION_TYPE = 1, 2, 3, 4
_PUBLIC_KEY, _FLAGS, _GLOBAL_SCALE, _RELIN_KEYS, _GALOIS_KEYS = 1, 2, 3, 4, 5
_SIZES, _CIPHERTEXTS, _SCALE = 1, 2, 3

_CONTEXT_FIELDS: dict[int, _protobuf.Kind] = {
    _PARAMETERS: "bytes",
    _PUBLIC: "bytes",
    _PRIVATE: "bytes",
    _ENCRYPTION_TYPE: "integers",
}
_PUBLIC_FIELDS: dict[int, _protobuf.Kind] = {
    _PUBLIC_KEY: "bytes",
    _FLAGS: "integers",
    _GLOBAL_SCALE: "double",
    _RELIN_KEYS: "bytes",
    _GALOIS_KEYS: "bytes",
}
_VECTOR_FIELDS: dict[str, dict[int, _protobuf.Kind]] = {
    "bfv": {_SIZES: "integers", _CIPHERTEXTS: "bytes"},
    "ckks": {_SIZES: "integers", _CIPHERTEXTS: "bytes", _SCALE: "double"},
}


def _message(
    source: Source, what: str, fields: dict[int, _protobuf.Kind], most: int = 1
) -> _protobuf.Message:
    data = _seal_input.read(source)
    if data[: len(_seal_input.HEADER_START)] == _seal_input.HEADER_START:
        raise FormatError("this is one of SEAL's own objects, which sable.seal loads")
    return _protobuf.read(data, what, fields, most)


def _scale_in(values: list[float]) -> float | None:
    return values[0] if values and 0 < values[0] < math.inf else None


class Context:
    """A client's parameters and keys, from the bytes of its `context.serialize()` or a path."""

    def __init__(
        self, source: Source, *, device: DeviceLike = "auto", allow_insecure: bool = False
    ) -> None:
        self._bytes = source if isinstance(source, bytes) else bytes(_seal_input.read(source))
        what = "a TenSEAL context"
        parts = _message(self._bytes, what, _CONTEXT_FIELDS).blobs
        if parts[_PRIVATE]:
            raise InsecureError(
                "this context holds the secret key, which must stay with the client: "
                "send context.serialize(save_secret_key=False)"
            )
        if not parts[_PARAMETERS] or not parts[_PUBLIC]:
            raise FormatError(f"this is not {what}: it is cut short, or of another kind")
        public = _protobuf.read(parts[_PUBLIC][0], what, _PUBLIC_FIELDS)
        keys = {number: blobs[0] for number, blobs in public.blobs.items() if blobs and blobs[0]}
        self.global_scale = _scale_in(public.doubles[_GLOBAL_SCALE])
        self.seal = seal.Context(
            parts[_PARAMETERS][0],
            public_key=keys.get(_PUBLIC_KEY),
            relin_keys=keys.get(_RELIN_KEYS),
            galois_keys=keys.get(_GALOIS_KEYS),
            device=device,
            allow_insecure=allow_insecure,
        )
        if not self.seal.slot_count:
            raise UnsupportedError(
                f"the plain modulus {self.seal.plain_modulus} gives no slots: "
                f"vectors need a prime that is 1 modulo {2 * self.seal.polynomial_size}"
            )

    def __repr__(self) -> str:
        return repr(self.seal).replace("seal", "tenseal", 1)

    def serialize(self) -> bytes:
        """The bytes that `tenseal.context_from` takes."""
        return self._bytes

    def load_vector(self, source: Source, *, max_ciphertexts: int = 256) -> Vector:
        """From the bytes of `vector.serialize()` or a path."""
        scheme = self.seal.scheme
        what = f"a TenSEAL {scheme.upper()}Vector within max_ciphertexts={max_ciphertexts}"
        message = _message(source, what, _VECTOR_FIELDS[scheme], max_ciphertexts)
        sizes, blobs = message.integers[_SIZES], message.blobs[_CIPHERTEXTS]
        scale = _scale_in(message.doubles[_SCALE]) if scheme == "ckks" else 1.0
        fits = len(sizes) == len(blobs) > 0 and sum(sizes) <= len(sizes) * self.seal.slot_count
        if not fits or sizes != self._chunk_sizes(sum(sizes)) or scale is None:
            raise FormatError(
                f"this is not a {scheme.upper()}Vector of this context: it is cut short, "
                "a tensor, or made for other parameters"
            )
        chunks = [self.seal.load_ciphertext(blob) for blob in blobs]
        return Vector(self, chunks, sum(sizes), scale)

    def encrypt(self, values: ArrayLike, *, scale: float | None = None) -> Vector:
        """The server's own values, under the client's public key."""
        array = self._clear(values)
        if array.ndim != 1 or not array.size:
            raise ArgumentError(f"a vector takes a list of values, not the shape {array.shape}")
        if scale is None and self.seal.scheme == "ckks":
            scale = self.global_scale
        plains = [self.seal.encode(chunk, scale=scale) for chunk in self._chunks(array)]
        return Vector(self, [self.seal.encrypt(p) for p in plains], len(array), plains[0].scale)

    def _clear(self, values: ArrayLike) -> NDArray[Any]:
        array = self.seal._clear(values)
        if array.dtype.kind == "c":
            raise DataError("TenSEAL's vectors hold no complex numbers")
        return array

    def _chunk_sizes(self, size: int) -> list[int]:
        slot_count = self.seal.slot_count
        return [min(slot_count, size - start) for start in range(0, size, slot_count)]

    def _chunks(self, array: NDArray[Any]) -> list[NDArray[Any]]:
        """Each is repeated to fill the slots, as in a fresh vector of TenSEAL."""
        count = self.seal.slot_count
        return [np.resize(array[i : i + count], count) for i in range(0, len(array), count)]


class Vector(Opaque):
    """A BFVVector or CKKSVector, on the context's device. It never changes."""

    def __init__(
        self, context: Context, chunks: list[seal.Ciphertext], size: int, scale: float
    ) -> None:
        """Vectors come from a `Context`."""
        self.context = context
        self._size = size
        self._scale = scale  # the client's, which TenSEAL needs in the terms of a sum
        self._chunks = [
            chunk.with_scale(scale) if seal._are_close(chunk.scale, scale) else chunk
            for chunk in map(seal.Ciphertext.relinearize, chunks)
        ]

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<tenseal.Vector {self.context.seal.scheme} size={len(self)} level={self.level}>"

    @property
    def level(self) -> int:
        """Under CKKS, how many more products in a row it allows."""
        return min(chunk.level for chunk in self._chunks)

    def ciphertexts(self) -> list[seal.Ciphertext]:
        return list(self._chunks)

    def serialize(self, compression: seal.Compression = "zstd") -> bytes:
        """The bytes that `tenseal.bfv_vector_from` or `tenseal.ckks_vector_from` takes."""
        fields = [_protobuf.integers(_SIZES, self.context._chunk_sizes(len(self)))]
        fields += [_protobuf.blob(_CIPHERTEXTS, _saved(c, compression)) for c in self._chunks]
        if self.context.seal.scheme == "ckks":
            fields.append(_protobuf.double(_SCALE, self._chunks[0].scale))
        return b"".join(fields)

    def __neg__(self) -> Vector:
        return self._like([-chunk for chunk in self._chunks])

    def __add__(self, other: Operand) -> Vector:
        return self._combine(other, operator.add)

    def __radd__(self, other: Operand) -> Vector:
        return self + other

    def __sub__(self, other: Operand) -> Vector:
        return self._combine(other, operator.sub)

    def __rsub__(self, other: Operand) -> Vector:
        return -self + other

    def __mul__(self, other: Operand) -> Vector:
        if isinstance(other, Vector):
            return self._combine(other, operator.mul)
        return self._combine(other, lambda x, values: x._times_clear(values, self._aim(x)))

    def __rmul__(self, other: Operand) -> Vector:
        return self * other

    def __pow__(self, exponent: int) -> Vector:
        if operator.index(exponent) == 0:
            return self._like([chunk**0 for chunk in self._chunks])
        return power(self, exponent)

    def __matmul__(self, other: Operand) -> Vector:
        return self.dot(other) if isinstance(other, Vector) else self.matmul(other)

    def __rmatmul__(self, matrix: ArrayLike) -> Vector:
        return self.matmul(self.context._clear(matrix).T)

    def square(self) -> Vector:
        return self * self

    def polyval(self, coefficients: ArrayLike) -> Vector:
        """c[0] + c[1] x + c[2] x^2 + ... of every element."""
        terms = self.context._clear(coefficients)
        return self._like([_seal_polynomial.evaluate(x, terms, self._aim(x)) for x in self._chunks])

    def sum(self) -> Vector:
        """A vector of one element."""
        return self._like([_seal_slots.total(self._chunks, len(self))], 1)

    def dot(self, other: Operand) -> Vector:
        return (self * other).sum()

    def matmul(self, matrix: ArrayLike) -> Vector:
        """The product with a clear matrix that has a row for each element."""
        array = self.context._clear(matrix)
        if array.ndim not in (1, 2) or len(array) != len(self) or not array.size:
            raise ArgumentError(
                f"a vector of {len(self)} cannot be multiplied by a matrix of shape {array.shape}"
            )
        if array.ndim == 1:
            return self.dot(array)
        return self._mapped(_seal_slots.matrix_map(array, self.context.seal), array.shape[1])

    def rotate(self, steps: int) -> Vector:
        """Element i takes the value of element i + steps, modulo the vector's size."""
        steps = operator.index(steps) % len(self)
        if steps == 0:
            return self
        if len(self) == self.context.seal.polynomial_size // 2:
            return self._like([self._chunks[0].rotate(steps)])
        linear = _seal_slots.rotation_map(len(self), steps, self.context.seal)
        return self._mapped(linear, len(self))

    def restore_scale(self) -> Vector:
        """The same values at the client's scale. It spends a level, unless they are there."""
        if all(x.scale == self._scale for x in self._chunks):
            return self
        return self._like([x.multiply(x._factor(1, self._aim(x))).rescale() for x in self._chunks])

    def _like(self, chunks: list[seal.Ciphertext], size: int | None = None) -> Vector:
        return Vector(self.context, chunks, size or len(self), self._scale)

    def _aim(self, x: seal.Ciphertext) -> float:
        """The scale for a product of x with clear values, which can have any."""
        return x.scale if seal._are_far(x.scale, self._scale) else self._scale

    def _mapped(self, linear: _seal_slots.LinearMap, size: int) -> Vector:
        return self._like(_seal_slots.apply(linear, self._chunks, self._aim(self._chunks[0])), size)

    def _stretched(self, size: int) -> list[seal.Ciphertext]:
        if len(self) == size:
            return self._chunks
        x = self._chunks[0]
        return [_seal_slots.spread(x, self._aim(x))] * len(self.context._chunk_sizes(size))

    def _combine(
        self, other: Operand, operation: Callable[[seal.Ciphertext, Any], seal.Ciphertext]
    ) -> Vector:
        """Element by element. An operand of one element goes with every element of the other."""
        right = other if isinstance(other, Vector) else self.context._clear(other)
        shape = (len(right),) if isinstance(right, Vector) else right.shape or (1,)
        is_list = len(shape) == 1 and shape[0] > 0
        if not is_list or (len(self) != 1 and shape[0] not in (1, len(self))):
            raise ArgumentError(f"a vector of {len(self)} does not go with the shape {shape}")
        size = max(len(self), shape[0])
        lefts = self._stretched(size)
        rights: list[Any]
        if isinstance(right, Vector):
            rights = right._stretched(size)
        elif right.size == 1:
            rights = [right.reshape(())] * len(lefts)
        else:
            rights = self.context._chunks(right)
        return self._like(list(map(operation, lefts, rights)), size)


Operand: TypeAlias = Vector | ArrayLike


def _saved(x: seal.Ciphertext, compression: seal.Compression) -> bytes:
    """A result such as x - x can be read without the key, until it gets an encryption of 0."""
    try:
        return x.serialize(compression)
    except InsecureError:
        if "public key" not in x.context._keys:
            raise
    return (x + x.context.encrypt(x._term(0))).serialize(compression)
