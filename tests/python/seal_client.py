"""A client that uses the real Microsoft SEAL, through TenSEAL's bindings."""

import ctypes
import struct
import zlib

import numpy as np
import pytest

import sable.seal

api = pytest.importorskip("tenseal.sealapi")

COMPRESSIONS = ["none", "zlib", "zstd"]
PLAIN_MODULUS = 786433
SCALE = 2.0**40
HEADER = struct.Struct("<5sBHQ")


def recompress(saved, compression):
    """The bindings save with zstd only. SEAL compresses nothing but the outermost body."""
    start, mode, reserved, _ = HEADER.unpack_from(saved)
    assert COMPRESSIONS[mode] == "zstd"
    if compression == "zstd":
        return saved
    decompress = ctypes.CDLL("libzstd.so.1").ZSTD_decompress
    decompress.restype = ctypes.c_ssize_t
    decompress.argtypes = [ctypes.c_char_p, ctypes.c_size_t] * 2
    room = ctypes.create_string_buffer(4 * len(saved) + (1 << 20))
    size = decompress(room, len(room), saved[HEADER.size :], len(saved) - HEADER.size)
    assert size > 0
    body = room[:size] if compression == "none" else zlib.compress(room[:size], 1)
    mode = COMPRESSIONS.index(compression)
    return HEADER.pack(start, mode, reserved, HEADER.size + len(body)) + body


class Client:
    def __init__(self, scheme, folder, size=8192, bits=None, is_secure=True):
        self.is_ckks = scheme == "ckks"
        self.path = folder / "object"
        self.row = size // 2
        self.parameters = api.EncryptionParameters(getattr(api.SCHEME_TYPE, scheme.upper()))
        self.parameters.set_poly_modulus_degree(size)
        if bits is None and not self.is_ckks:
            primes = api.CoeffModulus.BFVDefault(size, api.SEC_LEVEL_TYPE.TC128)
        else:
            primes = api.CoeffModulus.Create(size, bits or [49, 40, 40, 40, 49])
        self.parameters.set_coeff_modulus(primes)
        if not self.is_ckks:
            self.parameters.set_plain_modulus(PLAIN_MODULUS)
        security = api.SEC_LEVEL_TYPE.TC128 if is_secure else api.SEC_LEVEL_TYPE.NONE
        self.context = api.SEALContext(self.parameters, True, security)

        self.generator = api.KeyGenerator(self.context)
        # Rotations by 1, 4 and -1, and the element that swaps rows or conjugates.
        self.elements = [3, 81, pow(3, -1, 2 * size), 2 * size - 1]
        self.public_key = api.PublicKey()
        self.relin_keys = api.RelinKeys()
        self.galois_keys = api.GaloisKeys()
        self.generator.create_public_key(self.public_key)
        if self.context.using_keyswitching():
            self.generator.create_relin_keys(self.relin_keys)
            self.generator.create_galois_keys(self.elements, self.galois_keys)
        self.secret_key = self.generator.secret_key()
        self.encryptor = api.Encryptor(self.context, self.public_key, self.secret_key)
        self.decryptor = api.Decryptor(self.context, self.secret_key)
        self.evaluator = api.Evaluator(self.context)
        self.encoder = (api.CKKSEncoder if self.is_ckks else api.BatchEncoder)(self.context)

    def save(self, seal_object):
        seal_object.save(str(self.path))
        return self.path.read_bytes()

    def load(self, saved, kind=api.Ciphertext):
        self.path.write_bytes(saved)
        seal_object = kind()
        seal_object.load(self.context, str(self.path))
        return seal_object

    def server(self, device, **options):
        names = ["public_key"]
        if self.context.using_keyswitching():
            names += ["relin_keys", "galois_keys"]
        keys = {name: self.save(getattr(self, name)) for name in names}
        return sable.seal.Context(self.save(self.parameters), device=device, **keys, **options)

    def random(self, rng):
        """Integers are Python's, so that what is expected of them never overflows."""
        if self.is_ckks:
            return rng.uniform(-1, 1, self.row)
        return rng.integers(0, PLAIN_MODULUS, 2 * self.row).astype(object)

    def encode(self, values, scale=SCALE):
        plain = api.Plaintext()
        self.encoder.encode(values.tolist(), *([scale] if self.is_ckks else []), plain)
        return plain

    def encrypt(self, values, scale=SCALE):
        return self.step(self.encryptor.encrypt, self.encode(values, scale))

    def step(self, function, *arguments):
        result = api.Ciphertext()
        function(*arguments, result)
        return result

    def rotated(self, values, steps):
        return np.roll(values.reshape(-1, self.row), -steps, axis=1).ravel()

    def check_plain(self, plain, expected, tolerance=2e-5):
        if self.is_ckks:
            assert np.abs(np.array(self.encoder.decode_complex(plain)) - expected).max() < tolerance
        else:
            assert (np.array(self.encoder.decode_uint64(plain)) == expected % PLAIN_MODULUS).all()

    def check(self, result, expected, compression="none", **tolerance):
        """SEAL loads Sable's result, and every slot decrypts as expected."""
        plain = api.Plaintext()
        self.decryptor.decrypt(self.load(result.serialize(compression)), plain)
        self.check_plain(plain, expected, **tolerance)

    def noise(self, encrypted, expected):
        """In bits, from an arbitrary origin."""
        if not self.is_ckks:
            return -self.decryptor.invariant_noise_budget(encrypted)
        plain = api.Plaintext()
        self.decryptor.decrypt(encrypted, plain)
        return np.log2(np.abs(np.array(self.encoder.decode_complex(plain)) - expected).mean())

    def check_same(self, result, seal_result):
        """Bit for bit, after SEAL has loaded and saved Sable's result."""
        is_same = self.save(self.load(result.serialize("none"))) == self.save(seal_result)
        assert is_same
