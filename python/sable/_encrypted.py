"""What all encrypted arrays share."""

import operator
from collections.abc import Callable
from typing import NoReturn, Protocol, TypeVar

from .errors import ArgumentError, WrongKeyError
from .keys import Keys, ServerKey, server_of


class Opaque:
    """Refuses what would need the values, where Python or NumPy would guess."""

    __array_ufunc__ = None  # so `array + x` comes to x.__radd__

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "an encrypted value is neither true nor false; decrypt it or, under TFHE, use "
            "tfhe.select, tfhe.minimum, &, | and ~ in place of if, min, and, or and not"
        )

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError("NumPy cannot read encrypted values; decrypt them first")

    def __array_function__(self, function: Callable[..., object], *_: object) -> NoReturn:
        raise TypeError(
            f"numpy.{function.__name__} cannot read encrypted values; use the array's own methods "
            "or its scheme's module, or decrypt first"
        )

    def __reduce__(self) -> NoReturn:
        raise TypeError("encrypted arrays are not pickled or copied; use save and load")


_F = TypeVar("_F", bound="_Factor")


class _Factor(Protocol):
    def __mul__(self: _F, other: _F, /) -> _F: ...


def power(base: _F, exponent: int) -> _F:
    """The low bits are multiplied first, so the depth is log2(exponent), rounded up."""
    if (exponent := operator.index(exponent)) < 1:
        raise ArgumentError(f"the exponent must be at least 1, not {exponent}")
    square, result = base, base if exponent & 1 else None
    while exponent := exponent >> 1:
        square = square * square
        if exponent & 1:
            result = square if result is None else result * square
    return base if result is None else result


def server_for(key: Keys | ServerKey, scheme: str, fingerprint: bytes) -> ServerKey:
    server = server_of(key, scheme)
    if server.fingerprint != fingerprint.hex():
        raise WrongKeyError(
            f"the array belongs to the key {fingerprint.hex()}, not to {server.fingerprint}"
        )
    return server


def required(server: ServerKey | None) -> ServerKey:
    if server is None:
        raise WrongKeyError("this needs the server key; give it to load, or call x.using(key)")
    return server
