"""What BFV's and CKKS's arrays share, against NumPy."""

import operator as op

import numpy as np
import pytest

import sable
from sable import bfv, ckks

SMALL = {"polynomial_size": 1024, "allow_insecure": True}
SHAPES = [(1,), (5,), (8,), (3, 5), (3, 1), (400,), (512,), (1024,), (1500,)]


class Rig:
    def __init__(self, scheme, device):
        self.scheme, self.device = scheme, device
        rotations = ["sum"]
        if scheme is bfv:
            self.keys = bfv.keygen(4, 28, summed_count=2048, spare_bits=20, **SMALL)
        else:
            for shape in (5, 3), (5, 9), (5, 1), (1, 4):
                rotations += ckks.matrix_rotations(shape)
            options = {"scale_bits": 56, "magnitude": 4, "result_magnitude": 2**30, **SMALL}
            self.keys = ckks.keygen(4, rotations=rotations, **options)

    def pair(self, rng, shape):
        values = rng.integers(-4, 5, shape)
        return values, self.scheme.encrypt(self.keys, values, device=self.device)

    def check(self, array, expected):
        assert array.shape == np.shape(expected)
        error = np.abs(array.decrypt(self.keys) - expected).max()
        assert error == 0 if self.scheme is bfv else error < 1e-4


@pytest.fixture(scope="module", params=[bfv, ckks], ids=["bfv", "ckks"])
def rig(request, device):
    return Rig(request.param, device)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_operators_broadcast_and_sums_leave_out_the_padding(rig, rng, shape):
    a, x = rig.pair(rng, shape)
    others = [shape, shape[-1:], (1,)] + [(shape[0], 1), (shape[0], 5)] * (len(shape) == 2)
    for operation in op.add, op.sub, op.mul:
        cases = [(operation(x, 3), operation(a, 3)), (operation(-2, x), operation(-2, a))]
        for b, y in (rig.pair(rng, other) for other in dict.fromkeys(others)):
            cases += [(operation(x, y), operation(a, b)), (operation(x, b), operation(a, b))]
            cases += [(operation(a, y), operation(a, b))]
        for result, expected in cases:
            rig.check(result, expected)
            rig.check(result.sum(), [expected.sum()])


def test_a_sum_goes_with_any_length(rig, rng):
    (a, x), (b, y), (c, z) = rig.pair(rng, 13), rig.pair(rng, 3), rig.pair(rng, 40)
    for clear, encrypted in (b, y), (c, z), (b, b), (c, c):
        rig.check((x.sum() * encrypted).sum(), [(a.sum() * clear).sum()])
        rig.check((encrypted - x.sum()).sum(), [(clear - a.sum()).sum()])


def test_axes_rows_and_powers(rig, rng):
    a, x = rig.pair(rng, (3, 5))
    rig.check(x.sum(0), a.sum(0))
    rig.check(x - x.sum(-1), a - a.sum(-1, keepdims=True))
    rig.check(x[-1], a[-1])
    rig.check(x[1:], a[1:])
    for exponent in 1, 2, 5:
        rig.check(x**exponent, a**exponent)


@pytest.mark.parametrize("shape", [(1,), (2, 5), (8,), (400,), (512,)], ids=str)
def test_rotations_go_round_the_length(rig, rng, shape):
    a, x = rig.pair(rng, shape)
    for steps in 0, 1, -2, 2**70 + 3:
        expected = np.roll(a, -(steps % shape[-1]), -1)
        rig.check(x.rotate(steps), expected)
        rig.check(x.rotate(steps).rotate(1), np.roll(expected, -1, -1))
        rig.check(x.rotate(steps).sum(), [a.sum()])


@pytest.mark.parametrize("shape", [(5, 3), (5, 9), (5, 1), (1, 4)], ids=str)
def test_matrices(rig, rng, shape):
    matrix = rng.integers(-3, 4, shape)
    a, x = rig.pair(rng, (2, shape[0]))
    (b, y), (c, z) = rig.pair(rng, (1,)), rig.pair(rng, 7 if shape[1] == 1 else shape[1])
    rig.check((x + y) @ matrix, (a + b) @ matrix)
    rig.check((x @ matrix + z).sum(), [(a @ matrix + c).sum()])
    rig.check(matrix.T @ x[0], matrix.T @ a[0])
    rig.check(x @ x[0], (a @ a[0])[:, None])


def test_files_keep_the_shape(rig, rng, tmp_path, command):
    a, y = rig.pair(rng, (2, 5))
    x = rig.scheme.encrypt(rig.keys.public, a, device=rig.device)
    with pytest.raises(sable.WrongKeyError, match="needs the server key"):
        x * x
    (x + y.sum()).save(tmp_path / "x")
    assert rig.keys.secret.fingerprint in command("info", tmp_path / "x")
    loaded = rig.scheme.load(tmp_path / "x", rig.keys.server, device=rig.device)
    loaded.sum(1).shrink().save(tmp_path / "y")
    expected = (a + a.sum()).sum(1, keepdims=True)
    rig.check(rig.scheme.load(tmp_path / "y", device=rig.device), expected)
    with pytest.raises(sable.FormatError, match="holds vectors of"):
        (bfv if rig.scheme is ckks else ckks).load(tmp_path / "y", device=rig.device)


def test_files_from_c(rig, rng, tmp_path):
    a, x = rig.pair(rng, 8)
    ffi, lib, path = sable._ffi.ffi, sable._ffi.lib, tmp_path / "x"
    x.device._call(lib.sable_vectors_save, x._handle, bytes(path))
    assert np.allclose(rig.scheme.load(path, device=x.device).decrypt(rig.keys)[0, :8], a)
    for text in b"mine", b'{"shape": [2, 8], "clean": true, "complex": false}':
        label = ffi.new("sable_vectors_label *", (len(text), text))
        x.device._call(lib.sable_vectors_save_labelled, x._handle, label, bytes(path))
        with pytest.raises(sable.FormatError, match="label"):
            rig.scheme.load(path, device=x.device)
    label.size = 257
    with pytest.raises(sable.ArgumentError, match="256 bytes"):
        x.device._call(lib.sable_vectors_save_labelled, x._handle, label, bytes(path))


def test_misuse_is_refused(rig, rng):
    _, x = rig.pair(rng, 5)
    for misuse in (bool, list, lambda x: x == x, lambda x: x != 1, lambda x: x < 1):
        with pytest.raises(TypeError):
            misuse(x)
    for misuse, cause in [
        (lambda: x + np.ones(4, int), "do not match"),
        (lambda: x @ np.ones((4, 2), int), "rows of 4"),
        (lambda: x.sum(1), "no axis"),
        (lambda: x + "1", "'1' is not"),
        (lambda: rig.pair(rng, 0), "not empty"),
        (lambda: rig.pair(rng, (2, 2000)), "exceeds"),
        (lambda: rig.pair(rng, 600)[1].rotate(1), "at most 512"),
    ]:
        with pytest.raises(sable.Error, match=cause):
            misuse()
    with pytest.raises(sable.NoiseError):
        x ** (2**30)
