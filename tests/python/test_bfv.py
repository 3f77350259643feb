"""BFV's integers."""

import numpy as np
import pytest

import sable
from sable import bfv


def test_values_beyond_the_modulus_are_refused(device):
    keys = bfv.keygen(plain_modulus=65537, allow_insecure=True, rotations=())
    x = bfv.encrypt(keys, [-32768, 32768], device=device)
    assert (x.modulus, x.decrypt(keys).dtype) == (65537, np.int64)
    assert (x + 1).decrypt(keys).tolist() == [-32767, -32768]
    assert x.depth_left >= 1
    for value in 32769, np.array([2**64 - 1], np.uint64), 0.5, np.array([1.0]):
        with pytest.raises(sable.DataError):
            bfv.encrypt(keys, value, device=device)
        with pytest.raises(sable.DataError):
            x * value


def test_wide_values_are_pythons_integers(device):
    keys = bfv.keygen(2, 100, allow_insecure=True, rotations=())
    values = np.array([2**64 - 1, 0], np.uint64)
    result = 3 - bfv.encrypt(keys, values, device=device) * 2**30 + [0, -(2**90)]
    assert result.decrypt(keys).tolist() == [3 - (2**64 - 1) * 2**30, 3 - 2**90]
    assert (bfv.encrypt(keys, -5, device=device) * 2**70 + 2**80).decrypt(keys) == 2**80 - 5 * 2**70


def test_weak_keys_need_the_opt_in():
    with pytest.raises(sable.InsecureError):
        bfv.keygen(3, polynomial_size=1024)
