"""Encrypted integers. Each operation is recorded as an expression, and then run."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np

from . import _numbers
from ._encrypted import required, server_for
from ._ffi import OUT, CData, CFunction, StrPath, c_path, call, create, describe, ffi, lib, own
from ._integer_operators import Clear, Operators, clear_values, is_number, type_of
from ._integer_type import IntegerType
from ._numbers import Array
from .device import Device
from .keys import Keys, SecretKey, ServerKey, secret_of


class _Recording:
    """An expression, and the arrays that it will run on."""

    def __init__(self, device: Device, server: ServerKey) -> None:
        self.device, self.server = device, server
        self.expression = create(lib.sable_expression_create, OUT)
        self.inputs: list[CData] = []

    def add_input(self, handle: CData, kind: IntegerType) -> CData:
        self.inputs.append(handle)
        return lib.sable_expression_input(self.expression, *kind)

    def term_of(self, operand: Any) -> CData:
        if isinstance(operand, Term):
            return operand._term
        if isinstance(operand, Integers):
            raise TypeError("a fused function must get all its encrypted arrays as arguments")
        return self._number(int(operand)) if is_number(operand) else self._clear_array(operand)

    def _number(self, value: int) -> CData:
        if -(2**63) <= value < 2**63:
            return lib.sable_expression_literal(self.expression, value)
        kind = IntegerType.narrowest(value, value)
        packed = kind.pack(np.array([value], object))
        return lib.sable_expression_constant(self.expression, *kind, packed, kind.size)

    def _clear_array(self, operand: Any) -> CData:
        """It counts with its own type, but only the bits that its values use cost time."""
        values, kind = clear_values(operand), IntegerType.natural(operand)
        _numbers.check_range(values, kind.low, kind.high, str(kind))
        used = IntegerType.narrowest(int(values.min(initial=0)), int(values.max(initial=0)))
        handle = self.device._create(
            lib.sable_integers_from_clear, OUT, self.server._handle, *used.arguments(values)
        )
        return lib.sable_term_cast(self.add_input(handle, used), *kind)

    def run(self, results: Sequence[object]) -> tuple[Integers, ...]:
        for result in results:
            lib.sable_expression_output(self.expression, self.term_of(result))
        outs = ffi.new("sable_integers *[]", len(results))
        circuit = self.server._handle, self.expression, self.inputs, len(self.inputs)
        self.device._call(lib.sable_expression_run, outs, len(outs), *circuit)
        handles = [own(out, dispose=self.device._dispose) for out in outs]
        return tuple(Integers(handle, self.device, self.server) for handle in handles)


class Term(Operators):
    """What stands for an array inside a fused function."""

    def __init__(self, recording: _Recording, term: CData) -> None:
        call(lib.sable_expression_status, recording.expression)
        self._recording = recording
        self._term = term

    @property
    def _type(self) -> IntegerType:
        return type_of(self._term)

    def _apply_many(self, function: CFunction, *operands: object) -> tuple[Term, ...]:
        results = function(*map(self._recording.term_of, operands))
        return tuple(Term(self._recording, result) for result in results)

    def _across_elements(self, *_: object) -> NoReturn:
        raise TypeError("a fused function works element by element; index and reduce outside it")

    __getitem__ = sum = min = max = any = all = _across_elements


def _server_among(arrays: Sequence[Integers]) -> ServerKey | None:
    return next((array._server for array in arrays if array._server), None)


def run(
    record: Callable[..., Sequence[object]], operands: Sequence[object]
) -> tuple[Integers, ...]:
    """Calls `record` with a term in place of each array, and runs what it gives as one circuit."""
    arrays = list({id(each): each for each in operands if isinstance(each, Integers)}.values())
    if not arrays:
        raise TypeError("at least one argument must be an encrypted array")
    recording = _Recording(arrays[0].device, required(_server_among(arrays)))
    terms = {
        id(array): Term(recording, recording.add_input(array._handle, array._type))
        for array in arrays
    }
    return recording.run(record(*(terms.get(id(operand), operand) for operand in operands)))


def join(arrays: Sequence[Integers]) -> Integers:
    device, server = arrays[0].device, _server_among(arrays)
    kinds = {array._type for array in arrays}
    common = IntegerType.narrowest(min(k.low for k in kinds), max(k.high for k in kinds))
    parts = [
        array if array._type == common else array.using(required(server)).astype(str(common))
        for array in arrays
    ]
    handles = [part._handle for part in parts]
    return Integers(
        device._create(lib.sable_integers_join, OUT, handles, len(parts)), device, server
    )


class Integers(Operators):
    """An array of encrypted integers or booleans on a device. It never changes."""

    def __init__(self, handle: CData, device: Device, key: Keys | ServerKey | None) -> None:
        """Arrays come from `tfhe.encrypt` and `tfhe.load`."""
        self._handle = handle
        self._info = describe("sable_integers_info", lib.sable_integers_describe, handle)
        fingerprint = bytes(self._info.fingerprint.bytes)
        self._server = None if key is None else server_for(key, "tfhe", fingerprint)
        self.device = device

    @property
    def _type(self) -> IntegerType:
        return IntegerType(bool(self._info.signedness), self._info.bits)

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __len__(self) -> int:
        return int(self._info.count)

    def __repr__(self) -> str:
        return f"<tfhe.Integers {len(self)} x {self.type} on {self.device.name}>"

    def _apply_many(self, function: CFunction, *operands: object) -> tuple[Integers, ...]:
        def record(first: Term, *terms: object) -> tuple[Term, ...]:
            return first._apply_many(function, *terms)

        return run(record, (self, *operands))

    def using(self, key: Keys | ServerKey) -> Integers:
        """The same array, which computes with this server key, as its results will."""
        return Integers(self._handle, self.device, key)

    def _derive(self, function: CFunction, *arguments: object) -> Integers:
        return Integers(self.device._create(function, OUT, *arguments), self.device, self._server)

    def _reduce(self, function: CFunction) -> Integers:
        return self._derive(function, required(self._server)._handle, self._handle)

    def __getitem__(self, index: slice | Clear) -> Integers:
        """As in NumPy, for a clear index, slice, list or mask. One element is an array too."""
        if isinstance(index, Operators):
            raise TypeError("an index must be clear; with an encrypted one, use tfhe.select")
        if isinstance(index, int | np.integer) and not isinstance(index, bool):
            if not -len(self) <= int(index) < len(self):
                raise IndexError(f"an array of {len(self)} elements has no index {index}")
            return self._derive(lib.sable_integers_slice, self._handle, int(index) % len(self), 1)
        picked = np.arange(len(self), dtype=np.uintp)[index]
        if picked.ndim > 1:
            raise IndexError(f"encrypted integers have one axis, not {picked.ndim}")
        indices = ffi.from_buffer("size_t[]", np.ascontiguousarray(picked))
        return self._derive(lib.sable_integers_take, self._handle, indices, picked.size)

    def __iter__(self) -> Iterator[Integers]:
        return (self[index] for index in range(len(self)))

    def sum(self) -> Integers:
        """An array of one element. It has NumPy's 64 bits, or more where those might wrap."""
        total = self._reduce(lib.sable_integers_sum)
        signed = self._type.signed or self.type == "bool"
        return total.astype(str(IntegerType(signed, max(total._type.bits, 64))))

    def min(self) -> Integers:
        return self._reduce(lib.sable_integers_least)

    def max(self) -> Integers:
        return self._reduce(lib.sable_integers_greatest)

    def any(self) -> Integers:
        return (self != 0)._reduce(lib.sable_integers_sum) != 0

    def all(self) -> Integers:
        return (self == 0)._reduce(lib.sable_integers_sum) == 0

    def decrypt(self, key: Keys | SecretKey) -> Array:
        """The narrowest of NumPy's types that holds this one; beyond 64 bits, Python's integers."""
        secret, size = secret_of(key, "tfhe"), self._type.size
        raw = bytearray(len(self) * size)
        values = ffi.from_buffer(raw), size, len(self)
        self.device._call(lib.sable_integers_decrypt, *values, secret._handle, self._handle)
        return self._type.unpack(raw)

    def save(self, path: StrPath) -> None:
        self.device._call(lib.sable_integers_save, self._handle, c_path(path))
