#!/usr/bin/env python3
"""Time Sable's multiplication of SEAL's ciphertexts, on SEAL's default BFV moduli at N=2^14.

The real SEAL makes the keys and two ciphertexts of random slots. As in `sable bench`, the figure
is the median wall-clock time of single calls, each waited for, with the keys and the operands on
the device. It includes Python, the result's allocation and the freeing of the one before. SEAL
then decrypts the last result. The script prints one row of JSON, and fails if a slot is wrong.

    pip install . tenseal==0.3.18
    python bench/serve_seal.py --device cuda
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import tenseal.sealapi as seal

import sable.seal

SIZE = 1 << 14
PLAIN_MODULUS = 786433
FEWEST_CALLS, MOST_CALLS, SECONDS = 5, 501, 1


class Client:
    """SEAL's side, whose bindings save and load through a file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.parameters = seal.EncryptionParameters(seal.SCHEME_TYPE.BFV)
        self.parameters.set_poly_modulus_degree(SIZE)
        security = seal.SEC_LEVEL_TYPE.TC128
        self.parameters.set_coeff_modulus(seal.CoeffModulus.BFVDefault(SIZE, security))
        self.parameters.set_plain_modulus(PLAIN_MODULUS)
        self.context = seal.SEALContext(self.parameters, True, security)
        self.keys = seal.KeyGenerator(self.context)
        self.encoder = seal.BatchEncoder(self.context)

    def save(self, seal_object: Any) -> bytes:
        seal_object.save(str(self.path))
        return self.path.read_bytes()

    def encrypt(self, values: list[int]) -> bytes:
        plain = seal.Plaintext()
        self.encoder.encode(values, plain)
        return self.save(
            seal.Encryptor(self.context, self.keys.secret_key()).encrypt_symmetric(plain)
        )

    def decrypt(self, saved: bytes) -> list[int]:
        self.path.write_bytes(saved)
        encrypted, plain = seal.Ciphertext(), seal.Plaintext()
        encrypted.load(self.context, str(self.path))
        seal.Decryptor(self.context, self.keys.secret_key()).decrypt(encrypted, plain)
        return list(self.encoder.decode_uint64(plain))


def measure(client: Client, device: sable.Device) -> dict[str, Any]:
    """Give a row like those of `sable bench --json`."""
    server = sable.seal.Context(
        client.save(client.parameters),
        relin_keys=client.save(client.keys.create_relin_keys()),
        device=device,
    )
    a, b = np.random.default_rng().integers(0, PLAIN_MODULUS, (2, SIZE))
    x, y = (server.load_ciphertext(client.encrypt(values.tolist())) for values in (a, b))
    product = x * x  # it copies the key to the device, and cannot pass for the timed product
    device.wait()

    times: list[float] = []
    while len(times) < FEWEST_CALLS or (len(times) < MOST_CALLS and sum(times) < 1e6 * SECONDS):
        start = time.perf_counter()
        product = x * y
        device.wait()
        times.append(1e6 * (time.perf_counter() - start))

    is_right = client.decrypt(product.serialize()) == (a * b % PLAIN_MODULUS).tolist()
    bits = [prime.bit_length() for prime in server.primes]
    return {
        "name": "seal.bfv14.multiply",
        "value": round(statistics.median(times), 1),
        "unit": "us",
        "device": f"{device.name} ({device.model})",
        "checked": is_right and product.part_count == 2,
        "workload": f"N {server.polynomial_size}, t {server.plain_modulus}, primes of {bits} bits; "
        f"multiply and relinearize from Python; median of {len(times)} waited calls, "
        f"from {min(times):.0f} to {max(times):.0f} us",
    }


def main() -> None:
    """Measure on the named device."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            row = measure(Client(Path(folder, "object")), sable.Device(arguments.device))
    except sable.Error as error:
        sys.exit(str(error))
    print(json.dumps(row))
    if not row["checked"]:
        sys.exit("SEAL decrypted a wrong product")


if __name__ == "__main__":
    main()
