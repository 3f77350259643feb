"""Records that libcrypto has encrypted become a table."""

import mmap
import struct
from decimal import Decimal

import libcrypto
import pytest

import sable

KEY, IV = bytes(range(16)), bytes(range(100, 116))
RECORD = {"age": "u8", "cost": "i16.2", "zip": "text3"}
CLEAR = struct.pack("<" + "Bh3s" * 2, 9, 1, b"x", 200, -1999, b"007")
MESSAGE = libcrypto.encrypt("aes-128-ctr", KEY, CLEAR, IV)


@pytest.fixture(scope="module")
def keys():
    return sable.keygen("tfhe", "insecure-test", transcipher=True)


def test_records_become_a_table(keys, device, tmp_path):
    sable.wrap_key(keys.public, KEY).save(tmp_path / "wrapped")
    wrapped = sable.WrappedKey.load(tmp_path / "wrapped")
    assert wrapped.cipher == "aes-128-ctr"
    table = sable.transcipher(
        keys.server, wrapped, MESSAGE[6:], IV, RECORD, first_record=1, device=device
    )
    assert table.decrypt(keys).rows == [(200, Decimal("-19.99"), "007")]
    result = table.query(keys, "SELECT age + 1 FROM t", device=device)
    assert result.decrypt(keys).item() == 201


def test_mistakes_leave_no_file(keys, tfhe_keys, device, tmp_path):
    given = {"key": keys, "wrapped": sable.wrap_key(keys, KEY), "data": MESSAGE, "iv": IV}
    given |= {"record": RECORD, "device": device, "path": tmp_path / "t.sable"}
    for change, error, cause in [
        ({"data": MESSAGE[:-1]}, sable.DataError, "whole number of records"),
        ({"iv": IV[:12]}, sable.ArgumentError, "12 bytes"),
        ({"record": {"age": "u7"}}, sable.ArgumentError, "u7"),
        ({"wrapped": KEY}, TypeError, "wrap_key"),
        ({"wrapped": sable.wrap_key(tfhe_keys, KEY)}, sable.WrongKeyError, "key"),
        ({"progress": lambda *_: 1 / 0}, ZeroDivisionError, "zero"),
    ]:
        with pytest.raises(error, match=cause):
            sable.transcipher(**given | change)
    with pytest.raises(sable.DataError), mmap.mmap(-1, 7) as data:  # closing must not fail
        sable.transcipher(**given | {"data": data})
    assert not list(tmp_path.iterdir())
    with pytest.raises(sable.ArgumentError, match="24"):
        sable.wrap_key(keys, bytes(24))
