"""Tables from columns and from CSV files, and their rows as answers."""

import enum
import gc
import os
from decimal import Decimal

import numpy as np
import pytest

import sable


class Frame:
    """As pandas has it: iteration gives the headings."""

    shape = (2, 1)

    def __iter__(self):
        return iter(["heading"])


@pytest.mark.parametrize(
    ("column", "kind", "cells"),
    [
        ([1, 255], "u8", [1, 255]),
        (range(-1, 1), "i8", [-1, 0]),
        ([False, True, np.False_], "u1", [0, 1, 0]),
        ([2**64 - 1, None], "u64?", [2**64 - 1, None]),
        ([-(2**63), float("nan")], "i64?", [-(2**63), None]),
        ([0.1, 2, Decimal("-1.25")], "i16.2", [Decimal("0.1"), 2, Decimal("-1.25")]),
        ([Decimal("1E+3"), Decimal("NaN"), np.ma.masked], "u16?", [1000, None, None]),
        (["007", "1e3", "", None, float("nan")], "text4?", ["007", "1e3", "", None, None]),
        (["NULL", ' a,"b\n', "=Zoë"], "text8", ["NULL", ' a,"b\n', "=Zoë"]),
        (np.array([True, False]), "u1", [1, 0]),
        (np.arange(6, dtype=">i2")[::-2], "u8", [5, 3, 1]),
        (np.array([2**64 - 1], np.uint64), "u64", [2**64 - 1]),
        (np.array([0.1, np.nan], np.float32), "u1.1?", [Decimal("0.1"), None]),
        (np.array([123456792], np.float32), "u32", [123456792]),
        (np.array([65504, 0.1], np.float16), "u32.1", [65504, Decimal("0.1")]),
        ([2.0**60, -0.0], "u64", [2**60, 0]),
        (list(enum.Enum("Rate", {"LOW": 0.1}, type=float)), "u1.1", [Decimal("0.1")]),
        (np.array([1e-7, 2.0]), "u32.7", [Decimal("1e-7"), 2]),
        (np.ma.array([-999, 0, 7], mask=[1, 0, 0])[::2], "u8?", [None, 7]),
        (np.ma.array([np.inf, 1.5], mask=[1, 0]), "u8.1?", [None, Decimal("1.5")]),
        (np.ma.array(["x", "01"], mask=[1, 0]), "text4?", [None, "01"]),
        (np.array(["01", None], object), "text4?", ["01", None]),
        (np.array([], str), "text4", []),
        ([], "u1", []),
    ],
)
def test_columns_come_back_as_they_were(tfhe_keys, column, kind, cells):
    table = sable.encrypt_table(tfhe_keys, {"a": column})
    assert (table.types, len(table)) == ({"a": kind}, len(cells))
    assert table.decrypt(tfhe_keys).rows == [(cell,) for cell in cells]


@pytest.mark.parametrize(
    ("columns", "types", "cause"),
    [
        ({"a": [1, "2"]}, None, "'a', index 1: '2' is text among numbers"),
        ({"a": [None, "2", 3]}, None, "index 2: 3 is a number among text"),
        ({"a": ["007"]}, {"a": "u8"}, "'007' is text"),
        ({"a": [256]}, {"a": "u8"}, "outside u8"),
        ({"a": [0.125]}, {"a": "u16.2"}, "more decimals"),
        ({"a": [1e6, 1 / 3]}, None, "round the column"),
        ({"a": [10**5000]}, None, "past 64 bits"),
        ({"a": [float("inf")]}, None, "finite"),
        ({"a": ["a\0b"]}, None, "NUL"),
        ({"a": ["\udcff"]}, None, "UTF-8"),
        ({"a": ["x" * 256]}, None, "256 bytes"),
        ({"a": [b"1"]}, None, "not bytes"),
        ({"a": [np.timedelta64(1, "D")]}, None, "timedelta64"),
        ({"a": np.array(["2026-01-01"], "M8[D]")}, None, "datetime64"),
        ({"a": np.zeros((2, 2))}, None, "one dimension"),
        ({"a": Frame()}, None, "one dimension"),
        ({"a": [1, 2], "b": [1]}, None, "'b' has 1 cells"),
        ({}, None, "at least one column"),
    ],
)
def test_bad_cells_are_named(tfhe_keys, tmp_path, columns, types, cause):
    with pytest.raises(sable.DataError, match=cause):
        sable.encrypt_table(tfhe_keys, columns, types=types, path=tmp_path / "t.sable")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("columns", ["t.csv", [[1]], {"a": "abc"}, {"a": {0: 5}}, {0: [1]}])
def test_what_is_no_dict_of_columns_is_refused(tfhe_keys, columns):
    with pytest.raises(TypeError, match="column"):
        sable.encrypt_table(tfhe_keys, columns)


def test_a_python_type_is_no_column_type(tfhe_keys):
    with pytest.raises(TypeError, match="type of 'a'"):
        sable.encrypt_table(tfhe_keys, {"a": [1]}, types={"a": int})


def test_print_options_cost_no_digits(tfhe_keys):
    with np.printoptions(legacy="1.13"):
        table = sable.encrypt_table(tfhe_keys, {"a": np.array([0.1234567890123456])})
    assert table.decrypt(tfhe_keys).item() == Decimal("0.1234567890123456")


def test_a_data_frame_keeps_its_integers_and_nulls(tfhe_keys):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {
            "id": pandas.array([2**53 + 1, None], "Int64"),
            "zip": ["007", None],
            "name": pandas.array([None, "b"], "string"),
            "ward": pandas.Categorical(["x", None]),
            "cost": [0.1, np.nan],
            "age": [4, 5],
        },
        index=[9, 3],
    )
    answer = sable.encrypt_table(tfhe_keys, frame).decrypt(tfhe_keys)
    assert answer.rows == [
        (2**53 + 1, "007", None, "x", Decimal("0.1"), 4),
        (None, None, "b", None, None, 5),
    ]
    assert pandas.DataFrame(dict(answer))["age"].tolist() == [4, 5]


def test_answers_are_numpy_columns(tfhe_keys):
    given = {"n": [1, None], "Cost": [0.5, 2], "zip": ["007", "x"], "big": [2**63, 0]}
    answer = sable.encrypt_table(tfhe_keys, given).decrypt(tfhe_keys)
    assert [column.dtype.kind for column in dict(answer).values()] == list("ifUO")
    assert {name: answer[name].tolist() for name in answer.names} == given
    assert answer["cost"].tolist() == answer[1].tolist() == [0.5, 2]
    assert [type(cell) for cell in next(iter(answer))] == [int, Decimal, str, int]
    assert sable.encrypt_table(tfhe_keys, answer).decrypt(tfhe_keys).rows == answer.rows
    assert list(reversed(answer)) == answer.rows[::-1]
    with pytest.raises(TypeError, match=r"\.rows"):
        answer[:1]
    with pytest.raises(IndexError, match="no column 4"):
        answer[4]
    with pytest.raises(KeyError, match="zip"):
        answer["absent"]
    with pytest.raises(sable.ArgumentError, match="not one cell"):
        answer.item()


def test_rows_come_back_across_groups(tfhe_keys, rng):
    numbers, reports = rng.integers(0, 4, 9000), []
    table = sable.encrypt_table(tfhe_keys, {"a": numbers}, progress=lambda *at: reports.append(at))
    answer = table.decrypt(tfhe_keys)
    assert np.array_equal(answer["a"], numbers)
    assert str(answer).split() == ["a", *map(str, numbers)]
    assert reports == sorted(reports) and reports[-1] == (9000, 9000)


@pytest.mark.parametrize("scheme", ["tfhe", "bfv", "ckks"])
def test_columns_get_the_types_of_their_csv_file(scheme, tmp_path, rng):
    keys = sable.keygen(scheme, "insecure-test")
    columns = {f"c{bits}": rng.integers(-(bits % 2), 2**bits, 5) for bits in range(1, 12)}
    columns["cents"] = rng.integers(0, 999, 5) / 100
    lines = [",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)]]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    from_file = sable.encrypt_csv(keys.public, tmp_path / "t.csv")
    assert sable.encrypt_table(keys.public, columns).types == from_file.types


def test_like_copies_types_and_categories(tfhe_keys, tmp_path):
    types = {"firm": "category", "cost": "i32.2"}
    first = sable.encrypt_table(tfhe_keys, {"firm": ["a", "b"], "cost": [1, 2]}, types=types)
    first.save(tmp_path / "1.sable")
    more = {"COST": [None, 0.5], "other": [0, 0], "firm": ["c", "a"]}
    second = sable.encrypt_table(tfhe_keys, more, like=tmp_path / "1.sable")
    (tmp_path / "3.csv").write_text("cost,firm\n7,c\n")
    third = sable.encrypt_csv(tfhe_keys, tmp_path / "3.csv", like=second)
    whole = sable.Table.load(tmp_path / "1.sable", second, third)
    assert whole.decrypt(tfhe_keys).rows == [("a", 1), ("b", 2), ("c", None), ("a", 0.5), ("c", 7)]
    with pytest.raises(sable.DataError, match="'cost'"):
        sable.encrypt_table(tfhe_keys, {"firm": ["a"]}, like=first)
    with pytest.raises(sable.ArgumentError, match="like"):
        sable.encrypt_table(tfhe_keys, more, like=first, types=types)
    with pytest.raises(sable.ArgumentError, match="twice"):
        sable.Table.load(first, tmp_path / "1.sable")
    with pytest.raises(sable.ArgumentError, match="3 files"):
        whole.save(tmp_path / "whole.sable")


def test_a_csv_file_is_read_as_the_command_reads_it(tfhe_keys, tmp_path, command):
    csv = tmp_path / "t.csv"
    csv.write_bytes(b"Report\r\nzip;x;cost\r\n007;0;1,5\r\n010;0;n/a\r\n;;\r\n020\r\n")
    options = {"delimiter": ";", "decimal_mark": ",", "nulls": "n/a", "skip_lines": 1}
    options |= {"ragged": "pad", "empty_rows": "skip", "columns": ["cost", "zip"]}
    with pytest.warns(UserWarning, match="line 3: '007' .* 'zip=text'"):
        assert sable.encrypt_csv(tfhe_keys, csv, **options).types["zip"] == "u8"
    options["types"] = {"zip": "text"}
    table = sable.encrypt_csv(tfhe_keys, csv, path=tmp_path / "t.sable", **options)
    answer = table.decrypt(tfhe_keys)
    assert answer.rows == [(1.5, "007"), (None, "010"), (None, "020")]
    tfhe_keys.secret.save(tmp_path / "key")
    assert command("decrypt", "--key", tmp_path / "key", tmp_path / "t.sable") == f"{answer}\n"

    for bad in {"ragged": "trim"}, {"delimiter": "::"}, {"skip_lines": -1}, {"columns": []}:
        with pytest.raises(sable.ArgumentError, match=next(iter(bad))):
            sable.encrypt_csv(tfhe_keys, csv, **bad)
    with pytest.raises(sable.ArgumentError, match="would be lost"):
        sable.encrypt_csv(tfhe_keys, csv, path=csv, **options)
    csv.write_text("a,b\n1,2\n,\n")
    with pytest.warns(UserWarning, match="empty-rows"):
        assert len(sable.encrypt_csv(tfhe_keys, csv)) == 2


def test_a_replaced_file_is_never_taken_for_the_table(tfhe_keys, tmp_path):
    path = tmp_path / "t.sable"
    old = sable.encrypt_table(tfhe_keys, {"a": [2]}, path=path)
    old.save(path)
    assert sable.Table.load(old).decrypt(tfhe_keys).item() == 2
    sable.encrypt_table(tfhe_keys, {"a": [3]}, path=path)
    assert old.decrypt(tfhe_keys).item() == 2
    with pytest.raises(sable.FileError, match="replaced"):
        old.save(tmp_path / "backup.sable")
    with pytest.raises(sable.FileError, match="replaced"):
        sable.Table.load(old)
    assert list(tmp_path.iterdir()) == [path]
    path.unlink()
    with pytest.raises(sable.FileError, match="cannot read"):
        old.save(path)


def test_a_temporary_file_lasts_as_long_as_its_tables(tfhe_keys, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    whole = sable.Table.load(*(sable.encrypt_table(tfhe_keys, {"a": [n]}) for n in (2, 3)))
    if (child := os.fork()) == 0:
        del whole
        os._exit(0)
    os.waitpid(child, 0)
    assert whole.decrypt(tfhe_keys).rows == [(2,), (3,)]
    del whole
    gc.collect()
    assert not list(tmp_path.iterdir())
