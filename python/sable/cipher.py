"""Block ciphers on bytes and on GPU arrays, with the same output as OpenSSL's."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ._buffers import BufferLike, Memory, host_bytes, memory_of
from ._ffi import OUT, CData, CFunction, c_text, call, create, ffi, lib, struct, text
from .device import Device, DeviceLike
from .errors import ArgumentError, DataError

_TAG_SIZE: int = lib.SABLE_CIPHER_TAG_SIZE
_AES_VARIANTS = {
    "tables": lib.SABLE_AES_TABLES,
    "four-threads": lib.SABLE_AES_FOUR_THREADS,
    "bitsliced": lib.SABLE_AES_BITSLICED,
}


def ciphers() -> list[str]:
    """The names that `Cipher` takes."""
    return [text(lib.sable_cipher_at(i).name) for i in range(lib.sable_cipher_count())]


def _sized(what: str, data: BufferLike) -> tuple[CData, int]:
    array = host_bytes(what, data)
    return array, len(array)


def _room_for(data: BufferLike, more: int) -> NDArray[np.uint8]:
    with memory_of("the data", data) as memory:
        return np.empty(memory.size + more, np.uint8)


class Cipher:
    """A cipher with its key. Each call is a whole message, and is done when it returns.

    Data is bytes, any contiguous buffer, or a GPU array with `__cuda_array_interface__`. A GPU
    array is worked on where it lies; other data on `device`, which is the CPU by default.
    Never use one IV twice with a key. Threads may share a cipher, and take turns on a device.
    """

    def __init__(
        self,
        name: str,
        key: BufferLike,
        *,
        device: DeviceLike | None = None,
        padding: bool = True,
        sector_size: int = 0,
        aes_variant: Literal["tables", "four-threads", "bitsliced"] = "tables",
    ) -> None:
        """ECB and CBC pad as PKCS #7 does. Without `sector_size`, XTS takes a message as one."""
        if aes_variant not in _AES_VARIANTS:
            raise ArgumentError(f"aes_variant is {', '.join(_AES_VARIANTS)}, not {aes_variant!r}")
        options = struct(
            "sable_cipher_options",
            no_padding=not padding,
            sector_size=sector_size,
            aes_variant=_AES_VARIANTS[aes_variant],
        )
        self._original = create(
            lib.sable_cipher_create, OUT, c_text(name), *_sized("the key", key), options
        )
        info = lib.sable_cipher_info_of(self._original)
        self.name: str = text(info.name)
        self.block_size: int = info.block_size
        self.iv_size: int = info.iv_size
        self._is_gcm = info.mode == lib.SABLE_MODE_GCM
        self._pads = padding and info.mode in (lib.SABLE_MODE_ECB, lib.SABLE_MODE_CBC)
        self._device = None if device is None else Device(device)
        self._handles: dict[Device, CData] = {}

    def __repr__(self) -> str:
        return f"<Cipher {self.name}>"

    def encrypt(self, data: BufferLike, iv: BufferLike = b"", *, aad: BufferLike = b"") -> bytes:
        """The ciphertext, which under GCM ends in its tag of 16 bytes."""
        out = _room_for(data, self.block_size)
        return out[: self.encrypt_into(out, data, iv, aad=aad)].tobytes()

    def decrypt(self, data: BufferLike, iv: BufferLike = b"", *, aad: BufferLike = b"") -> bytes:
        """A wrong tag is a `WrongKeyError`, and bad padding a `DataError`."""
        out = _room_for(data, 0)
        return out[: self.decrypt_into(out, data, iv, aad=aad)].tobytes()

    def encrypt_into(
        self, out: BufferLike, data: BufferLike, iv: BufferLike = b"", *, aad: BufferLike = b""
    ) -> int:
        """Writes what `encrypt` gives to the start of `out`, and returns its size."""
        with self._from_to(data, out) as (device, source, target):
            if self._is_gcm and target.size < source.size + _TAG_SIZE:
                raise ArgumentError(
                    f"out has {target.size} bytes, but {source.size} and a tag of {_TAG_SIZE} "
                    "must fit"
                )
            size, tag = self._encrypt(device, target.buffer, source.buffer, iv, aad)
            if tag and target.gpu:
                device._call(lib.sable_buffer_write, target.part(size, len(tag)), tag, len(tag))
            elif tag:
                ffi.memmove(target.part(size, len(tag)).address, tag, len(tag))
        return size + len(tag)

    def decrypt_into(
        self, out: BufferLike, data: BufferLike, iv: BufferLike = b"", *, aad: BufferLike = b""
    ) -> int:
        """Writes what `decrypt` gives to the start of `out`, and returns its size."""
        tag = ffi.new("char[]", _TAG_SIZE if self._is_gcm else 0)
        with self._from_to(data, out) as (device, source, target):
            size = source.size - len(tag)
            if size < 0:
                raise DataError(f"{source.size} bytes are too few to end in a tag of {_TAG_SIZE}")
            if self._is_gcm and source.gpu:
                device._call(lib.sable_buffer_read, tag, len(tag), source.part(size, len(tag)))
                device.wait()
            elif self._is_gcm:
                ffi.memmove(tag, source.part(size, len(tag)).address, len(tag))
            body = source.part(0, size)
            return self._decrypt(device, target.buffer, body, iv, aad, ffi.buffer(tag))

    def encrypt_in_place(
        self, data: BufferLike, iv: BufferLike = b"", *, aad: BufferLike = b""
    ) -> bytes:
        """Returns GCM's tag, which is empty in other modes. ECB and CBC need `padding=False`."""
        with self._in_place(data) as memory, self._working_on(memory) as device:
            return self._encrypt(device, memory.buffer, memory.buffer, iv, aad)[1]

    def decrypt_in_place(
        self,
        data: BufferLike,
        iv: BufferLike = b"",
        *,
        tag: BufferLike = b"",
        aad: BufferLike = b"",
    ) -> None:
        """A wrong tag is a `WrongKeyError`, and leaves the data as it was."""
        with self._in_place(data) as memory, self._working_on(memory) as device:
            self._decrypt(device, memory.buffer, memory.buffer, iv, aad, tag)

    def _in_place(self, data: BufferLike) -> AbstractContextManager[Memory]:
        if self._pads:
            raise ArgumentError(
                f"padding changes the size, so {self.name} needs padding=False to work in place"
            )
        return memory_of("the data", data, writable=True)

    @contextmanager
    def _from_to(
        self, data: BufferLike, out: BufferLike
    ) -> Iterator[tuple[Device, Memory, Memory]]:
        with (
            memory_of("the data", data) as source,
            memory_of("out", out, writable=True) as target,
            self._working_on(source, target) as device,
        ):
            yield device, source, target

    @contextmanager
    def _working_on(self, *memories: Memory) -> Iterator[Device]:
        gpus = {memory.gpu for memory in memories if memory.gpu}
        if len(gpus) > 1:
            raise ArgumentError("the data and out are on different GPUs; move one of them")
        device = self._device or next(iter(gpus), None) or Device("cpu")
        if gpus - {device}:
            raise ArgumentError(f"the array is on {gpus.pop().name}, the cipher on {device.name}")
        with device._hold():
            # This covers the stream that an array names, and PyTorch's, which names none.
            if gpus:
                call(lib.sable_device_wait, device._handle)
            try:
                yield device
            finally:
                device.wait()

    def _handle_on(self, device: Device) -> CData:
        """A cipher wipes its key through the stream that it last used, so each device has a copy.

        The caller holds the device.
        """
        if device not in self._handles:
            copy = create(lib.sable_cipher_copy, OUT, self._original, dispose=device._dispose)
            self._handles[device] = copy
        return self._handles[device]

    def _refuse_given(self, what: str, data: BufferLike) -> None:
        if len(host_bytes(what, data)):
            raise ArgumentError(f"{self.name} authenticates nothing, so it takes no {what}")

    def _crypt(
        self, function: CFunction, device: Device, out: CData, data: CData, iv: BufferLike
    ) -> int:
        written = ffi.new("size_t *")
        device._call(function, self._handle_on(device), out, written, data, *_sized("the IV", iv))
        return int(written[0])

    def _encrypt(
        self, device: Device, out: CData, data: CData, iv: BufferLike, aad: BufferLike
    ) -> tuple[int, bytes]:
        if not self._is_gcm:
            self._refuse_given("aad", aad)
            return self._crypt(lib.sable_cipher_encrypt, device, out, data, iv), b""
        tag = ffi.new("char[]", _TAG_SIZE)
        rest = (*_sized("the IV", iv), *_sized("aad", aad))
        device._call(
            lib.sable_cipher_seal, self._handle_on(device), out, tag, len(tag), data, *rest
        )
        return data.size, bytes(ffi.buffer(tag))

    def _decrypt(
        self,
        device: Device,
        out: CData,
        data: CData,
        iv: BufferLike,
        aad: BufferLike,
        tag: BufferLike,
    ) -> int:
        if not self._is_gcm:
            self._refuse_given("aad", aad)
            self._refuse_given("tag", tag)
            return self._crypt(lib.sable_cipher_decrypt, device, out, data, iv)
        # C takes shorter tags too, with which a forger could choose how much is checked.
        if (size := len(host_bytes("the tag", tag))) != _TAG_SIZE:
            raise ArgumentError(f"{self.name} needs its tag of {_TAG_SIZE} bytes, not {size}")
        rest = (*_sized("the tag", tag), *_sized("the IV", iv), *_sized("aad", aad))
        device._call(lib.sable_cipher_open, self._handle_on(device), out, data, *rest)
        return int(data.size)
