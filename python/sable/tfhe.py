"""TFHE: exact arithmetic, comparisons and logic on encrypted integers, without a limit on depth."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from numpy.typing import ArrayLike, DTypeLike

from . import _numbers
from ._ffi import OUT, CFunction, StrPath, c_path, call, lib
from ._integer_operators import Clear, Operators, clear_values, is_number
from ._integer_type import IntegerType
from ._integers import Integers, Term, join, run
from ._keygen import tfhe_keys
from .device import Device, DeviceLike
from .errors import ArgumentError
from .keys import Keys, PublicKey, SecretKey, ServerKey, encrypting_key_of, secret_of, server_of

__all__ = [
    "Integers",
    "Term",
    "concatenate",
    "encrypt",
    "encrypt_to_file",
    "fuse",
    "keygen",
    "load",
    "maximum",
    "minimum",
    "select",
]

_T = TypeVar("_T", Integers, Term)


def keygen(
    params: str = "default", *, wide_lookups: bool = False, transcipher: bool = False
) -> Keys:
    """`wide_lookups` adds the part that tables of more than 4 bits need."""
    return tfhe_keys(params, wide_lookups, transcipher)


def _clear_arguments(values: ArrayLike, type: DTypeLike | None) -> tuple[object, ...]:
    array = _numbers.row_of_integers(values)
    kind = IntegerType.natural(values) if type is None else IntegerType.named(type)
    return kind.arguments(array)


def encrypt(
    key: Keys | SecretKey,
    values: ArrayLike,
    type: DTypeLike | None = None,
    *,
    device: DeviceLike = "auto",
) -> Integers:
    """`type` is "bool", "u1" to "u512", "i1" to "i512" or a dtype. Narrow types are far quicker.

    By default it is the array's dtype, or i64 for Python's integers.
    """
    if isinstance(key, PublicKey):
        raise TypeError("a public key encrypts only into a file: use tfhe.encrypt_to_file")
    secret, device = secret_of(key, "tfhe"), Device(device)
    clear = _clear_arguments(values, type)
    handle = device._create(lib.sable_integers_encrypt, OUT, secret._handle, *clear)
    return Integers(handle, device, key if isinstance(key, Keys) else None)


def encrypt_to_file(
    key: Keys | SecretKey | PublicKey,
    values: ArrayLike,
    path: StrPath,
    type: DTypeLike | None = None,
) -> None:
    """Needs no GPU. With the public key the file is small, and `load` needs the server key."""
    chosen = key.public if isinstance(key, Keys) else encrypting_key_of(key, "tfhe")
    if isinstance(chosen, SecretKey):
        encrypt(chosen, values, type, device="cpu").save(path)
    else:
        clear = _clear_arguments(values, type)
        call(lib.sable_integers_encrypt_to_file_public, c_path(path), chosen._handle, *clear)


def load(
    path: StrPath, key: Keys | ServerKey | None = None, *, device: DeviceLike = "auto"
) -> Integers:
    """Without the server key, the array can be decrypted but not computed on."""
    device = Device(device)
    if key is None:
        handle = device._create(lib.sable_integers_load, OUT, c_path(path))
    else:
        server = server_of(key, "tfhe")
        handle = device._create(lib.sable_integers_receive, OUT, server._handle, c_path(path))
    return Integers(handle, device, key)


def _apply(function: CFunction, *operands: _T | Clear) -> _T:
    for operand in operands:
        if isinstance(operand, Integers | Term):
            return operand._apply(function, *operands)
    raise TypeError("at least one argument must be an encrypted array")


def select(
    condition: _T | Clear, if_true: _T | Clear, if_false: _T | Clear, type: DTypeLike | None = None
) -> _T:
    """As `numpy.where`. The condition holds booleans. Two clear numbers need a `type`."""
    choices = (if_true, if_false)
    if type is None:
        if all(map(is_number, choices)):
            raise TypeError('two clear choices need a type, as in select(condition, 1, 2, "u8")')
        return _apply(lib.sable_term_select, condition, *choices)
    kind = IntegerType.named(type)
    for choice in choices:
        if not isinstance(choice, Operators):
            _numbers.check_range(clear_values(choice), kind.low, kind.high, str(kind))
    return _apply(
        lambda *terms: lib.sable_term_cast(lib.sable_term_select(*terms), *kind),
        condition,
        *choices,
    )


def minimum(left: _T | Clear, right: _T | Clear) -> _T:
    return _apply(lib.sable_term_min, left, right)


def maximum(left: _T | Clear, right: _T | Clear) -> _T:
    return _apply(lib.sable_term_max, left, right)


def concatenate(arrays: Iterable[Integers]) -> Integers:
    """The arrays end to end, in their common type."""
    parts = list(arrays)
    if not parts:
        raise ArgumentError("there is no array to concatenate")
    for part in parts:
        if not isinstance(part, Integers):
            raise TypeError(f"this takes encrypted arrays, not {type(part).__name__}")
    return join(parts)


def fuse(function: Callable[..., Any]) -> Callable[..., Any]:
    """Makes one circuit of a function, which is quicker than its operations one by one.

    The function gets a `Term` for each array, and gives a term, or a tuple or list of them.
    """

    @functools.wraps(function)
    def fused(*arguments: object, **named: object) -> Any:
        operands = (*arguments, *named.values())
        if any(isinstance(operand, Term) for operand in operands):
            return function(*arguments, **named)
        is_tuple = False

        def record(*terms: object) -> tuple[object, ...]:
            nonlocal is_tuple
            count = len(arguments)
            result = function(*terms[:count], **dict(zip(named, terms[count:], strict=True)))
            is_tuple = isinstance(result, tuple | list)
            return tuple(result) if is_tuple else (result,)

        results = run(record, operands)
        return results if is_tuple else results[0]

    return fused
