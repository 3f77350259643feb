"""From AES to TFHE: a server makes a table of records that it cannot read."""

from __future__ import annotations

from collections.abc import Mapping

from ._buffers import BufferLike, host_bytes
from ._callback import Progress, row_progress
from ._ffi import OUT, CData, StrPath, c_path, call, create, ffi, lib, struct, text
from ._schema import make_schema
from ._table_file import TableFile
from .device import Device, DeviceLike
from .errors import ArgumentError
from .keys import Keys, PublicKey, SecretKey, ServerKey, encrypting_key_of, server_of
from .table import Table


class WrappedKey:
    """An AES key, encrypted under TFHE. Its file is that of `sable wrap-key`."""

    def __init__(self, handle: CData) -> None:
        """Wrapped keys come from `wrap_key` and `load`."""
        self._handle = handle
        self.cipher: str = text(lib.sable_wrapped_key_cipher(handle))

    @classmethod
    def load(cls, path: StrPath) -> WrappedKey:
        return cls(create(lib.sable_wrapped_key_load, OUT, c_path(path)))

    def save(self, path: StrPath) -> None:
        call(lib.sable_wrapped_key_save, self._handle, c_path(path))

    def __repr__(self) -> str:
        return f"<WrappedKey {self.cipher}>"


def wrap_key(key: Keys | SecretKey | PublicKey, aes_key: BufferLike) -> WrappedKey:
    """Encrypts an AES key of 16 or 32 bytes, for a server to transcipher with."""
    chosen = encrypting_key_of(key, "tfhe")
    wrap = lib.sable_wrap_key_public if isinstance(chosen, PublicKey) else lib.sable_wrap_key
    secret = host_bytes("the AES key", aes_key)
    return WrappedKey(create(wrap, OUT, chosen._handle, secret, len(secret)))


def transcipher(
    key: Keys | ServerKey,
    wrapped: WrappedKey,
    data: BufferLike,
    iv: BufferLike,
    record: Mapping[str, str],
    *,
    first_record: int = 0,
    device: DeviceLike = "auto",
    path: StrPath | None = None,
    progress: Progress | None = None,
) -> Table:
    """Turns records under AES in counter mode into a table. Ctrl-C stops it.

    `record` gives the fields' names and types, in order. `data` begins with the record numbered
    `first_record` of the message whose IV is `iv`. The keys need `keygen(transcipher=True)`.
    """
    server = server_of(key, "tfhe")
    if not isinstance(wrapped, WrappedKey):
        raise TypeError(f"this takes a WrappedKey, from wrap_key, not {type(wrapped).__name__}")
    counter = host_bytes("the IV", iv)
    if len(counter) != lib.SABLE_TRANSCIPHER_IV_SIZE:
        raise ArgumentError(f"the IV has {len(counter)} bytes, not {lib.SABLE_TRANSCIPHER_IV_SIZE}")
    schema = make_schema(record, lib.sable_record_add_column)
    records = struct("sable_records", schema=schema, first_record=first_record)
    ffi.memmove(records.iv, counter, len(counter))
    with host_bytes("the data", data) as ciphertext:
        size = len(ciphertext)
        call(lib.sable_records_check, schema, ciphertext, size, size, b"the data")
        file = TableFile(path)
        device = Device(device)
        engine = device._create(
            lib.sable_transcipher_create, OUT, server._handle, wrapped._handle, borrows=server
        )
        with row_progress(progress) as report, device._stream():
            records.progress = report
            call(lib.sable_transcipher_table, engine, c_path(file.path), records, ciphertext, size)
    return Table([file])
