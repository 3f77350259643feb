"""Queries under each scheme, judged by SQLite."""

import os
import signal
import sqlite3
import threading
from decimal import Decimal

import numpy as np
import pytest

import sable

PATIENTS = {
    "id": [1, 2, 3, 4],
    "zip": ["007", "7", None, "007"],
    "ward": ["b", "a", "b", None],
    "cost": [1.5, None, -2.5, 0.5],
}
TYPES = {"id": "u3", "zip": "text3", "ward": "category", "cost": "i6.1"}


def sqlite_rows(columns, sql, parameters=()):
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE t ({', '.join(columns)})")
    rows = zip(*columns.values(), strict=True)
    database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(columns))})", rows)
    found = database.execute(sql, parameters).fetchall()
    database.close()
    return found


@pytest.fixture(scope="module")
def patients(tfhe_keys):
    return sable.encrypt_table(tfhe_keys, PATIENTS, types=TYPES)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*), count(cost), avg(cost) FROM t WHERE id > 1",
        "SELECT ward, sum(id) FROM t GROUP BY ward",
        "SELECT zip, cost FROM t WHERE id != 1",
        "SELECT id FROM t WHERE id > 5",
        "SELECT max(id) FROM t WHERE id > 5",
    ],
)
def test_tfhe_agrees_with_sqlite(patients, tfhe_keys, device, sql):
    answer = patients.query(tfhe_keys.server, sql, device=device).decrypt(tfhe_keys.secret)
    assert answer.rows == sqlite_rows(PATIENTS, sql)


@pytest.mark.parametrize(
    ("sql", "values", "types"),
    [
        ("SELECT id FROM t WHERE zip = :zip", {"zip": "007"}, None),
        ("SELECT id FROM t WHERE cost < :c", {"c": 0.5}, {"C": "i6.1"}),
        ("SELECT count(*) FROM t WHERE id = :who", {"who": None}, {"who": "u3?"}),
    ],
)
def test_parameters_are_encrypted(patients, tfhe_keys, device, sql, values, types):
    parameters = sable.encrypt_parameters(tfhe_keys, values, types=types)
    result = patients.query(tfhe_keys, sql, parameters, device=device)
    assert result.decrypt(tfhe_keys).rows == sqlite_rows(PATIENTS, sql, values)


def test_parameters_keep_their_kind(tfhe_keys):
    values = {"a": "007", "b": np.int8(7), "c": Decimal("0.25"), "d": "", "e": True}
    parameters = sable.encrypt_parameters(tfhe_keys.public, values)
    assert list(parameters.types.values()) == ["text16", "i32", "i32.2", "text16", "i32"]
    assert parameters.decrypt(tfhe_keys).rows == [tuple(values.values())]
    for bad in float("inf"), float("-inf"), Decimal("Infinity"), None, [1]:
        with pytest.raises(sable.DataError, match="'a'"):
            sable.encrypt_parameters(tfhe_keys, {"a": bad})
    with pytest.raises(TypeError, match="dict"):
        sable.encrypt_parameters(tfhe_keys, [1])


@pytest.mark.parametrize("scheme", ["bfv", "ckks"])
def test_packed_schemes_agree_with_sqlite_over_several_tables(scheme, device, rng):
    keys = sable.keygen(scheme, "insecure-test")
    columns = {"a": rng.integers(-8, 8, 30).tolist(), "b": (rng.integers(0, 7, 30) / 2).tolist()}
    first, rest = ({n: c[part] for n, c in columns.items()} for part in (slice(9), slice(9, None)))
    head = sable.encrypt_table(keys, first, types={"a": "i4", "b": "u5.1"})
    table = sable.Table.load(head, sable.encrypt_table(keys.public, rest, like=head))
    for sql in "SELECT count(*), sum(a * b), avg(a) FROM t", "SELECT a, a * b - 1 FROM t":
        assert table.explain(keys, sql, device=device).depth == 1
        result = table.query(keys, sql, device=device)
        answer, shared = result.decrypt(keys), result.decrypt(keys, for_sharing=True)
        for index, wanted in enumerate(np.array(sqlite_rows(columns, sql)).T):
            assert np.all(np.abs(answer[index] - wanted) <= answer.error_bounds(index))
            assert np.all(np.abs(shared[index] - wanted) <= shared.error_bounds(index))
            assert np.all(answer.error_bounds(index) < (1e-2 if scheme == "ckks" else 1e-14))
        assert np.all(shared.error_bounds(1) > answer.error_bounds(1)) == (scheme == "ckks")
    with pytest.raises(sable.QueryError, match="TFHE"):
        table.query(keys, "SELECT max(a) FROM t", device=device)
    with pytest.raises(sable.UnsupportedError, match="'name'"):
        sable.encrypt_table(keys, {"name": ["007"]})


def test_files_pass_to_and_from_the_command(patients, tfhe_keys, device, tmp_path, command):
    sql = "SELECT id + 1 AS next FROM t"
    tfhe_keys.save(tmp_path)
    patients.save(tmp_path / "t")
    command("query", "--key", tmp_path / "server.key", tmp_path / "t", sql, "-o", tmp_path / "r")
    theirs = sable.Result.load(tmp_path / "r")
    assert (theirs.sql, theirs.decrypt(tfhe_keys)["next"].tolist()) == (sql, [2, 3, 4, 5])
    table = sable.Table.load(tmp_path / "t")
    table.query(tfhe_keys, sql, device=device, path=tmp_path / "written").save(tmp_path / "saved")
    for name in "written", "saved":
        printed = command("decrypt", "--key", tmp_path / "secret.key", tmp_path / name)
        assert printed == "next\n2\n3\n4\n5\n"
    with pytest.raises(sable.ArgumentError, match="would be lost"):
        table.query(tfhe_keys, sql, device=device, path=tmp_path / "t")


def test_explain_counts_only_the_work_that_is_needed(patients, tfhe_keys, device):
    free = patients.explain(tfhe_keys, "SELECT count(*) FROM t", device=device)
    cost = patients.explain(tfhe_keys, "SELECT count(*) FROM t WHERE id > 1", device=device)
    assert free.bootstrap_count == 0 < cost.bootstrap_count
    assert cost.seconds > 0 and cost.result_size > free.result_size


def test_mistakes_are_exceptions(patients, tfhe_keys, device):
    stranger = sable.keygen("tfhe", "insecure-test")
    with pytest.raises(sable.QueryError, match=r"position 8.*absent"):
        patients.query(tfhe_keys, "SELECT absent FROM t", device=device)
    with pytest.raises(sable.WrongKeyError):
        patients.query(stranger, "SELECT id FROM t", device=device)
    with pytest.raises(sable.WrongKeyError):
        patients.decrypt(stranger)
    with pytest.raises(TypeError, match="encrypt_parameters"):
        patients.query(tfhe_keys, "SELECT :a FROM t", {"a": 1}, device=device)
    twins = patients.query(tfhe_keys, "SELECT 1 AS a, 2 AS a FROM t", device=device)
    with pytest.raises(sable.ArgumentError, match="position"):
        twins.decrypt(tfhe_keys)["a"]


def test_ctrl_c_stops_a_query_and_leaves_no_file(tfhe_keys, device, tmp_path):
    table = sable.encrypt_table(tfhe_keys, {"a": np.arange(20_000) % 251})
    started, reports = threading.Event(), []

    def interrupt():
        started.wait()
        os.kill(os.getpid(), signal.SIGINT)

    def report(done, _total):
        reports.append(done)
        started.set()

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a runner may ignore it
    threading.Thread(target=interrupt, daemon=True).start()
    sql = "SELECT a * a FROM t"
    with pytest.raises(KeyboardInterrupt):
        table.query(tfhe_keys, sql, device=device, path=tmp_path / "r", progress=report)
    signal.signal(signal.SIGINT, previous)
    assert reports[-1] < len(table)
    assert not list(tmp_path.iterdir())
    count = table.query(tfhe_keys, "SELECT count(*) FROM t", device=device).decrypt(tfhe_keys)
    assert count.item() == len(table)


def test_an_exception_from_progress_is_raised(patients, tfhe_keys, device):
    with pytest.raises(ZeroDivisionError):
        patients.query(tfhe_keys, "SELECT id FROM t", device=device, progress=lambda n, _: 1 / n)
