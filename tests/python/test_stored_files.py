"""The files that releases have stored still open, decrypt, and compute with today's code."""

import lzma
import shutil
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
import stored_files as stored

import sable
from sable import bfv, ckks, tfhe
from sable._ffi import OUT, c_path, call, create, describe, ffi, lib, struct

RELEASES = sorted(
    path for path in (Path(__file__).parents[1] / "released").iterdir() if path.is_dir()
)
TOTALS = [3, Decimal("-15.75"), 173 / 3]
ROWS = [[35, Decimal("1.50")], [72, Decimal("-20.25")], [69, Decimal("3.00")]]
FORMULAS = [37, 157.25, -71 * 34, 2, 3, 37, 71, 173, 2]
WITH_SERVER_KEY = ["tfhe", "bfv", "ckks"]


def add_later_section(path):
    """As docs/file-format.md lets a later version do."""
    header, sections = stored.split_file(path.read_bytes())
    assert sections[-1] == (b"END ", b"")
    path.write_bytes(stored.join_file(header, [*sections[:-1], (b"news", b"?"), sections[-1]]))


@pytest.fixture(scope="module", params=[*RELEASES, None], ids=lambda p: p.name if p else "later")
def release(request, tmp_path_factory):
    if request.param:
        return request.param
    later = tmp_path_factory.mktemp("later") / "files"
    shutil.copytree(RELEASES[-1], later, copy_function=shutil.copyfile)
    for path in later.glob("*/*"):
        add_later_section(path)
    return later


def secret_key(folder):
    return sable.SecretKey.load(folder / "secret.key")


def assert_rows(answer, rows):
    np.testing.assert_allclose(np.array(answer.rows, float), np.array(rows, float), atol=1e-4)


def test_every_file_is_whole_and_every_kind_is_there(release):
    kinds = set()
    for path in release.glob("*/*"):
        call(lib.sable_file_verify, c_path(path))
        kinds.add(describe("sable_file_info", lib.sable_file_describe, c_path(path)).kind)
    assert kinds >= set(range(lib.SABLE_FILE_SECRET_KEY, lib.SABLE_FILE_WRAPPED_KEY + 1))


def test_the_default_set_keeps_its_security(release):
    assert not secret_key(release / "tfhe-default").insecure


@pytest.mark.parametrize("name", ["tfhe-default", *WITH_SERVER_KEY])
def test_tables_and_results_decrypt(release, name):
    folder = release / name
    secret = secret_key(folder)
    for table in "table", "public-table":
        answer = sable.Table.load(folder / table).decrypt(secret)
        for column, cells in stored.NUMBERS.items():
            np.testing.assert_allclose(answer[column], np.array(cells, float), atol=1e-4)
        if secret.scheme == "tfhe":
            assert {column: answer[column].tolist() for column in stored.TEXTS} == stored.TEXTS
    assert_rows(sable.Result.load(folder / "totals").decrypt(secret), [TOTALS])
    assert_rows(sable.Result.load(folder / "rows").decrypt(secret), ROWS)


@pytest.mark.parametrize("name", ["tfhe-default", *WITH_SERVER_KEY])
def test_public_keys_encrypt(release, name):
    table = sable.encrypt_table(sable.PublicKey.load(release / name / "public.key"), {"a": [5, 9]})
    assert_rows(table.decrypt(secret_key(release / name)), [[5], [9]])


@pytest.mark.parametrize("file", ["table", "public-table"])
@pytest.mark.parametrize("name", WITH_SERVER_KEY)
def test_tables_answer_new_queries(release, name, file, device):
    keys = sable.Keys.load(release / name)
    table = sable.Table.load(release / name / file)
    result = table.query(keys, "SELECT sum(age * age) FROM t", device=device)
    assert_rows(result.decrypt(keys), [[34**2 + 71**2 + 68**2]])


@pytest.mark.parametrize(
    ("name", "file", "sql", "rows"),
    [
        *((name, "partial", stored.TOTALS, [TOTALS]) for name in WITH_SERVER_KEY),
        ("tfhe", "partial-formulas", stored.FORMULAS, [FORMULAS]),
        ("tfhe", "partial-rows", stored.ROWS, ROWS),
    ],
    ids=[*WITH_SERVER_KEY, "formulas", "rows"],
)
def test_partial_results_merge_with_new_ones(release, name, file, sql, rows, device):
    keys = sable.Keys.load(release / name)
    query = sable.Table.load(release / name / "table")._prepare(sql, None)
    server, options = keys.server._handle, struct("sable_query_options")
    partial = create(lib.sable_partial_load, OUT, c_path(release / name / file))
    last_row = device._create(lib.sable_query_run, OUT, server, query, 2, 1, options)
    call(lib.sable_partial_merge, partial, last_row)
    result = sable.Result(device._create(lib.sable_query_finish, OUT, server, query, partial))
    assert_rows(result.decrypt(keys), rows)


@pytest.mark.parametrize("name", ["tfhe-default", "tfhe"])
def test_groups_integers_and_blocks_decrypt(release, name, device):
    folder = release / name
    secret = secret_key(folder)
    assert sable.Result.load(folder / "groups").decrypt(secret).rows == [("Nuuk", 71), ("Oslo", 68)]
    assert tfhe.load(folder / "integers", device=device).decrypt(secret).tolist() == stored.INTEGERS
    packed = create(lib.sable_tfhe_packed_load, OUT, c_path(folder / "blocks"))
    values = ffi.new("uint32_t[]", len(stored.BLOCKS))
    call(lib.sable_tfhe_packed_decrypt, values, len(values), secret._handle, packed, 0)
    assert list(values) == stored.BLOCKS


def test_parameters_and_categories_serve_a_query(release, device):
    folder = release / "tfhe"
    keys, parameters = sable.Keys.load(folder), sable.Table.load(folder / "parameters")
    sql = "SELECT city, count(name) FROM t WHERE age > :least GROUP BY city"
    result = sable.Table.load(folder / "table").query(keys, sql, parameters, device=device)
    assert result.decrypt(keys).rows == [("Nuuk", 0), ("Oslo", 1)]


def test_rarer_layouts_decrypt(release, device):
    folder = release / "tfhe"
    secret = secret_key(folder)
    assert_rows(sable.Result.load(folder / "formulas").decrypt(secret), [FORMULAS])
    both = sable.Table.load(folder / "table", folder / "later-table")
    assert both.decrypt(secret)["city"].tolist() == [*stored.TEXTS["city"], "Lima"]
    long_table = sable.Table.load(folder / "long-table")
    assert long_table.decrypt(secret)["bit"].tolist() == stored.LONG_COLUMN
    computed = tfhe.load(folder / "computed-integers", device=device)
    assert computed.decrypt(secret).tolist() == [~x for x in stored.INTEGERS]


def test_several_plaintext_primes_decrypt(release):
    folder = release / "bfv-wide"
    secret = secret_key(folder)
    assert sable.Table.load(folder / "table").decrypt(secret)["n"].tolist() == stored.WIDE_NUMBERS
    assert sable.Result.load(folder / "totals").decrypt(secret).rows == [
        (sum(stored.WIDE_NUMBERS),)
    ]


def test_a_key_for_gates_looks_up(release, device):
    folder = release / "tfhe-gates"
    server = sable.ServerKey.load(folder / "server.key")._handle
    packed = create(lib.sable_tfhe_packed_load, OUT, c_path(folder / "blocks"))
    blocks = device._create(lib.sable_tfhe_blocks_unpack, OUT, server, packed, 0, 2)
    flipped = device._create(lib.sable_tfhe_blocks_lookup, OUT, server, blocks, [1, 0], 1, ffi.NULL)
    packed = device._create(lib.sable_tfhe_blocks_pack, OUT, flipped)
    values = ffi.new("uint32_t[]", 2)
    call(lib.sable_tfhe_packed_decrypt, values, 2, secret_key(folder)._handle, packed, 0)
    assert list(values) == [1, 0]


@pytest.mark.parametrize("folder", RELEASES, ids=lambda path: path.name)
def test_the_shapes_of_a_default_server_key_still_pass(folder, tmp_path):
    path = tmp_path / "server.key"
    with lzma.open(folder / "hollow-server.key.xz") as hollow, path.open("wb") as whole:
        shutil.copyfileobj(hollow, whole)
    server = sable.ServerKey.load(path)
    path.unlink()
    table = sable.Table.load(folder / "tfhe-default" / "public-table")
    assert not server.insecure
    assert table.explain(server, stored.GROUPS, device="cpu").bootstrap_count > 0


@pytest.mark.parametrize("file", ["integers", "public-integers"])
def test_integers_take_a_wide_lookup(release, file, device):
    keys = sable.Keys.load(release / "tfhe")
    squares = tfhe.load(release / "tfhe" / file, keys, device=device).lookup(lambda x: x * x)
    assert squares.decrypt(keys).tolist() == [x * x for x in stored.INTEGERS]


@pytest.mark.parametrize("file", ["wrapped-key", "public-wrapped-key", "long-wrapped-key"])
def test_wrapped_keys_transcipher(release, file, device):
    folder = release / "tfhe"
    keys, wrapped = sable.Keys.load(folder), sable.WrappedKey.load(folder / file)
    key = stored.LONG_AES_KEY if file == "long-wrapped-key" else stored.AES_KEY
    upload = sable.Cipher(f"aes-{8 * len(key)}-ctr", key).encrypt(bytes([3, 50]), stored.IV)
    new = sable.transcipher(keys, wrapped, upload, stored.IV, stored.RECORD_TYPES, device=device)
    table = sable.Table.load(folder / "transciphered", new)
    answer = table.query(keys, "SELECT * FROM t", device=device).decrypt(keys)
    assert answer.rows == [(1, 200), (2, 100), (3, 50)]


@pytest.mark.parametrize("scheme", [bfv, ckks], ids=["bfv", "ckks"])
def test_vectors_multiply_and_rotate(release, scheme, device):
    folder = release / scheme.__name__.removeprefix("sable.")
    keys, clear = sable.Keys.load(folder), np.array(stored.VECTORS)
    x, y = (
        scheme.load(folder / file, keys, device=device) for file in ("vectors", "public-vectors")
    )
    np.testing.assert_allclose((x * y).decrypt(keys), clear * clear, atol=1e-4)
    np.testing.assert_allclose(x.rotate(1).decrypt(keys), np.roll(clear, -1, axis=1), atol=1e-4)
