"""TenSEAL makes contexts and vectors, Sable computes, and TenSEAL decrypts and goes on."""

import numpy as np
import pytest

import sable
from sable import tenseal

ts = pytest.importorskip("tenseal")

PLAIN_MODULUS = 65537
SMALL = 4096  # the least N at which TenSEAL allows a useful modulus


class Session:
    def __init__(self, device, size, bits=None, scale=None, has_rotations=True, **options):
        self.is_ckks = scale is not None
        scheme = ts.SCHEME_TYPE.CKKS if self.is_ckks else ts.SCHEME_TYPE.BFV
        self.client = ts.context(scheme, size, PLAIN_MODULUS, bits or [], n_threads=1, **options)
        if self.is_ckks:
            self.client.global_scale = scale
        if has_rotations:
            self.client.generate_galois_keys()
        self.server = tenseal.Context(self.client.serialize(), device=device)
        self.slots = self.server.seal.slot_count
        self.rng = np.random.default_rng(9)

    def random(self, *shape):
        if self.is_ckks:
            return self.rng.uniform(-1, 1, shape)
        return self.rng.integers(-1000, 1000, shape).astype(object)

    def encrypt(self, values):
        return (ts.ckks_vector if self.is_ckks else ts.bfv_vector)(self.client, values.tolist())

    def send(self, values):
        return self.server.load_vector(self.encrypt(values).serialize())

    def receive(self, result, compression="zstd"):
        load = ts.ckks_vector_from if self.is_ckks else ts.bfv_vector_from
        return load(self.client, result.serialize(compression))

    def check(self, result, expected, tolerance=1e-4):
        if isinstance(result, tenseal.Vector):
            result = self.receive(result)
        got, expected = np.array(result.decrypt()), np.atleast_1d(expected)
        assert got.shape == expected.shape
        if self.is_ckks:
            assert np.abs(got - expected).max() < tolerance
        else:
            assert not ((got - expected) % PLAIN_MODULUS).any()


@pytest.fixture(scope="module")
def bfv(device):
    return Session(device, 8192, [60, 60, 60])


@pytest.fixture(scope="module")
def ckks(device):
    return Session(device, 8192, [60, 40, 40, 60], 2.0**40)


@pytest.fixture(params=["bfv", "ckks"])
def s(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("extra_chunks", [0, 1])
def test_operators(s, extra_chunks):
    a, b = s.random(2, 7 + extra_chunks * s.slots)
    x, y = s.send(a), s.send(b)
    assert len(x) == len(a) and len(x.ciphertexts()) == 1 + extra_chunks
    for formula in [
        lambda x, y: -x + y - 3,
        lambda x, y: 5 - x * -3,
        lambda x, y: b * x + b.tolist() - y,
        lambda x, y: b - x * y,
        lambda x, y: x**3 + y,
        lambda x, y: x**0,
        lambda x, y: x - x,
        lambda x, y: x * (0 * b),
    ]:
        s.check(formula(x, y), formula(a, b))
    s.check(x.square(), a * a)
    s.check(x.polyval([1, -2, 0, 3]), 1 - 2 * a + 3 * a**3)
    s.check(x.polyval([4, 0]), 4 + 0 * a)


@pytest.mark.parametrize("compression", ["none", "zlib", "zstd"])
def test_tenseal_goes_on_with_a_result(s, compression):
    a, b = s.random(2, 6)
    result = s.receive(s.send(a) * s.send(b) + 1, compression)
    s.check((result + s.encrypt(a)) * s.encrypt(b) + a.tolist(), (a * b + 1 + a) * b + a)
    s.check(result.sum(), (a * b + 1).sum())
    s.check(s.server.load_vector((result + result).serialize()) - a, 2 * (a * b + 1) - a)


def test_a_sum_equals_tenseals_byte_for_byte(s):
    x, y = map(s.encrypt, s.random(2, s.slots + 6))
    ours = s.server.load_vector(x.serialize()) + s.server.load_vector(y.serialize())
    is_same = s.receive(ours).serialize() == (x + y).serialize()
    assert is_same


@pytest.mark.parametrize(("rows", "extra"), [(0, 1), (0, 13), (1, 0), (1, 5), (2, 0), (4, 3)])
def test_sums_and_dot_products(s, rows, extra):
    a, b = s.random(2, rows * 4096 + extra)
    s.check(s.send(a).sum(), a.sum(), 1e-3)
    s.check(s.send(a).dot(s.send(b)), a @ b, 1e-2)


def test_one_element_goes_with_every_element(s):
    a, b = s.random(5), s.random(s.slots + 2)
    total = s.server.load_vector((s.encrypt(a) + a.tolist()).sum().serialize())
    s.check(s.send(b) - total, b - 2 * a.sum())
    s.check(total + b, 2 * a.sum() + b)


@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (3, 9), (40, 10), (6,)])
def test_matrix_products(s, shape):
    a, matrix = s.random(shape[0]), s.random(*shape)
    # A sum with a list leaves other values after the vector's end.
    x = s.server.load_vector((s.encrypt(a) + a.tolist()).serialize())
    s.check(x @ matrix, 2 * a @ matrix)


def test_matrices_on_the_left_and_of_zeros(s):
    a, matrix = s.random(3), s.random(2, 3)
    s.check(matrix @ s.send(a), matrix @ a)
    s.check(s.send(a).matmul(np.zeros((3, 2), int)), [0, 0])


def test_matrices_cross_rows_and_ciphertexts(s):
    a, tall = s.random(s.slots + 3), np.zeros((s.slots + 3, 2), int)
    tall[[0, 4095, 4096, -1]] = [[1, 2], [3, 0], [-4, 5], [6, 7]]
    s.check(s.send(a) @ tall, a @ tall)
    s.check(s.send(a[:2]) @ tall.T, tall @ a[:2])


def test_tenseal_multiplies_a_result_by_a_matrix(ckks):
    a, first, second = ckks.random(5), ckks.random(5, 3), ckks.random(3, 7)
    x = ckks.send(a)
    ckks.check(
        ckks.receive(x @ first + [1, 2, 3]) @ second.tolist(), (a @ first + [1, 2, 3]) @ second
    )
    ckks.check(ckks.receive(x.rotate(2)) @ first.tolist(), np.roll(a, -2) @ first)
    ckks.check((x @ first) @ second, a @ first @ second)


@pytest.mark.parametrize(
    ("size", "steps"), [(7, 0), (7, 3), (7, -8), (3000, 2999), (4096, 5), (8192, 1), (8197, -4)]
)
def test_rotations_wrap_at_the_size(s, size, steps):
    a = s.random(size)
    s.check(s.send(a).rotate(steps), np.roll(a, -steps))


def test_the_server_encrypts(s):
    a, b = s.random(2, s.slots + 1)
    s.check(s.server.encrypt(a) * s.send(b), a * b)


def test_the_context_returns_to_tenseal(device, tmp_path):
    s = Session(device, SMALL, [40, 29, 40], 2.0**29, has_rotations=False)
    assert s.server.global_scale == 2.0**29
    (tmp_path / "context").write_bytes(s.server.serialize())
    server = tenseal.Context(tmp_path / "context", device=device)
    (tmp_path / "x").write_bytes(
        ts.ckks_vector(ts.context_from(server.serialize()), [2]).serialize()
    )
    s.check(server.load_vector(tmp_path / "x") * 3, [6])
    with pytest.raises(sable.WrongKeyError, match="Galois keys"):
        s.send(s.random(2)).sum()


def test_small_primes_give_right_values(device):
    """TenSEAL takes each prime for the scale, which is several percent off with these."""
    s = Session(device, 8192, [40, 24, 24, 24, 24, 40], 2.0**24, has_rotations=False)
    a = s.random(9)
    x = s.send(a)
    s.check(x * x * x + 0.5 * x**2 + x, a**3 + 0.5 * a**2 + a, 3e-3)
    s.check(s.receive(x * x) + 1.0, a * a + 1, 3e-3)
    s.check(s.receive((x * x).restore_scale()) + s.encrypt(a), a * a + a, 3e-3)
    s.check(
        s.receive(x.polyval([0.5, 0.2, 0, -0.3])) + s.encrypt(a), 0.5 + 1.2 * a - 0.3 * a**3, 3e-3
    )


def test_a_step_of_logistic_regression_fits_the_levels_that_tenseal_needs(device):
    s = Session(device, 8192, [40, *[21] * 6, 40], 2.0**21)
    clear = [*s.random(2, 9), *s.random(2, 1)]

    def step(x, weight, bias, label, polyval):
        error = polyval(x @ weight + bias, [0.5, 0.197, 0, -0.004]) - label
        return weight - (x * error * 0.5 + weight * 0.05)

    result = step(*map(s.send, clear), tenseal.Vector.polyval)
    assert result.level == 0
    s.check(result, step(*clear, np.polynomial.polynomial.polyval), 2e-2)


def test_a_symmetric_context_without_automatic_steps(device):
    s = Session(device, SMALL, has_rotations=False, encryption_type=ts.ENCRYPTION_TYPE.SYMMETRIC)
    s.client.auto_relin = False
    a = s.random(4)
    x = s.server.load_vector((s.encrypt(a) * s.encrypt(a)).serialize())
    s.check(x + a, a * a + a)
    with pytest.raises(sable.InsecureError):
        (x - x).serialize()


def test_a_secret_key_is_refused(s, device):
    with pytest.raises(sable.InsecureError, match="save_secret_key=False"):
        tenseal.Context(s.client.serialize(save_secret_key=True), device=device)


def test_damaged_input_is_refused(s, device):
    context = s.client.serialize(save_galois_keys=False, save_relin_keys=False)
    vector = s.encrypt(s.random(3)).serialize()
    junk = [b"a,b\n1,2\n", b"\xff" * 99, b"\x0a\x00" * 10**6, b"\x0a" + b"\xff" * 9 + b"\x01"]
    for good, other, load in [
        (context, vector, lambda data: tenseal.Context(data, device=device)),
        (vector, context, s.server.load_vector),
    ]:
        cuts = [*range(200), len(good) // 2, *range(len(good) - 12, len(good))]
        for bad in *junk, other, good + b"\0", *(good[:size] for size in cuts):
            with pytest.raises(sable.FormatError):
                load(bad)


def mutations(data, count):
    """Changes the fields before the first object of SEAL's and after the last."""
    rng = np.random.default_rng(10)
    for _ in range(count):
        changed = bytearray(data)
        for _ in range(rng.integers(1, 4)):
            at = rng.integers(-12, 24) % len(changed)
            edges = rng.choice([0, 1, 2, 8, 10, 18, 0x7F, 0x80, 0xFF], 12).astype(np.uint8)
            new = edges.tobytes() if rng.integers(2) else rng.bytes(12)
            changed[at : at + rng.integers(2)] = new[: rng.choice([0, 1, 1, 1, 2, 12])]
        yield bytes(changed)


def test_mutated_messages_load_or_are_refused(s, device):
    context = s.client.serialize(
        save_public_key=False, save_galois_keys=False, save_relin_keys=False
    )
    for good, load in [
        (context, lambda data: tenseal.Context(data, device=device)),
        (s.encrypt(s.random(3)).serialize(), s.server.load_vector),
    ]:
        refusals = []
        for data in mutations(good, 500):
            try:
                load(data)
            except sable.Error as error:
                refusals.append(str(error))
        assert len(refusals) < 500
        assert len(set(refusals)) > 20


def test_sizes_are_checked(s):
    vector = s.encrypt(s.random(3)).serialize()
    assert vector[:3] == b"\x0a\x01\x03"
    assert len(s.server.load_vector(b"\x08\x02" + vector[3:])) == 2  # not packed
    for sizes in (
        b"",
        b"\x08\x00",
        b"\x08\x81\x40",
        b"\x08" + b"\xff" * 9 + b"\x01",
        b"\x08\x01" * 2,
    ):
        with pytest.raises(sable.FormatError):
            s.server.load_vector(sizes + vector[3:])
    with pytest.raises(sable.FormatError, match="max_ciphertexts=1"):
        s.server.load_vector(s.encrypt(s.random(s.slots + 1)).serialize(), max_ciphertexts=1)


def test_tensors_and_other_schemes_are_refused(bfv, ckks):
    with pytest.raises(sable.FormatError, match="tensor"):
        ckks.server.load_vector(ts.ckks_tensor(ckks.client, [1, 2]).serialize())
    for one, other in (bfv, ckks), (ckks, bfv):
        with pytest.raises(sable.FormatError):
            one.server.load_vector(other.encrypt(other.random(2)).serialize())
        with pytest.raises(sable.WrongKeyError):
            one.send(one.random(2)) * other.send(other.random(2))


def test_what_belongs_to_another_module_is_named(ckks):
    theirs = ckks.encrypt(ckks.random(2))
    x = ckks.server.load_vector(theirs.serialize())
    (inner,) = x.ciphertexts()
    for error, words, work in [
        (sable.FormatError, "sable.seal loads", lambda: ckks.server.load_vector(inner.serialize())),
        (sable.FormatError, "sable.seal loads", lambda: tenseal.Context(inner.serialize())),
        (sable.FormatError, "sable.tenseal", lambda: inner.context.load_ciphertext(x.serialize())),
        (TypeError, "saved bytes.*CKKSVector", lambda: ckks.server.load_vector(theirs)),
        (TypeError, "encrypted Ciphertext", lambda: x + inner),
        (TypeError, "encrypted Vector", lambda: inner * x),
    ]:
        with pytest.raises(error, match=words):
            work()


def test_bad_operands_are_refused(s):
    x, ones = s.send(s.random(3)), np.ones((2, 3), int)
    for other in [1, 2], [], ones, s.send(s.random(4)):
        with pytest.raises(sable.ArgumentError, match="vector of 3"):
            x + other
    with pytest.raises(sable.ArgumentError, match=r"\(2, 3\)"):
        x @ ones
    for other in 1j, "1", [1, 2, None]:
        with pytest.raises(sable.DataError):
            x * other
    for work in lambda: x.rotate(0.5), lambda: bool(x), lambda: x @ x.ciphertexts()[0]:
        with pytest.raises(TypeError):
            work()


def test_spent_levels_are_refused(ckks):
    x = ckks.send(ckks.random(3)) ** 4
    assert x.level == 0
    for work in lambda: x * x, lambda: x * 0.5, lambda: x.rotate(1), lambda: x @ np.eye(3):
        with pytest.raises(sable.NoiseError, match="more primes"):
            work()
