"""The operators of encrypted integers, each as the terms of an expression that it records."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _numbers
from ._encrypted import Opaque
from ._ffi import CData, CFunction, call, ffi, lib, struct
from ._integer_type import IntegerType
from ._numbers import Array
from .errors import ArgumentError

Number: TypeAlias = int | np.integer[Any] | np.bool_
Clear: TypeAlias = Number | Array | Sequence[int]
_T = TypeVar("_T", bound="Operators")


def is_number(operand: object) -> bool:
    return isinstance(operand, int | np.integer | np.bool_)


def clear_values(operand: Any) -> Array:
    is_array = isinstance(operand, list | tuple | range) or hasattr(operand, "__array__")
    if not is_number(operand) and (not is_array or np.isscalar(operand)):
        raise TypeError(
            "encrypted integers go with each other, and with clear integers or arrays of them, "
            f"not with {type(operand).__name__}"
        )
    return _numbers.row_of_integers(operand)


def _is_narrow(operand: Any) -> bool:
    """Whether it brings no type with room to count in."""
    if isinstance(operand, Operators):
        return operand.type == "bool"
    return is_number(operand) or IntegerType.natural(operand).bits == 1


def _check_room(*operands: object) -> None:
    """Python's booleans count on, where these would wrap at once or in the next step."""
    if all(map(_is_narrow, operands)):
        raise TypeError('booleans would wrap here; use &, |, ^ and ~, or astype("u8") first')


def _forward(function: CFunction) -> Callable[[_T, _T | Clear], _T]:
    return lambda self, other: self._apply(function, self, other)


def _reflected(function: CFunction) -> Callable[[_T, Clear], _T]:
    return lambda self, other: self._apply(function, other, self)


def _compare(comparison: int, left: CData, right: CData) -> CData:
    return lib.sable_term_compare(left, comparison, right)


def type_of(term: CData) -> IntegerType:
    signedness, bits = ffi.new("sable_signedness *"), ffi.new("uint32_t *")
    call(lib.sable_term_type, signedness, bits, term)
    return IntegerType(bool(signedness[0]), bits[0])


def _floor_divide(dividend: CData, divisor: CData) -> tuple[CData, CData]:
    """The library rounds towards 0, and Python downwards."""
    rest = ffi.new("sable_term *")
    quotient = lib.sable_term_divide_with_remainder(rest, dividend, divisor)
    if not type_of(quotient).signed:
        return quotient, rest[0]
    zero = lib.sable_expression_literal(quotient.expression, 0)
    less = partial(_compare, lib.SABLE_LESS)
    rounded_up = lib.sable_term_or(
        lib.sable_term_and(less(rest[0], zero), less(zero, divisor)),
        lib.sable_term_and(less(zero, rest[0]), less(divisor, zero)),
    )
    correction = lib.sable_term_select(rounded_up, divisor, zero)
    return (
        lib.sable_term_cast(lib.sable_term_subtract(quotient, rounded_up), *type_of(quotient)),
        lib.sable_term_add(rest[0], correction),
    )


def _shift_clear(shift: CFunction, number: CData, amount: CData) -> CData:
    """As in NumPy, the number takes the type that it has beside the amount."""
    common = type_of(lib.sable_term_add(number, amount))
    return shift(lib.sable_term_cast(number, *common), amount)


def _with_flag(function: CFunction, left: CData, right: CData) -> tuple[CData, CData]:
    flag = ffi.new("sable_term *")
    return function(flag, left, right), flag[0]


class Operators(Opaque):
    def _apply_many(self: _T, function: CFunction, *operands: object) -> tuple[_T, ...]:
        """`function` takes a `sable_term` for each operand, and gives a tuple of them."""
        raise NotImplementedError

    def _apply(self: _T, function: CFunction, *operands: object) -> _T:
        return self._apply_many(lambda *terms: (function(*terms),), *operands)[0]

    @property
    def _type(self) -> IntegerType:
        raise NotImplementedError

    @property
    def type(self) -> str:
        """Such as "u8", "i13" or "bool"."""
        return str(self._type)

    def _count(self: _T, function: CFunction, *operands: object) -> _T:
        _check_room(*operands)
        return self._apply(function, *operands)

    def __add__(self: _T, other: _T | Clear) -> _T:
        return self._count(lib.sable_term_add, self, other)

    def __radd__(self: _T, other: Clear) -> _T:
        return self + other

    def __sub__(self: _T, other: _T | Clear) -> _T:
        return self._count(lib.sable_term_subtract, self, other)

    def __rsub__(self: _T, other: Clear) -> _T:
        return self._count(lib.sable_term_subtract, other, self)

    def __mul__(self: _T, other: _T | Clear) -> _T:
        if isinstance(other, int | np.integer) and other not in (0, 1):
            _check_room(self)
        return self._apply(lib.sable_term_multiply, self, other)

    def __rmul__(self: _T, other: Clear) -> _T:
        return self * other

    __and__, __rand__ = _forward(lib.sable_term_and), _reflected(lib.sable_term_and)
    __or__, __ror__ = _forward(lib.sable_term_or), _reflected(lib.sable_term_or)
    __xor__, __rxor__ = _forward(lib.sable_term_xor), _reflected(lib.sable_term_xor)
    __lt__ = _forward(partial(_compare, lib.SABLE_LESS))
    __le__ = _forward(partial(_compare, lib.SABLE_LESS_OR_EQUAL))
    __gt__ = _forward(partial(_compare, lib.SABLE_GREATER))
    __ge__ = _forward(partial(_compare, lib.SABLE_GREATER_OR_EQUAL))

    def __eq__(self: _T, other: _T | Clear) -> _T:  # type: ignore[override]
        return self._apply(partial(_compare, lib.SABLE_EQUAL), self, other)

    def __ne__(self: _T, other: _T | Clear) -> _T:  # type: ignore[override]
        return self._apply(partial(_compare, lib.SABLE_NOT_EQUAL), self, other)

    def __neg__(self: _T) -> _T:
        return self._count(lib.sable_term_negate, self)

    def __pos__(self: _T) -> _T:
        return self

    def __abs__(self: _T) -> _T:
        return self._apply(lib.sable_term_abs, self)

    def __invert__(self: _T) -> _T:
        return self._apply(lib.sable_term_not, self)

    def _divide(self: _T, dividend: object, divisor: object, wanted: slice) -> tuple[_T, ...]:
        if not isinstance(divisor, Operators) and not clear_values(divisor).all():
            raise ZeroDivisionError("integer division or modulo by zero")
        return self._apply_many(lambda *terms: _floor_divide(*terms)[wanted], dividend, divisor)

    def __divmod__(self: _T, other: _T | Clear) -> tuple[_T, ...]:
        return self._divide(self, other, slice(2))

    def __rdivmod__(self: _T, other: Clear) -> tuple[_T, ...]:
        return self._divide(other, self, slice(2))

    def __floordiv__(self: _T, other: _T | Clear) -> _T:
        return self._divide(self, other, slice(1))[0]

    def __rfloordiv__(self: _T, other: Clear) -> _T:
        return self._divide(other, self, slice(1))[0]

    def __mod__(self: _T, other: _T | Clear) -> _T:
        return self._divide(self, other, slice(1, 2))[0]

    def __rmod__(self: _T, other: Clear) -> _T:
        return self._divide(other, self, slice(1, 2))[0]

    def __pow__(self: _T, exponent: int) -> _T:
        if (exponent := operator.index(exponent)) < 0:
            raise ArgumentError(f"the exponent {exponent} is negative")

        def power(base: CData, one: CData) -> CData:
            result = lib.sable_term_cast(one, *type_of(base))
            for bit in f"{exponent:b}":
                result = lib.sable_term_multiply(result, result)
                result = lib.sable_term_multiply(result, base) if bit == "1" else result
            return result

        return self._apply(power, self, 1)

    def _shift(self: _T, function: CFunction, amount: _T | Clear) -> _T:
        if not isinstance(amount, Operators) and (clear_values(amount) < 0).any():
            raise ArgumentError(f"the count {clear_values(amount).min()} is negative")
        return self._apply(function, self, amount)

    def __lshift__(self: _T, amount: _T | Clear) -> _T:
        _check_room(self)
        return self._shift(lib.sable_term_shift_left, amount)

    def __rlshift__(self: _T, number: Clear) -> _T:
        return self._count(partial(_shift_clear, lib.sable_term_shift_left), number, self)

    def __rshift__(self: _T, amount: _T | Clear) -> _T:
        return self._shift(lib.sable_term_shift_right, amount)

    __rrshift__ = _reflected(partial(_shift_clear, lib.sable_term_shift_right))

    def rotate_left(self: _T, amount: _T | Clear) -> _T:
        """Rotates the bits of each element."""
        return self._shift(lib.sable_term_rotate_left, amount)

    def rotate_right(self: _T, amount: _T | Clear) -> _T:
        return self._shift(lib.sable_term_rotate_right, amount)

    def add_checked(self: _T, other: _T | Clear) -> tuple[_T, ...]:
        """The sum, and booleans that are true where it has wrapped."""
        return self._apply_many(partial(_with_flag, lib.sable_term_add_checked), self, other)

    def subtract_checked(self: _T, other: _T | Clear) -> tuple[_T, ...]:
        return self._apply_many(partial(_with_flag, lib.sable_term_subtract_checked), self, other)

    def multiply_checked(self: _T, other: _T | Clear) -> tuple[_T, ...]:
        return self._apply_many(partial(_with_flag, lib.sable_term_multiply_checked), self, other)

    def astype(self: _T, type: DTypeLike) -> _T:
        """As in NumPy, values outside the type wrap, and "bool" tells which are not 0."""
        kind = IntegerType.named(type)
        if str(kind) == "bool" and type != "u1":
            return self.__ne__(0)
        return self._apply(lambda term: lib.sable_term_cast(term, *kind), self)

    def lookup(
        self: _T, table: ArrayLike | Callable[[int], int], type: DTypeLike | None = None
    ) -> _T:
        """Any function of up to 16 bits. More than 4 need keys with `wide_lookups`.

        A list has an entry for each value of this type, from the least. The result's type is by
        default the narrowest that holds the entries.
        """
        domain = self._type
        if domain.bits > lib.SABLE_LOOKUP_MAX_INPUT_BITS:
            raise ArgumentError(f"a lookup takes at most 16 bits, not {domain}; use astype")
        if callable(table):
            table = [table(value) for value in range(domain.low, domain.high + 1)]
        entries = _numbers.integers(table)
        if entries.shape != (1 << domain.bits,):
            raise ArgumentError(
                f"a table for {domain} has {1 << domain.bits} entries, not {entries.shape}"
            )
        if type is None:
            kind = IntegerType.narrowest(int(entries.min()), int(entries.max()))
        else:
            kind = IntegerType.named(type)
        packed = ffi.from_buffer(kind.pack(entries))
        described = struct(
            "sable_lookup_table",
            input_bits=domain.bits,
            output_bits=kind.bits,
            entries=packed,
            entry_size=kind.size,
        )
        return self._apply(lambda term: lib.sable_term_lookup(term, described, kind.signed), self)
