"""SEAL makes keys and ciphertexts, Sable computes, and SEAL decrypts."""

import base64
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from seal_client import COMPRESSIONS, HEADER, PLAIN_MODULUS, SCALE, Client, api, recompress

import sable
from sable import seal


class Session:
    """A client and its server. x and y hold a and b, as do SEAL's own cx and cy."""

    def __init__(self, client, device, scale=SCALE, **options):
        rng = np.random.default_rng(9)
        self.client, self.server, self.check = (
            client,
            client.server(device, **options),
            client.check,
        )
        self.a, self.b = client.random(rng), client.random(rng)
        self.cx, self.cy = client.encrypt(self.a, scale), client.encrypt(self.b, scale)
        self.x, self.y = (self.server.load_ciphertext(client.save(c)) for c in (self.cx, self.cy))


@pytest.fixture(scope="module")
def bfv(device, tmp_path_factory):
    return Session(Client("bfv", tmp_path_factory.mktemp("bfv")), device)


@pytest.fixture(scope="module")
def ckks(device, tmp_path_factory):
    return Session(Client("ckks", tmp_path_factory.mktemp("ckks")), device)


@pytest.fixture(params=["bfv", "ckks"])
def s(request):
    return request.getfixturevalue(request.param)


def test_the_context_describes_the_parameters(s):
    assert s.server.scheme == ("ckks" if s.client.is_ckks else "bfv")
    assert s.server.primes == tuple(p.value() for p in s.client.parameters.coeff_modulus())
    assert s.server.slot_count == s.client.encoder.slot_count()
    assert s.server.plain_modulus == (0 if s.client.is_ckks else PLAIN_MODULUS)
    assert s.server.top_level == s.x.level == s.client.context.first_context_data().chain_index()
    assert "N=8192" in repr(s.server) and "level=3" in repr(s.x)


@pytest.mark.parametrize("is_seeded", [False, True])
@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_multiply_relinearize_rescale_rotate(s, device, compression, is_seeded):
    client = s.client
    objects = [client.relin_keys, client.galois_keys, s.cx]
    if is_seeded:
        objects = [
            client.generator.create_relin_keys(),
            client.generator.create_galois_keys([3]),
            client.encryptor.encrypt_symmetric(client.encode(s.a)),
        ]
        assert len(client.save(objects[2])) < 0.6 * len(client.save(s.cx))
    parameters, relin_keys, galois_keys, saved = (
        recompress(client.save(item), compression) for item in [client.parameters, *objects]
    )
    server = seal.Context(parameters, relin_keys=relin_keys, galois_keys=galois_keys, device=device)
    x = server.load_ciphertext(saved)
    client.check_same(x, client.load(saved))

    product = x.multiply(server.load_ciphertext(client.save(s.cy))).relinearize()
    result = (product.rescale() if client.is_ckks else product).rotate(1)
    assert HEADER.unpack_from(result.serialize(compression))[1] == COMPRESSIONS.index(compression)
    s.check(result, client.rotated(s.a * s.b, 1), compression)


def test_steps_equal_seals_bit_for_bit(s):
    client, e, x, y = s.client, s.client.evaluator, s.x, s.y
    plain = client.encode(s.b)
    p = s.server.load_plaintext(client.save(plain))
    for ours, *theirs in [
        (x.negate(), e.negate, s.cx),
        (x.add(y), e.add, s.cx, s.cy),
        (x.subtract(y), e.sub, s.cx, s.cy),
        (x.add(p), e.add_plain, s.cx, plain),
        (x.subtract(p), e.sub_plain, s.cx, plain),
        (x.multiply(p), e.multiply_plain, s.cx, plain),
    ]:
        client.check_same(ours, client.step(*theirs))


def test_a_product_of_ckks_equals_seals_bit_for_bit(ckks):
    client, e = ckks.client, ckks.client.evaluator
    client.check_same(ckks.x.square(), client.step(e.square, ckks.cx))
    product = client.step(e.multiply, ckks.cx, ckks.cy)
    client.check_same(ckks.x.multiply(ckks.y), product)


def test_dropping_a_prime_equals_seals_bit_for_bit(s):
    """On seeded words, since a rare quotient next to a half may round the other way."""
    client, e, rng = s.client, s.client.evaluator, np.random.default_rng(9)
    primes = np.array(s.server.primes[:-1], np.uint64)[:, None]
    words = rng.integers(0, primes, (2, len(primes), 8192), np.uint64)
    saved = recompress(client.save(s.cx), "none")[: -words.nbytes] + words.tobytes()
    x, cx = s.server.load_ciphertext(saved), client.load(saved)
    client.check_same(x.mod_switch(), client.step(e.mod_switch_to_next, cx))
    if client.is_ckks:
        client.check_same(x.rescale(), client.step(e.rescale_to_next, cx))


def test_a_key_switch_differs_from_seals_only_in_the_sign_of_its_digits_and_in_ties(bfv):
    """Sable takes a residue above q / 2 as negative. A third of the last part has no such one."""
    client, e = bfv.client, bfv.client.evaluator
    saved = recompress(client.save(client.step(e.square, bfv.cx)), "none")
    last = np.frombuffer(saved[-8 * 8192 * (bfv.x.level + 1) :], np.uint64)
    shrunk = saved[: -last.nbytes] + (last // 3).tobytes()
    theirs = client.step(e.relinearize, client.load(shrunk), client.relin_keys)
    ours = bfv.server.load_ciphertext(shrunk).relinearize().serialize("none")
    ours, theirs = (
        np.frombuffer(saved[-2 * last.nbytes :], np.int64).reshape(2, -1, 8192)
        for saved in (ours, recompress(client.save(theirs), "none"))
    )
    differences = np.abs(ours - theirs).max(axis=1)
    assert differences.max() <= 1
    assert differences.sum() <= 3  # one run in hundreds has a tie at all


def test_key_switches_add_no_more_noise_than_seals(s):
    client, e, x, keys = s.client, s.client.evaluator, s.x, s.client.galois_keys
    rotate = e.rotate_vector if client.is_ckks else e.rotate_rows
    product = client.step(e.multiply, s.cx, s.cy)
    loaded_product = s.server.load_ciphertext(client.save(product))
    assert loaded_product.part_count == 3
    for ours, expected, *theirs in [
        (loaded_product.relinearize(), s.a * s.b, e.relinearize, product, client.relin_keys),
        (x.multiply_relinearize(s.y), s.a * s.b, e.relinearize, product, client.relin_keys),
        (x.square(), s.a * s.a, e.square, s.cx),
        (x.rotate(4), client.rotated(s.a, 4), rotate, s.cx, 4, keys),
        (x.rotate(-1), client.rotated(s.a, -1), rotate, s.cx, -1, keys),
        (x.conjugate(), s.a, e.complex_conjugate, s.cx, keys)
        if client.is_ckks
        else (x.swap_rows(), np.roll(s.a, client.row), e.rotate_columns, s.cx, keys),
    ]:
        s.check(ours, expected)
        noise = client.noise(client.load(ours.serialize()), expected)
        assert noise <= client.noise(client.step(*theirs), expected) + 1


@pytest.mark.parametrize(
    "formula",
    [
        lambda x, y, clear: -x + y - 3,
        lambda x, y, clear: 5 - x * -3,
        lambda x, y, clear: clear * x + clear - y,
        lambda x, y, clear: clear - x * clear.tolist(),
        lambda x, y, clear: x**3 + y,
        lambda x, y, clear: y - x**5 * 2,
        lambda x, y, clear: x**0 + y**1,
        lambda x, y, clear: x - x + y * 0 + y,
    ],
)
def test_operators(s, formula):
    s.check(formula(s.x, s.y, s.b), formula(s.a, s.b, s.b))


def test_operators_take_plaintexts(s):
    p = s.server.load_plaintext(s.client.save(s.client.encode(s.b)))
    s.check(p * s.x + p, s.a * s.b + s.b)
    s.check(p - s.x, s.b - s.a)


@pytest.mark.parametrize("terms", [[2, 3], [0, 0, 1], [1, -2, 0, 3, 0], [1, 0, 0, 0, 2, 0, -1, 3]])
def test_polynomials(s, terms):
    s.check(s.x.polyval(terms), sum(c * s.a**i for i, c in enumerate(terms)))


@pytest.mark.parametrize("steps", [0, 5, -2, 4096 + 3, 2**70 + 1])
def test_rotations_are_composed_of_the_keys(s, steps):
    s.check(s.x.rotate(steps), s.client.rotated(s.a, steps % s.client.row))


def test_the_server_encodes_and_encrypts(s):
    plain = s.server.encode(s.b[:100], **({"scale": SCALE} if s.client.is_ckks else {}))
    expected = np.concatenate([s.b[:100], 0 * s.b[100:]])
    s.client.check_plain(s.client.load(plain.serialize(), api.Plaintext), expected)
    s.check(s.server.encrypt(plain), expected)


def test_a_seeded_public_key(ckks, device):
    """The bindings cannot save one, but it is a seeded encryption of 0 modulo all primes."""
    client = ckks.client
    saved = client.save(client.encryptor.encrypt_zero_symmetric(client.context.key_parms_id()))
    assert len(saved) < 0.6 * len(client.save(client.load(saved, api.PublicKey)))
    server = seal.Context(client.save(client.parameters), public_key=saved, device=device)
    ckks.check(server.encrypt(server.encode(ckks.a, scale=SCALE)), ckks.a)


def test_a_result_has_the_only_version_that_seal_loads(bfv):
    saved = bfv.x.serialize("none")
    assert saved[:5] == bfv.client.save(bfv.client.parameters)[:5]
    with pytest.raises(RuntimeError, match="incompatible version"):
        bfv.client.load(saved[:4] + bytes([saved[4] - 1]) + saved[5:])


@pytest.mark.parametrize("scheme", ["bfv", "ckks"])
def test_a_modulus_of_one_prime(device, tmp_path, scheme):
    s = Session(Client(scheme, tmp_path, bits=[60]), device, scale=2.0**28)
    assert s.x.level == s.server.top_level == 0
    s.check(3 * s.x - s.y + s.b, 3 * s.a, tolerance=1e-2)
    s.check(s.server.encrypt(s.server.load_plaintext(s.client.save(s.client.encode(s.a)))), s.a)
    for work in lambda: s.x.square().relinearize(), lambda: s.x.rotate(1):
        with pytest.raises(sable.WrongKeyError, match="only with more primes"):
            work()


def test_any_integer_is_reduced(bfv):
    values = [-786438, 2**50, -(2**63), 2**63, 10**30]
    for clear in values, np.array(values[:3]), np.array([2**63], np.uint64), np.int8([-128]):
        expected = bfv.a.copy()
        expected[: len(clear)] += [int(value) for value in clear]
        bfv.check(bfv.x + clear, expected)
    bfv.check(bfv.x * 10**30, bfv.a * 10**30)


def test_complex_values(ckks):
    z = ckks.x * 1j + ckks.b * (2 - 1j)
    ckks.check(z.conjugate(), np.conj(ckks.a * 1j + ckks.b * (2 - 1j)))


def test_only_fractions_spend_a_level(ckks):
    assert [(ckks.x * factor).level for factor in (3, -2.0, 0.5, [1])] == [3, 3, 2, 2]
    assert (ckks.x * 0.5).scale == ckks.x.polyval([0.5, 0.2, 0, -0.01]).scale == SCALE
    assert (ckks.x * ckks.x + 0.5 * ckks.y).level == 2


def test_sums_are_exact_when_the_primes_are_far_from_the_scale(device, tmp_path):
    s = Session(Client("ckks", tmp_path), device, scale=1.3 * SCALE)
    for formula in lambda x, y: x * y + x, lambda x, y: y - x**3, lambda x, y: x * x + 0.5 * y:
        s.check(formula(s.x, s.y), formula(s.a, s.b))
    s.check(s.x.polyval([0.5] * 8), sum(0.5 * s.a**i for i in range(8)))


def test_spent_levels_and_drowned_scales_are_refused(ckks):
    last = ckks.x.mod_switch(0)
    for work in lambda: last * ckks.y, lambda: last * 0.5, last.rescale, last.mod_switch:
        with pytest.raises(sable.NoiseError):
            work()
    with pytest.raises(sable.NoiseError, match=r"degree 9 needs 4 level.*3 left"):
        ckks.x.polyval([1] * 10)
    small = ckks.server.load_ciphertext(ckks.client.save(ckks.client.encrypt(ckks.a, 2.0**25)))
    with pytest.raises(sable.NoiseError, match="primes near its scale"):
        small * small
    ckks.check(small.square(), ckks.a**2, tolerance=1e-2)


def test_only_a_rescale_that_would_drown_the_values_is_refused(ckks):
    for scale in 1, 2**10, 2**20:
        factor = ckks.server.encode(3, scale=scale)
        with pytest.raises(sable.NoiseError, match="does not rescale"):
            ckks.x * factor
        ckks.check(ckks.x.multiply(factor), 3 * ckks.a)
    ckks.check(ckks.x * ckks.server.encode(3, scale=2**32), 3 * ckks.a)


def test_a_term_that_lacks_a_rescale_is_added(ckks):
    large, small = ckks.x.multiply_relinearize(ckks.y), ckks.x * ckks.x
    for result in large + small, small + large:
        assert result.level == small.level
        ckks.check(result, ckks.a * ckks.b + ckks.a**2)


def test_threads_share_ciphertexts(s):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda k: s.x * s.y + k, range(3)))
    for k, result in enumerate(results):
        s.check(result, s.a * s.b + k)


def test_every_form_of_input(s, tmp_path):
    saved = s.client.save(s.cx)
    (tmp_path / "x").write_bytes(saved)
    (tmp_path / "x.txt").write_bytes(base64.encodebytes(saved))
    paths = [tmp_path / "x", str(tmp_path / "x"), tmp_path / "x.txt"]
    for source in *paths, bytearray(saved), memoryview(saved), base64.b64encode(saved).decode():
        s.client.check_same(s.server.load_ciphertext(source), s.cx)
    with pytest.raises(sable.FileError, match="missing"):
        s.server.load_ciphertext(tmp_path / "missing")
    with pytest.raises(sable.FormatError, match="base64"):
        s.server.load_ciphertext(base64.b64encode(saved)[:-1])


def test_a_stream_is_split(bfv):
    objects = [bfv.client.save(item) for item in (bfv.client.parameters, bfv.cx, bfv.cy)]
    assert seal.split(b"".join(objects)) == objects
    with pytest.raises(sable.FormatError):
        seal.split(b"".join(objects)[:-1])


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_damaged_input_is_refused(s, device, compression):
    parameters = recompress(s.client.save(s.client.parameters), compression)
    for size in range(len(parameters)):
        with pytest.raises(sable.FormatError):
            seal.Context(parameters[:size], device=device)
    saved = recompress(s.client.save(s.cx), compression)
    start, mode, reserved, size = HEADER.unpack_from(saved)
    shortened = HEADER.pack(start, mode, reserved, size - 8) + saved[HEADER.size : -8]
    for bad in b"", b"a,b\n1,2\n" * 9, saved[:15], saved[:-1], saved + b"\0", shortened:
        with pytest.raises(sable.FormatError):
            s.server.load_ciphertext(bad)


def test_a_residue_above_its_prime_is_refused(s):
    with pytest.raises(sable.FormatError):
        s.server.load_ciphertext(s.x.serialize("none")[:-8] + b"\xff" * 8)


def test_objects_of_another_kind_or_context_are_refused(bfv, ckks, device):
    save, parameters = bfv.client.save, bfv.client.save(bfv.client.parameters)
    with pytest.raises(sable.WrongKeyError):
        ckks.server.load_ciphertext(save(bfv.cx))
    with pytest.raises(sable.WrongKeyError):
        bfv.x.add(ckks.x)
    with pytest.raises(sable.FormatError):
        bfv.server.load_ciphertext(parameters)
    with pytest.raises(sable.FormatError):
        seal.Context(parameters, relin_keys=save(bfv.client.galois_keys), device=device)
    with pytest.raises(sable.UnsupportedError, match="secret"):
        ckks.server.load_plaintext(ckks.client.save(ckks.client.secret_key))


def test_a_missing_key_is_named(bfv, device):
    server = seal.Context(bfv.client.save(bfv.client.parameters), device=device)
    x = server.load_ciphertext(bfv.x.serialize())
    for name, work in {
        "relinearization keys": lambda: x * x,
        "Galois keys": lambda: x.rotate(1),
        "public key": lambda: server.encrypt(server.encode(1)),
    }.items():
        with pytest.raises(sable.WrongKeyError, match=name):
            work()
    with pytest.raises(sable.UnsupportedError):
        bfv.x.rotate(1000)


def test_weak_parameters_need_the_opt_in(device, tmp_path):
    client = Client("ckks", tmp_path, 1024, [60, 40, 60], is_secure=False)
    with pytest.raises(sable.InsecureError):
        client.server(device)
    s = Session(client, device, allow_insecure=True)
    assert s.server.insecure
    s.check(s.x * s.y, s.a * s.b)


def test_bad_operands_are_refused(bfv, ckks):
    for error, work in [
        (sable.DataError, lambda: bfv.x * 1.5),
        (sable.DataError, lambda: ckks.x + "1"),
        (sable.DataError, lambda: ckks.x + None),
        (TypeError, lambda: ckks.x.add(1)),
        (TypeError, lambda: ckks.x**0.5),
        (TypeError, lambda: bool(ckks.x)),
        (sable.ArgumentError, lambda: ckks.x**-1),
        (sable.ArgumentError, lambda: ckks.x + np.ones(4097)),
        (sable.ArgumentError, lambda: bfv.x + np.ones((2, 2), int)),
        (sable.ArgumentError, lambda: ckks.x.polyval([])),
        (sable.ArgumentError, lambda: ckks.x.mod_switch(-1)),
        (sable.ArgumentError, lambda: ckks.server.encode([1.0])),
        (sable.ArgumentError, lambda: ckks.x.serialize("gzip")),
        (sable.UnsupportedError, bfv.x.rescale),
        (sable.UnsupportedError, ckks.x.swap_rows),
        (sable.InsecureError, (bfv.x - bfv.x).serialize),
    ]:
        with pytest.raises(error):
            work()
    with pytest.raises(sable.DataError, match="nan"):
        ckks.x * [1, np.nan]
