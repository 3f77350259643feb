"""A save that runs out of room leaves the earlier files as they were."""

import resource
from contextlib import contextmanager

import pytest

import sable
from sable import bfv, tfhe


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def check_saves(folder, target, save):
    save(target)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    largest = max(map(len, before.values()))
    for size in 0, largest // 2, largest - 1:
        with pytest.raises(sable.FileError, match="too large"), room_for(size):
            save(target)
        assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_each_object(tfhe_keys, tmp_path):
    table = sable.encrypt_table(tfhe_keys, {"a": [1]})
    bfv_keys = bfv.keygen(plain_modulus=65537, allow_insecure=True, rotations=())
    for save in (
        table.save,
        table.query(tfhe_keys, "SELECT a FROM t", device="cpu").save,
        lambda path: sable.encrypt_table(tfhe_keys, {"a": [1]}, path=path),
        tfhe.encrypt(tfhe_keys, [1], "u8", device="cpu").save,
        bfv.encrypt(bfv_keys, [1], device="cpu").save,
        sable.wrap_key(tfhe_keys, bytes(16)).save,
        lambda path: tfhe_keys.secret.save(path, force=True),
    ):
        check_saves(tmp_path, tmp_path / "file", save)


def test_a_set_of_keys(tmp_path):
    def save_new_keys(folder):
        sable.keygen("bfv", "insecure-test").save(folder, force=True)

    check_saves(tmp_path, tmp_path, save_new_keys)
