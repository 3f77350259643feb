"""Block ciphers on host memory, judged by libcrypto."""

import array
import gc
import mmap
import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import libcrypto
import numpy as np
import pytest

import sable

KEY, IV = bytes(range(16)), bytes(range(100, 116))
MODERN = [name for name in sable.ciphers() if name.startswith(("aes", "camellia"))]


@pytest.mark.parametrize("name", [*MODERN, "des-ede3-cbc"])
def test_bytes_match_libcrypto(name, device, rng):
    bits = re.search(r"\d{3}", name)
    key = rng.bytes((int(bits[0]) // 8 if bits else 24) * (2 if name.endswith("xts") else 1))
    cipher = sable.Cipher(name.upper(), key, device=device)
    iv, aad = rng.bytes(cipher.iv_size), b"header" if name.endswith("gcm") else b""
    for size in (16, 17, 4099) if name.endswith("xts") else (0, 1, 16, 4099):
        data = rng.bytes(size)
        wanted = libcrypto.encrypt(name, key, data, iv, aad)
        assert cipher.encrypt(data, iv, aad=aad) == wanted
        assert cipher.decrypt(wanted, iv, aad=aad) == data


@pytest.mark.parametrize(
    "make",
    [
        lambda: bytearray(48),
        lambda: memoryview(bytearray(51))[3:],
        lambda: array.array("d", range(6)),
        lambda: mmap.mmap(-1, 48),
        lambda: np.arange(12, dtype=np.float32).reshape(3, 4),
        lambda: np.ones(4, [("One", "i4"), ("b", "f8")]),
    ],
)
def test_any_buffer_is_encrypted_in_place(make, device):
    data = make()
    before = bytes(data)
    cipher = sable.Cipher(
        "aes-128-cbc", np.frombuffer(KEY, np.uint32), padding=False, device=device
    )
    assert cipher.encrypt_in_place(data, IV) == b""
    assert bytes(data) == libcrypto.encrypt("aes-128-cbc", KEY, before, IV, padding=False)
    cipher.decrypt_in_place(data, IV)
    assert bytes(data) == before


def test_sectors_are_numbered_from_the_iv(device, rng):
    key, data = rng.bytes(32), rng.bytes(3 * 512)
    numbers = [number.to_bytes(16, "little") for number in (255, 256, 257)]
    wanted = b"".join(
        libcrypto.encrypt("aes-128-xts", key, data[512 * i : 512 * (i + 1)], number)
        for i, number in enumerate(numbers)
    )
    cipher = sable.Cipher(
        "aes-128-xts", key, sector_size=512, aes_variant="bitsliced", device=device
    )
    assert cipher.encrypt(data, numbers[0]) == wanted


def test_gcm_gives_nothing_without_the_right_tag(device):
    cipher, iv = sable.Cipher("aes-128-gcm", KEY, device=device), IV[:12]
    data = bytearray(b"attack at dawn")
    tag = cipher.encrypt_in_place(data, iv, aad=b"to")
    sealed = libcrypto.encrypt("aes-128-gcm", KEY, b"attack at dawn", iv, b"to")
    assert data + tag == sealed
    with pytest.raises(sable.WrongKeyError):
        cipher.decrypt_in_place(data, iv, tag=tag, aad=b"from")
    with pytest.raises(sable.ArgumentError, match="16 bytes, not 4"):
        cipher.decrypt_in_place(data, iv, tag=tag[:4], aad=b"to")
    with pytest.raises(sable.DataError, match="tag"):
        cipher.decrypt(sealed[:15], iv)
    with pytest.raises(sable.ArgumentError, match="tag"):
        cipher.encrypt_into(data, data, iv)
    assert data + tag == sealed
    cipher.decrypt_in_place(data, iv, tag=tag, aad=b"to")
    assert data == b"attack at dawn"


def test_a_cipher_is_not_freed_while_its_stream_is_at_work(device):
    cipher = sable.Cipher("aes-128-ctr", KEY, device=device)
    cipher.encrypt(bytes(16), IV)
    gc.collect()  # other tests' garbage
    with device._stream():
        del cipher
        assert [free for free, *_ in device._garbage] == [sable._ffi.lib.sable_cipher_free]
    assert not device._garbage


def test_threads_share_a_cipher(device, rng):
    cipher = sable.Cipher("aes-128-ctr", KEY, device=device)
    jobs = [(rng.bytes(100_000), rng.bytes(16)) for _ in range(16)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda job: cipher.encrypt(*job), jobs))
    assert found == [libcrypto.encrypt("aes-128-ctr", KEY, *job) for job in jobs]


@pytest.mark.parametrize(
    "use",
    [
        lambda cipher, data: cipher.encrypt(data, b""),
        lambda cipher, data: cipher.decrypt(data, IV),
        lambda cipher, data: cipher.encrypt_into(data, data, IV),
        lambda cipher, data: cipher.decrypt_into(b"constant", data, IV),
        lambda cipher, data: cipher.decrypt_in_place(data, IV, tag=IV),
    ],
)
def test_a_mapped_file_can_be_closed_as_an_error_passes(use, device):
    with pytest.raises(sable.Error), mmap.mmap(-1, 48) as data:
        use(sable.Cipher("aes-128-gcm", KEY, device=device), data)


def test_mistakes_are_named(device):
    ctr, cbc = (sable.Cipher(f"aes-128-{mode}", KEY, device=device) for mode in ("ctr", "cbc"))
    for mistake, cause in [
        (lambda: sable.Cipher("rot-13", KEY), "rot-13"),
        (lambda: sable.Cipher("aes-256-ctr", KEY), "32"),
        (lambda: sable.Cipher("aes-128-ctr", KEY, aes_variant="fast"), "fast"),
        (lambda: ctr.encrypt(b"no IV"), "IV"),
        (lambda: ctr.encrypt(b"", IV, aad=b"x"), "takes no aad"),
        (lambda: ctr.decrypt_in_place(bytearray(1), IV, tag=IV), "takes no tag"),
        (lambda: ctr.encrypt_in_place(b"constant", IV), "read-only"),
        (lambda: ctr.encrypt_in_place(np.zeros((2, 2)).T, IV), "contiguous"),
        (lambda: ctr.encrypt_in_place(np.array([None]), IV), "Python objects"),
        (lambda: ctr.encrypt_into(bytearray(3), b"four", IV), "3"),
        (lambda: cbc.encrypt_in_place(bytearray(16), IV), "padding=False"),
    ]:
        with pytest.raises(sable.ArgumentError, match=cause):
            mistake()
    with pytest.raises(sable.DataError, match="padding"):
        cbc.decrypt(bytes(16), IV)
    with pytest.raises(TypeError, match="not str"):
        ctr.encrypt("text", IV)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, "48 bytes .* not in the memory of a GPU"),
        ({"strides": (16, 99, 4)}, "48 bytes .* not in the memory of a GPU"),
        ({"strides": (4, 4, 12)}, "contiguous"),
        ({"strides": (-16, 16, 4)}, "contiguous"),
        ({"strides": (0, 0, 4)}, "contiguous"),
        ({"data": (64, True)}, "read-only"),
        ({"mask": object()}, "mask"),
    ],
)
def test_a_gpu_array_is_checked_before_it_is_touched(changes, cause):
    host = np.zeros((3, 1, 4), np.float32)
    claim = SimpleNamespace(__cuda_array_interface__=host.__array_interface__ | changes)
    with pytest.raises(sable.ArgumentError, match=cause):
        sable.Cipher("aes-128-ctr", KEY).encrypt_in_place(claim, IV)
    assert not host.any()
