"""CKKS: approximate arithmetic on thousands of real or complex numbers at once."""

from numpy.typing import ArrayLike

from . import _numbers
from ._ckks_functions import Function
from ._ckks_matrices import Matrix, matrix_rotations
from ._ckks_vectors import Evaluator, Vectors, encode
from ._ffi import StrPath, call, ffi, lib, struct
from ._keygen import Rotations, rlwe_keys
from ._vectors import context_of, encrypt_plain
from .device import Device, DeviceLike
from .keys import Keys, PublicKey, SecretKey, ServerKey, encrypting_key_of

__all__ = [
    "Evaluator",
    "Function",
    "Matrix",
    "Vectors",
    "bootstrap_keygen",
    "encrypt",
    "keygen",
    "load",
    "matrix_rotations",
]


def keygen(
    depth: int = 1,
    *,
    magnitude: float = 1,
    precision_bits: int = 0,
    rotations: Rotations = "sum",
    result_magnitude: float = 0,
    stays_small: bool = False,
    term_count: int = 0,
    slots: int = 0,
    sharing: bool = False,
    scale_bits: int = 0,
    polynomial_size: int = 0,
    allow_insecure: bool = False,
) -> Keys:
    """Keys for `depth` products in a row on values up to `magnitude`, and sums of `term_count`.

    `rotations` are steps, "sum" (which composes any rotation), "powers" (which does so sooner) and
    "conjugate". The other options are the fields of `sable_ckks_needs`, where 0 is the default.
    """
    flooding = struct("sable_ckks_sharing") if sharing else ffi.NULL
    needs = struct(
        "sable_ckks_needs",
        depth=depth,
        magnitude=magnitude,
        precision_bits=precision_bits,
        result_magnitude=result_magnitude,
        stays_small=stays_small,
        term_count=term_count,
        slot_count=slots,
        sharing=flooding,
        scale_bits=scale_bits,
        polynomial_size=polynomial_size,
        allow_insecure=allow_insecure,
    )
    params = struct("sable_rlwe_params")
    call(lib.sable_ckks_params_choose, params, needs)
    return rlwe_keys(params, rotations)


def bootstrap_keygen(
    slots: int = 0,
    *,
    depth: int = 0,
    magnitude: float = 1,
    rotations: Rotations = (),
    polynomial_size: int = 0,
    allow_insecure: bool = False,
    device: DeviceLike = "cpu",
) -> Keys:
    """Keys for an `Evaluator` of `slots` slots, by default all, with `depth` between bootstraps.

    A GPU as `device` is quicker, and holds the secret key until the work is done.
    """
    needs = struct(
        "sable_ckks_bootstrap_needs",
        depth=depth,
        magnitude=magnitude,
        polynomial_size=polynomial_size,
        allow_insecure=allow_insecure,
    )
    params = struct("sable_rlwe_params")
    call(lib.sable_ckks_bootstrap_params_choose, params, needs)
    return rlwe_keys(params, rotations, slots, device)


def encrypt(
    key: Keys | SecretKey | PublicKey,
    values: ArrayLike,
    *,
    magnitude: float = 0,
    device: DeviceLike = "auto",
) -> Vectors:
    """A value beyond `magnitude`, which the server sees, is refused. By default it is the keys'."""
    chosen, device = encrypting_key_of(key, "ckks"), Device(device)
    plain, layout, _ = encode(device, context_of(chosen), _numbers.floats(values), magnitude)
    server = key if isinstance(key, Keys) else None
    return Vectors(encrypt_plain(device, chosen, plain), device, layout, server)


def load(
    path: StrPath, key: Keys | ServerKey | None = None, *, device: DeviceLike = "auto"
) -> Vectors:
    """Products of two arrays, rotations and sums of slots need the server key."""
    return Vectors._load(path, key, device)
