"""Write the cffi module that declares all of include/sable/*.h.

usage: declare.py C_COMPILER INCLUDE_FOLDER OUTPUT
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from cffi import FFI


def preprocess(compiler: str, include: Path) -> str:
    """The headers as one text. cffi knows the standard types, so the system's headers are empty."""
    headers = sorted(include.glob("sable/*.h"))
    with tempfile.TemporaryDirectory() as stand_ins:
        for header in headers:
            for name in re.findall(r"#\s*include\s*<(\w+\.h)>", header.read_text("utf-8")):
                Path(stand_ins, name).touch()
        return subprocess.check_output(
            [compiler, "-E", "-P", "-nostdinc", "-I", include, "-I", stand_ins, "-xc", "-"],
            input="".join(f'#include "sable/{header.name}"\n' for header in headers),
            text=True,
        )


def main(compiler: str, include: str, output: str) -> None:
    ffi = FFI()
    ffi.cdef(preprocess(compiler, Path(include)))
    ffi.cdef("int omp_pause_resource_all(int kind);")  # found through the library, for fork
    ffi.set_source("sable._declarations", None, compiler_verbose=False)
    Path(output).unlink(missing_ok=True)  # cffi would leave an equal file with its old date
    ffi.emit_python_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
