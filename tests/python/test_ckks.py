"""CKKS's numbers, functions and bootstraps."""

import math

import numpy as np
import pytest

import sable
from sable import ckks

SMALL = {"polynomial_size": 1024, "allow_insecure": True}


@pytest.fixture(scope="module")
def keys():
    rotations = ["sum", "conjugate", *ckks.matrix_rotations((3, 3))]
    options = {"scale_bits": 45, "magnitude": 4, "result_magnitude": 1000, **SMALL}
    return ckks.keygen(10, rotations=rotations, **options)


def assert_near(array, keys, expected, tolerance=1e-4):
    assert np.abs(array.decrypt(keys) - expected).max() <= min(array.error, tolerance)


def test_complex_numbers_and_division(keys, device):
    a = np.array([0.5, -1.25, 3])
    x = ckks.encrypt(keys, a, device=device)
    assert x.decrypt(keys).dtype == np.float64
    assert_near((x * 1j + 2).conjugate() / [1, 2, 4], keys, (2 - a * 1j) / [1, 2, 4])
    assert_near(x.mean() + 0.5j, keys, a.mean() + 0.5j)
    assert_near(x * np.zeros(3), keys, 0)
    assert_near(x * np.array([1e-9, 100, 0.1j]), keys, a * [1e-9, 100, 0.1j])
    assert x.assume_magnitude(3).magnitude == 3
    with pytest.raises(ZeroDivisionError):
        x / [1, 0, 1]


@pytest.mark.parametrize("value", [4.5, math.nan, math.inf, 10**400, "1", None])
def test_what_does_not_fit_is_refused(value, keys, device):
    with pytest.raises((sable.DataError, sable.ArgumentError)):
        ckks.encrypt(keys, [0, value], device=device)


@pytest.mark.parametrize("value", [4.5, math.nan])
def test_a_bad_value_is_a_data_error_as_under_the_other_schemes(value, keys, device):
    with pytest.raises(sable.DataError):
        ckks.encrypt(keys, [0, value], device=device)


def test_a_matrix_serves_every_level(keys, device, rng):
    values, a = rng.uniform(-1, 1, (3, 3)) * 1j, rng.uniform(-1, 1, 3)
    x, matrix = ckks.encrypt(keys, a, device=device), ckks.Matrix(values)
    for _ in range(2):
        assert_near(x @ matrix @ matrix, keys, a @ values @ values)
    with pytest.raises(sable.UnsupportedError, match=r"matrix_rotations\(\(64, 64\)"):
        ckks.encrypt(keys, np.ones(64), device=device) @ np.ones((64, 64))


def test_functions(keys, device):
    a = np.array([-3, 0.5, 2])
    x = ckks.encrypt(keys, a, device=device)
    sigmoid = ckks.Function("sigmoid", -4, 4)
    assert_near(x.apply(sigmoid), keys, 1 / (1 + np.exp(-a)))
    assert x.level - x.apply(sigmoid).level <= sigmoid.depth
    assert np.abs(sigmoid(a) - 1 / (1 + np.exp(-a))).max() <= sigmoid.error
    assert_near(x.apply(ckks.Function(math.sin, -4, 4)).sum(), keys, np.sin(a).sum())
    assert_near(x.apply(ckks.Function([1, 2], -4, 4)), keys, 1 + a / 2)
    relu = ckks.Function("relu", -8, 8, gap=1, precision_bits=8)
    assert_near(x.maximum(-x, relu), keys, abs(a), 2**-7)
    with pytest.raises(sable.NoiseError):
        (x * 2).apply(sigmoid)


def test_padding_stays_out_of_a_function(keys, device):
    x, shift = (ckks.encrypt(keys, values, device=device) for values in ([4, 3.5, 3], -2))
    inverse = ckks.Function("inverse", 1, 8)
    assert_near((x + shift).apply(inverse), keys, [1 / 2, 1 / 1.5, 1])
    with pytest.raises(sable.ArgumentError, match="no_zeros"):
        x.apply(ckks.Function("inverse", 1, 8, no_zeros=True))


def test_an_exception_in_a_fitted_function_comes_through():
    with pytest.raises(ZeroDivisionError):
        ckks.Function(lambda x: x / 0, 0, 1)


def test_sharing_adds_noise(device):
    keys = ckks.keygen(0, precision_bits=10, sharing=True, rotations=(), **SMALL)
    x = ckks.encrypt(keys, [0.25, -1], device=device)
    shared = x.decrypt_for_sharing(keys, 10)
    assert 0 < np.abs(shared - x.decrypt(keys)).max() < 2**-10
    with pytest.raises(sable.NoiseError):
        x.decrypt_for_sharing(keys, 60)


def test_an_evaluator_lifts_the_limit_on_depth(device):
    rotations = ckks.matrix_rotations((3, 3))
    keys = ckks.bootstrap_keygen(4, depth=2, rotations=rotations, device=device, **SMALL)
    evaluator = ckks.Evaluator(keys, 4, device=device)
    a, turn = np.array([0.9, -0.5, 0.99]), np.roll(np.eye(3), 1, 0)
    fresh = ckks.encrypt(keys, a, device=device)
    with pytest.raises(sable.ArgumentError, match="evaluator"):
        fresh.bootstrap()
    x = (fresh.using(evaluator) * 0.9 * [1, -1, 1] @ turn * fresh) ** 2
    expected = (a * 0.9 * [1, -1, 1] @ turn * a) ** 2
    assert evaluator.bootstrap_count == 2
    assert_near(x.apply(ckks.Function([0, 0, 1], -1, 1)), keys, 2 * expected**2 - 1)
    assert x.bootstrap().level == fresh.level
