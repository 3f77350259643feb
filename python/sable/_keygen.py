"""Making keys."""

from collections.abc import Iterable
from typing import TypeAlias

from ._ffi import OUT, CData, c_text, call, create, ffi, lib, struct
from .device import Device, DeviceLike
from .errors import ArgumentError
from .keys import Keys, PublicKey, SecretKey, ServerKey

Rotations: TypeAlias = Iterable[int | str]

_ROTATION_WORDS = {
    "sum": "sum_slots",
    "powers": "both_directions",
    "swap": "swap_or_conjugate",
    "conjugate": "swap_or_conjugate",
}


def tfhe_keys(params: str, wide_lookups: bool, transcipher: bool) -> Keys:
    named = struct("sable_tfhe_params")
    call(lib.sable_tfhe_params_named, named, c_text(params))
    secret = create(lib.sable_tfhe_secret_key_generate, OUT, named)
    extras = struct(
        "sable_tfhe_key_options", wide_lookups=bool(wide_lookups), transcipher=bool(transcipher)
    )
    return Keys(
        SecretKey(secret),
        PublicKey(create(lib.sable_tfhe_public_key_generate, OUT, secret)),
        ServerKey(create(lib.sable_tfhe_server_key_generate, OUT, secret, extras)),
    )


def rlwe_keys(
    params: CData,
    rotations: Rotations,
    bootstrap_slots: int | None = None,
    device: DeviceLike = "cpu",
) -> Keys:
    options = struct("sable_rlwe_key_options")
    steps = []
    for rotation in [rotations] if isinstance(rotations, str) else rotations:
        if not isinstance(rotation, str):
            steps.append(rotation)
        elif rotation in _ROTATION_WORDS:
            setattr(options, _ROTATION_WORDS[rotation], True)
        else:
            words = ", ".join(_ROTATION_WORDS)
            raise ArgumentError(f"rotations are steps and the words {words}, not {rotation!r}")
    try:
        options.steps = step_array = ffi.new("int64_t[]", steps)
    except OverflowError:
        raise ArgumentError("a rotation's step does not fit 64 bits") from None
    options.step_count = len(step_array)
    secret = create(lib.sable_rlwe_secret_key_generate, OUT, params)
    if bootstrap_slots is None:
        server = create(lib.sable_rlwe_server_key_generate, OUT, secret, options)
    else:
        with Device(device)._stream() as options.stream:
            server = create(
                lib.sable_ckks_bootstrap_key_generate, OUT, secret, bootstrap_slots, options
            )
    public = create(lib.sable_rlwe_public_key_generate, OUT, secret)
    return Keys(SecretKey(secret), PublicKey(public), ServerKey(server))


def keygen(
    scheme: str = "tfhe",
    params: str = "default",
    *,
    wide_lookups: bool = False,
    transcipher: bool = False,
    depth: int | None = None,
    plain_bits: int | None = None,
    scale_bits: int | None = None,
    headroom_bits: int | None = None,
    rotations: Rotations = (),
) -> Keys:
    """Keys for tables, with the options of `sable keygen`.

    For arrays, `tfhe.keygen`, `bfv.keygen` and `ckks.keygen` choose from what a computation needs.
    """
    numbers = {
        "depth": depth,
        "plain_bits": plain_bits,
        "scale_bits": scale_bits,
        "headroom_bits": headroom_bits,
    }
    given = {name: number for name, number in numbers.items() if number is not None}
    if scheme == "tfhe":
        if given or list(rotations):
            raise ArgumentError(f"{next(iter(given), 'rotations')} does not go with tfhe")
        return tfhe_keys(params, wide_lookups, transcipher)
    if scheme not in ("bfv", "ckks"):
        raise ArgumentError(f"there is no scheme {scheme!r}, only tfhe, bfv and ckks")
    if wide_lookups or transcipher:
        raise ArgumentError(f"wide_lookups and transcipher go with tfhe, not with {scheme}")
    named = struct("sable_table_needs")
    code = getattr(lib, f"SABLE_SCHEME_{scheme.upper()}")
    call(lib.sable_table_needs_named, named, code, c_text(params))
    fields = {name: getattr(named, name) for name in (*numbers, "scheme", "insecure")}
    chosen = struct("sable_rlwe_params")
    call(lib.sable_table_params_choose, chosen, struct("sable_table_needs", **fields | given))
    return rlwe_keys(chosen, rotations)
