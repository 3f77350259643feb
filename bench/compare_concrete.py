#!/usr/bin/env python3
"""Compare Sable's bootstrap rate on one CPU core with concrete-python's, in one run.

Both sides time 4-bit table lookups, keyswitch included, on a batch, at 128-bit security. Keys,
compilation and encryption are not timed, and results are decrypted and checked. To install:

    python3 -m venv VENV
    VENV/bin/pip install --no-deps concrete-python==2.11.0
    VENV/bin/pip install importlib-resources jsonpickle networkx 'numpy<2' scipy z3-solver==4.13.0
    VENV/bin/python bench/compare_concrete.py
"""

import argparse
import importlib
import json
import math
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

VALUE_COUNT = 16
SABLE_FAILURE_LOG2 = -128
SABLE_ROW = "tfhe.bootstrap.core"


def import_concrete() -> Any:
    """Import concrete, which sizes its thread pools by the cores that it may use by then."""
    # It imports torch, a download of gigabytes, only for convolution and pooling in the clear.
    sys.modules["torch"] = MagicMock()
    return importlib.import_module("concrete.fhe")


def compile_lookup(fhe: Any, table: list[int], batch: int) -> Any:
    """Compile the lookup at the failure rate nearest to Sable's for which parameters exist."""
    lookup = fhe.LookupTable(table)
    samples = [[value] * batch for value in range(VALUE_COUNT)]
    for failure_log2 in range(SABLE_FAILURE_LOG2, 0):
        compiler = fhe.Compiler(lambda x: lookup[x], {"x": "encrypted"})
        try:
            return compiler.compile(samples, p_error=2.0**failure_log2, global_p_error=None)
        except RuntimeError as error:
            if "NoParametersFound" not in str(error):
                raise
    sys.exit("concrete found no parameters at any failure rate")


def describe(circuit: Any) -> None:
    """Print the parameters that concrete chose."""
    print(f"concrete: failure rate 2^{math.log2(circuit.p_error):.1f} a lookup")
    for counts in (
        circuit.key_switch_count_per_parameter,
        circuit.programmable_bootstrap_count_per_parameter,
    ):
        for parameters, count in counts.items():
            print(f"concrete: {count} x {parameters}")


def concrete_rate(batch: int, run_count: int) -> float:
    """Give concrete's lookups a second in its fastest run."""
    fhe = import_concrete()
    table = random.sample(range(VALUE_COUNT), VALUE_COUNT)
    circuit = compile_lookup(fhe, table, batch)
    describe(circuit)
    circuit.keygen()
    durations = []
    for _ in range(run_count):
        values = random.choices(range(VALUE_COUNT), k=batch)
        encrypted = circuit.encrypt(values)
        start = time.perf_counter()
        result = circuit.run(encrypted)
        durations.append(time.perf_counter() - start)
        if list(circuit.decrypt(result)) != [table[value] for value in values]:
            sys.exit("concrete gave a wrong result")
    print("concrete: runs took", ", ".join(f"{seconds:.2f} s" for seconds in durations))
    return batch / min(durations)


def sable_rate(program: Path) -> float:
    """Give Sable's lookups a second, as its own benchmark reports them."""
    command = [str(program), "bench", "--json", "--device", "cpu", SABLE_ROW]
    row = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    if not row["checked"]:
        sys.exit("sable did not check its results")
    print(f"sable: {row['device']}: {row['workload']}")
    return float(row["value"])


def main() -> None:
    """Measure both on the same core, and print the ratio."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sable", type=Path, default=Path(__file__).parents[1] / "build/bin/sable")
    parser.add_argument("--core", type=int, default=max(os.sched_getaffinity(0)))
    parser.add_argument("--batch", type=int, default=128, help="lookups in a run of concrete")
    parser.add_argument("--runs", type=int, default=3, help="runs of concrete; the best counts")
    arguments = parser.parse_args()
    if not arguments.sable.is_file():
        sys.exit(f"{arguments.sable} does not exist: run make first")

    os.sched_setaffinity(0, {arguments.core})
    ours = sable_rate(arguments.sable)
    theirs = concrete_rate(arguments.batch, arguments.runs)
    print(f"sable     {ours:7.1f} lookups a second on core {arguments.core}")
    print(f"concrete  {theirs:7.1f} lookups a second on core {arguments.core}")
    print(f"ratio     {ours / theirs:7.2f}")


if __name__ == "__main__":
    main()
