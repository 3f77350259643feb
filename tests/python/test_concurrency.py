"""Threads, forks and the garbage collector."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sable import bfv, tfhe


def test_threads_share_keys_arrays_and_a_device(tfhe_keys, device):
    keys = bfv.keygen(allow_insecure=True)
    x, v = tfhe.encrypt(tfhe_keys, [1, 2], "u4", device=device), bfv.encrypt(keys, 3, device=device)

    def work(n):
        return (x + n).decrypt(tfhe_keys).tolist(), (v * v + n).decrypt(keys).tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == [([1 + n, 2 + n], [9 + n]) for n in range(12)]


def test_other_threads_run_during_a_call(tfhe_keys, device):
    """No thread is ever preempted here, so this one runs only if the other's call lets it."""
    x = tfhe.encrypt(tfhe_keys, range(200), "u8", device=device)
    worker = threading.Thread(target=lambda: (x + x).decrypt(tfhe_keys))
    interval, seen_in_call = sys.getswitchinterval(), False
    sys.setswitchinterval(1000)
    try:
        worker.start()
        while worker.is_alive() and not seen_in_call:
            seen_in_call = device._in_call
            worker.join(1e-5)
    finally:
        sys.setswitchinterval(interval)
        worker.join()
    assert seen_in_call


FORK = """
import os, signal, sys, sable
from sable import tfhe

keys = tfhe.keygen("insecure-test")
x = tfhe.encrypt(keys, range(8), "u4", device=sys.argv[1]) + 1
if os.fork() == 0:
    signal.alarm(60)
    try:
        print((x + 1).sum().decrypt(keys))
    except sable.DeviceError as error:
        print("refused" if "forked" in str(error) else error)
    del x
    keys = tfhe.keygen("insecure-test")
    print((tfhe.encrypt(keys, range(8), "u4", device="cpu") + 2).sum().decrypt(keys))
    sys.exit()
assert os.wait()[1] == 0
print((x + 2).sum().decrypt(keys))
"""


def test_a_child_goes_on_with_the_cpu_and_is_refused_the_gpu(device):
    threads = os.environ | {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
    output = subprocess.check_output([sys.executable, "-c", FORK, device.name], env=threads)
    assert output.split() == [b"refused" if device.is_gpu else b"[44]", b"[44]", b"[52]"]


@pytest.mark.parametrize(
    "mistake",
    [
        "sable.wrap_key(sable.keygen('tfhe', 'insecure-test'), bytes(24))",
        "sable.Cipher('aes-128-ctr', memoryview(bytes(24)))",
        "sable.seal.Context(bytes(64))",
    ],
)
def test_a_kept_error_can_be_collected_with_its_buffers(mistake):
    program = f"""if True:
        import gc, sable
        def keep_in_a_cycle():
            try:
                {mistake}
            except sable.Error as error:
                kept = error
                print(type(kept).__name__)
        keep_in_a_cycle()
        gc.collect()"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.endswith("Error\n")
