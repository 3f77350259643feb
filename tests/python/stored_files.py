"""Writes small files of every kind, which test_stored_files.py holds later versions to.

usage: stored_files.py tests/released/VERSION     once, for a release that changes a format
"""

import hashlib
import lzma
import sys
from decimal import Decimal
from pathlib import Path

import sable
from sable import bfv, ckks, tfhe
from sable._ffi import OUT, c_path, call, create, lib, struct

NUMBERS = {"age": [34, 71, 68], "cost": [Decimal("1.50"), Decimal("-20.25"), Decimal("3.00")]}
NUMBER_TYPES = {"age": "u8", "cost": "i16.2"}
TEXTS = {"city": ["Oslo", "Nuuk", "Oslo"], "name": ["Åse", None, "a longer one"]}
TOTALS = "SELECT count(*), sum(cost), avg(age) FROM t"
ROWS = "SELECT age + 1, cost FROM t"
GROUPS = "SELECT city, max(age) FROM t WHERE age > 40 GROUP BY city"
# It has every kind of step that the other queries lack.
FORMULAS = """SELECT max(age) - min(age), sum(age) + sum(cost), -max(age) * min(age),
    max(age) / (min(age) - 4), max(age) % min(age), abs(min(age) - max(age)),
    min(max(age), sum(age)), max(min(age), sum(age)),
    CASE WHEN NOT (max(age) > min(age) AND sum(age) <> 3) OR min(age) = 7 THEN 1 ELSE 2 END
    FROM t"""
LONG_COLUMN = [i % 3 % 2 for i in range(4100)]  # more than one group
WIDE_NUMBERS = [2**40 + 1, -5]  # more than one plaintext prime
BLOCKS = [0, 7, 15]
INTEGERS = [-100, 0, 127]
VECTORS = [[1, -2, 3], [4, 5, -6]]
AES_KEY, LONG_AES_KEY, IV = bytes(range(16)), bytes(range(32)), bytes(range(16, 32))
RECORDS, RECORD_TYPES = bytes([1, 200, 2, 100]), {"id": "u8", "heat": "u8"}


def split_file(whole):
    """The header, and the tag and content of each section, as docs/file-format.md lays them out."""
    start = place = 56 + int.from_bytes(whole[20:24], "little") + 32
    sections = []
    while place < len(whole):
        end = place + 48 + int.from_bytes(whole[place + 8 : place + 16], "little")
        sections.append((whole[place : place + 4], whole[place + 48 : end]))
        place = end
    return whole[:start], sections


def join_file(header, sections):
    pieces = [header]
    for index, (tag, content) in enumerate(sections):
        fields = tag + index.to_bytes(4, "little") + len(content).to_bytes(8, "little")
        pieces += [fields, hashlib.sha256(header[-32:] + fields + content).digest(), content]
    return b"".join(pieces)


def save_partial(path, table, keys, sql, first_row, row_count):
    query = table._prepare(sql, None)
    arguments = keys.server._handle, query, first_row, row_count, struct("sable_query_options")
    partial = sable.Device("cpu")._create(lib.sable_query_run, OUT, *arguments)
    call(lib.sable_partial_save, partial, c_path(path))


def write_tables(folder, keys, texts):
    types = NUMBER_TYPES | ({"city": "category"} if texts else {})
    sable.encrypt_table(keys.public, NUMBERS | texts, types=types, path=folder / "public-table")
    table = sable.encrypt_table(keys, NUMBERS | texts, types=types, path=folder / "table")
    table.query(keys, TOTALS, path=folder / "totals")
    table.query(keys, ROWS, path=folder / "rows")
    if texts:
        table.query(keys, GROUPS, path=folder / "groups")
    return table


def write_tfhe(folder, keys):
    table = write_tables(folder, keys, TEXTS)
    sable.encrypt_parameters(keys, {"least": 40}, types={"least": "u8"}).save(folder / "parameters")
    tfhe.encrypt(keys, INTEGERS, "i8").save(folder / "integers")
    tfhe.encrypt_to_file(keys.public, INTEGERS, folder / "public-integers", "i8")
    packed = create(lib.sable_tfhe_packed_encrypt, OUT, keys.secret._handle, BLOCKS, len(BLOCKS))
    call(lib.sable_tfhe_packed_save, packed, c_path(folder / "blocks"))
    return table


def write_hollow_key(path, server):
    """A real server key is too large to keep. This one has its shapes, and zeros as its words."""
    server.save(path)
    header, sections = split_file(path.read_bytes())
    hollow = [(tag, words if tag == b"PART" else bytes(len(words))) for tag, words in sections]
    path.write_bytes(lzma.compress(join_file(header, hollow)))


def write_default_tfhe(folder):
    keys = tfhe.keygen(wide_lookups=True, transcipher=True)
    folder.mkdir(parents=True)
    keys.secret.save(folder / "secret.key")
    keys.public.save(folder / "public.key")
    write_tfhe(folder, keys)
    write_hollow_key(folder.parent / "hollow-server.key.xz", keys.server)


def write_rarer_layouts(folder, keys):
    table = sable.Table.load(folder / "table")
    table.query(keys, FORMULAS, path=folder / "formulas")
    save_partial(folder / "partial-formulas", table, keys, FORMULAS, 0, 2)
    save_partial(folder / "partial-rows", table, keys, ROWS, 0, 2)
    later = {"age": [1], "cost": [2], "city": ["Lima"], "name": ["x"]}
    sable.encrypt_table(keys, later, like=table, path=folder / "later-table")
    sable.encrypt_table(keys, {"bit": LONG_COLUMN}, path=folder / "long-table")
    (~tfhe.encrypt(keys, INTEGERS, "i8")).save(folder / "computed-integers")
    sable.wrap_key(keys, LONG_AES_KEY).save(folder / "long-wrapped-key")


def write_gates(folder):
    """Classic, with 32-bit words, Gaussian noise, and data under the small key."""
    params = struct("sable_tfhe_params")
    call(lib.sable_tfhe_params_named, params, b"boolean")
    params.lwe_dimension, params.glwe_dimension, params.polynomial_size = 8, 1, 256
    params.allow_insecure = True
    folder.mkdir(parents=True)
    secret = create(lib.sable_tfhe_secret_key_generate, OUT, params)
    server = create(
        lib.sable_tfhe_server_key_generate, OUT, secret, struct("sable_tfhe_key_options")
    )
    sable.SecretKey(secret).save(folder / "secret.key")
    sable.ServerKey(server).save(folder / "server.key")
    packed = create(lib.sable_tfhe_packed_encrypt, OUT, secret, [0, 1], 2)
    call(lib.sable_tfhe_packed_save, packed, c_path(folder / "blocks"))


def write_wide_bfv(folder):
    keys = sable.keygen("bfv", "insecure-test", depth=0, plain_bits=64)
    folder.mkdir(parents=True)
    keys.secret.save(folder / "secret.key")
    table = sable.encrypt_table(
        keys, {"n": WIDE_NUMBERS}, types={"n": "i48"}, path=folder / "table"
    )
    table.query(keys, "SELECT sum(n) FROM t", path=folder / "totals")


def write_tiny_tfhe(folder):
    keys = tfhe.keygen("insecure-test", wide_lookups=True, transcipher=True)
    keys.save(folder)
    save_partial(folder / "partial", write_tfhe(folder, keys), keys, TOTALS, 0, 2)
    wrapped = sable.wrap_key(keys, AES_KEY)
    wrapped.save(folder / "wrapped-key")
    sable.wrap_key(keys.public, AES_KEY).save(folder / "public-wrapped-key")
    upload = sable.Cipher("aes-128-ctr", AES_KEY).encrypt(RECORDS, IV)
    sable.transcipher(keys, wrapped, upload, IV, RECORD_TYPES, path=folder / "transciphered")
    write_rarer_layouts(folder, keys)


def write_rlwe(folder, scheme, keys, **encoding):
    keys.save(folder)
    save_partial(folder / "partial", write_tables(folder, keys, {}), keys, TOTALS, 0, 2)
    scheme.encrypt(keys, VECTORS, **encoding).save(folder / "vectors")
    scheme.encrypt(keys.public, VECTORS, **encoding).save(folder / "public-vectors")


def write_bootstrap_secret(folder):
    """Its server key is too large to keep; tests/bootstrap/released.c checks a list of parts."""
    params = struct("sable_rlwe_params")
    call(lib.sable_ckks_bootstrap_params_choose, params, struct("sable_ckks_bootstrap_needs"))
    folder.mkdir(parents=True)
    secret = create(lib.sable_rlwe_secret_key_generate, OUT, params)
    sable.SecretKey(secret).save(folder / "secret.key")


def write_all(folder):
    write_bootstrap_secret(folder / "ckks-bootstrap")
    write_default_tfhe(folder / "tfhe-default")
    write_tiny_tfhe(folder / "tfhe")
    write_gates(folder / "tfhe-gates")
    write_wide_bfv(folder / "bfv-wide")
    tiny = {"params": "insecure-test", "depth": 1}
    keys = sable.keygen("bfv", **tiny, plain_bits=24, rotations=[1, -2, "swap"])
    write_rlwe(folder / "bfv", bfv, keys)
    keys = sable.keygen("ckks", **tiny, scale_bits=60, headroom_bits=30, rotations=[1, "conjugate"])
    write_rlwe(folder / "ckks", ckks, keys, magnitude=8)


if __name__ == "__main__":
    write_all(Path(sys.argv[1]))
