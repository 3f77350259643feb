"""Where a table's cells lie. The library reads them from a file, as a query needs them."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path

from ._ffi import StrPath, c_path, call, ffi, lib
from .errors import ArgumentError, FileError

_COPY_SIZE = 1 << 20
_HEADER_SIZE = 56  # it ends in a nonce, which tells one encryption from another


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must leave it to its parent
        shutil.rmtree(folder, ignore_errors=True)


class TableFile:
    """The caller's file or, without a path, a temporary one that lasts as long as this object."""

    def __init__(self, path: StrPath | None) -> None:
        if path is None:
            folder = tempfile.mkdtemp(prefix="sable-")
            weakref.finalize(self, _remove, folder, os.getpid())
            path = Path(folder, "table.sable")
        self.path = Path(path).absolute()  # it may be opened again after a chdir
        self._header: bytes | None = None

    def _pieces(self, size: int) -> Iterator[bytes]:
        try:
            with self.path.open("rb") as source:
                while piece := source.read(size):
                    yield piece
        except OSError as error:
            raise FileError(f"cannot read {self.path}: {error.strerror}") from None

    def _read_header(self) -> bytes:
        return next(self._pieces(_HEADER_SIZE), b"")

    def remember(self) -> None:
        self._header = self._header or self._read_header()

    def check_unchanged(self) -> None:
        """A table reads on from the file that it opened, though another may have its name now."""
        if self._header and self._header != self._read_header():
            raise FileError(f"{self.path} has been replaced since this table was made from it")

    def copy_to(self, path: StrPath) -> None:
        self.check_unchanged()
        output = ffi.new("sable_output **")
        call(lib.sable_output_open, output, c_path(path))
        try:
            for piece in self._pieces(_COPY_SIZE):
                call(lib.sable_output_write, output[0], piece, len(piece))
            call(lib.sable_output_commit, output[0])
        finally:
            lib.sable_output_free(output[0])


def refuse_replacing(output: StrPath | None, inputs: Iterable[StrPath]) -> None:
    if output is None or not Path(output).exists():
        return
    for path in map(Path, inputs):
        if path.exists() and path.samefile(output):
            raise ArgumentError(f"{output} is an input too, and would be lost; give another path")
