"""Lists what a program may rely on, one fact a line: in C, in the command and in Python.

usage: interface.py     adds the new facts to tests/released/interface.txt, and removes none
"""

import inspect
import re
import subprocess
from pathlib import Path

import sable
from sable._ffi import PACKAGE, ffi, lib

RECORD = Path(__file__).parents[1] / "released" / "interface.txt"
HEADERS = Path(__file__).parents[2] / "include" / "sable"
# Users get the other classes from functions.
CONSTRUCTED = {"Cipher", "Context", "Device", "Evaluator", "Function", "Keys", "Matrix"}


def spell(kind):
    return ffi.getctype(kind).replace("struct ", "").replace("enum ", "")


def c_facts():
    for name in dir(lib):
        if name.startswith("sable_"):  # getattr finds it among the library's exports
            yield f"c {name} {spell(ffi.typeof(getattr(lib, name))).replace('(*)', '', 1)}"
        elif name.startswith("SABLE_"):
            yield f"c {name} = {getattr(lib, name)}"
    for name in ffi.list_types()[1]:
        kind = ffi.typeof(f"struct {name}")
        try:
            size = ffi.sizeof(kind)
        except ffi.error:  # a handle
            continue
        fields = dict(kind.fields)
        for field_name, field in fields.items():
            yield f"c {name}.{field_name} {spell(field.type)} at {field.offset}"
        # Programs leave anything in padding, so no later field may lie there.
        starts = [field.offset for field in fields.values()] + [size]
        for field, following in zip(fields.values(), starts[1:], strict=True):
            if (end := field.offset + ffi.sizeof(field.type)) < following:
                yield f"c {name} has padding from {end} to {following}"
        if "struct_size" not in fields and name != "sable_cipher_info":
            yield f"c {name} has {size} bytes"


def header_facts():
    """What cffi does not keep: the headers' names, macros, and which pointers are to const."""
    for header in HEADERS.glob("*.h"):
        yield f"c <sable/{header.name}>"
        text = re.sub(r"/\*.*?\*/", "", header.read_text("utf-8"), flags=re.DOTALL)
        for name, value in re.findall(r"^#define (SABLE_\w+) (.*\S)", text, re.MULTILINE):
            yield f"c {name} = {value}"
        for name, parameters in re.findall(r"\b(sable_\w+)\(([^()]*)\);", text):
            places = [str(i) for i, one in enumerate(parameters.split(",")) if "const " in one]
            if places:
                yield f"c {name} takes const at {' '.join(places)}"


def run_command(*words):
    return subprocess.check_output([PACKAGE / "bin" / "sable", *words], text=True)


def completions(*words):
    kind, *offers = run_command("--complete", *words).splitlines()
    return [offer.partition(":")[0] for offer in offers] if kind == "words" else []


def command_facts():
    yield from (f"command {option}" for option in completions("-"))
    for verb in completions(""):
        options = completions(verb, "-")
        operands = [] if verb == "bench" else completions(verb, "")  # workloads may be retired
        yield from (f"command {verb} {word}" for word in options + operands)
        for letter, option in re.findall(r"^  (-\w), (\S+)", run_command(verb, "--help"), re.M):
            yield f"command {verb} {letter} is {option}"
        for option in options:
            for word in completions(verb, f"{option}="):
                yield f"command {verb} {option} {word}"


def parameter_facts(name, function):
    parameters = inspect.signature(function).parameters.values()
    for position, parameter in enumerate(parameters):
        if parameter.name not in ("self", "cls"):
            place = "by name" if parameter.kind is parameter.KEYWORD_ONLY else f"at {position}"
            default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
            yield f"python {name}({parameter.name}{default}) {place}"
    yield f"python {name} needs {sum(p.default is p.empty for p in parameters)}"


def python_facts(name, thing):
    if inspect.isfunction(thing) or inspect.ismethod(thing):
        yield from parameter_facts(name, thing)
        return
    yield f"python {name}"
    if inspect.ismodule(thing):
        members = thing.__all__
    elif inspect.isclass(thing):
        ours = [base for base in thing.__mro__ if base.__module__.startswith("sable")]
        members = {member for base in ours for member in vars(base) if member[0] != "_"}
        if thing.__name__ in CONSTRUCTED:
            members |= {"__init__", "__new__"} & vars(thing).keys()
    else:
        return
    for member in members:
        value = getattr(thing, member)
        if type(value) is not thing:  # an enum's value has no members of its own
            yield from python_facts(f"{name}.{member}", value)
        else:
            yield f"python {name}.{member}"


def facts():
    return {*c_facts(), *header_facts(), *command_facts(), *python_facts("sable", sable)}


def recorded():
    return set(RECORD.read_text("utf-8").splitlines())


if __name__ == "__main__":
    RECORD.write_text("".join(f"{fact}\n" for fact in sorted(recorded() | facts())), "utf-8")
