#!/usr/bin/env python3
"""Check that includes point down the layers. Prints each one that does not, and then exits 1."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The folders of src, lowest first. Those that share a line do not know each other.
LAYERS = [
    ["base"],
    ["device"],
    ["torus", "ring"],
    ["rlwe"],
    ["tfhe", "bfv", "ckks", "cipher"],
    ["key"],
    ["circuit"],
    ["integer"],
    ["table"],
    ["transcipher", "seal"],
]
RANKS = {layer: rank for rank, layers in enumerate(LAYERS) for layer in layers}

# A public header belongs to the layer of its name, but for these. The handles of key.h are the
# same for every scheme, so they lie below the schemes although src/key lies above.
HEADER_LAYERS = {"status.h": "base", "file.h": "base", "key.h": "base", "seed.h": "base"}
HEADER_LAYERS |= {"gates.h": "tfhe", "lookup.h": "tfhe", "tfhe_raw.h": "tfhe"}
HEADER_LAYERS |= {"bootstrap.h": "ckks"}
HEADER_LAYERS |= {"cuda_memory.h": "device"}
HEADER_LAYERS |= {"expression.h": "integer"}
HEADER_LAYERS |= {"function.h": "ckks"}
HEADER_LAYERS |= {"table_keys.h": "table"}
HEADER_LAYERS |= {"vector.h": "rlwe"}
HEADER_LAYERS |= {"matrix.h": "ckks"}
UMBRELLA = Path("include/sable/sable.h")

# Includes that point up, for types alone.
EXCEPTIONS = {
    ("src/device/torus_kernels.h", "include/sable/torus.h"),
    ("src/device/ring_kernels.h", "include/sable/ring.h"),
    ("src/device/basis.h", "include/sable/ring.h"),
    ("include/sable/key.h", "include/sable/device.h"),
}
# A round function that libcrypto lacks is built for the host too.
SHARED_SOURCES = {("src/cipher/idea.c", "backends/portable/cipher/idea.cl")}

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
CUDA_HEADER = re.compile(r"cuda[\w/]*\.h|cuda/\w+$|cooperative_groups|cub/|thrust/|mma\.h|nvml\.h")


def resolve(name: str, source: Path) -> Path | None:
    """The project's file that an include names, or None for one of the system."""
    for folder in (source.parent, "include", "src", "backends"):
        path = (ROOT / folder / name).resolve()
        if path.is_file() and path.is_relative_to(ROOT):
            return path.relative_to(ROOT)
    return None


def layer_of(path: Path) -> str:
    if path.parts[0] == "include":
        return HEADER_LAYERS.get(path.name, path.stem)
    return path.parts[1]


def library_fault(source: Path, target: Path) -> str | None:
    """What is wrong with an include of a file in src or include."""
    if (str(source), str(target)) in SHARED_SOURCES:
        return None
    if target.parts[0] not in ("include", "src"):
        return "back ends are reached only through the tables of src/device"
    if source.parts[0] == "include" and target.parts[0] != "include":
        return "a public header includes only public headers"
    if source == UMBRELLA or (str(source), str(target)) in EXCEPTIONS:
        return None
    upper, lower = layer_of(source), layer_of(target)
    if upper not in RANKS or lower not in RANKS:
        return f"{upper} or {lower} is not among the layers of {Path(__file__).name}"
    if upper != lower and RANKS[lower] >= RANKS[upper]:
        return f"{lower} does not lie below {upper}"
    return None


def backend_fault(source: Path, target: Path) -> str | None:
    is_own = target.parts[:2] in (source.parts[:2], ("backends", "portable"))
    is_contract = target.parts[0] in ("include", "src") and layer_of(target) in ("base", "device")
    is_raw_header = target.parts[0] == "include" and layer_of(target) in ("torus", "ring")
    if is_own or is_contract or is_raw_header:
        return None
    return "a back end includes only its own files, base, device and the raw public headers"


def fault(source: Path, name: str) -> str | None:
    target = resolve(name, source)
    if target is None:
        if CUDA_HEADER.match(name) and source.parts[:2] != ("backends", "cuda"):
            return "CUDA's headers stay in backends/cuda"
        return None
    if source.parts[0] == "backends":
        return backend_fault(source, target)
    if source.parts[0] in ("include", "src"):
        return library_fault(source, target)
    if source.parts[0] != "tests" and target.parts[0] not in ("include", source.parts[0]):
        return "programs use only the public headers"
    return None


def faults() -> Iterator[str]:
    for folder in ("include", "src", "backends", "apps", "examples", "tests"):
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix not in (".c", ".h", ".cu", ".cuh"):
                continue
            source = path.relative_to(ROOT)
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                if (match := INCLUDE.match(line)) and (cause := fault(source, match[1])):
                    yield f"{source}:{number}: includes {match[1]}, but {cause}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
