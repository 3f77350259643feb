"""What BFV's and CKKS's arrays share: NumPy's shapes on top of the library's batches of slots.

An array of shape (n,) fills as many ciphertexts as it needs, and one of shape (rows, n) has one for
each row. Where n is 1, the value is in every slot, so that it broadcasts. Otherwise the slots past
n are padding: zeros at first, but anything after some operations, which `Layout.clean` tracks.
"""

from __future__ import annotations

import json
import operator
from typing import Any, ClassVar, NamedTuple, NoReturn, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._encrypted import Opaque, power, required, server_for
from ._ffi import OUT, CData, CFunction, StrPath, c_path, describe, ffi, lib, text
from ._numbers import Array
from .device import Device, DeviceLike
from .errors import ArgumentError, FormatError, UnsupportedError
from .keys import Keys, PublicKey, SecretKey, ServerKey, secret_of

_V = TypeVar("_V", bound="BaseVectors")


class Layout(NamedTuple):
    shape: tuple[int, ...]
    clean: bool  # the padding holds zeros
    complex: bool = False

    def vector_count(self, slots: int) -> int:
        return self.shape[0] if len(self.shape) == 2 else -(-self.shape[0] // slots)

    def per_vector(self, slots: int) -> int:
        return min(self.shape[-1], slots)


def layout_of(shape: tuple[int, ...], most_slots: int, is_complex: bool = False) -> Layout:
    """That of freshly encoded values."""
    shape = shape or (1,)
    if len(shape) > 2 or 0 in shape:
        raise ArgumentError(f"vectors have one or two axes, and are not empty; this is {shape}")
    if len(shape) == 2 and shape[1] > most_slots:
        raise ArgumentError(
            f"a row of {shape[1]} values exceeds the {most_slots} slots of these keys; "
            "ask keygen for more, or use one axis"
        )
    return Layout(shape, shape[-1] > 1, is_complex)


def context_of(key: SecretKey | PublicKey) -> CData:
    return getattr(lib, f"sable_{key._kind}_key_context")(key._handle)


def encrypt_plain(device: Device, key: SecretKey | PublicKey, plain: CData) -> CData:
    is_secret = isinstance(key, SecretKey)
    function = lib.sable_vectors_encrypt if is_secret else lib.sable_vectors_encrypt_public
    return device._create(function, OUT, key._handle, plain)


def _parse_label(label: bytes, count: int, slots: int, path: StrPath) -> Layout:
    try:
        fields = json.loads(label)
        shape = tuple(map(operator.index, fields["shape"]))
        layout = Layout(shape, fields["clean"] is True, fields["complex"] is True)
        if layout_of(shape, slots).vector_count(slots) == count and min(shape) > 0:
            return layout
    except (ValueError, TypeError, KeyError):
        pass
    raise FormatError(f"{path} has a label that does not describe its {count} vectors")


class BaseVectors(Opaque):
    _scheme: ClassVar[str]

    def __init__(
        self, handle: CData, device: Device, layout: Layout, key: Keys | ServerKey | None
    ) -> None:
        """Arrays come from `encrypt` and `load`."""
        self._handle = handle
        self._layout = layout
        self._info = describe("sable_vectors_info", lib.sable_vectors_describe, handle)
        self._slots: int = self._info.slot_count
        self._context = lib.sable_vectors_context(handle)
        fingerprint = bytes(self._info.fingerprint.bytes)
        self._server = None if key is None else server_for(key, self._scheme, fingerprint)
        self.device = device

    @classmethod
    def _load(cls: type[_V], path: StrPath, key: Keys | ServerKey | None, on: DeviceLike) -> _V:
        device, label = Device(on), ffi.new("sable_vectors_label *")
        handle = device._create(lib.sable_vectors_load_labelled, OUT, label, c_path(path))
        info = describe("sable_vectors_info", lib.sable_vectors_describe, handle)
        if (scheme := text(lib.sable_scheme_name(info.scheme))) != cls._scheme:
            raise FormatError(f"{path} holds vectors of {scheme}, not of {cls._scheme}")
        if not info.slot_count or not info.count:
            raise UnsupportedError(f"{path} is empty or holds coefficients, which only C reads")
        if label.size:
            layout = _parse_label(
                bytes(label.bytes)[: label.size], info.count, info.slot_count, path
            )
        else:
            layout = Layout((info.count, info.slot_count), False, scheme == "ckks")
        return cls(handle, device, layout, key)

    def save(self, path: StrPath) -> None:
        raw = json.dumps(self._layout._asdict()).encode()
        label = ffi.new("sable_vectors_label *", (len(raw), raw))
        self.device._call(lib.sable_vectors_save_labelled, self._handle, label, c_path(path))

    def using(self: _V, key: Keys | ServerKey) -> _V:
        """The same array, which computes with this server key, as its results will."""
        return type(self)(self._handle, self.device, self._layout, key)

    def decrypt(self, key: Keys | SecretKey) -> Array:
        secret = secret_of(key, self._scheme)
        plain = self.device._create(lib.sable_vectors_decrypt, OUT, secret._handle, self._handle)
        return self._decode(plain)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._layout.shape

    @property
    def level(self) -> int:
        return int(self._info.level)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<{self._scheme}.Vectors {self.shape} at level {self.level} on {self.device.name}>"

    # What each scheme supplies.

    def _numbers(self, values: ArrayLike) -> Array:
        raise NotImplementedError

    def _encode(self, values: Array) -> tuple[CData, Layout, int]:
        """Plaintexts to go with this array, their layout and their slots."""
        raise NotImplementedError

    def _decode(self, plain: CData) -> Array:
        raise NotImplementedError

    def _add_scalar(self, value: Any) -> CData:
        raise NotImplementedError

    def _multiply_scalar(self, value: Any) -> CData:
        raise NotImplementedError

    @property
    def _row_size(self) -> int:
        """The slots round which the library rotates."""
        return self._slots

    def _before_product(self: _V) -> _V:
        return self

    # Steps.

    def _derive(self: _V, handle: CData, layout: Layout) -> _V:
        return type(self)(handle, self.device, layout, self._server)

    def _with_key_of(self: _V, other: _V) -> _V:
        return self.using(other._server) if other._server and not self._server else self

    def _call(self, function: CFunction, *arguments: object) -> CData:
        return self.device._create(function, OUT, self._handle, *arguments)

    def _call_with_key(self, function: CFunction, *arguments: object) -> CData:
        server = required(self._server)
        return self.device._create(function, OUT, server._handle, self._handle, *arguments)

    def _paired(self, other: Layout, other_slots: int, is_product: bool) -> Layout:
        """The layout of a sum or product with another operand."""
        try:
            shape = np.broadcast_shapes(self.shape, other.shape)
        except ValueError:
            raise ArgumentError(f"the shapes {self.shape} and {other.shape} do not match") from None
        slots = max(self._slots, other_slots)
        layout_of(shape, slots)
        # A vector of fewer slots repeats, into the padding of the result.
        zeros = (
            layout.clean and layout.shape[-1] == shape[-1] and own_slots == slots
            for layout, own_slots in ((self._layout, self._slots), (other, other_slots))
        )
        clean = any(zeros) if is_product else all(zeros)
        return Layout(shape, clean, self._layout.complex or other.complex)

    def _with_plain(self: _V, function: CFunction, values: Array, is_product: bool) -> _V:
        if values.shape[-1:] in ((), (1,)) and not is_product and self._layout.clean:
            values = np.broadcast_to(values, (*values.shape[:-1], self.shape[-1]))  # stays clean
        plain, layout, slots = self._encode(values)
        paired = self._paired(layout, slots, is_product)
        return self._derive(self._call(function, plain), paired)

    def _same_kind(self: _V, other: BaseVectors) -> _V:
        if not isinstance(other, type(self)):
            raise TypeError(f"vectors of {self._scheme} and of {other._scheme} do not mix")
        return other

    def _sum_with(self: _V, function: CFunction, operand: BaseVectors) -> _V:
        other = self._same_kind(operand)
        layout = self._paired(other._layout, other._slots, is_product=False)
        return self._with_key_of(other)._derive(self._call(function, other._handle), layout)

    def _scalar_layout(self, value: Array) -> Layout:
        return self._layout._replace(complex=self._layout.complex or value.dtype.kind == "c")

    @property
    def _is_padded(self) -> bool:
        return self.shape[-1] > 1 and self.shape[-1] % self._slots != 0

    # Operators.

    def __add__(self: _V, other: _V | ArrayLike) -> _V:
        if isinstance(other, BaseVectors):
            return self._sum_with(lib.sable_vectors_add, other)
        values = self._numbers(other)
        if values.ndim == 0 and not (self._is_padded and self._layout.clean):
            return self._derive(self._add_scalar(values.item()), self._scalar_layout(values))
        return self._with_plain(lib.sable_vectors_add_plain, values, is_product=False)

    def __sub__(self: _V, other: _V | ArrayLike) -> _V:
        if isinstance(other, BaseVectors):
            return self._sum_with(lib.sable_vectors_subtract, other)
        return self + -self._numbers(other)

    def __mul__(self: _V, other: _V | ArrayLike) -> _V:
        if isinstance(other, BaseVectors):
            return self._product_with(self._same_kind(other))
        values = self._numbers(other)
        if values.ndim == 0:
            return self._derive(self._multiply_scalar(values.item()), self._scalar_layout(values))
        ready = self._before_product()
        return ready._with_plain(lib.sable_vectors_multiply_plain, values, is_product=True)

    def _product_with(self: _V, other: _V) -> _V:
        left = self._with_key_of(other)._before_product()
        if other is self:
            return left._derive(left._call_with_key(lib.sable_vectors_square), left._layout)
        right = other._with_key_of(self)._before_product()
        layout = left._paired(right._layout, right._slots, is_product=True)
        return left._derive(left._call_with_key(lib.sable_vectors_multiply, right._handle), layout)

    def __radd__(self: _V, other: ArrayLike) -> _V:
        return self + other

    def __rsub__(self: _V, other: ArrayLike) -> _V:
        return -self + other

    def __rmul__(self: _V, other: ArrayLike) -> _V:
        return self * other

    def __neg__(self: _V) -> _V:
        return self._derive(self._call(lib.sable_vectors_negate), self._layout)

    def __pos__(self: _V) -> _V:
        return self

    def __pow__(self: _V, exponent: int) -> _V:
        """Takes a depth of log2(exponent), rounded up."""
        return power(self, exponent)

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError(f"{self._scheme} cannot compare; decrypt first, or use tfhe")

    def __getitem__(self: _V, rows: int | slice) -> _V:
        """A row, or a range of rows."""
        if len(self.shape) != 2:
            raise TypeError("only the rows of an array with two axes can be picked")
        picked = range(len(self))[rows]
        shape: tuple[int, ...] = self.shape[1:]
        if isinstance(picked, int):
            picked = range(picked, picked + 1)
        elif picked.step != 1 or not picked:
            raise ArgumentError("take one or more neighbouring rows")
        else:
            shape = (len(picked), *shape)
        handle = self._call(lib.sable_vectors_slice, picked.start, len(picked))
        return self._derive(handle, self._layout._replace(shape=shape))

    # Across the slots.

    def _without_padding(self: _V) -> _V:
        if self._layout.clean or not self._is_padded:
            return self
        return self * np.ones(self.shape[-1], int)

    def sum(self: _V, axis: int | None = None) -> _V:
        """A sum along the last axis keeps that axis, with the length 1, so that it broadcasts."""
        if axis is not None and not -len(self.shape) <= operator.index(axis) < len(self.shape):
            raise ArgumentError(f"the shape {self.shape} has no axis {axis}")
        if len(self.shape) == 2 and axis not in (1, -1):
            rows = self._layout._replace(shape=self.shape[1:])
            columns = self._derive(self._call(lib.sable_vectors_sum), rows)
            return columns.sum() if axis is None else columns
        if self.shape[-1] == 1:
            return self
        terms = self._without_padding()
        layout = Layout((*self.shape[:-1], 1), False, self._layout.complex)
        if len(self.shape) == 1 and self._info.count > 1:
            terms = terms._derive(terms._call(lib.sable_vectors_sum), layout)
        return terms._derive(terms._call_with_key(lib.sable_vectors_sum_slots), layout)

    def _rotate_slots(self: _V, steps: int) -> _V:
        handle = self._call_with_key(lib.sable_vectors_rotate, steps)
        return self._derive(handle, self._layout._replace(clean=False))

    def _check_one_row(self, length: int) -> None:
        if length > self._row_size:
            raise ArgumentError(
                f"this takes at most {self._row_size} values in a row with these keys, not {length}"
            )

    def rotate(self: _V, steps: int) -> _V:
        """Moves the values of each row to the left, as `numpy.roll(x, -steps, axis=-1)` does."""
        length = self.shape[-1]
        if (steps := operator.index(steps) % length) == 0:
            return self
        self._check_one_row(length)
        if length == self._row_size:
            return self._derive(self._rotate_slots(steps)._handle, self._layout)
        head, tail = self._rotate_slots(steps), self._rotate_slots(steps - length)
        if self._layout.clean and length + max(steps, length - steps) <= self._row_size:
            return head + tail  # what each moves out stays in the padding
        is_head = np.arange(length) < length - steps
        return head * is_head + tail * ~is_head

    def _times_matrix(self: _V, matrix: Array) -> _V:
        """Each row times a matrix that has one of its own rows for each result."""
        raise NotImplementedError

    def _check_columns(self, columns: int) -> None:
        if columns != self.shape[-1]:
            raise ArgumentError(f"@ needs rows of {columns} values, but the shape is {self.shape}")

    def __matmul__(self: _V, other: _V | ArrayLike) -> _V:
        """With a vector, an inner product for each row, which keeps its axis as `sum` does."""
        operand = other if isinstance(other, BaseVectors) else self._numbers(other)
        shape = operand.shape
        if len(shape) == 1:
            self._check_columns(shape[0])
            return (self * operand).sum(-1)
        if isinstance(operand, BaseVectors) or len(shape) != 2 or 0 in shape:
            raise ArgumentError("the right side of @ must be a vector or a clear matrix")
        self._check_columns(shape[0])
        return self._times_matrix(operand.T)

    def __rmatmul__(self: _V, other: ArrayLike) -> _V:
        if len(self.shape) != 1:
            raise ArgumentError("for several rows, write x @ matrix.T")
        return self @ self._numbers(other).T
