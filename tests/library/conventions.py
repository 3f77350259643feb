"""The public headers follow those rules of sable/sable.h that a program can check.

usage: conventions.py INCLUDE_FOLDER
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

BORROWED_HANDLES = {"sable_device", "sable_rlwe_context"}

# Values, elements of arrays and the raw layer's geometry. A struct listed here can never change.
FINAL_STRUCTS = """
    basis buffer cipher_position clear_column clear_input clear_output decomposition diagonals
    fingerprint ggsw_shape glwe_shape int128 lwe_shape polynomials ring_batch ring_combination
    ring_matrix ring_rotation ring_term rlwe_level rlwe_rotations samples seed switch_key term
    tfhe_noise vectors_label
"""
UNSIZED_STRUCTS = {f"sable_{name}" for name in FINAL_STRUCTS.split()} | {"sable_cipher_info"}


def struct_faults(text: str) -> Iterator[str]:
    structs = dict(re.findall(r"typedef struct (\w+) \{(.*?)\}", text))
    for name, body in structs.items():
        if body.startswith(" size_t struct_size;") == (name in UNSIZED_STRUCTS):
            yield f"{name} must either begin with struct_size or be listed as final"
        for field in re.findall(r"(sable_\w+) \w", body):
            if "struct_size" in structs.get(field, ""):
                yield f"{name} holds a {field}, which then cannot grow"


def enum_faults(text: str) -> Iterator[str]:
    for body in re.findall(r"\benum \w* ?\{(.*?)\}", text):
        yield from (f"{item.strip()} has no number" for item in body.split(",") if "=" not in item)


def is_output(argument: str) -> bool:
    """Callbacks and their contexts are pointers without `const` too, but are inputs."""
    is_callback = re.search(r"\(\*|void \*context|sable_answer_receiver", argument)
    return "*" in argument and not argument.startswith("const ") and not is_callback


def call_faults(text: str) -> Iterator[str]:
    handles = set(re.findall(r"typedef struct (\w+) \1;", text))
    calls = dict(re.findall(r"\b(sable_\w+)\( ?(.*?)\);", re.sub(r"typedef [^{;]*;", "", text)))
    for handle in sorted(handles - BORROWED_HANDLES):
        if f"{handle}_free" not in calls:
            yield f"{handle} has no {handle}_free"
    for name, listed in calls.items():
        has_output = has_input = False
        for argument in listed.split(", "):
            changed = re.fullmatch(r"(\w+) \*\w+", argument)
            if changed and changed[1] in handles:
                if has_output or has_input:
                    yield f"{name}: `{argument}` must come before the outputs and the inputs"
            elif is_output(argument) or re.search(r"\*\*\w+$", argument):
                has_output = True
                if has_input:
                    yield f"{name}: the output `{argument}` follows an input"
            elif argument.startswith("const "):
                has_input = True


def main(include: str) -> int:
    headers = sorted(Path(include).glob("sable/*.h"))
    text = "".join(header.read_text("utf-8") for header in headers)
    text = " ".join(re.sub(r"(?s)/\*.*?\*/|#[^\n]*", " ", text).split())
    faults = [*struct_faults(text), *enum_faults(text), *call_faults(text)]
    if not headers:
        faults.append(f"there are no headers in {include}")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
