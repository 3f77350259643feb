"""Block ciphers on PyTorch's tensors and CuPy's arrays, where they lie, judged by libcrypto."""

from types import SimpleNamespace

import libcrypto
import numpy as np
import pytest

import sable

KEY, IV = bytes(range(32)), bytes(range(100, 116))


@pytest.fixture(scope="module", params=["torch", "cupy"])
def gpu(request, device):
    """How a library sends an array to the device, fetches its bytes, and queues work on it."""
    if not device.name.startswith("cuda"):
        pytest.skip("this needs --device=cuda")
    library = pytest.importorskip(request.param)
    index = int(device.name.partition(":")[2])
    if request.param == "cupy":
        library.cuda.Device(index).use()
        return SimpleNamespace(
            send=library.asarray,
            fetch=lambda array: array.get().tobytes(),
            new_stream=lambda: library.cuda.Stream(non_blocking=True),
        )
    if not library.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    library.cuda.set_device(index)
    return SimpleNamespace(
        send=lambda array: library.from_numpy(array).cuda(),
        fetch=lambda tensor: tensor.cpu().numpy().tobytes(),
        new_stream=lambda: library.cuda.stream(library.cuda.Stream()),
    )


@pytest.mark.parametrize(
    "name", ["aes-256-ctr", "aes-256-gcm", "aes-128-xts", "aes-256-ecb", "aes-256-cbc"]
)
def test_an_array_is_encrypted_in_place(gpu, name, rng):
    clear = rng.standard_normal((1000, 1004), np.float32)
    array = gpu.send(clear)
    cipher = sable.Cipher(name, KEY, padding=False)
    iv = IV[: cipher.iv_size]
    tag = cipher.encrypt_in_place(array, iv)
    wanted = libcrypto.encrypt(name, KEY, clear.tobytes(), iv, padding=False)
    assert gpu.fetch(array) + tag == wanted
    cipher.decrypt_in_place(array, iv, tag=tag)
    assert gpu.fetch(array) == clear.tobytes()


def test_a_slice_leaves_its_neighbours(gpu, device, rng):
    clear = rng.integers(0, 256, 5000, np.uint8)
    array = gpu.send(clear)
    cipher = sable.Cipher("aes-256-ctr", KEY, device=device)
    cipher.encrypt_in_place(array[3:4002], IV)
    cipher.encrypt_in_place(array[:0], IV)
    middle = libcrypto.encrypt("aes-256-ctr", KEY, clear[3:4002].tobytes(), IV)
    assert gpu.fetch(array) == clear[:3].tobytes() + middle + clear[4002:].tobytes()


def test_work_queued_on_another_stream_comes_first(gpu):
    cipher = sable.Cipher("aes-256-ctr", KEY)
    count, additions = 1 << 26, 200  # each takes the GPU longer than it takes to queue
    with gpu.new_stream():
        array = gpu.send(np.zeros(count, np.int32))
        tail = array[-1024:]
        cipher.encrypt(tail, IV)  # so that no first use slows the call below
        for _ in range(additions):
            array += 1
        cipher.encrypt_in_place(tail, IV)
        found = gpu.fetch(tail)
    clear = np.full(1024, additions, np.int32).tobytes()
    assert found == libcrypto.encrypt("aes-256-ctr", KEY, clear, IV)


@pytest.mark.parametrize("name", ["aes-256-gcm", "aes-256-cbc"])
def test_a_message_passes_between_host_and_gpu(gpu, name, rng):
    clear = rng.integers(0, 256, 1001, np.uint8)
    cipher = sable.Cipher(name, KEY)
    iv = IV[: cipher.iv_size]
    wanted = libcrypto.encrypt(name, KEY, clear.tobytes(), iv)
    assert cipher.encrypt(gpu.send(clear), iv) == wanted
    sealed, opened = (gpu.send(np.zeros(len(wanted), np.uint8)) for _ in range(2))
    assert cipher.encrypt_into(sealed, clear, iv) == len(wanted)
    assert gpu.fetch(sealed) == wanted
    assert cipher.decrypt(sealed, iv) == clear.tobytes()
    assert cipher.decrypt_into(opened, sealed, iv) == len(clear)
    assert gpu.fetch(opened)[: len(clear)] == clear.tobytes()


def test_a_refused_array_stays_as_it_was(gpu):
    clear = np.arange(64, dtype=np.int32).reshape(8, 8)
    array = gpu.send(clear)
    for view in array.T, array[:, :4], array[::2]:
        with pytest.raises(sable.ArgumentError, match="contiguous"):
            sable.Cipher("aes-256-ctr", KEY).encrypt_in_place(view, IV)
    with pytest.raises(sable.ArgumentError, match="the cipher on cpu"):
        sable.Cipher("aes-256-ctr", KEY, device="cpu").encrypt_in_place(array, IV)
    with pytest.raises(sable.WrongKeyError):
        sable.Cipher("aes-256-gcm", KEY).decrypt_in_place(array, IV[:12], tag=bytes(16))
    assert gpu.fetch(array) == clear.tobytes()
