"""Encrypted integers against Python's own."""

import itertools
import operator as op

import numpy as np
import pytest

import sable
from sable import tfhe


@pytest.fixture(scope="module")
def encrypt(tfhe_keys, device):
    return lambda values, type=None: tfhe.encrypt(tfhe_keys, values, type, device=device)


@pytest.fixture(scope="module")
def decrypt(tfhe_keys):
    return lambda array: array.decrypt(tfhe_keys).tolist()


def wrap(value, type):
    bits = 1 if type == "bool" else int(type[1:])
    low = -(2 ** (bits - 1)) if type[0] == "i" else 0
    return (value - low) % 2**bits + low


ARITHMETIC = [op.add, op.sub, op.mul, op.and_, op.or_, op.xor, op.floordiv, op.mod]
COMPARISONS = [op.eq, op.ne, op.lt, op.le, op.gt, op.ge]


@pytest.mark.parametrize("operation", ARITHMETIC + COMPARISONS)
def test_operators_mean_what_they_do_in_python(operation, encrypt, decrypt):
    lefts, rights = [-8, -8, -7, 7, 6, 0, 3], [-1, 3, -2, -2, 3, -5, 3]
    x, y = encrypt(lefts, "i4"), encrypt(rights, "i4")
    type = "bool" if operation in COMPARISONS else "i4"
    for result, pairs in [
        (operation(x, y), zip(lefts, rights, strict=True)),
        (operation(x, -3), zip(lefts, itertools.repeat(-3))),
        (operation(np.int64(5), y), zip(itertools.repeat(5), rights)),
    ]:
        assert result.type == type
        assert decrypt(result) == [wrap(operation(*pair), type) for pair in pairs]


@pytest.mark.parametrize(
    ("left", "right", "type"),
    [("i2", "i2", "i2"), ("u2", "i2", "i3"), ("i2", "u2", "i3"), ("u2", "u2", "u2"), ("i1",) * 3],
)
def test_every_division(left, right, type, encrypt, decrypt):
    pairs = sorted({(wrap(a, left), wrap(b, right)) for a in range(4) for b in range(4)})
    lefts, rights = zip(*pairs, strict=True)
    quotient, rest = divmod(encrypt(lefts, left), encrypt(rights, right))
    assert quotient.type == rest.type == type
    assert decrypt(quotient) == [wrap(a // b if b else -1, type) for a, b in pairs]
    assert decrypt(rest) == [a % b if b else a for a, b in pairs]


def test_operations_of_one_array(encrypt, decrypt):
    values = np.array([-128, -3, 0, 5], np.int8)
    x = encrypt(values)
    for operation in (op.neg, op.abs, op.invert, lambda v: v << 2, lambda v: v >> 1):
        assert decrypt(operation(x)) == operation(values).tolist()
    assert decrypt(x.astype("i4") ** 3) == [0, 5, 0, -3]
    assert decrypt(x**0) == [1] * 4
    assert decrypt(x.astype(bool)) == [True, True, False, True]
    assert decrypt(x.astype(np.uint8).rotate_left(1)) == [1, 251, 0, 10]
    assert decrypt(x.rotate_right(1)) == [64, -2, 0, -126]
    assert [decrypt(part) for part in x.subtract_checked(1)] == [[127, -4, -1, 4], [1, 0, 0, 0]]
    assert [decrypt(part) for part in x.add_checked(123)] == [[-5, 120, 123, -128], [0, 0, 0, 1]]
    assert [decrypt(part) for part in x.multiply_checked(3)] == [[-128, -9, 0, 15], [1, 0, 0, 0]]
    assert decrypt((x - 5).sum()) == [123 - 8 - 5]
    assert (decrypt(x.any()), decrypt(x.all())) == ([True], [False])


def test_a_clear_number_beyond_the_type_keeps_its_value(encrypt, decrypt):
    x = encrypt([1, 15], "u4")
    assert decrypt(x + 300) == [301, 315]
    assert decrypt(x == 17) == [False, False]
    assert decrypt(x > -1) == [True, True]
    assert decrypt(1 << x) == [2, 0]
    assert decrypt(300 >> x) == [150, 0]
    assert decrypt(x | 2**70) == [2**70 + 1, 2**70 + 15]


def test_booleans_count_only_in_a_wider_type(encrypt, decrypt):
    flags = encrypt([True, False])
    assert decrypt(flags.astype("u2") + flags) == [2, 0]
    assert decrypt(flags * flags * True) == [True, False]
    assert decrypt(flags + np.array([1, 254], np.uint8)) == [2, 254]
    misuses = [(op.add, flags, flags), (op.add, 3, flags), (op.sub, 0, flags), (op.neg, flags)]
    misuses += [(op.mul, 10, flags), (op.lshift, flags, 1), (op.lshift, 1, flags)]
    for operation, *operands in [*misuses, (op.add, flags, [True, True])]:
        with pytest.raises(TypeError, match="astype"):
            operation(*operands)


def test_a_sum_has_room_to_go_on(encrypt, decrypt):
    flags = encrypt([True, True, False])
    assert decrypt(flags.sum() * 100) == [200]
    assert decrypt(flags[2:].sum() - flags.sum()) == [-2]
    types = [encrypt([1, 1], type).sum().type for type in ("bool", "u2", "i2", "u64")]
    assert types == ["i64", "u64", "i64", "u65"]


@pytest.mark.parametrize("operation", ARITHMETIC + COMPARISONS)
@pytest.mark.parametrize(("dtype", "type"), [(np.int8, "i8"), (np.uint8, "i9")])
def test_clear_arrays_go_as_in_numpy(operation, dtype, type, encrypt, decrypt):
    values, clear = np.array([-128, 100, 7], np.int8), np.array([3, 127, 7], dtype)
    x = encrypt(values)
    for result, expected in [
        (operation(x, clear), operation(values, clear)),
        (operation(clear, x), operation(clear, values)),
    ]:
        assert decrypt(result) == [wrap(int(value), result.type) for value in expected]
        assert result.type == ("bool" if operation in COMPARISONS else type)


def test_clear_arrays_go_wherever_numbers_do(encrypt, decrypt):
    x = encrypt([1, 15], "u4")
    assert decrypt(x * [100, -100]) == [100, -1500]
    assert decrypt(x - (-(2**40), 1)) == [2**40 + 1, 14]
    assert decrypt(x[1] - np.arange(3, dtype=np.uint8)) == [15, 14, 13]
    assert decrypt(x >> np.array([0, 2])) == [1, 3]
    assert decrypt(x[:0] - []) == []
    assert decrypt(tfhe.minimum(np.array([0, 200], np.uint8), x)) == [0, 15]
    assert decrypt(tfhe.select([True, False], x, 9)) == [1, 9]
    assert decrypt(tfhe.select(x > 3, [5, 6], 0, "u3")) == [0, 6]
    assert decrypt(tfhe.fuse(lambda a, w: a * w + w[0])(x, np.uint8([2, 3]))) == [4, 47]
    with pytest.raises(ZeroDivisionError):
        x // [1, 0]
    for misuse, cause in [
        (lambda: x << [1, -1], "-1 is negative"),
        (lambda: x - [1, 2, 3], "lengths differ"),
        (lambda: x + np.ones((2, 2), int), "one axis"),
        (lambda: x * [1, 2**63], "does not fit i64"),
        (lambda: np.ones(2) + x, "float64"),
        (lambda: tfhe.select(x > 3, [5, 8], 0, "u3"), "8 does not fit"),
    ]:
        with pytest.raises(sable.Error, match=cause):
            misuse()


def test_indexing_is_that_of_numpy(encrypt, decrypt):
    values = np.array([5, -8, 0, 7, -1], np.int8)
    x = encrypt(values, "i5")
    for index in np.s_[0, -1, np.uint8(3), 1:3, ::-2, 4:1, -9:9, ..., [4, -5, 4], [], values > 0]:
        assert decrypt(x[index]) == np.atleast_1d(values[index]).tolist()
    assert [decrypt(each) for each in x] == [[value] for value in values]
    assert [decrypt(each) for each in reversed(x[:2])] == [[-8], [5]]
    assert decrypt(x[1:] - x[:-1]) == np.diff(values).tolist()
    for index in (5, -6, 2**70, [5], [True], 1.0, None, True, (0, 0)):
        with pytest.raises(IndexError):
            x[index]
    with pytest.raises(TypeError, match="must be clear"):
        x[x > 0]


def test_concatenation_takes_the_common_type(tfhe_keys, device, encrypt, decrypt):
    keyless = tfhe.encrypt(tfhe_keys.secret, [15, 2], "u4", device=device)
    assert decrypt(tfhe.concatenate([keyless, keyless[:0], keyless[0]])) == [15, 2, 15]
    mixed = tfhe.concatenate([keyless, encrypt([-2], "i2"), encrypt([True])])
    assert (mixed.type, decrypt(mixed)) == ("i5", [15, 2, -2, 1])
    with pytest.raises(sable.ArgumentError, match="no array"):
        tfhe.concatenate([])
    with pytest.raises(TypeError, match="not list"):
        tfhe.concatenate([mixed, [1]])
    stranger = tfhe.encrypt(tfhe.keygen("insecure-test").secret, [1], "u4", device=device)
    with pytest.raises(sable.WrongKeyError):
        tfhe.concatenate([keyless, stranger])


def test_the_least_and_the_greatest(encrypt, decrypt):
    x = encrypt([3, -7, 6, 0, -2], "i4")
    assert (decrypt(x.min()), decrypt(x.max()), x.max().type) == ([-7], [6], "i4")
    with pytest.raises(sable.ArgumentError, match="empty"):
        x[:0].max()


def test_choices_and_lookups(encrypt, decrypt):
    x, limit = encrypt([-4, 0, 3], "i3"), encrypt(1, "u2")
    assert decrypt(tfhe.minimum(x, limit)) == [-4, 0, 1]
    assert decrypt(tfhe.maximum(-1, x)) == [-1, 0, 3]
    assert decrypt(tfhe.select(x < limit, x, 100)) == [-4, 0, 100]
    assert decrypt(tfhe.select(x < 0, 3, 2, "u8") + 1) == [4, 3, 3]
    with pytest.raises(TypeError, match="need a type"):
        tfhe.select(x < 0, 3, 2)
    with pytest.raises(sable.DataError, match="300 does not fit"):
        tfhe.select(x < 0, 300, 2, "u8")
    assert decrypt(x.lookup(lambda value: value**3)) == [-64, 0, 27]
    assert decrypt(x.lookup(np.arange(8), "u16")) == [0, 4, 7]


def test_a_fused_function_is_one_circuit(encrypt, decrypt):
    @tfhe.fuse
    def distance(a, b):
        return tfhe.select(a > b, a - b, b - a)

    @tfhe.fuse
    def score(a, b, weight):
        return distance(a, b) * weight, a == b

    x, y = encrypt([1, 7], "u4"), encrypt([3, 7], "u4")
    assert [decrypt(part) for part in score(x, b=y, weight=3)] == [[6, 0], [False, True]]
    assert decrypt(distance(x, x)) == [0, 0]
    assert [decrypt(part) for part in tfhe.fuse(lambda a: [a, ~a])(x)] == [[1, 7], [14, 8]]
    for across in (lambda a: a.sum(), lambda a: a[0]):
        with pytest.raises(TypeError, match="element by element"):
            tfhe.fuse(across)(x)
    with pytest.raises(TypeError, match="as arguments"):
        tfhe.fuse(lambda a: a + y)(x)


@pytest.mark.parametrize(
    "values",
    [
        np.array([0, 2**64 - 1], np.uint64),
        np.array([-(2**15), 7, 258], ">i2")[::2],
        np.array([True, False]),
        np.array([], np.uint8),
    ],
)
def test_arrays_come_back_as_they_were(values, encrypt, tfhe_keys):
    result = encrypt(values).decrypt(tfhe_keys.secret)
    assert result.tolist() == values.tolist()
    assert encrypt(values).shape == values.shape
    assert result.dtype == values.dtype.newbyteorder("=")


def test_lists_are_exact(encrypt, decrypt):
    assert decrypt(encrypt([-1, 2**63 + 1], "i65")) == [-1, 2**63 + 1]
    assert (encrypt([1]).type, encrypt([True]).type) == ("i64", "bool")


@pytest.mark.parametrize(
    ("values", "type", "cause"),
    [
        ([256], "u8", "256 does not fit u8"),
        (np.array([-1]), "u64", "-1 does not fit"),
        (np.array([2**63], np.uint64), "i64", "does not fit i64"),
        ([-1, 2**63], None, "does not fit i64"),
        ([1.5], "u8", "1.5 is not an integer"),
        (np.array([1.0]), "u8", "float64"),
        (["1"], "u8", "'1' is not"),
        (np.ma.array([1, 2], mask=[0, 1]), "u8", "masked"),
        ([[1]], "u8", "one axis"),
        ([1], "u513", "not a type"),
        ([1], float, "not a type"),
    ],
)
def test_what_does_not_fit_is_refused(values, type, cause, encrypt):
    with pytest.raises(sable.Error, match=cause):
        encrypt(values, type)


def test_misuse_is_refused(encrypt):
    x = encrypt([1, 2], "u2")
    for misuse in (
        bool,
        np.asarray,
        lambda x: x / 2,
        lambda x: x == 1.5,
        lambda x: x + np.float32(1),
    ):
        with pytest.raises(TypeError):
            misuse(x)
    with pytest.raises(TypeError, match=r"numpy\.sum cannot read"):
        np.sum(x)
    with pytest.raises(ZeroDivisionError):
        x % 0
    with pytest.raises(sable.ArgumentError, match="negative"):
        x << -1
    with pytest.raises(sable.ArgumentError):
        x + encrypt([1, 2, 3], "u2")
    with pytest.raises(sable.ArgumentError, match="4 entries"):
        x.lookup([1, 2, 3])
    other = tfhe.keygen("insecure-test")
    for misuse in (x.using, x.decrypt, lambda key: x + tfhe.encrypt(key, 1, device=x.device)):
        with pytest.raises(sable.WrongKeyError):
            misuse(other)


@pytest.mark.parametrize("kind", ["secret", "public"])
def test_a_server_works_from_files(kind, tfhe_keys, device, decrypt, tmp_path):
    tfhe.encrypt_to_file(getattr(tfhe_keys, kind), [-3, 4], tmp_path / "x", "i4")
    (tfhe.load(tmp_path / "x", tfhe_keys.server, device=device) + 1).save(tmp_path / "y")
    result = tfhe.load(tmp_path / "y", device=device)
    assert decrypt(result) == [-2, 5]
    with pytest.raises(sable.WrongKeyError, match="needs the server key"):
        result + 1
